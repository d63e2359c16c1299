//! What the player does, for the client scripts and the server to hear of.

use whipcord_client_sync_core::Session;
use whipcord_entities::{Id, LOCAL_IDS, ranges};
use whipcord_scripting_boundary::{CameraPose, ClientInput, Input};

use super::ScriptFeed;

/// Something that the player has done.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PlayerInput {
    /// A key has gone down, or with `false` up. Report every key, for `Key.isDown` and for prompts.
    Key(String, bool),
    /// They have chosen an item of the menu with this id, counted from 0.
    Choice(Id, u32),
    /// The HTML in the view with this id has called `sendToGame` with a name and a text.
    WebEvent(Id, String, String),
    /// The camera has moved.
    Camera(CameraPose),
}

impl ScriptFeed {
    /// Passes an input on to the scripts or the server, whichever it is for. `now` is the session's time.
    pub fn give(&mut self, input: PlayerInput, session: &mut Session, now: f64) {
        match input {
            PlayerInput::Key(key, true) => {
                session.interact(now, &key.to_lowercase());
                self.offer(Input::Client(ClientInput::Key(key)));
            }
            PlayerInput::Key(key, false) => self.offer(Input::Client(ClientInput::KeyUp(key))),
            PlayerInput::Choice(menu, index) if menu < LOCAL_IDS => _ = session.choose(menu, index),
            PlayerInput::Choice(menu, index) => {
                let own = session.replica().map_or(0, |replica| replica.welcome().id);
                self.offer(Input::Choice(own, menu, index));
            }
            PlayerInput::WebEvent(view, name, text) => {
                if name.len() <= ranges::NAME_BYTES && text.len() <= ranges::PAYLOAD_BYTES {
                    self.offer(Input::Client(ClientInput::WebEvent(view, name, text)));
                }
            }
            PlayerInput::Camera(pose) => self.camera = Some(pose),
        }
    }
}
