//! Poses, lashes and ropes, through the public API.

mod allocation;
mod blend_spaces;
mod cloth;
mod cross_fades;
mod curves;
mod events;
mod gait;
mod gait_clips;
mod ik;
mod lashes;
mod layers;
mod prop_keys;
mod random_scenes;
mod rope;
mod scene;
mod skeletons;
mod sweeps;
mod turns;
