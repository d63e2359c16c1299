//! Makes the fixtures. `scripts/make-fixtures` builds this program inside the released commit, so
//! that the released libraries encode the wire samples.
//!
//! Its arguments are the released binary, an empty folder to work in, and the repository.
#![allow(deprecated, reason = "the released API is what is pinned")]

mod program;
#[path = "../../../protocol/tests/protocol/released/samples.rs"]
mod samples;
mod scenarios;

use std::fs;
use std::path::{Path, PathBuf};

use whipcord_resources::sealed::FileId;

use crate::program::{Program, copy_folder};

fn main() {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [binary, scratch, repository] = arguments.try_into().expect("three arguments");
    let program = Program(binary);
    let fixtures = repository.join("tests/whipcord/released/fixtures");

    let mut wire = String::new();
    for (name, bytes) in samples::encodings() {
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        wire += &format!("{name} {hex}\n");
    }
    fs::write(
        repository.join("protocol/tests/protocol/released/wire.txt"),
        wire,
    )
    .unwrap();

    let request = FileId::new(&[1; 32], "yard", &[2; 32]).to_request();
    fs::write(fixtures.join("file-request.bin"), request).unwrap();

    let recordings = empty(&fixtures.join("recordings"));
    for name in scenarios::RECORDED {
        let recording = scenarios::record(&program, name, &empty(&scratch.join(name)));
        fs::copy(recording, recordings.join(format!("{name}.rec"))).unwrap();
    }

    let stored = empty(&scratch.join("stored"));
    let fingerprints = scenarios::store(&program, &stored);
    fs::write(
        fixtures.join("fingerprints.json"),
        format!("{fingerprints:#}\n"),
    )
    .unwrap();
    for folder in ["data", "home"] {
        copy_folder(&stored.join(folder), &empty(&fixtures.join(folder)));
    }
    let banned_home = empty(&fixtures.join("banned-home"));
    fs::copy(
        stored.join("banned-home/client.key"),
        banned_home.join("client.key"),
    )
    .unwrap();

    let project = empty(&scratch.join("studio"));
    scenarios::design(&program, &project);
    copy_folder(&project, &empty(&fixtures.join("studio")));
}

/// Makes `folder` an empty folder, and returns it.
fn empty(folder: &Path) -> PathBuf {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
    fs::create_dir_all(folder).unwrap();
    folder.into()
}
