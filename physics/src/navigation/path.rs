//! The shortest way between two places: A* over the polygons, pulled tight by the funnel algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::surface::{PolygonId, Spot};
use super::{Pending, Surface};

/// A search gives up after this many polygons.
const MOST_VISITS: usize = 50_000;
/// Visiting this many polygons takes about as long as building a tile.
const VISITS_A_TILE: f64 = 4000.0;
/// A way passes this far from a corner, where the opening is wide enough.
const CORNER_GAP: f64 = 0.05;

struct Visit {
    polygon: PolygonId,
    /// Where it was entered, the distance walked until there, and the opening's right and left ends.
    point: DVec3,
    metres: f64,
    portal: [DVec3; 2],
    before: usize,
}

impl Surface<'_> {
    /// The corners of the way from a current spot to a point, ending at the nearest place to it. It is
    /// `None` if there is no way.
    pub fn find_path(&mut self, from: Spot, to: DVec3) -> Result<Option<Vec<DVec3>>, Pending> {
        let Some(goal) = self.locate(to)? else {
            return Ok(None);
        };
        if self.is_straight(from, goal)? {
            return Ok(Some(vec![goal.point]));
        } else if self.navigation.allowance <= 0.0 {
            return Err(Pending);
        }
        let Some(portals) = self.search(from, goal)? else {
            return Ok(None);
        };
        self.shorten(from, &funnel(from.point, &portals)).map(Some)
    }

    fn is_straight(&mut self, from: Spot, to: Spot) -> Result<bool, Pending> {
        let (end, wall) = self.walk(from, to.point.truncate())?;
        Ok(wall.is_none() && (end.polygon == to.polygon || (end.point.z - to.point.z).abs() < 1.0))
    }

    /// Whether these corners can still be walked in turn from a current spot.
    pub fn is_open(
        &mut self,
        mut from: Spot,
        corners: impl Iterator<Item = DVec3>,
    ) -> Result<bool, Pending> {
        for corner in corners {
            (from, _) = self.walk(from, corner.truncate())?;
            if from.point.truncate().distance(corner.truncate()) > 0.01 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The openings on the way, ending with the goal as one of no width.
    fn search(&mut self, from: Spot, goal: Spot) -> Result<Option<Vec<[DVec3; 2]>>, Pending> {
        let (low, high) = self.region(from.point.truncate(), goal.point.truncate());
        let mut visits = vec![Visit {
            polygon: from.polygon,
            point: from.point,
            metres: 0.0,
            portal: [from.point; 2],
            before: 0,
        }];
        let mut best = FxHashMap::from_iter([(from.polygon, 0)]);
        // A distance is not negative, so its bits are in the same order.
        let mut open = BinaryHeap::from([Reverse((0_u64, 0_usize))]);
        while let Some(Reverse((_, index))) = open.pop().filter(|_| visits.len() < MOST_VISITS) {
            let Visit {
                polygon,
                point,
                metres,
                ..
            } = visits[index];
            if best.insert(polygon, usize::MAX) == Some(usize::MAX) {
                continue;
            } else if polygon == goal.polygon {
                let way = std::iter::successors(Some(index), |&index| Some(visits[index].before))
                    .take_while(|&index| index != 0);
                let mut portals: Vec<_> = [[goal.point; 2]]
                    .into_iter()
                    .chain(way.map(|index| visits[index].portal))
                    .collect();
                portals.reverse();
                return Ok(Some(portals));
            }
            self.navigation.allowance -= 1.0 / VISITS_A_TILE;
            let (polygons, _) = self.tile(polygon.tile)?;
            for edge in polygons[usize::from(polygon.index)].edges() {
                self.portals(polygon, edge, |(next, right, left)| {
                    let entry = crossing(point.truncate(), goal.point.truncate(), right, left);
                    let metres = metres + point.distance(entry);
                    let estimate = |point: DVec3, metres: f64| metres + point.distance(goal.point);
                    let is_better = |&known: &usize| {
                        visits.get(known).is_some_and(|known| {
                            estimate(entry, metres) < estimate(known.point, known.metres)
                        })
                    };
                    if next.tile.clamp(low, high) == next.tile
                        && best.get(&next).is_none_or(is_better)
                    {
                        best.insert(next, visits.len());
                        open.push(Reverse((estimate(entry, metres).to_bits(), visits.len())));
                        let inward = (left - right).clamp_length_max(3.0 * CORNER_GAP) / 3.0;
                        visits.push(Visit {
                            polygon: next,
                            point: entry,
                            metres,
                            portal: [right + inward, left - inward],
                            before: index,
                        });
                    }
                })?;
            }
        }
        Ok(None)
    }

    /// Leaves out the corners that only the choice of polygons has caused.
    fn shorten(&mut self, mut from: Spot, corners: &[DVec3]) -> Result<Vec<DVec3>, Pending> {
        let mut kept = Vec::new();
        for (index, &corner) in corners.iter().enumerate() {
            let next = corners
                .get(index + 1)
                .map(|&next| self.locate(next))
                .transpose()?
                .flatten();
            if next.map(|next| self.is_straight(from, next)).transpose()? != Some(true) {
                kept.push(corner);
                from = self.locate(corner)?.unwrap_or(from);
            }
        }
        Ok(kept)
    }
}

/// The point of an opening at which the way from one point to another is shortest.
fn crossing(from: DVec2, to: DVec2, right: DVec3, left: DVec3) -> DVec3 {
    let (start, edge) = (right.truncate(), (left - right).truncate());
    let [(along, off), (further, beyond)] = [from, to].map(|point| {
        (
            (point - start).dot(edge),
            edge.perp_dot(point - start).abs(),
        )
    });
    let share = (along + (further - along) * off / (off + beyond).max(1e-12))
        / edge.length_squared().max(1e-12);
    right.lerp(left, share.clamp(0.0, 1.0))
}

/// The corners of the shortest line from a point through some openings.
fn funnel(mut apex: DVec3, portals: &[[DVec3; 2]]) -> Vec<DVec3> {
    let (mut corners, mut next) = (Vec::new(), 0);
    // The funnel's right and left sides, each with the opening that it goes to.
    let mut sides = [(apex, 0); 2];
    while let Some(ends) = portals.get(next) {
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            let inward = |of: DVec3| {
                (of - apex)
                    .truncate()
                    .perp_dot((ends[side] - apex).truncate())
                    * sign
            };
            let (own, other) = (sides[side].0, sides[1 - side]);
            if inward(own) < 0.0 {
                continue;
            } else if other.0 == apex || inward(other.0) <= 0.0 {
                sides[side] = (ends[side], next);
            } else {
                (apex, next, sides) = (other.0, other.1, [other; 2]);
                corners.push(apex);
                break;
            }
        }
        next += 1;
    }
    corners.extend(portals.last().map(|ends| ends[0]));
    corners.dedup();
    corners
}
