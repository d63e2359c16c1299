//! Whatever one client sends, the server goes on, its log stays clean, and another client can use
//! all that it is sent.
#![no_main]

use std::net::Ipv4Addr;

use whipcord_client_sync::{Outgoing, Session};
use whipcord_entities::{DEFAULT_DIMENSION, Lock};
use whipcord_fuzz::{PASSWORD, Step, assert_printable, seconds};
use whipcord_protocol::{ChatLine, Hello};
use whipcord_resources::Settings;
use whipcord_scripting_boundary::{Batch, Change, Input};
use whipcord_server::{Hub, Task};

const ONLOOKER: u64 = 1;
const STRANGER: u64 = 2;

/// What scripts that admit everyone and pass everything on would do.
fn relay(input: Input) -> Vec<Change> {
    match input {
        Input::Connecting {
            connection: id,
            hello,
            ..
        } => {
            assert_eq!(hello.password, None);
            let (position, heading, dimension) =
                (Some([0.0; 3].into()), Some(0.0), DEFAULT_DIMENSION);
            vec![
                Change::Admit(id, id),
                Change::Place {
                    id,
                    epoch: 1,
                    position,
                    heading,
                    dimension,
                    lock: Lock::Free,
                },
            ]
        }
        Input::Loaded(id) => vec![Change::Ready(id)],
        Input::Chat(_, text) => {
            assert_printable(&text);
            vec![Change::Chat(
                None,
                ChatLine {
                    author: "someone".into(),
                    text,
                    color: None,
                },
            )]
        }
        Input::ClientEvent(_, name, payload) => vec![Change::Event(None, name, payload)],
        _ => Vec::new(),
    }
}

fn settle(hub: &mut Hub, onlooker: &mut Session, now: f64) {
    for _ in 0..2 {
        for outgoing in onlooker.poll(now) {
            match outgoing {
                Outgoing::Stream(bytes) => hub.receive_stream(now, ONLOOKER, &bytes),
                Outgoing::Datagram(bytes) => hub.receive_datagram(now, ONLOOKER, &bytes),
            }
        }
        for task in hub.poll_tasks(now) {
            match task {
                Task::Tick(tick) => {
                    assert!(
                        tick.moves
                            .iter()
                            .all(|(_, _, movement)| movement.is_possible())
                    );
                    let mut batch = Batch::default();
                    batch.changes = tick.inputs.into_iter().flat_map(relay).collect();
                    batch.last_id = STRANGER;
                    hub.apply_batch(now, batch);
                }
                Task::Stream(ONLOOKER, bytes) => {
                    onlooker.receive_stream(now, &bytes);
                    hub.stream_written(now, ONLOOKER, bytes.len());
                }
                Task::Datagram(ONLOOKER, bytes) => onlooker.receive_datagram(now, &bytes),
                Task::Log(line) => assert_printable(&line.text),
                _ => {}
            }
        }
        onlooker
            .take_files_wanted()
            .then(|| onlooker.files_loaded());
    }
    assert_eq!(onlooker.closed(), None);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let settings = Settings {
        password: Some(PASSWORD.into()),
        max_speed: Some(5.0),
        ..Settings::default()
    };
    let mut hub = Hub::new(settings, None, [0; 32]);
    let mut onlooker = Session::new(Hello {
        password: Some(PASSWORD.into()),
        ..Hello::new("onlooker")
    });
    for connection in [ONLOOKER, STRANGER] {
        hub.connected(
            0.0,
            connection,
            Ipv4Addr::new(127, 0, 0, connection as u8).into(),
            "key".into(),
        );
    }
    let mut now = 0.0;
    settle(&mut hub, &mut onlooker, now);
    for (step, bytes) in Step::read_all(input).chain([(Step::Wait, vec![10])]) {
        match step {
            Step::Frame | Step::Raw => hub.receive_stream(now, STRANGER, &bytes),
            Step::Datagram => hub.receive_datagram(now, STRANGER, &bytes),
            Step::Wait => {
                now += seconds(&bytes);
                settle(&mut hub, &mut onlooker, now);
            }
        }
    }
});
