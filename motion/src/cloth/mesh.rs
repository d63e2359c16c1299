//! A cloth's points at rest, and which of them are linked.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::DVec3;

/// The most points that a cloth may have.
pub const MAX_POINTS: usize = 4096;
/// Vertices that round to the same multiple of this are one point.
const WELD_METRES: f64 = 1e-4;
const SHEET_CELLS: u16 = 12;
/// How many links are solved at once. No two of a group share a point.
pub(super) const GROUP: usize = 4;
/// A point's tangents are chosen among this many of its neighbours.
const MOST_NEIGHBOURS: usize = 8;

/// Why triangles can't be cloth. Each message continues a sentence that names the model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each has its message")]
pub enum ClothError {
    #[error("has no triangles")]
    NoTriangles,
    #[error("has {0} vertices, and cloth may have at most {MAX_POINTS}")]
    TooManyPoints(usize),
    #[error("has a triangle with a corner that is missing, or is not a finite number")]
    BadCorner,
}

/// The shape of a cloth. Every cloth of one model shares it, at any scale.
#[derive(Debug, PartialEq)]
pub struct ClothMesh {
    points: Vec<DVec3>,
    triangles: Vec<[u16; 3]>,
    /// The triangles' sides, in groups. A group is filled up with links from the point after the
    /// last to itself.
    pub(super) edges: Vec<[u16; 2]>,
    /// The far corners of each two triangles that share a side, grouped in the same way.
    pub(super) bends: Vec<[u16; 2]>,
    pub(super) neighbours: Vec<Vec<u16>>,
    /// For each point, the ends of two lines that span the cloth around it.
    pub(super) tangents: Vec<[u16; 4]>,
}

impl ClothMesh {
    /// Welds the vertices that lie in the same place, such as those along a texture's seam.
    pub fn new(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Result<Self, ClothError> {
        let (mut points, mut known) = (Vec::new(), HashMap::new());
        let mut welded = Vec::with_capacity(3 * triangles.len());
        for &corner in triangles.as_flattened() {
            let vertex = vertices.get(corner as usize).filter(|at| at.is_finite());
            let vertex = *vertex.ok_or(ClothError::BadCorner)?;
            let cell = (vertex / WELD_METRES).round().to_array().map(|x| x as i64);
            welded.push(*known.entry(cell).or_insert_with(|| {
                points.push(vertex);
                (points.len() - 1) as u16
            }));
        }
        if points.len() > MAX_POINTS {
            return Err(ClothError::TooManyPoints(points.len()));
        }
        // A model with a back has each triangle twice.
        let mut seen = BTreeSet::new();
        let mut triangles = welded.as_chunks::<3>().0.to_vec();
        triangles.retain(|&(mut corners)| {
            corners.sort_unstable();
            corners[0] < corners[1] && corners[1] < corners[2] && seen.insert(corners)
        });
        if triangles.is_empty() {
            return Err(ClothError::NoTriangles);
        }
        Ok(Self::linked(points, triangles))
    }

    /// The model `shape:sheet`, which is a [`square`](Self::square) of 12 by 12 cells.
    pub fn sheet() -> Self {
        Self::square(SHEET_CELLS)
    }

    /// An upright square of 1 m that stands on the origin and runs along x. Its points go row by
    /// row from the top left. It has 1 to 63 cells each way.
    pub fn square(cells: u16) -> Self {
        let cells = cells.clamp(1, 63);
        let (side, share) = (cells + 1, |index| f64::from(index) / f64::from(cells));
        let point = |index| DVec3::new(share(index % side) - 0.5, 0.0, 1.0 - share(index / side));
        let cell = |index: u16| {
            let (row, column) = (index / cells, index % cells);
            let (top, bottom) = (row * side + column, (row + 1) * side + column);
            // The diagonals alternate, so that it folds alike either way.
            if (row + column) % 2 == 0 {
                [[top, bottom, bottom + 1], [top, bottom + 1, top + 1]]
            } else {
                [[top, bottom, top + 1], [top + 1, bottom, bottom + 1]]
            }
        };
        Self::linked(
            (0..side * side).map(point).collect(),
            (0..cells * cells).flat_map(cell).collect(),
        )
    }

    /// Its points at rest, in the model's frame.
    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    /// Each triangle's corners, as indices into the points.
    pub fn triangles(&self) -> &[[u16; 3]] {
        &self.triangles
    }

    fn linked(points: Vec<DVec3>, triangles: Vec<[u16; 3]>) -> Self {
        let (mut far_corners, mut bends) = (BTreeMap::new(), BTreeSet::new());
        for &[a, b, c] in &triangles {
            for [from, to, far] in [[a, b, c], [b, c, a], [c, a, b]] {
                if let Some(other) = far_corners.insert([from.min(to), from.max(to)], far) {
                    bends.insert([far.min(other), far.max(other)]);
                }
            }
        }
        let mut neighbours = vec![Vec::new(); points.len()];
        for &[a, b] in far_corners.keys() {
            neighbours[usize::from(a)].push(b);
            neighbours[usize::from(b)].push(a);
        }
        let around = neighbours.iter().zip(0..);
        Self {
            tangents: around
                .map(|(around, own)| tangents(&points, own, around))
                .collect(),
            edges: grouped(far_corners.into_keys().collect(), points.len()),
            bends: grouped(bends.into_iter().collect(), points.len()),
            neighbours,
            points,
            triangles,
        }
    }
}

/// Sorts links into rounds in which no point occurs twice, and fills each round's last group.
fn grouped(mut links: Vec<[u16; 2]>, point_count: usize) -> Vec<[u16; 2]> {
    let (mut sorted, mut is_used) = (Vec::new(), vec![false; point_count]);
    while !links.is_empty() {
        is_used.fill(false);
        sorted.extend(links.extract_if(.., |link| {
            let [a, b] = link.map(usize::from);
            let is_free = !is_used[a] && !is_used[b];
            if is_free {
                (is_used[a], is_used[b]) = (true, true);
            }
            is_free
        }));
        let filler = [point_count as u16; 2];
        sorted.resize(sorted.len().next_multiple_of(GROUP), filler);
    }
    sorted
}

/// The longest line among a point and its neighbours, and the one that reaches furthest across it.
fn tangents(points: &[DVec3], own: u16, neighbours: &[u16]) -> [u16; 4] {
    let ends = || {
        let nearest = neighbours.iter().take(MOST_NEIGHBOURS);
        nearest.copied().chain([own])
    };
    let span = |[a, b]: [u16; 2]| points[usize::from(b)] - points[usize::from(a)];
    let best = |score: &dyn Fn(DVec3) -> f64| {
        let lines = ends().flat_map(|a| ends().filter(move |&b| a < b).map(move |b| [a, b]));
        let best = lines.max_by(|&a, &b| score(span(a)).total_cmp(&score(span(b))));
        best.unwrap_or([own; 2])
    };
    let along = best(&DVec3::length_squared);
    let across = best(&|line| line.cross(span(along)).length_squared());
    [along[0], along[1], across[0], across[1]]
}
