//! Continuous collision detection between a moving lash and a body.

use glam::DVec3;

use crate::{Bounds, Capsule};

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
    LashMove::new(before, after, radius).first_contact(&Hitbox::new(capsules.to_vec()))
}

/// A body's capsules with their bounding boxes, for testing against many lashes.
#[derive(Clone, Debug)]
pub struct Hitbox {
    capsules: Vec<(Capsule, Bounds)>,
    bounds: Bounds,
}

impl Hitbox {
    /// A contact's `capsule` is an index into these.
    pub fn new(capsules: impl IntoIterator<Item = Capsule>) -> Self {
        let with_bounds = |capsule| (capsule, Bounds::of_capsule(&capsule));
        let capsules: Vec<_> = capsules.into_iter().map(with_bounds).collect();
        let boxes = capsules.iter().map(|(_, bounds)| *bounds);
        Self {
            bounds: boxes.fold(Bounds::EMPTY, Bounds::union),
            capsules,
        }
    }

    /// The box around all of the capsules.
    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }
}

/// One move of a lash with its bounding boxes, for testing against many bodies. See [`sweep`].
#[derive(Clone, Debug)]
pub struct LashMove<'a> {
    before: &'a [DVec3],
    after: &'a [DVec3],
    radius: f64,
    /// For each piece, the box around all that it can touch.
    pieces: Vec<Bounds>,
    bounds: Bounds,
}

impl<'a> LashMove<'a> {
    /// A lash of this radius, whose points move in straight lines from `before` to `after`.
    pub fn new(before: &'a [DVec3], after: &'a [DVec3], radius: f64) -> Self {
        let pieces: Vec<_> = before
            .windows(2)
            .zip(after.windows(2))
            .map(|(from, to)| {
                Bounds::around([from[0], from[1], to[0], to[1]]).grown(radius + 2.0 * TOLERANCE)
            })
            .collect();
        let bounds = pieces.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        Self {
            before,
            after,
            radius,
            pieces,
            bounds,
        }
    }

    /// The box around all that the lash can touch.
    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    /// Where the lash first meets this body.
    pub fn first_contact(&self, body: &Hitbox) -> Option<Contact> {
        self.contacts(body).last()
    }

    /// Whether the lash meets this body at all, which is quicker to find out than where it first
    /// does.
    pub fn touches(&self, body: &Hitbox) -> bool {
        self.contacts(body).next().is_some()
    }

    /// Contacts with the body, each earlier than the one before it.
    fn contacts(&self, body: &Hitbox) -> impl Iterator<Item = Contact> {
        let pieces = if self.bounds.overlaps(&body.bounds) {
            &self.pieces[..]
        } else {
            &[]
        };
        let mut earliest = None;
        pieces
            .iter()
            .enumerate()
            .filter(|(_, swept)| swept.overlaps(&body.bounds))
            .flat_map(|(piece, swept)| {
                let capsules = body.capsules.iter().enumerate();
                capsules
                    .filter(|(_, (_, bounds))| swept.overlaps(bounds))
                    .map(move |(index, (capsule, _))| (piece, index, capsule))
            })
            .filter_map(move |(piece, index, capsule)| {
                let contact = self.advance(piece, index, capsule, earliest)?;
                earliest = Some(contact.share);
                Some(contact)
            })
    }

    /// Where one piece meets one capsule, if that is before the share `limit`.
    fn advance(
        &self,
        piece: usize,
        index: usize,
        capsule: &Capsule,
        limit: Option<f64>,
    ) -> Option<Contact> {
        let (from, to) = (&self.before[piece..], &self.after[piece..]);
        let moves = [to[0] - from[0], to[1] - from[1]];
        let fastest = moves[0].length().max(moves[1].length());
        let mut share = 0.0;
        // This is conservative advancement. No point of the piece moves faster than its faster
        // end, so these steps cannot skip a contact.
        while limit.map_or(share <= 1.0, |limit| share < limit) {
            let ends = [from[0] + moves[0] * share, from[1] + moves[1] * share];
            let (along, distance) = nearest(ends, [capsule.from, capsule.to]);
            let gap = distance - capsule.radius - self.radius;
            if gap <= TOLERANCE {
                return Some(Contact {
                    capsule: index,
                    share,
                    position: ends[0].lerp(ends[1], along),
                    travel: moves[0].lerp(moves[1], along).length(),
                });
            }
            share += gap / fastest;
        }
        None
    }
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
