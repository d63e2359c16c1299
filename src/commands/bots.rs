//! `whipcord bots`.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use clap::Args;
use glam::DVec2;
use serde_json::{Value, json};
use whipcord_client_sync::{Event, Member, MovementStats, Session, Swarm};
use whipcord_entities::Id;
use whipcord_motion::WALK_SPEED;

use super::connect::ServerArguments;
use super::ignore_broken_pipe;
use crate::Failure;
use crate::arguments::number;

const JOINING_POLL: Duration = Duration::from_millis(10);
const JOIN_TIMEOUT: Duration = Duration::from_secs(60);
/// The wait between the last bot's arrival and the measurement, which lets the first snapshots drain.
const SETTLE_TIME: Duration = Duration::from_secs(2);
const STEERING_POLL: Duration = Duration::from_millis(250);
/// The chance that a bot turns each time it is steered. That makes about one turn in five seconds.
const TURN_CHANCE: f64 = 0.05;
const NEAREST: usize = 20;

struct Bot {
    member: Member,
    join_ms: Option<f64>,
    closed: Option<String>,
    /// The players nearest to it at the last sample, each with its count of updates at that time.
    nearest: Vec<(Id, u64)>,
}

/// What is summed over the bots while they are measured.
#[derive(Default)]
struct Samples {
    count: u64,
    visible: u64,
    nearest_updates: u64,
    nearest_seconds: f64,
}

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
    let new = |member: &Member| Bot {
        member: member.clone(),
        join_ms: None,
        closed: None,
        nearest: Vec::new(),
    };
    let (mut bots, mut random): (Vec<Bot>, _) = (
        swarm.members().iter().map(new).collect(),
        fastrand::Rng::new(),
    );
    let mut steer_all = |bots: &mut [Bot], turn_chance| {
        bots.iter_mut().for_each(|bot| {
            bot.steer(
                arguments.spread / 2.0,
                turn_chance,
                swarm.started(),
                &mut random,
            )
        })
    };
    while bots
        .iter()
        .any(|bot| bot.join_ms.is_none() && bot.closed.is_none())
        && swarm.started().elapsed() < JOIN_TIMEOUT
    {
        tokio::time::sleep(JOINING_POLL).await;
        steer_all(&mut bots, 0.0);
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
        let mut last_sample = started;
        while started.elapsed() < length && bots.iter().any(|bot| bot.closed.is_none()) {
            tokio::time::sleep(STEERING_POLL.min(length.saturating_sub(started.elapsed()))).await;
            steer_all(&mut bots, TURN_CHANCE);
            if last_sample.elapsed() >= Duration::from_secs(1) || started.elapsed() >= length {
                let since = std::mem::replace(&mut last_sample, Instant::now())
                    .elapsed()
                    .as_secs_f64();
                bots.iter_mut()
                    .filter(|bot| bot.closed.is_none())
                    .for_each(|bot| bot.sample(since, &mut samples));
            }
        }
        bots.iter()
            .for_each(|bot| stats.add(&bot.member.act(Session::take_movement_stats)));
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

impl Bot {
    /// Moves the bot to a random place in the square when it is first placed, and then makes it wander inside the
    /// square.
    fn steer(&mut self, half: f64, turn_chance: f64, started: Instant, random: &mut fastrand::Rng) {
        self.member.act(|session, now| {
            let mut own = session.movement(now);
            let mut turns = random.f64() < turn_chance;
            for event in session.take_events() {
                match event {
                    Event::Ready => self.join_ms = Some(started.elapsed().as_secs_f64() * 1000.0),
                    Event::Closed(reason) => self.closed = Some(reason),
                    Event::Placed { .. } if self.join_ms.is_none() => {
                        own.position = ((DVec2::new(random.f64(), random.f64()) * 2.0 - 1.0)
                            * half)
                            .extend(0.0);
                        turns = session.set_movement(now, own);
                    }
                    _ => {}
                }
            }
            // The bot reports its files as loaded only after it has moved, so that the crowd never gathers at the spawn
            // point.
            if session
                .replica()
                .is_some_and(|replica| replica.movers().next().is_some())
                && session.take_files_wanted()
            {
                session.files_loaded();
            }
            let (at, mut velocity) = (own.position.truncate(), own.velocity.truncate());
            if turns {
                velocity = DVec2::from_angle(random.f64() * std::f64::consts::TAU) * WALK_SPEED;
            }
            // It bounces off the square's sides, which keeps the crowd even.
            let leaving = (at + velocity * 2.0 * STEERING_POLL.as_secs_f64())
                .abs()
                .cmpgt(DVec2::splat(half));
            velocity = DVec2::select(leaving, -velocity.abs() * at.signum(), velocity);
            if velocity != own.velocity.truncate() {
                session.walk(now, velocity);
            }
        });
    }

    /// Counts the players that the bot sees, and how often the nearest were updated in the last `seconds`.
    fn sample(&mut self, seconds: f64, samples: &mut Samples) {
        self.member.act(|session, now| {
            let (at, Some(replica)) = (session.movement(now).position, session.replica()) else {
                return;
            };
            for (updates, before) in self
                .nearest
                .iter()
                .filter_map(|&(id, before)| Some((replica.updates(id)?, before)))
            {
                samples.nearest_updates += updates.saturating_sub(before);
                samples.nearest_seconds += seconds;
            }
            let others = replica
                .movers()
                .filter(|(_, entity)| !entity.is_npc())
                .map(|(id, _)| id)
                .filter(|&id| id != replica.welcome().id);
            let seen = |id: Id| {
                Some((
                    replica.newest_movement(id)?.position.distance_squared(at),
                    id,
                    replica.updates(id)?,
                ))
            };
            let mut others: Vec<_> = others.filter_map(seen).collect();
            (samples.count, samples.visible) =
                (samples.count + 1, samples.visible + others.len() as u64);
            if others.len() > NEAREST {
                others.select_nth_unstable_by(NEAREST, |a, b| a.0.total_cmp(&b.0));
            }
            self.nearest = others
                .into_iter()
                .take(NEAREST)
                .map(|(_, id, updates)| (id, updates))
                .collect();
        });
    }
}

/// Datagrams and bytes received, then datagrams and bytes sent.
fn udp_totals(bots: &[Bot]) -> [u64; 4] {
    bots.iter()
        .map(|bot| bot.member.udp())
        .fold([0; 4], |[a, b, c, d], [received, sent]| {
            [a + received.0, b + received.1, c + sent.0, d + sent.1]
        })
}

fn summary(
    bots: &[Bot],
    samples: &Samples,
    stats: &MovementStats,
    udp: [u64; 4],
    seconds: f64,
) -> Value {
    let mut joins: Vec<f64> = bots.iter().filter_map(|bot| bot.join_ms).collect();
    joins.sort_by(f64::total_cmp);
    let join_ms = |share: f64| {
        joins
            .get((joins.len().saturating_sub(1) as f64 * share).round() as usize)
            .map_or(0.0, |ms| ms.round())
    };
    let ratio = |over: u64, under: f64| {
        if under > 0.0 {
            (over as f64 / under * 100.0).round() / 100.0
        } else {
            0.0
        }
    };
    let client_seconds = joins.len() as f64 * seconds;
    json!({
        "connected": joins.len(),
        "refused": bots.len() - joins.len(),
        "dropped": bots.iter().filter(|bot| bot.join_ms.is_some() && bot.closed.is_some()).count(),
        "joinMs": { "p50": join_ms(0.5), "p99": join_ms(0.99) },
        "updateAgeMs": { "p50": stats.age_ms(0.5), "p99": stats.age_ms(0.99), "max": stats.age_ms(1.0) },
        "stalestMs": (stats.longest_gap * 1000.0).round(),
        "visibleMean": ratio(samples.visible, samples.count as f64),
        "updatesPerClientPerSecond": ratio(stats.updates, client_seconds),
        "nearestUpdatesPerSecond": ratio(samples.nearest_updates, samples.nearest_seconds),
        "bytesPerUpdate": ratio(stats.bytes, stats.updates as f64),
        "bytesPerClientPerSecond": ratio(udp[1], client_seconds),
        "datagramsPerClientPerSecond": ratio(udp[0], client_seconds),
        "datagramBytesMean": ratio(udp[1], udp[0] as f64),
        "sentDatagramsPerClientPerSecond": ratio(udp[2], client_seconds),
        "sentDatagramBytesMean": ratio(udp[3], udp[2] as f64),
    })
}

fn readable(value: &Value, name: &str) -> String {
    match value.as_object() {
        Some(fields) => fields
            .iter()
            .map(|(field, value)| readable(value, format!("{name} {field}").trim()))
            .collect(),
        None => format!("{name:32} {value}\n"),
    }
}
