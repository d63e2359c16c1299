//! HTTPS, from files and by ACME.

use std::os::unix::fs::PermissionsExt;

use super::pebble::{Pebble, certificate};
use super::player::Player;
use super::wire::{Route, Via};
use super::{BOTH, GREETER, serve};
use crate::support::{Served, scratch_server};

const FILES: [&str; 2] = ["web.cert=data/cert.pem", "web.key=data/key.pem"];

#[test]
fn a_certificate_is_read_again_when_it_changes_and_players_stay() {
    let [(old, old_key), (new, new_key)] = [(); 2].map(|()| certificate());
    let files = [GREETER, ("data/cert.pem", &old), ("data/key.pem", &old_key)];
    let mut served = serve(&files, &FILES);
    let plain = Route::to(&served);
    let [before, after] = [&old, &new].map(|root| plain.clone().trusting(root));
    let players = BOTH.map(|via| Player::join(&before, via, "Ada"));
    let shown = || [&before, &after].map(|route| route.try_get("connect.json").is_some());

    let redirect = plain.get("?name=ada");
    let location = format!("location: https://{}/?name=ada\r\n", plain.address);
    assert!(redirect.status == 307 && redirect.head.contains(&location));

    served.write("data/cert.pem", &new);
    served.expect("the key is not the certificate's");
    assert_eq!(shown(), [true, false]);
    served.write("data/key.pem", &new_key);
    served.expect("using the new certificate");
    assert_eq!(shown(), [false, true]);
    players.iter().for_each(Player::assert_playing);
}

#[test]
#[ignore = "needs pebble"]
fn a_certificate_from_acme_is_kept_across_a_restart() {
    let (pebble, folder) = (Pebble::start(3600), scratch_server(&[GREETER]).unwrap());
    let route = Route::at(pebble.web).trusting(&pebble.root);
    let mut served = Served::folder(folder.path(), &pebble.arguments());
    served.expect("got a certificate for localhost");
    Player::join(&route, Via::WebSocket, "Ada").assert_playing();
    served.stop();

    let authority = std::fs::read_dir(folder.path().join("data/acme")).unwrap();
    let home = authority.map(|entry| entry.unwrap().path()).next().unwrap();
    for name in ["account.key", "localhost.pem"] {
        let mode = home.join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }
    let mut served = Served::folder(folder.path(), &pebble.arguments());
    Player::join(&route, Via::WebTransport, "Ada").assert_playing();
    assert_eq!(served.count("for a certificate"), 0);
}

#[test]
#[ignore = "needs pebble"]
fn a_certificate_from_acme_is_renewed_and_a_failure_is_explained() {
    let pebble = Pebble::start(12);
    let mut served = Served::files(&[GREETER], &pebble.arguments());
    let authorities = served.root.join("data/acme");
    let stored = [(); 2].map(|()| {
        served.expect("got a certificate for localhost");
        let home = std::fs::read_dir(&authorities).unwrap().next().unwrap();
        std::fs::read(home.unwrap().path().join("localhost.pem")).unwrap()
    });
    assert_ne!(stored[0], stored[1]);
    drop(served);

    // The authority looks for the server on a port where it no longer is.
    let pebble = Pebble::start(12);
    let arguments = [pebble.arguments(), vec!["--set", "web.port=0"]].concat();
    let mut served = Served::files(&[GREETER], &arguments);
    let line = served.expect("can't get a certificate for localhost");
    assert!(line.contains("port 443"), "{line}");
    drop(served.client("native"));
}
