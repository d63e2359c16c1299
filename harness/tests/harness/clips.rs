//! Clips from streamed glTF files. The figure's motions are listed in `whipcord_retarget::figure`.

use glam::DVec2;
use serde_json::json;
use whipcord_harness::{Harness, LinkConditions, scratch_server};
use whipcord_retarget::GlbWriter;
use whipcord_retarget::figure::Figure;
use whipcord_scripting_boundary::Command;

use crate::stage::{Language, Stage, assert_near};

fn with_figure() -> Stage {
    let mut stage = Stage::with(&[("resources/moves/stream/readme.txt", "")], 1);
    std::fs::write(
        stage.root().join("resources/moves/stream/Figure.GLB"),
        Figure::default().glb(),
    )
    .unwrap();
    stage.command(Command::Restart(vec!["moves".into()]));
    stage
}

#[test]
fn a_clip_plays_by_either_name_for_late_joiners_too_and_finishes() {
    for language in Language::BOTH {
        for call in [
            [
                "playAnimation('Raise', { speed: 0.1 })",
                "playAnimation('Raise', { speed = 0.1 })",
            ],
            [
                "playAnimation('', { clip: 'Raise', speed: 0.1 })",
                "playAnimation('', { clip = 'Raise', speed = 0.1 })",
            ],
        ] {
            let mut stage = with_figure();
            let a = stage.enter("a");
            stage.js("globalThis.ends = []; Events.on('playerAnimationEnd', (p, ...rest) => ends.push(rest)); 0");
            let source = [
                format!("named('a').{}", call[0]),
                format!("return named('a'):{}", call[1]),
            ];
            assert_eq!(
                stage.run(language, language.pick(&source[0], &source[1])),
                json!(true)
            );
            let (began, late) = (stage.now(), stage.enter("late"));
            let wait = began + 5.0 - stage.now();
            stage.advance(wait);
            assert_near(stage.arm_angle(late, a), 45.0, 1.5);
            stage.advance(5.5);
            assert_eq!(stage.js("ends"), json!([["Raise", "finished"]]));
        }
    }
}

#[test]
fn clips_serve_as_layers_and_blend_members_and_go_with_their_resource() {
    let mut stage = with_figure();
    let a = stage.enter("a");
    assert_eq!(
        stage.js("[Animations.clips(), Animations.defined()]"),
        json!([
            ["Dance", "Idle", "Raise", "Run", "Spin", "Swing", "Walk"],
            []
        ])
    );
    stage.js("Animations.defineBlend('go', [{ animation: 'Walk', at: [0] }, { animation: 'Run', at: [1] }]);
              named('a').playLayer('Raise', { loop: false, weight: 50 }); 0");
    stage.advance(2.0);
    assert_near(stage.arm_angle(a, a), 45.0, 1.5);
    stage.command(Command::Stop("moves".into()));
    assert_eq!(
        stage.js("[Animations.clips(), named('a').playAnimation('Walk')]"),
        json!([[], false])
    );
}

#[test]
fn a_damaged_model_is_a_warning_and_its_resource_runs() {
    let mut stage = Stage::with(
        &[
            ("resources/moves/stream/a.glb", "glTF"),
            ("resources/moves/server.lua", "print('runs')"),
        ],
        1,
    );
    let lines = stage.printed();
    assert!(
        lines[0].starts_with("[moves] stream/a.glb: no clip can be played")
            && lines[1] == "[moves] runs",
        "{lines:?}"
    );
}

#[test]
fn the_gait_setting_makes_clips_the_idle_and_the_walk() {
    let serve = |gait: &str| {
        let folder = scratch_server(&[
            ("server.json", format!(r#"{{ "gait": {gait} }}"#)),
            ("resources/m/stream/a.txt", String::new()),
        ])
        .unwrap();
        std::fs::write(
            folder.path().join("resources/m/stream/figure.glb"),
            Figure::default().glb(),
        )
        .unwrap();
        (Harness::open(folder.path(), 1), folder)
    };
    let refusal = serve(r#"{ "walk": "Wolk" }"#).0.err().unwrap().to_string();
    assert!(
        refusal.contains("a clip named 'Wolk' (did you mean Walk?)"),
        "{refusal}"
    );

    let (harness, _folder) = serve(r#"{ "idle": "Idle", "walk": "Walk" }"#);
    let mut harness = harness.unwrap();
    let a = harness.join("a", LinkConditions::LOOPBACK);
    let forward = |harness: &mut Harness, [from, to]: [&str; 2]| {
        let scene = harness.scene(a);
        let limb = scene.joint(scene.own_id(), to).unwrap().position
            - scene.joint(scene.own_id(), from).unwrap().position;
        limb.y.atan2(-limb.z).to_degrees()
    };
    assert_near(forward(&mut harness, ["LeftArm", "LeftForeArm"]), 90.0, 1.0);
    harness.act(a, |session, now| session.walk(now, DVec2::new(0.0, 1.4)));
    harness.advance(1.0);
    let swing = |_| {
        (
            harness.advance(0.01),
            forward(&mut harness, ["RightArm", "RightForeArm"]),
        )
            .1
    };
    let (least, most) = (0..120)
        .map(swing)
        .fold((0.0_f64, 0.0_f64), |(least, most), angle| {
            (least.min(angle), most.max(angle))
        });
    // The legs are bent to plant the feet, but the arms swing just as the clip has them.
    assert_near(least, -17.5, 0.5);
    assert_near(most, 17.5, 0.5);
}

#[test]
fn clips_keep_their_names_in_any_script_and_in_a_vrma() {
    let (mut document, buffer) = Figure::default().parts();
    let clips = document["animations"].as_array_mut().unwrap();
    clips.truncate(4);
    for (clip, name) in clips.iter_mut().zip(["上げ", "待つ", "Café", "Caf."]) {
        clip["name"] = name.into();
    }
    let mut stage = Stage::with(&[("resources/moves/stream/readme.txt", "")], 1);
    let path = stage.root().join("resources/moves/stream/moves.vrma");
    std::fs::write(path, GlbWriter::pack((document, buffer))).unwrap();
    stage.command(Command::Restart(vec!["moves".into()]));
    let a = stage.enter("a");
    assert_eq!(
        stage.js("Animations.clips()"),
        json!(["Caf_", "Café", "上げ", "待つ"])
    );
    for (name, angle) in [("上げ", 90.0), ("待つ", 0.0)] {
        let play = format!(
            "named('a').playAnimation('{name}', {{ hold: true }}); named('a').animation.name"
        );
        assert_eq!(stage.js(&play), name);
        stage.advance(2.0);
        assert_near(stage.arm_angle(a, a), angle, 1.5);
    }
    let others = "Animations.defineBlend('go', [{ animation: 'Café', at: [0] }, { animation: 'Caf_', at: [1] }]);
                  [named('a').playLayer('待つ').name, named('a').playAnimation('__')]";
    assert_eq!(stage.js(others), json!(["待つ", true]));
}

#[test]
fn clips_that_would_share_a_name_are_a_warning_and_can_both_be_played() {
    let (mut document, buffer) = Figure::default().parts();
    document["animations"][0]["name"] = "Go.1".into();
    document["animations"][1]["name"] = "Go 1".into();
    let mut stage = Stage::with(&[("resources/moves/stream/readme.txt", "")], 1);
    let path = stage.root().join("resources/moves/stream/moves.glb");
    std::fs::write(path, GlbWriter::pack((document, buffer))).unwrap();
    stage.command(Command::Restart(vec!["moves".into()]));
    assert!(
        stage
            .printed()
            .concat()
            .contains("'Go.1' and 'Go 1' are both listed as Go_1")
    );
    let a = stage.enter("a");
    stage.js("named('a').playAnimation('', { clip: 'Go.1', hold: true })");
    stage.advance(2.0);
    assert_near(stage.arm_angle(a, a), 90.0, 1.5);
}
