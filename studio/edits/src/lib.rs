//! The edits, lash designs and checks of Whipcord's studio, as operations on an animation in
//! memory.
//!
//! The crate opens no files and knows nothing about command lines or MCP, so every front end can
//! share it. Each edit is a struct of options that implements [`Edit`]. It returns a new animation
//! and leaves the old one as it was, which makes undo simple.
//!
//! ```
//! use serde_json::json;
//! use whipcord_motion::{Animation, Key, Skeleton};
//! use whipcord_studio_edits::{Edit, Mirror, Patch, Retime};
//!
//! let edits: [&dyn Edit; 3] = [
//!     &Patch::new(json!([{ "time": 2, "pose": { "RightArm": [80, 0, 0] } }])),
//!     &Retime::by_speed(2.0),
//!     &Mirror::default(),
//! ];
//! let (skeleton, mut animation) = (Skeleton::humanoid(), Animation::new(vec![Key::default()]));
//! for edit in edits {
//!     animation = edit.apply(&animation, &skeleton)?.animation;
//! }
//! assert_eq!(animation.length(), 1.0);
//! assert_eq!(animation.keys[1].turn("LeftArm"), Some([80.0, 0.0, 0.0]));
//! # Ok::<(), whipcord_studio_edits::Error>(())
//! ```
//!
//! The doc comment on an option's field is also its description in the [`schema`], so it is the
//! help text that users see.
#![warn(missing_docs)]

pub mod check;
mod curves;
mod edit;
mod error;
mod joints;
mod keyframes;
pub mod lash;
mod looping;
mod mirror;
pub mod numbers;
mod patch;
mod playback;
mod posing;
pub mod project;
pub mod schema;
mod timing;
mod track;

pub use curves::find_joint;
pub use edit::{Edit, Edited, STALE_LASH, animation_json, validate};
pub use error::Error;
pub use joints::{CopyJoint, Offset, Remove, Scale, Smooth, keep_upper_body};
pub use keyframes::{DeleteKeys, KeyPart, MoveKeys, rows};
pub use looping::bake_loop;
pub use mirror::Mirror;
pub use patch::Patch;
pub use playback::{Frame, Playback};
pub use posing::{LIMB_ENDS, MirrorPose, Reach, Turn};
pub use timing::{Retime, Shift, Trim};
