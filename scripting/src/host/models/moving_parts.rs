//! Moves the colliders of an animated prop's solid parts.
//!
//! Each part that moves becomes a hidden prop with that part's triangles, and glides along the way that
//! the animation takes it. So walking, pushing and queries need to know nothing of animation.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use whipcord_entities::{
    Collider, Entity, Id, MeshPart, PartName, Place, PropPhysics, ScriptedPlace, ranges,
};
use whipcord_motion::rig::{ModelPose, Rig};
use whipcord_motion::{AnimationState, Glide, Leg, Transform};
use whipcord_retarget::Purpose;
use whipcord_scripting_boundary::Level;

use super::follows_its_file;
use crate::host::Host;
use crate::world::{Posed, World};

const LEG_SECONDS: f64 = 0.05;
/// A glide is replaced this long before its end.
const SPARE_SECONDS: f64 = 0.5;
/// A change of any of these can change where a part is.
const CAUSES: [PartName; 6] = [
    PartName::Place,
    PartName::Body,
    PartName::Look,
    PartName::Appearance,
    PartName::Actions,
    PartName::Layers,
];

/// A prop whose collider has been split.
#[derive(Default)]
struct Split {
    /// The nodes that carry moving meshes, each with its hidden prop if any of those is solid.
    carriers: BTreeMap<usize, Option<Id>>,
    /// The collider of the rest.
    fixed: Option<Arc<Collider>>,
    /// When their glides need renewing.
    due: Option<f64>,
}

#[derive(Default)]
pub(super) struct MovingParts(RefCell<BTreeMap<Id, Split>>);

impl MovingParts {
    pub(super) fn wake_at(&self) -> Option<f64> {
        self.0
            .borrow()
            .values()
            .filter_map(|split| split.due)
            .reduce(f64::min)
    }
}

fn is_splittable(world: &World, id: Id) -> bool {
    let (prop, entity) = (world.props.last(id), world.props.last(id).entity());
    let is_fixed = entity.body.physics == PropPhysics::Static
        && entity.body.cloth.is_none()
        && prop.place().attachment.is_none();
    prop.may_have_body && is_fixed && entity.look.visible && follows_its_file(&entity.body)
}

/// The nodes that a prop's animations move, and that carry meshes which no node below them moves.
fn carriers(world: &World, id: Id, rig: &Rig, parts: &[String]) -> BTreeSet<usize> {
    let played = world
        .props
        .last(id)
        .entity()
        .animation()
        .playing()
        .filter_map(|playing| world.definitions.library.get(&playing.definition?));
    let tracks = played.flat_map(|playable| playable.tracks());
    let channels = tracks.flat_map(|tracks| {
        tracks
            .channels
            .iter()
            .chain(tracks.constants.iter().map(|(channel, _)| channel))
    });
    let moved: BTreeSet<usize> = channels.map(|channel| channel.target.into()).collect();
    let meshes = rig
        .spec()
        .nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| parts.contains(&node.name));
    meshes
        .filter_map(|(mesh, _)| rig.spec().lineage(mesh).find(|node| moved.contains(node)))
        .collect()
}

impl Host {
    pub(super) fn update_moving_parts(&self) {
        let (mut splits, ids) = (
            self.models.moving_parts.0.take(),
            self.world.borrow().animated_props.clone(),
        );
        splits.retain(|id, _| ids.contains(id));
        for id in ids {
            let (split, has_changed) = (
                splits.entry(id).or_default(),
                self.world.borrow().has_changed(id, &CAUSES),
            );
            if has_changed {
                self.split(id, split);
            }
            if has_changed || split.due.is_some_and(|due| due <= self.now()) {
                split.due = glide_parts(&mut self.world.borrow_mut(), id, split);
            }
        }
        self.models.moving_parts.0.replace(splits);
    }

    /// Gives each moving part a collider of its own, if it lacks one.
    fn split(&self, id: Id, split: &mut Split) {
        let (parts, world) = (self.part_names(id), self.world.borrow());
        let (entity, Some(rig)) = (
            world.props.last(id).entity().clone(),
            world.rig_of(id).cloned(),
        ) else {
            return;
        };
        let mut wanted = BTreeSet::new();
        if is_splittable(&world, id) {
            wanted = carriers(&world, id, &rig, &parts);
            wanted.extend(
                split
                    .carriers
                    .keys()
                    .filter(|&&node| node < rig.spec().nodes.len()),
            );
        }
        drop(world);
        let name = entity.look.model.as_deref().unwrap_or_default();
        if wanted.len() > ranges::MAX_MOVING_PARTS {
            let text = format!(
                "only {} of the {} moving parts of {name} move their colliders",
                ranges::MAX_MOVING_PARTS,
                wanted.len()
            );
            (split.carriers.len() < ranges::MAX_MOVING_PARTS)
                .then(|| self.logger.log(Level::Warn, None, &text));
            wanted = wanted.into_iter().take(ranges::MAX_MOVING_PARTS).collect();
        }
        if wanted.iter().eq(split.carriers.keys())
            && (wanted.is_empty() || split.fixed == entity.body.collider)
        {
            return;
        }
        let except = Vec::from_iter(wanted.iter().map(|&node| rig.spec().nodes[node].source));
        let collider = |node: Option<usize>| {
            let part = MeshPart {
                node: node.map(|node| rig.spec().nodes[node].source),
                except: except.clone(),
            };
            let (file, mesh) = self.model(name, Purpose::Collider, &part).ok()??;
            self.world
                .borrow_mut()
                .solid_world
                .solids
                .supply(&file, mesh);
            Some(Arc::new(Collider::Mesh(file)))
        };
        let colliders = Vec::from_iter(wanted.iter().map(|&node| (node, collider(Some(node)))));
        split.fixed = if follows_its_file(&entity.body) {
            collider(None)
        } else {
            entity.body.collider.clone()
        };

        let world = &mut *self.world.borrow_mut();
        std::mem::take(&mut split.carriers)
            .into_values()
            .flatten()
            .for_each(|part| _ = world.destroy(part));
        for (node, collider) in colliders {
            let part = collider.zip(world.owner_of(id)).map(|(collider, owner)| {
                let mut part = Entity::default();
                part.body.physics = PropPhysics::Static;
                (part.place, part.body.collider) = (entity.place.clone(), Some(collider));
                let part = world.add_prop(owner, part, false);
                world
                    .props
                    .get_mut(part)
                    .expect("it has been added")
                    .part_of = Some(id);
                part
            });
            split.carriers.insert(node, part);
        }
        world.props.get_mut(id).expect("it is there").parts =
            split.carriers.values().flatten().copied().collect();
        world
            .change(id, PartName::Body)
            .expect("it is there")
            .entity
            .body
            .collider = split.fixed.clone();
    }
}

/// Sets the parts gliding for the next moments, and returns when to do so again.
fn glide_parts(world: &mut World, id: Id, split: &Split) -> Option<f64> {
    split.carriers.values().flatten().next()?;
    let (entity, now, legs) = (
        world.props.last(id).entity().clone(),
        world.now,
        *ranges::PATH_LEGS.end(),
    );
    let (mut rest, mut posed, place) = (
        ModelPose::default(),
        Posed::default(),
        entity.place.scripted()?,
    );
    let unmoved = (Transform::default(), entity.look.scale);
    world.poser.pose_model(
        (entity.appearance().model()?, &[]),
        &AnimationState::default(),
        unmoved,
        &world.definitions.library,
        now,
        &mut rest,
    );
    let mut paths = vec![Vec::new(); split.carriers.len()];
    for leg in 0..=legs {
        world.pose(id, now + leg as f64 * LEG_SECONDS, &mut posed);
        for (path, &node) in paths.iter_mut().zip(split.carriers.keys()) {
            let moved = posed.model.node(node)?.then(&rest.node(node)?.inverse());
            let edge = glam::DVec3::splat(ranges::COORDINATE.max);
            path.push(Transform {
                position: moved.position.clamp(-edge, edge),
                rotation: moved.rotation.normalize(),
            });
        }
    }
    for (mut path, part) in paths.into_iter().zip(split.carriers.values()) {
        while let [.., before, last] = path[..]
            && before.position.abs_diff_eq(last.position, 1e-5)
            && before.rotation.abs_diff_eq(last.rotation, 1e-6)
        {
            path.pop();
        }
        let (first, last) = (path[0], path[path.len() - 1]);
        let mut to = ScriptedPlace::new(last.position, last.rotation);
        let legs = Vec::from_iter(path[1..].iter().map(|end| Leg {
            seconds: LEG_SECONDS,
            position: end.position,
            rotation: end.rotation,
            arc: 0.0,
        }));
        to.glide = (!legs.is_empty()).then(|| {
            Box::new(Glide {
                start: now,
                position: first.position,
                rotation: first.rotation,
                smooth: false,
                legs,
            })
        });
        to.dimension = place.dimension;
        let Some((part, old)) =
            part.and_then(|part| Some((part, world.record(part)?.entity.clone())))
        else {
            continue;
        };
        if old.look.scale != entity.look.scale {
            world.change(part, PartName::Look)?.entity.look.scale = entity.look.scale;
        }
        if old.place.scripted() != Some(&to) {
            world.change(part, PartName::Place)?.entity.place = Place::Scripted(to);
        }
    }
    let (animation, library) = (entity.animation(), &world.definitions.library);
    let goes_on = |playing: &whipcord_motion::Playing| {
        playing.head.speed != 0.0
            && playing.moment(library, now).is_some_and(|at| {
                at.looped || at.time < at.length || playing.head.speed < 0.0 && at.time > 0.0
            })
    };
    let is_fading = animation
        .layers
        .iter()
        .any(|layer| now < layer.weight.start + layer.weight.duration)
        || animation.actions.iter().any(|action| action.ends.is_some());
    let is_gliding = place.glide.as_ref().is_some_and(|glide| now < glide.end());
    (is_fading || is_gliding || animation.playing().any(goes_on))
        .then_some(now + legs as f64 * LEG_SECONDS - SPARE_SECONDS)
}
