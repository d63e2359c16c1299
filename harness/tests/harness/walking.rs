//! Clients that walk among solids with the character controller.

use glam::{DVec2, DVec3, dvec3};
use whipcord_harness::{ClientId, LinkConditions};

use crate::stage::{Language, Stage, assert_close, assert_near, vector};

const HELPERS: &str = "
globalThis.v = (x, y, z) => ({ x, y, z });
globalThis.solid = (shape, at, size, turn = 0) => Prop.spawn('shape:' + shape, v(...at), { z: turn }, v(...size), 'static');
globalThis.blocked = [];
Events.on('playerBlocked', (player, at) => blocked.push({ name: player.nickname, at })); 0";

/// A stage of edition 2, with `solid(shape, at, size, turn)` and a list of `blocked` moves.
pub fn yard(settings: &str, seed: u64) -> Stage {
    let settings = format!(r#"{{ "edition": 2 {settings} }}"#);
    let mut stage = Stage::with(&[("server.json", &settings)], seed);
    stage.js(HELPERS);
    stage
}

pub fn walk(stage: &mut Stage, client: ClientId, x: f64, y: f64) {
    stage.act(client, |session, now| session.walk(now, DVec2::new(x, y)));
}

pub fn jump(stage: &mut Stage, client: ClientId) {
    stage.act(client, |session, now| session.jump(now));
}

pub fn own(stage: &mut Stage, client: ClientId) -> DVec3 {
    stage.act(client, |session, now| session.movement(now).position)
}

pub fn on_server(stage: &mut Stage, name: &str) -> DVec3 {
    vector(&stage.js(&format!("named('{name}').position")))
}

#[track_caller]
pub fn assert_none_blocked(stage: &mut Stage) {
    assert_eq!(stage.js("blocked"), serde_json::json!([]));
}

#[test]
fn on_a_bare_floor_a_player_stays_at_any_height_until_a_solid_appears() {
    let mut stage = yard("", 1);
    let a = stage.enter("a");
    stage.js("Events.on('fellOut', () => { throw new Error('fell') }); Prop.spawn('crate', v(1, 0, 0)); 0");
    for z in [-2000.0, 7.0] {
        stage.js(&format!("named('a').teleport(v(0, 0, {z}))"));
        stage.advance(0.1);
        walk(&mut stage, a, 1.0, 0.0);
        jump(&mut stage, a);
        stage.advance(2.0);
        walk(&mut stage, a, 0.0, 0.0);
        stage.advance(0.2);
        assert_close(on_server(&mut stage, "a"), dvec3(2.0, 0.0, z), 1e-3);
    }
    stage.js("solid('box', [5000, 0, 0], [1, 1, 1]); 0");
    stage.advance(2.0);
    assert_close(on_server(&mut stage, "a"), DVec3::X * 2.0, 1e-3);
}

#[test]
fn an_onlooker_sees_a_jump_as_a_smooth_arc() {
    let mut stage = yard("", 1);
    let (a, b) = (
        stage.join("a", LinkConditions::GOOD),
        stage.join("b", LinkConditions::GOOD),
    );
    stage.advance(4.0);
    stage.scene(b);
    jump(&mut stage, a);
    let (mut last, mut top) = (0.0, 0.0f64);
    for _ in 0..90 {
        stage.advance(1.0 / 60.0);
        let z = stage.seen(b, a).stance.position.z;
        assert!(z >= 0.0 && (z - last).abs() < 0.1, "{last} to {z}");
        (last, top) = (z, top.max(z));
    }
    assert_near(top, 4.5 * 4.5 / (2.0 * 9.81), 0.02);
    assert_eq!(last, 0.0);
}

#[test]
fn a_walker_climbs_what_is_low_or_gentle_and_then_sends_nothing() {
    let slope = |degrees: f64| 4.0 * degrees.to_radians().tan();
    for (shape, height, end) in [
        ("box", 0.34, dvec3(0.0, 4.0, 0.34)),
        ("box", 0.40, dvec3(0.0, 1.84, 0.0)),
        ("ramp", slope(44.0), dvec3(0.0, 4.0, slope(44.0) / 2.0)),
        ("ramp", slope(50.0), dvec3(0.0, 2.0, 0.0)),
    ] {
        let mut stage = yard("", 1);
        stage.js(&format!("solid('{shape}', [0, 4, 0], [4, 4, {height}]); 0"));
        let a = stage.enter("a");
        stage.advance(0.5);
        walk(&mut stage, a, 0.0, 2.0);
        stage.advance(2.0);
        walk(&mut stage, a, 0.0, 0.0);
        stage.advance(0.5);
        assert_close(on_server(&mut stage, "a"), end, 0.01);
        let sent = stage.client(a).bytes_sent;
        stage.advance(5.0);
        assert!(stage.client(a).bytes_sent - sent <= 6 * 4, "only pings");
        assert_none_blocked(&mut stage);
    }
}

#[test]
fn a_player_rides_a_platform_far_beyond_the_view_distance_and_falls_when_it_goes() {
    for has_scene in [false, true] {
        let mut stage = yard(r#", "viewDistance": 30"#, 2);
        stage.js("globalThis.ferry = solid('box', [0, 0, 2], [4, 4, 0.5]); Events.on('playerSpawning', (p) => p.spawn(v(1, 0, 2.5))); 0");
        let a = stage.join("a", LinkConditions::POOR);
        stage.advance(4.0);
        let ferry = stage.js("ferry.glideTo(v(100, 0, 6), { z: 90 }, { ms: 6000 }); ferry.id");
        for _ in 0..270 {
            stage.advance(1.0 / 30.0);
            if has_scene {
                let at = stage.seen(a, a).stance.position;
                let shown = stage
                    .scene(a)
                    .props()
                    .find(|prop| ferry == prop.id)
                    .unwrap();
                assert_close(
                    shown.rotation.inverse() * (at - shown.position),
                    dvec3(1.0, 0.0, 0.5),
                    0.01,
                );
            }
        }
        assert_close(on_server(&mut stage, "a"), dvec3(100.0, 1.0, 6.5), 0.01);
        assert_near(
            stage.act(a, |session, now| session.movement(now).heading),
            90.0,
            0.1,
        );
        stage.js("ferry.destroy()");
        stage.advance(4.0);
        assert_close(on_server(&mut stage, "a"), dvec3(100.0, 1.0, 0.0), 0.01);
        assert_none_blocked(&mut stage);
    }
}

#[test]
fn a_teleported_player_waits_for_the_ground_behind_a_backlog() {
    let mut stage = yard(r#", "floor": false"#, 3);
    stage.js("solid('box', [0, 0, -1], [9, 9, 1]); 0");
    for _ in 0..4 {
        stage.js("for (let i = 0; i < 800; i++) Prop.spawn('x'.repeat(120), v(5000, 0, 0)); 0");
    }
    stage.js("solid('box', [5000, 0, -0.1], [9, 9, 0.1]); 0");
    let a = stage.enter("a");
    stage.js("named('a').teleport(v(5000, 0, 0))");
    stage.advance(0.3);
    assert!(
        stage.client(a).replica().entities().len() < 3202,
        "the world is still arriving"
    );
    stage.advance(2.0);
    assert_close(own(&mut stage, a), DVec3::X * 5000.0, 1e-6);
}

#[test]
fn a_player_who_falls_out_is_put_back_where_they_spawned() {
    let mut stage = yard(r#", "floor": false"#, 1);
    stage.js("solid('box', [5, 5, 0], [2, 2, 1]); Events.on('playerSpawning', (p) => p.spawn(v(5, 5, 1))); 0");
    let lua = "falls = {}; Events.on('fellOut', function(entity) falls[#falls + 1] = entity.position.z end)";
    stage.run(Language::Lua, lua);
    let a = stage.join("a", LinkConditions::AVERAGE);
    stage.js("named('a').teleport(v(50, 0, -900))");
    // A fall of 100 m takes 4.5 s.
    stage.advance(4.4);
    assert_eq!(stage.run(Language::Lua, "return #falls"), 0);
    stage.advance(3.0);
    assert_eq!(
        stage.run(Language::Lua, "return #falls == 1 and falls[1] == 1"),
        true
    );
    assert_close(own(&mut stage, a), dvec3(5.0, 5.0, 1.0), 1e-6);
}

#[test]
fn a_tether_holds_a_walker_and_reels_them_in() {
    let mut stage = yard("", 4);
    let a = stage.join("a", LinkConditions::POOR);
    stage.js("globalThis.rope = Rope.create({ length: 5, tether: true, from: v(0, 0, 4), to: { entity: named('a'), offset: v(0, 0, 1) } }); 0");
    stage.advance(2.0);
    walk(&mut stage, a, 6.0, 0.0);
    stage.advance(4.0);
    assert_close(on_server(&mut stage, "a"), DVec3::X * 4.0, 0.01);
    stage.js("rope.length = 3.25");
    stage.advance(3.0);
    assert_close(on_server(&mut stage, "a"), DVec3::X * 1.25, 0.01);
    stage.js("rope.destroy()");
    stage.advance(3.0);
    assert!(on_server(&mut stage, "a").x > 6.0);
    assert_none_blocked(&mut stage);
}

#[test]
fn a_large_solid_is_in_view_from_the_view_distance_of_its_bounds() {
    let mut stage = yard(r#", "viewDistance": 50"#, 1);
    let id = stage.js("globalThis.level = solid('box', [0, 0, -1], [1, 1, 1]); level.collider = { shape: 'box', size: v(1000, 1000, 1) }; level.scale = v(2, 2, 1); level.id");
    let a = stage.enter("a");
    let sees = |stage: &Stage| {
        stage
            .client(a)
            .replica()
            .entity(id.as_u64().unwrap())
            .is_some()
    };
    for (x, is_seen) in [
        (999, true),
        (1074, true),
        (1076, false),
        (1051, false),
        (1049, true),
        (-990, true),
    ] {
        stage.js(&format!("named('a').teleport(v({x}, 900, 0))"));
        stage.advance(0.2);
        assert_eq!(sees(&stage), is_seen, "at {x}");
    }
    for (change, is_seen) in [
        ("level.position = v(500, 0, -1)", false),
        ("level.position = v(0, 0, -1)", true),
        ("level.scale = v(1, 1, 1)", false),
        ("level.scale = v(2, 2, 1)", true),
        ("level.destroy()", false),
    ] {
        stage.js(&format!("{change}; 0"));
        stage.advance(0.2);
        assert_eq!(sees(&stage), is_seen, "after {change}");
    }
}

#[test]
fn a_wall_arrives_in_time_however_short_the_view_distance() {
    let mut stage = yard(r#", "viewDistance": 1"#, 1);
    stage.js("solid('box', [70, 0, 0], [1, 1, 2]); 0");
    let a = stage.join("a", LinkConditions::POOR);
    walk(&mut stage, a, 10.0, 0.0);
    stage.advance(9.0);
    assert_close(own(&mut stage, a), DVec3::X * 69.2, 1e-3);
    assert_none_blocked(&mut stage);
}

#[test]
fn after_the_script_host_is_replaced_a_fallen_player_is_put_back_where_they_were_then() {
    const GROUND: &str = "solid('box', [40, 0, -1], [4, 4, 1]); 0";
    let mut stage = yard(r#", "floor": false"#, 1);
    stage.js(GROUND);
    stage.enter("a");
    stage.js("named('a').spawn(v(40, 0, 0))");
    stage.advance(0.5);
    stage.replace_scripts(vec!["js".into()], None).unwrap();
    stage.js(HELPERS);
    stage.js(GROUND);
    stage.js("named('a').teleport(v(0, 0, -1500))");
    stage.advance(1.0);
    assert_close(on_server(&mut stage, "a"), DVec3::X * 40.0, 1e-6);
}
