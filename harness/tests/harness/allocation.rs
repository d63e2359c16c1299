//! A frame allocates nothing once the scene is warm.
#![allow(unsafe_code, reason = "a global allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use glam::DVec2;
use whipcord_harness::{Harness, LinkConditions};

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise about the layout is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System` with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn posing_and_simulating_a_crowd_allocates_nothing() {
    let script = "
        const arm = (angle) => ({ RightArm: [angle, 0, 0] });
        const keys = [{ time: 0, pose: arm(0) }, { time: 0.5, pose: arm(120), lash: [[1, 0, 0], [2, 0, 1]] }, { time: 1, pose: arm(0) }];
        kcds.characters.Animations.define('x', { keys });
        kcds.core.Events.on('playerReady', (player) => {
          player.setPhysicalProp({ kind: ['whip', 'rope', 'chain'][player.id % 3] });
          player.playAnimation('x', { tags: 'tag' });
          player.playLayer('x', { mode: 'additive', weight: 20 });
          player.lookAt(player.attachProp({ model: 'hat' }));
          player.state.set('score', 1);
        });";
    let mut harness = Harness::from_files(&[("resources/crowd/server.js", script)], 1).unwrap();
    let clients: Vec<_> = (0..12)
        .map(|index| harness.join(&format!("p{index}"), LinkConditions::LOOPBACK))
        .collect();
    harness.act(clients[1], |session, now| {
        session.walk(now, DVec2::new(0.0, 0.01))
    });
    harness.advance(0.2);
    // The harness's own scene also keeps a list of what was heard, which a client does not.
    let mut scene = whipcord_client_sync::Scene::default();
    let mut frame = || {
        harness.advance(1.0 / 60.0);
        harness.act(clients[0], |session, now| {
            let before = ALLOCATIONS.get();
            session.update(now, &mut scene);
            let holders = scene
                .players()
                .iter()
                .filter(|player| !player.lash.is_empty());
            assert_eq!(holders.count(), 12);
            ALLOCATIONS.get() - before
        })
    };
    assert!(
        (0..180).map(|_| frame()).sum::<usize>() > 0,
        "the first frames make the buffers"
    );
    assert_eq!((0..180).map(|_| frame()).sum::<usize>(), 0);
}
