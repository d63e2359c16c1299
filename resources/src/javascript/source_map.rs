//! Follows a bundle's source map from a place in the running code to the file that people edit.

use base64::Engine as _;
use oxc_sourcemap::Token;

use super::CompiledModule;
use crate::resource::Script;
use crate::tree::{components, join, parent};
use crate::wording::printable;

/// Where a script's last comment says that its source map is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceMapLink {
    /// The map's JSON, from the comment itself.
    Inline(String),
    /// A file's path in the resource.
    File(String),
}

impl SourceMapLink {
    fn url(script: &Script) -> Option<&str> {
        let mut last_lines = script.source.trim_end().rsplit('\n').take(4);
        last_lines.find_map(|line| Some(line.rsplit_once("//# sourceMappingURL=")?.1.trim()))
    }

    /// Whether a script has a `sourceMappingURL`.
    pub fn is_in(script: &Script) -> bool {
        Self::url(script).is_some()
    }

    /// Reads a script's `sourceMappingURL`. A map outside the resource counts as none.
    pub fn of(script: &Script) -> Option<Self> {
        let url = Self::url(script)?;
        if let Some(data) = url.strip_prefix("data:") {
            let json = base64::prelude::BASE64_STANDARD.decode(data.split_once(";base64,")?.1);
            return String::from_utf8(json.ok()?).ok().map(Self::Inline);
        }
        let path = join(parent(&script.path), &url.replace("%20", " "));
        Some(Self::File(components(&path).ok()?.join("/")))
    }
}

/// A place in a line, counted from 1 in the unit that an engine uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// In bytes of UTF-8.
    Bytes(u32),
    /// In code points.
    Characters(u32),
}

/// Maps places in a [`CompiledModule`] to the sources that its script was built from.
#[derive(Debug)]
pub struct SourceMap {
    script: Script,
    compiled: CompiledModule,
    /// Where each line starts, in the script and in the compiled code.
    line_starts: [Vec<usize>; 2],
    sources: Vec<String>,
    tokens: Vec<Token>,
}

fn line_starts(text: &str) -> Vec<usize> {
    let later = text.match_indices('\n').map(|(end, _)| end + 1);
    std::iter::once(0).chain(later).collect()
}

impl SourceMap {
    /// Reads the JSON that `link` leads to. It gives `None` if that is not a source map.
    pub fn new(script: Script, link: &SourceMapLink, json: &str) -> Option<Self> {
        let map = oxc_sourcemap::SourceMap::from_json_string(json).ok()?;
        let folder = match link {
            SourceMapLink::File(path) => parent(path),
            SourceMapLink::Inline(_) => parent(&script.path),
        };
        let root = map
            .get_source_root()
            .unwrap_or_default()
            .trim_end_matches('/');
        let source_path = |source: &str| {
            let written = join(root, source);
            // webpack writes `webpack://package/./src/file.ts`.
            let path = match written.split_once("://") {
                Some((_, rest)) => rest
                    .split_once('/')
                    .map_or(rest, |(_, path)| path)
                    .to_owned(),
                None => join(folder, &written),
            };
            printable(&components(&path).map_or_else(|_| path.clone(), |parts| parts.join("/")))
        };
        let sources = map.get_sources().map(source_path).collect();
        let mut tokens: Vec<_> = map.get_tokens().collect();
        tokens.sort_by_key(|token| (token.get_dst_line(), token.get_dst_col()));
        let compiled = CompiledModule::new(&script).ok()?;
        Some(Self {
            line_starts: [line_starts(&script.source), line_starts(&compiled.code)],
            script,
            compiled,
            sources,
            tokens,
        })
    }

    /// The path and the line of the source for a place in the compiled code. Lines count from 1.
    pub fn original(&self, line: u32, column: Column) -> Option<(&str, u32)> {
        let row = line.checked_sub(1)?;
        let column = self.script_column(row as usize, column)?;
        let place = |token: &Token| (token.get_dst_line(), token.get_dst_col());
        let after = self
            .tokens
            .partition_point(|token| place(token) <= (row, column));
        // A place in a line's indentation comes before the line's first token.
        let mut near = self.tokens[after.saturating_sub(1)..].iter().take(2);
        let token = near.find(|token| token.get_dst_line() == row)?;
        let source = self.sources.get(token.get_source_id()? as usize)?;
        Some((source, token.get_src_line().saturating_add(1)))
    }

    /// Converts a column of the compiled code to the script's, in UTF-16 units from 0.
    fn script_column(&self, row: usize, column: Column) -> Option<u32> {
        let (script_start, code_start) = (
            *self.line_starts[0].get(row)?,
            *self.line_starts[1].get(row)?,
        );
        let offset = code_start
            + match column {
                Column::Bytes(count) => count.saturating_sub(1) as usize,
                Column::Characters(count) => {
                    let mut characters = self.compiled.code[code_start..].char_indices();
                    characters.nth(count.saturating_sub(1) as usize)?.0
                }
            };
        let kept = &self.compiled.kept;
        let next = kept.partition_point(|&(in_code, _)| in_code <= offset);
        let (in_code, in_script) = kept[next.saturating_sub(1)];
        // A place inside a replacement belongs to the text that it replaced.
        let limit = kept
            .get(next)
            .map_or(usize::MAX, |part| part.1.saturating_sub(1));
        let source = &self.script.source;
        let offset =
            source.floor_char_boundary((in_script + offset.saturating_sub(in_code)).min(limit));
        let before = source.get(script_start..offset).unwrap_or_default();
        Some(before.encode_utf16().count() as u32)
    }
}
