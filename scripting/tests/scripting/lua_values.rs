//! Lua's several results, long integers and vector operators.

use crate::support::{logged, lua_logs, server};

const LIBRARY: [(&str, &str); 2] = [
    (
        "lib/package.json",
        r#"{ "name": "lib", "kcds": { "serverScripts": ["server.lua"], "exports": ["api"] } }"#,
    ),
    (
        "lib/server.lua",
        "Exports.register('api', {
          echo = function(...) return ... end,
          later = function(...) Storage.get('k'):await() return ... end,
          through = function(callback) return table.pack(callback()).n end,
          odd = function() return 1, coroutine.create(print), 3 end,
        })",
    ),
];

fn caller_logs(file: &str, script: &str) -> Vec<String> {
    let manifest = format!(
        r#"{{ "name": "main", "kcds": {{ "serverScripts": ["{file}"], "requires": ["lib"] }} }}"#
    );
    let path = format!("main/{file}");
    let caller = [("main/package.json", manifest.as_str()), (&path, script)];
    let mut harness = server(&[LIBRARY, caller].concat());
    harness.advance(1.0);
    logged(&mut harness)
}

#[test]
fn every_result_reaches_a_lua_caller() {
    let script = "local api = Exports.get('lib', 'api')
        say(api.echo(1, nil, 'three', nil))
        say(api.echo())
        say(select(2, api.echo(1, { x = 2 })).x, api.through(function() return 1, 2, 3 end))
        say(select('#', api.echo(table.unpack({}, 1, 300))))
        say(api.later(nil, 'not found'):await())
        api.later(1, 2):catch(print):next(say)";
    assert_eq!(
        caller_logs("server.lua", script),
        [
            "1 nil three nil",
            "nil",
            "2 3",
            "300",
            "nil not found",
            "1 2"
        ]
    );
}

#[test]
fn javascript_gets_the_first_result() {
    let script = "const api = Exports.get('lib', 'api'); say(api.echo(1, 2), api.odd()); api.later(3, 4).then(say);";
    assert_eq!(caller_logs("server.js", script), ["1 1", "3"]);
}

#[test]
fn a_later_result_that_cannot_be_copied_is_nil_with_a_warning() {
    let lines = caller_logs("server.lua", "say(Exports.get('lib', 'api').odd())");
    assert!(
        lines[0].contains("result 2 reaches its caller as nil"),
        "{lines:?}"
    );
    assert_eq!(lines[1..], ["1 nil 3"]);
}

#[test]
fn json_keeps_every_64_bit_integer() {
    lua_logs(
        r#"local text = '[76561190000000001,9223372036854775807,-9223372036854775808,1152921504606846976]'
        local list = json.decode(text)
        say(list[1] == 76561190000000001, list[2] == math.maxinteger, json.encode(list) == text)
        say(math.type(json.decode('9223372036854775808')), json.encode({ [list[1]] = 1 }))
        say(json.decode([["\ud83d \ud83d\udc34 \\ud83d"]]))"#,
        &[
            "true true true",
            r#"float {"76561190000000001":1}"#,
            "\u{fffd} 🐴 \\ud83d",
        ],
    );
}

#[test]
fn json_refuses_two_keys_that_would_become_one() {
    lua_logs(
        "say(attempt(function() json.encode({ inner = { 'a', ['1'] = 'b' } }) end))
        say(attempt(function() player:emit('x', { [2.5] = 1, ['2.5'] = 2 }) end):match('two keys'))",
        &["TypeError: json.encode: two keys would both become the name '1'", "two keys"],
    );
}

#[test]
fn operators_make_new_vectors() {
    lua_logs(
        "local a, b = Vector3.new(1, 2, 3), Vector3.new(4, 6, 8)
        for _, v in ipairs({ a + b, b - a, a * 2, 2 * a, a * b, b / 2, -a, origin - a, a + a, a }) do say(v.x, v.y, v.z) end
        say((b - a).length == b:distance(a), (Vector2.new(1, 2) + Vector2.one()).y, (Vector4.one() * 3).w)
        say(a == Vector3.new(1, 2, 3), a ~= b, Vector2.zero() == Vector3.zero(), Vector3.zero() == origin)
        say(attempt(function() return a + 1 end):match('^%a+'), attempt(function() return 1 - a end):match('^%a+'))",
        &[
            "5 8 11", "3 4 5", "2 4 6", "2 4 6", "4 12 24", "2 3 4", "-1 -2 -3", "-1 -2 -3", "2 4 6", "1 2 3",
            "true 3 3", "true true false false", "TypeError TypeError",
        ],
    );
}
