//! Every script in the README and the docs runs.
//!
//! A block is a resource's server script by itself. One whose fence names a file, as in
//! `js shop/client.js`, is that file among the others of its page.

use std::path::Path;

use super::{assert_run, run};
use crate::support::scratch_server;

fn files_of(page: &str) -> Vec<(String, String)> {
    let file = |(index, block): (usize, &str)| {
        let (fence, source) = block.split_once('\n')?;
        let path = match fence.split_once(' ') {
            Some((_, path)) => path.to_owned(),
            None if matches!(fence, "js" | "lua") => format!("block{index}/server.{fence}"),
            None => return (assert!(!matches!(fence, "javascript" | "ts")), None).1,
        };
        Some((format!("resources/{path}"), source.to_owned()))
    };
    page.split("```")
        .enumerate()
        .skip(1)
        .step_by(2)
        .filter_map(file)
        .collect()
}

#[test]
fn every_script_passes_its_check_and_every_test_passes() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = root
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let mut count = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let mut files = files_of(&text);
        // The built-in shapes are solid only there, as such a page says.
        if text.contains("Prop.spawn('shape:") {
            assert!(text.contains("[edition 2]"), "in {}", page.display());
            files.push(("server.json".into(), r#"{ "edition": 2 }"#.into()));
        }
        let folder = scratch_server(&files).unwrap();
        for resource in folder
            .path()
            .join("resources")
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap())
        {
            assert_eq!(
                run(&resource.path(), &["check"]).1,
                "0 errors, 0 warnings\n",
                "in {}",
                page.display()
            );
            count += 1;
        }
        if files.iter().any(|(path, _)| path.contains(".test.")) {
            assert_run(folder.path(), &["test"], 0, &[" passed, 0 failed"]);
        }
    }
    assert!(count >= 10, "only {count} were found");
}
