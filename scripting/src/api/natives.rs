//! What JavaScript's standard globals need from Rust. They take this namespace out of sight before
//! any script runs, so it is in no declaration.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use whipcord_entities::ranges::Range;

use super::collation::Collation;
use super::table::{Call, Param, api};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::RequireNone),
);

pub(super) struct Natives;

#[api(namespace = "__natives")]
impl Natives {
    /// Bytes that can't be guessed.
    fn random_bytes(call: &Call, count: ByteCount) -> Vec<u8> {
        let mut bytes = vec![0; count.0];
        call.host.random.fill_secret(&mut bytes);
        bytes
    }

    /// The web's forgiving decoding, with one character for each byte.
    #[name = "fromBase64"]
    fn decode_base64(text: &str) -> Option<String> {
        let text = text.replace(|c: char| c.is_ascii_whitespace(), "");
        let unpadded = text.strip_suffix("==").or(text.strip_suffix('='));
        let unpadded = unpadded.filter(|_| text.len().is_multiple_of(4));
        let bytes = BASE64.decode(unpadded.unwrap_or(&text)).ok()?;
        Some(bytes.into_iter().map(char::from).collect())
    }

    /// Encodes text that has one character for each byte.
    #[name = "toBase64"]
    fn encode_base64(text: &str) -> Option<String> {
        let bytes: Option<Vec<u8>> = text.chars().map(|c| c.try_into().ok()).collect();
        Some(BASE64.encode(bytes?))
    }

    /// Gives -1, 0 or 1.
    fn collate(a: &str, b: &str, options: Option<Collation>) -> f64 {
        (options.unwrap_or_default().compare(a, b) as i8).into()
    }
}

#[derive(Param)]
#[param(number = Range::whole(0.0, 65536.0))]
struct ByteCount(usize);
