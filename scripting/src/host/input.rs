//! On a client: the keys that are down, the game's camera, and what each resource asks of both.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use whipcord_scripting_boundary::CameraPose;

use super::{Channel, Host};
use crate::run_id::RunId;

/// A game that never reports a release can't make the set grow past this.
const MAX_KEYS_DOWN: usize = 256;

/// What a resource may ask for several times, and must give back as often.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hold {
    Controls,
    Cursor,
}

#[derive(Default)]
pub(crate) struct InputState {
    down: RefCell<BTreeSet<String>>,
    holds: RefCell<BTreeMap<(RunId, Hold), u32>>,
    /// `None` until the game has reported it.
    pub(crate) camera: Cell<Option<CameraPose>>,
}

impl InputState {
    pub(crate) fn is_down(&self, key: &str) -> bool {
        self.down.borrow().contains(key)
    }

    /// Counts up or down, and returns whether the resource still holds it.
    pub(crate) fn count(&self, run: RunId, hold: Hold, change: i32) -> bool {
        let holds = &mut *self.holds.borrow_mut();
        let count = holds.entry((run, hold)).or_default();
        *count = count.saturating_add_signed(change);
        *count > 0
    }

    pub(super) fn remove_owned_by(&self, run: RunId) {
        self.holds
            .borrow_mut()
            .retain(|(owner, _), _| *owner != run);
    }
}

impl Host {
    pub(super) fn handle_key(&self, key: &str, is_down: bool) {
        let (key, mut down) = (key.to_lowercase(), self.input.down.borrow_mut());
        if is_down && down.len() < MAX_KEYS_DOWN {
            down.insert(key.clone());
        } else if !is_down && !down.remove(&key) {
            return;
        }
        drop(down);
        let arguments = [
            key.as_str().into(),
            if is_down { "down" } else { "up" }.into(),
        ];
        self.dispatch(&Channel::Key(key, is_down), &arguments, None);
    }
}
