//! The baseline's clients. They report as `whipcord bots --json` does.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use quinn::{ClientConfig, Connection, Endpoint};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::flow::{Flow, SEND_INTERVAL};

/// As with the bots.
const CLIENTS_A_SOCKET: u32 = 16;
const SETTLING_TIME: Duration = Duration::from_secs(2);
/// The server's memory is read while everyone is still there.
const LINGERING_TIME: Duration = Duration::from_millis(500);

pub async fn run(server: SocketAddr, certificate: &Path, flow: Flow, players: u32, seconds: f64) {
    let mut roots = rustls::RootCertStore::empty();
    roots
        .add(std::fs::read(certificate).unwrap().into())
        .unwrap();
    let config = ClientConfig::with_root_certificates(Arc::new(roots)).unwrap();

    let mut connections = Vec::new();
    let bind = |_| Endpoint::client((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let endpoints: Vec<_> = (0..players.div_ceil(CLIENTS_A_SOCKET)).map(bind).collect();
    for endpoint in endpoints.iter().cycle().take(players as usize) {
        let connection = endpoint
            .connect_with(config.clone(), server, "localhost")
            .unwrap()
            .await
            .unwrap();
        // Real clients are not in step.
        let first_send = Instant::now() + SEND_INTERVAL.mul_f64(fastrand::f64());
        tokio::spawn(flow.exchange(connection.clone(), first_send));
        connections.push(connection);
    }
    sleep(SETTLING_TIME).await;

    eprintln!("measuring");
    let (started, before) = (Instant::now(), udp_totals(&connections));
    sleep(Duration::from_secs_f64(seconds)).await;
    let after = udp_totals(&connections);
    let [datagrams, bytes, sent_datagrams, sent_bytes] =
        std::array::from_fn(|at| (after[at] - before[at]) as f64);
    let client_seconds = f64::from(players) * started.elapsed().as_secs_f64();
    eprintln!("measured");

    let summary = json!({
        "connected": players,
        "dropped": connections.iter().filter_map(Connection::close_reason).count(),
        "datagramsPerClientPerSecond": datagrams / client_seconds,
        "datagramBytesMean": bytes / datagrams,
        "sentDatagramsPerClientPerSecond": sent_datagrams / client_seconds,
        "sentDatagramBytesMean": sent_bytes / sent_datagrams,
    });
    sleep(LINGERING_TIME).await;
    println!("{summary}");
}

/// Datagrams and bytes received, then datagrams and bytes sent.
fn udp_totals(connections: &[Connection]) -> [u64; 4] {
    connections
        .iter()
        .map(Connection::stats)
        .fold([0; 4], |totals, stats| {
            let counts = [
                stats.udp_rx.datagrams,
                stats.udp_rx.bytes,
                stats.udp_tx.datagrams,
                stats.udp_tx.bytes,
            ];
            std::array::from_fn(|at| totals[at] + counts[at])
        })
}
