//! NPCs: making and removing them, and giving them orders.

mod orders;
mod stepping;
mod walking;

use std::collections::VecDeque;

use glam::{DVec2, DVec3};
use whipcord_entities::{Entity, Id, Movement, Place, Placement};
use whipcord_physics::Solids;
use whipcord_physics::navigation::{Crowd, Navigation, Pending, Spot};
use whipcord_resources::ExtraSettings;
use whipcord_scripting_values::{Result, ScriptError};

pub(crate) use self::orders::{Order, Whereabouts};
use super::entities::EntityRecord;
use super::{Character, World};
use crate::run_id::RunId;

/// How many tiles of the navigation mesh one `findPath` may build. That is about a 150 m square.
const TILES_A_CALL: f64 = 250.0;

/// What an NPC has beyond a player.
#[derive(Debug, Default)]
pub(crate) struct Npc {
    pub(crate) is_invulnerable: bool,
    is_frozen: bool,
    pub(crate) order: Order,
    /// In m/s.
    speed: f64,
    /// How its order has ended, if it has.
    pub(crate) outcome: Option<&'static str>,
    /// The corners that it has yet to walk to, and the mesh's revision when they were last checked.
    route: VecDeque<DVec3>,
    revision: u64,
    /// It chooses no new route before this server time.
    waits_until: f64,
    spot: Option<Spot>,
    velocity: DVec2,
    /// In m/s, downwards.
    fall: f64,
    /// It has been found to stand on the ground, with the mesh at this revision.
    settled_at: Option<u64>,
    /// The least that has been left of its route, and when that was.
    progress: (f64, f64),
}

impl Npc {
    /// Forgets where it was, because a script has put it somewhere.
    pub(super) fn note_placed(&mut self) {
        (self.spot, self.velocity, self.fall, self.settled_at) = (None, DVec2::ZERO, 0.0, None);
        self.revision = u64::MAX;
    }

    pub(crate) fn is_frozen(&self) -> bool {
        self.is_frozen
    }

    fn has_order(&self) -> bool {
        self.outcome.is_none() && !matches!(self.order, Order::Hold)
    }

    pub(crate) fn status(&self) -> &'static str {
        self.outcome
            .unwrap_or(if self.has_order() { "running" } else { "idle" })
    }
}

/// What is needed to make an NPC.
pub(crate) struct NewNpc {
    /// The class that scripts know it by.
    pub(crate) class: &'static str,
    pub(crate) name: Option<String>,
    pub(crate) position: DVec3,
    pub(crate) heading: f64,
    pub(crate) dimension: u32,
}

#[derive(Debug)]
pub(crate) struct Npcs {
    /// The setting `maxNpcs`.
    pub(crate) most: u32,
    count: u32,
    /// It is made when it is first needed.
    navigation: Option<Box<Navigation>>,
    crowd: Crowd,
    /// The server time of the last step.
    stepped_at: f64,
    /// Whether any NPC may have something to do in the next step.
    pub(super) is_restless: bool,
    /// This tick's movements, each with its epoch.
    pub(crate) moves: Vec<(Id, u32, Movement)>,
}

impl Default for Npcs {
    fn default() -> Self {
        Self {
            most: ExtraSettings::default().max_npcs,
            count: 0,
            navigation: None,
            crowd: Crowd::default(),
            stepped_at: 0.0,
            is_restless: false,
            moves: Vec::new(),
        }
    }
}

impl Npcs {
    pub(super) fn note_solid(&mut self, solids: &Solids, id: Id) {
        if let Some(navigation) = &mut self.navigation {
            let before = navigation.revision();
            navigation.update(solids, id);
            self.is_restless |= navigation.revision() != before;
        }
    }
}

impl World {
    pub(crate) fn create_npc(&mut self, owner: RunId, new: NewNpc) -> Result<Id> {
        if self.npcs.count >= self.npcs.most {
            return Err(ScriptError::range_error(format!(
                "there are already {} NPCs, which is the server's maxNpcs",
                self.npcs.most
            )));
        }
        let (id, mut entity) = (self.next_id(), Entity::default());
        let movement = Movement {
            time: self.now,
            position: new.position,
            heading: new.heading,
            ..Movement::default()
        };
        entity.place = Place::Streamed(Placement {
            movement,
            dimension: new.dimension,
            ..Placement::default()
        });
        entity.look.name = new.name;
        let record = EntityRecord::new(entity, Some(owner));
        let character = Character {
            record,
            has_body: true,
            spawned_at: new.position,
            npc: Some(Box::default()),
            ..Character::default()
        };
        self.characters.insert_as(new.class, id, character);
        (self.npcs.count, self.npcs.is_restless) = (self.npcs.count + 1, true);
        self.note_made(id);
        self.count_prop(id);
        self.raised.push(super::Raised {
            name: "npcSpawn",
            arguments: vec![self.characters.value(id)],
        });
        Ok(id)
    }

    /// Removes an NPC that a script here has made, and returns whether there was one.
    pub(super) fn remove_npc(&mut self, id: Id) -> bool {
        if self
            .characters
            .get(id)
            .is_none_or(|character| character.record.owner.is_none())
        {
            return false;
        }
        self.note_removed(id);
        self.remove_character(id);
        self.npcs.count -= 1;
        true
    }

    pub(crate) fn npc_mut(&mut self, id: Id) -> Option<&mut Npc> {
        self.characters.get_mut(id)?.npc.as_deref_mut()
    }

    pub(crate) fn freeze(&mut self, id: Id, is_frozen: bool) -> bool {
        self.npcs.is_restless = true;
        self.npc_mut(id)
            .map(|npc| npc.is_frozen = is_frozen)
            .is_some()
    }

    /// Replaces a living NPC's order. One that is replaced has no `npcIntentDone`.
    pub(crate) fn give_order(&mut self, id: Id, order: Order, speed: f64) -> bool {
        self.npcs.is_restless = true;
        let Some(npc) = self.living_health(id).and_then(|_| self.npc_mut(id)) else {
            return false;
        };
        (npc.order, npc.speed, npc.outcome, npc.waits_until) = (order, speed, None, 0.0);
        npc.route.clear();
        true
    }

    /// Ends an NPC's order as failed, if it has one.
    pub(super) fn fail_order(&mut self, id: Id) {
        self.end_order(id, "failed");
    }

    fn end_order(&mut self, id: Id, status: &'static str) {
        if let Some(npc) = self.npc_mut(id).filter(|npc| npc.has_order()) {
            npc.outcome = Some(status);
            npc.route.clear();
            self.raise(
                "npcIntentDone",
                vec![self.characters.value(id), status.into()],
            );
        }
    }

    /// Takes the navigation meshes out of the world, up to date with its solids. Put them back afterwards.
    fn take_navigation(&mut self) -> Box<Navigation> {
        self.solids();
        let solids = &self.solid_world.solids;
        let mut navigation = self.npcs.navigation.take().unwrap_or_else(|| {
            let mut navigation = Box::<Navigation>::default();
            self.props
                .iter()
                .for_each(|(id, _)| navigation.update(solids, id));
            navigation
        });
        navigation.follow_glides(solids);
        navigation
    }

    /// The corners of the way between two points, with both ends, on the ground.
    pub(crate) fn find_path(
        &mut self,
        dimension: u32,
        from: DVec3,
        to: DVec3,
    ) -> Result<Option<Vec<DVec3>>, Pending> {
        let mut navigation = self.take_navigation();
        let (solids, left) = (&self.solid_world.solids, navigation.allow(TILES_A_CALL));
        let mut surface = navigation.surface(solids, dimension);
        let mut find = || {
            let Some(start) = surface.locate(from)? else {
                return Ok(None);
            };
            let corners = surface.find_path(start, to)?;
            let on_ground = |point: DVec3| {
                point.with_z(
                    solids
                        .ground(dimension, point + DVec3::Z * 0.5, point.z - 0.5)
                        .map_or(point.z, |(height, _)| height),
                )
            };
            Ok(corners.map(|corners| {
                [start.point]
                    .into_iter()
                    .chain(corners)
                    .map(on_ground)
                    .collect()
            }))
        };
        let path = find();
        navigation.allow(left);
        self.npcs.navigation = Some(navigation);
        path
    }
}
