//! A model's triangles. Each expected point is worked out by hand: glTF's (x, y, z) is (x, −z, y).

use std::io;

use glam::DVec3;
use serde_json::{Value, json};
use whipcord_retarget::{Geometry, GlbWriter, Purpose};

/// A document whose accessor 0 has the corners of a unit square that faces up, and whose mesh 0
/// is the first three of them.
fn draft(nodes: Value, change: impl FnOnce(&mut GlbWriter, &mut Value)) -> (Value, Vec<u8>) {
    let mut writer = GlbWriter::default();
    writer.floats(&[[0., 0., 0.], [1., 0., 0.], [0., 0., -1.], [1., 0., -1.]]);
    let mut document = json!({
        "scenes": [{ "nodes": [0] }],
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
    });
    change(&mut writer, &mut document);
    writer.parts(document)
}

fn read(parts: (Value, Vec<u8>), purpose: Purpose) -> Result<Geometry, String> {
    let glb = GlbWriter::pack(parts);
    Geometry::read("stream/a.glb", purpose, |_| {
        Ok((glb.len() as u64, &glb[..]))
    })
    .map_err(|error| error.to_string())
}

fn corners(geometry: &Geometry) -> Vec<[DVec3; 3]> {
    let triangles = geometry.triangles.iter();
    triangles
        .map(|triangle| triangle.map(|corner| geometry.vertices[corner as usize]))
        .collect()
}

#[track_caller]
fn assert_triangles(parts: (Value, Vec<u8>), wanted: &[[[f64; 3]; 3]]) {
    let got = corners(&read(parts, Purpose::Collider).unwrap());
    let mut pairs = got.as_flattened().iter().zip(wanted.as_flattened());
    assert!(
        got.len() == wanted.len() && pairs.all(|(got, &at)| got.distance(at.into()) < 1e-4),
        "{got:?}"
    );
}

#[test]
fn nodes_are_placed_by_their_ancestors_and_a_mirrored_one_keeps_its_front() {
    let turn = std::f64::consts::FRAC_1_SQRT_2;
    let nodes = json!([
        { "translation": [10, 20, 30], "children": [1, 2] },
        { "mesh": 0, "rotation": [0, turn, 0, turn], "scale": [2, 2, 2] },
        { "mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1] },
        { "mesh": 0, "name": "in no scene" },
    ]);
    assert_triangles(
        draft(nodes, |_, _| {}),
        &[
            [[10., -30., 20.], [10., -28., 20.], [8., -30., 20.]],
            [[10., -30., 25.], [10., -29., 25.], [9., -30., 25.]],
        ],
    );
}

#[test]
fn names_choose_the_nodes_that_are_solid_and_those_that_are_drawn() {
    let heights = |names: &[&str], purpose| {
        let mut nodes = vec![json!({ "children": (1..=names.len()).collect::<Vec<_>>() })];
        for (index, name) in names.iter().enumerate() {
            nodes.push(json!({ "name": name, "mesh": 0, "translation": [0, index, 0] }));
        }
        nodes[names.len()]["children"] = json!([nodes.len()]);
        nodes.push(json!({ "mesh": 0, "translation": [0, 100, 0] }));
        let geometry = read(draft(nodes.into(), |_, _| {}), purpose).unwrap();
        let heights = corners(&geometry).into_iter().map(|[a, ..]| a.z as u32);
        heights.collect::<Vec<_>>()
    };
    let names = [
        "Wall",
        "Wall-col.001",
        "UCX_Wall",
        "a-collar",
        "Step-colonly.12",
    ];
    assert_eq!(heights(&names, Purpose::Collider), [1, 2, 4, 104]);
    assert_eq!(heights(&names, Purpose::Cloth), [0, 1, 3]);
    assert_eq!(heights(&["Wall", "col"], Purpose::Collider), [0, 1, 101]);
}

#[test]
fn strips_and_fans_face_one_way_and_lines_are_left_out() {
    for (mode, order, count) in [
        (5, [0, 1, 2, 3], 2),
        (6, [0, 1, 3, 2], 2),
        (1, [0, 1, 2, 3], 0),
    ] {
        let parts = draft(json!([{ "mesh": 0 }]), |writer, document| {
            let primitive = &mut document["meshes"][0]["primitives"][0];
            (primitive["mode"], primitive["indices"]) =
                (mode.into(), writer.indices(&order).into());
        });
        let triangles = corners(&read(parts, Purpose::Collider).unwrap());
        let normals: Vec<_> = triangles
            .iter()
            .map(|[a, b, c]| (b - a).cross(c - a))
            .collect();
        assert_eq!(normals, vec![DVec3::Z; count]);
        let centres: DVec3 = triangles.as_flattened().iter().sum();
        assert_eq!(centres, DVec3::new(1.5, 1.5, 0.0) * count as f64);
    }
}

#[test]
fn instances_morphs_skins_and_quantised_positions_are_placed_as_drawn() {
    let instanced = draft(
        json!([{ "mesh": 0, "scale": [1, 2, 1] }]),
        |writer, document| {
            let attributes = json!({
                "TRANSLATION": writer.floats(&[[0., 1., 0.], [5., 0., 0.]]),
                "SCALE": writer.floats(&[[1., 1., 1.], [3., 1., 1.]]),
            });
            document["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
                attributes;
        },
    );
    assert_triangles(
        instanced,
        &[
            [[0., 0., 2.], [1., 0., 2.], [0., 1., 2.]],
            [[5., 0., 0.], [8., 0., 0.], [5., 1., 0.]],
        ],
    );

    let nodes = json!([
        { "mesh": 0, "skin": 0, "translation": [9, 0, 0], "children": [1] },
        { "translation": [-9, 3, 0] },
    ]);
    let posed = draft(nodes, |writer, document| {
        document["skins"] = json!([{ "joints": [1] }]);
        document["meshes"][0]["weights"] = json!([0.5]);
        let primitive = &mut document["meshes"][0]["primitives"][0];
        primitive["targets"] = json!([{ "POSITION": writer.floats(&[[0., 2., 0.]; 4]) }]);
        primitive["attributes"]["JOINTS_0"] = writer.floats(&[[0.; 4]; 4]).into();
        primitive["attributes"]["WEIGHTS_0"] = writer.floats(&[[1., 0., 0., 0.]; 4]).into();
    });
    assert_triangles(posed, &[[[0., 0., 4.], [1., 0., 4.], [0., 1., 4.]]]);

    let (mut document, _) = draft(json!([{ "mesh": 0, "scale": [4, 4, 4] }]), |_, _| {});
    document["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    document["bufferViews"] = json!([{ "buffer": 0, "byteLength": 12, "byteStride": 4 }]);
    document["accessors"] = json!([{ "bufferView": 0, "componentType": 5120, "normalized": true, "count": 3, "type": "VEC3" }]);
    let bytes = [0, 0, 0, 9, 127, 0, 0, 9, 0, 0, -127_i8 as u8, 9];
    assert_triangles(
        (document, bytes.into()),
        &[[[0., 0., 0.], [4., 0., 0.], [0., 4., 0.]]],
    );
}

#[test]
fn a_gltf_takes_its_buffers_from_its_own_resource_only() {
    let read = |uri: &str, size: Option<u64>| {
        let (mut document, buffer) = draft(json!([{ "mesh": 0 }]), |_, _| {});
        document["buffers"][0]["uri"] = uri.into();
        let text = document.to_string();
        let geometry = Geometry::read("stream/yard/a.gltf", Purpose::Collider, |path| match path {
            "stream/yard/a.gltf" => Ok((text.len() as u64, text.as_bytes())),
            "stream/my data.bin" => Ok((size.unwrap_or(buffer.len() as u64), &buffer[..])),
            _ => Err(io::ErrorKind::NotFound.into()),
        });
        geometry.map_or_else(
            |error| error.to_string(),
            |found| format!("{:?}", found.triangles),
        )
    };
    assert_eq!(read("../my%20data.bin", None), "[[0, 1, 2]]");
    assert!(read("../my%20data.bin", Some(1 << 40)).contains("is over 128 MiB"));
    assert!(read("other.bin", None).contains("which is missing"));
    assert!(read("../../../my%20data.bin", None).contains("outside the folder"));
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    type Change = fn(&mut Value, &mut Vec<u8>);
    let cases: [(Change, &str); 6] = [
        (
            |document, _| document["accessors"][0]["count"] = 3_000_000_000_u64.into(),
            "has 1000000000 triangles, and the most allowed is 2000000",
        ),
        (
            |document, _| {
                document["accessors"][1]["count"] = 2_000_001.into();
                document["nodes"][0]["extensions"] =
                    json!({ "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": 1 } } });
            },
            "has 2000001 triangles",
        ),
        (
            |document, _| {
                document["accessors"][0]["bufferView"].take();
                document["meshes"][0]["primitives"][0]["extensions"] =
                    json!({ "KHR_draco_mesh_compression": {} });
            },
            "is compressed with \"KHR_draco_mesh_compression\"",
        ),
        (
            |document, _| {
                document["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
                document["bufferViews"][0]["extensions"] = json!({ "EXT_meshopt_compression": {} });
            },
            "is compressed with \"EXT_meshopt_compression\"",
        ),
        (
            |_, bytes| bytes[..4].copy_from_slice(&f32::NAN.to_le_bytes()),
            "not finite",
        ),
        (
            |document, _| document["meshes"][0]["primitives"][0]["indices"] = 1.into(),
            "a corner that is not a vertex",
        ),
    ];
    for (change, cause) in cases {
        let (mut document, mut bytes) = draft(json!([{ "mesh": 0 }]), |writer, _| {
            _ = writer.indices(&[0, 1, 4])
        });
        change(&mut document, &mut bytes);
        let error = read((document, bytes), Purpose::Collider).unwrap_err();
        assert!(error.replace('\'', "\"").contains(cause), "{error}");
    }
}

#[test]
fn damaged_bytes_never_panic_and_stored_triangles_come_back_exactly() {
    let parts = draft(
        json!([{ "mesh": 0, "scale": [0.1, 3, 7] }]),
        |writer, document| {
            document["meshes"][0]["primitives"][0]["indices"] =
                writer.indices(&[0, 1, 2, 2, 1, 3]).into();
        },
    );
    let (glb, mut random) = (GlbWriter::pack(parts.clone()), fastrand::Rng::with_seed(16));
    let sound = read(parts, Purpose::Collider).unwrap();
    assert_eq!(
        Geometry::from_bytes(&sound.to_bytes()).as_ref(),
        Some(&sound)
    );
    let mut differing = 0;
    for _ in 0..2000 {
        let mut bytes = glb.clone();
        bytes[random.usize(..glb.len())] = random.u8(b'0'..=b'9');
        let open = |_: &str| Ok((bytes.len() as u64, &bytes[..]));
        if let Ok(found) = Geometry::read("a.glb", Purpose::Collider, open) {
            assert_eq!(
                found.version() == sound.version(),
                found.to_bytes() == sound.to_bytes()
            );
            assert_eq!(corners(&found).len(), found.triangles.len());
            differing += u32::from(found != sound);
        }
    }
    assert!(differing > 20);
}
