//! Converts QuickJS's strings and property names to Rust's.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;

use rquickjs::{Atom, Result};
use rustc_hash::FxHashMap;

/// How many names a thread interns, and the longest of them in bytes. They are never freed.
const MAX_NAMES: usize = 2048;
const MAX_NAME_BYTES: usize = 24;

thread_local! {
    static INTERNED: RefCell<HashSet<&'static str>> = RefCell::default();
}

/// The property names that a runtime has passed to the host. Scripts pass the same few again and
/// again, and these cost no conversion and no allocation.
#[derive(Default)]
pub(super) struct Names(RefCell<FxHashMap<Atom<'static>, &'static str>>);

impl Names {
    pub(super) fn of(&self, atom: &Atom<'static>) -> Result<Cow<'static, str>> {
        if let Some(name) = self.0.borrow().get(atom) {
            return Ok(Cow::Borrowed(name));
        }
        let name = text(atom.to_js_string()?)?;
        Ok(intern(&name).map_or(Cow::Owned(name), |name| {
            self.0.borrow_mut().insert(atom.clone(), name);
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
