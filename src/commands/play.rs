//! `whipcord play`.

mod local;
mod page;

use std::io::{self, Write};

use clap::Args;
use whipcord_client_sync::ConnectOptions;
use whipcord_protocol::Hello;
use whipcord_viewer::Player;

pub use self::local::{LocalPlayer, LocalServer};
pub use self::page::PageArguments;
use super::{interruption, serve};
use crate::Failure;

#[derive(Debug, Args)]
pub struct Play {
    /// The server, as HOST:PORT, or HOST for port 7777
    #[arg(value_name = "ADDR")]
    pub address: String,
    /// The player's nickname
    #[arg(long, value_name = "N", default_value = "player")]
    pub name: String,
    /// The server's password, if it has one
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    pub password: Option<String>,
    /// What the server's playerConnecting gets as request.joinToken
    #[arg(long, value_name = "TEXT")]
    pub token: Option<String>,
    /// The key that the server must have, as it prints it at its start. It replaces the pinned one
    #[arg(long, value_name = "FINGERPRINT")]
    pub server_key: Option<String>,
    #[command(flatten)]
    pub page: PageArguments,
}

pub fn play(arguments: &Play) -> Result<(), Failure> {
    let mut hello = Hello::new(&arguments.name);
    (hello.join_token, hello.password) = (arguments.token.clone(), arguments.password.clone());
    hello
        .problem()
        .map_or(Ok(()), |problem| Err(Failure::Usage(problem)))?;
    let mut options = ConnectOptions::new(&arguments.address, &arguments.name);
    (options.join_token, options.password) = (hello.join_token, hello.password);
    options.server_key.clone_from(&arguments.server_key);

    let bridge = arguments.page.open_bridge()?;
    let (_signals, interrupted) = interruption()?;
    arguments.page.announce(bridge.url(), print);
    let on_log = Box::new(|line: &_| print(&format!("{line}")));
    let player = Player {
        options,
        launcher: serve::launcher()?,
        server_errors: None,
        on_log,
    };
    let ending = player.run(bridge, &interrupted, |ending| {
        print(&format!("closed: {}", ending.reason))
    });
    if ending.is_success {
        Ok(())
    } else {
        Err(Failure::Work(ending.reason))
    }
}

/// A line that nobody reads any more is no reason to stop playing.
pub fn print(line: &str) {
    _ = writeln!(io::stdout(), "{line}");
}
