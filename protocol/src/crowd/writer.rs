//! Fills one viewer's datagram, choosing each movement's form.

use glam::{DVec3, I64Vec3};

use super::{ORIGIN_BITS, PackedMove, TAG_TURN_BITS, TAG_WIDTH_BITS, centimetres};
use crate::bits::{BitWriter, Bits};
use crate::{Datagram, encode};

/// What a [`Datagram::Crowd`] takes besides its packed bytes.
const ENVELOPE_BYTES: usize = 16;
/// A course is sent in full this often before the short form is trusted, since datagrams get lost.
const FULL_REPEATS: u8 = 3;

/// What one viewer has been sent of one player's course. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Told {
    course: u16,
    fulls: u8,
    /// Since the last in full.
    shorts: u8,
}

impl Told {
    /// Whether the next movement is likely to be short.
    pub fn is_steady(&self) -> bool {
        self.fulls >= FULL_REPEATS
    }
}

/// Fills one datagram for one viewer.
#[derive(Debug)]
pub struct CrowdWriter {
    writer: BitWriter,
    origin: I64Vec3,
    tag_width: u32,
    most_shorts: u8,
    next_slot: u32,
    room: usize,
}

impl CrowdWriter {
    /// For a viewer at `origin`, tags of `tag_width` bits, and a datagram of at most `bytes`. After `most_shorts` short
    /// forms a course is sent in full again, for a viewer who has lost all the others.
    pub fn new(origin: DVec3, tag_width: u32, most_shorts: u8, bytes: usize) -> Self {
        let (origin, mut header, mut writer) = (
            centimetres(origin),
            Bits::default(),
            BitWriter::with_capacity(bytes),
        );
        header.push(tag_width.into(), TAG_WIDTH_BITS);
        origin
            .to_array()
            .into_iter()
            .for_each(|part| header.push(part, ORIGIN_BITS));
        writer.write(header);
        Self {
            writer,
            origin,
            tag_width,
            most_shorts,
            next_slot: 0,
            room: bytes.saturating_sub(ENVELOPE_BYTES) * 8,
        }
    }

    /// Adds a movement, and says whether there was room. It takes least in the order of slots.
    pub fn push(&mut self, packed: &PackedMove, told: &mut Told) -> bool {
        let (slot, mut bits) = (packed.tag >> TAG_TURN_BITS, Bits::default());
        let fulls = if told.course == packed.course {
            told.fulls
        } else {
            0
        };
        let (offset, after) = if bits.flag(fulls >= FULL_REPEATS && told.shorts < self.most_shorts)
        {
            if !bits.flag(slot == self.next_slot) {
                bits.push(slot.into(), self.tag_width - TAG_TURN_BITS);
            }
            bits.append(packed.short);
            (
                None,
                Told {
                    shorts: told.shorts + 1,
                    ..*told
                },
            )
        } else {
            bits.push(packed.tag.into(), self.tag_width);
            bits.append(packed.full);
            let after = Told {
                course: packed.course,
                fulls: fulls.saturating_add(1),
                shorts: 0,
            };
            (Some(packed.offset(self.origin)), after)
        };
        let fits = self.writer.width()
            + (bits.width + offset.map_or(0, |offset| offset.width)) as usize
            <= self.room;
        if fits {
            self.writer.write(bits);
            offset
                .into_iter()
                .for_each(|offset| self.writer.write(offset));
            (*told, self.next_slot) = (after, slot + 1);
        }
        fits
    }

    /// The datagram.
    pub fn finish(self, sent: f64) -> Vec<u8> {
        encode(&Datagram::Crowd(sent, self.writer.finish()))
    }
}
