//! Random scripts, joins, leaves and restarts over bad links, in every protocol version.
//! Every replica must end equal to what its client may see.
//!
//! `WHIPCORD_SIMULATION=0..10000` chooses the seeds.

mod scripts;
mod truth;

use fastrand::Rng;
use glam::DVec2;
use whipcord_harness::{ClientId, Harness, LinkConditions};
use whipcord_protocol::{Hello, ToServer, Version};
use whipcord_scripting_boundary::Command;

use self::truth::{Truth, VIEW_METRES};

const RESOURCES: [&str; 2] = ["first", "second"];
const MOST_CLIENTS: usize = 5;

/// Up to a second of delay, jitter that reorders, and a quarter lost or doubled. One link in four
/// is the worst.
fn random_link(random: &mut Rng) -> LinkConditions {
    let is_worst = random.u8(..4) == 0;
    let mut share = || if is_worst { 1.0 } else { random.f64() };
    let delay = share().powi(2);
    LinkConditions {
        delay,
        jitter: delay * share() / 2.0,
        loss: share() / 4.0,
        duplicates: share() / 4.0,
    }
}

/// Stirs the world for about 20 s, and gives the clients that have not left.
fn stir(harness: &mut Harness, is_js: [bool; 2], random: &mut Rng) -> Vec<ClientId> {
    let mut clients = Vec::new();
    for step in 0..60 {
        let which = random.usize(..RESOURCES.len());
        let resource = RESOURCES[which].to_owned();
        match (random.u8(..100), random.choice(clients.clone())) {
            (0..25, _) | (_, None) if clients.len() < MOST_CLIENTS => {
                harness.client_version = Version::ALL[step % Version::ALL.len()];
                let client = harness.connect(Hello::new(format!("p{step}")), random_link(random));
                harness.client_mut(client).is_loading = random.u8(..5) == 0;
                clients.push(client);
            }
            (25..30, Some(client)) => {
                harness.leave(client);
                clients.retain(|&other| other != client);
            }
            (30..55, Some(client)) => {
                let velocity =
                    DVec2::from_angle(random.f64() * 7.0) * [0.0, 1.4, 12.0][random.usize(..3)];
                harness.act(client, |session, now| session.walk(now, velocity));
            }
            (55..60, Some(client)) if harness.client(client).session.is_ready() => {
                harness.act(client, |session, _| {
                    session
                        .send_message(ToServer::Chat("hello".into()))
                        .unwrap()
                });
            }
            (60..65, Some(client)) => harness.client_mut(client).link = random_link(random),
            (65..70, Some(client)) => harness.client_mut(client).is_stalled ^= true,
            (70..80, Some(client)) => harness.client_mut(client).is_loading = false,
            (80..82, _) => {
                let (path, source) = scripts::random_script(&resource, is_js[which], random);
                std::fs::write(harness.root().join(path), source).unwrap();
                harness.command(Command::Restart(vec![resource]));
            }
            (82, _) => harness.command(Command::Stop(resource)),
            (83, _) if random.bool() => {
                harness
                    .replace_scripts(
                        RESOURCES
                            .iter()
                            .chain(&["witness"])
                            .map(|&name| name.into())
                            .collect(),
                        None,
                    )
                    .unwrap();
            }
            _ => {}
        }
        harness.advance(if random.bool() {
            0.0
        } else {
            random.f64() * 1.4
        });
    }
    clients
}

/// Gives how many replicas were compared, and how many players and props they held.
fn simulate(seed: u64) -> [usize; 3] {
    let mut random = Rng::with_seed(seed);
    // A JavaScript engine takes far longer to start.
    let is_js = [random.u8(..3) == 0, false];
    let mut files: Vec<_> = (0..2)
        .map(|which| scripts::random_script(RESOURCES[which], is_js[which], &mut random))
        .collect();
    files.push((
        "resources/witness/server.lua".into(),
        scripts::WITNESS.into(),
    ));
    let settings = serde_json::json!({ "viewDistance": VIEW_METRES, "scriptTimeLimit": 600 });
    files.push(("server.json".into(), settings.to_string()));
    let (mut harness, mut truth) = (Harness::from_files(&files, seed).unwrap(), Truth::default());

    let mut clients = stir(&mut harness, is_js, &mut random);
    clients.push(harness.connect(Hello::new("late"), random_link(&mut random)));
    for &client in &clients {
        harness.act(client, |session, now| session.walk(now, DVec2::ZERO));
        let visit = harness.client_mut(client);
        (visit.is_stalled, visit.is_loading) = (false, false);
    }
    // Any console line halts the scripts. The links stay as bad as they are, so the last changes
    // may take many tries.
    let (mut was_equal, deadline) = (false, harness.now() + 90.0);
    truth.refresh(&mut harness);
    loop {
        harness.advance(3.0);
        truth.refresh(&mut harness);
        clients.retain(|&client| match harness.client(client).session.closed() {
            None => true,
            // Four losses running take a hello past its 10 s.
            Some("kicked" | "the client did not say hello") => false,
            Some(reason) => panic!("a client was dropped: {reason}"),
        });
        match clients
            .iter()
            .map(|&client| truth.compare(&mut harness, client))
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(counts) if was_equal => {
                return counts
                    .iter()
                    .fold([counts.len(), 0, 0], |[all, a, b], [players, props]| {
                        [all, a + players, b + props]
                    });
            }
            Err(difference) if harness.now() > deadline => panic!("{difference}"),
            compared => was_equal = compared.is_ok(),
        }
    }
}

#[test]
fn every_replica_ends_equal_to_what_its_client_may_see() {
    let chosen = std::env::var("WHIPCORD_SIMULATION").unwrap_or("0..300".into());
    let (first, end) = chosen
        .split_once("..")
        .expect("WHIPCORD_SIMULATION is like 0..10000");
    let (seeds, mut totals, mut failed) = (
        first.parse::<u64>().unwrap()..end.parse().unwrap(),
        [0; 3],
        Vec::new(),
    );
    for seed in seeds.clone() {
        match std::panic::catch_unwind(|| simulate(seed)) {
            Ok(counts) => totals = std::array::from_fn(|index| totals[index] + counts[index]),
            Err(_) => {
                eprintln!(
                    "seed {seed} failed; run it again with WHIPCORD_SIMULATION={seed}..{}",
                    seed + 1
                );
                failed.push(seed);
                assert!(failed.len() < 10, "these seeds failed: {failed:?}");
            }
        }
    }
    let [replicas, players, props] = totals;
    println!("seeds {seeds:?}: {replicas} replicas, holding {players} players and {props} props");
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    assert!(
        seeds.count() < 50 || players.min(props) > replicas,
        "the worlds were too empty to show anything"
    );
}
