//! Turns a text file into a string, however an editor or a shell saved it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::problem::{Position, Problem, TextError};

/// The limit on scripts, modules, the catalog and the skeleton.
pub(crate) const MAX_TEXT_MIB: u64 = 32;

/// DOS's `copy` ends a file with this.
const END_OF_FILE_MARK: char = '\u{1a}';

/// Reads a text file of up to 32 MiB in UTF-8, UTF-16 (with or without a byte-order mark) or
/// Windows-1252.
///
/// The result has no byte-order mark and ends its lines with `\n`; line numbers are those that an
/// editor shows.
///
/// ```
/// # let scratch = tempfile::tempdir()?;
/// # let path = scratch.path().join("note.txt");
/// std::fs::write(&path, b"caf\xe9\r\n")?;
/// assert_eq!(whipcord_resources::read_text(&path)?, "café\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_text(path: &Path) -> Result<String, Problem> {
    read_text_up_to(path, MAX_TEXT_MIB)
}

pub(crate) fn read_text_up_to(path: &Path, limit_mib: u64) -> Result<String, Problem> {
    let unreadable = |cause| Problem::unreadable(path, &cause);
    // Checked before opening, because opening a named pipe waits for a writer.
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(Problem::error(path, "is not a file"));
    }
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.len() as u64 > limit {
        return Err(Problem::error(
            path,
            format!("is larger than {limit_mib} MiB, the limit for this kind of file"),
        ));
    }
    decode(&bytes).map_err(|error| error.in_file(path))
}

pub(crate) fn decode(bytes: &[u8]) -> Result<String, TextError> {
    if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
        return Err(Position::START.error("this file is saved as UTF-32; save it as UTF-8"));
    }
    let encoding =
        Encoding::for_bom(bytes).map_or_else(|| guess_encoding(bytes), |(encoding, _)| encoding);
    let (decoded, malformed) = encoding.decode_without_bom_handling(bytes);
    let trimmed = decoded
        .trim_start_matches('\u{feff}')
        .trim_end_matches(END_OF_FILE_MARK);
    let text = trimmed.replace("\r\n", "\n").replace('\r', "\n");
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        None => Ok(text),
        Some(offset) => Err(Position::START.after(&text[..offset]).error(format!(
            "this is not {} text: the file is binary, damaged or in two encodings; retype this part and save as UTF-8",
            encoding.name()
        ))),
    }
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    // Code and JSON are largely ASCII, which UTF-16 pads with a zero byte that is always on the
    // same side.
    let zeros_from = |first: usize| {
        bytes
            .iter()
            .skip(first)
            .step_by(2)
            .filter(|&&byte| byte == 0)
            .count()
    };
    if bytes.contains(&0) {
        let (even, odd) = (zeros_from(0), zeros_from(1));
        // A file that begins as plain text had UTF-16 appended to it, as PowerShell's `>>` does.
        let begins_padded = bytes.iter().take(4).any(|&byte| byte == 0);
        if begins_padded && even.max(odd) > 2 * even.min(odd) {
            return if odd > even { UTF_16LE } else { UTF_16BE };
        }
    }
    // UTF-8 with a stray byte must be reported: reading it as Windows-1252 would garble every other
    // accent.
    let (mut sequences, mut strays) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sequences += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        strays += chunk.invalid().len();
    }
    if strays > 0 && strays >= sequences {
        WINDOWS_1252
    } else {
        UTF_8
    }
}
