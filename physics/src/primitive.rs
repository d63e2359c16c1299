//! The shapes that need no file.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use parry3d_f64::math::Vector;
use parry3d_f64::shape::{Ball, Cylinder, SharedShape};
use whipcord_entities::Primitive;
use whipcord_motion::Transform;

use crate::convert::to_vector;

/// How many sides a round shape gets when it is stretched, which parry can't keep exact.
const SIDES: u32 = 24;

/// The convex shape that fills a box of this size, and its place in the frame of an entity that
/// stands under the middle of that box.
pub(crate) fn shape(primitive: Primitive, size: DVec3) -> Option<(SharedShape, Transform)> {
    let half = size / 2.0;
    let mut place = Transform {
        position: DVec3::Z * half.z,
        rotation: DQuat::IDENTITY,
    };
    let stretched = |(mut corners, faces): (Vec<Vector>, Vec<[u32; 3]>), by: DVec3| {
        corners
            .iter_mut()
            .for_each(|corner| *corner *= to_vector(by));
        SharedShape::convex_mesh(corners, &faces)
    };
    let shape = match primitive {
        Primitive::Sphere if half == DVec3::splat(half.x) => SharedShape::ball(half.x),
        Primitive::Sphere => stretched(Ball::new(1.0).to_trimesh(SIDES, SIDES / 2), half)?,
        Primitive::Cylinder => {
            // parry's cylinders lie along y.
            place.rotation = DQuat::from_rotation_x(FRAC_PI_2);
            if half.x == half.y {
                SharedShape::cylinder(half.z, half.x)
            } else {
                let by = DVec3::new(half.x, half.z, half.y);
                stretched(Cylinder::new(1.0, 1.0).to_trimesh(SIDES), by)?
            }
        }
        Primitive::Capsule => {
            let radius = half.min_element();
            SharedShape::capsule_z(half.z - radius, radius)
        }
        Primitive::Ramp => stretched(ramp(), half)?,
        _ => SharedShape::cuboid(half.x, half.y, half.z),
    };
    Some((shape, place))
}

fn ramp() -> (Vec<Vector>, Vec<[u32; 3]>) {
    let side = |x| [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0)].map(|(y, z)| Vector::new(x, y, z));
    let sides = [[0, 2, 1], [3, 4, 5]];
    let bottom = [[0, 1, 4], [0, 4, 3]];
    let back = [[1, 2, 5], [1, 5, 4]];
    let slope = [[0, 3, 5], [0, 5, 2]];
    (
        [side(-1.0), side(1.0)].concat(),
        [sides, bottom, back, slope].concat(),
    )
}
