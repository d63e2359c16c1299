//! The server's side of joining from a browser. Other addresses are played by 127.x.y.z, which needs
//! Linux.
#![cfg(target_os = "linux")]

mod admission;
mod bad_input;
mod commands;
mod deployed;
mod downloads;
mod http;
mod https;
mod pebble;
mod player;
mod playing;
mod wire;

use self::wire::Via;
use crate::support::Served;

const BOTH: [Via; 2] = [Via::WebSocket, Via::WebTransport];
/// Prints who has joined, and from where.
const GREETER: (&str, &str) = (
    "resources/r/server.lua",
    "kcds.core.Events.on('playerConnect', function(p) print(p.nickname .. ' is ' .. p.identity) end)",
);

/// A server with `web` on, and these further `KEY=VALUE` settings.
fn serve(files: &[(&str, &str)], settings: &[&str]) -> Served {
    let settings = ["web=true"].iter().chain(settings);
    let arguments: Vec<_> = settings.flat_map(|setting| ["--set", setting]).collect();
    Served::files(files, &arguments)
}
