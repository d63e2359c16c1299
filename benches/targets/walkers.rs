//! A crowd that walks in circles on a real server.

use std::thread::sleep;
use std::time::{Duration, Instant};

use glam::DVec2;
use tempfile::TempDir;
use whipcord_client_sync::{Session, Swarm};

use crate::support::{Served, wait};

pub const WALKERS: usize = 500;
/// Each walks around a circle of this radius, at 1.4 m/s.
const RADIUS: f64 = 4.0;

const DOORMAN: &str = "
let ready = 0;
kcds.core.Events.on('playerSpawning', (player) => player.spawn({ x: 0, y: 0, z: 5 }));
kcds.core.Events.on('playerReady', () => ++ready === WALKERS && console.log('all are here'));";

/// The walkers set their own movement along the ground, so that 500 controllers don't compete with
/// the server for the processor.
pub struct Walkers {
    pub served: Served,
    pub swarm: Swarm,
    /// The metres between the middles of their circles.
    spacing: f64,
    height: fn(f64, f64) -> f64,
}

impl Walkers {
    /// They join an edition 2 server with this folder, whose ground has this height.
    pub fn join(folder: TempDir, spacing: f64, height: fn(f64, f64) -> f64) -> Self {
        let doorman = DOORMAN.replace("WALKERS", &WALKERS.to_string());
        let resource = folder.path().join("resources/doorman");
        std::fs::create_dir(&resource).unwrap();
        std::fs::write(resource.join("package.json"), r#"{ "name": "doorman" }"#).unwrap();
        std::fs::write(resource.join("server.js"), doorman).unwrap();
        let settings = ["--set", "maxPlayers=500", "--set", "edition=2"];
        let mut served = Served::folder(folder.path(), &settings);
        served.keep(folder);
        let swarm = wait(Swarm::connect(&served.options("Bot"), WALKERS)).unwrap();
        let mut crowd = Self {
            served,
            swarm,
            spacing,
            height: |_, _| 5.0,
        };
        // They spread out above the hills, and come down once their clocks are set.
        let started = Instant::now();
        while crowd.served.count("all are here") == 0 {
            assert!(started.elapsed().as_secs() < 30, "not everyone got in");
            crowd.walk(0.2);
        }
        crowd.walk(4.0);
        crowd.height = height;
        crowd.walk(1.0);
        crowd
    }

    fn step(&self, number: usize, session: &mut Session, now: f64) {
        assert_eq!(session.closed(), None);
        if session.take_files_wanted() {
            session.files_loaded();
        }
        let middle = (DVec2::new((number % 23) as f64, (number / 23) as f64) - 11.0) * self.spacing;
        let outward = DVec2::from_angle(number as f64 + now * 1.4 / RADIUS);
        let (at, mut own) = (middle + outward * RADIUS, session.movement(now));
        own.position = at.extend((self.height)(at.x, at.y));
        own.velocity = (outward.perp() * 1.4).extend(0.0);
        own.heading = outward.to_angle().to_degrees();
        session.set_movement(now, own);
    }

    pub fn walk(&self, seconds: f64) {
        let started = Instant::now();
        while started.elapsed().as_secs_f64() < seconds {
            for (number, member) in self.swarm.members().iter().enumerate() {
                member.act(|session, now| self.step(number, session, now));
            }
            sleep(Duration::from_millis(25));
        }
    }
}
