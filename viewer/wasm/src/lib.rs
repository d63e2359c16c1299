//! The interface of `client.wasm`. The host writes a message where `reserve` says, and calls `handle`, which calls `emit` for
//! each message that goes the other way.
#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "exports and imports are named by symbol")]

use std::cell::RefCell;

use whipcord_viewer_client::{Channel, Moment, WebClient};

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static CLIENT: RefCell<WebClient> = RefCell::new({
        std::panic::set_hook(Box::new(|panic| send(Channel::Panic, panic.to_string().as_bytes())));
        WebClient::default()
    });
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// The host copies the bytes, and doesn't call back.
    safe fn emit(channel: u32, start: *const u8, length: usize);
}

fn send(channel: Channel, bytes: &[u8]) {
    emit(channel as u32, bytes.as_ptr(), bytes.len());
}

/// Makes room for the next message, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        *input = vec![0; length];
        input.as_mut_ptr()
    })
}

/// Handles the message. Returns the seconds until the client wants a `tick`, which may be infinite.
#[unsafe(no_mangle)]
extern "C" fn handle(channel: u32, now: f64, unix_time: f64) -> f64 {
    CLIENT.with_borrow_mut(|client| {
        let moment = Moment { now, unix_time };
        client.handle(
            moment,
            Channel::from_number(channel),
            &INPUT.take(),
            &mut send,
        )
    })
}
