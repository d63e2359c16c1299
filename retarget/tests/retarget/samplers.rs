//! Each way that glTF can store a curve, against values worked out from its specification.

use base64::Engine;
use serde_json::{Value, json};
use whipcord_retarget::figure::Figure;
use whipcord_retarget::{GlbWriter, Options};

use crate::support::*;

/// The figure with one clip, which moves the hips from time 0 to 2 by these values.
fn rising(
    interpolation: &str,
    heights: &[f32],
    change: impl FnOnce(&mut Value),
) -> (Value, Vec<u8>) {
    let (mut document, mut writer) = (Figure::default().parts().0, GlbWriter::default());
    let input = writer.floats(&[[0.0], [1.0], [2.0]]);
    let output = writer.floats(&heights.iter().map(|&y| [0.0, y, 0.0]).collect::<Vec<_>>());
    writer.indices(&[1]);
    document["animations"] = json!([{
        "name": "Raise",
        "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
        "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
    }]);
    let (mut document, buffer) = writer.parts(document);
    change(&mut document);
    (document, buffer)
}

fn assert_heights(saved: &Saved, expected: &[(f64, f64)]) {
    let mut player = Player::new(
        &saved
            .import("Raise", &Options::default())
            .unwrap()
            .animation,
    );
    for &(time, height) in expected {
        let found = player.joint("Hips", time).position.z;
        assert!((found - height).abs() < 0.01, "{found} at {time}");
    }
}

#[test]
fn linear_step_and_cubic_samplers() {
    let saved = |kind, heights| Saved::new(GlbWriter::pack(rising(kind, heights, |_| {})));
    assert_heights(
        &saved("LINEAR", &[1.0, 1.4, 1.2]),
        &[(0.25, 1.1), (1.5, 1.3)],
    );
    assert_heights(
        &saved("STEP", &[1.0, 1.4, 1.2]),
        &[(0.9, 1.0), (1.05, 1.4), (1.9, 1.4), (2.0, 1.2)],
    );
    // Half way, a Hermite curve is at the mean of its ends plus an eighth of the difference of its
    // slopes.
    let cubic = [0.0, 1.0, 2.0, -1.0, 1.4, 0.0, 0.0, 1.2, 0.0];
    assert_heights(
        &saved("CUBICSPLINE", &cubic),
        &[(0.5, 1.2 + 3.0 / 8.0), (1.5, 1.3)],
    );
}

#[test]
fn sparse_and_strided_accessors() {
    let sparse = rising("LINEAR", &[1.0, 1.4, 1.2], |document| {
        let indices = json!({ "bufferView": 2, "componentType": 5125 });
        document["accessors"][1]["sparse"] = json!({ "count": 1, "indices": indices, "values": { "bufferView": 1, "byteOffset": 24 } });
    });
    assert_heights(
        &Saved::new(GlbWriter::pack(sparse)),
        &[(0.5, 1.1), (1.5, 1.2)],
    );
    let strided = rising("LINEAR", &[1.0, 9.0, 1.4, 9.0, 1.2], |document| {
        (
            document["accessors"][1]["count"],
            document["bufferViews"][1]["byteStride"],
        ) = (3.into(), 24.into());
    });
    assert_heights(
        &Saved::new(GlbWriter::pack(strided)),
        &[(0.25, 1.1), (1.5, 1.3)],
    );
}

#[test]
fn buffers_embedded_or_beside_a_gltf_with_a_byte_order_mark() {
    let (mut document, buffer) = rising("LINEAR", &[1.0, 1.4, 1.2], |_| {});
    let embedded = format!(
        "data:application/octet-stream;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(&buffer)
    );
    for uri in [&embedded, "my%20data.bin", r".\MY DATA.BIN"] {
        document["buffers"][0]["uri"] = uri.into();
        let saved = Saved::new(format!("\u{feff}{document:#}").replace('\n', "\r\n"));
        std::fs::write(saved.folder.path().join("my data.bin"), &buffer).unwrap();
        assert_heights(&saved, &[(0.25, 1.1)]);
    }
}
