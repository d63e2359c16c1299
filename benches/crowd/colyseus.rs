//! Installs and runs the peer in `colyseus/`.

use std::process::Command;

use crate::measure::{Crowd, Measured, measure};
use crate::process::Process;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/crowd/colyseus");

/// Gives why not, if it cannot run here.
pub fn run(crowd: Crowd) -> Result<Measured, String> {
    let node = node_22()?;
    let node_version = output_of(&node, &["--version"])?;
    let node = |script: &str| {
        let mut command = Command::new(&node);
        // The clients' bytes are counted on the sockets of the package `ws`.
        command
            .args(["--no-experimental-websocket", script])
            .current_dir(FOLDER)
            .env("NODE_ENV", "production");
        command
    };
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
        crowd.style.into(),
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

/// Colyseus needs Node.js 22. Where the system's is older, conda-forge's is installed.
fn node_22() -> Result<String, String> {
    const PREFIX: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/node");
    if output_of("node", &["-p", "parseInt(process.versions.node) >= 22"])?.trim() == "true" {
        return Ok("node".into());
    }
    let installed = format!("{PREFIX}/bin/node");
    if !std::path::Path::new(&installed).exists() {
        output_of(
            "micromamba",
            &[
                "create",
                "--yes",
                "--prefix",
                PREFIX,
                "--override-channels",
                "--channel",
                "conda-forge",
                "nodejs=22",
            ],
        )?;
    }
    Ok(installed)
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
