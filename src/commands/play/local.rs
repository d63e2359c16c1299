//! A player and its page beside a server in the same process.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use whipcord_client_sync::ConnectOptions;
use whipcord_client_sync::scripts::LogLine;
use whipcord_viewer::{Player, RunOptions};

use super::PageArguments;
use crate::Failure;
use crate::commands::serve;

/// A server in this process.
pub struct LocalServer {
    /// Where it listens, which may be every interface.
    pub address: SocketAddr,
    pub fingerprint: String,
    pub password: Option<String>,
    /// Its log, for the inspector.
    pub log: Option<Receiver<LogLine>>,
}

/// Dropping it stops the player, and tells the page why.
pub struct LocalPlayer {
    start: Option<Sender<()>>,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl LocalPlayer {
    /// Opens the page's port. Every line for the user goes to `say`.
    pub fn open(server: LocalServer, page: &PageArguments, say: fn(&str)) -> Result<Self, Failure> {
        Self::open_with(server, page, say, |_| {})
    }

    /// Like [`open`](Self::open), but `adjust` can change the player's options first.
    pub fn open_with(
        server: LocalServer,
        page: &PageArguments,
        say: fn(&str),
        adjust: impl FnOnce(&mut ConnectOptions),
    ) -> Result<Self, Failure> {
        let mut options = ConnectOptions::new(reachable(server.address).to_string(), "player");
        (options.server_key, options.password) = (Some(server.fingerprint), server.password);
        adjust(&mut options);
        let on_log = Box::new(move |line: &_| say(&format!("client: {line}")));
        let player = Player {
            options,
            launcher: serve::launcher()?,
            server_errors: None,
            on_log,
        };
        let mut run_options = RunOptions::default();
        (run_options.can_rejoin, run_options.server_log) = (true, server.log);
        let (page, bridge) = (*page, page.open_bridge()?);
        let ((start, started), stop) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
        let stopped = stop.clone();
        let thread = std::thread::Builder::new()
            .name("player".into())
            .spawn(move || {
                if started.recv().is_ok() {
                    page.announce(bridge.url(), say);
                    player.run_with(bridge, &stopped, &run_options, |ending| {
                        say(&format!("the page's player has left: {}", ending.reason))
                    });
                }
            })?;
        Ok(Self {
            start: Some(start),
            stop,
            thread: Some(thread),
        })
    }

    /// Announces the page and joins. Call it once the server's resources have started.
    pub fn start(&self) {
        if let Some(start) = &self.start {
            _ = start.send(());
        }
    }
}

impl Drop for LocalPlayer {
    fn drop(&mut self) {
        self.start = None;
        self.stop.store(true, Relaxed);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The address at which this machine reaches a socket that listens at `address`.
pub fn reachable(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(ip) if ip.is_unspecified() => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    address
}
