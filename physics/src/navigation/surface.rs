//! Finds places on the mesh, and walks straight across it.

use glam::{DVec2, DVec3, IVec2};

use super::tile::{Beyond, Polygon, nearest_on, tile_at};
use super::{Pending, Surface};

/// A place this far from the mesh, such as one against a wall, still counts as on it.
const SNAP_METRES: f64 = 1.0;
/// Two tiles' edges meet if their rough heights differ by less than this, which is under any headroom.
const SEAM_HEIGHT: f64 = 1.5;
/// Points this far outside a polygon still count as in it.
const SLACK: f64 = 1e-6;

/// Names a polygon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PolygonId {
    pub(super) tile: IVec2,
    serial: u32,
    pub(super) index: u16,
}

/// A place on the mesh.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub(super) polygon: PolygonId,
    /// Its height is only that of the mesh, which is rough.
    pub point: DVec3,
}

/// The part of an edge through which another polygon is reached, from its right end to its left.
pub(super) type Portal = (PolygonId, DVec3, DVec3);

impl Surface<'_> {
    /// The place on the mesh that is nearest to a point, if there is one within a metre, as seen from above.
    pub fn locate(&mut self, point: DVec3) -> Result<Option<Spot>, Pending> {
        let (flat, mut best) = (point.truncate(), None::<(f64, Spot)>);
        let (own, [low, high]) = (
            tile_at(flat),
            [flat - SNAP_METRES, flat + SNAP_METRES].map(tile_at),
        );
        let others = (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
        for tile in [own].into_iter().chain(others.filter(|tile| *tile != own)) {
            let (polygons, serial) = self.tile(tile)?;
            for (index, polygon) in (0..).zip(polygons.iter()) {
                let near = polygon.nearest(flat);
                let aside = near.truncate().distance(flat);
                let distance = aside + ((near.z - point.z).abs() - 0.3).max(0.0);
                if aside <= SNAP_METRES && best.is_none_or(|(least, _)| distance < least) {
                    best = Some((
                        distance,
                        Spot {
                            polygon: PolygonId {
                                tile,
                                serial,
                                index,
                            },
                            point: near,
                        },
                    ));
                }
            }
            if best.is_some_and(|(least, _)| least == 0.0) {
                break;
            }
        }
        Ok(best.map(|(_, spot)| spot))
    }

    /// Whether the tile of a spot is still as it was when the spot was found.
    pub fn is_current(&self, spot: &Spot) -> bool {
        let tile = self
            .navigation
            .tiles
            .get(&(self.dimension, spot.polygon.tile));
        tile.is_some_and(|tile| !tile.is_stale && tile.serial == spot.polygon.serial)
    }

    /// Visits the ways out through one edge of a polygon.
    pub(super) fn portals(
        &mut self,
        id: PolygonId,
        (from, to, beyond): (DVec3, DVec3, Beyond),
        mut visit: impl FnMut(Portal),
    ) -> Result<(), Pending> {
        let side = match beyond {
            Beyond::Nothing => return Ok(()),
            Beyond::Polygon(index) => {
                visit((PolygonId { index, ..id }, from, to));
                return Ok(());
            }
            Beyond::Tile(side) => side,
        };
        let (tile, (polygons, serial)) = (id.tile + side, self.tile(id.tile + side)?);
        for (index, polygon) in (0..).zip(polygons.iter()) {
            for (left, right, _) in polygon.edges().filter(|edge| edge.2 == Beyond::Tile(-side)) {
                let [start, end] =
                    [right, left].map(|corner| nearest_on(from, to, corner.truncate()));
                let middle = start.midpoint(end);
                if start.distance_squared(end) > 1e-4
                    && (nearest_on(left, right, middle.truncate()).z - middle.z).abs() < SEAM_HEIGHT
                {
                    visit((
                        PolygonId {
                            tile,
                            serial,
                            index,
                        },
                        start,
                        end,
                    ));
                }
            }
        }
        Ok(())
    }

    /// Goes straight toward a point, from a current spot. It returns where it got to and, if a wall
    /// stopped it, that wall's direction.
    pub fn walk(&mut self, from: Spot, to: DVec2) -> Result<(Spot, Option<DVec2>), Pending> {
        let (start, mut id, mut previous) = (from.point.truncate(), from.polygon, None);
        // A straight line meets each polygon once. The limit only guards against rounding at a corner.
        for _ in 0..64 + (start.distance(to) * 4.0) as usize {
            let (polygons, _) = self.tile(id.tile)?;
            let polygon = &polygons[usize::from(id.index)];
            let Some(share) = exit_share(polygon, start, to) else {
                return Ok((
                    Spot {
                        polygon: id,
                        point: to.extend(polygon.nearest(to).z),
                    },
                    None,
                ));
            };
            let (exit, mut next, mut wall) = (start.lerp(to, share), None, None);
            let is_at_exit = |a: DVec3, b: DVec3| {
                nearest_on(a, b, exit).truncate().distance_squared(exit) < 1e-8
            };
            for edge in polygon
                .edges()
                .filter(|&(a, b, _)| inside(a, b, to) < -SLACK && is_at_exit(a, b))
            {
                self.portals(id, edge, |(other, a, b)| {
                    next = next.or((is_at_exit(a, b) && Some(other) != previous).then_some(other))
                })?;
                wall = (edge.1 - edge.0).truncate().try_normalize();
            }
            let Some(next) = next else {
                return Ok((
                    Spot {
                        polygon: id,
                        point: polygon.nearest(exit),
                    },
                    wall.or(Some(DVec2::ZERO)),
                ));
            };
            (previous, id) = (Some(id), next);
        }
        Ok((from, Some(DVec2::ZERO)))
    }

    /// The same as [`walk`](Self::walk), but it goes on along a wall.
    pub fn slide(&mut self, from: Spot, to: DVec2) -> Result<Spot, Pending> {
        let (stop, wall) = self.walk(from, to)?;
        let Some(wall) = wall else { return Ok(stop) };
        let at = stop.point.truncate();
        Ok(self.walk(stop, at + wall * wall.dot(to - at))?.0)
    }
}

/// How far a point is on the inner side of an edge.
fn inside(from: DVec3, to: DVec3, point: DVec2) -> f64 {
    (to - from)
        .truncate()
        .normalize_or_zero()
        .perp_dot(point - from.truncate())
}

/// The share of a line after which it leaves a polygon, unless it ends in it.
fn exit_share(polygon: &Polygon, start: DVec2, end: DVec2) -> Option<f64> {
    let shares = polygon.edges().filter_map(|(from, to, _)| {
        let (before, after) = (inside(from, to, start), inside(from, to, end));
        (after < -SLACK).then(|| {
            if before > 0.0 {
                before / (before - after)
            } else {
                0.0
            }
        })
    });
    shares.reduce(f64::min)
}
