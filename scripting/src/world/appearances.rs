//! How entities are dressed, and which resource put each thing on.

use std::collections::BTreeMap;

use whipcord_entities::{Appearance, Id, PartName, RiggedModel};
use whipcord_motion::rig::NODE_JOINT;

use super::World;
use crate::run_id::RunId;

/// A model as a script asked for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ModelChoice {
    pub(crate) name: String,
    pub(crate) base: Option<String>,
    /// The bits of the scale.
    pub(crate) scale: Option<u64>,
    pub(crate) is_prop: bool,
}

/// One thing about an entity's appearance. It is undone when the resource that last set it stops.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aspect {
    Model,
    Worn(String),
    Part(String),
    Morph(String),
    Material,
    Colors,
    Speech,
    NameplateText,
    NameplateColor,
    NameplateVisible,
    NameplateHealth,
    Visible,
}

#[derive(Debug, Default)]
pub(crate) struct Dress {
    choice: Option<ModelChoice>,
    owners: BTreeMap<Aspect, RunId>,
}

impl Dress {
    pub(super) fn owners(&self) -> impl Iterator<Item = RunId> {
        self.owners.values().copied()
    }
}

impl Aspect {
    fn clear(&self, appearance: &mut Appearance) {
        match self {
            Self::Worn(slot) => appearance.worn.retain(|worn| worn.slot != *slot),
            Self::Part(name) => appearance.hidden_parts.retain(|own| own != name),
            Self::Morph(name) => appearance.morphs.retain(|(own, _)| own != name),
            Self::Material => appearance.material = None,
            Self::Colors => appearance.colors = [None; 5],
            Self::Speech => appearance.speech = None,
            Self::NameplateText => appearance.nameplate.text = None,
            Self::NameplateColor => appearance.nameplate.color = None,
            Self::NameplateVisible => appearance.nameplate.is_hidden = false,
            Self::NameplateHealth => appearance.nameplate.shows_health = None,
            Self::Model | Self::Visible => {}
        }
    }
}

impl World {
    /// Takes one aspect off an entity, lets `set` put it on again, and returns whether the entity is there.
    pub(crate) fn dress(
        &mut self,
        id: Id,
        owner: RunId,
        aspect: Aspect,
        set: impl FnOnce(&mut Appearance),
    ) -> bool {
        let Some(record) = self.change(id, PartName::Appearance) else {
            return false;
        };
        let (appearance, owners) = (
            record.entity.appearance_mut(),
            &mut record.dress.get_or_insert_default().owners,
        );
        aspect.clear(appearance);
        let cleared = appearance.clone();
        set(appearance);
        if *appearance == cleared {
            owners.remove(&aspect)
        } else {
            owners.insert(aspect, owner)
        };
        true
    }

    pub(crate) fn set_visible(&mut self, id: Id, owner: RunId, is_visible: bool) -> bool {
        let Some(record) = self.change(id, PartName::Look) else {
            return false;
        };
        record.entity.look.visible = is_visible;
        record
            .dress
            .get_or_insert_default()
            .owners
            .insert(Aspect::Visible, owner);
        true
    }

    /// The model that a script asked an entity to have.
    pub(crate) fn model_choice(&self, id: Id) -> Option<&ModelChoice> {
        self.last_record(id)?.dress.as_ref()?.choice.as_ref()
    }

    /// The entities that have a model or wear something.
    pub(crate) fn dressed(&self) -> Vec<Id> {
        let dressed = self.animated().filter(|(_, record)| {
            record.entity.appearance().model.is_some()
                || !record.entity.appearance().worn.is_empty()
        });
        dressed.map(|(id, _)| id).collect()
    }

    /// Gives an entity a model, whose assets must be stored, or with `None` the built-in body. Without
    /// an owner, it keeps the one that it has. What was made for the nodes of another rig ends.
    pub(crate) fn set_model(
        &mut self,
        id: Id,
        owner: Option<RunId>,
        model: Option<(ModelChoice, RiggedModel)>,
    ) -> bool {
        let (choice, model) = model.unzip();
        let rig = |model: &Option<RiggedModel>| model.as_ref().map(|rigged| rigged.model.rig);
        let Some(old) = self
            .record(id)
            .map(|record| record.entity.appearance().model.clone())
        else {
            return false;
        };
        if rig(&old) != rig(&model) {
            self.leave_rig(id);
        }
        if old != model
            && let Some(record) = self.change(id, PartName::Appearance)
        {
            record.entity.appearance_mut().model = model;
        }
        let dress = self
            .record_mut(id)
            .expect("it is there")
            .dress
            .get_or_insert_default();
        dress
            .owners
            .extend(owner.map(|owner| (Aspect::Model, owner)));
        dress.choice = choice;
        self.animated_props.extend(self.props.get(id).map(|_| id));
        true
    }

    fn leave_rig(&mut self, id: Id) {
        let (animation, library) = (
            self.record(id).expect("it is there").entity.animation(),
            &self.definitions.library,
        );
        let is_for_rig = |playing: &whipcord_motion::Playing| {
            playing
                .definition
                .and_then(|id| library.get(&id)?.tracks().next())
                .is_some()
        };
        let layers = Vec::from_iter(
            animation
                .layers
                .iter()
                .filter(|layer| is_for_rig(&layer.playing))
                .map(|layer| layer.id),
        );
        let has_action = animation
            .actions
            .iter()
            .any(|action| is_for_rig(&action.playing));
        if animation.pose.as_ref().is_some_and(is_for_rig) {
            self.set_pose(id, 0, None);
        }
        if has_action {
            self.end_action(id, "stopped", 0.0);
            self.change(id, PartName::Actions)
                .into_iter()
                .for_each(|record| record.entity.animation_mut().actions.clear());
        }
        layers
            .into_iter()
            .for_each(|layer| _ = self.stop_layer(layer, 0.0));
        for prop in self.attached_to(id) {
            if self
                .props
                .get(prop)
                .and_then(|prop| prop.place().attachment)
                .is_some_and(|attachment| attachment.joint >= NODE_JOINT)
            {
                self.destroy(prop);
            }
        }
    }

    /// Undoes all that a resource was the last to set.
    pub(super) fn undress_all_of(&mut self, run: RunId) {
        let dresses = self
            .records()
            .filter_map(|(id, record)| Some((id, record.dress.as_ref()?)));
        let owned = dresses.flat_map(|(id, dress)| {
            dress
                .owners
                .iter()
                .filter(|(_, owner)| **owner == run)
                .map(move |(aspect, _)| (id, aspect.clone()))
        });
        for (id, aspect) in Vec::from_iter(owned) {
            match aspect {
                Aspect::Model => self.set_model(id, None, None),
                Aspect::Visible => self.set_visible(id, run, true),
                aspect => self.dress(id, run, aspect, |_| {}),
            };
        }
    }
}
