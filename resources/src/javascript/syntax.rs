//! Parses a file, and decides whether it is an ES module.

use oxc::allocator::Allocator;
use oxc::ast::ast::Program;
use oxc::diagnostics::Diagnostics;
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::{Scoping, SemanticBuilder};
use oxc::span::SourceType;

use crate::problem::{Position, TextError};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Module,
    /// An ES module if it has `import`, `export` or a top-level `await`, and otherwise CommonJS.
    Detect,
    TypeScript,
}

pub(super) struct Parsed<'a> {
    pub program: Program<'a>,
    pub scoping: Scoping,
}

pub(super) struct Refusal {
    pub error: TextError,
    /// Nothing before the error showed the file to be an ES module or TypeScript.
    pub is_commonjs: bool,
}

pub(super) fn parse<'a>(
    allocator: &'a Allocator,
    source: &'a str,
    goal: Goal,
) -> Result<Parsed<'a>, Refusal> {
    let source_type = match goal {
        Goal::Module => SourceType::mjs(),
        Goal::Detect => SourceType::unambiguous(),
        Goal::TypeScript => SourceType::ts().with_unambiguous(true),
    };
    let options = ParseOptions {
        allow_return_outside_function: goal != Goal::Module,
        ..ParseOptions::default()
    };
    let parsed = Parser::new(allocator, source, source_type)
        .with_options(options)
        .parse();
    let program = parsed.program;
    let is_commonjs = goal == Goal::Detect && !program.source_type.is_module();
    let checked = first_error(&parsed.diagnostics, source).and_then(|()| {
        // TypeScript is checked once it is JavaScript, since types are not ours to judge.
        let built = SemanticBuilder::new()
            .with_check_syntax_error(goal != Goal::TypeScript)
            .with_enum_eval(goal == Goal::TypeScript)
            .build(&program);
        first_error(&built.diagnostics, source).map(|()| built.semantic.into_scoping())
    });
    // `await (x)` also parses as a call in CommonJS, and `for await` as an error.
    let may_be_module = match &checked {
        Ok(scoping) => (scoping.root_unresolved_references().keys()).any(|name| *name == "await"),
        Err(_) => source.contains("await"),
    };
    if is_commonjs
        && may_be_module
        && let Ok(module) = parse(allocator, source, Goal::Module)
    {
        return Ok(module);
    }
    let scoping = checked.map_err(|error| Refusal { error, is_commonjs })?;
    Ok(Parsed { program, scoping })
}

pub(super) fn first_error(diagnostics: &Diagnostics, source: &str) -> Result<(), TextError> {
    let Some(error) = diagnostics.errors().next() else {
        return Ok(());
    };
    // Of two labels, the earlier one is the opening bracket or the first declaration.
    let offset = error.labels.iter().map(|label| label.offset()).max();
    let advice = error.help.as_ref().map(|help| format!(". {help}"));
    let message = error.message.trim_end_matches('.');
    Err(position(source, offset.unwrap_or(0))
        .error(format!("{message}{}", advice.unwrap_or_default())))
}

/// The position of a byte. The end of the file counts as its last line that has any text.
pub(super) fn position(source: &str, offset: u32) -> Position {
    let source = source.trim_end();
    Position::START.after(&source[..source.floor_char_boundary(offset as usize)])
}
