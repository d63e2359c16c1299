use std::process::Command;

/// The packages that a program gets by depending on `package` alone.
fn dependency_tree(package: &str) -> Vec<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--offline", "--edges", "normal", "--prefix", "none"])
        .args(["--package", package])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let tree = String::from_utf8(output.stdout).unwrap();
    tree.lines()
        .filter_map(|line| Some(line.split_once(' ')?.0.to_owned()))
        .collect()
}

#[test]
fn the_library_links_nothing_that_is_only_for_a_front_end() {
    let library = dependency_tree("whipcord-studio-edits");
    let front_end = dependency_tree("whipcord-studio");
    for package in ["clap", "rmcp", "tempfile", "tokio", "whipcord-resources"].map(String::from) {
        assert!(
            !library.contains(&package),
            "the library depends on {package}"
        );
        assert!(
            front_end.contains(&package),
            "the search can't find {package}"
        );
    }
}
