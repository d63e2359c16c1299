//! New addresses, reconnecting, and disks that fail.

use std::io::Read;
use std::net::UdpSocket;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use whipcord_client_sync::{Client, Event, Reconnect};

use super::{EMPTY, assert_playing, events_until, serve};
use crate::console::closed;
use crate::support::{Served, eventually, scratch_server, whipcord};

/// A home router: it passes one client's packets on from the outer address that the number picks,
/// until that is dropped.
fn router(server: &str) -> (String, Arc<AtomicUsize>) {
    let sockets = ["127.0.0.1:0", "127.0.0.2:0", "127.0.0.3:0"]
        .map(|address| UdpSocket::bind(address).unwrap());
    sockets
        .iter()
        .for_each(|socket| socket.set_nonblocking(true).unwrap());
    let (address, choice) = (
        sockets[0].local_addr().unwrap().to_string(),
        Arc::new(AtomicUsize::new(1)),
    );
    let (server, chosen) = (server.to_owned(), Arc::downgrade(&choice));
    std::thread::spawn(move || {
        let (mut packet, mut client) = ([0; 2000], None);
        while let Some(outer) = chosen
            .upgrade()
            .map(|chosen| &sockets[chosen.load(Relaxed)])
        {
            while let Ok((size, from)) = sockets[0].recv_from(&mut packet) {
                client = Some(from);
                _ = outer.send_to(&packet[..size], &server);
            }
            while let (Ok(size), Some(client)) = (outer.recv(&mut packet), client) {
                _ = sockets[0].send_to(&packet[..size], client);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    });
    (address, choice)
}

#[test]
fn a_client_whose_address_changes_keeps_playing() {
    let mut served = serve(&EMPTY, &[]);
    let (mut options, outer) = (served.options("a"), router(&served.address));
    options.address = outer.0;
    let client = Client::connect(&options).unwrap();
    served.expect("joined from 127.0.0.2");
    assert_playing(&client);
    outer.1.store(2, Relaxed);
    assert_playing(&client);
    assert_eq!((served.count("joined"), served.count("left")), (1, 0));
}

fn returning(served: &Served, give_up_after: Duration) -> Client {
    let mut options = served.options("a");
    let [first_wait, longest_wait] = [100, 400].map(Duration::from_millis);
    options.reconnect = Some(Reconnect {
        first_wait,
        longest_wait,
        give_up_after,
    });
    let client = Client::connect(&options).unwrap();
    events_until(&client, |event| *event == Event::Ready);
    client
}

#[test]
fn a_client_comes_back_after_a_restart_or_a_crash_to_a_new_world_but_not_after_a_kick() {
    let script =
        |model: &str| format!("kcds.world.Prop.spawn('{model}', {{ x = 0, y = 0, z = 0 }})");
    let folder = scratch_server(&[("resources/r/server.lua", script("first"))]).unwrap();
    let original = Served::folder(folder.path(), &[]);
    let (port, mut client) = (
        original.address.rsplit(':').next().unwrap().to_owned(),
        returning(&original, Duration::MAX),
    );
    let (files, mut servers) = (client.file_reader(), vec![original]);
    for (model, cause) in [
        ("second", "the server is shutting down"),
        ("third", "the server has restarted"),
    ] {
        assert_eq!(client.update().props().count(), 1);
        let old = servers.last_mut().unwrap();
        old.write("resources/r/server.lua", script(model));
        old.write("resources/r/stream/name.txt", model);
        if model == "second" {
            old.enter("quit")
        } else {
            old.kill()
        }
        old.wait();
        servers.push(Served::folder(folder.path(), &["--port", &port]));
        let mut events = events_until(&client, |event| *event == Event::Ready);
        assert!(
            matches!(&events[0], Event::Reconnecting { reason, .. } if reason == cause),
            "{events:?}"
        );
        events.retain(|event| {
            !matches!(
                event,
                Event::Reconnecting { .. } | Event::Placed { .. } | Event::Download(_)
            )
        });
        assert_eq!(
            events,
            [
                Event::Reconnected,
                Event::Resources,
                Event::FilesReady,
                Event::Ready
            ]
        );
        assert_eq!(
            client
                .update()
                .props()
                .map(|prop| prop.model())
                .collect::<Vec<_>>(),
            [model]
        );
        let (files, mut name) = (files.clone(), String::new());
        let opened =
            std::thread::spawn(move || files.open("r", "Stream/Name.txt").unwrap().unwrap());
        opened.join().unwrap().read_to_string(&mut name).unwrap();
        assert_eq!(name, model);
        assert_playing(&client);
    }
    servers.last_mut().unwrap().enter("kick a");
    assert_eq!(
        events_until(&client, |_| true),
        [Event::Closed("you were kicked".into())]
    );
}

#[test]
fn waits_double_up_to_their_longest_and_a_client_can_leave_or_give_up_meanwhile() {
    let mut served = serve(&EMPTY, &[]);
    let (mut patient, hasty) = (
        returning(&served, Duration::MAX),
        returning(&served, Duration::from_secs(1)),
    );
    served.enter("quit");
    let mut waits = Vec::new();
    eventually("a fourth attempt", || {
        let wait = |event| {
            if let Event::Reconnecting { attempt, wait, .. } = event {
                Some((attempt, wait))
            } else {
                None
            }
        };
        waits.extend(patient.events().into_iter().filter_map(wait));
        waits.last().filter(|(attempt, _)| *attempt >= 4).map(drop)
    });
    for (attempt, wait) in waits {
        let full = [100, 200, 400][(attempt as usize - 1).min(2)];
        assert!(
            (full / 2..=full).contains(&wait.as_millis()),
            "{wait:?} before attempt {attempt}"
        );
    }
    assert!(closed(&hasty).starts_with("can't reach"));
    patient.leave();
    assert_eq!(closed(&patient), "left");
}

#[test]
fn a_full_disk_gives_a_clear_error_and_loses_nothing() {
    let script = "
        local Storage = kcds.core.Storage
        kcds.core.Events.on('consoleCommand', function(value)
          Storage.set('k', value:rep(50000)):next(function() print('stored') end, function(error) print(tostring(error)) end)
          Storage.get('k'):next(function(value) print('holds ' .. value:sub(1, 3)) end, function() print('holds ?') end)
        end)";
    let mut served = serve(&[("resources/r/server.lua", script)], &[]);
    let (client, bans, pid) = (
        served.client("a"),
        served.root.join("data/bans.json"),
        Pid::from_raw(served.pid() as i32),
    );
    let mut run = |script: &[(&str, &str)]| {
        for (line, answer) in script {
            served.enter(line);
            served.expect(answer);
        }
    };
    run(&[("old", "holds old"), ("ban 192.0.2.1", "banned")]);
    let before = std::fs::read(&bans).unwrap();
    // No file may grow past 16 bytes, which fails each write part of the way as a full disk does.
    prlimit(
        pid,
        Resource::Fsize,
        Rlimit {
            current: Some(16),
            maximum: None,
        },
    )
    .unwrap();
    run(&[
        ("new", "[r] Error: storage failed"),
        ("ban 192.0.2.2", "bans.json: File too large"),
    ]);
    assert_playing(&client);
    assert_eq!(std::fs::read(&bans).unwrap(), before);
    let mut storage = whipcord_server::Storage::new(bans.parent().unwrap());
    let stored = storage.execute(&[(
        "r".into(),
        whipcord_scripting_boundary::StorageOp::Get("k".into()),
    )]);
    assert!(
        stored
            == Ok(vec![whipcord_scripting_boundary::Response::Stored(Some(
                format!("\"{}\"", "old".repeat(50_000))
            ))])
    );
    prlimit(
        pid,
        Resource::Fsize,
        Rlimit {
            current: None,
            maximum: None,
        },
    )
    .unwrap();
    run(&[("yet", "holds yet"), ("ban 192.0.2.2", "banned")]);
}

#[test]
fn a_damaged_file_in_data_is_named_and_left_as_it_is() {
    let cases = [
        (
            "bans.json",
            r#"{ "format": 1, "addresses": { "192.0"#,
            "EOF while parsing",
        ),
        ("bans.json", "", "EOF while parsing"),
        (
            "bans.json",
            r#"{ "format": 1, "identities": { "Bo": {} } }"#,
            "'Bo' is not an identity",
        ),
        (
            "bans.json",
            r#"{ "format": 2, "other": 1 }"#,
            "from a newer Whipcord",
        ),
        (
            "storage.sqlite",
            "not a database at all",
            "file is not a database",
        ),
    ];
    for (file, content, cause) in cases {
        let folder = scratch_server(&[(format!("data/{file}"), content)]).unwrap();
        let output = whipcord()
            .arg("serve")
            .arg(folder.path())
            .args(["--port", "0"])
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains(file) && message.contains(cause),
            "{message}"
        );
        assert_eq!(
            std::fs::read_to_string(folder.path().join("data").join(file)).unwrap(),
            content
        );
    }
    let mut served = serve(&EMPTY, &[]);
    served.write("data/bans.json", "half an edit");
    served.enter("ban 192.0.2.1");
    served.expect("can't change");
    assert_eq!(
        std::fs::read_to_string(served.root.join("data/bans.json")).unwrap(),
        "half an edit"
    );
}
