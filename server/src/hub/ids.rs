//! Maps and sets of ids. The server gives the ids itself, so their hash needs no defence, only speed.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

use whipcord_protocol::Id;

pub(super) type IdMap<T> = HashMap<Id, T, BuildHasherDefault<IdHasher>>;
pub(super) type IdSet = HashSet<Id, BuildHasherDefault<IdHasher>>;

#[derive(Default)]
pub(super) struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, id: u64) {
        // 2⁶⁴ over the golden ratio spreads neighbours evenly; the turn brings the best-mixed bits to the bottom.
        self.0 = (self.0 ^ id)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
