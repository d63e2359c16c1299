//! The client's copy of the part of the world that it sees.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::presentation::Media;
use whipcord_entities::ranges::STATE_KEYS;
use whipcord_entities::{
    BodyMove, Entity, Id, Movement, Part, PartName, RopeEnd, RopeIndex, SharedAnimations,
};
use whipcord_motion::{Asset, Definition, DefinitionId, Library, Playable, Skeleton, Transform};
use whipcord_physics::Solids;
use whipcord_protocol::{ResourceListing, ToClient, Welcome, WireError};

use crate::bodies::Bodies;
use crate::compat::view::ReleasedView;
use crate::glides::Glides;
use crate::memory::{self, MemoryUse};
use crate::models::Models;
use crate::movers::Movers;

/// The only release whose server doesn't say its version.
const VERSION_1_RELEASE: &str = "0.1.0";

/// The state that the server has replicated. A [`Scene`](crate::Scene) turns it into something to
/// draw.
#[derive(Debug)]
pub struct Replica {
    welcome: Welcome,
    skeleton: Skeleton,
    /// Each is shared with the scene, so that the scene can pose it while the replica goes on
    /// changing.
    pub(crate) entities: BTreeMap<Id, Arc<Entity>>,
    pub(crate) movers: Movers,
    pub(crate) glides: Glides,
    ropes: RopeIndex,
    wind: DVec3,
    pub(crate) bodies: Bodies,
    pub(crate) solids: Solids,
    /// The solids whose glides have not been shown to their ends.
    pub(crate) gliding_solids: BTreeSet<Id>,
    pub(crate) models: Models,
    /// Shared in the same way.
    pub(crate) library: Arc<Library>,
    /// What the library was made from, for client scripts to make their own.
    definitions: BTreeMap<DefinitionId, Definition>,
    assets: BTreeMap<DefinitionId, Asset>,
    shared_animations: Arc<SharedAnimations>,
    pub(crate) prediction: crate::prediction::Prediction,
    pub(crate) item_ids: BTreeSet<Id>,
    pub(crate) media: Arc<Media>,
    server_version: String,
    resources: Vec<ResourceListing>,
    /// For each of the resources.
    runtimes: Vec<(u32, String)>,
    file_secret: [u8; 32],
    /// The entities that have changed since a scene last looked, or `None` if it should look at all
    /// of them.
    pub(crate) changed: Option<BTreeSet<Id>>,
    /// The server time from which arriving entities count as in view.
    arrival_time: f64,
    memory: MemoryUse,
    pub(crate) released_view: ReleasedView,
}

impl Replica {
    pub(crate) fn new(welcome: Welcome, memory_limit: usize) -> Result<Self, WireError> {
        let skeleton = welcome
            .skeleton
            .as_ref()
            .map_or_else(|| Ok(Skeleton::humanoid()), Skeleton::new);
        Ok(Self {
            skeleton: skeleton.map_err(|error| WireError::Malformed(error.to_string()))?,
            entities: BTreeMap::new(),
            movers: Movers::new(1.0 / f64::from(welcome.send_rate)),
            glides: Glides::new(1.0 / f64::from(welcome.send_rate)),
            bodies: Bodies::new(1.0 / f64::from(welcome.send_rate)),
            solids: Solids::new(true),
            ropes: RopeIndex::default(),
            wind: DVec3::ZERO,
            gliding_solids: BTreeSet::new(),
            models: Models::default(),
            library: Arc::default(),
            definitions: BTreeMap::new(),
            assets: BTreeMap::new(),
            shared_animations: Arc::default(),
            prediction: Default::default(),
            item_ids: BTreeSet::new(),
            media: Arc::default(),
            server_version: VERSION_1_RELEASE.into(),
            resources: Vec::new(),
            runtimes: Vec::new(),
            file_secret: [0; 32],
            changed: None,
            arrival_time: 0.0,
            memory: MemoryUse::new(memory_limit),
            released_view: ReleasedView::default(),
            welcome,
        })
    }

    /// What the server said when it admitted the client, including the id of the client's own
    /// player.
    pub fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    /// The skeleton that every body has.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// One entity, if it is in view.
    pub fn entity(&self, id: Id) -> Option<&Entity> {
        self.entities.get(&id).map(Arc::as_ref)
    }

    /// Every entity in view, by rising id.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = (Id, &Entity)> {
        self.entities
            .iter()
            .map(|(&id, entity)| (id, entity.as_ref()))
    }

    /// The same as [`entities`](Self::entities). While a pointer is held, a change of its entity
    /// replaces it, so comparing pointers finds the changes.
    pub fn shared_entities(&self) -> impl Iterator<Item = (Id, &Arc<Entity>)> {
        self.entities.iter().map(|(&id, entity)| (id, entity))
    }

    /// The floor, and the colliders of the entities in view.
    pub fn solids(&self) -> &Solids {
        &self.solids
    }

    /// The entities whose movement is streamed, which are the players and the NPCs, by rising id. The client's
    /// own is among them.
    pub fn movers(&self) -> impl Iterator<Item = (Id, &Entity)> {
        self.movers
            .iter()
            .map(|(id, _)| (id, self.entities[&id].as_ref()))
    }

    /// The newest movement that has arrived for a mover. The server's time less its `time` is its
    /// age.
    pub fn newest_movement(&self, player: Id) -> Option<&Movement> {
        self.movers.newest(player)
    }

    /// Where to show a mover at a server time. This lags behind the newest movement, so that it can
    /// be interpolated.
    pub fn shown_movement(&self, id: Id, server_time: f64) -> Option<Movement> {
        Some(self.movers.shown(id, self.movers.get(id)?, server_time))
    }

    /// How many seconds before a server time [`shown_movement`](Self::shown_movement) shows a mover.
    pub fn view_delay(&self, id: Id, server_time: f64) -> Option<f64> {
        self.movers.delay(id, server_time)
    }

    /// How many datagrams have moved a mover since it came into view or was last teleported.
    pub fn updates(&self, player: Id) -> Option<u64> {
        self.movers.updates(player)
    }

    /// The velocity of the wind, in m/s.
    pub fn wind(&self) -> DVec3 {
        self.wind
    }

    /// For each tether that holds an entity: the entity's end, the other end, and the length.
    pub fn tethers_on(&self, id: Id) -> impl Iterator<Item = (RopeEnd, RopeEnd, f64)> {
        self.ropes.on(id).filter_map(move |rope| {
            let rope = self.entity(rope)?.rope.as_deref()?;
            let (own, other) = rope.tether_on(id)?;
            Some((own, other, rope.length))
        })
    }

    /// The animations that the client has been sent and not told to forget.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// One of the [library](Self::library)'s animations, as the server sent it.
    pub fn definition(&self, id: DefinitionId) -> Option<&Definition> {
        self.definitions.get(&id)
    }

    /// One of the library's rigs, or an animation of one, as the server sent it.
    pub fn asset(&self, id: DefinitionId) -> Option<&Asset> {
        self.assets.get(&id)
    }

    /// What client scripts can play. A change replaces the pointer.
    pub fn shared_animations(&self) -> &Arc<SharedAnimations> {
        &self.shared_animations
    }

    /// The server's release, such as `1.2.3`. It is known once the resources are.
    pub fn server_version(&self) -> &str {
        &self.server_version
    }

    /// The running resources, in the order that they started.
    pub fn resources(&self) -> &[ResourceListing] {
        &self.resources
    }

    /// The number of the edition that a running resource's scripts are written for.
    pub fn edition_of(&self, resource: &str) -> Option<u32> {
        self.runtime_of(resource).map(|(edition, _)| *edition)
    }

    /// The name of the engine that runs a running resource's JavaScript, such as `quickjs`.
    pub fn engine_of(&self, resource: &str) -> Option<&str> {
        self.runtime_of(resource).map(|(_, engine)| engine.as_str())
    }

    fn runtime_of(&self, resource: &str) -> Option<&(u32, String)> {
        self.resources
            .iter()
            .position(|listing| listing.name == resource)
            .map(|index| &self.runtimes[index])
    }

    /// Finds the files of sounds and effects.
    pub fn media(&self) -> &Media {
        &self.media
    }

    /// The secret that opens the resources' sealed files.
    pub fn file_secret(&self) -> [u8; 32] {
        self.file_secret
    }

    /// Whether a message is about another mover, and this client follows none.
    pub(crate) fn ignores(&self, message: &ToClient) -> bool {
        self.movers.is_ignored
            && match message {
                ToClient::Entity(id, entity) => {
                    *id != self.welcome.id && entity.place.streamed().is_some()
                }
                ToClient::Update(id, _) | ToClient::Restart(id, _) => {
                    !self.entities.contains_key(id)
                }
                _ => false,
            }
    }

    /// Applies a checked message about the world, at the server time `now`.
    pub(crate) fn apply(&mut self, message: ToClient, now: f64) -> Result<(), WireError> {
        match message {
            ToClient::Resources(secret, resources) => {
                self.file_secret = secret;
                self.models.begin_download();
                (self.resources, self.runtimes) = resources
                    .into_iter()
                    .map(|resource| (resource.listing, (resource.edition, resource.engine)))
                    .unzip();
                let mut media = Media::default();
                for listing in &self.resources {
                    media.add(
                        &listing.name,
                        listing.files.iter().map(|file| file.path.as_str()),
                    );
                }
                self.media = Arc::new(media);
            }
            ToClient::ServerVersion(version) => self.server_version = version,
            ToClient::NoFloor => self.solids.set_floor(false),
            ToClient::Wind(velocity) => self.wind = velocity,
            ToClient::Time(time) => self.arrival_time = time,
            ToClient::Define(id, definition) => {
                self.memory.count(
                    id,
                    Some(memory::of_definition(
                        &definition,
                        self.skeleton.joints().len(),
                    )),
                )?;
                Arc::make_mut(&mut self.library)
                    .insert(id, Playable::new(&definition, &self.skeleton));
                self.definitions.insert(id, definition);
            }
            ToClient::Asset(id, asset) => {
                self.memory.count(
                    id,
                    Some(memory::of_asset(&asset, self.skeleton.joints().len())),
                )?;
                Arc::make_mut(&mut self.library)
                    .insert(id, Playable::of_asset(&asset, &self.skeleton));
                self.assets.insert(id, asset);
            }
            ToClient::SharedAnimations(shared) => self.shared_animations = Arc::new(shared),
            ToClient::Forget(id) => {
                self.assets.remove(&id);
                self.memory.count(id, None)?;
                Arc::make_mut(&mut self.library).remove(&id);
                self.definitions.remove(&id);
            }
            ToClient::Entity(id, entity) => self.replace(id, Some(*entity), now)?,
            ToClient::Update(id, part) => self.update(id, part, now)?,
            ToClient::Restart(id, time) => {
                let actions = self.entity(id).and_then(|entity| {
                    whipcord_motion::restarted(&entity.animation().actions, time)
                });
                let part = actions
                    .map(Part::Actions)
                    .filter(|part| part.is_valid(self.skeleton.joints().len()));
                self.update(
                    id,
                    part.ok_or_else(|| WireError::Malformed("a restart of no animation".into()))?,
                    now,
                )?
            }
            ToClient::Remove(id) => self.replace(id, None, now)?,
            _ => return Err(WireError::Malformed("a message out of turn".into())),
        }
        Ok(())
    }

    fn replace(&mut self, id: Id, new: Option<Entity>, now: f64) -> Result<(), WireError> {
        self.memory.replace(
            self.entity(id).map_or(0, memory::of_entity),
            new.as_ref().map_or(0, memory::of_entity),
        )?;
        if let Some(rope) = self.entities.get(&id).and_then(|old| old.rope.as_deref()) {
            self.ropes.remove(id, rope);
        }
        if let Some(rope) = new.as_ref().and_then(|new| new.rope.as_deref()) {
            self.ropes.add(id, rope);
        }
        self.movers.remove(id);
        let old = self.entities.get(&id).and_then(|old| old.place.scripted());
        self.glides.place(
            id,
            old,
            new.as_ref().and_then(|new| new.place.scripted()),
            now,
        );
        match new {
            Some(entity) => self.entities.insert(id, Arc::new(entity)),
            None => self.entities.remove(&id),
        };
        self.follow_place(id, now);
        self.follow_solid(id, now);
        self.note_change(id);
        Ok(())
    }

    fn update(&mut self, id: Id, part: Part, now: f64) -> Result<(), WireError> {
        let missing = || WireError::Malformed("an update of an entity that is not in view".into());
        let entity = Arc::make_mut(self.entities.get_mut(&id).ok_or_else(missing)?);
        let name = part.name();
        if let Part::Place(new) = &part {
            self.glides
                .place(id, entity.place.scripted(), new.scripted(), now);
        }
        if let Part::Rope(new) = &part {
            entity
                .rope
                .iter()
                .for_each(|old| self.ropes.remove(id, old));
            new.iter().for_each(|new| self.ropes.add(id, new));
        }
        let size = |entity: &Entity| match &name {
            PartName::State(key) => memory::of_state_entry(entity, key),
            _ => memory::of_entity_without_state(entity),
        };
        let old_size = size(entity);
        entity.apply(part);
        let (new_size, keys) = (size(entity), entity.state.len());

        if name == PartName::Place {
            self.follow_place(id, now);
        }
        if name == PartName::Appearance {
            self.movers.set_pace(id, self.entities[&id].pace());
        }
        if name.affects_solid() {
            self.follow_solid(id, now);
        }
        self.note_change(id);
        // Within one send, new keys may arrive before the removal of old ones.
        if keys > 2 * STATE_KEYS {
            return Err(WireError::Malformed("an entity has too many values".into()));
        }
        self.memory.replace(old_size, new_size)
    }

    /// Keeps the movers and the moving bodies in step with an entity's place.
    fn follow_place(&mut self, id: Id, now: f64) {
        let entity = self.entities.get(&id).map(Arc::as_ref);
        self.bodies.place(id, entity, now);
        match self
            .entities
            .get(&id)
            .and_then(|entity| entity.place.streamed())
        {
            Some(placement) => {
                self.movers.place(id, *placement, self.arrival_time, now);
                self.movers.set_pace(id, self.entities[&id].pace());
            }
            None => self.movers.remove(id),
        }
    }

    fn follow_solid(&mut self, id: Id, now: f64) {
        let entity = self.entities.get(&id).map(Arc::as_ref);
        self.models.follow_cloth(id, entity);
        self.solids.update(id, entity, now);
        // Glides are shown a little in the past.
        if self.solids.get(id).is_some()
            && let Some(shown) = self.glides.shown(id)
        {
            self.solids.move_to(id, shown);
            self.gliding_solids.insert(id);
        }
        if let Some(shown) = self.bodies.shown(id) {
            self.solids.move_to(id, shown);
        }
    }

    /// Takes a datagram's rigid bodies, as they were at the server time `time`.
    pub(crate) fn receive_bodies(&mut self, time: f64, bodies: &[BodyMove], now: f64) {
        for body in bodies {
            if let Some(entity) = self.entities.get(&body.id) {
                self.bodies.receive(entity, body, time, now);
            }
        }
    }

    /// Moves the rigid bodies' solids to where they are shown at this server time, and visits those
    /// that are not at their entities' places. They never go back in time.
    pub(crate) fn advance_bodies(&mut self, now: f64, mut visit: impl FnMut(Id, Transform)) {
        self.bodies.advance(now, |id, shown| {
            self.solids.move_to(id, shown);
            visit(id, shown);
        });
    }

    fn note_change(&mut self, id: Id) {
        match self.entity(id).is_some_and(|entity| entity.item.is_some()) {
            true => self.item_ids.insert(id),
            false => self.item_ids.remove(&id),
        };
        self.released_view
            .refresh(id, self.entities.get(&id).map(Arc::as_ref));
        // If no scene is looking, the set must not grow without end.
        self.changed
            .take_if(|changed| changed.insert(id) && changed.len() > self.entities.len() + 1024);
    }
}
