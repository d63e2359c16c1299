//! The traits of an entry's parameters, and the types that any entry can take.

use std::any::Any;
use std::marker::PhantomData;

use whipcord_scripting_values::read::{Object, Reader};
use whipcord_scripting_values::{Result, Value};

use super::call::Call;
use super::entry::Parameter;
use super::types::{Shape, Type};
use crate::handle::Handle;
use crate::host::{Copying, Function};

/// A type that parses one argument and describes it. It may borrow from the call for `'a`.
pub(in crate::api) trait Param<'a>: Sized {
    /// Whether scripts may leave the argument out.
    const IS_OPTIONAL: bool = false;

    /// The type that declarations give it.
    fn ty() -> Type;

    /// Parses the argument. It must not change anything.
    fn read(call: &Call<'a>, reader: &Reader<'a>) -> Result<Self>;

    /// How an engine copies the argument out of the script.
    fn copying() -> Copying {
        match Self::ty() {
            Type::AnyFunction | Type::Function(..) => Copying::Handler,
            _ => Copying::Strict,
        }
    }
}

/// A type that takes its value from the arguments: one [`Param`], or several arguments at the end.
pub(in crate::api) trait Arguments<'a>: Sized {
    fn describe(name: &'static str) -> Vec<Parameter>;
    fn take(call: &Call<'a>, index: usize, name: &'static str) -> Result<Self>;
}

impl<'a, T: Param<'a>> Arguments<'a> for T {
    fn describe(name: &'static str) -> Vec<Parameter> {
        vec![Parameter {
            name,
            ty: T::ty(),
            is_optional: T::IS_OPTIONAL,
            is_rest: false,
            copying: T::copying(),
        }]
    }

    fn take(call: &Call<'a>, index: usize, name: &'static str) -> Result<Self> {
        T::read(call, &call.argument(index, name))
    }
}

/// All the remaining arguments, each of which has been checked as a `T`.
pub(in crate::api) struct Rest<'a, T> {
    pub(in crate::api) all: &'a [Value],
    each: PhantomData<T>,
}

impl<'a, T: Param<'a>> Arguments<'a> for Rest<'a, T> {
    fn describe(name: &'static str) -> Vec<Parameter> {
        let mut parameters = T::describe(name);
        (parameters[0].is_rest, parameters[0].is_optional) = (true, false);
        parameters
    }

    fn take(call: &Call<'a>, index: usize, name: &'static str) -> Result<Self> {
        let all = call.arguments.get(index..).unwrap_or_default();
        for value in all {
            T::read(call, &call.reader(name, value))?;
        }
        Ok(Self {
            all,
            each: PhantomData,
        })
    }
}

/// A type that a `this` parameter can have. The object's class has been checked by then.
pub(in crate::api) trait Receiver<'a>: Sized {
    fn of(call: &Call<'a>) -> Result<Self>;
}

/// The data that the object's handle carries.
impl<'a, T: Any> Receiver<'a> for &'a T {
    fn of(call: &Call<'a>) -> Result<Self> {
        let data = call.this.host::<Handle>().and_then(Handle::data);
        Ok(data.expect("every instance of a class carries the same type"))
    }
}

/// An object of options. Use `#[derive(Options)]`.
pub(in crate::api) trait Options: Sized {
    /// The names of its fields.
    const NAMES: &[&str];

    fn shape() -> Shape;

    fn from_fields<'a>(call: &Call<'a>, fields: &Object<'a>) -> Result<Self>;

    /// Parses an object, and refuses any field that it doesn't know.
    fn read_object(call: &Call, reader: &Reader) -> Result<Self> {
        let reader = reader.as_options();
        Self::from_fields(call, &reader.object(Self::NAMES.iter().copied())?)
    }
}

/// An argument that may be left out or be null.
impl<'a, T: Param<'a>> Param<'a> for Option<T> {
    const IS_OPTIONAL: bool = true;

    fn ty() -> Type {
        T::ty()
    }

    fn read(call: &Call<'a>, reader: &Reader<'a>) -> Result<Self> {
        reader
            .given()
            .map(|given| T::read(call, &given))
            .transpose()
    }

    fn copying() -> Copying {
        T::copying()
    }
}

/// An argument whose error the entry handles itself. It can turn the error into a rejected
/// promise, for example, or report another mistake first.
impl<'a, T: Param<'a>> Param<'a> for Result<T> {
    const IS_OPTIONAL: bool = T::IS_OPTIONAL;

    fn ty() -> Type {
        T::ty()
    }

    fn read(call: &Call<'a>, reader: &Reader<'a>) -> Result<Self> {
        Ok(T::read(call, reader))
    }

    fn copying() -> Copying {
        T::copying()
    }
}

/// An argument that must be given, but may be null to clear something.
pub(in crate::api) struct Nullable<T>(pub(in crate::api) Option<T>);

impl<'a, T: Param<'a>> Param<'a> for Nullable<T> {
    fn ty() -> Type {
        T::ty().or(Type::Null)
    }

    fn read(call: &Call<'a>, reader: &Reader<'a>) -> Result<Self> {
        let given = reader.or_clear()?;
        given
            .map(|given| T::read(call, &given))
            .transpose()
            .map(Self)
    }

    fn copying() -> Copying {
        T::copying()
    }
}

impl Param<'_> for bool {
    fn ty() -> Type {
        Type::Boolean
    }

    fn read(_: &Call, reader: &Reader) -> Result<Self> {
        reader.boolean()
    }
}

impl<'a> Param<'a> for &'a str {
    fn ty() -> Type {
        Type::String
    }

    fn read(_: &Call, reader: &Reader<'a>) -> Result<Self> {
        reader.string()
    }
}

impl Param<'_> for String {
    fn ty() -> Type {
        Type::String
    }

    fn read(_: &Call, reader: &Reader) -> Result<Self> {
        reader.string().map(Self::from)
    }
}

impl<'a> Param<'a> for &'a Value {
    fn ty() -> Type {
        Type::Any
    }

    fn read(_: &Call, reader: &Reader<'a>) -> Result<Self> {
        Ok(reader.value())
    }
}

impl Param<'_> for Function {
    fn ty() -> Type {
        Type::AnyFunction
    }

    fn read(_: &Call, reader: &Reader) -> Result<Self> {
        Function::read(reader)
    }
}
