//! Keeps one Bevy entity for each thing that the client's scene shows.

use std::collections::HashMap;

use bevy::prelude::*;
use whipcord_client_sync::entities::Id;
use whipcord_client_sync::{Event, Scene};

use crate::files::Files;
use crate::{ClientEvent, Connection, characters, props, ropes};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Character,
    Prop,
    Rope,
    Cloth,
}

#[derive(Resource, Default)]
pub(crate) struct Replicas {
    /// Each has the frame in which it was last in view.
    entities: HashMap<(Kind, Id), (Entity, u64)>,
    frame: u64,
}

impl Replicas {
    /// Finds or makes a thing's entity. One that the game has despawned comes back.
    fn entity(&mut self, world: &mut World, kind: Kind, id: Id) -> Entity {
        let known = self.entities.get(&(kind, id)).map(|(entity, _)| *entity);
        let entity = known.filter(|entity| world.get_entity(*entity).is_ok());
        let entity = entity.unwrap_or_else(|| {
            world
                .spawn((Transform::IDENTITY, Visibility::default()))
                .id()
        });
        self.entities.insert((kind, id), (entity, self.frame));
        entity
    }

    /// Shows this scene, and removes all else.
    fn show(&mut self, world: &mut World, scene: Option<&Scene>) {
        self.frame += 1;
        if let Some(scene) = scene {
            self.pose(world, scene);
        }
        for (_, (entity, _)) in self.entities.extract_if(|_, (_, seen)| *seen != self.frame) {
            _ = world.try_despawn(entity);
        }
    }

    fn pose(&mut self, world: &mut World, scene: &Scene) {
        for view in scene.characters() {
            let entity = self.entity(world, Kind::Character, view.id);
            characters::show(world, entity, view, scene);
            if let Some(holding) = view
                .body
                .holding
                .as_ref()
                .filter(|_| !view.lash.is_empty() && view.entity.look.visible)
            {
                let entity = self.entity(world, Kind::Rope, view.id);
                ropes::show_held(world, entity, view, holding);
            }
        }
        for view in scene.props() {
            let entity = self.entity(world, Kind::Prop, view.id);
            let cloth = scene.cloths().iter().find(|cloth| cloth.id == view.id);
            props::show(
                world,
                entity,
                view,
                scene.prop_model(view.id),
                cloth.is_some(),
            );
            if let Some(cloth) = cloth {
                let entity = self.entity(world, Kind::Cloth, view.id);
                props::show_cloth(world, entity, view, cloth);
            }
        }
        for view in scene.ropes() {
            let entity = self.entity(world, Kind::Rope, view.id);
            ropes::show_tied(world, entity, view);
        }
    }
}

pub(crate) fn update(world: &mut World) {
    world.resource_scope(|world, mut replicas: Mut<Replicas>| {
        let updated = world.try_resource_scope(|world, mut connection: Mut<Connection>| {
            let (events, is_new) = connection.update();
            if is_new {
                // An id may now stand for something else.
                replicas.show(world, None);
                world.resource_mut::<Files>().list(None);
            }
            if events
                .iter()
                .any(|event| matches!(event, Event::FilesReady | Event::FilesMissing(_)))
            {
                world.resource_mut::<Files>().list(connection.client());
            }
            replicas.show(world, connection.client().map(|client| client.scene()));
            world.write_message_batch(events.into_iter().map(ClientEvent));
        });
        if updated.is_none() {
            replicas.show(world, None);
        }
    });
}

/// Sets a component only if it differs, so that Bevy does no work for what stands still.
pub(crate) fn set<T: Component + PartialEq>(world: &mut World, entity: Entity, value: T) {
    if let Ok(mut entity) = world.get_entity_mut(entity)
        && entity.get::<T>() != Some(&value)
    {
        entity.insert(value);
    }
}

/// The transform that puts a child at `target` in the world. The parent must have no scale.
pub(crate) fn within(parent: Transform, target: Transform) -> Transform {
    let back = parent.rotation.inverse();
    Transform {
        translation: back * (target.translation - parent.translation),
        rotation: back * target.rotation,
        scale: target.scale,
    }
}
