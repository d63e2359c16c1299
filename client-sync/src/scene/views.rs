//! What a scene shows.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use whipcord_motion::{Action, Body, EventCursors, EventKind, Library, PhysicalProp, Stance};
use whipcord_protocol::{Id, PlayerState, PropState};

use super::ropes::RopeLink;

/// A player, posed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PlayerView {
    /// Never used again on this server's run.
    pub id: Id,
    /// Chosen by their client; not unique.
    pub nickname: String,
    /// Where they stand: interpolated for others, and as last set for the client's own player.
    pub stance: Stance,
    /// Their joints in the world, in the skeleton's order, and how they hold their prop.
    pub body: Body,
    /// Their rope, chain or lash in the world, from its start. Empty if they hold none.
    pub lash: Vec<DVec3>,
    /// What they hold, as the script set it. `body.holding` has it with the animations' prop keys applied.
    pub physical_prop: Option<PhysicalProp>,
    /// What `playAnimation` is playing.
    pub animation: Option<AnimationView>,
    /// The time within `setPoseAnimation`'s loop.
    pub pose_time: Option<f64>,
    /// Their layers, by falling priority.
    pub layers: Vec<LayerView>,
    /// `player.state`, each value as JSON text.
    pub state: BTreeMap<String, String>,
    pub(super) epoch: u32,
    pub(super) cursors: EventCursors,
    pub(super) rope: RopeLink,
}

/// A `playAnimation` in progress.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AnimationView {
    /// The animation's name, or the clip's.
    pub name: String,
    /// Seconds within its loop.
    pub time: f64,
    /// Whether `name` is one of the game's own clips, for the game to play. The body shows its own motion.
    pub is_clip: bool,
    /// The script's `tags`, for the game.
    pub tags: Option<String>,
    /// The script's `gravity`, for the game.
    pub gravity: Option<bool>,
}

/// A layer in progress.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LayerView {
    /// What it plays.
    pub name: String,
    /// Seconds within its loop.
    pub time: f64,
    /// 0 to 100.
    pub weight: f64,
}

/// A prop, placed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PropView {
    /// Never used again on this server's run.
    pub id: Id,
    /// In the world, attached or not.
    pub position: DVec3,
    /// Likewise.
    pub rotation: DQuat,
    /// Its model, scale, physics and attachment.
    pub state: PropState,
}

/// An effect or a sound to play now.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// Whose animation it is from.
    pub player: Id,
    /// An effect or a sound.
    pub kind: EventKind,
    /// The game's name for it.
    pub name: String,
    /// Its joint's place in the world, or else the body's.
    pub position: DVec3,
    /// Its size.
    pub scale: f64,
    /// When it fired, to within a sixtieth of a second.
    pub server_time: f64,
}

/// Keeps the string's memory from frame to frame.
fn assign(text: &mut String, new: &str) {
    text.clear();
    text.push_str(new);
}

impl PlayerView {
    /// Copies what needs no posing. It allocates only when something has changed.
    pub(super) fn describe(&mut self, state: &PlayerState, library: &Library, now: f64) {
        let performance = &state.performance;
        assign(&mut self.nickname, &state.nickname);
        self.physical_prop = performance.held;
        self.pose_time = performance.pose.map(|pose| pose.time(library, now));
        if self.state != state.values {
            self.state.clone_from(&state.values);
        }
        match performance.action(now) {
            Some(action) => self
                .animation
                .get_or_insert_default()
                .describe(action, library, now),
            None => self.animation = None,
        }
        let layers = performance
            .layers
            .iter()
            .filter(|layer| layer.stopped.is_none() || layer.weight.value(now) > 0.0);
        self.layers
            .resize_with(layers.clone().count(), LayerView::default);
        for (view, layer) in self.layers.iter_mut().zip(layers) {
            assign(
                &mut view.name,
                layer
                    .playing
                    .moment(library, now)
                    .map_or("", |moment| moment.mix.name()),
            );
            (view.time, view.weight) = (layer.playing.time(library, now), layer.weight.value(now));
        }
    }
}

impl AnimationView {
    fn describe(&mut self, action: &Action, library: &Library, now: f64) {
        let name = action
            .playing
            .moment(library, now)
            .map(|moment| moment.mix.name());
        assign(
            &mut self.name,
            name.or(action.clip.as_deref()).unwrap_or_default(),
        );
        (self.time, self.is_clip, self.gravity) = (
            action.playing.time(library, now),
            action.clip.is_some(),
            action.gravity,
        );
        self.tags.clone_from(&action.tags);
    }
}
