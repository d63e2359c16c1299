//! 900 tumbling boxes, all in one client's view, beside the same scene in bare rapier.

use std::thread::sleep;
use std::time::{Duration, Instant};

use glam::DVec3;
use rapier3d_f64::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};
use whipcord_client_sync::Client;

use crate::report;
use crate::support::{Served, eventually};

const BOXES: usize = 900;
const WARM_UP_SECONDS: u32 = 2;
const SECONDS: u32 = 8;

/// Half-metre boxes in a square of 30 by 30. Ten times a second, a tenth of them are thrown up,
/// spinning and a little toward the middle.
const SCRIPT: &str = "const { Events } = kcds.core;
    const boxes = Array.from({ length: 900 }, (_, i) =>
      kcds.world.Prop.spawn('shape:box', { x: i % 30 - 14.5, y: Math.floor(i / 30) - 14.5, z: 0 }, null, 0.5, 'rigid'));
    Events.on('playerSpawning', (player) => player.spawn({ x: 0, y: -25, z: 0 }));
    let round = 0, timer;
    const kick = () => {
      for (let i = round++ % 10; i < 900; i += 10) {
        const { x, y } = boxes[i].position, a = i + round;
        boxes[i].setVelocity({ x: Math.sin(a) - x / 20, y: Math.cos(a) - y / 20, z: 4 },
          { x: 5 * Math.sin(2 * a), y: 5 * Math.cos(3 * a), z: 2 });
      }
    };
    Events.on('consoleCommand', (command) => {
      if (command === 'tumble') timer = setInterval(kick, 100);
      if (command === 'calm') clearInterval(timer);
      if (command === 'count') console.log('awake', boxes.filter((box) => !box.sleeping).length);
      if (command === 'poses') boxes.forEach(({ id, position: { x, y, z } }) => console.log('pose', id, x, y, z));
    });";

pub fn bodies() {
    let files = [
        ("server.json", r#"{ "edition": 2 }"#),
        ("resources/boxes/server.js", SCRIPT),
    ];
    let mut served = Served::files(&files, &[]);
    let mut client = served.client("watcher");
    eventually("the boxes", || {
        (client.update().props().count() == BOXES).then_some(())
    });
    served.enter("tumble");
    watch(&mut client, WARM_UP_SECONDS);

    let (before, started) = (served.cpu_seconds(), Instant::now());
    let (mut busiest, moved) = watch(&mut client, SECONDS);
    let ours = (served.cpu_seconds() - before) / started.elapsed().as_secs_f64();
    assert!(
        moved > BOXES * 9 / 10,
        "only {moved} boxes were seen moving"
    );
    assert!(awake(&mut served) > BOXES * 9 / 10);
    assert_eq!(served.count("slow motion"), 0);

    served.enter("calm");
    let mut seconds = 0;
    loop {
        let (bytes, moved) = watch(&mut client, 1);
        (busiest, seconds) = (busiest.max(bytes), seconds + 1);
        if moved == 0 && bytes < 1000.0 && awake(&mut served) == 0 {
            break;
        }
        assert!(seconds < 20, "the boxes never came to rest");
    }
    report("the busiest second", busiest / 1000.0, "KB", 32.0);
    let asleep = watch(&mut client, 2).0;
    report("asleep, with pings", asleep, "bytes a second", 200.0);
    let error = worst_error(&mut served, &mut client);
    report("the worst resting pose", error * 1000.0, "mm", 1.0);
    drop((client, served));

    let bare = bare_rapier();
    println!(
        "  processor: {:.1} % of a core, and {:.1} % for bare rapier",
        ours * 100.0,
        bare * 100.0
    );
    report("processor", ours / bare, "times bare rapier's", 1.3);
}

/// The most UDP payload that arrived in one of these seconds, and how many boxes moved in the last.
fn watch(client: &mut Client, seconds: u32) -> (f64, usize) {
    let positions = |client: &mut Client| -> Vec<DVec3> {
        client.update().props().map(|prop| prop.position).collect()
    };
    let (mut busiest, mut moved) = (0.0_f64, 0);
    for _ in 0..seconds {
        let (bytes, started) = (client.traffic().bytes_received, Instant::now());
        let before = positions(client);
        sleep(Duration::from_secs(1));
        let bytes = (client.traffic().bytes_received - bytes) as f64;
        busiest = busiest.max(bytes / started.elapsed().as_secs_f64());
        let pairs = before.iter().zip(positions(client));
        moved = pairs.filter(|(before, after)| *before != after).count();
    }
    (busiest, moved)
}

fn numbers_after(served: &mut Served, word: &str) -> Vec<f64> {
    let line = served.expect(word);
    let numbers = line.split(word).nth(1).unwrap().split_whitespace();
    numbers.map(|number| number.parse().unwrap()).collect()
}

fn awake(served: &mut Served) -> usize {
    served.enter("count");
    numbers_after(served, "awake ")[0] as usize
}

fn worst_error(served: &mut Served, client: &mut Client) -> f64 {
    served.enter("poses");
    let errors = client.update().props().map(|prop| {
        let numbers = numbers_after(served, "pose ");
        assert_eq!(numbers[0], prop.id as f64);
        prop.position.distance(DVec3::from_slice(&numbers[1..]))
    });
    errors.fold(0.0, f64::max)
}

/// The share of a core that rapier's steps take for the same scene, at the same pace.
fn bare_rapier() -> f64 {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::NEG_Z * 9.81;
    let floor = ColliderBuilder::cuboid(100.0, 100.0, 1.0).translation(Vector::NEG_Z);
    world.insert_collider(floor.friction(0.6).restitution(0.1), None);
    let insert = |index: usize| {
        let (x, y) = ((index % 30) as f64 - 14.5, (index / 30) as f64 - 14.5);
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(x, y, 0.25));
        let shape = ColliderBuilder::cuboid(0.25, 0.25, 0.25).density(600.0);
        world.insert(body, shape.friction(0.6).restitution(0.1)).0
    };
    let boxes: Vec<_> = (0..BOXES).map(insert).collect();

    let (started, mut busy) = (Instant::now(), Duration::ZERO);
    for step in 0..60 * (WARM_UP_SECONDS + SECONDS) {
        sleep((Duration::from_secs(1) * step / 60).saturating_sub(started.elapsed()));
        let (began, round) = (Instant::now(), step as usize / 6);
        for index in (round % 10..BOXES).step_by(10).filter(|_| step % 6 == 0) {
            let (body, a) = (&mut world.bodies[boxes[index]], (index + round + 1) as f64);
            let inward = body.translation().with_z(0.0) / -20.0;
            body.set_linvel(Vector::new(a.sin(), a.cos(), 4.0) + inward, true);
            let spin = Vector::new(5.0 * (2.0 * a).sin(), 5.0 * (3.0 * a).cos(), 2.0);
            body.set_angvel(spin, true);
        }
        world.step();
        if step >= 60 * WARM_UP_SECONDS {
            busy += began.elapsed();
        }
    }
    assert!(world.islands.num_active_bodies() > BOXES * 9 / 10);
    busy.as_secs_f64() / f64::from(SECONDS)
}
