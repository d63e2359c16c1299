//! Many players and many props: the budget for movement, and large changes.

use glam::{DVec2, DVec3};
use whipcord_client_sync::Session;
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_protocol::Hello;

use crate::stage::{Props, Stage, assert_near};

/// Players on a line half a metre apart, who all walk across it.
fn parade(count: usize, settings: &str) -> (Stage, Vec<ClientId>) {
    let mut stage = Stage::with(
        &[(
            "server.json",
            &format!(r#"{{ "maxPlayers": 500, {settings} }}"#),
        )],
        1,
    );
    stage.js("Events.on('playerSpawning', (p) => p.spawn({ x: p.id / 2, y: 0, z: 0 })); 0");
    let clients: Vec<_> = (0..count)
        .map(|index| stage.connect(Hello::new(format!("p{index}")), LinkConditions::LOOPBACK))
        .collect();
    stage.advance(0.51);
    clients
        .iter()
        .for_each(|&client| stage.act(client, |session, now| session.walk(now, DVec2::Y * 1.4)));
    (stage, clients)
}

fn updates(stage: &Stage, client: ClientId) -> Vec<u64> {
    let replica = stage.client(client).replica();
    replica
        .movers()
        .skip(1)
        .map(|(id, _)| replica.updates(id).unwrap())
        .collect()
}

#[test]
fn over_budget_the_nearest_get_every_update_and_nobody_is_starved() {
    // A steady walker takes about a byte, so 200 bytes a send have room for the nearest 20, but not for all the 219 others.
    let (mut stage, clients) = parade(240, r#""movementBudget": 4000"#);
    let watcher = clients[0];
    stage.scene(watcher);
    stage.advance(1.0);
    let (before, bytes) = (
        updates(&stage, watcher),
        stage.client(watcher).bytes_received,
    );
    stage.act(watcher, Session::take_movement_stats);
    stage.advance(3.0);
    let got: Vec<u64> = updates(&stage, watcher)
        .iter()
        .zip(before)
        .map(|(after, before)| after - before)
        .collect();
    let stats = stage.act(watcher, Session::take_movement_stats);
    assert_eq!(got[..20], [60; 20]);
    assert!(
        got[20] > got[238] && got[238] >= 8 && stats.longest_gap < 0.4,
        "{got:?} {}",
        stats.longest_gap
    );
    let received = stage.client(watcher).bytes_received - bytes;
    assert!((6000..12_100).contains(&received), "{received}");
    assert!(stats.bytes < 10 * stats.updates);

    // The delay has adapted to the gaps, so the furthest still moves evenly.
    let mut last = stage.seen(watcher, clients[239]).stance.position.y;
    for _ in 0..60 {
        stage.advance(1.0 / 30.0);
        let y = stage.seen(watcher, clients[239]).stance.position.y;
        assert_near((y - last) * 30.0, 1.4, 0.3);
        last = y;
    }
}

#[test]
fn steady_walkers_all_fit_a_budget_that_could_not_hold_half_of_them_in_full() {
    let (mut stage, clients) = parade(100, r#""movementBudget": 9000"#);
    stage.advance(3.0);
    stage.act(clients[0], Session::take_movement_stats);
    stage.advance(3.0);
    let stats = stage.act(clients[0], Session::take_movement_stats);
    assert!(
        stats.updates > 99 * 57 && stats.bytes < 4 * stats.updates,
        "{} in {}",
        stats.updates,
        stats.bytes
    );
}

#[test]
fn a_crowd_served_by_several_threads_ends_where_everyone_stopped() {
    let (mut stage, clients) = parade(260, r#""viewDistance": 10"#);
    stage.advance(0.5);
    clients
        .iter()
        .for_each(|&client| stage.act(client, |session, now| session.walk(now, DVec2::ZERO)));
    // In a crowd, only a stop that lasts is sent exactly.
    stage.advance(5.0);
    for (index, &client) in clients.iter().enumerate() {
        let players: std::collections::BTreeMap<_, _> =
            stage.client(client).replica().movers().collect();
        assert!(
            players
                .keys()
                .copied()
                .eq(index.saturating_sub(20) as u64 + 1..=(index as u64 + 21).min(260)),
            "client {index}"
        );
        assert!(players.keys().all(|&id| {
            stage
                .client(client)
                .replica()
                .newest_movement(id)
                .unwrap()
                .position
                .distance(DVec3::new(id as f64 / 2.0, 0.7, 0.0))
                < 1e-6
        }));
    }
}

#[test]
fn a_slot_that_passes_to_a_newcomer_takes_no_movement_with_it() {
    for seed in 0..10 {
        let mut stage = Stage::with(&[], seed);
        let (watcher, leaver) = (
            stage.join("watcher", LinkConditions::POOR),
            stage.enter("leaver"),
        );
        stage.act(leaver, |session, now| session.walk(now, DVec2::X * 5.0));
        stage.advance(2.0);
        stage.leave(leaver);
        let newcomer = stage.enter("newcomer");
        let (id, place) = (
            stage.client(newcomer).id(),
            stage.seen(newcomer, newcomer).stance.position,
        );
        for _ in 0..200 {
            stage.advance(0.01);
            assert!(
                stage
                    .scene(watcher)
                    .player(id)
                    .is_none_or(|player| player.stance.position == place)
            );
        }
        assert!(stage.scene(watcher).player(id).is_some());
    }
}

#[test]
fn a_first_snapshot_and_the_removal_of_15000_props_are_spread_over_sends() {
    let mut stage = Stage::with(&[("server.json", r#"{ "scriptTimeLimit": 60 }"#)], 1);
    stage.run(
        crate::stage::Language::Lua,
        "for n = 1, 15000 do Prop.spawn('box', { x = n % 100, y = n // 200, z = 0 }) end",
    );
    let a = stage.connect(Hello::new("a"), LinkConditions::LOOPBACK);
    // Off the beat, so that each step below holds exactly one send.
    stage.advance(0.01);
    let sends_until = |stage: &mut Stage, count: usize| {
        let mut sends = 0;
        while stage
            .client(a)
            .session
            .replica()
            .is_none_or(|replica| replica.prop_count() != count)
        {
            let before = stage.client(a).bytes_received;
            stage.advance(0.05);
            assert!(stage.client(a).bytes_received - before < 66_000 && sends < 100);
            assert!(
                count == 0
                    || !stage.client(a).session.is_ready()
                    || stage.client(a).replica().prop_count() == count,
                "ready means the whole world"
            );
            sends += 1;
        }
        sends
    };
    assert!(sends_until(&mut stage, 15_000) > 10);
    stage.js("Prop.destroyAll()");
    assert!(sends_until(&mut stage, 0) > 1);
}

#[test]
fn a_walker_among_changing_props_has_all_that_are_near_and_none_that_are_far() {
    for seed in 0..4 {
        let (mut stage, mut random) = (
            Stage::with(&[("server.json", r#"{ "viewDistance": 30 }"#)], seed),
            fastrand::Rng::with_seed(seed),
        );
        let a = stage.enter("a");
        stage.js("globalThis.somewhere = () => ({ x: Math.random() * 200 - 100, y: Math.random() * 200 - 100, z: Math.random() * 20 }); for (let n = 0; n < 400; n++) Prop.spawn('box', somewhere())");
        for _ in 0..25 {
            let velocity = DVec2::from_angle(random.f64() * 7.0) * random.f64() * 30.0;
            stage.act(a, |session, now| session.walk(now, velocity));
            stage.advance(random.f64());
            stage.js("for (const prop of Prop.all()) if (Math.random() < 0.1) prop.position = somewhere(); Prop.all()[0].destroy(); if (Math.random() < 0.3) named('a').teleport(somewhere())");
            stage.advance(random.f64());
            stage.act(a, |session, now| session.walk(now, DVec2::ZERO));
            stage.advance(0.25);
            let (at, seen) = (
                stage.seen(a, a).stance.position,
                stage.client(a).replica().prop_map(),
            );
            assert!(
                stage
                    .hub
                    .prop_map()
                    .into_iter()
                    .all(|(id, prop)| seen.get(&id) == Some(&prop)
                        || crate::stage::position(prop).distance(at) > 30.0
                            && !seen.contains_key(&id)),
                "seed {seed}"
            );
            assert!(
                seen.values()
                    .all(|prop| crate::stage::position(prop).distance(at) <= 55.0)
                    && seen
                        .keys()
                        .all(|id| stage.hub.entities().any(|(other, _)| other == *id)),
                "seed {seed}"
            );
        }
    }
}
