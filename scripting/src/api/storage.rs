//! `Storage`.

use whipcord_protocol::read::Reader;
use whipcord_protocol::{Result, Value, ranges};

use super::{Call, Group};
use crate::host::{Function, stored_text, stored_value};
use crate::{Request, Response, StorageOp};

pub(super) fn storage() -> Group {
    Group::namespace("kcds.core.Storage", "JSON data that outlasts the server, private to the resource. A key has up to 256 bytes and a value up to 1 MiB.")
        .function("get(key: string): Promise<any>", "The value, or `null`.", |call| ask(call, StorageOp::Get(call.name(0)?.to_owned()), answer))
        .function("set(key: string, value: any): Promise<void>", "Stores a value; `null` removes it. Once this resolves, it survives a crash.", |call| {
            let (key, value) = (call.name(0)?.to_owned(), call.or_clear(1, text)?.flatten());
            ask(call, StorageOp::Put(key, value), |_| Ok(Value::Undefined))
        })
        .function("remove(key: string): Promise<boolean>", "Removes a value, and says whether there was one.", |call| {
            ask(call, StorageOp::Put(call.name(0)?.to_owned(), None), answer)
        })
        .function("keys(prefix?: string): Promise<string[]>", "The keys that start with the prefix, sorted.", |call| {
            ask(call, StorageOp::Keys(call.optional(0, |prefix| prefix.text(ranges::NAME_BYTES))?.unwrap_or_default().to_owned()), answer)
        })
        .function("update(key: string, change: (value: any) => any): Promise<any>", "Stores what `change` makes of the value, and resolves with that. If a `set` comes between, `change` runs again.", |call| {
            call.host.update_stored(call.run, call.name(0)?, Function::read(&call.arg(1))?)
        })
}

fn ask(call: &Call, op: StorageOp, read: fn(Response) -> Result<Value>) -> Result<Value> {
    call.host.request(
        call.run,
        Request::Storage(call.host.testing.storage_name(call.run), op),
        read,
    )
}

/// The reader's refusal is preferred, because it names the part that JSON can't hold.
fn text(value: &Reader) -> Result<Option<String>> {
    stored_text(value.value()).map_err(|error| value.json().err().unwrap_or(error))
}

fn answer(response: Response) -> Result<Value> {
    match response {
        Response::Stored(text) => stored_value(text.as_deref()),
        Response::Flag(flag) => Ok(flag.into()),
        Response::Keys(keys) => Ok(Value::list(keys)),
        Response::Http(_) => Ok(Value::Undefined),
    }
}
