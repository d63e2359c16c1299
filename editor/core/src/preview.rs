//! Takes the page's messages, and makes its frames. `viewer/page/src/editor/preview.ts` is the other side.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use whipcord_entities::{Entity, Id, ranges};
use whipcord_motion::rig::GaitRole;
use whipcord_motion::{Animation, Definition, DefinitionId, Key, Poser, Skeleton};
use whipcord_protocol::ToClient;
use whipcord_scripting_values::read::physical_prop_value;
use whipcord_studio_edits::{animation_json, rows};
use whipcord_viewer_core::{Feeds, FrameEncoder, Models, Panel, Picture};

use crate::client::{Client, Loader};
use crate::document::Document;
use crate::guides::Guides;
use crate::playhead::{Transport, swing_test};
use crate::stage::{Moment, Stage};

/// The channel of the page's commands.
pub const JSON: u32 = 0;
/// The channel of a stage, as the studio makes it.
pub const STAGE: u32 = 1;
/// The channel of a file that a frame has asked for: its path, a line feed, and its bytes.
pub const FILE: u32 = 4;
/// The channel of the JSON that answers every message.
pub const REPLY: u32 = 2;
/// The channel of a frame, in the form that a player's page gets.
pub const FRAME: u32 = 5;
/// The channel of a panic's message.
pub const PANIC: u32 = 6;

/// After a longer wait, as when the page was hidden, the simulation goes on from where it was.
const LONGEST_STEP: f64 = 0.25;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Command {
    /// The project and its animation, as they are on disk.
    Document {
        project: Json,
        animation: Json,
    },
    /// Shows what a tool would do, until the next draft. Without a tool, it shows the document again.
    Draft {
        tool: Option<String>,
        #[serde(default)]
        arguments: Json,
    },
    /// Moves the playhead. A speed of 0 pauses.
    Seek {
        time: f64,
        speed: f64,
    },
    Frame(Options),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    /// How much time has passed since the last frame.
    seconds: f64,
    /// Leaves a model's idle clip out, so that its joints stay under the pointer.
    holds_still: bool,
    /// Plays the swing test in place of the animation.
    swings: bool,
    /// The rope whose end the swing test shakes.
    shakes: Option<String>,
}

/// What one page shows.
pub struct Preview {
    document: Document,
    draft: Option<Document>,
    stage: Stage,
    /// When the stage was loaded.
    staged_at: f64,
    /// The stage's entities, as the client was last told of them.
    entities: BTreeMap<Id, Entity>,
    /// The character as the stage has it, with its idle clip and any clip that is being browsed.
    staged_character: Entity,
    /// The animation that the client has, and its id.
    defined: Option<(DefinitionId, Animation)>,
    has_new_trail: bool,
    transport: Transport,
    now: f64,
    client: Client,
    loader: Loader,
    poser: Poser,
    models: Models,
    feeds: Feeds,
    frames: FrameEncoder,
}

impl Default for Preview {
    fn default() -> Self {
        Self {
            document: Document::default(),
            draft: None,
            stage: Stage::default(),
            staged_at: 0.0,
            entities: BTreeMap::new(),
            staged_character: Entity::default(),
            defined: None,
            has_new_trail: true,
            transport: Transport::default(),
            now: 0.0,
            client: Client::new(0.0),
            loader: Loader::default(),
            poser: Poser::new(Skeleton::humanoid()),
            models: Models::default(),
            feeds: Feeds::default(),
            frames: FrameEncoder::default(),
        }
    }
}

/// Splits bytes at their first line feed.
fn first_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    let end = bytes.iter().position(|&byte| byte == b'\n');
    end.map_or((bytes, &[]), |end| (&bytes[..end], &bytes[end + 1..]))
}

impl Preview {
    /// Handles one message. The last thing that it sends is a [`REPLY`], which has `error` if it failed.
    pub fn handle(&mut self, channel: u32, bytes: &[u8], send: &mut dyn FnMut(u32, &[u8])) {
        let reply = match channel {
            STAGE => self.load(bytes),
            FILE => {
                let (path, content) = first_line(bytes);
                self.loader
                    .add_file(String::from_utf8_lossy(path).into(), content.into());
                Ok(json!({}))
            }
            _ => serde_json::from_slice(bytes)
                .map_err(|error| error.to_string())
                .and_then(|command| self.apply(command, send)),
        };
        let reply = reply.unwrap_or_else(|error| json!({ "error": error }));
        send(REPLY, reply.to_string().as_bytes());
    }

    fn load(&mut self, bytes: &[u8]) -> Result<Json, String> {
        let (header, messages) = first_line(bytes);
        self.stage = serde_json::from_slice(header).map_err(|error| error.to_string())?;
        (self.client, self.defined, self.staged_at) = (Client::new(self.now), None, self.now);
        self.client.load(messages, &mut self.models);
        self.loader.begin_stage();
        self.frames.forget_world();
        let replica = self.client.session.replica();
        let entities = replica.iter().flat_map(|replica| replica.entities());
        self.entities = entities.map(|(id, entity)| (id, entity.clone())).collect();
        let character = self.stage.character().and_then(|id| self.entities.get(&id));
        self.staged_character = character.cloned().unwrap_or_default();
        Ok(json!({ "ids": self.stage.ids, "problems": self.stage.problems }))
    }

    fn apply(
        &mut self,
        command: Command,
        send: &mut dyn FnMut(u32, &[u8]),
    ) -> Result<Json, String> {
        match command {
            Command::Document { project, animation } => {
                self.document =
                    Document::read(project, animation).map_err(|error| error.to_string())?;
                Ok(json!({ "rows": rows(&self.document.animation) }))
            }
            Command::Draft { tool, arguments } => {
                // If a drag goes somewhere that the tool refuses, the last draft stays.
                let draft = tool.map(|tool| {
                    self.document
                        .drafted(&tool, arguments, self.poser.skeleton())
                });
                self.draft = draft.transpose().map_err(|error| error.to_string())?;
                let Document { project, animation } = self.shown();
                let key = key_json(animation, self.transport.time(self.now));
                Ok(json!({ "project": project.json(), "key": key }))
            }
            Command::Seek { time, speed } => {
                let (time, speed) = (
                    time.clamp(0.0, ranges::CLIP_TIME.max),
                    speed.clamp(0.0, ranges::SPEED.max),
                );
                self.transport.seek(self.now, time, speed);
                Ok(json!({}))
            }
            Command::Frame(options) => self.frame(&options, send),
        }
    }

    fn shown(&self) -> &Document {
        self.draft.as_ref().unwrap_or(&self.document)
    }

    /// Gives the client an animation, unless it has it already. Returns its id, and the one that it replaces.
    fn define(&mut self, animation: &Animation) -> (DefinitionId, Option<DefinitionId>) {
        let old = match &self.defined {
            Some((id, known)) if known == animation => return (*id, None),
            known => known.as_ref().map(|(id, _)| *id),
        };
        // The stage's ids are hashes, which small numbers won't meet.
        let id = DefinitionId(old.map_or(1, |old| old.0 + 1));
        self.client.send(&ToClient::Define(
            id,
            Definition::single("", animation.clone()),
        ));
        (self.defined, self.has_new_trail) = (Some((id, animation.clone())), true);
        (id, old)
    }

    /// Tells the client what has changed, as a server would. Returns the playhead's time and the length of what plays.
    fn direct(&mut self, options: &Options) -> (f64, f64) {
        let Document { project, animation } = self.shown().clone();
        let held = project.character.holds;
        let swing = held
            .filter(|_| options.swings)
            .map(|prop| swing_test(prop.hand));
        let played = swing.as_ref().unwrap_or(&animation);
        let (mut id, replaced) = self.define(played);
        let (mut length, mut looped) = (played.length(), played.looped);
        if let Some((clip, replica)) = self
            .staged_character
            .animation()
            .actions
            .last()
            .zip(self.client.session.replica())
        {
            let moment = clip.playing.moment(replica.library(), self.now);
            (id, length, looped) = (
                clip.playing.definition.unwrap_or(id),
                moment.map_or(0.0, |own| own.length),
                true,
            );
        }
        let time = self.transport.advance(self.now, length, looped);
        let mut transport = self.transport;
        if swing.is_some() {
            transport = Transport::default();
            transport.seek(0.0, 0.0, 1.0);
        }

        let mut wanted = self.entities.clone();
        let moment = Moment {
            seconds: self.now - self.staged_at,
            mesh: animation.mesh_at(time),
            shaken: options.shakes.as_deref(),
        };
        self.stage.arrange(&project, &moment, &mut wanted);
        if let Some(character) = self.stage.character().and_then(|id| wanted.get_mut(&id)) {
            let before = std::mem::replace(character, self.staged_character.clone());
            let state = character.animation_mut();
            (state.held, state.actions) = (held, vec![transport.action(id, looped)]);
            if let Some(rigged) = character
                .appearance_mut()
                .model
                .as_mut()
                .filter(|_| options.holds_still)
            {
                rigged.model.gait[GaitRole::Idle as usize] = None;
            }
            self.has_new_trail |=
                (held, character.appearance()) != (before.animation().held, before.appearance());
        }
        for (id, entity) in &wanted {
            self.client.update(*id, &self.entities[id], entity);
        }
        self.entities = wanted;
        if let Some(old) = replaced {
            self.client.send(&ToClient::Forget(old));
        }
        if self.client.scene.wind() != project.wind {
            self.client.send(&ToClient::Wind(project.wind));
        }
        (time, length)
    }

    fn frame(
        &mut self,
        options: &Options,
        send: &mut dyn FnMut(u32, &[u8]),
    ) -> Result<Json, String> {
        self.now += options.seconds.clamp(0.0, LONGEST_STEP);
        let (time, length) = self.direct(options);
        let wanted = self.loader.update(&mut self.client);
        self.client.advance(self.now);
        if let Some(reason) = self.client.session.closed() {
            return Err(reason.into());
        }
        self.feeds.set_time(self.now);
        if self.transport.is_playing() || options.swings {
            self.feeds.add_effects(&self.client.scene);
        }
        let picture = Picture::of_scene(&self.client.scene, &self.models);
        send(
            FRAME,
            &self
                .frames
                .encode(&Panel::default(), &self.feeds, Some(&picture)),
        );

        let animation = &self.draft.as_ref().unwrap_or(&self.document).animation;
        let character = self.stage.character();
        let holding = character.and_then(|id| self.client.scene.character(id)?.body.holding);
        let mut reply = json!({
            "time": time,
            "length": length,
            "wanted": wanted,
            "key": key_json(animation, time),
            "holds": holding.and_then(|own| physical_prop_value(&own.prop).to_json().ok()),
            "ghosts": [],
        });
        let entity = character.and_then(|id| self.client.entity(id));
        if let Some((character, replica)) = entity.zip(self.client.session.replica()) {
            let mut guides = Guides {
                poser: &mut self.poser,
                library: replica.library(),
                character: character.clone(),
            };
            let shows_keys =
                self.staged_character.animation().actions.is_empty() && !options.swings;
            if shows_keys && !self.transport.is_playing() {
                reply["ghosts"] = guides.ghosts(animation, time);
            }
            if std::mem::take(&mut self.has_new_trail) {
                reply["trail"] = guides.trail(length);
            }
        }
        Ok(reply)
    }
}

/// The pose, the prop and the mesh as they are at a time.
fn key_json(animation: &Animation, time: f64) -> Json {
    let key = Key {
        time: 0.0,
        ..animation.key_at(time)
    };
    animation_json(&Animation::new(vec![key]))["keys"][0].take()
}
