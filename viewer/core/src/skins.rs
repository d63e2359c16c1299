//! Posed models reach a page as their nodes in each frame, and their look when it changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use serde::Serialize;
use whipcord_entities::{Entity, Id};
use whipcord_motion::rig::{ModelPose, Rig};

use crate::models::{ModelFile, Models, PageMaterial};

/// A model whose nodes are posed: a character's, something that it wears, or an animated prop's.
#[derive(Debug)]
pub(crate) struct Skin<'a> {
    pub(crate) id: Id,
    /// It is empty for the entity's own model.
    pub(crate) slot: &'a str,
    pub(crate) model: &'a str,
    pub(crate) entity: &'a Arc<Entity>,
    pub(crate) pose: &'a ModelPose,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct SkinHeader<'a> {
    /// The id of its character or prop.
    id: Id,
    /// Where it is worn. It is empty for the entity's own model.
    slot: &'a str,
    /// Relative to the world's `origin`.
    #[cfg_attr(test, ts(as = "crate::typescript::Triple"))]
    position: DVec3,
    #[cfg_attr(test, ts(as = "crate::typescript::Quadruple"))]
    rotation: DQuat,
    /// How many nodes and morph targets it has among the frame's numbers.
    counts: [usize; 2],
    /// It is sent only when it is new or may have changed.
    look: Option<SkinLook<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct SkinLook<'a> {
    file: Option<&'a ModelFile>,
    /// For each node, its index in the file.
    sources: Vec<u32>,
    /// For each morph target, its node's index in the file, and its own among that node's.
    morphs: Vec<[u32; 2]>,
    /// The indices in the file of the nodes that are not drawn.
    hidden: Vec<u32>,
    material: Option<PageMaterial>,
    #[cfg_attr(test, ts(as = "crate::typescript::Triple"))]
    scale: DVec3,
}

/// What the looks that one page has were made from.
#[derive(Debug, Default)]
pub(crate) struct SentSkins {
    sources: BTreeMap<(Id, String), (Arc<Entity>, Arc<Rig>)>,
    models_version: u64,
}

impl SentSkins {
    /// Gives `push` the numbers to send.
    pub(crate) fn encode<'a>(
        &mut self,
        skins: &[Skin<'a>],
        models: &'a Models,
        origin: DVec3,
        mut push: impl FnMut(&[f32]),
    ) -> Vec<SkinHeader<'a>> {
        let has_same_files =
            std::mem::replace(&mut self.models_version, models.version()) == models.version();
        let (before, mut headers) = (std::mem::take(&mut self.sources), Vec::new());
        for skin in skins {
            let (Some(rig), pose, key) =
                (skin.pose.rig(), skin.pose, (skin.id, skin.slot.to_owned()))
            else {
                continue;
            };
            let is_known = before.get(&key).is_some_and(|(entity, sent)| {
                has_same_files
                    && Arc::ptr_eq(sent, rig)
                    && (Arc::ptr_eq(entity, skin.entity)
                        || (entity.appearance(), &entity.look)
                            == (skin.entity.appearance(), &skin.entity.look))
            });
            self.sources.insert(key, (skin.entity.clone(), rig.clone()));
            pose.nodes
                .iter()
                .for_each(|node| push(&node.to_cols_array()));
            push(&pose.morphs);
            headers.push(SkinHeader {
                id: skin.id,
                slot: skin.slot,
                position: pose.frame.position - origin,
                rotation: pose.frame.rotation,
                counts: [pose.nodes.len(), pose.morphs.len()],
                look: (!is_known).then(|| skin.look(rig, models)),
            });
        }
        headers
    }
}

impl Skin<'_> {
    fn look<'a>(&self, rig: &Rig, models: &'a Models) -> SkinLook<'a> {
        let (nodes, own) = (
            &rig.spec().nodes,
            Some(self.entity.appearance()).filter(|_| self.slot.is_empty()),
        );
        let hidden = nodes
            .iter()
            .filter(|node| own.is_some_and(|own| own.hidden_parts.contains(&node.name)));
        let morphs = rig
            .spec()
            .morphs
            .iter()
            .map(|morph| [nodes[usize::from(morph.node)].source, morph.index.into()]);
        SkinLook {
            file: models.find(self.model),
            sources: nodes.iter().map(|node| node.source).collect(),
            morphs: morphs.collect(),
            hidden: hidden.map(|node| node.source).collect(),
            material: own.and_then(|own| Some(models.material(own.material.as_ref()?))),
            scale: self.entity.look.scale,
        }
    }
}
