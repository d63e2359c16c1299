//! The world laid out for one send. It is only read, so every core can serve clients from it.

use whipcord_protocol::{Course, Id, PackedMove, TAG_TURN_BITS};

use super::grid::{Grid, Place};
use super::interest::STAY_METRES;
use super::mirror::{Mirror, Slot};

/// What a viewer needs to know of a player, kept small because each viewer reads every one in its view.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mover {
    /// 0 for a free slot.
    pub(super) id: Id,
    pub(super) place: Place,
    /// The number of the first send that has their newest movement, or 0 while they are at rest.
    pub(super) moved_for: u64,
    pub(super) has_changed: bool,
    pub(super) has_changed_privately: bool,
    pub(super) has_jumped: bool,
    pub(super) has_loaded: bool,
}

pub(super) struct Snapshot<'a> {
    pub(super) mirror: &'a Mirror,
    pub(super) now: f64,
    /// Counts the sends from 1.
    pub(super) number: u64,
    pub(super) view_distance: f64,
    /// By slot.
    pub(super) movers: Vec<Mover>,
    /// By slot, for those who are moving.
    pub(super) packed: Vec<Option<PackedMove>>,
    pub(super) tag_width: u32,
    pub(super) crowd: Grid<Slot>,
    /// Only those who have jumped.
    pub(super) jumpers: Grid<Slot>,
    /// Free props that have changed, where they were and where they are.
    pub(super) changed_props: Grid<Id>,
    /// Changed props that have no place of their own.
    pub(super) changed_attached: Vec<Id>,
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
            changed_props: Grid::new(view_distance + STAY_METRES),
            changed_attached: Vec::new(),
        };
        for (&id, player) in &mirror.players {
            let (slot, place, placement) = (player.slot(), player.place(), &player.state.placement);
            let moved_for = player.moving_since.map_or(0, |_| player.moved_for);
            let (has_changed, has_jumped) = (!player.changed.is_empty(), player.has_jumped);
            snapshot.movers[slot as usize] = Mover {
                id,
                place,
                moved_for,
                has_changed,
                has_changed_privately: !player.changed_privately.is_empty(),
                has_jumped,
                has_loaded: player.has_loaded,
            };
            snapshot.packed[slot as usize] = player
                .moving_since
                .map(|_| courses[slot as usize].pack(placement.tag, &placement.movement, now));
            if player.has_loaded {
                snapshot.crowd.insert(slot, place);
            }
            if player.has_loaded && has_jumped {
                snapshot.jumpers.insert(slot, place);
            }
        }
        for (&id, &was_at) in &mirror.changed_props {
            let free = mirror
                .props
                .get(&id)
                .map(|prop| &prop.state)
                .filter(|prop| prop.attachment.is_none());
            let is_at = free.map(|prop| (prop.dimension, prop.position));
            was_at
                .into_iter()
                .chain(is_at.filter(|_| is_at != was_at))
                .for_each(|place| _ = snapshot.changed_props.insert(id, place));
            snapshot
                .changed_attached
                .extend((was_at.is_none() && is_at.is_none()).then_some(id));
        }
        snapshot
    }
}
