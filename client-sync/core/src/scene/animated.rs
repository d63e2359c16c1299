//! Poses the models of the props that have been animated.

use std::collections::BTreeMap;

use whipcord_entities::Id;
use whipcord_motion::rig::ModelPose;
use whipcord_motion::{EventCursors, Library, Poser, Transform};

use super::{Effect, PropView};

#[derive(Debug, Default)]
struct Animated {
    pose: ModelPose,
    cursors: EventCursors,
    /// The server time at which it came into view. Its earlier events don't fire.
    seen_since: f64,
}

#[derive(Debug, Default)]
pub(super) struct AnimatedProps(BTreeMap<Id, Animated>);

impl AnimatedProps {
    pub(super) fn get(&self, id: Id) -> Option<&ModelPose> {
        let pose = self.0.get(&id).map(|animated| &animated.pose);
        pose.filter(|pose| pose.rig().is_some())
    }

    /// Takes note of a prop that is new or has changed.
    pub(super) fn note(&mut self, prop: &PropView, now: f64) {
        if prop.entity.appearance().model.is_some() {
            self.0.entry(prop.id).or_insert_with(|| Animated {
                seen_since: now,
                ..Animated::default()
            });
        }
    }

    /// Poses each where it is shown, and fires the events that it has passed.
    pub(super) fn pose(
        &mut self,
        props: &BTreeMap<Id, PropView>,
        poser: &mut Poser,
        library: &Library,
        now: f64,
        effects: &mut Vec<Effect>,
    ) {
        self.0.retain(
            |id,
             Animated {
                 pose,
                 cursors,
                 seen_since,
             }| {
                let Some((prop, model)) = props
                    .get(id)
                    .and_then(|prop| Some((prop, prop.entity.appearance().model()?)))
                else {
                    return false;
                };
                let (entity, position) = (&prop.entity, prop.position);
                let place = (
                    Transform {
                        position,
                        rotation: prop.rotation,
                    },
                    entity.look.scale,
                );
                poser.pose_model(
                    (model, &entity.appearance().morphs),
                    entity.animation(),
                    place,
                    library,
                    now,
                    pose,
                );
                cursors.advance(
                    entity.animation().event_sources(now),
                    library,
                    *seen_since,
                    |_, event| {
                        let node = event
                            .joint
                            .as_ref()
                            .and_then(|name| pose.node(pose.rig()?.find(name)?));
                        effects.push(Effect {
                            player: *id,
                            kind: event.kind,
                            name: event.name.clone(),
                            position: node.map_or(position, |node| node.position),
                            scale: event.scale.unwrap_or(1.0),
                            server_time: now,
                        });
                    },
                );
                true
            },
        );
    }
}
