//! Reads [`Value`]s into types that can only hold valid data, and writes them back for getters.

mod animation;
mod glide;
mod held;
mod joint;
mod place;
mod playback;
mod reader;

pub use animation::{
    BLENDS, EVENT_KINDS, SPACES, animation, animation_value, clip, content_bytes, event_value,
    pose_animation,
};
pub use glide::{DEFAULT_GLIDE_MS, glide_options, path_is_smooth, path_legs, timed_path_legs};
pub use held::{HANDS, KINDS, physical_prop, physical_prop_value, physics};
pub use joint::joint_name;
pub use place::{
    ATTACH, Carried, CarriedStyle, PROP_PHYSICS, SIDES, carried, carried_style, joint_offset,
    model, orientation, position, quaternion_value, scale, vector, vector_value,
};
pub use playback::{
    DEFAULT_FADE, EASINGS, LayerOptions, PlayOptions, animation_props, blend_members,
    layer_options, play_options,
};
pub use reader::{Object, Reader, word_for};
pub use whipcord_entities::text::model_key;
