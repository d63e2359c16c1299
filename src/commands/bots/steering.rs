//! How bots wander about a square. `benches/crowd/colyseus/walker.js` does the same for the benchmark's peer.

use std::f64::consts::{PI, TAU};

use clap::ValueEnum;
use fastrand::Rng;
use glam::DVec2;
use whipcord_motion::WALK_SPEED;

const STEADY_POLL_SECONDS: f64 = 0.25;
const MEAN_SECONDS_A_TURN: f64 = 5.0;
const RUNNING_SPEED: f64 = 3.5;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Style {
    /// They walk straight, and turn about every five seconds
    Steady,
    /// They run, stop and turn in curves, as people do with a mouse
    Mouse,
}

pub(super) struct Steering {
    style: Style,
    /// In radians from +y, to the left.
    heading: f64,
    speed: f64,
    turn_rate: f64,
    /// The seconds until the speed changes, and until the rate of turning does.
    left: [f64; 2],
}

fn between(random: &mut Rng, least: f64, most: f64) -> f64 {
    least + random.f64() * (most - least)
}

impl Steering {
    pub(super) fn new(style: Style) -> Self {
        Self {
            style,
            heading: fastrand::f64() * TAU,
            speed: 0.0,
            turn_rate: 0.0,
            left: [0.0; 2],
        }
    }

    /// How often it needs a [`step`](Self::step). A hand on a mouse needs every one that it can get.
    pub(super) fn poll_seconds(&self) -> f64 {
        if self.style == Style::Steady {
            STEADY_POLL_SECONDS
        } else {
            0.0
        }
    }

    /// Returns the velocity, and the heading in degrees, for someone `at` a place in a square whose sides are `half` from its middle.
    pub(super) fn step(
        &mut self,
        seconds: f64,
        at: DVec2,
        half: f64,
        random: &mut Rng,
    ) -> (DVec2, f64) {
        let ahead = |heading: f64| DVec2::from_angle(heading).perp();
        let leaving = (at + ahead(self.heading) * self.speed * 0.5)
            .abs()
            .cmpgt(DVec2::splat(half));
        match self.style {
            // It bounces off the square's sides, which keeps the crowd even.
            Style::Steady => {
                self.speed = WALK_SPEED;
                if leaving.any() {
                    let direction = DVec2::select(
                        leaving,
                        -ahead(self.heading).abs() * at.signum(),
                        ahead(self.heading),
                    );
                    self.heading = (-direction.x).atan2(direction.y);
                } else if random.f64() < seconds / MEAN_SECONDS_A_TURN {
                    self.heading = random.f64() * TAU;
                }
            }
            Style::Mouse => {
                self.left = self.left.map(|left| left - seconds);
                if self.left[0] <= 0.0 {
                    (self.speed, self.left[0]) = match self.speed {
                        0.0 => (RUNNING_SPEED, between(random, 2.0, 6.0)),
                        _ => (0.0, between(random, 0.5, 2.5)),
                    };
                }
                if self.left[1] <= 0.0 {
                    let sign = if random.bool() { 1.0 } else { -1.0 };
                    (self.turn_rate, self.left[1]) = match self.turn_rate {
                        0.0 => (
                            sign * between(random, PI / 6.0, PI),
                            between(random, 0.2, 0.8),
                        ),
                        _ => (0.0, between(random, 0.2, 1.2)),
                    };
                }
                let is_outbound = leaving.any() && ahead(self.heading).dot(at) > 0.0;
                let homeward = PI * ahead(self.heading).perp_dot(-at).signum();
                self.heading += seconds
                    * if is_outbound {
                        homeward
                    } else {
                        self.turn_rate
                    };
            }
        }
        (ahead(self.heading) * self.speed, self.heading.to_degrees())
    }
}
