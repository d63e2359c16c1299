//! On a client: the keys that are down, the game's camera, and what each resource asks of both.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use whipcord_scripting_boundary::CameraPose;

use super::{Channel, Host, Returns};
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
    /// The keys whose handlers for going down get no arguments, as in edition 1.
    bare: RefCell<BTreeSet<(RunId, String)>>,
    /// `None` until the game has reported it.
    pub(crate) camera: Cell<Option<CameraPose>>,
}

impl InputState {
    pub(crate) fn is_down(&self, key: &str) -> bool {
        self.down.borrow().contains(key)
    }

    pub(crate) fn set_bare(&self, run: RunId, key: &str, is_bare: bool) {
        let (bare, binding) = (&mut *self.bare.borrow_mut(), (run, key.to_owned()));
        bare.remove(&binding);
        bare.extend(is_bare.then_some(binding));
    }

    /// Counts up or down, and returns whether the resource still holds it.
    pub(crate) fn count(&self, run: RunId, hold: Hold, change: i32) -> bool {
        let holds = &mut *self.holds.borrow_mut();
        let count = holds.entry((run, hold)).or_default();
        *count = count.saturating_add_signed(change);
        *count > 0
    }

    pub(super) fn remove_owned_by(&self, run: RunId) {
        self.bare.borrow_mut().retain(|(owner, _)| *owner != run);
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
        let channel = Channel::Key(key.clone(), is_down);
        let is_bare =
            |run: RunId| is_down && self.input.bare.borrow().contains(&(run, key.clone()));
        let bare = Vec::from_iter(
            self.running
                .all()
                .iter()
                .map(|run| run.id)
                .filter(|&id| is_bare(id)),
        );
        self.dispatch_where(&channel, &[], Returns::PromiseOnly, |run| {
            bare.contains(&run.id)
        });
        self.dispatch_where(&channel, &arguments, Returns::PromiseOnly, |run| {
            !bare.contains(&run.id)
        });
    }
}
