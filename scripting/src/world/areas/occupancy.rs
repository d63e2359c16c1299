//! Follows who is in which area, and raises `areaEnter` and `areaExit` in pairs.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashMap;
use whipcord_entities::Id;
use whipcord_motion::Bounds;

use crate::world::World;

/// How far to look for the nearest boundary. An occupant costs nothing until it has gone that far.
const SEARCH_METRES: f64 = 8.0;
/// Rounding may put feet just under the ground, which must not take them out of an area there.
const SOLE: DVec3 = DVec3::new(0.0, 0.0, 0.001);

/// A player or a rigid prop, as it was when areas last looked.
#[derive(Debug)]
struct Occupant {
    position: DVec3,
    dimension: u32,
    /// No boundary is within `clearance` of this point.
    checked_at: DVec3,
    clearance: f64,
    /// The areas that it is in.
    areas: Vec<Id>,
}

/// It follows nobody while there are no areas.
#[derive(Debug, Default)]
pub(super) struct Occupancy {
    is_following: bool,
    occupants: FxHashMap<Id, Occupant>,
    /// The entities to look at again, and for each whether it went straight from where it was.
    stale: Vec<(Id, bool)>,
    /// Areas have changed somewhere in this box.
    changed: Option<Bounds>,
    /// How many occupants each dimension has.
    dimensions: BTreeMap<u32, usize>,
    have_dimensions_changed: bool,
}

impl Occupancy {
    pub(super) fn dimensions(&self) -> impl Iterator<Item = u32> {
        self.dimensions.keys().copied()
    }

    /// Notes that an area with these occupants has changed, and now has these bounds.
    pub(super) fn review<'a>(&mut self, bounds: Bounds, inside: impl Iterator<Item = &'a Id>) {
        self.changed = Some(self.changed.map_or(bounds, |old| old.union(bounds)));
        self.stale.extend(inside.map(|&id| (id, false)));
    }

    fn count_in(&mut self, dimension: u32) {
        let count = self.dimensions.entry(dimension).or_default();
        self.have_dimensions_changed |= *count == 0;
        *count += 1;
    }

    fn count_out(&mut self, dimension: u32) {
        let count = self.dimensions.entry(dimension).or_default();
        *count -= 1;
        if *count == 0 {
            self.dimensions.remove(&dimension);
            self.have_dimensions_changed = true;
        }
    }
}

impl World {
    pub(crate) fn has_areas(&self) -> bool {
        self.areas.occupancy.is_following
    }

    pub(super) fn start_following_occupants(&mut self) {
        self.areas.occupancy.is_following = true;
        let players = self.characters.ids_where(|_| true);
        let props = self.props.ids_where(|prop| prop.entity().is_rigid());
        for id in players.into_iter().chain(props) {
            self.note_placed(id);
        }
        self.update_areas();
    }

    /// Notes that an entity has been put somewhere, without passing what lies between.
    pub(in crate::world) fn note_placed(&mut self, id: Id) {
        if self.has_areas() {
            self.areas.occupancy.stale.push((id, false));
        }
    }

    /// Notes that a player has gone straight to a position. Most moves end here.
    pub(in crate::world) fn note_walked(&mut self, id: Id, position: DVec3) {
        let occupancy = &mut self.areas.occupancy;
        if let Some(occupant) = occupancy.occupants.get_mut(&id) {
            if position.distance_squared(occupant.checked_at) < occupant.clearance.powi(2) {
                occupant.position = position;
            } else {
                occupancy.stale.push((id, true));
            }
        }
    }

    /// Notes that the simulation has moved a rigid prop.
    pub(in crate::world) fn note_rolled(&mut self, id: Id) {
        if let Some((_, position)) = self.has_areas().then(|| self.occupant_at(id)).flatten() {
            self.note_walked(id, position);
        }
    }

    /// Where areas find an entity, if it is of a kind that they report.
    fn occupant_at(&self, id: Id) -> Option<(u32, DVec3)> {
        if let Some(player) = self.characters.get(id) {
            let dimension = player.placement().dimension;
            return player
                .has_body
                .then(|| (dimension, player.position() + SOLE));
        }
        let prop = self.props.get(id)?.entity();
        let (dimension, _) = prop.place.location().filter(|_| prop.is_rigid())?;
        // Its position is on its surface, which sinks into the ground when it lands.
        let middle = prop.collider_centre();
        Some((dimension, prop.place.scripted()?.transform().point(middle)))
    }

    /// Raises the events for all that has moved or changed since the last call.
    pub(crate) fn update_areas(&mut self) {
        let occupancy = &mut self.areas.occupancy;
        if let Some(changed) = occupancy.changed.take() {
            let is_near = |occupant: &Occupant| {
                changed.distance_to(occupant.checked_at) <= occupant.clearance
            };
            let near = occupancy.occupants.iter().filter(|(_, one)| is_near(one));
            occupancy.stale.extend(near.map(|(&id, _)| (id, false)));
        }
        // The first entry for an id is kept, so a teleport wins over a walk.
        let mut stale = std::mem::take(&mut occupancy.stale);
        stale.sort_unstable();
        stale.dedup_by_key(|(id, _)| *id);
        for (id, went_straight) in stale {
            self.update_occupant(id, went_straight);
        }
        if std::mem::take(&mut self.areas.occupancy.have_dimensions_changed) {
            for id in self.areas.with_collision.clone() {
                self.build_walls(id);
            }
        }
    }

    fn update_occupant(&mut self, id: Id, went_straight: bool) {
        let Some((dimension, position)) = self.occupant_at(id) else {
            return self.leave_areas(id);
        };
        let occupancy = &mut self.areas.occupancy;
        let old = occupancy.occupants.remove(&id);
        if old.as_ref().is_none_or(|old| old.dimension != dimension) {
            old.iter()
                .for_each(|old| occupancy.count_out(old.dimension));
            occupancy.count_in(dimension);
        }
        let from = old.as_ref().filter(|_| went_straight);
        let from = from.map_or(position, |old| old.position);
        let was_in = old.map_or_else(Vec::new, |old| old.areas);

        // Find the areas that it is in now, and those that it has passed through on its way.
        let (mut inside, mut passed, mut clearance) = (Vec::new(), Vec::new(), SEARCH_METRES);
        let searched = Bounds::around([position]).grown(SEARCH_METRES);
        self.areas
            .tree
            .near(&searched.union(Bounds::around([from])), |number| {
                let area = self.areas.all.last(number);
                if !area.is_enabled {
                    return;
                }
                let distance = area.signed_distance(position);
                clearance = clearance.min(distance.abs());
                if distance <= 0.0 {
                    inside.push(number);
                } else if distance <= from.distance(position) && !was_in.contains(&number) {
                    let share = area
                        .shape
                        .first_touch(area.local(from), area.local(position));
                    passed.extend(share.map(|share| (share, number)));
                }
            });
        inside.sort_unstable();
        passed.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        for &number in &was_in {
            let area = self.areas.all.last(number);
            let is_same = area.occupants.get(&id) == Some(&area.is_in(dimension));
            if !is_same || inside.binary_search(&number).is_err() {
                self.exit_area(number, id);
            }
        }
        for (_, number) in passed {
            self.enter_area(number, id, dimension);
            self.exit_area(number, id);
        }
        for &number in &inside {
            self.enter_area(number, id, dimension);
        }
        let occupant = Occupant {
            position,
            dimension,
            checked_at: position,
            clearance,
            areas: inside,
        };
        self.areas.occupancy.occupants.insert(id, occupant);
    }

    /// Takes an entity out of every area, before it leaves the world.
    pub(in crate::world) fn leave_areas(&mut self, id: Id) {
        if let Some(occupant) = self.areas.occupancy.occupants.remove(&id) {
            self.areas.occupancy.count_out(occupant.dimension);
            for number in occupant.areas {
                self.exit_area(number, id);
            }
        }
    }

    /// Takes everything out of an area, before the area leaves the world.
    pub(super) fn empty_area(&mut self, number: Id) {
        let area = self.areas.all.get(number);
        let inside = area.iter().flat_map(|area| area.occupants.keys().copied());
        for id in inside.collect::<Vec<_>>() {
            if let Some(occupant) = self.areas.occupancy.occupants.get_mut(&id) {
                occupant.areas.retain(|&other| other != number);
            }
            self.exit_area(number, id);
        }
    }

    fn enter_area(&mut self, number: Id, id: Id, dimension: u32) {
        let area = self.areas.all.get_mut(number).expect("it is in the tree");
        let matches = area.is_in(dimension);
        if area.occupants.insert(id, matches).is_none() {
            self.raise_about_area("areaEnter", number, id, matches);
        }
    }

    fn exit_area(&mut self, number: Id, id: Id) {
        let area = self.areas.all.get_mut(number);
        if let Some(matches) = area.and_then(|area| area.occupants.remove(&id)) {
            self.raise_about_area("areaExit", number, id, matches);
        }
    }

    fn raise_about_area(&mut self, name: &'static str, number: Id, id: Id, matches: bool) {
        let area = self.areas.all.value(number);
        self.raise(name, vec![area, self.entity_value(id), matches.into()]);
    }
}
