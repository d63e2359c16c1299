//! What a client's own scripts show to that client alone.

use whipcord_entities::{Entity, Id, LOCAL_IDS, Part, Place, Placement};
use whipcord_protocol::{ToClient, WireError};

use crate::Replica;

/// A change that client scripts have made. Give it to [`Session::apply_local`](crate::Session::apply_local).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum LocalChange {
    /// A local NPC has been made.
    Insert(Id, Box<Entity>),
    /// A part of a local NPC has changed, or the action of the client's own player.
    Update(Id, Part),
    /// A local NPC has moved.
    Move(Id, Placement),
    /// A local NPC has gone.
    Remove(Id),
    /// Every local NPC has gone.
    Clear,
}

impl Replica {
    pub(crate) fn apply_local(&mut self, change: LocalChange, now: f64) -> Result<(), WireError> {
        let message = match change {
            LocalChange::Insert(id @ LOCAL_IDS.., entity) if entity.is_npc() => {
                ToClient::Entity(id, entity)
            }
            LocalChange::Update(id @ LOCAL_IDS.., part) => ToClient::Update(id, part),
            LocalChange::Move(id @ LOCAL_IDS.., placement) => {
                ToClient::Update(id, Part::Place(Place::Streamed(placement)))
            }
            LocalChange::Remove(id @ LOCAL_IDS..) => ToClient::Remove(id),
            LocalChange::Update(id, Part::Actions(actions)) if id == self.welcome().id => {
                // The end of a local action must not stop one that the server has started since.
                let take = actions.last().map(|action| action.playing.take);
                let shown = self.entity(id).map(|own| &own.animation().actions);
                let is_new = take.is_some()
                    && take != self.local_actions.last().map(|action| action.playing.take);
                let is_shown = shown == Some(&self.local_actions);
                self.local_actions.clone_from(&actions);
                if !is_new && !is_shown {
                    return Ok(());
                }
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
