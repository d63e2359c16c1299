//! The widgets, lights, markers and other items that a scene shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::presentation::{Controls, Item, Sky, Widget};
use whipcord_entities::{Entity, Id, WORLD_ID};

use super::Scene;

/// An item, placed for the current frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ItemView {
    /// It stays the same while the item is changed in place.
    pub id: Id,
    /// A change replaces the pointer.
    pub item: Arc<Item>,
    /// Where it is in the world, unless it is a widget or the like.
    pub position: Option<DVec3>,
    entity: Arc<Entity>,
}

impl ItemView {
    pub(super) fn new(id: Id, entity: &Arc<Entity>) -> Option<Self> {
        let position = entity.place.scripted().map(|place| place.position);
        Some(Self {
            id,
            item: entity.item.clone()?,
            position,
            entity: entity.clone(),
        })
    }
}

impl Scene {
    /// The items in view, by rising id.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = &ItemView> {
        self.items.values()
    }

    /// The HUD's widgets, oldest first, each with its id.
    pub fn widgets(&self) -> impl Iterator<Item = (Id, &Widget)> {
        self.items().filter_map(|view| match &*view.item {
            Item::Widget(widget) => Some((view.id, widget)),
            _ => None,
        })
    }

    /// The ids of the prompts to show: for each key, the nearest that is in reach.
    pub fn prompts(&self) -> &[Id] {
        &self.inputs.prompts
    }

    /// The hour of the day, from 0 up to 24, if a script has set it. A client script's comes first.
    pub fn hour(&self) -> Option<f64> {
        let sky = self.items().rev().find_map(|view| match *view.item {
            Item::Sky(sky) => Some(sky),
            _ => None,
        });
        sky.as_ref()
            .map(|sky| Sky::hour_at(sky, self.server_time()))
    }

    /// What all the client scripts together ask of the input and the camera.
    pub fn controls(&self) -> Controls {
        let mut all = Controls::default();
        for view in self.items() {
            if let Item::Controls(own) = &*view.item {
                all.disabled |= own.disabled;
                all.cursor |= own.cursor;
                all.first_person |= own.first_person;
                all.aiming |= own.aiming;
                all.path = own
                    .path
                    .clone()
                    .filter(|path| path.is_playing(self.server_time()))
                    .or(all.path);
            }
        }
        all
    }

    /// `World.state`, each value as JSON text.
    pub fn world_state(&self) -> &BTreeMap<String, String> {
        static EMPTY: BTreeMap<String, String> = BTreeMap::new();
        self.items
            .get(&WORLD_ID)
            .map_or(&EMPTY, |view| &view.entity.state)
    }

    /// Moves the items that are on characters and props along with them.
    pub(super) fn place_items(&mut self) {
        for view in self.items.values_mut() {
            if let Some((place, holder)) =
                view.entity.place.scripted().zip(view.entity.place.holder())
            {
                let feet = super::PlayerView::find(&self.players, holder)
                    .map(|character| character.stance.position);
                let base = feet.or(self.props.get(&holder).map(|prop| prop.position));
                view.position = base.map(|base| base + place.position);
            }
        }
    }
}
