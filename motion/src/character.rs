//! Poses a whole character: on the built-in body or on a model, with its feet on the ground.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};

use crate::poser::keyed_prop;
use crate::rig::{GaitRole, Model, ModelPose, Rig, Subject};
use crate::{
    Actor, Aims, AnimationState, Body, Fade, Footing, Ground, Hand, Library, Locomotion, Pace,
    Poser, Stage, Transform,
};

/// How long a body without a clip for its death takes to fall over, in seconds.
const FALL_SECONDS: f64 = 0.6;
const BUILT_IN_HEIGHT: f64 = 1.8;

/// One character to pose.
#[derive(Clone, Copy, Debug)]
pub struct Character<'a> {
    /// Where it stands and what it plays.
    pub actor: Actor<'a>,
    /// From [`Poser::footing`].
    pub footing: &'a Footing,
    /// `None` is the built-in body.
    pub model: Option<&'a Model>,
    /// The morph targets that scripts have set, by name. Their weights are in percent.
    pub morphs: &'a [(String, Fade)],
    /// The server time at which it died.
    pub died: Option<f64>,
}

fn rig_of<'a>(model: Option<&'a Model>, library: &'a Library) -> Option<(&'a Model, &'a Arc<Rig>)> {
    Some((model?, library.get(&model?.rig)?.rig()?))
}

impl Poser {
    /// Works out a character's steps, and finds the ground under them.
    pub fn footing(
        &self,
        moving: &Locomotion,
        model: Option<&Model>,
        library: &Library,
        ground: &impl Ground,
    ) -> Footing {
        let Some((model, rig)) = rig_of(model, library) else {
            let legs = self.chains.legs.as_ref().map(|legs| legs.measures);
            return Footing::new(moving, Pace::BUILT_IN, legs, 0.0, ground);
        };
        let legs = rig
            .humanoid
            .as_ref()
            .and_then(|humanoid| humanoid.chains.legs.as_ref());
        let (legs, height) = (
            legs.map(|legs| legs.measures.scaled(model.scale)),
            f64::from(rig.spec().height) * model.scale,
        );
        Footing::new(moving, model.pace, legs, height, ground)
    }

    /// Poses a character at the server time `now`.
    ///
    /// `body` always gets the skeleton's joints. On a humanoid model they are where that model has
    /// them, and on any other they are all at the character's position. `pose` gets the model's nodes.
    pub fn pose_character(
        &mut self,
        character: Character,
        library: &Library,
        stage: &impl Stage,
        now: f64,
        body: &mut Body,
        pose: &mut ModelPose,
    ) {
        let Character {
            actor,
            footing,
            died,
            ..
        } = character;
        let (state, stance) = (actor.performance, &actor.stance);
        let found = rig_of(character.model, library);
        let frame = character.frame(found, now);
        let humanoid = found.and_then(|(_, rig)| rig.humanoid.as_ref());
        let (gait_share, twist) = match found {
            Some((model, rig)) => {
                if humanoid.is_some() {
                    self.mix_gait(stance, footing, now);
                }
                self.mix_rig(
                    rig,
                    model,
                    state,
                    (footing, stance.stride, died),
                    library,
                    now,
                );
                pose.set(
                    rig,
                    &self.rig_mixer.pose,
                    frame,
                    Vec3::splat(model.scale as f32),
                );
                set_morphs(rig, character.morphs, now, pose);
                let Some(humanoid) = humanoid else {
                    body.joints.clear();
                    body.joints.resize(self.skeleton.joints().len(), frame);
                    return self.hold(actor, None, library, now, body);
                };
                humanoid.find_joints(pose, &mut body.joints);
                (
                    self.rig_mixer.gait_share.into(),
                    1.0 - model.sideways(footing).0,
                )
            }
            None => {
                (pose.rig, pose.frame, pose.scale) = (None, frame, 1.0);
                self.animate(
                    (stance, footing, frame),
                    state,
                    library,
                    now,
                    &mut body.joints,
                );
                (self.mixer.watched.1, 1.0)
            }
        };

        let held = keyed_prop(state, library, now);
        let steps = died.is_none() && !footing.is_at_rest();
        let aims = died.is_none() && state.aims != Aims::default();
        let (chains, skeleton) = humanoid.map_or((&self.chains, &self.skeleton), |model| {
            (&model.chains, &model.skeleton)
        });
        if let Some(legs) = chains.legs.as_ref().filter(|_| steps) {
            legs.plant(
                skeleton,
                &mut body.joints,
                (&frame, pose.scale),
                footing,
                (gait_share, twist),
            );
        }
        if aims {
            self.aim(
                actor,
                held.map_or(Hand::Right, |prop| prop.hand),
                humanoid,
                (library, stage, now),
                &mut body.joints,
            );
        }
        if let Some((humanoid, (_, rig))) = humanoid.zip(found)
            && (steps || aims || humanoid.has_loose_nodes && self.rig_mixer.uses_skeleton)
        {
            humanoid.follow_joints(rig.spec(), &body.joints, &self.rig_mixer.pose, pose);
            humanoid.find_joints(pose, &mut body.joints);
        }
        self.hold(actor, held, library, now, body);
    }

    /// Poses the model of something that is not a character, such as a prop, in its frame and at its
    /// scale. `pose` has no rig afterwards if the library lacks the model's.
    pub fn pose_model(
        &mut self,
        (model, morphs): (&Model, &[(String, Fade)]),
        state: &AnimationState,
        (frame, scale): (Transform, DVec3),
        library: &Library,
        now: f64,
        pose: &mut ModelPose,
    ) {
        let Some((model, rig)) = rig_of(Some(model), library) else {
            return pose.rig = None;
        };
        self.mixer.reset(self.skeleton.joints().len());
        self.mix_rig(
            rig,
            model,
            state,
            (&Footing::default(), 0.0, None),
            library,
            now,
        );
        pose.set(rig, &self.rig_mixer.pose, frame, scale.as_vec3());
        set_morphs(rig, morphs, now, pose);
    }

    fn mix_rig(
        &mut self,
        rig: &Rig,
        model: &Model,
        state: &AnimationState,
        (footing, stride, died): (&Footing, f64, Option<f64>),
        library: &Library,
        now: f64,
    ) {
        let subject = Subject {
            rig,
            model,
            state,
            library,
            now,
            joints: self.skeleton.joints().len(),
            built_in: &self.mixer,
        };
        self.rig_mixer
            .mix(&subject, (footing, stride), &self.upper_body, died);
    }
}

fn set_morphs(rig: &Rig, morphs: &[(String, Fade)], now: f64, pose: &mut ModelPose) {
    for (name, fade) in morphs {
        let targets = rig
            .spec()
            .morphs
            .iter()
            .zip(&mut pose.morphs)
            .filter(|(morph, _)| morph.name == *name);
        targets.for_each(|(_, weight)| *weight = (fade.value(now) / 100.0) as f32);
    }
}

impl Character<'_> {
    /// Its frame in the world. An animal leans with the ground, and a body that has no clip for its
    /// death falls over: a humanoid on its back, and anything else on its side.
    fn frame(&self, model: Option<(&Model, &Arc<Rig>)>, now: f64) -> Transform {
        let mut frame = self.actor.stance.frame();
        if self.footing.pitch != 0.0 {
            frame.rotation *= DQuat::from_rotation_x(self.footing.pitch);
        }
        let has_clip =
            model.is_some_and(|(model, _)| model.gait[GaitRole::Death as usize].is_some());
        let Some(died) = self.died.filter(|_| !has_clip) else {
            return frame;
        };
        let fallen = ((now - died) / FALL_SECONDS).clamp(0.0, 1.0).powi(2);
        let height = model.map_or(BUILT_IN_HEIGHT, |(model, rig)| {
            f64::from(rig.spec().height) * model.scale
        });
        let (axis, thickness) = if model.is_none_or(|(_, rig)| rig.is_humanoid()) {
            (DVec3::X, 0.07)
        } else {
            (DVec3::Y, 0.18)
        };
        frame.then(&Transform {
            position: DVec3::Z * (thickness * height * fallen),
            rotation: DQuat::from_axis_angle(axis, FRAC_PI_2 * fallen),
        })
    }
}
