//! JavaScript's standard globals.

use whipcord_harness::Harness;

use crate::support::{js_logs, logged};

/// What a script logs in its first seconds, in a resource of this edition.
fn run(script: &str, edition: u32, seed: u64) -> Vec<String> {
    let settings = format!(r#"{{ "scriptTimeLimit": 60, "edition": {edition} }}"#);
    let files = [
        ("resources/main/server.js", script),
        ("server.json", &settings),
    ];
    let mut harness = Harness::from_files(&files, seed).unwrap();
    harness.advance(2.0);
    logged(&mut harness)
}

#[test]
fn they_give_what_node_gives() {
    for edition in [1, 2] {
        assert_eq!(
            run(include_str!("standard.js"), edition, 1),
            ["done"],
            "in edition {edition}"
        );
    }
}

#[test]
fn random_bytes_follow_from_the_seed_alone() {
    let script =
        "console.log(crypto.getRandomValues(new Uint8Array(16)).join(), crypto.randomUUID())";
    for edition in [1, 2] {
        assert_eq!(run(script, edition, 1), run(script, edition, 1));
        assert_ne!(run(script, edition, 1), run(script, edition, 2));
    }
}

#[test]
fn a_script_may_take_their_names_and_those_of_built_ins() {
    js_logs(
        "globalThis.Event = 'mine'; atob = () => 'own'; (0, eval)('function DOMException() { return 3 }');
        Object.defineProperty(globalThis, 'EventTarget', { value: 4 });
        globalThis.Map = globalThis.Set = globalThis.eval = null;
        say(Event, atob(), DOMException(), EventTarget, typeof __natives);
        const controller = new AbortController();
        controller.signal.onabort = (event) => say(event.type, structuredClone([controller.signal.reason.name]));
        controller.abort();",
        &["mine own 3 4 undefined", "abort AbortError"],
    );
}

#[test]
fn the_lists_of_a_query_are_still_arrays() {
    js_logs(
        "const query = new URLSearchParams({ a: 1, skipped: undefined, b: 2 });
        say(query.keys().length, query.values().join('+'));",
        &["2 1+2"],
    );
}

#[test]
fn a_locale_or_an_option_that_is_not_built_in_is_refused() {
    js_logs(
        "for (const action of [
          () => (1).toLocaleString('hi-IN'),
          () => (1).toLocaleString('en', { notation: 'compact' }),
          () => [1].toLocaleString('de', { style: 'percent' }),
          () => new Date().toLocaleDateString('de-DE'),
          () => new Date().toLocaleTimeString('en', { timeZone: 'Europe/Prague' }),
          () => 'ch'.localeCompare('d', 'cs'),
          () => 'a'.toLocaleUpperCase('el'),
        ]) say(/^RangeError: .* locale .* not supported/.test(attempt(action)));",
        &["true"; 7],
    );
}

#[test]
fn a_listeners_error_is_reported_and_the_next_listener_still_runs() {
    let script = "const target = new EventTarget();
        target.addEventListener('x', () => { throw new Error('broken'); });
        target.addEventListener('x', () => console.log('next'));
        target.dispatchEvent(new Event('x'));";
    for edition in [1, 2] {
        let lines = run(script, edition, 1);
        assert_eq!(lines[0], "next");
        assert!(
            lines[1].starts_with("server.js:2: Error: broken"),
            "{lines:?}"
        );
    }
}

#[test]
fn a_long_chain_is_cloned() {
    js_logs(
        "let chain = null, length = 0;
        for (let link = 0; link < 5000; link++) chain = { next: chain };
        for (let link = structuredClone(chain); link; link = link.next) length++;
        say(length);",
        &["5000"],
    );
}
