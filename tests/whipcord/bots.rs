//! `whipcord bots`.

use std::process::Output;

use crate::support::{Served, json_lines, whipcord};

fn bots(served: &Served, count: &str) -> Output {
    let arguments = [
        "bots",
        &served.address,
        "--count",
        count,
        "--for",
        "1.5",
        "--spread",
        "20",
        "--json",
    ];
    whipcord()
        .args(arguments)
        .env("WHIPCORD_HOME", served.home.path())
        .output()
        .unwrap()
}

#[test]
fn bots_join_wander_inside_their_square_and_report_what_they_got() {
    let script = "kcds.core.Events.on('playerDisconnect', (p) => console.log('inside', Math.max(Math.abs(p.position.x), Math.abs(p.position.y)) < 15 && p.position.length > 0))";
    let mut served = Served::files(
        &[("resources/r/server.js", script)],
        &["--set", "maxPlayers=20"],
    );
    let output = bots(&served, "22");
    let summary = &json_lines(&output)[0];
    let figure = |pointer: &str| summary.pointer(pointer).unwrap().as_f64().unwrap();
    assert_eq!(
        ["/connected", "/refused", "/dropped", "/visibleMean"].map(figure),
        [20.0, 2.0, 0.0, 19.0]
    );
    assert!(
        figure("/joinMs/p99") >= figure("/joinMs/p50")
            && figure("/updateAgeMs/p99") >= figure("/updateAgeMs/p50")
    );
    assert!(
        (1.0..19.0 * 25.0).contains(&figure("/updatesPerClientPerSecond"))
            && figure("/bytesPerClientPerSecond") > 2.5 * figure("/updatesPerClientPerSecond")
    );
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("the server is full")
    );
    (0..20).for_each(|_| drop(served.expect("[r] inside true")));
}

#[test]
fn it_is_a_failure_when_no_bot_gets_in() {
    let served = Served::files(
        &[(
            "resources/r/server.js",
            "kcds.core.Events.on('playerConnecting', (request) => request.reject('closed'))",
        )],
        &[],
    );
    let output = bots(&served, "2");
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("no bot got in: closed")
    );
}
