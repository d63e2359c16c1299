//! `Color`.

use whipcord_protocol::ranges::{BYTE, Range, UNIT};
use whipcord_protocol::read::Reader;
use whipcord_protocol::{Result, Value};

use super::vectors::{Numbers, lerp, with_copies};
use super::{Call, Group};

const COLOR: Numbers<4> = Numbers {
    class: "Color",
    fields: ["r", "g", "b", "a"],
    range: UNIT,
};

pub(super) fn color() -> Group {
    let class = Group::class(
        "kcds.math.Color",
        "Red, green, blue and alpha, each from 0 to 1. Methods that return `this` change the colour.",
    )
    .with_fields(&COLOR.fields)
    .constructed_by("new(r?: number, g?: number, b?: number, a?: number)", "With no arguments, black.", |call| {
        COLOR.arguments(call, [0.0, 0.0, 0.0, 1.0].map(Some))
    })
    .function("fromRGB(r: number, g: number, b: number, a?: number): Color", "From parts of 0 to 255.", from_rgb)
    .function("fromHex(hex: string): Color", "From `#rgb`, `#rrggbb` or `#rrggbbaa`.", |call| {
        COLOR.make(from_hex(&call.arg(0))?)
    })
    .function("white(): Color", "#ffffff.", |_| COLOR.make([1.0; 4]))
    .function("black(): Color", "#000000.", |_| COLOR.make([0.0, 0.0, 0.0, 1.0]))
    .function("red(): Color", "#ff0000.", |_| COLOR.make([1.0, 0.0, 0.0, 1.0]))
    .function("green(): Color", "#00ff00.", |_| COLOR.make([0.0, 1.0, 0.0, 1.0]))
    .function("blue(): Color", "#0000ff.", |_| COLOR.make([0.0, 0.0, 1.0, 1.0]))
    .function("yellow(): Color", "#ffff00.", |_| COLOR.make([1.0, 1.0, 0.0, 1.0]))
    .function("cyan(): Color", "#00ffff.", |_| COLOR.make([0.0, 1.0, 1.0, 1.0]))
    .function("magenta(): Color", "#ff00ff.", |_| COLOR.make([1.0, 0.0, 1.0, 1.0]))
    .function("transparent(): Color", "#00000000.", |_| COLOR.make([0.0; 4]))
    .mutator(
        "set(r: number, g: number, b: number, a?: number): this",
        "Sets every part; alpha is 1 unless given.",
        |call| COLOR.arguments(call, [None, None, None, Some(1.0)]),
    )
    .mutator("lerp(other: Color, share: number): this", "Moves a share, 0 to 1, of the way to the other.", |call| {
        COLOR.make(
            lerp(COLOR.this(call)?, COLOR.read(&call.arg(0))?, call.arg(1).number(UNIT)?).map(|part| part.min(1.0)),
        )
    })
    .method("toHex(alpha?: boolean): string", "As `#rrggbb`, or with `true` as `#rrggbbaa`.", |call| {
        let parts = if call.optional(0, Reader::boolean)? == Some(true) { 4 } else { 3 };
        Ok(hex(&COLOR.this(call)?[..parts]).into())
    });
    with_copies(class)
}

fn from_rgb(call: &Call) -> Result<Value> {
    let [r, g, b] = [0, 1, 2].map(|index| call.arg(index).number(BYTE));
    COLOR.make(
        [
            r?,
            g?,
            b?,
            call.optional(3, |alpha| alpha.number(BYTE))?
                .unwrap_or(255.0),
        ]
        .map(|part| part / 255.0),
    )
}

fn from_hex(reader: &Reader) -> Result<[f64; 4]> {
    let text = reader.string()?;
    let digits: Option<Vec<u32>> = text
        .strip_prefix('#')
        .unwrap_or(text)
        .chars()
        .take(9)
        .map(|digit| digit.to_digit(16))
        .collect();
    let bytes: Vec<u32> = match digits {
        Some(digits) if matches!(digits.len(), 3 | 4) => {
            digits.iter().map(|digit| digit * 17).collect()
        }
        Some(digits) if matches!(digits.len(), 6 | 8) => digits
            .chunks(2)
            .map(|pair| pair[0] * 16 + pair[1])
            .collect(),
        _ => return Err(reader.wrong_type("a colour like #rgb, #rrggbb or #rrggbbaa")),
    };
    Ok(std::array::from_fn(|index| {
        bytes
            .get(index)
            .map_or(1.0, |&byte| f64::from(byte) / 255.0)
    }))
}

fn hex(parts: &[f64]) -> String {
    parts.iter().fold("#".into(), |text, part| {
        format!("{text}{:02x}", (part * 255.0).round() as u8)
    })
}

/// A `Color`, a hex string or a number like `0xff8800`, as `#rrggbb`.
pub(super) fn any_as_hex(reader: &Reader) -> Result<String> {
    match reader.value() {
        Value::String(_) => from_hex(reader).map(|parts| hex(&parts[..3])),
        Value::Number(_) => reader
            .number(Range::whole(0.0, f64::from(0xff_ff_ff)))
            .map(|number| format!("#{:06x}", number as u32)),
        _ => COLOR.read(reader).map(|parts| hex(&parts[..3])),
    }
}
