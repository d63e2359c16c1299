//! The host's objects and functions that a runtime refers to, and the players' positions that it
//! keeps a copy of.

use glam::DVec3;
use rustc_hash::FxHashMap;
use whipcord_entities::Id;
use whipcord_scripting_values::Value;

use crate::handle::ObjectKey;
use crate::world::World;

struct Item {
    value: Value,
    key: ObjectKey,
    /// How many times it has been sent and not released.
    sent: usize,
    player: Option<Id>,
}

#[derive(Default)]
pub(super) struct Held {
    items: FxHashMap<usize, Item>,
    numbers: FxHashMap<ObjectKey, usize>,
    last_number: u32,
    /// Each player's number, and their position as the runtime has it.
    positions: FxHashMap<Id, (usize, DVec3)>,
    /// How far the runtime has followed the world's list of placed characters.
    followed: (u64, usize),
}

impl Held {
    /// Returns the number by which the runtime knows a value.
    pub(super) fn send(
        &mut self,
        key: ObjectKey,
        value: &Value,
        player: Option<(Id, DVec3)>,
    ) -> usize {
        let number = *self.numbers.entry(key).or_insert_with(|| {
            loop {
                self.last_number = self.last_number.wrapping_add(1);
                if !self.items.contains_key(&(self.last_number as usize)) {
                    break self.last_number as usize;
                }
            }
        });
        let new = || Item {
            value: value.clone(),
            key,
            sent: 0,
            player: player.map(|(id, _)| id),
        };
        self.items.entry(number).or_insert_with(new).sent += 1;
        self.positions
            .extend(player.map(|(id, position)| (id, (number, position))));
        number
    }

    pub(super) fn get(&self, number: usize) -> Option<Value> {
        self.items.get(&number).map(|item| item.value.clone())
    }

    pub(super) fn number_of(&self, key: &ObjectKey) -> Option<usize> {
        self.numbers.get(key).copied()
    }

    pub(super) fn release(&mut self, number: usize, received: usize) {
        let Some(item) = self.items.get_mut(&number) else {
            return;
        };
        item.sent = item.sent.saturating_sub(received);
        if item.sent == 0 {
            self.numbers.remove(&item.key);
            item.player.inspect(|id| _ = self.positions.remove(id));
            self.items.remove(&number);
        }
    }

    /// The number and the position of each player who is not where the runtime has them.
    pub(super) fn take_moves(&mut self, world: &World) -> Vec<(usize, DVec3)> {
        let (tick, placed) = world.placed();
        let (last_tick, seen) = std::mem::replace(&mut self.followed, (tick, placed.len()));
        let mut moves = Vec::new();
        let mut follow = |id: Id, (number, known): &mut (usize, DVec3)| {
            if let Some(position) = world.last_position(id).filter(|position| position != known) {
                *known = position;
                moves.push((*number, position));
            }
        };
        if tick == last_tick {
            for id in &placed[seen..] {
                if let Some(own) = self.positions.get_mut(id) {
                    follow(*id, own);
                }
            }
        } else {
            self.positions
                .iter_mut()
                .for_each(|(id, own)| follow(*id, own));
        }
        moves
    }
}
