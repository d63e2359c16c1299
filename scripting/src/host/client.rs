//! What a host does only on a client: players in view, events from the server, keys and the camera.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use whipcord_entities::text::is_control;
use whipcord_entities::{Entity, Id};
use whipcord_motion::{Playable, Transform};

use whipcord_scripting_boundary::{ClientInput, ForGame, Origin, Scope, Side, ThirdPerson};
use whipcord_scripting_values::Value;

use super::{Channel, Host};
use crate::run_id::RunId;
use crate::world::{StateValue, World};

/// How many events can wait for a resource that is starting.
const MAX_HELD_EVENTS: usize = 512;
/// Of one tick's notifications, only this many of the last are shown.
const MAX_NOTIFICATIONS: usize = 16;

#[derive(Default)]
pub(crate) struct ClientState {
    own_id: Cell<Id>,
    server_version: RefCell<Option<String>>,
    /// The last resource to set the camera, with what it set.
    camera: Cell<Option<(RunId, ThirdPerson)>>,
    notifications: RefCell<VecDeque<String>>,
    /// The names and payloads of the server's events that have not been raised yet.
    from_server: RefCell<VecDeque<(String, String)>>,
    /// The camera and the bound keys, as the game was last told.
    told: RefCell<(Option<ThirdPerson>, Vec<String>)>,
    /// What each resource says that its keys do.
    key_labels: RefCell<BTreeMap<(RunId, String), String>>,
    have_labels_changed: Cell<bool>,
}

impl ClientState {
    pub(crate) fn own_id(&self) -> Id {
        self.own_id.get()
    }

    /// The release of the server that the client has joined.
    pub(crate) fn server_version(&self) -> Option<String> {
        self.server_version.borrow().clone()
    }

    pub(crate) fn camera(&self) -> Option<ThirdPerson> {
        self.camera.get().map(|(_, camera)| camera)
    }

    pub(crate) fn set_camera(&self, run: RunId, camera: Option<ThirdPerson>) {
        self.camera.set(camera.map(|camera| (run, camera)));
    }

    pub(crate) fn notify(&self, text: &str) {
        let mut notifications = self.notifications.borrow_mut();
        notifications.push_back(text.to_owned());
        if notifications.len() > MAX_NOTIFICATIONS {
            notifications.pop_front();
        }
    }

    pub(crate) fn label_key(&self, run: RunId, key: &str, label: Option<String>) {
        let (mut labels, entry) = (self.key_labels.borrow_mut(), (run, key.to_owned()));
        let before = match &label {
            Some(label) => labels.insert(entry, label.replace(is_control, " ")),
            None => labels.remove(&entry),
        };
        self.have_labels_changed
            .update(|changed| changed || before != label);
    }

    /// Returns the labels by key, if they have changed since the last call. Where resources label
    /// the same key, the one that started last wins.
    pub(super) fn take_key_labels(&self) -> Option<BTreeMap<String, String>> {
        self.have_labels_changed.take().then(|| {
            let labels = self.key_labels.borrow();
            labels
                .iter()
                .map(|((_, key), label)| (key.clone(), label.clone()))
                .collect()
        })
    }

    pub(super) fn remove_owned_by(&self, run: RunId) {
        let mut labels = self.key_labels.borrow_mut();
        let count = labels.len();
        labels.retain(|(owner, _), _| *owner != run);
        self.have_labels_changed
            .update(|changed| changed || labels.len() < count);
        self.camera
            .update(|camera| camera.filter(|(owner, _)| *owner != run));
    }

    fn add_event(&self, name: String, payload: String) {
        self.from_server.borrow_mut().push_back((name, payload));
    }

    /// Takes the first event from the server that need not wait. If too many wait, none does.
    fn next_event(&self, should_wait: impl Fn(&str) -> bool) -> Option<(String, String)> {
        let mut events = self.from_server.borrow_mut();
        let is_full = events.len() > MAX_HELD_EVENTS;
        let index = events
            .iter()
            .position(|(name, _)| is_full || !should_wait(name))?;
        events.remove(index)
    }

    /// What has changed since the game was last told.
    fn take_for_game(&self, keys: Vec<String>) -> Vec<ForGame> {
        let (camera, mut news) = (self.camera(), Vec::new());
        let (told_camera, told_keys) = self.told.replace((camera, keys.clone()));
        if told_camera != camera {
            news.push(ForGame::Camera(camera));
        }
        if told_keys != keys {
            news.push(ForGame::Keys(keys));
        }
        news.extend(
            self.notifications
                .take()
                .into_iter()
                .map(ForGame::Notification),
        );
        news
    }
}

impl Host {
    pub(super) fn handle_client_input(&self, input: ClientInput) {
        match input {
            ClientInput::Own(id) => self.client.own_id.set(id),
            ClientInput::Entity(id @ whipcord_entities::WORLD_ID, entity) => {
                self.update_state(&mut self.world.borrow_mut(), id, entity.state)
            }
            ClientInput::Entity(id, entity) => self.update_player(id, *entity),
            ClientInput::Gone(id) => {
                let mut world = self.world.borrow_mut();
                world.destroy_attached(id);
                world.characters.remove(id);
                world.player_ids.remove(&id);
                world.shown.animations.remove(&id);
                world.shown.targets.remove(&id);
            }
            ClientInput::Prop(id, mut entity) => {
                let (world, state) = (
                    &mut *self.world.borrow_mut(),
                    std::mem::take(&mut entity.state),
                );
                world.show_prop(id, *entity);
                self.update_state(world, id, state);
            }
            ClientInput::PropShown(id, position, rotation) => {
                let shown = Transform { position, rotation };
                self.world.borrow_mut().show_prop_at(id, shown);
            }
            ClientInput::PropGone(id) => self.world.borrow_mut().hide_prop(id),
            ClientInput::Mesh(id, triangles) => self.world.borrow_mut().show_mesh(id, &triangles),
            ClientInput::Define(id, definition) => {
                let world = &mut *self.world.borrow_mut();
                let playable = Playable::new(&definition, world.poser.skeleton());
                world.shown.library.insert(id, playable);
                world.shown.sources.insert(id, (definition, None));
            }
            ClientInput::Asset(id, asset) => {
                let world = &mut *self.world.borrow_mut();
                world
                    .shown
                    .library
                    .insert(id, Playable::of_asset(&asset, world.poser.skeleton()));
                world
                    .shown
                    .sources
                    .insert(id, (super::models::definition_of(&asset), Some(asset)));
            }
            ClientInput::Forget(id) => {
                let shown = &mut self.world.borrow_mut().shown;
                shown.library.remove(&id);
                shown.sources.remove(&id);
            }
            ClientInput::SharedAnimations(shared) => self.receive_shared(shared),
            ClientInput::ServerVersion(version) => {
                drop(self.client.server_version.replace(Some(version)))
            }
            ClientInput::Modules(resource, files) => self.files.add_in_memory(resource, files),
            ClientInput::Event(name, payload) => self.client.add_event(name, payload),
            ClientInput::Key(key) => self.handle_key(&key, true),
            ClientInput::KeyUp(key) => self.handle_key(&key, false),
            ClientInput::WebEvent(view, name, text) => {
                let payload = Value::from_json_text(&text).unwrap_or_else(|_| text.into());
                self.dispatch(&Channel::Item(view, name), &[payload], None);
            }
            ClientInput::Files(files) => self.media.replace(Some(files)),
            ClientInput::Sky([hour, since, time_scale]) => {
                self.world.borrow_mut().items.shared_sky = whipcord_entities::presentation::Sky {
                    hour,
                    since,
                    time_scale,
                }
            }
            other => debug_assert!(false, "the host has no arm for {other:?}"),
        }
    }

    /// Replaces the scripts' copy of a player.
    fn update_player(&self, id: Id, mut entity: Entity) {
        let world = &mut *self.world.borrow_mut();
        let Some(&placement) = entity.place.streamed() else {
            let place = entity.place.scripted().cloned();
            return world.shown.targets.extend(place.map(|place| (id, place)));
        };
        let animation = std::mem::take(entity.animation_mut());
        entity.animation_mut().held = animation.held;
        world.shown.animations.insert(id, animation);
        if world.characters.get(id).is_none() && entity.is_npc() {
            let mut character = crate::world::Character::default();
            character.npc = Some(Box::default());
            world.characters.insert_as("Npc", id, character);
        } else if world.characters.get(id).is_none() {
            world.add_player(id, 0, String::new(), Origin::default(), placement);
        }
        let Some(player) = world.characters.get_mut(id) else {
            return;
        };
        (player.has_body, player.ready) = (true, true);
        let state = std::mem::take(&mut entity.state);
        // What a script here has played goes on until the server plays something.
        entity.animation_mut().actions =
            std::mem::take(&mut player.record.entity.animation_mut().actions);
        player.record.entity = entity;
        self.update_state(world, id, state);
    }

    /// Replaces an entity's state, and raises an event for each value that has changed.
    fn update_state(&self, world: &mut World, id: Id, state: BTreeMap<String, String>) {
        let Some(record) = world.record_mut(id) else {
            return;
        };
        let value = |(key, json)| {
            (
                key,
                StateValue {
                    json,
                    scope: Scope::Broadcast,
                    owner: 0,
                },
            )
        };
        let old = std::mem::replace(&mut record.values, state.into_iter().map(value).collect());
        for key in old
            .keys()
            .chain(record.values.keys())
            .collect::<BTreeSet<_>>()
        {
            let [before, now] =
                [&old, &record.values].map(|values| values.get(key).map(|held| held.json.as_str()));
            if before != now {
                self.state_changed(id, key, now, before);
            }
        }
    }

    /// Raises the next event from the server, and says whether there was one. While resources
    /// start, one that nobody listens for waits; the others don't, since a `resourceStart` handler
    /// may be waiting for one.
    pub(super) fn deliver_from_server(&self) -> bool {
        let next = self.client.next_event(|name| {
            self.lifecycle.is_busy() && self.listeners.count(&Channel::shared(name.to_owned())) == 0
        });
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
        self.client.take_for_game(self.listeners.keys())
    }
}
