//! What Lua has and lacks.

use crate::support::lua_logs;

#[test]
fn nothing_reaches_the_machine() {
    lua_logs(
        "say(io.popen, package.loadlib, debug.getregistry, dofile, loadfile, string.dump)
        say(debug.sethook, debug.getupvalue, debug.getmetatable, debug.getinfo(1, 'f').func, io.open('server.lua'))
        local names = {}
        for name in pairs(os) do names[#names + 1] = name end
        say(table.concat(names, ' '))
        say(load('return 1 + 1')(), load('return x', 'chunk', 't', { x = 5 })(), load('return dofile')())
        say(select(2, load('\\27Lua', 'chunk', 'b')):match('binary chunk'))",
        &["nil nil nil nil nil nil",
"nil nil nil nil nil server.lua: scripts can't open files", "clock date difftime time", "2 5 nil", "binary chunk"],
    );
}

#[test]
fn pairs_has_one_order_and_otherwise_behaves_as_usual() {
    lua_logs(
        "local function order(subject)
          local seen = {}
          for _, value in pairs(subject) do seen[#seen + 1] = value end
          return table.concat(seen, ' ')
        end
        local a, b = Prop.spawn('a', origin), Prop.spawn('b', origin)
        say(order({ 2, 4, [2.5] = 5, [-1] = 1, [1.5] = 3, zebra = 7, ant = 6, [true] = 9, [false] = 8, [b] = 12, [a] = 11, [player] = 10 }))
        local shrinking = { a = 1, b = 2, c = 3 }
        for key in pairs(shrinking) do say(key) shrinking.b = nil end
        local function own() return ipairs({ 'own' }) end
        say(order(setmetatable({}, { __pairs = own })), order(setmetatable({}, { __pairs = own, __metatable = 'hidden' })))
        say(order(Vector3.new(1, 2, 3)), order(player) == '', (pcall(pairs, nil)))",
        &["1 2 3 4 5 6 7 8 9 10 11 12", "a", "c", "own own", "1 2 3 true false"],
    );
}

#[test]
fn json_keeps_lists_numbers_and_nulls() {
    lua_logs(
        r#"for _, text in ipairs({ '[]', '{}', '[1,null,2.5]', '{"a":[],"b":{},"c":"é\\n"}', '0.30000000000000004' }) do
          say(json.encode(json.decode(text)) == text)
        end
        local list = json.decode('[7]')
        say(math.type(table.remove(list)), json.encode(list), json.encode({}), json.encode({ [2] = 1 }), json.decode('null'))
        for _, text in ipairs({ '{', ('['):rep(65) .. (']'):rep(65), ('['):rep(9999) }) do
          say(attempt(function() json.decode(text) end):match('^%a+'))
        end"#,
        &[
            "true",
            "true",
            "true",
            "true",
            "true",
            r#"integer [] {} {"2":1} nil"#,
            "SyntaxError",
            "TypeError",
            "TypeError",
        ],
    );
}

#[test]
fn an_integer_is_never_rounded_on_its_way_out() {
    lua_logs(
        "say(json.encode(1 << 53))
        say(attempt(function() player.state:set('account', 76561198000000001) end):match('^%a+'))",
        &["9007199254740992", "RangeError"],
    );
}
