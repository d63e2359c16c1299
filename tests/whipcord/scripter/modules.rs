//! Modules, TypeScript and packages, as `check` and `test` meet them.

use std::path::Path;

use super::assert_run;
use crate::support::scratch_server;

#[test]
#[ignore = "needs packages from npm"]
fn ten_popular_packages_work_as_npm_installs_them() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/whipcord/scripter/packages");
    assert_run(&dir, &["test"], 0, &["11 passed, 0 failed"]);
}

#[test]
fn check_gives_the_file_and_line_of_each_mistake_once() {
    let manifest = r#"{ "name": "a", "kcds": { "edition": 2, "server": "main.ts" } }"#;
    let main = "import './lib/broken.js';\nimport './lib/brokn.js';\nimport '../b/server.js';
        export const later = () => import('./later.js');";
    let folder = scratch_server(&[
        ("resources/a/package.json", manifest),
        ("resources/a/main.ts", main),
        ("resources/a/lib/broken.ts", "type A = 1;\n\nconst a: = 1;"),
        ("resources/b/server.js", ""),
    ])
    .unwrap();
    let expected = [
        "lib/broken.ts:3: error: SyntaxError",
        "main.ts:2: error: Error: Cannot find module \"./lib/brokn.js\"",
        "did you mean \"lib/broken.ts\"?",
        "main.ts:3: error: Error: Cannot load \"../b/server.js\": it is outside",
        "main.ts:4: warning: Error: Cannot find module \"./later.js\"",
        "3 errors, 1 warning",
    ];
    assert_run(folder.path(), &["check"], 1, &expected);
}

#[test]
fn a_test_in_typescript_imports_awaits_and_fails_at_its_own_line() {
    let tests = "import { double } from './lib.ts';
        interface Case { given: number }
        const cases = await new Promise<Case[]>((done) => setTimeout(done, 500, [{ given: 2 }, { given: 3 }]));
        for (const { given } of cases) {
            test(`doubles ${given}`, (t) => t.equal(double(given), 4));
        }";
    let folder = scratch_server(&[
        ("resources/a/server.js", ""),
        (
            "resources/a/lib.ts",
            "export const double = (n: number) => n * 2;",
        ),
        ("resources/a/lib.test.ts", tests),
    ])
    .unwrap();
    assert_run(
        folder.path(),
        &["test"],
        1,
        &["lib.test.ts:5: error", "1 passed, 1 failed"],
    );
}
