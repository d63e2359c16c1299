//! Players and NPCs.

use bevy::prelude::*;
use whipcord_client_sync::entities::Id;
use whipcord_client_sync::motion::Skeleton;
use whipcord_client_sync::{PlayerView, Scene};

use crate::axes::{self, TO_BEVY};
use crate::meshes;
use crate::models::{self, Shown};
use crate::replication::{set, within};

const BODY_COLOR: u32 = 0x6f8fb4;

/// A player or an NPC. Its transform is on the floor between its feet.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// For the client library's `Scene::character`, which has its nickname, health and state.
    pub id: Id,
    /// Whether scripts move it.
    pub is_npc: bool,
}

/// Marks the [`Character`] of the client's own player.
#[derive(Component, Clone, Copy, Debug)]
pub struct OwnPlayer;

/// A [`Character`]'s joints in the skeleton's order. Each is its child, and has a `Name`.
#[derive(Component, Clone, Debug, Default, Deref)]
pub struct Joints(Vec<Entity>);

/// The capsules that stand for a character without a model, in the order of the skeleton's limbs.
#[derive(Component, Default)]
struct BuiltInBody(Vec<Entity>);

pub(crate) fn show(world: &mut World, entity: Entity, view: &PlayerView, scene: &Scene) {
    let (skeleton, heading) = (scene.skeleton(), view.stance.heading.to_radians() as f32);
    let root = Transform::from_translation(axes::to_bevy(view.stance.position))
        .with_rotation(Quat::from_rotation_y(heading));
    set(world, entity, root);
    set(
        world,
        entity,
        if view.entity.look.visible {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        },
    );
    set(
        world,
        entity,
        Character {
            id: view.id,
            is_npc: view.is_npc,
        },
    );
    if world.get::<Joints>(entity).is_none() {
        let joints = skeleton.joints().iter().map(|joint| {
            (
                Name::new(joint.name.clone()),
                Transform::IDENTITY,
                Visibility::default(),
                ChildOf(entity),
            )
        });
        let joints = Joints(joints.map(|joint| world.spawn(joint).id()).collect());
        world.entity_mut(entity).insert(joints);
        if view.id == scene.own_id() {
            world.entity_mut(entity).insert(OwnPlayer);
        }
    }
    for (index, joint) in view.body.joints.iter().enumerate() {
        if let Some(&child) = world
            .get::<Joints>(entity)
            .and_then(|joints| joints.get(index))
        {
            set(
                world,
                child,
                within(root, axes::transform(joint.position, joint.rotation)),
            );
        }
    }
    show_built_in_body(world, entity, root, view, skeleton);

    let appearance = view.entity.appearance();
    let own = appearance
        .model
        .iter()
        .map(|own| ("", &own.name, &view.model, &appearance.hidden_parts[..]));
    let worn = appearance
        .worn
        .iter()
        .zip(&view.worn)
        .map(|(worn, pose)| (&worn.slot[..], &worn.model, pose, &[][..]));
    let shown = own.chain(worn).map(|(slot, name, pose, hidden)| Shown {
        slot,
        name,
        frame: within(
            root,
            axes::transform(pose.frame.position, pose.frame.rotation),
        ) * Transform::from_rotation(TO_BEVY),
        pose: Some(pose),
        inherited_scale: Vec3::ONE,
        hidden,
    });
    models::show(world, entity, shown);
}

fn show_built_in_body(
    world: &mut World,
    entity: Entity,
    root: Transform,
    view: &PlayerView,
    skeleton: &Skeleton,
) {
    let mut limbs = world
        .get_mut::<BuiltInBody>(entity)
        .map(|mut body| std::mem::take(&mut body.0))
        .unwrap_or_default();
    if view.entity.appearance().model.is_some() {
        limbs.drain(..).for_each(|limb| _ = world.try_despawn(limb));
    } else {
        for (index, capsule) in view.body.capsules(skeleton).enumerate() {
            let (from, to) = (axes::to_bevy(capsule.from), axes::to_bevy(capsule.to));
            if index == limbs.len() {
                let mesh = world
                    .add_asset::<Mesh>(Capsule3d::new(capsule.radius as f32, from.distance(to)));
                let material = meshes::material(world, BODY_COLOR);
                limbs.push(world.spawn((Mesh3d(mesh), material, ChildOf(entity))).id());
            }
            let along = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
            set(
                world,
                limbs[index],
                within(
                    root,
                    Transform::from_translation(from.midpoint(to)).with_rotation(along),
                ),
            );
        }
    }
    world.entity_mut(entity).insert(BuiltInBody(limbs));
}
