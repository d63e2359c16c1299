//! Chromium at the links that owners set up: with a certificate by ACME, and behind a proxy.

use std::process::{Command, Stdio};

use serde_json::json;

use super::pebble::{Pebble, Running, free_addresses};
use super::player::Player;
use super::wire::{Route, Via};
use super::{GREETER, serve};
use crate::support::{Served, eventually};
use crate::viewer::browser::scenario;

const FILES: [(&str, &str); 2] = [GREETER, ("resources/r/stream/note.txt", "crack")];

#[test]
#[ignore = "needs pebble, Chromium, npm and scripts/build-web"]
fn chromium_plays_over_https_with_a_certificate_from_acme() {
    let pebble = Pebble::start(3600);
    let mut served = Served::files(&FILES, &pebble.arguments());
    let link = format!("https://localhost:{}/", pebble.web.port());
    served.expect("got a certificate");
    eventually("the link", || {
        (served.count(&format!("play at {link}")) == 1).then_some(())
    });
    let argument = json!({ "link": link, "issuer": pebble.issuer }).to_string();
    scenario("deployed", &argument, served.home.path(), |_| {});
}

#[test]
#[ignore = "needs caddy, Chromium, npm and scripts/build-web"]
fn chromium_plays_under_a_path_of_caddy_which_passes_on_each_player_s_address() {
    let mut served = serve(&FILES, &["web.trustedProxies=127.0.0.1"]);
    let [proxy] = free_addresses();
    let config = format!(
        "{{
            admin off
        }}
        http://{proxy} {{
            bind 127.0.0.1
            redir /game /game/
            handle_path /game/* {{
                reverse_proxy {}
            }}
        }}",
        served.address
    );
    let home = served.home.path().to_owned();
    std::fs::write(home.join("Caddyfile"), config).unwrap();
    let _caddy = Command::new("caddy")
        .arg("run")
        .current_dir(&home)
        .envs(["XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, &home)))
        .stderr(Stdio::null())
        .spawn()
        .map(Running)
        .expect("caddy is installed");
    let mut route = Route::at(proxy).from([127, 0, 0, 5]);
    route.prefix = "game/";
    eventually("caddy", || route.try_get("connect.json"));
    let forging = route.with("x-forwarded-for", "192.0.2.1");
    drop(Player::join(&forging, Via::WebSocket, "Bo"));
    served.expect("joined from 127.0.0.5");

    let argument = json!({ "link": format!("http://{proxy}/game/") }).to_string();
    scenario("deployed", &argument, &home, |_| {});
}
