//! Released names that stay only so that existing programs keep compiling.

use crate::sampled::SampledMotion;

/// The earlier name of [`SampledMotion`].
#[deprecated(note = "renamed to `SampledMotion`")]
pub type Take = SampledMotion;
