//! How clients show a prop that glides.

use glam::{DQuat, DVec3};
use serde_json::json;
use whipcord_harness::{ClientId, LinkConditions};

use crate::stage::{Language, Stage, assert_close};

/// On a link with no delay, glides are shown one and a half sends late, as movement is.
const DELAY: f64 = 1.5 / 20.0;

fn shown(stage: &mut Stage, client: ClientId) -> (DVec3, DQuat) {
    stage
        .scene(client)
        .props()
        .next()
        .map(|prop| (prop.position, prop.rotation))
        .unwrap()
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
    let rest = started + 1.0 + DELAY - stage.now();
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
    stage.js("box.glideTo({ x: 5, y: 10, z: 0 })");
    stage.advance(DELAY);
    // A quarter of the time: 3/16 − 2/64 of the way.
    assert_close(shown(&mut stage, a).0, DVec3::X * 5.0, 1e-4);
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
        (0.5 + DELAY, [2.0, 0.0, 0.0]),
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

/// The prop's x in each frame of the next seconds.
fn watch(stage: &mut Stage, client: ClientId, seconds: u32) -> Vec<f64> {
    let frame = |_| {
        stage.advance(1.0 / 60.0);
        shown(stage, client).0.x
    };
    (0..seconds * 60).map(frame).collect()
}

fn steps(xs: &[f64]) -> impl Iterator<Item = f64> {
    xs.windows(2).map(|pair| pair[1] - pair[0])
}

#[test]
fn chained_glides_keep_moving_on_every_link_and_end_on_their_last_point() {
    let links = [
        LinkConditions::LOOPBACK,
        LinkConditions::GOOD,
        LinkConditions::AVERAGE,
        LinkConditions::POOR,
    ];
    // The waits between glides: punctual, and as from a timer that is sometimes a tick late.
    for waits in ["[200]", "[250, 150, 200]"] {
        for seed in 1..=3 {
            let mut stage = Stage::with(&[], seed);
            let clients = links.map(|link| stage.join("a", link));
            stage.js(&format!(
                "globalThis.box = Prop.spawn('box', Vector3.zero()); let n = 0; const waits = {waits};
                 const steer = () => {{
                   box.glideTo({{ x: box.position.x + 0.4, y: 0, z: 0 }}, null, {{ ms: 200, ease: 'linear' }});
                   globalThis.timer = setTimeout(steer, waits[n++ % waits.length]);
                 }};
                 steer()"
            ));
            stage.advance(3.0);
            for (client, link) in clients.into_iter().zip(links) {
                let xs = watch(&mut stage, client, 15);
                let still = steps(&xs).filter(|&step| step < 0.001).count();
                assert!(
                    still * 100 < xs.len(),
                    "{waits} on {link:?}: still in {still} frames"
                );
                // At 2 m/s a frame is 33 mm.
                assert!(
                    steps(&xs).all(|step| (0.0..0.07).contains(&step)),
                    "{waits} on {link:?}"
                );
            }
            let last = stage.js("clearTimeout(timer); box.position.x").as_f64();
            stage.advance(5.0);
            assert_eq!(
                clients.map(|client| Some(shown(&mut stage, client).0.x)),
                [last; 4]
            );
        }
    }
}

#[test]
fn a_single_glide_is_shown_from_its_start_on_a_slow_link() {
    let mut stage = Stage::new();
    let a = stage.join("a", LinkConditions::POOR);
    stage.js("globalThis.box = Prop.spawn('box', Vector3.zero()); 0");
    stage.advance(3.0);
    stage.js("box.glideTo({ x: 6, y: 0, z: 0 }, null, { ms: 1000, ease: 'linear' })");
    let xs = watch(&mut stage, a, 4);
    assert_eq!((xs[0], xs[xs.len() - 1]), (0.0, 6.0));
    // A frame is 0.1 m, and playback may run a tenth faster to catch up.
    assert!(steps(&xs).all(|step| (0.0..0.111).contains(&step)));
}
