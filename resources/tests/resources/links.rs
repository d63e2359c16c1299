//! Symbolic links: followed into a resource, never out of one, and never for ever.

use whipcord_resources::{Language, ModuleError, ServerFolder, Severity, locate_module};

use crate::support::{Site, names, only, sent};

#[test]
fn a_resource_folder_may_be_a_link_and_two_links_are_one_resource() {
    let site = Site::server()
        .resource_at("workshop/whip", "whip")
        .link("resources/whip", "../workshop/whip")
        .link("resources/[more]/whip", "../../workshop/whip");
    assert_eq!(site.only_resource().dir, site.path("resources/whip"));
}

#[test]
fn a_trial_server_may_link_to_the_resource_that_it_is_kept_in() {
    let site = Site::empty()
        .resource_at(".", "whip")
        .link("trial/resources/whip", "../..");
    assert_eq!(
        names(&ServerFolder::open(&site.path("trial"), &[]).unwrap().load()),
        ["whip"]
    );
}

#[test]
fn loops_end() {
    let site = Site::server()
        .resource("a", "")
        .file("package.json", r#"{ "name": "tools" }"#)
        .file("resources/a/stream/m/x.glb", "")
        .link("resources/[g]/again", "..")
        .link("resources/server", "..")
        .link("resources/a/stream/m/up", "..")
        .link("resources/a/stream/top", "..")
        .link("resources/a/stream/itself", "itself");
    let loaded = site.load();
    assert_eq!(names(&loaded), ["a"]);
    assert_eq!(sent(&loaded.resources[0]), ["stream/m/x.glb"]);
    let skipped: Vec<_> = loaded
        .problems
        .iter()
        .map(|problem| problem.file.clone())
        .collect();
    assert_eq!(
        skipped,
        ["resources/server", "resources/[g]/again"].map(|link| site.path(link))
    );
}

#[test]
fn links_that_fan_out_do_not_multiply() {
    let site = (0..30).fold(Site::server().resource("a", ""), |site, level| {
        let (here, next) = (
            format!("resources/a/stream/{level}"),
            format!("../{}", level + 1),
        );
        site.link(&format!("{here}/left"), &next)
            .link(&format!("{here}/right"), &next)
    });
    let resource = site
        .file("resources/a/stream/30/end.glb", "")
        .only_resource();
    assert!(sent(&resource).contains(&"stream/30/end.glb") && resource.client_files.len() < 100);
}

#[test]
fn a_link_out_of_the_folder_breaks_the_resource() {
    for (link, target, section) in [
        ("main.js", "private/x.js", r#""server": "main.js""#),
        ("lib", "private", r#""server": "lib/x.js""#),
        ("stream", "private", ""),
        ("stream/x.glb", "private/x.js", ""),
        ("x.png", "private/x.js", r#""files": ["*.png"]"#),
    ] {
        let site = Site::server()
            .resource("a", section)
            .file("private/x.js", "");
        let target = site.path(target);
        let loaded = site.link(&format!("resources/a/{link}"), target).load();
        only(&loaded.problems, Severity::Error, "through the link");
        assert_eq!(loaded.resources, []);
    }
}

#[test]
fn a_link_gives_no_private_file_a_public_name() {
    let site = Site::server()
        .resource("a", "")
        .files("resources/a", &["data/key", ".env", "art/x.glb"])
        .link("resources/a/stream/code.txt", "../server.js")
        .link("resources/a/stream/env.txt", "../.env")
        .link("resources/a/stream/saved", "../data")
        .link("resources/a/stream/art", "../art");
    assert_eq!(sent(&site.only_resource()), ["stream/art/x.glb"]);
}

#[test]
fn a_link_that_is_skipped_is_named_with_its_target_and_what_to_do() {
    for (target, says) in [
        ("../gone", "reached at ../gone. Make the link again"),
        (
            "../workshop",
            "workshop; link to a folder that has a package.json",
        ),
        ("..", "which it is inside; link to a resource's own folder"),
    ] {
        let site = Site::server()
            .resource("a", "")
            .file("workshop/notes.txt", "")
            .link("resources/moved", target);
        let loaded = site.load();
        let problem = only(&loaded.problems, Severity::Warning, says);
        assert_eq!(problem.file, site.path("resources/moved"));
    }
}

#[test]
fn require_follows_links_only_within_the_resource() {
    let site = Site::empty()
        .files(
            "a/node_modules/.pnpm/kit@1/node_modules",
            &["kit/index.js", "dep/index.js"],
        )
        .link("a/node_modules/kit", ".pnpm/kit@1/node_modules/kit")
        .file("secret.js", "")
        .link("a/leak.js", "../secret.js")
        .link("a/leak.lua", "../secret.js");
    let locate =
        |language, from: &str, request| locate_module(&site.path("a"), language, from, request);
    let kit = locate(Language::JavaScript, "server.js", "kit").unwrap();
    let dependency = locate(Language::JavaScript, &kit, "dep").unwrap();
    assert_eq!(
        dependency,
        "node_modules/.pnpm/kit@1/node_modules/dep/index.js"
    );
    assert!(matches!(
        locate(Language::JavaScript, "server.js", "./leak"),
        Err(ModuleError::Outside { .. })
    ));
    assert!(matches!(
        locate(Language::Lua, "server.lua", "leak"),
        Err(ModuleError::Outside { .. })
    ));
}
