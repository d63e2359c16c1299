//! A script logs and asks for the same in a browser as on a native client.

use whipcord_client_sync::scripts::ScriptEvent;

use super::player::Files;
use super::{Browser, Player, resource};

/// Runs the files on both, and returns their common log. It must end with `done`.
fn run(browser: &mut Browser, files: &Files) -> Vec<String> {
    let mut player = Player::join(browser, files);
    player.advance(2.0);
    let native = player.harness.take_log().into_iter();
    let native: Vec<_> = native
        .map(|line| line.to_string())
        .filter(|line| line.contains(" on Ada's client]"))
        .map(|line| line.replace(" on Ada's client]", "]"))
        .collect();
    let log = player.take_log();
    let first_difference = log
        .iter()
        .zip(&native)
        .find(|(ours, theirs)| ours != theirs);
    assert_eq!(first_difference, None);
    assert_eq!(log, native);
    assert!(
        log.last().is_some_and(|line| line.ends_with("] done")),
        "{log:?}"
    );
    let native: &[ScriptEvent] = &player.harness.client(player.id).script_events;
    assert_eq!(player.requests, native);
    log
}

#[track_caller]
fn assert_has(log: &[String], lines: &[&str]) {
    for line in lines {
        assert!(
            log.iter().any(|logged| logged.starts_with(line)),
            "no {line} in {log:#?}"
        );
    }
}

fn with(mut files: Files, more: &[(&str, &str)]) -> Files {
    files.extend(
        more.iter()
            .map(|&(path, text)| (format!("resources/{path}"), text.into())),
    );
    files
}

pub fn check(browser: &mut Browser) {
    let standard = include_str!("../../../scripting/tests/scripting/globals/standard.js");
    // Only servers have `Headers`.
    let standard = standard.lines().filter(|line| !line.contains("headers"));
    let standard = &standard.collect::<Vec<_>>().join("\n");
    assert_eq!(run(browser, &resource("a", "c.js", standard)), ["[a] done"]);

    let log = run(
        browser,
        &resource("a", "c.js", include_str!("cases/api.js")),
    );
    assert_has(&log, &["[a] Ada 1 true", "[a] c.js:4: RangeError: thrown"]);

    let lua = resource("a", "c.lua", include_str!("cases/api.lua"));
    let log = run(
        browser,
        &with(
            lua,
            &[("a/lib/sum.lua", "return function(a, b) return a + b end")],
        ),
    );
    assert_has(&log, &["[a] Ada\t1\t3", "[a] c.lua:4: Error: thrown"]);

    modules(browser);
    between_languages(browser);
}

fn modules(browser: &mut Browser) {
    let main = "import { Colour, fail } from './lib/colours';
        import sides from './lib/dice.json';
        import pad from 'pad';
        const later: { value: number } = await import('./lib/later.mjs');
        console.log(Colour[1], sides, pad('x'), later.value);
        setTimeout(fail, 100);
        setTimeout(() => console.log('done'), 500);";
    let colours = "export enum Colour { Red, Green }\ninterface Unused {\n}\nexport function fail(): never { throw new Error('typed'); }";
    let files = [
        ("a/lib/colours.ts", colours),
        ("a/lib/dice.json", "6"),
        (
            "a/lib/later.mjs",
            "export const value = await Promise.resolve(7);",
        ),
        (
            "a/node_modules/pad/package.json",
            r#"{ "name": "pad", "exports": "./main.js" }"#,
        ),
        (
            "a/node_modules/pad/main.js",
            "module.exports = (text) => `<${text}>`;",
        ),
    ];
    let log = run(browser, &with(resource("a", "c.ts", main), &files));
    assert_has(
        &log,
        &["[a] Green 6 <x> 7", "[a] lib/colours.ts:4: Error: typed"],
    );

    let first_edition = [
        (
            "a/package.json",
            r#"{ "name": "a", "kcds": { "client": "c.js", "files": ["lib/*"] } }"#,
        ),
        ("a/lib/sum.js", "module.exports = (a, b) => a + b"),
        (
            "a/c.js",
            "kcds.ui.Key.bind('nokey', () => {}); console.log(require('./LIB/sum')(1, 2)); console.log('done')",
        ),
    ];
    assert_has(&run(browser, &with(Vec::new(), &first_edition)), &["[a] 3"]);
}

/// An error in Lua passes through JavaScript's frames, and the other way round.
fn between_languages(browser: &mut Browser) {
    let lua = "kcds.core.Events.on('call', function(back) print(pcall(back, function() error('inner') end)) end)
        kcds.core.Events.on('echo', function(text) print(text) end)";
    let js = "const { Events } = kcds.core;
        setTimeout(async () => {
          await Events.emit('call', (inner) => { try { inner() } catch (error) { throw new TypeError(`outer, ${error.message}`) } });
          Events.emit('echo', 'done');
        }, 500);";
    let log = run(
        browser,
        &[resource("a", "c.lua", lua), resource("b", "c.js", js)].concat(),
    );
    assert_has(&log, &["[a] false\tTypeError: outer, inner"]);
}
