//! Who may see a prop or a player.

use std::collections::BTreeSet;

use whipcord_entities::Id;
use whipcord_scripting_values::Result;

use super::own_fields::{self, OrOwn};
use super::params::{PlayerIds, Unchanged};
use super::players::Player;
use super::table::{Call, List, Nullable, api};

pub(super) struct PropCalls;

#[api]
impl PropCalls {
    /// Sends it only to these players' clients. `null` shows it to everyone again.
    #[method]
    fn show_only_to(call: &Call, players: Nullable<PlayerIds>) -> bool {
        show_only_to(call, players)
    }

    /// Keeps it from these players' clients, whatever `showOnlyTo` says. Each call replaces the
    /// list.
    #[method]
    fn hide_from(call: &Call, players: Nullable<PlayerIds>) -> bool {
        let players = players
            .0
            .map_or_else(BTreeSet::new, |ids| BTreeSet::from_iter(ids.0));
        call.world_mut()
            .change_audience(call.id(), call.run.id, |audience| audience.except = players)
    }

    /// Those of `showOnlyTo`'s players who are still here, or `null` if it is shown to everyone.
    #[getter]
    fn visible_to(call: &Call) -> OrOwn<Option<List<Player>>> {
        own_fields::get(call, "visibleTo", || {
            let prop = call.prop();
            Some(present(call, prop.record.audience()?.only.as_ref()?))
        })
    }

    #[setter]
    fn assign_visible_to(call: &Call, value: Unchanged) -> Result<()> {
        own_fields::assign(call, "visibleTo", value)
    }

    /// Those of `hideFrom`'s players who are still here.
    #[getter]
    fn hidden_from(call: &Call) -> OrOwn<List<Player>> {
        own_fields::get(call, "hiddenFrom", || {
            let prop = call.prop();
            present(
                call,
                prop.record
                    .audience()
                    .iter()
                    .flat_map(|audience| &audience.except),
            )
        })
    }

    #[setter]
    fn assign_hidden_from(call: &Call, value: Unchanged) -> Result<()> {
        own_fields::assign(call, "hiddenFrom", value)
    }
}

pub(super) struct PlayerCalls;

#[api]
impl PlayerCalls {
    /// Shows them, and what they carry, only to these players and themselves. That lasts until
    /// `null` is passed or this resource stops.
    #[method]
    fn show_only_to(call: &Call, players: Nullable<PlayerIds>) -> bool {
        show_only_to(call, players)
    }
}

pub(super) fn show_only_to(call: &Call, players: Nullable<PlayerIds>) -> bool {
    let players = players.0.map(|ids| BTreeSet::from_iter(ids.0));
    call.world_mut()
        .change_audience(call.id(), call.run.id, |audience| audience.only = players)
}

fn present<'a>(call: &Call, ids: impl IntoIterator<Item = &'a Id>) -> List<Player> {
    let players = &call.world().characters;
    let ids = ids
        .into_iter()
        .filter(|&&id| players.get(id).is_some_and(|player| player.npc.is_none()));
    ids.map(|&id| Player(players.value(id))).collect()
}
