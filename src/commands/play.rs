//! `whipcord play`.

mod local;
mod page;

use std::io::{self, Write};

use clap::Args;
use whipcord_client_sync::ConnectError;
use whipcord_protocol::Hello;
use whipcord_viewer::Player;

pub use self::local::{LocalPlayer, LocalServer, reachable};
pub use self::page::PageArguments;
use super::connect::PlayerArguments;
use super::{interrupt_flag, serve};
use crate::Failure;

#[derive(Debug, Args)]
pub struct Play {
    #[command(flatten)]
    pub player: PlayerArguments,
    #[command(flatten)]
    pub page: PageArguments,
}

pub fn play(arguments: &Play) -> Result<(), Failure> {
    let options = arguments.player.options();
    // Wrong arguments are reported before a page is opened for them.
    let mut hello = Hello::new(&options.nickname);
    hello.join_token.clone_from(&options.join_token);
    hello.password.clone_from(&options.password);
    if let Some(problem) = hello.problem() {
        return Err(Failure::Usage(problem));
    }
    if let Err(ConnectError::Options(problem)) = options.identity() {
        return Err(Failure::Usage(problem));
    }

    let bridge = arguments.page.open_bridge()?;
    let (_signals, interrupted) = interrupt_flag()?;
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
