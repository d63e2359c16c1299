//! Makes tracks from a script's keys that name a model's own nodes.

use glam::{DVec3, Vec3};
use whipcord_motion::rig::{Local, Rig, Tracks};
use whipcord_motion::{Animation, turn_from_degrees};

use super::compress::compress;
use crate::error::Result;

/// No span turns a node by more than this many degrees, so that a whole turn is never missed.
const MOST_DEGREES: f64 = 45.0;

/// The tracks for the joints of an animation that are nodes of this rig, apart from those for which
/// `is_ours` is true. A node turns about the entity's axes, as those are carried along by its parent.
pub fn keyed_tracks(
    animation: &Animation,
    rig: &Rig,
    is_ours: impl Fn(&str) -> bool,
    tolerance: f32,
) -> Result<Tracks> {
    let spec = rig.spec();
    let nodes: Vec<(&str, usize)> = animation
        .joints()
        .into_iter()
        .filter(|name| !is_ours(name))
        .filter_map(|name| Some((name, rig.find(name)?)))
        .collect();
    let (mut places, mut turns) = (Vec::new(), Vec::new());
    spec.place(&spec.rest_pose(), Vec3::ONE, &mut places, &mut turns);
    let pose_at = |time: f32| {
        let (key, mut pose) = (animation.pose_at(time.into()), spec.rest_pose());
        for &(name, node) in &nodes {
            let parent = spec.nodes[node]
                .parent
                .map_or(spec.upright, |parent| turns[usize::from(parent)]);
            let turn = turn_from_degrees(key.turn(name).unwrap_or_default().into()).as_quat();
            pose[node].0[Local::ROTATION] =
                (parent.conjugate() * turn * turns[node]).normalize().into();
        }
        pose
    };
    let mut times = vec![0.0];
    for pair in animation.keys.windows(2) {
        let turn = |key: usize, name| DVec3::from(pair[key].turn(name).unwrap_or_default());
        let degrees = nodes
            .iter()
            .map(|(name, _)| turn(0, name).distance(turn(1, name)))
            .fold(0.0, f64::max);
        let spans = (degrees / MOST_DEGREES).ceil().max(1.0);
        times.extend((1..=spans as u32).map(|span| {
            (pair[0].time + (pair[1].time - pair[0].time) * f64::from(span) / spans) as f32
        }));
    }
    times.dedup();
    let mut tracks = compress(spec, &times, &pose_at, tolerance)?;
    tracks.targets = nodes.iter().map(|&(_, node)| node as u16).collect();
    Ok(tracks)
}
