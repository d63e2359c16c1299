//! Identities, the password, bans and the last place.
#![allow(deprecated, reason = "the raw client speaks protocol version 1")]

use std::net::Ipv4Addr;
use std::os::unix::fs::PermissionsExt;
use std::time::Instant;

use whipcord_client_sync::Client;
use whipcord_protocol::{Hello, ServerMessage};
use whipcord_resources::sealed::FileId;

use super::raw_client::{Key, RawClient, endpoint, wait};
use super::{EMPTY, assert_playing, person, refusal, serve};
use crate::console::closed;
use crate::support::{Served, scratch_server, whipcord};

fn all_at_once<T: Send>(count: usize, each: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let each = &each;
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count)
            .map(|number| scope.spawn(move || each(number)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

#[test]
fn an_identity_is_the_same_on_every_visit_and_its_key_is_private_and_never_replaced() {
    let script = "kcds.core.Events.on('playerConnect', function(p) print('is ' .. p.identity) end)";
    let mut served = serve(&[("resources/r/server.lua", script)], &[]);
    let (ada, bo) = (person(&served, "Ada"), person(&served, "Bo"));
    // Several first visits at once must agree on one key.
    all_at_once(3, |_| Client::connect(&ada).unwrap());
    (0..3).for_each(|_| assert!(served.expect("[r] is ").ends_with(&ada.identity().unwrap())));
    Client::connect(&bo).unwrap();
    assert!(served.expect("[r] is ").ends_with(&bo.identity().unwrap()));
    assert_ne!(ada.identity().unwrap(), bo.identity().unwrap());

    let (path, identity) = (
        ada.home.clone().unwrap().join("client.key"),
        ada.identity().unwrap(),
    );
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let text = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(ada.identity().unwrap(), identity);
    std::fs::write(&path, &text[..80]).unwrap();
    assert!(refusal(&ada).contains("client.key: it is damaged"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text[..80]);
}

#[test]
fn nobody_gets_in_without_a_key_or_with_one_that_they_do_not_hold() {
    let mut served = serve(&EMPTY, &[]);
    for (key, cause) in [
        (Key::None, "the client showed no key of its own"),
        (Key::Borrowed, "BadSignature"),
    ] {
        let close_reason = RawClient::connect(&served, &endpoint(Ipv4Addr::LOCALHOST, key))
            .map_or_else(
                |error| error.to_string(),
                |mut raw_client| {
                    raw_client.greet(Hello::new("a"));
                    raw_client.close_reason()
                },
            );
        assert!(close_reason.contains(cause), "{close_reason}");
    }
    assert_eq!(served.count("joined"), 0);
}

#[test]
fn join_and_bots_need_the_password_and_the_log_never_shows_it() {
    let mut served = serve(&EMPTY, &["password=sésame"]);
    for (given, cause) in [
        (&[][..], "needs a password"),
        (&["--password", "sesame"], "the password is wrong"),
    ] {
        let output = served.join(given).output().unwrap();
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains(cause)
        );
    }
    served.join_json(&["--for", "0", "--password", "sésame"]);
    let bots = [
        "bots",
        &served.address,
        "--count",
        "12",
        "--for",
        "0",
        "--json",
        "--password",
        "sésame",
    ];
    let output = whipcord()
        .args(bots)
        .env("WHIPCORD_HOME", served.home.path())
        .output()
        .unwrap();
    assert_eq!(crate::support::json_lines(&output)[0]["connected"], 12);
    assert_eq!(served.count("same"), 0);
}

#[test]
fn guesses_are_slowed_for_their_own_address_only() {
    let (served, started) = (serve(&EMPTY, &["password=right"]), Instant::now());
    let knock = |from: [u8; 4], password: &str| {
        let mut raw_client = RawClient::connect(&served, &endpoint(from.into(), Key::Own)).unwrap();
        raw_client.greet(Hello {
            password: Some(password.into()),
            ..Hello::new("a")
        });
        raw_client
    };
    let guessers: Vec<_> = (0..40)
        .map(|guess| knock([127, 0, 0, 2], &guess.to_string()))
        .collect();
    assert!(matches!(
        knock([127, 0, 0, 3], "right").next(),
        Some(ServerMessage::Welcome(_))
    ));
    let fates: Vec<_> = guessers.iter().map(RawClient::close_reason).collect();
    let count = |text| {
        fates
            .iter()
            .filter(|close_reason| close_reason.starts_with(text))
            .count()
    };
    let answered = count("the password is wrong");
    assert!(
        (5..=5 + started.elapsed().as_secs() as usize / 5).contains(&answered),
        "{fates:?}"
    );
    assert_eq!(count("too many wrong passwords"), 40 - answered);
    assert!(
        matches!(
            knock([127, 0, 0, 2], "right").next(),
            Some(ServerMessage::Welcome(_))
        ),
        "it only has to wait"
    );
}

#[test]
fn bans_by_identity_and_by_address_outlast_a_restart() {
    let folder = scratch_server(&EMPTY).unwrap();
    let mut served = Served::folder(folder.path(), &[]);
    let [ada, bo] = ["Ada", "Bo"].map(|name| Client::connect(&person(&served, name)).unwrap());
    let from_elsewhere = |served: &Served| {
        let mut raw_client =
            RawClient::connect(served, &endpoint([127, 0, 0, 9].into(), Key::Own)).unwrap();
        raw_client.greet(Hello::new("Cy"));
        raw_client
    };
    let cy = from_elsewhere(&served);
    served.expect("joined from 127.0.0.9");
    served.enter("ban bo cheating");
    served.enter("ban 127.0.0.9");
    served.enter(&format!(
        "ban {} in advance",
        person(&served, "Di").identity().unwrap().to_uppercase()
    ));
    assert_eq!(
        [closed(&bo), cy.close_reason()],
        ["you are banned: cheating", "you are banned"]
    );
    assert_playing(&ada);
    served.stop();

    let mut served = Served::folder(folder.path(), &[]);
    let mut renamed = person(&served, "Bo");
    renamed.nickname = "Someone else".into();
    assert_eq!(
        refusal(&renamed),
        "the server refused: you are banned: cheating"
    );
    assert_eq!(
        refusal(&person(&served, "Di")),
        "the server refused: you are banned: in advance"
    );
    assert_eq!(from_elsewhere(&served).close_reason(), "you are banned");
    Client::connect(&person(&served, "Ada")).unwrap();
    let script = [
        ("bans", "cheating"),
        ("unban Ada", "is not banned"),
        ("unban BO", "unbanned"),
        ("unban 127.0.0.9", "unbanned"),
    ];
    for (line, answer) in script {
        served.enter(line);
        served.expect(answer);
    }
    Client::connect(&renamed).unwrap();
    assert!(matches!(
        from_elsewhere(&served).next(),
        Some(ServerMessage::Welcome(_))
    ));
}

#[test]
fn of_many_who_race_for_the_last_place_one_gets_it() {
    let slow = "kcds.core.Events.on('playerConnecting', function() return Promise.create(function(done) setTimeout(done, 300) end) end)";
    let served = serve(&[("resources/r/server.lua", slow)], &["maxPlayers=2"]);
    let first = served.client("first");
    let options = served.options("racer");
    let racers = all_at_once(30, |_| Client::connect(&options));
    let refusals: Vec<_> = racers
        .iter()
        .filter_map(|racer| Some(racer.as_ref().err()?.to_string()))
        .collect();
    assert_eq!(
        refusals,
        ["the server refused: the server is full (2 players)"; 29]
    );
    assert_playing(&first);
}

#[test]
fn nothing_of_the_world_or_its_files_reaches_a_client_that_has_not_been_admitted() {
    let script = "
        kcds.world.Prop.spawn('box', { x = 0, y = 0, z = 0 })
        setInterval(function() kcds.core.Events.broadcast('beat') end, 20)
        kcds.core.Events.on('playerConnecting', function(request)
          if request.nickname ~= 'spy' then return end
          Promise.create(function(done) setTimeout(done, 1000) end):await()
          request:reject('no')
        end)";
    let served = serve(
        &[
            ("resources/r/server.lua", script),
            ("resources/r/stream/a.txt", "secret"),
        ],
        &[],
    );
    let walker = served.client("walker");
    walker.walk([1.0, 0.0].into());
    let mut insider = RawClient::arrive(&served);
    insider.greet(Hello::new("insider"));
    let request = loop {
        if let ServerMessage::Resources(secret, listings) = insider.next().unwrap() {
            break FileId::new(&secret, "r", &listings[0].files[0].hash).to_request();
        }
    };
    let download = |raw_client: &RawClient| {
        wait(async {
            let (mut send, mut receive) = raw_client.connection.open_bi().await.ok()?;
            send.write_all(&request)
                .await
                .ok()
                .and(send.finish().ok())?;
            receive.read_chunk(usize::MAX, true).await.ok()?
        })
    };
    assert!(download(&insider).is_some());

    let mut spy = RawClient::arrive(&served);
    spy.greet(Hello::new("spy"));
    assert!(download(&spy).is_none());
    assert_eq!(
        [spy.next(), spy.next()],
        [Some(ServerMessage::Close("no".into())), None]
    );
    assert_eq!(spy.connection.stats().frame_rx.datagram, 0);
}
