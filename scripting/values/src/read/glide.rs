//! The arguments of `glideTo` and `followPath`.

use glam::{DQuat, DVec3};
use whipcord_entities::ranges;
use whipcord_entities::text::number_text;
use whipcord_motion::Leg;

use super::playback::options;
use super::{Object, Reader, orientation};
use crate::Result;

/// The default length of a glide, in milliseconds.
pub const DEFAULT_GLIDE_MS: f64 = 400.0;

fn is_smooth(fields: &Object) -> Result<bool> {
    Ok(fields
        .word("ease", &[("smooth", true), ("linear", false)])?
        .unwrap_or(true))
}

/// Reads `glideTo`'s options: its one leg, and whether it is smooth.
pub fn glide_options(reader: &Reader, position: DVec3, rotation: DQuat) -> Result<(Leg, bool)> {
    options(reader, &["ms", "arc", "ease"], |fields| {
        let (ms, arc) = (
            fields.number("ms", ranges::GLIDE_MS)?,
            fields.number("arc", ranges::GLIDE_ARC)?,
        );
        Ok((
            Leg {
                seconds: ms.unwrap_or(DEFAULT_GLIDE_MS) / 1000.0,
                position,
                rotation,
                arc: arc.unwrap_or(0.0),
            },
            is_smooth(&fields)?,
        ))
    })
}

/// Reads `followPath`'s points. A point without a rotation keeps the previous point's, starting
/// from `rotation`.
pub fn path_legs(
    reader: &Reader,
    rotation: DQuat,
    position: fn(&Reader) -> Result<DVec3>,
) -> Result<Vec<Leg>> {
    legs(reader, rotation, position, |ms| ms.number(ranges::GLIDE_MS))
}

/// Like [`path_legs`], for points whose `ms` count from the start of the path.
pub fn timed_path_legs(
    reader: &Reader,
    rotation: DQuat,
    position: fn(&Reader) -> Result<DVec3>,
) -> Result<Vec<Leg>> {
    let mut previous = None;
    legs(reader, rotation, position, |field| {
        let Some(start) = previous else {
            return field
                .number(ranges::GLIDE_MS)
                .inspect(|&ms| previous = Some(ms));
        };
        let (ms, longest) = (field.number(ranges::FINITE)?, ranges::GLIDE_MS.max);
        if ms <= start || ms - start > longest {
            return Err(field.out_of_range(format!(
                "later than {} by at most {longest}, since it counts from the start",
                number_text(start)
            )));
        }
        previous = Some(ms);
        Ok(ms - start)
    })
}

/// `duration` reads a point's `ms`, and gives the milliseconds since the point before.
fn legs(
    reader: &Reader,
    mut rotation: DQuat,
    position: fn(&Reader) -> Result<DVec3>,
    mut duration: impl FnMut(&Reader) -> Result<f64>,
) -> Result<Vec<Leg>> {
    reader.list(ranges::PATH_LEGS, "points", |point| {
        let fields = point.object(["ms", "position", "rotation", "arc"])?;
        let (seconds, position) = (
            duration(&fields.field("ms"))? / 1000.0,
            position(&fields.field("position"))?,
        );
        rotation = fields
            .optional("rotation", orientation)?
            .unwrap_or(rotation);
        Ok(Leg {
            seconds,
            position,
            rotation,
            arc: fields.number("arc", ranges::GLIDE_ARC)?.unwrap_or(0.0),
        })
    })
}

/// Reads `followPath`'s options: whether it is smooth.
pub fn path_is_smooth(reader: &Reader) -> Result<bool> {
    options(reader, &["ease"], |fields| is_smooth(&fields))
}
