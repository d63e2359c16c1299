//! What a client's own scripts show to that client alone.

use whipcord_entities::{Entity, Id, LOCAL_IDS, Part, Place, Placement};
use whipcord_protocol::{ToClient, WireError};

use crate::Replica;

/// A change that client scripts have made. Give it to [`Session::apply_local`](crate::Session::apply_local).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum LocalChange {
    /// A local NPC or an item has been made.
    Insert(Id, Box<Entity>),
    /// A part of one has changed, or the action of the client's own player.
    Update(Id, Part),
    /// A local NPC has moved.
    Move(Id, Placement),
    /// A local NPC or an item has gone.
    Remove(Id),
    /// All of them have gone.
    Clear,
    /// A sound, a burst or the like. It becomes an [`Event::Cue`](crate::Event::Cue).
    Cue(whipcord_entities::presentation::Cue),
}

impl Replica {
    pub(crate) fn apply_local(&mut self, change: LocalChange, now: f64) -> Result<(), WireError> {
        let message = match change {
            LocalChange::Insert(id @ LOCAL_IDS.., entity)
                if entity.is_npc() || entity.item.is_some() =>
            {
                ToClient::Entity(id, entity)
            }
            LocalChange::Update(id @ LOCAL_IDS.., part) => ToClient::Update(id, part),
            LocalChange::Move(id @ LOCAL_IDS.., placement) => {
                ToClient::Update(id, Part::Place(Place::Streamed(placement)))
            }
            LocalChange::Remove(id @ LOCAL_IDS..) => ToClient::Remove(id),
            LocalChange::Update(id, Part::Actions(actions))
                if id == self.welcome().id && self.prediction.accepts_local(&actions, now) =>
            {
                ToClient::Update(id, Part::Actions(actions))
            }
            LocalChange::Clear => {
                let ids = Vec::from_iter(self.entities.range(LOCAL_IDS..).map(|(&id, _)| id));
                return ids
                    .into_iter()
                    .try_for_each(|id| self.apply(ToClient::Remove(id), now));
            }
            _ => return Ok(()),
        };
        self.apply(message, now)
    }
}
