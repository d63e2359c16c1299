//! Streamed models in Chromium.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::{Value, json};

use super::browser::{STAGE, scenario_at};
use crate::support::Served;

/// One cyan pixel.
const PNG: &[u8] =
    b"\x89\x50\x4e\x47\x0d\x0a\x1a\x0a\x00\x00\x00\x0d\x49\x48\x44\x52\x00\x00\x00\x01\x00\x00\x00\x01\x08\x02\
    \x00\x00\x00\x90\x77\x53\xde\x00\x00\x00\x0c\x49\x44\x41\x54\x78\x9c\x63\x60\xf8\xff\x1f\x00\x03\x01\x01\
    \xff\xb6\x12\xa2\xd5\x00\x00\x00\x00\x49\x45\x4e\x44\xae\x42\x60\x82";

/// An upright triangle a metre high, in glTF's axes, and its texture's coordinates.
fn points() -> Vec<u8> {
    let corners = [-0.5, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 1.0, 0.0];
    corners
        .into_iter()
        .chain([0.0; 6])
        .flat_map(f32::to_le_bytes)
        .collect()
}

/// Unlit, so that its pixels have its own colour.
fn triangle(buffer: Option<&str>, color: Value) -> Value {
    let mut buffers = json!([{ "byteLength": 60 }]);
    buffer
        .into_iter()
        .for_each(|uri| buffers[0]["uri"] = uri.into());
    json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": color, "extensions": { "KHR_materials_unlit": {} } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "../Textures/one%20pixel.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-0.5, 0, 0], "max": [0.5, 1, 0] },
            { "bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC2" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }, { "buffer": 0, "byteOffset": 36, "byteLength": 24 }],
        "buffers": buffers,
    })
}

fn glb(document: &Value) -> Vec<u8> {
    let (mut text, points) = (document.to_string().into_bytes(), points());
    text.resize(text.len().next_multiple_of(4), b' ');
    let [whole, first, second] = [28 + text.len() + points.len(), text.len(), points.len()]
        .map(|size| (size as u32).to_le_bytes());
    [
        &b"glTF\x02\0\0\0"[..],
        &whole,
        &first,
        b"JSON",
        &text,
        &second,
        b"BIN\0",
        &points,
    ]
    .concat()
}

pub fn magenta_glb() -> Vec<u8> {
    glb(&triangle(None, json!({ "baseColorFactor": [1, 0, 1, 1] })))
}

#[test]
#[ignore = "needs Chromium and npm"]
fn streamed_models_are_drawn_and_fetch_nothing_from_outside_their_resource() {
    let outside = TcpListener::bind("127.0.0.1:0").unwrap();
    outside.set_nonblocking(true).unwrap();
    let mut served = Served::files(&[STAGE], &[]);
    let script = "const names = ['whole', 'parts', 'missing', 'broken', 'remote', 'climbing', 'huge', 'endless', 'stained', 'absent'];
        const props = names.map((name, nth) =>
          kcds.world.Prop.spawn(`Objects/${name}.cgf`, { x: nth % 2 ? 1.2 : -1.2, y: nth < 2 ? 0 : nth, z: 0 }));
        kcds.core.Events.on('consoleCommand', () => props[0].destroy());";
    let magenta = || json!({ "baseColorFactor": [1, 0, 1, 1] });
    let gltf = |buffer: &str, color| triangle(Some(buffer), color).to_string().into_bytes();
    let changed = |pointer: &str, value: Value| {
        let mut document = triangle(None, magenta());
        *document.pointer_mut(pointer).unwrap() = value;
        glb(&document)
    };
    let textured = |image: &str| {
        let mut document = triangle(
            Some("parts.bin"),
            json!({ "baseColorTexture": { "index": 0 } }),
        );
        document["images"][0]["uri"] = image.into();
        document.to_string().into_bytes()
    };
    let files = [
        ("package.json", br#"{ "name": "models" }"#.to_vec()),
        ("server.js", script.into()),
        // Mirrored, and so seen from its back unless the page turns it.
        (
            "stream/objects/whole.glb",
            changed("/nodes/0", json!({ "mesh": 0, "scale": [-1, 1, 1] })),
        ),
        (
            "stream/objects/huge.glb",
            changed(
                "/accessors/1",
                json!({ "componentType": 5126, "count": 4e8, "type": "VEC2" }),
            ),
        ),
        (
            "stream/objects/endless.glb",
            changed("/nodes/0", json!({ "mesh": 0, "children": [0] })),
        ),
        (
            "stream/objects/parts.gltf",
            gltf("parts.bin", json!({ "baseColorTexture": { "index": 0 } })),
        ),
        ("stream/objects/parts.bin", points()),
        ("stream/objects/stained.gltf", textured("stained.png")),
        ("stream/objects/stained.png", PNG[..20].into()),
        ("stream/objects/absent.gltf", textured("absent.png")),
        ("stream/textures/one pixel.png", PNG.into()),
        (
            "stream/objects/broken.glb",
            glb(&triangle(None, magenta()))[..200].into(),
        ),
        (
            "stream/objects/remote.gltf",
            gltf(
                &format!("http://{}/parts.bin", outside.local_addr().unwrap()),
                magenta(),
            ),
        ),
        (
            "stream/objects/climbing.gltf",
            gltf("../../../../page.js", magenta()),
        ),
    ];
    files
        .into_iter()
        .for_each(|(path, content)| served.write(&format!("resources/models/{path}"), content));
    served.enter("refresh");
    scenario_at(&mut served, "meshes");
    assert_eq!(outside.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
#[ignore = "needs Chromium and npm"]
fn a_download_shows_its_progress() {
    let mut served = Served::files(&[STAGE], &[]);
    served.write("resources/large/package.json", r#"{ "name": "large" }"#);
    served.write("resources/large/server.js", "");
    served.write("resources/large/stream/large.bin", vec![0; 100_000_000]);
    served.enter("refresh");
    scenario_at(&mut served, "download");
}
