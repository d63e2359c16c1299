//! Solids, and what moves among them.

mod character;
mod passage;
mod yard;
