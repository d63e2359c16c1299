//! Bodies posed on the server, by the same code that clients run.

use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::{Entity, Id, Movement, outermost_place};
use whipcord_motion::rig::{ModelPose, NODE_JOINT, Rig};
use whipcord_motion::{
    AnimationState, Body, Capsule, JointMask, Library, MAX_JOINTS, Poser, PropPlace, Skeleton,
    Stage, Stance, Transform,
};
use whipcord_physics::Solids;

use super::{Character, Prop, World};
use crate::handle::HandleMap;
use whipcord_scripting_values::read::event_value;

/// Stands for a node whose own name is not a plain one, before its index.
const NODE_ALIAS: &str = "node__";

/// A posed character or prop.
#[derive(Debug, Default)]
pub(crate) struct Posed {
    pub(crate) body: Body,
    pub(crate) model: ModelPose,
}

impl Posed {
    pub(crate) fn joint(&self, joint: u16) -> Option<Transform> {
        self.model.joint(&self.body, joint)
    }

    /// Each with its joint's number.
    pub(super) fn capsules<'a>(
        &'a self,
        skeleton: &'a Skeleton,
    ) -> impl Iterator<Item = (Capsule, u16)> + 'a {
        self.model.capsules(&self.body, skeleton)
    }
}

/// What posing reads of the world, apart from the entity itself.
pub(super) struct Setting<'a, S> {
    pub(super) library: &'a Library,
    pub(super) solids: &'a Solids,
    pub(super) stage: S,
    pub(super) time: f64,
}

impl<S: Stage> Setting<'_, S> {
    /// Poses a character that moves so, and plays what `entity` plays.
    pub(super) fn pose(
        &self,
        poser: &mut Poser,
        (id, character): (Id, &Character),
        entity: &Entity,
        movement: &Movement,
        posed: &mut Posed,
    ) {
        let ground = |from, lowest| {
            self.solids
                .ground(character.placement().dimension, from, lowest)
        };
        let moving = movement.locomotion(character.history.turn_rate(self.time));
        let footing = poser.footing(&moving, entity.appearance().model(), self.library, &ground);
        let character = entity.character(id, moving.stance, &footing);
        poser.pose_character(
            character,
            self.library,
            &self.stage,
            self.time,
            &mut posed.body,
            &mut posed.model,
        );
    }
}

/// The characters and the props, at a server time.
struct HandleMaps<'a>(&'a HandleMap<Character>, &'a HandleMap<Prop>, f64);

impl Stage for HandleMaps<'_> {
    fn player(&self, id: Id) -> Option<(Stance, &AnimationState)> {
        self.0
            .get(id)
            .map(|player| (player.placement().movement.stance(), player.animation()))
    }

    fn prop(&self, id: Id) -> Option<PropPlace> {
        // No client has an invisible prop, so none could follow it.
        let (place, shown) = outermost_place(id, |id| {
            let prop = self.1.get(id).filter(|prop| prop.entity().look.visible)?;
            Some((prop.place(), prop.place().shown(self.2)))
        })?;
        Some(place.ik_target_at(shown.position))
    }
}

impl World {
    /// Poses a character where it stands now, or a prop that has a rig, as its animations are at `time`.
    pub(crate) fn pose(&mut self, id: Id, time: f64, posed: &mut Posed) {
        if let Some(character) = self.characters.find_last(id) {
            return self.pose_in(&character.placement().movement.clone(), id, time, posed);
        }
        let (entity, frame) = (
            self.props.last(id).entity(),
            self.props.last(id).place().shown(time),
        );
        if let Some(model) = entity.appearance().model() {
            let place = (frame, entity.look.scale);
            self.poser.pose_model(
                (model, &[]),
                entity.animation(),
                place,
                &self.definitions.library,
                time,
                &mut posed.model,
            );
        }
    }

    /// The same as [`pose`](Self::pose), for a character that is somewhere else.
    pub(super) fn pose_in(&mut self, movement: &Movement, id: Id, time: f64, posed: &mut Posed) {
        self.solids();
        let (character, stage) = (
            self.characters.last(id),
            HandleMaps(&self.characters, &self.props, time),
        );
        let setting = Setting {
            library: &self.definitions.library,
            solids: &self.solid_world.solids,
            stage,
            time,
        };
        setting.pose(
            &mut self.poser,
            (id, character),
            &character.record.entity,
            movement,
            posed,
        );
    }

    /// The rig of an entity's model.
    pub(crate) fn rig_of(&self, id: Id) -> Option<&Arc<Rig>> {
        let rig = self.last_record(id)?.entity.appearance().model()?.rig;
        self.definitions
            .library
            .get(&rig)
            .or_else(|| self.shown.library.get(&rig))?
            .rig()
    }

    /// Whether an entity has the joints of the server's skeleton.
    pub(crate) fn is_humanoid(&self, id: Id) -> bool {
        self.characters.find_last(id).is_some()
            && self.rig_of(id).is_none_or(|rig| rig.is_humanoid())
    }

    /// The number of an entity's joint. It goes by its model's name for it, or on a humanoid by ours.
    pub(crate) fn joint_number(&self, id: Id, name: &str) -> Option<u16> {
        let ours = self
            .poser
            .skeleton()
            .find(name)
            .filter(|_| self.is_humanoid(id))
            .map(|joint| joint as u16);
        let Some(rig) = self.rig_of(id) else {
            return ours;
        };
        let (spec, of_node) = (rig.spec(), |node: usize| NODE_JOINT + node as u16);
        // Our joint of that name may be somewhere else, such as a `Spine2` that is higher up.
        let is_other = |node: &usize| {
            !spec
                .humanoid
                .iter()
                .any(|binding| usize::from(binding.node) == *node && Some(binding.joint) == ours)
        };
        let exact = spec
            .nodes
            .iter()
            .position(|node| node.name == name)
            .filter(is_other);
        let alias = || {
            name.strip_prefix(NODE_ALIAS)?
                .parse()
                .ok()
                .filter(|node| *node < spec.nodes.len())
        };
        exact
            .map(of_node)
            .or(ours)
            .or_else(|| rig.find(name).or_else(alias).map(of_node))
    }

    /// A plain name by which [`joint_number`](Self::joint_number) finds one of an entity's nodes.
    pub(crate) fn plain_node_name(&self, id: Id, name: &str) -> Option<String> {
        self.rig_of(id)?
            .find(name)
            .map(|node| format!("{NODE_ALIAS}{node}"))
    }

    /// The name of an entity's joint. A humanoid's node goes by our name, if we have one for it.
    pub(crate) fn joint_name(&self, id: Id, joint: u16) -> &str {
        let ours = |joint: u16| {
            self.poser.skeleton().joints()[usize::from(joint)]
                .name
                .as_str()
        };
        let Some(node) = joint.checked_sub(NODE_JOINT) else {
            return ours(joint);
        };
        let Some(rig) = self.rig_of(id).map(|rig| rig.spec()) else {
            return "";
        };
        let bound = rig
            .humanoid
            .iter()
            .find(|binding| binding.node == node)
            .map(|binding| ours(binding.joint));
        bound
            .or_else(|| Some(&rig.nodes.get(usize::from(node))?.name))
            .unwrap_or_default()
    }

    /// The mask of a layer that moves these joints and all below them.
    pub(super) fn mask_of(&self, id: Id, roots: &[String]) -> JointMask {
        let (skeleton, numbers) = (
            self.poser.skeleton(),
            roots.iter().filter_map(|name| self.joint_number(id, name)),
        );
        let ours = numbers.clone().filter(|joint| *joint < NODE_JOINT);
        let mut mask = skeleton.subtrees(ours.map(|joint| self.joint_name(id, joint)));
        let nodes = numbers.filter_map(|joint| {
            Some(skeleton.joints().len() + usize::from(joint.checked_sub(NODE_JOINT)?))
        });
        nodes
            .filter(|bit| *bit < MAX_JOINTS)
            .for_each(|bit| mask.insert(bit));
        mask
    }

    /// Where the tip of a character's lash is fastest in its action, as seen from its own frame.
    pub(crate) fn crack_place(&mut self, id: Id) -> Option<DVec3> {
        const SAMPLES: u32 = 240;
        let (character, mut posed) = (self.characters.get(id)?, Posed::default());
        let playing = character.animation().actions.last()?.playing;
        let length = playing.moment(&self.definitions.library, self.now)?.length;
        let interval = length / playing.head.speed.max(0.01) / f64::from(SAMPLES);
        let standing = Movement {
            position: character.position(),
            ..Movement::default()
        };
        let mut tip = |sample: u32| {
            self.pose_in(
                &standing,
                id,
                self.now + interval * f64::from(sample),
                &mut posed,
            );
            posed.body.lash.last().map(|tip| *tip - standing.position)
        };
        let tips: Vec<DVec3> = (0..SAMPLES).filter_map(&mut tip).collect();
        let fastest = tips
            .windows(2)
            .max_by(|a, b| a[0].distance(a[1]).total_cmp(&b[0].distance(b[1])))?;
        Some(fastest[0].midpoint(fastest[1]))
    }

    /// Raises the events that the playheads have passed since the last tick.
    pub(crate) fn pass_events(&mut self, since: f64, anyone_listens: bool) {
        let (mut passed, library, now) = (Vec::new(), &self.definitions.library, self.now);
        let mut advance = |id: Id, record: &mut super::entities::EntityRecord| {
            let sources = record
                .entity
                .animation()
                .event_sources(now)
                .filter(|_| anyone_listens);
            record
                .cursors
                .advance(sources, library, since, |name, event| {
                    passed.push((id, name, event))
                });
        };
        self.characters
            .iter_mut()
            .for_each(|(id, character)| advance(id, &mut character.record));
        for &id in &self.animated_props {
            self.props
                .get_mut(id)
                .into_iter()
                .for_each(|prop| advance(id, &mut prop.record));
        }
        let raised = passed.into_iter().map(|(id, name, event)| super::Raised {
            name: self.event_for(
                id,
                [
                    "playerAnimationEvent",
                    "npcAnimationEvent",
                    "propAnimationEvent",
                ],
            ),
            arguments: vec![self.entity_value(id), name.into(), event_value(event)],
        });
        let raised = Vec::from_iter(raised);
        self.raised.extend(raised);
    }
}
