//! A client from its first attempt to its end, with its scripts and the memory of its frame.

use std::path::PathBuf;

use bumpalo::Bump;
use whipcord_client_sync::protocol::CloseCode;
use whipcord_client_sync::scripts::{
    ClientScripts, Launcher, PlayerInput, ScriptEvent, ThirdPerson,
};
use whipcord_client_sync::{
    Client, ConnectError, ConnectOptions, Event, JoinProgress, OwnMovement, PendingClient,
};

use crate::axes::Axes;
use crate::boundary::{Error, Result};
use crate::writer::{ItemTexts, Writer};
use crate::{ConnectionState, Frame, Status};

pub(crate) struct Connection {
    pub(crate) axes: Axes,
    state: ConnectionState,
    pending: PendingClient,
    client: Option<Box<Client>>,
    scripts: Option<ClientScripts>,
    camera: Option<ThirdPerson>,
    /// As the game last saw it, so that a move based on it can't undo a later teleport.
    movement: Option<OwnMovement>,
    close_code: CloseCode,
    item_texts: ItemTexts,
    /// It holds all that the caller has been given since the last update.
    arena: Bump,
}

fn not_connected() -> Error {
    Error::new(
        Status::NotConnected,
        "the server has not let this client in: wait for the event Connected",
    )
}

impl Connection {
    pub(crate) fn start(
        options: &ConnectOptions,
        axes: Axes,
        script_program: Option<PathBuf>,
    ) -> Result<Self> {
        let pending = PendingClient::connect(options).map_err(|error| match error {
            ConnectError::Options(_) => Error::invalid(error),
            _ => Error::io(error),
        })?;
        let launcher =
            script_program.map(|program| Launcher::new(program, vec!["script-process".into()]));
        Ok(Self {
            axes,
            state: ConnectionState::Connecting,
            pending,
            client: None,
            scripts: launcher.map(ClientScripts::new),
            camera: None,
            movement: None,
            close_code: CloseCode::Other,
            item_texts: ItemTexts::default(),
            arena: Bump::new(),
        })
    }

    pub(crate) fn client(&self) -> Result<&Client> {
        self.client.as_deref().ok_or_else(not_connected)
    }

    pub(crate) fn movement(&self) -> Result<OwnMovement> {
        self.movement.ok_or_else(not_connected)
    }

    pub(crate) fn writer(&self) -> Writer<'_> {
        Writer::new(&self.arena, self.axes)
    }

    /// Passes an input to the client scripts. It returns `false` if this client runs none.
    pub(crate) fn give(&mut self, input: PlayerInput) -> Result<bool> {
        let client = self.client.as_deref().ok_or_else(not_connected)?;
        Ok(self
            .scripts
            .as_mut()
            .map(|scripts| scripts.give(input, client))
            .is_some())
    }

    pub(crate) fn update(&mut self) -> &Frame {
        self.arena.reset();
        let mut events = self.join();
        let mut requests = Vec::new();
        if let Some(client) = &mut self.client {
            // In this order, a teleport that is missing from the events makes the movement stale.
            self.movement = Some(client.movement());
            events.extend(client.events());
            client.update();
            if let Some(scripts) = &mut self.scripts {
                requests = scripts.update(client, &events);
            }
        }
        self.follow(&events, &requests);

        let writer = Writer::new(&self.arena, self.axes);
        let world = self
            .client
            .as_ref()
            .map(|client| writer.scene(client.scene(), &events, self.camera, &mut self.item_texts));
        self.arena.alloc(Frame {
            state: self.state,
            is_server_silent: self.client.as_deref().is_some_and(Client::is_server_silent),
            own_velocity: self
                .movement
                .map(|own| self.axes.vector(own.velocity))
                .unwrap_or_default(),
            model_rotation: self.axes.model_rotation(),
            events: writer.events(&events, &requests, self.close_code),
            ..world.unwrap_or_else(|| writer.nothing())
        })
    }

    /// Gives the news of the first attempt as the events that a later one has.
    fn join(&mut self) -> Vec<Event> {
        let news = std::iter::from_fn(|| self.pending.poll());
        let as_event = |news| match news {
            JoinProgress::Status(text) => Event::JoinStatus(text),
            JoinProgress::Admitted(client) => {
                self.client = Some(client);
                Event::Reconnected
            }
            JoinProgress::Failed(error, code) => {
                self.close_code = code;
                Event::Closed(error.to_string())
            }
        };
        news.map(as_event).collect()
    }

    fn follow(&mut self, events: &[Event], requests: &[ScriptEvent]) {
        for event in events {
            match event {
                Event::Reconnected => self.state = ConnectionState::Connected,
                Event::Reconnecting { .. } => self.state = ConnectionState::Reconnecting,
                Event::Closed(_) => {
                    self.state = ConnectionState::Closed;
                    let reason = self.client.as_deref().and_then(Client::close_reason);
                    self.close_code = reason.map_or(self.close_code, |reason| reason.code);
                }
                _ => {}
            }
        }
        for request in requests {
            if let ScriptEvent::Camera(camera) = request {
                self.camera = *camera;
            }
        }
    }
}
