//! Data as source text that people can read and edit: JSON, JavaScript, Lua or C#.

use std::fmt::Write;

use serde_json::Value as Json;
use whipcord_entities::text::is_control;
use whipcord_motion::is_plain_name;

const WIDTH: usize = 110;
const LUA_KEYWORDS: [&str; 22] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in",
    "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    JavaScript,
    Lua,
    /// A list or an object is JSON in a string, since C# would lower the first letters of its names.
    CSharp,
}

impl Syntax {
    /// Writes a value as source text, on one line if it fits. A list of numbers is never split
    /// across lines.
    pub fn literal(self, value: &Json) -> String {
        if self != Self::CSharp {
            return self.indented(value, 0);
        }
        // C# takes these for the ends of lines. JSON never has three quotes in a row.
        let json = ['\u{85}', '\u{2028}', '\u{2029}']
            .iter()
            .fold(Self::Json.literal(value), |json, end| {
                json.replace(*end, &format!("\\u{:04x}", u32::from(*end)))
            });
        match value {
            Json::Array(_) | Json::Object(_) => format!(
                "JsValue.Parse(\"\"\"\n    {}\n    \"\"\")",
                json.replace('\n', "\n    ")
            ),
            _ => json,
        }
    }

    /// Returns the bytes of a JSON file that people can edit.
    pub fn json_file(value: &Json) -> Vec<u8> {
        (Self::Json.literal(value) + "\n").into_bytes()
    }

    fn indented(self, value: &Json, indent: usize) -> String {
        let inner = |item: &Json| self.indented(item, indent + 2);
        let (items, [open, close]): (Vec<String>, _) = match value {
            Json::Array(items) if self == Self::Lua => {
                (items.iter().map(inner).collect(), ["{ ", " }"])
            }
            Json::Array(items) => (items.iter().map(inner).collect(), ["[", "]"]),
            Json::Object(fields) => (
                fields
                    .iter()
                    .map(|(name, field)| self.label(name) + &inner(field))
                    .collect(),
                ["{ ", " }"],
            ),
            Json::String(text) => return self.string(text),
            Json::Null if self == Self::Lua => return "nil".into(),
            _ => return value.to_string(),
        };
        let line = items.join(", ");
        let is_numbers = value
            .as_array()
            .is_some_and(|items| items.iter().all(Json::is_number));
        if items.is_empty() {
            format!("{}{}", open.trim(), close.trim())
        } else if is_numbers || (indent + line.len() <= WIDTH && !line.contains('\n')) {
            format!("{open}{line}{close}")
        } else {
            let (margin, last) = (
                " ".repeat(indent),
                if self == Self::Json { "" } else { "," },
            );
            let lines = items.join(&format!(",\n{margin}  "));
            format!(
                "{}\n{margin}  {lines}{last}\n{margin}{}",
                open.trim(),
                close.trim()
            )
        }
    }

    fn label(self, name: &str) -> String {
        let is_word =
            is_plain_name(name) && !name.starts_with(|first: char| first.is_ascii_digit());
        match self {
            // As a plain key, even a quoted one, this name would set the object's prototype.
            Self::JavaScript if name == "__proto__" => format!("[{}]: ", self.string(name)),
            Self::JavaScript if is_word => format!("{name}: "),
            Self::Json | Self::JavaScript | Self::CSharp => format!("{}: ", self.string(name)),
            Self::Lua if is_word && !LUA_KEYWORDS.contains(&name) => format!("{name} = "),
            Self::Lua => format!("[{}] = ", self.string(name)),
        }
    }

    fn string(self, text: &str) -> String {
        let quote = match self {
            Self::Json | Self::CSharp => return Json::from(text).to_string(),
            Self::JavaScript => '\'',
            Self::Lua => '"',
        };
        let mut literal = String::from(quote);
        for character in text.chars() {
            match character {
                _ if character == quote || character == '\\' => literal.extend(['\\', character]),
                _ if is_control(character) => {
                    _ = write!(literal, "\\u{{{:x}}}", u32::from(character))
                }
                _ => literal.push(character),
            }
        }
        literal + &quote.to_string()
    }
}
