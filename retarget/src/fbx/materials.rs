//! An FBX file's colours and textures.

use std::collections::HashMap;
use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use ufbx::{MaterialMap, Scene, Texture};

use super::push;
use crate::GlbWriter;

/// Each material keeps its index.
pub(super) fn add(scene: &Scene, path: &Path, writer: &mut GlbWriter, document: &mut Value) {
    let mut textures = HashMap::new();
    for material in &scene.materials {
        let mut texture_of = |map: &MaterialMap| {
            let texture = map.texture.as_ref()?.file_textures.iter().next()?;
            let index = *textures.entry(texture.file_index).or_insert_with(|| {
                let source = push(document, "images", image(texture, path, writer));
                push(document, "textures", json!({ "source": source }))
            });
            Some(json!({ "index": index }))
        };
        let color = material.pbr.base_color.value_vec4;
        let mut surface = json!({ "metallicFactor": 0, "roughnessFactor": 0.8 });
        match texture_of(&material.pbr.base_color) {
            Some(texture) => surface["baseColorTexture"] = texture,
            None if material.pbr.base_color.has_value => {
                surface["baseColorFactor"] = json!([color.x, color.y, color.z, 1.0])
            }
            None => {}
        }
        let mut value = json!({ "name": &*material.element.name, "pbrMetallicRoughness": surface });
        if let Some(texture) = texture_of(&material.pbr.normal_map) {
            value["normalTexture"] = texture;
        }
        push(document, "materials", value);
    }
}

fn image(texture: &Texture, model: &Path, writer: &mut GlbWriter) -> Value {
    let relative = texture.relative_filename.replace('\\', "/");
    let name = relative.rsplit('/').next().unwrap_or_default();
    if !texture.content.is_empty() {
        let kind = if texture.content.starts_with(b"\x89PNG") {
            "image/png"
        } else {
            "image/jpeg"
        };
        return json!({ "name": name, "mimeType": kind, "bufferView": writer.view(texture.content.iter().copied()) });
    }
    // The path is often one on the artist's own computer, and then only the name counts.
    let is_below =
        !relative.starts_with('/') && !relative.contains(':') && !relative.contains("..");
    let path = if is_below && model.with_file_name(&relative).is_file() {
        &relative
    } else {
        name
    };
    let parts: Vec<String> = path
        .split('/')
        .map(|part| utf8_percent_encode(part, NON_ALPHANUMERIC).to_string())
        .collect();
    json!({ "uri": parts.join("/") })
}
