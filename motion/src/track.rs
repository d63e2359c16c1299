//! Lash tracks: a direction for each segment, frame by frame.

use glam::DVec3;

use crate::{LashTrack, TrackSpace};

/// A track's directions as `(along, right, up)`.
#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub(crate) rate: f64,
    pub(crate) space: TrackSpace,
    segments: usize,
    segment_length: f64,
    directions: Vec<DVec3>,
}

impl Track {
    pub(crate) fn new(track: &LashTrack) -> Self {
        let segments = track.frames.first().map_or(0, |frame| frame.len() / 2);
        let direction = |angles: &[f64]| {
            let (yaw, pitch) = (angles[0].to_radians(), angles[1].to_radians());
            DVec3::new(
                pitch.cos() * yaw.cos(),
                pitch.cos() * yaw.sin(),
                pitch.sin(),
            )
        };
        Self {
            rate: track.rate,
            space: track.space.unwrap_or_default(),
            segments,
            segment_length: track.length / segments as f64,
            directions: track
                .frames
                .iter()
                .flat_map(|frame| frame.chunks_exact(2).map(direction))
                .collect(),
        }
    }

    /// Each segment as a vector. `wrap` is the loop's length, if it loops.
    pub(crate) fn pieces(&self, time: f64, wrap: Option<f64>) -> impl Iterator<Item = DVec3> {
        let last = self.directions.len() / self.segments - 1;
        let (frame, last_time) = (time * self.rate, last as f64 / self.rate);
        let (from, to, share) = match wrap {
            _ if frame < last as f64 => (frame as usize, frame as usize + 1, frame.fract()),
            Some(wrap) if wrap > last_time => (last, 0, (time - last_time) / (wrap - last_time)),
            _ => (last, last, 0.0),
        };
        let directions = |frame: usize| &self.directions[frame * self.segments..][..self.segments];
        let pairs = directions(from).iter().zip(directions(to));
        pairs.map(move |(&from, &to)| slerp_direction(from, to, share) * self.segment_length)
    }
}

impl LashTrack {
    /// Returns a function that samples a valid track at any time, for use in editors. It gives each
    /// segment's direction as `(along, right, up)`. `wrap` is the length of the loop, if the
    /// animation loops.
    pub fn sampler(&self, wrap: Option<f64>) -> impl Fn(f64) -> Vec<DVec3> + use<> {
        let track = Track::new(self);
        move |time| track.pieces(time, wrap).map(DVec3::normalize).collect()
    }
}

/// Rotates one unit vector `(along, right, up)` toward another at a constant angular speed.
///
/// ```
/// use glam::DVec3;
///
/// let direction = whipcord_motion::slerp_direction(DVec3::X, DVec3::Z, 1.0 / 3.0);
/// assert!((direction.angle_between(DVec3::X).to_degrees() - 30.0).abs() < 1e-6);
/// ```
pub fn slerp_direction(from: DVec3, to: DVec3, share: f64) -> DVec3 {
    let cosine = from.dot(to);
    let across = to - from * cosine;
    let sine = across.length();
    let toward = if sine > 1e-9 {
        across / sine
    } else if cosine > 0.0 {
        return from;
    } else {
        // Opposite vectors don't define a plane, so rotate through the up axis. If they are
        // vertical, rotate through the along axis.
        let via = if from.z.abs() > 1.0 - 1e-9 {
            DVec3::X
        } else {
            DVec3::Z
        };
        via.reject_from_normalized(from).normalize()
    };
    let (sin, cos) = (sine.atan2(cosine) * share).sin_cos();
    from * cos + toward * sin
}
