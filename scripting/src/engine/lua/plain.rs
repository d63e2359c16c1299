//! A fast path for copying the tables that nearly every call gets: objects and lists of plain
//! values.
#![allow(
    unsafe_code,
    reason = "reading Lua's stack directly is several times quicker than a reference for each part"
)]

use std::borrow::Cow;
use std::sync::OnceLock;

use mlua::{Lua, Table, ffi};
use whipcord_scripting_values::{Fields, Value};

/// These are far below the limits on a value, so only the slow path has to report those.
const MOST_DEPTH: usize = 8;
const MOST_PARTS: usize = 50_000;
const MOST_BYTES: usize = 1 << 20;

/// How many parts, and how many bytes of text, have been copied.
#[derive(Default)]
pub(super) struct Size {
    pub(super) parts: usize,
    pub(super) bytes: usize,
}

/// Copies the table as the slow path would, or gives `None` if it holds anything that needs that
/// path.
pub(super) fn copy(lua: &Lua, table: &Table) -> Option<(Value, Size)> {
    let (mut size, mut value) = (Size::default(), None);
    // SAFETY: the table is the one value on the stack, which is left empty.
    let read = unsafe {
        lua.exec_raw::<()>(table, |state| {
            value = top_table(state, &mut size, MOST_DEPTH);
            ffi::lua_settop(state, 0);
        })
    };
    read.ok().and(value).map(|value| (value, size))
}

/// Reads the table on top of the stack. It raises no Lua error and runs no Lua code. With `None` it
/// may leave more on the stack.
unsafe fn top_table(state: *mut ffi::lua_State, size: &mut Size, depth: usize) -> Option<Value> {
    let (mut items, mut fields) = (Vec::new(), Fields::new());
    // SAFETY: there is room for a key and a value, the table doesn't change during the walk, and no
    // key is converted.
    unsafe {
        if depth == 0 || ffi::lua_checkstack(state, 3) == 0 || ffi::lua_getmetatable(state, -1) != 0
        {
            return None;
        }
        ffi::lua_pushnil(state);
        while ffi::lua_next(state, -2) != 0 {
            size.parts = Some(size.parts + 1).filter(|&parts| parts <= MOST_PARTS)?;
            let value = match ffi::lua_type(state, -1) {
                ffi::LUA_TBOOLEAN => Value::Bool(ffi::lua_toboolean(state, -1) != 0),
                // A larger integer might not be exact.
                ffi::LUA_TNUMBER => Some(ffi::lua_tonumber(state, -1))
                    .filter(|number| number.abs() < 9e15)?
                    .into(),
                ffi::LUA_TSTRING => text(state, -1, size)?.into(),
                ffi::LUA_TTABLE => top_table(state, size, depth - 1)?,
                _ => return None,
            };
            if ffi::lua_type(state, -2) == ffi::LUA_TSTRING && items.is_empty() {
                fields.reserve(if fields.is_empty() { 8 } else { 1 });
                fields.push((name(text(state, -2, size)?), value));
            } else if ffi::lua_isinteger(state, -2) != 0
                && ffi::lua_tointeger(state, -2) == items.len() as i64 + 1
                && fields.is_empty()
            {
                items.push(value);
            } else {
                return None;
            }
            ffi::lua_pop(state, 1);
        }
    }
    fields.sort_unstable_by(|(a, _), (b, _)| a.bytes().cmp(b.bytes()));
    Some(match (items.is_empty(), fields.is_empty()) {
        (true, true) => Value::Table(Vec::new()),
        (true, false) => Value::Object(fields),
        (false, _) => Value::List(items),
    })
}

/// The string at this stack index. It is valid only while it stays on the stack.
unsafe fn text<'a>(state: *mut ffi::lua_State, index: i32, size: &mut Size) -> Option<&'a str> {
    let mut length = 0;
    // SAFETY: Lua gives a string's own bytes, which last while it is on the stack.
    let bytes = unsafe {
        std::slice::from_raw_parts(
            ffi::lua_tolstring(state, index, &raw mut length).cast::<u8>(),
            length,
        )
    };
    size.bytes = Some(size.bytes + length).filter(|&bytes| bytes <= MOST_BYTES)?;
    std::str::from_utf8(bytes).ok()
}

/// Interns a field's name. Calls use the same few names again and again, so each slot of a small
/// cache keeps the first short name that hashes to it.
fn name(name: &str) -> Cow<'static, str> {
    static KEPT: [OnceLock<Box<str>>; 1024] = [const { OnceLock::new() }; 1024];
    if name.len() > 24 {
        return name.to_owned().into();
    }
    let slot = name.bytes().fold(0, |hash: usize, byte| {
        hash.wrapping_mul(31).wrapping_add(byte.into())
    }) % KEPT.len();
    match KEPT[slot].get_or_init(|| name.into()) {
        kept if kept.bytes().eq(name.bytes()) => Cow::Borrowed(kept),
        _ => name.to_owned().into(),
    }
}
