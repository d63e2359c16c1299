//! The trait of an entry's result, and the types that any entry can give.

use std::marker::PhantomData;

use glam::{DQuat, DVec3};
use whipcord_scripting_values::read::{quaternion_value, vector_value};
use whipcord_scripting_values::{Result, Value};

use super::types::Type;
use crate::host::{Host, Promise};

/// A type that becomes a script's value and describes it.
pub(in crate::api) trait Output {
    /// The type that declarations give it.
    fn ty() -> Type;
    fn into_value(self) -> Value;
}

/// What an entry's function returns: an [`Output`], or a `Result` of one.
pub(in crate::api) trait Outcome {
    fn ty() -> Type;
    fn into_result(self) -> Result<Value>;
}

impl<T: Output> Outcome for T {
    fn ty() -> Type {
        <T as Output>::ty()
    }

    fn into_result(self) -> Result<Value> {
        Ok(self.into_value())
    }
}

impl<T: Output> Outcome for Result<T> {
    fn ty() -> Type {
        <T as Output>::ty()
    }

    fn into_result(self) -> Result<Value> {
        self.map(T::into_value)
    }
}

macro_rules! impl_output {
    ($rust:ty, $ty:expr, $convert:expr) => {
        impl Output for $rust {
            fn ty() -> Type {
                $ty
            }

            fn into_value(self) -> Value {
                $convert(self)
            }
        }
    };
}

impl_output!((), Type::Void, Value::from);
impl_output!(bool, Type::Boolean, Value::from);
impl_output!(f64, Type::Number, Value::from);
impl_output!(u32, Type::Number, Value::from);
impl_output!(u64, Type::Number, Value::from);
impl_output!(usize, Type::Number, Value::from);
impl_output!(&str, Type::String, Value::from);
impl_output!(String, Type::String, Value::from);
impl_output!(Vec<u8>, Type::Bytes, Value::Bytes);
impl_output!(Value, Type::Any, Value::from);
impl_output!(DVec3, Type::Named("Vector3"), vector_value);
impl_output!(DQuat, Type::Named("Quaternion"), quaternion_value);

/// `None` is null.
impl<T: Output> Output for Option<T> {
    fn ty() -> Type {
        <T as Output>::ty().or(Type::Null)
    }

    fn into_value(self) -> Value {
        self.map_or(Value::Null, T::into_value)
    }
}

impl<A: Output, B: Output> Output for (A, B) {
    fn ty() -> Type {
        Type::Tuple(vec![<A as Output>::ty(), <B as Output>::ty()])
    }

    fn into_value(self) -> Value {
        Value::List(vec![self.0.into_value(), self.1.into_value()])
    }
}

/// Like an `Option`, but `None` is `false`.
pub(in crate::api) struct OrFalse<T>(pub(in crate::api) Option<T>);

impl<T: Output> Output for OrFalse<T> {
    fn ty() -> Type {
        <T as Output>::ty().or(Type::False)
    }

    fn into_value(self) -> Value {
        self.0.map_or(Value::Bool(false), T::into_value)
    }
}

/// A list, made with `collect`. Its items are converted as they are collected.
pub(in crate::api) struct List<T>(Vec<Value>, PhantomData<T>);

impl<T: Output> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().map(T::into_value).collect(), PhantomData)
    }
}

impl<T: Output> Output for List<T> {
    fn ty() -> Type {
        <T as Output>::ty().array()
    }

    fn into_value(self) -> Value {
        Value::List(self.0)
    }
}

/// A promise that resolves with a `T`.
pub(in crate::api) struct PromiseOf<T>(Value, PhantomData<T>);

impl<T: Output> PromiseOf<T> {
    /// Wraps one of the host's promises. The caller sees to it that it resolves with a `T`.
    pub(in crate::api) fn new(promise: Value) -> Self {
        debug_assert!(Promise::of(&promise).is_some());
        Self(promise, PhantomData)
    }

    /// A promise that has already settled.
    pub(in crate::api) fn ready(host: &Host, result: Result<T>) -> Self {
        Self::new(Value::Host(Promise::ready(host, result.map(T::into_value))))
    }
}

impl<T: Output> Output for PromiseOf<T> {
    fn ty() -> Type {
        Type::Promise(Box::new(<T as Output>::ty()))
    }

    fn into_value(self) -> Value {
        self.0
    }
}
