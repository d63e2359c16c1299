//! Reads the models that colliders and cloth need from the file cache, on a thread of their own.

use std::io;
use std::sync::Arc;

use quinn::Connection;
use tokio::sync::Mutex;
use whipcord_entities::text::model_key;
use whipcord_protocol::ResourceListing;

use crate::files::Cache;
use crate::network::Shared;
use crate::{LoadedModel, ModelRequest};

/// The endings of the files that are of no use to a client that draws nothing.
const NOT_GEOMETRY: [&str; 8] = [
    ".png", ".jpg", ".jpeg", ".webp", ".ktx2", ".dds", ".glb", ".gltf",
];

/// Loads one model at a time. Its clones share what has been loaded.
#[derive(Clone, Debug)]
pub(crate) struct ModelLoader {
    cache: Cache,
    /// Whether it has to download the models too, because its clients fetch no files.
    downloads: bool,
    /// The latest answer for each file, with the listing that it was read from.
    loaded: Arc<Mutex<Vec<(ModelRequest, u64, LoadedModel)>>>,
}

impl ModelLoader {
    pub(crate) fn new(cache: Cache, downloads: bool) -> Self {
        Self {
            cache,
            downloads,
            loaded: Arc::default(),
        }
    }

    /// Answers a session's requests.
    pub(crate) async fn supply(
        self,
        shared: Arc<Shared>,
        connection: Connection,
        requests: Vec<ModelRequest>,
    ) {
        for request in requests {
            let mut loaded = self.loaded.lock().await;
            let Some((secret, listing)) = listing(&shared, &request) else {
                return;
            };
            let run = listing.run;
            let known = loaded.iter().find(|(known, known_run, model)| {
                known.is_like(&request) && (model.is_sound() || *known_run == run)
            });
            let model = match known {
                Some((.., model)) => model.clone(),
                None => {
                    let Some(model) = self.load(&connection, secret, listing, &request).await
                    else {
                        return;
                    };
                    let file = request.file();
                    loaded.retain(|(old, ..)| {
                        (&old.file().resource, &old.file().path) != (&file.resource, &file.path)
                    });
                    // A client that fetches its own files may have them after its next download.
                    if model.is_sound() || self.downloads {
                        loaded.push((request.clone(), run, model.clone()));
                    }
                    model
                }
            };
            shared.session().supply_model(shared.now(), request, model);
            shared.wake.notify_one();
        }
    }

    /// Returns `None` if the connection or the runtime has ended.
    async fn load(
        &self,
        connection: &Connection,
        secret: [u8; 32],
        mut listing: ResourceListing,
        request: &ModelRequest,
    ) -> Option<LoadedModel> {
        if self.downloads {
            let own = model_key(&request.file().path);
            listing.files.retain(|file| {
                let key = model_key(&file.path);
                let may_be_buffer = !NOT_GEOMETRY.iter().any(|end| key.ends_with(end));
                key == own || (own.ends_with(".gltf") && may_be_buffer)
            });
            // A file that doesn't arrive is reported when it is read.
            let listings = std::slice::from_ref(&listing);
            _ = self.cache.sync(connection, secret, listings, |_| {}).await;
            if connection.close_reason().is_some() {
                return None;
            }
        }
        let (cache, request) = (self.cache.clone(), request.clone());
        let open = move |path: &str| {
            let (key, files) = (model_key(path), &listing.files);
            let exact = files.iter().find(|file| file.path == path);
            let file = exact.or_else(|| files.iter().find(|file| model_key(&file.path) == key));
            let file = file.ok_or(io::ErrorKind::NotFound)?;
            let content = cache.open(&secret, &listing.name, file);
            Ok((file.size, content.map_err(io::Error::other)?))
        };
        let loading = tokio::task::spawn_blocking(move || request.load(open));
        loading.await.ok()
    }
}

/// The file secret, and the listing of a request's resource. That is empty if it isn't listed.
fn listing(shared: &Shared, request: &ModelRequest) -> Option<([u8; 32], ResourceListing)> {
    let (session, name) = (shared.session(), &request.file().resource);
    let replica = session.replica()?;
    let listed = replica
        .resources()
        .iter()
        .find(|listing| listing.name == *name);
    let listing = listed.cloned().unwrap_or_else(|| ResourceListing {
        name: name.clone(),
        run: 0,
        files: Vec::new(),
        client: None,
    });
    Some((replica.file_secret(), listing))
}
