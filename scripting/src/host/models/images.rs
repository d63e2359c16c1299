//! Finds the streamed images that materials name.

use whipcord_entities::Image;
use whipcord_entities::text::{model_key, quote};
use whipcord_scripting_values::suggestion;

use crate::host::Host;

const EXTENSIONS: [&str; 5] = [".png", ".jpg", ".jpeg", ".webp", ".ktx2"];

/// An image's path under `stream/` without its extension, in the form that names are compared in.
fn stem(path: &str) -> Option<String> {
    let key = model_key(path);
    EXTENSIONS
        .iter()
        .find_map(|end| key.strip_prefix("stream/")?.strip_suffix(end))
        .map(String::from)
}

impl Host {
    /// Every streamed image with its stem. Later resources' come first.
    fn images(&self) -> Vec<(String, Image)> {
        let mut images = Vec::new();
        for run in self.running.all().iter().rev() {
            let image = |path: &String| {
                Some((
                    stem(path)?,
                    Image {
                        resource: run.name().into(),
                        path: path.clone(),
                    },
                ))
            };
            images.extend(
                run.resource
                    .client_files
                    .iter()
                    .filter_map(|file| image(&file.path)),
            );
        }
        images
    }

    /// Finds an image by its path under `stream/` or by its bare name, with or without its extension.
    pub(crate) fn find_image(&self, name: &str) -> Result<Image, String> {
        let (images, wanted) = (
            self.images(),
            stem(&format!("stream/{name}")).unwrap_or_else(|| model_key(name).to_string()),
        );
        let bare = |stem: &str| stem.rsplit('/').next().unwrap_or_default().to_owned();
        let found = images
            .iter()
            .find(|(stem, _)| *stem == wanted)
            .or_else(|| images.iter().find(|(stem, _)| bare(stem) == wanted));
        found.map(|(_, image)| image.clone()).ok_or_else(|| {
            format!(
                "no running resource streams an image named {}{}",
                quote(name),
                suggestion(&wanted, images.iter().map(|(stem, _)| stem.as_str()))
            )
        })
    }

    /// The image beside another whose name has this ending too, such as `_normal`.
    pub(crate) fn image_beside(&self, image: &Image, ending: &str) -> Option<Image> {
        let wanted = stem(&image.path)? + ending;
        self.images()
            .into_iter()
            .find(|(stem, own)| *stem == wanted && own.resource == image.resource)
            .map(|(_, image)| image)
    }
}
