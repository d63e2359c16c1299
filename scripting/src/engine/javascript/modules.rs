//! The host's half of the module loader, `modules.js`, for any JavaScript engine.

use std::cell::RefCell;
use std::collections::HashMap;

use whipcord_resources::{
    Column, CompiledModule, Language, RequestKind, Script, SourceMap, SourceMapLink,
};
use whipcord_scripting_values::{Result, ScriptError};

use crate::engine::Bridge;

/// A script that names a source map. The map is read only once a place in the script is needed.
enum Bundle {
    Unread(Script),
    Read(Option<SourceMap>),
}

pub(in crate::engine) struct Modules {
    bridge: Bridge,
    bundles: RefCell<HashMap<String, Bundle>>,
}

impl Modules {
    pub fn new(bridge: Bridge) -> Self {
        Self {
            bridge,
            bundles: RefCell::default(),
        }
    }

    /// The loader's `locate`.
    pub fn locate(&self, from: &str, request: &str, kind: &str) -> Result<String> {
        match kind {
            "import" => {
                self.bridge
                    .locate_as(RequestKind::Import, Language::JavaScript, from, request)
            }
            _ => self.bridge.locate(Language::JavaScript, from, request),
        }
    }

    /// The expression that an engine must evaluate, under the script's path, for the loader.
    pub fn code(&self, script: &Script) -> Result<String> {
        let compiled = CompiledModule::new(script).map_err(|problem| ScriptError {
            trace: vec![format!("{}:{}", script.path, problem.line.unwrap_or(1))],
            ..ScriptError::new("SyntaxError", problem.message)
        })?;
        if SourceMapLink::is_in(script) {
            let bundle = Bundle::Unread(script.clone());
            self.bundles
                .borrow_mut()
                .insert(script.path.clone(), bundle);
        }
        Ok(compiled.code)
    }

    /// A place in that code as `file:line`, in the file that it was bundled from if there is one.
    pub fn place(&self, path: &str, line: u32, column: Column) -> String {
        let bundles = &mut *self.bundles.borrow_mut();
        let original = bundles.get_mut(path).and_then(|bundle| {
            if let Bundle::Unread(script) = bundle {
                *bundle = Bundle::Read(self.read_map(script));
            }
            match bundle {
                Bundle::Read(Some(map)) => map.original(line, column),
                _ => None,
            }
        });
        let (path, line) = original.unwrap_or((path, line));
        format!("{path}:{line}")
    }

    fn read_map(&self, script: &Script) -> Option<SourceMap> {
        let link = SourceMapLink::of(script)?;
        match &link {
            SourceMapLink::Inline(json) => SourceMap::new(script.clone(), &link, json),
            SourceMapLink::File(path) => {
                SourceMap::new(script.clone(), &link, &self.bridge.read_source_map(path)?)
            }
        }
    }
}
