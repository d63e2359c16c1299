//! What a getter gives, its setter takes.

use proptest::prelude::*;
use serde_json::json;
use whipcord_protocol::Value;
use whipcord_protocol::read::{self, Reader};

use crate::values::{animation, physical_prop};

fn prop_read_back(given: serde_json::Value) -> serde_json::Value {
    let prop = read::physical_prop(&Reader::new("options", &given.into(), 0)).unwrap();
    read::physical_prop_value(&prop).to_json().unwrap()
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_prop_is_unchanged_by_getter_then_setter(prop in physical_prop()) {
        prop_assert_eq!(read::physical_prop(&Reader::new("options", &read::physical_prop_value(&prop), 0)), Ok(prop));
    }

    #[test]
    fn an_animation_is_unchanged_by_getter_then_setter(animation in animation()) {
        let value = read::animation_value(&animation);
        prop_assert_eq!(read::animation(&Reader::new("animation", &value, 0)), Ok(animation));
    }
}

#[test]
fn a_props_getter_fills_in_the_defaults_and_shows_the_rarer_settings_only_when_changed() {
    let given =
        json!({ "kind": "chain", "length": 1.236, "physics": { "curl": 30, "friction": 0.5 } });
    let physics = json!({
        "gravity": 9.8, "damping": 0.3, "mass": 0.5, "air": 0.1, "bend": 0, "stiffness": 0, "collide": 1, "curl": 30
    });
    let grip = json!({ "pitch": 90, "twist": 0 });
    assert_eq!(
        prop_read_back(given),
        json!({
            "kind": "chain", "segments": 24, "length": 1.24, "hand": "RightHand", "grip": grip, "physics": physics
        })
    );
}

#[test]
fn an_animations_getter_adds_only_blend_and_loop() {
    let keys = json!([{ "time": 0, "pose": { "Head": [0.1, 0, 9.8] } }, { "time": 1, "pose": {}, "lift": 0 }]);
    let animation = read::pose_animation(&Reader::new(
        "animation",
        &Value::from(json!({ "keys": keys })),
        0,
    ))
    .unwrap();
    assert_eq!(
        read::animation_value(&animation).to_json(),
        Ok(json!({ "keys": keys, "blend": "spline", "loop": true }))
    );
}
