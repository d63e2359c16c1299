//! Writes the HUD, sounds and effects.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use serde_json::Value as Json;
use whipcord_client_sync::scripts::ThirdPerson;
use whipcord_client_sync::{Event, Scene};
use whipcord_entities::Id;
use whipcord_entities::presentation::{self as shown, Anchor, Content, CueKind};
use whipcord_motion::EventKind;

use super::Writer;
use crate::{
    Array, Controls, Effect, Item, NO_COLOR, Prompt, ScreenAnchor, Sound, Widget, WidgetKind,
};

/// The items' JSON, which is written again only when one changes.
#[derive(Default)]
pub(crate) struct ItemTexts {
    /// Each has the frame in which it was last in view.
    by_id: BTreeMap<Id, (ItemText, u64)>,
    frame: u64,
}

struct ItemText {
    item: Arc<shown::Item>,
    json: String,
    revision: u64,
}

fn cues(events: &[Event]) -> impl Iterator<Item = &CueKind> {
    events.iter().filter_map(|event| match event {
        Event::Cue(cue) => Some(&cue.kind),
        _ => None,
    })
}

fn anchor(anchor: Anchor) -> ScreenAnchor {
    match anchor {
        Anchor::TopLeft => ScreenAnchor::TopLeft,
        Anchor::Top => ScreenAnchor::Top,
        Anchor::TopRight => ScreenAnchor::TopRight,
        Anchor::Left => ScreenAnchor::Left,
        Anchor::Center => ScreenAnchor::Center,
        Anchor::Right => ScreenAnchor::Right,
        Anchor::BottomLeft => ScreenAnchor::BottomLeft,
        Anchor::Bottom => ScreenAnchor::Bottom,
        Anchor::BottomRight => ScreenAnchor::BottomRight,
    }
}

impl Writer<'_> {
    pub(super) fn controls(&self, scene: &Scene, camera: Option<ThirdPerson>) -> Controls {
        let asked = scene.controls();
        Controls {
            is_disabled: asked.disabled,
            shows_cursor: asked.cursor,
            is_first_person: asked.first_person,
            is_aiming: asked.aiming,
            camera_distance: camera.map_or(-1.0, |camera| self.axes.length(camera.distance)),
            camera_height: camera.map_or(0.0, |camera| self.axes.length(camera.height)),
        }
    }

    pub(super) fn widgets(&self, scene: &Scene) -> Array<Widget> {
        self.collect(
            scene
                .widgets()
                .filter_map(|(id, widget)| self.widget(id, widget, scene.server_time())),
        )
    }

    fn widget(&self, id: Id, widget: &shown::Widget, now: f64) -> Option<Widget> {
        let of = |kind, text| Widget {
            id,
            kind,
            anchor: anchor(widget.anchor),
            name: self.text(&widget.name),
            text,
            color: NO_COLOR,
            ..Widget::default()
        };
        Some(match &widget.content {
            Content::Text(text) => of(WidgetKind::Text, self.text(text)),
            Content::Bar(bar) => Widget {
                value: bar.value,
                max: bar.max,
                color: bar.color.unwrap_or(NO_COLOR),
                ..of(WidgetKind::Bar, self.optional_text(&bar.label))
            },
            Content::Countdown(clock) => Widget {
                value: (clock.ends - now).max(0.0),
                ..of(WidgetKind::Countdown, self.optional_text(&clock.label))
            },
            Content::Table(table) => {
                // Rows may differ in length, and short ones get empty cells.
                let columns = table
                    .rows
                    .iter()
                    .map(Vec::len)
                    .fold(table.columns.len(), usize::max);
                let cell = |index: usize| match table.rows[index / columns].get(index % columns) {
                    Some(Json::String(text)) => self.text(text),
                    Some(number) => self.text(
                        &bumpalo::format!(in self.arena, "{}", number.as_f64().unwrap_or_default()),
                    ),
                    None => self.text(""),
                };
                Widget {
                    columns: columns as u32,
                    headings: self.array(&table.columns, |heading| self.text(heading)),
                    cells: self.array(0..table.rows.len() * columns, cell),
                    ..of(WidgetKind::Table, self.text(""))
                }
            }
            Content::Menu(menu) => Widget {
                columns: 1,
                cells: self.array(&menu.items, |item| self.text(item)),
                ..of(WidgetKind::Menu, self.optional_text(&menu.title))
            },
            _ => return None,
        })
    }

    pub(super) fn prompts(&self, scene: &Scene) -> Array<Prompt> {
        self.collect(scene.items().filter_map(|view| match &*view.item {
            shown::Item::Prompt(prompt) if scene.prompts().contains(&view.id) => Some(Prompt {
                id: view.id,
                key: self.text(&prompt.key),
                text: self.text(&prompt.text),
                position: self.axes.point(view.position?),
            }),
            _ => None,
        }))
    }

    fn sound(&self, scene: &Scene, id: Id, sound: &shown::Sound, position: Option<DVec3>) -> Sound {
        let file = scene
            .media()
            .sound(&sound.name)
            .map(|file| self.file(&file.resource, &file.path));
        Sound {
            id,
            name: self.text(&sound.name),
            file: file.unwrap_or_default(),
            position: position
                .map(|position| self.axes.point(position))
                .unwrap_or_default(),
            has_position: position.is_some(),
            volume: sound.volume as f32,
            pitch: sound.pitch as f32,
            range: self.axes.length(sound.range),
        }
    }

    /// Sounds come from motion, from animations' events and from scripts.
    pub(super) fn sounds(&self, scene: &Scene, events: &[Event]) -> Array<Sound> {
        let plain = |id, name: &str, volume, position| {
            self.sound(scene, id, &shown::Sound::new(name, volume), Some(position))
        };
        let noises = scene
            .noises()
            .iter()
            .map(|noise| plain(noise.character, noise.name, noise.volume, noise.position));
        let keyed = scene
            .effects()
            .iter()
            .filter(|effect| effect.kind == EventKind::Sound);
        let keyed = keyed.map(|effect| plain(effect.player, &effect.name, 1.0, effect.position));
        let played = cues(events).filter_map(|cue| match cue {
            CueKind::Sound(sound, spot) => {
                let id = spot.and_then(|spot| spot.entity).unwrap_or(0);
                Some(self.sound(scene, id, sound, spot.map(|spot| spot.position.into())))
            }
            _ => None,
        });
        self.collect(noises.chain(keyed).chain(played))
    }

    pub(super) fn loops(&self, scene: &Scene) -> Array<Sound> {
        self.collect(scene.items().filter_map(|view| match &*view.item {
            shown::Item::Loop(sound) => Some(self.sound(scene, view.id, sound, view.position)),
            _ => None,
        }))
    }

    pub(super) fn effects(&self, scene: &Scene, events: &[Event]) -> Array<Effect> {
        let keyed = scene
            .effects()
            .iter()
            .filter(|effect| effect.kind == EventKind::Effect);
        let keyed = keyed.map(|effect| Effect {
            id: effect.player,
            name: self.text(&effect.name),
            position: self.axes.point(effect.position),
            scale: effect.scale as f32,
            style: self.text(""),
        });
        let bursts = cues(events).filter_map(|cue| match cue {
            CueKind::Burst(particles, spot) => Some(Effect {
                id: spot.entity.unwrap_or(0),
                name: self.text(&particles.name),
                position: self.axes.point(spot.position.into()),
                scale: 1.0,
                style: self.json(&particles.style),
            }),
            _ => None,
        });
        self.collect(keyed.chain(bursts))
    }

    pub(super) fn items(&self, scene: &Scene, texts: &mut ItemTexts) -> Array<Item> {
        use shown::Item::{Loop, Prompt, Sky, Widget, WorldState};
        texts.frame += 1;
        let frame = texts.frame;
        let others = scene.items().filter(|view| {
            !matches!(
                *view.item,
                Loop(_) | Prompt(_) | Sky(_) | Widget(_) | WorldState
            )
        });
        let items = self.collect(others.map(|view| {
            let fresh = || ItemText {
                item: view.item.clone(),
                json: serde_json::to_string(&view.item).unwrap_or_default(),
                revision: frame,
            };
            let (text, seen) = texts
                .by_id
                .entry(view.id)
                .or_insert_with(|| (fresh(), frame));
            if !Arc::ptr_eq(&text.item, &view.item) {
                *text = fresh();
            }
            *seen = frame;
            Item {
                id: view.id,
                revision: text.revision,
                json: self.text(&text.json),
                position: view
                    .position
                    .map(|position| self.axes.point(position))
                    .unwrap_or_default(),
                has_position: view.position.is_some(),
            }
        }));
        texts.by_id.retain(|_, (_, seen)| *seen == frame);
        items
    }
}
