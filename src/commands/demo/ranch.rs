//! The ranch without a browser: a map of a few seconds of bots herding.

use std::io::{self, IsTerminal, Write};
use std::net::SocketAddr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use whipcord_client_sync::{Client, Scene};
use whipcord_entities::presentation::Content;

use super::herder::{GATE, Herder};
use super::{FRAME, INTERRUPTED, live_text};

/// A column is 1 m wide and a row is 2.5 m deep, which looks about right in a terminal.
const COLUMNS: usize = 37;
const ROWS: usize = 18;
const ROW_METRES: f64 = 2.5;
/// The y of the top row.
const NORTH: f64 = 28.0;

pub fn show(address: SocketAddr, clients: Vec<Client>) -> io::Result<()> {
    let mut out = io::stdout();
    writeln!(
        out,
        "The ranch is running at {address}, and {} bots have joined it over QUIC.\n\
         They (@) drive the cattle (o) north, through the gate in the fence (=).\n",
        clients.len()
    )?;
    let mut herders: Vec<_> = (clients.into_iter().zip(0..))
        .map(|(client, rank)| Herder::new(client, rank))
        .collect();
    let length = Duration::from_secs(if out.is_terminal() { 15 } else { 5 });
    let (screen, started) = (live_text()?, Instant::now());
    while started.elapsed() < length && !INTERRUPTED.load(Relaxed) {
        herders.iter_mut().for_each(|herder| herder.play(0));
        screen.set_message(map(herders[0].client.scene()));
        std::thread::sleep(FRAME);
    }
    screen.finish_and_clear();
    writeln!(
        out,
        "{}\n\nNext: whipcord demo --open lets you play, --bind 0.0.0.0 gives you a link for friends, and whipcord new DIR --template gives you the game to change.",
        map(herders[0].client.scene())
    )
}

fn map(scene: &Scene) -> String {
    let row_of = |y: f64| ((NORTH - y) / ROW_METRES).clamp(0.0, ROWS as f64 - 1.0) as usize;
    let mut rows = [[' '; COLUMNS]; ROWS];
    rows[row_of(GATE.y)].fill('=');
    rows[row_of(GATE.y)][COLUMNS / 2 - 2..=COLUMNS / 2 + 2].fill(' ');
    for (characters, mark) in [(scene.npcs(), 'o'), (scene.players(), '@')] {
        for at in characters.iter().map(|character| character.stance.position) {
            let column = (at.x + COLUMNS as f64 / 2.0).clamp(0.0, COLUMNS as f64 - 1.0);
            rows[row_of(at.y)][column as usize] = mark;
        }
    }
    let labels = scene
        .widgets()
        .filter_map(|(_, widget)| match &widget.content {
            Content::Bar(bar) => Some(format!("{} of {} in the pen", bar.value, bar.max)),
            _ => None,
        });
    let lines = rows.map(|row| format!("|{}|", String::from_iter(row)));
    lines
        .into_iter()
        .chain(labels)
        .collect::<Vec<_>>()
        .join("\n")
}
