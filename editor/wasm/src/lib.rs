//! The interface of `editor.wasm`. It has the same functions as `client.wasm`, so that one loader serves for both.
#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "exports and imports are named by symbol")]

use std::cell::RefCell;

use whipcord_editor_core::{PANIC, Preview};

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static PREVIEW: RefCell<Preview> = RefCell::new({
        std::panic::set_hook(Box::new(|panic| send(PANIC, panic.to_string().as_bytes())));
        Preview::default()
    });
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// The host copies the bytes, and doesn't call back.
    safe fn emit(channel: u32, start: *const u8, length: usize);
}

fn send(channel: u32, bytes: &[u8]) {
    emit(channel, bytes.as_ptr(), bytes.len());
}

/// Makes room for the next message, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        *input = vec![0; length];
        input.as_mut_ptr()
    })
}

/// Handles the message. The page says how much time passes, so the clock is not used.
#[unsafe(no_mangle)]
extern "C" fn handle(channel: u32, _now: f64, _unix_time: f64) -> f64 {
    PREVIEW.with_borrow_mut(|preview| preview.handle(channel, &INPUT.take(), &mut send));
    f64::INFINITY
}
