//! What a simulated client has heard.

use std::collections::{BTreeSet, VecDeque};

use glam::DVec3;
use whipcord_client_sync::{Event, Replica, Scene};
use whipcord_entities::Id;
use whipcord_entities::presentation::{CueKind, Item, Sound};
use whipcord_motion::{EventKind, PropKind};

const MOST_SOUNDS: usize = 10_000;

/// A sound that a client has heard.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heard {
    /// What it was.
    pub sound: Sound,
    /// Where it came from, if it had a place.
    pub position: Option<DVec3>,
    /// Whether it was the start of a loop.
    pub is_loop: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Hearing {
    /// The latest, oldest first.
    pub(crate) sounds: VecDeque<Heard>,
    /// The loops that are heard now.
    loops: BTreeSet<Id>,
}

impl Hearing {
    fn hear(&mut self, sound: Sound, position: Option<DVec3>, is_loop: bool) {
        self.sounds.push_back(Heard {
            sound,
            position,
            is_loop,
        });
        self.sounds
            .drain(..self.sounds.len().saturating_sub(MOST_SOUNDS));
    }

    /// Notes the sounds among a client's events, and the loops that have come within earshot.
    pub(crate) fn follow(
        &mut self,
        events: &[Event],
        replica: &Replica,
        own: impl Fn() -> DVec3,
        now: f64,
    ) {
        let is_near = |sound: &Sound, position: DVec3| position.distance(own()) <= sound.range;
        for event in events {
            if let Event::Cue(cue) = event
                && let CueKind::Sound(sound, spot) = &cue.kind
            {
                let position = spot.map(|spot| spot.position.into());
                if position.is_none_or(|position| is_near(sound, position)) {
                    self.hear(sound.clone(), position, false);
                }
            }
        }
        let before = std::mem::take(&mut self.loops);
        for (id, item) in replica.items() {
            if let Item::Loop(sound) = item
                && let Some(position) = replica
                    .item_position(id, now)
                    .filter(|position| is_near(sound, *position))
                && self.loops.insert(id)
                && !before.contains(&id)
            {
                self.hear(sound.clone(), Some(position), true);
            }
        }
    }

    /// Notes the animations' sounds and the cracks of a scene's last update.
    pub(crate) fn follow_scene(&mut self, scene: &Scene) {
        for effect in scene
            .effects()
            .iter()
            .filter(|effect| effect.kind == EventKind::Sound)
        {
            self.hear(Sound::new(&effect.name, 1.0), Some(effect.position), false);
        }
        for crack in scene.noises().iter().filter(|noise| noise.name == "crack") {
            self.hear(
                Sound::new(crack.name, crack.volume),
                Some(crack.position),
                false,
            );
        }
    }
}

/// Whether something in view plays an animation that may make a sound. Only a scene that is kept
/// running hears those.
pub(crate) fn has_sounding_animation(replica: &Replica, now: f64) -> bool {
    replica.entities().any(|(_, entity)| {
        let animation = entity.animation();
        let has_whip = animation
            .held
            .is_some_and(|held| held.kind == PropKind::Whip);
        animation
            .playing()
            .filter_map(|playing| playing.moment(replica.library(), now))
            .any(|moment| {
                has_whip
                    || moment
                        .mix
                        .heaviest()
                        .events()
                        .iter()
                        .any(|event| event.kind == EventKind::Sound)
            })
    })
}
