//! Widgets, lights, markers and the other items reach a page when they change. Cues reach it once.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use serde::Serialize;
use whipcord_client_sync::Scene;
use whipcord_entities::Id;
use whipcord_entities::presentation::{Controls, Cue, CueKind, Item, Sound};

use crate::Models;
use crate::models::ModelFile;

/// What scripts show besides characters, props and ropes.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Presentation<'a> {
    /// The server's time, in seconds.
    time: f64,
    /// The time of day, if a script has set it.
    hour: Option<f64>,
    controls: Controls,
    /// The items that are new or have changed.
    shown: Vec<PageItem<'a>>,
    /// The items that are new or have moved, each with its position in the world.
    #[cfg_attr(test, ts(as = "Vec<(Id, crate::typescript::Triple)>"))]
    placed: Vec<(Id, DVec3)>,
    removed: Vec<Id>,
    /// The prompts to show.
    prompts: &'a [Id],
    cues: Vec<PageCue<'a>>,
    /// `World.state`, each value as JSON text. It is `null` unless it has changed.
    world_state: Option<&'a BTreeMap<String, String>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct PageItem<'a> {
    id: Id,
    item: &'a Item,
    /// A loop's file, unless it is built in. For a web view, every file in its page's folder.
    files: Vec<ModelFile>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct PageCue<'a> {
    cue: &'a Cue,
    /// A sound's file, unless it is built in.
    file: Option<ModelFile>,
}

/// What one page has been sent.
#[derive(Debug, Default)]
pub(crate) struct SentItems {
    /// An item is `None` if it is to be sent again.
    items: BTreeMap<Id, (Option<Arc<Item>>, Option<DVec3>)>,
    models_version: u64,
    world_state: BTreeMap<String, String>,
}

impl SentItems {
    pub(crate) fn encode<'a>(
        &mut self,
        scene: &'a Scene,
        models: &Models,
        cues: Vec<&'a Cue>,
    ) -> Presentation<'a> {
        if std::mem::replace(&mut self.models_version, models.version()) != models.version() {
            self.send_all_again();
        }
        let file_of = |sound: &Sound| {
            scene
                .media()
                .sound(&sound.name)
                .and_then(|file| models.file(&file.resource, &file.path))
        };
        let files_of = |item: &Item| match item {
            Item::Loop(sound) => Vec::from_iter(file_of(sound)),
            Item::WebView(view) => {
                let folder = &view.path[..view.path.rfind('/').map_or(0, |slash| slash + 1)];
                let paths = scene
                    .media()
                    .paths_of(&view.resource)
                    .filter(|path| path.starts_with(folder));
                paths
                    .filter_map(|path| models.file(&view.resource, path))
                    .collect()
            }
            _ => Vec::new(),
        };
        let (mut before, mut shown, mut placed) =
            (std::mem::take(&mut self.items), Vec::new(), Vec::new());
        for view in scene.items() {
            let (item, position) = before.remove(&view.id).unwrap_or_default();
            if item.is_none_or(|sent| !Arc::ptr_eq(&sent, &view.item)) {
                shown.push(PageItem {
                    id: view.id,
                    item: &view.item,
                    files: files_of(&view.item),
                });
            }
            placed.extend(
                view.position
                    .filter(|now| Some(*now) != position)
                    .map(|now| (view.id, now)),
            );
            self.items
                .insert(view.id, (Some(view.item.clone()), view.position));
        }
        let world_state = Some(scene.world_state()).filter(|state| **state != self.world_state);
        world_state.inspect(|state| self.world_state.clone_from(state));
        let with_file = |cue: &'a Cue| match &cue.kind {
            CueKind::Sound(sound, _) => PageCue {
                cue,
                file: file_of(sound),
            },
            _ => PageCue { cue, file: None },
        };
        Presentation {
            time: scene.server_time(),
            hour: scene.hour(),
            controls: scene.controls(),
            shown,
            placed,
            removed: before.into_keys().collect(),
            prompts: scene.prompts(),
            cues: cues.into_iter().map(with_file).collect(),
            world_state,
        }
    }

    pub(crate) fn send_all_again(&mut self) {
        self.items
            .values_mut()
            .for_each(|sent| *sent = (None, None));
    }
}
