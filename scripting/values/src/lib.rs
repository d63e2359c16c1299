//! Values as they pass between scripts and Whipcord's API, and the readers that validate them.
//!
//! Each language's adapter copies a call's arguments into [`Value`]s. The functions in [`read`]
//! turn those into Rust types, or into a [`ScriptError`] that names the field that is wrong.
//!
//! ```
//! use whipcord_scripting_values::Value;
//! use whipcord_scripting_values::read::{self, Reader};
//!
//! let options = Value::from_json_text(r#"{ "kind": "whip", "segments": 99 }"#)?;
//! let error = read::physical_prop(&Reader::new("options", &options, 0)).unwrap_err();
//! assert_eq!(error.message, "segments must be a whole number from 2 to 64, got 99");
//! # Ok::<(), whipcord_scripting_values::ScriptError>(())
//! ```
#![warn(missing_docs)]

mod budget;
mod error;
mod json;
pub mod read;
mod value;

pub use budget::{Budget, MAX_BYTES, MAX_PARTS};
pub use error::ScriptError;
pub use json::LongInteger;
pub use value::{Fields, HostValue, Value};
pub use whipcord_entities::text::{nearest_word, suggestion};

/// The result of a script's call.
pub type Result<T, E = ScriptError> = std::result::Result<T, E>;
