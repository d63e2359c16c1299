//! Named animations and blend spaces, and every definition that is in use.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use glam::DVec2;
use whipcord_entities::SharedAnimations;
use whipcord_motion::{Animation, Asset, Definition, DefinitionId, Library, Playable, Skeleton};
use whipcord_protocol::definition_id;
use whipcord_scripting_boundary::Change;

use whipcord_retarget::playable_name;

use crate::clips::clip_name;
use crate::run_id::RunId;

/// What a name stands for.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Animation(DefinitionId),
    /// A blend space. It refers to its members by name, so redefining one changes the blend too.
    Blend(Vec<(String, DVec2)>),
}

#[derive(Debug)]
struct Stored {
    definition: Rc<Definition>,
    /// What is sent in its place, if it was made from a model.
    asset: Option<Asset>,
    announced: bool,
}

#[derive(Debug)]
struct Clip {
    owner: RunId,
    id: DefinitionId,
    /// Its name in its file.
    name: String,
}

#[derive(Debug)]
pub(crate) struct Definitions {
    skeleton: Skeleton,
    /// For each name, every resource's definition of it. The last one is in force.
    names: BTreeMap<String, Vec<(RunId, Source)>>,
    /// The clips from streamed files, by [`playable_name`]. A defined animation hides a clip of the
    /// same name.
    clips: BTreeMap<String, Vec<Clip>>,
    /// The last definition that was built for each blend space, with the members that it was built
    /// from.
    blends: HashMap<String, (Vec<(DefinitionId, DVec2)>, DefinitionId)>,
    stored: BTreeMap<DefinitionId, Stored>,
    pub(crate) library: Library,
    /// The assets that stay while nothing plays them, so that a client is sent each only once.
    pinned: HashSet<DefinitionId>,
    /// What client scripts can play, and whether that has changed in this tick.
    pub(crate) shared: SharedAnimations,
    is_shared_dirty: bool,
    /// Rises whenever a name is defined or undefined.
    pub(crate) revision: u64,
    pub(super) may_have_unused: bool,
    /// The size of the definitions that have been stored since the budget last counted them.
    pub(super) new_bytes: usize,
}

/// Roughly the memory that a definition takes once it is ready to play.
fn estimated_bytes(definition: &Definition, joints: usize) -> usize {
    let size = |(animation, _): &(Animation, _)| {
        let frames = animation.lash_track.iter().flat_map(|track| &track.frames);
        let angles: usize = frames.map(|frame| frame.len()).sum();
        16 * (joints * (animation.keys.len() + 4) + angles) + 128 * animation.events.len()
    };
    definition.members.iter().map(size).sum()
}

impl Definitions {
    pub(super) fn new(skeleton: Skeleton) -> Self {
        let (names, stored) = (BTreeMap::new(), BTreeMap::new());
        Self {
            skeleton,
            names,
            clips: BTreeMap::new(),
            blends: HashMap::new(),
            stored,
            library: Library::new(),
            pinned: HashSet::new(),
            shared: SharedAnimations::default(),
            is_shared_dirty: false,
            revision: 0,
            may_have_unused: false,
            new_bytes: 0,
        }
    }

    /// Stores a definition. It is dropped at the end of the first tick in which it has no name and
    /// isn't playing.
    pub(crate) fn store(&mut self, definition: Definition) -> DefinitionId {
        let id = definition_id(&definition);
        self.stored.entry(id).or_insert_with(|| {
            self.new_bytes += estimated_bytes(&definition, self.skeleton.joints().len());
            self.library
                .insert(id, Playable::new(&definition, &self.skeleton));
            Stored {
                definition: Rc::new(definition),
                asset: None,
                announced: false,
            }
        });
        self.may_have_unused = true;
        id
    }

    /// Stores an asset, or with `None` a definition that has its id already. It stays until
    /// [`unpin_all`](Self::unpin_all), and after that for as long as something uses it.
    pub(crate) fn pin(&mut self, id: DefinitionId, definition: &Definition, asset: Option<&Asset>) {
        self.pinned.insert(id);
        self.stored.entry(id).or_insert_with(|| {
            let playable = asset.map_or_else(
                || Playable::new(definition, &self.skeleton),
                |asset| Playable::of_asset(asset, &self.skeleton),
            );
            self.library.insert(id, playable);
            Stored {
                definition: Rc::new(definition.clone()),
                asset: asset.cloned(),
                announced: false,
            }
        });
    }

    pub(crate) fn unpin(&mut self, id: DefinitionId) {
        self.may_have_unused |= self.pinned.remove(&id);
    }

    pub(crate) fn unpin_all(&mut self) {
        self.may_have_unused |= !std::mem::take(&mut self.pinned).is_empty();
    }

    pub(crate) fn share(&mut self, shared: SharedAnimations) {
        if shared != self.shared {
            (self.shared, self.is_shared_dirty, self.may_have_unused) = (shared, true, true);
        }
    }

    pub(super) fn take_shared_change(&mut self, changes: &mut Vec<Change>) {
        if std::mem::take(&mut self.is_shared_dirty) {
            let shared = self.shared.clone();
            changes.extend(shared.definitions().filter_map(|id| self.announce(id)));
            changes.push(Change::SharedAnimations(shared));
        }
    }

    /// What a defined name stands for.
    pub(crate) fn source(&self, name: &str) -> Option<&Source> {
        self.names.get(name)?.last().map(|(_, source)| source)
    }

    pub(crate) fn get(&self, id: DefinitionId) -> &Rc<Definition> {
        &self.stored[&id].definition
    }

    /// Defines a name. If that hides another resource's definition, returns that resource.
    pub(crate) fn define(&mut self, name: &str, owner: RunId, source: Source) -> Option<RunId> {
        let versions = self.names.entry(name.to_owned()).or_default();
        let hidden = versions
            .last()
            .map(|(run, _)| *run)
            .filter(|&run| run != owner);
        versions.retain(|(run, _)| *run != owner);
        versions.push((owner, source));
        self.revision += 1;
        self.may_have_unused = true;
        hidden
    }

    pub(crate) fn undefine(&mut self, name: &str) -> bool {
        self.may_have_unused = true;
        self.revision += 1;
        self.names.remove(name).is_some()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// The single animation of this name.
    pub(crate) fn animation(&self, name: &str) -> Option<DefinitionId> {
        match self.names.get(name).and_then(|versions| versions.last()) {
            Some((_, Source::Animation(id))) => Some(*id),
            Some((_, Source::Blend(_))) => None,
            None => self.clip(name),
        }
    }

    pub(crate) fn add_clip(&mut self, name: &str, owner: RunId, animation: Animation) {
        let id = self.store(Definition::single(clip_name(name), animation));
        let versions = self.clips.entry(playable_name(name)).or_default();
        versions.push(Clip {
            owner,
            id,
            name: name.into(),
        });
    }

    /// Finds a clip by its name in its file, its playable name, or the name that clients know it by.
    pub(crate) fn clip(&self, name: &str) -> Option<DefinitionId> {
        let by_client_name = || {
            let mut clips = self.clips.iter();
            let (_, versions) =
                clips.rfind(|(own, _)| !own.is_ascii() && clip_name(own) == name)?;
            Some(versions)
        };
        let versions = self
            .clips
            .get(&playable_name(name))
            .or_else(by_client_name)?;
        let last = versions.last()?;
        let mut namesakes = versions.iter().filter(|clip| clip.owner == last.owner);
        Some(namesakes.rfind(|clip| clip.name == name).unwrap_or(last).id)
    }

    pub(crate) fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.clips.keys().map(String::as_str)
    }

    /// The definition that this name stands for now.
    pub(crate) fn resolve(&mut self, name: &str) -> Option<DefinitionId> {
        let Some((_, Source::Blend(members))) =
            self.names.get(name).and_then(|versions| versions.last())
        else {
            return self.animation(name);
        };
        let members = members
            .iter()
            .map(|(member, at)| Some((self.animation(member)?, *at)));
        let members: Vec<_> = members.collect::<Option<_>>()?;
        if let Some((_, id)) = self.blends.get(name).filter(|(known, _)| *known == members) {
            return Some(*id);
        }
        let animations = members
            .iter()
            .map(|&(id, at)| (self.get(id).members[0].0.clone(), at));
        let id = self.store(Definition {
            name: name.to_owned(),
            members: animations.collect(),
        });
        self.blends.insert(name.to_owned(), (members, id));
        Some(id)
    }

    pub(super) fn remove_owned_by(&mut self, owner: RunId) {
        self.revision += 1;
        self.names.retain(|_, versions| {
            versions.retain(|(run, _)| *run != owner);
            !versions.is_empty()
        });
        self.clips.retain(|_, versions| {
            versions.retain(|clip| clip.owner != owner);
            !versions.is_empty()
        });
        self.may_have_unused = true;
    }

    /// The change that gives the server a definition, the first time that it is used.
    pub(super) fn announce(&mut self, id: DefinitionId) -> Option<Change> {
        let stored = self
            .stored
            .get_mut(&id)
            .filter(|stored| !stored.announced)?;
        stored.announced = true;
        Some(match &stored.asset {
            Some(asset) => Change::Asset(id, asset.clone()),
            None => Change::Define(id, Definition::clone(&stored.definition)),
        })
    }

    pub(super) fn drop_unused(&mut self, played: Vec<DefinitionId>, changes: &mut Vec<Change>) {
        self.may_have_unused = false;
        self.blends.retain(|name, _| {
            matches!(
                self.names.get(name).and_then(|all| all.last()),
                Some((_, Source::Blend(_)))
            )
        });
        let named = self
            .names
            .values()
            .flatten()
            .filter_map(|(_, source)| match source {
                Source::Animation(id) => Some(*id),
                Source::Blend(_) => None,
            });
        let named = named.chain(self.clips.values().flatten().map(|clip| clip.id));
        let used: HashSet<DefinitionId> = played
            .into_iter()
            .chain(named)
            .chain(self.pinned.iter().copied())
            .chain(self.shared.definitions())
            .chain(self.blends.values().map(|(_, id)| *id))
            .collect();
        for (id, stored) in self.stored.extract_if(.., |id, _| !used.contains(id)) {
            self.library.remove(&id);
            changes.extend(stored.announced.then_some(Change::Forget(id)));
        }
    }
}
