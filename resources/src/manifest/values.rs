//! The manifest's values that are more than lists of text.

use super::warn_of_unknown_key;
use crate::engine::JsEngine;
use crate::json::{LocatedText, Node, Value};
use crate::problem::{Report, TextError};
use crate::resource::{Dependency, ErrorBehavior, Language};
use crate::wording::{quoted, suggest_or_list};

/// The same as npm's limit.
pub(super) const MAX_NAME_BYTES: usize = 214;

pub(super) fn name(document: &Node) -> Result<LocatedText, TextError> {
    let missing = || {
        document
            .at
            .error(r#"the resource has no name; add one, like "name": "my_resource""#)
    };
    let node = document.get("name").ok_or_else(missing)?;
    let name = node.text("\"name\"")?;
    let text = name.text.as_str();
    if text.is_empty()
        || text.len() > MAX_NAME_BYTES
        || text.contains(char::is_control)
        || text.trim() != text
    {
        let expected =
            format!("one line of 1 to {MAX_NAME_BYTES} bytes with no space at either end");
        return Err(node.must_be("\"name\"", &expected));
    }
    Ok(name)
}

/// The server's language and the client's.
pub(super) fn languages(
    node: &Node,
    report: &mut Report,
) -> Result<[Option<Language>; 2], TextError> {
    let language = |node: &Node| {
        let is_short_form = node
            .as_text()
            .is_some_and(|text| text.eq_ignore_ascii_case("js"));
        // C# is known by its extensions alone.
        let choices = [
            ("javascript", Some(Language::JavaScript)),
            ("lua", Some(Language::Lua)),
            ("csharp", None),
        ];
        if is_short_form {
            Ok(Some(Language::JavaScript))
        } else {
            choose(node, "language", choices).map(Option::flatten)
        }
    };
    if !matches!(node.value, Value::Object(_)) {
        return Ok([language(node)?; 2]);
    }
    let (mut server, mut client) = (None, None);
    for member in node.members("\"language\"")? {
        match member.key.as_str() {
            "server" => server = language(&member.node)?,
            "client" => client = language(&member.node)?,
            _ => warn_of_unknown_key(member, ["server", "client"], report),
        }
    }
    Ok([server, client])
}

/// The sandbox's engine, and whether the server's scripts run in Node.js instead.
pub(super) fn engine(node: &Node) -> Result<(Option<JsEngine>, bool), TextError> {
    let [first, second] = JsEngine::ALL.map(|engine| (engine.name(), Some(engine)));
    let chosen = choose(
        node,
        "engine",
        [first, second, (crate::Runtime::NODE_ENGINE, None)],
    )?;
    Ok((chosen.flatten(), chosen == Some(None)))
}

pub(super) fn error_behavior(node: &Node) -> Result<ErrorBehavior, TextError> {
    let choices = [
        ("stop", ErrorBehavior::Stop),
        ("restart", ErrorBehavior::Restart),
        ("continue", ErrorBehavior::Continue),
    ];
    Ok(choose(node, "errorBehavior", choices)?.unwrap_or_default())
}

pub(super) fn dependency(
    node: &Node,
    subject: &str,
    report: &mut Report,
) -> Result<Dependency, TextError> {
    if let Some(name) = node.as_text() {
        return Ok(Dependency {
            name: name.to_owned(),
            optional: false,
        });
    }
    let expected = r#"a resource's name, or { "name": "…", "optional": true }"#;
    let name = node
        .get("name")
        .ok_or_else(|| node.must_be(subject, expected))?
        .text("\"name\"")?
        .text;
    let mut optional = false;
    for member in node.members(subject)? {
        match member.key.as_str() {
            "name" => {}
            "optional" => optional = member.node.boolean("\"optional\"")?,
            _ => warn_of_unknown_key(member, ["optional"], report),
        }
    }
    Ok(Dependency { name, optional })
}

/// The choice that `node` names in any letter case, or `None` for null.
fn choose<T: Copy, const N: usize>(
    node: &Node,
    key: &str,
    choices: [(&str, T); N],
) -> Result<Option<T>, TextError> {
    if matches!(node.value, Value::Null) {
        return Ok(None);
    }
    let given = node.text(&quoted(key))?.text;
    match choices
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(&given))
    {
        Some(&(_, choice)) => Ok(Some(choice)),
        None => {
            let advice = suggest_or_list(&given, &choices.map(|(name, _)| name));
            Err(node.at.error(format!(
                "{} can't be {}{advice}",
                quoted(key),
                quoted(&given)
            )))
        }
    }
}
