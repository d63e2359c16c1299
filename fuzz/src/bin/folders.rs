//! Whatever a manifest, the settings, the catalog or a skeleton holds, it loads or gives a
//! printable problem, and clients are offered nothing that they must not have.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use tempfile::TempDir;
use whipcord_fuzz::{FILES, assert_printable};
use whipcord_resources::ServerFolder;

static ROOT: LazyLock<TempDir> = LazyLock::new(|| {
    let root = tempfile::tempdir().unwrap();
    for file in [
        "a/server.js",
        "a/client.lua",
        "a/stream/whip.glb",
        "a/data/save.json",
        "a/.env",
        "b/server.lua",
    ] {
        let path = root.path().join("resources").join(file);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(path, ""))
            .unwrap();
    }
    for name in ["a", "b"] {
        fs::write(
            root.path().join(format!("resources/{name}/package.json")),
            format!(r#"{{"name":"{name}"}}"#),
        )
        .unwrap();
    }
    root
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&which, content)) = input.split_first() else {
        return;
    };
    let (root, file) = (ROOT.path(), FILES[usize::from(which) % FILES.len()]);
    fs::write(root.join(file), content).unwrap();
    let overrides =
        Vec::from_iter((file == "skeleton.json").then(|| ("skeleton".into(), file.into())));
    match ServerFolder::open(root, &overrides) {
        Err(error) => error.to_string().lines().for_each(assert_printable),
        Ok(folder) => {
            whipcord_server::read_skeleton(&folder)
                .err()
                .into_iter()
                .for_each(|error| assert_printable(&error.to_string()));
            let scan = folder.load();
            scan.problems
                .iter()
                .for_each(|problem| assert_printable(&problem.to_string()));
            for offered in scan
                .resources
                .iter()
                .flat_map(|resource| &resource.client_files)
            {
                assert!(
                    ["client.lua", "stream/whip.glb", "server.js"].contains(&offered.path.as_str()),
                    "{offered:?}"
                );
            }
        }
    }
    if file != FILES[0] {
        fs::remove_file(root.join(file)).unwrap();
    } else {
        fs::write(root.join(file), r#"{"name":"a"}"#).unwrap();
    }
});
