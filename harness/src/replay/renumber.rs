//! Maps a recording's player ids and request numbers to the replay's, which can differ after a
//! script is edited.

use std::collections::HashMap;
use std::mem::discriminant;

use whipcord_entities::Id;
use whipcord_scripting_boundary::{Change, ConnectionId, Input, Request, StorageOp, Tick};

#[derive(Default)]
pub(super) struct Renumberer {
    /// Each recorded player's connection. `ids` has the player id that the replay gave that
    /// connection.
    connections: HashMap<Id, ConnectionId>,
    ids: HashMap<ConnectionId, Id>,
    recorded_requests: HashMap<u64, Request>,
    /// The replay's unanswered requests, oldest first.
    waiting: Vec<(u64, Request)>,
}

/// Whether the answer to one request can be used for the other. They must be the same operation on
/// the same key or URL, but may write different data.
fn is_alike(a: &Request, b: &Request) -> bool {
    let key = |op: &StorageOp| {
        let (StorageOp::Get(key)
        | StorageOp::Put(key, _)
        | StorageOp::Swap { key, .. }
        | StorageOp::Keys(key)) = op;
        (discriminant(op), key.clone())
    };
    match (a, b) {
        (Request::Storage(a, a_op), Request::Storage(b, b_op)) => a == b && key(a_op) == key(b_op),
        (Request::Fetch(a), Request::Fetch(b)) => (&a.method, &a.url) == (&b.method, &b.url),
        _ => false,
    }
}

impl Renumberer {
    pub(super) fn note(&mut self, recorded: &[Change], replayed: &[Change]) {
        for change in recorded {
            match change {
                Change::Admit(connection, id) => _ = self.connections.insert(*id, *connection),
                Change::Request(number, request) => {
                    _ = self.recorded_requests.insert(*number, request.clone())
                }
                _ => {}
            }
        }
        for change in replayed {
            match change {
                Change::Admit(connection, id) => _ = self.ids.insert(*connection, *id),
                Change::Request(number, request) => self.waiting.push((*number, request.clone())),
                _ => {}
            }
        }
    }

    pub(super) fn adapt(&mut self, mut tick: Tick) -> Tick {
        tick.moves
            .iter_mut()
            .for_each(|(id, ..)| *id = self.id(*id));
        tick.inputs.retain_mut(|input| match input {
            Input::Loaded(id)
            | Input::Chat(id, _)
            | Input::ClientEvent(id, ..)
            | Input::Blocked(id, _)
            | Input::FellOut(id)
            | Input::Choice(id, ..)
            | Input::Speeding(id, _) => {
                *id = self.id(*id);
                true
            }
            Input::Done(number, _) | Input::Redirected(number, _) => {
                self.request(*number).map(|own| *number = own).is_some()
            }
            _ => true,
        });
        tick
    }

    /// Maps a recorded player id to the replay's. A player whom the replay refused gets 0, which no
    /// player has.
    fn id(&self, recorded: Id) -> Id {
        self.connections
            .get(&recorded)
            .map_or(recorded, |connection| {
                self.ids.get(connection).copied().unwrap_or(0)
            })
    }

    fn request(&mut self, recorded: u64) -> Option<u64> {
        let asked = self.recorded_requests.remove(&recorded)?;
        let alike = || {
            self.waiting
                .iter()
                .enumerate()
                .filter(|(_, (_, request))| is_alike(request, &asked))
        };
        let (index, _) = alike()
            .find(|(_, (number, _))| *number == recorded)
            .or_else(|| alike().next())?;
        Some(self.waiting.remove(index).0)
    }
}
