//! Writes a frame into an arena. Nothing in it points elsewhere, and a steady frame allocates nothing new.

mod entities;
mod events;
mod presentation;

use std::collections::BTreeMap;

use bumpalo::Bump;
use bumpalo::collections::CollectIn;
use glam::DVec3;
use whipcord_client_sync::protocol::ResourceListing;
use whipcord_client_sync::scripts::ThirdPerson;
use whipcord_client_sync::{Event, Scene};

use self::entities::Rigs;
pub(crate) use self::presentation::ItemTexts;
use crate::axes::Axes;
use crate::{Array, Controls, FileEntry, FilePath, Frame, Limb, StateValue, Utf8, Vec3};

#[derive(Clone, Copy)]
pub(crate) struct Writer<'a> {
    arena: &'a Bump,
    axes: Axes,
}

fn array_of<T>(items: &[T]) -> Array<T> {
    Array {
        items: items.as_ptr(),
        count: items.len(),
    }
}

impl<'a> Writer<'a> {
    pub(crate) fn new(arena: &'a Bump, axes: Axes) -> Self {
        Self { arena, axes }
    }

    /// The frame of a client that is not in.
    pub(crate) fn nothing(&self) -> Frame {
        Frame {
            hour: -1.0,
            controls: Controls {
                camera_distance: -1.0,
                ..Controls::default()
            },
            ..Frame::default()
        }
    }

    pub(crate) fn scene(
        &self,
        scene: &Scene,
        events: &[Event],
        camera: Option<ThirdPerson>,
        item_texts: &mut ItemTexts,
    ) -> Frame {
        let mut rigs = Rigs::new_in(self.arena);
        Frame {
            has_floor: scene.has_floor(),
            server_time: scene.server_time(),
            hour: scene.hour().unwrap_or(-1.0),
            own_id: scene.own_id(),
            wind: self.axes.vector(scene.wind()),
            controls: self.controls(scene, camera),
            skeleton: self.skeleton(scene.skeleton()),
            limbs: self.array(scene.skeleton().limbs(), |limb| Limb {
                start: limb.from as u32,
                end: limb.to as u32,
                radius: self.axes.length(limb.radius),
            }),
            characters: self.array(scene.characters(), |view| {
                self.character(view, scene.server_time(), &mut rigs)
            }),
            props: self.collect(
                scene
                    .props()
                    .map(|view| self.prop(view, scene.prop_model(view.id), &mut rigs)),
            ),
            ropes: self.collect(scene.ropes().map(|view| self.rope(view))),
            cloths: self.array(scene.cloths(), |view| self.cloth(view)),
            widgets: self.widgets(scene),
            prompts: self.prompts(scene),
            sounds: self.sounds(scene, events),
            loops: self.loops(scene),
            effects: self.effects(scene, events),
            items: self.items(scene, item_texts),
            world_state: self.state(scene.world_state()),
            ..Frame::default()
        }
    }

    pub(crate) fn files(&self, resources: &[ResourceListing]) -> Array<FileEntry> {
        self.collect(resources.iter().flat_map(|resource| {
            resource.files.iter().map(|file| FileEntry {
                file: self.file(&resource.name, &file.path),
                size: file.size,
                hash: u64::from_le_bytes(std::array::from_fn(|index| file.hash[index])),
            })
        }))
    }

    pub(crate) fn file(&self, resource: &str, path: &str) -> FilePath {
        FilePath {
            resource: self.text(resource),
            path: self.text(path),
        }
    }

    fn text(&self, text: &str) -> Utf8 {
        if text.is_empty() {
            return Utf8::default();
        }
        let bytes = self.arena.alloc_slice_fill_copy(text.len() + 1, 0);
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Utf8 {
            bytes: bytes.as_ptr().cast(),
            length: text.len(),
        }
    }

    fn optional_text(&self, text: &Option<String>) -> Utf8 {
        self.text(text.as_deref().unwrap_or_default())
    }

    fn json(&self, value: &impl serde::Serialize) -> Utf8 {
        self.text(&serde_json::to_string(value).unwrap_or_default())
    }

    fn array<I: IntoIterator<IntoIter: ExactSizeIterator>, T>(
        &self,
        items: I,
        convert: impl FnMut(I::Item) -> T,
    ) -> Array<T> {
        array_of(
            self.arena
                .alloc_slice_fill_iter(items.into_iter().map(convert)),
        )
    }

    /// For items whose number isn't known beforehand.
    fn collect<T>(&self, items: impl Iterator<Item = T>) -> Array<T> {
        array_of(
            items
                .collect_in::<bumpalo::collections::Vec<T>>(self.arena)
                .into_bump_slice(),
        )
    }

    fn points(&self, points: &[DVec3]) -> Array<Vec3> {
        // A copy can stay in registers.
        let axes = self.axes;
        self.array(points, move |point| axes.point(*point))
    }

    fn state(&self, state: &BTreeMap<String, String>) -> Array<StateValue> {
        self.array(state, |(key, json)| StateValue {
            key: self.text(key),
            json: self.text(json),
        })
    }
}
