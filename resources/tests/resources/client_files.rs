//! What clients get, and what they never do.

use whipcord_resources::{ClientFile, Severity};

use crate::support::{Site, names, only, sent};

#[test]
fn clients_get_their_scripts_listed_files_and_the_stream_folder() {
    let section = r#""server": "server.js", "client": "c.js", "sharedScripts": ["s.js"], "files": ["ui/*.html"]"#;
    let site = Site::server()
        .resource("a", section)
        .files(
            "resources/a",
            &[
                "c.js",
                "s.js",
                "notes.txt",
                "ui/a.html",
                "ui/a.psd",
                "ui/old/b.html",
            ],
        )
        .files(
            "resources/a/Stream",
            &["Thumbs.db", "__MACOSX/x", ".DS_Store"],
        )
        .file("resources/a/Stream/objects/whip.glb", "glTF");
    let resource = site.only_resource();
    assert_eq!(
        sent(&resource),
        ["Stream/objects/whip.glb", "c.js", "s.js", "ui/a.html"]
    );
    let source = site.path("resources/a/Stream/objects/whip.glb");
    assert_eq!(
        resource.client_files[0],
        ClientFile {
            path: "Stream/objects/whip.glb".into(),
            source,
            size: 4
        }
    );
}

#[test]
fn patterns_are_as_forgiving_as_paths() {
    let files = [
        "ui/a.png",
        "ui/b.JPG",
        "ui/deep/c.png",
        "[art]/Ž.png",
        "node_modules/kit/kit.css",
    ];
    for (pattern, expected) in [
        (r".\\UI\\*.PNG", &["ui/a.png"][..]),
        ("**/*.png", &["[art]/Ž.png", "ui/a.png", "ui/deep/c.png"]),
        ("ui/?.{png,jpg}", &["ui/a.png", "ui/b.JPG"]),
        ("ui/[ab].png", &["ui/a.png"]),
        ("ui/deep/", &["ui/deep/c.png"]),
        ("[art]/ž.*", &["[art]/Ž.png"]),
        ("node_modules/kit/*.css", &["node_modules/kit/kit.css"]),
    ] {
        let site = Site::server()
            .resource("a", &format!(r#""files": ["{pattern}"]"#))
            .files("resources/a", &files);
        assert_eq!(sent(&site.only_resource()), expected, "{pattern}");
    }
}

#[test]
fn no_pattern_gives_away_what_is_private() {
    let private = [
        "stream/logic.js",
        "server.js",
        ".env",
        "ui/.git/config",
        "Data/key",
        "server.json",
    ];
    let site = |pattern: &str| {
        let section = format!(r#""serverScripts": ["stream/logic.js"], "files": ["{pattern}"]"#);
        Site::server()
            .resource("a", &section)
            .files("resources/a", &private)
            .files("resources/a", &["ui/data/x.png"])
    };
    assert_eq!(sent(&site("**").only_resource()), ["ui/data/x.png"]);
    for pattern in private.into_iter().chain(["package.json", "data"]) {
        let loaded = site(pattern).load();
        only(&loaded.problems, Severity::Warning, "on the server");
        assert_eq!(loaded.resources[0].client_files, [], "{pattern}");
    }
}

#[test]
fn a_client_script_in_a_private_place_is_an_error() {
    let site = Site::server()
        .manifest("resources/a", "a", r#""client": "data/c.js""#)
        .file("resources/a/data/c.js", "");
    assert_eq!(
        only(
            &site.load().problems,
            Severity::Error,
            "data/ stays on the server"
        )
        .line,
        Some(4)
    );
}

#[test]
fn a_file_may_be_512_megabytes_and_no_more() {
    let loaded = Site::server()
        .resource("fits", "")
        .sparse_file("resources/fits/stream/a.glb", 512 << 20)
        .resource("over", "")
        .sparse_file("resources/over/stream/a.glb", (512 << 20) + 1)
        .load();
    assert_eq!(names(&loaded), ["fits"]);
    assert!(
        only(&loaded.problems, Severity::Error, "512")
            .file
            .ends_with("over/stream/a.glb")
    );
}
