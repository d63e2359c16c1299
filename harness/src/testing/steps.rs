//! Performs the steps that a test asks for.

use glam::{DVec2, DVec3};
use serde_json::{Value as Json, json};
use whipcord_client_sync::Event;
use whipcord_client_sync::scripts::ScriptEvent;
use whipcord_entities::{Entity, Id};
use whipcord_protocol::{Hello, ToServer};
use whipcord_scripting_boundary::{ClientStep, Command, TestLink, TestStep};

use super::run::Run;
use crate::{ClientId, LinkConditions};

const FRAMES_A_SECOND: f64 = 60.0;
/// For how much of a wait ropes are simulated.
const SIMULATED_SECONDS: f64 = 15.0;

impl Run<'_> {
    /// Performs a step. Returns its answer, or the message to reject its promise with.
    pub(super) fn perform(&mut self, step: TestStep) -> Result<Json, String> {
        match step {
            TestStep::Join {
                nickname,
                link,
                token,
            } => return self.join(nickname, link, token),
            TestStep::Client(number, step) => return self.for_client(self.clients[number], step),
            TestStep::Log => {
                return Ok(self
                    .harness
                    .script_log
                    .borrow()
                    .lines
                    .iter()
                    .map(ToString::to_string)
                    .collect());
            }
            TestStep::Advance(seconds) => self.advance(seconds),
            TestStep::Command(command) => {
                let named = match &command {
                    Command::Start(names) | Command::Restart(names) => names.first(),
                    Command::Stop(name) => Some(name),
                    _ => None,
                };
                if let Some(name) = named.filter(|&name| {
                    self.harness
                        .resources
                        .iter()
                        .all(|known| known.name != *name)
                }) {
                    let known = self
                        .harness
                        .resources
                        .iter()
                        .map(|known| known.name.as_str());
                    return Err(format!(
                        "there is no resource named {name}{}",
                        whipcord_scripting_values::suggestion(name, known)
                    ));
                }
                self.harness.command(command);
                self.harness.finish_starting();
                self.harness.settle();
            }
        }
        Ok(Json::Null)
    }

    /// A scene simulates only the last moments before it is looked at. Ropes take longer than that
    /// to come to rest, so the clients that see one run their scenes toward the end of a wait.
    fn advance(&mut self, seconds: f64) {
        let is_rope = |(_, entity): (Id, &Entity)| entity.rope.is_some();
        let end = self.harness.now() + seconds;
        if !self.harness.hub.entities().any(is_rope) {
            return self.harness.advance(seconds);
        }
        self.harness.advance((seconds - SIMULATED_SECONDS).max(0.0));
        while self.harness.now() < end - 1e-9 {
            self.harness.advance((end - self.harness.now()).min(0.5));
            for &client in &self.clients {
                let replica = self.harness.client(client).session.replica();
                if replica.is_some_and(|replica| replica.entities().any(is_rope)) {
                    self.harness.scene(client);
                }
            }
        }
    }

    fn join(
        &mut self,
        nickname: String,
        link: TestLink,
        token: Option<String>,
    ) -> Result<Json, String> {
        let link = match link {
            TestLink::Loopback => LinkConditions::LOOPBACK,
            TestLink::Good => LinkConditions::GOOD,
            TestLink::Average => LinkConditions::AVERAGE,
            TestLink::Poor => LinkConditions::POOR,
        };
        let mut hello = Hello::new(&nickname);
        hello.join_token = token;
        let client = self.harness.join_as(hello, link);
        let session = &self.harness.client(client).session;
        if !session.is_ready() {
            return Err(format!(
                "{nickname} did not get in: {}",
                session.closed().unwrap_or("not ready after a minute")
            ));
        }
        self.harness.settle();
        self.clients.push(client);
        Ok(json!([
            self.clients.len() - 1,
            self.harness.client(client).id()
        ]))
    }

    fn for_client(&mut self, client: ClientId, step: ClientStep) -> Result<Json, String> {
        let harness = &mut self.harness;
        if let Some(reason) = harness
            .client(client)
            .session
            .closed()
            .filter(|_| step != ClientStep::View)
        {
            return Err(format!("this client's connection has ended: {reason}"));
        }
        let mut send = |message| {
            harness
                .act(client, |session, _| session.send_message(message))
                .map_err(|error| error.to_string())
        };
        match step {
            ClientStep::Say(text) => send(ToServer::Chat(text))?,
            ClientStep::Emit(name, payload) => send(ToServer::Event(name, payload))?,
            ClientStep::Walk(velocity) => {
                harness.act(client, |session, now| session.walk(now, velocity))
            }
            ClientStep::MoveTo(position) => harness.act(client, |session, now| {
                let mut movement = session.movement(now);
                (movement.position, movement.velocity) = (position, DVec3::ZERO);
                if session.set_movement(now, movement) {
                    // From there on the player falls and rides like any other.
                    session.walk(now, DVec2::ZERO);
                }
            }),
            ClientStep::Press(key) if key == ClientStep::JUMP => {
                harness.act(client, |session, now| session.jump(now))
            }
            ClientStep::Press(key) => harness.client_mut(client).press(&key),
            ClientStep::Leave => harness.leave(client),
            ClientStep::View => return Ok(self.view(client)),
            ClientStep::Sees(id) => {
                let frame = (self.options.frame)(harness.scene(client));
                let seen = frame["players"]
                    .as_array()
                    .and_then(|players| players.iter().find(|player| player["id"] == id));
                return seen
                    .cloned()
                    .ok_or_else(|| format!("player {id} is not in this client's view"));
            }
            ClientStep::Watch(seconds) => return Ok(self.watch(client, seconds)),
        }
        self.harness.settle();
        Ok(Json::Null)
    }

    fn frame(&mut self, client: ClientId) -> Json {
        let mut frame = (self.options.frame)(self.harness.scene(client));
        ["serverTime", "players", "npcs", "props", "ropes", "cloths"]
            .into_iter()
            .map(|field| (field, frame[field].take()))
            .collect()
    }

    fn watch(&mut self, client: ClientId, seconds: f64) -> Json {
        // Update the scene first, so that earlier effects don't appear in these frames.
        self.harness.scene(client);
        let next = |_| {
            self.harness.advance(1.0 / FRAMES_A_SECOND);
            let mut frame = self.frame(client);
            frame["effects"] = self
                .harness
                .client(client)
                .scene
                .effects()
                .iter()
                .map(self.options.effect)
                .collect();
            frame
        };
        (0..(seconds * FRAMES_A_SECOND).round() as usize)
            .map(next)
            .collect()
    }

    fn view(&mut self, client: ClientId) -> Json {
        let (mut view, simulated) = (self.frame(client), self.harness.client(client));
        let (mut notifications, mut camera) = (Vec::new(), Json::Null);
        for event in &simulated.script_events {
            match event {
                ScriptEvent::Notification(text) => notifications.push(text.clone()),
                ScriptEvent::Camera(set) => {
                    camera = set
                        .map(|set| json!({ "distance": set.distance, "height": set.height }))
                        .into()
                }
                _ => {}
            }
        }
        let events = simulated.events.iter().filter_map(|event| match event {
            Event::Script { name, payload } => Some(json!({ "name": name, "payload": payload })),
            _ => None,
        });
        (view["chat"], view["events"], view["closed"]) = (
            simulated.chat().into(),
            events.collect(),
            simulated.session.closed().into(),
        );
        view["status"] = simulated.join_statuses().into();
        (view["notifications"], view["camera"]) = (notifications.into(), camera);
        view
    }
}
