//! Places a whip's handle, and shapes the lash when an animation or a setting controls it.

use glam::{DMat3, DQuat, DVec3};

use crate::{HANDLE_LENGTH, Hand, Moment, PhysicalProp, PropKind, TrackSpace, Transform};

/// What decides a rope's or a lash's shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LashSource {
    /// An animation's lash track.
    Track,
    /// Lashes on an animation's keys.
    Keys,
    /// The arc of `curl` and `sway`, held exactly.
    Shape,
    /// The rope simulation that each client runs.
    Physics,
}

/// A physical prop as it is held at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Holding {
    /// The prop's settings, with the animations' prop keys applied.
    pub prop: PhysicalProp,
    /// The position of the hand's slot, where a handle, rope or chain starts.
    pub hand: DVec3,
    /// Where the rope or lash starts: a whip's handle's tip, or the hand.
    pub start: DVec3,
    /// The handle's axes as columns: along, right and up.
    pub axes: DMat3,
    /// What decides the shape of the rope or lash.
    pub source: LashSource,
    /// The lash track's frames per second of animation time, or 0 without a track.
    pub track_rate: f64,
}

impl Holding {
    /// Places the prop in the hand and writes the lash's points to `lash`.
    ///
    /// The points come from the first of `moments` that has a lash, or else from the arc of the
    /// `shape` setting. `lash` stays empty when physics alone decides.
    pub(crate) fn new<'a>(
        prop: PhysicalProp,
        slot: &Transform,
        body: DQuat,
        moments: impl Iterator<Item = Moment<'a>>,
        lash: &mut Vec<DVec3>,
    ) -> Self {
        let twist = if prop.hand == Hand::Left {
            -prop.grip.twist
        } else {
            prop.grip.twist
        };
        let handle =
            slot.rotation * crate::turn_from_degrees(DVec3::new(prop.grip.pitch, 0.0, twist));
        let axes = DMat3::from_cols(handle * DVec3::NEG_Z, handle * DVec3::X, handle * DVec3::Y);
        let hand = slot.position;
        let mut holding = Self {
            prop,
            hand,
            start: hand,
            axes,
            source: LashSource::Physics,
            track_rate: 0.0,
        };
        if prop.kind == PropKind::Whip {
            holding.start += axes.x_axis * HANDLE_LENGTH;
            holding.source = holding.lay_lash(body, moments, lash);
        }
        holding
    }

    fn lay_lash<'a>(
        &mut self,
        body: DQuat,
        moments: impl Iterator<Item = Moment<'a>>,
        lash: &mut Vec<DVec3>,
    ) -> LashSource {
        for moment in moments {
            let clip = moment.mix.heaviest();
            let time = moment.time_in(clip);
            if let Some(track) = &clip.track {
                let axes = match track.space {
                    TrackSpace::Handle => self.axes,
                    TrackSpace::Body => {
                        DMat3::from_cols(body * DVec3::Y, body * DVec3::X, body * DVec3::Z)
                    }
                };
                self.track_rate = track.rate;
                lay(
                    self.start,
                    axes,
                    track.pieces(time, moment.looped.then(|| clip.length())),
                    lash,
                );
                return LashSource::Track;
            }
            if let Some(pieces) = clip.key_lashes.pieces(time) {
                lay(self.start, self.axes, pieces, lash);
                return LashSource::Keys;
            }
        }
        if self.prop.physics.shape > 0.0 {
            lay(self.start, self.axes, arc(&self.prop), lash);
        }
        if self.prop.physics.shape >= 1.0 {
            LashSource::Shape
        } else {
            LashSource::Physics
        }
    }
}

fn lay(start: DVec3, axes: DMat3, pieces: impl Iterator<Item = DVec3>, lash: &mut Vec<DVec3>) {
    let mut point = start;
    lash.push(point);
    lash.extend(pieces.map(|piece| {
        point += axes * piece;
        point
    }));
}

/// Divides a circular arc into equal chords, so that the lash has exactly the prop's length.
fn arc(prop: &PhysicalProp) -> impl Iterator<Item = DVec3> {
    let (toward, degrees) =
        DVec3::new(0.0, prop.physics.sway, prop.physics.curl).normalize_and_length();
    let (count, length) = (f64::from(prop.segments), prop.length);
    (0..prop.segments).map(move |index| {
        let (sin, cos) = (degrees.to_radians() * (f64::from(index) + 0.5) / count).sin_cos();
        (DVec3::X * cos + toward * sin) * (length / count)
    })
}
