//! The players, props and effects that a scene shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use whipcord_entities::{Entity, Id};
use whipcord_motion::rig::ModelPose;
use whipcord_motion::{
    Action, Body, Capsule, EventCursors, EventKind, Library, PhysicalProp, Skeleton, Stance,
    Transform,
};
#[allow(deprecated, reason = "`PropView::state` is released")]
use whipcord_protocol::v1::PropState;

/// A player or an NPC, posed for the current frame.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PlayerView {
    /// The player's id, which is not reused while the server runs.
    pub id: Id,
    /// The name that the player's client chose. It need not be unique.
    pub nickname: String,
    /// Where they stand: interpolated for others, and as last set for the client's own player.
    pub stance: Stance,
    /// Their joints in the world, in the skeleton's order, and how they hold their prop.
    pub body: Body,
    /// The nodes of their model. It has no rig if they have the built-in body.
    pub model: ModelPose,
    /// The nodes of what they wear, in the order of their entity's `appearance().worn`.
    pub worn: Vec<ModelPose>,
    /// Whether scripts move them.
    pub is_npc: bool,
    /// Their rope, chain or lash in the world, from its start. Empty if they hold none.
    pub lash: Vec<DVec3>,
    /// The prop that they hold, as the script set it. `body.holding` is the same prop with the
    /// animations' prop keys applied.
    pub physical_prop: Option<PhysicalProp>,
    /// What `playAnimation` is playing.
    pub animation: Option<AnimationView>,
    /// The time within `setPoseAnimation`'s loop.
    pub pose_time: Option<f64>,
    /// Their animation layers, highest priority first.
    pub layers: Vec<LayerView>,
    /// `player.state`, each value as JSON text.
    pub state: BTreeMap<String, String>,
    /// The player's entity, as the server last sent it on the reliable stream.
    pub entity: Arc<Entity>,
    pub(super) epoch: u32,
    pub(super) cursors: EventCursors,
    pub(super) rope: HeldRope,
    pub(super) noisemaker: super::noises::Noisemaker,
}

/// The link between a player and their simulated rope.
#[derive(Debug, Default)]
pub(super) struct HeldRope {
    /// The rope's index, and the prop that it was created for.
    pub(super) rope: Option<(usize, PhysicalProp)>,
    pub(super) start: DVec3,
    /// The velocity of each point of the lash while an animation moves it. It is empty while
    /// physics moves the lash.
    pub(super) velocities: Vec<DVec3>,
    /// Whether the hand is about to teleport, in which case the rope must move with it.
    pub(super) jumps: bool,
}

/// A `playAnimation` in progress.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AnimationView {
    /// The animation's name, or the clip's.
    pub name: String,
    /// The playback time within the loop, in seconds.
    pub time: f64,
    /// Whether `name` is one of the game's own clips, for the game to play. The body shows its own
    /// motion.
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
    /// The name of the animation that the layer plays.
    pub name: String,
    /// The playback time within the loop, in seconds.
    pub time: f64,
    /// The layer's weight, from 0 to 100.
    pub weight: f64,
}

/// A prop, placed for the current frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PropView {
    /// The prop's id, which is not reused while the server runs.
    pub id: Id,
    /// The position in world space, even if the prop is attached.
    pub position: DVec3,
    /// The rotation in world space, even if the prop is attached.
    pub rotation: DQuat,
    /// The prop's entity, which has its model, scale, physics and attachment.
    pub entity: Arc<Entity>,
    /// The prop's state in the form of protocol version 1.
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

    /// Returns the prop's model, as a relative path or a bare name. Compare it case-insensitively.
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
    /// The player, the NPC or the prop whose animation fired the effect.
    pub player: Id,
    /// An effect or a sound.
    pub kind: EventKind,
    /// The game's name for it.
    pub name: String,
    /// The world position of the effect's joint, or of the body if it has no joint.
    pub position: DVec3,
    /// Its size.
    pub scale: f64,
    /// When it fired, to within a sixtieth of a second.
    pub server_time: f64,
}

/// Overwrites a string, reusing its allocation.
fn assign(text: &mut String, new: &str) {
    text.clear();
    text.push_str(new);
}

impl PlayerView {
    /// Where a joint is in the world, by its number: one of the skeleton's, or a node of the model.
    pub fn joint(&self, joint: u16) -> Option<Transform> {
        self.model.joint(&self.body, joint)
    }

    /// Where a joint is in the world, by its name in the model or in the skeleton.
    pub fn joint_named(&self, skeleton: &Skeleton, name: &str) -> Option<Transform> {
        let rig = self.model.rig();
        let ours = skeleton
            .find(name)
            .filter(|_| rig.is_none_or(|rig| rig.is_humanoid()));
        match ours {
            Some(joint) => self.body.joints.get(joint).copied(),
            None => self.model.node(rig?.find(name)?),
        }
    }

    /// The capsules that ropes and cloth meet.
    pub fn capsules<'a>(&'a self, skeleton: &'a Skeleton) -> impl Iterator<Item = Capsule> + 'a {
        self.model
            .capsules(&self.body, skeleton)
            .map(|(capsule, _)| capsule)
    }

    pub(super) fn find(views: &[Self], id: Id) -> Option<&Self> {
        super::inputs::find(views, id, |view| (view.is_npc, view.id)).map(|index| &views[index])
    }

    /// Poses what they wear, once their body has been.
    pub(super) fn dress(&mut self, library: &Library) {
        let worn = &self.entity.appearance().worn;
        self.worn.resize_with(worn.len(), ModelPose::default);
        for (pose, worn) in self.worn.iter_mut().zip(worn) {
            match library.get(&worn.rig).and_then(|found| found.rig()) {
                Some(rig) => pose.wear(rig, &self.body, &self.model),
                None => *pose = ModelPose::default(),
            }
        }
    }

    /// Updates the fields that don't depend on the pose. It allocates only when something has
    /// changed.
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
