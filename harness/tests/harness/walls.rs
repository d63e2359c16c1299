//! The server's check of moves: it stops clients that ignore walls, and never honest ones.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec3};
use whipcord_client_sync::Event;
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_protocol::Version;

use crate::stage::{Stage, assert_close, vector};
use crate::walking::{assert_none_blocked, jump, on_server, own, walk, yard};

/// A closed room, 6 m wide, with walls 1 cm thick.
const ROOM: &str = "
for (const side of [-3, 3]) { solid('box', [side, 0, 0], [0.01, 6, 4]); solid('box', [0, side, 0], [6, 0.01, 4]); }
solid('box', [0, 0, 4], [6, 6, 0.01]); 0";

/// Thin walls, steps, ramps and posts, among which things glide, jump about and come and go.
const CLUTTER: &str = "
globalThis.between = (low, high) => low + (high - low) * Math.random();
globalThis.spot = () => [between(-9, 9), between(-9, 9), 0];
globalThis.thing = (i) => [
  () => solid('box', spot(), [between(1, 3), 0.01, between(0.5, 3)], between(0, 180)),
  () => solid('box', spot(), [between(1, 3), between(0.3, 2), between(0.1, 1)], between(0, 180)),
  () => solid('ramp', spot(), [2, between(1, 3), between(0.5, 2.5)], between(0, 360)),
  () => solid(i % 8 < 4 ? 'cylinder' : 'sphere', spot(), [0.6, 0.6, between(0.5, 2)]),
][i % 4]();
globalThis.things = Array.from({ length: 60 }, (_, i) => thing(i));
let round = 0;
setInterval(() => {
  const i = round++ % 20, everyone = Player.all(), someone = everyone[round % everyone.length];
  if (i % 5 === 0) things[i].glideTo(v(...spot()), { z: between(0, 180) }, { ms: 2500 });
  if (i % 5 === 1) things[i].position = v(...spot());
  if (i % 5 === 2) { things[i].destroy(); things[i] = thing(i); }
  if (i % 5 === 3 && someone) things[i].hideFrom([someone]);
  if (i === 4 && someone) someone.teleport(things[20 + round % 40].position);
}, 400); 0";

fn set_position(stage: &mut Stage, client: ClientId, position: DVec3) {
    stage.act(client, |session, now| {
        let mut movement = session.movement(now);
        movement.position = position;
        assert!(session.set_movement(now, movement));
    });
}

#[test]
fn honest_clients_on_the_poor_link_are_never_corrected() {
    for seed in 0..std::env::var("WHIPCORD_SEEDS").map_or(3, |seeds| seeds.parse().unwrap()) {
        let (mut stage, mut random) = (yard("", seed), fastrand::Rng::with_seed(seed));
        stage.js(CLUTTER);
        let clients = ["a", "b", "c"].map(|name| stage.join(name, LinkConditions::POOR));
        let (mut walked, mut hindered, mut highest) = (0.0, 0, 0.0f64);
        for _ in 0..80 {
            let steer = |client| {
                let from = own(&mut stage, client);
                let way = DVec2::from_angle(random.f64() * TAU) - from.truncate() / 10.0;
                let velocity = way.normalize() * [0.0, 1.4, 4.0, 4.0, 10.0][random.usize(..5)];
                walk(&mut stage, client, velocity.x, velocity.y);
                if random.u32(..4) == 0 {
                    jump(&mut stage, client);
                }
                (client, from, velocity)
            };
            let steered = clients.map(steer);
            stage.advance(0.4);
            for (client, from, velocity) in steered {
                let moved = own(&mut stage, client) - from;
                walked += moved.length();
                hindered += u32::from(moved.truncate().distance(velocity * 0.4) > 0.1);
                highest = highest.max(from.z);
            }
        }
        assert_eq!(stage.js("blocked"), serde_json::json!([]), "seed {seed}");
        assert!(
            walked > 100.0 && hindered > 30 && highest > 1.0,
            "{walked} {hindered} {highest}"
        );
    }
}

#[test]
fn a_runner_whose_datagrams_are_lost_around_the_end_of_a_wall_is_not_corrected() {
    let mut stage = yard("", 1);
    stage.js("solid('box', [-4, 0.5, 0], [10, 0.01, 3]); 0");
    let a = stage.enter("a");
    stage.advance(0.5);
    stage.client_mut(a).link.loss = 1.0 - 1e-4;
    for (x, y) in [(6.0, 0.0), (0.0, 4.0), (-6.0, 0.0)] {
        walk(&mut stage, a, x, y);
        stage.advance(0.25);
    }
    assert_eq!(on_server(&mut stage, "a"), DVec3::ZERO);
    stage.client_mut(a).link.loss = 0.0;
    walk(&mut stage, a, 0.0, 0.0);
    stage.advance(0.5);
    assert_close(on_server(&mut stage, "a"), DVec3::Y, 0.01);
    assert_none_blocked(&mut stage);
}

#[test]
fn a_client_that_ignores_walls_gets_through_none() {
    for version in [Version::V1, Version::V2] {
        let (mut stage, mut random) = (yard("", 1), fastrand::Rng::with_seed(1));
        stage.js(ROOM);
        stage.client_version = version;
        let a = stage.enter("a");
        stage.advance(0.1);
        let started = stage.now();
        // Each is the length of a step, the pause after it, and how many there are.
        for (metres, pause, count) in [
            (0.02, 0.05, 200),
            (0.3, 0.05, 60),
            (4.0, 0.1, 40),
            (900.0, 0.1, 20),
            (4.0, 5.0, 4),
        ] {
            for step in 0..count {
                let turn = random.f64() * TAU;
                let way = match step % 4 {
                    _ if metres < 1.0 => DVec3::X,
                    0 => DVec3::Z * (turn - 3.0).signum(),
                    _ => DVec2::from_angle(turn).extend(0.0),
                };
                let from = own(&mut stage, a);
                set_position(&mut stage, a, from + way * metres);
                stage.advance(pause);
                let at = stage
                    .hub
                    .players()
                    .next()
                    .unwrap()
                    .placement
                    .movement
                    .position;
                assert!(
                    at.x.abs().max(at.y.abs()) < 3.0 && (-0.36..4.0).contains(&at.z),
                    "{at}"
                );
            }
        }
        let undone = |event: &&Event| matches!(event, Event::Placed { .. });
        let undone = stage.client(a).events.iter().filter(undone).count();
        let raised = stage.js("blocked.length").as_f64().unwrap();
        assert!(undone > 80 && raised > 20.0, "{undone} {raised}");
        assert!(raised <= 1.0 + 2.0 * (stage.now() - started - 15.0));

        // The scripts still follow the player, and can still place them.
        stage.js("named('a').teleport(v(9, 0, 0))");
        stage.advance(0.2);
        assert_eq!(own(&mut stage, a), DVec3::X * 9.0);
        set_position(&mut stage, a, DVec3::X * 10.0);
        stage.advance(0.2);
        assert_eq!(on_server(&mut stage, "a"), DVec3::X * 10.0);
    }
}

#[test]
fn a_released_client_that_walks_is_stopped_at_the_wall() {
    let mut stage = yard("", 1);
    stage.client_version = Version::V1;
    let a = stage.join("a", LinkConditions::POOR);
    stage.js(ROOM);
    walk(&mut stage, a, 2.0, 0.0);
    stage.advance(6.0);
    assert_close(on_server(&mut stage, "a"), DVec3::X * 2.8, 0.1);
    assert!(vector(&stage.js("blocked[0].at")).x > 2.89);
}

#[test]
fn a_new_wall_counts_once_the_client_has_it_or_has_had_three_seconds() {
    for (is_stalled, wait, passes) in [(false, 0.2, false), (true, 2.5, true), (true, 3.1, false)] {
        let mut stage = yard("", 1);
        let a = stage.enter("a");
        stage.client_mut(a).is_stalled = is_stalled;
        stage.js(ROOM);
        stage.advance(wait);
        set_position(&mut stage, a, DVec3::X * 5.0);
        stage.advance(0.2);
        assert_eq!(on_server(&mut stage, "a").x, if passes { 5.0 } else { 0.0 });
    }
}

#[test]
fn a_wall_that_is_hidden_from_a_player_does_not_stop_them() {
    let mut stage = yard("", 1);
    let (a, b) = (stage.enter("a"), stage.enter("b"));
    stage.js("solid('box', [0, 3, 0], [20, 1, 3]).hideFrom([named('a')])");
    stage.advance(4.0);
    for client in [a, b] {
        let from = own(&mut stage, client);
        set_position(&mut stage, client, from + DVec3::Y * 6.0);
    }
    stage.advance(0.3);
    assert_eq!(
        stage.js("blocked.map(({ name }) => name)"),
        serde_json::json!(["b"])
    );
    assert_eq!(on_server(&mut stage, "a"), DVec3::Y * 6.0);
}

#[test]
fn a_player_who_is_put_inside_a_solid_may_leave_it_but_not_pass_the_next() {
    let mut stage = yard("", 1);
    stage.js(ROOM);
    stage.js("solid('box', [0, 0, 0], [2, 2, 2]); 0");
    stage.client_version = Version::V1;
    let a = stage.enter("a");
    for (x, ends) in [(0.5, 0.5), (4.0, 0.5), (2.0, 2.0), (0.0, 2.0)] {
        set_position(&mut stage, a, DVec3::X * x);
        stage.advance(0.3);
        assert_eq!(on_server(&mut stage, "a").x, ends);
    }
}

#[test]
fn a_move_far_beyond_a_tether_is_undone() {
    let mut stage = yard("", 1);
    let a = stage.enter("a");
    stage.js(
        "Rope.create({ length: 5, tether: true, from: v(0, 0, 0), to: { entity: named('a') } }); 0",
    );
    stage.advance(0.3);
    for (x, ends) in [(5.5, 5.5), (8.0, 5.5), (-3.0, -3.0)] {
        set_position(&mut stage, a, DVec3::X * x);
        stage.advance(0.3);
        assert_eq!(on_server(&mut stage, "a").x, ends);
    }
}

#[test]
fn a_new_script_host_takes_over_a_player_whose_moves_were_undone() {
    let mut stage = yard("", 1);
    stage.js(ROOM);
    let a = stage.enter("a");
    stage.advance(0.1);
    set_position(&mut stage, a, DVec3::X * 5.0);
    stage.advance(0.3);
    assert_eq!(stage.js("blocked.length"), 1);
    stage.replace_scripts(vec!["js".into()], None).unwrap();
    stage.advance(0.3);
    set_position(&mut stage, a, dvec3(1.0, 2.0, 0.0));
    stage.advance(0.3);
    assert_eq!(on_server(&mut stage, "a"), dvec3(1.0, 2.0, 0.0));
}

#[test]
fn a_player_whom_a_tether_holds_against_a_wall_may_slide_along_it() {
    let mut stage = yard("", 1);
    let a = stage.join("a", LinkConditions::POOR);
    stage.js("solid('box', [1, 0, 0], [0.2, 20, 5]); Rope.create({ length: 9, from: v(8, 0, 1), to: { entity: named('a') }, tether: true }).length = 1");
    stage.advance(4.0);
    walk(&mut stage, a, 0.0, 2.0);
    stage.advance(4.0);
    let at = on_server(&mut stage, "a");
    assert!(at.x > 0.5 && at.y > 0.01, "{at}");
    assert_none_blocked(&mut stage);
    set_position(&mut stage, a, dvec3(-3.0, 0.0, 0.0));
    stage.advance(2.0);
    assert_eq!(stage.js("blocked.length"), 1);
}
