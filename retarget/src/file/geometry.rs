//! A model's triangles, in the frame in which the page draws them.

use std::collections::HashMap;
use std::io::{self, Read};

use glam::{DAffine3, DMat3, DVec3, Vec3, Vec4};
use whipcord_entities::MeshPart;
use whipcord_entities::ranges::{CLOTH_TRIANGLES, MESH_TRIANGLES};
use whipcord_entities::text::quote;

use super::Model;
use super::curves::rotation;
use super::document::{InstanceAttributes, Node, Primitive, Shape};
use super::primitives::{Pose, Primitives, triangle_count};
use crate::error::{Error, malformed};

/// The page draws no larger file either.
const MOST_FILE_MIB: u64 = 128;
const MOST_TOTAL_MIB: u64 = 256;
/// glTF's +y becomes up, and its +z becomes −y.
const Y_UP_TO_Z_UP: DAffine3 = DAffine3 {
    matrix3: DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
    translation: DVec3::ZERO,
};

/// What a model's triangles are wanted for, which decides the nodes that they come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Purpose {
    /// The nodes named `*-col`, `*-colonly` or `UCX_*` and their children, or else all nodes.
    Collider,
    /// The nodes that are drawn, which are all but `*-colonly` and `UCX_*`.
    Cloth,
}

/// Why a model's triangles can't be read. Put the file's name in front of the message.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum GeometryError {
    #[error(transparent)]
    File(Error),
    #[error("is compressed with {0}, which can't be read; export it again without compression")]
    Compressed(String),
    #[error("has {count} triangles, and the most allowed is {most}")]
    TooManyTriangles { count: u64, most: usize },
}

impl From<Error> for GeometryError {
    fn from(error: Error) -> Self {
        match error {
            Error::Extension(name) if name.contains("compression") => Self::Compressed(name),
            error => Self::File(error),
        }
    }
}

/// Triangles in a model's own frame, with z up.
///
/// ```
/// use serde_json::json;
/// use whipcord_retarget::{Geometry, GlbWriter, Purpose};
///
/// let mut writer = GlbWriter::default();
/// let corners = writer.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
/// let glb = GlbWriter::pack(writer.parts(json!({
///     "scenes": [{ "nodes": [0] }],
///     "nodes": [{ "mesh": 0 }],
///     "meshes": [{ "primitives": [{ "attributes": { "POSITION": corners } }] }],
/// })));
///
/// let open = |_path: &str| Ok((glb.len() as u64, &glb[..]));
/// let wall = Geometry::read("stream/wall.glb", Purpose::Collider, open)?;
/// assert_eq!(wall.vertices[2].z, 2.0);
/// # Ok::<(), whipcord_retarget::GeometryError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    /// Only those that a triangle uses.
    pub vertices: Vec<DVec3>,
    /// Indices into the vertices, anticlockwise from the front.
    pub triangles: Vec<[u32; 3]>,
}

impl Geometry {
    /// Reads the `.glb` or `.gltf` at a path within its resource. `open` gives the size and the
    /// content of the file at such a path: first the model's, and then each of its buffers'.
    pub fn read<R: Read>(
        path: &str,
        purpose: Purpose,
        open: impl FnMut(&str) -> io::Result<(u64, R)>,
    ) -> Result<Self, GeometryError> {
        Self::read_part(path, purpose, &MeshPart::default(), open)
    }

    /// The same as [`read`](Self::read), for some of the model's meshes.
    pub fn read_part<R: Read>(
        path: &str,
        purpose: Purpose,
        part: &MeshPart,
        mut open: impl FnMut(&str) -> io::Result<(u64, R)>,
    ) -> Result<Self, GeometryError> {
        let mut total = 0_u64;
        let model = Model::in_memory(path, &mut |path| {
            let (size, content) = open(path)?;
            total = total.saturating_add(size);
            check_sizes(path, size, total)?;
            let mut bytes = Vec::with_capacity(size as usize);
            // Asking for one more byte reaches the end, where a cached file is verified.
            content.take(size + 1).read_to_end(&mut bytes)?;
            Ok(bytes)
        })?;
        Self::of(&model, purpose, part)
    }

    /// A hash of the triangles.
    pub fn version(&self) -> u64 {
        let [a, b, c, d, e, f, g, h, ..] = *blake3::hash(&self.to_bytes()).as_bytes();
        u64::from_le_bytes([a, b, c, d, e, f, g, h])
    }

    /// The number of vertices, the vertices and then the triangles, all little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        let size = 4 + size_of_val(&self.vertices[..]) + size_of_val(&self.triangles[..]);
        let mut bytes = Vec::with_capacity(size);
        bytes.extend_from_slice(&(self.vertices.len() as u32).to_le_bytes());
        for number in self.vertices.iter().flat_map(DVec3::to_array) {
            bytes.extend_from_slice(&number.to_le_bytes());
        }
        for corner in self.triangles.as_flattened() {
            bytes.extend_from_slice(&corner.to_le_bytes());
        }
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. The corners are not checked.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (count, rest) = bytes.split_first_chunk()?;
        let size = (u32::from_le_bytes(*count) as usize).checked_mul(size_of::<DVec3>())?;
        let (numbers, corners) = rest.split_at_checked(size)?;
        let vertices = numbers.as_chunks().0.as_chunks::<3>().0.iter();
        let triangles = corners.as_chunks().0.as_chunks().0.iter();
        Some(Self {
            vertices: vertices
                .map(|at| at.map(f64::from_le_bytes).into())
                .collect(),
            triangles: triangles.map(|at| at.map(u32::from_le_bytes)).collect(),
        })
    }

    fn of(model: &Model, purpose: Purpose, part: &MeshPart) -> Result<Self, GeometryError> {
        let (document, mut chosen) = (&model.document, chosen_nodes(model, purpose)?);
        chosen.retain(|&(node, _)| {
            let mut lineage = [node]
                .into_iter()
                .chain(model.nodes.ancestors(node))
                .map(|node| node as u32);
            let carrier =
                lineage.find(|node| part.node == Some(*node) || part.except.contains(node));
            // A skinned mesh bends, so it is no rigid part.
            carrier.filter(|_| document.nodes[node].skin.is_none()) == part.node
        });
        let mut meshes: Vec<(u64, Vec<&Primitive>)> = Vec::new();
        for mesh in &document.meshes {
            let count = |primitive: &Primitive| triangle_count(document, primitive);
            let primitives = mesh.primitives.iter().filter(|own| count(own) > 0);
            let total = primitives.clone().map(count).fold(0, u64::saturating_add);
            meshes.push((total, primitives.collect()));
        }

        // Count first, because a few bytes of instances can claim any number of triangles.
        let mut count = 0_u64;
        for &(node, mesh) in &chosen {
            let missing = || malformed(format!("there is no mesh {mesh}"));
            let each = meshes.get(mesh).ok_or_else(missing)?.0;
            count = count.saturating_add(each.saturating_mul(instance_count(model, node)));
        }
        let most = match purpose {
            Purpose::Collider => MESH_TRIANGLES,
            Purpose::Cloth => CLOTH_TRIANGLES,
        };
        if count > most as u64 {
            return Err(GeometryError::TooManyTriangles { count, most });
        }

        let (mut whole, mut reader) = (Self::default(), Primitives::new(model));
        let mut skins = HashMap::new();
        whole.triangles.reserve_exact(count as usize);
        for (index, mesh) in chosen.into_iter().filter(|&(_, mesh)| meshes[mesh].0 > 0) {
            let node = &document.nodes[index];
            if let Some(skin) = node.skin.filter(|skin| !skins.contains_key(skin)) {
                skins.insert(skin, joint_transforms(model, skin, &mut reader)?);
            }
            let pose = Pose {
                morph_weights: (node.weights.as_ref()).unwrap_or(&document.meshes[mesh].weights),
                joints: node.skin.map(|skin| &skins[&skin][..]),
            };
            // A skin's joints place its mesh, and the node's own transform is ignored.
            let place = match node.skin {
                Some(_) => Y_UP_TO_Z_UP,
                None => Y_UP_TO_Z_UP * model.nodes.0[index].rest,
            };
            let instances = instances(model, index, &mut reader)?;
            for primitive in &meshes[mesh].1 {
                let part = reader.read(primitive, &pose)?;
                for instance in &instances {
                    whole.add(&part, &(place * *instance));
                }
            }
        }
        Ok(whole)
    }

    fn add(&mut self, part: &Self, place: &DAffine3) {
        let (first, is_mirrored) = (
            self.vertices.len() as u32,
            place.matrix3.determinant() < 0.0,
        );
        let vertices = part.vertices.iter();
        self.vertices
            .extend(vertices.map(|&vertex| place.transform_point3(vertex)));
        self.triangles
            .extend(part.triangles.iter().map(|&[a, b, c]| {
                let [b, c] = if is_mirrored { [c, b] } else { [b, c] };
                [first + a, first + b, first + c]
            }));
    }
}

fn check_sizes(path: &str, size: u64, total: u64) -> Result<(), Error> {
    let text = if size > MOST_FILE_MIB << 20 {
        format!("{} is over {MOST_FILE_MIB} MiB", quote(path))
    } else if total > MOST_TOTAL_MIB << 20 {
        format!("its files are over {MOST_TOTAL_MIB} MiB together")
    } else {
        return Ok(());
    };
    Err(Error::TooLarge(text))
}

/// What a node's name, or an ancestor's, says of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Ordinary,
    Collider,
    HiddenCollider,
}

impl Role {
    fn of(node: &Node) -> Self {
        let name = node.name.as_deref().unwrap_or_default();
        // Blender numbers a copy, as in `Wall-col.001`.
        let stem = match name.rsplit_once('.') {
            Some((stem, end)) if !end.is_empty() && end.bytes().all(|b| b.is_ascii_digit()) => stem,
            _ => name,
        };
        if stem.starts_with("UCX_") || stem.ends_with("-colonly") {
            Self::HiddenCollider
        } else if stem.ends_with("-col") {
            Self::Collider
        } else {
            Self::Ordinary
        }
    }
}

/// The nodes of the model's scene that serve a purpose, each with its mesh.
fn chosen_nodes(model: &Model, purpose: Purpose) -> Result<Vec<(usize, usize)>, Error> {
    let document = &model.document;
    let roots = document.scenes.get(document.scene);
    let roots = roots.iter().flat_map(|scene| &scene.nodes);
    let mut waiting: Vec<(u32, Role)> = roots.rev().map(|&root| (root, Role::Ordinary)).collect();
    let (mut found, mut is_seen) = (Vec::new(), vec![false; document.nodes.len()]);
    while let Some((index, inherited)) = waiting.pop() {
        let missing = || malformed(format!("there is no node {index}"));
        let (index, node) = (index as usize, document.nodes.get(index as usize));
        let node = node.ok_or_else(missing)?;
        if std::mem::replace(&mut is_seen[index], true) {
            continue;
        }
        let role = Role::of(node).max(inherited);
        found.extend(node.mesh.map(|mesh| (role, index, mesh as usize)));
        waiting.extend(node.children.iter().rev().map(|&child| (child, role)));
    }
    let has_colliders = found.iter().any(|&(role, ..)| role != Role::Ordinary);
    found.retain(|&(role, ..)| match purpose {
        Purpose::Collider => !has_colliders || role != Role::Ordinary,
        Purpose::Cloth => role != Role::HiddenCollider,
    });
    Ok(found.iter().map(|&(_, node, mesh)| (node, mesh)).collect())
}

fn joint_transforms(
    model: &Model,
    skin: u32,
    reader: &mut Primitives,
) -> Result<Vec<DAffine3>, Error> {
    let missing = || malformed(format!("there is no skin {skin}"));
    let skin = (model.document.skins.get(skin as usize)).ok_or_else(missing)?;
    let joints = skin
        .joints
        .iter()
        .zip(reader.accessors.inverse_binds(skin)?);
    Ok(joints
        .map(|(&joint, inverse)| model.nodes.0[joint as usize].rest * inverse)
        .collect())
}

fn instance_attributes(model: &Model, node: usize) -> InstanceAttributes {
    let extensions = model.document.nodes[node].extensions.as_ref();
    let instancing = extensions.and_then(|extensions| extensions.instancing.as_ref());
    instancing.map(|found| found.attributes).unwrap_or_default()
}

fn instance_count(model: &Model, node: usize) -> u64 {
    let attributes = instance_attributes(model, node);
    let first = (attributes.translation.or(attributes.rotation)).or(attributes.scale);
    let accessor = first.and_then(|index| model.document.accessors.get(index));
    accessor.map_or(1, |accessor| accessor.count)
}

/// Where a node has copies of its mesh, in the node's own frame.
fn instances(model: &Model, node: usize, reader: &mut Primitives) -> Result<Vec<DAffine3>, Error> {
    let (attributes, count) = (
        instance_attributes(model, node),
        instance_count(model, node) as usize,
    );
    let mut read = |index: Option<usize>, shape, width: usize| {
        let numbers = index.map(|index| reader.matching(index, shape, width * count));
        numbers.transpose()
    };
    let translations = read(attributes.translation, Shape::Vec3, 3)?;
    let rotations = read(attributes.rotation, Shape::Vec4, 4)?;
    let scales = read(attributes.scale, Shape::Vec3, 3)?;
    let instance = |at: usize| {
        let vector = |all: &[f32]| Vec3::from_slice(&all[3 * at..]).as_dvec3();
        let turn = |all: &[f32]| rotation(Vec4::from_slice(&all[4 * at..]).as_dvec4());
        DAffine3::from_scale_rotation_translation(
            scales.as_deref().map_or(DVec3::ONE, vector),
            rotations.as_deref().map(turn).unwrap_or_default(),
            translations.as_deref().map_or(DVec3::ZERO, vector),
        )
    };
    Ok((0..count).map(instance).collect())
}
