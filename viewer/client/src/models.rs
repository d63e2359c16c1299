//! Reads the models that colliders and cloth need, from files that the host fetches from its store.

use std::collections::HashMap;
use std::io;

use whipcord_client_sync::{ModelRequest, Session};
use whipcord_protocol::web::Ticket;

use crate::files::Files;
use crate::messages::{Host, Notice};

/// A file that the host has been asked for.
#[derive(Debug)]
enum Asked {
    Pending,
    /// It has no content if it could not be had.
    Answered(Option<Vec<u8>>),
}

#[derive(Debug, Default)]
pub(crate) struct ModelLoader {
    requests: Vec<ModelRequest>,
    /// By id. They are dropped once no request is left.
    files: HashMap<String, Asked>,
}

impl ModelLoader {
    /// Takes the host's word that it is done with a [`Notice::Read`].
    pub(crate) fn answer(&mut self, id: &str, files: &mut Files) {
        if let Some(asked) = self.files.get_mut(id) {
            *asked = Asked::Answered(files.take_held(id));
        }
    }

    /// Loads each model whose files are at hand, and asks for the files that the others lack. A
    /// `.gltf` takes two rounds, because it has to be read to learn its buffers.
    pub(crate) fn update(
        &mut self,
        now: f64,
        session: &mut Session,
        files: &mut Files,
        ticket: Ticket,
        host: Host,
    ) {
        self.requests.extend(session.take_models_wanted());
        if self
            .files
            .values()
            .any(|asked| matches!(asked, Asked::Pending))
        {
            return;
        }
        let mut lacking = Vec::new();
        for request in std::mem::take(&mut self.requests) {
            let lacked_before = lacking.len();
            let model = request.load(|path| {
                let replica = session.replica().ok_or(io::ErrorKind::NotFound)?;
                let file = files.find(replica, ticket, &request.file().resource, path);
                let file = file.ok_or(io::ErrorKind::NotFound)?;
                match self.files.get(&file.id) {
                    Some(Asked::Answered(Some(bytes))) => {
                        return Ok((bytes.len() as u64, &bytes[..]));
                    }
                    Some(_) => {}
                    None => lacking.push(file),
                }
                Err(io::ErrorKind::NotFound.into())
            });
            if lacking.len() > lacked_before {
                self.requests.push(request);
            } else {
                session.supply_model(now, request, model);
            }
        }
        if self.requests.is_empty() {
            self.files.clear();
        }
        for file in lacking {
            if self.files.insert(file.id.clone(), Asked::Pending).is_none() {
                files.hold(&file.id);
                Notice::Read { file }.send(host);
            }
        }
    }
}
