//! Starts Node.js.

use std::process::Command;

use include_dir::{Dir, include_dir};
use whipcord_resources::{Script, syntax_error};
use whipcord_scripting_values::{Result, ScriptError};

use super::cache::Cached;
use super::process::Launch;
use crate::host::Host;

static ADAPTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/runtimes/node");
const MISSING: &str = "it needs Node.js, and there is no node on the PATH. Install version 20 or later, from nodejs.org or the system's packages";
/// With a smaller heap, in MiB, Node itself doesn't start.
const LEAST_HEAP: usize = 16;

pub(super) fn launch(host: &Host) -> Result<Launch> {
    let mut command = Command::new(which::which("node").map_err(|_| ScriptError::plain(MISSING))?);
    let cached = Cached::of(ADAPTER.files().filter_map(|file| file.contents_utf8()))?;
    let folder = cached.make(|folder| ADAPTER.extract(folder))?;
    let heap = (host.memory_limit() >> 20).max(LEAST_HEAP);
    command.arg(format!("--max-old-space-size={heap}"));
    command
        .args(["--max-semi-space-size=16", "--enable-source-maps"])
        .arg(folder.join("main.js"));
    Ok(Launch {
        command,
        has_doorbell: true,
    })
}

pub(super) fn check(script: &Script) -> Result<()> {
    syntax_error(script).map_or(Ok(()), |problem| {
        let place = [problem.line, problem.column].into_iter().flatten();
        Err(ScriptError {
            trace: vec![place.fold(script.path.clone(), |place, number| {
                format!("{place}:{number}")
            })],
            ..ScriptError::new("SyntaxError", problem.message)
        })
    })
}
