//! One cycle of an animation, which can be shown at any time within it.

use std::ops::Range;

use glam::DVec3;
use whipcord_motion::{Animation, Body, EventKind, PhysicalProp, Skeleton, Stance};
use whipcord_studio::{self as studio, Frame};
use whipcord_viewer::{Bridge, Feeds, Figure, Mark, Picture, Playback, Track};

const TRAIL_SECONDS: f64 = 0.6;
const TIPS_PER_SECOND: f64 = 240.0;
/// A very long animation has a coarser trail.
const MAX_TIPS: f64 = 20_000.0;

pub struct Timeline {
    animation: Animation,
    simulation: studio::Playback,
    /// The lash's tip, every `tip_seconds` from 0. They are kept because a rope can't be simulated backward.
    tips: Vec<DVec3>,
    tip_seconds: f64,
    marks: Vec<Mark>,
}

impl Timeline {
    pub fn new(animation: Animation, prop: Option<PhysicalProp>, skeleton: &Skeleton) -> Self {
        let (simulation, length) = (
            studio::Playback::new(&animation, prop, skeleton),
            animation.length(),
        );
        let count = (length * TIPS_PER_SECOND).ceil().min(MAX_TIPS);
        let mut timeline = Self {
            marks: marks(&animation, prop, skeleton),
            animation,
            simulation,
            tips: Vec::new(),
            tip_seconds: length / count.max(1.0),
        };
        timeline.tips = (0..count as u32)
            .map_while(|nth| {
                timeline
                    .at(f64::from(nth) * timeline.tip_seconds)
                    .lash
                    .pop()
            })
            .collect();
        timeline
    }

    pub fn fit(&self, playback: &mut Playback) {
        playback.fit(self.animation.length(), self.animation.looped);
        playback.marks.clone_from(&self.marks);
    }

    /// Shows the effects and sounds whose times have been played.
    pub fn fire(&mut self, played: &[Range<f64>], feeds: &mut Feeds) {
        let within = self
            .animation
            .events
            .iter()
            .filter(|event| event.time <= self.animation.length());
        for event in within.filter(|event| played.iter().any(|times| times.contains(&event.time))) {
            let joint = event
                .joint
                .as_ref()
                .and_then(|name| self.simulation.skeleton().find(name));
            let position = joint.map_or(DVec3::ZERO, |joint| {
                self.simulation.posed(event.time).joints[joint].position
            });
            feeds.fire(
                event.kind,
                &event.name,
                position,
                event.scale.unwrap_or(1.0),
            );
        }
    }

    pub fn show(&mut self, name: &str, mut playback: Playback, bridge: &mut Bridge) {
        let Frame {
            time,
            joints,
            holding,
            lash,
        } = self.at(playback.time());
        playback.trail = self.tips_before(time).chain(lash.last().copied()).collect();
        bridge.panel.playback = Some(playback);
        let body = Body {
            joints,
            holding,
            lash,
        };
        let tracks = vec![Track {
            kind: "animation",
            name: "",
            time,
            weight: None,
        }];
        let figure = Figure {
            id: 1,
            name,
            stance: Stance::default(),
            body: &body,
            lash: &body.lash,
            tracks,
        };
        bridge.show(Some(&Picture::of_one(self.simulation.skeleton(), figure)));
    }

    fn at(&mut self, time: f64) -> Frame {
        self.simulation.round([time]).remove(0)
    }

    /// Returns the tip's positions shortly before `time`, oldest first. In a loop they wrap round to the previous
    /// cycle.
    fn tips_before(&self, time: f64) -> impl Iterator<Item = DVec3> {
        let count = self.tips.len() as i64;
        let end = ((time / self.tip_seconds).ceil() as i64).min(count);
        let start = end - ((TRAIL_SECONDS / self.tip_seconds) as i64).min(count);
        let start = if self.animation.looped {
            start
        } else {
            start.max(0)
        };
        (start..end).map(move |nth| self.tips[nth.rem_euclid(count) as usize])
    }
}

/// Lists the problems that `studio check` reports, and then the events, each in the order of time.
fn marks(animation: &Animation, prop: Option<PhysicalProp>, skeleton: &Skeleton) -> Vec<Mark> {
    let problems = studio::check::check(animation, prop, skeleton)
        .problems
        .into_iter();
    let events = animation.events.iter().map(|event| {
        let kind = if event.kind == EventKind::Sound {
            "sound"
        } else {
            "effect"
        };
        Mark::event(event.time, format!("{kind} {}", event.name))
    });
    let mut marks: Vec<Mark> = problems
        .map(|problem| Mark::problem(problem.time, problem.message))
        .chain(events)
        .collect();
    marks.sort_by(|a, b| {
        let by_time = a.time.unwrap_or(0.0).total_cmp(&b.time.unwrap_or(0.0));
        b.is_problem.cmp(&a.is_problem).then(by_time)
    });
    marks
}

#[cfg(test)]
mod tests {
    use whipcord_motion::{Key, LashTrack, TrackSpace};
    use whipcord_studio::default_prop;

    use super::*;

    /// A straight lash that rises evenly from level to upright in a second, while the arm holds still.
    fn rising(looped: bool, prop: Option<PhysicalProp>) -> Timeline {
        let mut animation = Animation::new(
            [0.0, 1.0]
                .map(|time| Key {
                    time,
                    ..Key::default()
                })
                .into(),
        );
        let frames = (0..=10)
            .map(|nth| [0.0, 9.0 * f64::from(nth)].repeat(2))
            .collect();
        animation.lash_track = Some(LashTrack {
            rate: 10.0,
            length: 1.0,
            frames,
            space: Some(TrackSpace::Body),
        });
        animation.looped = looped;
        Timeline::new(animation, prop, &Skeleton::humanoid())
    }

    /// In degrees.
    fn oldest_pitch(mut timeline: Timeline, time: f64) -> f64 {
        let start = timeline.at(time).lash[0];
        let way = timeline.tips_before(time).next().unwrap() - start;
        way.z.atan2(way.y).to_degrees()
    }

    #[test]
    fn the_trail_reaches_back_over_the_start_only_in_a_loop() {
        for (looped, time, pitch) in [
            (false, 0.8, 18.0),
            (false, 0.2, 0.0),
            (true, 0.8, 18.0),
            (true, 0.2, 54.0),
        ] {
            let found = oldest_pitch(rising(looped, Some(default_prop())), time);
            assert!((found - pitch).abs() < 0.5, "{looped} {time}: {found}");
        }
    }

    #[test]
    fn an_empty_hand_and_a_held_pose_leave_no_trail() {
        let held = Timeline::new(
            Animation::new(vec![Key::default()]),
            Some(default_prop()),
            &Skeleton::humanoid(),
        );
        assert_eq!(
            [
                rising(true, None).tips_before(0.5).count(),
                held.tips_before(0.0).count()
            ],
            [0, 0]
        );
    }
}
