//! Builds solids for characters to walk among.

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, dvec3};
use whipcord_entities::{
    Collider, DEFAULT_DIMENSION, Entity, Id, Place, Primitive, PropPhysics, ScriptedPlace, Walls,
};
use whipcord_motion::{Glide, Leg};
use whipcord_physics::Solids;
use whipcord_physics::character::{Character, Surroundings, Tether};

pub struct Yard {
    pub solids: Solids,
    pub tethers: Vec<Tether>,
    pub now: f64,
    /// Whether boxes and ramps are made of triangles.
    pub is_mesh: bool,
    last_id: Id,
}

impl Yard {
    pub fn new(is_mesh: bool) -> Self {
        Self {
            solids: Solids::new(true),
            tethers: Vec::new(),
            now: 0.0,
            is_mesh,
            last_id: 0,
        }
    }

    pub fn both() -> [Self; 2] {
        [false, true].map(Self::new)
    }

    pub fn entity(&self, shape: Primitive, at: DVec3, size: DVec3, degrees: f64) -> Entity {
        let mut entity = Entity::default();
        entity.place = Place::Scripted(ScriptedPlace::new(
            at,
            DQuat::from_rotation_z(degrees.to_radians()),
        ));
        let collider = if self.is_mesh && matches!(shape, Primitive::Box | Primitive::Ramp) {
            let corner = |index: u32| {
                let [x, y, z] = [1, 2, 4].map(|bit| f64::from(index & bit != 0));
                let z = if shape == Primitive::Ramp { z * y } else { z };
                dvec3(x - 0.5, y - 0.5, z) * size
            };
            let faces = [
                [0, 1, 3, 2],
                [4, 5, 7, 6],
                [0, 1, 5, 4],
                [2, 3, 7, 6],
                [0, 2, 6, 4],
                [1, 3, 7, 5],
            ];
            Collider::Walls(Walls {
                vertices: (0..8).map(corner).collect(),
                triangles: faces
                    .into_iter()
                    .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
                    .collect(),
            })
        } else {
            Collider::Primitive(shape, size)
        };
        entity.body.collider = Some(Arc::new(collider));
        entity
    }

    pub fn put(&mut self, entity: &Entity) -> Id {
        self.last_id += 1;
        self.solids.update(self.last_id, Some(entity), self.now);
        self.last_id
    }

    pub fn add(&mut self, shape: Primitive, at: DVec3, size: DVec3, degrees: f64) -> Id {
        self.put(&self.entity(shape, at, size, degrees))
    }

    pub fn block(&mut self, at: DVec3, size: DVec3) -> Id {
        self.add(Primitive::Box, at, size, 0.0)
    }

    pub fn rigid(&mut self, at: DVec3, size: DVec3) -> Id {
        let mut entity = self.entity(Primitive::Box, at, size, 0.0);
        entity.body.physics = PropPhysics::Rigid;
        self.put(&entity)
    }

    /// A box that goes to `to` and turns by `degrees` in 4 s, from now.
    pub fn glider(&mut self, at: DVec3, size: DVec3, to: DVec3, degrees: f64) -> Id {
        let mut entity = self.entity(Primitive::Box, to, size, degrees);
        let place = entity.place.scripted_mut().unwrap();
        let legs = vec![Leg {
            seconds: 4.0,
            position: to,
            rotation: place.rotation,
            arc: 0.0,
        }];
        let rotation = DQuat::IDENTITY;
        place.glide = Some(Box::new(Glide {
            start: self.now,
            position: at,
            rotation,
            smooth: false,
            legs,
        }));
        self.put(&entity)
    }

    pub fn step(
        &mut self,
        character: &mut Character,
        walk: DVec2,
        seconds: f64,
        visit: impl FnMut(DVec3),
    ) {
        self.now += seconds;
        self.solids.advance(self.now);
        let mut world = Surroundings::new(&self.solids, DEFAULT_DIMENSION);
        world.tethers = &self.tethers;
        character.step(&world, walk, seconds, visit);
    }

    /// Walks at 60 steps a second, and returns the position after each.
    pub fn walk(&mut self, character: &mut Character, walk: DVec2, seconds: f64) -> Vec<DVec3> {
        let step = |_| {
            self.step(character, walk, 1.0 / 60.0, |_| {});
            character.position()
        };
        (0..(seconds * 60.0).round() as u32).map(step).collect()
    }

    /// A character that has found its footing.
    pub fn stand(&mut self, at: DVec3) -> Character {
        let mut character = Character::new(at);
        self.walk(&mut character, DVec2::ZERO, 0.05);
        character
    }
}

#[track_caller]
pub fn assert_close(got: DVec3, wanted: DVec3, tolerance: f64) {
    assert!(
        got.distance(wanted) <= tolerance,
        "{got} is not within {tolerance} of {wanted}"
    );
}
