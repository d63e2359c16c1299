//! The allocator of one QuickJS runtime, which refuses memory to a runaway script.
//!
//! QuickJS doesn't check for interruption inside most built-in functions, but those that run long
//! usually allocate. A refusal throws an error that no script can catch.

use rquickjs::allocator::{Allocator, RustAllocator};

use crate::engine::bridge::Bridge;
use crate::host::Runaway;

/// The time limit is checked whenever this many more bytes have been allocated.
const BYTES_BETWEEN_CHECKS: usize = 1 << 20;
/// Blocks of this size hold strings, arrays and buffers. Smaller ones are refused last, because
/// QuickJS needs them to throw the error.
const LARGE_BYTES: usize = 16 << 10;
const MARGIN_BYTES: usize = 8 << 20;

pub(super) struct Heap {
    bridge: Bridge,
    used: usize,
    /// QuickJS collects cycles when its heap has grown by half, so a resource within its limit may
    /// hold that much. The limit itself is checked where garbage can be collected first.
    ceiling: usize,
    since_check: usize,
    has_refused: bool,
}

impl Heap {
    pub(super) fn new(bridge: Bridge) -> Self {
        let limit = bridge.memory_limit();
        Self {
            bridge,
            used: 0,
            ceiling: limit.saturating_add(limit / 2).saturating_add(MARGIN_BYTES),
            since_check: 0,
            has_refused: false,
        }
    }

    /// Replaces a block of `old` bytes with one of `new` bytes from `allocate`, or gives null.
    fn grant(&mut self, old: usize, new: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let growth = new.saturating_sub(old);
        self.since_check = self.since_check.saturating_add(growth);
        if self.since_check > BYTES_BETWEEN_CHECKS {
            self.since_check = 0;
            self.bridge.check_time();
        }
        let is_large = new >= LARGE_BYTES;
        if is_large && growth > 0 && self.bridge.has_run_away() {
            return std::ptr::null_mut();
        }
        let margin = usize::from(!is_large) * (1 + usize::from(self.has_refused)) * MARGIN_BYTES;
        let fits = self.used.saturating_add(growth) <= self.ceiling.saturating_add(margin);
        let block = if fits {
            allocate()
        } else {
            std::ptr::null_mut()
        };
        if block.is_null() {
            self.has_refused = true;
            self.bridge.run_away(Runaway::Memory);
        } else {
            // SAFETY: the block has just come from `RustAllocator`.
            self.used = self.used - old + unsafe { RustAllocator::usable_size(block) };
        }
        block
    }
}

// SAFETY: every block comes from `RustAllocator` and goes back to it.
unsafe impl Allocator for Heap {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.grant(0, size, || RustAllocator.alloc(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.grant(0, count.saturating_mul(size), || {
            RustAllocator.calloc(count, size)
        })
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller gives a block of this allocator's.
        unsafe {
            self.used -= RustAllocator::usable_size(block);
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: as in `dealloc`.
        unsafe {
            let old = RustAllocator::usable_size(block);
            self.grant(old, size, || RustAllocator.realloc(block, size))
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: as in `dealloc`.
        unsafe { RustAllocator::usable_size(block) }
    }
}
