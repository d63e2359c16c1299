//! Items and cues, which travel as JSON text.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The largest table fits, even if all its characters are escaped.
const MOST_BYTES: usize = 1 << 20;

pub(super) fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it has only string keys")
}

/// Returns `None` for what this release can't read, since a later one may have added it.
pub(super) fn read<T: DeserializeOwned>(json: &str) -> Option<T> {
    (json.len() <= MOST_BYTES).then(|| serde_json::from_str(json).ok())?
}
