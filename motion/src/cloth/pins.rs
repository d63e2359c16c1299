//! Which points are pinned, and how far each other point can get from its nearest pin.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

/// The points within this many metres of the furthest on the pinned side are pinned.
const PIN_METRES: f64 = 0.01;
/// The reach of a point that no pin holds.
const UNLIMITED: f64 = 1e12;

/// A point's nearest pin, measured along the cloth's edges. Holding every point within its reach
/// keeps a long cloth from stretching, which the links alone would need many passes for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tether {
    pub pin: usize,
    /// It is 0 for a pin.
    pub reach: f64,
}

pub(super) fn tethers(rest: &[DVec3], neighbours: &[Vec<u16>], side: Option<DVec3>) -> Vec<Tether> {
    let loose = Tether {
        pin: 0,
        reach: UNLIMITED,
    };
    let mut tethers = vec![loose; rest.len()];
    let Some(side) = side.and_then(DVec3::try_normalize) else {
        return tethers;
    };
    let heights = rest.iter().map(|point| point.dot(side));
    let top = heights.fold(f64::MIN, f64::max);
    let pins = (0..rest.len()).filter(|&point| rest[point].dot(side) >= top - PIN_METRES);
    // Dijkstra's search, from all the pins at once. Positive floats sort as their bits do.
    let mut waiting: BinaryHeap<_> = pins.map(|pin| Reverse((0_u64, pin, pin))).collect();
    while let Some(Reverse((bits, point, pin))) = waiting.pop() {
        let reach = f64::from_bits(bits);
        if reach >= tethers[point].reach {
            continue;
        }
        tethers[point] = Tether { pin, reach };
        for next in neighbours[point].iter().map(|&next| usize::from(next)) {
            let reach = reach + rest[point].distance(rest[next]);
            if reach < tethers[next].reach {
                waiting.push(Reverse((reach.to_bits(), next, pin)));
            }
        }
    }
    tethers
}
