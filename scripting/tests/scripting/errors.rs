//! Uncaught errors are logged with their resource, file and line.

use whipcord_scripting_boundary::Level;

use crate::support::{both_log, logged, on_each_engine, server};

/// Each case is a server script, a module, and how the first error's line starts.
fn check(extension: &str, cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (script, module, expected) in cases {
        let (script_path, module_path) = (
            format!("main/server.{extension}"),
            format!("main/native/tool.{extension}"),
        );
        let mut harness = server(&[(&script_path, script), (&module_path, module)]);
        harness.advance(1.0);
        let line = harness
            .take_log()
            .into_iter()
            .find(|line| line.level == Level::Error)
            .map(|line| line.to_string());
        if !line
            .as_ref()
            .is_some_and(|line| line.starts_with(&format!("[main] {expected}")))
        {
            wrong.push(format!("{script:?} logged {line:?}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn in_javascript() {
    on_each_engine(|| {
        check(
            "js",
            &[
                (
                    "\n\nthrow new RangeError('no');",
                    "",
                    "server.js:3: RangeError: no",
                ),
                ("\nmissing();", "", "server.js:2: ReferenceError"),
                ("\nconst a = null;\na.b.c;", "", "server.js:3: TypeError"),
                ("\nthrow 'text';", "", "server.js:2: Error: text"),
                (
                    "\nProp.spawn();",
                    "",
                    "server.js:2: TypeError: Prop.spawn: model is required",
                ),
                ("\nlet = = 1;\n", "", "server.js:2: SyntaxError"),
                (
                    "\nif (true) {\n",
                    "",
                    "server.js:2: SyntaxError: unexpected end of the file",
                ),
                (
                    "setTimeout(() => {\norigin.typo = 1; // typo\nconst a = typo;\n});",
                    "",
                    "server.js:3: ReferenceError",
                ),
                (
                    "require('./native/tool');",
                    "\n\n\nthrow new Error('no');",
                    "native/tool.js:4: Error: no",
                ),
                (
                    "require('./native/tool');",
                    "\nlet = = 1;",
                    "native/tool.js:2: SyntaxError",
                ),
                ("\nrequire('./absent');", "", "server.js:2: Error"),
                (
                    "setTimeout(() => {\nProp.spawn();\n}, 10);",
                    "",
                    "server.js:2: TypeError",
                ),
                (
                    "Events.on('resourceStart', async () => {\nawait null;\nProp.spawn();\n});",
                    "",
                    "server.js:3: TypeError",
                ),
                (
                    "(async () => {\nawait null;\nnull.a;\n})();",
                    "",
                    "server.js:3: TypeError",
                ),
                (
                    "\nPromise.reject(new Error('no'));",
                    "",
                    "server.js:2: Error: no",
                ),
                (
                    "\nMessages.request('absent', 'a');",
                    "",
                    "server.js:2: Error: Resource is not available",
                ),
                (
                    "queueMicrotask(() => {\nthrow new Error('no');\n});",
                    "",
                    "server.js:2: Error: no",
                ),
                (
                    "class Mine extends Error { name = 'Mine' }\nthrow new Mine('no');",
                    "",
                    "server.js:2: Mine: no",
                ),
            ],
        );
    });
}

#[test]
fn in_lua() {
    check(
        "lua",
        &[
            ("\n\nerror('no')", "", "server.lua:3: Error: no"),
            ("\nmissing()", "", "server.lua:2: Error: attempt to call"),
            (
                "\nerror({ code = 4 })",
                "",
                "server.lua:2: Error: { code: 4 }",
            ),
            (
                "\nerror('RangeError: no')",
                "",
                "server.lua:2: RangeError: no",
            ),
            (
                "\nProp.spawn()",
                "",
                "server.lua:2: TypeError: Prop.spawn: model is required",
            ),
            ("\nVector3.new().length = 1", "", "server.lua:2: TypeError"),
            ("\nlocal = 1\n", "", "server.lua:2: SyntaxError"),
            (
                "require('native.tool')",
                "\n\n\nerror('no')",
                "native/tool.lua:4: Error: no",
            ),
            (
                "require('native.tool')",
                "\nlocal = 1",
                "native/tool.lua:2: SyntaxError",
            ),
            ("\nrequire('absent')", "", "server.lua:2: Error"),
            (
                "setTimeout(function()\nreturn Prop.spawn()\nend, 10)",
                "",
                "server.lua:2: TypeError",
            ),
            (
                "local function f()\nreturn Vector3.new():div(0)\nend\nsetTimeout(function() return f() end)",
                "",
                "server.lua:2: RangeError",
            ),
            (
                "Events.on('resourceStart', function()\nPromise.resolve():await()\nProp.spawn()\nend)",
                "",
                "server.lua:3: TypeError",
            ),
            (
                "Promise.resolve():next(function()\nProp.spawn()\nend)",
                "",
                "server.lua:2: TypeError",
            ),
            ("\nPromise.reject('no')", "", "server.lua:2: Error: no"),
            (
                "\nMessages.request('absent', 'a')",
                "",
                "server.lua:2: Error: Resource is not available",
            ),
            (
                "setTimeout(function()\nreturn Promise.reject('no'):await()\nend)",
                "",
                "server.lua:2: Error: no",
            ),
        ],
    );
}

#[test]
fn a_handler_that_throws_does_not_stop_the_others() {
    on_each_engine(|| {
        let mut harness = server(&[
            (
                "a/server.js",
                "Events.on('e', () => { throw new Error('first'); }); Events.on('e', () => say('second'));",
            ),
            (
                "b/server.lua",
                "Events.on('e', function() error('third') end) say(pcall(Events.emit, 'e') and 'sent')",
            ),
        ]);
        let lines = logged(&mut harness);
        assert_eq!(
            lines[..3],
            [
                "server.js:1: Error: first (in e)",
                "second",
                "server.lua:1: Error: third (in e)"
            ]
        );
        assert_eq!(lines.last().unwrap(), "sent");
    });
}

#[test]
fn an_error_from_another_resource_names_that_resources_file() {
    on_each_engine(|| {
        let library = "async function fail() {\nthrow new Error('no');\n}
        Exports.register('fail', fail); Messages.handle('fail', fail);";
        for call in [
            "Exports.get('a', 'fail')()",
            "Messages.request('a', 'fail')",
        ] {
            let mut harness = server(&[
                ("a/server.js", library),
                ("b/server.js", &format!("\n\n{call}")),
            ]);
            let lines = harness
                .take_log()
                .into_iter()
                .filter(|line| line.resource.as_deref() == Some("b"));
            let lines: Vec<_> = lines.map(|line| line.text).collect();
            assert_eq!(
                lines[0],
                "a/server.js:2: Error: no (in an unhandled promise)"
            );
            assert_eq!(lines.last().unwrap().trim(), "called from server.js:3");
        }
    });
}

#[test]
fn scripts_cannot_construct_what_the_server_makes() {
    both_log(
        "say(attempt(() => new Prop()));",
        "say(attempt(Prop.new))",
        &["TypeError: Prop: scripts can't construct one"],
    );
}
