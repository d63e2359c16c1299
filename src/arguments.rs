//! The command line.

use std::net::IpAddr;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use glam::DVec2;
use whipcord_protocol::{MAX_SPEED, ranges};

/// A multiplayer game server for JavaScript and Lua resources.
#[derive(Debug, Parser)]
#[command(version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run the built-in showcase with a few players, and show what they see
    Demo,
    /// Run a server
    Serve(Serve),
    /// Join a server as a player without a window
    Join(Join),
    /// Load a server with many wandering players, and report what they got
    Bots(Bots),
    /// Print the script API's reference, as Markdown
    Reference,
    /// Run scripts for the server that started this process
    #[command(hide = true)]
    ScriptProcess { beacon: PathBuf },
}

#[derive(Debug, Args)]
pub struct Serve {
    /// A server folder, or a single resource's folder
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// The address to listen on; 0.0.0.0 lets other machines in [default: 127.0.0.1]
    #[arg(long, value_name = "IP")]
    pub bind: Option<IpAddr>,
    /// The UDP port; 0 picks a free one [default: 7777]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Override a setting of server.json
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// Restart a resource and its dependants when one of its files is saved
    #[arg(long)]
    pub watch: bool,
}

#[derive(Debug, Args)]
pub struct Join {
    /// The server, as HOST:PORT, or HOST for port 7777
    #[arg(value_name = "ADDR")]
    pub address: String,
    /// The player's nickname
    #[arg(long, value_name = "N", default_value = "player")]
    pub name: String,
    /// Leave this long after being ready [default: stay]
    #[arg(long = "for", value_name = "SECONDS", value_parser = |text: &str| number(text, 0.0, 1e9))]
    pub seconds: Option<f64>,
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Frames a second
    #[arg(long, value_name = "HZ", default_value = "10", value_parser = |text: &str| number(text, 0.001, 1000.0))]
    pub rate: f64,
    /// Send a chat line once ready; one that starts with / is a command
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = chat_line)]
    pub say: Vec<String>,
    /// Walk at this velocity, in m/s
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = velocity)]
    pub walk: Option<DVec2>,
    /// What the server's playerConnecting gets as request.joinToken
    #[arg(long, value_name = "TEXT")]
    pub token: Option<String>,
    /// The key that the server must have, as it prints it at its start. It replaces the pinned one
    #[arg(long, value_name = "FINGERPRINT")]
    pub server_key: Option<String>,
}

#[derive(Debug, Args)]
pub struct Bots {
    /// The server, as HOST:PORT, or HOST for port 7777
    #[arg(value_name = "ADDR")]
    pub address: String,
    /// How many players
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    pub count: u16,
    /// How long to measure for, from two seconds after the last has joined
    #[arg(long = "for", value_name = "SECONDS", value_parser = |text: &str| number(text, 0.0, 1e9))]
    pub seconds: f64,
    /// The side of the square that they wander in
    #[arg(long, value_name = "METRES", default_value = "50", value_parser = |text: &str| number(text, 0.0, 200_000.0))]
    pub spread: f64,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

fn setting(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(key, value)| (key.trim().into(), value.into()))
        .ok_or_else(|| "write it as KEY=VALUE, like maxPlayers=64".into())
}

fn number(text: &str, least: f64, most: f64) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number| (least..=most).contains(number))
        .ok_or_else(|| format!("it must be a number from {least} to {most}"))
}

fn velocity(text: &str) -> Result<DVec2, String> {
    let (x, y) = text.split_once(',').ok_or("write it as X,Y, like 1.4,0")?;
    Ok(DVec2::new(number(x, -MAX_SPEED, MAX_SPEED)?, number(y, -MAX_SPEED, MAX_SPEED)?))
}

fn chat_line(text: &str) -> Result<String, String> {
    if text.len() <= ranges::CHAT_BYTES {
        Ok(text.into())
    } else {
        Err(format!("it can have at most {} bytes", ranges::CHAT_BYTES))
    }
}
