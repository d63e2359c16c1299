//! Finds the modules that a Lua script requires by a literal name.

use crate::module_request::{LiteralRequest, Need, RequestKind};

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(&'a str),
    Mark(&'a str),
}

/// Each counts as optional, because a name may be one that the script or the sandbox supplies.
pub(super) fn find(source: &str) -> Vec<LiteralRequest> {
    use Token::{Mark, Text, Word};
    let (mut rest, mut tokens) = (source, vec![Mark(";")]);
    while let Some(token) = next_token(&mut rest) {
        tokens.push(token);
    }
    let names = (0..tokens.len()).filter_map(|start| match tokens[start..] {
        [Mark("." | ":"), ..] => None,
        [_, Word("require"), Text(name), ..]
        | [_, Word("require"), Mark("("), Text(name), Mark(")"), ..]
        | [
            Word("pcall"),
            Mark("("),
            Word("require"),
            Mark(","),
            Text(name),
            Mark(")"),
            ..,
        ] => Some(name),
        _ => None,
    });
    let dependency = |name: &str| LiteralRequest {
        request: name.replace("\\\\", "/"),
        kind: RequestKind::Require,
        line: 1,
        need: Need::Optional,
    };
    names.map(dependency).collect()
}

fn next_token<'a>(rest: &mut &'a str) -> Option<Token<'a>> {
    while let Some(comment) = rest.trim_start().strip_prefix("--") {
        let line = || comment.split_once('\n');
        *rest = long_text(comment).or_else(line)?.1;
    }
    let text = rest.trim_start();
    let first = text.chars().next()?;
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let (token, after) = if let Some((inside, after)) = long_text(text) {
        (Token::Text(inside), after)
    } else if matches!(first, '"' | '\'') {
        let mut is_escaped = false;
        let (inside, after) = text[1..].split_once(|c| {
            let ends = c == first && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            ends
        })?;
        (Token::Text(inside), after)
    } else if is_in_word(first) {
        let (word, after) = text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()));
        (Token::Word(word), after)
    } else {
        let (mark, after) = text.split_at(if text.starts_with("..") {
            2
        } else {
            first.len_utf8()
        });
        (Token::Mark(mark), after)
    };
    *rest = after;
    Some(token)
}

/// Splits `[==[inside]==] after`.
fn long_text(text: &str) -> Option<(&str, &str)> {
    let opened = text.strip_prefix('[')?;
    let inside = opened.trim_start_matches('=').strip_prefix('[')?;
    let level = &opened[..opened.len() - inside.len() - 1];
    Some(
        inside
            .split_once(&format!("]{level}]"))
            .unwrap_or((inside, "")),
    )
}
