//! The game's models, effects and clips, for a server that lists them in `catalog.json`.

use std::cell::RefCell;
use std::collections::HashSet;

use whipcord_entities::text::{fold_case, quote};
use whipcord_motion::{Animation, EventKind};
use whipcord_resources::{Catalog, LoadedResource};
use whipcord_scripting_values::read::model_key;
use whipcord_scripting_values::{Result, ScriptError, suggestion};

struct Lists {
    models: HashSet<String>,
    effects: HashSet<String>,
    clips: HashSet<String>,
    /// Every file under a `stream/` folder, by its path there, without an extension.
    streamed: RefCell<HashSet<String>>,
}

/// Checks the names of assets. Without a catalog, every name passes.
pub(crate) struct AssetCatalog(Option<Lists>);

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.')
        .filter(|(_, extension)| !extension.contains('/'))
        .map_or(path, |(stem, _)| stem)
}

/// A model goes by its path or by its bare name.
fn model_names(path: &str) -> [String; 2] {
    let stem = without_extension(&model_key(path)).to_owned();
    [stem.rsplit('/').next().unwrap_or_default().to_owned(), stem]
}

impl AssetCatalog {
    pub(crate) fn new(catalog: Option<&Catalog>) -> Self {
        let lowered = |names: &[String]| names.iter().map(|name| fold_case(name)).collect();
        Self(catalog.map(|catalog| {
            Lists {
                models: catalog
                    .models
                    .iter()
                    .flat_map(|model| model_names(model))
                    .collect(),
                effects: lowered(&catalog.effects),
                clips: lowered(&catalog.clips),
                streamed: RefCell::default(),
            }
        }))
    }

    pub(crate) fn note_streamed(&self, resources: &[LoadedResource]) {
        let Some(lists) = &self.0 else { return };
        let paths = resources
            .iter()
            .flat_map(|resource| &resource.client_files)
            .map(|file| model_key(&file.path));
        *lists.streamed.borrow_mut() = paths
            .filter_map(|path| path.strip_prefix("stream/").map(model_names))
            .flatten()
            .collect();
    }

    pub(crate) fn check_model(&self, model: &str) -> Result<()> {
        let [_, name] = model_names(model);
        match &self.0 {
            Some(lists)
                if !lists.models.contains(&name) && !lists.streamed.borrow().contains(&name) =>
            {
                Err(unlisted("model", model, &name, &lists.models))
            }
            _ => Ok(()),
        }
    }

    /// An effect is streamed if its library, the first word of its name, is.
    pub(crate) fn check_effects(&self, animation: &Animation) -> Result<()> {
        let Some(lists) = &self.0 else { return Ok(()) };
        for event in animation
            .events
            .iter()
            .filter(|event| event.kind == EventKind::Effect)
        {
            let name = fold_case(&event.name);
            if !lists.effects.contains(&name)
                && !lists
                    .streamed
                    .borrow()
                    .contains(name.split('.').next().unwrap_or_default())
            {
                return Err(unlisted("effect", &event.name, &name, &lists.effects));
            }
        }
        Ok(())
    }

    pub(crate) fn has_clip(&self, clip: &str) -> bool {
        self.0
            .as_ref()
            .is_none_or(|lists| lists.clips.contains(&fold_case(clip)))
    }
}

fn unlisted(what: &str, given: &str, key: &str, listed: &HashSet<String>) -> ScriptError {
    let mut listed: Vec<&str> = listed.iter().map(String::as_str).collect();
    listed.sort_unstable();
    let hint = suggestion(key, listed);
    ScriptError::range_error(format!(
        "the {what} {} is neither in catalog.json nor streamed by a resource{hint}",
        quote(given)
    ))
}
