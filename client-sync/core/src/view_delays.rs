//! Tells the server how far in the past the client shows the players nearest to it, so that hits
//! are judged on what it showed.

use glam::DVec3;
use whipcord_entities::{Id, ranges};

use crate::Replica;

const REVIEW_SECONDS: f64 = 0.1;
/// In this time a runner goes about 7 cm.
const LEAST_CHANGE_SECONDS: f64 = 0.015;
/// The server takes the least delay that it was told for everyone else, if that is within 3.5 send intervals of the link's own.
/// This leaves it a margin.
const MOST_USUAL_INTERVALS: f64 = 3.0;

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
        one_way: f64,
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
        let most_usual = one_way + MOST_USUAL_INTERVALS / f64::from(replica.welcome().send_rate);
        let usual = self
            .told
            .iter()
            .map(|(_, told)| *told)
            .reduce(f64::min)
            .filter(|least| *least <= most_usual);
        let is_told = |&(_, id, delay): &(f64, Id, f64)| {
            let own = self
                .told
                .iter()
                .find(|(other, _)| *other == id)
                .map(|(_, told)| *told);
            own.or(usual)
                .is_some_and(|told| (told - delay).abs() < LEAST_CHANGE_SECONDS)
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
