//! What pure Lua libraries expect of `require`, `package`, `debug` and `io`.

use crate::support::{logged, lua_logs, server};

#[test]
fn require_knows_the_standard_libraries_and_package() {
    let script = "say(require('string') == string, require('os').execute, package.loaded.table == table, require('math'))
        package.preload.made = function(name) return name .. '!' end
        package.loaded.given = 5
        say(require('made'), require('given'), require('counter'), require('counter'), require('own').name)
        package.loaded.counter = nil
        say(require('counter'), package.loaded.counter, package.config:sub(1, 1))";
    let mut harness = server(&[
        ("main/server.lua", script),
        ("main/math.lua", "return 'mine'"),
        ("main/counter.lua", "runs = (runs or 0) + 1 return runs"),
        ("main/own.lua", "package.loaded[...] = { name = ... }"),
    ]);
    assert_eq!(
        logged(&mut harness),
        ["true nil true mine", "made! 5 1 1 own", "2 2 /"]
    );
}

#[test]
fn debug_tells_where_a_script_is() {
    lua_logs(
        "local function fail()
          error('broken', 0)
        end
        say(select(2, xpcall(fail, debug.traceback)))
        local info = debug.getinfo(1, 'Sl')
        say(info.short_src, info.currentline, debug.getinfo(fail).linedefined, debug.getinfo(99), debug.traceback(origin) == origin)",
        &["broken", "stack traceback:", "\tserver.lua:2", "\tserver.lua:4", "server.lua 5 1 nil true"],
    );
}

#[test]
fn io_writes_whole_lines_to_the_log() {
    lua_logs(
        "io.write('a', 1, 'b\\nc') io.stdout:write('d'):write('\\n') io.stderr:write('warned\\n') io.write('last')",
        &["a1b", "cd", "warned", "last"],
    );
}
