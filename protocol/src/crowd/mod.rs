//! Other players' movements, as the server packs them into a datagram of version 1.
//!
//! A movement has two forms. The full form takes about nine bytes and can be decoded alone. Its
//! position is relative to the viewer's, so nearby players take fewer bits. The short form takes
//! about three bytes, and is used while a player keeps to one [`Course`]. A client can decode it
//! once it has received any movement of that course in full.

mod course;
mod reader;
mod writer;

use glam::{DVec3, I64Vec3};

pub use self::course::{Course, PackedMove};
pub use self::reader::CrowdReader;
pub use self::writer::{CrowdWriter, SentCourse};

/// How many low bits of a [`Placement::tag`](whipcord_entities::Placement::tag) are a counter. The
/// higher bits are the player's slot. The counter changes with each epoch, and when the slot goes
/// to another player.
pub const TAG_TURN_BITS: u32 = 2;
/// An upper bound on slot numbers, above any server's player limit.
pub(crate) const MAX_SLOTS: u32 = 1 << 14;
const ORIGIN_BITS: u32 = 25;
const TAG_WIDTH_BITS: u32 = 5;
/// The widths of an offset in centimetres, for up to 20 m, 81 m, 327 m, and any distance.
const OFFSET_BITS: [u32; 4] = [12, 14, 16, 26];
const AGE_SECONDS: f64 = 0.004;
/// The widths of a movement's age, for up to 60 ms and up to two seconds.
const AGE_BITS: [u32; 2] = [4, 9];
const HEADING_BITS: u32 = 8;
const STRIDE_BITS: u32 = 5;
const SPEED_BITS: u32 = 6;
const VELOCITY_BITS: u32 = 16;
const COURSE_BITS: u32 = 3;
/// How many low bits of x and y, in centimetres, the short form carries. The reader picks the
/// matching position that is nearest to the course's prediction.
const LOW_BITS: u32 = 5;

fn centimetres(position: DVec3) -> I64Vec3 {
    (position * 100.0).round().as_i64vec3()
}
