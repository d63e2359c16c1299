//! Each way in which the editions differ, and how a resource gets its edition.

use glam::DVec3;
use whipcord_client_sync::Event;
use whipcord_harness::{Harness, LinkConditions};

use crate::stage::{Language, Props, Stage, assert_close};

const SERVER: &str = "kcds.core.Events.on('playerReady', () => console.log('server', kcds.players.Player.find('').length))";
const CLIENT: &str = "kcds.core.Events.on('playerReady', () => console.log('client', kcds.players.Player.find('').length))";

/// How many players `Player.find('')` finds for one player, on the server and on their client.
fn found(setting: &str, manifest: &str) -> [String; 2] {
    let manifest = format!(
        r#"{{ "name": "r", "kcds": {{ {manifest} "serverScripts": ["server.js"], "clientScripts": ["client.js"] }} }}"#
    );
    let files = [
        ("server.json", setting),
        ("resources/r/package.json", &manifest),
        ("resources/r/server.js", SERVER),
        ("resources/r/client.js", CLIENT),
    ];
    let mut harness = Harness::from_files(&files, 1).unwrap();
    harness.join("Ada", LinkConditions::LOOPBACK);
    harness.advance(0.5);
    let log = harness.take_log();
    ["server ", "client "].map(|side| {
        let count = log.iter().find_map(|line| line.text.strip_prefix(side));
        count.unwrap_or_else(|| panic!("{log:?}")).to_owned()
    })
}

#[test]
fn the_manifest_decides_and_then_the_setting_on_both_sides() {
    for (setting, manifest, count) in [
        ("{}", "", "1"),
        ("{}", r#""edition": 2,"#, "0"),
        (r#"{ "edition": 2 }"#, "", "0"),
        (r#"{ "edition": 2 }"#, r#""edition": 1,"#, "1"),
    ] {
        assert_eq!(
            found(setting, manifest),
            [count; 2],
            "{setting} and {manifest}"
        );
    }
}

fn each_language_and_edition(test: impl Fn(&mut Stage, Language, u32)) {
    for language in Language::BOTH {
        for edition in [1, 2] {
            let settings = format!(r#"{{ "edition": {edition} }}"#);
            let mut stage = Stage::with(&[("server.json", &settings)], 1);
            test(&mut stage, language, edition);
        }
    }
}

/// Runs a server with one script, which is a client's if its name starts with `client`, and gives
/// all that is logged while a player joins.
fn log_of(edition: u32, file: &str, source: &str) -> Vec<String> {
    let side = &file[..6];
    let manifest = format!(
        r#"{{ "name": "r", "kcds": {{ "edition": {edition}, "{side}Scripts": ["{file}"] }} }}"#
    );
    let files = [
        ("resources/r/package.json".to_owned(), manifest.as_str()),
        (format!("resources/r/{file}"), source),
    ];
    let mut harness = Harness::from_files(&files, 1).unwrap();
    harness.join("Ada", LinkConditions::LOOPBACK);
    harness.advance(0.5);
    let log = harness.take_log();
    log.into_iter().map(|line| line.text).collect()
}

fn count(log: &[String], text: &str) -> usize {
    log.iter().filter(|line| line.contains(text)).count()
}

#[test]
fn a_change_handler_gets_its_own_editions_order_whoever_sets_the_value() {
    for language in Language::BOTH {
        let manifest = r#"{ "name": "NAME", "kcds": { "edition": 2 } }"#;
        let path = format!("resources/{}/package.json", language.resource());
        let manifest = manifest.replace("NAME", language.resource());
        let mut stage = Stage::with(&[(&path, &manifest)], 1);
        stage.enter("Ada");
        stage.js("named('Ada').state.set('hp', 3); void named('Ada').state.onChange('hp', (...all) => console.log(...all))");
        stage.run(
            Language::Lua,
            "named('Ada').state:onChange(nil, function(...) console.log(...) end)",
        );
        stage.printed();
        stage.js("named('Ada').state.set('hp', 2)");
        let expected = match language {
            Language::Js => ["[js] 2 3 hp", "[lua] hp 2 3"],
            Language::Lua => ["[js] hp 2 3", "[lua] 2 3 hp"],
        };
        assert_eq!(stage.printed(), expected);
    }
}

#[test]
fn a_change_handler_that_fails_in_edition_1_is_told_of_the_other_order_once() {
    let source = "kcds.core.Events.on('playerReady', ({ state }) => {
        state.onChange('aim', (value) => value.to.x);
        state.set('aim', { to: { x: 1 } }); state.set('aim', { to: { x: 2 } });
    })";
    let hint = "In edition 2, a state.onChange handler gets (value, previous, key)";
    for (edition, errors, hints) in [(1, 2, 1), (2, 0, 0)] {
        let log = log_of(edition, "server.js", source);
        let counts = (count(&log, "TypeError"), count(&log, hint));
        assert_eq!(counts, (errors, hints), "{log:?}");
    }
}

#[test]
fn a_path_is_timed_and_eased_by_the_edition() {
    each_language_and_edition(|stage, language, edition| {
        stage.run(language, language.pick(
            "Prop.spawn('box', Vector3.zero()).followPath([{ ms: 1000, position: new Vector3(4, 0, 0) }, { ms: 3000, position: new Vector3(4, 6, 0) }])",
            "Prop.spawn('box', Vector3.zero()):followPath({ { ms = 1000, position = Vector3.new(4, 0, 0) }, { ms = 3000, position = Vector3.new(4, 6, 0) } })",
        ));
        let (_, prop) = stage.hub.props_by_id().next().unwrap();
        let shown = prop.place.scripted().unwrap().shown(stage.now() + 1.0);
        // In edition 1 a quarter of 4 s has passed, which smoothstep makes 5/32, or 0.625 s.
        let x = if edition == 1 { 2.5 } else { 4.0 };
        assert_close(shown.position, DVec3::X * x, 1e-6);
    });
}

#[test]
fn times_that_the_edition_refuses_are_explained() {
    each_language_and_edition(|stage, language, edition| {
        let mut attempt = |first: u32, second: u32| {
            let source = language.pick(
                "try { String(Prop.spawn('box', Vector3.zero()).followPath([FIRST, SECOND].map((ms) => ({ ms, position: Vector3.one() })))) } catch (error) { String(error) }",
                "local prop, at = Prop.spawn('box', Vector3.zero()), Vector3.one() return tostring(select(2, pcall(prop.followPath, { { ms = FIRST, position = at }, { ms = SECOND, position = at } })))",
            );
            let source = source.replace("FIRST", &first.to_string());
            let result = stage.run(language, &source.replace("SECOND", &second.to_string()));
            result.as_str().unwrap().to_owned()
        };
        let [level, long, too_long] =
            [(500, 500), (8000, 18_000), (8000, 18_001)].map(|(a, b)| attempt(a, b));
        assert!(
            too_long.starts_with("RangeError") && !too_long.contains("edition"),
            "{too_long}"
        );
        if edition == 1 {
            assert_eq!(level, "true");
            assert!(
                long.starts_with("RangeError") && long.contains("In edition 2"),
                "{long}"
            );
        } else {
            assert!(
                level.starts_with("RangeError") && level.contains("later than 500"),
                "{level}"
            );
            assert_eq!(long, "true");
        }
    });
}

#[test]
fn a_colour_number_has_alpha_in_edition_2() {
    each_language_and_edition(|stage, language, edition| {
        let ada = stage.enter("Ada");
        let refusal = stage.run(language, language.pick(
            "Chat.sendToAll('a', { color: 0x123456 }); try { Chat.sendToAll('b', { color: 0xff8800cc }); '' } catch (error) { String(error) }",
            "Chat.sendToAll('a', { color = 0x123456 }) local ok, why = pcall(Chat.sendToAll, 'b', { color = 0xff8800cc }) return ok and '' or why",
        ));
        stage.settle();
        let colors = stage
            .client(ada)
            .events
            .iter()
            .filter_map(|event| match event {
                Event::Chat(line) => line.color.as_deref(),
                _ => None,
            });
        let (colors, refusal) = (Vec::from_iter(colors), refusal.as_str().unwrap());
        if edition == 1 {
            assert_eq!(colors, ["#123456"]);
            assert!(
                refusal.contains("In edition 2, a colour given as a number is 0xRRGGBBAA"),
                "{refusal}"
            );
        } else {
            assert_eq!((colors, refusal), (vec!["#001234", "#ff8800"], ""));
        }
    });
}

#[test]
fn a_resource_start_handler_that_fails_ends_the_start_in_edition_2() {
    let js = |handler| {
        format!(
            "kcds.core.Events.on('playerReady', () => console.log('alive')); kcds.core.Events.on('resourceStart', {handler})"
        )
    };
    let lua = |body| {
        format!(
            "kcds.core.Events.on('playerReady', function() print('alive') end) kcds.core.Events.on('resourceStart', function() {body} error('no database') end)"
        )
    };
    for (file, source) in [
        ("server.js", js("() => { throw new Error('no database'); }")),
        (
            "server.js",
            js(
                "async () => { await new Promise((done) => setTimeout(done, 100)); throw new Error('no database'); }",
            ),
        ),
        (
            "client.js",
            js("async () => { throw new Error('no database'); }"),
        ),
        ("server.lua", lua("")),
        (
            "server.lua",
            lua("Promise.create(function(done) setTimeout(done, 100) end):await()"),
        ),
    ] {
        for (edition, expected) in [(1, [1, 0, 1]), (2, [1, 1, 0])] {
            let log = log_of(edition, file, &source);
            let counts =
                ["no database", "r failed to start", "alive"].map(|text| count(&log, text));
            // The harness keeps only the lines of a client that name a resource.
            let skipped = usize::from(file == "client.js");
            assert_eq!(counts[2], expected[2], "{source}: {log:?}");
            assert_eq!(
                counts[..2 - skipped],
                expected[..2 - skipped],
                "{source}: {log:?}"
            );
        }
    }
}

#[test]
fn a_failed_start_holds_back_what_requires_it_and_no_other_resource_can_cause_one() {
    let fails_on = |name| {
        format!(
            "kcds.core.Events.on('resourceStart', async (name) => {{ if (name === '{name}') throw new Error('no'); }}); kcds.core.Events.on('playerReady', () => console.log('alive'))"
        )
    };
    let files = [
        ("server.json", r#"{ "edition": 2 }"#.to_owned()),
        ("resources/a/server.js", fails_on("b")),
        ("resources/b/server.js", fails_on("none")),
        ("resources/c/server.js", fails_on("c")),
        ("resources/d/server.js", fails_on("none")),
        (
            "resources/d/package.json",
            r#"{ "name": "d", "kcds": { "requires": ["c"] } }"#.to_owned(),
        ),
    ];
    let mut harness = Harness::from_files(&files, 1).unwrap();
    harness.join("Ada", LinkConditions::LOOPBACK);
    let alive = harness
        .take_log()
        .into_iter()
        .filter(|line| line.text == "alive");
    assert_eq!(
        Vec::from_iter(alive.flat_map(|line| line.resource)),
        ["a", "b"]
    );
}

#[test]
fn useless_code_is_warned_of_once_in_edition_1_and_throws_in_edition_2() {
    let js = |code| {
        format!(
            "kcds.core.Events.on('playerReady', (player) => {{ for (const _ of [1, 2]) {code}; console.log('went on'); }})"
        )
    };
    let lua = |code| {
        format!(
            "kcds.core.Events.on('playerReady', function(player) for _ = 1, 2 do {code} end print('went on') end)"
        )
    };
    for (file, source, advice) in [
        (
            "server.js",
            js("player.state.hp = 5"),
            "write player.state.set('hp', value)",
        ),
        (
            "server.lua",
            lua("player.state.hp = 5"),
            "write player.state:set('hp', value)",
        ),
        (
            "client.js",
            js("player.state['hp'] = 5"),
            "only the server can change it",
        ),
        (
            "client.js",
            js("kcds.ui.Key.bind('Spcae', () => {})"),
            "Key.bind: no key is named 'spcae' (did you mean space?)",
        ),
        (
            "client.js",
            js("kcds.ui.Key.bind('KeyE', () => {})"),
            "did you mean e?",
        ),
        (
            "client.lua",
            lua("kcds.ui.Key.bind('return', print)"),
            "did you mean enter?",
        ),
        (
            "client.lua",
            lua("kcds.ui.Key.bind('banana', print)"),
            "use a character, or a name like 'f5'",
        ),
    ] {
        for (edition, expected) in [(1, [1, 0, 1]), (2, [1, 1, 0])] {
            let log = log_of(edition, file, &source);
            let counts = [advice, "TypeError", "went on"].map(|text| count(&log, text));
            assert_eq!(counts, expected, "{source}: {log:?}");
            assert_eq!(count(&log, &format!("{file}:1: ")), 1, "{source}: {log:?}");
        }
    }
}

#[test]
fn every_key_in_the_manual_can_be_bound() {
    let page = include_str!("../../../docs/client-scripts.md");
    let section = page
        .split("## Key names")
        .nth(1)
        .unwrap()
        .split("Binding any other")
        .next();
    let quoted = section.unwrap().split('`').skip(1).step_by(2);
    let names = Vec::from_iter(quoted.filter(|name| !name.starts_with("Key.bind")));
    let source = format!(
        "for (const key of {names:?}) kcds.ui.Key.bind(key.toUpperCase(), () => {{}}); console.log('bound')"
    );
    let log = log_of(2, "client.js", &source);
    assert!(names.len() > 30 && count(&log, "bound") == 1, "{log:?}");
}
