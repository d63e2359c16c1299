//! Props that clients show on their way to a new place.

use glam::{DQuat, DVec3};
use whipcord_entities::ranges;
use whipcord_motion::{Glide, Leg, Transform};
use whipcord_resources::Difference;
use whipcord_scripting_values::read::{self, Reader};
use whipcord_scripting_values::{Result, ScriptError};

use super::params::{Orientation, VECTOR3};
use super::props::PropPosition;
use super::rigid_props;
use super::table::{Call, Options, Param, Type, api};

pub(super) struct PropCalls;

#[api]
impl PropCalls {
    /// Moves it smoothly on clients, with one message. On the server it arrives at once. It throws
    /// on a rigid prop.
    #[method]
    fn glide_to(
        call: &Call,
        position: PropPosition,
        rotation: Option<Orientation>,
        options: GlideOptions,
    ) -> Result<bool> {
        rigid_props::refuse_to_glide(call)?;
        let (mut leg, smooth) = options.0;
        leg.position = position.0;
        leg.rotation = rotation.map_or(call.prop().place().rotation, |rotation| rotation.0);
        Ok(glide(call, vec![leg], smooth, None))
    }

    /// Like `glideTo`, but along a path of 1 to 32 points. Its `ease` is `'linear'` by default in
    /// edition 2, and `'smooth'` in edition 1. `spin` is as for `launch`.
    #[method]
    fn follow_path(call: &Call, points: Path, options: Option<PathOptions>) -> Result<bool> {
        rigid_props::refuse_to_glide(call)?;
        let PathOptions { ease, spin } = options.unwrap_or_default();
        let by_default = !call.has(Difference::PathTimesCountFromStart);
        let smooth = ease.map_or(by_default, |is_smooth| is_smooth.0);
        Ok(glide(call, points.0, smooth, spin))
    }

    /// Throws it along a parabola, at a velocity of up to 1000 m/s along each axis. Nothing stops
    /// it, not even the floor. On the server it is at the end of its flight at once. On a rigid
    /// prop, it sets the velocity and the spin instead.
    #[method]
    fn launch(call: &Call, velocity: Velocity, options: Option<LaunchOptions>) -> Result<bool> {
        let LaunchOptions { ms, gravity, spin } = options.unwrap_or_default();
        if call.prop().place().attachment.is_some() {
            return Err(ScriptError::type_error(
                "an attached prop can't be launched; spawn a free one in its place",
            ));
        }
        if rigid_props::is_rigid(call) {
            return rigid_props::launch(call, velocity.0, spin.map(|spin| spin.0));
        }
        let from = call.prop().place().shown(call.host.now());
        let seconds = ms.0 / 1000.0;
        let fall = gravity.0 * seconds * seconds / 2.0;
        let flight = Leg {
            seconds,
            position: from.position + velocity.0 * seconds - DVec3::Z * fall,
            rotation: from.rotation.normalize(),
            arc: fall / 4.0,
        };
        // One leg can rise only so far above its chord.
        let count = (flight.arc / ranges::GLIDE_ARC.max).sqrt() as usize + 1;
        let legs: Vec<Leg> = flight
            .split(from.position, flight.rotation, count)
            .collect();
        if !legs
            .iter()
            .all(|leg| ranges::COORDINATE.contains_all(leg.position))
        {
            return Err(ScriptError::range_error(format!(
                "the flight must stay within {} m of the origin along each axis",
                ranges::COORDINATE.max
            )));
        }
        Ok(glide(call, legs, false, spin))
    }
}

/// A leg that has no destination yet, and whether the glide is smooth.
#[derive(Param)]
#[param(read = glide_options, ty = Type::Named("GlideOptions"), optional)]
struct GlideOptions((Leg, bool));

fn glide_options(reader: &Reader) -> Result<(Leg, bool)> {
    read::glide_options(reader, DVec3::ZERO, DQuat::IDENTITY)
}

struct Path(Vec<Leg>);

impl Param<'_> for Path {
    fn ty() -> Type {
        Type::Named("PathPoint").array()
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let (rotation, position) = (call.prop().place().rotation, call.position_reader());
        let legs = call.read_by_edition(
            Difference::PathTimesCountFromStart,
            || read::path_legs(reader, rotation, position),
            || read::timed_path_legs(reader, rotation, position),
        );
        legs.map(Self)
    }
}

#[derive(Options)]
#[options(inline)]
struct PathOptions {
    ease: Option<IsSmooth>,
    spin: Option<Spin>,
}

#[derive(Param)]
#[param(words = EASES)]
struct IsSmooth(bool);

pub(super) const EASES: &[(&str, bool)] = &[("smooth", true), ("linear", false)];

/// How a launched prop flies.
#[derive(Options)]
pub(super) struct LaunchOptions {
    /// How long it flies.
    #[field(default = 1000.0)]
    ms: FlightMs,
    /// In m/s².
    #[field(default = 9.81)]
    gravity: Gravity,
    /// Its angular velocity about the world's axes, up to 100 rad/s about each.
    spin: Option<Spin>,
}

#[derive(Param)]
#[param(number = ranges::GLIDE_MS)]
struct FlightMs(f64);

#[derive(Param)]
#[param(number = ranges::LAUNCH_GRAVITY)]
struct Gravity(f64);

#[derive(Param)]
#[param(read = velocity, ty = VECTOR3)]
struct Velocity(DVec3);

fn velocity(reader: &Reader) -> Result<DVec3> {
    read::vector(reader, ranges::LAUNCH_VELOCITY)
}

#[derive(Param)]
#[param(read = spin, ty = VECTOR3)]
struct Spin(DVec3);

fn spin(reader: &Reader) -> Result<DVec3> {
    read::vector(reader, ranges::SPIN)
}

/// Starts from where the prop is shown now, so that a glide can cut another short without a jump.
fn glide(call: &Call, legs: Vec<Leg>, smooth: bool, spin: Option<Spin>) -> bool {
    let (start, spin) = (call.host.now(), spin.map_or(DVec3::ZERO, |spin| spin.0));
    call.change_place(|place| {
        let Transform { position, rotation } = place.shown(start);
        (place.position, place.rotation) = legs
            .last()
            .map_or((position, rotation), |end| (end.position, end.rotation));
        if spin != DVec3::ZERO {
            let seconds: f64 = legs.iter().map(|leg| leg.seconds).sum();
            place.rotation = (DQuat::from_scaled_axis(spin * seconds) * place.rotation).normalize();
        }
        place.spin = spin;
        place.glide = Some(Box::new(Glide {
            start,
            position,
            rotation: rotation.normalize(),
            smooth,
            legs,
        }));
    })
}
