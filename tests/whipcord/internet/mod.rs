//! A server on a public address, and many on one database. Other addresses are played by 127.x.y.z,
//! which needs Linux.
#![cfg(target_os = "linux")]

mod admission;
mod agones;
pub mod cluster;
mod connections;
mod direct;
mod messages;
mod postgres;
mod postgres_settings;
mod postgres_tls;
mod raw_client;
mod staying_up;
mod storage;
mod watching;

use whipcord_client_sync::{Client, ConnectOptions, Event};

use crate::support::{Served, eventually};

const EMPTY: [(&str, &str); 1] = [("resources/r/server.lua", "")];

/// A server with these `KEY=VALUE` settings.
fn serve(files: &[(&str, &str)], settings: &[&str]) -> Served {
    Served::files(
        files,
        &settings
            .iter()
            .flat_map(|setting| ["--set", setting])
            .collect::<Vec<_>>(),
    )
}

/// Someone with a home, and so an identity, of their own.
fn person(served: &Served, nickname: &str) -> ConnectOptions {
    let mut options = served.options(nickname);
    options.home = Some(served.root.join(".homes").join(nickname));
    options
}

fn refusal(options: &ConnectOptions) -> String {
    Client::connect(options).unwrap_err().to_string()
}

/// The client's events up to the batch that has one that is wanted.
fn events_until(client: &Client, is_wanted: impl Fn(&Event) -> bool) -> Vec<Event> {
    let mut seen = Vec::new();
    eventually("an event", || {
        seen.extend(client.events());
        seen.iter().any(&is_wanted).then_some(())
    });
    seen
}

/// Says a line, and waits for the server to pass it back.
#[track_caller]
fn assert_playing(client: &Client) {
    let text = format!("still here {}", fastrand::u32(..));
    client.say(&text).unwrap();
    let is_echo = |event: &Event| matches!(event, Event::Chat(line) if line.text == text);
    let events = events_until(client, |event| {
        is_echo(event) || matches!(event, Event::Closed(_))
    });
    assert!(events.iter().any(is_echo), "{:?}", events.last());
}

/// Runs `round`, which exceeds some limit, four times while a bystander plays. The first round
/// warms the server up, and the other three must not make its memory grow.
#[track_caller]
fn assert_harmless(served: &Served, bystander: &Client, mut round: impl FnMut()) {
    let sizes = [(); 4].map(|()| {
        round();
        assert_playing(bystander);
        served.memory_bytes() >> 20
    });
    assert!(sizes[3] <= sizes[0] + 8, "the server grew: {sizes:?} MiB");
}
