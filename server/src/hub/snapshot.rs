//! The world, laid out for one send. It is only read, so every core can serve clients from it.

use whipcord_entities::Id;
use whipcord_protocol::{Course, KeyedMove, MoveEncoder, PackedMove, TAG_TURN_BITS};

use super::extents::ExtentIndex;
use super::grid::{Grid, Location};
use super::mirror::{Mirror, Slot, grid_location};
use super::replicated::Replicated;

/// An entity stays in view until it is this much beyond the view distance, so that nothing flickers
/// at the edge.
pub(super) const STAY_METRES: f64 = 25.0;

/// A stop can be sent in datagrams for this long. By then every client has been sent it on its stream.
const KEYED_SECONDS: u64 = 5;

/// What each slot's movement was last packed from, for version 1 and for version 2.
pub(super) type Encoders = Vec<(Course, MoveEncoder)>;

/// What a client needs to know of an entity whose movement is streamed. It is small, because every
/// client reads one for each such entity in its view.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mover {
    /// 0 for a free slot.
    pub(super) id: Id,
    pub(super) location: Location,
    /// The number of the first send that has its newest movement, or 0 if it has not moved in this epoch.
    pub(super) moved_for: u64,
    pub(super) is_moving: bool,
    /// It has come to rest since the last send.
    pub(super) has_stopped: bool,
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
    /// By slot, for those that are moving. It is empty unless a client of version 1 is connected.
    pub(super) packed: Vec<Option<PackedMove>>,
    /// By slot, for those that are moving or have stopped lately.
    pub(super) keyed: Vec<Option<KeyedMove>>,
    pub(super) send_rate: u64,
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
        encoders: &mut Encoders,
        (now, number): (f64, u64),
        settings: &whipcord_resources::Settings,
        has_version_1: bool,
    ) -> Self {
        let (slots, view_distance) = (mirror.slot_count(), settings.view_distance);
        encoders.resize(slots, Default::default());
        let mut snapshot = Self {
            mirror,
            now,
            number,
            view_distance,
            movers: vec![Mover::default(); slots],
            packed: vec![None; if has_version_1 { slots } else { 0 }],
            keyed: vec![None; slots],
            send_rate: settings.send_rate.into(),
            tag_width: slots.next_power_of_two().ilog2() + TAG_TURN_BITS,
            crowd: Grid::new(view_distance),
            jumpers: Grid::new(view_distance),
            changed_nearby: Grid::new(view_distance + STAY_METRES),
            changed_extents: mirror.extents.changed(mirror.changes.keys().copied()),
            changed_anywhere: Vec::new(),
            changed_for: Vec::new(),
        };
        snapshot.add_movers(encoders);
        snapshot.add_changes();
        snapshot.changed_for.sort_unstable();
        snapshot
    }

    fn add_movers(&mut self, encoders: &mut Encoders) {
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
                moved_for: track.moved_for,
                is_moving: track.moving_since.is_some(),
                has_stopped: track.has_stopped,
                has_changed: false,
                has_jumped: track.has_jumped,
                is_loading: track.is_loading,
                is_restricted: replicated.is_restricted(),
            };
            let (course, encoder) = &mut encoders[slot];
            if track.moved_for > 0 && self.number < track.moved_for + KEYED_SECONDS * self.send_rate
            {
                self.keyed[slot] = Some(encoder.pack(
                    placement.tag,
                    &placement.movement,
                    self.now,
                    replicated.entity.pace(),
                ));
            }
            if track.moving_since.is_some() && !self.packed.is_empty() {
                self.packed[slot] = Some(course.pack_with_pace(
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
