//! The functions that a browser's script worker calls.
//!
//! The worker writes a frame where [`input`] says, and then calls a function that reads it. A module
//! exports only one of the `start_` functions, and so has only that function's engines.
#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "an export needs `no_mangle`")]

use std::cell::RefCell;

use whipcord_scripting::CountingAllocator;
use whipcord_scripting::worker::{ALL_ENGINES, Engines, JAVASCRIPT_ENGINE, LUA_ENGINE, WorkerHost};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static HOST: RefCell<Option<WorkerHost>> = const { RefCell::new(None) };
}

/// Makes room for a frame of this length, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn input(length: usize) -> *mut u8 {
    INPUT.set(vec![0; length]);
    INPUT.with_borrow_mut(Vec::as_mut_ptr)
}

fn start(engines: &'static Engines) {
    let host = WorkerHost::start(engines, &INPUT.take());
    HOST.set(Some(host.expect("the client has checked the set-up")));
}

/// Starts a host of JavaScript from the set-up's frame.
#[unsafe(no_mangle)]
pub extern "C" fn start_js() {
    start(&JAVASCRIPT_ENGINE);
}

/// Starts a host of Lua.
#[unsafe(no_mangle)]
pub extern "C" fn start_lua() {
    start(&LUA_ENGINE);
}

/// Starts a host of both languages.
#[unsafe(no_mangle)]
pub extern "C" fn start_both() {
    start(&ALL_ENGINES);
}

/// Runs a tick from its frame.
#[unsafe(no_mangle)]
pub extern "C" fn tick() {
    HOST.with_borrow_mut(|host| {
        let host = host.as_mut().expect("the worker starts the host first");
        host.tick(&INPUT.take())
            .expect("the client is of the same build");
    });
}
