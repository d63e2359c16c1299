//! The kinds of folder that can be opened, and where resources are found in them.

use std::path::Path;

use whipcord_resources::{Language, Loaded, OpenError, ServerFolder, Severity};

use crate::support::{Site, names, only};

#[test]
fn resources_are_found_in_groups_and_unzipped_levels_but_not_in_clutter() {
    let site = Site::server()
        .resource_at("resources/[props]/[leather]/whip", "whip")
        .resource_at("resources/rope (1)/rope", "rope")
        .resource_at("resources/Řetěz a bič", "chain")
        .resource_at("resources/rope (1)/__MACOSX/rope", "rope")
        .resource_at("resources/node_modules/left-pad", "left-pad")
        .resource_at("resources/.git/old", "old")
        .resource_at("resources/[props]/[leather]/whip/tools", "part_of_whip")
        .files("resources", &["Thumbs.db", "README.md"]);
    let loaded = site.load();
    assert_eq!(
        (names(&loaded), &loaded.problems[..]),
        (vec!["chain", "rope", "whip"], &[][..])
    );
    assert_eq!(
        loaded.resources[1].dir,
        site.path("resources/rope (1)/rope")
    );
}

#[test]
fn well_known_names_match_in_any_case() {
    let site = Site::empty()
        .file("Server.JSON", r#"{ "port": 9 }"#)
        .file("Resources/a/Package.json", r#"{ "name": "a" }"#)
        .file("Resources/a/SERVER.LUA", "");
    assert_eq!(site.open(&[]).unwrap().settings.port, 9);
    assert_eq!(site.only_resource().server.unwrap().language, Language::Lua);
}

#[test]
fn a_single_resource_is_a_server_even_with_a_resources_folder_of_its_own() {
    let site = Site::empty()
        .resource_at(".", "whip")
        .file("resources/icon.png", "");
    assert_eq!(site.only_resource().dir, site.root());
    assert_eq!(site.open(&[]).unwrap().data_dir(), site.path("data"));
}

#[test]
fn a_single_resource_with_a_broken_manifest_is_reported() {
    let loaded = Site::empty().file("package.json", "{\n  name").load();
    assert_eq!(
        only(&loaded.problems, Severity::Error, "invalid JSON").line,
        Some(2)
    );
}

#[test]
fn an_unzipped_resource_or_server_is_found_one_level_down() {
    assert_eq!(
        Site::empty()
            .resource_at("whip", "whip")
            .only_resource()
            .name,
        "whip"
    );

    let site = Site::empty()
        .resource_at("my server/resources/a", "a")
        .file("__MACOSX/._x", "");
    assert_eq!(site.open(&[]).unwrap().root, site.path("my server"));
    assert_eq!(site.only_resource().name, "a");
}

#[test]
fn the_resources_folder_stands_for_its_server() {
    let site = Site::server()
        .resource("a", "")
        .file("server.json", r#"{ "port": 9 }"#);
    assert_eq!(
        ServerFolder::open(&site.path("resources"), &[]),
        site.open(&[])
    );
}

#[test]
fn any_folder_of_resources_can_be_served() {
    let loaded = Site::empty()
        .resource_at("a", "a")
        .resource_at("b/b", "b")
        .resource_at("[x]/[y]/c", "c")
        .load();
    assert_eq!(names(&loaded), ["a", "b", "c"]);
}

#[test]
fn a_servers_own_package_json_is_not_a_resource() {
    for manifest in [
        r#"{ "name": "tools", "devDependencies": {} }"#,
        "not even JSON",
    ] {
        let site = Site::server()
            .resource("a", "")
            .file("package.json", manifest)
            .file("server.js", "");
        assert_eq!(site.only_resource().name, "a");
    }
}

#[test]
fn what_is_no_server_is_refused_with_the_reason() {
    let site = Site::empty()
        .file("notes.txt", "")
        .resource_at("deep/down/in/here", "far");
    for (dir, reason) in [
        ("", "neither a server"),
        ("nowhere", "no such folder"),
        ("notes.txt", "is a file"),
    ] {
        let Err(OpenError::Folder(problem)) = ServerFolder::open(&site.path(dir), &[]) else {
            panic!("{dir} opened")
        };
        assert!(problem.message.contains(reason), "{problem}");
    }
}

#[test]
fn files_that_would_be_ignored_in_silence_get_a_warning() {
    for (file, advice) in [
        ("resources/b.zip", "unpack"),
        ("resources/b/server.lua", "package.json"),
        ("resources/b/package.json.txt", "rename it to package.json"),
    ] {
        only(
            &Site::server()
                .resource("a", "")
                .file(file, "")
                .load()
                .problems,
            Severity::Warning,
            advice,
        );
    }
    for (file, advice) in [
        ("server.json.txt", "rename it to server.json"),
        ("resources/server.json", "move it up"),
    ] {
        only(
            &Site::server().file(file, "{}").open(&[]).unwrap().warnings,
            Severity::Warning,
            advice,
        );
    }
    only(
        &Site::server()
            .resource("a", "")
            .resource_at(".", "top")
            .load()
            .problems,
        Severity::Warning,
        "won't run",
    );
}

#[test]
fn scanning_again_sees_what_was_added() {
    let site = Site::empty().file("server.json", "{}");
    let folder = site.open(&[]).unwrap();
    only(&folder.load().problems, Severity::Warning, "no resources");
    let _site = site.resource("late", "");
    assert_eq!(names(&folder.load()), ["late"]);
}

#[test]
fn everything_read_survives_the_trip_to_a_script_process() {
    let site = Site::server()
        .resource("a", r#""sharedScripts": "server.js", "requires": [{ "name": "b", "optional": true }], "x": 1"#)
        .file("server.json", r#"{ "http": "[::1]:80", "resources": ["a"], "skeleton": "bones.json", "name": "n" }"#)
        .file("catalog.json", r#"{ "models": ["m"] }"#)
        .file("bones.json", "{}");
    let folder = site.open(&[]).unwrap();
    let read = (
        folder.load(),
        folder,
        site.open(&[("port", "x")]).unwrap_err(),
    );
    let bytes = rmp_serde::to_vec(&read).unwrap();
    assert_eq!(
        rmp_serde::from_slice::<(Loaded, ServerFolder, OpenError)>(&bytes).unwrap(),
        read
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_name_that_unzipping_left_in_a_dos_code_page_loads_and_travels() {
    use std::os::unix::ffi::OsStrExt;
    let site = Site::server().resource("whip", "");
    let odd = site
        .path("resources")
        .join(std::ffi::OsStr::from_bytes(b"bi\x9f"));
    std::fs::rename(site.path("resources/whip"), &odd).unwrap();
    let bytes = rmp_serde::to_vec(&site.load()).unwrap();
    assert_eq!(
        rmp_serde::from_slice::<Loaded>(&bytes).unwrap().resources[0].dir,
        odd
    );
}

#[test]
#[ignore = "needs the studio's exports in ../shared"]
fn the_studios_exports_load_together_and_alone_from_shared() {
    let exports = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/exports");
    let loaded = ServerFolder::open(&exports, &[]).unwrap().load();
    assert_eq!(loaded.resources.len(), 9);
    assert_eq!(loaded.problems, []);
    for resource in loaded.resources {
        let language = if resource.name.ends_with("_lua") {
            Language::Lua
        } else {
            Language::JavaScript
        };
        assert_eq!(resource.server.as_ref().unwrap().language, language);
        let runtime = resource
            .name
            .ends_with("_cs")
            .then_some(whipcord_resources::Runtime::DotNet);
        assert_eq!(resource.runtime, runtime);
        assert_eq!(
            ServerFolder::open(&resource.dir, &[])
                .unwrap()
                .load()
                .resources,
            [resource]
        );
    }
}
