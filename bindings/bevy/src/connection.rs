//! The connection to a server.

use std::sync::{Mutex, PoisonError};

use bevy::prelude::*;
use whipcord_client_sync::protocol::CloseCode;
use whipcord_client_sync::{
    Client, ConnectError, ConnectOptions, Event, JoinProgress, PendingClient,
};

/// Insert this resource to join a server, and remove it to leave.
#[derive(Resource, Debug)]
pub struct Connection {
    /// The lock only makes it `Sync`.
    pending: Mutex<PendingClient>,
    client: Option<Box<Client>>,
    failure: Option<CloseCode>,
}

/// One of the client's events. A failure to join is a `Closed`.
#[derive(Message, Clone, Debug, Deref)]
pub struct ClientEvent(pub Event);

impl Connection {
    /// Starts to join, without waiting. It fails if the options or the client's key are unusable.
    pub fn start(options: &ConnectOptions) -> Result<Self, ConnectError> {
        Ok(Self {
            pending: Mutex::new(PendingClient::connect(options)?),
            client: None,
            failure: None,
        })
    }

    /// The client, once the server has let it in. Its `scene` has this frame's HUD and sounds.
    pub fn client(&self) -> Option<&Client> {
        self.client.as_deref()
    }

    /// Why the attempt failed or the connection ended, if it has. It tells a wrong password from a full server, for example.
    pub fn close_code(&self) -> Option<CloseCode> {
        self.failure
            .or_else(|| Some(self.client()?.close_reason()?.code))
    }

    /// Updates the scene. It returns the events, and whether the world has started afresh.
    pub(crate) fn update(&mut self) -> (Vec<Event>, bool) {
        let (mut events, mut is_new) = (Vec::new(), false);
        while let Some(news) = self
            .pending
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .poll()
        {
            match news {
                JoinProgress::Status(text) => events.push(Event::JoinStatus(text)),
                JoinProgress::Admitted(client) => (self.client, is_new) = (Some(client), true),
                JoinProgress::Failed(error, code) => {
                    self.failure = Some(code);
                    events.push(Event::Closed(error.to_string()));
                }
            }
        }
        if let Some(client) = &mut self.client {
            events.extend(client.events());
            client.update();
        }
        is_new |= events.contains(&Event::Reconnected);
        (events, is_new)
    }
}
