//! Direct datagrams, and the sockets that share the port.

use std::net::UdpSocket;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use glam::DVec2;
use whipcord_client_sync::Client;

use super::{EMPTY, assert_playing, serve};
use crate::support::{eventually, whipcord};

#[derive(Default)]
struct Firewall {
    /// Whether it drops the server's packets that are not QUIC.
    is_strict: AtomicBool,
    /// How many of those it has passed.
    passed: AtomicUsize,
}

/// Passes one client's packets on until the firewall is dropped.
fn behind_firewall(server: &str) -> (String, Arc<Firewall>) {
    let [inner, outer] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    [&inner, &outer]
        .iter()
        .for_each(|socket| socket.set_nonblocking(true).unwrap());
    outer.connect(server).unwrap();
    let (address, firewall) = (
        inner.local_addr().unwrap().to_string(),
        Arc::<Firewall>::default(),
    );
    let rules = Arc::downgrade(&firewall);
    std::thread::spawn(move || {
        let (mut packet, mut client) = ([0; 2000], None);
        while let Some(rules) = rules.upgrade() {
            while let Ok((size, from)) = inner.recv_from(&mut packet) {
                client = Some(from);
                _ = outer.send(&packet[..size]);
            }
            while let (Ok(size), Some(client)) = (outer.recv(&mut packet), client) {
                let is_quic = packet[0] & 0x40 != 0;
                if is_quic || !rules.is_strict.load(Relaxed) {
                    rules.passed.fetch_add((!is_quic).into(), Relaxed);
                    _ = inner.send_to(&packet[..size], client);
                }
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    });
    (address, firewall)
}

/// Waits until `watcher` has had this many more updates of `walker`.
fn await_updates(watcher: &Client, walker: &Client, count: u64) {
    let id = walker.id();
    let updates = || watcher.with_replica(|replica| replica.updates(id));
    let before = eventually("the walker", updates);
    eventually("updates", || updates().filter(|now| *now >= before + count));
}

#[test]
fn movement_goes_over_quic_while_direct_packets_are_blocked_and_directly_again_afterwards() {
    let served = serve(&EMPTY, &[]);
    let (mut options, (address, firewall)) =
        (served.options("a"), behind_firewall(&served.address));
    options.address = address;
    let (client, other) = (Client::connect(&options).unwrap(), served.client("b"));
    [&client, &other]
        .iter()
        .for_each(|walker| walker.walk(DVec2::X));
    let await_direct = || {
        let before = firewall.passed.load(Relaxed);
        eventually("direct packets", || {
            (firewall.passed.load(Relaxed) > before + 20).then_some(())
        });
    };
    await_direct();

    firewall.is_strict.store(true, Relaxed);
    await_updates(&client, &other, 40);
    await_updates(&other, &client, 10);
    firewall.is_strict.store(false, Relaxed);
    await_direct();
    assert_playing(&client);
}

#[test]
fn four_sockets_share_the_port_and_serve_every_client_and_another_server_is_still_refused() {
    let served = serve(&EMPTY, &["sockets=4"]);
    let port: u16 = served.address.rsplit(':').next().unwrap().parse().unwrap();
    let (table, local) = (
        std::fs::read_to_string("/proc/net/udp").unwrap(),
        format!("0100007F:{port:04X}"),
    );
    assert_eq!(
        table
            .lines()
            .filter(|line| line.split_whitespace().nth(1) == Some(&local))
            .count(),
        4
    );

    // The kernel picks a socket by the client's port. That 30 clients miss one of the four has a chance of 1 in 1400.
    let clients: Vec<_> = (0..30)
        .map(|index| served.client(&format!("p{index}")))
        .collect();
    clients.iter().for_each(|client| client.walk(DVec2::X));
    for (index, client) in clients.iter().enumerate() {
        await_updates(client, &clients[(index + 1) % clients.len()], 2);
    }

    let second = whipcord()
        .arg("serve")
        .arg(&served.root)
        .args(["--port", &port.to_string(), "--set", "sockets=4"])
        .output()
        .unwrap();
    assert!(
        !second.status.success() && String::from_utf8_lossy(&second.stderr).contains("in use"),
        "{second:?}"
    );
}
