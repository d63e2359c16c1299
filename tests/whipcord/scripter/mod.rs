//! The scripter's loop: `new`, `types`, `check`, `test` and `replay`.

mod check;
mod declared_types;
mod documents;
mod modules;
mod own_tests;
mod replay;
mod types;

use std::path::Path;

use crate::support::whipcord;

/// Runs the binary in a folder, and gives its exit code and all that it printed.
pub fn run(dir: &Path, arguments: &[&str]) -> (i32, String) {
    let output = whipcord()
        .current_dir(dir)
        .args(arguments)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[track_caller]
pub fn assert_run(dir: &Path, arguments: &[&str], code: i32, texts: &[&str]) {
    let (got, output) = run(dir, arguments);
    let missing: Vec<_> = texts
        .iter()
        .filter(|text| !output.contains(**text))
        .collect();
    assert!(
        got == code && missing.is_empty(),
        "{arguments:?} gave {got}, without {missing:?}:\n{output}"
    );
}

#[test]
fn a_new_resource_passes_check_and_test_in_each_language_and_nothing_is_overwritten() {
    for flags in [&[][..], &["--ts"], &["--lua"]] {
        let (home, name) = (tempfile::tempdir().unwrap(), "my \"whip\" é");
        assert_run(
            home.path(),
            &[&["new", name], flags].concat(),
            0,
            &["whipcord test"],
        );
        let manifest = std::fs::read_to_string(home.path().join(name).join("package.json"));
        assert!(manifest.unwrap().contains(r#""edition": 2"#));
        assert_run(home.path(), &["check", name], 0, &["0 errors, 0 warnings"]);
        assert_run(
            &home.path().join(name),
            &["test"],
            0,
            &["2 passed, 0 failed"],
        );
        assert!(!home.path().join(name).join("data").exists());
        assert_run(home.path(), &["new", name], 1, &["is not an empty folder"]);
    }
}

#[test]
fn the_template_is_the_ranch_under_a_new_name_however_the_flag_is_placed() {
    let home = tempfile::tempdir().unwrap();
    for (name, arguments) in [
        ("a", &["new", "a", "--template"][..]),
        ("b", &["new", "--template", "b"]),
        ("c", &["new", "--template", "ranch", "c"]),
    ] {
        assert_run(home.path(), arguments, 0, &[&format!("resource {name} ")]);
    }
    assert_run(home.path(), &["check", "a"], 0, &["0 errors, 0 warnings"]);
    assert_run(
        home.path(),
        &["test", "b", "-f", "only the owner"],
        0,
        &["1 passed"],
    );
    assert_run(
        home.path(),
        &["new", "c", "--template"],
        1,
        &["is not an empty folder"],
    );
    assert_run(
        home.path(),
        &["new", "d", "--template", "rnch"],
        2,
        &["the only one is ranch"],
    );
}
