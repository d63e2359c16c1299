//! Finding the items in view, and using the menus and prompts among them.

use glam::DVec3;
use whipcord_entities::presentation::{Content, Item, Menu, Prompt};
use whipcord_entities::{Id, LOCAL_IDS};
use whipcord_protocol::ToServer;

use crate::{Replica, Session};

impl Replica {
    /// The items in view, by rising id. Those of the client's own scripts come last.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = (Id, &Item)> {
        self.item_ids
            .iter()
            .filter_map(|&id| Some((id, self.entity(id)?.item.as_deref()?)))
    }

    /// The menu that a widget shows.
    pub fn menu(&self, id: Id) -> Option<&Menu> {
        match self.entity(id)?.item.as_deref()? {
            Item::Widget(widget) if let Content::Menu(menu) = &widget.content => Some(menu),
            _ => None,
        }
    }

    /// Where an item is at a server time. One on a prop is where the prop is meant to be, and one on
    /// a character is by its feet.
    pub fn item_position(&self, id: Id, now: f64) -> Option<DVec3> {
        let find = |id| self.entity(id)?.place.scripted();
        let mut place = find(id)?;
        let Some(holder) = place.attachment.map(|attachment| attachment.holder) else {
            return Some(place.position);
        };
        let (offset, mut root) = (place.position, holder);
        if let Some((outermost, shown)) = whipcord_entities::outermost_place(holder, |id| {
            Some((
                find(id)?,
                self.bodies.shown(id).unwrap_or(find(id)?.shown(now)),
            ))
        }) {
            place = outermost;
            match place.attachment {
                Some(attachment) => root = attachment.holder,
                None => return Some(shown.position + offset),
            }
        }
        Some(self.shown_movement(root, now)?.position + offset)
    }

    /// Visits the prompts that a player with their feet there is near enough to use, with the distance of each.
    pub(crate) fn prompts_near(
        &self,
        feet: DVec3,
        now: f64,
    ) -> impl Iterator<Item = (Id, &Prompt, f64)> {
        self.items().filter_map(move |(id, item)| {
            let Item::Prompt(prompt) = item else {
                return None;
            };
            let distance = Prompt::distance(feet, self.item_position(id, now)?);
            (distance <= prompt.radius).then_some((id, prompt, distance))
        })
    }
}

impl Session {
    /// Tells the server that the player has chosen an item of a menu, counted from 0. It returns
    /// `false` unless the server shows such an item. A client script's menu is for that script.
    pub fn choose(&mut self, menu: Id, index: u32) -> bool {
        let shown = self.replica().and_then(|replica| replica.menu(menu));
        shown.is_some_and(|shown| menu < LOCAL_IDS && (index as usize) < shown.items.len())
            && self.send_message(ToServer::Choose(menu, index)).is_ok()
    }

    /// Uses the nearest prompt in reach that has this key, and returns whether there was one.
    pub fn interact(&mut self, now: f64, key: &str) -> bool {
        let (feet, time) = (self.movement(now).position, self.clock().server_time(now));
        let near = self
            .replica()
            .into_iter()
            .flat_map(|replica| replica.prompts_near(feet, time));
        let nearest = near
            .filter(|(_, prompt, _)| prompt.key == key)
            .min_by(|a, b| a.2.total_cmp(&b.2));
        let id = nearest.map(|(id, ..)| id);
        id.is_some_and(|id| self.send_message(ToServer::Choose(id, 0)).is_ok())
    }
}
