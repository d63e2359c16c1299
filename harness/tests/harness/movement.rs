//! Movement, teleports and locks.

use glam::{DVec2, DVec3};
use whipcord_client_sync::Event;
use whipcord_entities::{Lock, LookLimits};
use whipcord_harness::{ClientId, LinkConditions};

use crate::stage::{Stage, assert_close, assert_near, vector};

fn walk(stage: &mut Stage, client: ClientId, x: f64, y: f64) {
    stage.act(client, |session, now| session.walk(now, DVec2::new(x, y)));
}

#[test]
fn a_walker_is_shown_moving_evenly_and_rests_exactly_where_they_stopped() {
    for seed in 0..8 {
        let mut stage = Stage::with(&[], seed);
        let (a, b) = (
            stage.join("a", LinkConditions::AVERAGE),
            stage.join("b", LinkConditions::AVERAGE),
        );
        stage.advance(4.0);
        stage.scene(b);
        walk(&mut stage, a, 2.0, 0.0);
        stage.advance(2.0);
        let mut last = stage.seen(b, a).stance.position.x;
        for _ in 0..300 {
            stage.advance(1.0 / 60.0);
            let (shown, real) = (stage.seen(b, a).stance, stage.seen(a, a).stance);
            assert_near((shown.position.x - last) * 60.0, 2.0, 0.35);
            assert_near(real.position.x - shown.position.x, 0.7, 0.35);
            assert_near(shown.heading, -90.0, 0.05);
            last = shown.position.x;
        }
        walk(&mut stage, a, 0.0, 0.0);
        stage.advance(3.0);
        let real = stage.seen(a, a).stance;
        assert_near(real.position.x, 14.0, 0.02);
        assert_eq!(stage.seen(b, a).stance, real);
        assert_eq!(vector(&stage.js("named('a').position")), real.position);
    }
}

#[test]
fn a_teleport_is_not_undone_by_movement_still_in_flight() {
    for seed in 0..8 {
        let mut stage = Stage::with(&[], seed);
        let (a, b) = (stage.join("a", LinkConditions::POOR), stage.enter("b"));
        walk(&mut stage, a, 0.0, 1.0);
        stage.advance(2.0);
        stage.js("named('a').teleport({ x: 100, y: 0, z: 0 })");
        stage.advance(0.06);
        for _ in 0..200 {
            stage.advance(1.0 / 60.0);
            assert_eq!(stage.js("named('a').position.x"), 100);
            assert_eq!(
                stage.seen(b, a).stance.position.x,
                100.0,
                "nothing interpolates across it"
            );
        }
        assert!(
            stage.seen(b, a).stance.position.y > 1.0,
            "they walk on from there"
        );
    }
}

#[test]
fn a_movement_that_the_game_read_before_a_teleport_is_refused() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    let stale = stage.act(a, |session, now| session.movement(now));
    stage.js("named('a').spawn({ x: 9, y: 8, z: 7 }, { z: 90 })");
    stage.advance(0.1);
    let place = DVec3::new(9.0, 8.0, 7.0);
    assert_eq!(
        stage.client(a).events.last(),
        Some(&Event::Placed {
            position: place,
            heading: 90.0,
            lock: Lock::Free
        })
    );
    assert!(!stage.act(a, |session, now| session.set_movement(now, stale)));
    let mut fresh = stage.act(a, |session, now| session.movement(now));
    for (x, is_taken) in [(f64::NAN, false), (100_001.0, false), (10.0, true)] {
        fresh.position.x = x;
        assert_eq!(
            stage.act(a, |session, now| session.set_movement(now, fresh)),
            is_taken
        );
    }
    stage.advance(0.2);
    assert_eq!(vector(&stage.js("named('a').position")), place.with_x(10.0));
}

#[test]
fn a_lock_holds_the_place_or_the_heading_too_until_the_animation_ends() {
    let limits = LookLimits {
        yaw: 40.0,
        up: 89.0,
        down: 10.0,
    };
    for (options, lock, heading) in [
        ("lockMovement: true", Lock::Place, -90.0),
        (
            "lockRotation: { yaw: 40, down: 10 }",
            Lock::PlaceAndHeading(Some(limits)),
            0.0,
        ),
    ] {
        let mut stage = Stage::new();
        let (a, b) = (stage.join("a", LinkConditions::AVERAGE), stage.enter("b"));
        stage.js(&format!("Animations.define('x', swing(90)); named('a').playAnimation('x', {{ loop: false, hold: false, {options} }})"));
        // The client doesn't know of the lock yet.
        walk(&mut stage, a, 1.0, 0.0);
        stage.advance(1.9);
        assert_eq!(
            stage
                .client(a)
                .replica()
                .entity(1)
                .unwrap()
                .place
                .streamed()
                .unwrap()
                .lock,
            lock
        );
        for client in [a, b] {
            assert_eq!(
                (
                    stage.seen(client, a).stance.position,
                    stage.seen(client, a).stance.heading
                ),
                (DVec3::ZERO, heading)
            );
        }
        stage.advance(2.0);
        assert!(stage.seen(b, a).stance.position.x > 1.0);
    }
}

#[test]
fn player_disconnect_sees_where_they_last_were() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.js("Events.on('playerDisconnect', (p) => globalThis.last = p.position)");
    walk(&mut stage, a, 2.0, 0.0);
    stage.advance(3.0);
    stage.leave(a);
    stage.advance(0.1);
    assert_close(vector(&stage.js("last")), DVec3::X * 6.0, 0.11);
}

#[test]
fn a_player_who_falls_silent_comes_to_rest() {
    let mut stage = Stage::new();
    let (a, b) = (stage.enter("a"), stage.enter("b"));
    walk(&mut stage, a, 1.0, 0.0);
    stage.advance(1.0);
    stage.client_mut(a).link.loss = 1.0 - 1e-4;
    stage.advance(3.0);
    assert_close(stage.seen(b, a).stance.position, DVec3::X, 0.06);
    assert_eq!(stage.seen(b, a).stance.speed, 0.0);
}

#[test]
fn standing_players_with_looping_whips_cost_nothing_but_pings() {
    let mut stage = Stage::new();
    stage.js("Animations.define('x', swing(90)); Events.on('playerReady', (p) => { p.setPhysicalProp({ kind: 'whip' }); p.playAnimation('x') }); 0");
    let clients: Vec<_> = (0..5)
        .map(|index| stage.enter(&format!("p{index}")))
        .collect();
    stage.advance(2.0);
    let counts = |stage: &Stage| {
        (
            stage.client(clients[0]).bytes_received,
            stage.client(clients[0]).bytes_sent,
        )
    };
    let before = counts(&stage);
    stage.advance(20.0);
    // One ping and one answer a second: a tag and a small number, and the same with a double.
    assert!(
        counts(&stage).0 - before.0 <= 21 * 14 && counts(&stage).1 - before.1 <= 21 * 4,
        "{before:?} {:?}",
        counts(&stage)
    );
}

#[test]
fn the_legs_walk_in_the_same_step_on_the_server_and_on_clients() {
    let mut stage = Stage::new();
    let (a, b) = (stage.enter("a"), stage.enter("b"));
    walk(&mut stage, a, 0.0, 1.4);
    let mut steps = Vec::new();
    for _ in 0..100 {
        stage.advance(0.05);
        let stance = stage.seen(b, a).stance;
        steps.push(stage.joint(b, a, "RightFoot").y);
        // A walk covers 1.45 m in a stride, whoever is watching and however late.
        assert_near(
            (stance.stride - stance.position.y / 1.45 + 0.5).rem_euclid(1.0),
            0.5,
            0.025,
        );
    }
    assert!(steps.iter().any(|&y| y > 0.2) && steps.iter().any(|&y| y < -0.2));
    let on_server =
        stage.js("{ const p = named('a'); p.jointPosition('RightFoot').distance(p.jointPosition('LeftFoot')) }");
    assert!(
        on_server.as_f64().unwrap() > 0.201,
        "the server poses the walk too"
    );
}
