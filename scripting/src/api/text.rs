//! Text and bytes: Lua's `json`, `TextEncoder`, `TextDecoder` and `crypto`.

use std::cell::{Cell, RefCell};

use whipcord_resources::Language;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::params::JsonText;
use super::table::{Call, Options, Output, Param, Type, api};
use crate::handle::Handle;
use crate::host::Copying;

pub(super) struct Json;

/// An empty table is written as `{}`, unless it began as a list. A JSON `null` is `nil`, or the
/// global `null` inside a list.
#[api(namespace = "json")]
impl Json {
    /// Writes a value as JSON text.
    fn encode(value: ExactJson) -> String {
        value.0
    }

    /// Parses JSON text. A whole number that fits in 64 bits is kept exactly.
    fn decode(call: &Call, text: &str) -> Result<Value> {
        parse_json(call, text.trim_start_matches('\u{feff}'))
    }
}

/// JSON text, in which an integer keeps all its digits.
struct ExactJson(String);

impl<'a> Param<'a> for ExactJson {
    fn ty() -> Type {
        Type::Any
    }

    fn read(call: &Call<'a>, reader: &Reader<'a>) -> Result<Self> {
        JsonText::read(call, reader).map(|text| Self(text.0))
    }

    fn copying() -> Copying {
        Copying::LongIntegers
    }
}

/// Parses JSON from outside into what the calling script's language can hold.
pub(super) fn parse_json(call: &Call, text: &str) -> Result<Value> {
    let parse = match call.run.language() {
        Some(Language::Lua) => Value::from_json_text_exactly,
        _ => Value::from_json_text,
    };
    parse(text).or_else(|_| parse(&without_half_pairs(text)))
}

/// Replaces each escape of half a surrogate pair, which UTF-8 can't hold, with that of U+FFFD.
fn without_half_pairs(text: &str) -> String {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut at) = (text.to_owned(), 0);
    while at < text.len() {
        at += match unit(at) {
            Some(0xd800..0xdc00) if matches!(unit(at + 6), Some(0xdc00..0xe000)) => 12,
            Some(0xd800..0xe000) => {
                mended.replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ if text.as_bytes()[at] == b'\\' => 2,
            _ => 1,
        };
    }
    mended
}

pub(super) struct Crypto;

#[api(namespace = "crypto")]
impl Crypto {
    /// A version 4 UUID that can't be guessed.
    #[name = "randomUUID"]
    fn random_uuid(call: &Call) -> String {
        let mut bytes = [0; 16];
        call.host.random.fill_secret(&mut bytes);
        (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
        let hex = format!("{:032x}", u128::from_be_bytes(bytes));
        let parts = [0..8, 8..12, 12..16, 16..20, 20..32];
        parts.map(|part| &hex[part]).join("-")
    }
}

#[derive(Output)]
pub(super) struct TextEncoder(Value);

/// Encodes text as UTF-8. In Lua, bytes are a string.
#[api(class = "TextEncoder")]
impl TextEncoder {
    /// Makes an encoder.
    #[constructor]
    fn new() -> Self {
        Self(Handle::carrying("TextEncoder", ()))
    }

    /// Always `'utf-8'`.
    #[getter]
    fn encoding() -> &'static str {
        "utf-8"
    }

    /// The text's bytes.
    #[method]
    fn encode(text: Option<&str>) -> Vec<u8> {
        text.unwrap_or_default().into()
    }
}

#[derive(Output)]
pub(super) struct TextDecoder(Value);

/// Decodes UTF-8 into text.
#[api(class = "TextDecoder")]
impl TextDecoder {
    /// Makes a decoder. With `fatal`, it throws on bytes that aren't UTF-8.
    #[constructor]
    fn new(_encoding: Option<Utf8>, options: Option<DecoderOptions>) -> Self {
        let options = options.unwrap_or_default();
        let decoder = Decoder {
            fatal: options.fatal == Some(true),
            keeps_bom: options.ignore_bom == Some(true),
            pending: RefCell::default(),
            has_begun: Cell::default(),
        };
        Self(Handle::carrying("TextDecoder", decoder))
    }

    /// Always `'utf-8'`.
    #[getter]
    fn encoding() -> &'static str {
        "utf-8"
    }

    /// Whether it throws on bytes that aren't UTF-8.
    #[getter]
    fn fatal(this: &Decoder) -> bool {
        this.fatal
    }

    /// Whether it keeps a byte order mark at the start.
    #[getter]
    #[name = "ignoreBOM"]
    fn ignore_bom(this: &Decoder) -> bool {
        this.keeps_bom
    }

    /// The bytes' text. With `stream`, a character may continue in the next call.
    #[method]
    fn decode(
        this: &Decoder,
        bytes: Option<Bytes>,
        options: Option<DecodeOptions>,
    ) -> Result<String> {
        let streams = options.unwrap_or_default().stream == Some(true);
        this.decode(bytes.map_or(&[], |bytes| bytes.0), streams)
    }
}

#[derive(Options)]
#[options(inline)]
struct DecoderOptions {
    fatal: Option<bool>,
    #[name = "ignoreBOM"]
    ignore_bom: Option<bool>,
}

#[derive(Options)]
#[options(inline)]
struct DecodeOptions {
    stream: Option<bool>,
}

/// The name of the only encoding that there is.
#[derive(Param)]
#[param(read = utf8, ty = Type::String)]
struct Utf8(());

fn utf8(reader: &Reader) -> Result<()> {
    match reader.string()?.trim().to_lowercase().as_str() {
        "utf-8" | "utf8" => Ok(()),
        _ => Err(reader.out_of_range("'utf-8'")),
    }
}

#[derive(Param)]
#[param(read = bytes, ty = Type::Bytes.or(Type::Buffer))]
struct Bytes<'a>(&'a [u8]);

/// Binary data, or a string's bytes.
pub(super) fn bytes<'a>(reader: &Reader<'a>) -> Result<&'a [u8]> {
    match reader.value() {
        Value::String(text) => Ok(text.as_bytes()),
        Value::Bytes(bytes) => Ok(bytes),
        _ => Err(reader.wrong_type("a string, a Uint8Array or an ArrayBuffer")),
    }
}

struct Decoder {
    fatal: bool,
    keeps_bom: bool,
    /// In a stream, the start of a character that the last chunk cut off.
    pending: RefCell<Vec<u8>>,
    /// Whether the stream has given any text, after which a byte order mark is text too.
    has_begun: Cell<bool>,
}

impl Decoder {
    fn decode(&self, chunk: &[u8], streams: bool) -> Result<String> {
        let mut bytes = [&self.pending.take(), chunk].concat();
        let has_begun = self.has_begun.take();
        if streams {
            let last = bytes.utf8_chunks().last();
            let last = last.map(|chunk| chunk.invalid()).unwrap_or_default();
            let is_cut = std::str::from_utf8(last).is_err_and(|error| error.error_len().is_none());
            let whole = bytes.len() - if is_cut { last.len() } else { 0 };
            self.pending.replace(bytes.split_off(whole));
            self.has_begun.set(has_begun || !bytes.is_empty());
        }
        if self.fatal && std::str::from_utf8(&bytes).is_err() {
            return Err(ScriptError::type_error("the bytes are not UTF-8"));
        }
        let text = String::from_utf8_lossy(&bytes);
        match text.strip_prefix('\u{feff}') {
            Some(rest) if !has_begun && !self.keeps_bom => Ok(rest.into()),
            _ => Ok(text.into()),
        }
    }
}
