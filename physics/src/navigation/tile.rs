//! One square of a navigation mesh, which Recast's method makes from the solids that touch it.

use glam::{DVec2, DVec3, IVec2};
use parry3d_f64::shape::{Shape, TypedShape};
use recast_glam::{UVec3, Vec3, Vec3A};
use rerecast::{Aabb3d, AreaType, BuildContoursFlags, HeightfieldBuilder, PolygonNavmesh, TriMesh};
use whipcord_motion::Bounds;

use crate::character::{HEIGHT, RADIUS, STEEPEST_DEGREES, STEP_HEIGHT};
use crate::convert::from_vector;
use crate::{Solid, SolidKind, Solids};

const CELL: f64 = 0.15;
const CELL_HEIGHT: f64 = 0.05;
const CELLS: u16 = 64;
/// A tile looks this many cells past its edges, so that it agrees with its neighbours.
const BORDER: u16 = 4;
pub(super) const SIZE: f64 = CELL * CELLS as f64;
pub(super) const MARGIN: f64 = CELL * BORDER as f64;
/// The heights that are searched. Recast counts them in 16 bits.
const HEIGHTS: (f64, f64) = (-1000.0, 2000.0);
const MOST_CORNERS: u16 = 6;
/// Building a tile costs 1, and 1 more for this many triangles.
const TRIANGLES_A_COST: f64 = 3000.0;

/// What lies beyond a polygon's edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Beyond {
    Nothing,
    Polygon(u16),
    /// The tile in this direction.
    Tile(IVec2),
}

/// A convex piece of walkable ground. Its heights are rough.
#[derive(Clone, Debug)]
pub(super) struct Polygon {
    /// Anticlockwise, each with what is beyond the edge that starts there.
    corners: Vec<(DVec3, Beyond)>,
}

impl Polygon {
    pub(super) fn edges(&self) -> impl Iterator<Item = (DVec3, DVec3, Beyond)> {
        let next = self.corners.iter().skip(1).chain(&self.corners[..1]);
        self.corners
            .iter()
            .zip(next)
            .map(|(&(from, beyond), &(to, _))| (from, to, beyond))
    }

    /// Its point that is nearest to another, as seen from above.
    pub(super) fn nearest(&self, point: DVec2) -> DVec3 {
        let on_edges = || {
            self.edges()
                .map(|(from, to, _)| nearest_on(from, to, point))
        };
        let distance = |near: &DVec3| near.truncate().distance_squared(point);
        if self
            .edges()
            .any(|(from, to, _)| (to - from).truncate().perp_dot(point - from.truncate()) < 0.0)
        {
            return on_edges()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .unwrap_or_default();
        }
        let sums = on_edges()
            .map(|near| DVec2::new(near.z, 1.0) / (distance(&near) + 1e-6))
            .sum::<DVec2>();
        point.extend(sums.x / sums.y)
    }
}

/// The point of an edge that is nearest to another, as seen from above.
pub(super) fn nearest_on(from: DVec3, to: DVec3, point: DVec2) -> DVec3 {
    let edge = (to - from).truncate();
    from.lerp(
        to,
        ((point - from.truncate()).dot(edge) / edge.length_squared().max(1e-12)).clamp(0.0, 1.0),
    )
}

pub(super) fn tile_at(point: DVec2) -> IVec2 {
    (point / SIZE).floor().as_ivec2()
}

/// Whether a navigation mesh is built round this solid. What moves is left out until it has stopped.
pub(super) fn is_obstacle(solid: &Solid) -> bool {
    solid.kind != SolidKind::Rigid && !solid.is_gliding() && !solid.is_waiting()
}

/// Returns a tile's polygons, and what they cost to build.
pub(super) fn build(solids: &Solids, dimension: u32, tile: IVec2) -> (Vec<Polygon>, f64) {
    let origin = (tile.as_dvec2() * SIZE).extend(0.0);
    let bounds = Bounds::around([
        (origin - MARGIN).with_z(HEIGHTS.0),
        (origin + SIZE + MARGIN).with_z(HEIGHTS.1),
    ]);
    let mut near = Vec::new();
    solids.near(dimension, &bounds, |solid| {
        near.extend(is_obstacle(solid).then_some(solid))
    });
    near.sort_by_key(|solid| solid.id);
    let mut triangles: Vec<[DVec3; 3]> = Vec::new();
    for solid in near {
        solid.pieces(&bounds, |pose, shape| {
            triangles_of(shape, |corners| {
                triangles
                    .push(corners.map(|corner| from_vector(pose.transform_point(corner)) - origin))
            });
        });
    }
    let square = |low: f64, high: f64| {
        [(low, low), (high, low), (high, high), (low, high)].map(|(x, y)| DVec3::new(x, y, 0.0))
    };
    if triangles.is_empty() {
        let sides = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X].map(Beyond::Tile);
        let corners = square(0.0, SIZE)
            .into_iter()
            .map(|corner| origin + corner)
            .zip(sides)
            .collect();
        return (
            Vec::from_iter(solids.has_floor().then_some(Polygon { corners })),
            0.0,
        );
    }
    if solids.has_floor() {
        let [a, b, c, d] = square(-2.0 * MARGIN, SIZE + 2.0 * MARGIN);
        triangles.extend([[a, b, c], [a, c, d]]);
    }
    let polygons = recast(&triangles).map(|mesh| polygons_of(&mesh, origin));
    (
        polygons.unwrap_or_default(),
        1.0 + triangles.len() as f64 / TRIANGLES_A_COST,
    )
}

fn triangles_of(shape: &dyn Shape, mut visit: impl FnMut([parry3d_f64::math::Vector; 3])) {
    let (vertices, indices) = match shape.as_typed_shape() {
        TypedShape::Triangle(triangle) => return visit(*triangle.vertices()),
        TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
        TypedShape::Ball(ball) => ball.to_trimesh(16, 8),
        TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(24),
        TypedShape::Capsule(capsule) => capsule.to_trimesh(16, 8),
        TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
        _ => shape.compute_local_aabb().to_trimesh(),
    };
    indices
        .iter()
        .for_each(|corners| visit(corners.map(|corner| vertices[corner as usize])));
}

/// Recast has y up.
fn recast(triangles: &[[DVec3; 3]]) -> Option<PolygonNavmesh> {
    let bounds = Bounds::around(triangles.iter().flatten().copied());
    // Heights are counted from a multiple of the step, so that neighbours round alike.
    let low = ((bounds.min.z.max(HEIGHTS.0) - 0.2) / CELL_HEIGHT).floor() * CELL_HEIGHT + 0.001;
    let (near, far) = (-MARGIN as f32, (SIZE + MARGIN) as f32);
    let aabb = Aabb3d {
        min: Vec3::new(near, low as f32, near),
        max: Vec3::new(far, (bounds.max.z.min(HEIGHTS.1) + 0.2) as f32, far),
    };
    let area = |&[a, b, c]: &[DVec3; 3]| {
        let is_gentle = (b - a).cross(c - a).normalize_or_zero().z.abs()
            >= (STEEPEST_DEGREES + 0.01).to_radians().cos();
        if is_gentle {
            AreaType::DEFAULT_WALKABLE
        } else {
            AreaType::NOT_WALKABLE
        }
    };
    let mesh = TriMesh {
        vertices: triangles
            .iter()
            .flatten()
            .map(|at| Vec3A::new(at.x as f32, at.z as f32, at.y as f32))
            .collect(),
        indices: (0..triangles.len() as u32)
            .map(|index| UVec3::new(0, 1, 2) + 3 * index)
            .collect(),
        area_types: triangles.iter().map(area).collect(),
    };
    let (height, climb) = (
        (HEIGHT / CELL_HEIGHT).round() as u16,
        (STEP_HEIGHT / CELL_HEIGHT).round() as u16,
    );
    let mut field = HeightfieldBuilder {
        aabb,
        cell_size: CELL as f32,
        cell_height: CELL_HEIGHT as f32,
    }
    .build()
    .ok()?;
    field.rasterize_triangles(&mesh, climb).ok()?;
    field.filter_low_hanging_walkable_obstacles(climb);
    field.filter_ledge_spans(height, climb);
    field.filter_walkable_low_height_spans(height);
    let mut field = field.into_compact(height, climb).ok()?;
    field.erode_walkable_area((RADIUS / CELL).round() as u16);
    field.build_distance_field();
    field.build_regions(BORDER, 4, 400).ok()?;
    field
        .build_contours(1.1, 0, BuildContoursFlags::empty())
        .into_polygon_mesh(MOST_CORNERS)
        .ok()
}

fn polygons_of(mesh: &PolygonNavmesh, origin: DVec3) -> Vec<Polygon> {
    let point = |index: u16| {
        let at = mesh.vertices[usize::from(index)];
        origin
            + DVec3::new(
                f64::from(at.x) * CELL,
                f64::from(at.z) * CELL,
                f64::from(mesh.aabb.min.y) + f64::from(at.y) * CELL_HEIGHT,
            )
    };
    let beyond = |link: u16| match link {
        PolygonNavmesh::NO_CONNECTION => Beyond::Nothing,
        0x8000.. => {
            Beyond::Tile([IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y][usize::from(link & 3)])
        }
        polygon => Beyond::Polygon(polygon),
    };
    let size = usize::from(MOST_CORNERS);
    let polygon = |(indices, links): (&[u16], &[u16])| {
        let count = indices
            .iter()
            .take_while(|&&index| index != PolygonNavmesh::NO_INDEX)
            .count();
        // With y and z swapped, Recast's polygons run clockwise.
        let corners = (0..count)
            .rev()
            .map(|corner| (point(indices[(corner + 1) % count]), beyond(links[corner])));
        Polygon {
            corners: corners.collect(),
        }
    };
    mesh.polygons
        .chunks(size)
        .zip(mesh.polygon_neighbors.chunks(size))
        .map(polygon)
        .take_while(|polygon| polygon.corners.len() >= 3)
        .collect()
}
