//! The released methods of the replica and the session.

use std::collections::BTreeMap;

use whipcord_entities::Id;
use whipcord_protocol::WireError;
use whipcord_protocol::v1::{ClientMessage, PropState};

use super::view::RemotePlayer;
use crate::{Replica, Session};

impl Replica {
    /// The players in view, including the client's own.
    #[deprecated(note = "use `movers` or `entity`")]
    pub fn players(&self) -> &BTreeMap<Id, RemotePlayer> {
        self.released_view.players.get_or_init(|| {
            self.movers()
                .filter_map(|(id, entity)| Some((id, RemotePlayer::from_entity(entity)?)))
                .collect()
        })
    }

    /// The props in view.
    #[deprecated(note = "use `entities` or `entity`")]
    pub fn props(&self) -> &BTreeMap<Id, PropState> {
        self.released_view.props.get_or_init(|| {
            self.entities()
                .filter_map(|(id, entity)| Some((id, PropState::from_entity(entity)?)))
                .collect()
        })
    }
}

impl Session {
    /// The earlier form of [`send_message`](Self::send_message).
    #[deprecated(note = "use `send_message`")]
    pub fn send(&mut self, message: &ClientMessage) -> Result<(), WireError> {
        self.send_message(message.clone().into())
    }
}
