//! The poses of the rigid bodies that are moving, on their way from the scripts to the server.

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};
use whipcord_entities::BodyMove;
use whipcord_motion::Transform;

const ROW_BYTES: usize = 8 + 1 + 3 * 8 + 10 * 4;

/// Every rigid body that is moving, by rising id.
///
/// There can be thousands in each send, so they are kept as plain bytes. Only the position has
/// double precision.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MovingBodies {
    /// The server time at which they were there.
    pub time: f64,
    #[serde(with = "serde_bytes")]
    rows: Vec<u8>,
}

impl MovingBodies {
    /// Packs the bodies.
    pub fn new(time: f64, bodies: impl Iterator<Item = BodyMove>) -> Self {
        let mut rows = Vec::with_capacity(bodies.size_hint().1.unwrap_or(0) * ROW_BYTES);
        for body in bodies {
            rows.extend(body.id.to_le_bytes());
            rows.push(body.epoch);
            for part in body.transform.position.to_array() {
                rows.extend(part.to_le_bytes());
            }
            let [x, y, z, w] = body.transform.rotation.to_array();
            let ([a, b, c], [d, e, f]) = (body.velocity.into(), body.angular_velocity.into());
            for part in [x, y, z, w, a, b, c, d, e, f] {
                rows.extend((part as f32).to_le_bytes());
            }
        }
        Self { time, rows }
    }

    /// Unpacks the bodies.
    pub fn iter(&self) -> impl Iterator<Item = BodyMove> {
        self.rows.chunks_exact(ROW_BYTES).filter_map(|row| {
            let (id, row) = row.split_first_chunk()?;
            let (&epoch, row) = row.split_first()?;
            let (doubles, singles) = row.split_at(3 * 8);
            let (doubles, singles) = (doubles.as_chunks().0, singles.as_chunks().0);
            let singles: [f32; 10] = std::array::from_fn(|at| f32::from_le_bytes(singles[at]));
            Some(BodyMove {
                id: u64::from_le_bytes(*id),
                epoch,
                transform: Transform {
                    position: DVec3::from(std::array::from_fn(|at| {
                        f64::from_le_bytes(doubles[at])
                    })),
                    rotation: Quat::from_slice(&singles).as_dquat().normalize(),
                },
                velocity: Vec3::from_slice(&singles[4..]).as_dvec3(),
                angular_velocity: Vec3::from_slice(&singles[7..]).as_dvec3(),
            })
        })
    }
}
