//! The runaways that servers are tried with, as client scripts.

use super::{Browser, HELLO, LUA_HELLO, Player, resource};
use crate::runaways::{Cost, WITHOUT_A_LINE, runaways};

/// This one needs the server's API.
const SERVER_ONLY: &str = "events that cause themselves";

/// A player with a resource `bad`, whose key G runs `body` on line 2, and an innocent one in each
/// language.
fn with_bad<'a>(browser: &'a mut Browser, file: &str, body: &str) -> Player<'a> {
    let files = [
        resource("bad", file, ""),
        resource("js", "c.js", HELLO),
        resource("lua", "c.lua", LUA_HELLO),
    ];
    let mut player = Player::join(browser, &files.concat());
    let source = match file {
        "c.js" => format!("\nkcds.ui.Key.bind('g', () => {{ {body} }})"),
        _ => format!("\nkcds.ui.Key.bind('g', function() {body} end)"),
    };
    player.substitutes.insert("bad".into(), source);
    player.wait_for("[lua] up");
    player.take_log();
    player
}

/// Returns what is wrong with how the runaway ends, if anything.
fn contain(player: &mut Player, place: &str, cost: Cost) -> Option<String> {
    let log = player.press("g");
    let is_stopped = log.first().is_some_and(|line| {
        line.starts_with(&format!("[bad] {place}")) && line.contains("so the resource is stopped")
    }) && log.iter().all(|line| line.starts_with("[bad] "));
    let is_replaced = log.split_first().is_some_and(|(line, others)| {
        line.starts_with("[bad] is stopped: its client script ")
            && others == ["[js] up", "[lua] up"]
    });
    let is_as_expected = match cost {
        Cost::Resource => is_stopped,
        Cost::Process => is_replaced,
        Cost::Either => is_stopped || is_replaced,
    };
    let after = [player.press("g"), player.press("p")].concat();
    (!is_as_expected || after != ["[js] pong", "[lua] pong"])
        .then(|| format!("{log:?}, then {after:?}"))
}

pub fn check(browser: &mut Browser, is_wanted: impl Fn(&str) -> bool) {
    let mut wrong = Vec::new();
    for runaway in runaways() {
        let is_boa = runaway.file == "server.js" && runaway.engine == "boa";
        if !is_boa && runaway.kind != SERVER_ONLY && is_wanted(runaway.kind) {
            let file = runaway.file.replace("server", "c");
            let player = &mut with_bad(browser, &file, runaway.body);
            let cost = runaway.cost;
            let place = match runaway.kind {
                WITHOUT_A_LINE => String::new(),
                _ => format!("{file}:2: "),
            };
            let problem = contain(player, &place, cost);
            wrong.extend(problem.map(|problem| format!("{file}, {}: {problem}", runaway.kind)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));

    // Another resource's quick handler is not to blame.
    let player = &mut with_bad(browser, "c.js", "for (;;) kcds.core.Events.emit('poke')");
    assert_eq!(contain(player, "c.js:2: ", Cost::Resource), None);

    // This overflows the browser's own stack, which ends the worker.
    let player = &mut with_bad(browser, "c.js", "eval('('.repeat(2e6))");
    assert_eq!(contain(player, "c.js:2: ", Cost::Process), None);
    a_flood_of_lines_is_cut_short(browser);
}

fn a_flood_of_lines_is_cut_short(browser: &mut Browser) {
    let flood = "for (let line = 1; line <= 3000; line++) console.log(line)";
    let log = with_bad(browser, "c.js", flood).press("g");
    let gap = "client scripts printed too much at once, so 1976 lines are left out";
    assert_eq!(log[999..1002], ["[bad] 1000", gap, "[bad] 2977"]);
    assert_eq!(log.len(), 1025);
}
