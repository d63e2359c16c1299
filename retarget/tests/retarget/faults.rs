//! Files that can't be imported say why, quickly and in little memory.

use serde_json::{Value, json};
use whipcord_motion::Skeleton;
use whipcord_retarget::figure::Figure;
use whipcord_retarget::{JointMap, Model, Options, clip_names};

use crate::support::*;

#[track_caller]
fn assert_says(refusal: String, words: &str) {
    assert!(refusal.contains(words), "{refusal}");
}

#[test]
fn each_fault_is_named() {
    type Change = fn(&mut Value);
    let cases: [(Change, &str); 12] = [
        (|d| d["animations"] = json!([]), "has no animations"),
        (
            |d| d["animations"][0]["name"] = "Rayse".into(),
            "did you mean Rayse?",
        ),
        (
            |d| d["extensionsRequired"] = json!(["EXT_meshopt_compression"]),
            "extension 'EXT_meshopt_compression'",
        ),
        (
            |d| d["asset"]["version"] = "1.0".into(),
            "its version is '1.0'",
        ),
        (
            |d| d["accessors"][0]["count"] = json!(u64::MAX),
            "claims over 128 MiB",
        ),
        (
            |d| d["accessors"][0]["count"] = 1_000_000.into(),
            "too short for the 1000000 elements",
        ),
        (
            |d| {
                d["accessors"][1] =
                    json!({ "componentType": 5126, "type": "VEC3", "count": 4e9 as u64 })
            },
            "claims over",
        ),
        (|d| d["nodes"][1]["children"] = json!([0]), "two parents"),
        (
            |d| d["nodes"] = json!(vec![json!({}); 70_000]),
            "over 65536 items",
        ),
        (
            |d| d["bufferViews"][0]["byteOffset"] = json!(u64::MAX),
            "is truncated",
        ),
        (
            |d| {
                d["nodes"]
                    .as_array_mut()
                    .unwrap()
                    .iter_mut()
                    .for_each(|node| node["name"] = "x".into())
            },
            "give a map",
        ),
        (
            |d| *d = json!({ "asset": { "version": "2.0" }, "nodes": [{ "name": "Cube" }] }),
            "has no skeleton",
        ),
    ];
    for (change, words) in cases {
        assert_says(Saved::changed(change).refusal(), words);
    }
    assert_says(Saved::new("").refusal(), "empty");
    assert_says(Saved::new("{}").refusal(), "not a glTF");
    assert_says(Saved::new("<html>").refusal(), "neither a .glb nor JSON");
}

#[test]
fn a_file_cut_anywhere_is_truncated() {
    let (glb, gltf) = (
        Figure::default().glb(),
        Figure::default().parts().0.to_string(),
    );
    for whole in [&glb[..], gltf.as_bytes()] {
        for length in [5, 19, 21, 500, whole.len() / 2, whole.len() - 1] {
            let saved = Saved::new(&whole[..length]);
            assert_says(saved.refusal(), "is truncated");
            assert!(clip_names(&saved.path).is_err());
        }
    }
}

#[test]
fn a_buffer_must_be_whole_and_within_the_folder() {
    let (mut document, buffer) = Figure::default().parts();
    let outside = Saved::new(&buffer);
    let climbing = format!(
        "../{}/model.glb",
        outside.folder.path().file_name().unwrap().display()
    );
    let mut cases = vec![
        ("gone.bin", "'gone.bin', which is missing"),
        ("short.bin", "'short.bin' has 10 bytes"),
    ];
    cases.extend(
        [
            &climbing,
            outside.path.to_str().unwrap(),
            "%2e%2e/nothing.bin",
            "file:x.bin",
        ]
        .map(|uri| (uri, "outside")),
    );
    cases.extend(cfg!(unix).then_some(("link.bin", "outside")));
    for (uri, words) in cases {
        document["buffers"][0]["uri"] = uri.into();
        let saved = Saved::new(document.to_string());
        std::fs::write(saved.folder.path().join("short.bin"), &buffer[..10]).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(&outside.path, saved.folder.path().join("link.bin")).unwrap();
        assert_says(saved.refusal(), words);
        assert_eq!(
            clip_names(&saved.path).unwrap().len(),
            7,
            "listing needs no buffer"
        );
    }
}

fn numbers<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| numbers(item, found)),
        Value::Object(fields) => fields.values_mut().for_each(|field| numbers(field, found)),
        Value::Number(_) => found.push(value),
        _ => {}
    }
}

#[test]
fn whatever_numbers_a_file_has_the_result_is_an_error_or_valid() {
    let (mut whole, buffer) = Figure::default().parts();
    whole["animations"].as_array_mut().unwrap().truncate(1);
    ["accessors", "bufferViews"]
        .into_iter()
        .for_each(|list| whole[list].as_array_mut().unwrap().truncate(26));
    let odd = [
        json!(0),
        json!(1),
        json!(3),
        json!(-1),
        json!(1e300),
        json!(1e-300),
        json!(u64::MAX),
        json!(5122),
    ];
    let (mut random, mut imported) = (fastrand::Rng::with_seed(9), 0);
    for _ in 0..400 {
        let (mut document, mut buffer, mut found) =
            (whole.clone(), buffer[..16_000].to_vec(), Vec::new());
        numbers(&mut document, &mut found);
        for _ in 0..2 {
            *found.swap_remove(random.usize(..found.len())) =
                odd[random.usize(..odd.len())].clone();
            buffer[random.usize(..16_000)] = random.u8(..);
        }
        if let Ok(result) = Saved::new(whipcord_retarget::GlbWriter::pack((document, buffer)))
            .import("Raise", &Options::default())
        {
            assert_definable(&result.animation);
            imported += 1;
        }
    }
    assert!((40..360).contains(&imported), "{imported}");
}

#[test]
#[ignore = "needs ../shared"]
fn models_that_are_no_humanoids_are_refused_from_shared() {
    for (name, words) in [
        ("Fox.glb", "no joint was found for RightUpLeg"),
        ("RiggedSimple.glb", "not a humanoid"),
        ("InterpolationTest.glb", "has no skeleton"),
        ("Box.glb", "has no skeleton"),
    ] {
        let model = Model::open(&shared(name), &shared("")).unwrap();
        assert_says(
            model
                .retargeter(&Skeleton::humanoid(), &JointMap::new())
                .err()
                .unwrap()
                .to_string(),
            words,
        );
    }
}
