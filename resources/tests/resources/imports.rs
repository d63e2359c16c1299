//! What `import` finds, what clients are sent for it, and what the compiler refuses.

use whipcord_resources::RequestKind::{Import, Require};
use whipcord_resources::{
    CompiledModule, Edition, Language, ModuleFiles, ModuleResolver, Script, Severity,
};

use crate::support::{Site, only, sent};

const PACKAGES: [(&str, &str); 5] = [
    (
        "dual",
        r#"{ "exports": { "node": "./node.js", "browser": { "import": "./esm.js", "require": "./web.js" } } }"#,
    ),
    ("fields", r#"{ "main": "node.js", "module": "esm.js" }"#),
    (
        "swapped",
        r#"{ "main": "node.js", "browser": { "./node.js": "./web.js", "fs": false } }"#,
    ),
    (
        "modern",
        r#"{ "type": "module", "exports": { "import": "./esm.js" } }"#,
    ),
    (
        "for-node",
        r#"{ "exports": { "node": { "import": "./esm.js", "require": "./node.js" } } }"#,
    ),
];

/// The same packages, on disk and as a client holds them.
fn resolvers(edition: Edition) -> (Site, [ModuleResolver; 2]) {
    let (mut site, mut files) = (Site::empty(), ModuleFiles::default());
    let own = [
        "lib/dice.ts",
        "lib/index.mts",
        "both.js",
        "both.ts",
        "notes.txt",
    ];
    let mut texts = own.map(|path| (path.to_owned(), "")).to_vec();
    for (name, manifest) in PACKAGES {
        texts.push((format!("node_modules/{name}/package.json"), manifest));
        texts.extend(
            ["node", "web", "esm"].map(|file| (format!("node_modules/{name}/{file}.js"), "")),
        );
    }
    for (path, text) in texts {
        files.insert(&path, text.as_bytes()).unwrap();
        site = site.file(&path, text);
    }
    let on_disk = ModuleResolver::on_disk(site.root(), Language::JavaScript, edition);
    (
        site,
        [
            on_disk,
            ModuleResolver::in_memory(files, Language::JavaScript, edition),
        ],
    )
}

#[test]
fn packages_resolve_for_a_browser_except_by_require_in_edition_1() {
    for (edition, column) in [(Edition::One, 0), (Edition::Two, 1)] {
        let (_site, resolvers) = resolvers(edition);
        for (name, required, imported) in [
            ("dual", ["node", "web"], "esm"),
            ("fields", ["node", "node"], "esm"),
            ("swapped", ["node", "web"], "web"),
            ("modern", ["esm", "esm"], "esm"),
            ("for-node", ["node", "node"], "esm"),
        ] {
            for resolver in &resolvers {
                let found = [Require, Import].map(|kind| resolver.locate("a.js", name, kind));
                let expected = [required[column], imported]
                    .map(|file| Ok(Some(format!("node_modules/{name}/{file}.js"))));
                assert_eq!(found, expected, "in edition {edition}");
            }
        }
    }
}

#[test]
fn own_files_resolve_as_typescript_names_them_and_never_outside() {
    let (_site, resolvers) = resolvers(Edition::Two);
    for resolver in resolvers {
        let locate = |request| resolver.locate("lib/a.ts", request, Import);
        for (request, expected) in [
            ("./dice", "lib/dice.ts"),
            ("./dice.js", "lib/dice.ts"),
            (r".\DICE.ts", "lib/dice.ts"),
            ("./index.mjs", "lib/index.mts"),
            (".", "lib/index.mts"),
            ("../both.js", "both.js"),
        ] {
            assert_eq!(locate(request), Ok(Some(expected.into())), "{request}");
        }
        for (request, says) in [
            ("../../resource/both.js", "outside"),
            ("/resource/both.js", "outside"),
            ("file:///resource/both.js", "Cannot find"),
            ("../notes.txt", "only JavaScript, TypeScript and JSON"),
            ("node:fs", "Storage"),
            ("lodash", "npm install"),
        ] {
            let message = locate(request).unwrap_err().to_string();
            assert!(message.contains(says), "{request}: {message}");
        }
        assert_eq!(
            resolver.locate("node_modules/swapped/web.js", "fs", Require),
            Ok(None)
        );
    }
}

fn with_client(edition: u32, script: &str, source: &str) -> Site {
    let section = format!(r#""edition": {edition}, "server": "server.js", "client": "{script}""#);
    Site::server()
        .resource("a", &section)
        .file(&format!("resources/a/{script}"), source)
}

#[test]
fn edition_2_sends_what_client_scripts_load_and_nothing_else() {
    let source = "import { a } from './a.js'; import { Row } from './types'; import 'kit';
        // require('./comment')
        const row: Row = [a, \"require('./text')\", (require: any) => require('./shadowed')];
        setTimeout(() => import(`./lazy.json`));
        if (!row) require('./server.js'), require('./data/keys.json'), require('./package.json');";
    let site = |edition| {
        with_client(edition, "c.ts", source)
            .files(
                "resources/a",
                &[
                    "types.ts",
                    "comment.js",
                    "text.js",
                    "shadowed.js",
                    "secret.js",
                ],
            )
            .files("resources/a/node_modules/kit", &["main.js", "unused.js"])
            .file(
                "resources/a/node_modules/kit/package.json",
                r#"{ "main": "main.js" }"#,
            )
            .file("resources/a/server.js", "require('./secret')")
            .file("resources/a/a.js", "export * from './b.cjs'")
            .file("resources/a/b.cjs", "require('./a.js')")
            .file("resources/a/lazy.json", "1")
            .file("resources/a/data/keys.json", "1")
    };
    assert_eq!(sent(&site(1).only_resource()), ["c.ts"]);
    assert_eq!(
        sent(&site(2).only_resource()),
        [
            "a.js",
            "b.cjs",
            "c.ts",
            "lazy.json",
            "node_modules/kit/main.js",
            "node_modules/kit/package.json"
        ]
    );
}

#[test]
fn edition_2_sends_what_lua_requires() {
    let source = r#"local a = require("lib.a") require 'b' require [[c]] pcall(require, "d")
        -- require("no")
        --[==[ ]] require("no") ]==] print("\" require('no')", other.require("no"), require("no" .. x))
        require("string")"#;
    let site = with_client(2, "main.lua", source)
        .files(
            "resources/a",
            &["b.lua", "c/init.lua", "d.lua", "e.lua", "no.lua"],
        )
        .file("resources/a/lib/a.lua", "return require('e')");
    assert_eq!(
        sent(&site.only_resource()),
        [
            "b.lua",
            "c/init.lua",
            "d.lua",
            "e.lua",
            "lib/a.lua",
            "main.lua"
        ]
    );
}

#[test]
fn a_client_script_that_cannot_load_is_refused_with_its_file_and_line() {
    for (source, file, says) in [
        ("\nimport './gone.js'", "c.js", "Cannot find module"),
        ("\nrequire('../b/x.js')", "c.js", "outside"),
        (
            "\nimport './server.js'",
            "c.js",
            "server scripts stay on the server",
        ),
        ("import './bad.js'", "bad.js", "Unexpected token"),
    ] {
        let site = with_client(2, "c.js", source).file("resources/a/bad.js", "\nlet a = ;");
        let loaded = site.load();
        let problem = only(&loaded.problems, Severity::Error, says);
        assert_eq!(
            (&problem.file, problem.line),
            (&site.path(&format!("resources/a/{file}")), Some(2))
        );
    }
}

fn compile(path: &str, source: String) -> Result<String, String> {
    let compiled = CompiledModule::new(&Script {
        path: path.into(),
        source,
    });
    compiled
        .map(|compiled| compiled.code)
        .map_err(|problem| problem.message)
}

#[test]
fn each_kind_of_nesting_compiles_or_is_refused_and_never_overflows_the_stack() {
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("`${", "}`"),
        ("(\")\" + ", ")"),
        ("(/[)'`]/, ", ")"),
        ("!", ""),
        ("typeof\n", ""),
        ("new ", ""),
        ("x => ", ""),
        ("x = ", ""),
        ("x ? 1 : ", ""),
        ("if (x)\n", ""),
        ("if (x) x, x; else ", ""),
        ("do ", "; while (x)"),
        ("", " + x"),
        ("", "\n.x"),
        ("", "()"),
        ("", " as X"),
    ] {
        let nested = |depth| {
            format!(
                "export {{}};\n{}x{}",
                open.repeat(depth),
                close.repeat(depth)
            )
        };
        let deepest = [9_900, 4_900, 3_300, 990]
            .into_iter()
            .map(|depth| compile("a.ts", nested(depth)))
            .find(Result::is_ok);
        assert!(deepest.is_some(), "{open}x{close}");
        let refusal = compile("a.ts", nested(300_000)).unwrap_err();
        assert!(
            refusal.contains("nested too deeply"),
            "{open}x{close}: {refusal}"
        );
    }
}

#[test]
fn a_long_flat_file_is_not_taken_for_a_deep_one() {
    for part in [
        "x = -x\n",
        "if (x < 1) { x++ }",
        "x = [-1, /[(]/],",
        "x = `(${x}`;",
        "{ /* ( */ }",
    ] {
        let source = format!("export let x;{} x", part.repeat(11_000));
        assert_eq!(compile("a.js", source).err(), None, "{part}");
    }
}
