//! Today's build against the released one: its files in `fixtures/`, and its running programs.
//!
//! A failure here means that something a user already has would stop working. Fix the code, and
//! leave the fixtures as they are.
#![allow(deprecated, reason = "the released API is what is tested")]

mod json;
mod pipe;
mod program;
mod recordings;
mod running;
mod scenarios;
mod stored;
mod studio;

use std::path::{Path, PathBuf};

use self::program::Program;

fn today() -> Program {
    Program(env!("CARGO_BIN_EXE_whipcord").into())
}

fn released() -> Program {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let binary = target.join("released/whipcord");
    assert!(binary.exists(), "run scripts/build-released first");
    Program(binary)
}

fn fixture(name: &str) -> PathBuf {
    scenarios::path("fixtures").join(name)
}
