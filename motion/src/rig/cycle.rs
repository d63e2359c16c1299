//! Finds the stride in a model's clip, and how far it would carry the body.

use glam::{DVec2, DVec3, Vec3};

use super::{RigSpec, Tracks};
use crate::stride::{SAMPLES, find_strides, shares};

/// Where one stride is in a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cycle {
    /// How long it lasts.
    pub seconds: f64,
    /// The phase of the stride at which the clip starts.
    pub start: f64,
}

impl Cycle {
    /// The clip's time at a phase of the stride.
    pub(crate) fn time(&self, phase: f64) -> f64 {
        (phase - self.start).rem_euclid(1.0) * self.seconds
    }
}

/// Finds the stride of a clip that plays in place. It also gives the metres that the planted feet go
/// back in one stride, unless nothing in the clip steps.
pub fn measure_cycle(rig: &RigSpec, tracks: &Tracks) -> (Cycle, Option<f64>) {
    let whole = (
        Cycle {
            seconds: tracks.seconds(),
            start: 0.0,
        },
        None,
    );
    let (mut pose, mut places, mut turns) = (rig.rest_pose(), Vec::new(), Vec::new());
    let mut paths = vec![Vec::new(); rig.nodes.len()];
    for share in shares() {
        tracks.sample(share * tracks.seconds(), &mut pose);
        rig.place(&pose, Vec3::ONE, &mut places, &mut turns);
        paths
            .iter_mut()
            .zip(&places)
            .for_each(|(path, place)| path.push(place.translation.as_dvec3()));
    }
    let feet = find_feet(rig, &paths);
    let interval = tracks.seconds() / f64::from(SAMPLES);
    let mut velocities: Vec<DVec2> = Vec::new();
    for path in &feet {
        let (low, high) = range(path.iter().map(|point| point.z));
        let planted = path
            .windows(2)
            .filter(|pair| pair[0].z.max(pair[1].z) <= low + 0.15 * (high - low));
        velocities.extend(planted.map(|pair| (pair[1] - pair[0]).truncate() / interval));
    }
    let mut median = |axis: usize| {
        velocities.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        velocities
            .get(velocities.len() / 2)
            .map_or(0.0, |velocity| velocity[axis])
    };
    let (way, speed) = (-DVec2::new(median(0), median(1))).normalize_and_length();

    // Every clip of a rig must choose the same foot, so that they step together.
    let rightness = |path: &&[DVec3]| {
        path.iter()
            .map(|point| 4.0 * point.x + point.y)
            .sum::<f64>()
    };
    let Some(foot) = feet
        .iter()
        .copied()
        .max_by(|a, b| rightness(a).total_cmp(&rightness(b)))
    else {
        return whole;
    };
    let leads: Vec<f64> = foot.iter().map(|point| point.truncate().dot(way)).collect();
    find_strides(&leads, 0.005 * f64::from(rig.height)).map_or(whole, |(strides, start)| {
        let seconds = tracks.seconds() / strides;
        (
            Cycle { seconds, start },
            Some(speed * seconds).filter(|metres| *metres > 0.05 * f64::from(rig.height)),
        )
    })
}

fn range(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    numbers.fold((f64::MAX, f64::MIN), |(low, high), number| {
        (low.min(number), high.max(number))
    })
}

/// The paths of the lowest nodes that swing, and that carry a part of the mesh or of a humanoid.
fn find_feet<'a>(rig: &RigSpec, paths: &'a [Vec<DVec3>]) -> Vec<&'a [DVec3]> {
    let height = f64::from(rig.height);
    let is_body = |node: usize| {
        let mut bound = rig.humanoid.iter().map(|binding| binding.node);
        rig.humanoid.is_empty() || bound.any(|own| usize::from(own) == node)
    };
    let swings = |path: &[DVec3]| {
        path.iter()
            .any(|point| point.truncate().distance(path[0].truncate()) > 0.03 * height)
    };
    let lowest = |node: usize| range(paths[node].iter().map(|point| point.z)).0;
    let swinging: Vec<usize> = (0..paths.len())
        .filter(|&node| is_body(node) && swings(&paths[node]))
        .collect();
    let floor = range(swinging.iter().map(|&node| lowest(node))).0;
    let low: Vec<usize> = swinging
        .into_iter()
        .filter(|&node| lowest(node) < floor + 0.1 * height)
        .collect();
    let is_last = |node: &&usize| {
        !low.iter()
            .any(|&other| other != **node && rig.lineage(other).any(|above| above == **node))
    };
    low.iter()
        .filter(is_last)
        .map(|&node| &paths[node][..])
        .collect()
}
