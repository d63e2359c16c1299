//! `Storage`.

use whipcord_entities::ranges;
use whipcord_scripting_boundary::{Request, Response, StorageOp};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use super::params::Name;
use super::table::{Call, List, Output, Param, PromiseOf, Type, api};
use crate::host::{Function, stored_text, stored_value};

pub(super) struct Storage;

/// JSON data that outlasts the server, private to the resource. A key has up to 256 bytes and a
/// value up to 1 MiB.
#[api(namespace = "kcds.core.Storage")]
impl Storage {
    /// The stored value, or `null`.
    fn get(call: &Call, key: Name) -> Result<PromiseOf<Value>> {
        ask(call, StorageOp::Get(key.0.to_owned()), answer)
    }

    /// Stores a value; `null` removes it. Once the promise resolves, the value survives a crash.
    fn set(call: &Call, key: Name, value: Storable) -> Result<PromiseOf<()>> {
        let put = StorageOp::Put(key.0.to_owned(), value.0);
        ask(call, put, |_| Ok(Value::Undefined))
    }

    /// Removes a value, and says whether there was one.
    fn remove(call: &Call, key: Name) -> Result<PromiseOf<bool>> {
        ask(call, StorageOp::Put(key.0.to_owned(), None), answer)
    }

    /// The keys that start with the prefix, sorted.
    fn keys(call: &Call, prefix: Option<Prefix>) -> Result<PromiseOf<List<String>>> {
        let prefix = prefix.map_or_else(String::new, |prefix| prefix.0);
        ask(call, StorageOp::Keys(prefix), answer)
    }

    /// Passes the stored value to `change`, stores what that returns, and resolves with it. If a
    /// `set` comes in between, `change` runs again.
    fn update(call: &Call, key: Name, change: Updater) -> Result<PromiseOf<Value>> {
        let promise = call.host.update_stored(call.run, key.0, change.0)?;
        Ok(PromiseOf::new(promise))
    }
}

#[derive(Param)]
#[param(text = ranges::NAME_BYTES)]
struct Prefix(String);

#[derive(Param)]
#[param(read = Function::read, ty = Type::function([("value", Type::Any)], Type::Any))]
struct Updater(Function);

/// A value as storage keeps it, or `None` to remove it.
#[derive(Param)]
#[param(read = storable, ty = Type::Any)]
struct Storable(Option<String>);

fn storable(reader: &Reader) -> Result<Option<String>> {
    reader.or_clear()?;
    // The reader's error is the better one, because it names the part that JSON can't hold.
    stored_text(reader.value()).map_err(|error| reader.json().err().unwrap_or(error))
}

fn ask<T: Output>(
    call: &Call,
    op: StorageOp,
    read: fn(Response) -> Result<Value>,
) -> Result<PromiseOf<T>> {
    let request = Request::Storage(call.host.testing.storage_name(call.run), op);
    Ok(PromiseOf::new(call.host.request(call.run, request, read)?))
}

fn answer(response: Response) -> Result<Value> {
    match response {
        Response::Stored(text) => stored_value(text.as_deref()),
        Response::Flag(flag) => Ok(flag.into()),
        Response::Keys(keys) => Ok(Value::list(keys)),
        Response::Http(_) => Ok(Value::Undefined),
    }
}
