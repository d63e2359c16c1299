//! Version 1 of the messages, as the first release wrote them to pipes and recordings. **It is
//! frozen.**
//!
//! These are also the types that the first release's Rust API takes and returns. `From` converts
//! them to the current messages, and a [`Downgrader`] converts batches back.
#![allow(deprecated, reason = "these types are deprecated only for other uses")]

mod downgrade;
mod messages;
mod upgrade;

pub use self::downgrade::Downgrader;
pub use self::messages::{Batch, Change, ClientInput, Input, Record, Tick};
pub use self::upgrade::upgrade_changes;
