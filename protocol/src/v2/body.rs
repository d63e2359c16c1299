//! An entity's body and its collider.

use std::sync::Arc;

use prost::{Message, Oneof};
use whipcord_entities::{self as entities, Collider, PropPhysics, ranges};
use whipcord_motion::Bounds;

use super::tagged::{
    List, Result, Tagged, Vector, read, read_enum, read_list, write, write_enum, write_list,
};

const PHYSICS: &[PropPhysics] = &[PropPhysics::Static, PropPhysics::Rigid, PropPhysics::None];
const PRIMITIVES: &[entities::Primitive] = &[
    entities::Primitive::Box,
    entities::Primitive::Sphere,
    entities::Primitive::Cylinder,
    entities::Primitive::Capsule,
    entities::Primitive::Ramp,
];

#[derive(Clone, PartialEq, Message)]
pub(super) struct Body {
    #[prost(uint32, tag = "1")]
    physics: u32,
    #[prost(oneof = "Shape", tags = "2, 3, 4")]
    collider: Option<Shape>,
}

#[derive(Clone, PartialEq, Oneof)]
enum Shape {
    #[prost(message, tag = "2")]
    Primitive(Primitive),
    #[prost(message, boxed, tag = "3")]
    Mesh(Box<MeshFile>),
    #[prost(message, tag = "4")]
    Walls(Walls),
}

#[derive(Clone, PartialEq, Message)]
struct Primitive {
    #[prost(uint32, tag = "1")]
    shape: u32,
    /// Left out if it is 1 along every axis.
    #[prost(message, optional, tag = "2")]
    size: Option<Vector>,
}

#[derive(Clone, PartialEq, Message)]
struct MeshFile {
    #[prost(string, tag = "1")]
    resource: String,
    #[prost(string, tag = "2")]
    path: String,
    #[prost(fixed64, tag = "3")]
    version: u64,
    #[prost(message, optional, tag = "4")]
    min: Option<Vector>,
    #[prost(message, optional, tag = "5")]
    max: Option<Vector>,
}

#[derive(Clone, PartialEq, Message)]
struct Walls {
    /// Of [`Vector`].
    #[prost(bytes = "vec", repeated, tag = "1")]
    vertices: List,
    /// Three for each triangle.
    #[prost(uint32, repeated, tag = "2")]
    corners: Vec<u32>,
}

impl Tagged for entities::Body {
    type Wire = Body;

    fn to_wire(&self) -> Body {
        Body {
            physics: write_enum(PHYSICS, self.physics),
            collider: self.collider.as_deref().map(write_collider),
        }
    }

    fn from_wire(wire: Body) -> Result<Self> {
        let mut value = Self::default();
        value.physics = read_enum(PHYSICS, wire.physics);
        value.collider = wire.collider.map(read_collider).transpose()?.map(Arc::new);
        Ok(value)
    }
}

fn write_collider(collider: &Collider) -> Shape {
    match collider {
        Collider::Primitive(shape, size) => Shape::Primitive(Primitive {
            shape: write_enum(PRIMITIVES, *shape),
            size: (*size != glam::DVec3::ONE).then(|| size.to_wire()),
        }),
        Collider::Mesh(file) => Shape::Mesh(Box::new(MeshFile {
            resource: file.resource.clone(),
            path: file.path.clone(),
            version: file.version,
            min: write(&file.bounds.min),
            max: write(&file.bounds.max),
        })),
        Collider::Walls(walls) => Shape::Walls(Walls {
            vertices: write_list(&walls.vertices),
            corners: walls.triangles.concat(),
        }),
    }
}

fn read_collider(shape: Shape) -> Result<Collider> {
    Ok(match shape {
        Shape::Primitive(Primitive { shape, size }) => Collider::Primitive(
            read_enum(PRIMITIVES, shape),
            size.map_or(Ok(glam::DVec3::ONE), Tagged::from_wire)?,
        ),
        Shape::Mesh(file) => Collider::Mesh(entities::MeshFile {
            bounds: Bounds::around([read(file.min)?, read(file.max)?]),
            resource: file.resource,
            path: file.path,
            version: file.version,
        }),
        Shape::Walls(walls) => Collider::Walls(entities::Walls {
            vertices: read_list(walls.vertices, *ranges::WALL_ITEMS.end())?,
            triangles: walls.corners.as_chunks().0.to_vec(),
        }),
    })
}
