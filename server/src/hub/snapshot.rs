//! The world, laid out for one send. It is only read, so every core can serve clients from it.

use whipcord_entities::Id;
use whipcord_protocol::{Course, PackedMove, TAG_TURN_BITS};

use super::extents::ExtentIndex;
use super::grid::{Grid, Location};
use super::mirror::{Mirror, Slot, grid_location};
use super::replicated::Replicated;

/// An entity stays in view until it is this much beyond the view distance, so that nothing flickers
/// at the edge.
pub(super) const STAY_METRES: f64 = 25.0;

/// What a client needs to know of an entity whose movement is streamed. It is small, because every
/// client reads one for each such entity in its view.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mover {
    /// 0 for a free slot.
    pub(super) id: Id,
    pub(super) location: Location,
    /// The number of the first send that has its newest movement, or 0 while it is at rest.
    pub(super) moved_for: u64,
    pub(super) has_changed: bool,
    pub(super) has_jumped: bool,
    pub(super) is_loading: bool,
    pub(super) is_restricted: bool,
}

pub(super) struct Snapshot<'a> {
    pub(super) mirror: &'a Mirror,
    pub(super) now: f64,
    /// Counts the sends from 1.
    pub(super) number: u64,
    pub(super) view_distance: f64,
    /// By slot.
    pub(super) movers: Vec<Mover>,
    /// By slot, for those that are moving.
    pub(super) packed: Vec<Option<PackedMove>>,
    pub(super) tag_width: u32,
    /// All the movers.
    pub(super) crowd: Grid<Slot>,
    /// Only the movers that have jumped.
    pub(super) jumpers: Grid<Slot>,
    /// The other entities that have changed, both where they were and where they are.
    pub(super) changed_nearby: Grid<Id>,
    /// The same for the changed entities that had an extent, and those that have one.
    pub(super) changed_extents: [ExtentIndex; 2],
    /// The changed entities that have or had no location, so that every client must look at them.
    pub(super) changed_anywhere: Vec<Id>,
    /// The changed items that only one player sees, each after that player's id. It is sorted.
    pub(super) changed_for: Vec<(Id, Id)>,
}

impl<'a> Snapshot<'a> {
    pub(super) fn new(
        mirror: &'a Mirror,
        courses: &mut Vec<Course>,
        now: f64,
        number: u64,
        view_distance: f64,
    ) -> Self {
        let slots = mirror.slot_count();
        courses.resize(slots, Course::default());
        let mut snapshot = Self {
            mirror,
            now,
            number,
            view_distance,
            movers: vec![Mover::default(); slots],
            packed: vec![None; slots],
            tag_width: slots.next_power_of_two().ilog2() + TAG_TURN_BITS,
            crowd: Grid::new(view_distance),
            jumpers: Grid::new(view_distance),
            changed_nearby: Grid::new(view_distance + STAY_METRES),
            changed_extents: mirror.extents.changed(mirror.changes.keys().copied()),
            changed_anywhere: Vec::new(),
            changed_for: Vec::new(),
        };
        snapshot.add_movers(courses);
        snapshot.add_changes();
        snapshot.changed_for.sort_unstable();
        snapshot
    }

    fn add_movers(&mut self, courses: &mut [Course]) {
        for (slot, track) in &self.mirror.tracks {
            let replicated = self
                .mirror
                .get(track.id)
                .expect("a track is removed with its entity");
            let placement = replicated
                .entity
                .place
                .streamed()
                .expect("only streamed entities have tracks");
            let location = (placement.dimension, placement.movement.position);
            self.movers[slot] = Mover {
                id: track.id,
                location,
                moved_for: track.moving_since.map_or(0, |_| track.moved_for),
                has_changed: false,
                has_jumped: track.has_jumped,
                is_loading: track.is_loading,
                is_restricted: replicated.is_restricted(),
            };
            if track.moving_since.is_some() {
                self.packed[slot] = Some(courses[slot].pack_with_pace(
                    placement.tag,
                    &placement.movement,
                    self.now,
                    replicated.entity.pace(),
                ));
            }
            if !track.is_loading {
                self.crowd.insert(slot as Slot, location);
                if track.has_jumped {
                    self.jumpers.insert(slot as Slot, location);
                }
            }
        }
    }

    fn add_changes(&mut self) {
        for (&id, changed) in &self.mirror.changes {
            if let Some(slot) = self.mirror.slot(id) {
                self.movers[slot as usize].has_changed = true;
                continue;
            }
            let found = self.mirror.get(id);
            let is_at = found.and_then(|found| grid_location(&found.entity.place));
            if changed.was_unplaced || found.is_some_and(Replicated::is_unplaced) {
                self.changed_anywhere.push(id);
                continue;
            }
            let viewers = changed
                .was_for
                .into_iter()
                .chain(found.and_then(Replicated::sole_viewer));
            self.changed_for.extend(viewers.map(|viewer| (viewer, id)));
            for location in changed
                .was_at
                .into_iter()
                .chain(is_at.filter(|_| is_at != changed.was_at))
            {
                self.changed_nearby.insert(id, location);
            }
        }
    }
}
