//! The built-in sounds that motion makes by itself: cracks, swishes, chains and steps.

use glam::DVec3;
use whipcord_entities::Id;
use whipcord_entities::presentation::Media;
use whipcord_motion::{AnimationState, EventKind, LashSource, Library, PropKind};

use super::PlayerView;

/// A whip whose tip is this fast cracks, in m/s.
const CRACK_SPEED: f64 = 20.0;
const SWISH_SPEED: f64 = 11.0;
const RATTLE_SPEED: f64 = 2.5;
/// One lash makes a noise of each kind at most this often, in seconds.
const LEAST_GAP: f64 = 0.3;
/// A tip's peak is looked for in steps of a sixtieth of a second, and up to this many ahead.
const MOST_STEPS_AHEAD: u32 = 30;
const STEP: f64 = 1.0 / 60.0;
/// An animation's own sound takes the place of a crack that is this near, in seconds.
const OWN_SOUND_SECONDS: f64 = 0.25;

/// A built-in sound to play now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Noise {
    /// The player or the NPC who makes it.
    pub character: Id,
    /// `crack`, `swish`, `chain` or `step`.
    pub name: &'static str,
    /// In the world.
    pub position: DVec3,
    /// From 0 to 1.
    pub volume: f64,
    /// When it was made, to within a sixtieth of a second.
    pub server_time: f64,
}

/// What is remembered of one character's motion.
#[derive(Debug, Default)]
pub(super) struct Noisemaker {
    /// A time, and where the tip was then in the body's frame.
    tip: Option<(f64, DVec3, LashSource)>,
    speed: f64,
    /// When the tip will be at its fastest, and how fast.
    peak: Option<(f64, f64)>,
    /// The times before which there is no further crack, and no further swish or rattle.
    quiet_until: [f64; 2],
    foot: Option<bool>,
}

impl PlayerView {
    /// Adds the noises of the slice that ends at `time`. `tip_at` gives where an animation will have
    /// the lash's tip at a later time.
    pub(super) fn make_noises(
        &mut self,
        time: f64,
        (library, media): (&Library, &Media),
        animation: &AnimationState,
        tip_at: impl FnMut(f64) -> Option<DVec3>,
        noises: &mut Vec<Noise>,
    ) {
        let (character, stance) = (self.id, self.stance);
        let mut make = |name, position, volume: f64| {
            noises.push(Noise {
                character,
                name,
                position,
                volume: volume.min(1.0),
                server_time: time,
            })
        };
        let foot = (stance.speed > 0.3).then_some(stance.stride < 0.5);
        if std::mem::replace(&mut self.noisemaker.foot, foot)
            .zip(foot)
            .is_some_and(|(last, now)| last != now)
        {
            make("step", stance.position, 0.4 + stance.speed / 8.0);
        }

        let Some((holding, &tip)) = self.body.holding.as_ref().zip(self.lash.last()) else {
            return self.noisemaker.tip = None;
        };
        let (kind, source, frame) = (holding.prop.kind, holding.source, stance.frame());
        let in_body = |point: DVec3| frame.rotation.inverse() * (point - frame.position);
        let maker = &mut self.noisemaker;
        // A lash that changes its source jumps, and a very short slice says little of its speed.
        let last = maker
            .tip
            .filter(|&(then, _, was)| was == source && time - then < 4.0 * STEP);
        if last.is_some_and(|(then, ..)| time - then < STEP / 4.0) {
            return;
        }
        let speed = last.map_or(0.0, |(then, was_at, _)| {
            was_at.distance(in_body(tip)) / (time - then)
        });
        let last_speed = std::mem::replace(&mut maker.speed, speed);
        maker.tip = Some((time, in_body(tip), source));

        let (name, least) = if kind == PropKind::Chain {
            ("chain", RATTLE_SPEED)
        } else {
            ("swish", SWISH_SPEED)
        };
        if speed > least && time >= maker.quiet_until[1] {
            maker.quiet_until[1] = time + LEAST_GAP;
            make(name, tip, speed / (3.0 * least));
        }
        if kind == PropKind::Whip && maker.peak.is_none() && time >= maker.quiet_until[0] {
            maker.peak = match source {
                LashSource::Physics => {
                    (last_speed > CRACK_SPEED && speed < last_speed).then_some((time, last_speed))
                }
                _ => (speed > SWISH_SPEED).then(|| peak_ahead(time, tip, speed, tip_at)),
            };
        }
        if let Some((_, speed)) = maker.peak.take_if(|(at, _)| *at <= time + STEP / 2.0)
            && speed > CRACK_SPEED
        {
            maker.quiet_until[0] = time + LEAST_GAP;
            if !has_own_sound(animation, time, library, media) {
                make("crack", tip, speed / (2.0 * CRACK_SPEED));
            }
        }
    }
}

/// Whether an animation has a sound of its own at about this time.
fn has_own_sound(animation: &AnimationState, time: f64, library: &Library, media: &Media) -> bool {
    animation
        .playing()
        .filter_map(|playing| playing.moment(library, time))
        .any(|moment| {
            let clip = moment.mix.heaviest();
            clip.events().iter().any(|event| {
                let is_near = (event.time - moment.time_in(clip)).abs() < OWN_SOUND_SECONDS;
                is_near && event.kind == EventKind::Sound && media.has_sound(&event.name)
            })
        })
}

/// Follows a fast tip until it is slow again, and returns when it is fastest and how fast. After what
/// would be a crack it looks further, since that may be only the wind-up for a faster one.
fn peak_ahead(
    now: f64,
    mut tip: DVec3,
    speed: f64,
    mut tip_at: impl FnMut(f64) -> Option<DVec3>,
) -> (f64, f64) {
    let mut peak = (now, speed);
    for step in 1..=MOST_STEPS_AHEAD {
        let time = now + f64::from(step) * STEP;
        let Some(next) = tip_at(time) else { break };
        let speed = std::mem::replace(&mut tip, next).distance(next) / STEP;
        let may_be_wind_up = peak.1 > CRACK_SPEED && time - peak.0 < LEAST_GAP;
        if speed < SWISH_SPEED && !may_be_wind_up {
            break;
        } else if speed > peak.1 {
            peak = (time - STEP / 2.0, speed);
        }
    }
    peak
}
