//! Planted feet stay where they are, and meet the ground.

use glam::{DVec2, DVec3};
use whipcord_entities::Id;
use whipcord_harness::ClientId;

use super::{at, cast, in_project, seen_joint, seen_npc, stream};
use crate::stage::{Stage, assert_close, assert_near};

const FEET: [&str; 2] = ["LeftFoot", "RightFoot"];
const SPEEDS: [f64; 4] = [0.5, 1.4, 3.0, 4.5];

/// The furthest that an ankle goes while it is within a millimetre of its lowest, in any step of three seconds.
fn slide(stage: &mut Stage, by: ClientId, id: Id) -> f64 {
    let frame = |_| {
        stage.advance(1.0 / 240.0);
        FEET.map(|foot| stage.scene(by).joint(id, foot).unwrap().position)
    };
    let frames: Vec<[DVec3; 2]> = (0..720).map(frame).collect();
    let mut slides = Vec::new();
    for side in 0..2 {
        let lowest = frames
            .iter()
            .map(|feet| feet[side].z)
            .fold(f64::MAX, f64::min);
        let steps = frames
            .split(|feet| feet[side].z > lowest + 0.001)
            .filter(|step| step.len() >= 10);
        slides.extend(steps.map(|step| {
            step.iter()
                .map(|feet| feet[side].distance(step[0][side]))
                .fold(0.0, f64::max)
        }));
    }
    assert!(slides.len() >= 3, "it plants its feet: {slides:?}");
    slides.into_iter().fold(0.0, f64::max)
}

fn assert_planted(stage: &mut Stage, model: &str) {
    let [a, b] = ["a", "b"].map(|name| stage.enter(name));
    let own = stage.client(a).id();
    stage.js(&format!(
        "named('a').setModel({model}); globalThis.npc = make(5, 0, {{ model: {model} }}); 0"
    ));
    for speed in SPEEDS {
        stage.js(&format!("named('a').teleport(v(0, 0)); npc.teleport(v(5, 0)); npc.moveTo(v(5, 90), {{ speed: {speed} }})"));
        stage.advance(0.1);
        stage.act(a, |session, now| session.walk(now, DVec2::Y * speed));
        stage.advance(2.0);
        let npc = seen_npc(stage, a).id;
        for (who, by, id) in [("own", a, own), ("another", b, own), ("an NPC", b, npc)] {
            let slide = slide(stage, by, id);
            assert!(slide < 0.02, "{model}, {who} at {speed} m/s: {slide} m");
        }
    }
}

#[test]
fn a_planted_foot_slides_under_two_centimetres_at_any_speed() {
    for model in ["null", "'guard'"] {
        assert_planted(&mut cast(&[]), model);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn so_do_the_feet_of_the_models_from_shared() {
    for (model, files) in [
        ("'Knight'", &["Knight.glb"][..]),
        (
            "'AnimationLibrary_Godot_Standard'",
            &[
                "AnimationLibrary_Godot_Standard.bin",
                "AnimationLibrary_Godot_Standard.gltf",
            ],
        ),
    ] {
        let mut stage = cast(&[]);
        stream(
            &mut stage,
            &Vec::from_iter(
                files
                    .iter()
                    .map(|file| in_project("../shared/gltf").join(file)),
            ),
        );
        assert_planted(&mut stage, model);
    }
}

#[test]
fn feet_stay_planted_sideways_and_backwards() {
    let mut stage = cast(&[]);
    let a = stage.enter("a");
    let own = stage.client(a).id();
    for model in ["null", "'guard'"] {
        stage.js(&format!("named('a').setModel({model})"));
        for way in [DVec2::X, DVec2::NEG_X, DVec2::NEG_Y, DVec2::new(0.6, -0.8)] {
            stage.act(a, |session, now| session.walk_facing(now, way * 1.4, 0.0));
            stage.advance(0.5);
            let slide = slide(&mut stage, a, own);
            assert!(slide < 0.02, "{model} along {way}: {slide} m");
        }
    }
}

#[test]
fn feet_stand_on_a_slope_of_twenty_degrees_and_the_server_agrees() {
    let rise = 20f64.to_radians().tan();
    for model in ["null", "'guard'"] {
        let mut stage = cast(&[]);
        let a = stage.enter("a");
        stage.js(&format!("Prop.spawn('shape:ramp', v(0, 10), null, v(10, 10, {})); globalThis.npc = make(0, -3, {{ model: {model} }}); 0", 10.0 * rise));
        stage.advance(1.0);
        let ankle = seen_joint(&mut stage, a, FEET[0]).z;
        for heading in [0, 45, 90, 180, 270] {
            stage.js(&format!("npc.teleport(v(0, 10, 2), {{ z: {heading} }})"));
            stage.advance(1.5);
            for foot in FEET {
                let shown = seen_joint(&mut stage, a, foot);
                assert_near(shown.z - ankle, (shown.y - 5.0) * rise, 0.02);
                assert_close(
                    at(&mut stage, &format!("npc.jointPosition('{foot}')")),
                    shown,
                    0.002,
                );
            }
        }
    }
}

#[test]
fn turning_on_the_spot_takes_steps_and_a_jump_lifts_the_knees() {
    let mut stage = cast(&[]);
    let a = stage.enter("a");
    let standing = stage.joint(a, a, "LeftFoot").z;
    let lift = |frame| {
        stage.act(a, |session, now| {
            session.walk_facing(now, DVec2::ZERO, f64::from(frame) * 2.0)
        });
        stage.advance(1.0 / 60.0);
        stage.joint(a, a, "LeftFoot").z - standing
    };
    assert!((0..90).map(lift).fold(0.0, f64::max) > 0.03);
    stage.advance(1.0);
    stage.act(a, |session, now| session.jump(now));
    stage.advance(0.3);
    assert!(
        FEET.iter()
            .any(|foot| stage.joint(a, a, foot).z > standing + 0.05)
    );
}
