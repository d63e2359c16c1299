//! QuickJS, as an engine for JavaScript's adapter.
#![allow(
    unsafe_code,
    reason = "rquickjs has no safe way to re-enter an engine, and wraps only part of QuickJS"
)]

mod classes;
mod heap;
mod interpreter;
mod names;
mod runtime;
mod stacks;

pub(super) use self::runtime::QuickJs;
