//! Reads solid models and cloth for the hub and the clients. It takes no virtual time.

use std::io;

use whipcord_client_sync::{LoadedModel, ModelRequest, Session};
use whipcord_entities::MeshFile;
use whipcord_resources::LoadedResource;
use whipcord_server::{Hub, read_mesh};

fn resource<'a>(resources: &'a [LoadedResource], file: &MeshFile) -> Option<&'a LoadedResource> {
    resources.iter().find(|found| found.name == file.resource)
}

pub(crate) fn supply_hub(hub: &mut Hub, resources: &[LoadedResource], file: &MeshFile) {
    let mesh = resource(resources, file).and_then(|found| read_mesh(found, file).ok());
    hub.supply_mesh(file, mesh);
}

/// The models that clients have loaded, which later clients share.
#[derive(Default)]
pub(crate) struct ClientModels(Vec<(ModelRequest, LoadedModel)>);

impl ClientModels {
    /// Answers all that a session wants. `now` is its local time.
    pub(crate) fn supply(&mut self, session: &mut Session, resources: &[LoadedResource], now: f64) {
        for request in session.take_models_wanted() {
            let known = self.0.iter().find(|(known, _)| known.is_like(&request));
            let model = known.map(|(_, model)| model.clone()).unwrap_or_else(|| {
                let found = resource(resources, request.file());
                let model = request
                    .load(|path| found.ok_or(io::ErrorKind::NotFound)?.open_client_file(path));
                if model.is_sound() {
                    self.0.push((request.clone(), model.clone()));
                }
                model
            });
            session.supply_model(now, request, model);
        }
    }
}
