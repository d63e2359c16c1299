//! A level of 500,000 triangles: how soon it is solid, what a ray into it costs, and what it costs
//! to check a crowd's moves in it.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use glam::DVec3;
use serde_json::json;
use whipcord_client_sync::Session;
use whipcord_harness::Harness;
use whipcord_retarget::GlbWriter;
use whipcord_scripting_boundary::{Command, Input};

use crate::support::{Served, eventually, scratch_server};
use crate::walkers::{WALKERS, Walkers};
use crate::{percentile, report};

const CELLS: u32 = 500;
const CELL_METRES: f64 = 0.5;
const RAYS: u32 = 20_000;

/// It also puts everyone just above the ground, which is at 2 m in the middle.
const LEVEL: &str = "kcds.world.Prop.spawn('level.glb', { x: 0, y: 0, z: 0 });
    console.log('the ground is at', kcds.world.World.groundHeight({ x: 0, y: 0, z: 5 }).toFixed(2));
    for (const player of kcds.players.Player.all()) player.teleport({ x: 0, y: 0, z: 2.3 });";

const TICKER: &str = "let [last, longest] = [performance.now(), 0];
    setInterval(() => { longest = Math.max(longest, performance.now() - last); last = performance.now() }, 1);
    kcds.core.Events.on('consoleCommand', () => { console.log('longest', longest); longest = 0 });";

/// Each ray starts at head height over a hill, and slants 20 m into the ground.
const JS_RAYS: &str = "const { World } = kcds.world;
    kcds.core.Events.on('consoleCommand', (language) => {
      if (language !== 'js') return;
      let hits = 0;
      for (let n = 0; n < RAYS; n++) {
        const x = n * 37 % 200 - 100, y = n * 0.01 - 100;
        if (World.raycast({ x, y, z: 4.7 }, { x: x + 16, y: y + 12, z: 0.5 }).distance < 21) hits++;
      }
      console.log(hits);
    });";

const LUA_RAYS: &str = "local World = kcds.world.World
    kcds.core.Events.on('consoleCommand', function(language)
      if language ~= 'lua' then return end
      local hits = 0
      for n = 0, RAYS - 1 do
        local x, y = n * 37 % 200 - 100, n * 0.01 - 100
        if World.raycast({ x = x, y = y, z = 4.7 }, { x = x + 16, y = y + 12, z = 0.5 }).distance < 21 then hits = hits + 1 end
      end
      console.log(hits)
    end)";

const BLOCKED: &str = "let blocked = 0;
    kcds.core.Events.on('playerBlocked', () => blocked++);
    kcds.core.Events.on('consoleCommand', () => console.log('blocked', blocked, 'times'));";

/// The ground's height: gentle hills, all above the floor.
fn height(x: f64, y: f64) -> f64 {
    2.0 + (x / 7.0).sin() * (y / 9.0).cos() + 0.1 * (x + y).sin()
}

/// The level, which reaches 125 m from its origin in x and y.
fn glb() -> Vec<u8> {
    let side = CELLS + 1;
    let along = |index: u32| (f64::from(index) - f64::from(CELLS) / 2.0) * CELL_METRES;
    let vertex = |index: u32| {
        let (x, y) = (along(index % side), along(index / side));
        [x as f32, height(x, y) as f32, -y as f32]
    };
    let cell = |index: u32| {
        let near = index / CELLS * side + index % CELLS;
        let far = near + side;
        [near, near + 1, far + 1, near, far + 1, far]
    };
    let mut writer = GlbWriter::default();
    let positions = writer.floats(&(0..side * side).map(vertex).collect::<Vec<_>>());
    let indices = writer.indices(&(0..CELLS * CELLS).flat_map(cell).collect::<Vec<_>>());
    GlbWriter::pack(writer.parts(json!({
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": positions }, "indices": indices }] }],
    })))
}

fn add_level(root: &Path) {
    let resource = root.join("resources/level");
    std::fs::create_dir_all(resource.join("stream")).unwrap();
    std::fs::write(resource.join("stream/level.glb"), glb()).unwrap();
    std::fs::write(resource.join("package.json"), r#"{ "name": "level" }"#).unwrap();
    std::fs::write(resource.join("server.js"), LEVEL).unwrap();
}

pub fn level() {
    starting();
    rays();
}

fn starting() {
    let folder = scratch_server(&[("resources/ticker/server.js", TICKER)]).unwrap();
    let mut served = Served::folder(folder.path(), &["--set", "edition=2"]);
    let client = served.client("watcher");
    add_level(folder.path());
    let longest_gap = |served: &mut Served| {
        served.enter("gap");
        let line = served.expect("longest ");
        line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()
    };
    longest_gap(&mut served);
    sleep(Duration::from_secs(1));
    let quiet = longest_gap(&mut served);

    let started = Instant::now();
    served.enter("ensure level");
    served.expect("the ground is at 2.00");
    let for_scripts = started.elapsed().as_secs_f64();
    eventually("the player to land", || {
        ((client.movement().position.z - 2.0).abs() < 0.1).then_some(())
    });
    let for_client = started.elapsed().as_secs_f64();
    report("until a script's ray hits it", for_scripts, "s", 2.0);
    report(
        "until a client has fetched it and stands on it",
        for_client,
        "s",
        2.0,
    );
    // A tick has stalled if the next one is missed.
    let what = format!("the longest time between ticks, beside {quiet:.1} ms before");
    report(&what, longest_gap(&mut served), "ms", 33.0);
}

fn rays() {
    let [js, lua] = [JS_RAYS, LUA_RAYS].map(|source| source.replace("RAYS", &RAYS.to_string()));
    let files = [
        ("server.json", r#"{ "edition": 2 }"#),
        ("resources/js/server.js", &js),
        ("resources/lua/server.lua", &lua),
    ];
    let folder = scratch_server(&files).unwrap();
    add_level(folder.path());
    let mut harness = Harness::open(folder.path(), 1).unwrap();
    harness.finish_starting();
    for (name, language) in [("JavaScript", "js"), ("Lua", "lua")] {
        let round = |_| {
            harness.take_log();
            let started = Instant::now();
            harness.send_input(Input::Command(Command::Console(language.into())));
            let seconds = started.elapsed().as_secs_f64();
            assert_eq!(harness.take_log()[0].text, RAYS.to_string());
            seconds * 1e6 / f64::from(RAYS)
        };
        let each = percentile(&mut (0..11).map(round).collect::<Vec<_>>(), 0.5);
        report(&format!("a ray from {name}"), each, "µs", 10.0);
    }
}

pub fn walking() {
    let folder = || scratch_server(&[("resources/blocked/server.js", BLOCKED)]).unwrap();
    let (bare, bare_updates) = measure(&Walkers::join(folder(), 10.0, |_, _| 0.0));
    let with_level = folder();
    add_level(with_level.path());
    let mut crowd = Walkers::join(with_level, 10.0, height);
    let (checked, updates) = measure(&crowd);
    assert_moves_are_checked(&mut crowd);
    assert!(updates > 1000.0 && bare_updates > 1000.0, "the crowd moved");
    let what = format!(
        "{WALKERS} walkers in the level: {checked:.3} of a core for {updates:.0} updates a second \
         each, beside {bare:.3} for {bare_updates:.0} on the bare floor"
    );
    report(&what, checked / bare, "times", 1.2);
}

/// The server's share of a core, and the updates a second that one walker gets.
fn measure(crowd: &Walkers) -> (f64, f64) {
    let updates = || {
        let take = |session: &mut Session, now| session.take_movement_stats(now).updates;
        crowd.swarm.members()[WALKERS / 2].act(take) as f64
    };
    updates();
    let (before, started) = (crowd.served.cpu_seconds(), Instant::now());
    crowd.walk(8.0);
    let seconds = started.elapsed().as_secs_f64();
    (
        (crowd.served.cpu_seconds() - before) / seconds,
        updates() / seconds,
    )
}

/// Shows that the level is solid, and that no walker has been stopped by it.
fn assert_moves_are_checked(crowd: &mut Walkers) {
    crowd.served.enter("count");
    crowd.served.expect("blocked 0 times");
    crowd.swarm.members()[0].act(|session, now| {
        let mut own = session.movement(now);
        // This goes through the hills, but not through the floor.
        own.position = DVec3::new(100.0, 100.0, 0.0);
        session.set_movement(now, own);
    });
    sleep(Duration::from_millis(500));
    crowd.served.enter("count");
    crowd.served.expect("blocked 1 times");
}
