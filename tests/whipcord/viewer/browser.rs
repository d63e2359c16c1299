//! Runs the scenarios in `viewer/page/browser`, which need `npm ci` in `viewer/page` first.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use crate::support::{Served, scratch_server};

/// A browser that draws in software takes every core.
pub static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// Passes each line that the scenario wants entered to `enter`.
pub fn scenario(name: &str, argument: &str, home: &Path, mut enter: impl FnMut(&str)) {
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let mut node = Command::new("node")
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/viewer/page"))
        .args(["browser/run.js", name, argument])
        .env("WHIPCORD", env!("CARGO_BIN_EXE_whipcord"))
        .env("WHIPCORD_HOME", home)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(node.stdout.take().unwrap())
        .lines()
        .map_while(Result::ok);
    lines.for_each(|line| line.strip_prefix("enter ").into_iter().for_each(&mut enter));
    assert!(node.wait().unwrap().success(), "the scenario {name} failed");
}

/// The scenario gets the server's address, and its console.
pub fn scenario_at(served: &mut Served, name: &str) {
    let (address, home) = (served.address.clone(), served.home.path().to_owned());
    scenario(name, &address, &home, |line| served.enter(line));
}

/// The scenario gets a server's folder with these files.
pub fn scenario_in(files: &[(&str, &str)], name: &str) {
    let (folder, home) = (scratch_server(files).unwrap(), tempfile::tempdir().unwrap());
    scenario(name, folder.path().to_str().unwrap(), home.path(), |_| {});
}

/// Puts the first player at the origin, and the others before them to the left. `/kick REASON`
/// kicks oneself.
pub const STAGE: (&str, &str) = (
    "resources/stage/server.js",
    "const { Events } = kcds.core;
    let count = 0;
    Events.on('playerSpawning', (player) => player.spawn(count++ ? { x: -2.5, y: 2, z: 0 } : { x: 0, y: 0, z: 0 }, { z: 0 }));
    Events.on('playerConnect', () => console.log('someone came'));
    Events.on('playerCommand', (player, command, words) => player.kick(words.join(' ')));",
);
