//! Any bytes can be tried as a container or a request, and a real container opens only while it is
//! unchanged.
#![no_main]

use std::io::{self, Read};
use std::sync::LazyLock;

use whipcord_fuzz::SECRET;
use whipcord_resources::sealed::{FileId, Sealer, Unsealer, sealed_size};

/// Content and its container: empty, short, and on both sides of a chunk's end.
static KNOWN: LazyLock<[(Vec<u8>, Vec<u8>); 4]> = LazyLock::new(|| {
    [0, 100, 65_535, 65_537]
        .map(|size| (0..size).map(|index| index as u8).collect())
        .map(|content: Vec<u8>| {
            let container = seal(&content);
            (content, container)
        })
});

fn seal(content: &[u8]) -> Vec<u8> {
    let mut container = Vec::new();
    Sealer::new(&SECRET, "r", content)
        .and_then(|mut sealer| sealer.read_to_end(&mut container))
        .unwrap();
    container
}

fn open(container: &[u8]) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    Unsealer::new(&SECRET, "r", container)?
        .read_to_end(&mut content)
        .map(|_| content)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    FileId::from_request(input)
        .into_iter()
        .for_each(|id| assert_eq!(id.to_request(), input));
    open(input)
        .into_iter()
        .for_each(|content| assert_eq!(sealed_size(content.len() as u64), input.len() as u64));
    assert_eq!(open(&seal(input)).unwrap(), input);

    let Some((&which, edits)) = input.split_first() else {
        return;
    };
    let (content, original) = &KNOWN[usize::from(which) % KNOWN.len()];
    let mut edited = original.clone();
    for &[kind, a, b, c, byte] in edits.as_chunks().0.iter().take(8) {
        let at = u32::from_le_bytes([a, b, c, 0]) as usize % (edited.len() + 1);
        match kind % 4 {
            0 => edited.truncate(at),
            1 => edited.insert(at, byte),
            2 => edited.get_mut(at).into_iter().for_each(|old| *old ^= byte),
            _ => edited.extend_from_within(at..),
        }
    }
    assert_eq!(
        open(&edited).ok().as_ref(),
        (edited == *original).then_some(content)
    );
});
