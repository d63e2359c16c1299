//! boa, as an engine for JavaScript's adapter.

mod hooks;
mod interpreter;
mod runtime;
mod traces;

pub(super) use self::runtime::Boa;

/// Frees what no resource of this thread can reach. All of them share one heap.
pub(super) fn collect_garbage() {
    boa_gc::force_collect();
}
