//! Ropes that are tied between things, and ropes among solids.

use std::sync::Arc;

use glam::{DVec3, dvec3};
use whipcord_motion::rope::{Detail, Drive, Rope, Scenery, Stepper, Triangle};
use whipcord_motion::{Bounds, PhysicalProp, PropKind};

type Ends = [Option<DVec3>; 2];

/// Upright boxes.
#[derive(Clone, Debug, Default)]
struct Boxes(Vec<Bounds>);

impl Scenery for Boxes {
    fn triangles(&self, bounds: &Bounds, visit: &mut dyn FnMut(&Triangle)) {
        for solid in self.0.iter().filter(|solid| solid.overlaps(bounds)) {
            for (axis, is_high) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
                let corner = |u: bool, v: bool| {
                    let mut corner = solid.min;
                    for (turn, high) in [(0, is_high), (1, u), (2, v)] {
                        if high {
                            corner[(axis + turn) % 3] = solid.max[(axis + turn) % 3];
                        }
                    }
                    corner
                };
                let mut quad = [
                    corner(false, false),
                    corner(true, false),
                    corner(true, true),
                    corner(false, true),
                ];
                if !is_high {
                    quad.reverse();
                }
                visit(&Triangle::new([quad[0], quad[1], quad[2]], true).unwrap());
                visit(&Triangle::new([quad[0], quad[2], quad[3]], true).unwrap());
            }
        }
    }
}

impl Boxes {
    fn of(corners: &[([f64; 3], [f64; 3])]) -> Self {
        Self(
            corners
                .iter()
                .map(|&(min, max)| Bounds::around([min.into(), max.into()]))
                .collect(),
        )
    }

    /// Five steps of 0.3 by 0.2 m, which rise toward +x.
    fn stairs() -> Self {
        let step = |n: f64| ([0.3 * n, -2.0, 0.0], [2.5, 2.0, 0.2 * (n + 1.0)]);
        Self::of(&[0.0, 1.0, 2.0, 3.0, 4.0].map(step))
    }

    /// A bar 2 cm thick, along y at a height of 2 m.
    fn rail() -> Self {
        Self::of(&[([-0.01, -5.0, 1.98], [0.01, 5.0, 2.0])])
    }

    fn distance(&self, point: DVec3) -> f64 {
        self.0
            .iter()
            .map(|solid| solid.distance_to(point))
            .fold(f64::MAX, f64::min)
    }

    /// The least distance from the middle of the rope, also between its points.
    fn clearance(&self, points: &[DVec3]) -> f64 {
        let samples = points
            .windows(2)
            .flat_map(|ends| (0..=50).map(|n| ends[0].lerp(ends[1], f64::from(n) / 50.0)));
        samples
            .map(|point| self.distance(point))
            .fold(f64::MAX, f64::min)
    }
}

struct Rig {
    ropes: [Rope; 1],
    stepper: Stepper,
    ends: Ends,
}

fn prop(length: f64, segments: u8) -> PhysicalProp {
    PhysicalProp {
        length,
        segments,
        ..PhysicalProp::new(PropKind::Rope)
    }
}

impl Rig {
    fn new(prop: PhysicalProp, ends: Ends, boxes: &Boxes) -> Self {
        let mut rope = Rope::new(&prop, DVec3::Z * 3.0, DVec3::Y);
        if !boxes.0.is_empty() {
            rope.set_scenery(Some(Arc::new(boxes.clone())));
        }
        rope.tie(ends, &[]);
        Self {
            ropes: [rope],
            stepper: Stepper::default(),
            ends,
        }
    }

    fn between(length: f64, segments: u8, from: DVec3, to: DVec3) -> Self {
        Self::new(
            prop(length, segments),
            [Some(from), Some(to)],
            &Boxes::default(),
        )
    }

    fn frame(&mut self) -> Vec<DVec3> {
        self.ropes[0].tie(self.ends, &[]);
        self.stepper.step(&mut self.ropes, 12);
        let points = self.ropes[0].tied_points();
        assert!(points.iter().all(|point| point.is_finite()));
        points
    }

    fn run(&mut self, seconds: f64) -> Vec<DVec3> {
        (0..(seconds * 60.0) as u32)
            .map(|_| self.frame())
            .last()
            .unwrap()
    }

    #[track_caller]
    fn rest(&mut self, seconds: f64) -> Vec<DVec3> {
        let (before, after) = (self.run(seconds), self.run(0.5));
        let moved = before
            .iter()
            .zip(&after)
            .map(|(a, b)| a.distance(*b))
            .fold(0.0, f64::max);
        assert!(
            self.ropes[0].is_asleep(),
            "it still moves by {moved} m: {after:.3?}"
        );
        after
    }
}

fn length(points: &[DVec3]) -> f64 {
    points
        .windows(2)
        .map(|ends| ends[0].distance(ends[1]))
        .sum()
}

fn lowest(points: &[DVec3]) -> f64 {
    points.iter().map(|point| point.z).fold(f64::MAX, f64::min)
}

#[track_caller]
fn assert_within(got: f64, wanted: f64, share: f64) {
    assert!(
        (got - wanted).abs() <= wanted.abs() * share,
        "{got} is not within {share} of {wanted}"
    );
}

#[test]
fn a_rope_of_any_size_hangs_as_a_catenary_and_sleeps() {
    // A rope of 2 m between points 1.6 m apart sags 0.531 m, and the shape doesn't depend on the size.
    for (size, segments) in [(0.1, 8), (0.1, 64), (2.0, 24), (50.0, 64)] {
        for detail in [Detail::Full, Detail::Minimal] {
            let from = dvec3(99_000.0, -99_000.0, 30.0);
            let mut rig = Rig::between(size, segments, from, from + DVec3::X * 0.8 * size);
            rig.ropes[0].set_detail(detail);
            assert_within(30.0 - lowest(&rig.frame()), 0.531 / 2.0 * size, 0.02);
            let points = rig.rest(6.0);
            assert_within(30.0 - lowest(&points), 0.531 / 2.0 * size, 0.02);
            assert_within(length(&points), size, 0.001);
        }
    }
}

#[test]
fn a_rope_that_is_pulled_past_its_length_goes_straight_and_sags_again_afterwards() {
    for speed in [0.5, 10.0] {
        let from = DVec3::Z * 5.0;
        let mut rig = Rig::between(2.0, 24, from, from + DVec3::X * 1.6);
        let mut distance: f64 = 1.6;
        for target in [2.1, 6.0, 2.2, 1.6] {
            while distance != target {
                distance += (target - distance).clamp(-speed / 60.0, speed / 60.0);
                rig.ends[1] = Some(from + DVec3::X * distance);
                let points = rig.frame();
                assert!(points[24].distance(rig.ends[1].unwrap()) < 1e-9);
                assert!(
                    length(&points) < distance.max(2.0) + 0.5,
                    "{speed} {distance} {points:.3?}"
                );
            }
            let points = rig.run(2.0);
            assert_within(length(&points), distance.max(2.0), 0.005);
            if distance > 2.0 {
                assert!(
                    points
                        .iter()
                        .all(|point| (point.z - 5.0).hypot(point.y) < 0.03),
                    "{points:.3?}"
                );
            }
        }
    }
}

#[test]
fn a_hanging_rope_is_reeled_without_going_slack() {
    let top = DVec3::Z * 20.0;
    let mut rig = Rig::new(prop(10.0, 64), [Some(top), None], &Boxes::default());
    rig.rest(2.0);
    for target in [2.0, 12.0] {
        rig.ropes[0].reel_to(target);
        let heights: Vec<f64> = (0..240).map(|_| rig.frame()[64].z).collect();
        for three in heights.windows(3) {
            let acceleration = (three[0] - 2.0 * three[1] + three[2]) * 3600.0;
            assert!(acceleration.abs() < 25.0, "{acceleration}");
        }
        assert_within(20.0 - heights[239], target, 0.002);
    }
}

#[test]
fn a_freed_end_falls_from_where_it_was_and_a_loose_rope_falls_freely() {
    let (from, to) = (dvec3(0.0, 0.0, 6.0), dvec3(1.6, 0.0, 6.0));
    let mut limp = prop(2.0, 24);
    limp.physics.damping = 3.0;
    for (kept, end, other) in [([Some(from), None], 0, 24), ([None, Some(to)], 24, 0)] {
        let mut rig = Rig::new(limp, [Some(from), Some(to)], &Boxes::default());
        let before = rig.rest(3.0);
        rig.ends = kept;
        assert!(
            rig.frame()
                .iter()
                .zip(&before)
                .all(|(now, before)| now.distance(*before) < 0.03)
        );
        let points = rig.run(6.0);
        assert!(points[end].distance(before[end]) < 1e-9);
        assert!(
            points[other].distance(before[end] - DVec3::Z * 2.0) < 0.01,
            "{points:.3?}"
        );
    }

    (limp.physics.damping, limp.physics.air) = (0.0, 0.0);
    let mut rig = Rig::new(limp, [Some(from), Some(to)], &Boxes::default());
    let middle = |points: &[DVec3]| points.iter().sum::<DVec3>().z / 25.0;
    let before = middle(&rig.rest(3.0));
    rig.ends = [None; 2];
    assert_within(before - middle(&rig.run(1.0)), 4.9, 0.01);
    let points = rig.rest(4.0);
    assert!(
        points.len() == 25 && points.iter().all(|point| (0.009..0.1).contains(&point.z)),
        "{points:.3?}"
    );
    assert_within(length(&points), 2.0, 0.005);
}

#[test]
fn the_wind_holds_a_rope_at_the_angle_that_its_drag_and_weight_give() {
    let mut light = prop(1.0, 16);
    (light.physics.mass, light.physics.air, light.physics.damping) = (0.2, 0.5, 3.0);
    let mut rig = Rig::new(light, [Some(DVec3::Z * 5.0), None], &Boxes::default());
    rig.rest(2.0);
    rig.ropes[0].set_wind(DVec3::NEG_Y * 5.0);
    let tip = rig.rest(8.0)[16];
    assert_within(-tip.y / (5.0 - tip.z), 0.1 * 0.5 * 25.0 / (0.2 * 9.8), 0.02);
}

#[test]
fn a_rope_comes_to_lie_on_stairs() {
    let stairs = Boxes::stairs();
    for (size, segments) in [(3.2, 40), (4.5, 54)] {
        let ends = [Some(dvec3(1.8, 0.0, 1.3)), Some(dvec3(-0.6, 0.1, 0.3))];
        let mut rig = Rig::new(prop(size, segments), ends, &stairs);
        for _ in 0..120 {
            assert!(stairs.clearance(&rig.frame()) > 0.004);
        }
        let points = rig.rest(12.0);
        assert!(
            (0.005..0.011).contains(&stairs.clearance(&points)),
            "{}",
            stairs.clearance(&points)
        );
        assert_within(length(&points), size, 0.005);
        for step in &stairs.0 {
            assert!(
                Boxes(vec![*step]).clearance(&points) < 0.012,
                "{step:?} {points:.3?}"
            );
        }
    }
}

#[test]
fn a_rope_drapes_over_a_rail_that_is_thinner_than_its_segments_are_long() {
    let rail = Boxes::rail();
    for (segments, shift) in [(8, 0.0), (9, 0.0), (16, 0.13), (36, 0.02), (64, 0.3)] {
        let mut heavy = prop(3.0, segments);
        heavy.physics.damping = 2.0;
        let ends = [
            Some(dvec3(shift - 1.0, 0.0, 2.2)),
            Some(dvec3(shift + 1.0, 0.0, 2.2)),
        ];
        let mut rig = Rig::new(heavy, ends, &rail);
        let is_over = |points: &[DVec3]| {
            points.windows(2).any(|ends| {
                let share = ends[0].x / (ends[0].x - ends[1].x);
                (0.0..=1.0).contains(&share) && ends[0].lerp(ends[1], share).z > 2.0
            })
        };
        let points = rig.rest(10.0);
        assert!(
            is_over(&points) && (0.007..0.012).contains(&rail.clearance(&points)),
            "{segments} {points:.3?}"
        );
        if shift < 0.1 && segments > 9 {
            rig.ends = [None; 2];
            let points = rig.rest(12.0);
            assert!(
                is_over(&points) && lowest(&points) < 0.7,
                "{segments} {points:.3?}"
            );
        }
    }
}

#[test]
fn a_rope_that_is_pulled_taut_over_a_rail_stays_on_it() {
    let rail = Boxes::rail();
    let mut rig = Rig::new(
        prop(2.2, 28),
        [Some(dvec3(-1.0, 0.0, 2.2)), Some(dvec3(1.0, 0.0, 2.2))],
        &rail,
    );
    rig.run(2.0);
    for _ in 0..60 {
        rig.ends
            .iter_mut()
            .flatten()
            .for_each(|end| end.z -= 1.0 / 60.0);
        assert!(rail.clearance(&rig.frame()) > 0.002);
    }
    let points = rig.rest(5.0);
    assert_within(length(&points), 2.0 * 1.0_f64.hypot(0.81), 0.02);
}

#[test]
fn a_lash_lies_on_a_platform_and_a_crack_does_not_cut_into_it() {
    let platform = Boxes::of(&[([-9.0, -9.0, 2.9], [9.0, 9.0, 3.0])]);
    for kind in [PropKind::Whip, PropKind::Rope, PropKind::Chain] {
        let hand = DVec3::Z * 3.6;
        let mut ropes = [Rope::new(&PhysicalProp::new(kind), hand, DVec3::Y)];
        ropes[0].set_scenery(Some(Arc::new(platform.clone())));
        let mut stepper = Stepper::default();
        for frame in 0..3000 {
            let turn = f64::from(frame.min(240)) / 60.0 * std::f64::consts::TAU * 2.0;
            let anchor = hand + dvec3(0.0, turn.cos() - 1.0, turn.sin()) * 0.5;
            let along = dvec3(0.0, turn.cos(), turn.sin());
            ropes[0].drive(&Drive {
                anchor,
                along,
                capsules: &[],
                shape: None,
            });
            stepper.step(&mut ropes, 12);
            let points: Vec<DVec3> = ropes[0].points().collect();
            assert!(lowest(&points) > 3.005, "{kind:?} {frame} {points:.3?}");
        }
        assert!(ropes[0].is_asleep(), "{kind:?}");
        assert!(ropes[0].points().last().unwrap().z < 3.012);
    }
}

#[test]
fn scenery_that_is_out_of_reach_and_the_other_lanes_change_nothing() {
    let make = |boxes: &Boxes, index: u32| {
        let ends = [
            Some(dvec3(-1.0, 0.0, 2.2)),
            (index > 0).then_some(dvec3(1.0, 0.0, 2.2)),
        ];
        let [mut rope] =
            Rig::new(prop(2.5 + f64::from(index), 20 + index as u8), ends, boxes).ropes;
        rope.set_wind(DVec3::Y * 3.0);
        rope
    };
    let far = Boxes::of(&[([20.0; 3], [21.0; 3])]);
    let among = |boxes: &Boxes| -> Vec<Rope> { (0..5).map(|index| make(boxes, index)).collect() };
    let (mut bare, mut distant, mut together, mut apart) = (
        among(&Boxes::default()),
        among(&far),
        among(&Boxes::rail()),
        among(&Boxes::rail()),
    );
    let mut stepper = Stepper::default();
    for _ in 0..90 {
        [&mut bare, &mut distant, &mut together]
            .into_iter()
            .for_each(|ropes| stepper.step(ropes, 12));
        stepper.step_scalar(&mut apart, 12);
    }
    let points = |ropes: &[Rope]| ropes.iter().map(Rope::tied_points).collect::<Vec<_>>();
    assert_eq!(points(&bare), points(&distant));
    assert_eq!(points(&together), points(&apart));
    assert_ne!(points(&bare), points(&together));
}

#[test]
fn no_settings_or_movements_of_its_ends_make_a_rope_blow_up() {
    let mut random = fastrand::Rng::with_seed(16);
    for case in 0..120 {
        let size = random.choice([0.1, 0.5, 3.0, 50.0]).unwrap();
        let mut odd = prop(size, random.choice([2, 3, 16, 64]).unwrap());
        let physics = &mut odd.physics;
        physics.gravity = random.choice([0.0, 9.8, 30.0]).unwrap();
        physics.mass = random.choice([0.05, 10.0]).unwrap();
        physics.air = random.choice([0.0, 0.1, 2.0]).unwrap();
        physics.bend = random.choice([0.0, 0.0, 5.0, 60.0]).unwrap();
        physics.stiffness = random.choice([0.0, 0.0, 0.1, 500.0]).unwrap();
        physics.thickness = random.choice([0.005, 0.02, 0.2]).unwrap();
        let mut rig = Rig::new(odd, [Some(DVec3::Z), Some(DVec3::Z)], &Boxes::stairs());
        rig.ropes[0].set_wind(DVec3::X * random.choice([0.0, 50.0]).unwrap());
        rig.ropes[0].set_detail(random.choice([Detail::Full, Detail::Minimal]).unwrap());
        let mut longest: f64 = size;
        for _ in 0..8 {
            let velocity = crate::scene::scattered(&mut random, 8.0);
            match random.u8(..6) {
                0 => rig.ends[random.usize(..2)] = None,
                1 => rig.ends[random.usize(..2)] = Some(crate::scene::scattered(&mut random, size)),
                2 => rig.ropes[0].reel_to(random.choice([0.1, size]).unwrap()),
                _ => {}
            }
            for _ in 0..15 {
                rig.ends[1] = rig.ends[1].map(|end| end + velocity / 60.0);
                if let [Some(from), Some(to)] = rig.ends {
                    longest = longest.max(from.distance(to));
                }
                let shown = length(&rig.frame());
                let stretch = if odd.physics.stiffness > 0.0 {
                    6.5
                } else {
                    2.5
                };
                assert!(
                    shown < longest * stretch + 0.3,
                    "case {case}: {shown} of {longest} {odd:?} {:?}",
                    rig.ends
                );
            }
        }
    }
}
