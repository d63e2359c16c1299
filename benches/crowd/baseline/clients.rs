//! The baseline's clients, each with a socket of its own. They report as `whipcord bots --json` does.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use quinn::{ClientConfig, Endpoint};
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::flow::{Flow, SEND_INTERVAL};

const SETTLING_TIME: Duration = Duration::from_secs(2);
/// The server's memory is read while everyone is still there.
const LINGERING_TIME: Duration = Duration::from_millis(500);

static DATAGRAMS: AtomicUsize = AtomicUsize::new(0);
static BYTES: AtomicUsize = AtomicUsize::new(0);

pub async fn run(server: SocketAddr, certificate: &Path, flow: Flow, players: u32, seconds: f64) {
    allow_many_sockets();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(std::fs::read(certificate).unwrap().into()).unwrap();
    let config = ClientConfig::with_root_certificates(Arc::new(roots)).unwrap();

    let mut clients = JoinSet::new();
    for _ in 0..players {
        let endpoint = Endpoint::client((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let connection = endpoint.connect_with(config.clone(), server, "localhost").unwrap().await.unwrap();
        // Real clients are not in step.
        let first_send = Instant::now() + SEND_INTERVAL.mul_f64(fastrand::f64());
        clients.spawn(flow.exchange(connection, first_send, |bytes| {
            DATAGRAMS.fetch_add(1, Relaxed);
            BYTES.fetch_add(bytes, Relaxed);
        }));
    }
    sleep(SETTLING_TIME).await;

    eprintln!("measuring");
    let started = Instant::now();
    DATAGRAMS.store(0, Relaxed);
    BYTES.store(0, Relaxed);
    sleep(Duration::from_secs_f64(seconds)).await;
    let (datagrams, bytes) = (DATAGRAMS.load(Relaxed) as f64, BYTES.load(Relaxed) as f64);
    let client_seconds = f64::from(players) * started.elapsed().as_secs_f64();
    eprintln!("measured");

    let summary = json!({
        "connected": players,
        "dropped": std::iter::from_fn(|| clients.try_join_next()).count(),
        "datagramsPerClientPerSecond": datagrams / client_seconds,
        "datagramBytesMean": bytes / datagrams,
    });
    sleep(LINGERING_TIME).await;
    println!("{summary}");
}

/// The usual soft limit of 1024 open files is too tight for a thousand clients.
fn allow_many_sockets() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let maximum = getrlimit(Resource::Nofile).maximum;
        _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    }
}
