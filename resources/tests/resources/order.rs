//! Which resources start, and in what order.

use whipcord_resources::Severity;

use crate::support::{Site, names, only};

#[test]
fn dependencies_start_first_and_the_rest_by_name() {
    let loaded = Site::server()
        .resource("d", "")
        .resource("a", r#""requires": ["z", { "name": "y", "optional": true }, { "name": "gone", "optional": true }]"#)
        .resource("z", "")
        .resource("y", "")
        .resource("b", "")
        .load();
    assert_eq!(
        (names(&loaded), &loaded.problems[..]),
        (vec!["z", "y", "a", "b", "d"], &[][..])
    );
}

#[test]
fn in_a_cycle_the_optional_requirement_gives_way() {
    for (lenient, strict) in [("a", "b"), ("b", "a")] {
        let loaded = Site::server()
            .resource(
                lenient,
                &format!(r#""requires": [{{ "name": "{strict}", "optional": true }}]"#),
            )
            .resource(strict, &format!(r#""requires": ["{lenient}"]"#))
            .load();
        assert_eq!(
            (names(&loaded), &loaded.problems[..]),
            (vec![lenient, strict], &[][..])
        );
    }
}

#[test]
fn a_list_starts_only_its_resources_and_what_they_need() {
    let loaded = Site::server()
        .file("server.json", r#"{ "resources": ["shop", "chat"] }"#)
        .resource(
            "shop",
            r#""requires": ["money", { "name": "maps", "optional": true }]"#,
        )
        .resource("money", r#""requires": ["core"]"#)
        .resource("core", "")
        .resource("maps", "")
        .resource("chat", "")
        .resource("admin", "")
        .load();
    let started: Vec<_> = loaded
        .resources
        .iter()
        .filter(|r| r.autostart)
        .map(|r| r.name.as_str())
        .collect();
    assert_eq!(
        (started, loaded.resources.len()),
        (vec!["core", "money", "shop", "chat"], 6)
    );
}

#[test]
fn a_listed_name_that_is_not_there_is_reported_at_its_line() {
    let site = Site::server()
        .file(
            "server.json",
            "{ \"resources\": [\n\"studio_export\",\n\"leather\"] }",
        )
        .resource_at("resources/leather", "studio_export");
    let loaded = site.load();
    let problem = only(
        &loaded.problems,
        Severity::Error,
        r#"in that folder is named "studio_export""#,
    );
    assert_eq!(
        (&problem.file, problem.line),
        (&site.path("server.json"), Some(3))
    );
    assert!(loaded.resources[0].autostart);

    let loaded = site.open(&[("resources", "studio_exprot")]).unwrap().load();
    assert_eq!(
        only(
            &loaded.problems,
            Severity::Error,
            r#"did you mean "studio_export"?"#
        )
        .line,
        None
    );
}

#[test]
fn a_chain_of_thousands_is_ordered_on_a_small_stack() {
    const COUNT: usize = 3000;
    let site = (0..COUNT).fold(
        Site::server().resource(&format!("r{COUNT}"), ""),
        |site, index| {
            site.resource(
                &format!("r{index}"),
                &format!(r#""requires": ["r{}"]"#, index + 1),
            )
        },
    );
    let loaded = std::thread::Builder::new()
        .stack_size(128 << 10)
        .spawn(move || site.load())
        .unwrap()
        .join()
        .unwrap();
    assert!(
        names(&loaded)
            .into_iter()
            .eq((0..=COUNT).rev().map(|index| format!("r{index}")))
    );
}
