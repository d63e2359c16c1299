//! The functions that scripts call. They are C closures, because only those raise a plain string
//! and leave the caller's line on the stack after a tail call.
#![allow(
    unsafe_code,
    reason = "mlua can only make C closures through Lua's own API"
)]

use std::ffi::c_int;

use mlua::{Function, Lua, ffi};

/// Makes `bind(target, receiver)`. Calling what that gives calls `dispatch(target, receiver, ...)`,
/// which returns true and its results, or false and an error to raise.
pub(super) fn binder(lua: &Lua, dispatch: Function) -> mlua::Result<Function> {
    // SAFETY: `dispatch` is the one value on the stack, and becomes the closure's upvalue.
    unsafe { lua.exec_raw(dispatch, |state| ffi::lua_pushcclosure(state, bind, 1)) }
}

unsafe extern "C-unwind" fn bind(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Lua gives a C function room for 20 more values, and an error here unwinds past
    // nothing of Rust's.
    unsafe {
        ffi::lua_settop(state, 2);
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
        ffi::lua_insert(state, 1);
        ffi::lua_pushcclosure(state, call, 3);
    }
    1
}

unsafe extern "C-unwind" fn call(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: as in `bind`, which made this closure with its three upvalues.
    unsafe {
        for upvalue in 1..=3 {
            ffi::lua_pushvalue(state, ffi::lua_upvalueindex(upvalue));
        }
        ffi::lua_rotate(state, 1, 3);
        ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
        if ffi::lua_toboolean(state, 1) == 0 {
            ffi::lua_error(state);
        }
        ffi::lua_gettop(state) - 1
    }
}
