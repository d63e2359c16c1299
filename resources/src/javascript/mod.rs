//! Turns ES modules and TypeScript into plain JavaScript functions, so that an engine only has to
//! compile text. Every statement stays on its line, so an engine's errors need no translation.

mod calls;
mod edits;
mod es_module;
mod nesting;
mod source_map;
mod survey;
mod syntax;
mod typescript;

use std::borrow::Cow;
use std::path::Path;

use oxc::allocator::Allocator;

pub use self::calls::Callee;
use self::edits::Edits;
pub use self::source_map::{Column, SourceMap, SourceMapLink};
use self::survey::{NODE_ENV, Survey};
use self::syntax::Goal;
use crate::module_request::LiteralRequest;
use crate::problem::{Position, Problem, TextError};
use crate::resource::Script;
use crate::tree::extension;

/// The extensions of the files that hold JavaScript or TypeScript, in the order that a path without
/// one tries them.
pub const JAVASCRIPT_EXTENSIONS: [&str; 6] = ["js", "cjs", "ts", "mjs", "mts", "cts"];

/// The parameter through which rewritten code reaches the module loader.
const LOADER: &str = "$whipcord";
/// oxc recurses for each level of nesting. This is several times what the deepest allowed file needs.
const STACK_BYTES: usize = 256 << 20;

/// A script or a module as one JavaScript expression, which Whipcord's module loader can run.
///
/// ```
/// use whipcord_resources::{CompiledModule, Script};
///
/// let source = "type Sides = number;\nexport const sides: Sides = 6;".into();
/// let compiled = CompiledModule::new(&Script { path: "dice.ts".into(), source })?;
/// assert!(compiled.code.lines().nth(1).unwrap().contains("const sides = 6;"));
/// # Ok::<(), whipcord_resources::Problem>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompiledModule {
    /// The expression. CommonJS gives a function, and an ES module gives an object that describes it.
    pub code: String,
    /// Where each unchanged part of the source starts: in the code, and in the source.
    kept: Vec<(usize, usize)>,
}

impl CompiledModule {
    /// Compiles a script. The problem is its first syntax error, except in CommonJS, whose errors
    /// are left for the engine to find.
    pub fn new(script: &Script) -> Result<Self, Problem> {
        if is_plain_commonjs(script) {
            return Ok(commonjs(&script.source, Edits::default()));
        }
        on_large_stack(script, || {
            let (allocator, source) = (Allocator::default(), without_types(script)?);
            let parsed = match syntax::parse(&allocator, &source, goal(script)) {
                Ok(parsed) => parsed,
                Err(refusal) if refusal.is_commonjs => {
                    return Ok(commonjs(&source, Edits::default()));
                }
                Err(refusal) => return Err(refusal.error),
            };
            let survey = Survey::of(&parsed);
            Ok(if parsed.program.source_type.is_module() {
                es_module::compile(&parsed, survey)
            } else {
                commonjs(&source, survey.edits)
            })
        })
    }
}

impl Callee {
    /// The calls whose name or arguments hold a place in compiled code, outermost first. The line and the
    /// column count from 1, and the column is in bytes.
    pub fn around(compiled: &Script, line: usize, column: usize) -> Vec<Self> {
        let earlier = compiled
            .source
            .split_inclusive('\n')
            .take(line.saturating_sub(1));
        let offset = earlier.map(str::len).sum::<usize>() + column.saturating_sub(1);
        on_large_stack(compiled, || {
            Ok(calls::around(&compiled.source, offset as u32))
        })
        .unwrap_or_default()
    }
}

/// A script's first syntax error, if it has one.
pub fn syntax_error(script: &Script) -> Option<Problem> {
    dependencies(script).err()
}

/// The modules that a script names by a literal path, or its first syntax error.
pub(crate) fn dependencies(script: &Script) -> Result<Vec<LiteralRequest>, Problem> {
    on_large_stack(script, || {
        let (allocator, source) = (Allocator::default(), without_types(script)?);
        let parsed = syntax::parse(&allocator, &source, goal(script));
        Ok(Survey::of(&parsed.map_err(|refusal| refusal.error)?).dependencies)
    })
}

fn is_typescript(script: &Script) -> bool {
    matches!(extension(&script.path).as_str(), "ts" | "mts" | "cts")
}

fn goal(script: &Script) -> Goal {
    match extension(&script.path).as_str() {
        "mjs" | "mts" => Goal::Module,
        _ => Goal::Detect,
    }
}

/// Whether a search for a few words shows that nothing has to be rewritten, which spares parsing.
fn is_plain_commonjs(script: &Script) -> bool {
    let source = &script.source;
    let has_word = |word: &str| {
        let continues = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric());
        source
            .match_indices(word)
            .any(|(start, _)| !continues(&source[start + word.len()..]))
    };
    let has_statement = || {
        source
            .lines()
            .any(|line| line.starts_with("import") || line.starts_with("export "))
    };
    !is_typescript(script)
        && goal(script) == Goal::Detect
        && (!["import", "export", "await", NODE_ENV].into_iter().any(has_word)
            // An engine may manage what is too deep for oxc.
            || (!has_statement() && nesting::check(source).is_err()))
}

fn without_types(script: &Script) -> Result<Cow<'_, str>, TextError> {
    Ok(if is_typescript(script) {
        typescript::to_javascript(script)?.into()
    } else {
        script.source.as_str().into()
    })
}

fn commonjs(source: &str, edits: Edits) -> CompiledModule {
    let start = format!("(function (exports, require, module, __filename, __dirname, {LOADER}) {{");
    edits.apply(start, source, "\n})")
}

fn on_large_stack<T: Send>(
    script: &Script,
    work: impl FnOnce() -> Result<T, TextError> + Send,
) -> Result<T, Problem> {
    let work = || nesting::check(&script.source).and_then(|()| work());
    // A browser's worker can't start a thread.
    if cfg!(target_family = "wasm") {
        return work().map_err(|error| error.in_file(Path::new(&script.path)));
    }
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let failed = |cause| Position::START.error(format!("the file can't be compiled: {cause}"));
        thread
            .spawn_scoped(scope, work)
            .map_err(|error| failed(error.to_string()))?
            .join()
            .map_err(|_| failed("the compiler failed on it".into()))?
    });
    outcome.map_err(|error| error.in_file(Path::new(&script.path)))
}
