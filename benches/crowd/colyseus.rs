//! Installs and runs the peer in `colyseus/`.

use std::process::Command;

use crate::measure::{Crowd, Measured, measure};
use crate::process::Process;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/crowd/colyseus");

/// Gives why not, if it cannot run here.
pub fn run(crowd: Crowd) -> Result<Measured, String> {
    let node_version = output_of("node", &["--version"])?;
    output_of("npm", &["ci", "--omit=dev", "--ignore-scripts"])?;
    println!(
        "  Colyseus {} on Node {}",
        locked_version(),
        node_version.trim()
    );

    let mut server = Process::spawn(&mut node("server.js"));
    let mut clients = node("clients.js");
    clients.arg(server.next_line());
    clients.args([
        crowd.players.to_string(),
        crowd.seconds.to_string(),
        crowd.spread_metres.to_string(),
    ]);
    Ok(measure(&mut server, &mut clients, crowd))
}

fn locked_version() -> String {
    let manifest: serde_json::Value =
        serde_json::from_str(include_str!("colyseus/package.json")).unwrap();
    manifest["dependencies"]["@colyseus/core"]
        .as_str()
        .unwrap()
        .into()
}

fn node(script: &str) -> Command {
    let mut command = Command::new("node");
    command
        .arg(script)
        .current_dir(FOLDER)
        .env("NODE_ENV", "production");
    command
}

fn output_of(program: &str, arguments: &[&str]) -> Result<String, String> {
    match Command::new(program)
        .args(arguments)
        .current_dir(FOLDER)
        .output()
    {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => Err(format!(
            "{program} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )),
        Err(error) => Err(format!("cannot run {program}: {error}")),
    }
}
