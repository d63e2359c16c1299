//! Reads accessors as numbers, within a budget.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, Mat4};
use whipcord_entities::text::quote;

use super::Model;
use super::buffers::OpenBuffer;
use super::document::{Shape, Skin};
use crate::error::{Error, Result, malformed};

/// The most memory that reading one clip may use, whatever sizes its accessors claim.
const BUDGET_MIB: u64 = 128;
/// The same for reading a model's triangles.
const MESH_BUDGET_MIB: u64 = 512;

pub(super) struct Accessors<'a> {
    model: &'a Model,
    open: Option<OpenBuffer>,
    read: HashMap<(usize, bool), Rc<[f32]>>,
    /// The compressed buffer views that have been read.
    #[cfg(not(target_family = "wasm"))]
    decoded: HashMap<usize, Vec<u8>>,
    spent: u64,
    is_for_meshes: bool,
}

/// The location of a run of elements in a buffer view.
struct Run {
    view: usize,
    offset: u64,
    count: u64,
    element_bytes: u64,
}

impl<'a> Accessors<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            open: None,
            read: HashMap::new(),
            #[cfg(not(target_family = "wasm"))]
            decoded: HashMap::new(),
            spent: 0,
            is_for_meshes: false,
        }
    }

    /// A reader that also takes 32-bit indices. Those that a mesh can use fit an `f32` exactly.
    pub fn for_meshes(model: &'a Model) -> Self {
        Self {
            is_for_meshes: true,
            ..Self::new(model)
        }
    }

    /// Reads every component of every element. Integers are normalised, as glTF specifies for
    /// animations.
    pub fn numbers(&mut self, index: usize, shape: Shape) -> Result<Rc<[f32]>> {
        self.read(index, shape, true)
    }

    /// Reads a mesh's attribute, whose integers are normalised only if its accessor says so.
    pub fn attribute(&mut self, index: usize, shape: Shape) -> Result<Rc<[f32]>> {
        let accessor = self.model.document.accessors.get(index);
        self.read(index, shape, accessor.is_some_and(|own| own.normalized))
    }

    /// Reads the inverse bind matrix of each of a skin's joints.
    pub fn inverse_binds(&mut self, skin: &Skin) -> Result<Vec<DAffine3>> {
        let Some(index) = skin.inverse_bind_matrices else {
            return Ok(vec![DAffine3::IDENTITY; skin.joints.len()]);
        };
        let numbers = self.numbers(index, Shape::Mat4)?;
        let matrices = numbers.as_chunks().0.get(..skin.joints.len());
        let matrices = matrices.ok_or_else(|| {
            malformed(format!(
                "accessor {index} has fewer matrices than its skin has joints"
            ))
        })?;
        let affine = |matrix| DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
        Ok(matrices.iter().map(affine).collect())
    }

    fn read(&mut self, index: usize, shape: Shape, normalise: bool) -> Result<Rc<[f32]>> {
        let fault = |what: &str| malformed(format!("accessor {index} {what}"));
        let accessor = self
            .model
            .document
            .accessors
            .get(index)
            .ok_or_else(|| fault("doesn't exist"))?;
        if accessor.shape != shape || accessor.count == 0 {
            return Err(fault("is empty, or of the wrong type for its channel"));
        }
        if let Some(numbers) = self.read.get(&(index, normalise)) {
            return Ok(numbers.clone());
        }
        let width: usize = match shape {
            Shape::Vec3 => 3,
            Shape::Vec4 => 4,
            Shape::Mat4 => 16,
            _ => 1,
        };
        type Component = fn(&[u8]) -> f32;
        let (size, largest, component): (usize, f32, Component) = match accessor.component_type {
            5120 => (1, 127.0, |b| f32::from(b[0] as i8)),
            5121 => (1, 255.0, |b| f32::from(b[0])),
            5122 => (2, 32767.0, |b| f32::from(i16::from_le_bytes([b[0], b[1]]))),
            5123 => (2, 65535.0, |b| f32::from(u16::from_le_bytes([b[0], b[1]]))),
            5126 => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]])),
            5125 if self.is_for_meshes => (4, 1.0, |b| {
                u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as f32
            }),
            _ if self.is_for_meshes => return Err(fault("has an unknown component type")),
            _ => return Err(fault("has a component type that animations can't have")),
        };
        let number = |bytes: &[u8]| match component(bytes) {
            integer if normalise && size < 4 => (integer / largest).max(-1.0),
            number => number,
        };
        let (count, element_bytes) = (accessor.count, (width * size) as u64);
        self.spend(count.saturating_mul(width as u64 * 4))?;
        let mut numbers: Vec<f32> = match accessor.buffer_view {
            Some(view) => {
                let bytes = self.bytes(&Run {
                    view,
                    offset: accessor.byte_offset,
                    count,
                    element_bytes,
                })?;
                bytes.chunks_exact(size).map(number).collect()
            }
            None => vec![0.0; count as usize * width],
        };
        if let Some(sparse) = accessor.sparse.as_ref().filter(|sparse| sparse.count > 0) {
            let index_bytes = match sparse.indices.component_type {
                5121 => 1,
                5123 => 2,
                _ => 4,
            };
            let mut part = |part: &super::document::SparsePart, element_bytes| {
                self.bytes(&Run {
                    view: part.buffer_view,
                    offset: part.byte_offset,
                    count: sparse.count,
                    element_bytes,
                })
            };
            let (places, values) = (
                part(&sparse.indices, index_bytes)?,
                part(&sparse.values, element_bytes)?,
            );
            for (place, value) in places
                .chunks_exact(index_bytes as usize)
                .zip(values.chunks_exact(width * size))
            {
                let place = place
                    .iter()
                    .rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
                let element = numbers
                    .chunks_exact_mut(width)
                    .nth(place)
                    .ok_or_else(|| fault("has a stray index"))?;
                element
                    .iter_mut()
                    .zip(value.chunks_exact(size))
                    .for_each(|(slot, bytes)| *slot = number(bytes));
            }
        }
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(fault("holds a number that is not finite"));
        }
        Ok(self
            .read
            .entry((index, normalise))
            .or_insert(numbers.into())
            .clone())
    }

    /// The elements, packed together.
    fn bytes(&mut self, run: &Run) -> Result<Vec<u8>> {
        let fault = |what: &str| malformed(format!("buffer view {} {what}", run.view));
        let view = self
            .model
            .document
            .buffer_views
            .get(run.view)
            .ok_or_else(|| fault("doesn't exist"))?;
        let required = &self.model.document.extensions_required;
        let encoding = view
            .extensions
            .iter()
            .find(|(name, _)| required.contains(name));
        let stride = view.byte_stride.map_or(0, u64::from).max(run.element_bytes);
        let length = (run.count - 1)
            .saturating_mul(stride)
            .saturating_add(run.element_bytes);
        if run.offset.saturating_add(length) > view.byte_length {
            return Err(fault(&format!(
                "is too short for the {} elements that an accessor claims",
                run.count
            )));
        }
        self.spend(length)?;
        let bytes = match encoding {
            None => {
                let start = view.byte_offset.saturating_add(run.offset);
                self.model.buffers.read(
                    view.buffer,
                    start..start.saturating_add(length),
                    &mut self.open,
                )?
            }
            #[cfg(not(target_family = "wasm"))]
            // Clients read colliders for themselves, and have no decoder.
            Some((name, how)) if name == super::meshopt::EXTENSION && !self.is_for_meshes => {
                if !self.decoded.contains_key(&run.view) {
                    self.spend(view.byte_length)?;
                    let bytes = super::meshopt::decode(self.model, how, view.byte_length)
                        .ok_or_else(|| fault("can't be decompressed"))?;
                    self.decoded.insert(run.view, bytes);
                }
                self.decoded[&run.view][run.offset as usize..][..length as usize].to_vec()
            }
            Some((name, _)) => return Err(Error::Extension(quote(name))),
        };
        if stride == run.element_bytes {
            return Ok(bytes);
        }
        Ok(bytes
            .chunks(stride as usize)
            .flat_map(|element| &element[..run.element_bytes as usize])
            .copied()
            .collect())
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        let (budget, subject, what) = if self.is_for_meshes {
            (MESH_BUDGET_MIB, "its meshes claim", "data")
        } else {
            (BUDGET_MIB, "a clip claims", "keys")
        };
        if self.spent > budget << 20 {
            return Err(Error::TooLarge(format!(
                "{subject} over {budget} MiB of {what}"
            )));
        }
        Ok(())
    }
}
