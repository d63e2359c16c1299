//! Cases whose answers are known from mechanics.

use whipcord_motion::rope::Detail;

use super::*;

/// The mean time between the tip's crossings of the vertical in one direction.
fn period(rig: &mut Rig) -> f64 {
    let mut crossings = Vec::new();
    for frame in 0..900 {
        let before = rig.tip().x;
        rig.frame();
        let after = rig.tip().x;
        if before < 0.0 && after >= 0.0 {
            crossings.push((f64::from(frame) + before / (before - after)) * FRAME);
        }
    }
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f64
}

#[test]
fn a_hanging_chain_swings_with_the_period_of_its_first_mode() {
    // The mode's shape is J0(2.4048 √height), with the height as a share of the length, from the
    // tip.
    let mode = |height: f64| {
        let q = 2.4048_f64.powi(2) * height / 4.0;
        1.0 - q + q.powi(2) / 4.0 - q.powi(3) / 36.0 + q.powi(4) / 576.0
    };
    let start: Vec<_> = (0..=64)
        .map(|i| f64::from(i) / 64.0)
        .map(|s| HIGH + DVec3::new(0.05 * mode(1.0 - s), 0.0, -1.6 * s))
        .collect();
    for (segments, detail) in [
        (8, Detail::Full),
        (24, Detail::Full),
        (64, Detail::Full),
        (24, Detail::Minimal),
    ] {
        let mut rig = Rig::new(&prop(PropKind::Chain, segments, 1.6, lossless()), HIGH);
        rig.rope.set_detail(detail);
        rig.rope.adopt(&start, &[]);
        assert_within(period(&mut rig), 2.111, 0.02);
    }
}

#[test]
fn a_rope_pinned_at_both_ends_sags_as_a_catenary() {
    for segments in [16, 20, 64] {
        let mut rig = Rig::new(&prop(PropKind::Rope, segments, 2.0, damped()), HIGH);
        let pin = HIGH + DVec3::X * 1.6;
        rig.rope.pin_tail(Some(pin));
        rig.wait(8.0);
        assert!(rig.tip().distance(pin) < 0.001);
        assert_within(
            rig.points()
                .iter()
                .map(|point| HIGH.z - point.z)
                .fold(0.0, f64::max),
            0.531,
            0.02,
        );

        rig.rope.pin_tail(None);
        rig.wait(8.0);
        assert!(rig.tip().distance(HIGH - DVec3::Z * 2.0) < 0.01);
    }
}

/// The energy of a kilogram of even rope, above the anchor's level, at every frame.
fn energies(rig: &mut Rig, frames: u32) -> Vec<f64> {
    let energy = |_| {
        rig.step(FRAME_STEPS - 1);
        let before = rig.points();
        rig.step(1);
        let of_point = |(before, after): (&DVec3, DVec3)| {
            ((after - *before) * STEP_RATE).length_squared() / 2.0
                + 9.8 * ((before.z + after.z) / 2.0 - rig.anchor.z)
        };
        let each: Vec<f64> = before.iter().zip(rig.rope.points()).map(of_point).collect();
        each.windows(2)
            .map(|ends| (ends[0] + ends[1]) / 2.0)
            .sum::<f64>()
            / (each.len() - 1) as f64
    };
    (0..frames).map(energy).collect()
}

#[test]
fn energy_never_grows_without_input() {
    let cases = [(2, 1.0), (20, 1.6), (64, 0.2), (64, 20.0)];
    for ((segments, length), bend) in cases
        .into_iter()
        .flat_map(|case| [(case, 0.0), (case, 20.0)])
    {
        for collide in [Collide::Nothing, Collide::Floor] {
            let prop = prop(
                PropKind::Chain,
                segments,
                length,
                Physics {
                    collide,
                    bend,
                    ..lossless()
                },
            );
            let mut rig = Rig::released(&prop, DVec3::Z * 0.7 * length, DVec3::X);
            let (readings, margin) = (energies(&mut rig, 900), 0.002 * 9.8 * length / 2.0);
            // It starts with none. A joint's hard stop moves points without giving them speed, and
            // that reads as a flash of energy, so single readings are judged only where the joints
            // are free.
            assert!(
                bend > 0.0 || readings.iter().all(|&energy| energy < margin),
                "{prop:?}"
            );
            let mut least = 0.0_f64;
            for mut second in readings.chunks(60).map(<[f64]>::to_vec) {
                second.sort_by(f64::total_cmp);
                let median = second[30];
                assert!(
                    median < least + margin,
                    "{median} after {least} for {prop:?}"
                );
                least = least.min(median);
            }
        }
    }
}

#[test]
fn a_lossless_swing_keeps_its_energy() {
    let tilt = 30_f64.to_radians();
    let mut rig = Rig::released(
        &prop(PropKind::Chain, 20, 1.6, lossless()),
        HIGH,
        DVec3::new(tilt.sin(), 0.0, -tilt.cos()),
    );
    let above_rest = energies(&mut rig, 300)[299] + 9.8 * 0.8;
    assert_within(above_rest, 9.8 * 0.8 * (1.0 - tilt.cos()), 0.05);
}
