//! Damage, death and revival.

use whipcord_entities::{Health, Id, Lock, Part, PartName};
use whipcord_scripting_values::Value;

use super::World;

impl World {
    /// The health of a character that is here and alive.
    pub(crate) fn living_health(&self, id: Id) -> Option<Health> {
        Some(self.characters.get(id)?.record.entity.health()).filter(|health| health.died.is_none())
    }

    pub(crate) fn set_health(&mut self, id: Id, health: Health) -> bool {
        self.change(id, PartName::Health)
            .map(|record| record.entity.apply(Part::Health(health)))
            .is_some()
    }

    /// Takes health from a living character, and kills it if none is left.
    pub(crate) fn hurt(&mut self, id: Id, amount: f64, attacker: Value) -> bool {
        let Some(health) = self.living_health(id).filter(|_| amount > 0.0) else {
            return false;
        };
        let arguments = vec![
            self.characters.value(id),
            attacker.clone(),
            amount.min(health.points).into(),
        ];
        self.raise(self.event_for(id, ["playerDamage", "npcDamage"]), arguments);
        if amount >= health.points {
            self.kill(id, attacker)
        } else {
            self.set_health(
                id,
                Health {
                    points: health.points - amount,
                    ..health
                },
            )
        }
    }

    pub(crate) fn kill(&mut self, id: Id, killer: Value) -> bool {
        let Some(health) = self.living_health(id) else {
            return false;
        };
        self.set_health(
            id,
            Health {
                points: 0.0,
                died: Some(self.now),
                ..health
            },
        );
        self.raise(
            self.event_for(id, ["playerDied", "npcDeath"]),
            vec![self.characters.value(id), killer],
        );
        self.fail_order(id);
        self.stop_playing(id);
        true
    }

    /// Brings a dead character back, with full health unless it is given less.
    pub(crate) fn revive(&mut self, id: Id, points: Option<f64>) -> bool {
        let health = self
            .characters
            .get(id)
            .map(|character| character.record.entity.health());
        let Some(Health { max, .. }) = health.filter(|health| health.died.is_some()) else {
            return false;
        };
        self.set_health(
            id,
            Health {
                points: points.map_or(max, |points| points.min(max)),
                max,
                died: None,
            },
        );
        self.set_lock(id, Lock::Free);
        self.raise(
            self.event_for(id, ["playerRevived", "npcRevive"]),
            vec![self.characters.value(id)],
        );
        true
    }
}
