//! A broken resource is reported by file, line and cause, and the others load.

use whipcord_resources::{Problem, Severity};

use crate::support::{Site, names, only};

/// The one problem of `resources/bad`, which must be skipped while its neighbour loads.
#[track_caller]
fn rejection(site: Site, says: &str) -> Problem {
    let site = site.resource("good", "");
    let loaded = site.load();
    assert_eq!(names(&loaded), ["good"], "{says}");
    let problem = only(&loaded.problems, Severity::Error, says);
    assert_eq!(problem.resource.as_deref(), Some("bad"));
    assert!(
        problem.file.starts_with(site.path("resources/bad")),
        "{problem}"
    );
    problem.clone()
}

#[test]
fn bad_json_is_reported_with_line_column_and_fix() {
    for (text, line, column, says) in [
        ("{\n \"name\": \"bad\",\n}", 2, 15, "remove this comma"),
        (
            "{\n // note\n \"name\": \"bad\" }",
            2,
            2,
            "can't have comments",
        ),
        (
            "{\n \"name\": \"bad\"\n \"kcds\": {} }",
            2,
            15,
            "comma is missing",
        ),
        ("{\n 'name': 'bad' }", 2, 2, "double quotes"),
        (
            "{\n \"name\": \"src\\main\" }",
            2,
            14,
            "backslash must be doubled",
        ),
        ("{\n \"name\": \"bad\"", 1, 1, "never closed"),
        ("", 1, 1, "empty"),
        ("[]", 1, 1, "must be an object"),
        ("{}", 1, 1, "no name"),
        ("{\n \"name\": \"\" }", 2, 10, "\"name\" must be"),
    ] {
        let problem = rejection(
            Site::server().file("resources/bad/package.json", text),
            says,
        );
        assert!(
            problem
                .to_string()
                .contains(&format!("package.json:{line}:{column}: ")),
            "{problem}"
        );
    }
}

#[test]
fn a_mistake_in_the_section_is_reported_at_its_line() {
    for (section, says) in [
        (
            r#""serverScripts": ["sever.js"]"#,
            r#""sever.js" was not found; did you mean "server.js"?"#,
        ),
        (r#""serverScripts": ["lib"]"#, "not a file"),
        (r#""serverScripts": ["lib/*.js"]"#, "list each script"),
        (
            r#""serverScripts": ["lib\tools.js"]"#,
            "backslash must be doubled",
        ),
        (r#""serverScripts": [3]"#, "must be text"),
        (
            r#""serverScripts": ["server.js", "lib/a.lua"]"#,
            "one language",
        ),
        (
            r#""sharedScripts": ["lib/a.lua"], "server": "server.js""#,
            "one language",
        ),
        (r#""server": "lib/a.tsx""#, "no known language"),
        (
            r#""server": "../good/server.js""#,
            "leaves the resource's folder",
        ),
        (
            r#""server": "lib\\..\\..\\good\\server.js""#,
            "leaves the resource's folder",
        ),
        (
            r#""server": "C:\\scripts\\server.js""#,
            "leaves the resource's folder",
        ),
        (r#""server": "/server.js""#, "leaves the resource's folder"),
        (r#""files": ["../**"]"#, "leaves the resource's folder"),
        (r#""files": ["lib/[a"]"#, "not a valid pattern"),
        (r#""language": "python""#, "javascript, lua"),
        (
            r#""errorBehavior": "restrat""#,
            r#"did you mean "restart"?"#,
        ),
        (r#""requires": [{ "optional": true }]"#, "a resource's name"),
        (
            r#""requires": ["god"]"#,
            r#"requires "god", which was not found; did you mean "good"?"#,
        ),
        (r#""requires": ["bad"]"#, "cycle: bad → bad"),
    ] {
        let site = Site::server()
            .resource("bad", section)
            .files("resources/bad", &["lib/a.lua", "lib/a.tsx"]);
        assert_eq!(rejection(site, says).line, Some(4), "{section}");
    }
}

#[test]
fn absurd_manifests_are_refused() {
    let manifest = "resources/bad/package.json";
    rejection(
        Site::server().file(manifest, "[".repeat(100_000)),
        "nesting",
    );
    rejection(Site::server().sparse_file(manifest, (1 << 20) + 1), "1 MiB");
    rejection(
        Site::server().file(&format!("{manifest}/inside"), ""),
        "not a file",
    );
}

#[test]
fn a_copy_is_skipped_in_favour_of_the_folder_with_the_resources_name() {
    let site = Site::server()
        .resource("whip", "")
        .resource_at("resources/Copy of whip", "whip");
    let loaded = site.load();
    assert_eq!(
        (names(&loaded), &loaded.resources[0].dir),
        (vec!["whip"], &site.path("resources/whip"))
    );
    let problem = only(&loaded.problems, Severity::Error, "duplicate name");
    assert_eq!(
        (&problem.file, problem.line),
        (&site.path("resources/Copy of whip/package.json"), Some(2))
    );
}

#[test]
fn breakage_spreads_to_dependants_but_not_to_optional_ones() {
    let loaded = Site::server()
        .file("resources/core/package.json", "{")
        .resource("shop", r#""requires": ["core"]"#)
        .resource("sale", r#""requires": ["shop"]"#)
        .resource(
            "chat",
            r#""requires": [{ "name": "shop", "optional": true }]"#,
        )
        .load();
    assert_eq!(names(&loaded), ["chat"]);
    only(
        &loaded.problems[1..2],
        Severity::Error,
        r#"requires "core", which is broken"#,
    );
    only(
        &loaded.problems[2..],
        Severity::Error,
        r#"requires "shop", which is broken"#,
    );
}

#[test]
fn every_member_of_a_cycle_is_told_the_whole_cycle() {
    let loaded = Site::server()
        .resource("a", r#""requires": ["free", "b"]"#)
        .resource("b", r#""requires": ["c"]"#)
        .resource("c", r#""requires": ["a"]"#)
        .resource("free", "")
        .load();
    assert_eq!((names(&loaded), loaded.problems.len()), (vec!["free"], 3));
    assert!(
        loaded
            .problems
            .iter()
            .all(|problem| problem.message.contains("a → b → c → a")),
        "{:#?}",
        loaded.problems
    );
}

#[cfg(unix)]
#[test]
fn control_characters_never_reach_a_terminal() {
    let section = r#""\u001b[2J": 1, "requires": ["x\nforged line\u202e"]"#;
    let loaded = Site::server()
        .manifest("resources/\u{1b}[31m", "a", section)
        .file("resources/\u{7}/package.json", "\u{1b}");
    let loaded = loaded.load();
    assert_eq!(loaded.problems.len(), 3);
    for problem in loaded.problems {
        let shown = format!("{problem} {}", problem.resource.as_deref().unwrap());
        assert!(
            !shown.contains(|c: char| c.is_control() || c == '\u{202e}'),
            "{shown:?}"
        );
    }
}
