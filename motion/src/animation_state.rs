//! Everything that moves one body, as replicated state. With the server's time it gives the pose.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::clip::smoothstep;
use crate::{JointMask, PhysicalProp, Playing};

/// What a body holds and plays.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AnimationState {
    /// From `setPhysicalProp`.
    pub held: Option<PhysicalProp>,
    /// From `playAnimation`, oldest first. All but the last have ended, and may still be fading out.
    pub actions: Vec<Action>,
    /// From `playLayer`, by falling priority and then newest first.
    pub layers: Vec<Layer>,
    /// From `setPoseAnimation`.
    pub pose: Option<Playing>,
    /// From `lookAt`, `aimAt` and `reach`.
    pub aims: Aims,
}

impl AnimationState {
    /// The `playAnimation` that has not ended at `now`.
    pub fn action(&self, now: f64) -> Option<&Action> {
        self.actions
            .last()
            .filter(|action| action.ends.is_none_or(|ends| ends > now))
    }

    /// The actions, newest first, each with the most that it may take of the pose.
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
                    // One replaced while fading in keeps rising, to fill what its own predecessor goes on giving up.
                    Some(ends) if action.began < ends && replaced_at(ends) => {
                        (action, action.risen(now) * action.left(now))
                    }
                    _ => (action, action.weight(now)),
                }
            })
    }

    /// Everything that refers to a definition.
    pub fn playing(&self) -> impl Iterator<Item = &Playing> {
        let actions = self.actions.iter().map(|action| &action.playing);
        actions
            .chain(self.layers.iter().map(|layer| &layer.playing))
            .chain(&self.pose)
    }

    /// Everything whose events fire, each with the server time that it has run to by `now`.
    pub fn event_sources(&self, now: f64) -> impl Iterator<Item = (&Playing, f64)> {
        // A hair past the end, so that rounding can't lose an event on a one-shot's last key.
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

/// One `playAnimation`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// What plays, and its time.
    pub playing: Playing,
    /// Whether it moves only `Spine` and the joints above.
    pub upper_body: bool,
    /// The server time at which it began to fade in.
    pub began: f64,
    /// In seconds.
    pub fade_in: f64,
    /// The server time at which it stops or runs out, once that is known.
    pub ends: Option<f64>,
    /// In seconds, from `ends`. If it is replaced, this must be its successor's `fade_in`, or the pose dips.
    pub fade_out: f64,
    /// One of the game's own clips, for clients that have it.
    pub clip: Option<String>,
    /// For the game; not interpreted.
    pub tags: Option<String>,
    /// For the game; not interpreted.
    pub gravity: Option<bool>,
}

impl Action {
    /// How much of the pose it decides at `now`, 0–1.
    pub fn weight(&self, now: f64) -> f64 {
        self.risen(self.ends.map_or(now, |ends| ends.min(now))) * self.left(now)
    }

    fn risen(&self, now: f64) -> f64 {
        Easing::EaseInOut.share(now - self.began, self.fade_in)
    }

    fn left(&self, now: f64) -> f64 {
        let ended = self.ends.filter(|&ends| ends <= now);
        ended.map_or(1.0, |ends| {
            1.0 - Easing::EaseInOut.share(now - ends, self.fade_out)
        })
    }
}

/// The pace of a fade.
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
    /// Nothing until the end.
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

/// A weight as a function of the server's clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fade {
    /// The weight at `start`, 0–100.
    pub from: f64,
    /// The weight after `duration`, 0–100.
    pub to: f64,
    /// A server time.
    pub start: f64,
    /// In seconds.
    pub duration: f64,
    /// Its pace.
    pub easing: Easing,
}

impl Fade {
    /// The weight at `now`, 0–100.
    pub fn value(&self, now: f64) -> f64 {
        let share = self.easing.share(now - self.start, self.duration);
        (self.from * (1.0 - share) + self.to * share).clamp(0.0, 100.0)
    }
}

/// One `playLayer`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// Never reused.
    pub id: u64,
    /// What plays, and its time.
    pub playing: Playing,
    /// Higher layers take their weight first.
    pub priority: u8,
    /// Its share of the pose.
    pub weight: Fade,
    /// Whether it adds to the pose beneath instead of replacing it.
    pub additive: bool,
    /// The joints that it moves; `None` is all.
    pub mask: Option<JointMask>,
    /// The server time at which it was stopped, while it fades out.
    pub stopped: Option<f64>,
}

/// What to look at, aim at or reach for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// A place in the world.
    Point(DVec3),
    /// A player, by id: the head for a look, otherwise the chest.
    Player(u64),
    /// A prop, by id.
    Prop(u64),
}

/// A body's inverse kinematics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aims {
    /// Turns the neck and head.
    pub look: Option<Target>,
    /// Turns the spine and points the holding arm.
    pub aim: Option<Target>,
    /// Places the right and the left hand.
    pub reach: [Option<Target>; 2],
}
