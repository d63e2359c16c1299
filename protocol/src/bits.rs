//! Numbers of any width, packed lowest bit first.

pub(crate) struct BitWriter<'a> {
    bytes: &'a mut Vec<u8>,
    /// Bits still free in the last byte.
    free: u32,
}

impl<'a> BitWriter<'a> {
    /// Starts on a new byte.
    pub(crate) fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, free: 0 }
    }

    /// The low `width` bits.
    pub(crate) fn unsigned(&mut self, mut value: u64, mut width: u32) {
        while width > 0 {
            if self.free == 0 {
                self.bytes.push(0);
                self.free = 8;
            }
            let (taken, last) = (width.min(self.free), self.bytes.len() - 1);
            self.bytes[last] |= ((value & ((1 << taken) - 1)) << (8 - self.free)) as u8;
            (value, width, self.free) = (value >> taken, width - taken, self.free - taken);
        }
    }

    pub(crate) fn signed(&mut self, value: i64, width: u32) {
        self.unsigned(value as u64, width);
    }

    /// Four bits at a time, each with a bit that says whether more follow.
    pub(crate) fn varying(&mut self, mut value: u64) {
        while value >= 16 {
            self.unsigned(value | 16, 5);
            value >>= 4;
        }
        self.unsigned(value, 5);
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

    pub(crate) fn unsigned(&mut self, width: u32) -> Option<u64> {
        let (mut value, mut done) = (0, 0);
        while done < width {
            let offset = (self.position % 8) as u32;
            let taken = (8 - offset).min(width - done);
            value |= (u64::from(*self.bytes.get(self.position / 8)? >> offset) & ((1 << taken) - 1)) << done;
            self.position += taken as usize;
            done += taken;
        }
        Some(value)
    }

    pub(crate) fn signed(&mut self, width: u32) -> Option<i64> {
        Some((self.unsigned(width)? << (64 - width)) as i64 >> (64 - width))
    }

    pub(crate) fn varying(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(4) {
            let group = self.unsigned(5)?;
            value |= (group & 15) << shift;
            if group < 16 {
                return Some(value);
            }
        }
        None
    }

    /// Skips to the next whole byte.
    pub(crate) fn align(&mut self) {
        self.position = self.position.next_multiple_of(8);
    }
}
