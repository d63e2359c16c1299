//! What a host does only on a client: players in view, events from the server, keys and the camera.

use std::collections::{BTreeSet, VecDeque};

use whipcord_protocol::{Id, PlayerState, Value};

use super::{Channel, Host, RunId};
use crate::world::StateValue;
use crate::{ClientInput, ForGame, Origin, Scope, Side, ThirdPerson};

/// How many events can wait for a resource that is starting.
const MOST_HELD_EVENTS: usize = 512;
/// Of one tick's notifications, only this many of the last are shown.
const MOST_NOTIFICATIONS: usize = 16;

#[derive(Default)]
pub(crate) struct ClientState {
    pub(crate) own: Id,
    /// The last resource to set it, with what it set.
    pub(crate) camera: Option<(RunId, ThirdPerson)>,
    notifications: VecDeque<String>,
    from_server: VecDeque<(String, String)>,
    /// What the game was last told.
    told: (Option<ThirdPerson>, Vec<String>),
}

impl ClientState {
    pub(crate) fn notify(&mut self, text: &str) {
        self.notifications.push_back(text.to_owned());
        self.notifications
            .drain(..self.notifications.len().saturating_sub(MOST_NOTIFICATIONS));
    }

    pub(super) fn remove_owned_by(&mut self, run: RunId) {
        self.camera.take_if(|(owner, _)| *owner == run);
    }
}

impl Host {
    pub(super) fn take_on_client(&self, input: ClientInput) {
        match input {
            ClientInput::Own(id) => self.client.borrow_mut().own = id,
            ClientInput::Player(id, Some(state)) => self.see(id, *state),
            ClientInput::Player(id, None) => {
                self.world.borrow_mut().players.remove(id);
                self.listeners.borrow_mut().remove_about(id);
            }
            ClientInput::Modules(resource, files) => {
                _ = self.files.borrow_mut().in_memory.insert(resource, files)
            }
            ClientInput::Event(name, payload) => self
                .client
                .borrow_mut()
                .from_server
                .push_back((name, payload)),
            ClientInput::Key(key) => {
                _ = self.dispatch(&Channel::Key(key.to_lowercase()), &[], None)
            }
        }
    }

    fn see(&self, id: Id, mut state: PlayerState) {
        let world = &mut *self.world.borrow_mut();
        if world.players.get(id).is_none() {
            world.add_player(id, 0, String::new(), Origin::default(), state.placement);
        }
        let Some(player) = world.players.get_mut(id) else {
            return;
        };
        let held = |(key, json)| {
            (
                key,
                StateValue {
                    json,
                    scope: Scope::Broadcast,
                    owner: 0,
                },
            )
        };
        let old = std::mem::replace(
            &mut player.values,
            std::mem::take(&mut state.values)
                .into_iter()
                .map(held)
                .collect(),
        );
        (player.state, player.has_body, player.ready) = (state, true, true);
        for key in old
            .keys()
            .chain(player.values.keys())
            .collect::<BTreeSet<_>>()
        {
            let [before, now] =
                [&old, &player.values].map(|values| values.get(key).map(|held| held.json.as_str()));
            if before != now {
                self.state_changed(id, key, now, before);
            }
        }
    }

    /// Raises the next event from the server, and says whether there was one. While resources start, one that nobody
    /// listens for waits; the others don't, since a `resourceStart` handler may be waiting for one.
    pub(super) fn deliver_from_server(&self) -> bool {
        let next = {
            let waiting = &mut self.client.borrow_mut().from_server;
            let may_wait =
                !waiting.is_empty() && waiting.len() <= MOST_HELD_EVENTS && self.is_busy();
            let is_due = |(name, _): &(String, _)| {
                !may_wait || self.listener_count(&Channel::shared(name.clone())) > 0
            };
            waiting
                .iter()
                .position(is_due)
                .and_then(|index| waiting.remove(index))
        };
        let Some((name, payload)) = next else {
            return false;
        };
        self.dispatch(
            &Channel::shared(name),
            &[Value::from_json_text(&payload).unwrap_or_default()],
            None,
        );
        self.settle();
        true
    }

    pub(super) fn take_for_game(&self) -> Vec<ForGame> {
        if self.mode.side != Side::Client {
            return Vec::new();
        }
        let client = &mut *self.client.borrow_mut();
        let (camera, keys) = (
            client.camera.map(|(_, camera)| camera),
            self.listeners.borrow().keys(),
        );
        let told = std::mem::replace(&mut client.told, (camera, keys.clone()));
        let changed = [
            (told.0 != camera, ForGame::Camera(camera)),
            (told.1 != keys, ForGame::Keys(keys)),
        ];
        let changed = changed
            .into_iter()
            .filter_map(|(differs, news)| differs.then_some(news));
        changed
            .chain(client.notifications.drain(..).map(ForGame::Notification))
            .collect()
    }
}
