//! Converts an FBX file to glTF, in metres and with y up, so that nothing else needs to read FBX.

mod clips;
mod materials;
mod meshes;

use std::path::Path;

use serde_json::{Value, json};
use ufbx::{AllocatorOpts, LoadOpts, Scene};

use crate::GlbWriter;

const MOST_FILE_MIB: u64 = 256;
/// The most memory that ufbx may take for each step, whatever sizes a file claims.
const MOST_MEMORY_MIB: usize = 1024;
const MOST_NODES: usize = 20_000;

/// Why an FBX file can't be used. Put the file's name in front of the message.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum FbxError {
    #[error("can't be read: {0}")]
    Unreadable(#[from] std::io::Error),
    #[error("can't be read as FBX: {0}")]
    Malformed(String),
    #[error("is too large: {0}")]
    TooLarge(String),
}

impl From<ufbx::Error> for FbxError {
    fn from(error: ufbx::Error) -> Self {
        match error.type_ {
            ufbx::ErrorType::MemoryLimit => {
                Self::TooLarge(format!("it needs over {MOST_MEMORY_MIB} MiB of memory"))
            }
            _ => Self::Malformed(error.description.to_lowercase()),
        }
    }
}

fn limited() -> AllocatorOpts {
    AllocatorOpts {
        memory_limit: MOST_MEMORY_MIB << 20,
        ..Default::default()
    }
}

/// Returns the bytes of a `.glb`. Its images are embedded if the FBX file's are, and are otherwise
/// expected beside it.
pub fn to_glb(path: &Path) -> Result<Vec<u8>, FbxError> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(std::io::Error::other("it is not a file").into());
    } else if metadata.len() > MOST_FILE_MIB << 20 {
        return Err(FbxError::TooLarge(format!(
            "it is over {MOST_FILE_MIB} MiB"
        )));
    }
    let options = LoadOpts {
        temp_allocator: limited(),
        result_allocator: limited(),
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        // glTF has neither a mesh's own transform nor FBX's ways of inheriting scale.
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        generate_missing_normals: true,
        clean_skin_weights: true,
        node_depth_limit: 250,
        ..Default::default()
    };
    let scene = ufbx::load_memory(&std::fs::read(path)?, options)?;
    if scene.nodes.len() > MOST_NODES {
        return Err(FbxError::TooLarge(format!(
            "it has over {MOST_NODES} nodes"
        )));
    }
    let mut writer = GlbWriter::default();
    let mut document = json!({ "scene": 0, "scenes": [{ "nodes": [scene.root_node.element.typed_id] }], "nodes": nodes(&scene) });
    materials::add(&scene, path, &mut writer, &mut document);
    meshes::add(&scene, &mut writer, &mut document)?;
    clips::add(&scene, path, &mut writer, &mut document)?;
    Ok(GlbWriter::pack(writer.parts(document)))
}

/// Each node keeps its index.
fn nodes(scene: &Scene) -> Vec<Value> {
    let node = |node: &ufbx::Node| {
        let ufbx::Transform {
            translation,
            rotation,
            scale,
        } = node.local_transform;
        let name = if node.is_root {
            "Scene"
        } else {
            &node.element.name
        };
        let mut value = json!({ "name": name, "translation": vector(translation), "rotation": quaternion(rotation), "scale": vector(scale) });
        for child in &node.children {
            push(&mut value, "children", child.element.typed_id.into());
        }
        value
    };
    scene.nodes.iter().map(|own| node(own)).collect()
}

fn vector(vector: ufbx::Vec3) -> [f32; 3] {
    [vector.x, vector.y, vector.z].map(|part| part as f32)
}

fn quaternion(turn: ufbx::Quat) -> [f32; 4] {
    [turn.x, turn.y, turn.z, turn.w].map(|part| part as f32)
}

/// Adds an item to one of an object's lists, and gives its index. glTF allows no empty list.
fn push(object: &mut Value, list: &str, item: Value) -> usize {
    let mut items = object[list]
        .as_array_mut()
        .map(std::mem::take)
        .unwrap_or_default();
    items.push(item);
    let index = items.len() - 1;
    object[list] = items.into();
    index
}
