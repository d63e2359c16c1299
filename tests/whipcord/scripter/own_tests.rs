//! `whipcord test`.

use std::path::Path;

use super::{assert_run, run};
use crate::support::scratch_server;

const WHIP: (&str, &str) = (
    "resources/r/server.js",
    "kcds.core.Events.on('playerReady', (p) => p.setPhysicalProp({ kind: 'whip', length: 2 }))",
);

/// Runs a test whose body starts on line 2.
#[track_caller]
fn assert_test(server: (&str, &str), [js, lua]: [&str; 2], code: i32, texts: &[&str]) {
    for (kind, source) in [
        ("js", format!("test('it', async (t) => {{\n{js}\n}});")),
        ("lua", format!("test('it', function(t)\n{lua}\nend)")),
    ] {
        let folder =
            scratch_server(&[server, (&format!("resources/r/a.test.{kind}"), &source)]).unwrap();
        let texts: Vec<_> = texts
            .iter()
            .map(|text| text.replace("KIND", kind))
            .collect();
        assert_run(
            &folder.path().join("resources/r"),
            &["test"],
            code,
            &texts.iter().map(String::as_str).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn a_failing_assertion_has_its_line_and_each_difference() {
    let body = [
        "const a = await t.join('a');\nt.matches(a.player.physicalProp, { kind: 'rope', length: 2, grip: { pitch: 10 } });",
        "local a = t:join('a'):await()\nt:matches(a.player.physicalProp, { kind = 'rope', length = 2, grip = { pitch = 10 } })",
    ];
    let texts = [
        "a.test.KIND:3: error",
        "2 differences",
        "kind: expected 'rope', got 'whip'",
        "grip.pitch: expected 10, got 90",
        "0 passed, 1 failed",
    ];
    assert_test(WHIP, body, 1, &texts);
}

#[test]
fn every_assertion_can_fail_and_pass() {
    let cases = [
        ("t.ok(false)", "t.ok(1)"),
        ("t.ok(null)", "t.ok('a')"),
        ("t.equal(1, '1')", "t.equal('1', '1')"),
        (
            "t.equal(J('[1]'), J('[1,2]'))",
            "t.equal(J('[1,[2]]'), J('[1,[2]]'))",
        ),
        (
            r#"t.equal(J('{"a":1,"b":2}'), J('{"a":1}'))"#,
            r#"t.equal(J('{"a":1,"b":null}'), J('{"a":1}'))"#,
        ),
        (
            r#"t.matches(J('{"a":1}'), J('{"a":1,"b":2}'))"#,
            r#"t.matches(J('{"a":1,"b":2}'), J('{"a":1}'))"#,
        ),
        (
            "t.near(J('[1]'), J('[1.2]'), 0.1)",
            "t.near(J('[1]'), J('[1.2]'), 0.25)",
        ),
        ("t.near(0/0, 1, 5)", "t.near(-1, 1, 2)"),
        (
            "t.throws(kcds.world.Prop.all)",
            "t.throws(kcds.world.Prop.spawn)",
        ),
        (
            "t.throws(kcds.world.Prop.spawn, 'RangeError')",
            "t.throws(kcds.world.Prop.spawn, 'TypeError')",
        ),
        (
            "t.equal(kcds.world.Prop.all, kcds.world.Prop.spawn)",
            "t.equal(kcds.world.Prop.all, kcds.world.Prop.all)",
        ),
        ("t.equal(1)", "t.equal(null, null)"),
    ];
    for (kind, head, open, close) in [
        ("js", "const J = JSON.parse;", "(t) => {", "}"),
        ("lua", "local J = json.decode", "function(t)", "end"),
    ] {
        let one = |(fails, passes): &(&str, &str)| {
            format!(
                "\ntest('fails', {open} {fails} {close});test('passes', {open} {passes} {close});"
            )
        };
        let source = head.to_owned() + &cases.iter().map(one).collect::<String>();
        let folder =
            scratch_server(&[WHIP, (&format!("resources/r/a.test.{kind}"), &source)]).unwrap();
        assert_run(
            folder.path(),
            &["test", "--filter", "FAILS"],
            1,
            &["\n0 passed, 12 failed"],
        );
        assert_run(
            folder.path(),
            &["test", "--filter", "passes"],
            0,
            &["\n12 passed, 0 failed"],
        );
        assert_run(
            folder.path(),
            &["test", "--filter", "neither"],
            1,
            &["none matches the filter"],
        );
    }
}

#[test]
fn an_error_at_load_or_in_a_handler_fails_at_its_own_line_unless_it_is_expected() {
    let join = [
        "await t.join('a'); t.ok(false)",
        "t:join('a'):await() t:ok(false)",
    ];
    assert_test(
        ("resources/r/server.lua", "\n\nerror('at load')"),
        join,
        1,
        &["server.lua:3: error", "at load"],
    );
    let in_ready = (
        "resources/r/server.js",
        "kcds.core.Events.on('playerReady', (p) => {\n  p.teleport(1);\n});",
    );
    assert_test(
        in_ready,
        join,
        1,
        &[
            "server.js:2: error: TypeError: teleport",
            "    2 | p.teleport(1);",
        ],
    );
    let expecting = [
        "t.expectError('teleport'); await t.join('a')",
        "t:expectError('teleport') t:join('a'):await()",
    ];
    assert_test(in_ready, expecting, 0, &["1 passed"]);
    assert_test(WHIP, expecting, 1, &["a.test.KIND:1: error", "none came"]);
}

#[test]
fn a_test_that_forgets_to_wait_or_waits_for_ever_fails() {
    assert_test(
        WHIP,
        ["t.advance(1);", "t:advance(1)"],
        1,
        &["a.test.KIND:2: error", "was not waited for"],
    );
    assert_test(
        WHIP,
        [
            "await new Promise(() => {});",
            "Promise.create(function() end):await()",
        ],
        1,
        &["doesn't happen"],
    );
    assert_test(WHIP, [")", ")"], 1, &["a.test.KIND:2: error: SyntaxError"]);
}

#[test]
fn a_test_moves_players_and_time_and_has_storage_stubs_and_each_clients_own_view() {
    let server = "const { Chat, Events, Storage } = kcds.core;
        Events.on('playerConnecting', (request) => request.joinToken === 'bad' && request.reject('no entry'));
        Events.on('playerCommand', async (p) => { const text = await (await fetch('http://x.test/a')).text(); await Storage.set('k', text); Chat.sendToPlayer(p, text); p.emit('e', [1]); });
        setTimeout(() => console.log('ten minutes'), 600000);";
    let js = "const a = await t.join('a'), b = await t.join('b', { link: 'poor' });
        t.ok(String(await t.join('c', { token: 'bad' }).catch((error) => error)).includes('no entry'));
        await a.moveTo({ x: 0, y: 0, z: 0 }); await a.walk(1, 0); await t.advance(5); await a.walk(0, 0); await t.advance(1);
        t.near((await b.sees(a.player)).position, [5.1, 0, 0], 0.5);
        t.stubFetch('http://x.test/a', { body: 'hi' }); await b.say('/go');
        t.matches(await b.view(), { chat: ['Server: hi'], events: [{ name: 'e', payload: [1] }] }); t.equal((await a.view()).chat, []);
        await t.advance(600); t.ok((await t.log()).includes('[r] ten minutes'));
        await t.restart(); t.equal(await kcds.core.Storage.get('k'), 'hi');
        a.player.setDimension(1); await t.advance(2); t.equal((await b.view()).players.length, 1);";
    let lua = "local a, b = t:join('a'):await(), t:join('b', { link = 'poor' }):await()
        t:ok(t:join('c', { token = 'bad' }):catch(tostring):await():find('no entry'))
        a:moveTo({ x = 0, y = 0, z = 0 }):await() a:walk(1, 0):await() t:advance(5):await() a:walk(0, 0):await() t:advance(1):await()
        t:near(b:sees(a.player):await().position, { 5.1, 0, 0 }, 0.5)
        t:stubFetch('http://x.test/a', { body = 'hi' }) b:say('/go'):await()
        t:matches(b:view():await(), { chat = { 'Server: hi' }, events = { { name = 'e', payload = { 1 } } } }) t:equal(a:view():await().chat, {})
        t:advance(600):await() t:ok(table.concat(t:log():await()):find('ten minutes'))
        t:restart():await() t:equal(kcds.core.Storage.get('k'):await(), 'hi')
        a.player:setDimension(1) t:advance(2):await() t:equal(#b:view():await().players, 1)";
    assert_test(
        ("resources/r/server.js", server),
        [js, lua],
        0,
        &["1 passed"],
    );
}

#[test]
fn each_test_has_a_fresh_server_and_junit_keeps_text_as_text() {
    let source = "for (const name of ['<a & \"b\">', 'second']) test(name, async (t) => {
        t.equal(await kcds.core.Storage.update('n', (n) => n + 1), 1); console.log('\\x07\\uffff]]>'); t.ok(name === 'second', '<no>'); });";
    let folder = scratch_server(&[WHIP, ("resources/r/deep/a.test.js", source)]).unwrap();
    assert_run(
        folder.path(),
        &["test", "resources/r/deep/a.test.js", "--junit", "out.xml"],
        1,
        &["1 passed, 1 failed"],
    );
    let xml = std::fs::read_to_string(folder.path().join("out.xml")).unwrap();
    for text in [
        r#"<testsuites tests="2" skipped="0" failures="1""#,
        r#"name="&lt;a &amp; &quot;b&quot;&gt;""#,
        "&lt;no&gt;: expected a true value",
        "]]&gt;",
        r#"file="resources/r/deep/a.test.js""#,
    ] {
        assert!(
            xml.contains(text) && !xml.contains(['\x07', '\u{ffff}']),
            "{text} is not in {xml}"
        );
    }
}

#[test]
fn every_example_passes_its_check_and_its_own_tests() {
    for example in Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("examples")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        // That one needs a database, which trusted::database gives it.
        if example.join("resources").is_dir() && !example.ends_with("barrels") {
            assert_eq!(
                run(&example, &["check"]),
                (0, "0 errors, 0 warnings\n".into())
            );
            assert_run(&example, &["test"], 0, &[" passed, 0 failed"]);
        }
    }
}

#[test]
fn the_frames_of_a_long_watch_count_against_no_limit_and_the_tests_own_code_still_does() {
    let spawner = "for (let i = 0; i < 100; i++) kcds.world.Prop.spawn('post', { x: i % 10, y: i / 10, z: 0 })";
    // These 30,000 props take far more than 0.05 s to hand over, and more than 8 MiB to hold.
    let js = "test('watch', async (t) => { t.equal((await (await t.join('a')).watch(5)).at(-1).props.length, 100) });
        test('loop', async (t) => { await (await t.join('a')).watch(0.1); for (;;) t.ok(true) });";
    let lua = "test('watch', function(t) t:equal(#t:join('a'):await():watch(5):await()[300].props, 100) end)
        test('loop', function(t) t:join('a'):await():watch(0.1):await() while true do end end)";
    for (edition, file, source) in [(1, "js", js), (2, "js", js), (1, "lua", lua)] {
        let settings = format!(
            r#"{{ "scriptTimeLimit": 0.05, "scriptMemoryLimit": 8, "edition": {edition} }}"#
        );
        let folder = scratch_server(&[
            ("server.json", settings.as_str()),
            ("resources/r/server.js", spawner),
            (&format!("resources/r/a.test.{file}"), source),
        ])
        .unwrap();
        assert_run(
            folder.path(),
            &["test"],
            1,
            &["ran past its time limit", "1 passed, 1 failed"],
        );
    }
}

#[test]
fn a_test_outside_any_resource_is_in_the_servers_edition() {
    let source = "test('it', (t) => t.equal('mass' in kcds.world.Prop.spawn('m', { x: 0, y: 0, z: 0 }), IS_NEW))";
    for (edition, is_new) in [(1, "false"), (2, "true")] {
        let files = [
            WHIP,
            ("server.json", &format!(r#"{{ "edition": {edition} }}"#)),
            ("tests/a.test.js", &source.replace("IS_NEW", is_new)),
        ];
        let folder = scratch_server(&files).unwrap();
        assert_run(folder.path(), &["test"], 0, &["1 passed"]);
    }
}

#[test]
fn the_hud_effects_and_commands_pass_their_tests() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/whipcord/scripter/game");
    assert_run(&folder, &["test"], 0, &[" passed, 0 failed"]);
}
