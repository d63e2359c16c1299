//! Who sees what: their own dimension, as far as the view distance.

use whipcord_protocol::Id;

use super::grid::{Grid, Place};
use super::mirror::Mirror;
use super::view::View;

/// What is in view stays until it is this much further, so that nothing flickers at the edge.
const STAY_METRES: f64 = 25.0;
/// A player who is moving has their props chosen anew after this far.
const LOOK_AGAIN_METRES: f64 = 2.0;

/// One client's point of view.
pub(super) struct Sight<'a> {
    pub(super) mirror: &'a Mirror,
    pub(super) from: Place,
    pub(super) distance: f64,
}

impl Sight<'_> {
    fn reaches(&self, (dimension, position): Place, is_in_view: bool) -> bool {
        let distance = self.distance + if is_in_view { STAY_METRES } else { 0.0 };
        dimension == self.from.0 && position.distance_squared(self.from.1) <= distance * distance
    }

    pub(super) fn review_prop(&self, view: &mut View, id: Id, changed: bool) {
        let prop = self.mirror.props.get(&id).map(|prop| &prop.state).filter(|prop| prop.visible);
        let shown = prop.is_some_and(|prop| match prop.attachment {
            Some(attachment) => view.players.contains(&attachment.holder),
            None => self.reaches((prop.dimension, prop.position), view.props.contains(&id)),
        });
        view.show_prop(id, shown, changed);
    }

    /// Brings the players in view up to date, with what is attached to them.
    pub(super) fn review_players(&self, view: &mut View, crowd: &Grid) {
        let place = |id: &Id| self.mirror.players.get(id).map(|player| player.place());
        let mut changed: Vec<Id> =
            view.players.extract_if(|id| !place(id).is_some_and(|place| self.reaches(place, true))).collect();
        let near = crowd.near(self.from).filter(|id| place(id).is_some_and(|place| self.reaches(place, false)));
        changed.extend(near.filter(|&id| view.players.insert(id)));
        changed.sort_unstable();
        for id in changed {
            view.mark_player(id, None);
            self.mirror.attached.get(&id).into_iter().flatten().for_each(|&prop| self.review_prop(view, prop, false));
        }
    }

    /// Brings the props in view up to date, if the client has gone far enough or has stopped somewhere new.
    pub(super) fn review_props(&self, view: &mut View, is_moving: bool) {
        let enough = if is_moving { LOOK_AGAIN_METRES } else { 0.0 };
        if view
            .looked_from
            .is_some_and(|(dimension, position)| dimension == self.from.0 && position.distance(self.from.1) <= enough)
        {
            return;
        }
        view.looked_from = Some(self.from);
        let mut candidates: Vec<Id> =
            view.props.iter().copied().chain(self.mirror.free_props.near(self.from)).collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates.into_iter().for_each(|id| self.review_prop(view, id, false));
    }
}
