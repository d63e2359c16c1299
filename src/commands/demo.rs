//! `whipcord demo`.

mod terminal;
mod walkers;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::Args;
use include_dir::{Dir, include_dir};
use whipcord_client_sync::{Client, ConnectOptions, Event};
use whipcord_resources::ServerFolder;
use whipcord_server::Server;

use super::play::{LocalPlayer, LocalServer, PageArguments, print};
use super::{ignore_broken_pipe, serve};
use crate::{Failure, log};

static SHOWCASE: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/showcase/resources");
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

const NAMES: [&str; 3] = ["Ada", "Bo", "Cy"];

const WALKERS: [&str; 6] = ["Dara", "Emil", "Fen", "Gus", "Hana", "Ivo"];
/// The showcase hands the player of this name a whip to crack, in place of an act that loops.
const VISITOR: &str = "You";
const FRAME: Duration = Duration::from_millis(33);
const READY_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Debug, Args)]
pub struct Demo {
    /// Walk among the players in your browser, until Ctrl+C
    #[arg(long)]
    pub open: bool,
    #[command(flatten)]
    pub page: PageArguments,
}

pub fn demo(arguments: &Demo) -> Result<(), Failure> {
    if !arguments.open && (arguments.page.no_open || arguments.page.page_port.is_some()) {
        return Err(Failure::Usage(
            "--no-open and --page-port go with --open".into(),
        ));
    }
    log::start(tracing::Level::WARN);
    let scratch = tempfile::Builder::new()
        .prefix("whipcord-demo-")
        .tempdir()?;
    std::fs::create_dir(scratch.path().join("resources"))?;
    SHOWCASE.extract(scratch.path().join("resources"))?;
    let settings = [("port", "0"), ("name", "Whipcord showcase")]
        .map(|(key, value)| (key.into(), value.into()));
    let (folder, home) = (
        ServerFolder::open(scratch.path(), &settings)?,
        scratch.path().join("home"),
    );
    let runtime = tokio::runtime::Runtime::new()?;
    let _inside = runtime.enter();
    super::on_signals(|| INTERRUPTED.store(true, Relaxed))?;
    let server = Server::bind(folder)?;
    let (address, console) = (server.address(), server.console());
    let open_page = || {
        let local = LocalServer {
            address,
            fingerprint: server.fingerprint(),
            password: None,
            log: None,
        };
        LocalPlayer::open_with(local, &arguments.page, print, |options| {
            (options.nickname, options.home) = (VISITOR.into(), Some(home.clone()))
        })
    };
    let player = arguments.open.then(open_page).transpose()?;
    let serving = runtime.spawn(server.run(serve::launcher()?, false, || {}));
    let shown = join_all(&NAMES, address, &home).and_then(|mut clients| {
        let Some(player) = player else {
            return ignore_broken_pipe(terminal::show(address, &mut clients));
        };
        let others = join_all(&WALKERS, address, &home)?;
        let count = clients.len() + others.len();
        print(&format!(
            "The showcase is running at {address}, with {count} bots to walk among. Ctrl+C ends it."
        ));
        player.start();
        while !INTERRUPTED.load(Relaxed) && !serving.is_finished() {
            walkers::steer(&others);
            clients
                .iter()
                .chain(&others)
                .for_each(|client| _ = client.events());
            std::thread::sleep(FRAME * 3);
        }
        Ok(())
    });
    console.enter("quit");
    runtime.block_on(serving)??;
    shown
}

/// Joins one after another, so that each but the first finds a world that is already moving.
fn join_all(names: &[&str], address: SocketAddr, home: &Path) -> Result<Vec<Client>, Failure> {
    let join = |name: &&str| {
        let mut options = ConnectOptions::new(address.to_string(), *name);
        options.home = Some(home.to_owned());
        let (client, asked) = (Client::connect(&options)?, Instant::now());
        while !client.events().contains(&Event::Ready) {
            if asked.elapsed() > READY_TIMEOUT {
                return Err(Failure::Work(format!("{name} did not become ready")));
            }
            std::thread::sleep(FRAME / 4);
        }
        Ok(client)
    };
    names.iter().map(join).collect()
}
