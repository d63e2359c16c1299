//! The crowd that the posing benchmark times. `viewer/page/browser/benchmarks/posing.js` runs it as WebAssembly.

use glam::DVec3;
use whipcord_motion::rig::{Cycle, GaitClip, GaitRole, Model, ModelPose};
use whipcord_motion::{
    Actor, AnimationState, Asset, Body, Character, DefinitionId, Library, Locomotion, Playable,
    Poser, Skeleton, Stance,
};
use whipcord_protocol::v2::embedded::Embedded;

/// How many characters there are.
pub const COUNT: usize = 200;
/// At this speed in m/s, the walk and the run are blended.
const SPEED: f64 = 3.0;

/// Characters that all have one model.
#[derive(Debug)]
pub struct Crowd {
    poser: Poser,
    library: Library,
    model: Model,
    posed: Vec<(Body, ModelPose)>,
}

impl Crowd {
    /// Takes a rig and two clips of a second each, as a client is sent them.
    pub fn new(assets: &[Vec<u8>]) -> Self {
        let (skeleton, mut library, mut model) = (
            Skeleton::humanoid(),
            Library::default(),
            Model::still(DefinitionId(0)),
        );
        for (bytes, id) in assets.iter().zip(0..) {
            library.insert(
                DefinitionId(id),
                Playable::of_asset(&Asset::from_bytes(bytes).unwrap(), &skeleton),
            );
        }
        for (role, id) in [(GaitRole::Walk, 1), (GaitRole::Run, 2)] {
            model.gait[role as usize] = Some(GaitClip {
                id: DefinitionId(id),
                cycle: Cycle {
                    seconds: 1.0,
                    start: 0.0,
                },
            });
        }
        Self {
            poser: Poser::new(skeleton),
            library,
            model,
            posed: (0..COUNT).map(|_| Default::default()).collect(),
        }
    }

    /// Poses them all, and returns the height of one node.
    pub fn pose(&mut self, now: f64) -> f64 {
        let performance = &AnimationState::default();
        for ((body, pose), id) in self.posed.iter_mut().zip(0..) {
            let stance = Stance {
                speed: SPEED,
                stride: (now + id as f64 / 97.0).fract(),
                ..Stance::default()
            };
            let moving = Locomotion {
                stance,
                velocity: DVec3::Y * SPEED,
                turn_rate: 0.0,
            };
            let footing =
                &self
                    .poser
                    .footing(&moving, Some(&self.model), &self.library, &|_, _| {
                        Some((0.0, DVec3::Z))
                    });
            let character = Character {
                actor: Actor {
                    id,
                    stance,
                    performance,
                },
                footing,
                model: Some(&self.model),
                morphs: &[],
                died: None,
            };
            self.poser
                .pose_character(character, &self.library, &(), now, body, pose);
        }
        self.posed[0].1.nodes[30].translation.z.into()
    }
}

#[cfg(target_family = "wasm")]
#[allow(unsafe_code, reason = "exports are named by symbol")]
mod exports {
    use std::cell::RefCell;

    thread_local! {
        static ASSETS: RefCell<Vec<Vec<u8>>> = RefCell::default();
        static CROWD: RefCell<super::Crowd> = ASSETS.with_borrow(|assets| super::Crowd::new(assets)).into();
    }

    /// Makes room for the next asset, and returns its address.
    #[unsafe(no_mangle)]
    extern "C" fn reserve(length: usize) -> *mut u8 {
        let mut bytes = vec![0; length];
        let start = bytes.as_mut_ptr();
        ASSETS.with_borrow_mut(|assets| assets.push(bytes));
        start
    }

    #[unsafe(no_mangle)]
    extern "C" fn pose(now: f64) -> f64 {
        CROWD.with_borrow_mut(|crowd| crowd.pose(now))
    }
}
