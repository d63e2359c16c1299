//! Movement packed into datagrams.

use glam::DVec3;
use proptest::collection::vec;
use proptest::prelude::*;
use whipcord_protocol::{
    Course, CrowdReader, CrowdWriter, Datagram, Move, Movement, SentCourse, decode, wrap_degrees,
};

use crate::values::{movement, number};

const SENT: f64 = 1_000_000.0;
const TAG_WIDTH: u32 = 12;
const HALF: f64 = 0.5001;

fn recent() -> impl Strategy<Value = Movement> {
    (movement(), number(0.0, 2.0)).prop_map(|(movement, age)| Movement {
        time: SENT - age,
        ..movement
    })
}

/// Someone walking or running straight ahead, near the origin.
fn walker() -> impl Strategy<Value = Movement> {
    (
        number(-175.0, 175.0),
        number(-175.0, 175.0),
        number(-180.0, 180.0),
        number(0.0, 5.0),
        number(0.0, 0.25),
    )
        .prop_map(|(x, y, heading, speed, age)| {
            let (sin, cos) = heading.to_radians().sin_cos();
            Movement {
                time: SENT - age,
                position: DVec3::new(x, y, 0.0),
                heading,
                velocity: DVec3::new(-sin, cos, 0.0) * speed,
                stride: 0.3,
            }
        })
}

/// The packed part of a datagram of all these, each tagged with its index.
fn crowd(origin: DVec3, movements: &[Movement]) -> Vec<u8> {
    let mut writer = CrowdWriter::new(origin, TAG_WIDTH, 20, 1100);
    assert!(
        movements
            .iter()
            .zip(0..)
            .all(|(movement, tag)| push(&mut writer, tag, movement))
    );
    packed(writer, SENT)
}

fn push(writer: &mut CrowdWriter, tag: u32, movement: &Movement) -> bool {
    writer.push(
        &Course::default().pack(tag, movement, SENT),
        &mut SentCourse::default(),
    )
}

fn packed(writer: CrowdWriter, sent: f64) -> Vec<u8> {
    let Ok(Datagram::Crowd(_, bytes)) = decode(&writer.finish(sent)) else {
        panic!("a crowd")
    };
    bytes
}

fn unpack(bytes: &[u8]) -> Vec<(u32, Movement)> {
    CrowdReader::default().read(SENT, bytes)
}

/// Five seconds of sends at 20 Hz: when each was sent, the truth, and the datagram. Walkers' true
/// paths are off their stated velocity by `drift` m/s, and they turn about after three seconds.
fn strolls(mut walkers: Vec<Movement>, drift: f64) -> Vec<(f64, Vec<Movement>, Vec<u8>)> {
    let mut states = vec![(Course::default(), SentCourse::default()); walkers.len()];
    let send = |number| {
        let (sent, mut writer) = (
            SENT + f64::from(number) * 0.05,
            CrowdWriter::new(DVec3::ZERO, 9, 20, 1100),
        );
        for ((walker, (course, sent_course)), slot) in walkers.iter_mut().zip(&mut states).zip(0..)
        {
            if number == 60 {
                (walker.heading, walker.velocity) =
                    (wrap_degrees(walker.heading + 180.0), -walker.velocity);
            }
            walker.time += 0.05;
            walker.position += (walker.velocity + DVec3::X * drift) * 0.05;
            walker.stride =
                (walker.stride + whipcord_motion::cadence(walker.velocity.length()) * 0.05) % 1.0;
            assert!(writer.push(&course.pack(slot << 2, walker, sent), sent_course));
        }
        (sent, walkers.clone(), packed(writer, sent))
    };
    (1..=100).map(send).collect()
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
        let received: Vec<_> = unpack(&crowd(viewer.position, &movements));
        prop_assert_eq!(received.len(), movements.len());
        for (index, (a, (tag, b))) in movements.iter().zip(received).enumerate() {
            prop_assert!(tag as usize == index && (-1e-9..0.0041).contains(&(a.time - b.time)));
            let on_path = (a.position + a.velocity * (b.time - a.time)).clamp(DVec3::splat(-1e5), DVec3::splat(1e5));
            prop_assert!(on_path.distance(b.position) <= 0.01 && a.velocity.distance(b.velocity) <= 0.1);
            prop_assert!(apart_on_a_circle(a.heading, b.heading, 360.0) <= 0.71 && apart_on_a_circle(a.stride, b.stride, 1.0) <= HALF / 32.0);
        }
    }

    #[test]
    fn a_walker_in_view_takes_under_eleven_bytes_in_full(movements in vec(walker(), 100)) {
        prop_assert!(crowd(DVec3::ZERO, &movements).len() + 16 < 1100);
    }

    #[test]
    fn short_forms_are_as_exact_whatever_is_lost_or_late(walkers in vec(walker(), 1..8), drift in number(-0.5, 0.5), fates in vec(0..10_usize, 100)) {
        // A fifth are lost, and the others are up to three sends late.
        let mut sends: Vec<_> = strolls(walkers, drift).into_iter().enumerate().filter(|(index, _)| fates[*index] < 8).collect();
        sends.sort_by_key(|(index, _)| index + fates[*index] / 2);
        let mut reader = CrowdReader::default();
        for (_, (sent, truth, bytes)) in sends {
            for (tag, b) in reader.read(sent, &bytes) {
                let a = truth[tag as usize >> 2];
                prop_assert!((a.position + a.velocity * (b.time - a.time)).distance(b.position) <= 0.01);
                prop_assert!((-1e-9..0.0041).contains(&(a.time - b.time)) && a.velocity.distance(b.velocity) <= 0.1);
                prop_assert!(apart_on_a_circle(a.stride, b.stride, 1.0) <= 0.1);
            }
        }
    }

    #[test]
    fn steady_walkers_take_about_half_and_a_viewer_who_missed_their_start_has_them_within_a_second(walkers in vec(walker(), 50)) {
        let in_full = crowd(DVec3::ZERO, &walkers).len();
        let (sends, mut all, mut late) = (strolls(walkers, 0.0), CrowdReader::default(), CrowdReader::default());
        prop_assert!(sends.iter().map(|send| send.2.len()).sum::<usize>() < in_full * sends.len() / 2);
        for (index, (sent, _, bytes)) in sends.iter().enumerate() {
            prop_assert_eq!(all.read(*sent, bytes).len(), 50);
            let count = if index >= 3 { late.read(*sent, bytes).len() } else { 0 };
            prop_assert!((index != 3 || count < 50) && (index < 23 || count == 50));
        }
    }

    #[test]
    fn a_datagram_never_outgrows_its_size(movements in vec(recent(), 1..80), size in 50..1100_usize) {
        let mut writer = CrowdWriter::new(DVec3::ZERO, TAG_WIDTH, 20, size);
        let taken = movements.iter().filter(|movement| push(&mut writer, 1, movement)).count();
        prop_assert!(taken > 0 && writer.finish(SENT).len() <= size);
    }

    #[test]
    fn a_move_that_is_cut_short_is_dropped(first in recent(), second in recent()) {
        let (one, two) = (crowd(DVec3::ZERO, &[first]), crowd(DVec3::ZERO, &[first, second]));
        for end in one.len()..two.len() {
            prop_assert_eq!(unpack(&two[..end]), unpack(&one));
        }
    }
}

#[test]
fn a_time_is_never_after_the_sending_nor_much_over_two_seconds_before() {
    for (time, expected) in [(SENT + 5.0, SENT), (0.0, SENT - 511.0 * 0.004)] {
        let bytes = crowd(
            DVec3::ZERO,
            &[Movement {
                time,
                ..Movement::default()
            }],
        );
        assert_eq!(unpack(&bytes)[0].1.time, expected);
    }
}

#[test]
fn a_move_outside_the_world_is_dropped() {
    let at = |x| {
        Move {
            epoch: 0,
            movement: Movement {
                position: DVec3::X * x,
                ..Movement::default()
            },
        }
        .pack()
    };
    assert_eq!(
        [100_000.0, 100_000.001].map(|x| Move::unpack(0.0, &at(x)).is_some()),
        [true, false]
    );
}

#[test]
fn angles_wrap_to_half_a_turn_either_way() {
    assert_eq!(
        [0.1, 180.0, -180.0, 190.0, -190.0, 720.0].map(wrap_degrees),
        [0.1, 180.0, 180.0, -170.0, 170.0, 0.0]
    );
}
