//! The skeleton, in the form that the page builds its bodies from.

use glam::{DQuat, DVec3};
use serde::Serialize;
use whipcord_motion::Skeleton;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Skeleton"))]
pub(crate) struct PageSkeleton<'a> {
    joints: Vec<Joint<'a>>,
    limbs: Vec<Limb>,
}

/// A joint at rest, in the body's frame.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Joint<'a> {
    name: &'a str,
    parent: Option<usize>,
    #[cfg_attr(test, ts(as = "crate::typescript::Triple"))]
    position: DVec3,
    #[cfg_attr(test, ts(as = "crate::typescript::Quadruple"))]
    rotation: DQuat,
}

/// A capsule between two joints, which are given by index.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Limb {
    from: usize,
    to: usize,
    radius: f64,
}

impl<'a> PageSkeleton<'a> {
    pub(crate) fn new(skeleton: &'a Skeleton) -> Self {
        let joints = skeleton.joints().iter().map(|joint| Joint {
            name: &joint.name,
            parent: joint.parent,
            position: joint.rest.position,
            rotation: joint.rest.rotation,
        });
        let limbs = skeleton.limbs().iter().map(|limb| Limb {
            from: limb.from,
            to: limb.to,
            radius: limb.radius,
        });
        Self {
            joints: joints.collect(),
            limbs: limbs.collect(),
        }
    }
}
