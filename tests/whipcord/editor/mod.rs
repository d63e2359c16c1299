//! `whipcord studio open`: its page in a real browser, its routes, and its WebAssembly's logic run natively.

mod browser;
mod preview;
mod routes;
