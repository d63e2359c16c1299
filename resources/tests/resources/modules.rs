//! What `require` finds.

use whipcord_resources::Language::{JavaScript, Lua};
use whipcord_resources::{ModuleError, Script, locate_module, resolve_module};

use crate::support::Site;

fn js(site: &Site, from: &str, request: &str) -> Result<String, ModuleError> {
    locate_module(site.root(), JavaScript, from, request)
}

fn package(site: Site, name: &str, manifest: &str, files: &[&str]) -> Site {
    let folder = format!("node_modules/{name}");
    site.file(&format!("{folder}/package.json"), manifest)
        .files(&folder, files)
}

#[test]
fn a_resources_own_files_resolve_as_in_node() {
    let files = [
        "index.js",
        "lib/Util.js",
        "lib/util.json",
        "lib/old.cjs",
        "items.json",
        "lib.js",
        "lib/index.js",
    ];
    let site = Site::empty()
        .files(".", &files)
        .file("package.json", r#"{ "type": "module" }"#);
    for (from, request, expected) in [
        ("server.js", "./lib/util", "lib/Util.js"),
        ("server.js", r".\LIB\UTIL.json", "lib/util.json"),
        ("server.js", "./lib", "lib.js"),
        ("server.js", "./lib/", "lib/index.js"),
        ("lib/Util.js", "./old", "lib/old.cjs"),
        ("lib/Util.js", "../items", "items.json"),
        ("lib/Util.js", ".", "lib/index.js"),
        ("lib/Util.js", "..", "index.js"),
    ] {
        assert_eq!(
            js(&site, from, request).as_deref(),
            Ok(expected),
            "{request}"
        );
    }
}

#[test]
fn a_module_is_decoded_like_a_script_and_locating_it_does_not_read_it() {
    let site = Site::empty()
        .file("a.js", "\u{feff}one\r\ntwo")
        .file("binary.js", b"data\0\0");
    let expected = Script {
        path: "a.js".into(),
        source: "one\ntwo".into(),
    };
    assert_eq!(
        resolve_module(site.root(), JavaScript, "server.js", "./A"),
        Ok(expected)
    );
    assert_eq!(
        js(&site, "server.js", "./binary").as_deref(),
        Ok("binary.js")
    );
    assert!(matches!(
        resolve_module(site.root(), JavaScript, "server.js", "./binary"),
        Err(ModuleError::Unreadable(_))
    ));
}

#[test]
fn packages_resolve_by_main_index_and_sub_path_with_the_nearest_copy_winning() {
    let site = package(
        Site::empty(),
        "kit",
        r#"{ "main": "./dist/kit" }"#,
        &["dist/kit.js", "fp/map.js"],
    );
    let site = package(
        site,
        "@yard/rope",
        r#"{ "main": "lib" }"#,
        &["lib/index.js", "knots.js"],
    );
    let site = package(site, "dep", r#"{ "main": "gone.js" }"#, &["index.js"]);
    let site = package(site, "kit/node_modules/dep", "{}", &["index.js"]);
    let site = package(site, "events", "{}", &["index.js"]);
    for (from, request, expected) in [
        ("src/server.js", "kit", "kit/dist/kit.js"),
        ("server.js", "kit/fp/map", "kit/fp/map.js"),
        ("server.js", "@yard/rope", "@yard/rope/lib/index.js"),
        ("server.js", "@yard/rope/knots", "@yard/rope/knots.js"),
        ("server.js", "dep", "dep/index.js"),
        (
            "node_modules/kit/dist/kit.js",
            "dep",
            "kit/node_modules/dep/index.js",
        ),
        (
            "node_modules/kit/dist/kit.js",
            "@yard/rope",
            "@yard/rope/lib/index.js",
        ),
        ("server.js", "events", "events/index.js"),
    ] {
        assert_eq!(
            js(&site, from, request),
            Ok(format!("node_modules/{expected}")),
            "{request}"
        );
    }
}

#[test]
fn a_packages_exports_decide_what_it_gives() {
    let manifest = r##"{ "type": "module", "main": "main.cjs", "imports": { "#x": { "node": "./x.cjs" } }, "exports": {
        ".": { "browser": "./b.cjs", "import": "./esm.js", "node": { "import": "./esm.js" },
               "require": { "types": "./t.d.ts", "default": "./cjs/main.js" }, "default": "./esm.js" },
        "./x": [{ "deno": "./b.cjs" }, "./x.cjs"],
        "./*": "./cjs/*.js",
        "./inner/*": null,
        "./escape": "../../server.js" } }"##;
    let files = [
        "main.cjs",
        "x.cjs",
        "esm.js",
        "cjs/main.js",
        "cjs/a/b.js",
        "cjs/inner/c.js",
    ];
    let site = package(Site::empty(), "kit", manifest, &files).files(".", &["server.js"]);
    let site = site.file(
        "node_modules/kit/cjs/package.json",
        r#"{ "type": "commonjs" }"#,
    );
    for (request, expected) in [
        ("kit", "cjs/main.js"),
        ("kit/x", "x.cjs"),
        ("kit/a/b", "cjs/a/b.js"),
    ] {
        assert_eq!(
            js(&site, "server.js", request),
            Ok(format!("node_modules/kit/{expected}")),
            "{request}"
        );
    }
    assert_eq!(
        js(&site, "node_modules/kit/main.cjs", "#x").as_deref(),
        Ok("node_modules/kit/x.cjs")
    );
    for request in ["kit/inner/c", "kit/escape"] {
        assert!(
            matches!(
                js(&site, "server.js", request),
                Err(ModuleError::NotFound { .. })
            ),
            "{request}"
        );
    }
}

#[test]
fn what_cannot_be_loaded_says_why_and_what_to_do() {
    let site = Site::empty().files(".", &["util.js", "modern.mjs", "notes.txt"]);
    let site = package(
        site,
        "by-type",
        r#"{ "type": "module", "exports": "./index.js" }"#,
        &["index.js"],
    );
    let site = package(
        site,
        "by-condition",
        r#"{ "exports": { "import": "./index.js" } }"#,
        &["index.js"],
    );
    let site = package(
        site,
        "native",
        r#"{ "main": "build/addon" }"#,
        &["build/addon.node"],
    );
    let site = package(site, "torn", "{\n\"main\"", &["index.js"]);
    for (request, says) in [
        ("fs", "kcds.core.Storage"),
        ("node:fs/promises", "require a .json file"),
        ("https", "fetch"),
        ("node:test", "built-in"),
        ("by-type", "ES module"),
        ("by-condition", "ES module"),
        ("./modern", "ES module"),
        ("native", "native addon"),
        ("native/build/addon.node", "native addon"),
        ("torn", "package.json:2:"),
        ("./notes.txt", "only .js, .cjs and .json"),
        ("./utils", r#"did you mean "util.js"?"#),
        ("util.js", r#"did you mean "./util.js"?"#),
        ("lodash", r#"no package "lodash""#),
        ("../other/server.js", "outside"),
        ("by-missing/../../../x", "outside"),
        ("/util.js", "outside"),
        (r"C:\util.js", "outside"),
        ("./a\0b", "control character"),
        ("", "give a path"),
    ] {
        let message = js(&site, "server.js", request).unwrap_err().to_string();
        assert!(
            message.contains(says) && !message.contains(char::is_control),
            "{request:?}: {message:?}"
        );
    }
}

#[test]
fn lua_names_start_from_the_resources_folder() {
    let site = Site::empty().files(".", &["a/B.lua", "a/c/init.lua", "top.lua", "json.lua"]);
    let lua = |request| locate_module(site.root(), Lua, "a/B.lua", request);
    for (request, expected) in [
        ("a.b", "a/B.lua"),
        ("a.c", "a/c/init.lua"),
        ("top", "top.lua"),
        (r"A\b", "a/B.lua"),
        ("./a/b.lua", "a/B.lua"),
        ("json", "json.lua"),
    ] {
        assert_eq!(lua(request).as_deref(), Ok(expected), "{request}");
    }
    for (request, says) in [
        ("tops", r#"mean "top.lua"?"#),
        ("io", "Storage"),
        ("../x", "outside"),
        ("..x", "outside"),
    ] {
        let message = lua(request).unwrap_err().to_string();
        assert!(message.contains(says), "{request}: {message}");
    }
}
