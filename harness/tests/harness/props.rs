//! Who sees a prop, and how it glides.

use glam::{DQuat, DVec3};
use serde_json::json;
use whipcord_harness::ClientId;

use crate::stage::{Language, Props, Stage, assert_close};

fn shown(stage: &mut Stage, client: ClientId) -> (DVec3, DQuat) {
    stage
        .scene(client)
        .props()
        .next()
        .map(|prop| (prop.position, prop.rotation))
        .unwrap()
}

#[test]
fn a_prop_is_shown_only_to_some_or_hidden_from_some() {
    for (language, making) in Language::BOTH.into_iter().flat_map(|language| {
        [
            "Prop.spawn('box', Vector3.zero())",
            "named('a').attachProp(HAT)",
        ]
        .map(|making| (language, making))
    }) {
        let mut stage = Stage::new();
        let (a, b) = (stage.enter("a"), stage.enter("b"));
        let list = |names: &str| {
            if language == Language::Js {
                format!("[{names}]")
            } else {
                format!("{{ {names} }}")
            }
        };
        stage.run(
            language,
            &format!(
                "box = {}; box.showOnlyTo({})",
                making.replace(
                    "HAT",
                    language.pick("{ model: 'hat' }", "{ model = 'hat' }")
                ),
                list("named('a')")
            ),
        );
        let c = stage.enter("c");
        let calls = [
            (format!("hideFrom({})", list("")), [1, 0, 0]),
            (
                format!("showOnlyTo({})", list("named('b'), named('c')")),
                [0, 1, 1],
            ),
            (format!("hideFrom({})", list("named('b')")), [0, 0, 1]),
            ("showOnlyTo(null)".into(), [1, 0, 1]),
            ("hideFrom(null)".into(), [1, 1, 1]),
            (format!("showOnlyTo({})", list("")), [0, 0, 0]),
        ];
        for (call, seen) in calls {
            stage.run(language, &format!("box.{call}"));
            stage.advance(0.1);
            assert_eq!(
                [a, b, c].map(|client| stage.client(client).replica().prop_count()),
                seen,
                "{call}"
            );
        }
    }
}

#[test]
fn a_glide_is_one_message_and_everyone_shows_the_same_point_of_it() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.run(Language::Lua, "box = Prop.spawn('box', Vector3.zero())");
    stage.advance(0.1);
    let (before, started) = (stage.client(a).bytes_received, stage.now());
    let at_once = stage.run(
        Language::Lua,
        "box:glideTo({ x = 8, y = 0, z = 0 }, { z = 80 }, { ms = 4000, arc = 2, ease = 'linear' }) return box.position",
    );
    assert_eq!(at_once, json!({ "x": 8, "y": 0, "z": 0 }));
    stage.advance(0.8);
    assert!(stage.client(a).bytes_received - before < 350);
    let late = stage.enter("late");
    let rest = started + 1.0 - stage.now();
    stage.advance(rest);
    for client in [a, late] {
        let (position, rotation) = shown(&mut stage, client);
        assert_close(position, DVec3::new(2.0, 0.0, 1.5), 1e-5);
        assert!(rotation.abs_diff_eq(DQuat::from_rotation_z(20_f64.to_radians()), 1e-5));
    }
    stage.advance(3.1);
    assert_eq!(shown(&mut stage, a).0, DVec3::new(8.0, 0.0, 0.0));
}

#[test]
fn a_glide_is_smooth_and_takes_400_ms_and_another_starts_from_where_it_is_shown() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.js(
        "globalThis.box = Prop.spawn('box', Vector3.zero()); box.glideTo({ x: 32, y: 0, z: 0 })",
    );
    stage.advance(0.1);
    // A quarter of the time: 3/16 − 2/64 of the way.
    assert_close(shown(&mut stage, a).0, DVec3::X * 5.0, 1e-4);
    stage.js("box.glideTo({ x: 5, y: 10, z: 0 })");
    stage.advance(0.2);
    assert_close(shown(&mut stage, a).0, DVec3::new(5.0, 5.0, 0.0), 1e-4);
    stage.js("box.position = { x: 1, y: 1, z: 1 }");
    stage.advance(0.06);
    assert_eq!(shown(&mut stage, a).0, DVec3::ONE);
}

#[test]
fn a_path_goes_through_each_point_in_turn() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.js("Prop.spawn('box', Vector3.zero()).followPath([{ ms: 1000, position: { x: 4, y: 0, z: 0 }, rotation: { z: 90 } }, { ms: 0, position: { x: 4, y: 1, z: 0 } }, { ms: 2000, position: { x: 4, y: 9, z: 0 }, arc: 1 }], { ease: 'linear' })");
    for (seconds, expected) in [
        (0.5, [2.0, 0.0, 0.0]),
        (1.5, [4.0, 5.0, 1.0]),
        (1.5, [4.0, 9.0, 0.0]),
    ] {
        stage.advance(seconds);
        assert_close(shown(&mut stage, a).0, expected.into(), 1e-5);
    }
    assert!(
        shown(&mut stage, a)
            .1
            .abs_diff_eq(DQuat::from_rotation_z(90_f64.to_radians()), 1e-12)
    );
}
