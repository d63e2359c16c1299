//! An export's files. Those that are served are in the workspace's own tests.

use glam::DVec3;
use glam::dcamera::rh::{proj, view};
use serde_json::json;
use whipcord_motion::Skeleton;
use whipcord_retarget::figure::Figure;
use whipcord_studio::Playback;

use crate::support::*;

#[test]
fn a_second_export_replaces_only_what_nobody_edited() {
    let folder = Folder::imported("Swing");
    let whole = folder.run("export @whip --animation @a.json");
    assert_eq!(
        whole["files"],
        json!(["package.json", "server.js", "client.js"])
    );
    folder.write("whip/notes.txt", "mine");
    folder.run("export @whip --animation @a.json --upper-body --lua");
    assert_eq!(
        folder.json("whip/package.json")["kcds"],
        json!({ "edition": 2, "serverScripts": ["server.lua"] })
    );
    assert!(!folder.path("whip/server.js").exists() && !folder.path("whip/client.js").exists());

    let edited = folder.text("whip/server.lua") + "print('mine')";
    folder.write("whip/server.lua", &edited);
    folder.assert_refused(
        "export @whip --animation @a.json --lua",
        "server.lua: was not made by the studio, or has been edited",
    );
    assert!(folder.text("whip/server.lua") == edited && !folder.path("whip/client.lua").exists());
    folder.run("export @whip --animation @a.json --lua --force");
    assert!(folder.text("whip/server.lua") != edited && folder.text("whip/notes.txt") == "mine");

    folder.write("theirs/package.json", r#"{ "name": "theirs" }"#);
    folder.assert_refused(
        "export @theirs --animation @a.json",
        "package.json: was not made by the studio",
    );
}

#[test]
fn a_lash_without_a_whip_is_a_warning_and_nothing_at_all_an_error() {
    let folder = Folder::imported("Swing");
    folder.run("lash @a.json -o @a.json");
    assert!(
        folder.run("export @x --animation @a.json")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("only a whip")
    );
    assert!(!folder.text("x/server.js").contains("setPhysicalProp"));
    folder.assert_refused("export @y", "nothing to export");
    folder.assert_refused(r#"export @y --prop {"kind":"wip"}"#, "did you mean whip?");
    folder.assert_refused("export @y --mesh @a.json", "must be a .glb or a .gltf");
    assert!(!folder.path("y").exists());
}

#[test]
fn a_gltf_takes_its_buffers_and_images_along() {
    let (folder, (mut document, buffer)) = (Folder::new(), Figure::default().parts());
    (document["buffers"][0]["uri"], document["images"]) =
        ("my%20data.bin".into(), json!([{ "uri": "skins/a.png" }]));
    folder.write("pack/statue.gltf", document.to_string());
    folder.write("pack/my data.bin", buffer);
    folder.assert_refused(
        "export @park --mesh @pack/statue.gltf",
        "'skins/a.png', which is missing",
    );
    folder.write("pack/skins/a.png", "image");
    let files = folder.run("export @park --mesh @pack/statue.gltf")["files"].take();
    let streamed = ["statue.gltf", "my data.bin", "skins/a.png"]
        .map(|name| json!(format!("stream/objects/kcds/park/{name}")));
    assert_eq!(files.as_array().unwrap()[1..4], streamed);
    assert_eq!(
        folder.text("park/stream/objects/kcds/park/skins/a.png"),
        "image"
    );
}

#[test]
fn names_in_other_alphabets_stay_distinct() {
    let folder = Folder::imported("Raise");
    let [whip, rope] =
        ["кнут", "трос"].map(|name| folder.run(&format!("export @{name} --animation @a.json")));
    assert!(whip["resource"] == "кнут" && whip["animation"] != rope["animation"]);
}

#[test]
fn leaving_out_the_prop_is_a_warning_that_names_the_previewed_whip() {
    let folder = Folder::imported("Swing");
    let report = folder.run("export @x --animation @a.json");
    let advised = report["warnings"][0]
        .as_str()
        .unwrap()
        .split('\'')
        .nth(1)
        .unwrap();
    assert_eq!(
        whipcord_studio::parse_prop(advised).unwrap(),
        Some(whipcord_studio::default_prop())
    );
    for prop in [advised, "null"] {
        let report = folder.run(&format!("export @x --animation @a.json --prop {prop}"));
        assert!(
            !report["warnings"].to_string().contains("--prop"),
            "{report}"
        );
    }
}

#[test]
fn the_camera_has_all_of_the_lash_in_view() {
    let folder = Folder::imported("Swing");
    for length in [1.0, 4.0] {
        let prop = format!(r#"{{"kind":"whip","length":{length}}}"#);
        folder.run(&format!("lash @a.json --prop {prop} -o @b.json"));
        folder.run(&format!("export @x --animation @b.json --prop {prop}"));
        let script = folder.text("x/client.js");
        let [distance, height] = ["distance: ", "height: "].map(|field| {
            let after = script.split_once(field).unwrap().1;
            after
                .split([',', ' ', '\n'])
                .next()
                .unwrap()
                .parse::<f64>()
                .unwrap()
        });
        // The 3D view looks down by 12°, and sees 45°.
        let (target, (sin, cos)) = (DVec3::Z * height, 12_f64.to_radians().sin_cos());
        let eye = target + DVec3::new(0.0, -cos, sin) * distance;
        let project = proj::opengl::perspective(45_f64.to_radians(), 1.0, 0.1, 600.0)
            * view::look_at_mat4(eye, target, DVec3::Z);
        let prop = whipcord_studio::parse_prop(&prop).unwrap();
        let mut playback = Playback::new(&folder.animation("b.json"), prop, &Skeleton::humanoid());
        let points = (0..400).flat_map(|step| playback.posed(f64::from(step) / 200.0).lash);
        let edge = points
            .map(|point| project.project_point3(point).truncate().abs().max_element())
            .fold(0.0, f64::max);
        assert!((0.5..0.95).contains(&edge), "{length}: {edge}");
    }
}
