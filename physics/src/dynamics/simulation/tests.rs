use std::sync::Arc;

use glam::{DQuat, DVec3, dvec3};
use whipcord_entities::{Collider, Entity, MeshFile, Place, Primitive, PropPhysics, ScriptedPlace};
use whipcord_motion::Bounds;

use super::*;
use crate::Mesh;
use crate::dynamics::{Material, RigidBody};

struct Scene {
    solids: Solids,
    bodies: Bodies,
    simulation: Simulation,
}

impl Scene {
    fn new() -> Self {
        Self {
            solids: Solids::new(true),
            bodies: Bodies::default(),
            simulation: Simulation::default(),
        }
    }

    fn add(&mut self, id: Id, physics: PropPhysics, collider: Collider, position: DVec3) {
        let mut entity = Entity::default();
        entity.place = Place::Scripted(ScriptedPlace::new(position, DQuat::IDENTITY));
        (entity.body.physics, entity.body.collider) = (physics, Some(Arc::new(collider)));
        self.solids.update(id, Some(&entity), 0.0);
        (self.bodies).update(id, self.solids.get(id), Material::default());
    }

    fn run(&mut self, seconds: u32) {
        for _ in 0..seconds * 60 {
            self.simulation.take_changes(&mut self.bodies, &self.solids);
            let now = self.simulation.time() + 1.0 / STEP_RATE;
            (self.simulation).advance(&mut self.bodies, &mut self.solids, now);
        }
    }

    fn position(&self, id: Id) -> DVec3 {
        self.bodies.get(id).unwrap().transform().position
    }
}

fn cube() -> Collider {
    Collider::Primitive(Primitive::Box, DVec3::ONE)
}

fn file_of(vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> (MeshFile, Arc<Mesh>) {
    let file = MeshFile {
        part: Default::default(),
        resource: "yard".into(),
        path: "stream/model.glb".into(),
        version: 1,
        bounds: Bounds::around(vertices.iter().copied()),
    };
    (
        file,
        Mesh::for_dynamics(vertices, triangles).unwrap().into(),
    )
}

/// A square of 20 m, 3 m above the floor.
fn deck() -> (MeshFile, Arc<Mesh>) {
    let corners = [(-10.0, -10.0), (10.0, -10.0), (10.0, 10.0), (-10.0, 10.0)];
    let vertices = corners.map(|(x, y)| dvec3(x, y, 3.0));
    file_of(vertices.into(), vec![[0, 1, 2], [0, 2, 3]])
}

#[test]
fn a_body_waits_above_a_loading_mesh_and_then_lands_on_it_or_on_the_floor() {
    for (is_readable, height) in [(true, 3.0), (false, 0.0)] {
        let (mut scene, (file, mesh)) = (Scene::new(), deck());
        scene.add(
            1,
            PropPhysics::Static,
            Collider::Mesh(file.clone()),
            DVec3::ZERO,
        );
        scene.add(2, PropPhysics::Rigid, cube(), DVec3::Z * 20.0);
        scene.add(3, PropPhysics::Rigid, cube(), dvec3(50.0, 0.0, 5.0));
        scene.add(4, PropPhysics::Rigid, cube(), dvec3(-19.0, 5.0, 9.0));
        let throw = |body: &mut RigidBody| body.set_velocity(DVec3::X * 8.0, DVec3::ZERO);
        scene.bodies.get_mut(4).map(throw);
        scene.run(3);
        assert_eq!(scene.position(2), DVec3::Z * 20.0);
        assert!(scene.position(3).z < 0.01, "nothing is under this one");
        assert!(scene.position(4).z > 7.0 && scene.position(4).x > -15.0);
        assert_eq!(scene.simulation.wake_at(), None);

        scene.solids.supply(&file, is_readable.then_some(mesh));
        scene.run(6);
        for id in [2, 4] {
            assert!((scene.position(id).z - height).abs() < 1.01);
        }
        assert!((scene.position(2).z - height).abs() < 0.005);
    }
}

#[test]
fn a_fast_body_stops_at_a_mesh_from_either_side() {
    for (height, speed) in [(9.0, -200.0), (0.1, 200.0)] {
        let (mut scene, (file, mesh)) = (Scene::new(), deck());
        scene.solids.supply(&file, Some(mesh));
        scene.add(1, PropPhysics::Static, Collider::Mesh(file), DVec3::ZERO);
        scene.add(2, PropPhysics::Rigid, cube(), dvec3(4.0, 0.0, height));
        let throw = |body: &mut RigidBody| body.set_velocity(DVec3::Z * speed, DVec3::ZERO);
        scene.bodies.get_mut(2).map(throw);
        scene.run(1);
        assert_eq!(scene.position(2).z > 2.5, height > 3.0, "from {height} m");
    }
}

#[test]
fn a_rigid_mesh_waits_for_its_hull_and_takes_its_mass_from_it() {
    let corners = vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z];
    let (file, mesh) = file_of(corners, vec![[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]);
    let mut scene = Scene::new();
    scene.add(
        1,
        PropPhysics::Rigid,
        Collider::Mesh(file.clone()),
        DVec3::Z,
    );
    scene.run(1);
    assert_eq!(scene.position(1), DVec3::Z);

    scene.solids.supply(&file, Some(mesh));
    scene.run(3);
    // That corner is a sixth of a cubic metre.
    let body = scene.bodies.get(1).unwrap();
    assert!((body.mass() - 100.0).abs() < 1e-6 && body.is_sleeping());
    assert!(scene.position(1).z.abs() < 0.005);
}
