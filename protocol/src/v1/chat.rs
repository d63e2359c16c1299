//! Version 1's lines of chat, which are shorter than today's.

use crate::{ChatLine, WireError};

/// The longest line that either end of version 1 accepts.
pub const CHAT_BYTES: usize = 1024;

/// Splits a line between characters, into as few lines as version 1 can carry it in.
pub fn chat_parts(line: &ChatLine) -> Vec<ChatLine> {
    let (mut parts, mut rest) = (Vec::new(), line.text.as_str());
    while parts.is_empty() || !rest.is_empty() {
        let (text, after) = rest.split_at(rest.floor_char_boundary(CHAT_BYTES));
        parts.push(ChatLine {
            author: line.author.clone(),
            text: text.to_owned(),
            color: line.color.clone(),
        });
        rest = after;
    }
    parts
}

/// Checks that a line is short enough for version 1.
pub fn check_chat(text: &str) -> Result<(), WireError> {
    if text.len() > CHAT_BYTES {
        return Err(WireError::Malformed(
            "a chat line's length is out of range".into(),
        ));
    }
    Ok(())
}
