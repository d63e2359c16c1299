//! What a sound manifest can say.

use whipcord_resources::{Dependency, ErrorBehavior, Language, Severity};

use crate::support::{Site, names, only, paths};

fn site(section: &str, files: &[&str]) -> Site {
    Site::server()
        .manifest("resources/a", "a", section)
        .files("resources/a", files)
}

#[test]
fn scripts_run_in_listed_order_with_shared_ones_first() {
    let section = r#""serverScripts": ["z.js", "b.cjs"], "client": "c.js", "sharedScripts": ["s2.js", "s1.js"]"#;
    let resource = site(section, &["z.js", "b.cjs", "c.js", "s1.js", "s2.js"]).only_resource();
    assert_eq!(paths(&resource.server), ["s2.js", "s1.js", "z.js", "b.cjs"]);
    assert_eq!(paths(&resource.client), ["s2.js", "s1.js", "c.js"]);
}

#[test]
fn windows_paths_name_the_file_as_it_is_on_disk() {
    let section = r#""serverScripts": [".\\SRC\\main.JS", "./src/../Src//ÚTOK.js"]"#;
    let resource = site(section, &["src/Main.js", "src/u\u{301}tok.js"]).only_resource();
    assert_eq!(
        paths(&resource.server),
        ["src/Main.js", "src/u\u{301}tok.js"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn among_files_that_differ_only_in_case_the_exact_one_is_needed() {
    assert_eq!(
        paths(
            &site(r#""server": "a.js""#, &["A.js", "a.js"])
                .only_resource()
                .server
        ),
        ["a.js"]
    );
    only(
        &site(r#""server": "a.JS""#, &["A.js", "a.js"])
            .load()
            .problems,
        Severity::Error,
        "letter case",
    );
}

#[test]
fn with_no_script_listed_the_default_one_runs() {
    let resource = Site::server()
        .file("resources/x/package.json", r#"{"name":"a"}"#)
        .file("resources/x/server.lua", "");
    let resource = resource.only_resource();
    assert_eq!(
        (
            resource.name.as_str(),
            paths(&resource.server),
            &resource.client
        ),
        ("a", vec!["server.lua"], &None)
    );
    assert_eq!(
        (resource.error_behavior, resource.autostart),
        (ErrorBehavior::Stop, true)
    );

    let both = ["server.js", "server.lua"];
    assert_eq!(
        paths(&site(r#""language": "lua""#, &both).only_resource().server),
        ["server.lua"]
    );
    only(
        &site("", &both).load().problems,
        Severity::Error,
        "both server.js and server.lua",
    );
}

#[test]
fn each_side_has_its_own_language() {
    for (section, files) in [
        (r#""server": "s.lua", "client": "c.js""#, ["s.lua", "c.js"]),
        (
            r#""server": "s", "client": "c", "language": { "server": "lua", "client": "JavaScript" }"#,
            ["s", "c"],
        ),
    ] {
        let resource = site(section, &files).only_resource();
        assert_eq!(resource.server.unwrap().language, Language::Lua);
        assert_eq!(resource.client.unwrap().language, Language::JavaScript);
    }
}

#[test]
fn the_remaining_keys_and_their_other_names_are_understood() {
    let section = r#""exports": ["give"], "errorBehavior": "restart", "priority": 5, "loadingScreen": "x.html",
        "resourceDependencies": [{ "name": "maps", "optional": true }], "clientFiles": ["x.html"]"#;
    let resource = site(section, &["server.js", "x.html"]).only_resource();
    assert_eq!(
        (resource.exports, resource.error_behavior),
        (vec!["give".to_owned()], ErrorBehavior::Restart)
    );
    assert_eq!(
        resource.requires,
        [Dependency {
            name: "maps".into(),
            optional: true
        }]
    );
    assert_eq!(resource.client_files[0].path, "x.html");
}

#[test]
fn a_likely_slip_is_a_warning_and_the_resource_still_loads() {
    for (section, line, says) in [
        (
            r#""serverScript": ["server.js"]"#,
            4,
            r#"did you mean "serverScripts"?"#,
        ),
        (
            r#""serverScripts": ["server.js", "./Server.js"]"#,
            4,
            "runs once",
        ),
        (
            r#""server": "server.js", "language": "lua""#,
            4,
            "looks like JavaScript",
        ),
        (r#""files": ["*.png"]"#, 4, "no file matches"),
        (r#""client": "c.js""#, 1, "server.js won't run"),
        (
            r#"}, "serverScripts": ["c.js"], "x": {"#,
            4,
            r#"move it into "kcds""#,
        ),
    ] {
        let loaded = site(section, &["server.js", "c.js"]).load();
        assert_eq!(
            only(&loaded.problems, Severity::Warning, says).line,
            Some(line)
        );
        assert_eq!(names(&loaded), ["a"]);
    }
    only(
        &site("", &["main.js"]).load().problems,
        Severity::Warning,
        "does nothing",
    );
}
