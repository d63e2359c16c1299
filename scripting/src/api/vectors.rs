//! `Vector2`, `Vector3` and `Vector4`.

use glam::DVec3;
use whipcord_entities::ranges::FINITE;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::numbers::{CommonMethods, Numbers, all_finite, finite, lerp};
use super::params::Finite;
use super::table::{Arguments, Call, Group, Output, Param, Parameter, Receiver, Type, api};

const AXES: &[&str] = &["x", "y", "z", "w"];
const PATHS: [&str; 3] = [
    "kcds.math.Vector2",
    "kcds.math.Vector3",
    "kcds.math.Vector4",
];

/// The class of vectors with `N` parts.
pub(super) fn class<const N: usize>() -> Group {
    let group = Vector::<N>::group().with_fields(&AXES[..N]);
    group.with(CommonMethods::entries())
}

/// A vector whose parts are finite.
pub(super) struct Vector<const N: usize>(pub(super) [f64; N]);

// Methods take `this` after `other`, so that a mistake in the argument is reported first.
/// Wherever a vector is expected, a plain object with the same fields works too. Methods that
/// return `this` change the vector.
#[api(class = PATHS[N - 2])]
impl<const N: usize> Vector<N> {
    /// Makes a vector. Parts that are left out are 0.
    #[constructor]
    fn new(parts: Parts<N, Option<Finite>>) -> Self {
        Self(parts.0.map(|part| part.map_or(0.0, |part| part.0)))
    }

    /// A vector with every part 0.
    fn zero() -> Self {
        Self([0.0; N])
    }

    /// A vector with every part 1.
    fn one() -> Self {
        Self([1.0; N])
    }

    /// Its length.
    #[getter]
    fn length(this: Self) -> Result<f64> {
        finite(length(this.0))
    }

    /// The square of its length.
    #[getter]
    fn length_squared(this: Self) -> Result<f64> {
        finite(dot(this.0, this.0))
    }

    /// Sets every part.
    #[mutator]
    fn set(parts: Parts<N, Finite>) -> Self {
        Self(parts.0.map(|part| part.0))
    }

    /// Adds the other vector to it.
    #[mutator]
    fn add(other: Self, this: Self) -> Result<Self> {
        this.combine(other.0, |a, b| a + b)
    }

    /// Subtracts the other vector from it.
    #[mutator]
    fn sub(other: Self, this: Self) -> Result<Self> {
        this.combine(other.0, |a, b| a - b)
    }

    /// Multiplies each part.
    #[mutator]
    fn mul(other: Factors<N>, this: Self) -> Result<Self> {
        this.combine(other.0, |a, b| a * b)
    }

    /// Divides each part. Dividing by zero is a `RangeError`.
    #[mutator]
    fn div(other: Factors<N>, this: Self) -> Result<Self> {
        if other.0.contains(&0.0) {
            return Err(ScriptError::range_error("can't divide by zero"));
        }
        this.combine(other.0, |a, b| a / b)
    }

    /// Makes its length 1. A zero vector stays as it is.
    #[mutator]
    fn normalize(this: Self) -> Result<Self> {
        let length = length(this.0);
        let scaled = |part| if length > 0.0 { part / length } else { 0.0 };
        Self::checked(this.0.map(scaled))
    }

    /// Moves it that share of the way to the other vector.
    #[mutator]
    fn lerp(other: Self, this: Self, share: Finite) -> Result<Self> {
        Self::checked(lerp(this.0, other.0, share.0))
    }

    /// The dot product.
    #[method]
    fn dot(other: Self, this: Self) -> Result<f64> {
        finite(dot(this.0, other.0))
    }

    /// The distance to the other vector.
    #[method]
    fn distance(other: Self, this: Self) -> Result<f64> {
        let difference: [f64; N] = std::array::from_fn(|index| this.0[index] - other.0[index]);
        finite(length(difference))
    }
}

/// What only `Vector2` has.
pub(super) struct Vector2;

#[api]
impl Vector2 {
    /// The unit vector along +y.
    fn up() -> Vector<2> {
        Vector([0.0, 1.0])
    }

    /// The unit vector along +x.
    fn right() -> Vector<2> {
        Vector([1.0, 0.0])
    }
}

/// What only `Vector3` has.
pub(super) struct Vector3;

#[api]
impl Vector3 {
    /// The unit vector along +y, as in KCDS, although the world is z-up.
    fn up() -> Vector<3> {
        Vector([0.0, 1.0, 0.0])
    }

    /// The unit vector along +z, as in KCDS, although a body faces +y.
    fn forward() -> Vector<3> {
        Vector([0.0, 0.0, 1.0])
    }

    /// The unit vector along +x.
    fn right() -> Vector<3> {
        Vector([1.0, 0.0, 0.0])
    }

    /// Sets it to its cross product with the other vector.
    #[mutator]
    fn cross(other: Vector<3>, this: Vector<3>) -> Result<Vector<3>> {
        Vector::checked(DVec3::from(this.0).cross(other.0.into()).into())
    }
}

impl<const N: usize> Vector<N> {
    pub(super) const CLASS: Numbers<N> = Numbers {
        class: ["Vector2", "Vector3", "Vector4"][N - 2],
        fields: *AXES.first_chunk().expect("a vector has up to four parts"),
        range: FINITE,
    };

    pub(super) fn checked(parts: [f64; N]) -> Result<Self> {
        all_finite(parts).map(Self)
    }

    fn combine(&self, other: [f64; N], operation: fn(f64, f64) -> f64) -> Result<Self> {
        Self::checked(std::array::from_fn(|index| {
            operation(self.0[index], other[index])
        }))
    }
}

impl<const N: usize> Param<'_> for Vector<N> {
    fn ty() -> Type {
        Type::Named(Self::CLASS.class)
    }

    fn read(_: &Call, reader: &Reader) -> Result<Self> {
        Self::CLASS.read(reader).map(Self)
    }
}

impl<const N: usize> Receiver<'_> for Vector<N> {
    fn of(call: &Call) -> Result<Self> {
        Self::CLASS.this(call).map(Self)
    }
}

impl<const N: usize> Output for Vector<N> {
    fn ty() -> Type {
        Type::Named(Self::CLASS.class)
    }

    fn into_value(self) -> Value {
        Self::CLASS.instance(self.0)
    }
}

/// A vector, or one number for all of its parts.
struct Factors<const N: usize>([f64; N]);

impl<const N: usize> Param<'_> for Factors<N> {
    fn ty() -> Type {
        Type::Number.or(<Vector<N> as Param>::ty())
    }

    fn read(_: &Call, reader: &Reader) -> Result<Self> {
        match reader.value().fields() {
            Some(_) => Vector::CLASS.read(reader).map(Self),
            None => Ok(Self([reader.number(FINITE)?; N])),
        }
    }
}

/// One argument for each of a vector's parts, named `x`, `y` and so on.
struct Parts<const N: usize, T>([T; N]);

impl<'a, const N: usize, T: Param<'a> + Default> Arguments<'a> for Parts<N, T> {
    fn describe(_: &'static str) -> Vec<Parameter> {
        AXES[..N]
            .iter()
            .flat_map(|axis| T::describe(axis))
            .collect()
    }

    fn take(call: &Call<'a>, first: usize, _: &'static str) -> Result<Self> {
        let mut parts = std::array::from_fn(|_| T::default());
        for (index, part) in parts.iter_mut().enumerate() {
            *part = T::take(call, first + index, AXES[index])?;
        }
        Ok(Self(parts))
    }
}

fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| a * b).sum()
}

fn length<const N: usize>(parts: [f64; N]) -> f64 {
    match dot(parts, parts) {
        squared if squared.is_normal() => squared.sqrt(),
        // The square has overflowed or underflowed, which the slower `hypot` avoids.
        _ => parts.into_iter().fold(0.0, f64::hypot),
    }
}
