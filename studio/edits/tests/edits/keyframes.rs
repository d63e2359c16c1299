use serde_json::{Value as Json, from_value, json};
use whipcord_motion::Animation;
use whipcord_studio_edits::{DeleteKeys, MoveKeys, rows};

use crate::support::*;

fn moved(animation: &Animation, options: Json) -> Animation {
    apply(&from_value::<MoveKeys>(options).unwrap(), animation).animation
}

fn without(animation: &Animation, keys: Json) -> Animation {
    apply(
        &from_value::<DeleteKeys>(json!({ "keys": keys })).unwrap(),
        animation,
    )
    .animation
}

fn three() -> Animation {
    arm(&[(0.0, 10.0), (1.0, 50.0), (2.0, 30.0)])
}

#[test]
fn whole_keys_move_together_replace_what_they_land_on_and_leave_a_key_at_zero() {
    for (times, by, copy, expected) in [
        (
            &[1][..],
            1.5,
            false,
            &[(0.0, 10.0), (2.0, 30.0), (2.5, 50.0)][..],
        ),
        (&[1], 1.0, false, &[(0.0, 10.0), (2.0, 50.0)]),
        (
            &[1, 2],
            1.0,
            false,
            &[(0.0, 10.0), (2.0, 50.0), (3.0, 30.0)],
        ),
        (
            &[0],
            3.0,
            true,
            &[(0.0, 10.0), (1.0, 50.0), (2.0, 30.0), (3.0, 10.0)],
        ),
        (
            &[0],
            0.5,
            false,
            &[(0.0, 10.0), (0.5, 10.0), (1.0, 50.0), (2.0, 30.0)],
        ),
    ] {
        let keys: Vec<Json> = times.iter().map(|time| json!({ "time": time })).collect();
        let after = moved(&three(), json!({ "keys": keys, "by": by, "copy": copy }));
        assert_eq!(arm_keys(&after), expected, "{times:?} by {by}");
    }
    for (options, words) in [
        (json!({ "keys": [{ "time": 1 }], "by": -2 }), "before 0 s"),
        (
            json!({ "keys": [{ "time": 1.2 }], "by": 1 }),
            "no key at 1.2 s",
        ),
        (
            json!({ "keys": [{ "time": 1, "part": "mesh" }], "by": 1 }),
            "no mesh key",
        ),
        (
            json!({ "keys": [{ "time": 1, "part": "RigthArm" }], "by": 1 }),
            "did you mean RightArm?",
        ),
    ] {
        let message = refusal(&from_value::<MoveKeys>(options).unwrap(), &three()).to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn one_joints_key_moves_and_goes_without_the_other_joints() {
    let both = patched(
        &three(),
        json!([{ "time": 1, "pose": { "Head": [40, 0, 0] } }]),
    );
    let after = moved(
        &both,
        json!({ "keys": [{ "time": 1, "part": "RightArm" }], "by": -0.5 }),
    );
    // At 1 s the arm is a third of the way from 50° at 0.5 s to 30° at 2 s.
    assert_eq!(
        arm_keys(&after),
        [(0.0, 10.0), (0.5, 50.0), (1.0, 43.333), (2.0, 30.0)]
    );
    assert_eq!(
        rows(&after),
        [
            ("RightArm", vec![0.0, 0.5, 2.0]),
            ("Head", vec![0.0, 1.0, 2.0])
        ]
    );

    let part = |time: f64| json!({ "time": time, "part": "RightArm" });
    assert_eq!(
        arm_keys(&without(&both, json!([part(1.0)])))[1],
        (1.0, 20.0)
    );
    assert_eq!(
        without(&both, json!([part(0.0), part(1.0), part(2.0)])).joints(),
        ["Head"]
    );
}

#[test]
fn events_and_prop_keys_move_and_go_by_themselves() {
    let events = json!([{ "time": 0.5, "kind": "sound", "name": "a" }, { "time": 1, "kind": "sound", "name": "b" }]);
    let full = patched(
        &three(),
        json!({ "keys": [{ "time": 1, "prop": { "pitch": 20 } }], "events": events }),
    );
    let keys = json!([{ "time": 1, "part": "prop" }, { "time": 0.5, "part": "events" }]);
    let after = moved(&full, json!({ "keys": keys, "by": 1 }));
    assert_eq!(rows(&after)[1], ("prop", vec![2.0]));
    let events = Vec::from_iter(after.events.iter().map(|event| (event.time, &*event.name)));
    assert_eq!(events, [(1.0, "b"), (1.5, "a")]);
    let after = without(&full, keys);
    assert_eq!((after.keys, after.events.len()), (three().keys, 1));
}

#[test]
fn deleting_the_first_key_or_every_key_leaves_a_valid_animation() {
    let after = without(&three(), json!([{ "time": 0 }]));
    assert_eq!(arm_keys(&after), [(0.0, 50.0), (1.0, 50.0), (2.0, 30.0)]);
    let empty = without(
        &three(),
        json!([{ "time": 0 }, { "time": 1 }, { "time": 2 }]),
    );
    assert_eq!(empty.keys, [Default::default()]);
}
