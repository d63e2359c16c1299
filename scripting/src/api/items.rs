//! What lights, markers, effects and interactions share: where they are, and who sees them.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};
use whipcord_entities::presentation::{CueKind, Item, Spot};
use whipcord_entities::{Attachment, Place, ScriptedPlace, ranges};
use whipcord_scripting_boundary::Audience;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::orders::Subject;
use super::params::{Dimension, NPC, PLAYER, PROP, PlayerIds, VECTOR3, entity_id};
use super::props_on_props::offset;
use super::queries::usual_dimension;
use super::table::{Call, Nullable, Param, api};
use crate::world::Whereabouts;

pub(super) struct ItemCalls;

#[api]
impl ItemCalls {
    /// A whole number that is never used again.
    #[getter]
    fn id(call: &Call) -> u64 {
        call.id()
    }

    /// Where it is in the world. Assign a character or a prop to make it follow that.
    #[getter]
    fn position(call: &Call) -> DVec3 {
        call.world().item_location(call.id()).unwrap_or_default().1
    }

    #[setter]
    fn assign_position(call: &Call, position: Subject) -> bool {
        let world = &mut *call.world_mut();
        let old = world
            .record(call.id())
            .and_then(|record| record.entity.place.scripted());
        let offset = old
            .filter(|old| old.attachment.is_some())
            .map(|old| old.position);
        let dimension = world.item_location(call.id()).unwrap_or_default().0;
        world.move_item(
            call.id(),
            place_at(
                position.0,
                dimension,
                offset.filter(|_| matches!(position.0, Whereabouts::Entity(_))),
            ),
        )
    }

    /// Takes it out of the world, and returns whether it was there.
    #[method]
    fn destroy(call: &Call) -> bool {
        call.world_mut().destroy(call.id())
    }

    /// The same as `destroy`.
    #[method]
    fn remove(call: &Call) -> bool {
        Self::destroy(call)
    }
}

pub(super) struct AudienceCalls;

#[api]
impl AudienceCalls {
    /// Shows it only to these players. `null` shows it to everyone again.
    #[method]
    fn show_only_to(call: &Call, players: Nullable<PlayerIds>) -> bool {
        super::audiences::show_only_to(call, players)
    }
}

fn place_at(at: Whereabouts, dimension: u32, offset: Option<DVec3>) -> Place {
    let mut place = ScriptedPlace::new(offset.unwrap_or_default(), DQuat::IDENTITY);
    place.dimension = dimension;
    match at {
        Whereabouts::Point(point) => {
            place.position = (point + place.position).clamp(
                DVec3::splat(ranges::COORDINATE.min),
                DVec3::splat(ranges::COORDINATE.max),
            )
        }
        Whereabouts::Entity(holder) => place.attachment = Some(Attachment { holder, joint: 0 }),
    }
    Place::Scripted(place)
}

/// Where something is shown or played, and for whom.
pub(super) struct Staging {
    pub(super) at: Whereabouts,
    pub(super) offset: Option<Offset>,
    pub(super) dimension: Option<Dimension>,
    pub(super) players: Option<PlayerIds>,
}

pub(super) fn audience_of(players: Option<PlayerIds>) -> Audience {
    Audience {
        only: players.map(|ids| BTreeSet::from_iter(ids.0)),
        ..Audience::default()
    }
}

impl Staging {
    fn dimension(&self, call: &Call) -> u32 {
        let first = self.players.as_ref().and_then(|ids| ids.0.first().copied());
        self.dimension
            .as_ref()
            .map_or_else(|| usual_dimension(call, first), |given| given.0)
    }

    /// Adds a lasting item, and returns its handle.
    pub(super) fn add(self, call: &Call, item: Item) -> Result<Value> {
        let place = place_at(
            self.at,
            self.dimension(call),
            self.offset.map(|offset| offset.0),
        );
        let world = &mut *call.world_mut();
        if place
            .holder()
            .is_some_and(|holder| world.record(holder).is_none())
        {
            return Err(ScriptError::range_error("the entity has gone"));
        }
        let id = world.add_item(call.run.id, item, place, None)?;
        if self.players.is_some() {
            world
                .items
                .table
                .get_mut(id)
                .expect("it has been added")
                .is_private = true;
            world.change_audience(id, call.run.id, |audience| {
                *audience = audience_of(self.players)
            });
        }
        Ok(world.items.table.value(id))
    }

    /// Gives a cue to those within a distance. It returns `false` if the entity has gone.
    pub(super) fn cue(
        self,
        call: &Call,
        distance: f64,
        kind: impl FnOnce(Spot) -> CueKind,
    ) -> bool {
        let (entity, location) = match self.at {
            Whereabouts::Point(point) => (None, Some((self.dimension(call), point))),
            Whereabouts::Entity(id) => (
                Some(id),
                call.world().record(id).and(call.world().shown_location(id)),
            ),
        };
        let Some((dimension, position)) = location else {
            return false;
        };
        let offset = self.offset.map_or(DVec3::ZERO, |offset| offset.0);
        let position = position + offset;
        let kind = kind(Spot {
            position: position.into(),
            entity,
            offset: offset.into(),
        });
        give_cue(
            call,
            kind,
            &audience_of(self.players),
            Some(((dimension, position), distance)),
        )
    }
}

pub(super) fn give_cue(
    call: &Call,
    kind: CueKind,
    audience: &Audience,
    near: Option<((u32, DVec3), f64)>,
) -> bool {
    let is_given = call.world_mut().cue(call.run.id, kind, audience, near);
    if !is_given {
        call.advise("cues", || {
            format!(
                "{}: this tick has too many sounds, bursts and banners, so the rest are dropped",
                call.label
            )
        });
    }
    is_given
}

/// In metres along the world's axes.
#[derive(Param)]
#[param(read = offset, ty = VECTOR3)]
pub(super) struct Offset(DVec3);

/// A character or a prop.
#[derive(Param)]
#[param(read = source, ty = PLAYER.or(NPC).or(PROP))]
pub(super) struct Source(pub(super) Whereabouts);

fn source(reader: &Reader) -> Result<Whereabouts> {
    entity_id(reader.value())
        .map(Whereabouts::Entity)
        .ok_or_else(|| reader.wrong_type("a Player, an Npc or a Prop"))
}
