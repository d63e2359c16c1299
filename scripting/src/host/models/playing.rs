//! Finds what a name stands for on an entity that has a model.

use std::sync::Arc;

use glam::{DVec2, Vec3};
use whipcord_entities::Id;
use whipcord_motion::rig::Tracks;
use whipcord_motion::{Asset, Definition, DefinitionId};
use whipcord_protocol::v2::embedded::asset_id;
use whipcord_retarget::playable_name;
use whipcord_retarget::rigged::{ClipOptions, Usage, keyed_tracks};

use super::bases::find;
use super::fitting::{BUILT_IN_LEGS, Fitted};
use crate::host::Host;
use crate::world::Source;

/// Something to play.
pub(crate) struct Resolved {
    pub(crate) definition: DefinitionId,
    /// Whether it is a file's clip, and not a script's animation.
    pub(crate) is_clip: bool,
    /// Its travel, if that is known already.
    pub(crate) path: Option<Vec<Vec3>>,
}

impl Host {
    /// What a name stands for on an entity: a defined animation, a clip of its base, or on a humanoid any
    /// streamed clip. With `is_clip`, only a clip counts. An error says why a clip can't be read.
    pub(crate) fn resolve(
        &self,
        id: Id,
        name: &str,
        is_clip: bool,
    ) -> Result<Option<Resolved>, String> {
        let defined = |definition| Resolved {
            definition,
            is_clip: false,
            path: Some(Vec::new()),
        };
        if self.mode.side == whipcord_scripting_boundary::Side::Client {
            return Ok(self.resolve_shared(id, name));
        }
        let (fitted, world) = (self.fitted_of(id), self.world.borrow());
        let (source, streamed) = (
            world.definitions.source(name).filter(|_| !is_clip).cloned(),
            world
                .definitions
                .clip(name)
                .filter(|_| world.is_humanoid(id)),
        );
        drop(world);
        Ok(match (source, fitted) {
            (Some(Source::Animation(definition)), _) => self.for_rig(id, definition)?.map(defined),
            (Some(Source::Blend(members)), Some(_)) => {
                self.blend_for_rig(id, name, &members)?.map(defined)
            }
            (Some(Source::Blend(_)), None) => self
                .world
                .borrow_mut()
                .definitions
                .resolve(name)
                .map(defined),
            (None, Some(ref fitted)) if let Some(clip) = find(&fitted.clips, name) => {
                let (reading, scale) = (
                    self.fitted_clip(fitted, clip, false)?,
                    fitted.model.model.scale as f32,
                );
                Some(Resolved {
                    definition: reading.id,
                    is_clip: true,
                    path: Some(
                        reading
                            .path
                            .iter()
                            .map(|point| *point * Vec3::new(scale, scale, 1.0))
                            .collect(),
                    ),
                })
            }
            (None, _) => streamed.map(|definition| Resolved {
                definition,
                is_clip: true,
                path: None,
            }),
        })
    }

    /// The travel of a streamed clip that has been retargeted, for a humanoid. Its turn is in its keys.
    pub(crate) fn retargeted_path(&self, id: Id, name: &str) -> Vec<Vec3> {
        let find = || {
            let is_named = |clip: &&String| playable_name(clip) == playable_name(name);
            let (source, rig) = self.find_model(Usage::Character, |rig| {
                rig.no_humanoid.is_none() && rig.clips.iter().any(|clip| is_named(&clip))
            })?;
            let clip = rig.clips.iter().find(is_named)?;
            let reading = self
                .read_clip(
                    &source,
                    [clip, clip],
                    &source,
                    ClipOptions {
                        tolerance: rig.rig().height / 100.0,
                        starts_at_first_key: true,
                    },
                )
                .ok()?;
            let world = self.world.borrow();
            let theirs = whipcord_motion::rig::Rig::new(rig.rig().clone(), world.poser.skeleton())
                .leg_length()?;
            let scale = world
                .record(id)?
                .entity
                .appearance()
                .model()
                .map_or(1.0, |model| model.scale);
            let ratio = (world
                .rig_of(id)
                .map_or(Some(BUILT_IN_LEGS), |rig| rig.leg_length())?
                * scale
                / theirs) as f32;
            Some(
                reading
                    .path
                    .iter()
                    .map(|point| *point * Vec3::new(ratio, ratio, 0.0))
                    .collect(),
            )
        };
        find().unwrap_or_default()
    }

    /// A script's animation for an entity, with tracks if it names nodes of that entity's model. It is
    /// `None` if the entity has none of the joints that it names.
    pub(crate) fn for_rig(
        &self,
        id: Id,
        definition: DefinitionId,
    ) -> Result<Option<DefinitionId>, String> {
        let Some(fitted) = self.fitted_of(id) else {
            return Ok(Some(definition));
        };
        let world = self.world.borrow();
        let (stored, is_humanoid) = (
            world.definitions.get(definition).clone(),
            world.is_humanoid(id),
        );
        let (animation, rig) = (
            &stored.members[0].0,
            world.rig_of(id).ok_or("the model has gone")?.clone(),
        );
        let ours = Vec::from_iter(
            animation
                .joints()
                .into_iter()
                .filter(|name| is_humanoid && world.poser.skeleton().find(name).is_some()),
        );
        drop(world);
        if !animation
            .joints()
            .iter()
            .any(|name| !ours.contains(name) && rig.find(name).is_some())
        {
            return Ok((is_humanoid || animation.joints().is_empty()).then_some(definition));
        }
        self.combined(&fitted, vec![(definition, [0; 2])], || {
            let tracks = keyed_tracks(
                animation,
                &rig,
                |name| ours.contains(&name),
                fitted.tolerance,
            )
            .map_err(|error| format!("the animation {error}"))?;
            Ok(Asset::Clips(
                Definition::clone(&stored),
                vec![Arc::new(tracks)],
            ))
        })
        .map(Some)
    }

    fn blend_for_rig(
        &self,
        id: Id,
        name: &str,
        members: &[(String, DVec2)],
    ) -> Result<Option<DefinitionId>, String> {
        let mut parts = Vec::new();
        for (member, at) in members {
            let is_blend = matches!(
                self.world.borrow().definitions.source(member),
                Some(Source::Blend(_))
            );
            let Some(part) = (if is_blend {
                None
            } else {
                self.resolve(id, member, false)?
            }) else {
                return Ok(None);
            };
            parts.push((part.definition, at.to_array().map(f64::to_bits)));
        }
        let Some(fitted) = self.fitted_of(id) else {
            return Ok(None);
        };
        let make = || {
            let (definitions, still) = (
                &self.world.borrow().definitions,
                Arc::new(Tracks {
                    times: vec![0.0],
                    ..Tracks::default()
                }),
            );
            let members = parts
                .iter()
                .zip(members)
                .map(|((part, _), (_, at))| (definitions.get(*part).members[0].0.clone(), *at));
            let tracks = parts.iter().map(|(part, _)| {
                definitions.library[part]
                    .tracks()
                    .next()
                    .unwrap_or(&still)
                    .clone()
            });
            Ok(Asset::Clips(
                Definition {
                    name: name.into(),
                    members: members.collect(),
                },
                tracks.collect(),
            ))
        };
        self.combined(&fitted, parts.clone(), make).map(Some)
    }

    /// The asset that is made of some definitions for a rig. The most recent ones are kept.
    fn combined(
        &self,
        fitted: &Fitted,
        parts: Vec<(DefinitionId, [u64; 2])>,
        make: impl FnOnce() -> Result<Asset, String>,
    ) -> Result<DefinitionId, String> {
        const MOST_KEPT: usize = 256;
        let (key, kept) = (
            (fitted.model.model.rig, parts),
            &self.models.sharing.combined,
        );
        if let Some((_, id)) = kept.borrow().iter().find(|(known, _)| *known == key) {
            return Ok(*id);
        }
        let asset = make()?;
        let (id, bytes) = asset_id(&asset);
        if bytes > super::rigs::MOST_CLIP_BYTES {
            return Err(format!(
                "the animation takes {bytes} bytes for this model, which is too many"
            ));
        }
        let mut kept = kept.borrow_mut();
        if kept.len() == MOST_KEPT
            && let Some((_, oldest)) = kept.pop_front()
            && kept.iter().all(|(_, id)| *id != oldest)
        {
            self.world.borrow_mut().definitions.unpin(oldest);
        }
        kept.push_back((key, id));
        Ok(self.keep(id, &asset))
    }

    /// The names that an entity's base has clips for.
    pub(crate) fn own_clip_names(&self, id: Id) -> Vec<String> {
        self.fitted_of(id)
            .iter()
            .flat_map(|fitted| &fitted.clips)
            .map(|clip| clip.name.clone())
            .collect()
    }

    /// If a streamed model has a clip of this name: its file's name, and why it is not a humanoid if it is not.
    pub(crate) fn model_with_clip(&self, name: &str) -> Option<(String, Option<String>)> {
        let found = self.find_model(Usage::Character, |rig| {
            rig.clips
                .iter()
                .any(|clip| playable_name(clip) == playable_name(name))
        });
        found.map(|(source, rig)| (source.path().to_owned(), rig.no_humanoid.clone()))
    }

    /// Whether a streamed model has a node of this name.
    pub(crate) fn is_node_name(&self, name: &str) -> bool {
        use whipcord_motion::rig::joint_key;
        self.find_model(Usage::Prop, |rig| {
            rig.rig()
                .nodes
                .iter()
                .any(|node| joint_key(&node.name) == joint_key(name))
        })
        .is_some()
    }
}
