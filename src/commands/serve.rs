//! `whipcord serve`.

use std::io;
use std::path::Path;

use whipcord_resources::{OpenError, ServerFolder};
use whipcord_scripting::Launcher;
use whipcord_server::Server;

use super::terminal;
use crate::arguments::Serve;
use crate::{Failure, log};

pub fn serve(arguments: &Serve) -> Result<(), Failure> {
    if arguments.json_logs {
        log::start_json()
    } else {
        log::start(tracing::Level::DEBUG)
    }
    let mut overrides = arguments.set.clone();
    overrides.extend(arguments.bind.map(|ip| ("bind".into(), ip.to_string())));
    overrides.extend(arguments.port.map(|port| ("port".into(), port.to_string())));
    let folder = ServerFolder::open(&arguments.dir, &overrides).map_err(|error| match error {
        OpenError::Override { .. } => Failure::Usage(error.to_string()),
        _ => error.into(),
    })?;
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(async {
        let server = Server::bind(folder)?;
        let (address, console, mut signals) = (server.address(), server.console(), 0);
        super::on_signals(move || {
            signals += 1;
            if signals > 1 {
                terminal::restore();
                std::process::exit(130);
            }
            console.enter("quit");
        })?;
        terminal::read_console(server.console())?;
        tracing::info!("the server's key is {}", server.fingerprint());
        let reach =
            if address.ip().is_loopback() { " (this machine only; to let others in, add --bind 0.0.0.0)" } else { "" };
        Ok(server.run(launcher()?, arguments.watch, || tracing::info!("listening on {address}{reach}")).await?)
    });
    terminal::restore();
    // A fetch that is still waiting for an answer has nobody to give it to.
    runtime.shutdown_background();
    result
}

/// Runs this same program as the script process.
pub fn launcher() -> io::Result<Launcher> {
    // This one still works when an upgrade has replaced the file, and so never pairs two versions.
    let running = Path::new("/proc/self/exe");
    let program = if running.exists() { running.to_owned() } else { std::env::current_exe()? };
    Ok(Launcher { program, arguments: vec!["script-process".into()] })
}
