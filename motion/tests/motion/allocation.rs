//! A frame's work allocates nothing once its buffers have grown.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use glam::DVec3;
use whipcord_motion::{AnimationState, Body, EventCursors, PropPlace, Stage, Stance, Target};

use crate::random_scenes::random_scene;

thread_local! {
    /// For each thread, because tests run side by side.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[allow(
    unsafe_code,
    reason = "allocations can only be counted by an allocator, which is an unsafe trait"
)]
// SAFETY: every call goes to the system allocator unchanged, and the counter itself never
// allocates.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System.alloc` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// Every prop is on another player, who has to be posed as well.
struct Carrier(AnimationState);

impl Stage for Carrier {
    fn player(&self, _: u64) -> Option<(Stance, &AnimationState)> {
        Some((Stance::default(), &self.0))
    }

    fn prop(&self, _: u64) -> Option<PropPlace> {
        Some(PropPlace::Attached {
            holder: 2,
            joint: 8,
            offset: DVec3::ZERO,
        })
    }
}

#[test]
fn posing_and_firing_events_allocate_nothing_once_warm() {
    for seed in 0..50 {
        let mut scene = random_scene(&mut fastrand::Rng::with_seed(seed));
        scene.state.aims.look = Some(Target::Prop(3));
        let (stage, mut body, mut cursors) = (
            Carrier(scene.state.clone()),
            Body::default(),
            EventCursors::default(),
        );
        let mut run = |from: f64| {
            for now in (0..40).map(|step| from + f64::from(step) * 0.1) {
                scene.pose_into(&stage, now, &mut body);
                cursors.advance(
                    scene.state.event_sources(now),
                    &scene.library,
                    0.0,
                    |_, event| _ = black_box(event),
                );
            }
        };
        assert!(allocations_in(|| run(0.0)) > 0, "the counter sees nothing");
        assert_eq!(allocations_in(|| run(0.0)), 0, "seed {seed}");
    }
}
