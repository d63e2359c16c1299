//! What a scene shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use whipcord_entities::{Entity, Id};
use whipcord_motion::{Action, Body, EventCursors, EventKind, Library, PhysicalProp, Stance};
#[allow(deprecated, reason = "`PropView::state` is released")]
use whipcord_protocol::v1::PropState;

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
    /// All their parts, as the server last said reliably.
    pub entity: Arc<Entity>,
    pub(super) epoch: u32,
    pub(super) cursors: EventCursors,
    pub(super) rope: HeldRope,
}

/// What ties one player to their rope.
#[derive(Debug, Default)]
pub(super) struct HeldRope {
    /// An index into the ropes, and what that rope was made for.
    pub(super) rope: Option<(usize, PhysicalProp)>,
    pub(super) start: DVec3,
    /// How the lash was last moving under an animation. Empty while physics moves it.
    pub(super) velocities: Vec<DVec3>,
    /// The hand is about to jump, and the rope is to go with it.
    pub(super) jumps: bool,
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
    /// In the world, attached or not.
    pub rotation: DQuat,
    /// All its parts: its model and scale, its physics, and its attachment.
    pub entity: Arc<Entity>,
    /// The parts that the first release had.
    #[deprecated(note = "use `entity`")]
    #[allow(deprecated)]
    pub state: PropState,
}

impl PropView {
    /// Returns `None` for an entity that is not a prop.
    #[allow(deprecated, reason = "`state` is released")]
    pub(super) fn new(id: Id, entity: Arc<Entity>) -> Option<Self> {
        let (place, state) = (entity.place.scripted()?, PropState::from_entity(&entity)?);
        Some(Self {
            id,
            position: place.position,
            rotation: place.rotation,
            entity,
            state,
        })
    }

    /// A relative path or a bare name, to be compared without case.
    pub fn model(&self) -> &str {
        self.entity.look.model.as_deref().unwrap_or_default()
    }

    /// Whether it is attached or gliding, and so has to be placed again in each frame.
    pub(super) fn may_move(&self) -> bool {
        self.entity
            .place
            .scripted()
            .is_some_and(|place| place.attachment.is_some() || place.glide.is_some())
    }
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
    pub(super) fn describe(&mut self, entity: &Arc<Entity>, library: &Library, now: f64) {
        let animation = entity.animation();
        if !Arc::ptr_eq(&self.entity, entity) {
            self.entity = entity.clone();
            assign(&mut self.nickname, entity.name());
            self.physical_prop = animation.held;
            self.state.clone_from(&entity.state);
        }
        self.pose_time = animation.pose.map(|pose| pose.time(library, now));
        match animation.action(now) {
            Some(action) => self
                .animation
                .get_or_insert_default()
                .describe(action, library, now),
            None => self.animation = None,
        }
        let layers = animation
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
