//! The promises that were rejected and have no handler yet.

use std::collections::{BTreeMap, HashMap};

/// Each `T` must keep its promise alive, so that no other promise gets the same address.
pub(in crate::engine) struct Rejections<T> {
    in_order: BTreeMap<u64, T>,
    numbers: HashMap<usize, u64>,
    count: u64,
}

impl<T> Default for Rejections<T> {
    fn default() -> Self {
        Self {
            in_order: BTreeMap::new(),
            numbers: HashMap::new(),
            count: 0,
        }
    }
}

impl<T> Rejections<T> {
    pub(in crate::engine) fn add(&mut self, address: usize, rejection: T) {
        self.count += 1;
        self.numbers.insert(address, self.count);
        self.in_order.insert(self.count, rejection);
    }

    /// Forgets a promise that has been given a handler.
    pub(in crate::engine) fn remove(&mut self, address: usize) {
        if let Some(number) = self.numbers.remove(&address) {
            self.in_order.remove(&number);
        }
    }

    pub(in crate::engine) fn is_empty(&self) -> bool {
        self.in_order.is_empty()
    }

    pub(in crate::engine) fn into_values(self) -> impl Iterator<Item = T> {
        self.in_order.into_values()
    }
}
