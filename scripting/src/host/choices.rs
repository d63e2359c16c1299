//! Players' choices in menus, and their use of interactions. Both are checked, since a client can
//! claim anything.

use whipcord_entities::Id;
use whipcord_entities::presentation::{Item, Prompt};

use super::{Channel, Host, Returns};

/// What the log calls an interaction's handler.
pub(crate) const INTERACTION: &str = "an interaction";
/// How much further than its radius a player may be from an interaction, in metres. The server sees
/// them a little behind where they are.
const REACH_SLACK: f64 = 0.5;
/// The slack grows with the way that they, and what it is on, cover in this time.
const LAG_SECONDS: f64 = 0.3;
/// But never beyond this, since a client reports its own velocity.
const MOST_SLACK: f64 = 3.0;

impl Host {
    pub(super) fn choose(&self, player: Id, item: Id, index: u32) {
        let Some(value) = self.present(player) else {
            return;
        };
        self.world.borrow_mut().heard_from(player);
        let menu = self
            .world
            .borrow()
            .menu_name(item, player, index as usize)
            .map(String::from);
        if let Some(name) = menu {
            let owner = self.world.borrow().owner_of(item);
            // Other resources have menus of their own, perhaps with the same id. A test takes part in all.
            self.dispatch_where(
                &Channel::shared("menuChoice"),
                &[value, name.as_str().into(), index.into()],
                Returns::PromiseOnly,
                |run| {
                    owner == Some(run.id)
                        || [owner, Some(run.id)].contains(&self.testing.file_run())
                },
            );
        } else if self.is_in_reach(player, item) == Some(true) {
            self.dispatch(&Channel::Item(item, INTERACTION.into()), &[value], None);
        }
        self.settle();
    }

    fn is_in_reach(&self, player: Id, item: Id) -> Option<bool> {
        let world = self.world.borrow();
        let found = world
            .items
            .table
            .get(item)
            .filter(|found| found.record.is_shown_to(player))?;
        let (Item::Prompt(prompt), (dimension, position)) =
            (found.item(), world.item_location(item)?)
        else {
            return None;
        };
        let speed = |id| {
            world
                .characters
                .get(id)
                .map_or(0.0, |found| found.placement().movement.velocity.length())
        };
        let slack = REACH_SLACK + LAG_SECONDS * (speed(player) + speed(world.root_of(item)));
        let placement = world.player(player)?.placement();
        Some(
            placement.dimension == dimension
                && Prompt::distance(placement.movement.position, position)
                    <= prompt.radius + slack.min(MOST_SLACK),
        )
    }
}
