//! Blends a model's own clips, and those that are made for the server's skeleton, into one pose.
//!
//! It weighs them just as [`Mixer`] does.

use glam::Quat;

use super::humanoid::Regions;
use super::{GaitRole, Local, Model, Rig};
use crate::clip::Channel;
use crate::footing::Footing;
use crate::mixer::{ChannelFilter, Mixer};
use crate::{AnimationState, Clip, JointMask, Library, Moment, smoothstep};

/// The seconds in which the clip of a death takes over.
const DEATH_FADE: f64 = 0.15;

/// What is posed.
pub(crate) struct Subject<'a> {
    pub(crate) rig: &'a Rig,
    pub(crate) model: &'a Model,
    pub(crate) state: &'a AnimationState,
    pub(crate) library: &'a Library,
    pub(crate) now: f64,
    /// How many joints the server's skeleton has. In a layer's mask, the nodes follow those.
    pub(crate) joints: usize,
    /// The built-in body's gait at this moment. Only a humanoid needs it.
    pub(crate) built_in: &'a Mixer,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RigMixer {
    pub(crate) pose: Vec<Local>,
    /// How much of a humanoid's legs' pose is still the gait's.
    pub(crate) gait_share: f32,
    /// Whether anything that was made for the skeleton is in the pose.
    pub(crate) uses_skeleton: bool,
    /// The clip that was sampled last, and the targets that it moves.
    source: Vec<Local>,
    is_moved: Vec<bool>,
    /// The targets that the present source may move.
    is_allowed: Vec<bool>,
    /// This pass's weighted mean, the weight that it has taken, and what was free before this source.
    claims: Vec<Local>,
    taken: Vec<f32>,
    available: Vec<f32>,
    has_claims: bool,
    turns: Mixer,
    worlds: Vec<Quat>,
}

impl RigMixer {
    pub(crate) fn mix(
        &mut self,
        subject: &Subject,
        (footing, stride): (&Footing, f64),
        upper_body: &JointMask,
        died: Option<f64>,
    ) {
        let Subject {
            rig,
            model,
            state,
            library,
            now,
            ..
        } = *subject;
        for buffer in [&mut self.pose, &mut self.source, &mut self.claims] {
            buffer.clone_from(&rig.rest);
        }
        let count = rig.rest.len();
        self.uses_skeleton = false;
        self.is_moved.resize(count, false);
        self.taken.resize(count, 0.0);
        self.available.resize(count, 1.0);

        if !is_gait_hidden(subject) {
            self.begin_source(subject, None);
            for (part, weight) in model
                .gait_parts(library, footing, stride, now)
                .into_iter()
                .filter(|part| part.1 > 0.0)
            {
                match part {
                    Some((clip, time)) => self.sample(subject, clip, (time, true), true),
                    None => self.sample_built_in_gait(subject, Regions::MAX, true),
                }
                self.claim(1.0, weight);
            }
            self.finish_pass(rig);
        }
        self.gait_share = 1.0;

        // The pose animation is made to be added to the built-in body's gait, not to the model's own.
        let pose = state.pose.and_then(|pose| pose.moment(library, now));
        if let Some(moment) = &pose {
            self.begin_source(subject, None);
            self.sample_built_in_gait(subject, regions(rig, moment.mix.heaviest()), false);
            self.claim(1.0, 1.0);
            self.finish_pass(rig);
            self.gait_share = 1.0;
        }

        for (action, weight) in state
            .weighted_actions(now)
            .filter(|(_, weight)| *weight > 0.0)
        {
            if let Some(moment) = action.playing.moment(library, now) {
                self.begin_source(subject, action.upper_body.then_some(upper_body));
                self.claim_moment(subject, &moment, weight, true);
            }
        }
        self.finish_pass(rig);

        for additive in [false, true] {
            for (layer, moment, weight) in state.weighted_layers(additive, library, now) {
                self.begin_source(subject, layer.mask.as_ref());
                if additive {
                    self.add(subject, &moment, weight)
                } else {
                    self.claim_moment(subject, &moment, weight, false)
                }
            }
            self.finish_pass(rig);
        }
        if let Some(moment) = &pose {
            self.begin_source(subject, None);
            self.add(subject, moment, 1.0);
        }
        if let Some((died, (clip, _))) = died.zip(model.clip(GaitRole::Death, library)) {
            self.begin_source(subject, None);
            self.sample(subject, clip, ((now - died).max(0.0), false), true);
            self.claim(smoothstep((now - died) / DEATH_FADE), 1.0);
            self.finish_pass(rig);
        }
    }

    fn begin_source(&mut self, subject: &Subject, mask: Option<&JointMask>) {
        let (spec, allowed) = (subject.rig.spec(), &mut self.is_allowed);
        self.available
            .iter_mut()
            .zip(&self.taken)
            .for_each(|(available, taken)| *available = 1.0 - taken);
        allowed.clear();
        let Some(mask) = mask else {
            return allowed.resize(self.pose.len(), true);
        };
        for (index, node) in spec.nodes.iter().enumerate() {
            let joint = subject
                .rig
                .humanoid
                .as_ref()
                .and_then(|humanoid| humanoid.joint_of[index]);
            let is_inherited = node
                .parent
                .is_some_and(|parent| allowed[usize::from(parent)]);
            allowed.push(
                is_inherited
                    || mask.contains(subject.joints + index)
                    || joint.is_some_and(|joint| mask.contains(joint)),
            );
        }
        spec.morphs
            .iter()
            .for_each(|morph| allowed.push(allowed[usize::from(morph.node)]));
    }

    fn clear_source(&mut self, rig: &Rig, is_whole: bool) {
        self.source.copy_from_slice(&rig.rest);
        self.is_moved.fill(is_whole);
    }

    fn sample_built_in_gait(&mut self, subject: &Subject, regions: Regions, is_whole: bool) {
        self.clear_source(subject.rig, is_whole);
        self.turns.copy_pose(subject.built_in);
        self.convert(subject.rig, regions);
    }

    /// `is_action` lets a whole clip hold the nodes that it doesn't animate.
    fn sample(
        &mut self,
        subject: &Subject,
        clip: &Clip,
        (time, looped): (f64, bool),
        is_action: bool,
    ) {
        self.clear_source(
            subject.rig,
            is_action && clip.tracks.as_ref().is_some_and(|tracks| tracks.is_whole),
        );
        let regions = regions(subject.rig, clip);
        if regions != 0 {
            self.turns.copy_pose(subject.built_in);
            self.turns.claim(
                [(clip, time, 1.0)].into_iter(),
                looped,
                1.0,
                ChannelFilter::ALL,
            );
            self.turns.finish_pass();
            self.convert(subject.rig, regions);
        }
        self.sample_tracks(clip, time, is_action);
    }

    fn sample_tracks(&mut self, clip: &Clip, time: f64, is_action: bool) {
        let Some(tracks) = &clip.tracks else { return };
        tracks.sample(time, &mut self.source);
        for &target in tracks
            .targets
            .iter()
            .filter(|_| !(is_action && tracks.is_whole))
        {
            self.is_moved
                .get_mut(usize::from(target))
                .into_iter()
                .for_each(|is_moved| *is_moved = true);
        }
    }

    /// Puts the skeleton's turns into the source.
    fn convert(&mut self, rig: &Rig, regions: Regions) {
        if let Some(humanoid) = &rig.humanoid {
            self.uses_skeleton = true;
            humanoid.convert(
                rig.spec(),
                (&self.turns.turns, self.turns.lift),
                regions,
                &mut self.worlds,
                |node, local| {
                    (self.source[node], self.is_moved[node]) = (local, true);
                },
            );
        }
    }

    fn claim_moment(&mut self, subject: &Subject, moment: &Moment, weight: f64, is_action: bool) {
        for (clip, share) in moment.mix.members() {
            self.sample(
                subject,
                clip,
                (moment.time_in(clip), moment.looped),
                is_action,
            );
            self.claim(weight, share);
        }
    }

    fn claim(&mut self, weight: f64, share: f64) {
        let (weight, share) = (weight as f32, share as f32);
        let flags = self.is_moved.iter().zip(&self.is_allowed);
        let claims = self
            .claims
            .iter_mut()
            .zip(&mut self.taken)
            .zip(&self.available);
        for ((((claim, taken), available), source), (is_moved, is_allowed)) in
            claims.zip(&self.source).zip(flags)
        {
            let granted = weight.min(*available) * share;
            if *is_moved && *is_allowed && granted > 0.0 {
                if *taken == 0.0 {
                    *claim = *source
                } else {
                    claim.blend(source, granted / (*taken + granted))
                }
                *taken += granted;
            }
        }
        self.has_claims = true;
    }

    fn finish_pass(&mut self, rig: &Rig) {
        if !std::mem::take(&mut self.has_claims) {
            return;
        }
        if let Some(humanoid) = &rig.humanoid {
            self.gait_share *= (1.0 - self.taken[humanoid.hips]).max(0.0);
        }
        for ((local, claim), taken) in self.pose.iter_mut().zip(&self.claims).zip(&mut self.taken) {
            match std::mem::take(taken) {
                0.99999.. => *local = *claim,
                0.0 => {}
                taken => local.blend(claim, taken),
            }
        }
    }

    /// Adds how far a source is from rest, scaled by `weight`.
    fn add(&mut self, subject: &Subject, moment: &Moment, weight: f64) {
        let rig = subject.rig;
        for (clip, share) in moment
            .mix
            .members()
            .filter(|(clip, _)| clip.tracks.is_some())
        {
            self.clear_source(rig, false);
            self.sample_tracks(clip, moment.time_in(clip), false);
            self.add_source(&rig.rest, (weight * share) as f32);
        }
        let regions = moment
            .mix
            .members()
            .fold(0, |all, (clip, _)| all | regions(rig, clip));
        if regions != 0 {
            self.turns.reset(subject.joints);
            self.clear_source(rig, false);
            self.convert(rig, regions);
            // No pass is under way, so the claims can hold the skeleton's rest pose.
            let mut rest = std::mem::take(&mut self.claims);
            rest.copy_from_slice(&self.source);
            self.turns.add(moment, weight, ChannelFilter::ALL);
            self.convert(rig, regions);
            self.add_source(&rest, 1.0);
            self.claims = rest;
        }
    }

    fn add_source(&mut self, rest: &[Local], weight: f32) {
        for (index, (local, rest)) in self.pose.iter_mut().zip(rest).enumerate() {
            if self.is_moved[index] && self.is_allowed[index] {
                let source = &self.source[index];
                let turn =
                    Quat::IDENTITY.slerp(source.rotation() * rest.rotation().conjugate(), weight);
                local.0[Local::ROTATION] = (turn * local.rotation()).into();
                for part in [Local::TRANSLATION, Local::SCALE] {
                    local.0[part] += (source.0[part] - rest.0[part]) * weight;
                }
            }
        }
    }
}

/// The regions of a humanoid that a clip's keys for the skeleton move.
fn regions(rig: &Rig, clip: &Clip) -> Regions {
    let Some(humanoid) = &rig.humanoid else {
        return 0;
    };
    clip.channels
        .iter()
        .fold(0, |regions, channel| match channel {
            Channel::Joint(joint) => regions | humanoid.joint_regions[*joint],
            Channel::Lift => regions | 1,
        })
}

/// Whether an action covers all of the gait, which then needn't be sampled.
fn is_gait_hidden(subject: &Subject) -> bool {
    subject
        .state
        .weighted_actions(subject.now)
        .next()
        .is_some_and(|(action, weight)| {
            let is_whole = |moment: Moment| {
                moment
                    .mix
                    .members()
                    .all(|(clip, _)| clip.tracks.as_ref().is_some_and(|tracks| tracks.is_whole))
            };
            weight >= 1.0
                && !action.upper_body
                && action
                    .playing
                    .moment(subject.library, subject.now)
                    .is_some_and(is_whole)
        })
}
