//! Replacements in a source text that keep its line numbers.

use oxc::span::Span;

use super::CompiledModule;

#[derive(Default)]
pub(super) struct Edits(Vec<(Span, String)>);

impl Edits {
    /// `text` must be one line, and the span must not overlap that of another edit.
    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    pub fn insert(&mut self, offset: u32, text: impl Into<String>) {
        self.replace(Span::empty(offset), text);
    }

    /// The edited source, between `start` and `end`.
    pub fn apply(mut self, start: String, source: &str, end: &str) -> CompiledModule {
        let (mut code, mut kept, mut done) = (start, Vec::new(), 0);
        if source.starts_with("#!") {
            self.replace(Span::new(0, 2), "//");
        }
        self.insert(source.len() as u32, "");
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        code.reserve(source.len() + end.len());
        for (span, text) in self.0 {
            kept.push((code.len(), done));
            code += &source[done..span.start as usize];
            code += &text;
            code.extend(span.source_text(source).matches('\n'));
            done = span.end as usize;
        }
        code += end;
        CompiledModule { code, kept }
    }
}

/// A JavaScript string literal on one line.
pub(super) fn literal(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    json.replace('\u{2028}', "\\u2028")
        .replace('\u{2029}', "\\u2029")
}
