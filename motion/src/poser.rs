//! Computes a body's joints, handle and lash from its state and the time. The server and every
//! client run this code.

use glam::DVec3;

use crate::gait::Gait;
use crate::ik::Chains;
use crate::mixer::{ChannelFilter, Mixer};
use crate::prop_mixer::key_prop;
use crate::{
    AnimationState, Capsule, Hand, Holding, JointMask, Library, PhysicalProp, Skeleton, Stance,
    Target, Transform,
};

/// A layer supplies the lash once its weight reaches this percentage.
const LEADING_WEIGHT: f64 = 50.0;

/// Where a prop is, for IK to follow.
#[derive(Clone, Copy, Debug)]
pub enum PropPlace {
    /// In the world.
    Free(DVec3),
    /// On a player's joint.
    Attached {
        /// The player's id.
        holder: u64,
        /// The joint's index.
        joint: usize,
        /// In the joint's frame.
        offset: DVec3,
    },
}

/// Looks up the other players and props that IK can target. `()` stands for an empty world.
pub trait Stage {
    /// Returns a player's stance and animation state.
    fn player(&self, id: u64) -> Option<(Stance, &AnimationState)>;
    /// A prop's place.
    fn prop(&self, id: u64) -> Option<PropPlace>;
}

impl Stage for () {
    fn player(&self, _: u64) -> Option<(Stance, &AnimationState)> {
        None
    }

    fn prop(&self, _: u64) -> Option<PropPlace> {
        None
    }
}

/// One body to pose.
#[derive(Clone, Copy, Debug)]
pub struct Actor<'a> {
    /// Its id on the [`Stage`].
    pub id: u64,
    /// Where it stands.
    pub stance: Stance,
    /// What it holds and plays.
    pub performance: &'a AnimationState,
}

/// A posed body. The caller keeps it, so that posing reuses its buffers.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// In the world, in the skeleton's order.
    pub joints: Vec<Transform>,
    /// Its physical prop.
    pub holding: Option<Holding>,
    /// The lash's points in world space, starting at the handle's tip. When physics moves the lash,
    /// this holds the shape that the lash is pulled toward, or is empty.
    pub lash: Vec<DVec3>,
}

impl Body {
    /// Its capsules, in the order of the skeleton's limbs.
    pub fn capsules<'a>(&'a self, skeleton: &'a Skeleton) -> impl Iterator<Item = Capsule> + 'a {
        let at = |joint: usize| self.joints[joint].position;
        skeleton.limbs().iter().map(move |limb| Capsule {
            from: at(limb.from),
            to: at(limb.to),
            radius: limb.radius,
        })
    }
}

/// Poses bodies of one skeleton. Once its buffers have grown it allocates nothing.
///
/// ```
/// use glam::DVec3;
/// use whipcord_motion::{Actor, AnimationState, Body, Library, Poser, Skeleton, Stance, Target};
///
/// let mut poser = Poser::new(Skeleton::humanoid());
/// let door_handle = DVec3::new(0.2, 0.4, 1.2);
/// let mut state = AnimationState::default();
/// state.aims.reach[0] = Some(Target::Point(door_handle));
///
/// let actor = Actor { id: 1, stance: Stance::default(), performance: &state };
/// let mut body = Body::default();
/// poser.pose(actor, &Library::new(), &(), 0.0, &mut body);
///
/// let hand = poser.skeleton().find("RightHand").unwrap();
/// assert!(body.joints[hand].position.distance(door_handle) < 1e-6);
/// ```
#[derive(Clone, Debug)]
pub struct Poser {
    skeleton: Skeleton,
    gait: Gait,
    chains: Chains,
    upper_body: JointMask,
    hips: usize,
    mixer: Mixer,
    other_joints: Vec<Transform>,
}

impl Poser {
    /// A poser for this skeleton.
    pub fn new(skeleton: Skeleton) -> Self {
        Self {
            gait: Gait::new(&skeleton),
            chains: Chains::new(&skeleton),
            upper_body: skeleton.subtrees(["Spine"]),
            hips: skeleton.find("Hips").unwrap_or(0),
            mixer: Mixer::default(),
            other_joints: Vec::new(),
            skeleton,
        }
    }

    /// The skeleton that it poses.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Poses `actor` at the server time `now`.
    pub fn pose(
        &mut self,
        actor: Actor,
        library: &Library,
        stage: &impl Stage,
        now: f64,
        body: &mut Body,
    ) {
        let Actor {
            stance,
            performance: state,
            ..
        } = actor;
        self.animate(&stance, state, library, now, &mut body.joints);
        debug_assert_eq!(body.joints.len(), self.skeleton.joints().len());

        // Inverse kinematics adjusts the animated pose: first the aim, then the look, then the
        // hands.
        let held = state.held.map(|prop| keyed_prop(prop, state, library, now));
        let (aims, facing) = (&state.aims, stance.frame().rotation);
        let locate = |poser: &mut Self, target: Option<Target>, head, joints: &[Transform]| {
            poser.locate(target?, head, (actor.id, joints), library, stage, now)
        };
        if let Some(point) = locate(self, aims.aim, false, &body.joints) {
            self.chains.aim(
                &self.skeleton,
                &mut body.joints,
                facing,
                held.map_or(Hand::Right, |prop| prop.hand),
                point,
            );
        }
        if let Some(point) = locate(self, aims.look, true, &body.joints) {
            self.chains.look(&self.skeleton, &mut body.joints, point);
        }
        for hand in [Hand::Right, Hand::Left] {
            if let Some(point) = locate(self, aims.reach[hand as usize], false, &body.joints) {
                self.chains
                    .reach(&self.skeleton, &mut body.joints, hand, point);
            }
        }

        // The prop goes into the hand last, once the hand has its final place.
        body.lash.clear();
        body.holding = held.map(|prop| {
            let slot = self.skeleton.slot(prop.hand);
            let layers = state.layers.iter().filter(|layer| {
                layer.weight.value(now) >= LEADING_WEIGHT
                    && layer.mask.is_none_or(|mask| mask.contains(slot))
            });
            let action = state.action(now).map(|action| &action.playing);
            let playing = state
                .pose
                .iter()
                .chain(layers.map(|layer| &layer.playing))
                .chain(action);
            let moments = playing.filter_map(|playing| playing.moment(library, now));
            Holding::new(prop, &body.joints[slot], facing, moments, &mut body.lash)
        });
    }

    /// Computes the joints in world space from the gait and the animations, without IK.
    fn animate(
        &mut self,
        stance: &Stance,
        state: &AnimationState,
        library: &Library,
        now: f64,
        joints: &mut Vec<Transform>,
    ) {
        let mixer = &mut self.mixer;
        mixer.reset(self.skeleton.joints().len());
        // The gait is the base pose.
        mixer.claim(self.gait.clips(stance, now), true, 1.0, ChannelFilter::ALL);
        mixer.finish_pass();

        // Actions replace it, newest first.
        for (action, weight) in state.weighted_actions(now) {
            if let Some(moment) = (weight > 0.0)
                .then(|| action.playing.moment(library, now))
                .flatten()
            {
                let upper_body = ChannelFilter {
                    joints: Some(&self.upper_body),
                    lift: false,
                };
                mixer.claim_moment(
                    &moment,
                    weight,
                    if action.upper_body {
                        upper_body
                    } else {
                        ChannelFilter::ALL
                    },
                );
            }
        }
        mixer.finish_pass();

        // Override layers come next, and then additive layers.
        for additive in [false, true] {
            for layer in state
                .layers
                .iter()
                .filter(|layer| layer.additive == additive)
            {
                let weight = layer.weight.value(now) / 100.0;
                let Some(moment) = (weight > 0.0)
                    .then(|| layer.playing.moment(library, now))
                    .flatten()
                else {
                    continue;
                };
                let filter = ChannelFilter {
                    joints: layer.mask.as_ref(),
                    lift: layer.mask.is_none_or(|mask| mask.contains(self.hips)),
                };
                if additive {
                    mixer.add(&moment, weight, filter)
                } else {
                    mixer.claim_moment(&moment, weight, filter)
                }
            }
            mixer.finish_pass();
        }

        // The pose animation is added on top of everything else.
        if let Some(moment) = state.pose.and_then(|pose| pose.moment(library, now)) {
            mixer.add(&moment, 1.0, ChannelFilter::ALL);
        }

        // Forward kinematics turns the local rotations into world transforms.
        let frame = stance.frame();
        joints.clear();
        for (index, (joint, turn)) in self.skeleton.joints().iter().zip(&mixer.turns).enumerate() {
            let local = Transform {
                position: joint.local.position,
                rotation: *turn * joint.local.rotation,
            };
            let mut world = joint
                .parent
                .map_or(&frame, |parent| &joints[parent])
                .then(&local);
            if index == self.hips {
                world.position.z += mixer.lift;
            }
            joints.push(world);
        }
    }

    /// Returns a target's position in the world. Other players are posed without their own IK, so
    /// that two players who reach for each other don't form a cycle.
    fn locate(
        &mut self,
        target: Target,
        head: bool,
        (own_id, own_joints): (u64, &[Transform]),
        library: &Library,
        stage: &impl Stage,
        now: f64,
    ) -> Option<DVec3> {
        match target {
            Target::Point(point) => Some(point),
            Target::Player(id) => Some(
                stage.player(id)?.0.position + DVec3::Z * self.chains.height(&self.skeleton, head),
            ),
            Target::Prop(id) => match stage.prop(id)? {
                PropPlace::Free(point) => Some(point),
                PropPlace::Attached {
                    holder,
                    joint,
                    offset,
                } if holder == own_id => Some(own_joints.get(joint)?.point(offset)),
                PropPlace::Attached {
                    holder,
                    joint,
                    offset,
                } => {
                    let (stance, state) = stage.player(holder)?;
                    let mut joints = std::mem::take(&mut self.other_joints);
                    self.animate(&stance, state, library, now, &mut joints);
                    self.other_joints = joints;
                    Some(self.other_joints.get(joint)?.point(offset))
                }
            },
        }
    }
}

/// Applies prop keys in the same order as the pose is built: actions, layers, and then the pose
/// animation.
fn keyed_prop(
    mut prop: PhysicalProp,
    state: &AnimationState,
    library: &Library,
    now: f64,
) -> PhysicalProp {
    let actions = state
        .weighted_actions(now)
        .map(|(action, weight)| (&action.playing, weight));
    key_prop(&mut prop, actions, library, now);
    let layers = state
        .layers
        .iter()
        .map(|layer| (&layer.playing, layer.weight.value(now) / 100.0));
    key_prop(&mut prop, layers, library, now);
    key_prop(
        &mut prop,
        state.pose.iter().map(|pose| (pose, 1.0)),
        library,
        now,
    );
    prop
}
