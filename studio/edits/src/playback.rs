//! One body playing one animation, posed and simulated as a client does it.

use glam::{DVec2, DVec3};
use whipcord_motion::rope::{Drive, Rope, STEP_RATE, Stepper};
use whipcord_motion::{
    Action, Actor, Animation, AnimationState, Body, Capsule, Collide, Definition, DefinitionId,
    Holding, LashSource, Library, PhysicalProp, Playable, Playhead, Playing, Poser, Skeleton,
    Stance, Transform,
};

/// The number of rope simulation steps between two poses.
pub(crate) const STEPS_A_POSE: u32 = 6;
pub(crate) const POSE_SECONDS: f64 = STEPS_A_POSE as f64 / STEP_RATE;
/// A loop plays for at least this long before it is recorded, so that its rope has built up its
/// motion.
const WARM_UP_SECONDS: f64 = 4.0;

/// A posed body at one time, in the body's own frame.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The time in seconds.
    pub time: f64,
    /// The joints, in the skeleton's order.
    pub joints: Vec<Transform>,
    /// The prop and its handle.
    pub holding: Option<Holding>,
    /// The points of the rope or lash, from its start. It is empty when the hand is empty.
    pub lash: Vec<DVec3>,
}

/// A body that stands at the origin and plays an animation from time 0.
///
/// ```
/// use whipcord_motion::{Animation, Key, PhysicalProp, PropKind, Skeleton};
/// use whipcord_studio_edits::Playback;
///
/// let standing = Animation::new(vec![Key::default()]);
/// let rope = PhysicalProp { segments: 8, ..PhysicalProp::new(PropKind::Rope) };
/// let frame = Playback::new(&standing, Some(rope), &Skeleton::humanoid()).at(1.0);
/// assert_eq!(frame.joints.len(), 27);
/// assert_eq!(frame.lash.len(), 9);
/// ```
pub struct Playback {
    poser: Poser,
    library: Library,
    state: AnimationState,
    length: f64,
    looped: bool,
    stepper: Stepper,
    rope_state: Option<RopeState>,
}

/// The rope, as far as it has been simulated.
#[derive(Clone)]
struct RopeState {
    rope: Rope,
    poses: u64,
    frame: Frame,
    /// The velocities of the lash's points while an animation moves it, for physics to take over.
    /// It is empty while physics moves the lash.
    velocities: Vec<DVec3>,
}

impl Playback {
    /// The latest time that [`at`](Self::at) simulates, in seconds.
    pub const LATEST: f64 = 3600.0;

    /// Starts playing an animation with `prop` in the hand. The animation must be
    /// [valid](crate::validate).
    pub fn new(animation: &Animation, prop: Option<PhysicalProp>, skeleton: &Skeleton) -> Self {
        let (id, looped) = (DefinitionId(0), animation.looped);
        let head = Playhead {
            start: 0.0,
            offset: 0.0,
            speed: 1.0,
        };
        let playing = Playing {
            take: 0,
            definition: Some(id),
            head,
            looped,
            blend_at: DVec2::ZERO,
        };
        let action = Action {
            playing,
            upper_body: false,
            began: 0.0,
            fade_in: 0.0,
            ends: None,
            fade_out: 0.0,
            clip: None,
            tags: None,
            gravity: None,
        };
        Self {
            poser: Poser::new(skeleton.clone()),
            library: [(
                id,
                Playable::new(&Definition::single("", animation.clone()), skeleton),
            )]
            .into(),
            state: AnimationState {
                held: prop,
                actions: vec![action],
                ..AnimationState::default()
            },
            length: animation.length(),
            looped,
            stepper: Stepper::default(),
            rope_state: None,
        }
    }

    /// The skeleton that it poses.
    pub fn skeleton(&self) -> &Skeleton {
        self.poser.skeleton()
    }

    /// The animation's length in seconds.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// Poses the body without simulating physics. If physics would move the lash, the frame's
    /// `lash` is empty, or is only the shape that pulls it.
    pub fn posed(&mut self, time: f64) -> Frame {
        let actor = Actor {
            id: 0,
            stance: Stance::default(),
            performance: &self.state,
        };
        let mut body = Body::default();
        self.poser.pose(actor, &self.library, &(), time, &mut body);
        Frame {
            time,
            joints: body.joints,
            holding: body.holding,
            lash: body.lash,
        }
    }

    /// Returns the frame `time` seconds after the start, counting earlier loops. A rope starts out
    /// hanging.
    ///
    /// The result depends only on the time. Going forward simulates only the time in between, and
    /// going back starts the simulation again.
    pub fn at(&mut self, time: f64) -> Frame {
        let time = time.clamp(0.0, Self::LATEST);
        let frame = self.posed(time);
        if frame
            .holding
            .is_none_or(|holding| holding.source != LashSource::Physics)
        {
            return frame;
        }
        let poses = (time / POSE_SECONDS + 1e-9) as u64;
        let Some(mut rope_state) = self
            .rope_state
            .take()
            .filter(|rope_state| rope_state.poses <= poses)
            .or_else(|| self.hanging())
        else {
            return frame;
        };
        while rope_state.poses < poses {
            rope_state.poses += 1;
            let next = self.posed(rope_state.poses as f64 * POSE_SECONDS);
            self.advance(&mut rope_state, next, STEPS_A_POSE);
        }
        self.rope_state = Some(rope_state.clone());
        self.advance(
            &mut rope_state,
            frame,
            ((time - poses as f64 * POSE_SECONDS) * STEP_RATE).round() as u32,
        );
        rope_state.frame
    }

    /// Returns the time at which a loop's rope has warmed up, which is a whole number of cycles. It
    /// is 0 for an animation that doesn't loop.
    pub fn settled(&self) -> f64 {
        if self.looped && self.length > 0.0 {
            (WARM_UP_SECONDS / self.length).ceil() * self.length
        } else {
            0.0
        }
    }

    /// Returns the frames at these times of one cycle, counted from [`settled`](Self::settled).
    pub fn round(&mut self, times: impl IntoIterator<Item = f64>) -> Vec<Frame> {
        let (start, length) = (self.settled(), self.length);
        // Rounding must not push either end of a loop into the next or the previous cycle.
        let within = |time: f64| {
            if start > 0.0 && time <= length {
                time.max(1e-9).min(length - 1e-9)
            } else {
                time
            }
        };
        times
            .into_iter()
            .map(|time| Frame {
                time,
                ..self.at(start + within(time))
            })
            .collect()
    }

    fn hanging(&mut self) -> Option<RopeState> {
        let frame = self.posed(0.0);
        let holding = frame.holding?;
        let rope = Rope::new(&holding.prop, holding.start, holding.axes.x_axis);
        Some(RopeState {
            rope,
            poses: 0,
            frame,
            velocities: Vec::new(),
        })
    }

    fn advance(&mut self, rope_state: &mut RopeState, mut next: Frame, steps: u32) {
        let (Some(before), Some(holding)) = (rope_state.frame.holding, next.holding) else {
            return;
        };
        if holding.source == LashSource::Physics {
            let rope = &mut rope_state.rope;
            if before.source != LashSource::Physics {
                rope.adopt(
                    &rope_state.frame.lash,
                    &std::mem::take(&mut rope_state.velocities),
                );
            }
            if before.prop.hand != holding.prop.hand {
                rope.carry(holding.start - before.start);
            }
            rope.set_physics(&holding.prop.physics);
            let (capsules, shape) = (
                self.capsules(&next, &holding),
                Some(&next.lash[..]).filter(|shape| !shape.is_empty()),
            );
            rope.drive(&Drive {
                anchor: holding.start,
                along: holding.axes.x_axis,
                capsules: &capsules,
                shape,
            });
            self.stepper.step(std::slice::from_mut(rope), steps);
            let ahead = rope
                .points()
                .next()
                .map_or(DVec3::ZERO, |first| holding.start - first);
            next.lash = rope.points().map(|point| point + ahead).collect();
        } else if before.source == holding.source && rope_state.frame.lash.len() == next.lash.len()
        {
            let moves = next
                .lash
                .iter()
                .zip(&rope_state.frame.lash)
                .map(|(now, before)| *now - *before);
            rope_state.velocities = moves.map(|moved| moved / POSE_SECONDS).collect();
        }
        rope_state.frame = next;
    }

    /// Returns the body's capsules that the rope collides with.
    fn capsules(&self, frame: &Frame, holding: &Holding) -> Vec<Capsule> {
        if holding.prop.physics.collide == Collide::FloorAndBodies {
            self.body(frame, holding)
        } else {
            Vec::new()
        }
    }

    /// Returns the body's capsules, without the forearm that holds the prop.
    pub(crate) fn body(&self, frame: &Frame, holding: &Holding) -> Vec<Capsule> {
        let skeleton = self.skeleton();
        let (slot, at) = (skeleton.slot(holding.prop.hand), |joint: usize| {
            frame.joints[joint].position
        });
        let limbs = skeleton.limbs().iter();
        let others =
            limbs.filter(|limb| limb.to != slot && Some(limb.to) != skeleton.joints()[slot].parent);
        others
            .map(|limb| Capsule {
                from: at(limb.from),
                to: at(limb.to),
                radius: limb.radius,
            })
            .collect()
    }
}
