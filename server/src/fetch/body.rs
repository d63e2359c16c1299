//! Reads a response's body, and undoes its content encodings.

use std::io::{self, Read};

use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use ureq::http::header;
use ureq::http::response::Parts;

use super::Failure;

pub(super) const ENCODINGS: &str = "gzip, deflate, br";
const MAX_BYTES: usize = 16 << 20;
const MAX_ENCODINGS: usize = 5;

type Decode = fn(&[u8]) -> io::Result<Vec<u8>>;

pub(super) fn read(response: &Parts, content: impl Read) -> Result<Vec<u8>, Failure> {
    if matches!(response.status.as_u16(), 204 | 205 | 304) {
        return Ok(Vec::new());
    }
    let mut body = within_limit(read_some(content).map_err(ureq::Error::from)?)?;
    let decoders = decoders(response).unwrap_or_default();
    if decoders.len() > MAX_ENCODINGS {
        return Err(Failure::TooManyEncodings);
    }
    for (name, decode) in decoders.into_iter().rev() {
        // The answer to HEAD names the encoding of a body that it doesn't have.
        if !body.is_empty() {
            body = within_limit(decode(&body).map_err(|_| Failure::Encoding(name))?)?;
        }
    }
    Ok(body)
}

/// Reads up to one byte more than the limit, since a small body can expand to a huge one.
fn read_some(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn within_limit(body: Vec<u8>) -> Result<Vec<u8>, Failure> {
    match body.len() {
        ..=MAX_BYTES => Ok(body),
        _ => Err(Failure::TooLarge),
    }
}

/// The encodings in the order that they were applied. If one is unknown, the standard leaves the
/// body as it came.
fn decoders(response: &Parts) -> Option<Vec<(&'static str, Decode)>> {
    let mut decoders = Vec::<(_, Decode)>::new();
    for list in response.headers.get_all(header::CONTENT_ENCODING) {
        for name in list.to_str().ok()?.to_lowercase().split(',') {
            decoders.push(match name.trim() {
                "gzip" | "x-gzip" => ("gzip", |bytes| read_some(MultiGzDecoder::new(bytes))),
                "deflate" => ("deflate", deflate),
                "br" => ("Brotli", brotli),
                "identity" | "" => continue,
                _ => return None,
            });
        }
    }
    Some(decoders)
}

/// `deflate` means the zlib format, but some servers leave out zlib's header.
fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    match bytes {
        [method, ..] if method & 0x0f == 8 => read_some(ZlibDecoder::new(bytes)),
        _ => read_some(DeflateDecoder::new(bytes)),
    }
}

fn brotli(bytes: &[u8]) -> io::Result<Vec<u8>> {
    match bytes {
        // This starts the large-window variant, which HTTP doesn't allow. It can need a gigabyte.
        [0x11, ..] => Err(io::ErrorKind::InvalidData.into()),
        _ => read_some(brotli_decompressor::Decompressor::new(bytes, 4096)),
    }
}
