//! `require`.

use crate::support::{logged, on_each_engine, server};

#[test]
fn javascript_loads_its_own_modules_data_and_packages_once() {
    on_each_engine(|| {
        let script = "
        say(require('./lib/a') === require('./lib/a.js'), require('./lib/a').fromB, require('./lib/old.cjs'));
        say(require('./data.json').rounds, require('tiny')(), typeof secret, this === module.exports);
        say(attempt(() => require('./flaky')), require('./flaky'));
        say(/Storage/.test(attempt(() => require('fs'))), attempt(() => require('../other/server')) !== 'ok');
        globalThis.mine = 1;";
        let mut harness = server(&[
            ("main/server.js", script),
            (
                "main/lib/a.js",
                "say(__filename, __dirname); var secret; exports.early = 1; exports.fromB = require('./b');",
            ),
            (
                "main/lib/b.js",
                "module.exports = require('./a').early + 1;",
            ),
            (
                "main/lib/old.cjs",
                "module.exports = 'old'; // no line break",
            ),
            ("main/data.json", r#"{ "rounds": 3 }"#),
            (
                "main/flaky.js",
                "if (!globalThis.tried) throw new Error(globalThis.tried = 'first'); module.exports = 'second';",
            ),
            (
                "main/node_modules/tiny/package.json",
                r#"{ "main": "src/tiny.js" }"#,
            ),
            (
                "main/node_modules/tiny/src/tiny.js",
                "module.exports = () => 'tiny';",
            ),
            ("other/server.js", "say(typeof mine);"),
        ]);
        assert_eq!(
            logged(&mut harness),
            [
                "lib/a.js lib",
                "true 2 old",
                "3 tiny undefined true",
                "Error: first second",
                "true true",
                "undefined"
            ]
        );
    });
}

#[test]
fn lua_loads_dotted_names_once() {
    let script = "
        say(require('lib.a') == require('lib.a'), require('lib.quiet'), require('lib.waits'))
        say(attempt(function() require('ring') end))
        say((pcall(require, '../other/server')), (pcall(require, 'ffi')), (pcall(require, 'socket')))";
    let mut harness = server(&[
        ("main/server.lua", script),
        ("main/lib/a.lua", "say((...)) return {}"),
        ("main/lib/quiet.lua", ""),
        (
            "main/lib/waits.lua",
            "return Promise.resolve('waited'):await()",
        ),
        ("main/ring.lua", "require('ring')"),
        ("other/server.lua", ""),
    ]);
    assert_eq!(
        logged(&mut harness),
        [
            "lib.a",
            "true true waited",
            "Error: require: ring.lua requires itself",
            "false false false"
        ]
    );
}
