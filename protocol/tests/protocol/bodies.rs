//! Rigid bodies packed into datagrams.

use glam::{DQuat, DVec3};
use proptest::collection::vec;
use proptest::prelude::*;
use whipcord_entities::BodyMove;
use whipcord_motion::Transform;
use whipcord_protocol::{BodyWriter, Datagram, decode, read_bodies};

fn vector(most: f64) -> impl Strategy<Value = DVec3> {
    [-most..=most, -most..=most, -most..=most].prop_map(DVec3::from)
}

fn body() -> impl Strategy<Value = BodyMove> {
    let parts = (
        1000..9000_u64,
        0..4_u8,
        vector(1e5),
        vector(4.0),
        vector(200.0),
        vector(100.0),
    );
    parts.prop_map(
        |(id, epoch, position, turn, velocity, angular_velocity)| BodyMove {
            id,
            epoch,
            transform: Transform {
                position,
                rotation: DQuat::from_scaled_axis(turn),
            },
            velocity,
            angular_velocity,
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn bodies_fit_the_size_and_come_back_within_the_rounding(
        bodies in vec(body(), 1..60),
        origin in vector(1e5),
        size in 64..1100_usize,
    ) {
        let mut writer = BodyWriter::new(12.25, origin, 1000..=9000, size);
        let count = bodies.iter().take_while(|body| writer.push(body)).count();
        let datagram = writer.finish();
        prop_assert!(count > 0 && datagram.len() <= size);
        prop_assert!(decode::<Datagram>(&datagram).is_err());

        let (time, read) = read_bodies(&datagram).unwrap();
        prop_assert_eq!((time, read.len()), (12.25, count));
        for (read, sent) in read.iter().zip(&bodies) {
            prop_assert_eq!((read.id, read.epoch), (sent.id, sent.epoch));
            prop_assert!(read.transform.position.abs_diff_eq(sent.transform.position, 0.00101));
            prop_assert!(read.transform.rotation.dot(sent.transform.rotation).abs() > 0.15_f64.to_radians().cos());
            prop_assert!(read.velocity.abs_diff_eq(sent.velocity, 1.0 / 32.0));
            prop_assert!(read.angular_velocity.abs_diff_eq(sent.angular_velocity, 0.5));
        }
    }

    #[test]
    fn any_bytes_give_only_possible_poses(bytes in vec(any::<u8>(), 0..200)) {
        let datagram = [&[0xc1], &1_f64.to_le_bytes()[..], &bytes].concat();
        for body in read_bodies(&datagram).into_iter().flat_map(|(_, bodies)| bodies) {
            prop_assert!(body.transform.rotation.is_normalized());
            prop_assert!(body.transform.position.abs().max_element() <= 1e5);
        }
    }
}
