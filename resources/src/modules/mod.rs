//! Finds the file that a script's `require` or `import` means.

mod built_ins;
mod edition_1;
mod graph;
mod in_memory;
mod lua;
mod lua_requires;
mod package_map;
mod request;
mod resolver;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::graph::ModuleFault;
pub use self::in_memory::ModuleFiles;
use self::request::{Place, Request};
pub use self::resolver::ModuleResolver;
use crate::problem::Problem;
use crate::resource::{Language, Script};
use crate::text::read_text;
use crate::tree::{Found, Tree};
use crate::wording::quoted;

/// Why `require` fails. It displays as the message to throw at the script.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum ModuleError {
    /// No file answers the request.
    #[error("Cannot find module {}: {advice}", quoted(request))]
    NotFound {
        /// What the script asked for.
        request: String,
        /// Where it was looked for, or what may have been meant.
        advice: String,
    },
    /// The request, or a link on its way, leads out of the resource's folder.
    #[error(
        "Cannot load {}: it is outside the resource's folder; use Exports to reach another resource",
        quoted(request)
    )]
    Outside {
        /// What the script asked for.
        request: String,
    },
    /// The request is for a part of Node, or of Lua's standard library, that `require` doesn't
    /// give.
    #[error("Cannot load the built-in module {}: {advice}", quoted(request))]
    BuiltIn {
        /// What the script asked for.
        request: String,
        /// What to use instead.
        advice: String,
    },
    /// The module exists only as an ES module.
    #[error(
        "Cannot load {}: it is an ES module; use a CommonJS version of it, or bundle it as one",
        quoted(request)
    )]
    EsModule {
        /// What the script asked for.
        request: String,
    },
    /// The module is compiled code.
    #[error(
        "Cannot load {}: it is a native addon, and only pure JavaScript packages run here",
        quoted(request)
    )]
    NativeAddon {
        /// What the script asked for.
        request: String,
    },
    /// The file isn't of a kind that `require` loads.
    #[error(
        "Cannot load {}: require takes only .js, .cjs and .json files",
        quoted(request)
    )]
    UnsupportedFile {
        /// What the script asked for.
        request: String,
    },
    /// The module, or its package's manifest, can't be read.
    #[error(transparent)]
    Unreadable(#[from] Problem),
}

/// Finds and reads the module that the script at `from` asks for, in the resource whose folder is
/// `dir`.
///
/// It finds only what edition 1's `require` finds first; [`ModuleResolver`] finds everything.
///
/// In JavaScript, a result whose path ends in `.json` (in any letter case) is data to parse rather
/// than code to run.
///
/// ```
/// use whipcord_resources::{Language, resolve_module};
///
/// # let scratch = tempfile::tempdir()?;
/// # let dir = scratch.path();
/// # std::fs::create_dir(dir.join("lib"))?;
/// std::fs::write(dir.join("lib/dice.js"), "exports.sides = 6;")?;
/// let module = resolve_module(dir, Language::JavaScript, "server.js", "./lib/dice")?;
/// assert_eq!(module.path, "lib/dice.js");
/// assert_eq!(module.source, "exports.sides = 6;");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn resolve_module(
    dir: &Path,
    language: Language,
    from: &str,
    request: &str,
) -> Result<Script, ModuleError> {
    let found = find(
        &Request::new(&Place::Disk(Tree::new(dir)), request),
        language,
        from,
    )?;
    Ok(Script {
        source: read_text(&found.location)?,
        path: found.real_path,
    })
}

/// The path that [`resolve_module`] would give, without reading the module.
///
/// A file has the same path however it was asked for, links included, so the path can key a cache.
///
/// ```
/// use whipcord_resources::{Language, locate_module};
///
/// # let scratch = tempfile::tempdir()?;
/// # let dir = scratch.path();
/// # std::fs::create_dir(dir.join("lib"))?;
/// std::fs::write(dir.join("lib/dice.lua"), "return 6")?;
/// assert_eq!(locate_module(dir, Language::Lua, "server.lua", "lib.dice")?, "lib/dice.lua");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn locate_module(
    dir: &Path,
    language: Language,
    from: &str,
    request: &str,
) -> Result<String, ModuleError> {
    find(
        &Request::new(&Place::Disk(Tree::new(dir)), request),
        language,
        from,
    )
    .map(|found| found.real_path)
}

fn find(request: &Request, language: Language, from: &str) -> Result<Found, ModuleError> {
    match language {
        Language::JavaScript => edition_1::find(request, from),
        Language::Lua => lua::find(request),
    }
}
