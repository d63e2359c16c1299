//! What the world gives the rigid bodies' simulation, and what it takes from it.

use glam::DVec3;
use whipcord_entities::ranges::LOWEST_Z;
use whipcord_entities::{BodyMove, Id, RopeEnd};
use whipcord_motion::Bounds;
use whipcord_physics::SolidKind;
use whipcord_physics::dynamics::{Progress, Pusher, RigidBody, Tether, TetherEnd};
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::vector_value;

use super::Posed;
use super::World;

/// A character this near to a body takes part in the simulation. The fastest body covers less in a
/// step.
const PUSHING_METRES: f64 = 5.5;

impl World {
    /// Moves the props to where the simulation has their bodies, and raises its events.
    pub(crate) fn follow_bodies(&mut self, progress: Progress) {
        let (time, mut fallen) = (self.rigid.time, Vec::new());
        for &id in &progress.moved {
            if let Some(transform) = self.rigid.bodies.get(id).map(RigidBody::transform)
                && let Some(place) = self.unmarked_place(id)
                && let Some(simulated) = &mut place.simulated
            {
                (place.position, place.rotation) = (transform.position, transform.rotation);
                simulated.time = time;
                fallen.extend((transform.position.z < LOWEST_Z).then_some(id));
                self.note_prop_moved(id);
                self.note_rolled(id);
            }
        }
        for impact in progress.impacts {
            let other = impact.other.map_or(Value::Null, |id| self.entity_value(id));
            let (speed, position) = (impact.speed.into(), vector_value(impact.position));
            let arguments = vec![self.props.value(impact.id), speed, position, other];
            self.raise("propHit", arguments);
        }
        for id in progress.halted {
            self.send_place(id);
        }
        for id in progress.rested {
            self.note_rest(id);
        }
        for id in fallen {
            self.reset_body(id);
            // One that was spawned down there would fall out again in every step.
            if self.props.last(id).spawned.position.z < LOWEST_Z {
                self.put_to_sleep(id);
            }
            self.raise("fellOut", vec![self.props.value(id)]);
        }
    }

    /// A body's pose for the server to pass on, unless it has stopped.
    pub(crate) fn body_move(&self, id: Id) -> Option<BodyMove> {
        let body = self
            .rigid
            .bodies
            .get(id)
            .filter(|body| !body.is_sleeping())?;
        Some(BodyMove {
            id,
            epoch: self.props.get(id)?.epochs as u8,
            transform: body.transform(),
            velocity: body.velocity(),
            angular_velocity: body.angular_velocity(),
        })
    }

    /// Whether a body's box is within this distance of a point, along each axis.
    pub(super) fn is_body_near(&self, dimension: u32, point: DVec3, metres: f64) -> bool {
        let (bounds, mut is_near) = (Bounds::around([point]).grown(metres), false);
        self.solid_world.solids.near(dimension, &bounds, |solid| {
            is_near |= solid.kind == SolidKind::Rigid
        });
        is_near
    }

    /// The characters that are near bodies, by rising id.
    pub(crate) fn pushers(&self) -> Vec<Pusher> {
        let characters = self.characters.iter().filter(|(_, player)| player.has_body);
        characters
            .map(|(id, player)| {
                let placement = player.placement();
                Pusher {
                    id,
                    dimension: placement.dimension,
                    epoch: placement.epoch,
                    position: placement.movement.position,
                    velocity: placement.movement.velocity,
                }
            })
            .filter(|pusher| self.is_body_near(pusher.dimension, pusher.position, PUSHING_METRES))
            .collect()
    }

    /// The tethers that hold bodies, by rising id.
    pub(crate) fn tethers(&mut self) -> Vec<Tether> {
        let holding = self.ropes.table.ids_where(|record| {
            let is_on_body = |id| self.rigid.bodies.get(self.root_of(id)).is_some();
            record.rope().tether && record.rope().entities().any(is_on_body)
        });
        let mut body = Posed::default();
        let tether = |id| {
            let rope = self.rope(id)?;
            let (dimension, length, [from, to]) = (rope.dimension, rope.length, rope.ends);
            let from = self.tether_end(from?, dimension, &mut body)?;
            let to = self.tether_end(to?, dimension, &mut body)?;
            let is_loop =
                matches!((from, to), (TetherEnd::Body(a, _), TetherEnd::Body(b, _)) if a == b);
            (!is_loop).then_some(Tether {
                id,
                dimension,
                length,
                ends: [from, to],
            })
        };
        holding.into_iter().filter_map(tether).collect()
    }

    /// Returns `None` for an end in another dimension.
    fn tether_end(&mut self, end: RopeEnd, dimension: u32, body: &mut Posed) -> Option<TetherEnd> {
        let (mut id, mut joint, mut offset) = match end {
            RopeEnd::Point(point) => return Some(TetherEnd::Point(point)),
            RopeEnd::Entity { id, joint, offset } => (id, joint, offset),
        };
        // Follow the chain of holders, with the offset in each one's frame in turn.
        while let Some(place) = self.record(id)?.entity.place.scripted()
            && let Some(attachment) = place.attachment
        {
            offset = place.shown(self.now).point(offset);
            (id, joint) = (attachment.holder, Some(attachment.joint));
        }
        let place = &self.record(id)?.entity.place;
        if place.location()?.0 != dimension {
            return None;
        }
        if self.rigid.bodies.get(id).is_some() {
            return Some(TetherEnd::Body(id, offset));
        }
        let is_carried = place.streamed().is_some();
        let frame = match (place.streamed(), joint) {
            (Some(placement), None) => placement.movement.stance().frame(),
            (Some(_), Some(joint)) => {
                self.pose(id, self.now, body);
                body.joint(joint)?
            }
            (None, _) => place.scripted()?.shown(self.now),
        };
        let end = if is_carried {
            TetherEnd::Carried
        } else {
            TetherEnd::Point
        };
        Some(end(frame.point(offset)))
    }
}
