//! Finds the entity of each thing in a project, and puts it where the project now has it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use whipcord_entities::{Entity, Id, RopeEnd};
use whipcord_motion::{MeshKey, turn_from_degrees};
use whipcord_studio_edits::project::{Anchor, End, Object, Project, Rope, Target};

/// How far and how fast a swing test shakes a rope's first end, in metres and in radians a second.
const SHAKE: (f64, f64) = (0.4, 4.0);

/// The first line of a stage, which the studio writes.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stage {
    pub ids: Ids,
    pub problems: Vec<String>,
    /// In a drop test, each rigid object's poses.
    falls: BTreeMap<Id, Vec<(DVec3, DQuat)>>,
    fall_rate: f64,
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct Ids {
    pub characters: BTreeMap<String, Id>,
    pub objects: BTreeMap<String, Id>,
    pub ropes: BTreeMap<String, Id>,
}

/// What moves the things at one moment, besides the project.
pub(crate) struct Moment<'a> {
    /// The seconds since the stage was loaded.
    pub seconds: f64,
    pub mesh: Option<MeshKey>,
    /// The rope that a swing test shakes.
    pub shaken: Option<&'a str>,
}

impl Stage {
    pub fn character(&self) -> Option<Id> {
        self.ids.characters.get("character").copied()
    }

    /// Changes an entity to match the project. One that stands for nothing in it stays as it is.
    pub fn arrange(&self, project: &Project, moment: &Moment, entities: &mut BTreeMap<Id, Entity>) {
        let mut with = |id: Option<&Id>, change: &dyn Fn(Id, &mut Entity)| {
            if let Some((&id, entity)) = id.and_then(|id| Some((id, entities.get_mut(id)?))) {
                change(id, entity);
            }
        };
        if let Some(target) = &project.target {
            with(self.ids.characters.get("target"), &|_, entity| {
                place_target(target, entity)
            });
        }
        for object in &project.objects {
            with(self.ids.objects.get(&object.name), &|id, entity| {
                let mut place = (object.position, turn_from_degrees(object.rotation));
                if let (Anchor::Keys, Some(MeshKey { at, turn })) = (&object.anchor, &moment.mesh) {
                    place = ((*at).into(), turn_from_degrees((*turn).into()));
                }
                place_object(
                    object,
                    self.fallen(id, moment.seconds).unwrap_or(place),
                    entity,
                );
            });
        }
        for rope in &project.ropes {
            let shake = (moment.shaken == Some(&rope.name))
                .then(|| SHAKE.0 * (SHAKE.1 * moment.seconds).sin());
            with(self.ids.ropes.get(&rope.name), &|_, entity| {
                tie(rope, shake.unwrap_or(0.0), entity)
            });
        }
    }

    fn fallen(&self, id: Id, seconds: f64) -> Option<(DVec3, DQuat)> {
        let (poses, frame) = (self.falls.get(&id)?, seconds * self.fall_rate);
        let pose = |frame: usize| poses.get(frame).or(poses.last());
        let (from, to) = (pose(frame as usize)?, pose(frame as usize + 1)?);
        Some((
            from.0.lerp(to.0, frame.fract()),
            from.1.slerp(to.1, frame.fract()).normalize(),
        ))
    }
}

fn place_target(target: &Target, entity: &mut Entity) {
    let placement = entity.place.streamed_mut();
    if let Some(placement) = placement.filter(|own| own.movement.position != target.position) {
        // A new epoch keeps the client from walking it there.
        placement.epoch += 1;
        (placement.movement.position, placement.movement.heading) =
            (target.position, target.stance().heading);
    }
}

fn place_object(object: &Object, (position, rotation): (DVec3, DQuat), entity: &mut Entity) {
    if let Some(place) = entity.place.scripted_mut() {
        (place.position, place.rotation, place.simulated) = (position, rotation, None);
    }
    entity.look.scale = object.scale;
    if let Some((shown, wanted)) = entity.body.cloth.as_mut().zip(object.cloth) {
        let settings = &mut Arc::make_mut(shown).settings;
        (settings.weight, settings.stiffness) = (wanted.weight, wanted.stiffness);
    }
}

fn tie(rope: &Rope, shake: f64, entity: &mut Entity) {
    let Some(shown) = &mut entity.rope else {
        return;
    };
    (shown.kind, shown.length, shown.segments, shown.physics) =
        (rope.kind, rope.length, rope.segments, rope.physics);
    for ((shown, wanted), shake) in shown.ends.iter_mut().zip(&rope.ends).zip([shake, 0.0]) {
        match (shown, wanted) {
            (Some(RopeEnd::Entity { offset, .. }), Some(End::Object(_, wanted))) => {
                *offset = *wanted
            }
            (shown @ (None | Some(RopeEnd::Point(_))), Some(End::Point(point))) => {
                *shown = Some(RopeEnd::Point(*point + DVec3::X * shake));
            }
            (shown, None) => *shown = None,
            _ => {}
        }
    }
}
