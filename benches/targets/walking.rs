//! What it costs the server to check the moves of a crowd in a large level.

use std::thread::sleep;
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3};
use whipcord_client_sync::{Session, Swarm};

use crate::support::{Served, scratch_server, wait};
use crate::{level, report};

const WALKERS: usize = 500;
/// Each walks around a circle of this radius, at 1.4 m/s.
const RADIUS: f64 = 4.0;

const SCRIPT: &str = "
const { Events } = kcds.core;
let [ready, blocked] = [0, 0];
if (HAS_LEVEL) kcds.world.Prop.spawn('level.glb', { x: 0, y: 0, z: 0 }, undefined, 1, 'static');
Events.on('playerSpawning', (player) => player.spawn({ x: 0, y: 0, z: 5 }));
Events.on('playerReady', () => ++ready === WALKERS && console.log('all are here'));
Events.on('playerBlocked', () => blocked++);
Events.on('consoleCommand', () => console.log('blocked', blocked, 'times'));";

/// The walkers set their own movement along the ground, so that 500 controllers don't compete with
/// the server for the processor.
struct Crowd {
    served: Served,
    swarm: Swarm,
    height: fn(f64, f64) -> f64,
}

impl Crowd {
    fn join(has_level: bool) -> Self {
        let script = SCRIPT
            .replace("HAS_LEVEL", &has_level.to_string())
            .replace("WALKERS", &WALKERS.to_string());
        let folder = scratch_server(&[("resources/r/server.js", script)]).unwrap();
        let stream = folder.path().join("resources/r/stream");
        std::fs::create_dir(&stream).unwrap();
        std::fs::write(stream.join("level.glb"), level::glb()).unwrap();
        let settings = ["--set", "maxPlayers=500", "--set", "edition=2"];
        let mut served = Served::folder(folder.path(), &settings);
        served.keep(folder);
        let swarm = wait(Swarm::connect(&served.options("Bot"), WALKERS)).unwrap();
        let mut crowd = Self {
            served,
            swarm,
            height: |_, _| 5.0,
        };
        // They spread out above the hills, and come down once their clocks are set.
        let started = Instant::now();
        while crowd.served.count("all are here") == 0 {
            assert!(started.elapsed().as_secs() < 30, "not everyone got in");
            crowd.walk(0.2);
        }
        crowd.walk(4.0);
        crowd.height = if has_level { level::height } else { |_, _| 0.0 };
        crowd.walk(1.0);
        crowd
    }

    fn step(&self, number: usize, session: &mut Session, now: f64) {
        assert_eq!(session.closed(), None);
        if session.take_files_wanted() {
            session.files_loaded();
        }
        let middle = DVec2::new((number % 23) as f64, (number / 23) as f64) * 10.0 - 110.0;
        let outward = DVec2::from_angle(number as f64 + now * 1.4 / RADIUS);
        let (at, mut own) = (middle + outward * RADIUS, session.movement(now));
        own.position = at.extend((self.height)(at.x, at.y));
        own.velocity = (outward.perp() * 1.4).extend(0.0);
        own.heading = outward.to_angle().to_degrees();
        session.set_movement(now, own);
    }

    fn walk(&self, seconds: f64) {
        let started = Instant::now();
        while started.elapsed().as_secs_f64() < seconds {
            for (number, member) in self.swarm.members().iter().enumerate() {
                member.act(|session, now| self.step(number, session, now));
            }
            sleep(Duration::from_millis(25));
        }
    }

    /// The server's share of a core, and the updates a second that one walker gets.
    fn measure(&self) -> (f64, f64) {
        let updates = || {
            let take = |session: &mut Session, now| session.take_movement_stats(now).updates;
            self.swarm.members()[WALKERS / 2].act(take) as f64
        };
        updates();
        let (before, started) = (self.served.cpu_seconds(), Instant::now());
        self.walk(8.0);
        let seconds = started.elapsed().as_secs_f64();
        (
            (self.served.cpu_seconds() - before) / seconds,
            updates() / seconds,
        )
    }

    /// Shows that the level is solid, and that no walker has been stopped by it.
    fn assert_moves_are_checked(&mut self) {
        self.served.enter("count");
        self.served.expect("blocked 0 times");
        self.swarm.members()[0].act(|session, now| {
            let mut own = session.movement(now);
            // This goes through the hills, but not through the floor.
            own.position = DVec3::new(100.0, 100.0, 0.0);
            session.set_movement(now, own);
        });
        sleep(Duration::from_millis(500));
        self.served.enter("count");
        self.served.expect("blocked 1 times");
    }
}

pub fn walking() {
    let (bare, bare_updates) = Crowd::join(false).measure();
    let mut crowd = Crowd::join(true);
    let (checked, updates) = crowd.measure();
    crowd.assert_moves_are_checked();
    assert!(updates > 1000.0 && bare_updates > 1000.0, "the crowd moved");
    let what = format!(
        "{WALKERS} walkers in the level: {checked:.3} of a core for {updates:.0} updates a second \
         each, beside {bare:.3} for {bare_updates:.0} on the bare floor"
    );
    report(&what, checked / bare, "times", 1.2);
}
