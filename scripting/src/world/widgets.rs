//! Which widget each player is shown. One that is set for a player takes the place of everyone's.

use whipcord_entities::Id;
use whipcord_entities::presentation::{Content, Item, Widget};
use whipcord_scripting_values::Result;

use super::{ItemKey, World};
use crate::run_id::RunId;

impl World {
    /// Shows or, with `None`, removes a widget. It returns `false` if the player has left.
    pub(crate) fn set_widget(
        &mut self,
        run: RunId,
        player: Option<Id>,
        name: &str,
        widget: Option<Widget>,
    ) -> Result<bool> {
        if player.is_some_and(|id| self.player(id).is_none()) {
            return Ok(false);
        }
        let key = |player| ItemKey::Widget(run, name.into(), player);
        let mut replaced = Vec::new();
        match widget {
            Some(widget) => _ = self.set_item(run, key(player), Item::Widget(widget))?,
            None => replaced.extend(self.items.keyed.get(&key(player))),
        }
        if player.is_none() {
            replaced.extend(
                self.items
                    .keyed
                    .range(key(Some(0))..=key(Some(Id::MAX)))
                    .map(|(_, id)| id),
            );
        }
        replaced
            .into_iter()
            .for_each(|id: Id| _ = self.destroy_item(id));

        let Some((shared, found)) = self.keyed_item(&key(None)) else {
            return Ok(true);
        };
        let left_out = found.record.audience().map(|audience| &audience.except);
        match player {
            Some(id) if left_out.is_none_or(|ids| !ids.contains(&id)) => {
                self.change_audience(shared, run, |audience| _ = audience.except.insert(id))
            }
            None if left_out.is_some_and(|ids| !ids.is_empty()) => {
                self.change_audience(shared, run, |audience| audience.except.clear())
            }
            _ => true,
        };
        Ok(true)
    }

    /// The id that a script gave a menu, if this player is shown it and it has such an item.
    pub(crate) fn menu_name(&self, id: Id, player: Id, index: usize) -> Option<&str> {
        let found = self
            .items
            .table
            .get(id)
            .filter(|found| found.record.is_shown_to(player))?;
        match found.item() {
            Item::Widget(Widget {
                name,
                content: Content::Menu(menu),
                ..
            }) if index < menu.items.len() => Some(name),
            _ => None,
        }
    }

    /// Takes a player out of every item's audience, and removes the items that were made for them alone.
    pub(super) fn forget_viewer(&mut self, player: Id) {
        let mut unseen = Vec::new();
        for (id, found) in self.items.table.iter_mut() {
            let only = found
                .record
                .audience()
                .and_then(|audience| audience.only.as_ref());
            let was_last = only.is_some_and(|only| only.iter().eq([&player]));
            unseen.extend((was_last && found.is_private).then_some(id));
            found.record.forget_viewer(player);
        }
        unseen.into_iter().for_each(|id| _ = self.destroy_item(id));
    }
}
