//! Performs the steps that a test asks for.

use glam::{DVec2, DVec3};
use serde_json::{Value as Json, json};
use whipcord_client_sync::Event;
use whipcord_client_sync::Replica;
use whipcord_client_sync::scripts::PlayerInput;
use whipcord_client_sync::scripts::ScriptEvent;
use whipcord_entities::presentation::{Cue, CueKind, Item};
use whipcord_entities::text::quote;
use whipcord_protocol::{Hello, ToServer};
use whipcord_scripting_boundary::TestAction;
use whipcord_scripting_boundary::{ClientStep, Command, TestLink, TestStep};

use super::run::Run;
use crate::hearing::{Heard, has_sounding_animation};
use crate::{ClientId, LinkConditions};

const FRAMES_A_SECOND: f64 = 60.0;
/// For how much of a wait ropes are simulated, and animations are heard.
const SIMULATED_SECONDS: f64 = 15.0;

fn needs_scene(replica: &Replica, now: f64) -> bool {
    replica.entities().any(|(_, entity)| entity.rope.is_some())
        || has_sounding_animation(replica, now)
}

impl Run<'_> {
    /// Performs a step. Returns its answer, or the message to reject its promise with.
    pub(super) fn perform(&mut self, step: TestStep) -> Result<Json, String> {
        let answer = self.take_step(step);
        self.run_scenes();
        answer
    }

    /// Updates the scenes that can't be left until they are looked at.
    fn run_scenes(&mut self) {
        for &client in &self.clients {
            let replica = self.harness.client(client).session.replica();
            if replica.is_some_and(|replica| needs_scene(replica, self.harness.now())) {
                self.harness.scene(client);
            }
        }
    }

    fn take_step(&mut self, step: TestStep) -> Result<Json, String> {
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
    /// to come to rest, and sounds would be missed. So scenes are run toward the end of a wait.
    fn advance(&mut self, seconds: f64) {
        let end = self.harness.now() + seconds;
        self.harness.advance((seconds - SIMULATED_SECONDS).max(0.0));
        while self.harness.now() < end - 1e-9 {
            self.harness.advance((end - self.harness.now()).min(0.5));
            self.run_scenes();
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
            ClientStep::Press(key) => self.press(client, key)?,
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

    fn press(&mut self, client: ClientId, key: String) -> Result<(), String> {
        let (now, simulated) = (self.harness.now(), self.harness.client_mut(client));
        let inputs = match TestAction::of_press(&key) {
            Some(TestAction::Key { name, is_down }) => vec![PlayerInput::Key(name, is_down)],
            Some(TestAction::Choose { menu, index }) => {
                let replica = simulated.replica();
                let is_it =
                    |item: &Item| matches!(item, Item::Widget(widget) if widget.name == menu);
                let found = replica
                    .items()
                    .filter(|(_, item)| is_it(item))
                    .filter_map(|(id, _)| Some((id, replica.menu(id)?)))
                    .next_back();
                let (id, shown) =
                    found.ok_or_else(|| format!("this client shows no menu {}", quote(&menu)))?;
                if index as usize >= shown.items.len() {
                    return Err(format!(
                        "the menu {} has the items 0 to {}, not {index}",
                        quote(&menu),
                        shown.items.len() - 1
                    ));
                }
                vec![PlayerInput::Choice(id, index)]
            }
            _ => vec![
                PlayerInput::Key(key.clone(), true),
                PlayerInput::Key(key, false),
            ],
        };
        inputs
            .into_iter()
            .for_each(|input| simulated.give(input, now));
        Ok(())
    }

    fn frame(&mut self, client: ClientId) -> Json {
        let mut frame = (self.options.frame)(self.harness.scene(client));
        if let Some(fields) = frame.as_object_mut() {
            fields.retain(|name, _| !["type", "wallTime", "self"].contains(&name.as_str()));
        }
        frame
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
        let sounds = simulated.sounds().map(|Heard { sound, position, is_loop }| {
            json!({ "name": sound.name, "position": position, "volume": sound.volume, "pitch": sound.pitch, "loop": is_loop })
        });
        let (mut bursts, mut banners) = (Vec::new(), Vec::new());
        for event in &simulated.events {
            match event {
                Event::Cue(Cue {
                    kind: CueKind::Burst(particles, spot),
                    ..
                }) => bursts.push(json!({ "name": particles.name, "position": spot.position })),
                Event::Cue(Cue {
                    kind: CueKind::Banner(text, _),
                    ..
                }) => banners.push(text.as_str()),
                _ => {}
            }
        }
        (view["sounds"], view["bursts"], view["banners"]) =
            (sounds.collect(), bursts.into(), banners.into());
        view["status"] = simulated.join_statuses().into();
        (view["notifications"], view["camera"]) = (notifications.into(), camera);
        view
    }
}
