//! The HTTP endpoints, and JSON logs.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{EMPTY, assert_harmless, serve};
use crate::support::{PATIENCE, Served, eventually, scratch_server, whipcord};

fn http_address(served: &mut Served) -> String {
    served
        .expect("answering HTTP at ")
        .rsplit("http://")
        .next()
        .unwrap()
        .into()
}

/// Whatever comes before the server hangs up.
fn answer(stream: &mut TcpStream) -> String {
    let mut text = String::new();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let ended = stream.read_to_string(&mut text);
    assert!(
        !ended.is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock),
        "it never hung up"
    );
    text
}

/// The status and the body.
fn get(address: &str, path: &str) -> Option<(u16, String)> {
    let mut stream = TcpStream::connect(address).unwrap();
    _ = stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").as_bytes());
    let text = answer(&mut stream);
    Some((
        text.get(9..12)?.parse().unwrap(),
        text.split_once("\r\n\r\n")?.1.into(),
    ))
}

#[test]
fn health_status_and_metrics_follow_the_server() {
    let script = "
        Kept = ('x'):rep(3 << 20)
        kcds.world.Prop.spawn('box', { x = 0, y = 0, z = 0 })
        kcds.core.Events.on('resourceStop', function() return Promise.create(function() end) end)";
    let mut served = serve(
        &[("resources/r/server.lua", script)],
        &["http=0", "name=The \"Yard\"", "password=hush"],
    );
    let (key, address) = (
        served
            .expect("key is ")
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned(),
        http_address(&mut served),
    );
    assert_eq!(
        (
            get(&address, "/healthz").unwrap(),
            get(&address, "/").unwrap().0
        ),
        ((200, "ok\n".into()), 404)
    );
    let mut options = served.options("a");
    options.password = Some("hush".into());
    let mut client = whipcord_client_sync::Client::connect(&options).unwrap();
    super::assert_playing(&client);

    let status = || serde_json::from_str::<Value>(&get(&address, "/status").unwrap().1).unwrap();
    let status = eventually("a player", || {
        Some(status()).filter(|status| status["players"] == 1)
    });
    let fields = [
        "name",
        "state",
        "key",
        "maxPlayers",
        "hasPassword",
        "resources",
    ]
    .map(|field| status[field].clone());
    assert_eq!(
        json!(fields),
        json!(["The \"Yard\"", "running", key, 32, true, ["r"]])
    );
    assert!(!status.to_string().contains("hush"));

    let metric = |name: &str| {
        let page = get(&address, "/metrics").unwrap().1;
        page.lines().find_map(|line| {
            line.strip_prefix(&format!("whipcord_{name} "))?
                .parse::<f64>()
                .ok()
        })
    };
    let memory = eventually("usage", || metric("resource_memory_bytes{resource=\"r\"}"));
    assert!((3e6..1e7).contains(&memory), "{memory}");
    assert_eq!(
        ["players", "props", "admitted_total"].map(metric),
        [Some(1.0); 3]
    );
    for name in [
        "tick_seconds_sum",
        "send_seconds_count",
        "sent_packets_total",
        "resource_seconds_total{resource=\"r\"}",
    ] {
        assert!(metric(name).unwrap() > 0.0, "{name}");
    }
    let traffic = client.traffic();
    client.leave();
    eventually("nobody", || (metric("players") == Some(0.0)).then_some(()));
    assert!(
        metric("sent_bytes_total").unwrap() >= traffic.bytes_received as f64,
        "a total outlasts its connection"
    );
    assert!(metric("lost_packets_total").unwrap() < metric("sent_packets_total").unwrap());

    served.enter("quit");
    eventually("stopping", || {
        (get(&address, "/healthz") == Some((503, "stopping\n".into()))).then_some(())
    });
}

#[test]
fn the_health_check_fails_while_a_tick_is_stalled_and_recovers() {
    let script = "kcds.core.Events.on('consoleCommand', function() while true do end end)";
    let mut served = serve(
        &[("resources/bad/server.lua", script)],
        &["http=0", "scriptTimeLimit=2.5"],
    );
    let address = http_address(&mut served);
    served.enter("go");
    for expected in [(503, "scripts stalled\n"), (200, "ok\n")] {
        eventually(expected.1, || {
            get(&address, "/healthz").filter(|(status, text)| (*status, text.as_str()) == expected)
        });
    }
}

#[test]
fn http_connections_are_limited_in_number_size_and_time() {
    let mut served = serve(&EMPTY, &["http=0"]);
    let (address, bystander) = (http_address(&mut served), served.client("a"));
    assert_harmless(&served, &bystander, || {
        (0..20).for_each(|_| {
            assert_eq!(
                get(&address, &format!("/healthz?{}", "x".repeat(20_000))),
                None
            )
        });
    });
    let mut idlers: Vec<_> = (0..32)
        .map(|_| TcpStream::connect(&address).unwrap())
        .collect();
    idlers
        .iter_mut()
        .for_each(|idler| _ = idler.write_all(b"GET /hea"));
    let one_more = get(&address, "/healthz");
    served.expect("refusing 127.0.0.1: too many connections");
    assert_eq!(one_more, None);
    idlers
        .iter_mut()
        .for_each(|idler| assert_eq!(answer(idler), ""));
    assert_eq!(get(&address, "/healthz").unwrap().0, 200);
}

#[test]
fn a_taken_http_port_stops_the_start() {
    let (folder, taken) = (
        scratch_server(&EMPTY).unwrap(),
        std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let setting = format!("http={}", taken.local_addr().unwrap());
    let output = whipcord()
        .arg("serve")
        .arg(folder.path())
        .args(["--port", "0", "--set", &setting])
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("change the http setting")
    );
}

#[test]
fn a_json_log_has_one_object_a_line_with_the_resource_as_a_field() {
    let files = [
        ("resources/r/server.lua", r#"console.warn('a "b"\27[2J')"#),
        ("resources/bad/package.json", "{"),
    ];
    let mut served = Served::files(&files, &["--json-logs"]);
    served.enter("quit");
    served.wait();
    let lines: Vec<Value> = served
        .log
        .iter()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let find = |text: &str| {
        lines
            .iter()
            .find(|line| line["message"].as_str().unwrap().contains(text))
            .unwrap()
    };
    assert_eq!(
        json!(["level", "resource", "message"].map(|field| &find("[2J")[field])),
        json!(["WARN", "r", "a \"b\"\\u{1b}[2J"])
    );
    assert_eq!(
        (
            &find("package.json")["level"],
            find("listening on").get("resource")
        ),
        (&json!("ERROR"), None)
    );
    assert!(
        lines
            .iter()
            .all(|line| line["timestamp"].as_str().unwrap().ends_with('Z'))
    );
}
