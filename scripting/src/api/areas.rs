//! `Area`.

use std::cell::Ref;

use glam::{DQuat, DVec3};
use whipcord_entities::{Id, ranges};
use whipcord_motion::Transform;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use super::area_shapes::{AreaShapeFields, AreaType, Corner, Height, Outline, SphereRadius};
use super::params::{AnyEntity, Dimension, JsonText, Name, Orientation, Position, Radius};
use super::players::Player;
use super::printing::printed;
use super::table::{Call, List, Nullable, Options, Output, Param, Type, api};
use crate::world;

const ID_CHARACTERS: usize = 128;

#[derive(Output)]
pub(super) struct Area(Value);

/// A part of the world that raises `areaEnter` and `areaExit`. It is destroyed when its resource
/// stops. One that is destroyed still reads its last values, and its methods return `false`.
#[api(class = "kcds.world.Area")]
impl Area {
    /// Makes an area.
    fn create(call: &Call, options: AreaOptions) -> Result<Area> {
        let fields = AreaShapeFields {
            kind: Some(options.kind),
            position: options.position,
            rotation: options.rotation,
            min: options.min,
            max: options.max,
            radius: options.radius,
            points: options.points,
            height: options.height,
        };
        let (key, frame) = (options.id.0, fields.frame(Transform::default()));
        let shape = fields.into_shape(call, &key, None)?;
        let mut area = world::Area::new(key, call.run.id, shape, frame);
        area.dimension = options
            .dimension
            .and_then(|given| given.0)
            .map(|only| only.0);
        area.is_enabled = options.enabled.unwrap_or(true);
        area.has_collision = options.collision.unwrap_or(false);
        area.name = options.name.map(|name| name.0);
        area.labels = options.labels.into_iter().flat_map(|all| all.0).collect();
        area.metadata = options.metadata.map(|metadata| metadata.0);
        call.world_mut().add_area(area).map(Area)
    }

    /// Every area, in the order that they were made.
    fn all(call: &Call) -> List<Area> {
        let ids = call.world().areas.all.ids_where(|_| true);
        areas(call, ids)
    }

    /// The area with this id.
    fn get_by_id(call: &Call, id: &str) -> Option<Area> {
        let areas = &call.world().areas;
        areas.find(id).map(|id| Area(areas.all.value(id)))
    }

    /// The enabled areas that contain a position, in the order that they were made. With a
    /// dimension, it leaves out those of other dimensions.
    fn get_at(call: &Call, position: Position, dimension: Option<Dimension>) -> List<Area> {
        Self::nearby(call, position, Radius(0.0), dimension)
    }

    /// The enabled areas that come within a radius of a position, nearest first.
    fn nearby(
        call: &Call,
        position: Position,
        radius: Radius,
        dimension: Option<Dimension>,
    ) -> List<Area> {
        let all = &call.world().areas;
        let mut ids = all.near(position.0, radius.0);
        ids.retain(|&id| {
            let area = all.all.last(id);
            area.is_enabled && dimension.as_ref().is_none_or(|only| area.is_in(only.0))
        });
        areas(call, ids)
    }

    /// The areas that have a label, in the order that they were made.
    fn tagged_with(call: &Call, label: Name) -> List<Area> {
        let all = &call.world().areas.all;
        areas(call, all.ids_where(|area| area.labels.contains(label.0)))
    }

    /// The id that it was given.
    #[getter]
    fn id(call: &Call) -> String {
        call.area().key.clone()
    }

    /// The kind of its shape.
    #[getter]
    #[name = "type"]
    fn kind(call: &Call) -> AreaType {
        AreaType::of(&call.area().shape)
    }

    /// A copy of its position.
    #[getter]
    fn position(call: &Call) -> DVec3 {
        call.area().frame.position
    }

    #[setter]
    fn assign_position(call: &Call, position: Position) -> bool {
        change(call, |area| area.frame.position = position.0)
    }

    /// A copy of its rotation. Angles in degrees can be assigned too.
    #[getter]
    fn rotation(call: &Call) -> DQuat {
        call.area().frame.rotation
    }

    #[setter]
    fn assign_rotation(call: &Call, rotation: Orientation) -> bool {
        change(call, |area| area.frame.rotation = rotation.0)
    }

    /// Its dimension, or `null` if it is in all of them.
    #[getter]
    fn dimension(call: &Call) -> Option<u32> {
        call.area().dimension
    }

    #[setter]
    fn assign_dimension(call: &Call, dimension: Nullable<Dimension>) -> bool {
        change(call, |area| area.dimension = dimension.0.map(|only| only.0))
    }

    /// Whether it has any effect. Disabling it raises `areaExit` for everything inside.
    #[getter]
    fn enabled(call: &Call) -> bool {
        call.area().is_enabled
    }

    #[setter]
    fn assign_enabled(call: &Call, enabled: bool) -> bool {
        change(call, |area| area.is_enabled = enabled)
    }

    /// Whether its boundary is an invisible wall, which nothing passes from either side.
    #[getter]
    fn collision(call: &Call) -> bool {
        call.area().has_collision
    }

    #[setter]
    fn assign_collision(call: &Call, collision: bool) -> Result<bool> {
        if collision && !call.area().has_collision {
            call.world().areas.check_room_for_walls()?;
        }
        Ok(change(call, |area| area.has_collision = collision))
    }

    /// A name to show.
    #[getter]
    fn name(call: &Call) -> Option<String> {
        call.area().name.clone()
    }

    #[setter]
    fn assign_name(call: &Call, name: Nullable<AreaName>) -> bool {
        describe(call, |area| area.name = name.0.map(|name| name.0))
    }

    /// A copy of its labels, sorted.
    #[getter]
    fn labels(call: &Call) -> List<String> {
        call.area().labels.iter().cloned().collect()
    }

    #[setter]
    fn assign_labels(call: &Call, labels: Labels) -> bool {
        describe(call, |area| area.labels = labels.0.into_iter().collect())
    }

    /// A copy of the JSON data that it was given.
    #[getter]
    fn metadata(call: &Call) -> Result<Value> {
        Value::from_json_text(call.area().metadata.as_deref().unwrap_or("null"))
    }

    #[setter]
    fn assign_metadata(call: &Call, metadata: Metadata) -> bool {
        describe(call, |area| area.metadata = Some(metadata.0))
    }

    /// The players who are inside it and in its dimension, by rising id.
    #[getter]
    fn players(call: &Call) -> List<Player> {
        let (ids, world) = (occupants(call), call.world());
        let players = ids.into_iter().filter(|&id| world.player(id).is_some());
        players
            .map(|id| Player(world.characters.value(id)))
            .collect()
    }

    /// The players and rigid props that are inside it and in its dimension, by rising id.
    #[getter]
    fn occupants(call: &Call) -> List<AnyEntity> {
        let (ids, world) = (occupants(call), call.world());
        let entities = ids.into_iter().map(|id| AnyEntity(world.entity_value(id)));
        entities.collect()
    }

    /// Whether a position is inside its shape, or on the boundary.
    #[method]
    fn contains(call: &Call, position: Position) -> bool {
        call.area().contains(position.0)
    }

    /// Changes its shape or its place. What is left out stays as it is.
    #[method]
    fn set_shape(call: &Call, fields: AreaShapeFields) -> Result<bool> {
        let area = call.area();
        let frame = fields.frame(area.frame);
        let shape = fields.into_shape(call, &area.key, Some(&area.shape))?;
        drop(area);
        Ok(change(call, |area| {
            (area.shape, area.frame) = (shape, frame)
        }))
    }

    /// Takes it out of the world, and raises `areaExit` for everything inside.
    #[method]
    fn destroy(call: &Call) -> bool {
        call.world_mut().destroy_area(call.id())
    }

    /// Its id.
    #[method]
    fn to_string(call: &Call) -> String {
        printed(call.host, call.this)
    }
}

/// A new area. Its `type` says which of `min`, `max`, `radius`, `points` and `height` it needs.
#[derive(Options)]
pub(super) struct AreaOptions {
    /// Up to 128 characters that no other area has.
    id: AreaId,
    #[name = "type"]
    kind: AreaType,
    /// Its shape is measured from here. The default is the origin.
    position: Option<Position>,
    rotation: Option<Orientation>,
    /// A box's lowest corner.
    min: Option<Corner>,
    /// A box's highest corner.
    max: Option<Corner>,
    /// A sphere's radius.
    radius: Option<SphereRadius>,
    /// A shape's outline, in x and y. It must not cross itself.
    points: Option<Outline>,
    /// How far a shape rises from its position. 0, the default, is unbounded both ways.
    height: Option<Height>,
    /// A name to show.
    name: Option<AreaName>,
    /// For `Area.taggedWith`.
    labels: Option<Labels>,
    /// Up to 4096 bytes of JSON data.
    metadata: Option<Metadata>,
    /// The default is `true`.
    enabled: Option<bool>,
    /// Without one, it is in all dimensions.
    dimension: Option<Nullable<Dimension>>,
    /// Makes its boundary an invisible wall.
    collision: Option<bool>,
}

#[derive(Param)]
#[param(read = area_id, ty = Type::String)]
struct AreaId(String);

fn area_id(reader: &Reader) -> Result<String> {
    if reader.string()?.chars().count() > ID_CHARACTERS {
        return Err(reader.out_of_range(format!("at most {ID_CHARACTERS} characters long")));
    }
    reader.label(4 * ID_CHARACTERS).map(String::from)
}

#[derive(Param)]
#[param(read = area_name, ty = Type::String)]
struct AreaName(String);

fn area_name(reader: &Reader) -> Result<String> {
    reader.text(ranges::NAME_BYTES).map(String::from)
}

#[derive(Param)]
#[param(read = labels, ty = Type::String.array())]
struct Labels(Vec<String>);

fn labels(reader: &Reader) -> Result<Vec<String>> {
    reader.list(0..=32, "labels", |label| {
        label.label(ranges::NAME_BYTES).map(String::from)
    })
}

struct Metadata(String);

impl Param<'_> for Metadata {
    fn ty() -> Type {
        Type::Any
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let (json, most) = (JsonText::read(call, reader)?.0, ranges::STATE_VALUE_BYTES);
        if json.len() > most {
            return Err(reader.out_of_range(format!("at most {most} bytes of JSON")));
        }
        Ok(Self(json))
    }
}

impl<'a> Call<'a> {
    /// The area that the call is made on, which may have been destroyed.
    fn area(&self) -> Ref<'a, world::Area> {
        Ref::map(self.world(), |world| world.areas.all.last(self.id()))
    }
}

fn areas(call: &Call, ids: Vec<Id>) -> List<Area> {
    let all = &call.world().areas.all;
    ids.into_iter().map(|id| Area(all.value(id))).collect()
}

fn occupants(call: &Call) -> Vec<Id> {
    call.world_mut().update_areas();
    call.area().occupants().collect()
}

fn change(call: &Call, change: impl FnOnce(&mut world::Area)) -> bool {
    call.world_mut().change_area(call.id(), change)
}

/// Makes a change that has no effect on who is inside.
fn describe(call: &Call, change: impl FnOnce(&mut world::Area)) -> bool {
    let mut world = call.world_mut();
    world.areas.all.get_mut(call.id()).map(change).is_some()
}
