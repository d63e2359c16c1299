//! Players and NPCs: who they are, where they stand, and who put what on them.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use glam::{DVec2, DVec3};
use whipcord_entities::{
    DEFAULT_DIMENSION, Entity, Id, Movement, PartName, Placement, wrap_degrees,
};
use whipcord_motion::{
    Aims, AnimationState, Definition, DefinitionId, Hand, PhysicalProp, Playhead, Target,
};
use whipcord_physics::character::FALL_OUT_HEIGHT;
use whipcord_scripting_boundary::{Change, ConnectionId, Origin};

use super::World;
use super::entities::EntityRecord;
use super::rewind::History;
use crate::run_id::RunId;

const SPAWN_RADIUS: f64 = 10.0;
const SPAWN_GAP: f64 = 1.5;

/// One of a body's IK targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aim {
    Look,
    Point,
    RightHand,
    LeftHand,
}

impl Aim {
    pub(crate) fn reach(hand: Hand) -> Self {
        if hand == Hand::Right {
            Self::RightHand
        } else {
            Self::LeftHand
        }
    }

    fn of(self, aims: &mut Aims) -> &mut Option<Target> {
        match self {
            Self::Look => &mut aims.look,
            Self::Point => &mut aims.aim,
            Self::RightHand => &mut aims.reach[Hand::Right as usize],
            Self::LeftHand => &mut aims.reach[Hand::Left as usize],
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Character {
    pub(crate) connection: ConnectionId,
    pub(crate) origin: Origin,
    pub(crate) record: EntityRecord,
    pub(crate) has_body: bool,
    pub(crate) ready: bool,
    /// Where they are put when they fall out of the world.
    pub(super) spawned_at: DVec3,

    /// Kept here too, so that it can still be read when the player has left.
    pub(crate) pose: Option<(RunId, Rc<Definition>)>,
    /// `None` for a player.
    pub(crate) npc: Option<Box<super::Npc>>,
    pub(super) held_by: Option<RunId>,
    pub(super) aimed_by: BTreeMap<Aim, RunId>,

    pub(super) history: History,
    pub(crate) restraints: super::restraints::Restraints,
}

impl Character {
    pub(crate) fn nickname(&self) -> &str {
        self.record.entity.name()
    }

    pub(crate) fn placement(&self) -> &Placement {
        self.record
            .entity
            .place
            .streamed()
            .expect("a player's movement is streamed")
    }

    pub(super) fn placement_mut(&mut self) -> &mut Placement {
        self.record
            .entity
            .place
            .streamed_mut()
            .expect("a player's movement is streamed")
    }

    pub(crate) fn animation(&self) -> &AnimationState {
        self.record.entity.animation()
    }

    pub(super) fn animation_mut(&mut self) -> &mut AnimationState {
        self.record.entity.animation_mut()
    }

    pub(crate) fn position(&self) -> DVec3 {
        self.placement().movement.position
    }
}

/// Which parts of a placement scripts set in this tick. The server keeps its own values for the
/// rest, since it may have a newer movement.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moved {
    position: bool,
    heading: bool,
}

impl Moved {
    pub(super) fn change(self, id: Id, player: &Character) -> Change {
        let Placement {
            epoch,
            movement,
            dimension,
            lock,
            ..
        } = *player.placement();
        let (position, heading) = (
            self.position.then_some(movement.position),
            self.heading.then_some(movement.heading),
        );
        Change::Place {
            id,
            epoch,
            position,
            heading,
            dimension,
            lock,
        }
    }
}

impl World {
    /// Adds a newcomer, without a body yet.
    pub(crate) fn admit(
        &mut self,
        connection: ConnectionId,
        nickname: String,
        origin: Origin,
    ) -> Id {
        let id = self.next_id();
        let placement = Placement {
            dimension: DEFAULT_DIMENSION,
            ..Placement::default()
        };
        self.add_player(id, connection, nickname, origin, placement);
        self.changes.push(Change::Admit(connection, id));
        id
    }

    pub(crate) fn add_player(
        &mut self,
        id: Id,
        connection: ConnectionId,
        nickname: String,
        origin: Origin,
        placement: Placement,
    ) {
        let mut record = EntityRecord::new(Entity::player(nickname, placement), None);
        // A new host must not repeat the last one's numbers.
        record.takes = (self.now * 1000.0) as u64 as u32;
        self.characters.insert(
            id,
            Character {
                connection,
                origin,
                record,
                ..Character::default()
            },
        );
        self.player_ids.insert(id);
    }

    /// Takes a character out of the world. What they held and played stays readable.
    pub(crate) fn remove_character(&mut self, id: Id) {
        self.stop_playing(id);
        self.destroy_attached(id);
        self.leave_areas(id);
        self.view_delays.remove(&id);
        self.raise(
            self.event_for(id, ["playerDisconnect", "npcDestroy"]),
            vec![self.characters.value(id)],
        );
        self.characters.remove(id);
        if self.player_ids.remove(&id) {
            self.forget_viewer(id);
        }
    }

    /// A player who is here, with one of their parts marked as changed.
    pub(super) fn change_character(&mut self, id: Id, part: PartName) -> Option<&mut Character> {
        self.change(id, part)?;
        self.characters.get_mut(id)
    }

    /// Applies a movement that the server reports, unless a script has teleported the player since.
    pub(crate) fn moved(&mut self, id: Id, epoch: u32, movement: Movement) {
        if let Some(player) = self
            .characters
            .get_mut(id)
            .filter(|player| player.placement().epoch == epoch && player.record.owner.is_none())
        {
            player.placement_mut().movement = movement;
            player.history.push(movement);
            self.note_walked(id, movement.position);
        }
    }

    /// The tick's number, and the characters that have been given a position since it began.
    pub(crate) fn placed(&self) -> (u64, &[Id]) {
        (self.placed.0, &self.placed.1)
    }

    /// Where a character is, or was when they left.
    pub(crate) fn last_position(&self, id: Id) -> Option<DVec3> {
        self.characters.find_last(id).map(Character::position)
    }

    /// Starts a new epoch, so that movement still in flight can't undo what the caller sets.
    pub(crate) fn place(
        &mut self,
        id: Id,
        position: Option<DVec3>,
        heading: Option<f64>,
    ) -> Option<&mut Placement> {
        self.note_placed(id);
        self.placed.1.extend(position.map(|_| id));
        let player = self.characters.get_mut(id)?;
        player.has_body |= position.is_some();
        if let Some(npc) = &mut player.npc {
            npc.note_placed();
            self.npcs.is_restless = true;
        }
        let placement = player.placement_mut();
        let moved = self.changed_places.entry(id).or_insert_with(|| {
            placement.epoch = placement.epoch.wrapping_add(1);
            Moved::default()
        });
        moved.position |= position.is_some();
        moved.heading |= heading.is_some();
        let movement = &mut placement.movement;
        movement.position = position.unwrap_or(movement.position);
        movement.heading = heading.map_or(movement.heading, wrap_degrees);
        movement.velocity = DVec3::ZERO;
        let start = Movement {
            time: self.now,
            ..*movement
        };
        player.history.restart(start);
        Some(player.placement_mut())
    }

    /// Remembers where a player is as the place where they spawned.
    pub(crate) fn note_spawn(&mut self, id: Id) {
        if let Some(player) = self.characters.get_mut(id) {
            player.spawned_at = player.position();
        }
    }

    /// Puts a player back where they spawned, unless a script has saved them already.
    pub(crate) fn put_back_if_fallen(&mut self, id: Id) -> bool {
        let player = self.characters.get(id);
        let fallen = player.filter(|player| player.position().z < FALL_OUT_HEIGHT);
        let spawn = fallen.map(|player| player.spawned_at);
        spawn.is_some() && self.place(id, spawn, None).is_some()
    }

    /// A free place near the origin, or any place within the spawn's radius once it is full.
    pub(crate) fn default_spawn(&self, random: &mut fastrand::Rng) -> DVec3 {
        let cell = |point: DVec2| (point / SPAWN_GAP).round().as_ivec2();
        let mut taken = HashSet::new();
        for (_, player) in self.players().filter(|(_, player)| player.has_body) {
            let at = player.position().truncate();
            let around =
                (-1..=1).flat_map(|x| (-1..=1).map(move |y| cell(at) + glam::IVec2::new(x, y)));
            taken.extend(
                around.filter(|spot| (spot.as_dvec2() * SPAWN_GAP).distance(at) < SPAWN_GAP),
            );
        }
        let most = (SPAWN_RADIUS / SPAWN_GAP) as i32;
        let spots =
            (-most..=most).flat_map(|y| (-most..=most).map(move |x| glam::IVec2::new(-x, y)));
        let free = spots.filter(|spot| {
            !taken.contains(spot) && spot.as_dvec2().length() * SPAWN_GAP <= SPAWN_RADIUS
        });
        let spot = free
            .min_by_key(|spot| (spot.length_squared(), spot.y.abs()))
            .map(|spot| spot.as_dvec2() * SPAWN_GAP);
        let anywhere = || {
            DVec2::from_angle(random.f64() * std::f64::consts::TAU)
                * random.f64().sqrt()
                * SPAWN_RADIUS
        };
        spot.unwrap_or_else(anywhere).extend(0.0)
    }

    pub(crate) fn set_held(&mut self, id: Id, owner: RunId, held: Option<PhysicalProp>) -> bool {
        let Some(player) = self.change_character(id, PartName::Held) else {
            return false;
        };
        player.animation_mut().held = held;
        player.held_by = Some(owner);
        true
    }

    pub(crate) fn set_pose(
        &mut self,
        id: Id,
        owner: RunId,
        definition: Option<DefinitionId>,
    ) -> bool {
        let head = Playhead {
            start: self.now,
            offset: 0.0,
            speed: 1.0,
        };
        let stored = definition.map(|id| (self.definitions.get(id).members[0].0.looped, id));
        let pose = stored.map(|(_, definition)| (owner, self.definitions.get(definition).clone()));
        let Some(player) = self.change_character(id, PartName::Pose) else {
            return false;
        };
        player.animation_mut().pose =
            stored.map(|(looped, definition)| player.record.start(Some(definition), head, looped));
        player.pose = pose;
        true
    }

    pub(crate) fn set_aim(
        &mut self,
        id: Id,
        owner: RunId,
        aim: Aim,
        target: Option<Target>,
    ) -> bool {
        let Some(player) = self.change_character(id, PartName::Aims) else {
            return false;
        };
        *aim.of(&mut player.animation_mut().aims) = target;
        player.aimed_by.insert(aim, owner);
        true
    }

    /// Removes what this resource was the last to make a player hold, play or aim at.
    pub(super) fn remove_animations_of(&mut self, id: Id, run: RunId) {
        let action = self
            .record(id)
            .and_then(|record| record.action.as_ref())
            .is_some_and(|action| action.owner == run);
        let Some(player) = self.characters.get(id) else {
            _ = action && self.end_action(id, "stopped", 0.0);
            return;
        };
        let held = player.held_by == Some(run);
        let pose = player.pose.as_ref().is_some_and(|(owner, _)| *owner == run);
        let aims: Vec<Aim> = player
            .aimed_by
            .iter()
            .filter(|(_, owner)| **owner == run)
            .map(|(aim, _)| *aim)
            .collect();
        if held {
            self.set_held(id, run, None);
        }
        if pose {
            self.set_pose(id, run, None);
        }
        if action {
            self.end_action(id, "stopped", 0.0);
        }
        for aim in aims {
            self.set_aim(id, run, aim, None);
        }
    }
}
