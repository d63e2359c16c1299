//! The meshes and materials that come from no file.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

/// Things that look alike share their assets, so that Bevy draws them together. An asset goes with its last user.
#[derive(Resource, Default)]
struct Shared {
    shapes: HashMap<String, Handle<Mesh>>,
    materials: HashMap<u32, AssetId<StandardMaterial>>,
}

/// A plain material of the colour `0xRRGGBB`, with two sides for the sake of cloth.
pub(crate) fn material(world: &mut World, color: u32) -> MeshMaterial3d<StandardMaterial> {
    let known = world
        .get_resource_or_init::<Shared>()
        .materials
        .get(&color)
        .copied();
    let mut assets = world.resource_mut::<Assets<StandardMaterial>>();
    if let Some(handle) = known.and_then(|id| assets.get_strong_handle(id)) {
        return MeshMaterial3d(handle);
    }
    let [_, red, green, blue] = color.to_be_bytes();
    let handle = assets.add(StandardMaterial {
        base_color: Color::srgb_u8(red, green, blue),
        perceptual_roughness: 0.9,
        double_sided: true,
        cull_mode: None,
        ..default()
    });
    world.resource_scope(|world, mut shared: Mut<Shared>| {
        if shared.materials.len() == shared.materials.capacity() {
            shared
                .materials
                .retain(|_, id| world.resource::<Assets<StandardMaterial>>().contains(*id));
        }
        shared.materials.insert(color, handle.id());
    });
    MeshMaterial3d(handle)
}

/// The built-in shape of this name, if there is one. Each fills a cube of 1 m that stands on the origin.
pub(crate) fn shape(world: &mut World, model: &str) -> Option<Mesh3d> {
    let name = model.to_lowercase();
    if let Some(known) = world.get_resource_or_init::<Shared>().shapes.get(&name) {
        return Some(Mesh3d(known.clone()));
    }
    let mesh: Mesh = match name.strip_prefix("shape:")? {
        "box" => Cuboid::from_length(1.0).into(),
        "sphere" => Sphere::new(0.5).into(),
        "cylinder" => Cylinder::new(0.5, 1.0).into(),
        "sheet" => Rectangle::from_length(1.0).into(),
        "ramp" => {
            let side = Triangle2d::new(Vec2::splat(-0.5), Vec2::new(0.5, -0.5), Vec2::splat(0.5));
            Mesh::from(Extrusion::new(side, 1.0)).rotated_by(Quat::from_rotation_y(FRAC_PI_2))
        }
        _ => return None,
    };
    let handle = world.add_asset::<Mesh>(mesh.translated_by(Vec3::Y * 0.5));
    world
        .resource_mut::<Shared>()
        .shapes
        .insert(name, handle.clone());
    Some(Mesh3d(handle))
}

/// Gives an entity a mesh of its own with these triangles, in place of its last one.
pub(crate) fn reshape(world: &mut World, entity: Entity, vertices: Vec<Vec3>, indices: Vec<u16>) {
    let mesh = Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vertices)
    .with_inserted_indices(Indices::U16(indices))
    .with_computed_area_weighted_normals();
    match world.get::<Mesh3d>(entity).map(|own| own.id()) {
        Some(id) => _ = world.resource_mut::<Assets<Mesh>>().insert(id, mesh),
        None => {
            let handle = world.add_asset::<Mesh>(mesh);
            world
                .entity_mut(entity)
                .insert((Mesh3d(handle), NoFrustumCulling));
        }
    }
}
