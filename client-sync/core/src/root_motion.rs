//! Moves the client's own player by the travel of the clip that it plays.

use glam::DVec2;
use whipcord_entities::Entity;
use whipcord_motion::Library;

use crate::Replica;

/// The travel that was missed while the animation was on its way is made up, for this many seconds at most.
const MOST_LAG: f64 = 0.5;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RootFollower {
    take: Option<u32>,
    /// How far the travel is behind the animation, in seconds.
    lag: f64,
    pub(crate) is_carrying: bool,
}

impl RootFollower {
    /// Notes what the player plays, and returns whether that moves them.
    pub(crate) fn review(&mut self, own: &Entity, library: &Library, now: f64) -> bool {
        let take = own.root_motion.as_ref().map(|motion| motion.take);
        let action = own.animation().action(now);
        if let Some(action) =
            action.filter(|action| take != self.take && take == Some(action.playing.take))
        {
            let head = action.playing.head;
            self.take = take;
            self.lag = (head.elapsed(now) / head.speed.max(0.01) - 1e-3).clamp(0.0, MOST_LAG);
        }
        self.is_carrying = own.root_step(library, 0.0, now - self.lag, now).is_some();
        self.is_carrying
    }

    /// The velocity, and the turn in degrees, for the step that ends at `time`.
    pub(crate) fn step(
        &mut self,
        replica: &Replica,
        heading: f64,
        time: f64,
        seconds: f64,
    ) -> Option<(DVec2, f64)> {
        let own = replica
            .entity(replica.welcome().id)
            .filter(|_| self.is_carrying)?;
        let from = time - seconds - self.lag;
        let lag = (self.lag - 0.5 * seconds).max(0.0);
        let (step, turn) = own.root_step(replica.library(), heading, from, time - lag)?;
        self.lag = lag;
        Some((step / seconds, turn))
    }
}
