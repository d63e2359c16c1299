//! The shape of the API table, and how an entry is called.

use std::any::Any;
use std::cell::{Ref, RefMut};
use std::rc::Rc;

use whipcord_protocol::read::Reader;
use whipcord_protocol::{Id, Result, ScriptError, Value};
use whipcord_resources::Language;

use crate::handle::Handle;
use crate::host::{Copying, Host, Run};
use crate::world::World;

pub(crate) type Body = fn(&Call) -> Result<Value>;
type Object = fn(&Host) -> Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Of a namespace or a class.
    Function,
    Constructor,
    Method,
    /// A method that gives its object's new fields. The adapter writes them back and returns the object.
    Mutator,
    Getter,
    Setter,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub(crate) name: &'static str,
    /// In TypeScript's notation. `Printable`, `Unchanged` and functions' types also say how the argument is copied.
    pub(crate) type_name: &'static str,
    pub(crate) is_optional: bool,
    pub(crate) is_rest: bool,
}

/// One thing that a script can call, read or assign.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) kind: Kind,
    pub(crate) name: &'static str,
    /// What messages call it.
    pub(crate) label: String,
    /// `name(parameter: Type, …): Type`, or `name: Type`.
    pub(crate) signature: &'static str,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) doc: &'static str,
    pub(crate) takes_its_own_class: bool,
    pub(crate) is_writable: bool,
    class: &'static str,
    body: Body,
}

impl Entry {
    /// The type that it gives.
    pub(crate) fn result(&self) -> &'static str {
        let separator = if self.kind == Kind::Getter {
            self.signature.split_once(": ")
        } else {
            self.signature.rsplit_once("): ")
        };
        separator.map_or(self.class, |(_, result)| result)
    }

    pub(crate) fn has_receiver(&self) -> bool {
        !matches!(self.kind, Kind::Function | Kind::Constructor)
    }

    /// How to copy each argument. It ends with the parameters: further arguments are ignored.
    pub(crate) fn copying(&self) -> impl Iterator<Item = Copying> {
        let rest = self
            .parameters
            .last()
            .filter(|last| last.is_rest)
            .into_iter()
            .cycle();
        self.parameters.iter().chain(rest).map(|parameter| {
            match parameter.type_name.trim_end_matches("[]") {
                "Printable" => Copying::Printable,
                "Unchanged" => Copying::Unchanged,
                name if name == "Function" || name.starts_with('(') => Copying::Handler,
                _ => Copying::Strict,
            }
        })
    }
}

/// A namespace or a class, with its entries.
#[derive(Debug)]
pub(crate) struct Group {
    /// Where scripts find it: `kcds.world.Prop`. Empty for the globals, and for a class that has no name in scripts.
    pub(crate) path: &'static str,
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    /// For a class whose instances are plain fields. Any other class's instances are handles.
    pub(crate) fields: &'static [&'static str],
    /// The one language that has it, if only one does.
    pub(crate) language: Option<Language>,
    /// The method whose list an instance iterates over.
    pub(crate) iterates_by: Option<&'static str>,
    /// For a name that stands for one object: its class, and the object.
    pub(crate) object: Option<(&'static str, Object)>,
    pub(crate) entries: Vec<Entry>,
}

impl Group {
    pub(super) fn namespace(path: &'static str, doc: &'static str) -> Self {
        let name = path.rsplit('.').next().unwrap_or_default();
        Self {
            path,
            name,
            doc,
            fields: &[],
            language: None,
            iterates_by: None,
            object: None,
            entries: Vec::new(),
        }
    }

    /// A class whose instances only the host makes.
    pub(super) fn class(path: &'static str, doc: &'static str) -> Self {
        let group = Self::namespace(path, doc);
        let name = group.name;
        group.add(Kind::Constructor, name, "", |_| {
            Err(ScriptError::type_error("scripts can't construct one"))
        })
    }

    /// A class that scripts meet only as instances.
    pub(super) fn unnamed_class(name: &'static str, doc: &'static str) -> Self {
        Self {
            path: "",
            ..Self::class(name, doc)
        }
    }

    pub(super) fn object(
        path: &'static str,
        class: &'static str,
        doc: &'static str,
        object: Object,
    ) -> Self {
        Self {
            object: Some((class, object)),
            ..Self::namespace(path, doc)
        }
    }

    /// With only these entries, of which none can be assigned.
    pub(super) fn read_only(mut self, doc: &'static str, names: &[&str]) -> Self {
        self.entries
            .retain(|entry| entry.kind == Kind::Constructor || names.contains(&entry.name));
        for entry in &mut self.entries {
            entry.is_writable = false;
            if entry.kind == Kind::Setter {
                entry.body = refuse_to_set;
            }
        }
        Self { doc, ..self }
    }

    pub(super) fn with_fields(self, fields: &'static [&'static str]) -> Self {
        Self { fields, ..self }
    }

    pub(super) fn only_in(self, language: Language) -> Self {
        Self {
            language: Some(language),
            ..self
        }
    }

    pub(super) fn iterating_by(self, method: &'static str) -> Self {
        Self {
            iterates_by: Some(method),
            ..self
        }
    }

    pub(super) fn constructed_by(
        self,
        signature: &'static str,
        doc: &'static str,
        body: Body,
    ) -> Self {
        let mut group = self.add(Kind::Constructor, signature, doc, body);
        group.entries.swap_remove(0);
        group.entries[0].name = group.name;
        group.entries[0].label = group.name.into();
        group
    }

    pub(super) fn function(self, signature: &'static str, doc: &'static str, body: Body) -> Self {
        self.add(Kind::Function, signature, doc, body)
    }

    pub(super) fn method(self, signature: &'static str, doc: &'static str, body: Body) -> Self {
        self.add(Kind::Method, signature, doc, body)
    }

    pub(super) fn mutator(self, signature: &'static str, doc: &'static str, body: Body) -> Self {
        self.add(Kind::Mutator, signature, doc, body)
    }

    pub(super) fn getter(self, signature: &'static str, doc: &'static str, body: Body) -> Self {
        self.add(Kind::Getter, signature, doc, body)
            .add(Kind::Setter, signature, "", refuse_to_set)
    }

    /// A property that can be assigned too. `set` gets the value as its one argument.
    pub(super) fn property(
        self,
        signature: &'static str,
        doc: &'static str,
        get: Body,
        set: Body,
    ) -> Self {
        let mut group = self.add(Kind::Getter, signature, doc, get);
        group
            .entries
            .last_mut()
            .into_iter()
            .for_each(|getter| getter.is_writable = true);
        group.add(Kind::Setter, signature, "", set)
    }

    /// Says that the last property can be assigned more than it gives: `name: Type`.
    pub(super) fn taking(mut self, signature: &'static str) -> Self {
        self.entries
            .last_mut()
            .into_iter()
            .for_each(|setter| setter.parameters = parameters(signature));
        self
    }

    fn add(mut self, kind: Kind, signature: &'static str, doc: &'static str, body: Body) -> Self {
        let name = signature.split(['(', ':']).next().unwrap_or_default();
        let parameters = match kind {
            Kind::Getter => Vec::new(),
            Kind::Setter => parameters(signature),
            _ => signature
                .split_once('(')
                .map(|(_, list)| parameters(list))
                .unwrap_or_default(),
        };
        let label = if kind == Kind::Function && !self.name.is_empty() {
            format!("{}.{name}", self.name)
        } else {
            name.into()
        };
        let label = if kind == Kind::Setter {
            format!("{}.{name}", self.name)
        } else {
            label
        };
        let own_class = |first: &Parameter| {
            first
                .type_name
                .split(" | ")
                .any(|accepted| accepted == self.name)
        };
        let takes_its_own_class =
            kind != Kind::Function && parameters.first().is_some_and(own_class);
        let class = self.name;
        self.entries.push(Entry {
            kind,
            name,
            label,
            signature,
            parameters,
            doc,
            takes_its_own_class,
            is_writable: false,
            class,
            body,
        });
        self
    }

    /// Every class has one, if only to refuse.
    pub(crate) fn constructor(&self) -> Option<&Entry> {
        self.entries
            .first()
            .filter(|entry| entry.kind == Kind::Constructor)
    }

    pub(crate) fn setter(&self, getter: &Entry) -> &Entry {
        let is_its = |entry: &&Entry| entry.kind == Kind::Setter && entry.name == getter.name;
        self.entries
            .iter()
            .find(is_its)
            .expect("every getter is added with a setter")
    }

    /// The namespaces that lead to it, each as its whole path and its last name, and then its own name.
    pub(crate) fn place(
        &self,
    ) -> Option<(
        impl Iterator<Item = (&'static str, &'static str)> + use<>,
        &'static str,
    )> {
        let path = self.path;
        let namespaces = path.match_indices('.').map(move |(end, _)| &path[..end]);
        (!path.is_empty()).then(|| {
            (
                namespaces.map(|path| (path, path.rsplit('.').next().unwrap_or(path))),
                self.name,
            )
        })
    }
}

fn refuse_to_set(_: &Call) -> Result<Value> {
    Err(ScriptError::type_error("this property can only be read"))
}

/// Reads `a: T, b?: U, ...c: V[]`, up to the bracket that closes the list.
fn parameters(list: &'static str) -> Vec<Parameter> {
    let (mut depth, mut start, mut found) = (0, 0, Vec::new());
    for (index, c) in list.char_indices().chain([(list.len(), ')')]) {
        match c {
            ',' | ')' if depth == 0 => {
                found.extend(list[start..index].trim().split_once(": "));
                start = index + 1;
                if c == ')' {
                    break;
                }
            }
            '(' | '{' | '[' => depth += 1,
            ')' | '}' | ']' => depth -= 1,
            _ => {}
        }
    }
    let parameter = |(name, type_name): (&'static str, _)| Parameter {
        name: name.trim_matches(['.', '?']),
        type_name,
        is_optional: name.ends_with('?'),
        is_rest: name.starts_with("..."),
    };
    found.into_iter().map(parameter).collect()
}

/// One call of an entry.
pub(crate) struct Call<'a> {
    pub(crate) host: &'a Host,
    /// The resource whose script makes the call.
    pub(crate) run: &'a Rc<Run>,
    pub(crate) entry: &'static Entry,
    pub(crate) this: &'a Value,
    pub(crate) arguments: &'a [Value],
}

impl<'a> Call<'a> {
    pub(crate) fn run(&self) -> Result<Value> {
        let class = match self.this {
            Value::Instance(class, _) => Some(*class),
            other => other.host::<Handle>().map(|handle| handle.class),
        };
        let result = match self.entry.has_receiver() && class != Some(self.entry.class) {
            true => Err(ScriptError::type_error(format!(
                "must be called on a {}, not on {}",
                self.entry.class,
                self.this.describe()
            ))),
            false => (self.entry.body)(self),
        };
        result.map_err(|error| {
            if &*error.class == "Error" {
                error
            } else {
                error.in_call(&self.entry.label)
            }
        })
    }

    /// An argument, `Undefined` if it was left out.
    pub(crate) fn arg(&self, index: usize) -> Reader<'a> {
        self.reader(
            self.entry.parameters[index].name,
            self.arguments.get(index).unwrap_or(&Value::Undefined),
        )
    }

    /// Reads an argument if it was given.
    pub(crate) fn optional<T>(
        &self,
        index: usize,
        read: impl FnOnce(&Reader<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.arg(index)
            .given()
            .map(|argument| read(&argument))
            .transpose()
    }

    /// Reads an argument that must be given, but may be null to clear something.
    pub(crate) fn or_clear<T>(
        &self,
        index: usize,
        read: impl FnOnce(&Reader<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.arg(index)
            .or_clear()?
            .map(|argument| read(&argument))
            .transpose()
    }

    /// The arguments from this one on.
    pub(crate) fn rest(&self, index: usize) -> &'a [Value] {
        self.arguments.get(index..).unwrap_or_default()
    }

    pub(crate) fn reader<'v>(&self, name: &'v str, value: &'v Value) -> Reader<'v> {
        Reader::new(
            name,
            value,
            usize::from(self.run.language() == Some(Language::Lua)),
        )
    }

    /// The id of the player, prop or layer that it is called on.
    pub(crate) fn id(&self) -> Id {
        self.this.host::<Handle>().map_or(0, |handle| handle.id)
    }

    /// What the object that it is called on carries.
    pub(crate) fn data<T: Any>(&self) -> &'a T {
        self.this
            .host::<Handle>()
            .and_then(Handle::data)
            .expect("`run` has checked the class")
    }

    pub(crate) fn world(&self) -> Ref<'a, World> {
        self.host.world.borrow()
    }

    pub(crate) fn world_mut(&self) -> RefMut<'a, World> {
        self.host.world.borrow_mut()
    }
}

/// The id of a handle of this class.
pub(super) fn handle_id(reader: &Reader, class: &str) -> Result<Id> {
    let handle = reader
        .value()
        .host::<Handle>()
        .filter(|handle| handle.class == class);
    handle
        .map(|handle| handle.id)
        .ok_or_else(|| reader.wrong_type(format!("a {class}")))
}

/// An id to look up. Any number will do: one that is no id finds nothing.
pub(super) fn lookup_id(reader: &Reader) -> Result<Id> {
    reader
        .number(whipcord_protocol::ranges::Range::whole(f64::MIN, f64::MAX))
        .map(|id| id as Id)
}
