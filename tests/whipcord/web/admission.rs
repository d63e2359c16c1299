//! A browser's identity, and the rules that it shares with native clients.

use ring::signature::Ed25519KeyPair;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject;
use whipcord_protocol::web::Challenge;
use whipcord_protocol::{CloseCode, Hello};

use super::player::{Player, new_key, proof};
use super::wire::{Route, Via};
use super::{BOTH, GREETER, serve};

/// The code that a newcomer is refused with, or `None` if they get in.
fn refusal(route: &Route, via: Via, hello: Hello) -> Option<CloseCode> {
    let joined = Player::try_join(route, via, &new_key(), hello);
    joined.err().map(|reason| reason.code)
}

#[test]
fn a_key_is_the_same_player_on_every_transport_and_a_ban_follows_it() {
    let mut served = serve(&[GREETER], &[]);
    let identity = served.options("Ada").identity().unwrap();
    let file = served.home.path().join("client.key");
    let der = PrivatePkcs8KeyDer::from_pem_file(file).unwrap();
    let key = Ed25519KeyPair::from_pkcs8(der.secret_pkcs8_der()).unwrap();
    let route = Route::to(&served);
    let join = |via| Player::try_join(&route, via, &key, Hello::new("Ada"));

    let players = BOTH.map(|via| join(via).unwrap());
    for player in &players {
        served.expect(&format!("Ada is {identity}"));
        let named = format!("key is {}", player.challenge.server_fingerprint());
        assert_eq!(served.count(&named), 1);
    }
    served.enter(&format!("ban {identity}"));
    for (player, via) in players.iter().zip(BOTH) {
        assert_eq!(player.close_reason().code, CloseCode::Banned);
        assert_eq!(join(via).err().unwrap().code, CloseCode::Banned);
        assert_eq!(refusal(&route, via, Hello::new("Bo")), None);
    }
}

#[test]
fn a_signature_is_useless_a_second_time_and_on_another_server() {
    let [mut served, other] = [(); 2].map(|()| serve(&[GREETER], &[]));
    let (route, key) = (Route::to(&served), new_key());
    for via in BOTH {
        let earlier = Player::try_join(&route, via, &key, Hello::new("Ada")).unwrap();
        let foreign = Route::to(&other).open(via).unwrap().challenge().unwrap();
        let signed: [&dyn Fn(Challenge) -> Challenge; 3] = [
            &|_| earlier.challenge,
            &|_| foreign,
            // The other server has passed on this one's nonce under its own name.
            &|own| Challenge::new(foreign.server, own.nonce, own.ticket),
        ];
        for signed in signed {
            let mut wire = route.open(via).unwrap();
            let challenge = wire.challenge().unwrap();
            wire.write(&proof(&key, &signed(challenge)).encode());
            let reason = Player::greet(wire, challenge, Hello::new("thief")).close_reason();
            assert_eq!(reason.code, CloseCode::Refused, "{via:?}: {reason}");
        }
    }
    assert_eq!(served.count("thief"), 0);
}

#[test]
fn the_password_and_the_last_place_hold_for_browsers() {
    let served = serve(&[GREETER], &["password=sesame", "maxPlayers=1"]);
    let route = Route::to(&served);
    let hello = |password: Option<&str>| Hello {
        password: password.map(String::from),
        ..Hello::new("Ada")
    };
    assert!(route.info().has_password);
    let mut options = served.options("native");
    options.password = Some("sesame".into());
    let _native = whipcord_client_sync::Client::connect(&options).unwrap();
    for via in BOTH {
        let codes = [None, Some("wrong"), Some("sesame")]
            .map(|password| refusal(&route, via, hello(password)).unwrap());
        assert_eq!(
            codes,
            [CloseCode::Password, CloseCode::Password, CloseCode::Full]
        );
    }
}

#[test]
fn an_address_has_one_count_of_connections_for_all_transports() {
    let mut served = serve(
        &[GREETER],
        &["limitLoopback=true", "connectionsPerAddress=3"],
    );
    let (route, _native) = (Route::to(&served), served.client("native"));
    let [leaver, _stayer] = BOTH.map(|via| Player::join(&route, via, "Ada"));
    assert_eq!(
        refusal(&route, Via::WebSocket, Hello::new("Bo")),
        Some(CloseCode::RateLimited)
    );
    assert!(route.webtransport("play").is_err());
    let _elsewhere = Player::join(&route.clone().from([127, 0, 0, 2]), Via::WebSocket, "Cy");
    drop(leaver);
    served.expect("left: disconnected");
    Player::join(&route, Via::WebSocket, "Bo");
}

#[test]
fn only_a_trusted_proxy_says_who_its_clients_are() {
    let settings = ["web.trustedProxies=127.0.1.0/24", "connectionsPerAddress=1"];
    let mut served = serve(&[GREETER], &settings);
    served.enter("ban 192.0.2.1");
    served.enter("ban 127.0.0.3");
    served.expect("banned 127.0.0.3");
    let direct = Route::to(&served);
    let through = |from, list| direct.clone().from(from).with("x-forwarded-for", list);
    let _holder = Player::join(&through([127, 0, 1, 1], "192.0.2.5"), Via::WebSocket, "a");
    for (from, list, expected) in [
        ([127, 0, 1, 1], "192.0.2.2", None),
        ([127, 0, 1, 1], "192.0.2.5", Some(CloseCode::RateLimited)),
        // The banned client has written the first address itself.
        (
            [127, 0, 1, 1],
            "192.0.2.3, 192.0.2.1",
            Some(CloseCode::Banned),
        ),
        ([127, 0, 1, 1], "192.0.2.1, 192.0.2.4", None),
        ([127, 0, 0, 3], "192.0.2.6", Some(CloseCode::Banned)),
        ([127, 0, 0, 2], "192.0.2.1", None),
    ] {
        let found = refusal(&through(from, list), Via::WebSocket, Hello::new("b"));
        assert_eq!(found, expected, "{list} from {from:?}");
    }
    served.expect("add 127.0.0.3 to web.trustedProxies");
    // The UDP port is on loopback, where a proxy's clients can't reach it.
    assert_eq!(
        through([127, 0, 1, 1], "192.0.2.2").info().web_transport,
        None
    );
}

#[test]
fn only_the_server_s_own_page_and_listed_sites_may_connect() {
    let mut served = serve(&[GREETER], &["web.origins=https://Friend.example:443/"]);
    let (route, own) = (Route::to(&served), format!("http://{}", served.address));
    for (origin, is_admitted) in [
        (&*own, true),
        ("https://friend.example", true),
        ("http://friend.example", false),
        ("https://friend.example.evil.example", false),
        ("null", false),
    ] {
        let route = route.clone().with("origin", origin);
        for via in BOTH {
            let refusal = route.open(via).err();
            assert_eq!(refusal.is_none(), is_admitted, "{via:?} from {origin}");
            assert!(refusal.is_none_or(|error| error.contains("403")));
        }
        let allowed = format!("access-control-allow-origin: {origin}\r\n");
        let may_read = route.get("connect.json").head.contains(&allowed);
        assert_eq!(may_read, origin == "https://friend.example");
    }
    let page = |origin| route.clone().with("origin", origin);
    assert!(page("http://127.0.0.1:1").websocket().is_err());
    for header in ["host", "x-forwarded-host"] {
        let proxied = page("https://game.example:8443").with(header, "game.example");
        assert!(proxied.websocket().is_ok());
    }
    served.expect("refusing a page from");
    assert_eq!(served.count("refusing a page from"), 1);
}
