//! Props reach a page as changes, so that those that stand still cost it nothing.

use glam::{DQuat, DVec3};
use serde::Serialize;
use whipcord_client_sync::PropView;
use whipcord_protocol::Id;

use crate::models::{ModelFile, Models};

/// A prop's model never changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
struct Place {
    id: Id,
    position: DVec3,
    rotation: DQuat,
    scale: DVec3,
}

#[derive(Serialize)]
struct Placed<'a> {
    #[serde(flatten)]
    place: Place,
    model: &'a str,
    file: Option<&'a ModelFile>,
}

#[derive(Default, Serialize)]
pub(crate) struct PropChanges<'a> {
    placed: Vec<Placed<'a>>,
    removed: Vec<Id>,
}

/// The props that one page has.
#[derive(Debug, Default)]
pub(crate) struct SentProps {
    /// By rising id.
    places: Vec<Place>,
    models_version: Option<u64>,
}

impl SentProps {
    /// What takes the page from its props to these, which are by rising id.
    pub(crate) fn changes<'a>(
        &mut self,
        props: &[&'a PropView],
        models: Option<&'a Models>,
    ) -> PropChanges<'a> {
        let version = models.map(Models::version);
        let files_changed = std::mem::replace(&mut self.models_version, version) != version;
        let mut before = std::mem::replace(&mut self.places, Vec::with_capacity(props.len()))
            .into_iter()
            .peekable();
        let mut changes = PropChanges::default();
        for &PropView {
            id,
            position,
            rotation,
            state,
            ..
        } in props
        {
            let place = Place {
                id: *id,
                position: *position,
                rotation: *rotation,
                scale: state.scale,
            };
            changes.removed.extend(
                std::iter::from_fn(|| before.next_if(|old| old.id < *id)).map(|old| old.id),
            );
            if before.next_if(|old| old.id == *id) != Some(place) || files_changed {
                let file = models.and_then(|models| models.find(&state.model));
                changes.placed.push(Placed {
                    place,
                    model: &state.model,
                    file,
                });
            }
            self.places.push(place);
        }
        changes.removed.extend(before.map(|old| old.id));
        changes
    }
}
