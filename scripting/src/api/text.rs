//! Text and bytes: Lua's `json`, `TextEncoder`, `TextDecoder` and `crypto`.

use std::cell::{Cell, RefCell};

use whipcord_protocol::read::Reader;
use whipcord_protocol::{Result, ScriptError, Value};
use whipcord_resources::Language;

use super::{Call, Group};
use crate::handle::Handle;

pub(super) fn json() -> Group {
    Group::namespace(
        "json",
        "An empty table is written as `{}`, unless it began as a list. A JSON `null` is `nil`, or the global `null` inside a list.",
    )
    .only_in(Language::Lua)
    .function("encode(value: any): string", "A value as JSON text.", |call| {
        call.arg(0).or_clear()?;
        call.arg(0).json().map(Value::from)
    })
    .function("decode(text: string): any", "The value of JSON text.", |call| {
        Value::from_json_text(call.arg(0).string()?.trim_start_matches('\u{feff}'))
    })
}

pub(super) fn crypto() -> Group {
    Group::namespace("crypto", "").function(
        "randomUUID(): string",
        "A version 4 UUID that can't be guessed.",
        |call| {
            let mut bytes = [0; 16];
            call.host.random.fill_secret(&mut bytes);
            (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
            let hex = format!("{:032x}", u128::from_be_bytes(bytes));
            Ok([
                &hex[..8],
                &hex[8..12],
                &hex[12..16],
                &hex[16..20],
                &hex[20..],
            ]
            .join("-")
            .into())
        },
    )
}

/// A string's bytes, or binary data.
pub(super) fn bytes<'a>(reader: &Reader<'a>) -> Result<&'a [u8]> {
    match reader.value() {
        Value::String(text) => Ok(text.as_bytes()),
        Value::Bytes(bytes) => Ok(bytes),
        _ => Err(reader.wrong_type("a string, a Uint8Array or an ArrayBuffer")),
    }
}

pub(super) fn encoder() -> Group {
    Group::class("TextEncoder", "Text to UTF-8. In Lua, bytes are a string.")
        .constructed_by("new()", "An encoder.", |_| {
            Ok(Handle::carrying("TextEncoder", ()))
        })
        .getter("encoding: string", "`'utf-8'`.", |_| Ok("utf-8".into()))
        .method(
            "encode(text?: string): Uint8Array",
            "The text's bytes.",
            |call| {
                Ok(Value::Bytes(
                    call.optional(0, Reader::string)?.unwrap_or_default().into(),
                ))
            },
        )
}

struct Decoder {
    fatal: bool,
    keeps_mark: bool,
    /// While a stream is under way: the start of a character that the last chunk cut off.
    pending: RefCell<Vec<u8>>,
    /// Whether the stream has given any text, after which a byte order mark is text too.
    has_begun: Cell<bool>,
}

pub(super) fn decoder() -> Group {
    Group::class("TextDecoder", "UTF-8 to text.")
        .constructed_by(
            "new(encoding?: string, options?: { fatal?: boolean, ignoreBOM?: boolean })",
            "With `fatal`, bytes that aren't UTF-8 throw.",
            |call| {
                if call.optional(0, Reader::string)?.is_some_and(|name| {
                    !matches!(name.trim().to_lowercase().as_str(), "utf-8" | "utf8")
                }) {
                    return Err(call.arg(0).out_of_range("'utf-8'"));
                }
                let flag = |name| {
                    call.optional(1, |options| {
                        options
                            .as_options()
                            .object(["fatal", "ignoreBOM"])?
                            .boolean(name)
                    })
                    .map(|flag| flag == Some(Some(true)))
                };
                Ok(Handle::carrying(
                    "TextDecoder",
                    Decoder {
                        fatal: flag("fatal")?,
                        keeps_mark: flag("ignoreBOM")?,
                        pending: RefCell::default(),
                        has_begun: Cell::default(),
                    },
                ))
            },
        )
        .getter("encoding: string", "`'utf-8'`.", |_| Ok("utf-8".into()))
        .method(
            "decode(bytes?: Uint8Array | ArrayBuffer, options?: { stream?: boolean }): string",
            "The bytes' text. With `stream`, a character may continue in the next call.",
            decode,
        )
}

fn decode(call: &Call) -> Result<Value> {
    let (decoder, given) = (
        call.data::<Decoder>(),
        call.optional(0, bytes)?.unwrap_or_default(),
    );
    let streams = call.optional(1, |options| {
        options.as_options().object(["stream"])?.boolean("stream")
    })? == Some(Some(true));
    let (mut bytes, has_begun) = (
        [&decoder.pending.take(), given].concat(),
        decoder.has_begun.take(),
    );
    if streams {
        let last = bytes
            .utf8_chunks()
            .last()
            .map(|chunk| chunk.invalid())
            .unwrap_or_default();
        let cut_off = if std::str::from_utf8(last).is_err_and(|error| error.error_len().is_none()) {
            last.len()
        } else {
            0
        };
        decoder
            .pending
            .replace(bytes.split_off(bytes.len() - cut_off));
        decoder.has_begun.set(has_begun || !bytes.is_empty());
    }
    if decoder.fatal && std::str::from_utf8(&bytes).is_err() {
        return Err(ScriptError::type_error("the bytes are not UTF-8"));
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text
        .strip_prefix('\u{feff}')
        .filter(|_| !has_begun && !decoder.keeps_mark)
        .unwrap_or(&text)
        .into())
}
