//! Reads one resource, without regard to the others.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{client_files, scripts};
use crate::edition::Edition;
use crate::engine::JsEngine;
use crate::json::{self, Dialect, LocatedText, MAX_CONFIG_MIB};
use crate::manifest::Manifest;
use crate::problem::{Position, Problem, Report};
use crate::resource::{Dependency, LoadedResource, Resource};
use crate::tree::Tree;

/// A folder with a manifest, whether or not it loads.
pub(super) struct Candidate {
    pub manifest: PathBuf,
    pub folder_name: String,
    pub declared_name: Option<LocatedText>,
    pub requires: Vec<(Dependency, Position)>,
    /// `None` once it is known to be broken.
    pub resource: Option<LoadedResource>,
}

impl Candidate {
    pub fn load(manifest: &Path, default_edition: Edition, problems: &mut Vec<Problem>) -> Self {
        let dir = manifest.parent().unwrap_or(manifest);
        let mut candidate = Self {
            manifest: manifest.to_owned(),
            folder_name: dir
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            declared_name: None,
            requires: Vec::new(),
            resource: None,
        };
        let mut report = Report::new(manifest);
        let tree = Tree::new(dir);
        match read_manifest(&tree, manifest, &mut report) {
            Ok(manifest) => {
                candidate.read_files(&tree, dir, manifest, default_edition, &mut report)
            }
            Err(problem) => report.add(problem),
        }
        problems.extend(
            report
                .into_problems()
                .into_iter()
                .map(|problem| problem.of_resource(candidate.name())),
        );
        candidate
    }

    /// The folder's name stands in when the manifest gives none, so that dependants can be told
    /// what is broken.
    pub fn name(&self) -> &str {
        self.declared_name
            .as_ref()
            .map_or(&self.folder_name, |name| &name.text)
    }

    /// Marks it as broken because of something at `at` in its manifest.
    pub fn reject(&mut self, at: Position, message: String) -> Problem {
        self.resource = None;
        Problem::error(&self.manifest, message)
            .at(at)
            .of_resource(self.name())
    }

    fn read_files(
        &mut self,
        tree: &Tree,
        dir: &Path,
        manifest: Manifest,
        default_edition: Edition,
        report: &mut Report,
    ) {
        self.declared_name = manifest.name.clone();
        // Stop here, because further errors would only be consequences of those in the manifest.
        if report.has_errors() {
            return;
        }
        let scripts = scripts::read(tree, &manifest, report);
        let edition = manifest.edition.unwrap_or(default_edition);
        let client_files = client_files::collect(tree, &manifest.files, &scripts, edition, report);
        if report.has_errors() {
            return;
        }
        self.requires = without_repeats(manifest.requires);
        if scripts.server.is_none()
            && scripts.client.is_none()
            && client_files.is_empty()
            && self.requires.is_empty()
        {
            let advice = "this resource does nothing: add a server.js or server.lua, or list \"serverScripts\" in \"kcds\"";
            report.warn(Position::START, advice);
        }
        let resource = Resource {
            name: self.name().to_owned(),
            dir: dir.to_owned(),
            autostart: true,
            server: scripts.server,
            client: scripts.client,
            exports: manifest.exports,
            requires: self
                .requires
                .iter()
                .map(|(dependency, _)| dependency.clone())
                .collect(),
            error_behavior: manifest.error_behavior,
            client_files,
        };
        let engine = manifest.engine.unwrap_or(JsEngine::default_in(edition));
        self.resource = Some(LoadedResource {
            config: manifest.config,
            runtime: scripts.runtime,
            ..LoadedResource::new(resource, edition).with_engine(engine)
        });
    }
}

fn read_manifest(tree: &Tree, path: &Path, report: &mut Report) -> Result<Manifest, Problem> {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    tree.find(&file_name)
        .map_err(|error| Problem::error(path, format!("the manifest {error}")))?;
    Ok(Manifest::interpret(
        &json::read(path, Dialect::Strict, MAX_CONFIG_MIB)?,
        report,
    ))
}

/// A dependency that is named twice is optional only if both say so.
fn without_repeats(requires: Vec<(Dependency, Position)>) -> Vec<(Dependency, Position)> {
    let mut kept: Vec<(Dependency, Position)> = Vec::new();
    let mut index_by_name = HashMap::new();
    for (dependency, at) in requires {
        let index = *index_by_name
            .entry(dependency.name.clone())
            .or_insert(kept.len());
        match kept.get_mut(index) {
            Some((first, _)) => first.optional &= dependency.optional,
            None => kept.push((dependency, at)),
        }
    }
    kept
}
