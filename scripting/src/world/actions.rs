//! `playAnimation`: starting, cross-fading, pausing and ending.

use whipcord_entities::ranges::MAX_ACTIONS;
use whipcord_entities::{Entity, Id, Lock, PartName, RootMotion};
use whipcord_motion::{Action, DefinitionId, Playhead, Playing};

use whipcord_scripting_values::read::PlayOptions;

use super::World;
use super::entities::EntityRecord;
use crate::run_id::RunId;

/// An action that has faded out is cleared this much later. So a script that plays an animation
/// over and over sends one message each time, not two.
const CLEAR_AFTER_SECONDS: f64 = 2.0;

/// The animation that has been accepted and has not had its `playerAnimationEnd`. It is the last of
/// the actions.
#[derive(Debug)]
pub(crate) struct CurrentAction {
    pub(crate) name: String,
    pub(super) owner: RunId,
    /// Its speed when it is not paused.
    pub(crate) speed: f64,
    pub(crate) paused: bool,
    holds: bool,
    props: Vec<Id>,
}

impl EntityRecord {
    pub(super) fn next_take(&mut self) -> u32 {
        self.takes = self.takes.wrapping_add(1);
        self.takes
    }

    pub(super) fn start(
        &mut self,
        definition: Option<DefinitionId>,
        head: Playhead,
        looped: bool,
    ) -> Playing {
        Playing {
            take: self.next_take(),
            definition,
            head,
            looped,
            blend_at: glam::DVec2::ZERO,
        }
    }

    /// When the animation runs out, or something that has faded can be cleared.
    pub(super) fn due(&self) -> Option<f64> {
        let animation = self.entity.animation();
        let finish = self
            .action
            .as_ref()
            .and(animation.actions.last())
            .and_then(|action| action.ends);
        let actions = animation
            .actions
            .iter()
            .filter_map(|action| Some(action.ends? + action.fade_out));
        let layers = animation
            .layers
            .iter()
            .filter_map(|layer| Some(layer.stopped? + layer.weight.duration));
        actions
            .chain(layers)
            .map(|faded| faded + CLEAR_AFTER_SECONDS)
            .chain(finish)
            .reduce(f64::min)
    }
}

impl World {
    /// Whether an entity is there to play animations, and is not dead.
    pub(crate) fn can_play(&self, id: Id) -> bool {
        self.animated_props.contains(&id)
            || self.characters.get(id).is_some_and(|character| {
                character.has_body && character.record.entity.health().died.is_none()
            })
    }

    /// Stops an entity's animation and its layers at once.
    pub(super) fn stop_playing(&mut self, id: Id) {
        self.end_action(id, "stopped", 0.0);
        self.layers_of(id)
            .into_iter()
            .for_each(|layer| _ = self.stop_layer(layer, 0.0));
        self.definitions.may_have_unused = true;
    }

    /// Has the action that has just started move its character along a path. An empty one moves nothing.
    pub(crate) fn set_root_motion(&mut self, id: Id, path: Vec<glam::Vec3>) {
        let Some(entity) = self.record(id).map(|record| &record.entity) else {
            return;
        };
        let take = entity
            .animation()
            .actions
            .last()
            .map(|action| action.playing.take)
            .filter(|_| !path.is_empty());
        if (take.is_some() || entity.root_motion.is_some())
            && let Some(record) = self.change(id, PartName::RootMotion)
        {
            record.entity.root_motion = take.map(|take| RootMotion { take, path }.into());
            self.npcs.is_restless = true;
        }
    }

    /// Plays a definition, or with `None` one of the game's clips. `props` are held while it plays.
    pub(crate) fn play(
        &mut self,
        id: Id,
        owner: RunId,
        name: String,
        definition: Option<DefinitionId>,
        options: PlayOptions,
        props: Vec<Entity>,
    ) -> bool {
        if !self.can_play(id) {
            return false;
        }
        let now = self.now;
        let stored = definition.map(|definition| self.definitions.get(definition).clone());

        let own_loop = stored
            .is_some_and(|stored| stored.members.iter().any(|(animation, _)| animation.looped));
        self.close_action(id, "replaced", options.fade);
        self.set_lock(id, options.lock);
        let Some(record) = self.change(id, PartName::Actions) else {
            return false;
        };
        let head = Playhead {
            start: now,
            offset: options.time,
            speed: options.speed,
        };
        let playing = record.start(definition, head, options.looped.unwrap_or(own_loop));
        let actions = &mut record.entity.animation_mut().actions;
        actions.retain(|action| action.weight(now) > 0.0);
        actions.drain(..actions.len().saturating_sub(MAX_ACTIONS - 1));
        let PlayOptions {
            upper_body,
            fade,
            clip,
            tags,
            gravity,
            speed,
            hold,
            ..
        } = options;
        let holds = hold.unwrap_or(true);
        actions.push(Action {
            playing,
            upper_body,
            began: now,
            fade_in: fade,
            ends: None,
            fade_out: fade,
            clip,
            tags,
            gravity,
        });
        record.action = Some(Box::new(CurrentAction {
            name,
            owner,
            speed,
            paused: false,
            holds,
            props: Vec::new(),
        }));
        self.set_action_props(id, props);
        self.pace_action(id, |_| {})
    }

    /// Stops the animation, fading out as it was asked to.
    pub(crate) fn stop_action(&mut self, id: Id) -> bool {
        let fade = self
            .record(id)
            .and_then(|record| Some(record.entity.animation().actions.last()?.fade_out));
        self.end_action(id, "stopped", fade.unwrap_or(0.0))
    }

    pub(super) fn finish_action(&mut self, id: Id) {
        let last = self
            .record(id)
            .and_then(|record| record.entity.animation().actions.last());
        if last.is_some_and(|action| action.ends.is_some_and(|ends| ends <= self.now)) {
            // Clients knew when it would run out, so they need no message.
            self.release_action(id, "finished");
            self.set_lock(id, Lock::Free);
        }
    }

    pub(super) fn end_action(&mut self, id: Id, reason: &str, fade: f64) -> bool {
        let was_playing = self.close_action(id, reason, fade);
        self.set_lock(id, Lock::Free);
        was_playing
    }

    fn close_action(&mut self, id: Id, reason: &str, fade: f64) -> bool {
        let now = self.now;
        if !self.release_action(id, reason) {
            return false;
        }
        let Some(record) = self.change(id, PartName::Actions) else {
            return false;
        };
        let actions = &mut record.entity.animation_mut().actions;
        // Actions that were replaced earlier in this tick now fade into the newest one instead.
        let newest = actions.len().saturating_sub(1);
        for (_, action) in actions
            .iter_mut()
            .enumerate()
            .filter(|(index, action)| *index == newest || action.ends == Some(now))
        {
            (action.ends, action.fade_out) = (Some(now), fade);
        }
        actions.retain(|action| fade > 0.0 && action.weight(now) > 0.0);
        true
    }

    fn release_action(&mut self, id: Id, reason: &str) -> bool {
        let Some(action) = self.record_mut(id).and_then(|record| record.action.take()) else {
            return false;
        };
        action
            .props
            .into_iter()
            .for_each(|prop| _ = self.destroy(prop));
        self.raise(
            self.event_for(
                id,
                ["playerAnimationEnd", "npcAnimationEnd", "propAnimationEnd"],
            ),
            vec![self.entity_value(id), action.name.into(), reason.into()],
        );
        true
    }

    /// Changes the animation's speed or pause from now on, and works out when it will run out.
    pub(crate) fn pace_action(&mut self, id: Id, change: impl FnOnce(&mut CurrentAction)) -> bool {
        let (now, library) = (self.now, &self.definitions.library);
        let character = self
            .characters
            .get_mut(id)
            .map(|character| &mut character.record);
        let Some(record) =
            character.or_else(|| self.props.get_mut(id).map(|prop| &mut prop.record))
        else {
            return false;
        };
        let (Some(current), Some(action)) = (
            &mut record.action,
            record.entity.animation_mut().actions.last_mut(),
        ) else {
            return false;
        };
        change(current);
        let speed = if current.paused { 0.0 } else { current.speed };
        action.playing.set_speed(library, now, speed);
        let runs_out = action
            .playing
            .moment(library, now)
            .filter(|moment| !current.holds && !moment.looped);
        let left = runs_out.map(|moment| {
            if moment.time < moment.length {
                (moment.length - moment.time) / speed
            } else {
                0.0
            }
        });
        action.ends = left.map(|left| now + left).filter(|ends| ends.is_finite());
        self.change(id, PartName::Actions).is_some()
    }

    /// Replaces the props held while the animation plays.
    pub(crate) fn set_action_props(&mut self, id: Id, props: Vec<Entity>) -> bool {
        let Some(action) = self
            .record_mut(id)
            .and_then(|record| record.action.as_mut())
        else {
            return false;
        };
        let (owner, old) = (action.owner, std::mem::take(&mut action.props));
        old.into_iter().for_each(|prop| _ = self.destroy(prop));
        let new = props
            .into_iter()
            .map(|prop| self.add_prop(owner, prop, false))
            .collect();
        self.record_mut(id)
            .and_then(|record| record.action.as_mut())
            .map(|action| action.props = new)
            .is_some()
    }

    pub(super) fn drop_faded(&mut self, id: Id) {
        let now = self.now;
        let Some(record) = self
            .record_mut(id)
            .filter(|record| record.due().is_some_and(|due| due <= now))
        else {
            return;
        };
        let animation = record.entity.animation_mut();
        let before = (animation.actions.len(), animation.layers.len());
        animation
            .actions
            .retain(|action| action.ends.is_none_or(|ends| ends + action.fade_out > now));
        animation.layers.retain(|layer| {
            layer
                .stopped
                .is_none_or(|stopped| stopped + layer.weight.duration > now)
        });
        let after = (animation.actions.len(), animation.layers.len());
        for (part, shrank) in [
            (PartName::Actions, after.0 < before.0),
            (PartName::Layers, after.1 < before.1),
        ] {
            if shrank {
                self.change(id, part);
            }
        }
    }
}
