//! Released names that stay only so that existing programs keep compiling.

use whipcord_studio_edits::Playback;

/// The earlier name of [`Playback`].
#[deprecated(note = "renamed to `Playback`")]
pub type Rehearsal = Playback;
