//! One way to measure all three servers. Their clients print `measuring` and `measured`, and then a
//! summary.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::process::Process;
use crate::support;

#[derive(Clone, Copy)]
pub struct Crowd {
    pub players: u32,
    /// The side of the square in which they wander.
    pub spread_metres: f64,
    pub seconds: u32,
    /// As `whipcord bots --style` names it.
    pub style: &'static str,
}

pub trait Server {
    fn cpu_seconds(&self) -> f64;
    fn memory_bytes(&self) -> u64;
    /// Called as the measurement begins, and as it ends.
    fn mark(&mut self) {}
}

impl Server for Process {
    fn cpu_seconds(&self) -> f64 {
        support::cpu_seconds(self.pid())
    }

    fn memory_bytes(&self) -> u64 {
        support::proportional_bytes(self.pid())
    }
}

pub struct Measured {
    pub crowd: Crowd,
    pub cores: f64,
    /// The proportional set size before anyone joined.
    pub empty_mib: f64,
    /// The same at the end of the measurement.
    pub full_mib: f64,
    summary: Value,
}

impl Measured {
    /// A number from the clients' summary, such as `joinMs/p99`. One that is missing is NaN, which
    /// meets no target.
    pub fn figure(&self, path: &str) -> f64 {
        self.summary
            .pointer(&format!("/{path}"))
            .and_then(Value::as_f64)
            .unwrap_or(f64::NAN)
    }

    pub fn kilobytes_per_client_second(&self) -> f64 {
        self.figure("bytesPerClientPerSecond") / 1000.0
    }
}

pub fn measure(server: &mut impl Server, clients: &mut Command, crowd: Crowd) -> Measured {
    let mebibytes = |bytes: u64| bytes as f64 / f64::from(1 << 20);
    let empty_mib = mebibytes(server.memory_bytes());
    let clients = Process::spawn(clients);

    clients.await_stage("measuring", support::PATIENCE);
    server.mark();
    let (cpu_before, started) = (server.cpu_seconds(), Instant::now());
    // The clients leave as soon as they have been measured.
    std::thread::sleep(Duration::from_secs_f64(f64::from(crowd.seconds) - 0.5));
    let full_mib = mebibytes(server.memory_bytes());
    clients.await_stage("measured", Duration::ZERO);
    let cores = (server.cpu_seconds() - cpu_before) / started.elapsed().as_secs_f64();
    server.mark();

    Measured {
        crowd,
        cores,
        empty_mib,
        full_mib,
        summary: serde_json::from_str(&clients.next_line()).unwrap(),
    }
}
