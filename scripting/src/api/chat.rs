//! Chat.

use whipcord_entities::{Id, ranges};
use whipcord_protocol::ChatLine;
use whipcord_scripting_boundary::Change;

use super::color::HexColor;
use super::params::{ChatText, PlayerId};
use super::table::{Call, Options, Param, api};

pub(super) struct Chat;

/// A line is plain text of up to 2048 bytes. Its author is `Server` unless one is given.
#[api(namespace = "kcds.core.Chat")]
impl Chat {
    /// Sends a line to one player.
    fn send_to_player(
        call: &Call,
        player: PlayerId,
        text: ChatText,
        options: Option<ChatOptions>,
    ) -> bool {
        send(call, Some(player.0), text, options.unwrap_or_default())
    }

    /// Sends a line to everyone.
    fn send_to_all(call: &Call, text: ChatText, options: Option<ChatOptions>) -> bool {
        send(call, None, text, options.unwrap_or_default())
    }

    /// With `false`, players' lines are not passed on to everyone, and reach only `playerChat`.
    /// That lasts until this resource passes `true` or stops.
    fn set_chat_relay(call: &Call, relay: bool) {
        call.run.mutes_chat_relay.set(!relay);
    }

    /// Whether players' lines are passed on to everyone, which they are unless some resource has
    /// turned that off.
    fn relays_chat(call: &Call) -> bool {
        !call.host.running.any_mutes_chat_relay()
    }
}

/// How a line of chat looks.
#[derive(Options)]
pub(super) struct ChatOptions {
    #[field(default = "Server")]
    author: Author,
    /// Like `'#f80'` or `'#ff8800'`. As a number, that is `0xff8800ff` in edition 2 and `0xff8800`
    /// in edition 1. Alpha is ignored.
    color: Option<HexColor>,
}

#[derive(Param)]
#[param(text = ranges::NAME_BYTES)]
struct Author(String);

fn send(call: &Call, player: Option<Id>, text: ChatText, options: ChatOptions) -> bool {
    let line = ChatLine {
        author: options.author.0,
        text: text.0.to_owned(),
        color: options.color.map(|color| color.0),
    };
    call.world_mut()
        .send(call.run.id, player, Change::Chat(player, line))
}
