//! The console, and stopping the server.

use whipcord_client_sync::{Client, Event};

use crate::support::{Served, eventually};

pub fn closed(client: &Client) -> String {
    eventually("the end", || {
        client.events().into_iter().find_map(|event| {
            if let Event::Closed(reason) = event {
                Some(reason)
            } else {
                None
            }
        })
    })
}

#[test]
fn resources_are_listed_stopped_started_found_and_profiled() {
    let busy = "const kept = 'x'.repeat(3 << 20) + 1; kcds.core.Events.on('consoleCommand', (command, args) => console.log(command, args, kept.length))";
    let mut served = Served::files(
        &[
            ("resources/busy/server.js", busy),
            ("resources/other/server.lua", "print('hello')"),
        ],
        &[],
    );
    served.expect("listening");
    served.write("resources/new/package.json", r#"{ "name": "new" }"#);
    served.write("resources/new/server.lua", "print('fresh')");
    let script = [
        ("stop other", "stopped other"),
        ("resources", "other     stopped"),
        ("start othr", "did you mean other?"),
        ("ensure other", "[other] hello"),
        ("refresh", "found 3 resources"),
        ("start new", "[new] fresh"),
        ("restart", "usage: restart NAME"),
        ("help", "profile"),
        (
            "weather \"light rain\" 3",
            "[busy] weather [ 'light rain', '3' ]",
        ),
        ("profile", "slowest handler"),
    ];
    for (line, answer) in script {
        served.enter(line);
        served.expect(answer);
    }
    let row = served.expect("ms in consoleCommand");
    let mebibytes: f64 = row
        .split(" MiB")
        .next()
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!(
        row.contains(" busy ") && (3.0..10.0).contains(&mebibytes),
        "{row}"
    );
}

#[test]
fn players_are_listed_and_kicked() {
    let mut served = Served::files(&[("resources/r/server.lua", "")], &[]);
    let ada = served.client("Ada");
    served.enter("players");
    assert!(
        served
            .expect("Ada       127.0.0.1")
            .ends_with(&served.options("Ada").identity().unwrap())
    );
    served.enter("kick 1 too loud");
    assert_eq!(closed(&ada), "too loud");
}

#[cfg(unix)]
#[test]
fn a_signal_stops_resources_in_order_tells_clients_why_and_exits_0() {
    use rustix::process::Signal;
    let script = |name: &str| {
        format!(
            "kcds.core.Events.on('playerDisconnect', () => console.log('saved'));
             kcds.core.Events.on('resourceStop', async (of) => of == '{name}' && console.log(await new Promise((done) => setTimeout(done, 50, 'bye'))));"
        )
    };
    let manifest = r#"{ "name": "app", "kcds": { "requires": ["lib"] } }"#.to_owned();
    for signal in [Signal::INT, Signal::TERM] {
        let mut served = Served::files(
            &[
                ("resources/app/server.js", script("app")),
                ("resources/lib/server.js", script("lib")),
                ("resources/app/package.json", manifest.clone()),
            ],
            &[],
        );
        served.close_input();
        let client = served.client("a");
        crate::support::signal(served.pid(), signal);
        assert_eq!(
            (closed(&client).as_str(), served.wait().code()),
            ("the server is shutting down", Some(0))
        );
        for text in ["[app] saved", "[app] bye", "[lib] bye"] {
            served.expect(text);
        }
    }
}
