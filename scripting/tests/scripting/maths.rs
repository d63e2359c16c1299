//! Vectors, quaternions and colours.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_8};

use serde_json::json;

use crate::support::{in_all, js_logs};

#[test]
fn some_methods_change_the_vector_and_return_it() {
    in_all(|prompt| {
        for (call, expected) in [
            ("add({ x: 1, y: 1, z: 1 })", [3.0, 4.0, 7.0]),
            ("sub(Vector3.one())", [1.0, 2.0, 5.0]),
            ("mul(2)", [4.0, 6.0, 12.0]),
            ("mul(v)", [4.0, 9.0, 36.0]),
            ("div(2)", [1.0, 1.5, 3.0]),
            ("normalize()", [2.0 / 7.0, 3.0 / 7.0, 6.0 / 7.0]),
            ("lerp(origin, 0.25)", [1.5, 2.25, 4.5]),
            ("set(7, 8, 9)", [7.0, 8.0, 9.0]),
            ("cross(Vector3.right())", [0.0, 6.0, -3.0]),
        ] {
            prompt.run("keep('v', new Vector3(2, 3, 6))");
            prompt.gives(&format!("same(v.{call}, v)"), true);
            prompt.gives_about("v", &expected);
        }
    });
}

#[test]
fn the_rest_leave_it_as_it_is() {
    in_all(|prompt| {
        prompt.run("keep('v', new Vector3(2, 3, 6))");
        prompt.gives(
            "[v.length, v.lengthSquared, v.dot(Vector3.one()), v.distance(origin)]",
            json!([7, 49, 11, 7]),
        );
        prompt.gives("v.clone().mul(2).toString()", "Vector3(4, 6, 12)");
        prompt.throws("v.div(0)", "RangeError");
        prompt.throws("v.div({ x: 1, y: 0, z: 1 })", "RangeError");
        prompt.throws("v.mul(1e308)", "RangeError");
        prompt.throws("v.add(new Vector2())", "TypeError");
        prompt.gives("v.toJSON()", json!({ "x": 2, "y": 3, "z": 6 }));
        prompt.gives(
            "[Vector3.up().y, Vector3.forward().z, Vector3.right().x]",
            json!([1, 1, 1]),
        );
        prompt.gives(
            "[Vector3.zero().normalize().length, new Vector2(3, 4).length, Vector4.one().length]",
            json!([0, 5, 2]),
        );
    });
}

#[test]
fn quaternions_turn_in_radians() {
    in_all(|prompt| {
        prompt.run(&format!(
            "keep('q', Quaternion.fromAxisAngle({{ x: 0, y: 0, z: 5 }}, {FRAC_PI_2}))"
        ));
        prompt.run(&format!(
            "keep('roll', Quaternion.fromEuler({FRAC_PI_2}, 0, 0))"
        ));
        prompt.gives_about("q", &[FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2]);
        prompt.gives_about("q.rotateVector(Vector3.right())", &[0.0, 1.0, 0.0]);
        prompt.gives_about("q.clone().mul(roll)", &[0.5; 4]);
        prompt.gives_about(
            "q.clone().mul(roll).toEuler()",
            &[FRAC_PI_2, 0.0, FRAC_PI_2],
        );
        prompt.gives_about(
            "Quaternion.fromEuler(0.1, 0.2, 0.3).toEuler()",
            &[0.1, 0.2, 0.3],
        );
        prompt.gives_about(
            "Quaternion.identity().slerp(q, 0.5)",
            &[FRAC_PI_8.cos(), 0.0, 0.0, FRAC_PI_8.sin()],
        );
        prompt.gives_about("q.dot(roll)", &[0.5]);
        prompt.gives_about(
            "new Quaternion(1, 2, 3, 4).conjugate()",
            &[1.0, -2.0, -3.0, -4.0],
        );
        prompt.gives_about(
            "new Quaternion(1, 1, 1, 1).inverse()",
            &[0.25, -0.25, -0.25, -0.25],
        );
        prompt.gives_about(
            "new Quaternion().set(0, 3, 0, 4).normalize()",
            &[0.0, 0.6, 0.0, 0.8],
        );
        prompt.throws("Quaternion.fromAxisAngle(origin, 1)", "RangeError");
    });
}

#[test]
fn colours_convert_to_and_from_hex() {
    in_all(|prompt| {
        prompt.gives(
            "Color.fromRGB(255, 51, 0)",
            json!({ "r": 1, "g": 0.2, "b": 0, "a": 1 }),
        );
        prompt.gives(
            "[Color.fromHex('#F80').toHex(), Color.fromHex('12345678').toHex(true)]",
            json!(["#ff8800", "#12345678"]),
        );
        prompt.gives("Color.black().lerp(Color.white(), 0.2).toHex()", "#333333");
        prompt.throws("new Color(1.1, 0, 0)", "RangeError");
        prompt.throws("Color.fromRGB(256, 0, 0)", "RangeError");
        prompt.throws("Color.fromHex('#12345')", "TypeError");
    });
}

#[test]
fn a_vector_can_be_subclassed_or_sealed_but_a_frozen_one_does_not_change() {
    js_logs(
        "class Spot extends Vector3 { get height() { return this.z; } }
        const spot = new Spot(1, 2, 3).mul(2), frozen = Object.freeze(Vector3.one());
        say(spot.height, spot instanceof Vector3, player.teleport(spot), player.position instanceof Vector3);
        say(Object.seal(Vector3.one()).mul(2));
        say(attempt(() => frozen.mul(2)).split(':')[0], frozen);",
        &["6 true true true", "Vector3(2, 2, 2)", "TypeError Vector3(1, 1, 1)"],
    );
}
