//! An entity's body and its collider.

use std::sync::Arc;

use prost::{Message, Oneof};
use whipcord_entities::{self as entities, Collider, PropPhysics, ranges};
use whipcord_motion::Bounds;
use whipcord_motion::cloth::ClothSettings;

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
    #[prost(message, optional, boxed, tag = "12")]
    cloth: Option<Box<Cloth>>,
    #[prost(double, optional, tag = "13")]
    max_speed: Option<f64>,
}

#[derive(Clone, PartialEq, Message)]
struct Cloth {
    /// Left out for the built-in sheet.
    #[prost(message, optional, tag = "1")]
    file: Option<MeshFile>,
    /// Left out if nothing is pinned.
    #[prost(message, optional, tag = "2")]
    pinned_side: Option<Vector>,
    #[prost(double, tag = "3")]
    weight: f64,
    #[prost(double, tag = "4")]
    stiffness: f64,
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
    #[prost(uint32, optional, tag = "6")]
    node: Option<u32>,
    #[prost(uint32, repeated, tag = "7")]
    except: Vec<u32>,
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
            cloth: self.cloth.as_deref().map(write_cloth).map(Box::new),
            max_speed: self.max_speed,
        }
    }

    fn from_wire(wire: Body) -> Result<Self> {
        let mut value = Self::default();
        value.physics = read_enum(PHYSICS, wire.physics);
        value.collider = wire.collider.map(read_collider).transpose()?.map(Arc::new);
        value.cloth = wire.cloth.map(|cloth| read_cloth(*cloth)).transpose()?;
        value.max_speed = wire.max_speed;
        Ok(value)
    }
}

fn write_collider(collider: &Collider) -> Shape {
    match collider {
        Collider::Primitive(shape, size) => Shape::Primitive(Primitive {
            shape: write_enum(PRIMITIVES, *shape),
            size: (*size != glam::DVec3::ONE).then(|| size.to_wire()),
        }),
        Collider::Mesh(file) => Shape::Mesh(Box::new(write_file(file))),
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
        Shape::Mesh(file) => Collider::Mesh(read_file(*file)?),
        Shape::Walls(walls) => Collider::Walls(entities::Walls {
            vertices: read_list(walls.vertices, *ranges::WALL_ITEMS.end())?,
            triangles: walls.corners.as_chunks().0.to_vec(),
        }),
    })
}

fn write_file(file: &entities::MeshFile) -> MeshFile {
    MeshFile {
        resource: file.resource.clone(),
        path: file.path.clone(),
        version: file.version,
        min: write(&file.bounds.min),
        max: write(&file.bounds.max),
        node: file.part.node,
        except: file.part.except.clone(),
    }
}

fn read_file(file: MeshFile) -> Result<entities::MeshFile> {
    Ok(entities::MeshFile {
        bounds: Bounds::around([read(file.min)?, read(file.max)?]),
        resource: file.resource,
        path: file.path,
        part: entities::MeshPart {
            node: file.node,
            except: file.except,
        },
        version: file.version,
    })
}

fn write_cloth(cloth: &entities::Cloth) -> Cloth {
    Cloth {
        file: cloth.file.as_ref().map(write_file),
        pinned_side: cloth.settings.pinned_side.map(|side| side.to_wire()),
        weight: cloth.settings.weight,
        stiffness: cloth.settings.stiffness,
    }
}

fn read_cloth(cloth: Cloth) -> Result<Arc<entities::Cloth>> {
    let mut settings = ClothSettings::default();
    settings.pinned_side = cloth.pinned_side.map(Tagged::from_wire).transpose()?;
    (settings.weight, settings.stiffness) = (cloth.weight, cloth.stiffness);
    let file = cloth.file.map(read_file).transpose()?;
    Ok(Arc::new(entities::Cloth::new(file, settings)))
}
