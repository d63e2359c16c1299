//! Counts each resource's memory. Resources on boa share a heap, so only the
//! allocator can tell.
#![allow(unsafe_code, reason = "a global allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// Whose memory an allocation is. 0 is nobody's, and is not counted.
pub(crate) type Account = u16;
const ACCOUNTS: usize = 4096;
/// Between two looks at its memory a resource may hold this many times its limit, garbage included.
const CEILING_FACTOR: usize = 2;
const CEILING_MARGIN: usize = 32 << 20;

static USED: [AtomicUsize; ACCOUNTS] = [const { AtomicUsize::new(0) }; ACCOUNTS];
static CEILING: AtomicUsize = AtomicUsize::new(usize::MAX);

/// Whose each account is, from account 1 on.
static NAMES: Mutex<Vec<String>> = Mutex::new(Vec::new());

thread_local! {
    static CURRENT: Cell<Account> = const { Cell::new(0) };
}

/// Charges this thread's allocations from now on to an account.
pub(crate) fn charge_to(account: Account) {
    CURRENT.set(account);
}

/// Runs `work` with its allocations charged to nobody.
pub(crate) fn uncharged<T>(work: impl FnOnce() -> T) -> T {
    let account = CURRENT.replace(0);
    let result = work();
    CURRENT.set(account);
    result
}

/// In bytes; 0 unless [`CountingAllocator`] is the global allocator.
pub(crate) fn used(account: Account) -> usize {
    USED[usize::from(account)].load(Relaxed)
}

/// The account of the resource so named. Past the last account, resources share it.
pub(crate) fn account_for(name: &str) -> Account {
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let index = names
        .iter()
        .position(|known| known == name)
        .unwrap_or(names.len())
        .min(ACCOUNTS - 2);
    if index == names.len() {
        names.push(name.to_owned());
    }
    index as Account + 1
}

pub(crate) fn name_of(account: Account) -> Option<String> {
    NAMES
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .get(usize::from(account).checked_sub(1)?)
        .cloned()
}

/// Makes any allocation fail that would take an account far past this limit.
pub(crate) fn limit_to(mebibytes: u32) {
    let limit = (mebibytes as usize).saturating_mul(1 << 20);
    CEILING.store(
        limit
            .saturating_mul(CEILING_FACTOR)
            .saturating_add(CEILING_MARGIN),
        Relaxed,
    );
}

/// The system's allocator, with each block's account in two bytes after its end. A program that
/// hosts scripts makes this its `#[global_allocator]`; without it, boa's memory is not limited.
#[derive(Debug)]
pub struct CountingAllocator;

fn with_tag(size: usize, layout: Layout) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(size_of::<Account>())?, layout.align()).ok()
}

/// Only the scripts' own thread has an account or frees what was charged to one, so a count needs
/// no locked instruction.
fn adjust(account: Account, change: impl FnOnce(usize) -> usize) -> usize {
    if account == 0 {
        return 0;
    }
    let used = &USED[usize::from(account)];
    let bytes = change(used.load(Relaxed));
    used.store(bytes, Relaxed);
    bytes
}

fn refund(account: Account, bytes: usize) {
    adjust(account, |used| used.saturating_sub(bytes));
}

/// Charges the current account for `size` bytes from `allocate`, which must return null or a block
/// of the layout that it is given.
unsafe fn tagged(size: usize, layout: Layout, allocate: impl FnOnce(Layout) -> *mut u8) -> *mut u8 {
    let Some(layout) = with_tag(size, layout) else {
        return std::ptr::null_mut();
    };
    let account = CURRENT.get();
    if adjust(account, |used| used + size) > CEILING.load(Relaxed) {
        refund(account, size);
        whipcord_scripting_boundary::heartbeat::note_out_of_memory();
        return std::ptr::null_mut();
    }
    let block = allocate(layout);
    if block.is_null() {
        refund(account, size);
    } else {
        // SAFETY: the block has room for an `Account` after its first `size` bytes.
        unsafe { block.add(size).cast::<Account>().write_unaligned(account) };
    }
    block
}

// SAFETY: every block comes from `System` with the caller's alignment and two more bytes, and goes
// back to it with that same layout. The caller never sees the two bytes.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the padded layout is never of size 0.
        unsafe { tagged(layout.size(), layout, |padded| System.alloc(padded)) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        unsafe { tagged(layout.size(), layout, |padded| System.alloc_zeroed(padded)) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `tagged` with this layout, so the padded one is valid and the
        // tag is there.
        unsafe {
            refund(
                block.add(layout.size()).cast::<Account>().read_unaligned(),
                layout.size(),
            );
            System.dealloc(block, with_tag(layout.size(), layout).unwrap_unchecked());
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `dealloc`. The old tag is read before the block can move.
        unsafe {
            let account = block.add(layout.size()).cast::<Account>().read_unaligned();
            let old = with_tag(layout.size(), layout).unwrap_unchecked();
            let moved = tagged(size, layout, |padded| {
                System.realloc(block, old, padded.size())
            });
            if !moved.is_null() {
                refund(account, layout.size());
            }
            moved
        }
    }
}
