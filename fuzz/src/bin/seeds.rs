//! Writes each target's first inputs into the folder that is named. They are made afresh, so they
//! follow the formats.

use std::error::Error;
use std::fs;
use std::io::Read;
use std::net::Ipv4Addr;
use std::path::Path;

use whipcord_client_sync::{Outgoing, Session};
use whipcord_fuzz::{PASSWORD, SECRET, Step};
use whipcord_protocol::{Hello, ToServer, Version};
use whipcord_resources::ServerFolder;
use whipcord_resources::sealed::{FileId, Sealer};
use whipcord_scripting::ScriptHost;
use whipcord_scripting_boundary::recording::{Record, Recorder, Start};
use whipcord_scripting_boundary::{Command, Found, Input, Lookup, Setup};
use whipcord_server::{Hub, Task};

// Nothing here is fuzzed, but the instrumented crates need libFuzzer's symbols.
use libfuzzer_sys as _;

type Outcome<T> = Result<T, Box<dyn Error>>;

const MANIFEST: &str = r#"{ "name": "a", "kcds": { "serverScripts": ["server.js"], "client": ".\\client.lua",
  "sharedScripts": [], "language": { "server": "javascript", "client": "lua" }, "files": ["**/*.{glb,json}", "[a-z]?*"],
  "exports": ["x"], "requires": ["b", { "name": "c", "optional": true }], "errorBehavior": "restart" } }"#;
const SETTINGS: &str = r#"{ "bind": "::", "port": 1, "http": "localhost:80", "storage": "postgres://db", // comment
  "name": "n", "password": "p", "resources": ["a"], "maxSpeed": 1e1, "gait": { "idle": "i" }, "limitLoopback": true,
  "web": { "port": 2, "domain": "a.b", "trustedProxies": ["10.0.0.0/8", "::1"], "origins": ["https://a:443/", "*"] }, }"#;
/// A handshake, a WebSocket message, a ticket, a file's id, a range, forwarded addresses and a site.
const WEB: [&[u8]; 7] = [
    [whipcord_protocol::web::OPENING; 14].as_flattened(),
    b"\x01datagram",
    &[b'a'; 32],
    &[b'F'; 64],
    b"::ffff:10.0.0.0/8",
    b"192.0.2.7:1, [2001:db8::1]:2,10.0.0.2",
    b"https://game.example:7777",
];
const CATALOG: &str = r#"{ "models": ["m"], "effects": ["a.b.c"], "clips": ["c"] }"#;
const SKELETON: &str = r#"{ "joints": [{ "name": "Hips", "parent": null, "offset": [0, 0, 1] },
  { "name": "RightHand", "parent": "Hips", "offset": [1, 0, 0], "rotation": [0, 0, 0, 1] },
  { "name": "LeftHand", "parent": "Hips", "offset": [-1, 0, 0] }],
  "capsules": [{ "from": "Hips", "to": "LeftHand", "radius": 0.1 }] }"#;

fn write_frames(mut bytes: &[u8], input: &mut Vec<u8>) {
    // A greeting is not a frame.
    if bytes.starts_with(b"WHIP") {
        Step::Raw.write(&bytes[..8], input);
        bytes = &bytes[8..];
    }
    while let Some((length, rest)) = bytes.split_first_chunk() {
        let Some((frame, rest)) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)
        else {
            break;
        };
        Step::Frame.write(frame, input);
        bytes = rest;
    }
}

/// What one of two walking clients sends and receives in a short visit to this server, and its
/// records.
fn visit(root: &Path, version: Version) -> Outcome<(Vec<u8>, Vec<u8>, Vec<Record>)> {
    let folder = ServerFolder::open(root, &[])?;
    let (settings, resources) = (folder.settings.clone(), folder.load().resources);
    let mut hub = Hub::new(settings.clone(), None, SECRET);
    let setup = Setup {
        settings,
        skeleton: None,
        catalog: None,
        seed: SECRET,
        unix_epoch: 0.0,
        last_id: 0,
    };
    let mut records = vec![Record::Start(Start::of(&setup).into())];
    let mut scripts = ScriptHost::new(setup, drop)?;
    let names = resources
        .iter()
        .map(|resource| resource.name.clone())
        .collect();
    hub.queue_input(Input::Resources(resources));
    hub.command(Command::Start(names));
    let mut sessions = [0, 1].map(|id| {
        hub.connected(0.0, id, Ipv4Addr::LOCALHOST.into(), "key".into());
        Session::with_highest_version(
            Hello {
                password: Some(PASSWORD.into()),
                ..Hello::new("a")
            },
            version,
        )
    });
    let mut inputs: [[Vec<u8>; 2]; 2] = Default::default();
    for step in 0..16 {
        let now = f64::from(step) * 0.06;
        for (id, (session, [sent, received])) in (0..).zip(sessions.iter_mut().zip(&mut inputs)) {
            session.take_files_wanted().then(|| session.files_loaded());
            session.walk(now, [if step < 12 { 1.4 } else { 0.0 }, 0.0].into());
            if step == 8 {
                session.send_message(ToServer::Chat("hello".into()))?;
                session.send_message(ToServer::Event(
                    "hello".into(),
                    r#"{"a":[1.5,"\u00e9",null]}"#.into(),
                ))?;
            }
            for outgoing in session.poll(now) {
                match outgoing {
                    Outgoing::Stream(bytes) => (
                        write_frames(&bytes, sent),
                        hub.receive_stream(now, id, &bytes),
                    ),
                    Outgoing::Datagram(bytes) => (
                        Step::Datagram.write(&bytes, sent),
                        hub.receive_datagram(now, id, &bytes),
                    ),
                };
            }
            Step::Wait.write(&[6], sent);
            (step % 4 == 3).then(|| Step::Wait.write(&[6], received));
        }
        for task in hub.poll_tasks(now) {
            match task {
                Task::Tick(tick) => {
                    records.push(Record::Tick(tick.clone()));
                    let batch = scripts.run_tick(tick);
                    records.push(Record::Changes(batch.changes.clone()));
                    hub.apply_batch(now, batch);
                }
                Task::Log(line) => records.push(Record::Log(line)),
                Task::Publish(_, run) => hub.publish(run, Vec::new()),
                Task::Stream(id, bytes) => {
                    write_frames(&bytes, &mut inputs[id as usize][1]);
                    sessions[id as usize].receive_stream(now, &bytes);
                }
                Task::Datagram(id, bytes) => {
                    Step::Datagram.write(&bytes, &mut inputs[id as usize][1]);
                    sessions[id as usize].receive_datagram(now, &bytes);
                }
                _ => {}
            }
        }
    }
    if !sessions[0].is_ready() {
        return Err(format!("no client got into {}", root.display()).into());
    }
    let [[sent, received], _] = inputs;
    Ok((sent, received, records))
}

/// A recording of this record alone, so that a mutation needn't get past others to reach it.
fn recording_of(record: &Record) -> Outcome<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("recording");
    Recorder::create(&path)?.append(record);
    Ok(fs::read(path)?)
}

fn main() -> Outcome<()> {
    let out = std::env::args()
        .nth(1)
        .ok_or("name a folder to write the seeds to")?;
    let (project, mut count) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), 0);
    let mut seed = |target: &str, bytes: &[u8]| {
        count += 1;
        let folder = Path::new(&out).join(target);
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(format!("seed-{count}")), bytes))
    };

    let everything = tempfile::tempdir()?;
    fs::write(
        everything.path().join("package.json"),
        r#"{ "name": "all", "kcds": { "exports": ["make"] } }"#,
    )?;
    fs::copy(
        project.join("harness/tests/harness/everything.js"),
        everything.path().join("server.js"),
    )?;
    for root in [
        everything.path(),
        &project.join("examples/duel"),
        &project.join("examples/showcase"),
    ] {
        for &version in Version::ALL {
            let (sent, received, records) = visit(root, version)?;
            seed("to_server", &sent).and(seed("to_client", &received))?;
            for record in &records {
                seed("recordings", &recording_of(record)?)?;
            }
        }
    }

    WEB.iter().try_for_each(|bytes| seed("web", bytes))?;

    for (which, text) in (0..).zip([MANIFEST, SETTINGS, CATALOG, SKELETON]) {
        seed("folders", &[&[which], text.as_bytes()].concat())?;
        seed(
            "folders",
            &[which]
                .into_iter()
                .chain(text.encode_utf16().flat_map(u16::to_le_bytes))
                .collect::<Vec<_>>(),
        )?;
    }

    let mut container = Vec::new();
    Sealer::new(&SECRET, "r", &b"crack"[..])?.read_to_end(&mut container)?;
    seed("sealed", &container).and(seed(
        "sealed",
        &FileId::new(&SECRET, "r", &SECRET).to_request(),
    ))?;
    for name in ["javascript", "lua"] {
        let version_1 = project.join(format!(
            "tests/whipcord/released/fixtures/recordings/{name}.rec"
        ));
        seed("recordings", &fs::read(version_1)?)?;
    }
    let lookup = Lookup::Text {
        resource: "r".into(),
        path: "a.js".into(),
    };
    Ok(seed(
        "recordings",
        &recording_of(&Record::Read(lookup, Found::Text("1".into())))?,
    )?)
}
