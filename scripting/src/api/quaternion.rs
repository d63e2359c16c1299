//! `Quaternion`.

use glam::{DQuat, DVec3, EulerRot};
use whipcord_protocol::ranges::FINITE;
use whipcord_protocol::{Result, ScriptError, Value};

use super::vectors::{Numbers, finite, vector, with_copies};
use super::{Call, Group};

const QUATERNION: Numbers<4> = Numbers {
    class: "Quaternion",
    fields: ["w", "x", "y", "z"],
    range: FINITE,
};

fn from_fields([w, x, y, z]: [f64; 4]) -> DQuat {
    DQuat::from_xyzw(x, y, z, w)
}

fn this(call: &Call) -> Result<DQuat> {
    QUATERNION.this(call).map(from_fields)
}

fn other(call: &Call) -> Result<DQuat> {
    QUATERNION.read(&call.arg(0)).map(from_fields)
}

fn make(q: DQuat) -> Result<Value> {
    QUATERNION.make([q.w, q.x, q.y, q.z])
}

fn unit(q: DQuat) -> Result<DQuat> {
    Some(q / q.length())
        .filter(|unit| unit.is_normalized())
        .ok_or_else(|| ScriptError::range_error("a quaternion of length 0 is no rotation"))
}

pub(super) fn quaternion() -> Group {
    let class = Group::class(
        "kcds.math.Quaternion",
        "A rotation. Its angles are in radians. Methods that return `this` change the quaternion.",
    )
    .with_fields(&QUATERNION.fields)
    .constructed_by(
        "new(w?: number, x?: number, y?: number, z?: number)",
        "With no arguments, no turn.",
        |call| QUATERNION.arguments(call, [1.0, 0.0, 0.0, 0.0].map(Some)),
    )
    .function("identity(): Quaternion", "No turn.", |_| {
        make(DQuat::IDENTITY)
    })
    .function(
        "fromEuler(x: number, y: number, z: number): Quaternion",
        "The rotation `Rz · Ry · Rx`.",
        |call| {
            let [x, y, z] = [0, 1, 2].map(|index| call.arg(index).number(FINITE));
            let (x, y, z) = (x?, y?, z?);
            make(DQuat::from_euler(EulerRot::ZYX, z, y, x))
        },
    )
    .function(
        "fromAxisAngle(axis: Vector3, angle: number): Quaternion",
        "A turn about an axis of any length but 0.",
        |call| {
            let axis = DVec3::from(vector().read(&call.arg(0))?)
                .try_normalize()
                .ok_or_else(|| call.arg(0).out_of_range("longer than 0"))?;
            make(DQuat::from_axis_angle(axis, call.arg(1).number(FINITE)?))
        },
    )
    .mutator(
        "set(w: number, x: number, y: number, z: number): this",
        "Sets every part.",
        |call| QUATERNION.arguments(call, [None; 4]),
    )
    .mutator(
        "mul(other: Quaternion): this",
        "Becomes the other turn followed by this one.",
        |call| make(this(call)? * other(call)?),
    )
    .mutator("normalize(): this", "Makes its length 1.", |call| {
        make(unit(this(call)?)?)
    })
    .mutator("conjugate(): this", "Negates x, y and z.", |call| {
        make(this(call)?.conjugate())
    })
    .mutator(
        "inverse(): this",
        "Becomes the turn that undoes it.",
        |call| this(call).and_then(|q| make(unit(q)?.conjugate() / q.length())),
    )
    .mutator(
        "slerp(other: Quaternion, share: number): this",
        "Turns that share of the short way to the other.",
        |call| make(unit(this(call)?)?.slerp(unit(other(call)?)?, call.arg(1).number(FINITE)?)),
    )
    .method(
        "dot(other: Quaternion): number",
        "The dot product.",
        |call| finite(this(call)?.dot(other(call)?)),
    )
    .method(
        "rotateVector(vector: Vector3): Vector3",
        "A turned copy of the vector.",
        |call| {
            vector().make((unit(this(call)?)? * DVec3::from(vector().read(&call.arg(0))?)).into())
        },
    )
    .method(
        "toEuler(): Vector3",
        "The angles that `fromEuler` would take.",
        |call| {
            let (z, y, x) = unit(this(call)?)?.to_euler(EulerRot::ZYX);
            vector().make([x, y, z])
        },
    );
    with_copies(class)
}
