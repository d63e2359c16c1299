//! Props reach a page as changes, so that those that stand still cost it nothing.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use serde::Serialize;
use whipcord_client_sync::PropView;
use whipcord_entities::Id;
use whipcord_entities::Material;

use crate::models::{ModelFile, Models, PageMaterial};

/// The part of a prop that can change. Its model never does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct PropTransform {
    id: Id,
    /// In world coordinates.
    #[cfg_attr(test, ts(as = "crate::typescript::Triple"))]
    position: DVec3,
    #[cfg_attr(test, ts(as = "crate::typescript::Quadruple"))]
    rotation: DQuat,
    #[cfg_attr(test, ts(as = "crate::typescript::Triple"))]
    scale: DVec3,
    /// The paint of a built-in shape, as `0xRRGGBB`.
    color: Option<u32>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Prop"))]
struct PlacedProp<'a> {
    #[serde(flatten)]
    transform: PropTransform,
    model: &'a str,
    file: Option<&'a ModelFile>,
    material: Option<PageMaterial>,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct PropChanges<'a> {
    placed: Vec<PlacedProp<'a>>,
    removed: Vec<Id>,
}

/// The props that one page has.
#[derive(Debug, Default)]
pub(crate) struct SentProps {
    /// Sorted by id.
    transforms: Vec<PropTransform>,
    /// Those of the props that have one.
    materials: BTreeMap<Id, Material>,
    models_version: Option<u64>,
}

impl SentProps {
    /// Has every prop sent again, because an id may now stand for another model.
    pub(crate) fn send_all_again(&mut self) {
        self.models_version = None;
    }

    /// Returns the changes that bring the page up to date with `props`, which must be sorted by id.
    pub(crate) fn changes<'a>(
        &mut self,
        props: &[&'a PropView],
        models: Option<&'a Models>,
    ) -> PropChanges<'a> {
        debug_assert!(props.is_sorted_by_key(|prop| prop.id));
        let version = models.map(Models::version);
        let files_changed = std::mem::replace(&mut self.models_version, version) != version;
        let mut before = std::mem::replace(&mut self.transforms, Vec::with_capacity(props.len()))
            .into_iter()
            .peekable();
        let mut changes = PropChanges::default();
        for &prop in props {
            let transform = PropTransform {
                id: prop.id,
                position: prop.position,
                rotation: prop.rotation,
                scale: prop.entity.look.scale,
                color: prop.entity.look.color,
            };
            changes.removed.extend(
                std::iter::from_fn(|| before.next_if(|old| old.id < prop.id)).map(|old| old.id),
            );
            let material = prop.entity.appearance().material.as_ref();
            let is_repainted = self.materials.get(&prop.id) != material;
            if is_repainted {
                self.materials.remove(&prop.id);
                self.materials
                    .extend(material.map(|material| (prop.id, material.clone())));
            }
            if before.next_if(|old| old.id == prop.id) != Some(transform)
                || files_changed
                || is_repainted
            {
                let file = models.and_then(|models| models.find(prop.model()));
                changes.placed.push(PlacedProp {
                    transform,
                    model: prop.model(),
                    file,
                    material: models
                        .zip(material)
                        .map(|(models, material)| models.material(material)),
                });
            }
            self.transforms.push(transform);
        }
        changes.removed.extend(before.map(|old| old.id));
        changes
            .removed
            .iter()
            .for_each(|id| drop(self.materials.remove(id)));
        changes
    }
}
