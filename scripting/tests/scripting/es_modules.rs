//! ES modules, TypeScript and source maps, on each JavaScript engine. The orders and values that
//! are expected are those of the ECMAScript standard.

use whipcord_client_sync::scripts::ScriptEvent;
use whipcord_harness::{Harness, LinkConditions};
use whipcord_scripting_boundary::Command;

use crate::support::{logged, server};

/// Edition 1 runs on boa, and edition 2 on QuickJS.
const EDITIONS: [u32; 2] = [1, 2];

/// A server with one resource, whose manifest has these keys.
fn resource(edition: u32, keys: &str, files: &[(&str, &str)]) -> Harness {
    let manifest = format!(r#"{{ "name": "r", "kcds": {{ "edition": {edition}, {keys} }} }}"#);
    let files = files.iter().copied().chain([("package.json", &*manifest)]);
    let files: Vec<_> = files
        .map(|(path, text)| (format!("r/{path}"), text))
        .collect();
    server(&Vec::from_iter(
        files.iter().map(|(path, text)| (&**path, *text)),
    ))
}

/// Runs the first file, and checks that each line of the log starts as expected.
#[track_caller]
fn logs(files: &[(&str, &str)], expected: &[&str]) {
    for edition in EDITIONS {
        let mut harness = resource(edition, &format!(r#""server": "{}""#, files[0].0), files);
        harness.advance(2.0);
        let lines = logged(&mut harness);
        let agrees = lines.len() == expected.len()
            && lines
                .iter()
                .zip(expected)
                .all(|(line, start)| line.starts_with(start));
        assert!(agrees, "in edition {edition}: {lines:#?}");
    }
}

#[test]
fn bindings_are_live_and_read_only() {
    let main = "#!/usr/bin/env node
        import self, * as all from './count.js'
        import { count, add, self as tag, 'a b' as odd } from './count.js'
        const before = count
        add()
        console.log(before, count, { count }.count, all.count, ((count) => count)(7), odd);
        console.log(self(), tag``, typeof this, typeof module, Object.keys(all).join());
        for (const write of [() => count++, () => ({ count } = {}), () => (all.extra = 1)]) {
            try { write(); } catch (error) { console.log(error.name); }
        }
        console.log(import.meta.url, import.meta.main, import.meta.resolve('./count'), `${all[Symbol.toStringTag]}`);";
    let count = "export let count = 0; export function add() { count++ }
        export function self() { return this } export { self as default, count as 'a b' }";
    logs(
        &[("main.js", main), ("count.js", count)],
        &[
            "0 1 1 1 7 1",
            "undefined undefined undefined undefined a b,add,count,default,self",
            "TypeError",
            "TypeError",
            "TypeError",
            "file:///main.js true file:///count.js Module",
        ],
    );
}

#[test]
fn every_form_of_export_arrives() {
    let main = "import * as all from './all.mjs'; import data from './data.json' with { type: 'json' };
        console.log(Object.keys(all).join(), all.a, all.c, all.rest.d, all.again, all.inner.b, data.n);
        console.log(all.f.name, all.k.name, all.arrow.name, all.f(), all.sum, (await import(import.meta.resolve('./all.mjs'))) === all);";
    let all = "import { a as again } from './parts.js'; export { again }; export const b = 'own';
        export * from './parts.js'; export * as inner from './parts.js';
        export { default as f } from './f.js'; export { default as k } from './k.js';
        export { default as arrow } from './parts.js'; export { default as sum } from './sum.js';";
    logs(
        &[
            ("main.js", main),
            ("all.mjs", all),
            (
                "parts.js",
                "export const { a, b: [b, c], ...rest } = { a: 1, b: [2, 3], d: 4 }; export default () => {}",
            ),
            ("f.js", "export default function() { return 'called' }\n(0)"),
            ("k.js", "export default class {}\n[0]"),
            (
                "sum.js",
                "import { a } from './parts.js'; export default (a, a + a)",
            ),
            ("data.json", r#"{ "n": 5 }"#),
        ],
        &[
            "a,again,arrow,b,c,f,inner,k,rest,sum 1 3 4 1 2 5",
            "default default default called 2 true",
        ],
    );
}

#[test]
fn in_a_cycle_functions_are_ready_and_variables_are_not() {
    let a = "import './b.js'; import { c } from './c.js'; export const late = 1;
        export default function () { return c() } console.log('a');";
    let b = "import early, { late } from './a.js'; console.log(early());
        try { late } catch (error) { console.log(error.name) }";
    logs(
        &[
            ("a.js", a),
            ("b.js", b),
            (
                "c.js",
                "export function c() { return 'hoisted' } console.log('c')",
            ),
        ],
        &["hoisted", "ReferenceError", "c", "a"],
    );
}

#[test]
fn a_top_level_await_holds_up_its_importers_and_the_start_but_not_its_siblings() {
    let files = [
        (
            "a.js",
            "import { value } from './slow.js'; import './quick.js'; console.log('a', value);",
        ),
        (
            "slow.js",
            "console.log('slow'); export const value = await new Promise((done) => setTimeout(done, 300, 4));",
        ),
        ("quick.js", "console.log('quick')"),
        (
            "b.js",
            "await (null); kcds.core.Events.on('resourceStart', () => console.log('started')); console.log('b')",
        ),
        ("c.js", "for await (const name of ['c']) console.log(name)"),
    ];
    for edition in EDITIONS {
        let mut harness = resource(edition, r#""server": ["a.js", "b.js", "c.js"]"#, &files);
        harness.advance(1.0);
        assert_eq!(
            logged(&mut harness),
            ["slow", "quick", "a 4", "b", "c", "started"]
        );
    }
}

#[test]
fn commonjs_and_es_modules_load_each_other() {
    let main = "const esm = require('./esm.js');
        console.log(esm.default, esm.__esModule, esm.seen, require.main === module, process.env.NODE_ENV);
        for (const name of ['./waits.js', './gone']) try { require(name) } catch (error) { console.log(error.code) }
        import('./waits.js').then((waits) => console.log(waits.done, require('./waits.js') === waits));
        import('./gone').catch((error) => console.log(error.code));";
    let esm = "import plain, { one } from './plain.cjs'; import compiled from './compiled.cjs';
        import { two, whole } from './star.mjs';
        export default 'default'; export const seen = [plain(), one, compiled, two, whole.default].join();";
    logs(
        &[
            ("main.cjs", main),
            ("esm.js", esm),
            (
                "star.mjs",
                "export * from './compiled.cjs'; export { default as whole } from './compiled.cjs';",
            ),
            (
                "plain.cjs",
                "module.exports = Object.assign(() => 'plain', { one: 1 })",
            ),
            (
                "compiled.cjs",
                "exports.__esModule = true; exports.default = 'compiled'; exports.two = 2",
            ),
            ("waits.js", "export const done = await 'done'"),
        ],
        &[
            "default true plain,1,compiled,2,compiled true production",
            "ERR_REQUIRE_ASYNC_MODULE",
            "MODULE_NOT_FOUND",
            "ERR_MODULE_NOT_FOUND",
            "done true",
        ],
    );
}

#[test]
fn a_module_that_throws_runs_once_and_keeps_its_error() {
    let main = "const failure = () => import('./bad.js').catch((error) => error);
        console.log((await failure()) === (await failure()));";
    logs(
        &[
            ("main.js", main),
            ("bad.js", "export {}; console.log('ran'); throw new Error()"),
        ],
        &["ran", "true"],
    );
}

#[test]
fn typescript_runs_as_it_is() {
    let main = "import { Colour, Shapes, type Size, Only } from './lib.js';
        import legacy = require('./legacy.cts');
        abstract class Base<T> { constructor(protected readonly value: T) {} }
        class Box extends Base<Size> { twice = 2; constructor(public name: string) { super(3); } get size() { return this.value * this.twice; } }
        const only: Only = {}; let n = 1
        n
        ++n
        function wrapped() { return (
            `a
b${
            n }`
        ); }
        console.log(Colour.Green, Colour[5], Shapes.area(2), new Box('b').size satisfies number, legacy(), JSON.stringify(wrapped()));";
    let lib =
        "export enum Colour { Red = 4, Green } export type Size = number; export interface Only {}
        export namespace Shapes { const PI = 3; export const area = (r: Size) => PI * r * r; }";
    logs(
        &[
            ("main.ts", main),
            ("lib.ts", lib),
            (
                "legacy.cts",
                "import type { Size } from './lib'; export = (): Size => 9;",
            ),
        ],
        &[r#"5 Green 12 6 9 "a\nb2""#],
    );
}

#[test]
fn an_error_names_the_line_of_the_typescript() {
    let lib = "interface A {
            a: 1;
        }
        enum E { One, Two, Three }
        export namespace N {
            export class C {
                field = () => new Error().stack!.match(/lib.ts:\\d+/)![0];
                constructor(
                    private text: string,
                ) {}

                // A comment.
                fail(): never {
                    throw new RangeError(this.text);
                }
            }
        }";
    let main = "import { N } from './lib';\ntype B = 1;\nconst c = new N.C('no');\nconsole.log(c.field());\n\nawait 1;\nc.fail();";
    logs(
        &[("main.ts", main), ("lib.ts", lib)],
        &[
            "lib.ts:7",
            "lib.ts:14: RangeError: no (in its start)",
            "    called from main.ts:7",
        ],
    );
}

#[test]
fn a_bundles_source_map_is_followed_inline_or_beside_it() {
    // Column 0 is from line 1 of a.ts, 44 from line 10 of b.ts, and 63 from line 3 of a.ts.
    let map = r#"{"version":3,"sources":["../src/a.ts","../src/b.ts"],"names":[],"mappings":"AAAA,4CCSA,mBDPA"}"#;
    let inline = "data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbIi4uL3NyYy9hLnRzIiwiLi4vc3JjL2IudHMiXSwibmFtZXMiOltdLCJtYXBwaW5ncyI6IkFBQUEsNENDU0EsbUJEUEEifQ==";
    for url in ["out.js.map", inline] {
        let code = "import{x}from'./x.js';x+'éééééé';function f(){throw Error(x)};;;f()";
        logs(
            &[
                (
                    "dist/out.js",
                    &format!("{code}\n//# sourceMappingURL={url}\n"),
                ),
                ("dist/out.js.map", map),
                ("dist/x.js", "export const x = 'no'"),
            ],
            &["src/b.ts:10: Error: no", "    called from src/a.ts:3"],
        );
    }
}

#[test]
fn a_mistake_in_an_import_names_its_line_before_anything_runs() {
    for (statement, expected) in [
        (
            "import { b } from './lib.js'",
            r#"main.ts:2: SyntaxError: The module "./lib.js" has no export named "b"; it exports a"#,
        ),
        (
            "import b from './gone.js'",
            "main.ts:2: Error: Cannot find module",
        ),
        ("@b class A {}", "main.ts:2: SyntaxError: decorators"),
        ("let b; let b", "main.ts:2: SyntaxError"),
    ] {
        let main = format!("import './lib.js';\n{statement};\nb();");
        logs(
            &[
                ("main.ts", &main),
                ("lib.js", "export const a = console.log('ran')"),
            ],
            &[expected],
        );
    }
}

#[test]
fn a_restart_keeps_the_running_version_if_a_newly_imported_file_has_a_mistake() {
    for edition in EDITIONS {
        let files = [("main.ts", "import './old.js'"), ("old.ts", "")];
        let mut harness = resource(edition, r#""server": "main.ts""#, &files);
        let dir = harness.root().join("resources/r");
        std::fs::write(dir.join("old.ts"), "import './new.js'").unwrap();
        for (text, expected) in [
            ("\nconst a: = 1", "new.ts:2: SyntaxError"),
            (
                "\nimport './gone.js'",
                "new.ts:2: Error: Cannot find module",
            ),
            ("\nrequire('../other/a.js')", "new.ts:2: Error: Cannot load"),
            (
                "try { require('./gone') } catch { console.log('new') }",
                "new",
            ),
        ] {
            std::fs::write(dir.join("new.ts"), text).unwrap();
            harness.command(Command::Restart(vec!["r".into()]));
            harness.finish_starting();
            let lines = logged(&mut harness);
            assert!(lines[0].starts_with(expected), "{lines:?}");
            assert_eq!(lines.concat().contains("keeps running"), expected != "new");
        }
    }
}

#[test]
fn a_client_imports_typescript_and_packages() {
    let files = [
        (
            "client.ts",
            "import { name } from './lib.js'; kcds.ui.Hud.showNotification(name + (await import('kit')).default);",
        ),
        ("lib.ts", "export const name: string = 'lib '"),
        (
            "node_modules/kit/package.json",
            r#"{ "exports": { "browser": "./web.mjs" } }"#,
        ),
        ("node_modules/kit/web.mjs", "export default 'kit'"),
    ];
    for (edition, listed) in [(1, r#"["lib.ts", "node_modules/kit"]"#), (2, "[]")] {
        let mut harness = resource(
            edition,
            &format!(r#""client": "client.ts", "files": {listed}"#),
            &files,
        );
        let ada = harness.join("Ada", LinkConditions::LOOPBACK);
        harness.advance(1.0);
        let events = &harness.client(ada).script_events;
        assert!(
            events.contains(&ScriptEvent::Notification("lib kit".into())),
            "{events:?}"
        );
    }
}
