//! Where players are shown while their links lose packets.

use std::collections::VecDeque;

use glam::{DVec2, DVec3};
use whipcord_harness::LinkConditions;

use crate::stage::Stage;

const FRAME: f64 = 0.025;

/// The longest that a watcher shows anyone standing over 5 cm from where they were at the moment that is shown. A crowd's stops
/// travel in datagrams alone, so `count` decides which way is tested.
fn longest_wrong_stand(link: LinkConditions, count: usize, seed: u64) -> f64 {
    let (mut stage, mut random) = (
        Stage::with(&[("server.json", r#"{ "maxPlayers": 99 }"#)], seed),
        fastrand::Rng::with_seed(seed),
    );
    let clients: Vec<_> = (0..=count)
        .map(|index| stage.join(&format!("p{index}"), link))
        .collect();
    let (watcher, walkers) = clients.split_first().unwrap();
    stage.advance(5.0);
    stage.act(*watcher, |session, _| session.follow_movement(true));
    let mut pasts = vec![VecDeque::<DVec3>::new(); count];
    let (mut wrong_for, mut longest, mut stands) = (vec![0.0; count], 0.0_f64, 0);
    for _ in 0..1200 {
        stage.advance(FRAME);
        for (index, walker) in walkers.iter().enumerate() {
            let (id, position) = stage.act(*walker, |session, now| {
                if random.f64() < FRAME / 1.5 {
                    let speed = if random.f64() < 0.3 { 0.0 } else { 3.5 };
                    session.walk(now, DVec2::from_angle(random.f64() * 6.3) * speed);
                }
                (
                    session.replica().unwrap().welcome().id,
                    session.movement(now).position,
                )
            });
            pasts[index].push_front(position);
            let (shown, before, delay) = stage.act(*watcher, |session, now| {
                let (replica, time) =
                    (session.replica().unwrap(), session.clock().server_time(now));
                let shown = |time| replica.shown_movement(id, time).unwrap().position;
                (
                    shown(time),
                    shown(time - 0.005),
                    replica.view_delay(id, time).unwrap(),
                )
            });
            let truth = pasts[index]
                .get((delay / FRAME) as usize)
                .or(pasts[index].back())
                .unwrap();
            stands += usize::from(shown == before);
            // The delay of someone who has never moved is not known yet.
            let has_moved = stage.client(*watcher).replica().updates(id) > Some(0);
            wrong_for[index] = if has_moved && shown == before && shown.distance(*truth) > 0.05 {
                wrong_for[index] + FRAME
            } else {
                0.0
            };
            longest = longest.max(wrong_for[index]);
        }
    }
    assert!(stands > 100 * count, "hardly anyone stood");
    longest
}

#[test]
fn nobody_is_left_standing_in_a_wrong_place_for_more_than_250_ms() {
    let near_but_lossy = LinkConditions {
        delay: 0.02,
        jitter: 0.005,
        loss: 0.1,
        duplicates: 0.02,
    };
    for (seed, link) in (0..).zip([
        LinkConditions::GOOD,
        LinkConditions::AVERAGE,
        LinkConditions::POOR,
        near_but_lossy,
    ]) {
        for count in [3, 32] {
            let longest = longest_wrong_stand(link, count, seed);
            assert!(longest <= 0.25, "{longest} s among {count} on {link:?}");
        }
    }
}

#[test]
fn in_a_crowd_a_stop_is_shown_at_once_and_is_exact_within_5_s() {
    let mut stage = Stage::with(&[("server.json", r#"{ "maxPlayers": 99 }"#)], 1);
    let clients: Vec<_> = (0..20)
        .map(|index| stage.enter(&format!("p{index}")))
        .collect();
    for client in &clients {
        stage.act(*client, |session, now| {
            session.walk(now, DVec2::new(0.77, 1.13))
        });
    }
    stage.scene(clients[0]);
    stage.advance(2.013);
    stage.act(clients[1], |session, now| session.walk(now, DVec2::ZERO));
    stage.advance(0.3);
    let real = stage.seen(clients[1], clients[1]).stance;
    let shown = stage.seen(clients[0], clients[1]).stance;
    assert!(shown.speed == 0.0 && (1e-9..0.005).contains(&shown.position.distance(real.position)));
    stage.advance(4.7);
    assert_eq!(stage.seen(clients[0], clients[1]).stance, real);
}
