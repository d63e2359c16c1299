//! The build script, run as cargo would on machines that differ from this one.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

struct Build(TempDir);

impl Build {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
        rustc
            .args(["--edition=2024", "build.rs", "--out-dir"])
            .arg(dir.path())
            .current_dir(env!("CARGO_MANIFEST_DIR"));
        assert!(rustc.status().unwrap().success());
        Self(dir)
    }

    /// What it tells cargo, with only these folders on the `PATH`.
    fn run(&self, path: impl AsRef<OsStr>) -> String {
        let mut script = Command::new(self.0.path().join("build"));
        script
            .env("OUT_DIR", self.0.path())
            .env("PATH", path)
            .current_dir(env!("CARGO_MANIFEST_DIR"));
        let output = script.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn without_a_working_npm_the_build_warns_and_keeps_the_cause() {
    let (build, programs) = (Build::new(), tempfile::tempdir().unwrap());
    for cause in ["npm was not found", "npm failed"] {
        let said = build.run(programs.path());
        assert!(
            said.lines()
                .any(|line| line.starts_with("cargo::warning=") && line.contains(cause)),
            "{said}"
        );
        assert!(build.read("problem.txt").starts_with(cause));
        assert_eq!(build.read("page.js"), "");
        _ = std::os::unix::fs::symlink("/usr/bin/false", programs.path().join("npm"));
    }
}

#[test]
#[ignore = "needs npm"]
fn once_npm_is_there_the_next_build_has_the_page_and_is_not_run_again() {
    let build = Build::new();
    let runs_again = |said: &str| {
        let mut watched = said
            .lines()
            .filter_map(|line| line.strip_prefix("cargo::rerun-if-changed="));
        watched.any(|path| !Path::new(env!("CARGO_MANIFEST_DIR")).join(path).exists())
    };
    assert!(runs_again(&build.run("/nowhere")));
    let said = build.run(std::env::var_os("PATH").unwrap());
    assert!(!runs_again(&said) && !said.contains("warning"), "{said}");
    assert_eq!(build.read("problem.txt"), "");
    assert!(
        build.read("page.js").contains("Three.js Authors"),
        "its licence goes with it"
    );
}

#[cfg(unix)]
#[test]
#[ignore = "needs npm"]
fn a_release_build_without_the_webassembly_target_warns_and_still_has_the_bridges_page() {
    // The copy has no target/tools/rust, and its rustc knows no target.
    let (build, copy) = (Build::new(), tempfile::tempdir().unwrap());
    let pack =
        "tar -c --exclude node_modules viewer/page bindings/npm/src scripting/web | tar -xC \"$0\"";
    let mut tar = Command::new("sh");
    tar.args(["-c", pack])
        .arg(copy.path())
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    assert!(tar.status().unwrap().success());
    std::os::unix::fs::symlink("/usr/bin/false", copy.path().join("rustc")).unwrap();
    let path = format!(
        "{}:{}",
        copy.path().display(),
        std::env::var("PATH").unwrap()
    );

    let output = Command::new(build.0.path().join("build"))
        .envs([("PROFILE", "release"), ("PATH", &path)])
        .env("OUT_DIR", build.0.path())
        .env_remove("WHIPCORD_KEEP_WASM")
        .current_dir(copy.path().join("viewer"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("scripts/build-web sets it up"));
    assert!(
        build
            .read("wasm-problem.txt")
            .contains("target is not installed")
    );
    assert_eq!(build.read("problem.txt"), "");
}
