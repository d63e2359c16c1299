//! Fills one viewer's datagram, choosing each movement's form.

use glam::{DVec3, I64Vec3};

use super::{ORIGIN_BITS, PackedMove, TAG_TURN_BITS, TAG_WIDTH_BITS, centimetres};
use crate::bits::{BitWriter, Bits};
use crate::{Datagram, encode};

/// The bytes that a [`Datagram::Crowd`] needs besides its packed movements.
const ENVELOPE_BYTES: usize = 16;
/// A course is sent in full this many times before the short form is used, since datagrams get
/// lost.
const FULL_REPEATS: u8 = 3;

/// Tracks what one viewer has been sent of one player's course. The default means that nothing has
/// been sent.
#[derive(Clone, Copy, Debug, Default)]
pub struct SentCourse {
    pub(crate) course: u16,
    pub(crate) fulls: u8,
    /// How many short forms have been sent since the last full form.
    pub(crate) shorts: u8,
}

impl SentCourse {
    /// Whether the next movement is likely to be short.
    pub fn is_steady(&self) -> bool {
        self.fulls >= FULL_REPEATS
    }
}

/// Fills one datagram for one viewer.
///
/// ```
/// use glam::DVec3;
/// use whipcord_entities::Movement;
/// use whipcord_protocol::{
///     Course, CrowdReader, CrowdWriter, Datagram, MAX_DATAGRAM, SentCourse, decode,
/// };
///
/// let (tag, now, position) = (4, 10.0, DVec3::new(3.0, 4.0, 0.0));
/// let movement = Movement { time: now, position, ..Movement::default() };
/// let packed = Course::default().pack(tag, &movement, now);
///
/// let mut writer = CrowdWriter::new(DVec3::ZERO, 8, 20, MAX_DATAGRAM);
/// assert!(writer.push(&packed, &mut SentCourse::default()));
///
/// let Datagram::Crowd(sent, bytes) = decode(&writer.finish(now))? else {
///     unreachable!("the writer makes crowd datagrams");
/// };
/// let moves = CrowdReader::default().read(sent, &bytes);
/// assert_eq!((moves[0].0, moves[0].1.position), (tag, position));
/// # Ok::<(), whipcord_protocol::WireError>(())
/// ```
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
    /// Starts a datagram of at most `bytes` for a viewer at `origin`, with tags of `tag_width`
    /// bits. After `most_shorts` short forms a course is sent in full again, in case the viewer
    /// lost the earlier full forms.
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

    /// Adds a movement, and returns whether it fitted. Movements take the least space when they are
    /// added in order of slot.
    pub fn push(&mut self, packed: &PackedMove, sent_course: &mut SentCourse) -> bool {
        let (slot, mut bits) = (packed.tag >> TAG_TURN_BITS, Bits::default());
        let fulls = if sent_course.course == packed.course {
            sent_course.fulls
        } else {
            0
        };
        let (offset, after) =
            if bits.flag(fulls >= FULL_REPEATS && sent_course.shorts < self.most_shorts) {
                if !bits.flag(slot == self.next_slot) {
                    bits.push(slot.into(), self.tag_width - TAG_TURN_BITS);
                }
                bits.append(packed.short);
                (
                    None,
                    SentCourse {
                        shorts: sent_course.shorts + 1,
                        ..*sent_course
                    },
                )
            } else {
                bits.push(packed.tag.into(), self.tag_width);
                bits.append(packed.full);
                let after = SentCourse {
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
            (*sent_course, self.next_slot) = (after, slot + 1);
        }
        fits
    }

    /// Returns the encoded datagram. `sent` is the server's time of sending.
    pub fn finish(self, sent: f64) -> Vec<u8> {
        encode(&Datagram::Crowd(sent, self.writer.finish()))
    }
}
