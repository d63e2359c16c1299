//! Checks each reported move against the solids, the tethers and the speed limit, and undoes one that breaks them.

use glam::DVec3;
use whipcord_entities::{Entity, Id, RopeEnd};
use whipcord_motion::Bounds;
use whipcord_physics::character::{ESCAPE_METRES, FALL_OUT_HEIGHT, HEIGHT, Passage, STEP_HEIGHT};
use whipcord_physics::{Solid, SolidKind};
use whipcord_protocol::{Route, Version};
use whipcord_scripting_boundary::Input;

use super::Hub;
use super::known_solids::{SolidsKnown, is_old};
use super::mirror::Mirror;
use crate::bucket::{Bucket, Rate};

/// How often each of `playerBlocked` and `fellOut` is raised for one player.
const REPORTS: Rate = Rate {
    a_second: 2.0,
    burst: 1.0,
};
/// How many parts of moves are tested for one player. A walker needs one for each send.
const PARTS: Rate = Rate {
    a_second: 2000.0,
    burst: 8000.0,
};
/// How far the middle of a body may be beyond its tether. The rope may be tied to any joint.
const TETHER_SLACK: f64 = 2.0;
/// The same when the other end moves, since the client sees that end late.
const MOVING_TETHER_SLACK: f64 = 10.0;

/// What the check remembers of one player.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MoveCheck {
    pub(super) known: SolidsKnown,
    /// Its client is of version 1, which knows no solids and so needs no time to learn of one.
    is_version_1: bool,
    /// Where it was first found inside a solid, while it still is.
    inside_at: Option<DVec3>,
    /// While it is beyond a tether, as when a wall is in the way, the nearest that it has come.
    strained_at: Option<DVec3>,
    blocks: Bucket,
    falls: Bucket,
    parts: Bucket,
}

impl MoveCheck {
    pub(super) fn new(version: Version) -> Self {
        Self {
            is_version_1: version == Version::V1,
            ..Self::default()
        }
    }

    /// Notes that a script has put the player somewhere.
    pub(super) fn teleported(&mut self) {
        (self.inside_at, self.strained_at) = (None, None);
    }
}

/// One player's move.
struct Attempt<'a> {
    mirror: &'a Mirror,
    now: f64,
    id: Id,
    dimension: u32,
    from: DVec3,
    to: DVec3,
    check: MoveCheck,
}

impl Attempt<'_> {
    fn knows(&self, changed_at: f64) -> bool {
        self.check.is_version_1 || self.check.known.knows(changed_at, self.now)
    }

    /// Whether the player's client must have seen this solid where the server has it.
    fn is_stopped_by(&self, solid: &Solid) -> bool {
        let Some(found) = self.mirror.get(solid.id) else {
            return false;
        };
        // Clients show glides late, whenever they have arrived.
        let glide = found
            .entity
            .place
            .scripted()
            .and_then(|place| place.glide.as_ref());
        let is_still = glide.is_none_or(|glide| is_old(glide.end(), self.now));
        solid.kind != SolidKind::Rigid
            && found.may_be_seen_by(self.id)
            && (is_still || self.check.is_version_1)
            && self.knows(solid.changed_at.max(found.changed_at))
    }

    /// Whether something other than their own legs may be moving the player.
    fn may_be_carried(&self) -> bool {
        let (mirror, reach) = (self.mirror, DVec3::splat(MOVING_TETHER_SLACK / 2.0));
        let mut is_near_mover = false;
        mirror.solids.near(
            self.dimension,
            &Bounds::around([self.from - reach, self.from + reach]),
            |solid| {
                is_near_mover |= solid.is_gliding();
            },
        );
        let has_root_motion = |entity: &Entity| {
            entity.root_motion.is_some() && entity.animation().action(self.now - 1.0).is_some()
        };
        is_near_mover
            || mirror
                .ropes
                .by_entity
                .on(self.id)
                .any(|rope| self.tether(rope).is_some())
            || mirror
                .get(self.id)
                .is_some_and(|found| has_root_motion(&found.entity))
    }

    fn passes_solids(&mut self, route: &Route) -> bool {
        let solids = &self.mirror.solids;
        if !solids.has_any(self.dimension) {
            return true;
        }
        // Going under the floor would be a way past every wall.
        if solids.has_floor() && self.to.z < self.from.z.min(-STEP_HEIGHT) {
            return false;
        }
        let (from, to, mut inside_at) = (self.from, self.to, None);
        let filter = |solid: &Solid| self.is_stopped_by(solid);
        let mut passage = Passage::new(solids, self.dimension, &filter);
        let mut is_clear = passage.is_clear(from, to);
        if !is_clear {
            let first = self.check.inside_at.unwrap_or(from);
            if passage.let_out(from, first.distance(to) <= ESCAPE_METRES) {
                inside_at = Some(first);
                is_clear = passage.is_clear(from, to);
            }
            is_clear = is_clear || passage.is_clear_by(from, &route.corners(to), to);
        }
        let parts = passage.parts();
        self.check.inside_at = inside_at;
        self.check.parts.spend(PARTS, self.now, parts.into());
        is_clear
    }

    /// Whether the move ends within each tether. A player who is already beyond one may slide along
    /// what holds them back, but not get much further away.
    fn keeps_to_tethers(&mut self) -> bool {
        let nearest = self.check.strained_at.unwrap_or(self.from);
        let (mut is_strained, mut is_nearer) = (false, true);
        let ropes = self.mirror.ropes.by_entity.on(self.id);
        for (anchor, reach) in ropes.filter_map(|rope| self.tether(rope)) {
            let distance = |feet: DVec3| anchor.distance(feet + DVec3::Z * (HEIGHT / 2.0));
            let (before, after) = (distance(nearest), distance(self.to));
            if after <= reach {
                continue;
            }
            if before <= reach || after > before + TETHER_SLACK {
                return false;
            }
            (is_strained, is_nearer) = (true, is_nearer && after < before);
        }
        self.check.strained_at = is_strained.then_some(if is_nearer { self.to } else { nearest });
        true
    }

    /// A rope's other end, and how far the player may be from it, if the rope holds them.
    fn tether(&self, rope: Id) -> Option<(DVec3, f64)> {
        let found = self.mirror.get(rope)?;
        let rope = found.entity.rope.as_deref()?;
        let (own, other) = rope.tether_on(self.id)?;
        if rope.dimension != self.dimension || !self.knows(found.changed_at) {
            return None;
        }
        let offset = |end| match end {
            RopeEnd::Entity { offset, .. } => offset.length(),
            RopeEnd::Point(_) => 0.0,
        };
        let (anchor, slack) = match other {
            RopeEnd::Point(point) => (point, TETHER_SLACK),
            RopeEnd::Entity { id, .. } => self.anchor_on(id)?,
        };
        Some((anchor, rope.length + slack + offset(own) + offset(other)))
    }

    fn anchor_on(&self, id: Id) -> Option<(DVec3, f64)> {
        let found = self.mirror.get(id)?;
        let (dimension, position) = found.entity.place.location()?;
        if dimension != self.dimension || !found.may_be_seen_by(self.id) {
            return None;
        }
        let Some(place) = found.entity.place.scripted() else {
            return Some((position, MOVING_TETHER_SLACK));
        };
        let glide_end = place.glide.as_ref().map_or(0.0, |glide| glide.end());
        let is_still = is_old(glide_end.max(found.placed_at), self.now) && !found.entity.is_rigid();
        let slack = if is_still {
            TETHER_SLACK
        } else {
            MOVING_TETHER_SLACK
        };
        Some((place.shown(self.now).position, slack))
    }
}

impl Hub {
    /// Returns whether a player may move to a position. If they may not, their client is put back.
    pub(super) fn allow_move(&mut self, now: f64, id: Id, to: DVec3, route: &Route) -> bool {
        let mirror = &self.mirror;
        let placement = mirror
            .get(id)
            .and_then(|found| found.entity.place.streamed());
        let Some((placement, slot)) = placement.zip(mirror.slot(id)) else {
            return false;
        };
        let mut attempt = Attempt {
            mirror,
            now,
            id,
            dimension: placement.dimension,
            from: placement.movement.position,
            to,
            check: mirror.tracks[slot as usize].move_check,
        };
        // A client that has had more than its share of the server's time is ignored for a while.
        if !attempt.check.parts.has_room(PARTS, now) {
            return false;
        }
        let mut limit = mirror.tracks[slot as usize].speed_limit;
        let is_allowed = attempt.from == to
            || ((limit.allows((to - attempt.from).truncate().length(), now)
                || attempt.may_be_carried())
                && attempt.keeps_to_tethers()
                && attempt.passes_solids(route));
        // On a bare floor nothing falls, so scripts may keep a player at any height.
        let can_fall = !mirror.solids.has_floor() || mirror.solids.has_any(attempt.dimension);

        let mut check = attempt.check;
        if !is_allowed {
            check.strained_at = mirror.tracks[slot as usize].move_check.strained_at;
        }
        if is_allowed && can_fall && to.z < FALL_OUT_HEIGHT && check.falls.take(REPORTS, now) {
            self.scripts.inputs.push(Input::FellOut(id));
        }
        if !is_allowed && check.blocks.take(REPORTS, now) {
            self.scripts.inputs.push(Input::Blocked(id, to));
        }
        let track = &mut self.mirror.tracks[slot as usize];
        (track.move_check, track.speed_limit) = (check, limit);
        if !is_allowed {
            track.undone = track.undone.wrapping_add(1);
            self.start_epoch(now, id, |placement| {
                placement.epoch = placement.epoch.wrapping_add(1);
            });
        }
        is_allowed
    }
}
