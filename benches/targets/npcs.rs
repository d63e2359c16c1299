//! What wandering NPCs cost beside bots, and how soon a navigation mesh is ready.

use std::thread::sleep;
use std::time::{Duration, Instant};

use glam::DVec2;
use whipcord_client_sync::Swarm;

use crate::report;
use crate::support::{Served, wait};

const COUNT: usize = 1000;

/// Both crowds stand 6 m apart in a square. The watcher stays in its middle.
const PLACES: &str = "const place = (n) => ({ x: 6 * (n % 32 - 16), y: 6 * ((n >> 5) - 16), z: 0 });
let count = 0;
kcds.core.Events.on('playerSpawning', (player) => { if (player.nickname.startsWith('Bot')) player.spawn(place(count++)) });
kcds.core.Events.on('consoleCommand', () => { for (let n = 0; n < 1000; n++) kcds.characters.Npc.create({ position: place(n) }).wander() });";

/// 400 buildings and 100 ramps in a square of 200 m, and NPCs that are sent across it.
const TOWN: &str = "const { Prop, World } = kcds.world, v = (x, y, z = 0) => ({ x, y, z });
let [last, longest] = [performance.now(), 0];
setInterval(() => { longest = Math.max(longest, performance.now() - last); last = performance.now() }, 1);
for (let n = 0; n < 400; n++) {
  const x = 10 * (n % 20) - 95, y = 10 * Math.floor(n / 20) - 95;
  Prop.spawn('shape:box', v(x, y), { z: n * 37 % 90 }, v(3 + n % 3, 4, 2 + n % 5));
  if (n % 4 === 0) Prop.spawn('shape:ramp', v(x + 4, y + 3), null, v(1.5, 3, 1));
}
const whenever = (name, isSo) => {
  const started = performance.now(), timer = setInterval(() => {
    if (!isSo()) return;
    clearInterval(timer);
    console.log(name, performance.now() - started);
  }, 1);
};
kcds.core.Events.on('consoleCommand', (command) => {
  if (command === 'gap') { console.log('longest', longest); longest = 0 }
  if (command === 'build') {
    // A way along each street needs every tile, and an NPC sets off only once it has its way.
    const walkers = Array.from({ length: 21 }, (_, street) => kcds.characters.Npc.create({ position: v(10 * street - 100, -100) }));
    walkers.forEach((npc) => npc.moveTo(v(npc.position.x, 100)));
    whenever('built', () => walkers.every((npc) => npc.position.y > -100));
  }
  if (command === 'change') {
    if (World.findPath(v(0, -2), v(0, 2)).length !== 2) throw new Error('the way is not straight');
    Prop.spawn('shape:box', v(0, 0), null, 2);
    whenever('changed', () => World.findPath(v(0, -2), v(0, 2))?.length > 2);
  }
});";

/// The server's share of a core, and the watcher's updates a second and bytes for each.
fn measure(served: &Served, mut pass: impl FnMut(f64)) -> (f64, f64, f64) {
    let swarm = wait(Swarm::connect(&served.options("watcher"), 1)).unwrap();
    let stats = || {
        swarm.members()[0].act(|session, now| {
            session.files_loaded();
            session.take_movement_stats(now)
        })
    };
    stats();
    pass(5.0);
    stats();
    let (before, started) = (served.cpu_seconds(), Instant::now());
    pass(10.0);
    let (seconds, stats) = (started.elapsed().as_secs_f64(), stats());
    assert!(stats.updates > 5000, "the crowd moved");
    (
        (served.cpu_seconds() - before) / seconds,
        stats.updates as f64 / seconds,
        stats.bytes as f64 / stats.updates as f64,
    )
}

pub fn npcs() {
    let serve = || {
        Served::files(
            &[("resources/crowd/server.js", PLACES)],
            &["--set", "maxPlayers=1001", "--set", "edition=2"],
        )
    };
    let mut served = serve();
    served.enter("npcs");
    let (cpu, rate, bytes) = measure(&served, |seconds| sleep(Duration::from_secs_f64(seconds)));
    served = serve();
    let swarm = wait(Swarm::connect(&served.options("Bot"), COUNT)).unwrap();
    // As the NPCs do, each walks a few metres in a straight line and then rests.
    let (mut random, mut plans, began) = (
        fastrand::Rng::with_seed(1),
        vec![(0.0, false); COUNT],
        Instant::now(),
    );
    let (bots_cpu, bots_rate, bots_bytes) = measure(&served, |seconds| {
        let end = began.elapsed().as_secs_f64() + seconds;
        while let time = began.elapsed().as_secs_f64()
            && time < end
        {
            for (member, plan) in swarm
                .members()
                .iter()
                .zip(&mut plans)
                .filter(|(_, plan)| plan.0 <= time)
            {
                let (is_walking, way) = (
                    !plan.1,
                    DVec2::from_angle(random.f64() * std::f64::consts::TAU),
                );
                *plan = (
                    time + 1.0 + random.f64() * if is_walking { 11.0 } else { 3.0 },
                    is_walking,
                );
                member.act(|session, now| {
                    session.files_loaded();
                    session.walk(now, way * if is_walking { 1.4 } else { 0.0 });
                });
            }
            sleep(Duration::from_millis(25));
        }
    });
    report(
        &format!("{COUNT} NPCs take {cpu:.3} of a core, and as many bots {bots_cpu:.3}"),
        cpu / bots_cpu,
        "times",
        0.1,
    );
    let what = format!(
        "a watcher gets {rate:.0} updates a second of {bytes:.2} bytes, beside {bots_rate:.0} of {bots_bytes:.2}"
    );
    report(&what, bytes / bots_bytes, "times", 1.0);
}

pub fn navigation() {
    let mut served = Served::files(
        &[("resources/town/server.js", TOWN)],
        &["--set", "edition=2"],
    );
    let mut ask = |command: &str, answer: &str| {
        served.enter(command);
        served
            .expect(answer)
            .rsplit(' ')
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    ask("gap", "longest ");
    sleep(Duration::from_secs(1));
    let quiet = ask("gap", "longest ");
    report(
        "until an NPC in every street has a way",
        ask("build", "built ") / 1000.0,
        "s",
        2.0,
    );
    report(
        "until a way goes round a new box",
        ask("change", "changed "),
        "ms",
        200.0,
    );
    // A tick is late if the next one is missed.
    report(
        &format!("the longest time between ticks, beside {quiet:.1} ms before"),
        ask("gap", "longest "),
        "ms",
        33.0,
    );
}
