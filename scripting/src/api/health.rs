//! A character's health.

use std::cell::Cell;

use whipcord_entities::Health;
use whipcord_entities::ranges::{self, Range};
use whipcord_scripting_macros::{Param, api};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use super::params::{NPC, PLAYER, PROP, entity_id};
use super::table::Call;
use crate::handle::Handle;

pub(super) struct CharacterCalls;

#[api]
impl CharacterCalls {
    /// From 0 to `maxHealth`. Assigning it raises no hit and no damage, but 0 kills. It can't be assigned
    /// to the dead.
    #[getter]
    fn health(call: &Call) -> f64 {
        call.player().record.entity.health().points
    }

    #[setter]
    fn assign_health(call: &Call, health: Amount) -> bool {
        if health.0 == 0.0 {
            call.world_mut().kill(call.id(), Value::Null)
        } else {
            change(call, |_| health.0)
        }
    }

    /// It is 100 at first. Lowering it lowers `health` too, if that is more.
    #[getter]
    fn max_health(call: &Call) -> f64 {
        call.player().record.entity.health().max
    }

    #[setter]
    fn assign_max_health(call: &Call, max: MaxHealth) -> bool {
        let health = call.player().record.entity.health();
        call.world_mut().set_health(
            call.id(),
            Health {
                max: max.0,
                points: health.points.min(max.0),
                ..health
            },
        )
    }

    /// The dead lie on the ground, and can neither move nor play animations.
    #[getter]
    fn alive(call: &Call) -> bool {
        call.player().record.entity.health().died.is_none()
    }

    /// Raises `playerHit` or `npcHit` at once, and then takes the health unless a handler has refused. It
    /// returns whether any was taken.
    #[method]
    fn damage(call: &Call, amount: Amount, attacker: Option<Culprit>) -> bool {
        let (attacker, npc) = (
            attacker.map_or(Value::Null, |attacker| attacker.0),
            call.player().npc.as_ref().map(|npc| npc.is_invulnerable),
        );
        if npc == Some(true) || call.world().living_health(call.id()).is_none() {
            return false;
        }
        let hit = Handle::carrying("DamageHit", DamageHit(Cell::new(amount.0)));
        let is_allowed = call.host.ask_listeners(
            if npc.is_some() { "npcHit" } else { "playerHit" },
            &[call.this.clone(), attacker.clone(), hit.clone()],
        );
        let amount = hit
            .host::<Handle>()
            .and_then(Handle::data::<DamageHit>)
            .map_or(0.0, |hit| hit.0.get());
        is_allowed && call.world_mut().hurt(call.id(), amount, attacker)
    }

    /// Gives the living back this much health, or all of it.
    #[method]
    fn heal(call: &Call, amount: Option<Amount>) -> bool {
        change(call, |points| {
            points + amount.map_or(f64::MAX, |amount| amount.0)
        })
    }

    /// Kills them, even if they are invulnerable, and raises no hit.
    #[method]
    fn kill(call: &Call, killer: Option<Culprit>) -> bool {
        call.world_mut()
            .kill(call.id(), killer.map_or(Value::Null, |killer| killer.0))
    }

    /// Brings the dead back where they lie, with this much health or all of it.
    #[method]
    fn revive(call: &Call, health: Option<Life>) -> bool {
        call.world_mut()
            .revive(call.id(), health.map(|health| health.0))
    }
}

fn change(call: &Call, points: impl FnOnce(f64) -> f64) -> bool {
    let mut world = call.world_mut();
    world.living_health(call.id()).is_some_and(|health| {
        world.set_health(
            call.id(),
            Health {
                points: points(health.points).min(health.max),
                ..health
            },
        )
    })
}

pub(super) struct DamageHit(Cell<f64>);

/// A hit that is about to do damage.
#[api(unnamed_class = "DamageHit")]
impl DamageHit {
    /// The health that it will take. A handler may change it.
    #[getter]
    fn damage(this: &DamageHit) -> f64 {
        this.0.get()
    }

    #[setter]
    fn assign_damage(this: &DamageHit, damage: Amount) {
        this.0.set(damage.0);
    }
}

#[derive(Param)]
#[param(number = ranges::DAMAGE)]
struct Amount(f64);

#[derive(Param)]
#[param(number = ranges::MAX_HEALTH)]
pub(super) struct MaxHealth(pub(super) f64);

#[derive(Param)]
#[param(number = Range::new(0.001, ranges::DAMAGE.max))]
struct Life(f64);

#[derive(Param)]
#[param(read = culprit, ty = PLAYER.or(NPC).or(PROP))]
struct Culprit(Value);

fn culprit(reader: &Reader) -> Result<Value> {
    entity_id(reader.value())
        .map(|_| reader.value().clone())
        .ok_or_else(|| reader.wrong_type("a Player, an Npc or a Prop"))
}
