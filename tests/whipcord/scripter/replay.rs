//! `serve --record` and `replay`.

use std::path::Path;

use super::{assert_run, run};
use crate::support::{Served, scratch_server, whipcord};

const DICE: &str = "const { Chat, Events, Storage } = kcds.core; const sides = require('./sides');
    Events.on('playerReady', async (player) => {
      player.setPhysicalProp({ kind: 'rope', segments: 2 + Math.floor(Math.random() * sides) });
      console.log('visit', await Storage.update('visits', (n) => n + 1), crypto.randomUUID(), Date.now());
    });
    setInterval(() => kcds.players.Player.all().forEach((player) => player.state.set('x', player.position.x)), 70);
    fetch('ADDRESS').catch((error) => console.log(error.name));";
const TALLY: &str = "local seen = {}
    kcds.core.Events.on('playerReady', function(player) seen[player], seen[player.nickname] = math.random(), {} end)
    setInterval(function()
      local order = {}
      for key in pairs(seen) do order[#order + 1] = tostring(key) end
      kcds.core.Events.broadcast('order', { order = table.concat(order), at = os.clock(), b = 1, c = 2, d = { e = 3, f = 4 } })
      kcds.core.Storage.keys():next(function(keys) kcds.core.Storage.set('k' .. #keys, math.random(100)) end)
    end, 200)";

/// A server that has recorded this many bots in `run.rec`, and was then killed.
fn recorded(bots: usize) -> Served {
    // A port of our own that nothing answers on.
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let dice = DICE.replace("ADDRESS", &format!("http://{closed}/"));
    let files = [
        ("resources/dice/server.js", dice.as_str()),
        ("resources/dice/sides.js", "module.exports = 60"),
        ("resources/tally/server.lua", TALLY),
    ];
    let folder = scratch_server(&files).unwrap();
    let recording = folder.path().join("run.rec");
    let mut served = Served::folder(
        folder.path(),
        &[
            "--record",
            recording.to_str().unwrap(),
            "--set",
            "maxPlayers=64",
            "--set",
            "password=hunter2",
        ],
    );
    let mut command = whipcord();
    command.args([
        "bots",
        &served.address,
        "--count",
        &bots.to_string(),
        "--for",
        "1",
        "--password",
        "hunter2",
    ]);
    assert!(
        command
            .env("WHIPCORD_HOME", served.home.path())
            .output()
            .unwrap()
            .status
            .success()
    );
    served.expect(&format!("[dice] visit {bots} "));
    served.kill();
    served.keep(folder);
    served
}

#[test]
fn fifty_bots_with_timers_random_numbers_pairs_and_storage_replay_identically_with_no_files_left() {
    let served = recorded(50);
    for gone in ["resources", "data"] {
        std::fs::remove_dir_all(served.root.join(gone)).unwrap();
    }
    let last_visit = served
        .log
        .iter()
        .find_map(|line| line.split_once("[dice] visit 50 "))
        .unwrap()
        .1;
    assert_run(
        &served.root,
        &["replay", "run.rec"],
        0,
        &[": identical", last_visit],
    );
    assert_eq!(
        served.root.read_dir().unwrap().count(),
        1,
        "a replay writes nothing"
    );
    let bytes = std::fs::read(served.root.join("run.rec")).unwrap();
    assert!(!bytes.windows(7).any(|window| window == b"hunter2"));
}

#[test]
fn a_pile_of_rigid_props_on_a_streamed_model_replays_identically_without_its_file() {
    let script = "const { Events } = kcds.core; let resting = 0;
        kcds.world.Prop.spawn('post', { x: 0.5, y: 0, z: 0 }, null, { x: 4, y: 4, z: 0.2 });
        for (let i = 0; i < 12; i++) kcds.world.Prop.spawn('shape:box', { x: Math.random(), y: 0, z: i / 2 }, null, 0.4, 'rigid');
        Events.on('propHit', (prop, speed) => console.log('hit', prop.id, speed));
        Events.on('propRest', () => console.log('resting', ++resting));";
    let files = [
        ("server.json", r#"{ "edition": 2 }"#),
        ("resources/pile/server.js", script),
        (
            "resources/pile/stream/post.gltf",
            include_str!("../../../examples/showcase/resources/camp/stream/objects/camp/post.gltf"),
        ),
        // The start waits several ticks for this one.
        (
            "resources/pile/stream/camp.gltf",
            include_str!("../../../examples/showcase/resources/camp/stream/objects/camp/camp.gltf"),
        ),
    ];
    let folder = scratch_server(&files).unwrap();
    let recording = folder.path().join("run.rec");
    let mut served = Served::folder(folder.path(), &["--record", recording.to_str().unwrap()]);
    // Those that land on the post may slide about for minutes.
    served.expect("[pile] resting 3");
    served.stop();
    std::fs::remove_dir_all(folder.path().join("resources/pile/stream")).unwrap();
    assert_run(
        folder.path(),
        &["replay", "run.rec"],
        0,
        &[": identical", "[pile] hit", "[pile] resting 3"],
    );
}

#[test]
fn an_edit_is_tried_against_the_recording_and_its_first_difference_is_named() {
    let served = recorded(2);
    let (root, script) = (
        &served.root,
        std::fs::read_to_string(served.root.join("resources/dice/server.js")).unwrap(),
    );
    // This shifts the number of every later request, whose answers must still find them.
    served.write(
        "resources/dice/server.js",
        format!("setTimeout(() => {{}}); {script}"),
    );
    assert_run(
        root,
        &["replay", "run.rec"],
        0,
        &["dice runs as it is now", ": identical"],
    );
    served.write("resources/dice/server.js", script);
    served.write("resources/dice/sides.js", "module.exports = -100");
    assert_run(
        root,
        &["replay", "run.rec"],
        1,
        &[
            "the first change that differs",
            "the first printed line that differs",
            "RangeError",
        ],
    );
    served.write("resources/dice/sides.js", "module.exports = 0");
    assert_run(
        root,
        &["replay", "run.rec"],
        1,
        &[
            "  recorded: player ",
            r#" holds {"kind":"rope","segments":2,"#,
            "every printed line is as recorded",
        ],
    );
    assert_run(
        root,
        &["replay", "run.rec", "--as-recorded"],
        0,
        &[": identical"],
    );
    assert_run(
        root,
        &["serve", "--port", "0", "--record", "run.rec"],
        1,
        &["never overwrites"],
    );
}

#[test]
fn a_replaced_script_process_is_replayed_without_the_tick_that_hung() {
    let folder = scratch_server(&[
        (
            "resources/bad/server.js",
            "kcds.core.Events.on('consoleCommand', () => /^(a+)+$/.test('a'.repeat(60) + '!'))",
        ),
        (
            "resources/good/server.lua",
            "print('up', math.random(1000000)) setTimeout(function() print('later') end, 1) setTimeout(function() print('last') end, 100)",
        ),
    ]);
    let folder = folder.unwrap();
    let mut served = Served::folder(
        folder.path(),
        &["--record", folder.path().join("run.rec").to_str().unwrap()],
    );
    served.expect("[good] last");
    served.enter("go");
    served.expect("the script process is replaced");
    served.expect("[good] last");
    served.stop();
    assert_run(
        folder.path(),
        &["replay", "run.rec"],
        0,
        &["never finished", ": identical"],
    );
}

#[test]
fn a_recording_of_version_1_replays_whole_and_up_to_any_cut() {
    let whole = std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("scripting/tests/scripting/recording-v1.bin"),
    )
    .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let replay = |bytes: &[u8]| {
        std::fs::write(folder.path().join("a.rec"), bytes).unwrap();
        run(folder.path(), &["replay", "a.rec", "--as-recorded"])
    };
    let (code, output) = replay(&whole);
    assert!(
        code == 0
            && output.contains("[sample] Ada says hello, visit 1")
            && output.contains(": identical")
            && !output.contains("cut"),
        "{output}"
    );
    for cut in (13..whole.len()).step_by(whole.len() / 12) {
        let (code, output) = replay(&whole[..cut]);
        assert!(
            code == 0 && output.contains(": identical"),
            "{cut}: {output}"
        );
    }
    for (bytes, cause) in [
        (&b"hello"[..], "not a recording"),
        (b"WHIPREC\n\x63\0\0\0", "version 99"),
        (b"WHIPREC\n\x01\0\0\0\x01\0\0\0\xc1", "damaged at byte 12"),
    ] {
        let (code, output) = replay(bytes);
        assert!(code == 1 && output.contains(cause), "{output}");
    }
}

/// The file pins version 2, so it must never be made again. Its resource is of edition 2, and
/// changes every part of a prop.
#[test]
fn a_recording_of_version_2_replays_in_the_edition_that_it_was_made_in() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/whipcord/scripter");
    let (code, output) = run(&folder, &["replay", "recording-v2.rec", "--as-recorded"]);
    assert!(
        code == 0 && output.ends_with(": identical\n") && !output.contains("up to there"),
        "{output}"
    );
    let found = output
        .lines()
        .find(|line| line.contains("an empty name finds"));
    assert!(found.is_some_and(|line| line.ends_with('0')), "{output}");
}

#[test]
fn a_recording_made_on_quickjs_replays_exactly() {
    let script = "const weak = [], turns = new Map();
        const timer = setInterval(() => {
          const cycle = { padding: Array(5000).fill(0) };
          weak.push(new WeakRef((cycle.self = cycle)));
          turns.set(cycle, Math.random());
          const seen = [Date.now(), new Date(), Date(), performance.now(), crypto.randomUUID(), ...turns.values()];
          kcds.core.Events.broadcast('seen', JSON.stringify([seen, weak.map((each) => typeof each.deref())]));
          turns.delete(cycle);
          if (weak.length == 10) clearInterval(timer), setTimeout(() => console.log('done'), 50);
        }, 10);";
    let folder = scratch_server(&[("resources/r/server.js", script)]).unwrap();
    let recording = folder.path().join("run.rec");
    let arguments = [
        "--set",
        "edition=2",
        "--record",
        recording.to_str().unwrap(),
    ];
    let mut served = Served::folder(folder.path(), &arguments);
    served.expect("[r] done");
    served.stop();
    // The folder alone says edition 1, so only the recording can name the engine.
    let (code, output) = run(folder.path(), &["replay", "run.rec", "--as-recorded"]);
    assert!(code == 0 && output.ends_with(": identical\n"), "{output}");
    let recorded = String::from_utf8_lossy(&std::fs::read(recording).unwrap()).into_owned();
    assert!(recorded.contains("quickjs"));
}

#[test]
fn wandering_npcs_with_models_replay_identically_without_their_files() {
    let script = "kcds.world.Prop.spawn('shape:box', { x: 2, y: 0, z: 0 });
        const npcs = [0, 1, 2].map((y) => kcds.characters.Npc.create({ position: { x: 0, y, z: 0 }, model: 'guard' }));
        npcs.forEach((npc) => npc.wander({ speed: 'run' }));
        let count = 0;
        setInterval(() => console.log('round', ++count, npcs.map((npc) => npc.jointPosition('LeftFoot').x)), 200);";
    let files = [
        ("server.json", r#"{ "edition": 2 }"#),
        ("resources/watch/server.js", script),
        (
            "resources/watch/stream/guard.gltf",
            include_str!("../../../examples/showcase/resources/watch/stream/guard.gltf"),
        ),
    ];
    let folder = scratch_server(&files).unwrap();
    let recording = folder.path().join("run.rec");
    let mut served = Served::folder(folder.path(), &["--record", recording.to_str().unwrap()]);
    let line = served.expect("[watch] round 6");
    served.stop();
    std::fs::remove_dir_all(folder.path().join("resources/watch/stream")).unwrap();
    assert_run(
        folder.path(),
        &["replay", "run.rec"],
        0,
        &[": identical", line.split_once("round 6").unwrap().1],
    );
}
