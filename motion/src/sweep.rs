//! Continuous collision detection between a moving lash and a body.

use glam::DVec3;

use crate::Capsule;

/// A lash this near to a capsule touches it, in metres.
const TOLERANCE: f64 = 5e-4;

/// Where a lash first meets a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The index of the capsule.
    pub capsule: usize,
    /// How far through the move it happens, 0–1.
    pub share: f64,
    /// The lash's point that touches.
    pub position: DVec3,
    /// How far that point travels over the whole move, in metres.
    pub travel: f64,
}

/// Finds the first contact between a lash and the capsules. The lash has the given radius, and its
/// points move in straight lines from `before` to `after`.
///
/// ```
/// use glam::DVec3;
/// use whipcord_motion::{Capsule, sweep};
///
/// let post = Capsule { from: DVec3::ZERO, to: DVec3::Z * 2.0, radius: 0.5 };
/// let lash_at = |x| [DVec3::new(x, -1.0, 1.0), DVec3::new(x, 1.0, 1.0)];
///
/// // The lash moves 4 m, and meets the post after 1.5 m.
/// let contact = sweep(&lash_at(-2.0), &lash_at(2.0), 0.0, &[post]).unwrap();
/// assert!((contact.share - 1.5 / 4.0).abs() < 1e-3);
/// ```
pub fn sweep(
    before: &[DVec3],
    after: &[DVec3],
    radius: f64,
    capsules: &[Capsule],
) -> Option<Contact> {
    let mut first: Option<Contact> = None;
    for (from, to) in before.windows(2).zip(after.windows(2)) {
        let moves = [to[0] - from[0], to[1] - from[1]];
        let fastest = moves[0].length().max(moves[1].length());
        for (index, capsule) in capsules.iter().enumerate() {
            let mut share = 0.0;
            // This is conservative advancement. No point of the piece moves faster than its faster
            // end, so these steps cannot skip a contact.
            while first.map_or(share <= 1.0, |first| share < first.share) {
                let piece = [from[0] + moves[0] * share, from[1] + moves[1] * share];
                let (along, distance) = nearest(piece, [capsule.from, capsule.to]);
                let gap = distance - capsule.radius - radius;
                if gap <= TOLERANCE {
                    let travel = moves[0].lerp(moves[1], along).length();
                    first = Some(Contact {
                        capsule: index,
                        share,
                        position: piece[0].lerp(piece[1], along),
                        travel,
                    });
                    break;
                }
                share += gap / fastest;
            }
        }
    }
    first
}

/// Returns how far along `a` its nearest point to `b` is, from 0 to 1, and the distance between the
/// two segments.
fn nearest(a: [DVec3; 2], b: [DVec3; 2]) -> (f64, f64) {
    let (u, v, apart) = (a[1] - a[0], b[1] - b[0], a[0] - b[0]);
    let (uu, uv, vv) = (u.dot(u), u.dot(v), v.dot(v));
    let share = |over: f64, under: f64| {
        if under > 1e-18 {
            (over / under).clamp(0.0, 1.0)
        } else {
            0.0
        }
    };
    let on_lines = share(uv * v.dot(apart) - vv * u.dot(apart), uu * vv - uv * uv);
    let on_b = share(v.dot(apart) + uv * on_lines, vv);
    let on_a = share(uv * on_b - u.dot(apart), uu);
    (on_a, (apart + u * on_a - v * on_b).length())
}
