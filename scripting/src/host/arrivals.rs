//! Players arriving and leaving, and what they send.

use std::collections::VecDeque;
use std::rc::Rc;

use whipcord_protocol::{ChatLine, Hello, Id, Lock, Placement, Value};

use super::{Channel, Host, Promise, RunId};
use crate::handle::{Handle, ObjectKey};
use crate::{Change, ConnectionId, Origin};

/// How long `playerConnecting` may keep someone waiting.
const JUDGING_SECONDS: f64 = 30.0;

/// What `playerConnecting` gets.
#[derive(Debug)]
pub(crate) struct JoinRequest {
    pub(crate) connection: ConnectionId,
    pub(crate) hello: Hello,
    pub(crate) origin: Origin,
}

struct Judging {
    connection: ConnectionId,
    request: Value,
    verdict: Rc<Promise>,
    deadline: f64,
}

/// Arrivals wait while resources start or stop, so that none slips past a resource that is restarting.
#[derive(Default)]
pub(super) struct Arrivals {
    waiting: VecDeque<JoinRequest>,
    judging: Vec<Judging>,
    loaded: VecDeque<Id>,
}

impl Arrivals {
    pub(super) fn wake_at(&self) -> Option<f64> {
        self.judging
            .iter()
            .map(|judging| judging.deadline)
            .reduce(f64::min)
    }
}

impl Host {
    pub(super) fn connecting(&self, request: JoinRequest) {
        self.arrivals.borrow_mut().waiting.push_back(request);
    }

    pub(super) fn loaded(&self, id: Id) {
        self.arrivals.borrow_mut().loaded.push_back(id);
    }

    pub(super) fn adopt(
        &self,
        connection: ConnectionId,
        id: Id,
        who: (String, Origin),
        placement: Placement,
        ready: bool,
    ) {
        let mut world = self.world.borrow_mut();
        world.add_player(
            id,
            connection,
            who.0,
            who.1,
            Placement {
                lock: Lock::Free,
                ..placement
            },
        );
        if let Some(player) = world.players.get_mut(id) {
            (player.has_body, player.ready) = (true, ready);
        }
    }

    /// Refuses someone who is being judged, and says whether they were.
    pub(crate) fn refuse(&self, connection: ConnectionId, reason: &str) -> bool {
        let judging = &mut self.arrivals.borrow_mut().judging;
        let refused = judging
            .extract_if(.., |judging| judging.connection == connection)
            .count()
            > 0;
        self.world
            .borrow_mut()
            .changes
            .extend(refused.then(|| Change::Disconnect(connection, reason.to_owned())));
        refused
    }

    /// Moves every arrival on as far as it can go. Says whether any moved.
    pub(super) fn advance_arrivals(&self) -> bool {
        let now = self.now();
        let decided =
            |judging: &&Judging| judging.deadline <= now || judging.verdict.outcome().is_some();
        let next = self
            .arrivals
            .borrow()
            .judging
            .iter()
            .find(decided)
            .map(|judging| (judging.connection, judging.verdict.outcome()));
        match next {
            Some((connection, None)) => {
                self.refuse(connection, "the server took too long to decide")
            }
            Some((connection, Some(Err(_)))) => {
                self.refuse(connection, "the server could not check your request")
            }
            _ if self.is_busy() => false,
            Some((connection, Some(Ok(_)))) => self.admit(connection),
            None => self.make_ready() || self.judge(),
        }
    }

    fn judge(&self) -> bool {
        let Some(request) = self.arrivals.borrow_mut().waiting.pop_front() else {
            return false;
        };
        let (connection, verdict) = (request.connection, Promise::new(self, None));
        let request = Handle::carrying("JoinRequest", request);
        let judging = Judging {
            connection,
            request: request.clone(),
            verdict: verdict.clone(),
            deadline: self.now() + JUDGING_SECONDS,
        };
        self.arrivals.borrow_mut().judging.push(judging);
        let dispatched = self.dispatch(&Channel::shared("playerConnecting"), &[request], None);
        if dispatched.threw {
            self.refuse(connection, "the server could not check your request");
        }
        Promise::all(self, dispatched.promises)
            .then(self, move |host, result| verdict.settle(host, result));
        self.settle();
        true
    }

    fn admit(&self, connection: ConnectionId) -> bool {
        let judged = self
            .arrivals
            .borrow_mut()
            .judging
            .extract_if(.., |judging| judging.connection == connection)
            .next();
        let request = judged
            .as_ref()
            .and_then(|judged| judged.request.host::<Handle>()?.data::<JoinRequest>());
        let Some(request) = request else { return false };
        let id = self.world.borrow_mut().admit(
            connection,
            request.hello.nickname.clone(),
            request.origin.clone(),
        );
        self.raise_about(id, "playerConnect");
        self.raise_about(id, "playerSpawning");
        {
            let world = &mut *self.world.borrow_mut();
            if world.players.get(id).is_some_and(|player| !player.has_body) {
                let position = world.default_spawn(&mut self.random.borrow_mut());
                world.place(id, Some(position), Some(0.0));
            }
        }
        self.raise_about(id, "playerSpawned");
        true
    }

    fn make_ready(&self) -> bool {
        let Some(id) = self.arrivals.borrow_mut().loaded.pop_front() else {
            return false;
        };
        self.raise_about(id, "playerResourcesReady");
        if let Some(player) = self.world.borrow_mut().players.get_mut(id) {
            player.ready = true;
        }
        self.raise_about(id, "playerReady");
        self.world.borrow_mut().changes.push(Change::Ready(id));
        true
    }

    /// A player that a handler has kicked gets none of the events that would have followed.
    fn raise_about(&self, id: Id, name: &'static str) {
        if let Some(player) = self.present(id) {
            self.raise(name, &[player]);
        }
    }

    fn present(&self, id: Id) -> Option<Value> {
        let world = self.world.borrow();
        world.players.get(id).map(|_| world.players.value(id))
    }

    /// Tells a resource that has just started about everyone who is already there.
    pub(super) fn replay_arrivals(&self, run: RunId) {
        let players = self.world.borrow().players.ids_where(|_| true);
        for (id, name) in players
            .into_iter()
            .flat_map(|id| [(id, "playerConnect"), (id, "playerReady")])
        {
            let applies = self
                .world
                .borrow()
                .players
                .get(id)
                .is_some_and(|player| player.ready || name == "playerConnect");
            if let Some(player) = self.present(id).filter(|_| applies) {
                self.dispatch(
                    &Channel::shared(name),
                    &[player, Value::object([("replayed", true.into())])],
                    Some(run),
                );
                self.settle();
            }
        }
    }

    pub(super) fn left(&self, connection: ConnectionId) {
        let mut arrivals = self.arrivals.borrow_mut();
        arrivals
            .waiting
            .retain(|request| request.connection != connection);
        arrivals
            .judging
            .retain(|judging| judging.connection != connection);
        let ids = self
            .world
            .borrow()
            .players
            .ids_where(|player| player.connection == connection);
        ids.into_iter().for_each(|id| self.remove_player(id));
    }

    pub(crate) fn kick(&self, id: Id, reason: &str) -> bool {
        let Some(connection) = self
            .world
            .borrow()
            .players
            .get(id)
            .map(|player| player.connection)
        else {
            return false;
        };
        self.world
            .borrow_mut()
            .changes
            .push(Change::Disconnect(connection, reason.to_owned()));
        self.remove_player(id);
        true
    }

    fn remove_player(&self, id: Id) {
        self.world.borrow_mut().remove_player(id);
        self.listeners.borrow_mut().remove_about(id);
    }

    pub(super) fn chat(&self, id: Id, text: &str) {
        let Some(player) = self.present(id) else {
            return;
        };
        if let Some(line) = text.strip_prefix('/') {
            self.raise(
                "playerCommand",
                &[&[player][..], &command_line(line)].concat(),
            );
            return;
        }
        let relays = self
            .lifecycle
            .borrow()
            .runs
            .iter()
            .all(|run| !run.mutes_chat_relay.get());
        if relays {
            let mut world = self.world.borrow_mut();
            let line = ChatLine {
                author: world.players.last(id).state.nickname.clone(),
                text: text.to_owned(),
                color: None,
            };
            world.changes.push(Change::Chat(None, line));
        }
        self.raise("playerChat", &[player, text.into()]);
    }

    pub(super) fn speeding(&self, id: Id, speed: f64) {
        if let Some(player) = self.present(id) {
            self.raise("playerSpeeding", &[player, speed.into()]);
        }
    }

    pub(super) fn client_event(&self, id: Id, name: String, payload: &str) {
        if let (Some(player), Ok(payload)) = (self.present(id), Value::from_json_text(payload)) {
            self.dispatch(&Channel::Client(name), &[player, payload], None);
        }
    }

    pub(super) fn retire_objects(&self) {
        let keys: Vec<ObjectKey> = self.world.borrow_mut().retire();
        let runs = self.lifecycle.borrow().runs.clone();
        for run in runs.iter().filter(|_| !keys.is_empty()) {
            if let Some(engine) = run.engine() {
                self.meter.measure(run, "tidying", || engine.retire(&keys));
            }
        }
    }
}

/// A command, and its arguments as a list. Double quotes keep words together.
pub(super) fn command_line(line: &str) -> [Value; 2] {
    let parts = line.split('"').enumerate();
    let mut words = parts.flat_map(|(index, part)| {
        if index % 2 == 1 {
            vec![part]
        } else {
            part.split_whitespace().collect()
        }
    });
    [words.next().unwrap_or_default().into(), Value::list(words)]
}
