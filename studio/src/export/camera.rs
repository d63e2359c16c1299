//! Places an export's camera so that the whole body and lash stay in view.

use glam::{DQuat, DVec3};
use serde_json::{Value as Json, json};
use whipcord_motion::{Animation, PhysicalProp, Skeleton};
use whipcord_studio_edits::Playback;
use whipcord_studio_edits::numbers::number;

/// The 3D view sees 22.5° above and below its centre. The rest is a margin for the page's text.
const HALF_VIEW_DEGREES: f64 = 18.5;
/// A script can't set how far the camera looks down, so it must suit these angles.
const PITCHES_DEGREES: [f64; 2] = [0.0, 15.0];
const LEAST_DISTANCE: f64 = 4.0;
const MOST_DISTANCE: f64 = 60.0;
const RATE: f64 = 80.0;

/// Returns the options for `Camera.setThirdPerson`. They suit a window that is square or wider.
pub(super) fn behind(
    animation: &Animation,
    prop: Option<PhysicalProp>,
    skeleton: &Skeleton,
) -> Json {
    let times = (0..=(animation.length() * RATE) as u32).map(|frame| f64::from(frame) / RATE);
    let frames = Playback::new(animation, prop, skeleton).round(times);
    let points = || {
        frames.iter().flat_map(|frame| {
            let joints = frame.joints.iter().map(|joint| joint.position);
            joints.chain(frame.lash.iter().copied())
        })
    };
    let height = points().map(|point| point.z).fold(0.0, f64::max) / 2.0;
    let slope = HALF_VIEW_DEGREES.to_radians().tan();
    let distances = PITCHES_DEGREES.into_iter().flat_map(|pitch| {
        let level = DQuat::from_rotation_x(pitch.to_radians());
        points().map(move |point| {
            let seen = level * (point - DVec3::Z * height);
            seen.x.abs().max(seen.z.abs()) / slope - seen.y
        })
    });
    let distance = distances.fold(LEAST_DISTANCE, f64::max).min(MOST_DISTANCE);
    json!({ "distance": number(distance, 1), "height": number(height, 1) })
}
