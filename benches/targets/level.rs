//! A level of 500,000 triangles: how soon it is solid, and what a ray into it costs.

use serde_json::json;
use whipcord_retarget::GlbWriter;

const CELLS: u32 = 500;
const CELL_METRES: f64 = 0.5;

/// The ground's height: gentle hills, all above the floor.
pub fn height(x: f64, y: f64) -> f64 {
    2.0 + (x / 7.0).sin() * (y / 9.0).cos() + 0.1 * (x + y).sin()
}

/// The level, which reaches 125 m from its origin in x and y.
pub fn glb() -> Vec<u8> {
    let side = CELLS + 1;
    let along = |index: u32| (f64::from(index) - f64::from(CELLS) / 2.0) * CELL_METRES;
    let vertex = |index: u32| {
        let (x, y) = (along(index % side), along(index / side));
        [x as f32, height(x, y) as f32, -y as f32]
    };
    let cell = |index: u32| {
        let near = index / CELLS * side + index % CELLS;
        let far = near + side;
        [near, near + 1, far + 1, near, far + 1, far]
    };
    let mut writer = GlbWriter::default();
    let positions = writer.floats(&(0..side * side).map(vertex).collect::<Vec<_>>());
    let indices = writer.indices(&(0..CELLS * CELLS).flat_map(cell).collect::<Vec<_>>());
    GlbWriter::pack(writer.parts(json!({
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": positions }, "indices": indices }] }],
    })))
}
