//! Streamed glTF models, and the posing of their nodes.

use std::collections::HashMap;

use bevy::asset::{AssetPath, LoadContext};
use bevy::gltf::extensions::{
    ErasedGltfExtensionHandler, GltfExtensionHandler, GltfExtensionHandlers,
};
use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use whipcord_client_sync::motion::rig::{ModelPose, Rig};

use crate::axes::TO_BEVY;
use crate::files::Files;
use crate::replication::set;

/// A glTF model, which is a child of its character or prop.
#[derive(Component, Debug)]
pub struct Model {
    slot: String,
    path: AssetPath<'static>,
    asset: Handle<Gltf>,
    /// The child that has the file's scene, once that has loaded.
    scene: Option<Entity>,
    nodes: HashMap<u32, Entity>,
    /// Bevy spawns a scene after the frame's posing, so it stays hidden until the next frame.
    is_posed: bool,
}

impl Model {
    /// Where it is worn. It is empty for an entity's own model.
    pub fn slot(&self) -> &str {
        &self.slot
    }

    /// The entity of a node, by its index in the file, once the model has been spawned.
    pub fn node(&self, index: u32) -> Option<Entity> {
        self.nodes.get(&index).copied().filter(|_| self.is_posed)
    }
}

/// A node's index in its file. Names won't do, because they may be missing or repeated.
#[derive(Component, Reflect)]
#[reflect(Component)]
pub(crate) struct NodeIndex(u32);

struct NumberNodes;

impl GltfExtensionHandler for NumberNodes {
    fn dyn_clone(&self) -> Box<dyn ErasedGltfExtensionHandler> {
        Box::new(Self)
    }

    fn on_gltf_node(
        &mut self,
        _: &mut LoadContext<'_>,
        node: &gltf::Node,
        entity: &mut EntityWorldMut,
    ) {
        entity.insert(NodeIndex(node.index() as u32));
    }
}

pub(crate) fn number_nodes(app: &mut App) {
    app.world_mut()
        .resource_mut::<GltfExtensionHandlers>()
        .0
        .write_blocking()
        .push(Box::new(NumberNodes));
}

fn is_only_for_collisions(name: &str) -> bool {
    // Blender numbers the copies of an object, as in `wall-colonly.001`.
    let stem = name
        .rsplit_once('.')
        .filter(|(_, end)| end.parse::<u32>().is_ok())
        .map_or(name, |(stem, _)| stem);
    stem.starts_with("UCX_") || stem.ends_with("-colonly")
}

pub(crate) fn find_nodes(
    ready: On<WorldInstanceReady>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    mut nodes: Query<(&NodeIndex, &Name, &mut Visibility)>,
    mut models: Query<&mut Model>,
) {
    let Some(mut model) = parents
        .get(ready.entity)
        .ok()
        .and_then(|child| models.get_mut(child.parent()).ok())
    else {
        return;
    };
    for entity in children.iter_descendants(ready.entity) {
        if let Ok((index, name, mut visibility)) = nodes.get_mut(entity) {
            model.nodes.insert(index.0, entity);
            if is_only_for_collisions(name) {
                *visibility = Visibility::Hidden;
            }
        }
    }
}

/// A model that an entity should have.
pub(crate) struct Shown<'a> {
    pub(crate) slot: &'a str,
    pub(crate) name: &'a str,
    /// From Whipcord's axes in the pose's frame to the entity's.
    pub(crate) frame: Transform,
    pub(crate) pose: Option<&'a ModelPose>,
    /// The entity's scale in Whipcord's axes, which the pose has too.
    pub(crate) inherited_scale: Vec3,
    pub(crate) hidden: &'a [String],
}

/// Gives `owner` these models, and removes its others.
pub(crate) fn show<'a>(world: &mut World, owner: Entity, wanted: impl Iterator<Item = Shown<'a>>) {
    let children = world.get::<Children>(owner).into_iter().flatten().copied();
    let mut stale: Vec<_> = children
        .filter(|child| world.get::<Model>(*child).is_some())
        .collect();
    for shown in wanted {
        let Some(path) = world.resource_mut::<Files>().model(shown.name) else {
            continue;
        };
        let is_same = |child: &Entity| {
            world
                .get::<Model>(*child)
                .is_some_and(|model| model.slot == shown.slot && model.path == path)
        };
        let entity = match stale.iter().position(is_same) {
            Some(index) => stale.swap_remove(index),
            None => {
                let asset = world.resource::<AssetServer>().load(&path);
                let model = Model {
                    slot: shown.slot.into(),
                    path,
                    asset,
                    scene: None,
                    nodes: HashMap::new(),
                    is_posed: false,
                };
                world
                    .spawn((
                        model,
                        Transform::IDENTITY,
                        Visibility::default(),
                        ChildOf(owner),
                    ))
                    .id()
            }
        };
        set(world, entity, shown.frame);
        let rig = shown.pose.and_then(ModelPose::rig);
        if let Some(scene) = spawn_scene(world, entity) {
            let upright = rig.map_or(Transform::from_rotation(TO_BEVY.inverse()), |rig| {
                Transform::from_rotation(Quat::from_array(rig.spec().upright.to_array()))
                    .with_scale(Vec3::splat(rig.spec().size))
            });
            set(world, scene, upright);
            if let Some(mut model) = world
                .get_mut::<Model>(entity)
                .filter(|model| !model.is_posed && !model.nodes.is_empty())
            {
                model.is_posed = true;
                set(world, scene, Visibility::Inherited);
            }
        }
        if let Some((pose, rig)) = shown.pose.zip(rig) {
            apply(world, entity, &shown, pose, rig);
        }
    }
    stale.into_iter().for_each(|model| _ = world.despawn(model));
}

fn spawn_scene(world: &mut World, entity: Entity) -> Option<Entity> {
    let model = world.get::<Model>(entity)?;
    if model.scene.is_some() {
        return model.scene;
    }
    let file = world.resource::<Assets<Gltf>>().get(&model.asset)?;
    let root = WorldAssetRoot(file.default_scene.as_ref().or(file.scenes.first())?.clone());
    let scene = world
        .spawn((root, Visibility::Hidden, ChildOf(entity)))
        .id();
    Some(*world.get_mut::<Model>(entity)?.scene.insert(scene))
}

fn apply(world: &mut World, model: Entity, shown: &Shown, pose: &ModelPose, rig: &Rig) {
    let (spec, unscale) = (rig.spec(), Mat4::from_scale(shown.inherited_scale.recip()));
    let find =
        |world: &World, index: usize| world.get::<Model>(model)?.node(spec.nodes[index].source);
    for (index, matrix) in pose.nodes.iter().enumerate() {
        let Some(node) = find(world, index) else {
            continue;
        };
        // The pose has each node in the model's frame, so each becomes the model's own child.
        set(world, node, ChildOf(model));
        let matrix = bevy::math::Affine3A::from_cols_array(&matrix.to_cols_array());
        set(world, node, Transform::from_matrix(unscale * matrix));
        let name = &spec.nodes[index].name;
        let is_hidden = shown.hidden.contains(name) || is_only_for_collisions(name);
        set(
            world,
            node,
            if is_hidden {
                Visibility::Hidden
            } else {
                Visibility::Inherited
            },
        );
    }
    for (morph, weight) in spec.morphs.iter().zip(&pose.morphs) {
        if let Some(mut weights) =
            find(world, morph.node.into()).and_then(|node| world.get_mut::<MorphWeights>(node))
            && let Some(own) = weights.weights_mut().get_mut(usize::from(morph.index))
        {
            *own = *weight;
        }
    }
}
