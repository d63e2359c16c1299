//! Makes a model's clip into tracks, for its own rig or for another model's.

use glam::{DQuat, DVec3, Vec3};
use whipcord_entities::text::quote;
use whipcord_motion::rig::{Local, Tracks};
use whipcord_motion::{MAX_CLIP_SECONDS, Skeleton};

use super::compress::compress;
use super::sharing::Transfer;
use super::travel::Travel;
use super::{Rigged, Usage};
use crate::error::{Error, Result};
use crate::file::{self, Curves};

/// Keys that are more frequent than this on average are resampled at half the rate.
const MOST_RATE: f32 = 240.0;

/// How to make a clip.
#[derive(Clone, Copy, Debug)]
pub struct ClipOptions {
    /// How far a point may be from where the file has it, in the model's metres.
    pub tolerance: f32,
    /// Whether to leave out the time before the first key, as a gait's loop must.
    pub starts_at_first_key: bool,
}

/// A clip for one rig.
#[derive(Clone, Debug)]
pub struct BakedClip {
    /// It plays in place.
    pub tracks: Tracks,
    /// The way that it would have gone, as a [`RootMotion`](whipcord_entities::RootMotion) has it. It is
    /// empty if the clip stays where it is.
    pub path: Vec<Vec3>,
}

impl Rigged {
    /// Makes one of this model's clips for the rig of `target`, which may be this model.
    pub fn clip(
        &self,
        name: &str,
        target: &Rigged,
        skeleton: &Skeleton,
        options: ClipOptions,
    ) -> Result<BakedClip> {
        let curves = Curves::read_with_morphs(
            &self.model,
            self.model.find_clip(name)?,
            &self.subtree,
            &self.spec.morphs,
        )?;
        let start = if options.starts_at_first_key {
            curves.start
        } else {
            curves.start.min(0.0)
        };
        let seconds = curves.start + curves.seconds - start;
        if curves.is_empty() {
            return Err(Error::Clip(format!(
                "the clip {} moves none of the model's nodes",
                quote(name)
            )));
        } else if seconds > MAX_CLIP_SECONDS {
            return Err(Error::TooLarge(format!(
                "the clip {} lasts {seconds:.1} s, and the limit is {MAX_CLIP_SECONDS} s",
                quote(name)
            )));
        }
        let as_authored = |time: f32| self.pose(&curves, start + f64::from(time));
        let travel = (self.usage == Usage::Character)
            .then(|| Travel::find(self, skeleton, seconds as f32, &as_authored))
            .flatten();
        let transfer = Transfer::new(self, target, skeleton).ok_or_else(|| {
            Error::Clip(format!("the clip {} is for another skeleton: no joints have the same names, and the two are not both humanoids", quote(name)))
        })?;
        let pose_at = |time: f32| {
            let mut pose = as_authored(time);
            travel
                .iter()
                .for_each(|travel| travel.remove(&self.spec, time, &mut pose));
            transfer.apply(pose)
        };
        let mut tracks = compress(
            &target.spec,
            &frame_times(&curves, start as f32, seconds as f32),
            &pose_at,
            options.tolerance,
        )?;
        (tracks.targets, tracks.is_whole) = (transfer.targets(curves.targets()), true);
        let scale = Vec3::new(transfer.scale, transfer.scale, 1.0);
        let path = travel
            .iter()
            .flat_map(|travel| &travel.path)
            .map(|point| *point * scale)
            .collect();
        Ok(BakedClip { tracks, path })
    }

    /// Every node and morph target at one of the file's times.
    fn pose(&self, curves: &Curves, time: f64) -> Vec<Local> {
        let weight = |weight: f32| file::Local {
            translation: DVec3::X * f64::from(weight),
            rotation: DQuat::IDENTITY,
            scale: DVec3::ONE,
        };
        let mut locals = self.subtree.rest.clone();
        locals.extend(self.spec.morphs.iter().map(|morph| weight(morph.weight)));
        curves.apply(time - curves.start, &mut locals);
        let is_root = |index: usize| {
            self.spec
                .nodes
                .get(index)
                .is_some_and(|node| node.parent.is_none())
        };
        locals
            .iter()
            .enumerate()
            .map(|(index, local)| self.local(local, is_root(index)))
            .collect()
    }
}

/// The times of a clip's keys, and the moment before each jump.
fn frame_times(curves: &Curves, start: f32, seconds: f32) -> Vec<f32> {
    let [mut keys, jumps] = curves.key_times();
    if keys.len() as f32 > MOST_RATE * seconds + 64.0 {
        let frames = 0..(seconds * MOST_RATE / 2.0) as u32;
        keys = frames
            .map(|frame| start + frame as f32 * 2.0 / MOST_RATE)
            .collect();
    }
    let before = jumps.iter().map(|time| time - (time * 1e-6).max(2e-5));
    let times = keys
        .into_iter()
        .chain(before)
        .chain(jumps.iter().copied())
        .map(|time| time - start);
    let mut times: Vec<f32> = times
        .filter(|time| (0.0..seconds).contains(time))
        .chain([0.0, seconds])
        .collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}
