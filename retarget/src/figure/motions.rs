//! The figure's clips, as functions of time.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

pub(super) struct Motion {
    pub name: &'static str,
    pub seconds: f64,
    /// A bone's turn in degrees, about the axes that a body has with its arms hanging.
    pub turn: fn(&str, f64) -> [f64; 3],
    /// How far the hips are from their rest.
    pub hips: fn(f64) -> DVec3,
}

pub(super) const MOTIONS: [Motion; 7] = [
    Motion {
        name: "Raise",
        seconds: 1.0,
        turn: |bone, time| [if bone == "RightArm" { 90.0 * time } else { 0.0 }, 0.0, 0.0],
        hips: |time| DVec3::Z * 0.1 * time,
    },
    Motion {
        name: "Idle",
        seconds: 2.0,
        turn: idle,
        hips: |_| DVec3::ZERO,
    },
    Motion {
        name: "Walk",
        seconds: 1.0,
        turn: |bone, time| stride(bone, time, 25.0, 10.0),
        hips: |_| DVec3::ZERO,
    },
    Motion {
        name: "Run",
        seconds: 0.5,
        turn: |bone, time| stride(bone, time * 2.0 + 0.5, 45.0, 80.0),
        hips: |time| DVec3::Y * 4.5 * time,
    },
    Motion {
        name: "Swing",
        seconds: 2.0,
        turn: swing,
        hips: |_| DVec3::ZERO,
    },
    Motion {
        name: "Dance",
        seconds: 6.0,
        turn: dance,
        hips: |time| DVec3::Z * 0.05 * ((PI * time).cos() - 1.0),
    },
    Motion {
        name: "Spin",
        seconds: 3.0,
        turn: |bone, time| [0.0, 0.0, if bone == "Hips" { 600.0 * time } else { 0.0 }],
        hips: |_| DVec3::ZERO,
    },
];

fn idle(bone: &str, time: f64) -> [f64; 3] {
    match bone {
        "LeftArm" => [90.0, 0.0, 0.0],
        "Head" => [0.0, 0.0, 20.0 * (PI * time).sin()],
        _ => [0.0; 3],
    }
}

fn stride(bone: &str, share: f64, thigh: f64, elbow: f64) -> [f64; 3] {
    let (sin, cos) = (TAU * (share + if bone.starts_with("Left") { 0.5 } else { 0.0 })).sin_cos();
    let ahead = match bone.trim_start_matches("Left").trim_start_matches("Right") {
        "UpLeg" => thigh * sin,
        "Leg" => -2.0 * thigh * cos.max(0.0).powi(2),
        "Arm" => -0.7 * thigh * sin,
        "ForeArm" => elbow,
        _ => 0.0,
    };
    [ahead, 0.0, 0.0]
}

fn swing(bone: &str, time: f64) -> [f64; 3] {
    // At rest, wound up, struck, held, and at rest again.
    const TIMES: [f64; 5] = [0.0, 0.8, 1.0, 1.3, 2.0];
    let eased = |values: [f64; 5]| {
        let span = TIMES[1..4].partition_point(|&start| start <= time);
        let u = (time - TIMES[span]) / (TIMES[span + 1] - TIMES[span]);
        values[span] + (values[span + 1] - values[span]) * u * u * (3.0 - 2.0 * u)
    };
    match bone {
        "RightArm" => [eased([10.0, 140.0, 65.0, 60.0, 10.0]), -12.0, 0.0],
        "RightForeArm" => [eased([15.0, 60.0, 8.0, 8.0, 15.0]), 0.0, 0.0],
        "RightHand" => [eased([-45.0, -50.0, -70.0, -70.0, -45.0]), 0.0, 0.0],
        "Spine" => [eased([0.0, 6.0, -10.0, -8.0, 0.0]), 0.0, 0.0],
        _ => [0.0; 3],
    }
}

/// Repeats every 2 s, but for the hips' turning.
fn dance(bone: &str, time: f64) -> [f64; 3] {
    let wave = |phase: f64| (PI * time + phase + bone.len() as f64).sin();
    match bone {
        "Hips" => [5.0 * wave(0.0), 5.0 * wave(1.0), 8.0 * time],
        "RightArm" => [20.0 * wave(0.0), -80.0 + 45.0 * wave(1.0), 15.0 * wave(0.3)],
        "LeftArm" => [30.0 * wave(2.0), 90.0 + 40.0 * wave(0.0), 0.0],
        "RightForeArm" | "LeftForeArm" => [50.0 + 40.0 * wave(0.0), 0.0, 0.0],
        "RightLeg" | "LeftLeg" => [-30.0 + 25.0 * wave(0.0), 0.0, 0.0],
        "Twist" => [0.0, 0.0, 20.0 * wave(0.0)],
        _ => [12.0 * wave(0.0), 6.0 * wave(2.0), 10.0 * wave(4.0)],
    }
}
