//! Turns TypeScript into JavaScript that has the same line numbers.

use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::Statement;
use oxc::codegen::{Codegen, CodegenOptions, CommentOptions};
use oxc::span::Span;
use oxc::transformer::{TransformOptions, Transformer};

use super::survey::Survey;
use super::syntax::{self, Goal, Parsed};
use crate::problem::{Position, TextError};
use crate::resource::Script;

/// A line break after one of these words would change what the code means.
const NO_BREAK_AFTER: [&str; 8] = [
    "async", "await", "break", "continue", "return", "throw", "using", "yield",
];
const NO_BREAK_BEFORE: [&str; 3] = ["=>", "++", "--"];

/// A place in the printed JavaScript, and the line of the TypeScript that it came from.
#[derive(Clone, Copy)]
struct Origin {
    offset: usize,
    line: u32,
}

pub(super) fn to_javascript(script: &Script) -> Result<String, TextError> {
    let (allocator, source) = (Allocator::default(), script.source.as_str());
    let parsed =
        syntax::parse(&allocator, source, Goal::TypeScript).map_err(|refusal| refusal.error)?;
    if let Some(decorator) = Survey::of(&parsed).first_decorator {
        let advice = "decorators can't run as they are; compile this file with tsc or a bundler";
        return Err(syntax::position(source, decorator.start).error(advice));
    }
    let Parsed {
        mut program,
        scoping,
    } = parsed;
    let is_commonjs = scoping
        .root_unresolved_references()
        .keys()
        .any(|name| *name == "module")
        || program
            .body
            .iter()
            .any(|statement| matches!(statement, Statement::TSExportAssignment(_)));
    let transformed = Transformer::new(
        &allocator,
        Path::new(&script.path),
        &TransformOptions::default(),
    )
    .build_with_scoping(scoping, &mut program);
    syntax::first_error(&transformed.diagnostics, source)?;
    // oxc leaves an `export {}` for imports of types, which would make this an ES module.
    program.body.retain(|statement| {
        !matches!(statement, Statement::ExportNamedDeclaration(export)
            if is_commonjs && export.specifiers.is_empty())
    });
    program.hashbang = None;

    let options = CodegenOptions {
        comments: CommentOptions::disabled(),
        source_map_path: Some(script.path.clone().into()),
        indent_width: 0,
        ..CodegenOptions::default()
    };
    let printed = Codegen::new().with_options(options).build(&program);
    let origins = origins(
        &printed.code,
        printed.map.iter().flat_map(|map| map.get_tokens()),
    );
    match syntax::parse(&allocator, &printed.code, Goal::Detect) {
        Ok(parsed) => {
            let templates = Survey::of(&parsed).template_texts;
            Ok(lay_out(&printed.code, &in_order(&origins), templates))
        }
        Err(refusal) => {
            let lines = printed.code.split_inclusive('\n');
            let start: usize = lines
                .take(refusal.error.at.line as usize - 1)
                .map(str::len)
                .sum();
            let origin = origins.iter().find(|origin| origin.offset >= start);
            let line = origin.map_or(0, |origin| origin.line) + 1;
            Err(Position { line, column: 1 }.error(refusal.error.message))
        }
    }
}

/// Converts a source map's tokens, which count lines and UTF-16 units, to byte offsets.
fn origins(code: &str, tokens: impl Iterator<Item = oxc_sourcemap::Token>) -> Vec<Origin> {
    let (mut rest, mut at) = (code.chars(), (0, 0));
    let mut origins = Vec::new();
    for token in tokens {
        while at < (token.get_dst_line(), token.get_dst_col())
            && let Some(character) = rest.next()
        {
            at = if oxc::syntax::line_terminator::is_line_terminator(character) {
                (at.0 + 1, 0)
            } else {
                (at.0, at.1 + character.len_utf16() as u32)
            };
        }
        origins.push(Origin {
            offset: code.len() - rest.as_str().len(),
            line: token.get_src_line(),
        });
    }
    origins
}

/// The longest subsequence whose lines never fall. It leaves out code that has been moved, such as
/// the field for a constructor's parameter, which would otherwise push its neighbours down.
fn in_order(origins: &[Origin]) -> Vec<Origin> {
    let (mut best_ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, origin) in origins.iter().enumerate() {
        let length = best_ends.partition_point(|&end| origins[end].line <= origin.line);
        previous.push(length.checked_sub(1).map(|shorter| best_ends[shorter]));
        match best_ends.get_mut(length) {
            Some(end) => *end = index,
            None => best_ends.push(index),
        }
    }
    let backwards = std::iter::successors(best_ends.last().copied(), |&index| previous[index]);
    let mut kept: Vec<_> = backwards.map(|index| origins[index]).collect();
    kept.reverse();
    kept
}

/// Joins the printed lines, which all end their statements with semicolons, and breaks them again
/// where the TypeScript did.
fn lay_out(code: &str, origins: &[Origin], mut templates: Vec<Span>) -> String {
    templates.sort_by_key(|span| span.start);
    let is_in_template = |offset: usize| {
        let next = templates.partition_point(|span| (span.end as usize) < offset);
        templates
            .get(next)
            .is_some_and(|span| span.start as usize <= offset)
    };
    let may_break = |offset: usize| {
        let (before, after) = (code[..offset].trim_end(), code[offset..].trim_start());
        let starts_statement = before.ends_with([';', '{', '}']) && code[..offset].ends_with('\n');
        !is_in_template(offset)
            && !NO_BREAK_AFTER.iter().any(|word| before.ends_with(word))
            && (starts_statement || !NO_BREAK_BEFORE.iter().any(|mark| after.starts_with(mark)))
    };
    let (mut text, mut line, mut origins) = (String::new(), 0, origins.iter().peekable());
    for (offset, character) in code.char_indices() {
        while let Some(origin) = origins.next_if(|origin| origin.offset <= offset) {
            if origin.line > line && may_break(offset) {
                text.extend((line..origin.line).map(|_| '\n'));
                line = origin.line;
            }
        }
        let is_layout = character == '\n' && !is_in_template(offset);
        text.push(if is_layout { ' ' } else { character });
        line += u32::from(character == '\n' && !is_layout);
    }
    text
}
