//! Keeps the server from restarting an animation that the client's own scripts have already begun.

use std::collections::VecDeque;

use whipcord_motion::{Action, DefinitionId};

/// The server's playing of an animation counts as the answer to a local one for this long.
const ANSWER_SECONDS: f64 = 2.0;
const MOST_UNANSWERED: usize = 16;

/// Decides between the actions that client scripts and the server give the client's own player.
#[derive(Debug, Default)]
pub(crate) struct Prediction {
    /// What the scripts last played.
    local: Vec<Action>,
    /// Whether that is what is shown.
    is_shown: bool,
    /// What they have begun and the server has not, each with its server time.
    unanswered: VecDeque<(Option<DefinitionId>, f64)>,
    /// The take of the server's newest action, and its end.
    server: Option<(u32, Option<f64>)>,
    /// Whether that action answered the scripts' newest.
    is_answered: bool,
}

fn newest(actions: &[Action]) -> Option<(u32, Option<f64>)> {
    actions
        .last()
        .map(|action| (action.playing.take, action.ends))
}

impl Prediction {
    /// Whether to show these actions of the scripts. The end of one must not stop one that the
    /// server has started since.
    pub(crate) fn accepts_local(&mut self, actions: &[Action], now: f64) -> bool {
        let before = newest(&self.local).map(|(take, _)| take);
        if let Some(new) = actions
            .last()
            .filter(|new| Some(new.playing.take) != before)
        {
            self.unanswered
                .drain(..self.unanswered.len().saturating_sub(MOST_UNANSWERED));
            self.unanswered.push_back((new.playing.definition, now));
            (self.is_shown, self.is_answered) = (true, false);
        }
        self.local = actions.into();
        self.is_shown
    }

    /// Whether to show these actions of the server.
    pub(crate) fn accepts_remote(&mut self, actions: &[Action], now: f64) -> bool {
        let before = std::mem::replace(&mut self.server, newest(actions));
        self.unanswered
            .retain(|(_, began)| now - began < ANSWER_SECONDS);
        match actions
            .last()
            .filter(|new| before.is_none_or(|(take, _)| take != new.playing.take))
        {
            Some(new) => {
                let asked = self
                    .unanswered
                    .iter()
                    .position(|(played, _)| *played == new.playing.definition);
                self.unanswered.drain(..asked.map_or(0, |index| index + 1));
                self.is_shown &= asked.is_some();
                self.is_answered = self.unanswered.is_empty();
            }
            // The server has stopped or paused its answer, unless it only tidies what has run out.
            None => {
                let was_playing =
                    before.is_some_and(|(_, ends)| ends.is_none_or(|ends| ends > now));
                self.is_shown &= !(self.is_answered && was_playing && before != self.server);
            }
        }
        !self.is_shown
    }
}
