//! A body's joints and capsules: [`SkeletonSpec`] as a file describes them, and the validated
//! [`Skeleton`].

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::{GaitSpec, Hand, Transform};

/// The most joints that a skeleton may have.
pub const MAX_JOINTS: usize = 256;
/// The most capsules that a skeleton may have.
pub const MAX_CAPSULES: usize = 64;

/// A skeleton as its file describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SkeletonSpec {
    /// The joints, in any order.
    pub joints: Vec<JointSpec>,
    /// The body, for collisions and hits.
    #[serde(default)]
    pub capsules: Vec<CapsuleSpec>,
    /// Animations in place of the built-in idle, walk and run.
    #[serde(default)]
    pub gait: Option<GaitSpec>,
}

/// One joint at rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JointSpec {
    /// What animations call it.
    pub name: String,
    /// `None` for a root.
    #[serde(default)]
    pub parent: Option<String>,
    /// In the parent's frame, in metres.
    pub offset: [f64; 3],
    /// The rest rotation, as a quaternion in xyzw order.
    #[serde(default)]
    pub rotation: Option<[f64; 4]>,
}

/// A capsule between two joints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapsuleSpec {
    /// The joint that it belongs to.
    pub from: String,
    /// The joint at its far end.
    pub to: String,
    /// In metres.
    pub radius: f64,
}

/// Why a skeleton can't be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SkeletonError {
    #[error("a skeleton has 1 to {MAX_JOINTS} joints and at most {MAX_CAPSULES} capsules")]
    Size,
    #[error("the joint name {0:?} must be 1 to 48 of A-Z, a-z, 0-9 and _")]
    Name(String),
    #[error("two joints are named {0:?}")]
    Duplicate(String),
    #[error("{0:?} is named as a parent or a capsule's end, but is not a joint")]
    Unknown(String),
    #[error("the joint {0:?} is its own ancestor")]
    Cycle(String),
    #[error("the joint {0:?} needs an offset of at most 10 m and a rotation that is not all zeros")]
    Rest(String),
    #[error("the capsule from {0:?} needs a radius above 0 and up to 2 m")]
    Radius(String),
    #[error("a skeleton needs a joint named {0}HandSlot or {0}Hand, to hold things with")]
    NoHand(&'static str),
    #[error("the {name} animation {fault}")]
    Gait {
        name: &'static str,
        fault: &'static str,
    },
}

/// Whether `name` may name a joint or an animation: 1–48 of `A-Z a-z 0-9 _`.
pub fn is_plain_name(name: &str) -> bool {
    (1..=48).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// A joint of a [`Skeleton`].
#[derive(Clone, Debug)]
pub struct Joint {
    /// What animations call it.
    pub name: String,
    /// Always a lower index than the joint's own.
    pub parent: Option<usize>,
    /// At rest, in the parent's frame.
    pub local: Transform,
    /// At rest, in the body's frame.
    pub rest: Transform,
}

/// A capsule between two joints of a [`Skeleton`], by index.
#[derive(Clone, Copy, Debug)]
pub struct Limb {
    /// The joint that it belongs to.
    pub from: usize,
    /// The joint at its far end.
    pub to: usize,
    /// In metres.
    pub radius: f64,
}

/// A validated skeleton, in which parents come before their children.
///
/// ```
/// use whipcord_motion::{Skeleton, SkeletonError, SkeletonSpec};
///
/// let mut spec = SkeletonSpec::humanoid();
/// let skeleton = Skeleton::new(&spec)?;
/// let upper_body = skeleton.subtrees(["Spine"]);
/// assert!(upper_body.contains(skeleton.find("Head").unwrap()));
///
/// spec.joints[1].parent = Some("Pelvis".into());
/// assert_eq!(Skeleton::new(&spec).err(), Some(SkeletonError::Unknown("Pelvis".into())));
/// # Ok::<(), SkeletonError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Skeleton {
    joints: Vec<Joint>,
    limbs: Vec<Limb>,
    by_name: HashMap<String, usize>,
    slots: [usize; 2],
    gait: Option<Arc<GaitSpec>>,
}

impl Skeleton {
    /// Checks a skeleton and puts its joints in order.
    pub fn new(spec: &SkeletonSpec) -> Result<Self, SkeletonError> {
        if !(1..=MAX_JOINTS).contains(&spec.joints.len()) || spec.capsules.len() > MAX_CAPSULES {
            return Err(SkeletonError::Size);
        }
        spec.gait.iter().try_for_each(GaitSpec::check)?;
        let gait = spec.gait.clone().map(Arc::new);
        let mut skeleton = Self {
            joints: Vec::new(),
            limbs: Vec::new(),
            by_name: HashMap::new(),
            slots: [0; 2],
            gait,
        };
        let mut waiting: Vec<&JointSpec> = spec.joints.iter().collect();
        while let Some(&stuck) = waiting.first() {
            let placeable = |joint: &&JointSpec| {
                joint
                    .parent
                    .as_ref()
                    .is_none_or(|name| skeleton.find(name).is_some())
            };
            let Some(next) = waiting.iter().position(placeable) else {
                let mut parents = waiting.iter().filter_map(|joint| joint.parent.as_ref());
                return Err(
                    match parents.find(|&name| spec.joints.iter().all(|joint| joint.name != *name))
                    {
                        Some(name) => SkeletonError::Unknown(name.clone()),
                        None => SkeletonError::Cycle(on_cycle(stuck, &waiting).name.clone()),
                    },
                );
            };
            skeleton.push(waiting.remove(next))?;
        }
        for capsule in &spec.capsules {
            let index = |name: &String| {
                skeleton
                    .find(name)
                    .ok_or_else(|| SkeletonError::Unknown(name.clone()))
            };
            if !(capsule.radius > 0.0 && capsule.radius <= 2.0) {
                return Err(SkeletonError::Radius(capsule.from.clone()));
            }
            let limb = Limb {
                from: index(&capsule.from)?,
                to: index(&capsule.to)?,
                radius: capsule.radius,
            };
            skeleton.limbs.push(limb);
        }
        let slot = |side| {
            let named = |suffix| skeleton.find(&format!("{side}{suffix}"));
            named("HandSlot")
                .or_else(|| named("Hand"))
                .ok_or(SkeletonError::NoHand(side))
        };
        skeleton.slots = [slot("Right")?, slot("Left")?];
        Ok(skeleton)
    }

    fn push(&mut self, spec: &JointSpec) -> Result<(), SkeletonError> {
        let name = spec.name.clone();
        if !is_plain_name(&name) {
            return Err(SkeletonError::Name(name));
        }
        let position = DVec3::from(spec.offset);
        let rotation = spec.rotation.map_or(DQuat::IDENTITY, DQuat::from_array);
        if !((0.0..=10.0).contains(&position.length()) && (1e-6..1e6).contains(&rotation.length()))
        {
            return Err(SkeletonError::Rest(name));
        }
        let parent = spec.parent.as_ref().and_then(|parent| self.find(parent));
        debug_assert_eq!(
            parent.is_some(),
            spec.parent.is_some(),
            "parents are added first"
        );
        if self
            .by_name
            .insert(name.clone(), self.joints.len())
            .is_some()
        {
            return Err(SkeletonError::Duplicate(name));
        }
        let local = Transform {
            position,
            rotation: rotation.normalize(),
        };
        let rest = parent.map_or(local, |parent| self.joints[parent].rest.then(&local));
        self.joints.push(Joint {
            name,
            parent,
            local,
            rest,
        });
        Ok(())
    }

    /// The same skeleton with its joints resting somewhere else, and turned as before.
    pub(crate) fn with_proportions(&self, position: impl Fn(usize) -> DVec3) -> Self {
        let mut skeleton = self.clone();
        for index in 0..self.joints.len() {
            let rest = Transform {
                position: position(index),
                ..self.joints[index].rest
            };
            let parent = self.joints[index]
                .parent
                .map(|parent| skeleton.joints[parent].rest.inverse());
            (skeleton.joints[index].rest, skeleton.joints[index].local) =
                (rest, parent.unwrap_or_default().then(&rest));
        }
        skeleton
    }

    /// Every joint, parents first. Posed joints come in the same order.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The body's capsules.
    pub fn limbs(&self) -> &[Limb] {
        &self.limbs
    }

    /// Returns the animations that replace the built-in idle, walk and run, if there are any.
    pub fn gait(&self) -> Option<&GaitSpec> {
        self.gait.as_deref()
    }

    /// A joint's index.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The joint that a hand holds things by.
    pub fn slot(&self, hand: Hand) -> usize {
        self.slots[hand as usize]
    }

    /// Returns whether `joint` is `root` or one of its descendants.
    pub fn is_under(&self, joint: usize, root: usize) -> bool {
        std::iter::successors(Some(joint), |&index| self.joints[index].parent)
            .any(|index| index == root)
    }

    /// Returns the named joints and all their descendants. Unknown names are ignored.
    pub fn subtrees<'a>(&self, roots: impl IntoIterator<Item = &'a str>) -> JointMask {
        let mut mask = JointMask::NONE;
        for root in roots.into_iter().filter_map(|name| self.find(name)) {
            mask.insert(root);
        }
        for (index, joint) in self.joints.iter().enumerate() {
            if joint.parent.is_some_and(|parent| mask.contains(parent)) {
                mask.insert(index);
            }
        }
        mask
    }
}

/// Finds a joint that is on the cycle. `start` may only be a descendant of one, but going up once
/// for every joint is sure to end on the cycle.
fn on_cycle<'a>(start: &'a JointSpec, joints: &[&'a JointSpec]) -> &'a JointSpec {
    let parent = |child: &JointSpec| {
        joints
            .iter()
            .copied()
            .find(|joint| child.parent.as_ref() == Some(&joint.name))
    };
    joints
        .iter()
        .fold(start, |joint, _| parent(joint).unwrap_or(joint))
}

/// A set of a skeleton's joints, by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JointMask([u64; MAX_JOINTS / 64]);

impl JointMask {
    /// No joint.
    pub const NONE: Self = Self([0; MAX_JOINTS / 64]);

    /// Whether the joint is in the set.
    pub fn contains(&self, joint: usize) -> bool {
        self.0
            .get(joint / 64)
            .is_some_and(|bits| bits >> (joint % 64) & 1 == 1)
    }

    /// The set whose joint `n` is bit `n % 64` of word `n / 64`.
    pub fn from_bits(bits: [u64; MAX_JOINTS / 64]) -> Self {
        Self(bits)
    }

    /// The inverse of [`from_bits`](Self::from_bits).
    pub fn to_bits(self) -> [u64; MAX_JOINTS / 64] {
        self.0
    }

    /// Adds a joint, whose index must be under [`MAX_JOINTS`].
    pub fn insert(&mut self, joint: usize) {
        self.0[joint / 64] |= 1 << (joint % 64);
    }
}
