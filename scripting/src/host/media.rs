//! The sounds, effects and pages that the running resources have.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use whipcord_entities::presentation::{Media, MediaFile, ParticleStyle};
use whipcord_scripting_values::{Result, ScriptError};

use super::Host;

#[derive(Default)]
pub(super) struct MediaCache {
    /// On the server it is made when it is needed. A client is told it.
    names: RefCell<Option<Rc<Media>>>,
    styles: RefCell<HashMap<MediaFile, Result<ParticleStyle>>>,
}

impl MediaCache {
    /// Takes each resource's name and paths, or with `None` forgets them.
    pub(super) fn replace(&self, files: Option<Vec<(String, Vec<String>)>>) {
        let media = files.map(|files| {
            let mut media = Media::default();
            files.iter().for_each(|(resource, paths)| {
                media.add(resource, paths.iter().map(String::as_str))
            });
            Rc::new(media)
        });
        self.names.replace(media);
        self.styles.take();
    }
}

impl Host {
    pub(crate) fn media(&self) -> Rc<Media> {
        if self.media.names.borrow().is_none() {
            let files = |run: Rc<super::Run>| {
                (
                    run.name().to_owned(),
                    run.resource
                        .client_files
                        .iter()
                        .map(|file| file.path.clone())
                        .collect(),
                )
            };
            self.media
                .replace(Some(self.running.all().into_iter().map(files).collect()));
        }
        self.media.names.borrow().clone().unwrap_or_default()
    }

    /// Notes that a resource has started or stopped.
    pub(super) fn review_media(&self) {
        if self.mode.side == whipcord_scripting_boundary::Side::Server {
            self.media.replace(None);
        }
    }

    /// What `parse` makes of an effect's file. Each file is read once.
    pub(crate) fn particle_style(
        &self,
        file: &MediaFile,
        parse: impl FnOnce(&str) -> Result<ParticleStyle>,
    ) -> Result<ParticleStyle> {
        let read = || {
            let no_scripts = || {
                ScriptError::plain(
                    "client scripts can use it only if its resource has client scripts too",
                )
            };
            let owner = self.running.get(&file.resource).ok_or_else(no_scripts)?;
            parse(&self.files.read_module(&owner.resource, &file.path)?.source)
        };
        self.media
            .styles
            .borrow_mut()
            .entry(file.clone())
            .or_insert_with(read)
            .clone()
    }
}
