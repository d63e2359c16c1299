//! Properties of players and props that are newer than edition 1. A script of that edition may
//! already keep a field of its own under the same name, so it can still assign one.

use std::marker::PhantomData;

use whipcord_resources::Difference;
use whipcord_scripting_values::{Result, Value};

use super::params::Unchanged;
use super::table::{Call, Output, Type, refuse_to_set};

/// A `T`, unless the script has put a value of its own in the property.
pub(super) struct OrOwn<T>(Value, PhantomData<T>);

impl<T: Output> Output for OrOwn<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn into_value(self) -> Value {
        self.0
    }
}

pub(super) fn get<T: Output>(
    call: &Call,
    name: &'static str,
    read: impl FnOnce() -> T,
) -> OrOwn<T> {
    let world = call.world();
    let own = world
        .last_record(call.id())
        .and_then(|record| record.own_field(call.run.id, name));
    OrOwn(own.unwrap_or_else(|| read().into_value()), PhantomData)
}

pub(super) fn assign(call: &Call, name: &'static str, value: Unchanged) -> Result<()> {
    if call.has(Difference::NewPropertiesAreReserved) {
        return refuse_to_set(call).map(drop);
    }
    if let Some(record) = call.world().last_record(call.id()) {
        record.set_own_field(call.run.id, name, value.0);
    }
    Ok(())
}
