//! Blends clips into one turn for each joint.

use glam::{DQuat, DVec3};

use crate::clip::Channel;
use crate::{Clip, JointMask, Moment, turn_from_degrees};

/// Which channels a clip may move.
#[derive(Clone, Copy)]
pub(crate) struct Reach<'a> {
    pub(crate) joints: Option<&'a JointMask>,
    pub(crate) lift: bool,
}

impl Reach<'_> {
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
    taken: f64,
    /// What was left of this channel before the source that is being added.
    available: f64,
}

/// A pose under construction. Sources claim weight in a round, which is then laid over the pose so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mixer {
    /// For each joint, over its rest rotation.
    pub(crate) turns: Vec<DQuat>,
    pub(crate) lift: f64,
    /// One for each joint, then one for the lift.
    claims: Vec<Claim>,
    claimed: bool,
}

impl Mixer {
    pub(crate) fn reset(&mut self, joints: usize) {
        self.turns.clear();
        self.turns.resize(joints, DQuat::IDENTITY);
        self.claims.resize(joints + 1, Claim::default());
        self.lift = 0.0;
    }

    /// Lets one source take up to `weight` of what this round has left of each channel. Its clips come with their
    /// times and their shares of it.
    pub(crate) fn claim<'a>(
        &mut self,
        clips: impl Iterator<Item = (&'a Clip, f64, f64)>,
        looped: bool,
        weight: f64,
        reach: Reach,
    ) {
        for (nth, (clip, time, share)) in clips.enumerate() {
            if nth == 0 {
                self.claims
                    .iter_mut()
                    .for_each(|claim| claim.available = 1.0 - claim.taken);
                self.claimed = true;
            }
            for (channel, value) in clip
                .sample(time, looped)
                .filter(|(channel, _)| reach.covers(*channel))
            {
                let claim = &mut self.claims[match channel {
                    Channel::Joint(joint) => joint,
                    Channel::Lift => self.turns.len(),
                }];
                let take = weight.min(claim.available) * share;
                if take <= 0.0 {
                    continue;
                }
                claim.taken += take;
                let part = take / claim.taken;
                match channel {
                    Channel::Joint(_) => {
                        claim.turn = slerp(claim.turn, turn_from_degrees(value), part)
                    }
                    Channel::Lift => claim.lift += (value.z - claim.lift) * part,
                }
            }
        }
    }

    pub(crate) fn claim_moment(&mut self, moment: &Moment, weight: f64, reach: Reach) {
        let clips = moment
            .mix
            .members()
            .map(|(clip, share)| (clip, moment.time_in(clip), share));
        self.claim(clips, moment.looped, weight, reach);
    }

    /// Ends the round. The weight that nobody took goes to the pose beneath.
    pub(crate) fn settle(&mut self) {
        if !std::mem::take(&mut self.claimed) {
            return;
        }
        let lift = std::mem::take(&mut self.claims[self.turns.len()]);
        self.lift += (lift.lift - self.lift) * lift.taken;
        for (turn, claim) in self
            .turns
            .iter_mut()
            .zip(&mut self.claims)
            .filter(|(_, claim)| claim.taken > 0.0)
        {
            *turn = slerp(*turn, claim.turn, claim.taken);
            claim.taken = 0.0;
        }
    }

    /// Puts a source's turns on top, with their angles scaled by `weight`.
    pub(crate) fn add(&mut self, moment: &Moment, weight: f64, reach: Reach) {
        for (clip, share) in moment.mix.members() {
            let samples = clip.sample(moment.time_in(clip), moment.looped);
            for (channel, value) in samples.filter(|(channel, _)| reach.covers(*channel)) {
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
