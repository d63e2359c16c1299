//! The command line.

use std::net::IpAddr;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use glam::DVec2;
use whipcord_entities::{MAX_SPEED, ranges};
use whipcord_scripting_boundary::recording::Recorder;

use crate::commands::{
    Bots, Check, Demo, Join, Mcp, New, PageArguments, Play, Replay, Storage, Studio, Test, Types,
};

/// A multiplayer game server for JavaScript, Lua and C# resources.
#[derive(Debug, Parser)]
#[command(version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run the built-in game, a ranch where you herd cattle with a whip
    Demo(Demo),
    /// Run a server
    Serve(Serve),
    /// Join a server as a player without a window
    Join(Join),
    /// Join a server as a player, with a 3D view in the browser
    Play(Play),
    /// Load a server with many wandering players, and report what they got
    Bots(Bots),
    /// Make a resource, or a copy of the ranch, with a test and editor settings
    New(New),
    /// Find the mistakes in servers, resources and animations, with no game
    Check(Check),
    /// Run resources' own tests, in virtual time
    Test(Test),
    /// Write declarations for editors, and JSON Schemas
    Types(Types),
    /// Run a recording again, and report the first difference
    Replay(Replay),
    /// Import, design, check, draw and export animations
    Studio(Studio),
    /// Offer the studio to an AI agent, over standard input and output
    Mcp(Mcp),
    /// Work on resources' stored data
    Storage(Storage),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the script API's reference, as Markdown
    Reference,
    /// Run scripts for the server that started this process
    #[command(hide = true)]
    ScriptProcess { heartbeat: PathBuf },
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
    /// Let players join from a browser, and print the link
    #[arg(long)]
    pub web: bool,
    /// Join it too, with a 3D view in the browser
    #[arg(long)]
    pub open: bool,
    #[command(flatten)]
    pub page: PageArguments,
    /// Record all that enters the scripts in a new file, for replay
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// End the recording before it grows past this size
    #[arg(long, value_name = "MIB", requires = "record", default_value_t = Recorder::DEFAULT_LIMIT_MIB, value_parser = clap::value_parser!(u32).range(1..))]
    pub record_limit: u32,
    /// Write the log as one JSON object a line
    #[arg(long)]
    pub json_logs: bool,
}

fn setting(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(key, value)| (key.trim().into(), value.into()))
        .ok_or_else(|| "write it as KEY=VALUE, like maxPlayers=64".into())
}

pub fn number(text: &str, least: f64, most: f64) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number| (least..=most).contains(number))
        .ok_or_else(|| format!("it must be a number from {least} to {most}"))
}

pub fn velocity(text: &str) -> Result<DVec2, String> {
    let (x, y) = text.split_once(',').ok_or("write it as X,Y, like 1.4,0")?;
    Ok(DVec2::new(
        number(x, -MAX_SPEED, MAX_SPEED)?,
        number(y, -MAX_SPEED, MAX_SPEED)?,
    ))
}

pub fn chat_line(text: &str) -> Result<String, String> {
    if text.len() <= ranges::CHAT_BYTES {
        Ok(text.into())
    } else {
        Err(format!("it can have at most {} bytes", ranges::CHAT_BYTES))
    }
}
