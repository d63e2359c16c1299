//! Timeouts, intervals and the clock.

use whipcord_scripting::ScriptHost;
use whipcord_scripting_boundary::{Command, Input, Notice, Setup, Tick};

use crate::support::{both_log, js_logs, lua_logs};

#[test]
fn timeouts_fire_by_time_and_then_in_order_with_their_arguments_themselves() {
    both_log(
        "const data = {};
        setTimeout(say, 300, 'last'); setTimeout(say, 100, 'a', 1); setTimeout(say, 100, 'b');
        setTimeout((given) => say(given === data), -5, data);
        const id = setTimeout(say, 200, 'never');
        clearTimeout(id); clearTimeout(id); clearInterval(id + 1000); clearTimeout();",
        "local data = {}
        setTimeout(say, 300, 'last') setTimeout(say, 100, 'a', 1) setTimeout(say, 100, 'b')
        setTimeout(function(given) say(given == data) end, -5, data)
        local id = setTimeout(say, 200, 'never')
        clearTimeout(id) clearTimeout(id) clearInterval(id + 1000) clearTimeout()",
        &["true", "a 1", "b", "last"],
    );
}

#[test]
fn an_interval_that_is_no_multiple_of_the_tick_does_not_drift() {
    both_log(
        "let beats = 0;
        const id = setInterval(() => beats++, 70);
        setTimeout(() => { clearInterval(id); }, 4230);
        setTimeout(() => say(beats), 4800);",
        "local beats = 0
        local id = setInterval(function() beats = beats + 1 end, 70)
        setTimeout(function() clearInterval(id) end, 4230)
        setTimeout(function() say(beats) end, 4800)",
        &["60"],
    );
}

#[test]
fn beats_missed_in_a_stall_do_not_pile_up() {
    let script = [(
        "resources/main/server.js",
        "setInterval(() => console.log(performance.now()), 1000)",
    )];
    let root = whipcord_harness::scratch_server(&script).unwrap();
    let folder = whipcord_resources::ServerFolder::open(root.path(), &[]).unwrap();
    let settings = folder.settings.clone();
    let setup = Setup {
        settings,
        skeleton: None,
        catalog: None,
        seed: [0; 32],
        unix_epoch: 0.0,
        last_id: 0,
    };
    let (sender, notices) = std::sync::mpsc::channel();
    let mut host = ScriptHost::new(setup, move |notice| _ = sender.send(notice)).unwrap();
    let inputs = vec![
        Input::Resources(folder.load().resources),
        Input::Command(Command::Start(vec!["main".into()])),
    ];
    host.run_tick(Tick::new(0.0, inputs));
    for now in [1.0, 7.5, 7.75, 8.0] {
        host.run_tick(Tick::new(now, Vec::new()));
    }
    let beats = notices.try_iter().filter_map(|notice| match notice {
        Notice::Log(line) => line.resource.and(Some(line.text)),
        _ => None,
    });
    assert_eq!(beats.collect::<Vec<_>>(), ["1000", "7500", "8000"]);
}

#[test]
fn clocks_stand_still_during_a_tick_and_move_between_ticks() {
    js_logs(
        "const [start, date] = [performance.now(), Date.now()];
        for (let turn = 0; turn < 20000; turn++);
        say(performance.now() - start, Date.now() - date, new Date().getUTCFullYear());
        setTimeout(() => say(Math.round((performance.now() - start) / 1000), Math.round((Date.now() - date) / 1000)), 2000);",
        &["0 0 2030", "2 2"],
    );
    lua_logs(
        "local start, date = os.clock(), os.time()
        for _ = 1, 200000 do end
        say(os.clock() == start, os.date('!%Y'))
        setTimeout(function() say(math.floor(os.clock() - start + 0.5), os.time() - date) end, 2000)",
        &["true 2030", "2 2"],
    );
}
