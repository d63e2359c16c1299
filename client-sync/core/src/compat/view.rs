//! The replica's entities as released players and props.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use whipcord_entities::{Entity, Id};
use whipcord_protocol::v1::{PlayerState, PropState};

/// A player in view.
#[derive(Debug)]
#[non_exhaustive]
#[deprecated(note = "use `Replica::entity`")]
pub struct RemotePlayer {
    /// As the server last said reliably.
    pub state: PlayerState,
}

impl RemotePlayer {
    pub(super) fn from_entity(entity: &Entity) -> Option<Self> {
        PlayerState::from_entity(entity)
            .filter(|_| !entity.is_npc())
            .map(|state| Self { state })
    }
}

/// Each map is built when a program first asks for it, and kept up to date from then on.
#[derive(Debug, Default)]
pub(crate) struct ReleasedView {
    pub(super) players: OnceLock<BTreeMap<Id, RemotePlayer>>,
    pub(super) props: OnceLock<BTreeMap<Id, PropState>>,
}

impl ReleasedView {
    /// Takes note that an entity has changed or, with `None`, is gone.
    pub(crate) fn refresh(&mut self, id: Id, entity: Option<&Entity>) {
        if let Some(players) = self.players.get_mut() {
            players.remove(&id);
            players.extend(
                entity
                    .and_then(RemotePlayer::from_entity)
                    .map(|player| (id, player)),
            );
        }
        if let Some(props) = self.props.get_mut() {
            props.remove(&id);
            props.extend(
                entity
                    .and_then(PropState::from_entity)
                    .map(|prop| (id, prop)),
            );
        }
    }
}
