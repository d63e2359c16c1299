//! Movement packed into datagrams.

use glam::DVec3;
use proptest::collection::vec;
use proptest::prelude::*;
use whipcord_protocol::{CrowdWriter, Datagram, Move, Movement, PackedMove, decode, unpack_crowd, wrap_degrees};

use crate::values::{movement, number};

const SENT: f64 = 1_000_000.0;
const TAG_WIDTH: u32 = 12;
const HALF: f64 = 0.5001;

fn recent() -> impl Strategy<Value = Movement> {
    (movement(), number(0.0, 2.0)).prop_map(|(movement, age)| Movement { time: SENT - age, ..movement })
}

/// Someone walking or running straight ahead, near the origin.
fn walker() -> impl Strategy<Value = Movement> {
    (number(-175.0, 175.0), number(-175.0, 175.0), number(-180.0, 180.0), number(0.0, 5.0), number(0.0, 0.25)).prop_map(
        |(x, y, heading, speed, age)| {
            let (sin, cos) = heading.to_radians().sin_cos();
            Movement {
                time: SENT - age,
                position: DVec3::new(x, y, 0.0),
                heading,
                velocity: DVec3::new(-sin, cos, 0.0) * speed,
                stride: 0.3,
            }
        },
    )
}

/// The packed part of a datagram of all these, each tagged with its index.
fn crowd(origin: DVec3, movements: &[Movement]) -> Vec<u8> {
    let mut writer = CrowdWriter::new(origin, TAG_WIDTH, 1100);
    assert!(
        movements.iter().zip(0..).all(|(movement, tag)| writer.push(&PackedMove::new(tag, TAG_WIDTH, movement, SENT)))
    );
    let Ok(Datagram::Crowd(SENT, bytes)) = decode(&writer.finish(SENT)) else { panic!("a crowd") };
    bytes
}

fn apart_on_a_circle(a: f64, b: f64, circle: f64) -> f64 {
    let apart = (a - b).rem_euclid(circle);
    apart.min(circle - apart)
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_clients_own_move_comes_back_within_half_of_each_step(a in recent(), epoch: u16) {
        let bytes = Move { epoch, movement: a }.pack();
        let Move { epoch: received, movement: b } = Move::unpack(a.time, &bytes).unwrap();
        prop_assert_eq!((epoch, a.time), (received, b.time));
        prop_assert!(a.position.abs_diff_eq(b.position, 0.001 * HALF) && a.velocity.abs_diff_eq(b.velocity, 0.01 * HALF));
        prop_assert!(apart_on_a_circle(a.heading, b.heading, 360.0) <= 0.09 * HALF && apart_on_a_circle(a.stride, b.stride, 1.0) <= HALF / 256.0);
        prop_assert_eq!(Move::unpack(a.time, &bytes[..bytes.len() - 1]), None);
    }

    #[test]
    fn everyone_in_a_crowd_is_within_a_centimetre_of_their_path(movements in vec(prop_oneof![recent(), walker()], 1..30), viewer in prop_oneof![recent(), walker()]) {
        let received: Vec<_> = unpack_crowd(SENT, &crowd(viewer.position, &movements)).collect();
        prop_assert_eq!(received.len(), movements.len());
        for (index, (a, (tag, b))) in movements.iter().zip(received).enumerate() {
            prop_assert!(tag as usize == index && (-1e-9..0.0041).contains(&(a.time - b.time)));
            let on_path = (a.position + a.velocity * (b.time - a.time)).clamp(DVec3::splat(-1e5), DVec3::splat(1e5));
            prop_assert!(on_path.distance(b.position) <= 0.01 && a.velocity.distance(b.velocity) <= 0.1);
            prop_assert!(apart_on_a_circle(a.heading, b.heading, 360.0) <= 0.71 && apart_on_a_circle(a.stride, b.stride, 1.0) <= HALF / 32.0);
        }
    }

    #[test]
    fn a_walker_in_view_takes_under_ten_bytes(movements in vec(walker(), 100)) {
        prop_assert!(crowd(DVec3::ZERO, &movements).len() + 16 < 1000);
    }

    #[test]
    fn a_datagram_never_outgrows_its_size(movements in vec(recent(), 1..80), size in 50..1100_usize) {
        let mut writer = CrowdWriter::new(DVec3::ZERO, TAG_WIDTH, size);
        let taken = movements.iter().filter(|movement| writer.push(&PackedMove::new(1, TAG_WIDTH, movement, SENT))).count();
        prop_assert!(taken > 0 && writer.finish(SENT).len() <= size);
    }

    #[test]
    fn a_move_that_is_cut_short_is_dropped(first in recent(), second in recent()) {
        let (one, two) = (crowd(DVec3::ZERO, &[first]), crowd(DVec3::ZERO, &[first, second]));
        for end in one.len()..two.len() {
            prop_assert!(unpack_crowd(SENT, &two[..end]).eq(unpack_crowd(SENT, &one)));
        }
    }
}

#[test]
fn a_time_is_never_after_the_sending_nor_much_over_two_seconds_before() {
    for (time, expected) in [(SENT + 5.0, SENT), (0.0, SENT - 511.0 * 0.004)] {
        let bytes = crowd(DVec3::ZERO, &[Movement { time, ..Movement::default() }]);
        assert_eq!(unpack_crowd(SENT, &bytes).next().unwrap().1.time, expected);
    }
}

#[test]
fn a_move_outside_the_world_is_dropped() {
    let at = |x| Move { epoch: 0, movement: Movement { position: DVec3::X * x, ..Movement::default() } }.pack();
    assert_eq!([100_000.0, 100_000.001].map(|x| Move::unpack(0.0, &at(x)).is_some()), [true, false]);
}

#[test]
fn angles_wrap_to_half_a_turn_either_way() {
    assert_eq!([0.1, 180.0, -180.0, 190.0, -190.0, 720.0].map(wrap_degrees), [0.1, 180.0, 180.0, -170.0, 170.0, 0.0]);
}
