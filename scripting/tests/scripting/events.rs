//! Adding, removing and calling handlers.

use whipcord_harness::LinkConditions;
use whipcord_scripting_boundary::Input;

use crate::support::{both_log, logged, on_each_engine, server};

#[test]
fn handlers_run_in_order_over_a_snapshot() {
    both_log(
        "const third = () => say('third');
        Events.once('e', () => { say('first'); Events.on('e', () => say('added')); Events.off('e', third); });
        Events.on('e', (n) => say('second', n));
        Events.on('e', third);
        say(Events.listenerCount('e'));
        Events.emit('e', 1); Events.emit('e', 2);
        say(Events.listenerCount('e'), Events.off('e', third));",
        "local function third() say('third') end
        Events.once('e', function() say('first') Events.on('e', function() say('added') end) Events.off('e', third) end)
        Events.on('e', function(n) say('second', n) end)
        Events.on('e', third)
        say(Events.listenerCount('e'))
        Events.emit('e', 1) Events.emit('e', 2)
        say(Events.listenerCount('e'), Events.off('e', third))",
        &["3", "first", "second 1", "second 2", "added", "2 false"],
    );
}

#[test]
fn once_runs_once_even_if_it_emits_its_own_event() {
    both_log(
        "Events.once('e', () => { say('once'); Events.emit('e'); }); Events.emit('e');
        const stop = Events.once('e', () => say('never')); say(stop(), stop()); Events.emit('e');",
        "Events.once('e', function() say('once') Events.emit('e') end) Events.emit('e')
        local stop = Events.once('e', function() say('never') end) say(stop(), stop()) Events.emit('e')",
        &["once", "true false"],
    );
}

#[test]
fn the_servers_events_wait_for_the_running_handler() {
    both_log(
        "Animations.define('wave', { keys: [{ time: 0, pose: {} }, { time: 1, pose: {} }], loop: false });
        Events.on('propSpawn', (prop) => say(prop.model));
        Events.on('playerAnimationEnd', (who, name, reason) => say(who === player, name, reason));
        Prop.spawn('barrel', origin);
        player.playAnimation('wave'); player.playAnimation('wave'); player.stopAnimation();
        player.playAnimation('wave', { hold: false });
        say('done');",
        "Animations.define('wave', { keys = { { time = 0, pose = {} }, { time = 1, pose = {} } }, loop = false })
        Events.on('propSpawn', function(prop) say(prop.model) end)
        Events.on('playerAnimationEnd', function(who, name, reason) say(who == player, name, reason) end)
        Prop.spawn('barrel', origin)
        player:playAnimation('wave') player:playAnimation('wave') player:stopAnimation()
        player:playAnimation('wave', { hold = false })
        say('done')",
        &["done", "barrel", "true wave replaced", "true wave stopped", "true wave finished"],
    );
}

#[test]
fn emit_copies_and_resolves_when_its_handlers_finish_but_fire_shares() {
    both_log(
        "const data = { n: 1 };
        Events.on('e', async (copy) => { copy.n = 2; await new Promise((done) => setTimeout(done, 500)); say('handled'); });
        Events.listen('e', (shared) => { shared.n += 10; });
        await Events.emit('e', data);
        say(data.n);
        Events.fire('e', data);
        say(data.n);",
        "local data = { n = 1 }
        Events.on('e', function(copy) copy.n = 2 Promise.create(function(done) setTimeout(done, 500) end):await() say('handled') end)
        Events.listen('e', function(shared) shared.n = shared.n + 10 end)
        Events.emit('e', data):await()
        say(data.n)
        Events.fire('e', data)
        say(data.n)",
        &["handled", "1", "11"],
    );
}

#[test]
fn each_way_of_raising_reaches_only_its_own_listeners() {
    on_each_engine(|| {
        let mut harness = server(&[
        (
            "a/server.js",
            "Events.on('e', (how) => say('a', how));
            Events.listen('e', (how) => say('a listens', how));
            Events.onceFromClient('e', (player, payload) => {
              say(player.nickname, payload.n);
              Events.emit('e', 'emit'); Events.toResource('b', 'e', 'toResource'); Events.fire('e', 'fire');
            });",
        ),
        ("b/server.lua", "Events.on('e', function(how) say('b', how) end) Events.listen('e', say)"),
    ]);
        let client = harness.join("Anna", LinkConditions::LOOPBACK);
        for _ in 0..2 {
            harness.send_input(Input::ClientEvent(
                harness.client(client).id(),
                "e".into(),
                r#"{ "n": 4 }"#.into(),
            ));
        }
        harness.advance(0.2);
        assert_eq!(
            logged(&mut harness),
            [
                "Anna 4",
                "a emit",
                "b emit",
                "b toResource",
                "a listens fire"
            ]
        );
    });
}
