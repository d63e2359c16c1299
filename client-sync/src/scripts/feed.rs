//! Prepares the input of a client's scripts. It does no I/O and reads no clock.

use std::collections::{BTreeMap, VecDeque};
use std::io;

use serde_json::json;
use whipcord_protocol::{ClientSide, FileEntry, OnError, ResourceListing, ToServer};
use whipcord_resources::{
    Edition, ErrorBehavior, JsEngine, Language, LoadedResource, ModuleFiles, Resource, Scripts,
    Settings,
};
use whipcord_scripting_boundary::{
    Batch, Change, ClientInput, Command, ForGame, Input, Level, LogLine, Setup, Tick,
};

use super::ScriptEvent;
use super::players::{ToldPlayers, shown_movement};
use super::props::ToldProps;
use crate::{Event, OwnMovement, Replica};

/// How many events are held while scripts are downloaded. Beyond that, the oldest go to the scripts
/// that are already running.
const MOST_HELD_EVENTS: usize = 512;
/// How many inputs wait for scripts that are busy, before events and keys are dropped.
const MOST_INPUTS: usize = 8192;
/// How many bytes of a resource's scripts and JSON files are kept for `require`. The entry scripts
/// are loaded first, and then the smallest files.
const MOST_MODULE_BYTES: u64 = 32 << 20;
/// A script can reach props only through one of these.
const NAMES_OF_PROPS: [&str; 3] = ["World", "Prop", "LocalNpc"];
const TICK_SECONDS: f64 = 1.0 / 60.0;

/// Turns a client's events into [`Tick`]s for its scripts, and the resulting [`Batch`]es into
/// requests for the game and messages for the server. [`ClientScripts`](super::ClientScripts)
/// drives it with a process, and a test can drive it in virtual time.
#[derive(Debug, Default)]
pub struct ScriptFeed {
    /// The resources that the scripts have been asked to run, in order, each with the server's run
    /// number.
    running: Vec<(u64, LoadedResource, ModuleFiles)>,
    /// Each listed resource's edition number and engine, keyed by its run number.
    runtimes: BTreeMap<u64, (u32, String)>,
    /// The events that wait while the files of changed resources are downloaded.
    held: Option<VecDeque<Input>>,
    has_files: bool,
    players: ToldPlayers,
    props: ToldProps,
    surroundings: super::surroundings::ToldSurroundings,
    /// Whether the scripts have the present list of the resources' files.
    has_file_list: bool,
    pub(super) camera: Option<super::CameraPose>,
    /// Whether a script may ask about props. A level is too costly to give to those that don't.
    needs_props: bool,
    inputs: Vec<Input>,
    local: super::local::LocalChanges,
    is_working: bool,
    wake_at: Option<f64>,
    next_tick: f64,
}

fn with_scripts(replica: &Replica) -> impl Iterator<Item = (&ResourceListing, &ClientSide)> {
    replica
        .resources()
        .iter()
        .filter_map(|listing| Some((listing, listing.client.as_ref()?)))
}

pub(super) fn language_of(side: &ClientSide) -> Language {
    if side.is_lua {
        Language::Lua
    } else {
        Language::JavaScript
    }
}

impl ScriptFeed {
    /// Returns the setup for a host of client scripts. It uses the default limits, not the
    /// server's. Give it the skeleton from the server's welcome.
    pub fn setup(seed: [u8; 32], unix_epoch: f64) -> Setup {
        Setup {
            settings: Settings::default(),
            skeleton: None,
            catalog: None,
            seed,
            unix_epoch,
            last_id: 0,
        }
    }

    /// Whether any resource has client scripts, so that a host is needed.
    pub fn has_scripts(&self) -> bool {
        !self.running.is_empty()
    }

    /// The names of the resources that the scripts have been asked to run.
    pub(super) fn names(&self) -> Vec<String> {
        let resources = self.running.iter();
        resources
            .map(|(_, resource, _)| resource.name.clone())
            .collect()
    }

    /// Handles one of the client's events.
    pub fn hear(&mut self, event: &Event, replica: &Replica) {
        match event {
            Event::Resources => {
                (self.has_files, self.has_file_list) = (false, false);
                self.runtimes = with_scripts(replica)
                    .filter_map(|(listing, _)| {
                        let engine = replica.engine_of(&listing.name)?.to_owned();
                        Some((listing.run, (replica.edition_of(&listing.name)?, engine)))
                    })
                    .collect();
                if !with_scripts(replica)
                    .map(|(listing, _)| listing.run)
                    .eq(self.running.iter().map(|run| run.0))
                {
                    self.held.get_or_insert_default();
                }
            }
            Event::FilesReady | Event::FilesMissing(_) => self.has_files = true,
            Event::Script { name, payload } => self.raise(name, payload),
            Event::Chat(line) => {
                let message =
                    json!({ "author": line.author, "text": line.text, "color": line.color });
                self.raise("chatMessage", &message);
            }
            _ => {}
        }
    }

    fn raise(&mut self, name: &str, payload: &serde_json::Value) {
        let input = Input::Client(ClientInput::Event(name.into(), payload.to_string()));
        let Some(held) = &mut self.held else {
            return self.offer(input);
        };
        held.push_back(input);
        if held.len() > MOST_HELD_EVENTS
            && let Some(oldest) = held.pop_front()
        {
            self.offer(oldest);
        }
    }

    /// Tells the scripts that a key went down and up again.
    pub fn press(&mut self, key: &str) {
        self.offer(Input::Client(ClientInput::Key(key.to_owned())));
        self.offer(Input::Client(ClientInput::KeyUp(key.to_owned())));
    }

    pub(super) fn offer(&mut self, input: Input) {
        if self.has_scripts() && self.inputs.len() < MOST_INPUTS {
            self.inputs.push(input);
        }
    }

    /// Returns the resources to pass to [`load`](Self::load), once the list has changed and their
    /// files have arrived.
    pub fn due(&self, replica: &Replica) -> Option<Vec<ResourceListing>> {
        let is_due =
            self.held.is_some() && self.has_files && replica.entity(replica.welcome().id).is_some();
        is_due.then(|| {
            with_scripts(replica)
                .map(|(listing, _)| listing.clone())
                .collect()
        })
    }

    /// Stops and starts resources to match the list from [`due`](Self::due). Returns a log line for
    /// each resource that can't start.
    pub fn load(
        &mut self,
        listings: &[ResourceListing],
        read: impl Fn(&ResourceListing, &FileEntry) -> io::Result<Vec<u8>>,
    ) -> Vec<LogLine> {
        let gone = self.running.extract_if(.., |(run, ..)| {
            listings.iter().all(|listing| listing.run != *run)
        });
        for (_, resource, _) in gone.collect::<Vec<_>>().into_iter().rev() {
            let forget = Input::Client(ClientInput::Modules(
                resource.name.clone(),
                ModuleFiles::default(),
            ));
            self.inputs.extend([
                Input::Command(Command::Stop(resource.resource.name)),
                forget,
            ]);
        }
        let (kept, mut problems) = (self.running.len(), Vec::new());
        for listing in listings {
            if self.running.iter().all(|(run, ..)| *run != listing.run) {
                match assemble(listing, self.runtimes.get(&listing.run), &read) {
                    Ok((resource, modules)) => self.running.push((listing.run, resource, modules)),
                    Err(cause) => problems.push(LogLine {
                        level: Level::Error,
                        resource: Some(listing.name.clone()),
                        text: format!(
                            "its client scripts can't start: {}",
                            whipcord_entities::text::escape_controls(&cause)
                        ),
                    }),
                }
            }
        }
        let new = self.running[kept..]
            .iter()
            .map(|(_, resource, _)| resource.name.clone())
            .collect();
        self.needs_props |= self.running[kept..].iter().any(|(.., modules)| {
            let mut scripts = modules.scripts();
            scripts.any(|script| {
                NAMES_OF_PROPS
                    .iter()
                    .any(|name| script.source.contains(name))
            })
        });
        self.start(new);
        self.held
            .take()
            .into_iter()
            .flatten()
            .for_each(|input| self.offer(input));
        problems
    }

    fn start(&mut self, names: Vec<String>) {
        if names.is_empty() {
            return;
        }
        for (_, resource, modules) in self
            .running
            .iter()
            .filter(|(_, resource, _)| names.contains(&resource.name))
        {
            self.inputs.push(Input::Client(ClientInput::Modules(
                resource.name.clone(),
                modules.clone(),
            )));
        }
        let resources = self
            .running
            .iter()
            .map(|(_, resource, _)| resource.clone())
            .collect();
        self.inputs.extend([
            Input::Resources(resources),
            Input::Command(Command::Start(names)),
        ]);
    }

    /// Resets the feed for a new script host, and starts only the `survivors` on it.
    pub fn restart(&mut self, survivors: Vec<String>) {
        (self.players, self.inputs, self.is_working, self.wake_at) = Default::default();
        (self.props, self.surroundings, self.has_file_list) = Default::default();
        self.local.clear();
        self.start(survivors);
    }

    /// The server time at which [`next_tick`](Self::next_tick) has work if nothing else happens.
    pub fn wake_at(&self) -> Option<f64> {
        self.wake_at
            .filter(|_| !self.is_working)
            .map(|due| due.max(self.next_tick))
    }

    /// The next tick, if the scripts are free and have anything to do at the server time `now`.
    pub fn next_tick(&mut self, now: f64, replica: &Replica, own: &OwnMovement) -> Option<Tick> {
        if self.is_working || (!self.has_scripts() && self.inputs.is_empty()) {
            return None;
        }
        let mut changes = self.players.update(replica, own, now);
        changes.extend(self.surroundings.update(replica));
        if !std::mem::replace(&mut self.has_file_list, true) {
            let paths = |listing: &ResourceListing| {
                listing.files.iter().map(|file| file.path.clone()).collect()
            };
            changes.push(ClientInput::Files(
                replica
                    .resources()
                    .iter()
                    .map(|listing| (listing.name.clone(), paths(listing)))
                    .collect(),
            ));
        }
        let mut inputs = Vec::from_iter(changes.into_iter().map(Input::Client));
        inputs.append(&mut self.inputs);
        // What the scripts have put on a prop must go with it.
        let has_orphan = self
            .local
            .holders()
            .any(|id| self.props.is_stale(id, replica));
        if inputs.is_empty() && !has_orphan && self.wake_at().is_none_or(|due| due > now) {
            return None;
        }
        // Props that move would otherwise keep the scripts awake.
        if self.needs_props {
            inputs.splice(
                ..0,
                self.props.update(replica).into_iter().map(Input::Client),
            );
        }
        let mut tick = Tick::new(now, inputs);
        tick.camera = self.camera;
        tick.lacks_floor = !replica.solids().has_floor();
        for (id, entity) in super::players::characters(replica) {
            let shown = entity
                .place
                .streamed()
                .zip(shown_movement(replica, own, id, now));
            tick.moves
                .extend(shown.map(|(placement, movement)| (id, placement.epoch, movement)));
        }
        (self.is_working, self.next_tick) = (true, now + TICK_SECONDS);
        Some(tick)
    }

    /// Applies the result of the last tick. Returns the events for the game and the messages for
    /// the server.
    pub fn apply_batch(&mut self, batch: Batch) -> (Vec<ScriptEvent>, Vec<ToServer>) {
        (self.is_working, self.wake_at) = (false, batch.wake_at);
        let events = batch.for_game.into_iter().map(|news| match news {
            ForGame::Notification(text) => ScriptEvent::Notification(text),
            ForGame::Camera(camera) => ScriptEvent::Camera(camera),
            ForGame::Keys(keys) => ScriptEvent::Keys(keys),
        });
        let messages = batch.changes.into_iter().filter_map(|change| match change {
            Change::Event(_, name, payload) => Some(ToServer::Event(name, payload)),
            Change::Chat(_, line) => Some(ToServer::Chat(line.text)),
            other => {
                self.local.note(other);
                None
            }
        });
        let messages = messages.collect();
        self.local.note_moves(batch.moves);
        let labels = batch.key_labels.map(ScriptEvent::KeyLabels);
        (events.chain(labels).collect(), messages)
    }

    /// Takes what the scripts have changed for this client alone. Give each to
    /// [`Session::apply_local`](crate::Session::apply_local).
    pub fn take_local(&mut self) -> Vec<whipcord_client_sync_core::LocalChange> {
        self.local.take()
    }
}

/// Builds the resource that a script host runs. The client scripts go in its `server` field.
fn assemble(
    listing: &ResourceListing,
    runtime: Option<&(u32, String)>,
    read: impl Fn(&ResourceListing, &FileEntry) -> io::Result<Vec<u8>>,
) -> Result<(LoadedResource, ModuleFiles), String> {
    let (edition, engine) = runtime.map_or((1, JsEngine::Boa.name()), |(edition, engine)| {
        (*edition, engine)
    });
    let engine = JsEngine::from_name(engine).ok_or_else(|| {
        format!(
            "they are written for the engine {}, which needs a newer client",
            whipcord_entities::text::quote(engine)
        )
    })?;
    let too_new = || format!("they are written for edition {edition}, which needs a newer client");
    let edition = Edition::from_number(edition).ok_or_else(too_new)?;
    let side = listing.client.as_ref().ok_or("it has none")?;
    let is_script = |file: &FileEntry| side.scripts.contains(&file.path);
    let mut files: Vec<_> = listing
        .files
        .iter()
        .filter(|file| ModuleFiles::could_load(&file.path) || is_script(file))
        .collect();
    files.sort_by_cached_key(|file| (!is_script(file), file.path.ends_with(".map"), file.size));
    let (mut modules, mut bytes) = (ModuleFiles::default(), 0_u64);
    for file in files {
        bytes = bytes.saturating_add(file.size);
        if bytes > MOST_MODULE_BYTES {
            break;
        }
        let content = read(listing, file).map_err(|error| error.to_string())?;
        // A module that isn't text is left out. Only requiring it fails, so the resource can still
        // start.
        modules.insert(&file.path, &content).or_else(|problem| {
            if is_script(file) {
                Err(problem.to_string())
            } else {
                Ok(())
            }
        })?;
    }
    let script = |path: &String| {
        modules
            .get(path)
            .cloned()
            .ok_or_else(|| format!("{path} is missing or too large"))
    };
    let resource = Resource {
        name: listing.name.clone(),
        dir: Default::default(),
        autostart: true,
        server: Some(Scripts {
            language: language_of(side),
            files: side.scripts.iter().map(script).collect::<Result<_, _>>()?,
        }),
        client: None,
        exports: side.exports.clone(),
        requires: Vec::new(),
        error_behavior: match side.on_error {
            OnError::Stop => ErrorBehavior::Stop,
            OnError::Restart => ErrorBehavior::Restart,
            OnError::Continue => ErrorBehavior::Continue,
        },
        client_files: Vec::new(),
    };
    Ok((
        LoadedResource::new(resource, edition).with_engine(engine),
        modules,
    ))
}
