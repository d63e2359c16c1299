//! Everything that glTF lets a file write in another way.

use serde_json::{Value, json};
use whipcord_retarget::figure::{Figure, Naming};
use whipcord_retarget::{Model, Options, clip_names};

use crate::draft::*;
use crate::support::*;

#[test]
fn an_import_starts_at_the_first_key() {
    let wanted = Draft::plain().import();
    for start in [1.0 / 24.0, 0.4, 7.0] {
        let mut draft = Draft::plain();
        let times: Vec<f64> = (0..=60).map(|key| start + f64::from(key) / 30.0).collect();
        let input = draft.accessor("SCALAR", times.len(), &times);
        for sampler in draft.json["animations"][0]["samplers"]
            .as_array_mut()
            .unwrap()
        {
            sampler["input"] = input.into();
        }
        assert_alike(&draft.import(), &wanted, &start.to_string());
    }
}

fn to_floats(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(to_floats),
        Value::Object(fields) => fields.values_mut().for_each(to_floats),
        Value::Number(number) => *json = number.as_f64().into(),
        _ => {}
    }
}

#[test]
fn any_integer_may_be_written_as_a_float() {
    let mut draft = Draft::plain();
    draft.skin(&[("Hips", glam::DVec3::Y)]);
    draft.json["bufferViews"][0]["byteStride"] = 4.into();
    let part = json!({ "bufferView": 0, "byteOffset": 0, "componentType": 5121 });
    draft.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": part, "values": part });
    let wanted = draft.import();
    to_floats(&mut draft.json);
    assert!(draft.json.to_string().contains("5126.0"));
    assert_eq!(draft.import(), wanted);
    draft.json["accessors"][0]["count"] = 1.5.into();
    assert!(
        draft
            .save()
            .refusal()
            .contains("1.5 is not a valid index or size")
    );
}

#[test]
fn a_data_uri_may_be_percent_encoded() {
    let mut draft = Draft::plain();
    draft.buffer.clear();
    draft.json["accessors"] = json!([]);
    draft.json["bufferViews"] = json!([]);
    draft.hold_hips(glam::DVec3::Y * 1.5, glam::DQuat::IDENTITY);
    let wanted = draft.import();
    let escaped =
        |bytes: &[u8]| -> String { bytes.iter().map(|byte| format!("%{byte:02X}")).collect() };
    // The time 0, the place (0, 1.5, 0), and then the rotation.
    let base64 = "AAAAAAAAAAAAAMA/AAAAAA==";
    let rotation = escaped(&draft.buffer[16..]);
    draft.json["bufferViews"][2] = json!({ "buffer": 1, "byteLength": 16 });
    draft.json["buffers"] = json!([
        { "uri": format!("data:application/gltf-buffer;base64,{}", escaped(base64.as_bytes())) },
        { "uri": format!("DATA:application/octet-stream,{rotation}") },
    ]);
    let saved = Saved::new(draft.json.to_string());
    assert_eq!(
        saved
            .import("Swing", &Options::default())
            .unwrap()
            .animation,
        wanted
    );
}

#[test]
fn only_a_required_extension_that_may_change_the_keys_is_refused() {
    let (mut draft, wanted) = (Draft::plain(), Draft::plain().import());
    draft.json["extensionsRequired"] = json!([
        "EXT_mesh_gpu_instancing",
        "KHR_node_visibility",
        "KHR_xmp_json_ld",
        "ACME_materials_glitter",
        "VRMC_vrm",
        "KHR_animation_pointer",
        "EXT_meshopt_compression",
    ]);
    let compressed = json!({ "EXT_meshopt_compression": {} });
    // This view belongs to a clip that was taken out.
    draft.json["bufferViews"][0]["extensions"] = compressed.clone();
    for channel in draft.json["animations"][0]["channels"]
        .as_array_mut()
        .unwrap()
    {
        let target = &channel["target"];
        let pointer = format!(
            "/nodes/{}/{}",
            target["node"],
            target["path"].as_str().unwrap()
        );
        channel["target"] = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
    }
    assert_eq!(draft.import(), wanted);

    let refusal = |draft: &Draft| {
        draft
            .save()
            .import("Swing", &Options::default())
            .unwrap_err()
            .to_string()
    };
    let keys = draft.json["animations"][0]["samplers"][1]["output"]
        .as_u64()
        .unwrap();
    draft.json["bufferViews"][keys as usize]["extensions"] = compressed;
    assert!(refusal(&draft).contains("can't be decompressed"));
    draft.json["extensionsRequired"] = json!(["ACME_animation_wobble"]);
    assert!(refusal(&draft).contains("extension 'ACME_animation_wobble'"));
}

#[test]
fn a_vrm_animation_names_its_bones_in_a_table_and_its_clip_by_its_file() {
    let mut draft = Draft::plain();
    let mut bones = json!({});
    let mut add = |role: String, joint: &str| {
        bones[role] = json!({ "node": draft.find(joint) });
        draft.node(joint)["name"] = "x".into();
    };
    let trunk = [
        ("hips", "Hips"),
        ("spine", "Spine"),
        ("chest", "Spine1"),
        ("upperChest", "Spine2"),
        ("neck", "Neck"),
        ("head", "Head"),
    ];
    trunk
        .into_iter()
        .for_each(|(role, joint)| add(role.into(), joint));
    let roles = "Shoulder UpperArm LowerArm Hand MiddleProximal UpperLeg LowerLeg Foot Toes";
    let joints = "Shoulder Arm ForeArm Hand HandMiddle1 UpLeg Leg Foot ToeBase";
    for (role, joint) in roles.split(' ').zip(joints.split(' ')) {
        add(format!("left{role}"), &format!("Left{joint}"));
        add(format!("right{role}"), &format!("Right{joint}"));
    }
    draft.json["extensions"] =
        json!({ "VRMC_vrm_animation": { "humanoid": { "humanBones": bones } } });
    (draft.json["skins"], draft.json["animations"][0]["name"]) = (json!([]), Value::Null);
    let saved = draft.save();
    let path = saved.path.with_file_name("挨拶.vrma");
    std::fs::rename(&saved.path, &path).unwrap();
    assert_eq!(clip_names(&path).unwrap(), ["挨拶"]);
    let model = Model::open(&path, saved.folder.path()).unwrap();
    let retargeter = model.retargeter(&whipcord_motion::Skeleton::humanoid(), &Default::default());
    let got = retargeter
        .unwrap()
        .import("挨拶", &Options::default())
        .unwrap()
        .animation;
    let vrm = Figure {
        naming: Naming::Vrm,
        ..Default::default()
    };
    assert_alike(&got, &Draft::of(vrm).import(), "a .vrma");
}
