//! A posed model.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::{Local, NODE_JOINT, Rig};
use crate::{Body, Capsule, Skeleton, Transform};

/// A model's nodes at one moment. The caller keeps it, so that posing reuses its buffers.
#[derive(Clone, Debug, Default)]
pub struct ModelPose {
    pub(crate) rig: Option<Arc<Rig>>,
    /// The entity's frame in the world.
    pub frame: Transform,
    /// Each node's transform in that frame, with the entity's scale, in the rig's order.
    pub nodes: Vec<Affine3A>,
    /// The weight of each of the rig's morph targets.
    pub morphs: Vec<f32>,
    pub(crate) turns: Vec<Quat>,
    pub(crate) scale: f64,
}

impl ModelPose {
    /// Its rig, or `None` if the entity has no model to pose.
    pub fn rig(&self) -> Option<&Arc<Rig>> {
        self.rig.as_ref()
    }

    /// Where a node is in the world.
    pub fn node(&self, index: usize) -> Option<Transform> {
        self.rig.as_ref()?;
        Some(self.frame.then(&Transform {
            position: self.nodes.get(index)?.translation.as_dvec3(),
            rotation: self.turns[index].as_dquat().normalize(),
        }))
    }

    /// Where a joint is in the world, by its number. See [`NODE_JOINT`].
    pub fn joint(&self, body: &Body, joint: u16) -> Option<Transform> {
        match joint.checked_sub(NODE_JOINT) {
            Some(node) => self.node(node.into()),
            None => body.joints.get(usize::from(joint)).copied(),
        }
    }

    /// A character's capsules in the world, each with its joint's number. They are the model's if it
    /// has one, and otherwise the skeleton's.
    pub fn capsules<'a>(
        &'a self,
        body: &'a Body,
        skeleton: &'a Skeleton,
    ) -> impl Iterator<Item = (Capsule, u16)> + 'a {
        let built_in = body
            .capsules(skeleton)
            .zip(skeleton.limbs())
            .map(|(capsule, limb)| (capsule, limb.from as u16));
        let fitted = self
            .rig
            .iter()
            .flat_map(|rig| &rig.spec().capsules)
            .map(|capsule| {
                let node = &self.nodes[usize::from(capsule.node)];
                let [from, to] = capsule
                    .ends
                    .map(|end| self.frame.point(node.transform_point3(end).as_dvec3()));
                (
                    Capsule {
                        from,
                        to,
                        radius: f64::from(capsule.radius) * self.scale,
                    },
                    NODE_JOINT + capsule.node,
                )
            });
        built_in
            .take(if self.rig.is_some() { 0 } else { usize::MAX })
            .chain(fitted)
    }

    pub(crate) fn set(&mut self, rig: &Arc<Rig>, pose: &[Local], frame: Transform, scale: Vec3) {
        if self.rig.as_ref().is_none_or(|own| !Arc::ptr_eq(own, rig)) {
            self.rig = Some(rig.clone());
        }
        (self.frame, self.scale) = (frame, scale.max_element().into());
        rig.spec()
            .place(pose, scale, &mut self.nodes, &mut self.turns);
        self.morphs.clear();
        self.morphs
            .extend(pose[self.nodes.len()..].iter().map(|weight| weight.0[0].x));
    }

    /// Poses a worn mesh so that it moves with its wearer. It takes the weights of the wearer's morph
    /// targets that have its own names.
    pub fn wear(&mut self, rig: &Arc<Rig>, body: &Body, wearer: &Self) {
        let scale = Vec3::splat(wearer.scale as f32);
        self.set(rig, &rig.rest, wearer.frame, scale);
        let (spec, to_frame) = (rig.spec(), wearer.frame.inverse());
        let mut follows = spec.follows.iter().peekable();
        for (index, node) in spec.nodes.iter().enumerate() {
            let binding = follows.next_if(|binding| usize::from(binding.node) == index);
            if let Some((binding, joint)) =
                binding.and_then(|binding| Some((binding, wearer.joint(body, binding.joint)?)))
            {
                let joint = to_frame.then(&joint);
                let turn = joint.rotation.as_quat() * binding.offset.conjugate();
                let axes = glam::Mat3A::from_quat(turn * self.turns[index].conjugate())
                    * self.nodes[index].matrix3;
                (self.nodes[index], self.turns[index]) = (
                    Affine3A {
                        matrix3: axes,
                        translation: joint.position.as_vec3().into(),
                    },
                    turn,
                );
            } else if let Some(parent) = node.parent.map(usize::from) {
                (self.nodes[index], self.turns[index]) = (
                    self.nodes[parent] * node.rest.affine(),
                    self.turns[parent] * node.rest.rotation(),
                );
            }
        }
        let theirs = wearer
            .rig
            .iter()
            .flat_map(|rig| &rig.spec().morphs)
            .zip(&wearer.morphs);
        for (morph, weight) in spec.morphs.iter().zip(&mut self.morphs) {
            *weight = theirs
                .clone()
                .find(|(theirs, _)| theirs.name == morph.name)
                .map_or(*weight, |(_, weight)| *weight);
        }
    }
}
