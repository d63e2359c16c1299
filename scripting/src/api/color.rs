//! `Color`.

use whipcord_entities::ranges::{BYTE, Range, UNIT};
use whipcord_resources::Difference;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use super::numbers::{CommonMethods, Numbers, lerp};
use super::table::{Call, Group, Output, Param, Receiver, Type, api};

const CLASS: Numbers<4> = Numbers {
    class: "Color",
    fields: ["r", "g", "b", "a"],
    range: UNIT,
};

pub(super) fn class() -> Group {
    let group = Color::group().with_fields(&CLASS.fields);
    group.with(CommonMethods::entries())
}

#[derive(Param)]
#[param(read = CLASS.read, ty = Type::Named(CLASS.class))]
struct Color([f64; 4]);

/// Red, green, blue and alpha, each from 0 to 1. Methods that return `this` change the colour.
#[api(class = "kcds.math.Color")]
impl Color {
    /// Makes a colour. With no arguments, it is black.
    #[constructor]
    fn new(r: Option<Share>, g: Option<Share>, b: Option<Share>, a: Option<Share>) -> Self {
        let [r, g, b] = [r, g, b].map(|part| part.map_or(0.0, |part| part.0));
        Self([r, g, b, a.map_or(1.0, |a| a.0)])
    }

    /// Makes a colour from parts of 0 to 255.
    #[name = "fromRGB"]
    fn from_rgb(r: Byte, g: Byte, b: Byte, a: Option<Byte>) -> Self {
        Self([r.0, g.0, b.0, a.map_or(255.0, |a| a.0)].map(|part| part / 255.0))
    }

    /// Makes a colour from `#rgb`, `#rrggbb` or `#rrggbbaa`.
    fn from_hex(hex: HexParts) -> Self {
        Self(hex.0)
    }

    /// The colour `#ffffff`.
    fn white() -> Self {
        Self([1.0; 4])
    }

    /// The colour `#000000`.
    fn black() -> Self {
        Self([0.0, 0.0, 0.0, 1.0])
    }

    /// The colour `#ff0000`.
    fn red() -> Self {
        Self([1.0, 0.0, 0.0, 1.0])
    }

    /// The colour `#00ff00`.
    fn green() -> Self {
        Self([0.0, 1.0, 0.0, 1.0])
    }

    /// The colour `#0000ff`.
    fn blue() -> Self {
        Self([0.0, 0.0, 1.0, 1.0])
    }

    /// The colour `#ffff00`.
    fn yellow() -> Self {
        Self([1.0, 1.0, 0.0, 1.0])
    }

    /// The colour `#00ffff`.
    fn cyan() -> Self {
        Self([0.0, 1.0, 1.0, 1.0])
    }

    /// The colour `#ff00ff`.
    fn magenta() -> Self {
        Self([1.0, 0.0, 1.0, 1.0])
    }

    /// The colour `#00000000`.
    fn transparent() -> Self {
        Self([0.0; 4])
    }

    /// Sets every part. Alpha is 1 unless it is given.
    #[mutator]
    fn set(r: Share, g: Share, b: Share, a: Option<Share>) -> Self {
        Self([r.0, g.0, b.0, a.map_or(1.0, |a| a.0)])
    }

    /// Moves it a share of the way, from 0 to 1, to the other colour.
    #[mutator]
    fn lerp(this: Self, other: Self, share: Share) -> Self {
        Self(lerp(this.0, other.0, share.0).map(|part| part.min(1.0)))
    }

    /// Writes it as `#rrggbb`, or with `true` as `#rrggbbaa`.
    #[method]
    fn to_hex(alpha: Option<bool>, this: Self) -> String {
        let parts = if alpha == Some(true) { 4 } else { 3 };
        hex(&this.0[..parts])
    }
}

impl Receiver<'_> for Color {
    fn of(call: &Call) -> Result<Self> {
        CLASS.this(call).map(Self)
    }
}

impl Output for Color {
    fn ty() -> Type {
        Type::Named(CLASS.class)
    }

    fn into_value(self) -> Value {
        CLASS.instance(self.0)
    }
}

#[derive(Param)]
#[param(number = UNIT)]
struct Share(f64);

#[derive(Param)]
#[param(number = BYTE)]
struct Byte(f64);

/// The parts of a colour that was given as a hex string.
#[derive(Param)]
#[param(read = hex_parts, ty = Type::String)]
struct HexParts([f64; 4]);

/// A `Color`, a hex string or a number, turned into `#rrggbb`.
pub(super) struct HexColor(pub(super) String);

impl HexColor {
    /// As `0xRRGGBB`.
    pub(super) fn number(&self) -> Option<u32> {
        u32::from_str_radix(&self.0[1..], 16).ok()
    }
}

impl Param<'_> for HexColor {
    fn ty() -> Type {
        Type::Named(CLASS.class).or(Type::String).or(Type::Number)
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let number = |most: u32| reader.number(Range::whole(0.0, most.into()));
        Ok(Self(match reader.value() {
            Value::String(_) => hex(&hex_parts(reader)?[..3]),
            Value::Number(_) => {
                let rgb = call.read_by_edition(
                    Difference::ColorNumberHasAlpha,
                    || number(0xff_ff_ff).map(|rgb| rgb as u32),
                    || number(u32::MAX).map(|rgba| rgba as u32 >> 8),
                )?;
                format!("#{rgb:06x}")
            }
            _ => hex(&CLASS.read(reader)?[..3]),
        }))
    }
}

fn hex_parts(reader: &Reader) -> Result<[f64; 4]> {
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
