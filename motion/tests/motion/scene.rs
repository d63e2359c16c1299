//! One body to try things on, and short ways to write what it plays.

use glam::{DMat3, DQuat, DVec2, DVec3};
use whipcord_motion::{
    Action, Actor, Animation, AnimationState, Blend, Body, Definition, DefinitionId, Easing, Fade,
    Key, Layer, Library, PhysicalProp, Playable, Playhead, Playing, Poser, PropKind, Skeleton,
    Stage, Stance, Transform,
};

pub const OWN_ID: u64 = 1;

pub struct Scene {
    pub poser: Poser,
    pub library: Library,
    pub stance: Stance,
    pub state: AnimationState,
}

impl Scene {
    pub fn new() -> Self {
        Self::with_skeleton(Skeleton::humanoid())
    }

    pub fn with_skeleton(skeleton: Skeleton) -> Self {
        let (library, stance, state) = Default::default();
        Self {
            poser: Poser::new(skeleton),
            library,
            stance,
            state,
        }
    }

    /// With `animation` as its pose animation.
    pub fn posing(animation: Animation) -> Self {
        let mut scene = Self::new();
        scene.set_pose(animation);
        scene
    }

    pub fn holding(mut self, kind: PropKind) -> Self {
        self.state.held = Some(PhysicalProp::new(kind));
        self
    }

    pub fn held(&mut self) -> &mut PhysicalProp {
        self.state.held.as_mut().unwrap()
    }

    /// Adds it to the library, and gives it as started at time 0.
    pub fn define(&mut self, animation: Animation) -> Playing {
        self.define_blend(vec![(animation, DVec2::ZERO)])
    }

    pub fn define_blend(&mut self, members: Vec<(Animation, DVec2)>) -> Playing {
        let (take, looped) = (self.library.len() as u32, members[0].0.looped);
        let (id, definition) = (
            DefinitionId(take.into()),
            Definition {
                name: format!("take{take}"),
                members,
            },
        );
        self.library
            .insert(id, Playable::new(&definition, self.poser.skeleton()));
        let head = Playhead {
            start: 0.0,
            offset: 0.0,
            speed: 1.0,
        };
        Playing {
            take,
            definition: Some(id),
            head,
            looped,
            blend_at: DVec2::ZERO,
        }
    }

    pub fn set_pose(&mut self, animation: Animation) {
        self.state.pose = Some(self.define(animation));
    }

    /// `playAnimation`, replacing what plays.
    pub fn play(&mut self, animation: Animation, now: f64, fade: f64) -> &mut Action {
        let mut playing = self.define(animation);
        playing.head.start = now;
        let actions = &mut self.state.actions;
        if let Some(last) = actions.last_mut().filter(|last| last.ends.is_none()) {
            (last.ends, last.fade_out) = (Some(now), fade);
        }
        actions.push_mut(Action {
            playing,
            upper_body: false,
            began: now,
            fade_in: fade,
            ends: None,
            fade_out: fade,
            clip: None,
            tags: None,
            gravity: None,
        })
    }

    /// An override layer below all the others.
    pub fn layer(&mut self, animation: Animation, weight: f64) -> &mut Layer {
        let playing = self.define(animation);
        self.layer_of(playing, weight)
    }

    pub fn layer_of(&mut self, playing: Playing, weight: f64) -> &mut Layer {
        let layers = &mut self.state.layers;
        layers.push_mut(Layer {
            id: playing.take.into(),
            playing,
            priority: 10u8.saturating_sub(layers.len() as u8),
            weight: Fade {
                from: weight,
                to: weight,
                start: 0.0,
                duration: 0.0,
                easing: Easing::Linear,
            },
            additive: false,
            mask: None,
            stopped: None,
        })
    }

    pub fn pose_into(&mut self, stage: &impl Stage, now: f64, body: &mut Body) {
        let actor = Actor {
            id: OWN_ID,
            stance: self.stance,
            performance: &self.state,
        };
        self.poser.pose(actor, &self.library, stage, now, body);
    }

    pub fn body(&mut self, now: f64) -> Body {
        let mut body = Body::default();
        self.pose_into(&(), now, &mut body);
        body
    }

    pub fn index(&self, joint: &str) -> usize {
        self.poser.skeleton().find(joint).unwrap()
    }

    pub fn joint(&mut self, joint: &str, now: f64) -> Transform {
        self.body(now).joints[self.index(joint)]
    }

    pub fn place(&mut self, joint: &str, now: f64) -> DVec3 {
        self.joint(joint, now).position
    }

    /// A joint's turn over its rest rotation, about its parent's axes.
    pub fn turn(&mut self, joint: &str, now: f64) -> DQuat {
        let (joints, index) = (self.body(now).joints, self.index(joint));
        let joint = &self.poser.skeleton().joints()[index];
        let parent = joint
            .parent
            .map_or(DQuat::IDENTITY, |parent| joints[parent].rotation);
        parent.inverse() * joints[index].rotation * joint.local.rotation.inverse()
    }

    /// In degrees, ±180, for a joint that turns only about x.
    pub fn bend(&mut self, joint: &str, now: f64) -> f64 {
        let forward = self.turn(joint, now) * DVec3::Y;
        forward.z.atan2(forward.y).to_degrees()
    }

    pub fn lift(&mut self, now: f64) -> f64 {
        self.place("Hips", now).z - 0.98
    }

    /// The held prop as clients show it.
    pub fn shown(&mut self, now: f64) -> PhysicalProp {
        self.body(now).holding.unwrap().prop
    }
}

pub fn key(time: f64, pose: &[(&str, [f64; 3])]) -> Key {
    Key {
        time,
        pose: pose
            .iter()
            .map(|&(joint, turn)| (joint.into(), turn))
            .collect(),
        ..Key::default()
    }
}

pub fn once(blend: Blend, keys: Vec<Key>) -> Animation {
    Animation {
        blend,
        looped: false,
        ..Animation::new(keys)
    }
}

/// A held pose that turns each joint about x.
pub fn bent(joints: &[(&str, f64)]) -> Animation {
    let pose: Vec<_> = joints
        .iter()
        .map(|&(joint, degrees)| (joint, [degrees, 0.0, 0.0]))
        .collect();
    Animation::new(vec![key(0.0, &pose)])
}

/// Turns the head about x through `(time, degrees)`, once.
pub fn nod(blend: Blend, keys: &[(f64, f64)]) -> Animation {
    once(
        blend,
        keys.iter()
            .map(|&(time, degrees)| key(time, &[("Head", [degrees, 0.0, 0.0])]))
            .collect(),
    )
}

pub fn looping(animation: Animation) -> Animation {
    Animation {
        looped: true,
        ..animation
    }
}

/// `Rz · Ry · Rx` as plain matrices, which share nothing with the crate's quaternions.
pub fn matrix(degrees: [f64; 3]) -> DMat3 {
    let [x, y, z] = degrees.map(f64::to_radians);
    DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x)
}

pub fn between(random: &mut fastrand::Rng, least: f64, most: f64) -> f64 {
    least + (most - least) * random.f64()
}

/// A point of the cube that reaches `size` from the origin along each axis.
pub fn scattered(random: &mut fastrand::Rng, size: f64) -> DVec3 {
    [(); 3].map(|()| between(random, -size, size)).into()
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64) {
    assert!(
        (actual - expected).abs() < 1e-6,
        "{actual} should be {expected}"
    );
}

#[track_caller]
pub fn assert_at(actual: DVec3, expected: impl Into<DVec3>) {
    let expected = expected.into();
    assert!(
        actual.distance(expected) < 1e-6,
        "{actual} should be {expected}"
    );
}

#[track_caller]
pub fn assert_turn(actual: DQuat, expected: DMat3) {
    let actual = DMat3::from_quat(actual);
    assert!(
        actual.abs_diff_eq(expected, 1e-6),
        "{actual} should be {expected}"
    );
}
