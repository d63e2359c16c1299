//! An FBX file's meshes, skins and blend shapes.

use std::collections::HashMap;

use serde_json::{Value, json};
use ufbx::{BlendChannel, Matrix, Mesh, MeshPart, Scene, SkinDeformer};
use whipcord_entities::ranges::MESH_TRIANGLES;

use super::{FbxError, push, vector};
use crate::GlbWriter;

/// The most vertices times blend shapes.
const MOST_SHAPED: usize = 8_000_000;

/// A mesh's blend shapes, in the order of its morph targets.
pub(super) fn blend_channels(mesh: &Mesh) -> impl Iterator<Item = &BlendChannel> {
    let channels = mesh
        .blend_deformers
        .iter()
        .flat_map(|deformer| deformer.channels.iter());
    channels
        .filter(|channel| channel.target_shape.is_some())
        .map(|channel| &**channel)
}

pub(super) fn add(
    scene: &Scene,
    writer: &mut GlbWriter,
    document: &mut Value,
) -> Result<(), FbxError> {
    let meshes = || {
        scene.nodes.iter().filter_map(|node| {
            Some((
                node,
                node.mesh.as_ref().filter(|mesh| mesh.num_triangles > 0)?,
            ))
        })
    };
    let triangles: usize = meshes().map(|(_, mesh)| mesh.num_triangles).sum();
    if triangles > MESH_TRIANGLES {
        return Err(FbxError::TooLarge(format!(
            "it has {triangles} triangles, and the most allowed is {MESH_TRIANGLES}"
        )));
    } else if meshes()
        .map(|(_, mesh)| mesh.num_vertices * blend_channels(mesh).count())
        .sum::<usize>()
        > MOST_SHAPED
    {
        return Err(FbxError::TooLarge(format!(
            "its blend shapes have over {MOST_SHAPED} vertices"
        )));
    }
    for (node, mesh) in meshes() {
        let skin = mesh
            .skin_deformers
            .iter()
            .next()
            .filter(|skin| !skin.clusters.is_empty());
        let mut value = json!({});
        for part in mesh
            .material_parts
            .iter()
            .filter(|part| part.num_triangles > 0)
        {
            let mut primitive = primitive(mesh, part, skin.map(|skin| &**skin), writer);
            if let Some(material) = node.materials.get(part.index as usize) {
                primitive["material"] = material.element.typed_id.into();
            }
            push(&mut value, "primitives", primitive);
        }
        for channel in blend_channels(mesh) {
            push(&mut value, "weights", channel.weight.into());
            push(
                &mut value["extras"],
                "targetNames",
                channel.element.name.to_string().into(),
            );
        }
        let index = node.element.typed_id as usize;
        document["nodes"][index]["mesh"] = push(document, "meshes", value).into();
        if let Some(skin) = skin {
            let joints: Vec<u32> = skin
                .clusters
                .iter()
                .map(|cluster| {
                    cluster
                        .bone_node
                        .as_ref()
                        .map_or(index as u32, |bone| bone.element.typed_id)
                })
                .collect();
            let inverses: Vec<[f32; 16]> = skin
                .clusters
                .iter()
                .map(|cluster| matrix(&cluster.geometry_to_bone))
                .collect();
            let skin = json!({ "joints": joints, "inverseBindMatrices": writer.floats(&inverses) });
            document["nodes"][index]["skin"] = push(document, "skins", skin).into();
        }
    }
    Ok(())
}

fn matrix(m: &Matrix) -> [f32; 16] {
    [
        m.m00, m.m10, m.m20, 0.0, m.m01, m.m11, m.m21, 0.0, m.m02, m.m12, m.m22, 0.0, m.m03, m.m13,
        m.m23, 1.0,
    ]
    .map(|number| number as f32)
}

fn primitive(
    mesh: &Mesh,
    part: &MeshPart,
    skin: Option<&SkinDeformer>,
    writer: &mut GlbWriter,
) -> Value {
    let uv = |corner: usize| {
        if mesh.vertex_uv.exists {
            [
                mesh.vertex_uv[corner].x as f32,
                1.0 - mesh.vertex_uv[corner].y as f32,
            ]
        } else {
            [0.0; 2]
        }
    };
    // On a textured mesh, the vertices' colours are usually masks for a game's shaders.
    let is_painted = mesh.vertex_color.exists && !mesh.vertex_uv.exists;
    let color = |corner: usize| {
        let color = if is_painted {
            mesh.vertex_color[corner]
        } else {
            Default::default()
        };
        [color.x, color.y, color.z].map(|part| part.clamp(0.0, 1.0).powf(2.2) as f32)
    };
    // FBX has values for each corner of a face, and glTF for each vertex.
    let (mut corners, mut indices, mut known, mut triangles) =
        (Vec::new(), Vec::new(), HashMap::new(), Vec::new());
    for &face in &part.face_indices {
        let count =
            ufbx::triangulate_face_vec(&mut triangles, mesh, mesh.faces[face as usize]) as usize;
        for corner in triangles[..3 * count].iter().map(|&corner| corner as usize) {
            let key = (
                mesh.vertex_indices[corner],
                vector(mesh.vertex_normal[corner]).map(f32::to_bits),
                uv(corner).map(f32::to_bits),
                color(corner).map(f32::to_bits),
            );
            indices.push(*known.entry(key).or_insert_with(|| {
                corners.push(corner);
                corners.len() as u32 - 1
            }));
        }
    }
    let vertices = || {
        corners
            .iter()
            .map(|&corner| mesh.vertex_indices[corner] as usize)
    };
    let mut attributes = json!({
        "POSITION": writer.floats(&Vec::from_iter(vertices().map(|vertex| vector(mesh.vertices[vertex])))),
        "NORMAL": writer.floats(&Vec::from_iter(corners.iter().map(|&corner| vector(mesh.vertex_normal[corner])))),
        "TEXCOORD_0": writer.floats(&Vec::from_iter(corners.iter().map(|&corner| uv(corner)))),
    });
    if is_painted {
        attributes["COLOR_0"] = writer
            .floats(&Vec::from_iter(corners.iter().map(|&corner| color(corner))))
            .into();
    }
    if let Some(skin) = skin {
        let (joints, weights): (Vec<_>, Vec<_>) =
            vertices().map(|vertex| influences(skin, vertex)).unzip();
        (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (
            writer.joints(&joints).into(),
            writer.floats(&weights).into(),
        );
    }
    let mut primitive = json!({ "attributes": attributes, "indices": writer.indices(&indices) });
    for shape in blend_channels(mesh).filter_map(|channel| channel.target_shape.as_ref()) {
        let offsets = Vec::from_iter(
            vertices().map(|vertex| vector(ufbx::get_blend_shape_vertex_offset(shape, vertex))),
        );
        push(
            &mut primitive,
            "targets",
            json!({ "POSITION": writer.floats(&offsets) }),
        );
    }
    primitive
}

/// A vertex's four heaviest joints, which ufbx lists first, with weights that add up to 1.
fn influences(skin: &SkinDeformer, vertex: usize) -> ([u16; 4], [f32; 4]) {
    let all = skin.vertices.get(vertex).map_or(&[][..], |own| {
        &skin.weights.as_ref()[own.weight_begin as usize..][..own.num_weights as usize]
    });
    let total: f64 = all.iter().take(4).map(|own| own.weight).sum();
    if total <= 0.0 {
        return ([0; 4], [1.0, 0.0, 0.0, 0.0]);
    }
    (
        std::array::from_fn(|slot| all.get(slot).map_or(0, |own| own.cluster_index as u16)),
        std::array::from_fn(|slot| all.get(slot).map_or(0.0, |own| (own.weight / total) as f32)),
    )
}
