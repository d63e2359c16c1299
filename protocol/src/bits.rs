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
    #[inline]
    pub(crate) fn push(&mut self, value: i64, width: u32) {
        self.value |= u128::from(value as u64 & ((1 << width) - 1)) << self.width;
        self.width += width;
    }

    #[inline]
    pub(crate) fn append(&mut self, bits: Self) {
        self.value |= bits.value << self.width;
        self.width += bits.width;
    }

    /// Appends a number of 0 or more as an Exp-Golomb code, in which a small one takes few bits. Those below 2 to the power of
    /// `order` take `order + 1`.
    #[inline]
    pub(crate) fn small(&mut self, value: i64, order: u32) {
        let biased = value + (1 << order);
        let width = biased.ilog2();
        self.push(1 << (width - order), width - order + 1);
        self.push(biased, width);
    }

    /// The same as [`small`](Self::small), for a number of either sign.
    #[inline]
    pub(crate) fn small_signed(&mut self, value: i64, order: u32) {
        self.small(value << 1 ^ value >> 63, order);
    }

    /// Its value and its width, which must be at most 32.
    pub(crate) fn word(self) -> (u32, u32) {
        debug_assert!(self.width <= 32);
        (self.value as u32, self.width)
    }

    /// Appends a one-bit flag, and returns it so that the caller can branch on it.
    #[inline]
    pub(crate) fn flag(&mut self, flag: bool) -> bool {
        self.push(flag.into(), 1);
        flag
    }
}

#[derive(Debug, Default)]
pub(crate) struct BitWriter {
    bytes: Vec<u8>,
    /// Fewer than 32 bits that are not among the bytes yet, and how many they are.
    pending: u64,
    pending_width: u32,
}

impl BitWriter {
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(bytes),
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.bytes.len() * 8 + self.pending_width as usize
    }

    #[inline]
    pub(crate) fn write(
        &mut self,
        Bits {
            mut value,
            mut width,
        }: Bits,
    ) {
        while width > 32 {
            self.write_word(value as u32, 32);
            (value, width) = (value >> 32, width - 32);
        }
        self.write_word(value as u32, width);
    }

    /// No bit of `value` may be set beyond `width`, which is at most 32.
    #[inline]
    pub(crate) fn write_word(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.pending_width;
        self.pending_width += width;
        if self.pending_width >= 32 {
            self.bytes
                .extend_from_slice(&(self.pending as u32).to_le_bytes());
            (self.pending, self.pending_width) = (self.pending >> 32, self.pending_width - 32);
        }
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(
            &self.pending.to_le_bytes()[..self.pending_width.div_ceil(8) as usize],
        );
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
    #[inline]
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

    #[inline]
    pub(crate) fn signed(&mut self, width: u32) -> Option<i64> {
        Some(self.unsigned(width)? << (64 - width) >> (64 - width))
    }

    /// Reads what [`Bits::small`] wrote, if that was below 2 to the power of 24.
    #[inline]
    pub(crate) fn small(&mut self, order: u32) -> Option<i64> {
        let left = (self.bytes.len() * 8 - self.position).min(24) as u32;
        let zeros = self.unsigned(left)?.trailing_zeros();
        self.position -= left.checked_sub(zeros + 1)? as usize;
        let width = zeros + order;
        Some((1 << width) + self.unsigned(width)? - (1 << order))
    }

    #[inline]
    pub(crate) fn small_signed(&mut self, order: u32) -> Option<i64> {
        self.small(order).map(|value| value >> 1 ^ -(value & 1))
    }

    #[inline]
    pub(crate) fn flag(&mut self) -> Option<bool> {
        Some(self.unsigned(1)? == 1)
    }
}
