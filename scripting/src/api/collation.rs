//! Alphabetical order, for `localeCompare`: first by letters, then by accents, then by case.
//!
//! It agrees with Unicode's default order for ASCII and for the languages of Europe that are written
//! in Latin letters. Other letters follow those, by code point.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::table::Options;

/// Each of these lists is in order.
const PUNCTUATION: &str = "\t\n\u{b}\u{c}\r _-–—,;:!¡?¿.·'‘’‚\"“”„«»()[]{}§¶@*/\\&#%";
const SYMBOLS: &str = "`^°©®+±÷×<=>¬|~";
const CURRENCIES: &str = "¤¢$£¥€";
const ACCENTS: &str = "\u{301}\u{300}\u{306}\u{302}\u{30c}\u{30a}\u{308}\u{30b}\u{303}\u{307}\u{338}\u{327}\u{328}\u{304}";

/// What a character counts as before accents and case are looked at.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Base {
    Punctuation(usize),
    Symbol(usize),
    OtherSymbol(char),
    Currency(usize),
    /// How many digits it has, and the digits, without leading zeros.
    Number(usize, String),
    Letter(char),
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    bases: Vec<Base>,
    /// A zero for each base, followed by its accents.
    accents: Vec<usize>,
    cases: Vec<bool>,
}

#[derive(Options)]
#[options(inline)]
pub(super) struct Collation {
    ignore_accents: Option<bool>,
    ignore_case: Option<bool>,
    ignore_punctuation: Option<bool>,
    numeric: Option<bool>,
    upper_first: Option<bool>,
}

impl Collation {
    pub(super) fn compare(&self, a: &str, b: &str) -> Ordering {
        self.key(a).cmp(&self.key(b))
    }

    fn key(&self, text: &str) -> SortKey {
        let mut key = SortKey::default();
        let mut follows_digit = false;
        for (c, is_upper) in text.nfkd().flat_map(spelt_out) {
            let extends_number = std::mem::replace(&mut follows_digit, c.is_ascii_digit());
            if is_combining_mark(c) {
                key.accents
                    .push(ACCENTS.find(c).map_or(c as usize, |at| at + 1));
            } else if let Some(Base::Number(length, digits)) = key.bases.last_mut()
                && self.numeric == Some(true)
                && extends_number
                && follows_digit
            {
                if digits == "0" {
                    digits.clear();
                }
                digits.push(c);
                *length = digits.len();
            } else if let Some(base) = self.base(c) {
                key.bases.push(base);
                key.accents.push(0);
                key.cases.push(is_upper != (self.upper_first == Some(true)));
            }
        }
        if self.ignore_accents == Some(true) {
            key.accents.clear();
        }
        if self.ignore_case == Some(true) {
            key.cases.clear();
        }
        key
    }

    fn base(&self, c: char) -> Option<Base> {
        match c {
            '0'..='9' => Some(Base::Number(1, c.into())),
            _ if c.is_alphanumeric() => Some(Base::Letter(c)),
            _ if let Some(at) = PUNCTUATION.find(c) => {
                (self.ignore_punctuation != Some(true)).then_some(Base::Punctuation(at))
            }
            _ if let Some(at) = SYMBOLS.find(c) => Some(Base::Symbol(at)),
            _ if let Some(at) = CURRENCIES.find(c) => Some(Base::Currency(at)),
            _ => (!c.is_control()).then_some(Base::OtherSymbol(c)),
        }
    }
}

/// A character in lower case, with whether it was in upper case. Letters that Unicode doesn't take
/// apart become plain letters and an accent.
fn spelt_out(c: char) -> impl Iterator<Item = (char, bool)> {
    let lower = c.to_lowercase().next().unwrap_or(c);
    let parts = match lower {
        'ß' => "s\u{1dd0}s",
        'æ' => "a\u{1dd0}e",
        'œ' => "o\u{1dd0}e",
        'ø' => "o\u{338}",
        'đ' => "d\u{335}",
        'ð' => "d\u{1dd0}",
        'ł' => "l\u{335}",
        _ => "",
    };
    let parts = parts.chars().chain(parts.is_empty().then_some(lower));
    parts.map(move |part| (part, lower != c))
}
