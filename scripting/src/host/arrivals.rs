//! Players arriving and leaving, and what they send.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use whipcord_entities::{Id, Lock, Placement};
use whipcord_protocol::{ChatLine, Hello};
use whipcord_scripting_boundary::{Change, ConnectionId, Origin};
use whipcord_scripting_values::{Result, Value};

use super::{Channel, Host, Promise};
use crate::handle::Handle;
use crate::run_id::RunId;

/// How long `playerConnecting` may keep someone waiting.
const REVIEW_SECONDS: f64 = 30.0;
/// Of one tick's status lines for one newcomer, only this many of the last are sent.
const MAX_STATUS_LINES: usize = 16;

/// What `playerConnecting` gets.
#[derive(Debug)]
pub(crate) struct JoinRequest {
    pub(crate) connection: ConnectionId,
    pub(crate) hello: Hello,
    pub(crate) origin: Origin,
}

/// A request whose `playerConnecting` handlers have not finished.
struct Review {
    connection: ConnectionId,
    request: Value,
    verdict: Rc<Promise>,
    deadline: f64,
    /// The status lines that have not been sent.
    statuses: VecDeque<String>,
}

/// Arrivals wait while resources start or stop, so that none slips past a resource that is
/// restarting.
#[derive(Default)]
pub(super) struct Arrivals {
    requests: RefCell<VecDeque<JoinRequest>>,
    reviews: RefCell<Vec<Review>>,
    /// The players whose clients have loaded the resources' files.
    loaded: RefCell<VecDeque<Id>>,
}

impl Arrivals {
    pub(super) fn wake_at(&self) -> Option<f64> {
        let reviews = self.reviews.borrow();
        reviews
            .iter()
            .map(|review| review.deadline)
            .reduce(f64::min)
    }

    pub(super) fn add_request(&self, request: JoinRequest) {
        self.requests.borrow_mut().push_back(request);
    }

    fn next_request(&self) -> Option<JoinRequest> {
        self.requests.borrow_mut().pop_front()
    }

    pub(super) fn add_loaded(&self, id: Id) {
        self.loaded.borrow_mut().push_back(id);
    }

    fn next_loaded(&self) -> Option<Id> {
        self.loaded.borrow_mut().pop_front()
    }

    fn begin_review(&self, review: Review) {
        self.reviews.borrow_mut().push(review);
    }

    /// The first review that is over, with its verdict, or `None` for one that ran out of time.
    fn next_verdict(&self, now: f64) -> Option<(ConnectionId, Option<Result<Value>>)> {
        self.reviews.borrow().iter().find_map(|review| {
            let verdict = review.verdict.outcome();
            (verdict.is_some() || review.deadline <= now).then_some((review.connection, verdict))
        })
    }

    fn end_review(&self, connection: ConnectionId) -> Option<Review> {
        let mut reviews = self.reviews.borrow_mut();
        reviews
            .extract_if(.., |review| review.connection == connection)
            .next()
    }

    fn forget(&self, connection: ConnectionId) {
        self.requests
            .borrow_mut()
            .retain(|request| request.connection != connection);
        self.reviews
            .borrow_mut()
            .retain(|review| review.connection != connection);
    }
}

impl Host {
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
        if let Some(player) = world.characters.get_mut(id) {
            (player.has_body, player.ready) = (true, ready);
        }
        // Where they really spawned was lost with the last script process.
        world.note_spawn(id);
    }

    /// Refuses someone whose request is under review, and says whether it was.
    pub(crate) fn refuse(&self, connection: ConnectionId, reason: &str) -> bool {
        self.send_join_statuses();
        if self.arrivals.end_review(connection).is_none() {
            return false;
        }
        let change = Change::Disconnect(connection, reason.to_owned());
        self.world.borrow_mut().changes.push(change);
        true
    }

    /// Gives someone whose request is under review a status line and more time, and says whether it
    /// was.
    pub(crate) fn update_review(&self, connection: ConnectionId, text: &str) -> bool {
        let mut reviews = self.arrivals.reviews.borrow_mut();
        let Some(review) = reviews
            .iter_mut()
            .find(|review| review.connection == connection)
        else {
            return false;
        };
        review.deadline = self.now() + REVIEW_SECONDS;
        if review.statuses.len() == MAX_STATUS_LINES {
            review.statuses.pop_front();
        }
        review.statuses.push_back(text.to_owned());
        true
    }

    pub(super) fn send_join_statuses(&self) {
        let changes = &mut self.world.borrow_mut().changes;
        for review in self.arrivals.reviews.borrow_mut().iter_mut() {
            let lines = review.statuses.drain(..);
            changes.extend(lines.map(|text| Change::JoinStatus(review.connection, text)));
        }
    }

    /// Moves every arrival on as far as it can go. Says whether any moved.
    pub(super) fn advance_arrivals(&self) -> bool {
        match self.arrivals.next_verdict(self.now()) {
            Some((connection, None)) => {
                self.refuse(connection, "the server took too long to decide")
            }
            Some((connection, Some(Err(_)))) => {
                self.refuse(connection, "the server could not check your request")
            }
            _ if self.lifecycle.is_busy() => false,
            Some((connection, Some(Ok(_)))) => self.admit(connection),
            None => self.make_ready() || self.review_next(),
        }
    }

    fn review_next(&self) -> bool {
        let Some(request) = self.arrivals.next_request() else {
            return false;
        };
        if let Some(notice) = self.access.refusal(&request.origin) {
            self.world
                .borrow_mut()
                .changes
                .push(Change::Disconnect(request.connection, notice));
            return true;
        }
        let (connection, verdict) = (request.connection, Promise::new(self, None));
        let request = Handle::carrying("JoinRequest", request);
        let review = Review {
            connection,
            request: request.clone(),
            verdict: verdict.clone(),
            deadline: self.now() + REVIEW_SECONDS,
            statuses: VecDeque::new(),
        };
        self.arrivals.begin_review(review);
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
        self.send_join_statuses();
        let review = self.arrivals.end_review(connection);
        let request = review
            .as_ref()
            .and_then(|review| review.request.host::<Handle>()?.data::<JoinRequest>());
        let Some(request) = request else { return false };
        let id = self.world.borrow_mut().admit(
            connection,
            request.hello.nickname.clone(),
            request.origin.clone(),
        );
        if self.access.has_any(&request.origin.identity) {
            self.review_commands();
        }
        self.raise_about(id, "playerConnect");
        self.raise_about(id, "playerSpawning");
        {
            let world = &mut *self.world.borrow_mut();
            if world
                .characters
                .get(id)
                .is_some_and(|player| !player.has_body)
            {
                let position = self.random.with_rng(|rng| world.default_spawn(rng));
                world.place(id, Some(position), Some(0.0));
            }
            world.note_spawn(id);
        }
        self.raise_about(id, "playerSpawned");
        true
    }

    fn make_ready(&self) -> bool {
        let Some(id) = self.arrivals.next_loaded() else {
            return false;
        };
        self.raise_about(id, "playerResourcesReady");
        if let Some(player) = self.world.borrow_mut().characters.get_mut(id) {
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

    pub(super) fn present(&self, id: Id) -> Option<Value> {
        let world = self.world.borrow();
        world.characters.get(id).map(|_| world.characters.value(id))
    }

    /// Tells a resource that has just started about everyone who is already there.
    pub(super) fn replay_arrivals(&self, run: RunId) {
        let players = self.world.borrow().player_ids.clone();
        for (id, name) in players
            .into_iter()
            .flat_map(|id| [(id, "playerConnect"), (id, "playerReady")])
        {
            let applies = self
                .world
                .borrow()
                .characters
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
        self.arrivals.forget(connection);
        let ids = self
            .world
            .borrow()
            .characters
            .ids_where(|player| player.connection == connection && player.npc.is_none());
        for id in ids {
            self.remove_player(id);
        }
    }

    pub(crate) fn kick(&self, id: Id, reason: &str) -> bool {
        let Some(connection) = self
            .world
            .borrow()
            .characters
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
        self.world.borrow_mut().remove_character(id);
        self.listeners.remove_about(|other| other == id);
    }

    pub(super) fn chat(&self, id: Id, text: &str) {
        let Some(player) = self.present(id) else {
            return;
        };
        if let Some(line) = text.strip_prefix('/') {
            if !self.run_command(Some(id), line) {
                self.answer_unknown_command(id, line);
            }
            self.raise(
                "playerCommand",
                &[&[player][..], &command_line(line)].concat(),
            );
            return;
        }
        if !self.running.any_mutes_chat_relay() {
            let mut world = self.world.borrow_mut();
            let line = ChatLine::from_player(world.characters.last(id).nickname(), text);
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
