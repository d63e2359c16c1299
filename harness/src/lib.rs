//! A Whipcord server, its scripts and its clients in virtual time, over seeded lossy links, and what is built on that:
//! [`check`], resources' own [`tests`](testing), and [`replay`].
//!
//! It runs the same logic as the real programs, with no sockets, threads or clock, so a minute takes milliseconds
//! and a failure can be run again.
#![warn(missing_docs)]

mod check;
mod client_side;
mod finding;
mod harness;
mod journal;
mod link;
pub mod replay;
mod scratch;
mod subject;
pub mod testing;
mod visit;

pub use check::check;
pub use finding::Finding;
pub use harness::{ClientId, Harness, HarnessError};
pub use link::Link;
pub use scratch::scratch_server;
pub use subject::Subject;
pub use visit::Visit;
