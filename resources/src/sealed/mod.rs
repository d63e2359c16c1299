//! Files on their way to clients: the `.kcdsasset` container, and what both ends of a download
//! agree on.
//!
//! ```
//! use std::io::Read;
//! use whipcord_resources::sealed::{Sealer, Unsealer};
//!
//! let secret = [7; 32];
//! let container = Sealer::new(&secret, "whips", &b"crack"[..])?;
//! let mut text = String::new();
//! Unsealer::new(&secret, "whips", container)?.read_to_string(&mut text)?;
//! assert_eq!(text, "crack");
//! # Ok::<(), std::io::Error>(())
//! ```

mod checked;
mod container;
mod transfer;

pub use checked::{Checked, Mismatch};
pub use container::{EXTENSION, SealError, Sealer, Unsealer, sealed_size};
pub use transfer::{
    FileId, MAX_DOWNLOADS, MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES, REQUEST_BYTES, Refusal,
};
