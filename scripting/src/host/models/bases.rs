//! Animation bases: which clips each has, and which of them make its gait.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use whipcord_entities::text::quote;
use whipcord_motion::rig::GaitRole;
use whipcord_retarget::rigged::Usage;
use whipcord_retarget::{JointMap, playable_name};
use whipcord_scripting_values::suggestion;

use super::fitting::Fitted;
use super::rigs::{Source, bare_name};
use crate::host::{Host, Run};
use crate::run_id::RunId;
use crate::world::ModelChoice;

/// For each [`GaitRole`], the words of which a clip's name must have one from each group.
const WANTED: [&[&[&str]]; 9] = [
    &[&["idle", "survey", "stand", "standing"]],
    &[&["walk", "walking"]],
    &[&["run", "running", "jog", "jogging", "gallop", "sprint"]],
    &[
        &["walk", "walking", "run", "running", "jog"],
        &["back", "backward", "backwards", "bwd"],
    ],
    &[
        &["strafe", "walk", "walking", "run", "running", "jog"],
        &["left"],
    ],
    &[
        &["strafe", "walk", "walking", "run", "running", "jog"],
        &["right"],
    ],
    &[&["jump", "jumping"]],
    &[&["fall", "falling"]],
    &[&["death", "die", "dying"]],
];
/// Words that say nothing against a guess.
const NEUTRAL: [&str; 9] = [
    "loop", "cycle", "fwd", "forward", "a", "armature", "anim", "in", "place",
];
/// Words that make a clip another movement than the plain one, unless they are wanted.
const OTHERWISE: [&str; 17] = [
    "back",
    "backward",
    "backwards",
    "bwd",
    "left",
    "right",
    "turn",
    "start",
    "stop",
    "land",
    "pose",
    "crouch",
    "swim",
    "sit",
    "sitting",
    "lie",
    "up",
];

/// A base as a script defined it.
#[derive(Clone, Default)]
pub(crate) struct Base {
    pub(crate) model: String,
    /// Further files of clips.
    pub(crate) files: Vec<String>,
    /// By [`GaitRole`], the clips that are not to be guessed.
    pub(crate) gait: [Option<String>; 9],
    pub(crate) map: JointMap,
}

/// One of a base's clips.
pub(super) struct BaseClip {
    /// What it is listed as.
    pub(super) name: String,
    pub(super) source: Source,
    /// Its name in that file.
    pub(super) clip: String,
}

#[derive(Default)]
pub(super) struct Bases {
    /// For each id, every resource's definition of it. The last one is in force.
    defined: RefCell<BTreeMap<String, Vec<(RunId, Base)>>>,
    pub(super) fitted: RefCell<HashMap<ModelChoice, Rc<Fitted>>>,
    /// Rises whenever what was fitted is forgotten.
    pub(super) revision: Cell<u64>,
}

impl Bases {
    /// Returns whether it had any.
    pub(super) fn remove_owned_by(&self, run: RunId) -> bool {
        let (mut had_any, mut defined) = (false, self.defined.borrow_mut());
        defined.retain(|_, versions| {
            had_any |= versions.extract_if(.., |(owner, _)| *owner == run).count() > 0;
            !versions.is_empty()
        });
        had_any
    }
}

/// Finds a clip by the name that it is listed as, or by its name in its file.
pub(super) fn find<'a>(clips: &'a [BaseClip], name: &str) -> Option<&'a BaseClip> {
    let listed = playable_name(name);
    clips
        .iter()
        .find(|own| own.clip == name)
        .or_else(|| clips.iter().find(|own| own.name == listed))
}

fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (letter, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        spaced.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
    }
    spaced
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// The clip whose name is most plainly that of a role.
fn guess(clips: &[BaseClip], role: GaitRole) -> Option<&BaseClip> {
    let groups = WANTED[role as usize];
    let rate = |clip: &BaseClip| {
        let words = words(&clip.name);
        let ranks = groups.iter().map(|group| {
            group
                .iter()
                .position(|wanted| words.iter().any(|word| word == wanted))
        });
        let is_wanted = |word: &str| groups.iter().any(|group| group.contains(&word));
        // A jump's or a fall's "idle" is its loop in the air.
        let is_neutral = |word: &str| {
            NEUTRAL.contains(&word)
                || word == "idle" && matches!(role, GaitRole::Jump | GaitRole::Fall)
        };
        let others = Vec::from_iter(
            words
                .iter()
                .map(String::as_str)
                .filter(|word| !is_wanted(word) && !is_neutral(word)),
        );
        let rank: usize = ranks.sum::<Option<_>>()?;
        (!others.iter().any(|word| OTHERWISE.contains(word))).then_some((others.len(), rank))
    };
    clips
        .iter()
        .filter_map(|clip| Some((rate(clip)?, clip)))
        .min_by_key(|(rating, _)| *rating)
        .map(|(_, clip)| clip)
}

impl Base {
    /// The clip of each role.
    pub(super) fn gait_clips<'a>(
        &self,
        clips: &'a [BaseClip],
    ) -> Result<Vec<Option<&'a BaseClip>>, String> {
        let choose = |(&(option, role), given): (&(&str, GaitRole), &Option<String>)| match given {
            None => Ok(guess(clips, role)),
            Some(name) => find(clips, name).map(Some).ok_or_else(|| {
                format!(
                    "{option} must be one of the base's clips, got {}{}",
                    quote(name),
                    suggestion(name, clips.iter().map(|clip| clip.name.as_str()))
                )
            }),
        };
        GaitRole::ALL.iter().zip(&self.gait).map(choose).collect()
    }
}

impl Host {
    /// Names a base, once all its files have been found usable.
    pub(crate) fn define_base(&self, run: &Run, id: &str, base: Base) -> Result<(), String> {
        let clips = self.clips_of(&base, Usage::Character)?;
        base.gait_clips(&clips)?;
        for clip in clips
            .iter()
            .filter(|clip| clip.name != playable_name(&clip.clip))
        {
            let text = format!(
                "the base {id} has two clips named {}; that of {} is played as {}",
                playable_name(&clip.clip),
                clip.source.path(),
                clip.name
            );
            self.logger.warn(run, text);
        }
        let mut defined = self.models.bases.defined.borrow_mut();
        let versions = defined.entry(id.to_owned()).or_default();
        versions.retain(|(owner, _)| *owner != run.id);
        versions.push((run.id, base));
        drop(defined);
        self.refit(run, |choice| choice.base.as_deref() == Some(id));
        Ok(())
    }

    /// The ids of the defined bases, sorted.
    pub(crate) fn base_ids(&self) -> Vec<String> {
        self.models.bases.defined.borrow().keys().cloned().collect()
    }

    /// A defined base or, if there is none of this id, the base that a model of this name is by itself.
    pub(crate) fn base(&self, id: &str) -> Result<Base, String> {
        let defined = self.models.bases.defined.borrow();
        match defined.get(id).and_then(|versions| versions.last()) {
            Some((_, base)) => Ok(base.clone()),
            None if self.models.state.borrow().names.find(id).is_some() => Ok(Base {
                model: id.into(),
                ..Base::default()
            }),
            None => Err(format!(
                "no base is named {}{}",
                quote(id),
                suggestion(id, defined.keys().map(String::as_str))
            )),
        }
    }

    /// The names of a base's clips, sorted.
    pub(crate) fn base_clip_names(&self, id: &str) -> Result<Vec<String>, String> {
        let mut names = Vec::from_iter(
            self.clips_of(&self.base(id)?, Usage::Character)?
                .into_iter()
                .map(|clip| clip.name),
        );
        names.sort();
        Ok(names)
    }

    /// A base's clips. One whose name is taken gets its file's name in front, and then a number.
    pub(super) fn clips_of(&self, base: &Base, usage: Usage) -> Result<Vec<BaseClip>, String> {
        let (mut clips, mut taken) = (Vec::new(), std::collections::HashSet::new());
        for (index, file) in [&base.model].into_iter().chain(&base.files).enumerate() {
            // The map names the model's joints, which a further file may not have.
            let mapped = self.source(file, usage, &base.map)?;
            let source = if index == 0 || self.read_rig(&mapped).is_ok() {
                mapped
            } else {
                self.source(file, usage, &JointMap::new())?
            };
            let stem = bare_name(source.path());
            for clip in &self.read_rig(&source)?.clips {
                let numbered = (2..).map(|number| format!("{number}_{clip}"));
                let mut names = [clip.clone(), format!("{stem}_{clip}")]
                    .into_iter()
                    .chain(numbered)
                    .map(|name| playable_name(&name));
                let name = names
                    .find(|name| taken.insert(name.clone()))
                    .unwrap_or_default();
                clips.push(BaseClip {
                    name,
                    source: source.clone(),
                    clip: clip.clone(),
                });
            }
        }
        Ok(clips)
    }
}
