//! `whipcord serve`.

use std::io;
use std::path::Path;
use std::sync::Arc;

use whipcord_resources::{OpenError, ServerFolder};
use whipcord_scripting_boundary::Launcher;
use whipcord_scripting_boundary::recording::Recorder;
use whipcord_server::Server;

use super::links::{self, Links};
use super::play::{LocalPlayer, LocalServer};
use super::terminal;
use crate::arguments::Serve;
use crate::{Failure, log, log_output, log_tap};

pub fn serve(arguments: &Serve) -> Result<(), Failure> {
    if arguments.json_logs {
        log::start_json()
    } else {
        log::start(tracing::Level::DEBUG)
    }
    // `--no-open` and `--page-port` only make sense with a page, so they imply `--open`.
    let opens = arguments.open || arguments.page.no_open || arguments.page.page_port.is_some();
    let mut overrides = arguments.set.clone();
    overrides.extend(arguments.bind.map(|ip| ("bind".into(), ip.to_string())));
    overrides.extend(arguments.port.map(|port| ("port".into(), port.to_string())));
    if arguments.web {
        links::built_in_page()?;
        overrides.push(("web".into(), "true".into()));
    }
    let folder = ServerFolder::open(&arguments.dir, &overrides).map_err(|error| match error {
        OpenError::Override { .. } => Failure::Usage(error.to_string()),
        _ => error.into(),
    })?;
    #[cfg(unix)]
    raise_open_file_limit();
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(async {
        let password = folder.settings.password.clone();
        let mut server = Server::bind(folder)?;
        let links = Links::set_up(&mut server);

        let local = LocalServer {
            address: server.address(),
            fingerprint: server.fingerprint(),
            password,
            log: opens.then(log_tap::lines),
        };
        let open = || LocalPlayer::open(local, &arguments.page, |line| tracing::info!("{line}"));
        let mut player = opens.then(open).transpose()?;
        let launcher = Launcher {
            recorder: arguments
                .record
                .as_deref()
                .map(|path| recorder(path, arguments.record_limit))
                .transpose()?,
            ..launcher()?
        };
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
        let reach = if address.ip().is_loopback() {
            " (this machine only; to let others in, add --bind 0.0.0.0)"
        } else {
            ""
        };
        let on_started = || {
            tracing::info!("listening on {address}{reach}");
            if let Some(links) = &links {
                links.announce(|line| tracing::info!("{line}"), !arguments.json_logs);
            }
            if let Some(player) = &mut player {
                player.start();
            }
        };
        Ok(server.run(launcher, arguments.watch, on_started).await?)
    });
    // The runtime is still there, so a second signal can end this wait.
    log_output::flush();
    terminal::restore();
    // Don't wait for fetches that are under way, because no script is left to get their answers.
    runtime.shutdown_background();
    result
}

/// The soft limit is often 1024, for the sake of programs that use `select`.
#[cfg(unix)]
fn raise_open_file_limit() {
    use rustix::process::{Resource, getrlimit, setrlimit};
    /// macOS has no hard limit, but refuses a soft one above this.
    const OPEN_MAX: u64 = 10_240;

    let mut limit = getrlimit(Resource::Nofile);
    let most = limit.maximum.unwrap_or(OPEN_MAX);
    limit.current = limit.current.map(|current| current.max(most));
    // The server also works within the limit that it was given.
    _ = setrlimit(Resource::Nofile, limit);
}

fn recorder(path: &Path, limit_mib: u32) -> Result<Arc<Recorder>, Failure> {
    Recorder::with_limit(path, limit_mib)
        .map(Arc::new)
        .map_err(|error| {
            let advice = if error.kind() == io::ErrorKind::AlreadyExists {
                "; a recording never overwrites, so choose another name"
            } else {
                ""
            };
            Failure::Work(format!(
                "can't record to {}: {error}{advice}",
                path.display()
            ))
        })
}

/// Runs this same program as the script process.
pub fn launcher() -> io::Result<Launcher> {
    // This path still leads to the running program after an upgrade has replaced its file, so the server and its script
    // process always have the same version.
    let running = Path::new("/proc/self/exe");
    let program = if running.exists() {
        running.to_owned()
    } else {
        std::env::current_exe()?
    };
    Ok(Launcher::new(program, vec!["script-process".into()]))
}
