//! Version 1 recordings, as the released `serve --record` wrote them.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::fs;
use std::path::Path;

use whipcord_scripting::recording::{Reader, Record};
use whipcord_scripting::{Change, Input, Request};

use super::scenarios::{self, RECORDED};
use super::{fixture, released, today};

fn recording(name: &str) -> Vec<u8> {
    fs::read(fixture(&format!("recordings/{name}.rec"))).unwrap()
}

/// Splits a recording into its records' bytes, without the code under test.
fn encoded_records(file: &[u8]) -> Vec<&[u8]> {
    let mut rest = file.strip_prefix(b"WHIPREC\n\x01\0\0\0").unwrap();
    let mut records = Vec::new();
    while !rest.is_empty() {
        let (length, after) = rest.split_first_chunk().unwrap();
        let (record, after) = after.split_at(u32::from_le_bytes(*length) as usize);
        records.push(record);
        rest = after;
    }
    records
}

/// A new field would be written even if it is optional, and a removed one would be lost.
#[test]
fn each_record_decodes_and_encodes_again_to_the_same_bytes() {
    for name in RECORDED {
        let file = recording(name);
        let encoded = encoded_records(&file);
        assert_eq!(Reader::new(&file[..]).unwrap().count(), encoded.len());
        for (read, bytes) in Reader::new(&file[..]).unwrap().zip(encoded) {
            let decoded: Record = rmp_serde::from_slice(bytes).unwrap();
            for record in [decoded, read.unwrap()] {
                let again = rmp_serde::to_vec_named(&record).unwrap();
                assert!(again == bytes, "{name}.rec has other bytes for {record:?}");
            }
        }
    }
}

/// The test above pins only the types that the fixtures hold.
#[test]
fn the_fixtures_hold_every_kind_of_record_input_and_change() {
    let mut found = BTreeSet::new();
    let mut note = |kind: &str, value: &dyn Debug| {
        let variant: String = format!("{value:?}")
            .chars()
            .take_while(char::is_ascii_alphabetic)
            .collect();
        found.insert(format!("{kind}::{variant}"));
    };
    for name in RECORDED {
        for bytes in encoded_records(&recording(name)) {
            let record: Record = rmp_serde::from_slice(bytes).unwrap();
            note("Record", &record);
            match &record {
                Record::Start(_) => {}
                Record::Log(line) => note("Level", &line.level),
                Record::Read(lookup, answer) => {
                    note("Lookup", lookup);
                    note("Found", answer);
                }
                Record::Tick(tick) => {
                    for input in &tick.inputs {
                        note("Input", input);
                        match input {
                            Input::Command(command) => note("Command", command),
                            Input::Done(_, Ok(response)) => note("Response", response),
                            Input::Done(_, failure) => note("Response", failure),
                            _ => {}
                        }
                    }
                }
                Record::Changes(changes) => {
                    for change in changes {
                        note("Change", change);
                        match change {
                            Change::Part(_, part) => note("PlayerPart", part),
                            Change::Request(_, Request::Storage(_, op)) => note("Request", op),
                            Change::Request(_, request) => note("Request", request),
                            _ => {}
                        }
                    }
                }
            }
        }
    }
    // A server never records `Input::Client` or `Input::Test`.
    let kinds = [
        ("Record", "Start Tick Read Log Changes"),
        (
            "Input",
            "Resources Command Connecting Adopt Loaded Left Chat Speeding Measure",
        ),
        ("Input", "ClientEvent Done"),
        (
            "Command",
            "Start Stop Restart Reload Resume Shutdown List Profile Console",
        ),
        (
            "Change",
            "Admit Disconnect Ready Place Part Value Prop Define Forget Chat Event",
        ),
        ("Change", "ResourceStarted ResourceStopped Request"),
        ("PlayerPart", "Held Actions Layers Pose Aims"),
        ("Request", "Get Put Swap Keys Fetch"),
        ("Response", "Stored Flag Keys Http Err"),
        ("Lookup", "Module Text Clips"),
        ("Found", "Text Clips Failure"),
        ("Level", "Debug Info Warn Error"),
    ];
    for (kind, variants) in kinds {
        for variant in variants.split(' ') {
            assert!(
                found.contains(&format!("{kind}::{variant}")),
                "no {kind}::{variant} in {found:?}"
            );
        }
    }
}

fn assert_replays_identically(name: &str, file: &Path) {
    let output = today().run(
        file.parent().unwrap(),
        &["replay", file.to_str().unwrap(), "--as-recorded"],
    );
    let printed: &[&str] = match name {
        "models" => &["[dancer] plays true", "[dancer] edited", "never finished"],
        _ => &[
            "[yard] Ada answers 2",
            "[yard] stored Ada 2 true",
            "[yard] fetched pong",
        ],
    };
    assert!(
        output.ends_with(": identical\n")
            && !output.contains("replayed up to there")
            && printed.iter().all(|text| output.contains(text)),
        "{name}:\n{output}"
    );
}

#[test]
fn the_fixtures_replay_with_no_difference() {
    for name in RECORDED {
        assert_replays_identically(name, &fixture(&format!("recordings/{name}.rec")));
    }
}

#[test]
#[ignore = "needs scripts/build-released"]
fn what_the_released_binary_records_now_replays_with_no_difference() {
    for name in RECORDED {
        let root = tempfile::tempdir().unwrap();
        assert_replays_identically(name, &scenarios::record(&released(), name, root.path()));
    }
}

#[test]
fn what_is_recorded_today_replays_and_reads_as_released_records() {
    let root = tempfile::tempdir().unwrap();
    let path = scenarios::record(&today(), "lua", root.path());
    assert_replays_identically("lua", &path);

    let models = |file: &[u8]| {
        let mut models = BTreeSet::new();
        for record in Reader::new(file).unwrap() {
            let Record::Changes(changes) = record.unwrap() else {
                continue;
            };
            for change in changes {
                if let Change::Prop(_, Some((prop, _))) = change {
                    models.insert((prop.model, prop.glide.is_some(), prop.attachment.is_some()));
                }
            }
        }
        models
    };
    let (file, expected) = (fs::read(path).unwrap(), models(&recording("lua")));
    assert!(file.starts_with(b"WHIPREC\n\x02\0\0\0") && !expected.is_empty());
    assert_eq!(models(&file), expected);
}

#[test]
fn a_recording_that_a_released_program_writes_with_todays_library_replays() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("copy.rec");
    let recorder = whipcord_scripting::recording::Recorder::create(&path).unwrap();
    for record in Reader::new(&recording("lua")[..]).unwrap() {
        recorder.write(&record.unwrap());
    }
    assert_replays_identically("lua", &path);
}
