//! Converts QuickJS's strings and property names to Rust's.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;

use rquickjs::{Ctx, Error, Result, Value, qjs};
use rustc_hash::FxHashMap;

/// How many names a thread interns, and the longest of them in bytes. They are never freed.
const MAX_NAMES: usize = 2048;
const MAX_NAME_BYTES: usize = 24;

thread_local! {
    static INTERNED: RefCell<HashSet<&'static str>> = RefCell::default();
}

/// The name of a property. It must be dropped before its context.
///
/// rquickjs's own type checks each value's class several times, which is slow.
pub(in crate::engine) struct Key {
    context: *mut qjs::JSContext,
    atom: qjs::JSAtom,
}

impl Key {
    /// An object's own enumerable keys, without symbols.
    pub(super) fn all_of(object: &Value<'static>) -> Result<Vec<Self>> {
        let flags = (qjs::JS_GPN_STRING_MASK | qjs::JS_GPN_ENUM_ONLY) as _;
        let context = object.ctx().as_raw().as_ptr();
        let (mut table, mut count) = (std::ptr::null_mut(), 0);
        // SAFETY: the context and the value are alive. On success the table has `count` entries.
        // The keys take over their atoms, so only the table itself is freed.
        unsafe {
            if qjs::JS_GetOwnPropertyNames(context, &mut table, &mut count, object.as_raw(), flags)
                < 0
            {
                return Err(Error::Exception);
            }
            let key = |index| Self {
                context,
                atom: (*table.add(index)).atom,
            };
            let keys = (0..count as usize).map(key).collect();
            qjs::js_free(context, table.cast());
            Ok(keys)
        }
    }

    pub(super) fn read(&self, object: &Value<'static>) -> Result<Value<'static>> {
        // SAFETY: the context, the atom and the value are alive.
        unsafe {
            owned(
                object.ctx(),
                qjs::JS_GetProperty(self.context, object.as_raw(), self.atom),
            )
        }
    }
}

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: the context is alive, and the key holds one reference to the atom.
        unsafe { qjs::JS_FreeAtom(self.context, self.atom) };
    }
}

/// Takes over the result of a call in this context.
unsafe fn owned(ctx: &Ctx<'static>, result: qjs::JSValue) -> Result<Value<'static>> {
    // SAFETY: the caller gives a value of that context, with its own reference.
    unsafe {
        if qjs::JS_IsException(result) {
            return Err(Error::Exception);
        }
        Ok(Value::from_raw(ctx.clone(), result))
    }
}

/// The property names that a runtime has passed to the host. Scripts pass the same few again and
/// again, and these cost no conversion and no allocation. Each key keeps its atom's number taken.
#[derive(Default)]
pub(super) struct Names(RefCell<FxHashMap<qjs::JSAtom, (&'static str, Key)>>);

impl Names {
    pub(super) fn of(&self, key: &Key, ctx: &Ctx<'static>) -> Result<Cow<'static, str>> {
        let &Key { context, atom } = key;
        if let Some((name, _)) = self.0.borrow().get(&atom) {
            return Ok(Cow::Borrowed(name));
        }
        // SAFETY: the context and the atom are alive.
        let name = text(unsafe { owned(ctx, qjs::JS_AtomToString(context, atom)) }?.get()?)?;
        Ok(intern(&name).map_or(Cow::Owned(name), |name| {
            // SAFETY: as above.
            let atom = unsafe { qjs::JS_DupAtom(context, atom) };
            self.0
                .borrow_mut()
                .insert(atom, (name, Key { context, atom }));
            Cow::Borrowed(name)
        }))
    }
}

/// Interns names that look like options, and not those that look like data, such as ids.
fn intern(name: &str) -> Option<&'static str> {
    if name.len() > MAX_NAME_BYTES || !name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return None;
    }
    INTERNED.with_borrow_mut(|names| {
        if !names.contains(name) && names.len() < MAX_NAMES {
            names.insert(Box::leak(name.into()));
        }
        names.get(name).copied()
    })
}

pub(super) fn text(string: rquickjs::String<'static>) -> Result<String> {
    let encoded = string.to_cstring()?;
    let mut text = String::with_capacity(encoded.len());
    for chunk in encoded.as_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        // Half of a surrogate pair is three invalid bytes, of which this is the first.
        if chunk.invalid().first() == Some(&0xED) {
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
    Ok(text)
}
