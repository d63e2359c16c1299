//! Items that stay only so that programs written for version 0.1.0 keep compiling.

use crate::input::Input;
use crate::playback::Playback;

impl Playback {
    /// The former name of [`apply`](Self::apply).
    #[deprecated(note = "renamed to `apply`")]
    pub fn obey(&mut self, input: &Input) {
        self.apply(input);
    }
}
