//! Writes characters, props, ropes and cloth.

use whipcord_client_sync::{ClothView, PlayerView, PropView, RopeView};
use whipcord_entities::{Entity, Image, PropPhysics};
use whipcord_motion::rig::{ModelPose, Rig};
use whipcord_motion::{PropKind, Skeleton};

use super::Writer;
use crate::{
    Array, Character, ClothMesh, FilePath, ModelNode, MorphTarget, NO_COLOR, Paint, Placement,
    PosedModel, Prop, Rope, RopeKind, SkeletonJoint,
};

/// The rigs that this frame has described, sorted by address. Many characters share one.
pub(super) type Rigs<'a> =
    bumpalo::collections::Vec<'a, (*const Rig, Array<ModelNode>, Array<MorphTarget>)>;

fn rope_kind(kind: PropKind) -> RopeKind {
    match kind {
        PropKind::Rope => RopeKind::Rope,
        PropKind::Whip => RopeKind::Whip,
        PropKind::Chain => RopeKind::Chain,
    }
}

impl Writer<'_> {
    pub(super) fn skeleton(&self, skeleton: &Skeleton) -> Array<SkeletonJoint> {
        self.array(skeleton.joints(), |joint| SkeletonJoint {
            name: self.text(&joint.name),
            parent: joint.parent.map_or(-1, |parent| parent as i32),
            rest: Placement {
                position: self.axes.vector(joint.rest.position),
                rotation: self.axes.rotation(joint.rest.rotation),
            },
        })
    }

    pub(super) fn character(&self, view: &PlayerView, now: f64, rigs: &mut Rigs) -> Character {
        let (axes, appearance, health) =
            (self.axes, view.entity.appearance(), view.entity.health());
        let own = appearance
            .model
            .iter()
            .map(|own| (&own.name, "", &view.model, &appearance.hidden_parts[..]));
        let worn = appearance
            .worn
            .iter()
            .zip(&view.worn)
            .map(|(worn, pose)| (&worn.model, &worn.slot[..], pose, &[][..]));
        let (nameplate, holding) = (&appearance.nameplate, view.body.holding.as_ref());
        let held = holding.map(|holding| Rope {
            id: view.id,
            kind: rope_kind(holding.prop.kind),
            thickness: axes.length(holding.prop.physics.thickness),
            points: self.points(&view.lash),
        });
        let (nickname, animation) = (self.text(&view.nickname), view.animation.as_ref());
        Character {
            id: view.id,
            nickname,
            nameplate: match &nameplate.text {
                _ if nameplate.is_hidden => self.text(""),
                Some(text) => self.text(text),
                None => nickname,
            },
            speech: self.text(appearance.says(now).unwrap_or_default()),
            position: axes.point(view.stance.position),
            heading: axes.heading(view.stance.heading),
            health: health.points as f32,
            max_health: health.max as f32,
            is_npc: view.is_npc,
            is_hidden: !view.entity.look.visible,
            is_dead: health.died.is_some(),
            joints: self.array(&view.body.joints, move |joint| axes.placement(joint)),
            models: self.collect(own.chain(worn).filter_map(|(name, slot, pose, hidden)| {
                self.model(name, slot, pose, hidden, rigs)
            })),
            paint: self.paint(&view.entity),
            held: held.unwrap_or_default(),
            hand: holding
                .map(|holding| axes.point(holding.hand))
                .unwrap_or_default(),
            animation: self.text(animation.map_or("", |animation| &animation.name)),
            animation_time: animation.map_or(0.0, |animation| animation.time as f32),
            animation_gravity: animation
                .and_then(|animation| animation.gravity)
                .map_or(-1, i32::from),
            animation_tags: self.text(
                animation
                    .and_then(|animation| animation.tags.as_deref())
                    .unwrap_or_default(),
            ),
            is_clip: animation.is_some_and(|animation| animation.is_clip),
            state: self.state(&view.state),
        }
    }

    pub(super) fn prop(&self, view: &PropView, pose: Option<&ModelPose>, rigs: &mut Rigs) -> Prop {
        let hidden = &view.entity.appearance().hidden_parts;
        Prop {
            id: view.id,
            model: self.text(view.model()),
            placement: Placement {
                position: self.axes.point(view.position),
                rotation: self.axes.rotation(view.rotation),
            },
            is_solid: view.entity.body.collider.is_some()
                && view.entity.body.physics != PropPhysics::None
                && view.entity.body.cloth.is_none(),
            is_lit: view.entity.look.lit,
            scale: self.axes.scale(view.entity.look.scale),
            paint: self.paint(&view.entity),
            models: self.array(
                pose.and_then(|pose| self.model(view.model(), "", pose, hidden, rigs)),
                |model| model,
            ),
            state: self.state(&view.entity.state),
        }
    }

    pub(super) fn rope(&self, view: &RopeView) -> Rope {
        Rope {
            id: view.id,
            kind: rope_kind(view.rope().kind),
            thickness: self.axes.length(view.rope().physics.thickness),
            points: self.points(&view.points),
        }
    }

    pub(super) fn cloth(&self, view: &ClothView) -> ClothMesh {
        ClothMesh {
            id: view.id,
            points: self.points(view.points()),
            rest_points: self.array(view.mesh().points(), |point| self.axes.vector(*point)),
            triangles: self.array(view.mesh().triangles().as_flattened(), |index| *index),
            is_asleep: view.is_asleep(),
        }
    }

    fn paint(&self, entity: &Entity) -> Paint {
        let material = entity.appearance().material.as_ref();
        let file = |image: &Image| self.file(&image.resource, &image.path);
        let [texture, normal_map, specular_map]: [FilePath; 3] = std::array::from_fn(|index| {
            material
                .and_then(|material| material.images[index].as_ref().map(file))
                .unwrap_or_default()
        });
        let [tiling_u, tiling_v] = material.map_or([1.0; 2], |material| {
            material.tiling.map(|times| times as f32)
        });
        let color = material
            .and_then(|material| material.color)
            .or(entity.look.color);
        Paint {
            color: color.unwrap_or(NO_COLOR),
            texture,
            normal_map,
            specular_map,
            tiling_u,
            tiling_v,
        }
    }

    fn model(
        &self,
        name: &str,
        slot: &str,
        pose: &ModelPose,
        hidden: &[String],
        rigs: &mut Rigs,
    ) -> Option<PosedModel> {
        let (nodes, morphs) = self.rig(pose.rig()?, rigs);
        Some(PosedModel {
            name: self.text(name),
            slot: self.text(slot),
            nodes,
            matrices: self.array(&pose.nodes, self.axes.node_matrices(&pose.frame)),
            morphs,
            weights: self.array(&pose.morphs, |weight| *weight),
            hidden_nodes: self.array(hidden, |name| self.text(name)),
        })
    }

    fn rig(&self, rig: &Rig, rigs: &mut Rigs) -> (Array<ModelNode>, Array<MorphTarget>) {
        let address = std::ptr::from_ref(rig);
        let index = rigs
            .binary_search_by_key(&address, |known| known.0)
            .unwrap_or_else(|index| {
                let nodes = self.array(&rig.spec().nodes, |node| ModelNode {
                    name: self.text(&node.name),
                    parent: node.parent.map_or(-1, i32::from),
                    index_in_file: node.source,
                });
                let morphs = self.array(&rig.spec().morphs, |morph| MorphTarget {
                    name: self.text(&morph.name),
                    node: morph.node.into(),
                    index: morph.index.into(),
                });
                rigs.insert(index, (address, nodes, morphs));
                index
            });
        (rigs[index].1, rigs[index].2)
    }
}
