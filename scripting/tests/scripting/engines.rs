//! The choice of a JavaScript engine, and what is particular to each.

use whipcord_harness::{Harness, LinkConditions};

use crate::support::{js_logs, logged, server};

/// Only QuickJS has this class.
const WHICH: &str = "console.log(typeof InternalError == 'function' ? 'quickjs' : 'boa')";

/// What a resource with this `kcds` section and this server script logs as it starts.
fn logs(section: &str, script: &str) -> Vec<String> {
    let manifest = format!(r#"{{ "name": "r", "kcds": {{ {section} }} }}"#);
    let files = [
        ("resources/r/package.json", manifest.as_str()),
        ("resources/r/server.js", script),
    ];
    logged(&mut Harness::from_files(&files, 1).unwrap())
}

fn on_quickjs(script: &str) -> Vec<String> {
    logs(r#""engine": "quickjs""#, script)
}

#[test]
fn the_manifest_chooses_the_engine_on_both_sides_and_the_edition_gives_the_default() {
    for (section, engine) in [
        (r#""edition": 1"#, "boa"),
        (r#""edition": 2"#, "quickjs"),
        (r#""engine": "quickjs""#, "quickjs"),
        (r#""edition": 2, "engine": "boa""#, "boa"),
    ] {
        let manifest =
            format!(r#"{{ "name": "r", "kcds": {{ {section}, "sharedScripts": ["both.js"] }} }}"#);
        let files = [
            ("resources/r/package.json", manifest.as_str()),
            ("resources/r/both.js", WHICH),
        ];
        let mut harness = Harness::from_files(&files, 1).unwrap();
        harness.join("Anna", LinkConditions::LOOPBACK);
        harness.advance(1.0);
        assert_eq!(logged(&mut harness), [engine, engine], "{section}");
    }
}

#[test]
fn the_two_engines_call_each_other_and_back() {
    let mut harness = server(&[
        (
            "a/package.json",
            r#"{ "name": "a", "kcds": { "engine": "boa", "exports": ["twice"] } }"#,
        ),
        (
            "a/server.js",
            "Exports.register('twice', (step, value) => step(step(value)))",
        ),
        (
            "b/server.js",
            "const twice = Exports.get('a', 'twice');
             say(twice((at) => twice((at) => at.add(new Vector3(1, 0, 0)), at), Vector3.zero()).x)",
        ),
    ]);
    assert_eq!(logged(&mut harness), ["4"]);
}

#[test]
fn dates_take_the_ticks_time_and_are_otherwise_standard() {
    js_logs(
        "class Day extends Date {}
         const before = Date.now();
         for (let n = 0; n < 1e4; n++) new Date();
         say([Date.now(), +new Date(), +new Day(), +new (new Date().constructor)()].every((time) => time === before));
         say(Date() === new Date(before).toString(), new Day() instanceof Day, Date.name, Date.length);
         say(new Date(Date.UTC(2024, 2, 7)).toISOString(), String(new Date(undefined)));
         await new Promise((done) => setTimeout(done, 2000));
         say(Math.round((Date.now() - before) / 1000));",
        &["true", "true true Date 7", "2024-03-07T00:00:00.000Z Invalid Date", "2"],
    );
}

#[test]
fn quickjs_shows_scripts_nothing_of_its_garbage_collector() {
    let script = "const weak = new WeakRef({ kept: true }), registry = new FinalizationRegistry(console.log);
        registry.register({}, 'finalised');
        for (let n = 0; n < 1e4; n++) { const cycle = {}; cycle.self = cycle; }
        Promise.resolve().then(() => console.log(weak.deref().kept, weak instanceof WeakRef));";
    assert_eq!(on_quickjs(script), ["true true"]);
}

#[test]
fn quickjs_names_the_missing_property_with_its_line() {
    for (script, name) in [
        ("const a = {};\na.inventory.sword", "sword"),
        ("const a = null;\na.health = 1", "health"),
        ("const a = {};\na.jump()", "jump is not a function"),
        ("const a = {};\na.jump(\n1,\na)", ": jump is not"),
        (
            "const a = {};\n[1].map(() => a.jump(String(a)))",
            ": jump or String is not",
        ),
        (
            "const a = {};\n[1].map(String).jump(() => 1).join()",
            ": jump is not",
        ),
        ("export const a = 1, é = '😀';\na('é')", ": a is not"),
        ("\nkcds.core.Chat.sendToNobody('x')", "sendToNobody"),
    ] {
        let line = on_quickjs(script).remove(0);
        assert!(
            line.starts_with("server.js:2: TypeError: ") && line.contains(name),
            "{line}"
        );
    }
}

#[test]
fn a_stack_on_quickjs_reads_as_in_node() {
    let script = "function open() {\nreturn new RangeError('shut');\n}\nconsole.log(open().stack)";
    let lines = on_quickjs(script);
    assert_eq!(lines[0], "RangeError: shut");
    assert!(
        lines[1].starts_with("    at open (server.js:2:"),
        "{lines:?}"
    );
}

#[test]
fn half_a_surrogate_pair_reaches_the_host_as_one_replacement_character() {
    js_logs(r"say('a\ud83d' + 'b😀')", &["a\u{fffd}b😀"]);
}
