//! A flag of 32 by 32 cells in the wind, with SIMD and without.

use std::time::Instant;

use glam::DVec3;
use whipcord_motion::cloth::{Cloth, ClothMesh, ClothSettings, Surroundings};

use crate::{percentile, report};

pub fn cloth() {
    let (mesh, mut settings) = (ClothMesh::square(32), ClothSettings::default());
    settings.pinned_side = Some(DVec3::NEG_X);
    let mut around = Surroundings::default();
    (around.place.position.z, around.has_floor) = (3.0, true);
    around.wind = DVec3::new(8.0, 1.0, 0.0);
    let mut simd = Cloth::new(&mesh, DVec3::ONE, &settings, around.place);
    let mut scalar = Cloth::scalar(&mesh, DVec3::ONE, &settings, around.place);

    let frame = |cloth: &mut Cloth| {
        let started = Instant::now();
        cloth.step(1.0 / 60.0, &around);
        assert!(!cloth.is_asleep());
        started.elapsed().as_secs_f64() * 1000.0
    };
    let (mut fast, mut slow): (Vec<f64>, Vec<f64>) = (0..1200)
        .map(|_| (frame(&mut simd), frame(&mut scalar)))
        .unzip();
    assert_eq!(simd.points(), scalar.points());
    let (fast, slow) = (percentile(&mut fast, 0.5), percentile(&mut slow, 0.5));
    report("a frame", fast, "ms", 0.3);
    let what = format!(
        "beside {slow:.2} ms without SIMD, which is {:.1} times as long",
        slow / fast
    );
    report(&what, fast / slow, "times", 0.5);
}
