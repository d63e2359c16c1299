//! The values that an engine keeps alive for the host.

use std::cell::RefCell;
use std::rc::Rc;

use super::bridge::Bridge;
use crate::host::Reference;

/// An engine's values that the host holds [`Reference`]s to.
pub(super) struct Slots<T> {
    values: RefCell<Vec<Option<T>>>,
    free: RefCell<Vec<usize>>,
    released: Rc<RefCell<Vec<usize>>>,
}

impl<T: Clone> Slots<T> {
    pub(super) fn new() -> Self {
        Self {
            values: RefCell::default(),
            free: RefCell::default(),
            released: Rc::default(),
        }
    }

    pub(super) fn keep(&self, bridge: &Bridge, value: T, identity: usize) -> Rc<Reference> {
        self.free_released();
        let mut values = self.values.borrow_mut();
        let slot = self.free.borrow_mut().pop().unwrap_or(values.len());
        if slot == values.len() {
            values.push(None);
        }
        values[slot] = Some(value);
        Rc::new(bridge.reference(slot, identity, self.released.clone()))
    }

    pub(super) fn get(&self, slot: usize) -> T {
        self.free_released();
        self.values.borrow()[slot]
            .clone()
            .expect("a reference keeps its slot")
    }

    fn free_released(&self) {
        while let Some(slot) = { self.released.borrow_mut().pop() } {
            self.values.borrow_mut()[slot] = None;
            self.free.borrow_mut().push(slot);
        }
    }
}
