//! Compares the shapes with the parsers that they describe.

use serde_json::{Value as Json, json};
use whipcord_scripting_boundary::Side;
use whipcord_scripting_values::read::{self, Reader};
use whipcord_scripting_values::{Result, Value};

use super::named;
use crate::api::{self, Need, Type, raised};

type Read = fn(&Reader) -> Result<()>;

const PROP: Read = |reader| read::physical_prop(reader).map(drop);
const ANIMATION: Read = |reader| read::animation(reader).map(drop);
const PLAY: Read = |reader| read::play_options(reader).map(drop);
/// These are read by their calls, not by their shapes' readers.
const READ_ELSEWHERE: [&str; 4] = ["syncWith", "rootMotion", "toward", "dangle"];

/// Each shape with its reader, a valid argument, and where in that the shape is.
fn samples() -> Vec<(&'static str, Read, Json, &'static str)> {
    let prop = json!({ "kind": "rope", "grip": {}, "physics": {} });
    let mesh = json!({ "at": [0, 0, 0], "turn": [0, 0, 0] });
    let first_key = json!({ "time": 0, "pose": {}, "prop": {}, "mesh": mesh });
    let keys = json!([first_key, { "time": 1, "pose": {} }]);
    let events = json!([{ "time": 0, "kind": "sound", "name": "a.b.c" }]);
    let track = json!({ "rate": 1, "length": 1, "frames": [[0, 0, 0, 0]] });
    let animation = json!({ "keys": keys, "events": events, "lashTrack": track });
    let point = json!([{ "ms": 1, "position": { "x": 0, "y": 0, "z": 0 } }]);
    vec![
        ("PhysicalProp", PROP, prop.clone(), ""),
        ("Grip", PROP, prop.clone(), "/grip"),
        ("Physics", PROP, prop, "/physics"),
        ("Animation", ANIMATION, animation.clone(), ""),
        ("Keyframe", ANIMATION, animation.clone(), "/keys/1"),
        ("PropKey", ANIMATION, animation.clone(), "/keys/0/prop"),
        ("MeshKey", ANIMATION, animation.clone(), "/keys/0/mesh"),
        ("TimedEvent", ANIMATION, animation.clone(), "/events/0"),
        ("LashTrack", ANIMATION, animation, "/lashTrack"),
        ("PlayOptions", PLAY, json!({}), ""),
        (
            "LookLimits",
            PLAY,
            json!({ "lockRotation": {} }),
            "/lockRotation",
        ),
        (
            "CarriedProp",
            |reader| read::carried(reader).map(drop),
            json!({ "model": "m" }),
            "",
        ),
        (
            "LayerOptions",
            |reader| read::layer_options(reader, |_| Ok(())).map(drop),
            json!({}),
            "",
        ),
        (
            "BlendMember",
            |reader| read::blend_members(reader, |name| name.string().map(String::from)).map(drop),
            json!([{ "animation": "a", "at": [0] }]),
            "/0",
        ),
        (
            "GlideOptions",
            |reader| {
                read::glide_options(reader, glam::DVec3::ZERO, glam::DQuat::IDENTITY).map(drop)
            },
            json!({}),
            "",
        ),
        (
            "PathPoint",
            |reader| read::path_legs(reader, glam::DQuat::IDENTITY, read::position).map(drop),
            point,
            "/0",
        ),
    ]
}

#[test]
fn each_shape_has_its_readers_fields_needs_ranges_and_words() {
    for (name, read, sample, pointer) in samples() {
        let with = |field: &str, value: Option<Json>| {
            let mut changed = sample.clone();
            let fields = changed
                .pointer_mut(pointer)
                .unwrap()
                .as_object_mut()
                .unwrap();
            _ = match value {
                Some(value) => fields.insert(field.into(), value),
                None => fields.remove(field),
            };
            read(&Reader::new("argument", &Value::from(changed), 0))
        };
        let shape = named(name).unwrap();
        let refusal = with("zzzzzzzzzzzz", Some(1.into())).unwrap_err().message;
        let known = refusal
            .split_once("(use ")
            .unwrap()
            .1
            .trim_end_matches(')')
            .replace(" or ", ", ");
        assert_eq!(
            known,
            shape
                .fields
                .iter()
                .map(|field| field.name)
                .collect::<Vec<_>>()
                .join(", "),
            "{name}"
        );
        for field in &shape.fields {
            let accepts = |value: Json| with(field.name, Some(value)).is_ok();
            let place = format!("{name}.{}", field.name);
            assert_eq!(
                with(field.name, None).is_err(),
                field.need == Need::Required,
                "{place}"
            );
            match &field.kind {
                Type::Bounded(range) => {
                    // A second key can't be at time 0.
                    assert!(
                        accepts(range.max.into())
                            && (accepts(range.min.into()) || name == "Keyframe"),
                        "{place}"
                    );
                    assert!(
                        !accepts((range.max + 0.001).into())
                            && !accepts((range.min - 0.001).into()),
                        "{place}"
                    );
                }
                Type::Words(words) => {
                    assert!(
                        words.iter().all(|&word| accepts(word.into())) && !accepts("z".into()),
                        "{place}"
                    )
                }
                Type::Text(bytes) => {
                    assert!(
                        accepts("a".repeat(*bytes).into())
                            && !accepts("a".repeat(bytes + 1).into()),
                        "{place}"
                    )
                }
                _ if READ_ELSEWHERE.contains(&field.name) => {}
                Type::Boolean => assert!(accepts(true.into()) && !accepts(1.into()), "{place}"),
                _ => assert!(!accepts(Json::Null), "{place}"),
            }
        }
    }
}

#[test]
fn every_type_that_is_named_is_a_class_or_a_shape() {
    let groups = [
        api::groups(Side::Server),
        api::groups(Side::Client),
        api::test_groups(),
    ];
    let groups = || groups.into_iter().flatten();
    let mut names: Vec<_> = super::all()
        .iter()
        .flat_map(|shape| shape.names())
        .collect();
    for entry in groups().flat_map(|group| &group.entries) {
        names.extend(entry.result.names());
        names.extend(entry.parameters.iter().flat_map(|one| one.ty.names()));
    }
    for event in raised::events(Side::Server) {
        names.extend(event.parameters.iter().flat_map(|one| one.kind.names()));
    }
    assert!(names.contains(&"Hit") && names.contains(&"Orientation"));
    for name in names {
        let is_class = groups().any(|group| group.name == name && group.constructor().is_some());
        assert!(is_class || named(name).is_some(), "{name} is not declared");
    }
}
