//! What a 200 MB download does to the server's memory and to the downloading client's play. It
//! reads `/proc`, so it needs Linux.
//!
//! One client walks. Another samples the age of the walker's newest movement every millisecond,
//! first undisturbed and then while it downloads: over plain loopback, and through a relay that
//! acts as a slower network.

#[path = "../tests/whipcord/support.rs"]
mod support;

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::net::UdpSocket;
use std::thread::sleep;
use std::time::{Duration, Instant};

use glam::DVec2;
use support::{Served, eventually, resident_bytes};
use whipcord_client_sync::{Client, Event};

const FILE_MB: usize = 200;
const QUIET_TIME: Duration = Duration::from_secs(3);
/// A slow link is measured for this long, not to the end of the file.
const LONGEST_DOWNLOAD: Duration = Duration::from_secs(20);
/// Memory counts as level if it grows by less than this share of the file.
const LEVEL_SHARE: f64 = 0.05;

/// A network with a bottleneck on the way to the client. It drops packets that would wait there for
/// too long.
#[derive(Clone, Copy)]
struct SimulatedNetwork {
    megabits: f64,
    one_way: Duration,
    longest_wait: Duration,
}

fn main() {
    let slow = |megabits| SimulatedNetwork {
        megabits,
        one_way: Duration::from_millis(20),
        longest_wait: Duration::from_millis(200),
    };
    measure("loopback", None, 5);
    measure(
        "100 Mbit/s, 40 ms round trip, 200 ms queue",
        Some(slow(100.0)),
        1,
    );
    measure(
        "20 Mbit/s, 40 ms round trip, 200 ms queue",
        Some(slow(20.0)),
        1,
    );
}

fn measure(title: &str, network: Option<SimulatedNetwork>, rounds: u64) {
    let mut served = Served::files(&[("resources/big/stream/file.bin", "")], &[]);
    let walker = served.client("Walker");
    let mut options = served.options("Downloader");
    if let Some(network) = network {
        options.address = relay(network, &served.address);
    }
    let client = Client::connect(&options).unwrap();
    eventually("ready", || {
        client.events().contains(&Event::Ready).then_some(())
    });
    let (walker_id, interval_ms) = (
        walker.id(),
        client.with_replica(|seen| 1e3 / f64::from(seen.welcome().send_rate)),
    );
    let age_ms = || {
        let sent = client.with_replica(|replica| replica.newest_movement(walker_id).unwrap().time);
        // The walker's clock stamped it, and no download disturbs that clock.
        (walker.server_time() - sent) * 1e3
    };

    let (mut quiet, mut busy, mut speeds, mut peaks) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let memory_before = resident_bytes(served.pid());
    for round in 0..rounds {
        // To and fro, to stay in view.
        walker.walk(DVec2::X * if round % 2 == 0 { 1.0 } else { -1.0 });
        write_noise(&served, round);
        sleep(Duration::from_secs(1));
        let started = Instant::now();
        while started.elapsed() < QUIET_TIME {
            quiet.push(age_ms());
            sleep(Duration::from_millis(1));
        }

        served.enter("restart big");
        let (mut began, mut done_bytes, mut is_over, mut peak) = (None, 0, false, 0);
        while !is_over && began.is_none_or(|began: Instant| began.elapsed() < LONGEST_DOWNLOAD) {
            for event in client.events() {
                match event {
                    Event::Download(progress) => {
                        began.get_or_insert_with(Instant::now);
                        (done_bytes, is_over) = (progress.done_bytes, progress.files_left == 0);
                    }
                    Event::Closed(reason) | Event::FilesMissing(reason) => panic!("{reason}"),
                    _ => {}
                }
            }
            busy.extend(began.map(|_| age_ms()));
            peak = peak.max(resident_bytes(served.pid()));
            sleep(Duration::from_millis(1));
        }
        speeds.push(done_bytes as f64 / 1e6 / began.unwrap().elapsed().as_secs_f64());
        peaks.push(peak as f64 / 1e6);
    }

    let verdict = |is_met| if is_met { "met" } else { "MISSED" };
    let before = memory_before as f64 / 1e6;
    let is_level = peaks
        .iter()
        .all(|peak| peak - before < FILE_MB as f64 * LEVEL_SHARE);
    println!("{title}\n  speed in each round: {speeds:.1?} MB/s");
    println!(
        "  server memory: {before:.1} MB before, peaks of {peaks:.1?} MB; level: {}",
        verdict(is_level)
    );
    println!("  update age in ms, which may rise by {interval_ms:.0}:");
    for (name, share) in [("median", 0.5), ("99th percentile", 0.99), ("worst", 1.0)] {
        let (quiet, busy) = (quantile(&mut quiet, share), quantile(&mut busy, share));
        let (rise, verdict) = (busy - quiet, verdict(busy - quiet <= interval_ms));
        println!(
            "    {name:16}{quiet:6.1} undisturbed, {busy:6.1} downloading, {rise:+6.1}: {verdict}"
        );
    }
}

fn write_noise(served: &Served, seed: u64) {
    let mut file = File::create(served.root.join("resources/big/stream/file.bin")).unwrap();
    let (mut random, mut megabyte) = (fastrand::Rng::with_seed(seed), vec![0; 1_000_000]);
    for _ in 0..FILE_MB {
        random.fill(&mut megabyte);
        file.write_all(&megabyte).unwrap();
    }
    file.sync_all().unwrap();
}

fn quantile(samples: &mut [f64], share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share) as usize]
}

/// Relays one client to the server until it has been silent for a while. Returns the address for
/// the client.
fn relay(network: SimulatedNetwork, server: &str) -> String {
    let (front, back) = (
        UdpSocket::bind("127.0.0.1:0").unwrap(),
        UdpSocket::bind("127.0.0.1:0").unwrap(),
    );
    back.connect(server).unwrap();
    front
        .set_nonblocking(true)
        .and(back.set_nonblocking(true))
        .unwrap();
    let address = front.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let (mut up, mut down, mut packet) = (VecDeque::new(), VecDeque::new(), [0; 2048]);
        let (mut client, mut heard_at, mut free_at) = (None, Instant::now(), Instant::now());
        while heard_at.elapsed() < Duration::from_secs(6) {
            let now = Instant::now();
            while let Ok((size, from)) = front.recv_from(&mut packet) {
                (client, heard_at) = (Some(from), now);
                up.push_back((now + network.one_way, packet[..size].to_vec()));
            }
            while let Ok(size) = back.recv(&mut packet) {
                if free_at < now + network.longest_wait {
                    free_at = free_at.max(now)
                        + Duration::from_secs_f64(size as f64 * 8e-6 / network.megabits);
                    down.push_back((free_at + network.one_way, packet[..size].to_vec()));
                }
            }
            while let Some((_, bytes)) = up.pop_front_if(|(due, _)| *due <= now) {
                back.send(&bytes).ok();
            }
            while let (Some((_, bytes)), Some(client)) =
                (down.pop_front_if(|(due, _)| *due <= now), client)
            {
                front.send_to(&bytes, client).ok();
            }
            sleep(Duration::from_micros(200));
        }
    });
    address
}
