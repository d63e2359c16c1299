//! `playLayer`: starting, fading, seeking, keeping in step and stopping.

use glam::DVec2;
use whipcord_entities::ranges::{MAX_LAYERS, MAX_LAYERS_SHOWN};
use whipcord_entities::{Id, PartName};
use whipcord_motion::{DefinitionId, Easing, Fade, Layer, Playhead, Playing};

use whipcord_scripting_values::read::LayerOptions;
use whipcord_scripting_values::{Result, ScriptError};

use super::World;
use super::sending::RECORD_BYTES;
use crate::run_id::RunId;

/// What only the script side knows of a layer.
#[derive(Debug)]
pub(crate) struct LayerRecord {
    /// The character or the prop that it plays on.
    pub(crate) entity_id: Id,
    pub(crate) name: String,
    pub(super) owner: RunId,
    /// Its speed when it is not paused.
    speed: f64,
    paused: bool,
    /// Its `fade` option, which `stop` uses unless told otherwise.
    pub(crate) fade: f64,
    leader: Option<Id>,
    /// Its time and weight when it stopped.
    last: (f64, f64),
}

impl World {
    /// Starts a layer. Returns `None` for a player who has left or has not spawned.
    pub(crate) fn play_layer(
        &mut self,
        entity_id: Id,
        owner: RunId,
        name: String,
        definition: DefinitionId,
        options: LayerOptions<Id>,
    ) -> Result<Option<Id>> {
        if !self.can_play(entity_id) {
            return Ok(None);
        }
        if self.layers_of(entity_id).len() >= MAX_LAYERS {
            return Err(ScriptError::range_error(format!(
                "{} can have at most {MAX_LAYERS} layers; stop one first",
                self.event_for(entity_id, ["a player", "an NPC", "a prop"])
            )));
        }
        self.last_layer += 1;
        let (id, now) = (self.last_layer, self.now);
        let stored = self.definitions.get(definition).clone();
        let leader_loops = options
            .sync_with
            .and_then(|leader| Some(self.layer(leader)?.playing.looped));
        let own_loop = stored.members.iter().any(|(animation, _)| animation.looped);
        let looped = options.looped.or(leader_loops).unwrap_or(own_loop);
        let mask = options
            .joints
            .as_ref()
            .map(|roots| self.mask_of(entity_id, roots));
        let LayerOptions {
            priority,
            additive,
            speed,
            fade,
            sync_with: leader,
            ..
        } = options;
        let Some(player) = self.change(entity_id, PartName::Layers) else {
            return Ok(None);
        };
        let playing = player.start(
            Some(definition),
            Playhead {
                start: now,
                offset: options.time,
                speed,
            },
            looped,
        );
        let weight = Fade {
            from: 0.0,
            to: options.weight,
            start: now,
            duration: fade,
            easing: Easing::EaseInOut,
        };
        let layers = &mut player.entity.animation_mut().layers;
        if let Some(fading) = layers.iter().rposition(|layer| layer.stopped.is_some())
            && layers.len() >= MAX_LAYERS_SHOWN
        {
            layers.remove(fading);
        }
        let place = layers.partition_point(|layer| layer.priority > priority);
        layers.insert(
            place,
            Layer {
                id,
                playing,
                priority,
                weight,
                additive,
                mask,
                stopped: None,
            },
        );
        let record = LayerRecord {
            entity_id,
            name,
            owner,
            speed,
            paused: false,
            fade,
            leader,
            last: (0.0, 0.0),
        };
        self.layers.insert(id, record);
        self.sending.cost.queued_bytes += RECORD_BYTES;
        self.keep_in_step(entity_id);
        Ok(Some(id))
    }

    /// A player's layers that have not been stopped, oldest first.
    pub(crate) fn layers_of(&self, player: Id) -> Vec<Id> {
        let layers = self
            .record(player)
            .into_iter()
            .flat_map(|player| &player.entity.animation().layers);
        let mut ids: Vec<Id> = layers
            .filter(|layer| layer.stopped.is_none())
            .map(|layer| layer.id)
            .collect();
        ids.sort_unstable();
        ids
    }

    fn layer(&self, id: Id) -> Option<&Layer> {
        self.record(self.layers.get(id)?.entity_id)?
            .entity
            .animation()
            .layers
            .iter()
            .find(|layer| layer.id == id)
    }

    fn layer_mut(&mut self, id: Id) -> Option<&mut Layer> {
        let player = self.change(self.layers.get(id)?.entity_id, PartName::Layers)?;
        player
            .entity
            .animation_mut()
            .layers
            .iter_mut()
            .find(|layer| layer.id == id)
    }

    /// A layer's time and weight.
    pub(crate) fn layer_progress(&self, id: Id) -> (f64, f64) {
        let progress = |layer: &Layer| {
            (
                layer.playing.time(&self.definitions.library, self.now),
                layer.weight.value(self.now),
            )
        };
        self.layer(id).map_or(self.layers.last(id).last, progress)
    }

    pub(crate) fn fade_layer(&mut self, id: Id, to: f64, duration: f64, easing: Easing) -> bool {
        let start = self.now;
        let Some(layer) = self.layer_mut(id) else {
            return false;
        };
        layer.weight = Fade {
            from: layer.weight.value(start),
            to,
            start,
            duration,
            easing,
        };
        true
    }

    /// Pauses a layer, changes its speed or seeks in it. It then stops following another layer. A
    /// `None` leaves that setting as it is.
    pub(crate) fn pace_layer(
        &mut self,
        id: Id,
        paused: Option<bool>,
        speed: Option<f64>,
        time: Option<f64>,
    ) -> bool {
        let (Some(mut playing), Some(record)) = (
            self.layer(id).map(|layer| layer.playing),
            self.layers.get_mut(id),
        ) else {
            return false;
        };
        record.leader = None;
        record.paused = paused.unwrap_or(record.paused);
        record.speed = speed.unwrap_or(record.speed);
        playing.set_speed(
            &self.definitions.library,
            self.now,
            if record.paused { 0.0 } else { record.speed },
        );
        let entity = record.entity_id;
        if let (Some(time), Some(player)) = (time, self.record_mut(entity)) {
            (playing.head.offset, playing.take) = (time, player.next_take());
        }
        self.replace_playing(id, playing)
    }

    pub(crate) fn blend_layer(&mut self, id: Id, at: DVec2) -> bool {
        let Some(mut playing) = self.layer(id).map(|layer| layer.playing) else {
            return false;
        };
        playing.set_blend(&self.definitions.library, self.now, at);
        self.replace_playing(id, playing)
    }

    fn replace_playing(&mut self, id: Id, playing: Playing) -> bool {
        let replaced = self
            .layer_mut(id)
            .map(|layer| layer.playing = playing)
            .is_some();
        self.keep_in_step(self.layers.last(id).entity_id);
        replaced
    }

    /// Gives each follower its leader's playhead, stretched to its own length. Clients then need no
    /// rule for it. A leader is always older, so one pass settles chains too.
    fn keep_in_step(&mut self, player: Id) {
        for id in self.layers_of(player) {
            let leader = self
                .layers
                .get(id)
                .and_then(|record| self.layer(record.leader?));
            let (Some(leader), Some(own)) = (
                leader.map(|layer| layer.playing),
                self.layer(id).map(|layer| layer.playing),
            ) else {
                continue;
            };
            let length = |playing: Playing| {
                playing
                    .moment(&self.definitions.library, self.now)
                    .map_or(0.0, |at| at.length)
            };
            let stretch = if length(leader) > 1e-6 {
                length(own) / length(leader)
            } else {
                0.0
            };
            let (offset, speed) = (
                leader.head.elapsed(self.now) * stretch,
                leader.head.speed * stretch,
            );
            let head = Playhead {
                start: self.now,
                offset,
                speed,
            };
            // If the leader was moved by a seek, the follower must not fire the events that it
            // skips.
            let jumped = (head.elapsed(self.now) - own.head.elapsed(self.now)).abs() > 1e-6;
            let take = self
                .record_mut(player)
                .filter(|_| jumped)
                .map_or(own.take, |player| player.next_take());
            if let Some(layer) = self.layer_mut(id) {
                layer.playing = Playing { take, head, ..own };
            }
        }
    }

    pub(crate) fn stop_layer(&mut self, id: Id, fade: f64) -> bool {
        let (now, last) = (self.now, self.layer_progress(id));
        if !self.fade_layer(id, 0.0, fade, Easing::EaseInOut) {
            return false;
        }
        if let Some(layer) = self.layer_mut(id) {
            layer.stopped = Some(now);
        }
        let Some(record) = self.layers.remove(id) else {
            return false;
        };
        record.last = last;
        let entity = record.entity_id;
        if let Some(player) = self.record_mut(entity) {
            player
                .entity
                .animation_mut()
                .layers
                .retain(|layer| layer.stopped.is_none() || layer.weight.value(now) > 0.0);
        }
        true
    }
}
