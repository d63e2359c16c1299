//! A server under steady churn: bots join and leave, and resources restart. Its memory must stay
//! level, and nobody may be dropped. It needs Linux.
//!
//! `cargo bench --workspace --bench soak -- [MINUTES [BOTS]]`, by default 20 minutes and 200 bots.

#[path = "../../tests/whipcord/support.rs"]
mod support;

use std::collections::VecDeque;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use glam::DVec2;
use whipcord_client_sync::{Event, Member, Swarm};
use whipcord_protocol::ToServer;

use self::support::{Served, resident_bytes};

const GROUP: usize = 10;
/// The oldest group leaves and a new one joins this often.
const TURNOVER: Duration = Duration::from_secs(3);
/// A resource restarts at every this many turnovers.
const RESTART_EVERY: u64 = 4;
const SQUARE_METRES: f64 = 500.0;
/// How much more the last quarter's median may be than the second's. The first quarter is for
/// warming up.
const LEVEL: f64 = 1.05;

#[derive(Debug, Default)]
struct Counts {
    joined: u64,
    left: u64,
    restarts: u64,
    /// Events that the scripts have answered.
    answers: u64,
    /// Why each was dropped or refused.
    dropped: Vec<String>,
}

fn steer(bot: &Member, counts: &mut Counts) {
    bot.act(|session, now| {
        for event in session.take_events() {
            match event {
                Event::Ready => counts.joined += 1,
                Event::Script { .. } => counts.answers += 1,
                Event::Closed(reason) => counts.dropped.push(reason),
                Event::Placed { .. } => {
                    let mut own = session.movement(now);
                    own.position = ((DVec2::new(fastrand::f64(), fastrand::f64()) - 0.5)
                        * SQUARE_METRES)
                        .extend(0.0);
                    session.set_movement(now, own);
                }
                _ => {}
            }
        }
        session.take_files_wanted().then(|| session.files_loaded());
        if session.is_ready() && fastrand::u8(..20) == 0 {
            session.walk(
                now,
                DVec2::from_angle(fastrand::f64() * 7.0) * f64::from(fastrand::u8(..4)),
            );
            _ = session.send_message(ToServer::Event("hello".into(), "[1,2,3]".into()));
        }
    });
}

/// Gives the counts, and the MiB of the server and of its script process at each turnover.
async fn churn(served: &mut Served, length: Duration, bots: usize) -> (Counts, Vec<[f64; 2]>) {
    let (mut groups, mut counts, mut memory) =
        (VecDeque::<Swarm>::new(), Counts::default(), Vec::new());
    let (started, script_pid) = (
        Instant::now(),
        served.script_pid().expect("a script process"),
    );
    while started.elapsed() < length {
        while groups.len() * GROUP < bots {
            match Swarm::connect(&served.options("bot"), GROUP).await {
                Ok(group) => groups.push_back(group),
                Err(error) => {
                    counts.dropped.push(error.to_string());
                    break;
                }
            }
        }
        let turn = Instant::now();
        while turn.elapsed() < TURNOVER {
            tokio::time::sleep(Duration::from_millis(250)).await;
            groups
                .iter()
                .flat_map(Swarm::members)
                .for_each(|bot| steer(bot, &mut counts));
        }
        memory.push(
            [served.pid(), script_pid].map(|pid| resident_bytes(pid) as f64 / f64::from(1 << 20)),
        );
        let turns = memory.len() as u64;
        if turns.is_multiple_of(RESTART_EVERY) {
            served.enter(if counts.restarts.is_multiple_of(2) {
                "restart js"
            } else {
                "restart lua"
            });
            counts.restarts += 1;
        }
        if turns.is_multiple_of(20) {
            println!(
                "{:5.0} s: {:.1?} MiB, {counts:?}",
                started.elapsed().as_secs_f64(),
                memory[memory.len() - 1]
            );
        }
        if let Some(oldest) = groups.pop_front() {
            counts.left += GROUP as u64;
            tokio::spawn(oldest.leave());
        }
    }
    println!("ran for {:.0} s", started.elapsed().as_secs_f64());
    (counts, memory)
}

fn median(samples: &[[f64; 2]]) -> f64 {
    let mut totals: Vec<f64> = samples.iter().map(|both| both.iter().sum()).collect();
    totals.sort_by(f64::total_cmp);
    totals[totals.len() / 2]
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<f64>().ok());
    let (minutes, bots) = (
        numbers.next().unwrap_or(20.0).max(0.5),
        numbers.next().unwrap_or(200.0) as usize,
    );
    let files = [
        ("resources/js/server.js", include_str!("resource.js")),
        ("resources/lua/server.lua", include_str!("resource.lua")),
    ];
    // The soak is about memory, so a busy machine shouldn't make a script look like a runaway.
    let mut served = Served::files(
        &files,
        &[
            "--set",
            &format!("maxPlayers={}", 2 * bots),
            "--set",
            "scriptTimeLimit=60",
        ],
    );
    let (counts, memory) = churn(&mut served, Duration::from_secs_f64(minutes * 60.0), bots).await;

    let quarters: Vec<f64> = (0..4)
        .map(|n| median(&memory[memory.len() * n / 4..memory.len() * (n + 1) / 4]))
        .collect();
    let (errors, restarted) = (served.count("ERROR"), served.count("stopped "));
    println!(
        "{counts:?}\n{errors} errors and {restarted} stops in the log\nmedian MiB by quarter: {quarters:.1?}"
    );
    served
        .log
        .iter()
        .filter(|line| line.contains("ERROR"))
        .take(5)
        .for_each(|line| println!("{line}"));
    let has_worked = counts.joined >= counts.left
        && counts.answers > 0
        && restarted as u64 + 1 >= counts.restarts;
    let has_passed = has_worked
        && errors == 0
        && counts.dropped.is_empty()
        && quarters[3] <= quarters[1] * LEVEL;
    println!(
        "{}",
        if has_passed {
            "passed: level memory, and nobody dropped"
        } else {
            "FAILED"
        }
    );
    ExitCode::from(u8::from(!has_passed))
}
