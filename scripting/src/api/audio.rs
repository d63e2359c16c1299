//! `Audio`.

use whipcord_entities::presentation::{CueKind, Item, Sound};
use whipcord_entities::ranges;
use whipcord_scripting_values::Result;

use super::items::{Source, Staging, audience_of, give_cue};
use super::orders::Subject;
use super::params::{AnyId, Dimension, Name, PlayerIds};
use super::table::{Call, Options, Param, api};
use crate::handle::Handle;
use crate::world::Whereabouts;

pub(super) struct Audio;

/// A sound is an `.ogg`, `.mp3` or `.wav` under a resource's `stream/`, by its path there or its bare name.
/// `crack`, `swish`, `chain`, `step` and `impact` are built in. An unknown name is logged once, and plays nothing.
#[api(namespace = "kcds.world.Audio")]
impl Audio {
    /// Plays a sound that has no place, equally in both ears.
    fn play(call: &Call, name: Name, options: Option<SoundOptions>) -> bool {
        let options = options.unwrap_or_default();
        options.sound(call, name.0).is_some_and(|sound| {
            give_cue(
                call,
                CueKind::Sound(sound, None),
                &audience_of(options.players),
                None,
            )
        })
    }

    /// Plays a sound at a place, for those within its range.
    fn play_at(call: &Call, name: Name, position: Subject, options: Option<SoundOptions>) -> bool {
        let options = options.unwrap_or_default();
        options.sound(call, name.0).is_some_and(|sound| {
            options
                .staging(position.0)
                .cue(call, sound.range, |spot| CueKind::Sound(sound, Some(spot)))
        })
    }

    /// Plays a sound that moves with a character or a prop.
    fn play_from(call: &Call, name: Name, entity: Source, options: Option<SoundOptions>) -> bool {
        Self::play_at(call, name, Subject(entity.0), options)
    }

    /// Repeats a sound at a place or on an entity until it is stopped, also for those who come later.
    /// It returns the loop's id, or `null` for an unknown name.
    fn loop_at(
        call: &Call,
        name: Name,
        position: Subject,
        options: Option<SoundOptions>,
    ) -> Result<Option<u64>> {
        let options = options.unwrap_or_default();
        let Some(sound) = options.sound(call, name.0) else {
            return Ok(None);
        };
        let handle = options.staging(position.0).add(call, Item::Loop(sound))?;
        Ok(handle.host::<Handle>().map(|handle| handle.id))
    }

    /// Stops a loop, and returns whether it was playing.
    fn stop_loop(call: &Call, id: Option<AnyId>) -> bool {
        let world = &mut *call.world_mut();
        id.is_some_and(|AnyId(id)| {
            world
                .items
                .table
                .get(id)
                .is_some_and(|found| matches!(found.item(), Item::Loop(_)))
                && world.destroy(id)
        })
    }
}

/// How to play a sound.
#[derive(Options)]
pub(super) struct SoundOptions {
    #[field(default = 1.0)]
    volume: Volume,
    /// Its speed, where 2 is an octave higher.
    #[field(default = 1.0)]
    pitch: Pitch,
    /// How far it is heard, in metres.
    #[field(default = Sound::RANGE)]
    range: SoundRange,
    /// On the server, the only players who hear it.
    players: Option<PlayerIds>,
    /// Of a position. The default is that of the first of `players`, or else the one that players start in.
    dimension: Option<Dimension>,
}

impl SoundOptions {
    fn sound(&self, call: &Call, name: &str) -> Option<Sound> {
        let media = call.host.media();
        if !media.has_sound(name) {
            call.advise(&format!("sound {name}"), || {
                format!("{}: {}", call.label, media.missing_sound(name))
            });
            return None;
        }
        Some(Sound {
            name: name.into(),
            volume: self.volume.0,
            pitch: self.pitch.0,
            range: self.range.0,
        })
    }

    fn staging(self, at: Whereabouts) -> Staging {
        Staging {
            at,
            offset: None,
            dimension: self.dimension,
            players: self.players,
        }
    }
}

#[derive(Param)]
#[param(number = ranges::VOLUME)]
struct Volume(f64);

#[derive(Param)]
#[param(number = ranges::PITCH)]
struct Pitch(f64);

#[derive(Param)]
#[param(number = ranges::SOUND_RANGE)]
struct SoundRange(f64);
