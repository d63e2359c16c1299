//! The way by which a player came to a reported position.

use glam::DVec3;

/// A route has at most this many corners.
pub const MAX_CORNERS: usize = 12;
const CORNER_BYTES: usize = 6;

/// The last few points at which a player's path bent. It lets the server check a move around a
/// corner when the datagrams in between were lost.
///
/// ```
/// use glam::dvec3;
/// use whipcord_protocol::Route;
///
/// let (corner, end) = (dvec3(1.0, 0.5, 0.0), dvec3(2.0, 0.0, 0.0));
/// let route = Route::new(&[corner], end);
/// assert_eq!(Route::from_bytes(route.as_bytes()).corners(end), [corner]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route(Vec<u8>);

impl Route {
    /// Packs the newest corners, given oldest first, as centimetres from the path's end. Those more
    /// than 327 m from it are left out.
    pub fn new(corners: &[DVec3], end: DVec3) -> Self {
        let offset = |corner: &DVec3| ((*corner - end) * 100.0).round();
        let fits = |corner: &&DVec3| offset(corner).abs().max_element() <= i16::MAX.into();
        let count = corners
            .iter()
            .rev()
            .take_while(fits)
            .take(MAX_CORNERS)
            .count();
        let parts = corners[corners.len() - count..]
            .iter()
            .flat_map(|corner| offset(corner).to_array());
        Self(parts.flat_map(|part| (part as i16).to_le_bytes()).collect())
    }

    /// Reads a route. Bytes that don't make one count as a route with no corners.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let is_whole = bytes.len().is_multiple_of(CORNER_BYTES);
        if is_whole && bytes.len() <= MAX_CORNERS * CORNER_BYTES {
            Self(bytes.to_vec())
        } else {
            Self::default()
        }
    }

    /// What is sent. A route with no corners is empty.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Its corners, oldest first, for a path that ends here.
    pub fn corners(&self, end: DVec3) -> Vec<DVec3> {
        let corner = |bytes: &[u8]| {
            let part = |axis: usize| i16::from_le_bytes([bytes[2 * axis], bytes[2 * axis + 1]]);
            end + DVec3::from_array([0, 1, 2].map(|axis| f64::from(part(axis)))) / 100.0
        };
        self.0.chunks_exact(CORNER_BYTES).map(corner).collect()
    }
}
