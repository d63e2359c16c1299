//! The types that are described by hand match the values that scripts really get.

use std::collections::{BTreeMap, BTreeSet};

use super::assert_run;
use crate::support::scratch_server;

/// Logs the type of each argument of each event, and the fields of those that are plain objects.
const WATCHER: &str = "
for (const event of EVENTS) kcds.core.Events.on(event, (...values) => {
  const kinds = values.map((value) => {
    if (Array.isArray(value)) return `${typeof value[0]}[]`;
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
  a.player.playAnimation('swing', { fade: 0 });
  a.player.state.set('team', 'red');
  const prop = a.player.attachProp({ model: 'torch', attach: 'bone', lit: true });
  const frame = (await b.watch(0.5)).at(-1);
  const seen = { Frame: frame, View: await b.view(), SeenPlayer: await b.sees(a.player), SeenProp: frame.props[0] };
  for (const [name, value] of Object.entries(seen)) console.log(`@${name} {${Object.keys(value).sort()}}`);

  a.player.stopAnimation();
  prop.destroy();
  await b.walk(15, 0);
  await t.advance(3);
  await b.leave();

  const logged = new Set((await t.log()).flatMap((line) => line.split('@').slice(1)));
  t.equal([...logged].filter((line) => !EXPECTED.includes(line)), [], 'not as declared');
  t.equal(EXPECTED.filter((line) => !logged.has(line)), [], 'declared, and never seen');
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
    let mut expected = BTreeSet::new();
    for shape in ["Frame", "View", "SeenPlayer", "SeenProp"] {
        expected.insert(format!("{shape} {}", fields_of(shape)));
    }
    for (event, parameters) in &interfaces["RaisedEvents"] {
        let mut line = event.clone();
        for parameter in parameters[1..parameters.len() - 1].split(", ") {
            let (name, kind) = parameter.split_once(": ").unwrap();
            if name.ends_with('?') {
                expected.insert(line.clone());
            }
            let kind = match kind.trim_start_matches("Whipcord.") {
                shape @ ("Arrival" | "Hit" | "TimedEvent") => fields_of(shape),
                // The only value of any type is the one that the test puts in the state.
                "any" => "string".into(),
                words if words.starts_with('\'') => "string".into(),
                other => other.into(),
            };
            line += &format!(" {kind}");
        }
        expected.insert(line);
    }

    let events = Vec::from_iter(interfaces["RaisedEvents"].iter().map(|(name, _)| name));
    let watcher = WATCHER.replace("EVENTS", &format!("{events:?}"));
    let test = TEST.replace("EXPECTED", &format!("{:?}", Vec::from_iter(expected)));
    let folder = scratch_server(&[
        ("server.json", r#"{ "maxSpeed": 5, "scriptTimeLimit": 60 }"#),
        ("resources/r/server.js", &watcher),
        ("resources/r/a.test.js", &test),
    ])
    .unwrap();
    assert_run(folder.path(), &["test"], 0, &["1 passed"]);
}
