//! The functions of the worker's JavaScript that the host calls.
#![allow(unsafe_code, reason = "imports are declared in an unsafe block")]

use whipcord_scripting_boundary::worker::Output;

#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    pub(crate) safe fn awake_ms() -> f64;
    /// How much stack QuickJS may use, so that it runs out before the browser's does.
    pub(crate) safe fn stack_bytes() -> usize;
    pub(super) safe fn heartbeat(serial: u32, allowed_ms: u32, running: u32, out_of_memory: bool);
    #[link_name = "send"]
    safe fn send_bytes(start: *const u8, length: usize, is_batch: bool);
    #[link_name = "fail"]
    safe fn fail_with(start: *const u8, length: usize);
}

pub(super) fn send(output: &Output) {
    let (frame, is_batch) = (output.frame(), matches!(output, Output::Batch(_)));
    send_bytes(frame.as_ptr(), frame.len(), is_batch);
}

/// Ends the worker with this reason.
pub(super) fn fail(reason: &str) {
    fail_with(reason.as_ptr(), reason.len());
}
