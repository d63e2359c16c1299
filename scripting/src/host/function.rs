//! References to a script's functions and values, and functions of the host's own.

use std::cell::RefCell;
use std::fmt;
use std::rc::{Rc, Weak};

use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{HostValue, Result, Value};

use super::{Copying, Host, Run};
use crate::handle::ObjectKey;
use crate::run_id::RunId;

/// A value that stays in its engine. It keeps nothing alive once its resource has stopped.
#[derive(Debug)]
pub(crate) struct Reference {
    pub(crate) run: Weak<Run>,
    pub(crate) run_id: RunId,
    pub(crate) resource: Rc<str>,
    pub(crate) slot: usize,
    /// The value's address in its engine.
    pub(crate) identity: usize,
    pub(crate) released: Rc<RefCell<Vec<usize>>>,
}

impl Drop for Reference {
    fn drop(&mut self) {
        // This can run inside a garbage collection, so the engine frees the slot later.
        self.released.borrow_mut().push(self.slot);
    }
}

impl HostValue for Reference {
    fn describe(&self) -> String {
        "a value of another resource".into()
    }
}

type Native = dyn Fn(&Host, Vec<Value>) -> Result<Value>;

/// Something that can be called.
#[derive(Clone)]
pub(crate) enum Function {
    Script(Rc<Reference>),
    /// With how its arguments are to be copied.
    Native(Copying, Rc<Native>),
}

impl Function {
    pub(crate) fn native(
        copying: Copying,
        body: impl Fn(&Host, Vec<Value>) -> Result<Value> + 'static,
    ) -> Self {
        Self::Native(copying, Rc::new(body))
    }

    pub(crate) fn read(reader: &Reader) -> Result<Self> {
        reader
            .value()
            .host::<Self>()
            .cloned()
            .ok_or_else(|| reader.wrong_type("a function"))
    }

    pub(crate) fn copying(&self) -> Copying {
        match self {
            Self::Script(_) => Copying::Strict,
            Self::Native(copying, _) => *copying,
        }
    }

    /// The same for two references to one function.
    pub(crate) fn key(&self) -> ObjectKey {
        match self {
            Self::Script(reference) => (reference.identity, !reference.run_id),
            Self::Native(_, body) => (Rc::as_ptr(body).cast::<()>() as usize, u64::MAX),
        }
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Function")
    }
}

impl HostValue for Function {
    fn describe(&self) -> String {
        "a function".into()
    }
}

impl From<Function> for Value {
    fn from(function: Function) -> Self {
        Self::Host(Rc::new(function))
    }
}
