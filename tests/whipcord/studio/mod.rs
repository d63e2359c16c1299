//! The studio's commands and its MCP server, and serving what they make.

mod commands;
mod mcp;
mod served;

use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;
use whipcord_retarget::figure::Figure;

use crate::support::whipcord;

/// A scratch folder with the test figure as `figure.glb`.
fn with_figure() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("figure.glb"), Figure::default().glb()).unwrap();
    folder
}

/// Runs `whipcord studio` in a folder, and gives its report.
#[track_caller]
fn studio(dir: &Path, arguments: &[&str]) -> Value {
    let output = whipcord()
        .current_dir(dir)
        .arg("studio")
        .args(arguments)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{arguments:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}
