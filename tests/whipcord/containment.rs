//! No script takes the server down.

use rustix::process::Signal;

use crate::runaways::{Cost, Runaway, Trial, WITHOUT_A_LINE, runaways};
use crate::support::{Served, eventually, is_running, signal};

/// Checks that the runaway is stopped at the expected cost, and that the rest of the server carries
/// on.
fn contain(runaway: Runaway) {
    // QuickJS can be interrupted everywhere, so a short limit shows as much as a long one.
    let is_timed = runaway.engine == "quickjs" && !runaway.kind.starts_with("memory");
    let time_limit = if is_timed { 0.1 } else { 1.0 };
    let (mut trial, kind) = (Trial::new(&runaway, time_limit), runaway.kind);
    let process = trial.served.script_pid();
    trial.served.enter("go");
    let line = trial.served.expect("so the resource is stopped");
    let cost = if line.ends_with("the script process is replaced") {
        Cost::Process
    } else {
        Cost::Resource
    };
    assert!(
        runaway.cost == cost || runaway.cost == Cost::Either,
        "{kind}: {line}"
    );
    let has_line = runaway.engine != "quickjs" || kind != WITHOUT_A_LINE;
    let place = if cost == Cost::Resource && has_line {
        format!("{}:2: ", runaway.file)
    } else {
        String::new()
    };
    assert!(line.contains(&format!("[bad] {place}")), "{kind}: {line}");
    trial.served.enter("ping");
    trial.served.expect("[good] pong");
    assert_eq!(
        trial.served.script_pid() == process,
        cost == Cost::Resource,
        "{kind}"
    );
    eventually(kind, || {
        let scene = trial.watcher.update();
        (scene.props().count() == 0
            && scene
                .players()
                .iter()
                .filter(|player| player.physical_prop.is_some())
                .count()
                == 2)
            .then_some(())
    });
    let moved = trial.newest_movement();
    eventually(kind, || (trial.newest_movement() > moved).then_some(()));
    assert_eq!(
        (
            trial.served.count(" left: "),
            trial.served.count("started bad")
        ),
        (0, 1),
        "{kind}"
    );
}

#[test]
fn every_runaway_on_quickjs_is_contained() {
    runaways()
        .filter(|runaway| runaway.engine == "quickjs")
        .for_each(contain);
}

#[test]
fn every_runaway_on_boa_is_contained() {
    runaways()
        .filter(|runaway| runaway.file == "server.js" && runaway.engine == "boa")
        .for_each(contain);
}

#[test]
fn every_runaway_in_lua_is_contained() {
    runaways()
        .filter(|runaway| runaway.file == "server.lua")
        .for_each(contain);
}

#[test]
fn a_script_process_that_gets_no_cpu_time_is_not_replaced() {
    let script =
        "kcds.core.Events.on('consoleCommand', function() print('looping') while true do end end)";
    let mut served = Served::files(&[("resources/bad/server.lua", script)], &[]);
    let process = served.script_pid().unwrap();
    served.enter("go");
    served.expect("looping");
    // To the server, a process that is paused until well past the limit of 1 s looks like one on an
    // overloaded machine.
    signal(process, Signal::STOP);
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert!(is_running(process), "the script process was replaced");
    signal(process, Signal::CONT);
    let line = served.expect("so the resource is stopped");
    assert!(line.contains("[bad] server.lua:1: "), "{line}");
    assert_eq!(served.script_pid(), Some(process));
}

#[test]
fn a_pause_of_the_whole_server_stops_no_resource() {
    // The loop takes a fraction of the limit of 1 s, and the pause is twice that limit.
    let script = "kcds.core.Events.on('consoleCommand', function() print('looping') for i = 1, 2e7 do end print('done') end)";
    let mut served = Served::files(&[("resources/r/server.lua", script)], &[]);
    let processes = [served.script_pid().unwrap(), served.pid()];
    served.enter("go");
    served.expect("looping");
    processes.iter().for_each(|&pid| signal(pid, Signal::STOP));
    std::thread::sleep(std::time::Duration::from_secs(2));
    processes.iter().for_each(|&pid| signal(pid, Signal::CONT));
    served.expect("[r] done");
    assert_eq!(served.count("is stopped"), 0);
}

const STUCK: &str = "kcds.core.Events.on('consoleCommand', () => { console.log('stuck'); /(a+)+$/.test('a'.repeat(60) + '!') })";

#[test]
fn movement_flows_while_a_script_is_stuck_and_the_script_process_ends_with_the_server() {
    let mut served = Served::files(
        &[("resources/bad/server.js", STUCK)],
        &["--set", "scriptTimeLimit=60"],
    );
    let (watcher, walker) = (served.client("watcher"), served.client("walker"));
    served.enter("go");
    served.expect("stuck");
    walker.walk(glam::DVec2::X);
    let id = walker.id();
    eventually("movement", || {
        watcher
            .with_replica(|replica| {
                replica
                    .newest_movement(id)
                    .is_some_and(|movement| movement.position.x > 2.0)
            })
            .then_some(())
    });
    assert_eq!(served.count("is stopped"), 0);
    let process = served.script_pid().unwrap();
    served.kill();
    eventually("the script process's end", || {
        (!is_running(process)).then_some(())
    });
}

#[test]
fn a_script_process_that_is_killed_is_replaced_with_every_resource() {
    let mut served = Served::files(
        &[(
            "resources/r/server.lua",
            "kcds.core.Events.on('playerReady', function(p, info) print(p.nickname, info and info.replayed) end)",
        )],
        &[],
    );
    let _client = served.client("a");
    served.expect("[r] a\tnil");
    signal(served.script_pid().unwrap(), Signal::KILL);
    served.expect("and is replaced");
    served.expect("[r] a\ttrue");
}

#[test]
fn a_crash_while_starting_skips_that_resource_and_starts_the_rest() {
    let files = [
        ("resources/a/server.lua", "print('first')".to_owned()),
        ("resources/b/server.js", "(".repeat(2_000_000)),
        ("resources/c/server.lua", "print('last')".to_owned()),
    ];
    let mut served = Served::files(&files, &[]);
    for text in [
        "[a] first",
        "[b] the script",
        "[a] first",
        "[c] last",
        "listening",
    ] {
        served.expect(text);
    }
}

#[test]
fn deep_nesting_on_quickjs_is_an_ordinary_error() {
    let script = "const attempts = [
          () => eval('('.repeat(2e6)),
          () => JSON.parse('['.repeat(2e6)),
          () => { let list = []; for (let n = 0; n < 2e5; n++) list = [list]; JSON.stringify([list].flat(Infinity)) },
          () => new RegExp('(?:'.repeat(2e6)),
          function deep() { deep() },
        ];
        console.log(attempts.filter((attempt) => { try { attempt() } catch { return true } }).length, 'were caught');
        console.log('depth', (function depth(n) { return n && 1 + depth(n - 1) })(4000));
        kcds.core.Events.on('consoleCommand', (name) => name == 'go' ? attempts[1]() : console.log('still here'));";
    let files = [
        ("resources/a/server.js", script.to_owned()),
        ("resources/b/server.js", "(".repeat(2_000_000)),
    ];
    let mut served = Served::files(&files, &["--set", "edition=2"]);
    let process = served.script_pid();
    served.expect("[a] 5 were caught");
    served.expect("[a] depth 4000");
    served.expect("b failed to start");
    served.enter("go");
    served.expect("RangeError");
    served.enter("ask");
    served.expect("[a] still here");
    assert_eq!(
        (served.script_pid(), served.count("started a")),
        (process, 1)
    );
}
