//! The showcase without a browser: a few seconds of what one client sees.

use std::io::{self, IsTerminal, Write};
use std::net::SocketAddr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use whipcord_client_sync::Client;

use super::{FRAME, INTERRUPTED, NAMES, live_text};
use crate::commands::sketch::sketch;
use crate::commands::summary;

pub fn show(address: SocketAddr, clients: &mut [Client]) -> io::Result<()> {
    let (mut out, is_live) = (io::stdout(), io::stdout().is_terminal());
    writeln!(
        out,
        "The showcase is running at {address}, and {} players have joined it over QUIC.",
        clients.len()
    )?;
    writeln!(
        out,
        "This is what {} sees. Each client simulates the ropes for itself.\n",
        NAMES[0]
    )?;
    let screen = live_text()?;
    let (started, length) = (
        Instant::now(),
        Duration::from_secs(if is_live { 8 } else { 3 }),
    );
    let (mut effects, mut crack) = (Vec::new(), None);
    while started.elapsed() < length && !INTERRUPTED.load(Relaxed) {
        clients.iter_mut().for_each(|client| _ = client.update());
        let scene = clients[0].scene();
        effects.extend(
            scene
                .effects()
                .iter()
                .map(|effect| summary::effect(scene, effect)),
        );
        if !scene.effects().is_empty() {
            crack = Some(sketch(scene));
        }
        screen.set_message(sketch(scene));
        std::thread::sleep(FRAME);
    }
    screen.finish_and_clear();
    let scene = clients[0].scene();
    writeln!(
        out,
        "{}\n\n{}",
        crack.unwrap_or_else(|| sketch(scene)),
        summary::scene(scene)
    )?;
    effects
        .iter()
        .rev()
        .take(2)
        .try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out, "\n{}", comparison(clients))?;
    writeln!(
        out,
        "\nNext: whipcord demo --showcase --open shows it in 3D, --bind 0.0.0.0 gives you a link for friends, and whipcord serve FOLDER runs your own resources."
    )
}

/// Every client's view of the first player, at the same moment.
fn comparison(clients: &mut [Client]) -> String {
    clients.iter_mut().for_each(|client| _ = client.update());
    clients.iter_mut().for_each(|client| _ = client.update());
    let first = clients[0].id();
    let row = |(name, client): (&&str, &Client)| {
        let scene = client.scene();
        let animation = scene
            .player(first)
            .and_then(|player| player.animation.as_ref());
        vec![
            (*name).to_owned(),
            format!(
                "{} players, {} props",
                scene.players().len(),
                scene.props().count()
            ),
            animation.map_or_else(
                || "-".into(),
                |animation| format!("{} at {:.3} s", animation.name, animation.time),
            ),
            format!("{} bytes", client.traffic().bytes_received),
        ]
    };
    whipcord_scripting_boundary::table(
        &["client", "sees", &format!("{} plays", NAMES[0]), "received"],
        NAMES.iter().zip(&*clients).map(row).collect(),
    )
}
