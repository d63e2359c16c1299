//! What an entry can reach while it runs.

use std::cell::{Ref, RefMut};
use std::rc::Rc;

use whipcord_entities::Id;
use whipcord_resources::Difference;
use whipcord_resources::Language;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use crate::handle::Handle;
use crate::host::{Host, Run};
use crate::world::World;

/// One call of an entry.
pub(crate) struct Call<'a> {
    pub(in crate::api) host: &'a Host,
    /// The resource whose script makes the call.
    pub(in crate::api) run: &'a Rc<Run>,
    /// What messages call the entry.
    pub(in crate::api) label: &'a str,
    /// The object that the call is made on.
    pub(in crate::api) this: &'a Value,
    /// Entries get these only through their typed parameters.
    pub(super) arguments: &'a [Value],
}

impl<'a> Call<'a> {
    /// An argument, which is `Undefined` if it was left out.
    pub(in crate::api) fn argument(&self, index: usize, name: &'a str) -> Reader<'a> {
        self.reader(name, self.arguments.get(index).unwrap_or(&Value::Undefined))
    }

    pub(in crate::api) fn reader<'v>(&self, name: &'v str, value: &'v Value) -> Reader<'v> {
        Reader::new(name, value, self.first_index())
    }

    /// What the calling script's language counts lists from.
    pub(in crate::api) fn first_index(&self) -> usize {
        usize::from(self.run.language() == Some(Language::Lua))
    }

    /// The id of the player, prop or layer that the call is made on.
    pub(in crate::api) fn id(&self) -> Id {
        self.this.host::<Handle>().map_or(0, |handle| handle.id)
    }

    /// Whether the calling resource's edition has this newer behaviour.
    pub(in crate::api) fn has(&self, difference: Difference) -> bool {
        self.run.resource.edition.has(difference)
    }

    /// Reads an argument in the way of the calling resource's edition. If only the `newer` way
    /// accepts it, the error says so.
    pub(in crate::api) fn read_by_edition<T>(
        &self,
        difference: Difference,
        older: impl FnOnce() -> Result<T>,
        newer: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self.has(difference) {
            return newer();
        }
        older().map_err(|mut error| {
            if newer().is_ok() {
                error.message += &format!(". {}", difference.upgrade_hint());
            }
            error
        })
    }

    /// Warns of a likely mistake, once for each run of the resource.
    pub(in crate::api) fn advise(&self, subject: &str, text: impl FnOnce() -> String) {
        self.host.logger.advise(self.run, subject, text);
    }

    /// Refuses code that can have no effect. Edition 1 only warns of it.
    pub(in crate::api) fn refuse_useless(&self, message: String) -> Result<()> {
        if self.has(Difference::UselessCodeThrows) {
            return Err(ScriptError::type_error(message));
        }
        self.advise(&message, || format!("{}: {message}", self.label));
        Ok(())
    }

    pub(in crate::api) fn world(&self) -> Ref<'a, World> {
        self.host.world.borrow()
    }

    pub(in crate::api) fn world_mut(&self) -> RefMut<'a, World> {
        self.host.world.borrow_mut()
    }
}
