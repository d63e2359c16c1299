//! Tells the server how far in the past the client shows the players nearest to it, so that hits
//! are judged on what it showed.

use glam::DVec3;
use whipcord_entities::{Id, ranges};

use crate::Replica;

const REVIEW_SECONDS: f64 = 0.1;
/// In this time a runner goes about 7 cm.
const LEAST_CHANGE_SECONDS: f64 = 0.015;

#[derive(Debug, Default)]
pub(crate) struct ViewDelays {
    told: Vec<(Id, f64)>,
    review_at: f64,
}

impl ViewDelays {
    /// The delays to send at the server time `now`, if they have changed. Those of players who
    /// stand still make no difference, so a still world sends nothing.
    pub(crate) fn report(
        &mut self,
        replica: &Replica,
        from: DVec3,
        now: f64,
    ) -> Option<Vec<(Id, f64)>> {
        if now < self.review_at {
            return None;
        }
        self.review_at = now + REVIEW_SECONDS;
        let mut moving: Vec<(f64, Id, f64)> = replica
            .movers
            .moving(now)
            .filter(|&(id, ..)| id != replica.welcome().id)
            .map(|(id, position, delay)| (position.distance(from), id, delay))
            .collect();
        if moving.len() > ranges::VIEW_DELAYS {
            moving.select_nth_unstable_by(ranges::VIEW_DELAYS, |a, b| a.0.total_cmp(&b.0));
            moving.truncate(ranges::VIEW_DELAYS);
        }
        let is_told = |&(_, id, delay): &(f64, Id, f64)| {
            let is_close = |told: f64| (told - delay).abs() < LEAST_CHANGE_SECONDS;
            self.told
                .iter()
                .any(|&(other, told)| other == id && is_close(told))
        };
        if moving.iter().all(is_told) {
            return None;
        }
        self.told = moving
            .into_iter()
            .map(|(_, id, delay)| (id, delay))
            .collect();
        Some(self.told.clone())
    }
}
