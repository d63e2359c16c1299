use super::{studio, with_figure};
use crate::support::whipcord;

#[test]
fn failed_work_is_exit_1_and_a_wrong_call_exit_2() {
    let folder = with_figure();
    std::fs::write(folder.path().join("hero.fbx"), "").unwrap();
    studio(folder.path(), &["import", "figure.glb", "-o", "a.json"]);
    for (line, code, words) in [
        (
            "import figure.glb --clip Jump",
            1,
            "figure.glb: has no clip named 'Jump'",
        ),
        ("import hero.fbx", 1, "needs Blender"),
        ("check missing.json", 1, "missing.json"),
        (
            "sample a.json --at -1",
            2,
            "--at must be a number from 0 to 3600",
        ),
        ("lash a.json --prop {", 2, "prop: invalid JSON"),
        ("lash a.json --mode fancy", 2, "designed"),
    ] {
        let mut command = whipcord();
        command
            .current_dir(&folder)
            .env("WHIPCORD_BLENDER", folder.path().join("no-blender"));
        let output = command
            .arg("studio")
            .args(line.split(' '))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && said.contains(words) && output.stdout.is_empty(),
            "{line}: {said}"
        );
    }
}

#[cfg(unix)]
#[test]
fn an_fbx_goes_through_the_program_that_stands_for_blender() {
    let folder = with_figure();
    // A script written here could not be run while another test's new process still had it open
    // (ETXTBSY).
    let blender = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/whipcord/studio/fake-blender"
    );
    let name = "it's \"a\" hero.FBX";
    std::fs::rename(folder.path().join("figure.glb"), folder.path().join(name)).unwrap();
    let listed = whipcord()
        .current_dir(&folder)
        .env("WHIPCORD_BLENDER", blender)
        .args(["studio", "import", name, "--list"])
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&listed.stdout).starts_with(r#"{"clips":["Raise","#),
        "{listed:?}"
    );

    std::fs::write(folder.path().join("empty.fbx"), "").unwrap();
    let mut command = whipcord();
    let refused = command
        .current_dir(&folder)
        .env("WHIPCORD_BLENDER", blender)
        .args(["studio", "import", "empty.fbx"])
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&refused.stderr).contains("could not convert it: no data"),
        "{refused:?}"
    );
}
