//! The world as scripts see it. Nothing here calls a script: events are queued, and changes leave
//! at the tick's end.

mod actions;
mod appearances;
mod areas;
mod bodies;
mod budget;
mod characters;
mod definitions;
mod entities;
mod health;
mod hits;
mod items;
mod lash_path;
mod layers;
mod nearby;
mod npcs;
mod owners;
mod posing;
#[cfg(not(target_family = "wasm"))]
mod prop_lashes;
mod props;
mod queries;
mod restraints;
mod rewind;
mod ropes;
mod sending;
mod shown;
mod shown_props;
#[cfg(not(target_family = "wasm"))]
mod simulated;
mod solids;
mod widgets;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use whipcord_entities::Id;
use whipcord_motion::{Poser, Skeleton};

use whipcord_resources::Settings;
use whipcord_scripting_boundary::{Change, Side, ViewDelays};
use whipcord_scripting_values::Value;

pub(crate) use self::appearances::{Aspect, ModelChoice};
pub(crate) use self::areas::{Area, AreaShape, self_crossing};
pub(crate) use self::budget::Flood;
pub(crate) use self::characters::{Aim, Character};
pub(crate) use self::definitions::{Definitions, Source};
pub(crate) use self::entities::StateValue;
pub(crate) use self::hits::{ANY_LASH_HIT, LASH_HIT, REWOUND_LASH_HIT};
pub(crate) use self::items::ItemKey;
pub(crate) use self::layers::LayerRecord;
pub(crate) use self::npcs::{NewNpc, Npc, Order, Whereabouts};
pub(crate) use self::posing::Posed;
#[cfg(not(target_family = "wasm"))]
pub(crate) use self::prop_lashes::LashedProps;
pub(crate) use self::props::Prop;
pub(crate) use self::queries::{RayHit, RayMode, RayQuery};
use crate::handle::{HandleMap, ObjectKey};
use crate::run_id::RunId;

/// An event that the host raises once no handler is running.
#[derive(Debug)]
pub(crate) struct Raised {
    pub(crate) name: &'static str,
    pub(crate) arguments: Vec<Value>,
}

#[derive(Debug)]
pub(crate) struct World {
    /// The server's time, frozen for the tick.
    pub(crate) now: f64,
    /// The players and the NPCs.
    pub(crate) characters: HandleMap<Character>,
    pub(crate) player_ids: BTreeSet<Id>,
    pub(crate) npcs: npcs::Npcs,
    /// The props that have a rig, and so may play animations.
    pub(crate) animated_props: BTreeSet<Id>,
    pub(crate) props: HandleMap<Prop>,
    pub(crate) ropes: ropes::Ropes,
    pub(crate) items: items::Items,
    pub(crate) wind: ropes::Wind,
    pub(crate) layers: HandleMap<LayerRecord>,
    pub(crate) areas: areas::Areas,
    pub(crate) definitions: Definitions,
    pub(crate) poser: Poser,
    /// Empty on the server.
    pub(crate) shown: shown::Shown,
    pub(crate) solid_world: solids::SolidWorld,
    pub(crate) rigid: bodies::RigidProps,
    pub(crate) raised: Vec<Raised>,
    pub(crate) last_id: Id,
    last_layer: Id,
    max_props: usize,
    /// Props that count toward the limit: all but those that animations hold.
    listed_props: usize,
    prop_index: Option<nearby::PropIndex>,
    /// When each attacker's lash last touched each victim, as seen by the attacker or as they are.
    contacts: FxHashMap<(Id, Id, bool), f64>,
    /// By the player who sees the others.
    pub(crate) view_delays: FxHashMap<Id, ViewDelays>,
    /// Whether a script has asked what a player saw, and so needs every movement from now on.
    pub(crate) is_rewinding: bool,
    /// This tick's messages and other changes, in the order that they happened.
    pub(crate) changes: Vec<Change>,
    sending: sending::Sending,
    dirty: entities::Dirty,
    /// The players who have started a new epoch in this tick.
    changed_places: BTreeMap<Id, characters::Moved>,
    /// The tick's number, and the characters that scripts have placed in it, in order.
    placed: (u64, Vec<Id>),
}

impl World {
    pub(crate) fn new(skeleton: Skeleton, settings: &Settings, side: Side, last_id: Id) -> Self {
        Self {
            now: 0.0,
            characters: HandleMap::new("Player"),
            player_ids: BTreeSet::new(),
            npcs: npcs::Npcs::default(),
            animated_props: BTreeSet::new(),
            props: HandleMap::new("Prop"),
            ropes: ropes::Ropes::default(),
            items: items::Items::default(),
            wind: ropes::Wind::default(),
            layers: HandleMap::new("Layer"),
            areas: areas::Areas::default(),
            definitions: Definitions::new(skeleton.clone()),
            poser: Poser::new(skeleton),
            shown: shown::Shown::default(),
            solid_world: solids::SolidWorld::default(),
            rigid: bodies::RigidProps::default(),
            raised: Vec::new(),
            last_id,
            last_layer: 0,
            max_props: settings.max_props as usize,
            listed_props: 0,
            prop_index: None,
            contacts: FxHashMap::default(),
            view_delays: FxHashMap::default(),
            is_rewinding: false,
            changes: Vec::new(),
            sending: sending::Sending::new(settings, side),
            dirty: entities::Dirty::default(),
            changed_places: BTreeMap::new(),
            placed: Default::default(),
        }
    }

    fn next_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub(crate) fn raise(&mut self, name: &'static str, arguments: Vec<Value>) {
        self.sending.cost.queued_bytes += sending::RECORD_BYTES;
        self.raised.push(Raised { name, arguments });
    }

    /// The players, by rising id.
    pub(crate) fn players(&self) -> impl Iterator<Item = (Id, &Character)> {
        self.player_ids
            .iter()
            .map(|&id| (id, self.characters.last(id)))
    }

    /// A player who is here. It finds no NPC.
    pub(crate) fn player(&self, id: Id) -> Option<&Character> {
        self.characters
            .get(id)
            .filter(|character| character.npc.is_none())
    }

    /// Every entity that may play animations.
    fn animated(&self) -> impl Iterator<Item = (Id, &entities::EntityRecord)> {
        let characters = self
            .characters
            .iter()
            .map(|(id, character)| (id, &character.record));
        characters.chain(
            self.animated_props
                .iter()
                .map(|&id| (id, &self.props.last(id).record)),
        )
    }

    /// Of an event's names for a player, an NPC and a prop, the one for this entity.
    fn event_for<const N: usize>(&self, id: Id, names: [&'static str; N]) -> &'static str {
        names[self
            .characters
            .find_last(id)
            .map_or(2, |character| usize::from(character.npc.is_some()))]
    }

    /// Removes everything that a resource made, or was the last to put on an entity.
    pub(crate) fn remove_owned_by(&mut self, run: RunId) {
        self.remove_areas_of(run);
        self.remove_entities_and_values_of(run);
        self.wind.stop_if_owned_by(run);
        for id in self.layers.ids_where(|layer| layer.owner == run) {
            self.stop_layer(id, 0.0);
        }
        for id in Vec::from_iter(self.animated().map(|(id, _)| id)) {
            self.remove_animations_of(id, run);
        }
        self.undress_all_of(run);
        self.release_players_of(run);
        self.cancel_cues_of(run);
        self.definitions.remove_owned_by(run);
    }

    /// Ends the animations that have run out, and clears those that have faded.
    pub(crate) fn advance(&mut self) {
        let now = self.now;
        let due = self
            .animated()
            .filter(|(_, record)| record.due().is_some_and(|due| due <= now));
        for id in Vec::from_iter(due.map(|(id, _)| id)) {
            self.finish_action(id);
            self.drop_faded(id);
        }
    }

    /// When [`advance`](Self::advance) next has work.
    pub(crate) fn wake_at(&self) -> Option<f64> {
        self.animated()
            .filter_map(|(_, record)| record.due())
            .reduce(f64::min)
    }

    /// This tick's changes. Each definition comes before its first use, and is forgotten after its
    /// last.
    pub(crate) fn take_changes(&mut self) -> Vec<Change> {
        if self.solid_world.is_stale() {
            self.solids();
        }
        let mut changes = std::mem::take(&mut self.changes);
        for (id, moved) in std::mem::take(&mut self.changed_places) {
            changes.extend(
                self.characters
                    .get(id)
                    .map(|player| moved.change(id, player)),
            );
        }
        self.take_entity_changes(&mut changes);
        self.definitions.take_shared_change(&mut changes);
        changes.extend(self.wind.take_change());
        if self.definitions.may_have_unused {
            let used = Vec::from_iter(
                self.animated()
                    .flat_map(|(_, record)| record.entity.definitions()),
            );
            self.definitions.drop_unused(used, &mut changes);
        }
        changes
    }

    /// The objects that engines no longer need to keep for the host.
    pub(crate) fn retire(&mut self) -> Vec<ObjectKey> {
        [
            self.characters.retire(),
            self.props.retire(),
            self.ropes.table.retire(),
            self.items.table.retire(),
            self.layers.retire(),
            self.areas.all.retire(),
        ]
        .concat()
    }
}
