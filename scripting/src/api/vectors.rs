//! `Vector2`, `Vector3` and `Vector4`, and what all classes of plain numbers share.

use whipcord_protocol::ranges::{FINITE, Range};
use whipcord_protocol::read::Reader;
use whipcord_protocol::{Result, ScriptError, Value};

use super::{Call, Group};

/// A class whose instances are `N` named numbers.
pub(super) struct Numbers<const N: usize> {
    pub(super) class: &'static str,
    pub(super) fields: [&'static str; N],
    pub(super) range: Range,
}

impl<const N: usize> Numbers<N> {
    /// An instance, or a plain object with the same fields.
    pub(super) fn read(&self, reader: &Reader) -> Result<[f64; N]> {
        if reader.value().fields().is_none() {
            return Err(reader.wrong_type(format!(
                "a {} or {{ {} }}",
                self.class,
                self.fields.join(", ")
            )));
        }
        let fields = reader.object(self.fields)?;
        try_array(|index| fields.field(self.fields[index]).number(self.range))
    }

    pub(super) fn this(&self, call: &Call) -> Result<[f64; N]> {
        self.read(&call.reader("this", call.this))
    }

    /// The call's arguments, one for each field. Without a default, one is required.
    pub(super) fn arguments(&self, call: &Call, defaults: [Option<f64>; N]) -> Result<Value> {
        self.make(try_array(|index| {
            match (call.arg(index).given(), defaults[index]) {
                (None, Some(default)) => Ok(default),
                _ => call.arg(index).number(self.range),
            }
        })?)
    }

    pub(super) fn make(&self, numbers: [f64; N]) -> Result<Value> {
        let fields = self
            .fields
            .into_iter()
            .zip(numbers)
            .map(|(name, number)| Ok((name.into(), finite(number)?)));
        Ok(Value::Instance(self.class, fields.collect::<Result<_>>()?))
    }
}

fn try_array<const N: usize>(mut make: impl FnMut(usize) -> Result<f64>) -> Result<[f64; N]> {
    let mut numbers = [0.0; N];
    numbers
        .iter_mut()
        .enumerate()
        .try_for_each(|(index, number)| make(index).map(|made| *number = made))?;
    Ok(numbers)
}

pub(super) fn finite(number: f64) -> Result<Value> {
    // Adding 0 turns −0 into 0, which scripts would otherwise print and compare differently.
    if number.is_finite() {
        Ok((number + 0.0).into())
    } else {
        Err(ScriptError::range_error(
            "the result is too large for a number",
        ))
    }
}

pub(super) fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(super) fn lerp<const N: usize>(a: [f64; N], b: [f64; N], share: f64) -> [f64; N] {
    std::array::from_fn(|index| a[index] * (1.0 - share) + b[index] * share)
}

/// The methods that every class of plain numbers has.
pub(super) fn with_copies(group: Group) -> Group {
    group
        .method("clone(): this", "A copy.", |call| Ok(call.this.clone()))
        .method(
            "toJSON(): object",
            "Its fields as a plain object.",
            |call| {
                Ok(Value::Object(
                    call.this.fields().unwrap_or_default().to_vec(),
                ))
            },
        )
        .method("toString(): string", "Its class and its numbers.", |call| {
            let Value::Instance(class, fields) = call.this else {
                return Ok(Value::Undefined);
            };
            Ok(format!(
                "{class}({})",
                fields
                    .iter()
                    .map(|(_, number)| number.describe())
                    .collect::<Vec<_>>()
                    .join(", ")
            )
            .into())
        })
}

pub(super) const fn vector<const N: usize>() -> Numbers<N> {
    let (mut fields, mut index) = ([""; N], 0);
    while index < N {
        fields[index] = ["x", "y", "z", "w"][index];
        index += 1;
    }
    Numbers {
        class: ["Vector2", "Vector3", "Vector4"][N - 2],
        fields,
        range: FINITE,
    }
}

/// The vector that it is called on, and its first argument.
fn pair<const N: usize>(call: &Call, number_serves: bool) -> Result<([f64; N], [f64; N])> {
    let other = match call.arg(0) {
        other if number_serves && other.value().fields().is_none() => [other.number(FINITE)?; N],
        other => vector().read(&other)?,
    };
    Ok((vector().this(call)?, other))
}

fn each<const N: usize>(
    (a, b): ([f64; N], [f64; N]),
    operation: fn(f64, f64) -> f64,
) -> Result<Value> {
    vector::<N>().make(std::array::from_fn(|index| operation(a[index], b[index])))
}

fn length<const N: usize>(numbers: [f64; N]) -> f64 {
    Some(dot(numbers, numbers))
        .filter(|squared| squared.is_normal())
        .map_or_else(|| numbers.into_iter().fold(0.0, f64::hypot), f64::sqrt)
}

macro_rules! vector_class {
    ($n:literal, $class:literal, $optional:literal, $required:literal, $fields:expr) => {
        with_copies(
            Group::class(concat!("kcds.math.", $class), "Wherever one is due, a plain object with the same fields serves. Methods that return `this` change the vector.")
                .with_fields($fields)
                .constructed_by(concat!("new(", $optional, ")"), "Parts that are left out are 0.", |call| vector::<$n>().arguments(call, [Some(0.0); $n]))
                .function(concat!("zero(): ", $class), "Every part 0.", |_| vector().make([0.0; $n]))
                .function(concat!("one(): ", $class), "Every part 1.", |_| vector().make([1.0; $n]))
                .getter("length: number", "Its length.", |call| finite(length(vector::<$n>().this(call)?)))
                .getter("lengthSquared: number", "The square of its length.", |call| vector::<$n>().this(call).and_then(|this| finite(dot(this, this))))
                .mutator(concat!("set(", $required, "): this"), "Sets every part.", |call| vector::<$n>().arguments(call, [None; $n]))
                .mutator(concat!("add(other: ", $class, "): this"), "Adds.", |call| each(pair::<$n>(call, false)?, |a, b| a + b))
                .mutator(concat!("sub(other: ", $class, "): this"), "Subtracts.", |call| each(pair::<$n>(call, false)?, |a, b| a - b))
                .mutator(concat!("mul(other: number | ", $class, "): this"), "Multiplies each part.", |call| each(pair::<$n>(call, true)?, |a, b| a * b))
                .mutator(concat!("div(other: number | ", $class, "): this"), "Divides each part. Dividing by zero is a `RangeError`.", |call| match pair::<$n>(call, true)? {
                    (_, divisors) if divisors.contains(&0.0) => Err(ScriptError::range_error("can't divide by zero")),
                    both => each(both, |a, b| a / b),
                })
                .mutator("normalize(): this", "Makes its length 1. A zero vector stays as it is.", |call| {
                    let this = vector::<$n>().this(call)?;
                    each((this, [length(this); $n]), |part, length| if length > 0.0 { part / length } else { 0.0 })
                })
                .mutator(concat!("lerp(other: ", $class, ", share: number): this"), "Moves that share of the way to the other.", |call| {
                    let (this, other) = pair::<$n>(call, false)?;
                    vector().make(lerp(this, other, call.arg(1).number(FINITE)?))
                })
                .method(concat!("dot(other: ", $class, "): number"), "The dot product.", |call| pair::<$n>(call, false).and_then(|(a, b)| finite(dot(a, b))))
                .method(concat!("distance(other: ", $class, "): number"), "The distance to the other.", |call| {
                    pair::<$n>(call, false).and_then(|(a, b)| finite(length::<$n>(std::array::from_fn(|index| a[index] - b[index]))))
                }),
        )
    };
}

pub(super) fn vector2() -> Group {
    vector_class!(
        2,
        "Vector2",
        "x?: number, y?: number",
        "x: number, y: number",
        &["x", "y"]
    )
    .function("up(): Vector2", "+y.", |_| vector().make([0.0, 1.0]))
    .function("right(): Vector2", "+x.", |_| vector().make([1.0, 0.0]))
}

pub(super) fn vector3() -> Group {
    vector_class!(
        3,
        "Vector3",
        "x?: number, y?: number, z?: number",
        "x: number, y: number, z: number",
        &["x", "y", "z"]
    )
    .function(
        "up(): Vector3",
        "+y, as in KCDS, although the world is z-up.",
        |_| vector().make([0.0, 1.0, 0.0]),
    )
    .function(
        "forward(): Vector3",
        "+z, as in KCDS, although a body faces +y.",
        |_| vector().make([0.0, 0.0, 1.0]),
    )
    .function("right(): Vector3", "+x.", |_| {
        vector().make([1.0, 0.0, 0.0])
    })
    .mutator(
        "cross(other: Vector3): this",
        "Becomes the cross product.",
        |call| {
            pair(call, false)
                .and_then(|(a, b)| vector().make(glam::DVec3::from(a).cross(b.into()).into()))
        },
    )
}

pub(super) fn vector4() -> Group {
    vector_class!(
        4,
        "Vector4",
        "x?: number, y?: number, z?: number, w?: number",
        "x: number, y: number, z: number, w: number",
        &["x", "y", "z", "w"]
    )
}
