//! `whipcord demo`.

use std::io::{self, IsTerminal, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use include_dir::{Dir, include_dir};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use whipcord_client_sync::{Client, ConnectOptions, Event};
use whipcord_resources::ServerFolder;
use whipcord_server::Server;

use super::sketch::sketch;
use super::{serve, summary, until_unread};
use crate::{Failure, log};

static SHOWCASE: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/showcase/resources");
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

const NAMES: [&str; 3] = ["Ada", "Bo", "Cy"];
const FRAME: Duration = Duration::from_millis(33);
const READY_TIME: Duration = Duration::from_secs(20);

pub fn demo() -> Result<(), Failure> {
    log::start(tracing::Level::WARN);
    let scratch = tempfile::Builder::new().prefix("whipcord-demo-").tempdir()?;
    std::fs::create_dir(scratch.path().join("resources"))?;
    SHOWCASE.extract(scratch.path().join("resources"))?;
    let folder = ServerFolder::open(scratch.path(), &[("port".into(), "0".into())])?;
    let runtime = tokio::runtime::Runtime::new()?;
    let _inside = runtime.enter();
    super::on_signals(|| INTERRUPTED.store(true, Relaxed))?;
    let server = Server::bind(folder)?;
    let (address, console) = (server.address(), server.console());
    let serving = runtime.spawn(server.run(serve::launcher()?, false, || {}));
    let shown = join_all(address, &scratch.path().join("home"))
        .and_then(|mut clients| until_unread(show(address, &mut clients)));
    console.enter("quit");
    runtime.block_on(serving)??;
    shown
}

/// Joins one after another, so that each but the first finds a world that is already moving.
fn join_all(address: SocketAddr, home: &Path) -> Result<Vec<Client>, Failure> {
    let join = |name: &&str| {
        let mut options = ConnectOptions::new(address.to_string(), *name);
        options.home = Some(home.to_owned());
        let (client, asked) = (Client::connect(&options)?, Instant::now());
        while !client.events().contains(&Event::Ready) {
            if asked.elapsed() > READY_TIME {
                return Err(Failure::Work(format!("{name} did not become ready")));
            }
            std::thread::sleep(FRAME / 4);
        }
        Ok(client)
    };
    NAMES.iter().map(join).collect()
}

fn show(address: SocketAddr, clients: &mut [Client]) -> io::Result<()> {
    let (mut out, is_live) = (io::stdout(), io::stdout().is_terminal());
    writeln!(out, "The showcase is running at {address}, and {} players have joined it over QUIC.", clients.len())?;
    writeln!(out, "This is what {} sees. Each client simulates the ropes for itself.\n", NAMES[0])?;
    let screen = ProgressBar::with_draw_target(None, ProgressDrawTarget::stdout_with_hz(30));
    screen.set_style(ProgressStyle::with_template("{msg}").map_err(io::Error::other)?);
    let (started, length) = (Instant::now(), Duration::from_secs(if is_live { 8 } else { 3 }));
    let (mut effects, mut crack) = (Vec::new(), None);
    while started.elapsed() < length && !INTERRUPTED.load(Relaxed) {
        clients.iter_mut().for_each(|client| _ = client.update());
        let scene = clients[0].scene();
        effects.extend(scene.effects().iter().map(|effect| summary::effect(scene, effect)));
        if !scene.effects().is_empty() {
            crack = Some(sketch(scene));
        }
        screen.set_message(sketch(scene));
        std::thread::sleep(FRAME);
    }
    screen.finish_and_clear();
    let scene = clients[0].scene();
    writeln!(out, "{}\n\n{}", crack.unwrap_or_else(|| sketch(scene)), summary::scene(scene))?;
    effects.iter().rev().take(2).try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out, "\n{}", comparison(clients))?;
    writeln!(out, "\nNext: whipcord serve FOLDER runs your own resources, and whipcord join 127.0.0.1 joins them.")
}

/// Every client's view of the first player, at the same moment.
fn comparison(clients: &mut [Client]) -> String {
    clients.iter_mut().for_each(|client| _ = client.update());
    clients.iter_mut().for_each(|client| _ = client.update());
    let first = clients[0].id();
    let row = |(name, client): (&&str, &Client)| {
        let scene = client.scene();
        let animation = scene.player(first).and_then(|player| player.animation.as_ref());
        vec![
            (*name).to_owned(),
            format!("{} players, {} props", scene.players().len(), scene.props().count()),
            animation.map_or_else(|| "-".into(), |animation| format!("{} at {:.3} s", animation.name, animation.time)),
            format!("{} bytes", client.traffic().bytes_received),
        ]
    };
    whipcord_scripting::table(
        &["client", "sees", &format!("{} plays", NAMES[0]), "received"],
        NAMES.iter().zip(&*clients).map(row).collect(),
    )
}
