//! What `serve --web` and `demo` print, and how they fail.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;

use super::pebble::{Running, certificate};
use super::player::Player;
use super::wire::{Route, Via};
use super::{GREETER, serve};
use crate::support::{Served, scratch_server, signal, whipcord};

/// The route to the link that follows `play at`.
fn link(line: &str) -> Route {
    let address = line.split("play at http://").nth(1).expect(line);
    Route::at(address.trim_end_matches('/').parse().unwrap())
}

#[test]
#[ignore = "needs scripts/build-web"]
fn serve_prints_a_link_that_works_and_warns_if_others_can_reach_it_unencrypted() {
    let mut served = Served::files(&[GREETER], &["--web"]);
    let route = link(&served.expect("play at "));
    assert_eq!(route.address.to_string(), served.address);
    assert_eq!(
        (route.get("").status, served.count("not encrypted")),
        (200, 0)
    );

    let files = [GREETER, ("server.json", r#"{ "web": { "port": 0 } }"#)];
    let mut served = Served::files(&files, &["--web", "--bind", "0.0.0.0"]);
    assert!(served.expect("the link is not encrypted").contains("WARN"));
    let route = link(&served.expect("play at "));
    assert!(route.address.ip().is_loopback());
    Player::join(&route, Via::WebTransport, "Ada");

    let (cert, key) = certificate();
    let files = [GREETER, ("data/a.pem", &cert), ("data/b.pem", &key)];
    let mut served = serve(
        &files,
        &["web.cert=data/a.pem", "web.key=data/b.pem", "bind=0.0.0.0"],
    );
    served.expect("play at https://localhost:");
    assert_eq!(served.count("not encrypted"), 0);
}

#[test]
#[ignore = "needs scripts/build-web"]
fn the_demo_with_an_address_runs_until_interrupted_and_lets_a_browser_in() {
    // Without the page, the link would be awaited for ever.
    whipcord_viewer::web_page().unwrap();
    let mut command = whipcord();
    command
        .args(["demo", "--bind", "127.0.0.1"])
        .stdout(Stdio::piped());
    let mut demo = Running(command.spawn().unwrap());
    let mut lines = BufReader::new(demo.0.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let route = link(&lines.find(|line| line.contains("play at ")).unwrap());
    assert_eq!(route.info().name.as_deref(), Some("Whipcord ranch"));
    let friend = Player::join(&route, Via::WebSocket, "friend");
    signal(demo.0.id(), rustix::process::Signal::INT);
    assert!(friend.close_reason().text.contains("shutting down"));
    assert!(demo.0.wait().unwrap().success());
}

#[test]
fn without_the_setting_there_is_no_tcp_port_and_no_webtransport() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let served = Served::files(&[GREETER], &["--port", &port]);
    let url: url::Url = format!("https://{}/play", served.address).parse().unwrap();
    let error = crate::support::wait(async {
        let client = web_transport_quinn::ClientBuilder::new().dangerous();
        let client = client.with_no_certificate_verification().unwrap();
        client.connect(url).await.unwrap_err().to_string()
    });
    assert!(error.contains("any known protocol"), "{error}");
}

#[test]
fn a_setting_that_cannot_work_stops_the_start_and_says_why() {
    let ((cert, _), (_, other_key)) = (certificate(), certificate());
    let files = [GREETER, ("cert.pem", &cert), ("key.pem", &other_key)];
    let (folder, taken) = (
        scratch_server(&files).unwrap(),
        TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let port = format!("web.port={}", taken.local_addr().unwrap().port());
    for (settings, code, message) in [
        (&[&*port][..], 1, "choose another TCP port"),
        (&["web.cert=cert.pem"], 1, "go together"),
        (
            &["web.cert=cert.pem", "web.key=gone.pem"],
            1,
            "gone.pem: No such file",
        ),
        (
            &["web.cert=key.pem", "web.key=key.pem"],
            1,
            "no certificate in PEM",
        ),
        (
            &["web.cert=cert.pem", "web.key=key.pem"],
            1,
            "not the certificate's",
        ),
        (&["web.prot=1"], 2, r#"unknown setting "web.prot""#),
    ] {
        let output = whipcord()
            .args(["serve", "--port", "0"])
            .arg(folder.path())
            .args(settings.iter().flat_map(|setting| ["--set", setting]))
            .output()
            .unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && error.contains(message),
            "{error}"
        );
    }
}
