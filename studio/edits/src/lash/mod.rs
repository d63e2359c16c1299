//! Gives an animation a lash: designed, simulated, keyed by hand, or recorded from physics.

pub(crate) mod clearance;
mod designed;
mod frames;
mod handle_path;
mod keyed;
mod roll;
mod shape;
mod simulated;
mod throw;

use serde::Deserialize;
use serde_json::Value as Json;
use whipcord_entities::ranges;
use whipcord_motion::{Animation, PhysicalProp, PropKind, Skeleton};
use whipcord_scripting_values::read::Reader;

pub use self::designed::{Design, ThrowSummary};
use self::handle_path::HandlePath;
pub use self::keyed::Keys;
use self::shape::PIECES;
pub use self::simulated::{Simulation, Tuning};
use crate::edit::{Edit, Edited};
use crate::error::{Error, Result};
use crate::numbers::triple;
use crate::playback::Playback;
use crate::schema::check_options;

/// How a lash is made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// A track with a clean throw, computed from the hand's motion.
    Designed(Design),
    /// A track from a simulated, tapered lash.
    Simulated(Simulation),
    /// A track that is interpolated from hand-made shapes.
    Keyed(Keys),
    /// Key lashes that record what physics does at each of the animation's keys.
    KeyLashes,
    /// No lash at all, which leaves it to the clients' physics.
    None,
}

/// Replaces an animation's lash.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, PhysicalProp, PropKind, Skeleton};
/// use whipcord_studio_edits::lash::{Design, Lash, Method};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The arm rises slowly, and strikes between 0.8 and 1 s.
/// let strike = arm_angles(&[(0.0, 0.0), (0.8, 160.0), (1.0, 60.0), (2.0, 60.0)]);
/// let whip = PhysicalProp::new(PropKind::Whip);
/// let lash = Lash::new(Method::Designed(Design::default()), Some(whip));
///
/// let made = lash.make(&strike, &Skeleton::humanoid())?;
/// assert!((0.8..=1.0).contains(&made.throw.unwrap().fastest));
/// assert_eq!(made.edited.animation.lash_track.unwrap().length, whip.length);
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lash {
    /// How the lash is made.
    pub method: Method,
    /// What the hand holds. Every method but [`Method::None`] needs a whip.
    pub prop: Option<PhysicalProp>,
    /// The track's frames per second, from 1 to 60. It is lowered if the track would be too long.
    pub rate: f64,
}

/// The result of [`Lash::make`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LashResult {
    /// The animation with its new lash.
    pub edited: Edited,
    /// The fastest of the throws that a designed lash follows.
    pub throw: Option<ThrowSummary>,
    /// All of those throws, in the order of time.
    pub throws: Vec<ThrowSummary>,
    /// The settings that were chosen for a simulated lash.
    pub tuning: Option<Tuning>,
}

impl Lash {
    /// Makes a lash for `prop`, at 40 frames per second.
    pub fn new(method: Method, prop: Option<PhysicalProp>) -> Self {
        Self {
            method,
            prop,
            rate: 40.0,
        }
    }

    /// Reads the arguments of the studio's `lash` tool, for a designed or a keyed lash. Returns
    /// `None` for the other modes, and for keys that are in a file.
    pub fn from_settings(settings: &Json, prop: Option<PhysicalProp>) -> Option<Result<Self>> {
        let method = match settings["mode"].as_str() {
            None | Some("designed") => Design::deserialize(settings)
                .map(Method::Designed)
                .map_err(|error| Error::Usage(error.to_string())),
            Some("keyed") if !settings["keys"].is_string() => {
                Keys::from_json(settings["keys"].clone()).map(Method::Keyed)
            }
            _ => return None,
        };
        Some(method.map(|method| {
            let usual = Self::new(method, prop);
            Self {
                rate: settings["rate"].as_f64().unwrap_or(usual.rate),
                ..usual
            }
        }))
    }

    /// Like [`Edit::apply`], but it also reports how the lash was made.
    pub fn make(&self, animation: &Animation, skeleton: &Skeleton) -> Result<LashResult> {
        let rate = Reader::new("rate", &self.rate.into(), 0).number(ranges::TRACK_RATE)?;
        let mut animation = animation.clone();
        animation.lash_track = None;
        for key in &mut animation.keys {
            key.lash.clear();
        }
        let path = || HandlePath::of(&animation, tracked(self.prop)?, skeleton, rate);
        let (mut warnings, mut throws, mut tuning) = (Vec::new(), Vec::new(), None);
        match &self.method {
            Method::Designed(design) => {
                check_options(design)?;
                let (track, found) = design.track(&path()?.round_the_body(), &mut warnings)?;
                (animation.lash_track, throws) = (Some(track), found);
            }
            Method::Simulated(simulation) => {
                check_options(simulation)?;
                let (track, chosen) = simulation.track(&path()?);
                (animation.lash_track, tuning) = (Some(track), Some(chosen));
            }
            Method::Keyed(keys) => {
                let track = keys
                    .clone()
                    .track(&animation, tracked(self.prop)?, skeleton, rate)?;
                animation.lash_track = Some(track);
            }
            Method::KeyLashes => key_from_physics(&mut animation, whip(self.prop)?, skeleton),
            Method::None => {}
        }
        let edited = Edited::new(animation, warnings)?;
        let throw = throws.first().copied();
        throws.sort_by(|a, b| a.fastest.total_cmp(&b.fastest));
        Ok(LashResult {
            edited,
            throw,
            throws,
            tuning,
        })
    }
}

impl Edit for Lash {
    fn apply(&self, animation: &Animation, skeleton: &Skeleton) -> Result<Edited> {
        Ok(self.make(animation, skeleton)?.edited)
    }
}

fn whip(prop: Option<PhysicalProp>) -> Result<PhysicalProp> {
    let whip = prop.filter(|prop| prop.kind == PropKind::Whip);
    whip.ok_or_else(|| Error::Usage("only a whip has a lash: the prop's kind must be whip".into()))
}

fn tracked(prop: Option<PhysicalProp>) -> Result<PhysicalProp> {
    let (whip, most) = (whip(prop)?, ranges::TRACK_LENGTH.max);
    if whip.length > most {
        return Err(Error::Usage(format!(
            "a track is at most {most} m long, and the whip is {} m",
            whip.length
        )));
    }
    Ok(whip)
}

fn key_from_physics(animation: &mut Animation, whip: PhysicalProp, skeleton: &Skeleton) {
    let times = animation.keys.iter().map(|key| key.time);
    let mut frames = Playback::new(animation, Some(whip), skeleton).round(times);
    if animation.looped {
        // Physics never repeats itself exactly, so close the loop with a copy of the first frame.
        let last = frames.len() - 1;
        frames[last] = frames[0].clone();
    }
    for (key, frame) in animation.keys.iter_mut().zip(frames) {
        let Some(holding) = frame.holding else {
            continue;
        };
        let mut point = glam::DVec3::ZERO;
        let next = |direction| {
            point += direction * (whip.length / PIECES as f64);
            triple(holding.axes.transpose() * point, 3)
        };
        key.lash = shape::directions_of(&frame.lash)
            .into_iter()
            .map(next)
            .collect();
    }
}
