//! Movement packed into datagrams.

use glam::DVec3;
use proptest::collection::vec;
use proptest::prelude::*;
use whipcord_protocol::{Move, Movement, wrap_degrees};

use crate::values::{movement, number};

const SENT: f64 = 1_000_000.0;

fn recent_move() -> impl Strategy<Value = Move> {
    let id = prop_oneof![0..300u64, any::<u64>(), Just(u64::MAX)];
    (id, any::<u16>(), movement(), number(0.0, 2.0)).prop_map(|(id, epoch, movement, age)| Move {
        id,
        epoch,
        movement: Movement { time: SENT - age, ..movement },
    })
}

fn packed(moves: &[Move]) -> Vec<u8> {
    let mut bytes = Vec::new();
    moves.iter().for_each(|one| one.pack(SENT, &mut bytes));
    bytes
}

fn unpacked(bytes: &[u8]) -> Vec<Move> {
    Move::unpack(SENT, bytes).collect()
}

fn apart_on_a_circle(a: f64, b: f64, circle: f64) -> f64 {
    let apart = (a - b).rem_euclid(circle);
    apart.min(circle - apart)
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn each_part_comes_back_within_half_its_step(moves in vec(recent_move(), 1..8)) {
        const HALF: f64 = 0.5001;
        let received = unpacked(&packed(&moves));
        prop_assert_eq!(received.len(), moves.len());
        for (sent, received) in moves.iter().zip(received) {
            prop_assert_eq!((sent.id, sent.epoch), (received.id, received.epoch));
            let (a, b) = (sent.movement, received.movement);
            prop_assert!((a.time - b.time).abs() <= 0.001 * HALF);
            prop_assert!(a.position.abs_diff_eq(b.position, 0.001 * HALF));
            prop_assert!(a.velocity.abs_diff_eq(b.velocity, 0.01 * HALF));
            prop_assert!(apart_on_a_circle(a.heading, b.heading, 360.0) <= 0.09 * HALF);
            prop_assert!(apart_on_a_circle(a.stride, b.stride, 1.0) <= HALF / 256.0);
        }
    }

    #[test]
    fn relaying_loses_nothing_more(moves in vec(recent_move(), 1..4)) {
        let bytes = packed(&moves);
        prop_assert_eq!(packed(&unpacked(&bytes)), bytes);
    }

    #[test]
    fn moves_packed_apart_can_be_joined(first in recent_move(), second in recent_move()) {
        prop_assert_eq!([packed(&[first]), packed(&[second])].concat(), packed(&[first, second]));
    }

    #[test]
    fn a_move_that_is_cut_short_is_dropped(first in recent_move(), second in recent_move()) {
        let (whole, bytes) = (packed(&[first]), packed(&[first, second]));
        for end in whole.len()..bytes.len() {
            prop_assert_eq!(unpacked(&bytes[..end]), unpacked(&whole));
        }
    }
}

#[test]
fn a_time_is_never_after_the_sending_nor_much_over_two_seconds_before() {
    for (time, expected) in [(SENT + 5.0, SENT), (0.0, SENT - 2.047)] {
        let sent = Move { id: 1, epoch: 0, movement: Movement { time, ..Movement::default() } };
        assert_eq!(unpacked(&packed(&[sent]))[0].movement.time, expected);
    }
}

#[test]
fn a_move_outside_the_world_ends_the_datagram() {
    let at = |x| Move { id: 1, epoch: 0, movement: Movement { position: DVec3::X * x, ..Movement::default() } };
    assert_eq!(unpacked(&packed(&[at(100_000.0), at(100_000.001), at(0.0)])).len(), 1);
}

#[test]
fn angles_wrap_to_half_a_turn_either_way() {
    assert_eq!([0.1, 180.0, -180.0, 190.0, -190.0, 720.0].map(wrap_degrees), [0.1, 180.0, 180.0, -170.0, 170.0, 0.0]);
}
