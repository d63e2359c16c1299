//! Other players' movements, as the server packs them into a datagram of version 2.
//!
//! Both sides continue each mover from its last *key*, which is a place and a velocity. While that is still right, an update only
//! says so, in about a byte. Once it is wrong there is a new key, which is sent as its difference from the last, in about four
//! bytes. A viewer who may lack the last key gets the new one in full.

mod encoder;
mod key;
mod reader;
mod writer;

pub use self::encoder::{KeyedMove, MoveEncoder};
pub use self::reader::MoveReader;
pub use self::writer::MoveWriter;

/// A datagram's first byte is one of these, which no MessagePack datagram starts with.
const FOR_LOSSY: u8 = 1;
const FOR_CLEAN: u8 = 2;
const MISSED: u8 = 3;
const CLEAN: u8 = 4;

const SEQUENCE_BITS: u32 = 16;
const TIME_BITS: u32 = 40;
/// The width of a key's number. On a clean link it need only show up one lost datagram, except in the full form.
const NUMBER_BITS: u32 = 3;
const CLEAN_NUMBER_BITS: u32 = 1;
const TURN_BITS: u32 = 8;
const STRIDE_BITS: u32 = 5;
const ORIGIN_BITS: u32 = 26;
/// The widths of an offset from the viewer, for up to 20 m, 81 m, 327 m, and any distance.
const OFFSET_BITS: [u32; 4] = [13, 15, 17, 27];
/// No key is older than this many ticks, which is 16 s.
const MOST_AGE: i64 = 4095;

/// The orders of the Exp-Golomb codes.
mod order {
    pub(super) const SLOT: u32 = 0;
    pub(super) const KEY_AGE: u32 = 3;
    pub(super) const NEWS_AGE: u32 = 2;
    pub(super) const TURNING: u32 = 3;
    /// Sideways, forward and upward.
    pub(super) const VELOCITY: [u32; 3] = [2, 9, 0];
    pub(super) const ACCELERATION: [u32; 3] = [2, 0, 0];
    pub(super) const DRIFT: [u32; 3] = [2, 2, 0];
}

/// Whether a datagram is one for a [`MoveReader`].
pub fn is_moves(datagram: &[u8]) -> bool {
    matches!(datagram.first(), Some(&(FOR_LOSSY | FOR_CLEAN)))
}

/// What a client tells the server about the movement that it is getting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reception {
    /// It has missed something, or its link is too slow to ask again in time. Every key is to be sent in full, several times.
    #[default]
    Lossy,
    /// It has missed nothing lately, so each key need be sent only once.
    Clean,
}

impl Reception {
    /// The datagram that says so.
    pub fn datagram(self) -> &'static [u8] {
        match self {
            Self::Lossy => &[MISSED],
            Self::Clean => &[CLEAN],
        }
    }

    /// Returns `None` for any other datagram.
    pub fn read(datagram: &[u8]) -> Option<Self> {
        [Self::Lossy, Self::Clean]
            .into_iter()
            .find(|kind| kind.datagram() == datagram)
    }
}
