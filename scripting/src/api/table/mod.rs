//! The machinery of the API table. Each entry is a Rust function, and everything that is said about
//! it comes from that function:
//!
//! ```text
//! /// Moves its weight over up to an hour.
//! #[method]
//! fn fade_to(call: &Call, weight: Weight, ms: FadeMs, easing: Option<Easing>) -> bool { … }
//! ```
//!
//! Scripts see this as `fadeTo(weight: number, ms: number, easing?: Easing): boolean`. Each
//! parameter's type is a [`Param`], which both parses the argument and describes it, and the result
//! is an [`Output`]. The arguments are parsed before the function runs, so a call that is refused
//! changes nothing. A new parameter type usually takes three lines:
//!
//! ```text
//! #[derive(Param)]
//! #[param(number = ranges::WEIGHT)]
//! struct Weight(f64);
//! ```

mod call;
mod entry;
mod group;
mod output;
mod param;
mod types;

// The macros' output names these through this module.
pub(super) use whipcord_scripting_macros::{Options, Output, Param, api};
pub(super) use whipcord_scripting_values::read::{Object, Reader, word_for};
pub(super) use whipcord_scripting_values::{Result, Value};

pub(crate) use self::call::Call;
pub(crate) use self::entry::{Entry, Kind, Parameter};
pub(crate) use self::group::Group;
pub(super) use self::group::refuse_to_set;
pub(super) use self::output::{List, OrFalse, Outcome, Output, PromiseOf};
pub(super) use self::param::{Arguments, Nullable, Options, Param, Receiver, Rest};
pub(crate) use self::types::{Field, Need, Shape, Type};
