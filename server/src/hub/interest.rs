//! Who sees what: their own dimension, as far as the view distance.

use whipcord_protocol::{Id, Told};

use super::grid::Place;
use super::mirror::Slot;
use super::snapshot::{Mover, Snapshot};
use super::view::View;

/// What is in view stays until it is this much further, so that nothing flickers at the edge.
pub(super) const STAY_METRES: f64 = 25.0;
/// A player who is moving has their props chosen anew after this far.
const LOOK_AGAIN_METRES: f64 = 4.0;

/// Another player in a client's view, or its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    id: Id,
    pub(super) slot: Slot,
    /// The number of the last send that gave the client their movement.
    pub(super) sent_in: u64,
    pub(super) told: Told,
}

/// What one client can see.
#[derive(Debug, Default)]
pub(super) struct Interest {
    /// In the order of their slots, which packs best.
    pub(super) sightings: Vec<Sighting>,
    /// By slot.
    is_sighted: Vec<bool>,
    /// Where the props in view were last chosen from.
    looked_from: Option<Place>,
}

fn is_within(from: Place, (dimension, position): Place, distance: f64) -> bool {
    dimension == from.0 && position.distance_squared(from.1) <= distance * distance
}

/// One client's turn in a send.
pub(super) struct Review<'a> {
    pub(super) world: &'a Snapshot<'a>,
    pub(super) own: &'a Mover,
    pub(super) interest: &'a mut Interest,
    pub(super) view: &'a mut View,
}

impl Review<'_> {
    /// Brings the players in view up to date, with what is attached to them. Those who walk into view are found only
    /// when it is this client's turn to search.
    pub(super) fn players(&mut self, searches: bool) {
        let (world, from, interest, mut crossed) =
            (self.world, self.own.place, &mut *self.interest, Vec::new());
        interest.is_sighted.resize(world.movers.len(), false);
        interest.sightings.retain(|sighting| {
            let mover = &world.movers[sighting.slot as usize];
            let stays = mover.id == sighting.id
                && is_within(from, mover.place, world.view_distance + STAY_METRES);
            if !stays {
                interest.is_sighted[sighting.slot as usize] = false;
                crossed.push((sighting.id, false));
            } else if mover.has_changed {
                self.view
                    .mark_player(mover.id, Some(&world.mirror.players[&mover.id].changed));
            }
            stays
        });
        let known = interest.sightings.len();
        let mut sight = |slot: Slot, position| {
            if !interest.is_sighted[slot as usize]
                && is_within(from, (from.0, position), world.view_distance)
            {
                let id = world.movers[slot as usize].id;
                interest.is_sighted[slot as usize] = true;
                interest.sightings.push(Sighting {
                    id,
                    slot,
                    sent_in: world.number,
                    told: Told::default(),
                });
                crossed.push((id, true));
            }
        };
        match (self.own.has_loaded, searches || self.own.has_jumped) {
            (false, _) => sight(world.mirror.players[&self.own.id].slot(), from.1),
            (true, true) => world.crowd.near(from, sight),
            (true, false) => world.jumpers.near(from, sight),
        }
        if interest.sightings.len() > known {
            interest.sightings.sort_by_key(|sighting| sighting.slot);
        }
        for (id, is_seen) in crossed {
            self.view.show_player(id, is_seen);
            world
                .mirror
                .attached
                .get(&id)
                .into_iter()
                .flatten()
                .for_each(|&prop| self.prop(prop, from, false));
        }
        if self.own.has_changed_privately {
            self.view.mark_player(
                self.own.id,
                Some(&world.mirror.players[&self.own.id].changed_privately),
            );
        }
    }

    /// Brings the props in view up to date: those that have changed, and those that the client has moved toward or from.
    pub(super) fn props(&mut self) {
        let (world, to, from) = (self.world, self.own.place, self.interest.looked_from);
        world
            .changed_attached
            .iter()
            .for_each(|&id| self.prop(id, to, true));
        if let Some(from) = from {
            world
                .changed_props
                .near(from, |id, _| self.prop(id, from, true));
        }
        let enough = if self.own.moved_for > 0 && !self.own.has_jumped {
            LOOK_AGAIN_METRES
        } else {
            0.0
        };
        if !self.own.has_loaded || from.is_some_and(|from| is_within(from, to, enough)) {
            return;
        }
        self.interest.looked_from = Some(to);
        // Only a prop that has come near or gone far can differ, and finding those is plain arithmetic.
        let (near, far) = (world.view_distance, world.view_distance + STAY_METRES);
        let is_step = from.is_some_and(|from| is_within(from, to, STAY_METRES));
        let (props, mut come_near) = (&world.mirror.free_props, Vec::new());
        if let Some(from) = from {
            props.near(from, |id, position| {
                let place = (from.0, position);
                if !is_within(to, place, far) {
                    if is_within(from, place, far) {
                        self.view.show_prop(id, false, false);
                    }
                } else if is_within(to, place, near) && !is_within(from, place, near) {
                    come_near.push(id);
                }
            });
        }
        // After a short step, whatever is near now was within reach of the search above.
        if !is_step {
            props.near(to, |id, position| {
                come_near.extend(is_within(to, (to.0, position), near).then_some(id))
            });
        }
        come_near
            .into_iter()
            .for_each(|id| self.prop(id, to, false));
    }

    fn prop(&mut self, id: Id, from: Place, has_changed: bool) {
        let prop = self
            .world
            .mirror
            .props
            .get(&id)
            .filter(|prop| prop.state.visible && prop.audience.includes(self.own.id));
        let is_seen = prop
            .map(|prop| &prop.state)
            .is_some_and(|prop| match prop.attachment {
                Some(attachment) => self.view.players.contains(&attachment.holder),
                None => {
                    let place = (prop.dimension, prop.position);
                    is_within(from, place, self.world.view_distance)
                        || is_within(from, place, self.world.view_distance + STAY_METRES)
                            && self.view.props.contains(&id)
                }
            });
        self.view.show_prop(id, is_seen, has_changed);
    }
}
