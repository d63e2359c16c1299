//! A studio project, as the released build left it.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use super::json::{includes, shape};
use super::program::copy_folder;
use super::scenarios::{self, EXPORT, studio};
use super::{fixture, today};

fn copy_of_project() -> TempDir {
    let root = tempfile::tempdir().unwrap();
    copy_folder(&fixture("studio"), root.path());
    root
}

fn text(root: &Path, file: &str) -> String {
    fs::read_to_string(root.join(file)).unwrap()
}

#[test]
fn a_released_animation_gives_the_same_pose_and_is_saved_to_the_same_bytes() {
    let project = copy_of_project();
    let root = project.path();
    let sample = studio(
        &today(),
        root,
        "sample crack.json --prop whip.json --at 0.5",
    );
    let [new, old] =
        [sample, text(root, "sample.json")].map(|json| serde_json::from_str(&json).unwrap());
    assert!(includes(&new, &old), "{new}");
    studio(&today(), root, "patch crack.json --with {} -o saved.json");
    assert_eq!(text(root, "saved.json"), text(root, "crack.json"));
}

#[test]
fn released_rope_keys_are_still_drawn() {
    let project = copy_of_project();
    studio(
        &today(),
        project.path(),
        "render rope_keys.json --size 100 -o sheet.png",
    );
    assert!(
        fs::read(project.path().join("sheet.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
}

#[test]
fn a_released_export_still_runs() {
    let project = copy_of_project();
    let (_server, address) = today().serve(&project.path().join("crack"), &[]);
    let mut client = today().join(&address, &project.path().join("home"), &[]);
    let line = client.find("a lash and a mesh", |line| {
        line.contains(r#""lash":[["#) && line.contains(r#""model":"#)
    });
    let frame: Value = serde_json::from_str(&line).unwrap();
    assert_eq!(frame["players"][0]["physicalProp"]["length"], 1.8);
}

#[test]
fn a_released_export_counts_as_unedited_until_it_is_edited() {
    let project = copy_of_project();
    // Without `--force`, this fails unless each file has the hash that the manifest notes.
    studio(&today(), project.path(), EXPORT);

    let project = copy_of_project();
    fs::write(project.path().join("crack/server.js"), "// mine").unwrap();
    let mut export = crate::support::whipcord();
    let output = export
        .current_dir(&project)
        .arg("studio")
        .args(EXPORT.split(' '))
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("has been edited"),
        "{output:?}"
    );
}

/// The numbers in them may improve, but the fields are the formats. Only a manifest's `edition` is
/// new.
#[test]
fn a_new_project_has_the_same_fields() {
    let project = tempfile::tempdir().unwrap();
    scenarios::design(&today(), project.path());
    for file in [
        "raise.json",
        "crack.json",
        "rope_keys.json",
        "crack/package.json",
    ] {
        let [old, mut new] = [&fixture("studio"), project.path()]
            .map(|root| shape(&serde_json::from_str(&text(root, file)).unwrap()));
        if let Some(settings) = new.get_mut("kcds").and_then(Value::as_object_mut) {
            assert!(settings.shift_remove("edition").is_some());
        }
        assert_eq!(new, old, "{file}");
    }
}
