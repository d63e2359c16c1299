//! What browsers cost the server, and how a WebSocket recovers from a stall.

use std::thread::sleep;
use std::time::{Duration, Instant};

use glam::DVec2;
use whipcord_client_sync::{Session, Swarm};

use crate::player::Player;
use crate::support::{Served, eventually, wait};
use crate::wire::{Command, Route, Via};
use crate::{percentile, report};

const PLAYERS: usize = 100;
const ROUNDS: usize = 3;
const STEP: Duration = Duration::from_millis(100);

/// Players who are all in each other's view.
enum Crowd {
    Native(Swarm),
    Web(Vec<Player>),
}

impl Crowd {
    fn join(served: &Served, route: &Route, via: Option<Via>) -> Self {
        match via {
            Some(via) => Self::Web(
                (0..PLAYERS)
                    .map(|_| Player::join(route, via, "Bot"))
                    .collect(),
            ),
            None => Self::Native(wait(Swarm::connect(&served.options("Bot"), PLAYERS)).unwrap()),
        }
    }

    /// Walks everyone in circles for this long, each at their own point of the turn.
    fn walk(&self, length: Duration) {
        let started = Instant::now();
        while started.elapsed() < length {
            let steer = |number: usize, session: &mut Session, now: f64| {
                assert_eq!(session.closed(), None);
                if session.take_files_wanted() {
                    session.files_loaded();
                }
                session.walk(now, DVec2::from_angle(number as f64 + now / 4.0) * 1.4);
            };
            for number in 0..PLAYERS {
                let action = |session: &mut Session, now| steer(number, session, now);
                match self {
                    Self::Native(swarm) => swarm.members()[number].act(action),
                    Self::Web(players) => players[number].act(action),
                }
            }
            sleep(STEP);
        }
    }

    /// How many updates of other players the first has received since the last call.
    fn take_updates(&self) -> u64 {
        let take = |session: &mut Session, now| session.take_movement_stats(now).updates;
        match self {
            Self::Native(swarm) => swarm.members()[0].act(take),
            Self::Web(players) => players[0].act(take),
        }
    }
}

fn serve(is_encrypted: bool) -> (Served, Route) {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let (cert, key) = (made.cert.pem(), made.signing_key.serialize_pem());
    let web = if is_encrypted {
        r#"web={ "cert": "cert.pem", "key": "key.pem" }"#
    } else {
        "web=true"
    };
    let files = [
        ("resources/r/server.lua", ""),
        ("cert.pem", &cert),
        ("key.pem", &key),
    ];
    let served = Served::files(&files, &["--set", "maxPlayers=200", "--set", web]);
    let route = Route::to(&served);
    (
        served,
        if is_encrypted {
            route.trusting(&cert)
        } else {
            route
        },
    )
}

/// The server's share of a core, and the updates a second that a player gets.
fn measure(via: Option<Via>, is_encrypted: bool) -> (f64, f64) {
    let (served, route) = serve(is_encrypted);
    let crowd = Crowd::join(&served, &route, via);
    // Clients ping often until their clocks are set.
    crowd.walk(Duration::from_secs(5));
    crowd.take_updates();
    let (before, started) = (served.cpu_seconds(), Instant::now());
    crowd.walk(Duration::from_secs(8));
    let seconds = started.elapsed().as_secs_f64();
    (
        (served.cpu_seconds() - before) / seconds,
        crowd.take_updates() as f64 / seconds,
    )
}

/// The transports take turns, so that a change in the machine's speed affects all of them.
pub fn transports() {
    let kinds = [
        ("native", None, false),
        ("WebTransport", Some(Via::WebTransport), false),
        ("WebSocket", Some(Via::WebSocket), false),
        ("WebSocket with TLS", Some(Via::WebSocket), true),
    ];
    let rounds = [(); ROUNDS].map(|()| kinds.map(|(_, via, tls)| measure(via, tls)));
    for (index, (name, ..)) in kinds.into_iter().enumerate() {
        type Round = [(f64, f64); 4];
        let median =
            |figure: &dyn Fn(&Round) -> f64| percentile(&mut rounds.each_ref().map(figure), 0.5);
        let what = format!(
            "{PLAYERS} players, {name}: {:.3} of a core, {:.0} updates a second each",
            median(&|round| round[index].0),
            median(&|round| round[index].1)
        );
        if index == 0 {
            println!("  {what}");
        } else {
            let ratio = median(&|round| round[index].0 / round[0].0);
            report(&what, ratio, "times native", 1.3);
        }
    }
}

/// The age of the oldest of the newest movements of the other players.
fn staleness(session: &mut Session, now: f64) -> f64 {
    let (replica, time) = (session.replica().unwrap(), session.clock().server_time(now));
    let others = replica
        .entities()
        .filter(|(id, _)| *id != replica.welcome().id);
    others
        .filter_map(|(id, _)| Some(time - replica.newest_movement(id)?.time))
        .fold(0.0, f64::max)
}

/// A player on a 400 kbit/s WebSocket stops reading and writing, among 100 who walk.
pub fn stall() {
    let (served, mut route) = serve(false);
    let crowd = Crowd::join(&served, &route, None);
    route.bytes_a_second = Some(50e3);
    let player = Player::join(&route, Via::WebSocket, "Ada");
    // Returns the seconds until the player is current again, and the bytes that were held up.
    let stall = |seconds| {
        sleep(Duration::from_secs(2));
        let length = Duration::from_secs(seconds);
        _ = player.commands.send(Command::Stall(length));
        sleep(length);
        player.take_crowds();
        let ended = Instant::now();
        let ended_at = player.act(|session, now| session.clock().server_time(now));
        eventually("being current", || {
            (player.act(staleness) < 0.2).then_some(())
        });
        let late = player
            .take_crowds()
            .into_iter()
            .filter(|(sent, _)| *sent < ended_at - 0.1);
        let bytes: usize = late.map(|(_, content)| content.len()).sum();
        (ended.elapsed().as_secs_f64(), bytes as f64)
    };
    let (short, long) = std::thread::scope(|scope| {
        let stalls = scope.spawn(|| ([3; 5].map(stall), stall(10)));
        while !stalls.is_finished() {
            crowd.walk(STEP);
        }
        stalls.join().unwrap()
    });
    let seconds = percentile(&mut short.map(|(seconds, _)| seconds), 1.0);
    report("current again after 3 s, at worst of 5", seconds, "s", 0.5);
    let bytes = percentile(&mut short.map(|(_, bytes)| bytes), 1.0);
    let what = format!("movement held up by 10 s, beside {bytes:.0} bytes for 3 s");
    report(&what, long.1 / bytes, "times", 1.5);
}
