//! The world as scripts see it. Nothing here calls a script: events are queued, and changes leave at the tick's end.

mod actions;
mod definitions;
mod hits;
mod layers;
mod players;
mod posing;
mod props;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use whipcord_entities::Id;
use whipcord_motion::{Poser, Skeleton};
use whipcord_protocol::PartKey;
use whipcord_scripting_boundary::{Change, Scope};
use whipcord_scripting_values::Value;

pub(crate) use self::definitions::{Definitions, Source};
pub(crate) use self::layers::LayerRecord;
pub(crate) use self::players::{Aim, Player, StateValue};
pub(crate) use self::props::Prop;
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
    pub(crate) players: HandleMap<Player>,
    pub(crate) props: HandleMap<Prop>,
    pub(crate) layers: HandleMap<LayerRecord>,
    pub(crate) definitions: Definitions,
    pub(crate) poser: Poser,
    pub(crate) raised: Vec<Raised>,
    pub(crate) last_id: Id,
    last_layer: Id,
    max_props: usize,
    /// Props that count toward the limit: all but those that animations hold.
    listed_props: usize,
    /// When each attacker's lash last touched each victim.
    contacts: HashMap<(Id, Id), f64>,
    /// In the order that they happened.
    pub(crate) changes: Vec<Change>,
    /// What has changed this tick. Only the last state leaves, so many calls cost one message.
    changed_parts: BTreeSet<(Id, PartKey)>,
    changed_places: BTreeMap<Id, players::Moved>,
    changed_props: BTreeSet<Id>,
}

impl World {
    pub(crate) fn new(skeleton: Skeleton, max_props: usize, last_id: Id) -> Self {
        Self {
            now: 0.0,
            players: HandleMap::new("Player"),
            props: HandleMap::new("Prop"),
            layers: HandleMap::new("Layer"),
            definitions: Definitions::new(skeleton.clone()),
            poser: Poser::new(skeleton),
            raised: Vec::new(),
            last_id,
            last_layer: 0,
            max_props,
            listed_props: 0,
            contacts: HashMap::new(),
            changes: Vec::new(),
            changed_parts: BTreeSet::new(),
            changed_places: BTreeMap::new(),
            changed_props: BTreeSet::new(),
        }
    }

    fn next_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub(crate) fn raise(&mut self, name: &'static str, arguments: Vec<Value>) {
        self.raised.push(Raised { name, arguments });
    }

    /// Queues a message for everyone, or for one player if they are still there.
    pub(crate) fn send(&mut self, player: Option<Id>, message: Change) -> bool {
        let is_there = player.is_none_or(|id| self.players.get(id).is_some());
        self.changes.extend(is_there.then_some(message));
        is_there
    }

    /// A present player, with one part noted as changed.
    pub(crate) fn change(&mut self, id: Id, part: PartKey) -> Option<&mut Player> {
        let player = self.players.get_mut(id)?;
        self.definitions.may_have_unused |=
            matches!(part, PartKey::Actions | PartKey::Layers | PartKey::Pose);
        self.changed_parts.insert((id, part));
        Some(player)
    }

    /// Takes away all that a resource made, or was the last to put on a player.
    pub(crate) fn remove_owned_by(&mut self, run: RunId) {
        self.props
            .ids_where(|prop| prop.owner == run)
            .into_iter()
            .for_each(|id| _ = self.destroy_prop(id));
        self.layers
            .ids_where(|layer| layer.owner == run)
            .into_iter()
            .for_each(|id| _ = self.stop_layer(id, 0.0));
        for id in self.players.ids_where(|_| true) {
            self.strip_player(id, run);
        }
        self.definitions.remove_owned_by(run);
    }

    /// Ends what has run out, and clears away what has faded.
    pub(crate) fn advance(&mut self) {
        let now = self.now;
        for id in self
            .players
            .ids_where(|player| player.due().is_some_and(|due| due <= now))
        {
            self.finish_action(id);
            self.drop_faded(id);
        }
    }

    /// When [`advance`](Self::advance) next has work.
    pub(crate) fn wake_at(&self) -> Option<f64> {
        self.players
            .iter()
            .filter_map(|(_, player)| player.due())
            .reduce(f64::min)
    }

    /// This tick's changes. Each definition comes before its first use, and is forgotten after its last.
    pub(crate) fn take_changes(&mut self) -> Vec<Change> {
        let mut changes = std::mem::take(&mut self.changes);
        for (id, moved) in std::mem::take(&mut self.changed_places) {
            changes.extend(self.players.get(id).map(|player| moved.change(id, player)));
        }
        for (id, key) in std::mem::take(&mut self.changed_parts) {
            let Some(player) = self.players.get(id) else {
                continue;
            };
            if let PartKey::Value(key) = key {
                let shown = player
                    .values
                    .get(&key)
                    .filter(|value| value.scope != Scope::Server);
                let owner_only = shown.is_some_and(|value| value.scope == Scope::Owner);
                changes.push(Change::State {
                    id,
                    key,
                    value: shown.map(|value| value.json.clone()),
                    owner_only,
                });
                continue;
            }
            let used = player
                .state
                .performance
                .playing()
                .filter_map(|playing| playing.definition);
            changes.extend(used.filter_map(|definition| self.definitions.announce(definition)));
            changes.push(Change::Update(id, player.state.part(&key).into()));
        }
        for id in std::mem::take(&mut self.changed_props) {
            match self.props.get(id) {
                Some(prop) => changes.extend([
                    Change::Insert(id, Box::new(prop.state.clone().into())),
                    Change::Audience(id, prop.audience.clone()),
                ]),
                None => changes.push(Change::Remove(id)),
            }
        }
        let playing = self
            .players
            .iter()
            .flat_map(|(_, player)| player.state.performance.playing());
        self.definitions.drop_unused(
            playing.filter_map(|playing| playing.definition),
            &mut changes,
        );
        changes
    }

    /// The objects that engines no longer need to keep for the host.
    pub(crate) fn retire(&mut self) -> Vec<ObjectKey> {
        [
            self.players.retire(),
            self.props.retire(),
            self.layers.retire(),
        ]
        .concat()
    }
}
