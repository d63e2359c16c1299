//! Other players' movements, as the server packs them into a datagram.
//!
//! A movement in full takes about nine bytes, and depends on nothing. Its position is measured from an origin in the
//! datagram, the viewer's own place, which makes those of near players short. While a player keeps to one [`Course`],
//! about three bytes say as much to a client that has had any one of that course's movements in full.

mod course;
mod reader;
mod writer;

use glam::{DVec3, I64Vec3};

pub use self::course::{Course, PackedMove};
pub use self::reader::CrowdReader;
pub use self::writer::{CrowdWriter, Told};

/// The low bits of a [`Placement::tag`](whipcord_entities::Placement::tag), which change with each epoch and each new holder of the
/// slot above them.
pub const TAG_TURN_BITS: u32 = 2;
/// More slots than a server can have players.
pub(crate) const MAX_SLOTS: u32 = 1 << 14;
const ORIGIN_BITS: u32 = 25;
const TAG_WIDTH_BITS: u32 = 5;
/// For an offset in centimetres of up to 20 m, 81 m, 327 m, and any.
const OFFSET_BITS: [u32; 4] = [12, 14, 16, 26];
const AGE_SECONDS: f64 = 0.004;
/// For an age of up to 60 ms, and up to two seconds.
const AGE_BITS: [u32; 2] = [4, 9];
const HEADING_BITS: u32 = 8;
const STRIDE_BITS: u32 = 5;
const SPEED_BITS: u32 = 6;
const VELOCITY_BITS: u32 = 16;
const COURSE_BITS: u32 = 3;
/// Of x and y in centimetres, in the short form. The reader takes the nearest such place to where the course leads.
const LOW_BITS: u32 = 5;

fn centimetres(position: DVec3) -> I64Vec3 {
    (position * 100.0).round().as_i64vec3()
}
