//! The host's half of the module loader, `modules.js`, which also finds the source of each place in
//! a stack.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use whipcord_resources::{
    Column, CompiledModule, Language, RequestKind, Script, SourceMap, SourceMapLink,
};
use whipcord_scripting_values::{Result, ScriptError};

use crate::engine::{Bridge, TRACE_DEPTH};

/// A script that names a source map. The map is read only once a place in the script is needed.
enum Bundle {
    Unread(Script),
    Read(Option<SourceMap>),
}

pub(in crate::engine) struct Modules {
    bridge: Bridge,
    column: fn(u32) -> Column,
    bundles: RefCell<HashMap<String, Bundle>>,
    /// The code that the engine was given, for the errors that it describes inexactly.
    compiled: RefCell<HashMap<String, Rc<Script>>>,
}

impl Modules {
    pub fn new(bridge: Bridge, column: fn(u32) -> Column) -> Self {
        Self {
            bridge,
            column,
            bundles: RefCell::default(),
            compiled: RefCell::default(),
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
    pub fn code(&self, script: &Script) -> Result<Rc<Script>> {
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
        let code = Rc::new(Script {
            path: script.path.clone(),
            source: compiled.code,
        });
        self.compiled
            .borrow_mut()
            .insert(script.path.clone(), code.clone());
        Ok(code)
    }

    /// What [`code`](Self::code) gave for this path.
    pub fn compiled(&self, path: &str) -> Option<Rc<Script>> {
        self.compiled.borrow().get(path).cloned()
    }

    pub fn is_bundle(&self, path: &str) -> bool {
        self.bundles.borrow().contains_key(path)
    }

    /// Records the stack at which the resource ran away, and says whether a line is known now.
    pub fn place_runaway(&self, stack: &str) -> bool {
        self.bridge.place_runaway(self.trace_of(stack))
    }

    /// The script's files and lines in a stack, whose lines are like `at name (file:line:column)`.
    pub fn trace_of(&self, stack: &str) -> Vec<String> {
        let place = |line: &str| {
            let place = line
                .strip_prefix("    at")?
                .split_once(" (")?
                .1
                .strip_suffix(')')?;
            let mut parts = place.split(':');
            let file = parts
                .next()
                .filter(|file| file.contains('.') && !file.starts_with("native at "))?;
            let mut number = || parts.next()?.parse().ok();
            Some(match (number(), number()) {
                (Some(line), Some(column)) => self.place(file, line, (self.column)(column)),
                // The host wrote this place, so it needs no source map.
                (Some(line), None) => format!("{file}:{line}"),
                (None, _) => file.to_owned(),
            })
        };
        let mut places: Vec<String> = stack.lines().filter_map(place).take(TRACE_DEPTH).collect();
        // A constructor that a class leaves implicit has no line, and would hide the one that matters.
        let first = places.iter().position(|place| place.contains(':'));
        places.drain(..first.unwrap_or(0));
        places
    }

    /// A place in compiled code as `file:line`, in the file that it was bundled from if there is one.
    fn place(&self, path: &str, line: u32, column: Column) -> String {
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
