//! A namespace or a class, with its entries.

use whipcord_resources::{Difference, Edition, Language};
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::call::Call;
use super::entry::{Entry, Kind, Parameter};
use super::types::Type;
use crate::host::{Copying, Host};

type GetObject = fn(&Host) -> Value;

#[derive(Debug)]
pub(crate) struct Group {
    /// Where scripts find it, such as `kcds.world.Prop`. It is empty for the globals, and for a
    /// class that has no name in scripts.
    pub(crate) path: &'static str,
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    /// The fields of a class whose instances are plain numbers. Other classes' instances are
    /// handles.
    pub(crate) fields: &'static [&'static str],
    /// The one language that has it, if only one does.
    pub(crate) language: Option<Language>,
    /// The method whose list an instance iterates over.
    pub(crate) iterates_by: Option<&'static str>,
    /// For a name that stands for one object: its class, and the function that gives the object.
    pub(crate) object: Option<(&'static str, GetObject)>,
    /// A method that scripts don't see. It is called with the name of each field that a script is
    /// about to add to an instance, and may refuse.
    pub(crate) field_check: Option<Entry>,
    pub(crate) entries: Vec<Entry>,
}

impl Group {
    pub(in crate::api) fn namespace(path: &'static str, doc: &'static str) -> Self {
        Self {
            path,
            name: last_name(path),
            doc,
            fields: &[],
            language: None,
            iterates_by: None,
            object: None,
            field_check: None,
            entries: Vec::new(),
        }
    }

    /// A class. Only the host makes its instances, unless it is given a constructor.
    pub(in crate::api) fn class(path: &'static str, doc: &'static str) -> Self {
        let refusal = Entry::new(Kind::Constructor, "", "", Vec::new(), Type::Void, |_| {
            Err(ScriptError::type_error("scripts can't construct one"))
        });
        Self::namespace(path, doc).with(vec![refusal])
    }

    /// A class that scripts meet only as instances.
    pub(in crate::api) fn unnamed_class(name: &'static str, doc: &'static str) -> Self {
        Self {
            path: "",
            ..Self::class(name, doc)
        }
    }

    pub(in crate::api) fn object(
        path: &'static str,
        class: &'static str,
        doc: &'static str,
        object: GetObject,
    ) -> Self {
        Self {
            object: Some((class, object)),
            ..Self::namespace(path, doc)
        }
    }

    pub(in crate::api) fn with(mut self, entries: Vec<Entry>) -> Self {
        for entry in entries {
            self.add(entry);
        }
        self
    }

    /// Adds entries whose properties are absent in edition 1, where a script may keep fields of its
    /// own under their names. Their methods and functions exist in every edition.
    pub(in crate::api) fn with_newer(self, entries: Vec<Entry>) -> Self {
        let first = self.entries.len();
        let mut group = self.with(entries);
        for entry in &mut group.entries[first..] {
            entry.is_newer = matches!(entry.kind, Kind::Getter | Kind::Setter);
        }
        group
    }

    /// The entries that a resource of this edition has.
    pub(crate) fn entries_in(&self, edition: Edition) -> impl Iterator<Item = &Entry> {
        let has_newer = edition.has(Difference::NewPropertiesArePresent);
        let entries = self.entries.iter();
        entries.filter(move |entry| has_newer || !entry.is_newer)
    }

    fn add(&mut self, entry: Entry) {
        match entry.kind {
            Kind::Constructor => {
                debug_assert!(self.entries.len() <= 1, "a constructor comes first");
                self.entries.clear();
                self.push(Entry {
                    name: self.name,
                    ..entry
                });
            }
            // A property refuses to be assigned unless a setter follows its getter.
            Kind::Getter => {
                let value = Parameter {
                    name: entry.name,
                    ty: entry.result.clone(),
                    is_optional: false,
                    is_rest: false,
                    copying: Copying::Strict,
                };
                let (name, parameters) = (entry.name, vec![vec![value]]);
                self.push(entry);
                self.push(Entry::new(
                    Kind::Setter,
                    name,
                    "",
                    parameters,
                    Type::Void,
                    refuse_to_set,
                ));
            }
            Kind::Setter => {
                self.entries.pop();
                let getter = self.entries.last_mut();
                let getter = getter.filter(|getter| getter.name == entry.name);
                // A setter that doesn't look at its value only keeps a script's own field.
                getter.expect("a setter follows its getter").is_writable =
                    entry.parameters[0].copying != Copying::Unchanged;
                self.push(entry);
            }
            Kind::Function | Kind::Method | Kind::Mutator => self.push(entry),
        }
    }

    fn push(&mut self, mut entry: Entry) {
        entry.class = self.name;
        entry.label = match entry.kind {
            Kind::Function | Kind::Setter if !self.name.is_empty() => {
                format!("{}.{}", self.name, entry.name)
            }
            _ => entry.name.into(),
        };
        let first = entry.parameters.first();
        entry.takes_its_own_class = entry.kind != Kind::Function
            && first.is_some_and(|first| first.ty.choices().contains(&Type::Named(self.name)));
        self.entries.push(entry);
    }

    /// Keeps only these entries, and lets none of them be assigned.
    pub(in crate::api) fn read_only(mut self, doc: &'static str, names: &[&str]) -> Self {
        debug_assert!(
            names
                .iter()
                .all(|name| self.entries.iter().any(|entry| entry.name == *name)),
            "{} lacks one of {names:?}",
            self.name
        );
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

    pub(in crate::api) fn with_fields(self, fields: &'static [&'static str]) -> Self {
        Self { fields, ..self }
    }

    pub(in crate::api) fn only_in(self, language: Language) -> Self {
        Self {
            language: Some(language),
            ..self
        }
    }

    pub(in crate::api) fn iterating_by(self, method: &'static str) -> Self {
        Self {
            iterates_by: Some(method),
            ..self
        }
    }

    /// Makes the one method in `entries` the [field check](Self::field_check).
    pub(in crate::api) fn checking_fields_by(self, entries: Vec<Entry>) -> Self {
        let mut group = self.with(entries);
        group.field_check = group.entries.pop();
        group
    }

    /// Every class has a constructor, even if it only refuses. A namespace has none.
    pub(crate) fn constructor(&self) -> Option<&Entry> {
        self.entries
            .first()
            .filter(|entry| entry.kind == Kind::Constructor)
    }

    /// The fields of a class whose instances Lua's operators work on.
    pub(crate) fn vector_fields(&self) -> Option<&'static [&'static str]> {
        self.name.starts_with("Vector").then_some(self.fields)
    }

    /// The name by which a runtime in another process calls one of its entries. Recordings have
    /// these names.
    pub(crate) fn key_of(&self, entry: &Entry) -> String {
        let (class, name) = (self.name, entry.name);
        match entry.kind {
            Kind::Function if class.is_empty() => name.into(),
            Kind::Function => format!("{class}.{name}"),
            Kind::Constructor => format!("new {class}"),
            Kind::Method | Kind::Mutator => format!("{class}#{name}"),
            Kind::Getter => format!("get {class}#{name}"),
            Kind::Setter => format!("set {class}#{name}"),
        }
    }

    pub(crate) fn setter(&self, getter: &Entry) -> &Entry {
        let is_its = |entry: &&Entry| entry.kind == Kind::Setter && entry.name == getter.name;
        self.entries
            .iter()
            .find(is_its)
            .expect("every getter is added with a setter")
    }

    /// The namespaces that lead to it, each as its whole path and its last name, and then its own
    /// name.
    pub(crate) fn place(
        &self,
    ) -> Option<(
        impl Iterator<Item = (&'static str, &'static str)> + use<>,
        &'static str,
    )> {
        let path = self.path;
        let namespaces = path.match_indices('.').map(move |(end, _)| &path[..end]);
        let namespaces = namespaces.map(|path| (path, last_name(path)));
        (!path.is_empty()).then_some((namespaces, self.name))
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

pub(in crate::api) fn refuse_to_set(_: &Call) -> Result<Value> {
    Err(ScriptError::type_error("this property can only be read"))
}
