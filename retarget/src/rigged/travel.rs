//! Finds how a clip carries a character away, and takes that out so that it plays in place.

use glam::{Affine3A, Quat, Vec3, Vec3A};
use whipcord_entities::{along_path, ranges};
use whipcord_motion::Skeleton;
use whipcord_motion::rig::{Local, RigSpec};

use super::Rigged;

pub(super) struct Travel {
    /// The node that travels.
    node: usize,
    seconds: f32,
    /// Evenly spread: metres right and ahead, and radians turned.
    pub(super) path: Vec<Vec3>,
}

/// A node's position and rotation at evenly spread times.
type Samples = Vec<(Vec3A, Quat)>;

/// The way that a node goes over the floor.
fn path_of(samples: &Samples) -> Vec<Vec3> {
    let (start, facing) = samples[0];
    let unwrap = |last: &mut f32, &(position, rotation): &(Vec3A, Quat)| {
        let turn = rotation * facing.conjugate();
        let change = 2.0 * turn.z.atan2(turn.w) - *last;
        *last += change - (change / std::f32::consts::TAU).round() * std::f32::consts::TAU;
        Some((position - start).truncate().extend(*last))
    };
    samples.iter().scan(0.0, unwrap).collect()
}

impl Travel {
    pub(super) fn find(
        rigged: &Rigged,
        skeleton: &Skeleton,
        seconds: f32,
        pose_at: &dyn Fn(f32) -> Vec<Local>,
    ) -> Option<Self> {
        let rig = &rigged.spec;
        let mut lineage: Vec<usize> = rig.lineage(trunk(rigged, skeleton)?).collect();
        lineage.reverse();
        let spans = ((seconds * 30.0).round() as usize).clamp(1, ranges::ROOT_PATH.end() - 1);
        let (mut samples, mut places, mut turns) =
            (vec![Samples::new(); lineage.len()], Vec::new(), Vec::new());
        let mut first_places = Vec::new();
        for index in 0..=spans {
            rig.place(
                &pose_at(seconds * index as f32 / spans as f32),
                Vec3::ONE,
                &mut places,
                &mut turns,
            );
            if index == 0 {
                first_places.clone_from(&places);
            }
            samples
                .iter_mut()
                .zip(&lineage)
                .for_each(|(own, &node)| own.push((places[node].translation, turns[node])));
        }
        let (of_trunk, of_roots) = samples.split_last()?;
        // A root bone is there to travel.
        for (&node, samples) in lineage.iter().zip(of_roots) {
            let path = path_of(samples);
            if path[spans].truncate().length() > 0.02 * rig.height
                || path[spans].z.sin().abs() > 0.1
                || path[spans].z.cos() < 0.0
            {
                return Some(Self {
                    node,
                    seconds,
                    path,
                });
            }
        }
        // The trunk also sways and falls, so only a steady travel is taken from it, if it ends upright.
        let (end, (first, last)) = (path_of(of_trunk)[spans], (of_trunk[0], of_trunk[spans]));
        let stays_up = (last.0.z - first.0.z).abs() < 0.1 * rig.height
            && (last.1 * first.1.conjugate() * Vec3::Z).z > 0.8;
        let end = end.with_z(if end.z.cos() < 0.8 { end.z } else { 0.0 });
        // One who sits down or lunges leaves a foot where it was.
        let start = |node: usize| first_places[node].translation;
        let goes_along = |node: usize| {
            (places[node].translation - start(node))
                .truncate()
                .dot(end.truncate())
                > 0.6 * end.truncate().length_squared()
        };
        let goes_whole = rig
            .capsules
            .iter()
            .all(|capsule| goes_along(capsule.node.into()));
        let travels = goes_whole && end.truncate().length() > 0.15 * rig.height || end.z != 0.0;
        (stays_up && travels).then(|| Self {
            node: lineage[lineage.len() - 1],
            seconds,
            path: vec![Vec3::ZERO, end],
        })
    }

    /// Moves a pose back by the travel until its time.
    pub(super) fn remove(&self, rig: &RigSpec, time: f32, pose: &mut [Local]) {
        let at = along_path(&self.path, (time / self.seconds.max(1e-6)).into()).as_vec3();
        let (mut parent, mut turn) = (Affine3A::IDENTITY, Quat::IDENTITY);
        for above in rig.lineage(self.node).skip(1) {
            (parent, turn) = (pose[above].affine() * parent, pose[above].rotation() * turn);
        }
        let (parent, turn, back) = (
            rig.root(Vec3::ONE) * parent,
            rig.upright * turn,
            Quat::from_rotation_z(-at.z),
        );
        let local = &mut pose[self.node];
        let position = back * (parent.transform_point3(local.0[0].truncate()) - at.with_z(0.0));
        local.0[Local::TRANSLATION] = parent.inverse().transform_point3(position).extend(0.0);
        local.0[Local::ROTATION] = (turn.conjugate() * back * turn * local.rotation()).into();
    }
}

/// A humanoid's hips, or else the lowest joint that all of the body hangs from.
fn trunk(rigged: &Rigged, skeleton: &Skeleton) -> Option<usize> {
    let rig = &rigged.spec;
    if let Some(hips) = skeleton.find("Hips").and_then(|hips| rigged.node_of(hips)) {
        return Some(hips.node.into());
    }
    let carries_all = |node: &usize| {
        rig.capsules
            .iter()
            .all(|capsule| rig.lineage(capsule.node.into()).any(|above| above == *node))
    };
    rig.lineage(rig.capsules.first()?.node.into())
        .find(carries_all)
        .filter(|&node| rigged.is_joint(node))
}
