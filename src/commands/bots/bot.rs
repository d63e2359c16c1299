//! One bot: its joining, its walk, and what it sees.

use std::time::Instant;

use fastrand::Rng;
use glam::DVec2;
use whipcord_client_sync::{Event, Member};
use whipcord_entities::Id;

use super::paths::Paths;
use super::steering::{Steering, Style};
use super::summary::Samples;

const NEAREST: usize = 20;

pub(super) struct Bot {
    pub(super) member: Member,
    pub(super) join_ms: Option<f64>,
    pub(super) closed: Option<String>,
    pub(super) is_watcher: bool,
    /// Whether it also compares what it would show with the truth.
    pub(super) is_judge: bool,
    steering: Steering,
    /// When it was last steered, and its velocity and heading since.
    steered: Option<(f64, (DVec2, f64))>,
    /// The players nearest to it at the last sample, each with its count of updates at that time.
    nearest: Vec<(Id, u64)>,
}

impl Bot {
    pub(super) fn new(member: Member, style: Style, is_watcher: bool, is_judge: bool) -> Self {
        Self {
            member,
            join_ms: None,
            closed: None,
            is_watcher,
            is_judge,
            steering: Steering::new(style),
            steered: None,
            nearest: Vec::new(),
        }
    }

    /// Moves the bot to a random place in the square when it is first placed, and makes it wander there once it is ready.
    pub(super) fn steer(
        &mut self,
        half: f64,
        started: Instant,
        random: &mut Rng,
        paths: &mut Paths,
    ) {
        let since = self
            .steered
            .map(|(at, _)| started.elapsed().as_secs_f64() - at);
        if since.is_some_and(|since| since < self.steering.poll_seconds()) {
            return;
        }
        self.member.act(|session, now| {
            let (mut own, time) = (session.movement(now), started.elapsed().as_secs_f64());
            for event in session.take_events() {
                match event {
                    Event::Ready => self.join_ms = Some(time * 1000.0),
                    Event::Closed(reason) => self.closed = Some(reason),
                    Event::Placed { .. } if self.join_ms.is_none() => {
                        own.position = ((DVec2::new(random.f64(), random.f64()) * 2.0 - 1.0)
                            * half)
                            .extend(0.0);
                        session.set_movement(now, own);
                        if self.is_judge || !self.is_watcher {
                            session.follow_movement(self.is_judge);
                        }
                    }
                    _ => {}
                }
            }
            // The bot reports its files as loaded only after it has moved, so that the crowd never gathers at the spawn point.
            if session
                .replica()
                .is_some_and(|replica| replica.movers().next().is_some())
                && session.take_files_wanted()
            {
                session.files_loaded();
            }
            let Some(id) = session
                .replica()
                .map(|replica| replica.welcome().id)
                .filter(|_| self.join_ms.is_some())
            else {
                return;
            };
            let walk =
                self.steering
                    .step(since.unwrap_or(0.0), own.position.truncate(), half, random);
            if self
                .steered
                .replace((time, walk))
                .is_none_or(|(_, last)| last != walk)
            {
                session.walk_facing(now, walk.0, walk.1);
            }
            paths.note(
                id,
                (
                    time,
                    own.position.truncate(),
                    session.movement(now).velocity.truncate(),
                ),
            );
        });
    }

    /// Compares where it would show each other bot with where that one was, at the moment that is shown.
    pub(super) fn judge(&self, started: Instant, paths: &Paths, samples: &mut Samples) {
        self.member.act(|session, now| {
            let (time, server_time) = (
                started.elapsed().as_secs_f64(),
                session.clock().server_time(now),
            );
            let (at, Some(replica)) = (session.movement(now).position, session.replica()) else {
                return;
            };
            let judged = |id| {
                let (shown, delay) = (
                    replica.shown_movement(id, server_time)?.position,
                    replica.view_delay(id, server_time)?,
                );
                Some((
                    shown.distance(at),
                    shown.truncate().distance(paths.position(id, time - delay)?),
                    delay,
                ))
            };
            let others = replica
                .movers()
                .map(|(id, _)| id)
                .filter(|id| *id != replica.welcome().id);
            let mut others: Vec<_> = others.filter_map(judged).collect();
            others.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            for (rank, (_, error, delay)) in others.into_iter().enumerate() {
                samples.errors.add(error * 1000.0);
                samples.delays.add(delay * 1000.0);
                if rank < NEAREST {
                    samples.nearest_errors.add(error * 1000.0);
                }
            }
        });
    }

    /// Counts the players that the bot sees, and how often the nearest were updated in the last `seconds`.
    pub(super) fn sample(&mut self, seconds: f64, samples: &mut Samples) {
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
