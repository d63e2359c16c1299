//! `whipcord bots`.

mod bot;
mod paths;
mod steering;
mod summary;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::Value;
use whipcord_client_sync::{MovementStats, Session, Swarm};

use self::bot::Bot;
use self::paths::Paths;
use self::steering::Style;
use self::summary::{Samples, readable, summary, udp_totals};
use super::connect::ServerArguments;
use super::ignore_broken_pipe;
use crate::Failure;
use crate::arguments::number;

const JOINING_POLL: Duration = Duration::from_millis(20);
const JOIN_TIMEOUT: Duration = Duration::from_secs(60);
/// The wait between the last bot's arrival and the measurement, which lets the first snapshots drain.
const SETTLE_TIME: Duration = Duration::from_secs(2);
/// This many bots compare what they would show with the truth, each this often. The time is no multiple of a send.
const JUDGES: usize = 20;
const JUDGING_POLL: Duration = Duration::from_millis(93);

#[derive(Debug, Args)]
pub struct Bots {
    #[command(flatten)]
    pub server: ServerArguments,
    /// How many players
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    pub count: u16,
    /// How long to measure for, from two seconds after the last has joined
    #[arg(long = "for", value_name = "SECONDS", value_parser = |text: &str| number(text, 0.0, 1e9))]
    pub seconds: f64,
    /// The side of the square that they wander in
    #[arg(long, value_name = "METRES", default_value = "50", value_parser = |text: &str| number(text, 0.0, 200_000.0))]
    pub spread: f64,
    /// How they move
    #[arg(long, value_enum, default_value = "steady")]
    pub style: Style,
    /// How many of them keep track of the others. The rest are sent as much, and cost less to run [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub watchers: Option<u16>,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

pub fn bots(arguments: &Bots) -> Result<(), Failure> {
    let (summary, refusal) = tokio::runtime::Runtime::new()?.block_on(run(arguments))?;
    let text = if arguments.json {
        summary.to_string()
    } else {
        readable(&summary, "")
    };
    ignore_broken_pipe(writeln!(io::stdout(), "{}", text.trim_end()))?;
    match refusal {
        Some(reason) if summary["connected"] == 0 => {
            Err(Failure::Work(format!("no bot got in: {reason}")))
        }
        Some(reason) => {
            eprintln!("not every bot stayed: {reason}");
            Ok(())
        }
        None => Ok(()),
    }
}

async fn run(arguments: &Bots) -> Result<(Value, Option<String>), Failure> {
    let options = arguments.server.options("bot");
    let swarm = Swarm::connect(&options, arguments.count.into()).await?;
    let watchers = usize::from(arguments.watchers.unwrap_or(u16::MAX));
    let new = |(index, member)| {
        Bot::new(
            member,
            arguments.style,
            index < watchers,
            index < watchers.min(JUDGES),
        )
    };
    let mut bots: Vec<Bot> = swarm
        .members()
        .iter()
        .cloned()
        .enumerate()
        .map(new)
        .collect();
    let (mut random, mut paths) = (fastrand::Rng::new(), Paths::default());
    let mut steer_all = |bots: &mut [Bot], paths: &mut Paths| {
        for bot in bots {
            bot.steer(arguments.spread / 2.0, swarm.started(), &mut random, paths);
        }
    };
    while bots
        .iter()
        .any(|bot| bot.join_ms.is_none() && bot.closed.is_none())
        && swarm.started().elapsed() < JOIN_TIMEOUT
    {
        tokio::time::sleep(JOINING_POLL).await;
        steer_all(&mut bots, &mut paths);
    }
    eprintln!(
        "all {} bots have joined",
        bots.iter().filter(|bot| bot.join_ms.is_some()).count()
    );

    let (mut samples, mut stats, mut udp, mut seconds) = Default::default();
    for (is_measured, length) in [
        (false, SETTLE_TIME),
        (true, Duration::from_secs_f64(arguments.seconds)),
    ] {
        let (started, before) = (Instant::now(), udp_totals(&bots));
        (samples, stats) = (Samples::default(), MovementStats::default());
        let (mut last_sample, mut last_judging) = (started, started);
        while started.elapsed() < length && bots.iter().any(|bot| bot.closed.is_none()) {
            tokio::time::sleep(JOINING_POLL.min(length.saturating_sub(started.elapsed()))).await;
            steer_all(&mut bots, &mut paths);
            if last_judging.elapsed() >= JUDGING_POLL {
                last_judging += JUDGING_POLL;
                bots.iter()
                    .filter(|bot| bot.is_judge)
                    .for_each(|bot| bot.judge(swarm.started(), &paths, &mut samples));
            }
            if last_sample.elapsed() >= Duration::from_secs(1) || started.elapsed() >= length {
                let since = std::mem::replace(&mut last_sample, Instant::now())
                    .elapsed()
                    .as_secs_f64();
                let watching = bots
                    .iter_mut()
                    .filter(|bot| bot.is_watcher && bot.closed.is_none());
                watching.for_each(|bot| bot.sample(since, &mut samples));
            }
        }
        let watching = bots.iter().filter(|bot| bot.is_watcher);
        watching.for_each(|bot| stats.add(&bot.member.act(Session::take_movement_stats)));
        let after = udp_totals(&bots);
        (udp, seconds) = (
            std::array::from_fn(|index| after[index] - before[index]),
            started.elapsed().as_secs_f64(),
        );
        eprintln!("{}", if is_measured { "measured" } else { "measuring" });
    }
    swarm.leave().await;
    Ok((
        summary(&bots, &samples, &stats, udp, seconds),
        bots.into_iter().find_map(|bot| bot.closed),
    ))
}
