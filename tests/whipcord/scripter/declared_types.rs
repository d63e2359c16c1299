//! The types that are described by hand match the values that scripts really get.

use std::collections::{BTreeMap, BTreeSet};

use super::assert_run;
use crate::support::scratch_server;

/// Logs the type of each argument of each event, and the fields of those that are plain objects.
const WATCHER: &str = "
for (const event of EVENTS) kcds.core.Events.on(event, (...values) => {
  const kinds = values.map((value) => {
    if (Array.isArray(value)) return `${typeof value[0]}[]`;
    if (value === null) return 'null';
    if (typeof value !== 'object') return typeof value;
    if (value.constructor !== Object) return value.constructor.name;
    return `{${Object.keys(value).sort()}}`;
  });
  console.log(`@${event} ${kinds.join(' ')}`);
});";

/// Causes every event, logs the fields of what a client shows, and compares the log.
const TEST: &str = "
test('it', async (t) => {
  const [a, b] = [await t.join('a'), await t.join('b')];
  await t.restart();
  await a.say('hello');
  await a.say('/go far');
  await t.console('go far');
  kcds.ui.Hud.set(null, 'menu', { menu: { items: ['go'] } });
  await t.advance(0.1);
  await a.choose('menu', 0);

  const origin = { x: 0, y: 0, z: 0 };
  a.player.spawn(origin, origin);
  b.player.teleport({ x: 0.25, y: 1.8, z: 0 });
  a.player.setPhysicalProp({ kind: 'whip', grip: { pitch: 0 } });
  kcds.characters.Animations.define('swing', {
    keys: [{ time: 0, pose: {}, lift: 0.8 }],
    loop: false,
    events: [{ time: 0.01, kind: 'sound', name: 'crack', joint: 'Head', scale: 2 }],
    lashTrack: { rate: 60, length: 2, space: 'body', frames: [80, 80, 80, -80].map((yaw) => [yaw, 0, yaw, 0]) },
  });
  await t.advance(0.5);
  const { Area, Prop } = kcds.world;
  Prop.spawn('shape:box', { x: 1.2, y: 1, z: 0 }, null, { x: 0.3, y: 0.3, z: 1.5 }, 'rigid');
  Prop.spawn('shape:box', { x: -9, y: 0, z: 1 }, null, 1, 'rigid');
  Prop.spawn('shape:box', { x: -9, y: 0, z: -1100 }, null, 1, 'rigid');
  Area.create({ id: 'start', type: 'sphere', position: { x: 0.25, y: 1.8, z: 0 }, radius: 0.5 });
  a.player.playAnimation('swing', { fade: 0 });
  a.player.state.set('team', 'red');
  const prop = a.player.attachProp({ model: 'torch', attach: 'bone', lit: true });
  const hound = Prop.spawn('hound', { x: 9, y: 9, z: 0 }, null, 1, 'none');
  kcds.characters.Animations.define('wag', { keys: [{ time: 0, pose: { Tail: [0, 0, 9] } }], events: [{ time: 0, kind: 'sound', name: 'woof', joint: 'Tail', scale: 2 }] });
  hound.playAnimation('wag');
  const frame = (await b.watch(0.5)).at(-1);
  const seen = { Frame: frame, View: await b.view(), SeenPlayer: await b.sees(a.player), SeenProp: Object.assign({}, ...frame.props) };
  for (const [name, value] of Object.entries(seen)) console.log(`@${name} {${Object.keys(value).sort()}}`);

  const npc = kcds.characters.Npc.create({ position: { x: 5, y: 5, z: 0 } });
  npc.patrol([{ x: 5, y: 5.2, z: 0 }], { loop: false });
  npc.playAnimation('swing');
  await t.advance(1);
  for (const character of [npc, b.player]) [character.damage(100, a.player), character.revive()];
  await t.advance(0.2);
  npc.remove();
  hound.stopAnimation();
  a.player.stopAnimation();
  prop.destroy();
  await b.walk(15, 0);
  await t.advance(3);
  await b.leave();

  const logged = new Set((await t.log()).flatMap((line) => line.split('@').slice(1)));
  t.equal([...logged].filter((line) => !EXPECTED.flat().includes(line)), [], 'not as declared');
  // A test's clients are honest, so nothing blocks them. The harness's own tests cause that event.
  const unseen = EXPECTED.filter((choices) => !choices.some((line) => logged.has(line)));
  t.equal(unseen, [['playerBlocked Player Vector3']], 'declared, and never seen');
});";

/// The `name: type` lines of each interface in the TypeScript declarations.
fn interfaces() -> BTreeMap<String, Vec<(String, String)>> {
    let files = whipcord_scripting::generated_files();
    let files = files
        .iter()
        .filter(|(name, _)| name == "server.d.ts" || name == "test.d.ts");
    let mut interfaces = BTreeMap::new();
    for body in files.flat_map(|(_, text)| text.split("\n  interface ").skip(1)) {
        let (name, body) = body.split_once(" {\n").unwrap();
        let lines = body.lines().take_while(|line| *line != "  }");
        let members = lines.filter_map(|line| line.trim().strip_suffix(';')?.split_once(": "));
        let members = members.map(|(name, kind)| (name.replace('?', ""), kind.to_owned()));
        interfaces.insert(name.to_owned(), members.collect());
    }
    interfaces
}

#[test]
fn events_and_a_test_clients_view_have_their_declared_types() {
    let interfaces = interfaces();
    let fields_of = |shape: &str| {
        let names = interfaces[shape].iter().map(|(name, _)| name.as_str());
        let sorted = Vec::from_iter(BTreeSet::from_iter(names));
        format!("{{{}}}", sorted.join(","))
    };
    // Each has the lines that may be logged for it, since a parameter may have several types.
    let mut expected: Vec<Vec<String>> = Vec::new();
    for shape in ["Frame", "View", "SeenPlayer", "SeenProp"] {
        expected.push(vec![format!("{shape} {}", fields_of(shape))]);
    }
    let logged_as = |kind: &str| match kind.trim_start_matches("Whipcord.") {
        "DamageHit" => "DamageHit".into(),
        "{ waypointIndex: number }" => "{waypointIndex}".into(),
        shape if interfaces.contains_key(shape) && shape.ends_with("Hit") => fields_of(shape),
        shape @ ("Arrival" | "TimedEvent") => fields_of(shape),
        // The only value of any type is the one that the test puts in the state.
        "any" => "string".into(),
        words if words.starts_with('\'') => "string".into(),
        other => other.into(),
    };
    for (event, parameters) in &interfaces["RaisedEvents"] {
        let mut lines = vec![event.clone()];
        for parameter in parameters[1..parameters.len() - 1].split(", ") {
            let (name, kinds) = parameter.split_once(": ").unwrap();
            if name.ends_with('?') {
                expected.push(lines.clone());
            }
            let longer = |line| {
                kinds
                    .split(" | ")
                    .map(move |kind| format!("{line} {}", logged_as(kind)))
            };
            lines = lines.into_iter().flat_map(longer).collect();
        }
        expected.push(lines);
    }

    let events = Vec::from_iter(interfaces["RaisedEvents"].iter().map(|(name, _)| name));
    let watcher = WATCHER.replace("EVENTS", &format!("{events:?}"));
    let test = TEST.replace("EXPECTED", &format!("{expected:?}"));
    let folder = scratch_server(&[
        (
            "server.json",
            r#"{ "edition": 2, "maxSpeed": 5, "scriptTimeLimit": 60 }"#,
        ),
        ("resources/r/server.js", &watcher),
        ("resources/r/a.test.js", &test),
        (
            "resources/r/stream/hound.gltf",
            include_str!("../../../examples/showcase/resources/watch/stream/hound.gltf"),
        ),
    ])
    .unwrap();
    assert_run(folder.path(), &["test"], 0, &["1 passed"]);
}
