//! Whatever a server sends, a client either leaves with a printable reason or can go on drawing.
#![no_main]

use whipcord_client_sync::{Scene, Session};
use whipcord_fuzz::{Step, assert_printable, seconds};
use whipcord_protocol::Hello;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut session, mut scene, mut now) = (Session::new(Hello::new("a")), Scene::default(), 0.0);
    session.poll(now);
    // Each wait simulates ropes, and many of them would only slow the search.
    let mut waits = 0;
    for (step, bytes) in Step::read_all(input).chain([(Step::Wait, vec![2])]) {
        match step {
            Step::Frame | Step::Raw => session.receive_stream(now, &bytes),
            Step::Datagram => session.receive_datagram(now, &bytes),
            Step::Wait if waits < 8 => {
                (now, waits) = (now + seconds(&bytes), waits + 1);
                session.walk(now, [1.0, 0.0].into());
                session.poll(now);
                session.update(now, &mut scene);
                session.take_movement_stats(now);
            }
            Step::Wait => {}
        }
    }
    session.closed().into_iter().for_each(assert_printable);
    scene
        .players()
        .iter()
        .for_each(|player| assert_printable(&player.nickname));
    scene
        .effects()
        .iter()
        .for_each(|effect| assert_printable(&effect.name));
    scene
        .props()
        .for_each(|prop| assert_printable(prop.model()));
});
