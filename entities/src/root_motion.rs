//! The way along which an animation carries a character.

use glam::{DVec2, DVec3, Vec3};
use whipcord_motion::Library;

use crate::{Entity, ranges};

/// The travel of the clip that an action plays with `rootMotion`.
#[derive(Clone, Debug, PartialEq)]
pub struct RootMotion {
    /// That action's [`take`](whipcord_motion::Playing::take).
    pub take: u32,
    /// Evenly spread over the clip: metres right and ahead of its start, and radians turned.
    pub path: Vec<Vec3>,
}

/// Where a path of evenly spread points is after a share of it.
pub fn along_path(path: &[Vec3], share: f64) -> DVec3 {
    let at = share.clamp(0.0, 1.0) * (path.len() - 1) as f64;
    let (from, to) = (
        path[at as usize],
        path[(at as usize + 1).min(path.len() - 1)],
    );
    from.as_dvec3().lerp(to.as_dvec3(), at.fract())
}

impl RootMotion {
    pub(crate) fn is_valid(&self) -> bool {
        ranges::ROOT_PATH.contains(&self.path.len())
            && self
                .path
                .iter()
                .all(|point| ranges::COORDINATE.contains_all(point.as_dvec3()))
    }

    /// The step and the turn between two shares of the clip, in the body's frame at the first.
    fn between(&self, from: f64, to: f64) -> (DVec2, f64) {
        let (from, to) = (along_path(&self.path, from), along_path(&self.path, to));
        (
            DVec2::from_angle(-from.z).rotate((to - from).truncate()),
            to.z - from.z,
        )
    }
}

impl Entity {
    /// How far root motion carries it between two server times that are less than a loop apart. It is a
    /// step in the world, for a body with this heading, and a turn in degrees. `None` means that no
    /// root motion is playing at the first time.
    pub fn root_step(
        &self,
        library: &Library,
        heading: f64,
        from: f64,
        to: f64,
    ) -> Option<(DVec2, f64)> {
        let (motion, action) = (self.root_motion.as_deref()?, self.animation().action(from)?);
        let moment = action
            .playing
            .moment(library, from)
            .filter(|_| action.playing.take == motion.take)?;
        let cycles = |time: f64| {
            action
                .playing
                .head
                .elapsed(time.min(action.ends.unwrap_or(time)))
                / moment.length.max(1e-6)
        };
        if !moment.looped && cycles(from) >= 1.0 {
            return None;
        }
        let whole = if moment.looped {
            cycles(from).floor()
        } else {
            0.0
        };
        let (from, to) = (cycles(from) - whole, cycles(to) - whole);
        let (step, turn) = motion.between(from, to);
        let (more, further) = motion.between(0.0, if moment.looped { to - 1.0 } else { 0.0 });
        let step = step + DVec2::from_angle(turn).rotate(more);
        Some((
            DVec2::from_angle(heading.to_radians()).rotate(step),
            (turn + further).to_degrees(),
        ))
    }
}
