//! The checks between a client's hello and the scripts' decision: its key, the password, and a free
//! place.

use whipcord_protocol::v1::FULL_REASON;
use whipcord_protocol::{CloseCode, CloseReason, Hello, ToClient};
use whipcord_scripting_boundary::{ConnectionId, Input};

use super::peer::Stage;
use super::{Hub, Task};
use crate::bucket::Rate;

/// The rate of wrong passwords that one address is allowed. Past it, the address's hellos wait
/// unread, so that guessing on many connections at once, or hanging up early, gains nothing.
const WRONG_PASSWORDS: Rate = Rate {
    a_second: 0.2,
    burst: 5.0,
};

/// A waiting client that is this far behind misses further status lines.
const MOST_STATUS_BYTES: usize = 64 << 10;

impl Hub {
    pub(super) fn greet(&mut self, now: f64, connection: ConnectionId, hello: Hello) {
        if let Err(reason) = self.check_hello(now, connection, hello) {
            self.close(connection, reason);
        }
    }

    /// Passes a hello on to the scripts, defers it, or refuses it.
    fn check_hello(
        &mut self,
        now: f64,
        connection: ConnectionId,
        mut hello: Hello,
    ) -> Result<(), CloseReason> {
        let Some(peer) = self.peers.get_mut(&connection) else {
            return Ok(());
        };
        if let Some(problem) = hello.problem() {
            return Err(CloseReason::new(CloseCode::Refused, problem));
        }
        if peer.identity.is_empty() {
            return Err(CloseReason::new(
                CloseCode::Refused,
                "the client showed no key of its own",
            ));
        }
        if let Some(password) = &self.settings.password {
            let Some(given) = &hello.password else {
                return Err(CloseReason::new(
                    CloseCode::Password,
                    "the server needs a password",
                ));
            };
            let guesses = self.guesses.entry(peer.ip.into()).or_default();
            if !guesses.has_room(WRONG_PASSWORDS, now)
                && let Stage::Greeting { deferred, .. } = &mut peer.stage
            {
                *deferred = Some(Box::new(hello));
                return Ok(());
            }
            // Hashes compare in constant time.
            if blake3::hash(given.as_bytes()) != blake3::hash(password.as_bytes()) {
                guesses.take(WRONG_PASSWORDS, now);
                return Err(CloseReason::new(
                    CloseCode::Password,
                    "the password is wrong",
                ));
            }
        }
        // Those whom the scripts are still judging hold a place, so that a race can't overfill the
        // server.
        let taken = self
            .peers
            .values()
            .filter(|peer| !matches!(peer.stage, Stage::Greeting { .. }))
            .count();
        if taken >= self.settings.max_players as usize {
            return Err(CloseReason::new(
                CloseCode::Full,
                format!("{FULL_REASON} ({taken} players)"),
            ));
        }
        hello.password = None;
        let Some(peer) = self.peers.get_mut(&connection) else {
            return Ok(());
        };
        let origin = peer.origin();
        peer.stage = Stage::Waiting(hello.clone());
        self.queue_input(Input::Connecting {
            connection,
            hello,
            origin,
        });
        Ok(())
    }

    /// Sends a line to someone whom the scripts are still judging.
    pub(super) fn send_join_status(&mut self, now: f64, connection: ConnectionId, text: String) {
        let Some(peer) = self.peers.get_mut(&connection) else {
            return;
        };
        if matches!(peer.stage, Stage::Waiting(_)) && peer.unwritten.bytes < MOST_STATUS_BYTES {
            let frame = peer.codec.encode(&ToClient::JoinStatus(text));
            if !frame.is_empty() {
                peer.unwritten.add(frame.len(), now);
                self.tasks.push(Task::Stream(connection, frame));
            }
        }
    }

    /// Gives the deferred hellos another turn, oldest first.
    pub(super) fn greet_deferred(&mut self, now: f64) {
        if self.guesses.is_empty() {
            return;
        }
        let deferred =
            self.peers
                .iter_mut()
                .filter_map(|(&connection, peer)| match &mut peer.stage {
                    Stage::Greeting { deferred, .. } => Some((connection, deferred.take()?)),
                    _ => None,
                });
        for (connection, hello) in deferred.collect::<Vec<_>>() {
            self.greet(now, connection, *hello);
        }
        self.guesses
            .retain(|_, guesses| !guesses.is_full(WRONG_PASSWORDS, now));
    }
}
