//! Follows the modules that scripts name by literal paths, without running anything.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::{ModuleResolver, lua_requires};
use crate::javascript;
use crate::json::{self, Dialect};
use crate::module_request::{LiteralRequest, Need};
use crate::problem::Problem;
use crate::resource::{Language, Script};
use crate::tree::{Found, extension};

/// A mistake in the modules that a resource's scripts load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModuleFault {
    /// The file with the mistake, from the resource's folder.
    pub path: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The cause and, where it is known, the fix.
    pub message: String,
    /// Whether the file doesn't parse. Otherwise it names a module that can't be loaded.
    pub is_syntax: bool,
    /// Whether the scripts can't start. Otherwise they fail only if they get that far.
    pub is_fatal: bool,
}

/// What some scripts load, directly or through other modules.
#[derive(Default)]
pub(crate) struct Graph {
    /// The modules, and the manifests that lead to them, by path.
    pub files: BTreeMap<String, Found>,
    pub faults: Vec<ModuleFault>,
}

/// Says why a module must not be loaded, if it must not.
pub(crate) type Objection<'a> = &'a dyn Fn(&Found) -> Option<&'static str>;

struct Walk<'a> {
    resolver: &'a ModuleResolver,
    objection: Objection<'a>,
    graph: Graph,
    /// The greatest need for each file that has been reached.
    needs: HashMap<String, Need>,
    queue: VecDeque<(Script, Need)>,
}

impl ModuleResolver {
    /// The syntax errors and missing modules in these scripts and in what they load by literal
    /// paths. A package's code counts only where it is certain to run.
    pub fn faults(&self, scripts: &[Script]) -> Vec<ModuleFault> {
        self.follow(scripts, &|_| None).faults
    }

    pub(crate) fn follow(&self, scripts: &[Script], objection: Objection) -> Graph {
        let mut walk = Walk {
            resolver: self,
            objection,
            graph: Graph::default(),
            needs: scripts
                .iter()
                .map(|script| (script.path.clone(), Need::Always))
                .collect(),
            queue: scripts
                .iter()
                .map(|script| (script.clone(), Need::Always))
                .collect(),
        };
        while let Some((script, need)) = walk.queue.pop_front() {
            // A file that has been needed more since it was queued is in the queue again.
            if walk.needs[&script.path] == need {
                walk.visit(&script, need);
            }
        }
        let manifests = self.manifests().into_iter();
        let manifests = manifests.filter_map(|path| self.place().find_quickly(&path).ok());
        let public = manifests.filter(|found| objection(found).is_none());
        walk.graph
            .files
            .extend(public.map(|found| (found.path.clone(), found)));
        walk.graph
    }
}

impl Walk<'_> {
    fn visit(&mut self, script: &Script, need: Need) {
        self.graph.faults.retain(|fault| fault.path != script.path);
        let dependencies = match self.resolver.language {
            Language::Lua => Ok(lua_requires::find(&script.source)),
            Language::JavaScript if extension(&script.path) == "json" => {
                let parsed = json::parse(&script.source, Dialect::Strict);
                (parsed.map(|_| Vec::new())).map_err(|error| error.in_file(script.path.as_ref()))
            }
            Language::JavaScript => javascript::dependencies(script),
        };
        match dependencies {
            Ok(dependencies) => {
                for dependency in dependencies {
                    let need = need.min(dependency.need);
                    if let Err(message) = self.reach(script, &dependency, need) {
                        self.report(script, dependency.line, message, false, need);
                    }
                }
            }
            Err(Problem { line, message, .. }) => {
                self.report(script, line.unwrap_or(1), message, true, need);
            }
        }
    }

    fn reach(
        &mut self,
        from: &Script,
        dependency: &LiteralRequest,
        need: Need,
    ) -> Result<(), String> {
        let found = self
            .resolver
            .find(&from.path, &dependency.request, dependency.kind);
        let Some(found) = found.map_err(|error| error.to_string())? else {
            return Ok(());
        };
        if self
            .needs
            .get(&found.path)
            .is_some_and(|&known| known >= need)
        {
            return Ok(());
        }
        match (self.objection)(&found) {
            // A shared script may load a server script only when it runs on the server.
            Some(_) if need < Need::Always => return Ok(()),
            Some(reason) => return Err(format!("clients can't load {}: {reason}", found.path)),
            None => {}
        }
        let source = self.resolver.place().read(&found);
        let (path, source) = (
            found.path.clone(),
            source.map_err(|problem| problem.to_string())?,
        );
        self.needs.insert(path.clone(), need);
        self.graph.files.insert(path.clone(), found);
        self.queue.push_back((Script { path, source }, need));
        Ok(())
    }

    fn report(&mut self, script: &Script, line: u32, message: String, is_syntax: bool, need: Need) {
        let is_own = !script.path.contains("node_modules/");
        if need == Need::Always || (need == Need::Sometimes && is_own) {
            self.graph.faults.push(ModuleFault {
                path: script.path.clone(),
                line,
                message,
                is_syntax,
                is_fatal: need == Need::Always,
            });
        }
    }
}
