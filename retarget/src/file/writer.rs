//! Writes small `.glb` files.

use serde_json::{Value, json};

/// Builds a small `.glb` file. It collects accessors and then adds them to a document.
///
/// ```
/// use serde_json::json;
/// use whipcord_retarget::GlbWriter;
///
/// let mut writer = GlbWriter::default();
/// let corners = writer.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
/// let document = json!({ "meshes": [{ "primitives": [{ "attributes": { "POSITION": corners } }] }] });
/// assert!(GlbWriter::pack(writer.parts(document)).starts_with(b"glTF"));
/// ```
#[derive(Debug, Default)]
pub struct GlbWriter {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl GlbWriter {
    /// Adds an accessor of scalars, vectors or matrices, and gives its index.
    pub fn floats<const WIDTH: usize>(&mut self, elements: &[[f32; WIDTH]]) -> usize {
        let bound = |pick: fn(f32, f32) -> f32| -> Vec<Option<f32>> {
            (0..WIDTH)
                .map(|axis| elements.iter().map(|element| element[axis]).reduce(pick))
                .collect()
        };
        let shape = if WIDTH == 1 {
            "SCALAR".into()
        } else if WIDTH == 16 {
            "MAT4".into()
        } else {
            format!("VEC{WIDTH}")
        };
        let (min, max) = (bound(f32::min), bound(f32::max));
        let accessor = json!({ "componentType": 5126, "count": elements.len(), "type": shape, "min": min, "max": max });
        self.add(
            accessor,
            elements
                .as_flattened()
                .iter()
                .flat_map(|number| number.to_le_bytes()),
        )
    }

    /// Adds an accessor of vertex indices, and gives its index.
    pub fn indices(&mut self, indices: &[u32]) -> usize {
        let accessor = json!({ "componentType": 5125, "count": indices.len(), "type": "SCALAR" });
        self.add(
            accessor,
            indices.iter().flat_map(|index| index.to_le_bytes()),
        )
    }

    /// Adds an accessor of each vertex's four joints, and gives its index.
    pub fn joints(&mut self, joints: &[[u16; 4]]) -> usize {
        let accessor = json!({ "componentType": 5123, "count": joints.len(), "type": "VEC4" });
        self.add(
            accessor,
            joints
                .as_flattened()
                .iter()
                .flat_map(|joint| joint.to_le_bytes()),
        )
    }

    /// Adds a buffer view, such as an image's, and gives its index.
    pub fn view(&mut self, bytes: impl Iterator<Item = u8>) -> usize {
        let start = self.bytes.len().next_multiple_of(4);
        self.bytes.resize(start, 0);
        self.bytes.extend(bytes);
        self.views.push(
            json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start }),
        );
        self.views.len() - 1
    }

    fn add(&mut self, mut accessor: Value, bytes: impl Iterator<Item = u8>) -> usize {
        accessor["bufferView"] = self.view(bytes).into();
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    /// Fills in the `asset`, the accessors and the buffer of `document`, which must be an object.
    /// Returns the document and the buffer's bytes.
    pub fn parts(self, mut document: Value) -> (Value, Vec<u8>) {
        document["asset"] = json!({ "version": "2.0", "generator": "Whipcord" });
        document["buffers"] = json!([{ "byteLength": self.bytes.len() }]);
        (document["bufferViews"], document["accessors"]) =
            (self.views.into(), self.accessors.into());
        (document, self.bytes)
    }

    /// Packs the result of [`parts`](Self::parts) into the bytes of a `.glb` file.
    pub fn pack((document, buffer): (Value, Vec<u8>)) -> Vec<u8> {
        // The length is worked out as it is written.
        let header = gltf::binary::Header {
            magic: *b"glTF",
            version: 2,
            length: 0,
        };
        let glb = gltf::Glb {
            header,
            json: document.to_string().into_bytes().into(),
            bin: Some(buffer.into()),
        };
        glb.to_vec().expect("writing to memory can't fail")
    }
}
