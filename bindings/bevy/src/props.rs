//! Props, with their built-in shapes and cloth.

use bevy::prelude::*;
use whipcord_client_sync::entities::Id;
use whipcord_client_sync::motion::rig::ModelPose;
use whipcord_client_sync::{ClothView, PropView};

use crate::axes::{self, TO_BEVY};
use crate::meshes;
use crate::models::{self, Shown};
use crate::replication::set;

const UNPAINTED: u32 = 0xb9ab94;

/// A prop.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prop {
    /// The id that scripts know it by.
    pub id: Id,
    /// If this is neither streamed nor a built-in shape, nothing is drawn, and the game may add a model of its own.
    pub model: String,
}

fn paint(world: &mut World, entity: Entity, view: &PropView) {
    let painted = view
        .entity
        .appearance()
        .material
        .as_ref()
        .and_then(|material| material.color);
    let material = meshes::material(
        world,
        painted.or(view.entity.look.color).unwrap_or(UNPAINTED),
    );
    set(world, entity, material);
}

pub(crate) fn show(
    world: &mut World,
    entity: Entity,
    view: &PropView,
    pose: Option<&ModelPose>,
    is_cloth: bool,
) {
    let scale = view.entity.look.scale;
    set(
        world,
        entity,
        axes::transform(view.position, view.rotation).with_scale(axes::to_bevy(scale).abs()),
    );
    set(
        world,
        entity,
        if is_cloth {
            Visibility::Hidden
        } else {
            Visibility::Inherited
        },
    );
    // A prop's model never changes.
    if world.get::<Prop>(entity).is_none() {
        let shape = meshes::shape(world, view.model());
        let mut entity = world.entity_mut(entity);
        entity.insert(Prop {
            id: view.id,
            model: view.model().into(),
        });
        if let Some(shape) = shape {
            entity.insert(shape);
        }
    }
    if world.get::<Mesh3d>(entity).is_some() {
        return paint(world, entity, view);
    }
    let shown = Shown {
        slot: "",
        name: view.model(),
        frame: Transform::from_rotation(TO_BEVY),
        pose,
        inherited_scale: Vec3::from_array(scale.as_vec3().to_array()),
        hidden: &view.entity.appearance().hidden_parts,
    };
    models::show(world, entity, [shown].into_iter());
}

pub(crate) fn show_cloth(world: &mut World, entity: Entity, view: &PropView, cloth: &ClothView) {
    if !cloth.is_asleep() || world.get::<Mesh3d>(entity).is_none() {
        let points = cloth
            .points()
            .iter()
            .map(|point| axes::to_bevy(*point))
            .collect();
        meshes::reshape(world, entity, points, cloth.mesh().triangles().concat());
    }
    paint(world, entity, view);
}
