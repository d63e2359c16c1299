//! Ropes, chains and whips, as tubes.

use std::f32::consts::TAU;

use bevy::prelude::*;
use whipcord_client_sync::entities::Id;
use whipcord_client_sync::motion::{Holding, PropKind};
use whipcord_client_sync::{PlayerView, RopeView};

use crate::replication::set;
use crate::{axes, meshes};

const SIDES: u16 = 6;
/// How thick a whip's tip is, beside its handle.
const TAPER: f32 = 0.3;

/// A rope, a chain or a whip. Its entity has a mesh, whose points are in the world.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rope {
    /// Its own id, or that of the character who holds it.
    pub id: Id,
    /// Which of the three it is.
    pub kind: PropKind,
    /// Its diameter in metres.
    pub thickness: f32,
    /// From its start to its tip. A whip's first two points are the ends of its handle.
    pub points: Vec<Vec3>,
}

pub(crate) fn show_held(world: &mut World, entity: Entity, view: &PlayerView, holding: &Holding) {
    let (kind, thickness) = (holding.prop.kind, holding.prop.physics.thickness as f32);
    let handle = (kind == PropKind::Whip).then_some(&holding.hand);
    let points = handle
        .into_iter()
        .chain(&view.lash)
        .map(|point| axes::to_bevy(*point))
        .collect();
    show(
        world,
        entity,
        Rope {
            id: view.id,
            kind,
            thickness,
            points,
        },
    );
}

pub(crate) fn show_tied(world: &mut World, entity: Entity, view: &RopeView) {
    let (kind, thickness) = (view.rope().kind, view.rope().physics.thickness as f32);
    let points = view
        .points
        .iter()
        .map(|point| axes::to_bevy(*point))
        .collect();
    show(
        world,
        entity,
        Rope {
            id: view.id,
            kind,
            thickness,
            points,
        },
    );
}

fn show(world: &mut World, entity: Entity, rope: Rope) {
    if world.get(entity) == Some(&rope) {
        return;
    }
    let (vertices, indices) = tube(&rope);
    meshes::reshape(world, entity, vertices, indices);
    let color = match rope.kind {
        PropKind::Rope => 0xb59a66,
        PropKind::Whip => 0x4a2c18,
        PropKind::Chain => 0x8a8d92,
    };
    let material = meshes::material(world, color);
    set(world, entity, material);
    world.entity_mut(entity).insert(rope);
}

/// A ring of vertices around each point.
fn tube(
    Rope {
        points,
        kind,
        thickness,
        ..
    }: &Rope,
) -> (Vec<Vec3>, Vec<u16>) {
    let (last, mut frame, mut vertices) = (points.len() - 1, Quat::IDENTITY, Vec::new());
    for (index, point) in points.iter().enumerate() {
        // Each ring turns as little as it can from the last, so that the tube doesn't twist.
        let before = frame * Vec3::Z;
        let along =
            (points[(index + 1).min(last)] - points[index.saturating_sub(1)]).normalize_or(before);
        frame = (Quat::from_rotation_arc(before, along) * frame).normalize();
        let taper = if *kind == PropKind::Whip {
            1.0.lerp(TAPER, index as f32 / last as f32)
        } else {
            1.0
        };
        let around = |side| Vec2::from_angle(TAU * f32::from(side) / f32::from(SIDES)).extend(0.0);
        vertices.extend(
            (0..SIDES).map(|side| point + frame * around(side) * (0.5 * thickness * taper)),
        );
    }
    let quad = |corner: u16| {
        let next = corner - corner % SIDES + (corner + 1) % SIDES;
        [
            corner,
            next,
            next + SIDES,
            corner,
            next + SIDES,
            corner + SIDES,
        ]
    };
    (vertices, (0..last as u16 * SIDES).flat_map(quad).collect())
}
