//! Blends clips into one rotation for each joint.

use glam::{DQuat, DVec3};

use crate::clip::Channel;
use crate::{Clip, JointMask, Moment, turn_from_degrees};

/// Which channels a clip may move.
#[derive(Clone, Copy)]
pub(crate) struct ChannelFilter<'a> {
    pub(crate) joints: Option<&'a JointMask>,
    pub(crate) lift: bool,
}

impl ChannelFilter<'_> {
    pub(crate) const ALL: Self = Self {
        joints: None,
        lift: true,
    };

    fn covers(&self, channel: Channel) -> bool {
        match channel {
            Channel::Joint(joint) => self.joints.is_none_or(|mask| mask.contains(joint)),
            Channel::Lift => self.lift,
        }
    }
}

/// A running weighted mean of one channel.
#[derive(Clone, Copy, Debug, Default)]
struct Claim {
    turn: DQuat,
    lift: f64,
    /// The weight that sources have used so far in this pass, from 0 to 1.
    taken: f64,
    /// The weight that was still free before the current source was added.
    available: f64,
}

/// Builds a pose in passes. In each pass, sources claim weight in priority order, and the result is
/// then blended over the pose so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mixer {
    /// Each joint's rotation, applied on top of its rest rotation.
    pub(crate) turns: Vec<DQuat>,
    pub(crate) lift: f64,
    /// One for each joint, then one for the lift.
    claims: Vec<Claim>,
    claimed: bool,
    /// A joint of the legs, and how much of its rotation is still the first pass's.
    pub(crate) watched: (usize, f64),
}

impl Mixer {
    pub(crate) fn reset(&mut self, joints: usize) {
        self.turns.clear();
        self.turns.resize(joints, DQuat::IDENTITY);
        self.claims.resize(joints + 1, Claim::default());
        self.lift = 0.0;
    }

    /// Starts from the pose that another mixer has made.
    pub(crate) fn copy_pose(&mut self, other: &Self) {
        self.reset(other.turns.len());
        self.turns.copy_from_slice(&other.turns);
        self.lift = other.lift;
    }

    /// Adds one source to the pass. For each channel, the source gets `weight` or the weight that
    /// is still free, whichever is less. Each of its clips comes with a time and a fraction of that
    /// weight.
    pub(crate) fn claim<'a>(
        &mut self,
        clips: impl Iterator<Item = (&'a Clip, f64, f64)>,
        looped: bool,
        weight: f64,
        filter: ChannelFilter,
    ) {
        for (nth, (clip, time, share)) in clips.enumerate() {
            if nth == 0 {
                for claim in &mut self.claims {
                    claim.available = 1.0 - claim.taken;
                }
                self.claimed = true;
            }
            for (channel, value) in clip
                .sample(time, looped)
                .filter(|(channel, _)| filter.covers(*channel))
            {
                let claim = &mut self.claims[match channel {
                    Channel::Joint(joint) => joint,
                    Channel::Lift => self.turns.len(),
                }];
                let granted = weight.min(claim.available) * share;
                if granted <= 0.0 {
                    continue;
                }
                claim.taken += granted;
                let part = granted / claim.taken;
                match channel {
                    Channel::Joint(_) => {
                        claim.turn = slerp(claim.turn, turn_from_degrees(value), part)
                    }
                    Channel::Lift => claim.lift += (value.z - claim.lift) * part,
                }
            }
        }
    }

    pub(crate) fn claim_moment(&mut self, moment: &Moment, weight: f64, filter: ChannelFilter) {
        let clips = moment
            .mix
            .members()
            .map(|(clip, share)| (clip, moment.time_in(clip), share));
        self.claim(clips, moment.looped, weight, filter);
    }

    /// Ends the pass. Weight that no source claimed goes to the pose from the earlier passes.
    pub(crate) fn finish_pass(&mut self) {
        if !std::mem::take(&mut self.claimed) {
            return;
        }
        self.watched.1 *= 1.0 - self.claims[self.watched.0].taken.min(1.0);
        let lift = std::mem::take(&mut self.claims[self.turns.len()]);
        self.lift += (lift.lift - self.lift) * lift.taken;
        for (turn, claim) in self
            .turns
            .iter_mut()
            .zip(&mut self.claims)
            .filter(|(_, claim)| claim.taken > 0.0)
        {
            debug_assert!(claim.taken <= 1.0 + 1e-9, "sources share a weight of 1");
            *turn = slerp(*turn, claim.turn, claim.taken);
            claim.taken = 0.0;
        }
    }

    /// Applies an additive source on top of the pose, with its angles scaled by `weight`.
    pub(crate) fn add(&mut self, moment: &Moment, weight: f64, filter: ChannelFilter) {
        for (clip, share) in moment.mix.members() {
            let samples = clip.sample(moment.time_in(clip), moment.looped);
            for (channel, value) in samples.filter(|(channel, _)| filter.covers(*channel)) {
                let value: DVec3 = value * (weight * share);
                match channel {
                    Channel::Joint(joint) => {
                        self.turns[joint] = turn_from_degrees(value) * self.turns[joint]
                    }
                    Channel::Lift => self.lift += value.z,
                }
            }
        }
    }
}

fn slerp(from: DQuat, to: DQuat, share: f64) -> DQuat {
    if share >= 1.0 {
        to
    } else {
        from.slerp(to, share)
    }
}
