//! What scripts write to the log.

use whipcord_scripting_boundary::Level;

use crate::support::{both_log, js_logs, lua_logs, on_each_engine, server};

#[test]
fn each_method_has_its_level_and_no_line_can_forge_another() {
    on_each_engine(|| {
        let script =
            "for (const name of ['log', 'info', 'warn', 'error', 'debug']) console[name](name);
        console.log('one\\ntwo\\x1b[2J');";
        let lines = server(&[("main/server.js", script)])
            .take_log()
            .into_iter()
            .filter(|line| line.resource.is_some());
        let (levels, texts): (Vec<_>, Vec<_>) =
            lines.map(|line| (line.level, line.to_string())).unzip();
        assert_eq!(
            levels[..5],
            [
                Level::Info,
                Level::Info,
                Level::Warn,
                Level::Error,
                Level::Debug
            ]
        );
        assert_eq!(texts[5..], ["[main] one", "[main] two\\u{1b}[2J"]);
    });
}

#[test]
fn objects_are_spelt_out() {
    both_log(
        "const ring = { name: 'a' }; ring.self = ring;
        console.log('got', 1.5, true, [1, 'two', { f: say }], ring);
        console.log(player, new Vector3(1, 2, 3));
        console.log('%s has %d%%', 'Anna', 40, 'more');",
        "local ring = { name = 'a' } ring.self = ring
        console.log('got', 1.5, true, { 1, 'two', { f = say } }, ring)
        console.log(player, Vector3.new(1, 2, 3))
        console.log('%s has %d%%', 'Anna', 40, 'more')",
        &[
            "got 1.5 true [ 1, 'two', { f: [Function] } ] { name: 'a', self: [Circular] }",
            "Player { id: 1, nickname: 'Anna' } Vector3 { x: 1, y: 2, z: 3 }",
            "Anna has 40% more",
        ],
    );
}

#[test]
fn each_languages_own_values_print_in_its_own_way() {
    js_logs(
        "console.log(undefined, null, 5n, Symbol('s'), new Map([['a', 1]]), new Set([2]), new Date(0), /a/g);",
        &["undefined null 5n Symbol(s) Map [ [ 'a', 1 ] ] Set [ 2 ] 1970-01-01T00:00:00.000Z /a/g"],
    );
    lua_logs(
        "print(nil, 2, 2.0, math.maxinteger, setmetatable({}, { __tostring = function() return 'mine' end }), { [2] = 'b' })",
        &["nil\t2\t2.0\t9223372036854775807\tmine\t{ [2]: 'b' }"],
    );
}

#[test]
fn a_value_too_large_to_copy_is_printed_in_part() {
    on_each_engine(|| {
        let js = "let wide = 0; for (let depth = 0; depth < 5; depth++) wide = Array(100).fill(wide); console.log(wide);";
        let lua = "local wide = 0
        for _ = 1, 5 do local row = {} for index = 1, 100 do row[index] = wide end wide = row end
        print(wide)";
        for script in [("main/server.js", js), ("main/server.lua", lua)] {
            let lines = crate::support::logged(&mut server(&[script]));
            assert!(
                matches!(&lines[..], [line] if line.starts_with("[ [ [ [ [ 0, 0") && line.len() < 200_000),
                "{script:?}"
            );
        }
    });
}

#[test]
fn lua_prints_its_globals_like_any_table() {
    let lines = crate::support::logged(&mut server(&[("main/server.lua", "print(_G)")]));
    assert!(lines[0].contains("_VERSION: 'Lua 5.4'"), "{lines:?}");
}

#[test]
fn a_system_that_we_lack_reads_as_nothing_and_is_mentioned_once() {
    both_log(
        "say(kcds.players.Inventory === undefined, kcds.players.Inventory === undefined, kcds.horses === undefined);",
        "say(kcds.players.Inventory == nil, kcds.players.Inventory == nil, kcds.horses == nil)",
        &[
            "Whipcord doesn't provide kcds.players.Inventory",
            "Whipcord doesn't provide kcds.horses",
            "true true true",
        ],
    );
}

#[test]
fn placeholders_convert_their_values() {
    both_log(
        "console.log('%i %f %d %c%j %o %s', 2.7, '1.5m', 'x', 'color: red', { a: 'b' }, 'q', 'r');",
        "console.log('%i %f %d %c%j %o %s', 2.7, '1.5m', 'x', 'color: red', { a = 'b' }, 'q', 'r')",
        &[r#"2 1.5 NaN {"a":"b"} 'q' r"#],
    );
}

#[test]
fn groups_counts_timers_and_assertions_follow_the_standard() {
    let start = "console.group('round'); console.count(); console.count(); console.count(7); console.countReset();
        console.count(); console.groupEnd(); console.groupEnd(); console.dir('text');
        console.assert(1, 'unseen'); console.assert(false, '%s left', 'none'); console.assert();
        console.time('lap'); console.timeLog('lap', 'so far'); console.timeEnd('other');";
    both_log(
        &format!("{start} setTimeout(() => console.timeEnd('lap'), 1000);"),
        &format!("{start} setTimeout(function() console.timeEnd('lap') end, 1000)"),
        &[
            "round",
            "  default: 1",
            "  default: 2",
            "  7: 1",
            "  default: 1",
            "'text'",
            "Assertion failed: none left",
            "Assertion failed",
            "lap: 0ms so far",
            "there is no timer named 'other'",
            "lap: 1000ms",
        ],
    );
    js_logs(
        "console.assert(0, 'zero'); console.assert('nil');",
        &["Assertion failed: zero"],
    );
    lua_logs(
        "console.assert(0, 'zero') console.assert(nil)",
        &["Assertion failed"],
    );
}

#[test]
fn a_trace_names_the_line() {
    for file in ["server.js", "server.lua"] {
        let mut harness = server(&[(&format!("main/{file}"), "\nconsole.trace('here')")]);
        let lines = crate::support::logged(&mut harness);
        assert_eq!(lines[..2], ["Trace: here", &format!("    at {file}:2")]);
    }
}

#[test]
fn a_table_has_a_column_for_each_field() {
    both_log(
        "console.table({ anna: { hits: 12 }, bo: { name: 'B' }, total: 3 }); console.table('plain');",
        "console.table({ anna = { hits = 12 }, bo = { name = 'B' }, total = 3 }, { 'hits', 'name' })
        console.table('plain')",
        &[
            "┌─────────┬──────┬──────┬────────┐",
            "│ (index) │ hits │ name │ Values │",
            "├─────────┼──────┼──────┼────────┤",
            "│ anna    │ 12   │      │        │",
            "│ bo      │      │ 'B'  │        │",
            "│ total   │      │      │ 3      │",
            "└─────────┴──────┴──────┴────────┘",
            "plain",
        ],
    );
}
