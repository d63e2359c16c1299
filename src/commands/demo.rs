//! `whipcord demo`.

mod herder;
mod ranch;
mod showcase;
mod walkers;

use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::Args;
use include_dir::{Dir, include_dir};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use whipcord_client_sync::{Client, ConnectOptions, Event};
use whipcord_resources::ServerFolder;
use whipcord_server::Server;

use super::links::{self, Links};
use super::play::{LocalPlayer, LocalServer, PageArguments, print, reachable};
use super::scaffold::RANCH;
use super::{ignore_broken_pipe, serve};
use crate::{Failure, log, log_output};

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
    /// Run the showcase of whips, ropes and characters, not the ranch
    #[arg(long)]
    pub showcase: bool,
    /// Play in your browser, until Ctrl+C
    #[arg(long)]
    pub open: bool,
    #[command(flatten)]
    pub page: PageArguments,
    /// Keep running on this address until Ctrl+C; 0.0.0.0 lets friends join from a link
    #[arg(long, value_name = "IP")]
    pub bind: Option<IpAddr>,
    /// Keep running on this UDP and TCP port until Ctrl+C [default: a free one]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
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
    let (files, folder, server_json) = if arguments.showcase {
        let server_json = include_str!("../../examples/showcase/server.json");
        (&SHOWCASE, "resources", server_json)
    } else {
        let server_json = include_str!("../../examples/ranch/server.json");
        (&RANCH, "resources/ranch", server_json)
    };
    std::fs::create_dir_all(scratch.path().join(folder))?;
    files.extract(scratch.path().join(folder))?;
    std::fs::write(scratch.path().join("server.json"), server_json)?;
    let keeps_running = arguments.open || arguments.bind.is_some() || arguments.port.is_some();
    // A demo that ends by itself doesn't need the page enough to warn that the build lacks it.
    let has_link = keeps_running || links::built_in_page().is_ok();
    let mut settings = vec![
        ("port".into(), arguments.port.unwrap_or(0).to_string()),
        ("web".into(), has_link.to_string()),
    ];
    settings.extend(arguments.bind.map(|ip| ("bind".into(), ip.to_string())));
    let (folder, home) = (
        ServerFolder::open(scratch.path(), &settings)?,
        scratch.path().join("home"),
    );
    let runtime = tokio::runtime::Runtime::new()?;
    let _inside = runtime.enter();
    super::on_signals(|| INTERRUPTED.store(true, Relaxed))?;
    let mut server = Server::bind(folder)?;
    let links = Links::set_up(&mut server);
    let (address, console) = (reachable(server.address()), server.console());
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
    // People who come to play the ranch have it to themselves.
    let has_bots = arguments.showcase || !keeps_running;
    let bots = |names| if has_bots { names } else { &[][..] };
    let shown = join_all(bots(&NAMES), address, &home).and_then(|mut clients| {
        let mut player = player;
        if !keeps_running {
            if let Some(links) = &links {
                links.announce(
                    |line| print(&format!("For a few seconds, you can {line}")),
                    false,
                );
            }
            return ignore_broken_pipe(if arguments.showcase {
 showcase::show(address, &mut clients)
 } else {
 ranch::show(address, clients)
 });
        }
        let others = join_all(bots(&WALKERS), address, &home)?;
        let count = clients.len() + others.len();
        print(&if arguments.showcase {
            format!("The showcase is running at {address}, with {count} bots to walk among. Ctrl+C ends it.")
        } else {
            format!("The ranch is running at {address}, for one to eight herders. Ctrl+C ends it.")
        });
        if let Some(links) = &links {
            // These lines go through the log's queue, to keep their place after its warning and the QR code.
            let say = |line: &str| _ = log_output::Output.write(format!("{line}\n").as_bytes());
            links.announce(say, true);
            log_output::flush();
        }
        if let Some(player) = &mut player {
            player.start();
        }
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

/// Text that is redrawn in place in a terminal, and not shown anywhere else.
fn live_text() -> std::io::Result<ProgressBar> {
    let screen = ProgressBar::with_draw_target(None, ProgressDrawTarget::stdout_with_hz(30));
    screen.set_style(ProgressStyle::with_template("{msg}").map_err(std::io::Error::other)?);
    Ok(screen)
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
