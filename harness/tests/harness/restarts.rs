//! An animation that starts again costs a few bytes.

use whipcord_harness::{ClientId, LinkConditions};

use crate::stage::Stage;

const DEFINE: &str = "kcds.characters.Animations.define('wave', { keys: [0, 1].map((time) => ({ time, pose: { RightArm: [90 * time, 0, 0] } })) }); 0";

#[track_caller]
fn assert_same_as_the_server(stage: &Stage, watcher: ClientId) {
    for (id, entity) in stage.client(watcher).replica().entities() {
        let (_, real) = stage.hub.entities().find(|(real, _)| *real == id).unwrap();
        assert_eq!(entity.animation().actions, real.animation().actions);
    }
}

#[test]
fn a_restart_takes_under_20_bytes_and_leaves_exactly_the_servers_actions() {
    for options in [
        "{ loop: false }",
        "{ loop: true, speed: 2, upperBody: true }",
        "{ fade: 0 }",
    ] {
        let mut stage = Stage::new();
        let (_, watcher) = (stage.enter("a"), stage.enter("b"));
        stage.js(DEFINE);
        let play = format!("named('a').playAnimation('wave', {options})");
        stage.js(&play);
        stage.advance(3.0);
        // A pong may fall into one of these, but not into most.
        let mut costs = [0.06, 0.06, 0.3, 0.06, 2.0].map(|pause| {
            let before = stage.client(watcher).bytes_received;
            stage.js(&play);
            stage.advance(0.051);
            let cost = stage.client(watcher).bytes_received - before;
            assert_same_as_the_server(&stage, watcher);
            stage.advance(pause);
            cost
        });
        costs.sort_unstable();
        assert!((10..20).contains(&costs[2]), "{options}: {costs:?}");
    }
}

#[test]
fn restarts_among_other_changes_reach_a_client_that_stalls_and_one_that_joins_late() {
    let (mut stage, mut random) = (Stage::new(), fastrand::Rng::with_seed(1));
    let (_, watcher) = (stage.enter("a"), stage.join("b", LinkConditions::POOR));
    stage.js(DEFINE);
    let calls = [
        "playAnimation('wave')",
        "playAnimation('wave')",
        "playAnimation('wave')",
        "pauseAnimation()",
        "stopAnimation()",
        "state.set('k', Math.random())",
    ];
    for round in 0..400 {
        stage.client_mut(watcher).is_stalled = round % 100 > 70 && round < 390;
        stage.js(&format!(
            "named('a').{}; 0",
            calls[random.usize(..calls.len())]
        ));
        stage.advance(random.f64() * 0.12);
    }
    let late = stage.enter("c");
    stage.js("named('a').playAnimation('wave')");
    stage.advance(3.0);
    for client in [watcher, late] {
        assert_eq!(stage.client(client).session.closed(), None);
        assert_same_as_the_server(&stage, client);
    }
}
