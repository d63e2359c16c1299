//! One body playing one animation, posed and simulated as a client does it.

use glam::{DVec2, DVec3};
use whipcord_motion::rope::{Drive, Rope, STEP_RATE, Stepper};
use whipcord_motion::{
    Action, Actor, Animation, AnimationState, Body, Capsule, Collide, Definition, DefinitionId,
    Holding, LashSource, Library, PhysicalProp, Playable, Playhead, Playing, Poser, Skeleton,
    Stance, Transform,
};

/// The rope's steps between two poses.
pub(crate) const STEPS_A_POSE: u32 = 6;
pub(crate) const POSE_SECONDS: f64 = STEPS_A_POSE as f64 / STEP_RATE;
/// A loop is played for at least this long before it is recorded, so that its rope is in full swing.
const WARM_UP_SECONDS: f64 = 4.0;

/// A body at one moment, in its own frame.
#[derive(Clone, Debug)]
pub struct Frame {
    /// In seconds.
    pub time: f64,
    /// In the skeleton's order.
    pub joints: Vec<Transform>,
    /// The prop and its handle.
    pub holding: Option<Holding>,
    /// From the start of the rope or lash; empty for an empty hand.
    pub lash: Vec<DVec3>,
}

/// A body that stands at the origin and plays an animation from time 0.
pub struct Rehearsal {
    poser: Poser,
    library: Library,
    performance: AnimationState,
    length: f64,
    looped: bool,
    stepper: Stepper,
    swing: Option<Swing>,
}

/// The rope, as far as it has been simulated.
#[derive(Clone)]
struct Swing {
    rope: Rope,
    poses: u64,
    frame: Frame,
    /// How an animation was last moving the lash. Empty while physics moves it.
    velocities: Vec<DVec3>,
}

impl Rehearsal {
    /// The latest time that [`at`](Self::at) simulates, in seconds.
    pub const LATEST: f64 = 3600.0;

    /// The animation must be valid, as the studio's readers give it.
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
            performance: AnimationState {
                held: prop,
                actions: vec![action],
                ..AnimationState::default()
            },
            length: animation.length(),
            looped,
            stepper: Stepper::default(),
            swing: None,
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

    /// Without physics: where that would move the lash, `lash` is empty or only the shape that pulls it.
    pub fn posed(&mut self, time: f64) -> Frame {
        let actor = Actor {
            id: 0,
            stance: Stance::default(),
            performance: &self.performance,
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

    /// What shows `time` seconds after the start, counting earlier loops. A rope starts out hanging.
    ///
    /// The result depends only on the time. Going forward costs only the time between; going back starts over.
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
        let Some(mut swing) = self
            .swing
            .take()
            .filter(|swing| swing.poses <= poses)
            .or_else(|| self.hanging())
        else {
            return frame;
        };
        while swing.poses < poses {
            swing.poses += 1;
            let next = self.posed(swing.poses as f64 * POSE_SECONDS);
            self.advance(&mut swing, next, STEPS_A_POSE);
        }
        self.swing = Some(swing.clone());
        self.advance(
            &mut swing,
            frame,
            ((time - poses as f64 * POSE_SECONDS) * STEP_RATE).round() as u32,
        );
        swing.frame
    }

    /// When a loop's rope is in full swing: a whole number of rounds. 0 for anything else.
    pub fn settled(&self) -> f64 {
        if self.looped && self.length > 0.0 {
            (WARM_UP_SECONDS / self.length).ceil() * self.length
        } else {
            0.0
        }
    }

    /// Frames at these times of one round, from [`settled`](Self::settled).
    pub fn round(&mut self, times: impl IntoIterator<Item = f64>) -> Vec<Frame> {
        let (start, length) = (self.settled(), self.length);
        // Rounding must not carry either end of a loop over the wrap.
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

    fn hanging(&mut self) -> Option<Swing> {
        let frame = self.posed(0.0);
        let holding = frame.holding?;
        let rope = Rope::new(&holding.prop, holding.start, holding.axes.x_axis);
        Some(Swing {
            rope,
            poses: 0,
            frame,
            velocities: Vec::new(),
        })
    }

    fn advance(&mut self, swing: &mut Swing, mut next: Frame, steps: u32) {
        let (Some(before), Some(holding)) = (swing.frame.holding, next.holding) else {
            return;
        };
        if holding.source == LashSource::Physics {
            let rope = &mut swing.rope;
            if before.source != LashSource::Physics {
                rope.adopt(&swing.frame.lash, &std::mem::take(&mut swing.velocities));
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
        } else if before.source == holding.source && swing.frame.lash.len() == next.lash.len() {
            let moves = next
                .lash
                .iter()
                .zip(&swing.frame.lash)
                .map(|(now, before)| *now - *before);
            swing.velocities = moves.map(|moved| moved / POSE_SECONDS).collect();
        }
        swing.frame = next;
    }

    /// The body without the holding forearm, if the rope collides with it.
    pub(crate) fn capsules(&self, frame: &Frame, holding: &Holding) -> Vec<Capsule> {
        let skeleton = self.skeleton();
        let (slot, at) = (skeleton.slot(holding.prop.hand), |joint: usize| {
            frame.joints[joint].position
        });
        let limbs = skeleton
            .limbs()
            .iter()
            .filter(|_| holding.prop.physics.collide == Collide::FloorAndBodies);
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
