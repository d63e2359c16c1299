//! Results don't depend on batching, on how steps are split among calls, or on where in the world a
//! rope is.

use whipcord_motion::rope::Detail;

use super::stress::{DETAILS, any_capsules, any_direction, any_prop};
use super::*;

#[test]
fn simd_batches_agree_with_the_scalar_reference() {
    let mut random = fastrand::Rng::with_seed(1);
    let props: Vec<_> = (0..150).map(|_| any_prop(&mut random)).collect();
    let mut simd: Vec<_> = props
        .iter()
        .map(|prop| Rope::new(prop, DVec3::Z, DVec3::Y))
        .collect();
    simd.iter_mut()
        .for_each(|rope| rope.set_detail(random.choice(DETAILS).unwrap()));
    let mut scalar = simd.clone();
    let capsules = any_capsules(&mut random, DVec3::Z);
    let mut stepper = Stepper::default();
    for _ in 0..30 {
        for ((simd, scalar), prop) in simd.iter_mut().zip(&mut scalar).zip(&props) {
            let (anchor, along) = (
                DVec3::Z + any_direction(&mut random) * 0.03,
                any_direction(&mut random),
            );
            let shape = straight(anchor, along * prop.length, prop.segments);
            let drive = Drive {
                anchor,
                along,
                capsules: &capsules,
                shape: Some(&shape),
            };
            simd.drive(&drive);
            scalar.drive(&drive);
        }
        let steps = random.u32(0..=12);
        stepper.step(&mut simd, steps);
        stepper.step_scalar(&mut scalar, steps);
    }
    for ((simd, scalar), prop) in simd.iter().zip(&scalar).zip(&props) {
        assert!(simd.points().eq(scalar.points()), "{prop:?}");
    }
}

/// The points after the anchor has gone out and back at an even speed and rested, in calls of
/// `steps`.
fn out_and_back(kind: PropKind, detail: Detail, origin: DVec3, steps: u32) -> Vec<DVec3> {
    let mut rig = Rig::new(&PhysicalProp::new(kind), origin + DVec3::Z);
    rig.rope.set_detail(detail);
    rig.capsules = vec![Capsule {
        from: origin + DVec3::X * 0.4,
        to: origin + DVec3::new(0.4, 0.1, 0.6),
        radius: 0.1,
    }];
    for velocity in [
        DVec3::new(2.0, 0.5, 0.5),
        DVec3::new(-1.0, 0.0, -1.0),
        DVec3::ZERO,
    ] {
        for _ in 0..180 / steps {
            rig.anchor += velocity * f64::from(steps) / STEP_RATE;
            rig.step(steps);
        }
    }
    rig.rope.points().map(|point| point - origin).collect()
}

#[test]
fn the_split_of_steps_among_calls_does_not_matter() {
    for (kind, detail) in KINDS
        .into_iter()
        .flat_map(|kind| DETAILS.map(|detail| (kind, detail)))
    {
        let whole = out_and_back(kind, detail, DVec3::ZERO, 180);
        for steps in [1, 5, 12] {
            let apart = furthest_apart(&whole, &out_and_back(kind, detail, DVec3::ZERO, steps));
            // Only the rounding of the capsule's path differs, which a bounce magnifies.
            assert!(
                apart < if detail == Detail::Full { 1e-3 } else { 1e-5 },
                "{apart} m for a {kind:?}, {detail:?}, in calls of {steps}"
            );
        }
    }
}

#[test]
fn a_rope_moves_alike_a_hundred_kilometres_out() {
    for kind in KINDS {
        let [near, far] = [DVec3::ZERO, DVec3::new(1e5, -1e5, 0.0)]
            .map(|at| out_and_back(kind, Detail::Full, at, 12));
        assert!(furthest_apart(&near, &far) < 1e-4);
    }
}

fn swinging() -> Rig {
    let mut rig = Rig::released(&PhysicalProp::new(PropKind::Rope), HIGH, DVec3::X);
    rig.wait(0.2);
    rig
}

#[test]
fn a_carry_or_an_absurd_jump_moves_a_rope_without_force() {
    let mut left_behind = swinging();
    left_behind.wait(0.2);
    for (distance, told) in [(0.5, true), (3.0, false), (5e4, false)] {
        let (mut rig, offset) = (swinging(), DVec3::Y * distance);
        if told {
            rig.rope.carry(offset);
        }
        rig.anchor += offset;
        rig.wait(0.2);
        let back: Vec<_> = rig.rope.points().map(|point| point - offset).collect();
        assert!(furthest_apart(&back, &left_behind.points()) < 1e-6);
    }
}

#[test]
fn a_rope_without_a_drive_keeps_its_anchor() {
    let (mut driven, mut left) = (swinging(), swinging());
    driven.frame();
    left.stepper
        .step(std::slice::from_mut(&mut left.rope), FRAME_STEPS);
    assert_eq!(driven.points(), left.points());
}

#[test]
fn a_pause_or_a_call_of_no_steps_changes_nothing() {
    let (mut rig, mut undisturbed) = (swinging(), swinging());
    rig.step(0);
    rig.rope.set_paused(true);
    rig.wait(1.0);
    assert_eq!(rig.points(), undisturbed.points());

    rig.rope.set_paused(false);
    rig.frame();
    undisturbed.frame();
    assert_eq!(rig.points(), undisturbed.points());
}

#[test]
fn unusable_input_is_ignored() {
    let (mut rig, mut undisturbed) = (swinging(), swinging());
    rig.rope.adopt(&[], &[]);
    rig.rope.adopt(&[HIGH, DVec3::NAN], &[]);
    rig.rope.carry(DVec3::INFINITY);
    rig.rope.pin_tail(Some(DVec3::NAN));
    rig.anchor = DVec3::NAN;
    rig.frame();
    undisturbed.frame();
    assert_eq!(rig.points(), undisturbed.points());
}
