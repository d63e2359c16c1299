//! The replicated state that describes how one body moves. The pose is computed from this state and
//! the server's time.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::clip::smoothstep;
use crate::{JointMask, PhysicalProp, Playing};

/// What a body holds and which animations it plays. [`Poser`](crate::Poser) turns it into a pose.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AnimationState {
    /// The prop that `setPhysicalProp` put in the hand.
    pub held: Option<PhysicalProp>,
    /// The animations from `playAnimation`, oldest first. All but the last have ended, but they may
    /// still be fading out.
    pub actions: Vec<Action>,
    /// The layers from `playLayer`, highest priority first. Among equals, the newest comes first.
    pub layers: Vec<Layer>,
    /// The animation from `setPoseAnimation`.
    pub pose: Option<Playing>,
    /// The targets from `lookAt`, `aimAt` and `reach`.
    pub aims: Aims,
}

impl AnimationState {
    /// The `playAnimation` that has not ended at `now`.
    pub fn action(&self, now: f64) -> Option<&Action> {
        self.actions
            .last()
            .filter(|action| action.ends.is_none_or(|ends| ends > now))
    }

    /// Lists the actions, newest first, each with the largest weight that it may have in the pose.
    pub(crate) fn weighted_actions(&self, now: f64) -> impl Iterator<Item = (&Action, f64)> {
        self.actions
            .iter()
            .enumerate()
            .rev()
            .map(move |(index, action)| {
                let replaced_at = |ends: f64| {
                    self.actions
                        .get(index + 1)
                        .is_some_and(|next| next.began <= ends)
                };
                match action.ends {
                    // An action that was replaced during its fade-in keeps fading in. It has to
                    // fill the weight that the action before it is still giving up.
                    Some(ends) if action.began < ends && replaced_at(ends) => (
                        action,
                        action.fade_in_weight(now) * action.fade_out_weight(now),
                    ),
                    _ => (action, action.weight(now)),
                }
            })
    }

    /// Lists every playback: the actions, the layers and the pose animation.
    pub fn playing(&self) -> impl Iterator<Item = &Playing> {
        let actions = self.actions.iter().map(|action| &action.playing);
        actions
            .chain(self.layers.iter().map(|layer| &layer.playing))
            .chain(&self.pose)
    }

    /// The additive or the overriding layers that have any weight, each with its moment and its weight from 0 to 1.
    pub(crate) fn weighted_layers<'a>(
        &'a self,
        additive: bool,
        library: &'a crate::Library,
        now: f64,
    ) -> impl Iterator<Item = (&'a Layer, crate::Moment<'a>, f64)> {
        let layers = self
            .layers
            .iter()
            .filter(move |layer| layer.additive == additive);
        layers.filter_map(move |layer| {
            let weight = Some(layer.weight.value(now) / 100.0).filter(|&weight| weight > 0.0)?;
            Some((layer, layer.playing.moment(library, now)?, weight))
        })
    }

    /// Lists the playbacks whose events can fire. Each comes with the server time up to which it
    /// has played, which is `now` unless it ended earlier.
    pub fn event_sources(&self, now: f64) -> impl Iterator<Item = (&Playing, f64)> {
        // Go slightly past the end, so that rounding can't lose an event on the last key.
        let until = move |ends: Option<f64>| ends.map_or(now, |ends| ends.min(now) + 1e-6);
        let actions = self
            .actions
            .iter()
            .map(move |action| (&action.playing, until(action.ends)));
        let layers = self
            .layers
            .iter()
            .map(move |layer| (&layer.playing, until(layer.stopped)));
        actions
            .chain(layers)
            .chain(self.pose.iter().map(move |pose| (pose, now)))
    }
}

/// The state of one `playAnimation` call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// What plays, and its time.
    pub playing: Playing,
    /// Whether it moves only `Spine` and the joints above.
    pub upper_body: bool,
    /// The server time at which it began to fade in.
    pub began: f64,
    /// The length of the fade-in, in seconds.
    pub fade_in: f64,
    /// The server time at which it stops or runs out, once that is known.
    pub ends: Option<f64>,
    /// The length of the fade-out, in seconds from `ends`. When another action replaces this one,
    /// it must equal that action's `fade_in`, or the total weight dips during the cross-fade.
    pub fade_out: f64,
    /// One of the game's own clips, for clients that have it.
    pub clip: Option<String>,
    /// Whipcord passes this to the game without interpreting it.
    pub tags: Option<String>,
    /// Whipcord passes this to the game without interpreting it.
    pub gravity: Option<bool>,
}

impl Action {
    /// Returns its weight in the pose at `now`, from 0 to 1.
    pub fn weight(&self, now: f64) -> f64 {
        self.fade_in_weight(self.ends.map_or(now, |ends| ends.min(now))) * self.fade_out_weight(now)
    }

    fn fade_in_weight(&self, now: f64) -> f64 {
        Easing::EaseInOut.share(now - self.began, self.fade_in)
    }

    fn fade_out_weight(&self, now: f64) -> f64 {
        let ended = self.ends.filter(|&ends| ends <= now);
        ended.map_or(1.0, |ends| {
            1.0 - Easing::EaseInOut.share(now - ends, self.fade_out)
        })
    }
}

/// The curve of a fade, as a function of its progress `u` from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Easing {
    /// `u`
    #[default]
    Linear,
    /// `u²`
    EaseIn,
    /// `1 − (1 − u)²`
    EaseOut,
    /// `3u² − 2u³`
    EaseInOut,
    /// The value stays at 0 and jumps to 1 at the end.
    Step,
}

impl Easing {
    fn share(self, elapsed: f64, duration: f64) -> f64 {
        let u = if duration > 0.0 {
            (elapsed / duration).clamp(0.0, 1.0)
        } else {
            1.0
        };
        match self {
            Self::Linear => u,
            Self::EaseIn => u * u,
            Self::EaseOut => u * (2.0 - u),
            Self::EaseInOut => smoothstep(u),
            Self::Step => u.floor(),
        }
    }
}

/// A weight that changes over time on the server's clock.
///
/// ```
/// use whipcord_motion::{Easing, Fade};
///
/// let fade = Fade { from: 0.0, to: 100.0, start: 10.0, duration: 2.0, easing: Easing::EaseIn };
/// assert_eq!(fade.value(11.0), 25.0);
/// assert_eq!(fade.value(60.0), 100.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fade {
    /// The weight at `start`, 0–100.
    pub from: f64,
    /// The weight after `duration`, 0–100.
    pub to: f64,
    /// The server time at which the fade starts.
    pub start: f64,
    /// In seconds.
    pub duration: f64,
    /// The curve that the weight follows.
    pub easing: Easing,
}

impl Fade {
    /// The weight at `now`, 0–100.
    pub fn value(&self, now: f64) -> f64 {
        let share = self.easing.share(now - self.start, self.duration);
        (self.from * (1.0 - share) + self.to * share).clamp(0.0, 100.0)
    }
}

/// The state of one `playLayer` call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// The layer's id, which is never reused.
    pub id: u64,
    /// What plays, and its time.
    pub playing: Playing,
    /// Higher layers take their weight first.
    pub priority: u8,
    /// Its share of the pose.
    pub weight: Fade,
    /// Whether it adds to the pose beneath instead of replacing it.
    pub additive: bool,
    /// The joints that it moves. `None` means all of them.
    pub mask: Option<JointMask>,
    /// The server time at which it was stopped, while it fades out.
    pub stopped: Option<f64>,
}

/// What to look at, aim at or reach for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// A place in the world.
    Point(DVec3),
    /// A player, by id. A look targets the head, and an aim or a reach targets the chest.
    Player(u64),
    /// A prop, by id.
    Prop(u64),
}

/// The targets of a body's inverse kinematics (IK).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aims {
    /// Turns the neck and head.
    pub look: Option<Target>,
    /// Turns the spine and points the holding arm.
    pub aim: Option<Target>,
    /// Places the right and the left hand.
    pub reach: [Option<Target>; 2],
}
