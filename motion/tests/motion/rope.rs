//! Rope, chain and whip physics. This file holds what the cases share.

#[path = "rope_bodies.rs"]
mod bodies;
#[path = "rope_settings.rs"]
mod settings;
#[path = "rope_stepping.rs"]
mod stepping;
#[path = "rope_stress.rs"]
mod stress;
#[path = "rope_textbook.rs"]
mod textbook;
#[path = "rope_tied.rs"]
mod tied;
#[path = "rope_whip.rs"]
mod whip;

use glam::DVec3;
use whipcord_motion::rope::{Drive, Rope, STEP_RATE, Stepper};
use whipcord_motion::{Capsule, Collide, PhysicalProp, Physics, PropKind};

const FRAME: f64 = 1.0 / 60.0;
const FRAME_STEPS: u32 = (STEP_RATE * FRAME + 0.5) as u32;
/// Far enough above the floor for any rope.
const HIGH: DVec3 = DVec3::new(0.0, 0.0, 100.0);
const KINDS: [PropKind; 3] = [PropKind::Rope, PropKind::Whip, PropKind::Chain];

fn prop(kind: PropKind, segments: u8, length: f64, physics: Physics) -> PhysicalProp {
    PhysicalProp {
        segments,
        length,
        physics,
        ..PhysicalProp::new(kind)
    }
}

/// Gravity and nothing else.
fn lossless() -> Physics {
    Physics {
        damping: 0.0,
        air: 0.0,
        collide: Collide::Nothing,
        ..Physics::default()
    }
}

/// Comes to rest quickly.
fn damped() -> Physics {
    Physics {
        damping: 5.0,
        ..Physics::default()
    }
}

fn length_of(points: &[DVec3]) -> f64 {
    points
        .windows(2)
        .map(|ends| ends[0].distance(ends[1]))
        .sum()
}

fn straight(from: DVec3, span: DVec3, segments: u8) -> Vec<DVec3> {
    (0..=segments)
        .map(|index| from + span * f64::from(index) / f64::from(segments))
        .collect()
}

fn furthest_apart(these: &[DVec3], those: &[DVec3]) -> f64 {
    assert_eq!(these.len(), those.len());
    these
        .iter()
        .zip(those)
        .map(|(a, b)| a.distance(*b))
        .max_by(f64::total_cmp)
        .unwrap()
}

fn joint_degrees(points: &[DVec3]) -> impl Iterator<Item = f64> {
    points
        .windows(3)
        .map(|p| (p[1] - p[0]).angle_between(p[2] - p[1]).to_degrees())
}

#[track_caller]
fn assert_within(found: f64, expected: f64, share: f64) {
    assert!(
        (found - expected).abs() <= expected.abs() * share,
        "found {found}, expected {expected}"
    );
}

/// One rope and its holder.
struct Rig {
    rope: Rope,
    stepper: Stepper,
    anchor: DVec3,
    along: DVec3,
    capsules: Vec<Capsule>,
    shape: Option<Vec<DVec3>>,
}

impl Rig {
    fn new(prop: &PhysicalProp, anchor: DVec3) -> Self {
        Self::pointing(prop, anchor, DVec3::Y)
    }

    fn pointing(prop: &PhysicalProp, anchor: DVec3, along: DVec3) -> Self {
        let rope = Rope::new(prop, anchor, along);
        Self {
            rope,
            stepper: Stepper::default(),
            anchor,
            along,
            capsules: Vec::new(),
            shape: None,
        }
    }

    /// Starts straight and at rest, from the anchor toward `direction`.
    fn released(prop: &PhysicalProp, anchor: DVec3, direction: DVec3) -> Self {
        let mut rig = Self::pointing(prop, anchor, direction);
        rig.rope.adopt(&[anchor, anchor + direction], &[]);
        rig
    }

    fn step(&mut self, steps: u32) {
        let Self { anchor, along, .. } = *self;
        self.rope.drive(&Drive {
            anchor,
            along,
            capsules: &self.capsules,
            shape: self.shape.as_deref(),
        });
        self.stepper
            .step(std::slice::from_mut(&mut self.rope), steps);
    }

    fn frame(&mut self) {
        self.step(FRAME_STEPS);
    }

    fn wait(&mut self, seconds: f64) {
        (0..(seconds / FRAME).round() as u32).for_each(|_| self.frame());
    }

    fn points(&self) -> Vec<DVec3> {
        self.rope.points().collect()
    }

    fn tip(&self) -> DVec3 {
        self.rope.points().last().unwrap()
    }
}
