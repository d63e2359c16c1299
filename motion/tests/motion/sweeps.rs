//! A moving lash against capsules.

use glam::DVec3;
use whipcord_motion::{Capsule, sweep};

use crate::scene::*;

fn post(x: f64, radius: f64) -> Capsule {
    Capsule {
        from: DVec3::X * x,
        to: DVec3::new(x, 0.0, 2.0),
        radius,
    }
}

/// A level piece that crosses y = 0 at this x.
fn rod(x: f64) -> [DVec3; 2] {
    [DVec3::new(x, -0.5, 1.0), DVec3::new(x, 0.5, 1.0)]
}

/// By a search along the piece, on which the distance to a capsule is convex.
fn gap(piece: [DVec3; 2], capsule: &Capsule) -> f64 {
    let axis = capsule.to - capsule.from;
    let at = |share: f64| {
        let point = piece[0].lerp(piece[1], share) - capsule.from;
        point.distance(axis * (point.dot(axis) / axis.length_squared().max(1e-30)).clamp(0.0, 1.0))
    };
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..24 {
        let third = (high - low) / 3.0;
        if at(low + third) < at(high - third) {
            high -= third
        } else {
            low += third
        }
    }
    at(low) - capsule.radius
}

#[test]
fn a_thin_fast_lash_cannot_pass_through_a_thin_limb() {
    let contact = sweep(&rod(-50.0), &rod(50.0), 0.0025, &[post(0.0, 0.01)]).unwrap();
    assert!(
        contact.position.distance(DVec3::new(-0.0125, 0.0, 1.0)) < 1e-3,
        "{contact:?}"
    );
    assert!((contact.share - 0.499875).abs() < 1e-5, "{contact:?}");
    assert_close(contact.travel, 100.0);
}

#[test]
fn a_tip_that_only_just_reaches_hits_and_one_that_falls_short_misses() {
    let swing = |tip: f64| {
        let lash = |x| [DVec3::new(0.0, -2.0, 1.0), DVec3::new(x, tip, 1.0)];
        sweep(&lash(-5.0), &lash(5.0), 0.01, &[post(0.0, 0.05)])
    };
    assert!((swing(-0.058).unwrap().travel - 10.0).abs() < 1e-6);
    assert_eq!(swing(-0.062), None);
}

#[test]
fn the_capsule_met_first_is_the_one_reported() {
    let posts = [post(2.0, 0.1), post(-1.0, 0.1), post(1.0, 0.1)];
    assert_eq!(
        sweep(&rod(-3.0), &rod(3.0), 0.01, &posts).unwrap().capsule,
        1
    );
    assert_eq!(
        sweep(&rod(3.0), &rod(-3.0), 0.01, &posts).unwrap().capsule,
        0
    );
}

#[test]
fn a_still_lash_touches_only_what_it_lies_on() {
    assert_eq!(
        sweep(&rod(0.1), &rod(0.1), 0.01, &[post(0.0, 0.1)])
            .unwrap()
            .share,
        0.0
    );
    assert_eq!(sweep(&rod(0.2), &rod(0.2), 0.01, &[post(0.0, 0.1)]), None);
    assert_eq!(sweep(&[], &[], 0.01, &[post(0.0, 0.1)]), None);
}

#[test]
fn random_sweeps_agree_with_small_steps() {
    const RADIUS: f64 = 0.01;
    let (mut random, mut hits) = (fastrand::Rng::with_seed(4), 0);
    for case in 0..200 {
        let [before, after] = [(); 2].map(|()| [(); 3].map(|()| scattered(&mut random, 1.0)));
        let from = scattered(&mut random, 0.7);
        let axis = [
            scattered(&mut random, 0.4),
            DVec3::ZERO,
            (before[1] - before[0]) * 0.3,
        ][case % 3];
        let capsule = Capsule {
            from,
            to: from + axis,
            radius: between(&mut random, 0.02, 0.15),
        };
        let gap_at = |share: f64| {
            let [a, b, c] = [0, 1, 2].map(|point| before[point].lerp(after[point], share));
            gap([a, b], &capsule).min(gap([b, c], &capsule)) - RADIUS
        };
        let contact = sweep(&before, &after, RADIUS, &[capsule]);
        let clear_until = contact.map_or(1.001, |contact| contact.share);
        let mut earlier = (0..=400)
            .map(|step| f64::from(step) / 400.0)
            .take_while(|&share| share < clear_until);
        assert!(
            earlier.all(|share| gap_at(share) > 0.0),
            "case {case} passes through"
        );
        if let Some(contact) = contact {
            assert!(gap_at(contact.share) < 1e-3, "case {case} touches nothing");
            assert!(
                gap([contact.position; 2], &capsule) < RADIUS + 1e-3,
                "case {case} is in the wrong place"
            );
            hits += 1;
        }
    }
    assert!(
        (30..170).contains(&hits),
        "{hits} hits make a lopsided test"
    );
}
