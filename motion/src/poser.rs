//! Computes a body's joints, handle and lash from its state and the time. The server and every
//! client run this code.

use glam::DVec3;

use crate::footing::Footing;
use crate::gait::Gait;
use crate::ik::Chains;
use crate::mixer::{ChannelFilter, Mixer};
use crate::prop_mixer::key_prop;
use crate::rig::{Humanoid, RigMixer};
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
    pub(crate) skeleton: Skeleton,
    gait: Gait,
    pub(crate) chains: Chains,
    pub(crate) upper_body: JointMask,
    hips: usize,
    pub(crate) mixer: Mixer,
    pub(crate) rig_mixer: RigMixer,
    other_joints: Vec<Transform>,
}

impl Poser {
    /// A poser for this skeleton.
    pub fn new(skeleton: Skeleton) -> Self {
        Self {
            gait: Gait::new(&skeleton),
            chains: Chains::new(&skeleton, |_| true),
            upper_body: skeleton.subtrees(["Spine"]),
            hips: skeleton.find("Hips").unwrap_or(0),
            mixer: Mixer::default(),
            rig_mixer: RigMixer::default(),
            other_joints: Vec::new(),
            skeleton,
        }
    }

    /// The skeleton that it poses.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Poses `actor` at the server time `now`, from its animations alone. To have the feet follow the
    /// ground and the way that it goes, use [`pose_character`](Self::pose_character).
    pub fn pose(
        &mut self,
        actor: Actor,
        library: &Library,
        stage: &impl Stage,
        now: f64,
        body: &mut Body,
    ) {
        let place = (&actor.stance, &Footing::default(), actor.stance.frame());
        self.animate(place, actor.performance, library, now, &mut body.joints);
        debug_assert_eq!(body.joints.len(), self.skeleton.joints().len());
        let held = keyed_prop(actor.performance, library, now);
        self.aim(
            actor,
            held.map_or(Hand::Right, |prop| prop.hand),
            None,
            (library, stage, now),
            &mut body.joints,
        );
        self.hold(actor, held, library, now, body);
    }

    /// Adjusts the animated pose by inverse kinematics: first the aim, then the look, then the hands.
    /// `model` is the humanoid whose joints these are, unless they are the built-in body's.
    pub(crate) fn aim(
        &mut self,
        actor: Actor,
        hand: Hand,
        model: Option<&Humanoid>,
        (library, stage, now): (&Library, &impl Stage, f64),
        joints: &mut [Transform],
    ) {
        let aims = &actor.performance.aims;
        for (step, target) in [aims.aim, aims.look, aims.reach[0], aims.reach[1]]
            .into_iter()
            .enumerate()
        {
            let Some(point) = target.and_then(|target| {
                self.locate(target, step == 1, (actor.id, joints), library, stage, now)
            }) else {
                continue;
            };
            let (chains, skeleton) = model.map_or((&self.chains, &self.skeleton), |model| {
                (&model.chains, &model.skeleton)
            });
            match step {
                0 => chains.aim(skeleton, joints, actor.stance.frame().rotation, hand, point),
                1 => chains.look(skeleton, joints, point),
                2 => chains.reach(skeleton, joints, Hand::Right, point),
                _ => chains.reach(skeleton, joints, Hand::Left, point),
            }
        }
    }

    /// Puts the prop into the hand, which must have its final place.
    pub(crate) fn hold(
        &self,
        actor: Actor,
        held: Option<PhysicalProp>,
        library: &Library,
        now: f64,
        body: &mut Body,
    ) {
        let state = actor.performance;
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
            Holding::new(
                prop,
                &body.joints[slot],
                actor.stance.frame().rotation,
                moments,
                &mut body.lash,
            )
        });
    }

    /// Starts the mixer's pose with the gait.
    pub(crate) fn mix_gait(&mut self, stance: &Stance, footing: &Footing, now: f64) {
        let mixer = &mut self.mixer;
        mixer.reset(self.skeleton.joints().len());
        mixer.claim(self.gait.clips(stance, now), true, 1.0, ChannelFilter::ALL);
        mixer.finish_pass();
        if footing.air > 0.0 {
            mixer.claim(
                self.gait.air_clips(footing.velocity.z),
                true,
                footing.air,
                ChannelFilter::ALL,
            );
            mixer.finish_pass();
        }
    }

    /// Computes the joints in a frame from the gait and the animations, without IK.
    pub(crate) fn animate(
        &mut self,
        (stance, footing, frame): (&Stance, &Footing, Transform),
        state: &AnimationState,
        library: &Library,
        now: f64,
        joints: &mut Vec<Transform>,
    ) {
        self.mix_gait(stance, footing, now);
        let mixer = &mut self.mixer;
        mixer.watched = (
            self.chains.legs.as_ref().map_or(0, |legs| legs.thigh()),
            1.0,
        );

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
            for (layer, moment, weight) in state.weighted_layers(additive, library, now) {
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
                    self.animate(
                        (&stance, &Footing::default(), stance.frame()),
                        state,
                        library,
                        now,
                        &mut joints,
                    );
                    self.other_joints = joints;
                    Some(self.other_joints.get(joint)?.point(offset))
                }
            },
        }
    }
}

/// Applies prop keys in the same order as the pose is built: actions, layers, and then the pose
/// animation.
pub(crate) fn keyed_prop(
    state: &AnimationState,
    library: &Library,
    now: f64,
) -> Option<PhysicalProp> {
    let mut prop = state.held?;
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
    Some(prop)
}
