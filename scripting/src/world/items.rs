//! The entities that are widgets, lights, markers and the like, and the cues that go with them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::presentation::{Cue, CueKind, Item, Sky};
use whipcord_entities::{Entity, Id, LOCAL_IDS, PartName, Place, WORLD_ID};
use whipcord_scripting_boundary::{Audience, Change, Side};
use whipcord_scripting_values::{Result, ScriptError};

use super::World;
use super::entities::EntityRecord;
use crate::handle::HandleMap;
use crate::run_id::RunId;

/// How many cues one resource may give in a tick.
const MAX_CUES_A_TICK: usize = 256;

/// The name by which a script finds an item again, in place of a handle.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ItemKey {
    /// A resource's widget, for everyone or for one player.
    Widget(RunId, String, Option<Id>),
    Command(String),
    Controls(RunId),
    Sky,
}

/// Which of its resource's limits an item counts against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Quota {
    /// For everyone, or for one player.
    Widgets(Option<Id>),
    Commands,
    WebViews,
    /// The sky and the controls, of which there is one each.
    Settings,
    Others,
}

impl Quota {
    fn of(item: &Item, key: Option<&ItemKey>) -> Self {
        match (item, key) {
            (_, Some(&ItemKey::Widget(_, _, player))) => Self::Widgets(player),
            (Item::Command(_), _) => Self::Commands,
            (Item::WebView(_), _) => Self::WebViews,
            (Item::Sky(_) | Item::Controls(_), _) => Self::Settings,
            _ => Self::Others,
        }
    }

    fn limit(self) -> (usize, &'static str) {
        match self {
            Self::Widgets(None) => (32, "widgets for everyone"),
            Self::Widgets(Some(_)) => (32, "widgets for one player"),
            Self::Commands => (256, "commands"),
            Self::WebViews => (8, "web views"),
            Self::Settings => (2, "settings"),
            Self::Others => (4096, "lights, markers, loops, effects and interactions"),
        }
    }
}

#[derive(Debug)]
pub(crate) struct ItemRecord {
    pub(crate) record: EntityRecord,
    key: Option<ItemKey>,
    /// What a player needs to use a command.
    pub(crate) permission: Option<String>,
    /// Whether it was made for certain players, and so goes with the last of them.
    pub(crate) is_private: bool,
}

impl ItemRecord {
    pub(crate) fn item(&self) -> &Item {
        self.record
            .entity
            .item
            .as_ref()
            .expect("it is made with one")
    }
}

#[derive(Debug)]
pub(crate) struct Items {
    pub(crate) table: HandleMap<ItemRecord>,
    pub(super) keyed: BTreeMap<ItemKey, Id>,
    counts: BTreeMap<(RunId, Quota), usize>,
    /// For each resource that has given a cue: the time of its last, and how many it gave then.
    cues: BTreeMap<RunId, (f64, usize)>,
    /// Whether clients have been told of the entity that holds `World.state`.
    pub(super) has_world_state: bool,
    /// On a client, the server's time of day.
    pub(crate) shared_sky: Sky,
}

fn entity_of(item: Item, place: Place) -> Entity {
    let mut entity = Entity::default();
    (entity.item, entity.place) = (Some(Arc::new(item)), place);
    entity
}

impl Default for Items {
    fn default() -> Self {
        let mut table = HandleMap::new("World");
        let record = EntityRecord::new(entity_of(Item::WorldState, Place::Nowhere), None);
        table.insert(
            WORLD_ID,
            ItemRecord {
                record,
                key: None,
                permission: None,
                is_private: false,
            },
        );
        Self {
            table,
            keyed: BTreeMap::new(),
            counts: BTreeMap::new(),
            cues: BTreeMap::new(),
            has_world_state: false,
            shared_sky: Sky::MORNING,
        }
    }
}

impl Items {
    /// The commands, by name.
    pub(crate) fn commands(&self) -> impl Iterator<Item = (Id, &ItemRecord)> {
        let keys = ItemKey::Command(String::new())..ItemKey::Controls(0);
        self.keyed
            .range(keys)
            .map(|(_, &id)| (id, self.table.last(id)))
    }
}

/// The class of an item's handle.
fn class_of(item: &Item) -> &'static str {
    match item {
        Item::Light(_) => "Light",
        Item::Marker(_) => "Marker",
        Item::Emitter(_) => "Emitter",
        Item::Prompt(_) => "Interaction",
        _ => "Item",
    }
}

impl World {
    /// Adds an item that everyone may see, unless its resource has too many.
    pub(crate) fn add_item(
        &mut self,
        owner: RunId,
        item: Item,
        place: Place,
        key: Option<ItemKey>,
    ) -> Result<Id> {
        let quota = Quota::of(&item, key.as_ref());
        let (count, (most, what)) = (
            self.items.counts.entry((owner, quota)).or_default(),
            quota.limit(),
        );
        if *count >= most {
            return Err(ScriptError::range_error(format!(
                "a resource can have at most {most} {what}"
            )));
        }
        *count += 1;
        let (id, class) = (self.next_id(), class_of(&item));
        self.items.keyed.extend(key.clone().map(|key| (key, id)));
        let record = EntityRecord::new(entity_of(item, place), Some(owner));
        self.items.table.insert_as(
            class,
            id,
            ItemRecord {
                record,
                key,
                permission: None,
                is_private: matches!(quota, Quota::Widgets(Some(_))),
            },
        );
        self.note_made(id);
        if let Quota::Widgets(Some(player)) = quota {
            self.change_audience(id, owner, |audience| audience.only = Some([player].into()));
        }
        self.count_prop(id);
        Ok(id)
    }

    /// Changes the item that has this key, or else adds it.
    pub(crate) fn set_item(&mut self, owner: RunId, key: ItemKey, item: Item) -> Result<Id> {
        match self.keyed_item(&key) {
            Some((id, found)) if found.record.owner == Some(owner) => {
                self.change_item(id, |old| *old = item);
                return Ok(id);
            }
            Some((id, _)) => _ = self.destroy_item(id),
            None => {}
        }
        self.add_item(owner, item, Place::Nowhere, Some(key))
    }

    pub(crate) fn keyed_item(&self, key: &ItemKey) -> Option<(Id, &ItemRecord)> {
        let id = *self.items.keyed.get(key)?;
        Some((id, self.items.table.get(id)?))
    }

    /// Returns whether the item is still there. It is sent again only if it has changed.
    pub(crate) fn change_item(&mut self, id: Id, change: impl FnOnce(&mut Item)) -> bool {
        let Some(old) = self.items.table.get(id).map(ItemRecord::item) else {
            return false;
        };
        let mut new = old.clone();
        change(&mut new);
        if new != *old
            && let Some(record) = self.change(id, PartName::Item)
        {
            record.entity.item = Some(Arc::new(new));
        }
        true
    }

    /// Puts an item somewhere else, and returns whether both it and what it is put on are there.
    pub(crate) fn move_item(&mut self, id: Id, place: Place) -> bool {
        if self.items.table.get(id).is_none()
            || place
                .holder()
                .is_some_and(|holder| self.record(holder).is_none())
        {
            return false;
        }
        self.holder_mut(id)
            .map(|holder| holder.attached.remove(&id));
        self.change(id, PartName::Place)
            .expect("it is there")
            .entity
            .place = place;
        self.holder_mut(id).map(|holder| holder.attached.insert(id));
        true
    }

    pub(super) fn destroy_item(&mut self, id: Id) -> bool {
        let Some(found) = self.items.table.get(id) else {
            return false;
        };
        let counted = found
            .record
            .owner
            .map(|owner| (owner, Quota::of(found.item(), found.key.as_ref())));
        let Some(counted) = counted else { return false };
        found.key.as_ref().map(|key| self.items.keyed.remove(key));
        match self.items.counts.get_mut(&counted) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = self.items.counts.remove(&counted),
        }
        self.note_removed(id);
        self.items.table.remove(id).is_some()
    }

    /// Where an item is in the world, with its dimension, even if it has gone.
    pub(crate) fn item_location(&self, id: Id) -> Option<(u32, DVec3)> {
        let place = self.last_record(id)?.entity.place.scripted()?;
        match place.attachment {
            Some(attachment) => self
                .shown_location(attachment.holder)
                .map(|(dimension, at)| (dimension, at + place.position)),
            None => Some((place.dimension, place.position)),
        }
    }

    /// Where a character's feet are, or where a prop is shown. A prop on a character is by its feet.
    pub(crate) fn shown_location(&self, id: Id) -> Option<(u32, DVec3)> {
        let (dimension, root) = self.location_of(id)?;
        let find = |id| {
            self.props
                .find_last(id)
                .map(|prop| (prop.place(), prop.place().shown(self.now)))
        };
        let free = whipcord_entities::outermost_place(id, find)
            .filter(|(place, _)| place.attachment.is_none());
        Some((dimension, free.map_or(root, |(_, shown)| shown.position)))
    }

    /// The time of day as this side's scripts have it.
    pub(crate) fn sky(&self) -> Sky {
        match self
            .keyed_item(&ItemKey::Sky)
            .map(|(_, found)| found.item())
        {
            Some(&Item::Sky(sky)) => sky,
            _ => self.items.shared_sky,
        }
    }

    /// Gives a cue to those of the audience who are within a distance of a place. It returns `false`
    /// if the resource has given too many in this tick.
    pub(crate) fn cue(
        &mut self,
        owner: RunId,
        kind: CueKind,
        audience: &Audience,
        near: Option<((u32, DVec3), f64)>,
    ) -> bool {
        let (time, count) = self.items.cues.entry(owner).or_default();
        *count = if std::mem::replace(time, self.now) == self.now {
            *count + 1
        } else {
            1
        };
        let has_room = *count <= MAX_CUES_A_TICK;
        if has_room {
            self.push_cue(owner, kind, audience, near);
        }
        has_room
    }

    fn push_cue(
        &mut self,
        owner: RunId,
        kind: CueKind,
        audience: &Audience,
        near: Option<((u32, DVec3), f64)>,
    ) {
        if self.side() == Side::Client {
            return self.changes.push(Change::Cue(
                Vec::new(),
                Cue {
                    owner: LOCAL_IDS + owner,
                    kind,
                },
            ));
        }
        let is_reached = |id: &Id| {
            self.player(*id).is_some_and(|player| {
                near.is_none_or(|((dimension, position), distance)| {
                    player.placement().dimension == dimension
                        && player.position().distance(position) <= distance
                })
            })
        };
        let candidates: &BTreeSet<Id> = audience.only.as_ref().unwrap_or(&self.player_ids);
        let players = Vec::from_iter(candidates.iter().copied().filter(is_reached));
        if !players.is_empty() {
            self.changes.push(Change::Cue(players, Cue { owner, kind }));
        }
    }

    /// Ends the sounds, bursts and banners of a resource that has stopped.
    pub(super) fn cancel_cues_of(&mut self, run: RunId) {
        if self.items.cues.remove(&run).is_some() {
            self.push_cue(run, CueKind::Cancel, &Audience::default(), None);
        }
    }
}
