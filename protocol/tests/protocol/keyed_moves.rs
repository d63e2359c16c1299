//! Version 2's movement datagrams.

use glam::{DVec2, DVec3};
use proptest::prelude::*;
use whipcord_entities::{Movement, wrap_degrees};
use whipcord_motion::Pace;
use whipcord_protocol::{MoveEncoder, MoveReader, MoveWriter, Reception, SentCourse};

const TAG: u32 = 5 << 2 | 1;

/// One mover and one viewer.
#[derive(Default)]
struct Link {
    encoder: MoveEncoder,
    sent: SentCourse,
    sequence: u16,
    reception: Reception,
    reader: MoveReader,
}

impl Link {
    fn write(&mut self, movement: &Movement) -> Vec<u8> {
        let now = movement.time + 0.02;
        self.sequence = self.sequence.wrapping_add(1);
        let mut writer = MoveWriter::new(
            DVec3::new(3.0, -4.0, 0.0),
            now,
            self.sequence,
            self.reception,
            80,
        );
        assert!(writer.push(
            &self.encoder.pack(TAG, movement, now, Pace::BUILT_IN),
            &mut self.sent
        ));
        writer.finish()
    }

    /// The reader's report takes effect at once.
    fn read(&mut self, datagram: &[u8], now: f64) -> Option<Movement> {
        let mut found = None;
        self.reader.read(datagram, now, |tag, movement| {
            found = Some(movement).filter(|_| tag == TAG)
        });
        if let Some(reception) = self.reader.report(now, 0.0) {
            self.reception = Reception::read(reception.datagram()).unwrap();
            if reception == Reception::Lossy {
                self.sent = SentCourse::default();
            }
        }
        found
    }
}

/// A runner on a circle, or with a `turn_rate` of 0 on a line, in radians a second.
fn runner(time: f64, turn_rate: f64) -> Movement {
    const SPEED: f64 = 3.5;
    let (heading, ahead) = (
        0.3 + turn_rate * time,
        DVec2::from_angle(0.3 + turn_rate * time).perp(),
    );
    let position = if turn_rate == 0.0 {
        ahead * SPEED * time
    } else {
        DVec2::from_angle(heading) * SPEED / turn_rate
    };
    let (heading, velocity) = (
        wrap_degrees(heading.to_degrees()),
        (ahead * SPEED).extend(0.0),
    );
    let stride = (Pace::BUILT_IN.stride_rate(heading, velocity) * time).rem_euclid(1.0);
    Movement {
        time,
        position: position.extend(0.0),
        heading,
        velocity,
        stride,
    }
}

#[test]
fn a_stop_is_the_bits_that_the_protocol_page_gives() {
    let movement = Movement {
        time: 0.982,
        position: DVec3::new(3.5, -4.0, 0.0),
        heading: 90.0,
        ..Movement::default()
    };
    let fields: [(u64, u32); 22] = [
        (1, 8),
        (1, 16),
        (250, 40),
        // Slot 5 is 6 in the code: two zeros, a one, and the two low bits. Then come the full form's flags, and the key's number.
        (0b100, 3),
        (0b10, 2),
        (0b11, 2),
        (1, 3),
        // An age of 5 ticks, no later news, a stride of 0, the tag's count, and a quarter turn.
        (1, 1),
        (5, 3),
        (0, 1),
        (0, 5),
        (1, 2),
        (64, 8),
        // No velocity.
        (1, 3),
        (1, 10),
        (1, 1),
        (600, 26),
        ((1 << 26) - 800, 26),
        (0, 26),
        (0, 2),
        (100, 13),
        (0, 14),
    ];
    let bits: Vec<u8> = fields
        .iter()
        .flat_map(|&(value, width)| (0..width).map(move |bit| (value >> bit & 1) as u8))
        .collect();
    let bytes: Vec<u8> = bits
        .chunks(8)
        .map(|byte| byte.iter().rfold(0, |sum, bit| sum << 1 | bit))
        .collect();
    assert_eq!(Link::default().write(&movement), bytes);
}

#[test]
fn on_a_clean_link_a_line_takes_under_3_bytes_and_a_curve_under_7() {
    for (turn_rate, most_bytes) in [(0.0, 3), (2.0, 7)] {
        let (mut link, mut bytes) = (Link::default(), 0);
        for send in 1..=200 {
            let datagram = link.write(&runner(f64::from(send) * 0.0501, turn_rate));
            let shown = link.read(&datagram, f64::from(send) * 0.05).unwrap();
            assert!(
                shown
                    .position
                    .distance(runner(shown.time, turn_rate).position)
                    < 0.011,
                "{send}"
            );
            // The header has 8 bytes.
            bytes += datagram.len() - 8;
        }
        assert!(bytes < 200 * most_bytes, "{bytes}");
    }
}

#[test]
fn a_lost_key_never_gives_a_wrong_place_and_is_replaced_after_one_more_datagram() {
    for (seed, loss) in (0..40).zip([0.002, 0.02, 0.1, 0.5].into_iter().cycle()) {
        let (mut link, mut random, mut missed) =
            (Link::default(), fastrand::Rng::with_seed(seed), 0);
        let turn_rate = [0.0, 0.1, 2.0][seed as usize % 3];
        for now in (1..2000).map(|send| f64::from(send) * 0.05) {
            let datagram = link.write(&runner(now, turn_rate));
            if random.f64() < loss {
                continue;
            }
            let shown = link.read(&datagram, now);
            missed = if shown.is_some() { 0 } else { missed + 1 };
            assert!(missed < 2 || loss > 0.2, "{seed} at {now}");
            assert!(
                shown.is_none_or(|shown| shown
                    .position
                    .distance(runner(shown.time, turn_rate).position)
                    < 0.012),
                "{seed} at {now}"
            );
        }
    }
}

#[test]
fn a_late_datagram_and_a_copy_leave_the_newest_key_alone() {
    let mut link = Link::default();
    let [first, second] = [1.0, 1.05].map(|time| link.write(&runner(time, 2.0)));
    assert!(link.read(&second, 1.1).is_some() && link.read(&second, 1.1).is_none());
    assert!(link.read(&first, 1.1).is_some_and(|late| late.time <= 1.0));
    let third = link.write(&runner(1.1, 2.0));
    assert!(third.len() < first.len() / 2);
    let shown = link.read(&third, 1.15).unwrap();
    assert!(shown.position.distance(runner(shown.time, 2.0).position) < 0.011);
}

fn movements() -> impl Strategy<Value = Movement> {
    let vector = |most: f64| {
        prop::array::uniform3(prop_oneof![
            Just(0.0),
            Just(most),
            Just(-most),
            -most..most,
            -3.0..3.0
        ])
        .prop_map(DVec3::from)
    };
    (vector(1e5), vector(327.0), -180.0..180.0, 0.0..1.0).prop_map(
        |(position, velocity, heading, stride)| Movement {
            time: 0.0,
            position,
            heading,
            velocity,
            stride,
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn any_movements_arrive_within_their_rounding(movements in prop::collection::vec(movements(), 1..6)) {
        let mut link = Link::default();
        for (movement, ticks) in movements.into_iter().zip((1..).map(|send| f64::from(send * 12))) {
            let movement = Movement { time: ticks * 0.004 + 1e-9, ..movement };
            let datagram = link.write(&movement);
            let shown = link.read(&datagram, movement.time).unwrap();
            let expected = movement.position + movement.velocity * (shown.time - movement.time);
            prop_assert!(shown.is_possible() && shown.position.distance(expected) < 0.02);
            prop_assert!(shown.velocity.distance(movement.velocity) < 0.1 && wrap_degrees(shown.heading - movement.heading).abs() < 0.71);
        }
    }

    #[test]
    fn damaged_datagrams_give_only_possible_movements(bodies in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..200), 1..8)) {
        let mut reader = MoveReader::default();
        for (body, sequence) in bodies.iter().zip(0..) {
            reader.read(&[&[2, sequence, 0, 0, sequence, 1, 0, 0], &body[..]].concat(), 0.0, |_, movement| assert!(movement.is_possible()));
        }
    }
}
