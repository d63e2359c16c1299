//! A client that watches for silence notices a dead server within 2 s, and never a live one.

use whipcord_harness::{ClientId, LinkConditions};

use crate::stage::Stage;

fn watcher(link: LinkConditions, seed: u64) -> (Stage, ClientId) {
    let mut stage = Stage::with(&[], seed);
    let client = stage.join("a", link);
    stage.act(client, |session, _| session.watch_for_silence());
    (stage, client)
}

fn is_silent(stage: &mut Stage, client: ClientId) -> bool {
    stage.act(client, |session, now| session.is_server_silent(now))
}

#[test]
fn an_idle_server_is_never_silent_even_on_a_poor_link() {
    let (mut stage, client) = watcher(LinkConditions::POOR, 1);
    for _ in 0..6000 {
        stage.advance(0.05);
        assert!(!is_silent(&mut stage, client), "at {} s", stage.now());
    }
}

#[test]
fn a_server_is_silent_within_2_s_of_its_last_packet_and_until_its_next() {
    for link in [LinkConditions::LOOPBACK, LinkConditions::POOR] {
        let (mut stage, client) = watcher(link, 1);
        stage.advance(10.0);
        for _ in 0..5 {
            stage.client_mut(client).link = LinkConditions {
                loss: 0.999_999,
                ..link
            };
            stage.advance(1.9);
            assert!(is_silent(&mut stage, client));
            stage.client_mut(client).link = link;
            stage.advance(1.37);
            assert!(!is_silent(&mut stage, client));
        }
    }
}

#[test]
fn a_client_that_was_suspended_does_not_blame_the_server() {
    let (mut stage, client) = watcher(LinkConditions::GOOD, 1);
    stage.advance(10.0);
    stage.act(client, |session, now| {
        session.poll(now + 5.0);
        assert!(!session.is_server_silent(now + 5.0));
    });
}
