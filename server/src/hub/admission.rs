//! From a client's hello to the scripts' judgement: its key, the password, and a free place.

use whipcord_protocol::{FULL_REASON, Hello};
use whipcord_scripting::{ConnectionId, Input};

use super::Hub;
use super::peer::Stage;
use crate::bucket::Rate;

/// Wrong passwords from one address. Past this, its hellos wait their turn unread, so that guessing at once, or hanging
/// up early, gains nothing.
const WRONG_PASSWORDS: Rate = Rate {
    a_second: 0.2,
    burst: 5.0,
};

impl Hub {
    pub(super) fn greet(&mut self, now: f64, connection: ConnectionId, mut hello: Hello) {
        let Some(peer) = self.peers.get_mut(&connection) else {
            return;
        };
        let keyless = || {
            peer.identity
                .is_empty()
                .then(|| "the client showed no key of its own".to_owned())
        };
        if let Some(problem) = hello.problem().or_else(keyless) {
            return self.disconnect(connection, &problem);
        }
        match (&self.settings.password, &hello.password) {
            (None, _) => {}
            (Some(_), None) => return self.disconnect(connection, "the server needs a password"),
            (Some(password), Some(given)) => {
                let guesses = self.guesses.entry(peer.ip.into()).or_default();
                if let (false, Stage::Greeting { unread, .. }) =
                    (guesses.has_room(WRONG_PASSWORDS, now), &mut peer.stage)
                {
                    return *unread = Some(Box::new(hello));
                }
                // Hashes compare in constant time.
                if blake3::hash(given.as_bytes()) != blake3::hash(password.as_bytes()) {
                    guesses.take(WRONG_PASSWORDS, now);
                    return self.disconnect(connection, "the password is wrong");
                }
            }
        }
        hello.password = None;
        // Those whom the scripts are still judging hold a place, so that a race can't overfill the server.
        let taken = self
            .peers
            .values()
            .filter(|peer| !matches!(peer.stage, Stage::Greeting { .. }))
            .count();
        if taken >= self.settings.max_players as usize {
            return self.disconnect(connection, &format!("{FULL_REASON} ({taken} players)"));
        }
        let Some(peer) = self.peers.get_mut(&connection) else {
            return;
        };
        let origin = peer.origin();
        peer.stage = Stage::Waiting(hello.clone());
        self.input(Input::Connecting {
            connection,
            hello,
            origin,
        });
    }

    /// Gives the hellos that are waiting another turn, oldest first.
    pub(super) fn greet_unread(&mut self, now: f64) {
        if self.guesses.is_empty() {
            return;
        }
        let unread =
            self.peers
                .iter_mut()
                .filter_map(|(&connection, peer)| match &mut peer.stage {
                    Stage::Greeting { unread, .. } => Some((connection, unread.take()?)),
                    _ => None,
                });
        unread
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(connection, hello)| self.greet(now, connection, *hello));
        self.guesses
            .retain(|_, guesses| !guesses.is_rested(WRONG_PASSWORDS, now));
    }
}
