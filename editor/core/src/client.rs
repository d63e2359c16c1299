//! A client's session and scene, with no server but its caller.

use std::collections::HashMap;
use std::io;

use whipcord_client_sync::{Event, LoadedModel, ModelRequest, Outgoing, Scene, Session};
use whipcord_entities::{Entity, Id, PartName, WORLD_ID};
use whipcord_protocol::{Hello, ServerCodec, ToClient, Welcome};
use whipcord_viewer_core::Models;

/// The parts that the editor sets by itself.
const LIVE_PARTS: [PartName; 7] = [
    PartName::Place,
    PartName::Look,
    PartName::Body,
    PartName::Rope,
    PartName::Appearance,
    PartName::Held,
    PartName::Actions,
];

#[derive(Debug)]
pub(crate) struct Client {
    pub session: Session,
    pub scene: Scene,
    codec: ServerCodec,
    now: f64,
}

impl Client {
    /// Starts a session that has been admitted, and has no player of its own.
    pub fn new(now: f64) -> Self {
        let (mut session, mut codec) = (Session::new(Hello::new("editor")), ServerCodec::default());
        for outgoing in session.poll(now) {
            if let Outgoing::Stream(bytes) = outgoing {
                codec.push(&bytes);
            }
        }
        codec
            .next_message()
            .expect("a session starts with a valid hello");
        let mut client = Self {
            session,
            scene: Scene::default(),
            codec,
            now,
        };
        client.send(&ToClient::Welcome(Box::new(Welcome {
            id: WORLD_ID - 1,
            server_name: None,
            send_rate: 20,
            skeleton: None,
        })));
        client.send(&ToClient::Time(now));
        client
    }

    pub fn send(&mut self, message: &ToClient) {
        self.session
            .receive_stream(self.now, &self.codec.encode(message));
    }

    /// Takes a stage's messages.
    pub fn load(&mut self, messages: &[u8], models: &mut Models) {
        self.session.receive_stream(self.now, messages);
        self.session.take_files_wanted();
        self.session.files_loaded();
        if let Some(replica) = self.session.replica() {
            models.apply_event(&Event::FilesReady, replica);
        }
    }

    pub fn entity(&self, id: Id) -> Option<&Entity> {
        self.session.replica()?.entity(id)
    }

    /// Sends the parts in which `new` differs from `old`.
    pub fn update(&mut self, id: Id, old: &Entity, new: &Entity) {
        for name in &LIVE_PARTS {
            if old.part(name) != new.part(name) {
                self.send(&ToClient::Update(id, new.part(name)));
            }
        }
    }

    /// Poses and simulates up to this time.
    pub fn advance(&mut self, now: f64) {
        self.now = now;
        self.session.update(now, &mut self.scene);
    }
}

/// Reads the models that colliders and cloth need, from files that the page fetches.
#[derive(Debug, Default)]
pub(crate) struct Loader {
    waiting: Vec<ModelRequest>,
    /// By path. `None` is a file that the page has been asked for, or could not get.
    files: HashMap<String, Option<Vec<u8>>>,
    /// The models of this stage and of the one before, so that a change of the scene reads none again.
    loaded: [Vec<(ModelRequest, LoadedModel)>; 2],
    has_news: bool,
}

impl Loader {
    pub fn begin_stage(&mut self) {
        let loaded = std::mem::take(&mut self.loaded[0]);
        *self = Self {
            loaded: [Vec::new(), loaded],
            ..Self::default()
        };
    }

    pub fn add_file(&mut self, path: String, bytes: Vec<u8>) {
        self.files.insert(path, Some(bytes));
        self.has_news = true;
    }

    /// Supplies the models whose files are at hand, and returns the files to fetch.
    pub fn update(&mut self, client: &mut Client) -> Vec<String> {
        let (asked, mut lacking) = (client.session.take_models_wanted(), Vec::new());
        if asked.is_empty() && !std::mem::take(&mut self.has_news) {
            return lacking;
        }
        for request in std::mem::take(&mut self.waiting).into_iter().chain(asked) {
            let known = self
                .loaded
                .iter()
                .flatten()
                .find(|(own, _)| own.is_like(&request));
            let model = known.map(|(_, model)| model.clone()).unwrap_or_else(|| {
                request.load(|path| match self.files.get(path) {
                    Some(Some(bytes)) => Ok((bytes.len() as u64, &bytes[..])),
                    unread => {
                        lacking.extend(unread.is_none().then(|| path.to_owned()));
                        Err(io::ErrorKind::NotFound.into())
                    }
                })
            });
            if model.is_sound() {
                self.loaded[0].push((request.clone(), model.clone()));
                client.session.supply_model(client.now, request, model);
            } else {
                self.waiting.push(request);
            }
        }
        lacking.retain(|path| self.files.insert(path.clone(), None).is_none());
        lacking
    }
}
