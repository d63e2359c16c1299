//! Chat.

use whipcord_protocol::{ChatLine, Id, Result, Value, ranges};

use super::table::handle_id;
use super::{Call, Group};
use whipcord_scripting_boundary::Change;

pub(super) fn chat() -> Group {
    Group::namespace(
        "kcds.core.Chat",
        "A line is plain text of up to 1024 bytes. Its author is `Server` unless one is given.",
    )
    .function(
        "sendToPlayer(player: Player, text: string, options?: ChatOptions): boolean",
        "Sends a line to one player.",
        |call| send(call, Some(handle_id(&call.arg(0), "Player")?), 1),
    )
    .function("sendToAll(text: string, options?: ChatOptions): boolean", "Sends a line to everyone.", |call| {
        send(call, None, 0)
    })
    .function(
        "setChatRelay(relay: boolean): void",
        "With `false`, players' lines reach only `playerChat`, until this resource says `true` or stops.",
        |call| {
            call.run.mutes_chat_relay.set(!call.arg(0).boolean()?);
            Ok(Value::Undefined)
        },
    )
}

fn send(call: &Call, player: Option<Id>, first: usize) -> Result<Value> {
    let text = call.arg(first).text(ranges::CHAT_BYTES)?.to_owned();
    let options = call.optional(first + 1, |options| {
        let options = options.as_options();
        let fields = options.object(["author", "color"])?;
        let author = fields
            .optional("author", |author| author.text(ranges::NAME_BYTES))?
            .map(String::from);
        Ok((author, fields.optional("color", super::color::any_as_hex)?))
    })?;
    let (author, color) = options.unwrap_or_default();
    let line = ChatLine {
        author: author.unwrap_or_else(|| "Server".into()),
        text,
        color,
    };
    Ok(call
        .world_mut()
        .send(player, Change::Chat(player, line))
        .into())
}
