//! Bakes a lash's directions into the frames of a lash track.

use glam::DVec3;
use whipcord_entities::ranges;
use whipcord_motion::{LashTrack, TrackSpace};

use crate::numbers::rounded;

/// The length of time that a track must cover.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub seconds: f64,
    /// In a loop, the last frame comes before the end and leads back to the first.
    pub looped: bool,
}

impl Span {
    fn frames(self, rate: f64) -> usize {
        ((self.seconds * rate - 1e-6).ceil() as usize + usize::from(!self.looped)).max(1)
    }

    /// Returns the rate, lowered if necessary to stay within the limit on frames.
    fn fitting(self, rate: f64) -> f64 {
        let most = *ranges::TRACK_FRAMES.end();
        if self.frames(rate) > most {
            ((most - usize::from(!self.looped)) as f64 / self.seconds).floor()
        } else {
            rate
        }
    }

    /// Lists the times of the frames.
    pub fn times(self, rate: f64) -> impl Iterator<Item = f64> {
        let rate = self.fitting(rate);
        (0..self.frames(rate)).map(move |frame| (frame as f64 / rate).min(self.seconds))
    }

    /// Builds the track. `directions` is called for each of the [`times`](Self::times) in order,
    /// and returns `(along, right, up)` for each piece.
    pub fn bake(
        self,
        rate: f64,
        length: f64,
        space: Option<TrackSpace>,
        mut directions: impl FnMut(f64) -> Vec<DVec3>,
    ) -> LashTrack {
        let angles = |direction: DVec3| {
            let [yaw, pitch] = [
                direction.y.atan2(direction.x),
                direction.z.atan2(direction.truncate().length()),
            ];
            [yaw, pitch].map(|angle| rounded(angle.to_degrees(), 1))
        };
        let frames = self
            .times(rate)
            .map(|time| directions(time).into_iter().flat_map(angles).collect())
            .collect();
        LashTrack {
            rate: self.fitting(rate),
            length,
            frames,
            space,
        }
    }
}
