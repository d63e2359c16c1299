//! What scripts show and play besides characters, props and ropes.
//!
//! An [`Item`] lasts, so it is a part of an entity: a widget, a light, a looping sound. A [`Cue`]
//! happens once, and reaches only those who are there.
//!
//! Unlike the rest of this crate, these types are their own format. They travel as JSON, both to
//! clients and on to the page, so a field can't be renamed, and a new one needs a default.

mod effects;
mod media;
mod screen;

use serde::{Deserialize, Serialize};

pub use self::effects::{
    BUILT_IN_EFFECTS, Light, Marker, MarkerShape, ParticleStyle, Particles, Sky, Sound,
};
pub use self::media::{BUILT_IN_SOUNDS, Media, MediaFile};
pub use self::screen::{
    Anchor, Argument, ArgumentKind, Bar, CameraKey, CameraPath, Command, Content, Controls,
    Countdown, Menu, Prompt, Table, WebView, Widget,
};
use crate::text::{is_json, is_label};
use crate::{Id, ranges};

/// Something that a script shows until it is removed. One whose entity has no place reaches its
/// audience wherever they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Item {
    /// A part of the HUD.
    Widget(Widget),
    /// Something that a player nearby can use with a key.
    Prompt(Prompt),
    /// A sound that repeats.
    Loop(Sound),
    /// A steady stream of particles.
    Emitter(Particles),
    /// A point of light.
    Light(Light),
    /// A sign that says where to go.
    Marker(Marker),
    /// The time of day.
    Sky(Sky),
    /// A chat command that this player may use.
    Command(Command),
    /// What one resource's client scripts ask of the input and the camera.
    Controls(Controls),
    /// A resource's own HTML.
    WebView(WebView),
    /// Its entity's state is `World.state`.
    WorldState,
}

impl Item {
    pub(crate) fn is_valid(&self) -> bool {
        match self {
            Self::Widget(widget) => widget.is_valid(),
            Self::Prompt(prompt) => prompt.is_valid(),
            Self::Loop(sound) => sound.is_valid(),
            Self::Emitter(particles) => particles.is_valid(),
            Self::Light(light) => light.is_valid(),
            Self::Marker(marker) => marker.is_valid(),
            Self::Sky(sky) => sky.is_valid(),
            Self::Command(command) => command.is_valid(),
            Self::Controls(controls) => controls.path.iter().all(CameraPath::is_valid),
            Self::WebView(view) => view.is_valid(),
            Self::WorldState => true,
        }
    }

    /// The size of its JSON.
    pub fn bytes(&self) -> usize {
        serde_json::to_string(self).map_or(0, |json| json.len())
    }
}

/// Something that a script makes happen once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Cue {
    /// Stands for the run of the resource that gave it.
    pub owner: u64,
    /// What happens.
    pub kind: CueKind,
}

/// What a [`Cue`] makes happen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum CueKind {
    /// Plays a sound at a place, or else equally in both ears.
    Sound(Sound, Option<Spot>),
    /// Throws out particles.
    Burst(Particles, Spot),
    /// Shows a large text for this many seconds.
    Banner(String, f64),
    /// Shakes the camera by this many degrees, for this many seconds.
    Shake(f64, f64),
    /// An event for the [`WebView`] with this id: its name, and its payload as JSON text.
    WebEvent(Id, String, String),
    /// The owner has stopped, so its cues that are still going on should end.
    Cancel,
}

/// Where a cue happens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Spot {
    /// In the world.
    pub position: [f64; 3],
    /// The character or prop that it comes from, and should follow.
    pub entity: Option<Id>,
    /// How far from that entity it is, along the world's axes.
    pub offset: [f64; 3],
}

impl Cue {
    /// Whether it holds only what a script could have made.
    pub fn is_valid(&self) -> bool {
        let is_place = |spot: &Spot| spot.position.iter().all(|part| part.abs() < 1e9);
        match &self.kind {
            CueKind::Sound(sound, spot) => sound.is_valid() && spot.iter().all(is_place),
            CueKind::Burst(particles, spot) => particles.is_valid() && is_place(spot),
            CueKind::Banner(text, seconds) => {
                text.len() <= ranges::NAME_BYTES && ranges::SHOWN_MS.contains(seconds * 1000.0)
            }
            CueKind::Shake(angle, seconds) => {
                ranges::SHAKE_ANGLE.contains(*angle) && ranges::SHAKE_SECONDS.contains(*seconds)
            }
            CueKind::WebEvent(_, name, json) => {
                is_label(name) && is_json(json, ranges::PAYLOAD_BYTES)
            }
            CueKind::Cancel => true,
        }
    }
}

fn is_color(color: &u32) -> bool {
    *color <= 0xff_ff_ff
}
