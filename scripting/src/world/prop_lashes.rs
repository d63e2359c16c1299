//! Lashes that strike rigid props push them, and raise `propLashHit`.

use glam::DVec3;
use rustc_hash::FxHashMap;
use whipcord_entities::Id;
use whipcord_motion::{Bounds, PropKind};
use whipcord_physics::SolidKind;
use whipcord_physics::dynamics::LashContact;
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::vector_value;

use super::Posed;
use super::World;
use super::lash_path::{REARM_SECONDS, Sample, is_continuous};

/// After a stall, no more than this much of the past is swept.
const MOST_SECONDS: f64 = 0.25;
/// The arm and the handle add no more than this to a lash's reach.
const ARM_METRES: f64 = 3.0;
/// The part of a lash that strikes acts as this mass, in kg.
const STRIKING_MASS: f64 = 0.5;

/// When each attacker's lash last touched each prop.
#[derive(Debug, Default)]
pub(crate) struct LashedProps(FxHashMap<(Id, Id), f64>);

impl World {
    /// Those who are swinging a whip within reach of a body.
    pub(crate) fn lashers(&self) -> Vec<Id> {
        self.characters.ids_where(|player| {
            let (animation, dimension) = (player.animation(), player.placement().dimension);
            let whip = animation.held.filter(|held| held.kind == PropKind::Whip);
            animation.playing().next().is_some()
                && whip.is_some_and(|whip| {
                    self.is_body_near(dimension, player.position(), whip.length + ARM_METRES)
                })
        })
    }

    /// Sweeps the lashes through the bodies, from `since` until now.
    pub(crate) fn lash_props(&mut self, since: f64, lashed: &mut LashedProps) {
        let (now, mut body) = (self.now, Posed::default());
        for attacker in self.lashers() {
            let samples = self.lash_path(attacker, since.max(now - MOST_SECONDS), &mut body);
            for pair in samples.windows(2) {
                if is_continuous(&pair[0], &pair[1]) {
                    self.sweep_props(attacker, &pair[0], &pair[1], lashed);
                }
            }
        }
        lashed.0.retain(|_, touched| now - *touched < REARM_SECONDS);
    }

    fn sweep_props(&mut self, attacker: Id, from: &Sample, to: &Sample, lashed: &mut LashedProps) {
        let dimension = self.characters.last(attacker).placement().dimension;
        let swept = Bounds::around(from.points.iter().chain(&to.points).copied()).grown(to.radius);
        let (solids, mut contacts) = (&self.solid_world.solids, Vec::new());
        solids.near(dimension, &swept, |solid| {
            if solid.kind == SolidKind::Rigid {
                let contact = LashContact::find(solid, &from.points, &to.points, to.radius);
                contacts.extend(contact.map(|contact| (solid.id, contact)));
            }
        });
        contacts.retain(|(_, contact)| {
            // The ray stops short, so that the ground under the contact doesn't count.
            let (hand, near) = (to.points[0], contact.position);
            let is_wall = |solid: &whipcord_physics::Solid| solid.kind == SolidKind::Static;
            let hit = solids.raycast(dimension, hand, near.move_towards(hand, 0.05), is_wall);
            hit.is_none_or(|hit| hit.id.is_none())
        });
        contacts.sort_unstable_by_key(|&(id, _)| id);
        for (id, contact) in contacts {
            let touched = lashed.0.insert((attacker, id), to.time);
            if touched.is_none_or(|touched| to.time - touched >= REARM_SECONDS) {
                let velocity = contact.travel / (to.time - from.time);
                self.strike(attacker, id, contact.position, velocity);
            }
        }
    }

    fn strike(&mut self, attacker: Id, id: Id, position: DVec3, velocity: DVec3) {
        self.change_body(id, |body| {
            // As in a collision without a bounce, so a light prop goes no faster than the lash.
            let mass = STRIKING_MASS * body.mass() / (STRIKING_MASS + body.mass());
            let impulse = (velocity - body.velocity()) * mass;
            body.apply_impulse(impulse, position, DVec3::ZERO);
        });
        let hit = Value::object([
            ("position", vector_value(position)),
            ("speed", velocity.length().into()),
        ]);
        let arguments = vec![self.characters.value(attacker), self.props.value(id), hit];
        self.raise("propLashHit", arguments);
    }
}
