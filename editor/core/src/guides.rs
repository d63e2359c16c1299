//! Poses the character at other times than the playhead's, for the ghosts and the tip's trail.

use glam::DVec3;
use serde_json::{Value as Json, json};
use whipcord_entities::Entity;
use whipcord_motion::rig::ModelPose;
use whipcord_motion::{Animation, Body, Footing, LashSource, Library, Playhead, Poser, Stance};
use whipcord_studio_edits::numbers::numbers;

const TRAIL_RATE: f64 = 120.0;
const MOST_TRAIL_POINTS: f64 = 480.0;
/// A key within this many seconds of the playhead is the one that shows, and has no ghost.
const SHOWN_SECONDS: f64 = 1e-3;

pub(crate) struct Guides<'a> {
    pub poser: &'a mut Poser,
    pub library: &'a Library,
    pub character: Entity,
}

impl Guides<'_> {
    fn body_at(&mut self, time: f64) -> Body {
        for action in &mut self.character.animation_mut().actions {
            action.playing.looped = false;
            action.playing.head = Playhead {
                start: 0.0,
                offset: time,
                speed: 0.0,
            };
        }
        let (mut body, footing) = (Body::default(), Footing::default());
        let character = self.character.character(0, Stance::default(), &footing);
        let mut model = ModelPose::default();
        self.poser
            .pose_character(character, self.library, &(), 0.0, &mut body, &mut model);
        body.lash.retain(|_| {
            body.holding
                .is_some_and(|own| own.source != LashSource::Physics)
        });
        body
    }

    /// The joints and the lash at the keys before and after a time.
    pub fn ghosts(&mut self, animation: &Animation, time: f64) -> Json {
        let times = || animation.keys.iter().map(|key| key.time);
        let before = times()
            .rfind(|&own| own < time - SHOWN_SECONDS)
            .filter(|_| time <= animation.length() + SHOWN_SECONDS);
        let after = times().find(|&own| own > time + SHOWN_SECONDS);
        let ghost = |own: f64| {
            let body = self.body_at(own);
            let joints = body.joints.iter().map(|joint| joint.position);
            let cord = body
                .holding
                .map(|holding| holding.hand)
                .into_iter()
                .chain(body.lash);
            json!({ "isLater": own > time, "joints": points(joints), "cord": points(cord) })
        };
        before.into_iter().chain(after).map(ghost).collect()
    }

    /// The path of the lash's tip through the whole animation. It is empty where physics moves the lash.
    pub fn trail(&mut self, length: f64) -> Json {
        let count = (length * TRAIL_RATE).clamp(1.0, MOST_TRAIL_POINTS);
        let steps = if self.character.animation().held.is_some() {
            count as u32 + 1
        } else {
            0
        };
        points((0..steps).filter_map(|step| {
            self.body_at(f64::from(step) / count.floor() * length)
                .lash
                .pop()
        }))
    }
}

fn points(points: impl Iterator<Item = DVec3>) -> Json {
    points.map(|point| numbers(point, 3)).collect()
}
