//! Numbers of any width, packed lowest bit first.

/// Up to 120 bits that are put together once, and then written in one step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bits {
    value: u128,
    pub(crate) width: u32,
}

impl Bits {
    /// Appends the low `width` bits, at most 63. A negative number keeps its sign for
    /// [`BitReader::signed`].
    pub(crate) fn push(&mut self, value: i64, width: u32) {
        self.value |= u128::from(value as u64 & ((1 << width) - 1)) << self.width;
        self.width += width;
    }

    pub(crate) fn append(&mut self, bits: Self) {
        self.value |= bits.value << self.width;
        self.width += bits.width;
    }

    /// Appends a number of 0 or more as an Exp-Golomb code, in which a small one takes few bits. Those below 2 to the power of
    /// `order` take `order + 1`.
    pub(crate) fn small(&mut self, value: i64, order: u32) {
        let biased = value + (1 << order);
        let width = biased.ilog2();
        self.push(1 << (width - order), width - order + 1);
        self.push(biased, width);
    }

    /// The same as [`small`](Self::small), for a number of either sign.
    pub(crate) fn small_signed(&mut self, value: i64, order: u32) {
        self.small(value << 1 ^ value >> 63, order);
    }

    /// Appends a one-bit flag, and returns it so that the caller can branch on it.
    pub(crate) fn flag(&mut self, flag: bool) -> bool {
        self.push(flag.into(), 1);
        flag
    }
}

#[derive(Debug, Default)]
pub(crate) struct BitWriter {
    bytes: Vec<u8>,
    /// The bits that don't fill a byte yet.
    pending: Bits,
}

impl BitWriter {
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(bytes + 16),
            pending: Bits::default(),
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.bytes.len() * 8 + self.pending.width as usize
    }

    pub(crate) fn write(&mut self, bits: Bits) {
        let (value, width) = (
            self.pending.value | bits.value << self.pending.width,
            self.pending.width + bits.width,
        );
        // Copying all sixteen bytes and truncating is faster than a copy of variable length.
        let length = self.bytes.len() + width as usize / 8;
        self.bytes.extend_from_slice(&value.to_le_bytes());
        self.bytes.truncate(length);
        self.pending = Bits {
            value: value >> (width / 8 * 8),
            width: width % 8,
        };
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.bytes
            .extend((self.pending.width > 0).then_some(self.pending.value as u8));
        self.bytes
    }
}

pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// Reads an unsigned number of up to 56 bits.
    pub(crate) fn unsigned(&mut self, width: u32) -> Option<i64> {
        let (start, end) = (self.position / 8, self.position + width as usize);
        let needed = self.bytes.get(start..end.div_ceil(8))?;
        let word = match self.bytes[start..].first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => needed
                .iter()
                .rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let offset = std::mem::replace(&mut self.position, end) % 8;
        Some((word >> offset & ((1 << width) - 1)) as i64)
    }

    pub(crate) fn signed(&mut self, width: u32) -> Option<i64> {
        Some(self.unsigned(width)? << (64 - width) >> (64 - width))
    }

    /// Reads what [`Bits::small`] wrote, if that was below 2 to the power of 24.
    pub(crate) fn small(&mut self, order: u32) -> Option<i64> {
        let left = (self.bytes.len() * 8 - self.position).min(24) as u32;
        let zeros = self.unsigned(left)?.trailing_zeros();
        self.position -= left.checked_sub(zeros + 1)? as usize;
        let width = zeros + order;
        Some((1 << width) + self.unsigned(width)? - (1 << order))
    }

    pub(crate) fn small_signed(&mut self, order: u32) -> Option<i64> {
        self.small(order).map(|value| value >> 1 ^ -(value & 1))
    }

    pub(crate) fn flag(&mut self) -> Option<bool> {
        Some(self.unsigned(1)? == 1)
    }
}
