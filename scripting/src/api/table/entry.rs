//! One entry of the table, and how it is called.

use std::rc::Rc;

use whipcord_scripting_values::{Result, ScriptError, Value};

use super::call::Call;
use super::types::Type;
use crate::handle::Handle;
use crate::host::{Copying, Host, Run};

pub(super) type Body = fn(&Call) -> Result<Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A function of a namespace, or a static function of a class.
    Function,
    Constructor,
    Method,
    /// A method that gives its object's new fields. The adapter writes them back and returns the
    /// object.
    Mutator,
    Getter,
    Setter,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub(crate) name: &'static str,
    /// For a rest parameter, this is the type of each argument.
    pub(crate) ty: Type,
    pub(crate) is_optional: bool,
    pub(crate) is_rest: bool,
    pub(in crate::api) copying: Copying,
}

/// One thing that a script can call, read or assign.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) kind: Kind,
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) result: Type,
    pub(super) body: Body,

    // The rest is filled in when the entry is added to a group.
    /// What messages call it.
    pub(crate) label: String,
    /// Whether its first argument can be an instance of the class that it belongs to.
    pub(crate) takes_its_own_class: bool,
    /// For a getter, whether the property can be assigned too.
    pub(crate) is_writable: bool,
    /// Whether it belongs to a property that edition 1 lacks.
    pub(crate) is_newer: bool,
    pub(super) class: &'static str,
}

impl Entry {
    /// `parameters` has what each of the Rust function's parameters stands for.
    pub(in crate::api) fn new(
        kind: Kind,
        name: &'static str,
        doc: &'static str,
        parameters: Vec<Vec<Parameter>>,
        result: Type,
        body: Body,
    ) -> Self {
        debug_assert!(
            parameters
                .iter()
                .rev()
                .skip(1)
                .all(|one| matches!(&one[..], [only] if !only.is_rest)),
            "only the last parameter of {name} may stand for several arguments"
        );
        Self {
            kind,
            name,
            doc,
            parameters: parameters.into_iter().flatten().collect(),
            result: if kind == Kind::Mutator {
                Type::This
            } else {
                result
            },
            body,
            label: String::new(),
            takes_its_own_class: false,
            is_writable: false,
            is_newer: false,
            class: "",
        }
    }

    pub(crate) fn has_receiver(&self) -> bool {
        !matches!(self.kind, Kind::Function | Kind::Constructor)
    }

    /// How to copy each argument. It ends with the parameters, so further arguments are ignored.
    pub(crate) fn copying(&self) -> impl Iterator<Item = Copying> {
        let rest = self.parameters.last().filter(|last| last.is_rest);
        let parameters = self.parameters.iter().chain(rest.into_iter().cycle());
        parameters.map(|parameter| parameter.copying)
    }

    /// Calls it for a script of `run`.
    pub(crate) fn call(
        &self,
        host: &Host,
        run: &Rc<Run>,
        this: &Value,
        arguments: &[Value],
    ) -> Result<Value> {
        let class = match this {
            Value::Instance(class, _) => Some(*class),
            other => other.host::<Handle>().map(|handle| handle.class),
        };
        let result = if self.has_receiver() && class != Some(self.class) {
            Err(ScriptError::type_error(format!(
                "must be called on a {}, not on {}",
                self.class,
                this.describe()
            )))
        } else {
            (self.body)(&Call {
                host,
                run,
                label: &self.label,
                this,
                arguments,
            })
        };
        // A plain `Error` is not about the arguments, so its message doesn't name the call.
        result.map_err(|error| match &*error.class {
            "Error" => error,
            _ => error.in_call(&self.label),
        })
    }
}
