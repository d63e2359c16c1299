//! What props are made of, and the calls that move rigid ones.

use glam::DVec3;
use whipcord_entities::ranges;
use whipcord_entities::text::number_text;
use whipcord_physics::dynamics::{MAX_ANGULAR_SPEED, MAX_SPEED, RigidBody};
use whipcord_scripting_values::read::{self, Reader};
use whipcord_scripting_values::{Result, ScriptError};

use super::params::{Position, VECTOR3};
use super::table::{Call, Param, Shape, Type, api};

pub(super) struct PropCalls;

#[api]
impl PropCalls {
    /// Its mass in kg, up to 100,000. The default, 0, means the mass of solid wood of its size.
    #[getter]
    fn mass(call: &Call) -> f64 {
        call.prop().material.mass
    }

    #[setter]
    fn assign_mass(call: &Call, mass: Mass) -> bool {
        (call.world_mut()).change_material(call.id(), |material| material.mass = mass.0)
    }

    /// Its friction, from 0 to 2. The default is 0.6. Two props that touch use the mean of theirs.
    #[getter]
    fn friction(call: &Call) -> f64 {
        call.prop().material.friction
    }

    #[setter]
    fn assign_friction(call: &Call, friction: Friction) -> bool {
        (call.world_mut()).change_material(call.id(), |material| material.friction = friction.0)
    }

    /// The share of its speed that a bounce keeps, from 0 to 1. The default is 0.1. Two props that
    /// touch use the higher of theirs.
    #[getter]
    fn bounce(call: &Call) -> f64 {
        call.prop().material.bounce
    }

    #[setter]
    fn assign_bounce(call: &Call, bounce: Bounce) -> bool {
        (call.world_mut()).change_material(call.id(), |material| material.bounce = bounce.0)
    }

    /// The velocity of its centre of mass, in m/s. It is zero unless the prop is rigid.
    #[getter]
    fn velocity(call: &Call) -> DVec3 {
        read_body(call, RigidBody::velocity)
    }

    /// How fast it turns about the world's axes, in rad/s. It is zero unless the prop is rigid.
    #[getter]
    fn angular_velocity(call: &Call) -> DVec3 {
        read_body(call, RigidBody::angular_velocity)
    }

    /// Whether it is rigid and has come to rest.
    #[getter]
    fn sleeping(call: &Call) -> bool {
        read_body(call, RigidBody::is_sleeping)
    }

    /// Pushes a rigid prop with an impulse in kg·m/s. It acts at a point in the world, or else at
    /// the centre of mass. `angularImpulse` is in kg·m²/s.
    #[method]
    fn apply_impulse(
        call: &Call,
        impulse: Impulse,
        point: Option<Position>,
        angular_impulse: Option<Impulse>,
    ) -> bool {
        call.world_mut().change_body(call.id(), |body| {
            let point = point.map_or(body.centre(), |point| point.0);
            let angular = angular_impulse.map_or(DVec3::ZERO, |angular| angular.0);
            body.apply_impulse(impulse.0, point, angular);
        })
    }

    /// Sets a rigid prop's velocity, up to 200 m/s. If `angular` is given, it sets the angular
    /// velocity too, up to 100 rad/s.
    #[method]
    fn set_velocity(call: &Call, velocity: Velocity, angular: Option<AngularVelocity>) -> bool {
        set_velocity(call, velocity.0, angular.map(|angular| angular.0))
    }

    /// Lets a sleeping rigid prop move again.
    #[method]
    fn wake(call: &Call) -> bool {
        call.world_mut().change_body(call.id(), RigidBody::wake)
    }

    /// Stops a rigid prop where it is, even in the air, until something wakes it.
    #[method]
    fn sleep(call: &Call) -> bool {
        call.world_mut().put_to_sleep(call.id())
    }

    /// Puts a rigid prop back where it was spawned, with no velocity.
    #[method]
    fn reset_physics(call: &Call) -> bool {
        call.world_mut().reset_body(call.id())
    }
}

fn read_body<T: Default>(call: &Call, read: impl FnOnce(&RigidBody) -> T) -> T {
    let mut world = call.world_mut();
    world.body(call.id()).map(read).unwrap_or_default()
}

fn set_velocity(call: &Call, velocity: DVec3, angular: Option<DVec3>) -> bool {
    call.world_mut().change_body(call.id(), |body| {
        body.set_velocity(velocity, angular.unwrap_or(body.angular_velocity()))
    })
}

/// Whether the prop that the call is made on is in the world, and simulated.
pub(super) fn is_rigid(call: &Call) -> bool {
    let world = call.world();
    (world.props.get(call.id())).is_some_and(|prop| prop.entity().is_rigid())
}

/// What `launch` does to a rigid prop.
pub(super) fn launch(call: &Call, velocity: DVec3, spin: Option<DVec3>) -> Result<bool> {
    if velocity.length() > MAX_SPEED {
        return Err(ScriptError::range_error(format!(
            "a rigid prop can be launched at up to {MAX_SPEED} m/s"
        )));
    }
    Ok(set_velocity(call, velocity, spin))
}

pub(super) fn refuse_to_glide(call: &Call) -> Result<()> {
    if is_rigid(call) {
        return Err(ScriptError::type_error(
            "a rigid prop can't glide; use setVelocity, or set its physics to 'static' first",
        ));
    }
    Ok(())
}

pub(super) fn lash_hit_shape() -> Shape {
    Shape::new("PropLashHit", "Where a lash struck a prop.")
        .required("position", VECTOR3, "The point of contact, in the world.")
        .required(
            "speed",
            Type::Number,
            "The speed of that part of the lash, in m/s.",
        )
}

#[derive(Param)]
#[param(number = ranges::MASS)]
struct Mass(f64);

#[derive(Param)]
#[param(number = ranges::FRICTION)]
struct Friction(f64);

#[derive(Param)]
#[param(number = ranges::UNIT)]
struct Bounce(f64);

#[derive(Param)]
#[param(read = impulse, ty = VECTOR3)]
struct Impulse(DVec3);

fn impulse(reader: &Reader) -> Result<DVec3> {
    read::vector(reader, ranges::IMPULSE)
}

#[derive(Param)]
#[param(read = velocity, ty = VECTOR3)]
struct Velocity(DVec3);

fn velocity(reader: &Reader) -> Result<DVec3> {
    no_longer_than(reader, MAX_SPEED, "m/s")
}

#[derive(Param)]
#[param(read = angular_velocity, ty = VECTOR3)]
struct AngularVelocity(DVec3);

fn angular_velocity(reader: &Reader) -> Result<DVec3> {
    no_longer_than(reader, MAX_ANGULAR_SPEED, "rad/s")
}

pub(super) fn no_longer_than(reader: &Reader, most: f64, unit: &str) -> Result<DVec3> {
    // Rounding can make a vector that was scaled to the limit a little longer.
    let most_rounded = most * (1.0 + 1e-12);
    let vector = read::vector(reader, ranges::FINITE)?;
    if vector.length() > most_rounded {
        let (path, length) = (reader.path(), number_text(vector.length()));
        return Err(ScriptError::range_error(format!(
            "{path} must be at most {most} {unit} in all, got {length} {unit}"
        )));
    }
    Ok(vector)
}
