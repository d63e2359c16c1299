//! The script process and its parent can be of different releases, since a game may start an
//! installed `whipcord`.

use std::io::{Read, Write};
use std::process::{Command as Process, Stdio};
use std::time::Duration;

use serde::Deserialize;
use whipcord_protocol::{FrameReader, frame};
use whipcord_resources::{Resource, ServerFolder, Settings};
use whipcord_scripting::{
    Batch, Change, Command, Input, Launcher, Mode, Notice, ProcessEvent, ScriptProcess, Setup, Tick,
};

use super::{released, today};

fn setup() -> Setup {
    Setup {
        settings: Settings::default(),
        skeleton: None,
        catalog: None,
        seed: [0; 32],
        unix_epoch: 0.0,
        last_id: 0,
    }
}

/// A tick that starts a resource, which spawns one prop and moves it.
fn first_tick() -> Tick {
    let script = "kcds.world.Prop.spawn('crate', { x = 1, y = 2, z = 0 }).position = { x = 3, y = 4, z = 0 }";
    let folder =
        whipcord_harness::scratch_server(&[("resources/yard/server.lua", script)]).unwrap();
    let resources: Vec<Resource> = ServerFolder::open(folder.path(), &[])
        .unwrap()
        .scan()
        .resources;
    let inputs = vec![
        Input::Resources(resources),
        Input::Command(Command::Start(vec!["yard".into()])),
    ];
    Tick {
        inputs,
        ..Tick::default()
    }
}

#[track_caller]
fn assert_has_the_prop(batch: &Batch) {
    let [
        Change::ResourceStarted(name, None),
        Change::Prop(1, Some((prop, _))),
    ] = &batch.changes[..]
    else {
        panic!("{batch:?}");
    };
    assert_eq!(
        (&name[..], &prop.model[..], prop.position.to_array()),
        ("yard", "crate", [3.0, 4.0, 0.0])
    );
}

#[test]
#[ignore = "needs scripts/build-released"]
fn todays_supervisor_runs_the_released_script_process() {
    let launcher = Launcher::new(released().0, vec!["script-process".into()]);
    let (sender, events) = std::sync::mpsc::channel();
    let process = ScriptProcess::spawn(&launcher, &setup(), Vec::new(), move |event| {
        _ = sender.send(event)
    })
    .unwrap();
    process.send(&first_tick());
    loop {
        match events.recv_timeout(Duration::from_secs(60)).unwrap() {
            ProcessEvent::Batch(batch) => return assert_has_the_prop(&batch),
            ProcessEvent::Died(death) => panic!("{death:?}"),
            _ => {}
        }
    }
}

/// What the released supervisor reads.
#[derive(Deserialize)]
enum Output {
    Started,
    Notice(#[expect(dead_code, reason = "it only has to decode")] Notice),
    Batch(Batch),
}

#[test]
fn todays_script_process_answers_a_released_supervisor_in_version_1() {
    let heartbeat = tempfile::NamedTempFile::new().unwrap();
    let mut command = Process::new(today().0);
    command
        .arg("script-process")
        .arg(heartbeat.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let frames = [frame(&(Mode::default(), setup())), frame(&first_tick())].concat();
    child.stdin.as_mut().unwrap().write_all(&frames).unwrap();

    let (mut reader, mut chunk) = (FrameReader::new(1 << 20), [0; 4096]);
    let batch = loop {
        match reader.next_message().unwrap() {
            Some(Output::Batch(batch)) => break batch,
            Some(Output::Started | Output::Notice(_)) => {}
            None => {
                let length = child.stdout.as_mut().unwrap().read(&mut chunk).unwrap();
                assert_ne!(length, 0, "the script process ended");
                reader.push(&chunk[..length]);
            }
        }
    };
    assert_has_the_prop(&batch);
    // Waiting closes its input, which ends it.
    assert!(child.wait().unwrap().success());
}
