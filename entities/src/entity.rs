//! An entity, and the parts by which it changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use whipcord_motion::{
    Action, Actor, Aims, AnimationState, Character, DefinitionId, Footing, Layer, Pace,
    PhysicalProp, Playing, Stance,
};

use crate::presentation::Item;
use crate::text::is_json;
use crate::{
    Appearance, Body, Health, Look, Place, Placement, RootMotion, Rope, animation, ranges,
};

/// Whose an entity is, which decides when it is removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Owner {
    /// A script made it. It is removed when that script's resource stops.
    #[default]
    Script,
    /// It is a client's own player. It is removed when that client leaves.
    Client,
}

/// Anything in the replicated world.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Entity {
    /// Whose it is. This never changes.
    pub owner: Owner,
    /// Where it is.
    pub place: Place,
    /// How it behaves physically.
    pub body: Body,
    /// What it looks like.
    pub look: Look,
    /// What it is tied to and how it hangs, if it is a rope.
    pub rope: Option<Box<Rope>>,
    /// The values that scripts keep on it, each as JSON text.
    pub state: BTreeMap<String, String>,
    /// The travel of its action, if that moves it.
    pub root_motion: Option<Arc<RootMotion>>,
    /// What it is, if it is neither a character, a prop nor a rope.
    pub item: Option<Arc<Item>>,
    /// These two are `None` until they first change.
    appearance: Option<Arc<Appearance>>,
    health: Option<Box<Health>>,
    /// Allocated on first use, because most entities are never animated.
    animation: Option<Box<AnimationState>>,
}

/// The new value of one part of an entity. The animation is split into five, which change
/// separately.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each replaces the field of that name")]
pub enum Part {
    Place(Place),
    Body(Body),
    Look(Look),
    Held(Option<PhysicalProp>),
    Actions(Vec<Action>),
    Layers(Vec<Layer>),
    Pose(Option<Playing>),
    Aims(Aims),
    /// One key of the state, with its value as JSON text. `None` removes the key.
    State(String, Option<String>),
    Rope(Option<Box<Rope>>),
    Appearance(Arc<Appearance>),
    Health(Health),
    RootMotion(Option<Arc<RootMotion>>),
    Item(Option<Arc<Item>>),
}

/// Names a [`Part`] without its value. It serves as a dirty flag.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each names the `Part` of that name")]
pub enum PartName {
    Place,
    Body,
    Look,
    Held,
    Actions,
    Layers,
    Pose,
    Aims,
    State(String),
    Rope,
    Appearance,
    Health,
    RootMotion,
    Item,
}

impl PartName {
    /// The parts that make up the animation.
    pub const ANIMATION: [Self; 5] = [
        Self::Held,
        Self::Actions,
        Self::Layers,
        Self::Pose,
        Self::Aims,
    ];

    /// Whether a change of this part can change where or whether the entity is solid.
    pub fn affects_solid(&self) -> bool {
        matches!(self, Self::Place | Self::Body | Self::Look)
    }
}

static NOT_ANIMATED: AnimationState = AnimationState {
    held: None,
    actions: Vec::new(),
    layers: Vec::new(),
    pose: None,
    aims: Aims {
        look: None,
        aim: None,
        reach: [None; 2],
    },
};

impl Entity {
    /// A copy with an empty state.
    pub fn without_state(&self) -> Self {
        Self {
            owner: self.owner,
            place: self.place.clone(),
            body: self.body.clone(),
            look: self.look.clone(),
            rope: self.rope.clone(),
            state: BTreeMap::new(),
            root_motion: self.root_motion.clone(),
            item: self.item.clone(),
            appearance: self.appearance.clone(),
            health: self.health.clone(),
            animation: self.animation.clone(),
        }
    }

    /// A client's player, before scripts have done anything to it.
    pub fn player(nickname: String, placement: Placement) -> Self {
        Self {
            owner: Owner::Client,
            place: Place::Streamed(placement),
            look: Look {
                name: Some(nickname),
                ..Look::default()
            },
            ..Self::default()
        }
    }

    /// Its name, or an empty string if it has none.
    pub fn name(&self) -> &str {
        self.look.name.as_deref().unwrap_or_default()
    }

    /// What it holds and plays.
    pub fn animation(&self) -> &AnimationState {
        self.animation.as_deref().unwrap_or(&NOT_ANIMATED)
    }

    /// The same as [`animation`](Self::animation), for changing it.
    pub fn animation_mut(&mut self) -> &mut AnimationState {
        self.animation.get_or_insert_default()
    }

    /// How it is dressed.
    pub fn appearance(&self) -> &Appearance {
        static PLAIN: Appearance = Appearance::PLAIN;
        self.appearance.as_deref().unwrap_or(&PLAIN)
    }

    /// The same as [`appearance`](Self::appearance), for changing it.
    pub fn appearance_mut(&mut self) -> &mut Appearance {
        Arc::make_mut(self.appearance.get_or_insert_default())
    }

    /// A character's health.
    pub fn health(&self) -> Health {
        self.health.as_deref().copied().unwrap_or_default()
    }

    /// Whether it is a character that scripts move.
    pub fn is_npc(&self) -> bool {
        self.owner == Owner::Script && self.place.streamed().is_some()
    }

    /// Whether it is an item with no place, which its audience sees wherever they are.
    pub fn is_everywhere(&self) -> bool {
        self.item.is_some() && self.place == Place::Nowhere
    }

    /// How long its strides are.
    pub fn pace(&self) -> Pace {
        self.appearance()
            .model()
            .map_or(Pace::BUILT_IN, |model| model.pace)
    }

    /// The animations and rigs that are needed to pose it.
    pub fn definitions(&self) -> impl Iterator<Item = DefinitionId> {
        let appearance = self.appearance();
        let rigs = appearance
            .model()
            .into_iter()
            .flat_map(|model| model.definitions());
        let played = self
            .animation()
            .playing()
            .filter_map(|playing| playing.definition);
        played
            .chain(rigs)
            .chain(appearance.worn.iter().map(|worn| worn.rig))
    }

    /// What a poser needs of it as a character that stands so.
    pub fn character<'a>(
        &'a self,
        id: crate::Id,
        stance: Stance,
        footing: &'a Footing,
    ) -> Character<'a> {
        Character {
            actor: Actor {
                id,
                stance,
                performance: self.animation(),
            },
            footing,
            model: self.appearance().model(),
            morphs: &self.appearance().morphs,
            died: self.health().died,
        }
    }

    /// Replaces one part, and returns its name.
    pub fn apply(&mut self, part: Part) -> PartName {
        let name = part.name();
        match part {
            Part::Place(place) => self.place = place,
            Part::Body(body) => self.body = body,
            Part::Look(look) => self.look = look,
            Part::Rope(rope) => self.rope = rope,
            Part::Appearance(appearance) => self.appearance = Some(appearance),
            Part::Health(health) => self.health = Some(Box::new(health)),
            Part::RootMotion(motion) => self.root_motion = motion,
            Part::Item(item) => self.item = item,
            Part::Held(held) => self.animation_mut().held = held,
            Part::Actions(actions) => self.animation_mut().actions = actions,
            Part::Layers(layers) => self.animation_mut().layers = layers,
            Part::Pose(pose) => self.animation_mut().pose = pose,
            Part::Aims(aims) => self.animation_mut().aims = aims,
            Part::State(key, Some(value)) => drop(self.state.insert(key, value)),
            Part::State(key, None) => drop(self.state.remove(&key)),
        }

        name
    }

    /// A copy of one part.
    pub fn part(&self, name: &PartName) -> Part {
        let animation = self.animation();
        match name {
            PartName::Place => Part::Place(self.place.clone()),
            PartName::Body => Part::Body(self.body.clone()),
            PartName::Look => Part::Look(self.look.clone()),
            PartName::Rope => Part::Rope(self.rope.clone()),
            PartName::Appearance => Part::Appearance(self.appearance.clone().unwrap_or_default()),
            PartName::Health => Part::Health(self.health()),
            PartName::RootMotion => Part::RootMotion(self.root_motion.clone()),
            PartName::Item => Part::Item(self.item.clone()),
            PartName::Held => Part::Held(animation.held),
            PartName::Actions => Part::Actions(animation.actions.clone()),
            PartName::Layers => Part::Layers(animation.layers.clone()),
            PartName::Pose => Part::Pose(animation.pose),
            PartName::Aims => Part::Aims(animation.aims),
            PartName::State(key) => Part::State(key.clone(), self.state.get(key).cloned()),
        }
    }

    /// Copies of the parts that differ from those of a default entity. Applying them to one
    /// rebuilds this entity, apart from its owner.
    pub fn parts(&self) -> impl Iterator<Item = Part> {
        let animation = self.animation.iter().flat_map(|_| PartName::ANIMATION);
        let names = [PartName::Place, PartName::Body, PartName::Look]
            .into_iter()
            .chain(self.rope.iter().map(|_| PartName::Rope))
            .chain(self.appearance.iter().map(|_| PartName::Appearance))
            .chain(self.health.iter().map(|_| PartName::Health))
            .chain(self.root_motion.iter().map(|_| PartName::RootMotion))
            .chain(self.item.iter().map(|_| PartName::Item))
            .chain(animation);
        let state = self.state.keys().cloned().map(PartName::State);
        let blank = Self::default();
        names
            .chain(state)
            .map(|name| self.part(&name))
            .filter(move |part| *part != blank.part(&part.name()))
    }

    /// Whether it holds only what a script could have made, for a skeleton with this many joints.
    pub fn is_valid(&self, joints: usize) -> bool {
        self.state.len() <= ranges::STATE_KEYS && self.parts().all(|part| part.is_valid(joints))
    }
}

impl PartialEq for Entity {
    /// A part with its default value is the same whether or not it has been allocated.
    fn eq(&self, other: &Self) -> bool {
        let Self {
            owner,
            place,
            body,
            look,
            rope,
            state,
            root_motion,
            item,
            appearance: _,
            health: _,
            animation: _,
        } = self;
        *item == other.item
            && (root_motion, self.appearance(), self.health())
                == (&other.root_motion, other.appearance(), other.health())
            && (owner, place, body, look, rope, state, self.animation())
                == (
                    &other.owner,
                    &other.place,
                    &other.body,
                    &other.look,
                    &other.rope,
                    &other.state,
                    other.animation(),
                )
    }
}

impl Part {
    /// Which part this is.
    pub fn name(&self) -> PartName {
        match self {
            Self::Place(_) => PartName::Place,
            Self::Body(_) => PartName::Body,
            Self::Look(_) => PartName::Look,
            Self::Rope(_) => PartName::Rope,
            Self::Appearance(_) => PartName::Appearance,
            Self::Health(_) => PartName::Health,
            Self::RootMotion(_) => PartName::RootMotion,
            Self::Item(_) => PartName::Item,
            Self::Held(_) => PartName::Held,
            Self::Actions(_) => PartName::Actions,
            Self::Layers(_) => PartName::Layers,
            Self::Pose(_) => PartName::Pose,
            Self::Aims(_) => PartName::Aims,
            Self::State(key, _) => PartName::State(key.clone()),
        }
    }

    /// Whether it holds only what a script could have made, for a skeleton with this many joints.
    pub fn is_valid(&self, joints: usize) -> bool {
        match self {
            Self::Place(place) => place.is_valid(joints),
            Self::Body(body) => {
                body.collider.iter().all(|collider| collider.is_valid())
                    && body.cloth.iter().all(|cloth| cloth.is_valid())
                    && body
                        .max_speed
                        .is_none_or(|speed| ranges::SPEED_LIMIT.contains(speed))
            }
            Self::Look(look) => look.is_valid(),
            Self::Appearance(appearance) => appearance.is_valid(),
            Self::Health(health) => health.is_valid(),
            Self::RootMotion(motion) => motion.iter().all(|motion| motion.is_valid()),
            Self::Rope(rope) => rope.iter().all(|rope| rope.is_valid(joints)),
            Self::Item(item) => item.iter().all(|item| item.is_valid()),
            Self::Held(held) => held.iter().all(animation::is_valid_held_prop),
            Self::Actions(actions) => {
                actions.len() <= ranges::MAX_ACTIONS
                    && actions.iter().all(animation::is_valid_action)
            }
            Self::Layers(layers) => {
                layers.len() <= ranges::MAX_LAYERS_SHOWN
                    && layers.iter().all(animation::is_valid_layer)
            }
            Self::Pose(pose) => pose.iter().all(animation::is_valid_playing),
            Self::Aims(aims) => animation::are_valid_aims(aims),
            Self::State(key, value) => {
                key.len() <= ranges::STATE_KEY_BYTES
                    && value
                        .iter()
                        .all(|json| is_json(json, ranges::STATE_VALUE_BYTES))
            }
        }
    }
}
