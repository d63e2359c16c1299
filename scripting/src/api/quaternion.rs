//! `Quaternion`.

use glam::{DQuat, DVec3, EulerRot};
use whipcord_entities::ranges::FINITE;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::numbers::{CommonMethods, Numbers, all_finite, finite};
use super::params::{Finite, VECTOR3};
use super::table::{Call, Group, Output, Param, Receiver, Type, api};
use super::vectors::Vector;

const CLASS: Numbers<4> = Numbers {
    class: "Quaternion",
    fields: ["w", "x", "y", "z"],
    range: FINITE,
};

pub(super) fn class() -> Group {
    let group = Quaternion::group().with_fields(&CLASS.fields);
    group.with(CommonMethods::entries())
}

/// A quaternion whose parts are finite.
#[derive(Param)]
#[param(read = quaternion, ty = Type::Named(CLASS.class))]
struct Quaternion(DQuat);

/// A rotation. Its angles are in radians. Methods that return `this` change the quaternion.
#[api(class = "kcds.math.Quaternion")]
impl Quaternion {
    /// Makes a quaternion. With no arguments, it is the identity.
    #[constructor]
    fn new(w: Option<Finite>, x: Option<Finite>, y: Option<Finite>, z: Option<Finite>) -> Self {
        let [x, y, z] = [x, y, z].map(|part| part.map_or(0.0, |part| part.0));
        Self(DQuat::from_xyzw(x, y, z, w.map_or(1.0, |w| w.0)))
    }

    /// The rotation that turns nothing.
    fn identity() -> Self {
        Self(DQuat::IDENTITY)
    }

    /// The rotation `Rz · Ry · Rx`.
    fn from_euler(x: Finite, y: Finite, z: Finite) -> Result<Self> {
        checked(DQuat::from_euler(EulerRot::ZYX, z.0, y.0, x.0))
    }

    /// A turn about an axis, which can have any length but 0.
    fn from_axis_angle(axis: Axis, angle: Finite) -> Result<Self> {
        checked(DQuat::from_axis_angle(axis.0, angle.0))
    }

    /// Sets every part.
    #[mutator]
    fn set(w: Finite, x: Finite, y: Finite, z: Finite) -> Self {
        Self(DQuat::from_xyzw(x.0, y.0, z.0, w.0))
    }

    /// Sets it to the other rotation followed by this one.
    #[mutator]
    fn mul(this: Self, other: Self) -> Result<Self> {
        checked(this.0 * other.0)
    }

    /// Makes its length 1.
    #[mutator]
    fn normalize(this: Unit) -> Result<Self> {
        checked(this.0)
    }

    /// Negates x, y and z.
    #[mutator]
    fn conjugate(this: Self) -> Self {
        Self(this.0.conjugate())
    }

    /// Sets it to the rotation that undoes it.
    #[mutator]
    fn inverse(this: Self) -> Result<Self> {
        checked(normalized(this.0)?.conjugate() / this.0.length())
    }

    /// Turns it that share of the short way to the other rotation.
    #[mutator]
    fn slerp(this: Unit, other: Unit, share: Finite) -> Result<Self> {
        checked(this.0.slerp(other.0, share.0))
    }

    /// The dot product.
    #[method]
    fn dot(this: Self, other: Self) -> Result<f64> {
        finite(this.0.dot(other.0))
    }

    /// A turned copy of the vector.
    #[method]
    fn rotate_vector(this: Unit, vector: Vector<3>) -> Result<Vector<3>> {
        Vector::checked((this.0 * DVec3::from(vector.0)).into())
    }

    /// The angles that `fromEuler` would take.
    #[method]
    fn to_euler(this: Unit) -> Result<Vector<3>> {
        let (z, y, x) = this.0.to_euler(EulerRot::ZYX);
        Vector::checked([x, y, z])
    }
}

fn quaternion(reader: &Reader) -> Result<DQuat> {
    CLASS.read(reader).map(from_fields)
}

fn from_fields([w, x, y, z]: [f64; 4]) -> DQuat {
    DQuat::from_xyzw(x, y, z, w)
}

fn checked(q: DQuat) -> Result<Quaternion> {
    all_finite(q.to_array()).map(|_| Quaternion(q))
}

impl Receiver<'_> for Quaternion {
    fn of(call: &Call) -> Result<Self> {
        CLASS.this(call).map(from_fields).map(Self)
    }
}

impl Output for Quaternion {
    fn ty() -> Type {
        Type::Named(CLASS.class)
    }

    fn into_value(self) -> Value {
        CLASS.instance([self.0.w, self.0.x, self.0.y, self.0.z])
    }
}

/// A quaternion that has been scaled to length 1.
#[derive(Param)]
#[param(read = unit, ty = Type::Named(CLASS.class))]
struct Unit(DQuat);

impl Receiver<'_> for Unit {
    fn of(call: &Call) -> Result<Self> {
        normalized(Quaternion::of(call)?.0).map(Self)
    }
}

fn unit(reader: &Reader) -> Result<DQuat> {
    normalized(quaternion(reader)?)
}

fn normalized(q: DQuat) -> Result<DQuat> {
    Some(q / q.length())
        .filter(|unit| unit.is_normalized())
        .ok_or_else(|| ScriptError::range_error("a quaternion of length 0 is no rotation"))
}

/// A vector that has been scaled to length 1.
#[derive(Param)]
#[param(read = axis, ty = VECTOR3)]
struct Axis(DVec3);

fn axis(reader: &Reader) -> Result<DVec3> {
    let axis = DVec3::from(Vector::<3>::CLASS.read(reader)?).try_normalize();
    axis.ok_or_else(|| reader.out_of_range("longer than 0"))
}
