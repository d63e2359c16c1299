//! Whipcord's ropes in the scene.

use glam::DVec3;
use whipcord_motion::rope::{Detail, Drive, Rope, STEP_RATE, Stepper};
use whipcord_motion::{Capsule, Collide, PhysicalProp, Physics, PropKind};

use crate::scene::{FRAME_SECONDS, FRAMES, LENGTH, Outcome, SEGMENTS, Subject, hand};

const FRAME_STEPS: u32 = (STEP_RATE * FRAME_SECONDS + 0.5) as u32;
/// Seconds by which each holder is ahead of the last, so that no two lanes do the same thing.
const STAGGER: f64 = 0.137;

/// Holders who each swing a rope.
#[derive(Clone, Copy)]
pub struct Crowd {
    pub count: usize,
    pub prop: PhysicalProp,
    pub detail: Detail,
    /// Whether the hands keep still, and timing starts once every rope sleeps.
    pub asleep: bool,
    pub step: fn(&mut Stepper, &mut [Rope], u32),
}

impl Crowd {
    pub fn new(count: usize, kind: PropKind, collide: Collide) -> Self {
        let physics = Physics {
            collide,
            ..Physics::default()
        };
        let prop = PhysicalProp {
            segments: SEGMENTS,
            length: LENGTH,
            physics,
            ..PhysicalProp::new(kind)
        };
        Self {
            count,
            prop,
            detail: Detail::Full,
            asleep: false,
            step: Stepper::step,
        }
    }

    fn anchors(&self, frame: usize) -> Vec<DVec3> {
        let anchor = |index: usize| hand(frame as f64 * FRAME_SECONDS + index as f64 * STAGGER);
        (0..self.count)
            .map(|index| {
                if self.asleep {
                    hand(0.0)
                } else {
                    anchor(index)
                }
            })
            .collect()
    }

    fn frame(
        &self,
        stepper: &mut Stepper,
        ropes: &mut [Rope],
        anchors: &[DVec3],
        capsules: &[Capsule],
    ) {
        for (rope, &anchor) in ropes.iter_mut().zip(anchors) {
            rope.set_physics(&self.prop.physics);
            rope.drive(&Drive {
                anchor,
                along: DVec3::Y,
                capsules,
                shape: None,
            });
        }
        (self.step)(stepper, ropes, FRAME_STEPS);
    }
}

impl Subject for Crowd {
    fn run(&self) -> Outcome {
        let (body, start, mut stepper) = (standing_body(), self.anchors(0), Stepper::default());
        let mut ropes: Vec<_> = start
            .iter()
            .map(|&anchor| Rope::new(&self.prop, anchor, DVec3::Y))
            .collect();
        ropes
            .iter_mut()
            .for_each(|rope| rope.set_detail(self.detail));
        if self.asleep {
            let fell_asleep = (0..3600).any(|_| {
                self.frame(&mut stepper, &mut ropes[..1], &start, &body);
                ropes[0].is_asleep()
            });
            assert!(fell_asleep, "the rope was still awake after a minute");
            ropes = vec![ropes[0].clone(); self.count];
        }

        let mut outcome = Outcome::default();
        for frame in 1..=FRAMES {
            let anchors = self.anchors(frame);
            outcome.time(|| self.frame(&mut stepper, &mut ropes, &anchors, &body));
            outcome.gauge(&ropes[0].points().collect::<Vec<_>>());
        }
        outcome.points = ropes.iter().flat_map(Rope::points).collect();
        outcome
    }
}

/// A torso, a head, two legs and two arms at the origin, without the right forearm.
fn standing_body() -> [Capsule; 9] {
    let upright = |x, low, high, radius| Capsule {
        from: DVec3::new(x, 0.0, low),
        to: DVec3::new(x, 0.0, high),
        radius,
    };
    [
        upright(0.0, 1.0, 1.4, 0.15),
        upright(0.0, 1.55, 1.65, 0.12),
        upright(0.1, 0.5, 0.95, 0.08),
        upright(0.1, 0.08, 0.5, 0.06),
        upright(-0.1, 0.5, 0.95, 0.08),
        upright(-0.1, 0.08, 0.5, 0.06),
        upright(0.2, 1.15, 1.45, 0.055),
        upright(-0.2, 1.15, 1.45, 0.055),
        upright(-0.2, 0.85, 1.15, 0.045),
    ]
}
