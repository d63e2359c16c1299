//! Timeouts, intervals and the clock.

use std::time::{Duration, UNIX_EPOCH};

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

/// Starts a script at time 0 of 1970, and gives what it prints in these ticks.
fn printed_in(file: &str, source: &str, ticks: impl IntoIterator<Item = Tick>) -> Vec<String> {
    let script = [(format!("resources/main/{file}"), source)];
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
    for tick in ticks {
        host.run_tick(tick);
    }
    let lines = notices.try_iter().filter_map(|notice| match notice {
        Notice::Log(line) => line.resource.and(Some(line.text)),
        _ => None,
    });
    lines.collect()
}

#[test]
fn beats_missed_in_a_stall_do_not_pile_up() {
    let ticks = [1.0, 7.5, 7.75, 8.0].map(|now| Tick::new(now, Vec::new()));
    let source = "setInterval(() => console.log(performance.now()), 1000)";
    assert_eq!(
        printed_in("server.js", source, ticks),
        ["1000", "7500", "8000"]
    );
}

#[test]
fn dates_follow_the_systems_clock_and_timers_do_not() {
    // The clock is read a little late at 2 s, set forward at 3 s, and set back at 5 s.
    let readings = [
        (1.0, 1.0),
        (2.0, 2.01),
        (3.0, 3603.0),
        (4.0, 3604.0),
        (5.0, 60.0),
    ];
    let mut told = 0.0;
    let ticks = readings.map(|(now, clock)| {
        let mut tick = Tick::new(now, Vec::new());
        tick.follow_clock(&mut told, UNIX_EPOCH + Duration::from_secs_f64(clock), now);
        // A recording keeps a tick in this form.
        let frame = whipcord_protocol::named_frame(&tick);
        whipcord_protocol::decode::<Tick>(&frame[4..]).unwrap()
    });
    for (file, source) in [
        (
            "server.js",
            "setInterval(() => console.log(performance.now(), Date.now() / 1000), 1000)",
        ),
        (
            "server.lua",
            "setInterval(function() print(performance.now(), os.time()) end, 1000)",
        ),
    ] {
        let lines = printed_in(file, source, ticks.clone())
            .join(", ")
            .replace('\t', " ");
        assert_eq!(lines, "1000 1, 2000 2, 3000 3603, 4000 3604, 5000 60");
    }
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
