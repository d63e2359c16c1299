//! The `.kcdsasset` container, and the request for one.

use std::io::{self, Read};

use whipcord_resources::sealed::{Checked, FileId, SealError, Sealer, Unsealer, sealed_size};

const SECRET: [u8; 32] = [7; 32];
const HEADER: usize = 37;
const CHUNK: usize = 65_536;
const TAG: usize = 16;

fn read_all(mut reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).map(|_| bytes)
}

fn content(size: usize) -> Vec<u8> {
    (0..size).map(|index| (index % 251) as u8).collect()
}

fn seal(plain: &[u8]) -> Vec<u8> {
    read_all(Sealer::new(&SECRET, "whips", plain).unwrap()).unwrap()
}

fn open_with(secret: &[u8; 32], resource: &str, container: &[u8]) -> Result<Vec<u8>, SealError> {
    Unsealer::new(secret, resource, container)
        .and_then(read_all)
        .map_err(|error| error.downcast().unwrap())
}

fn open(container: &[u8]) -> Result<Vec<u8>, SealError> {
    open_with(&SECRET, "whips", container)
}

fn from_hex(hex: &str) -> Vec<u8> {
    (0..hex.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
        .collect()
}

/// Both values were computed from `docs/files.md` with Python's `cryptography` and `blake3`
/// packages.
#[test]
fn the_documented_formats_are_the_real_ones() {
    let container = from_hex(concat!(
        "5743534101",
        "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f",
        "461cc547b96fd34251a2025d874a21372ea6721c16",
    ));
    assert_eq!(open(&container).unwrap(), b"crack");

    let id = FileId::new(&SECRET, "whips", blake3::hash(b"crack").as_bytes());
    let hex = "0d84af1496489d8e062e0c1db798cf40615622b3787da5783a896b069f50f528";
    assert_eq!(
        (id.to_string(), id.to_request().to_vec()),
        (hex.to_owned(), from_hex(&format!("01{hex}")))
    );
}

#[test]
fn content_of_any_size_comes_back() {
    for (size, chunks) in [
        (0, 1),
        (1, 1),
        (CHUNK - 1, 1),
        (CHUNK, 2),
        (CHUNK + 1, 2),
        (2 * CHUNK, 3),
    ] {
        let container = seal(&content(size));
        assert_eq!(container.len(), HEADER + size + chunks * TAG);
        assert_eq!(sealed_size(size as u64), container.len() as u64);
        assert_eq!(open(&container).unwrap(), content(size));
    }
}

#[test]
fn it_opens_only_with_its_resource_and_secret() {
    let container = seal(b"");
    assert_eq!(
        open_with(&SECRET, "Whips", &container),
        Err(SealError::Broken)
    );
    assert_eq!(
        open_with(&[8; 32], "whips", &container),
        Err(SealError::Broken)
    );
}

#[test]
fn no_bit_may_change_and_no_byte_be_missing_or_added() {
    let container = seal(b"crack");
    for at in 0..container.len() {
        assert!(open(&container[..at]).is_err(), "cut at {at}");
        for bit in 0..8 {
            let mut changed = container.clone();
            changed[at] ^= 1 << bit;
            let expected = match at {
                0..4 => SealError::NotAContainer,
                4 => SealError::Version(changed[4]),
                _ => SealError::Broken,
            };
            assert_eq!(open(&changed), Err(expected), "byte {at}, bit {bit}");
        }
    }
    assert_eq!(
        open(&[&container[..], &[0]].concat()),
        Err(SealError::Broken)
    );
}

#[test]
fn chunks_cant_be_dropped_repeated_swapped_or_borrowed() {
    let (container, twin) = (seal(&content(2 * CHUNK)), seal(&content(2 * CHUNK)));
    let (header, body) = container.split_at(HEADER);
    let [first, second, last] = body.chunks(CHUNK + TAG).collect::<Vec<_>>()[..] else {
        panic!("three chunks")
    };
    let borrowed = &twin[HEADER..][..CHUNK + TAG];
    let forgeries: [&[&[u8]]; 6] = [
        &[first, second],
        &[first, last],
        &[second, first, last],
        &[first, first, second, last],
        &[first, second, last, last],
        &[borrowed, second, last],
    ];
    for chunks in forgeries {
        assert_eq!(
            open(&[header, &chunks.concat()].concat()),
            Err(SealError::Broken)
        );
    }
}

#[test]
fn equal_content_never_seals_alike() {
    let zeros = vec![0; 2 * CHUNK];
    let (one, other) = (seal(&zeros), seal(&zeros));
    assert_ne!(one[HEADER..][..32], other[HEADER..][..32]);
    assert_ne!(one[HEADER..][..32], one[HEADER + CHUNK + TAG..][..32]);
}

#[test]
fn reading_on_after_a_failure_keeps_failing() {
    let mut container = seal(&content(CHUNK + 5));
    container[HEADER] ^= 1;
    let mut reader = Unsealer::new(&SECRET, "whips", &container[..]).unwrap();
    assert!((0..3).all(|_| reader.read(&mut [0; 8]).is_err()));
}

#[test]
fn neither_direction_reads_more_than_a_chunk_ahead() {
    let mut endless = io::repeat(9).take(u64::MAX);
    let mut start = [0; 8];
    let container = Sealer::new(&SECRET, "whips", &mut endless).unwrap();
    Unsealer::new(&SECRET, "whips", container)
        .unwrap()
        .read_exact(&mut start)
        .unwrap();
    assert_eq!((start, u64::MAX - endless.limit()), ([9; 8], CHUNK as u64));
}

#[test]
fn content_that_arrives_in_pieces_is_sealed_whole() {
    let container =
        read_all(Sealer::new(&SECRET, "whips", b"cr".chain(&b"ack"[..])).unwrap()).unwrap();
    assert_eq!(open(&container).unwrap(), b"crack");
}

#[test]
fn checked_content_must_have_the_listed_size_and_hash() {
    let passes = |plain: &[u8], size| {
        read_all(Checked::new(plain, size, blake3::hash(b"crack").into())).is_ok()
    };
    assert!(passes(b"crack", 5));
    assert!(
        !passes(b"crick", 5) && !passes(b"crack", 4) && !passes(b"crack", 6) && !passes(b"", 5)
    );
}

#[test]
fn a_request_has_one_version_and_one_size() {
    assert!(FileId::from_request(&[1; 33]).is_some());
    for request in [&[2; 33][..], &[1; 32], &[1; 34], &[]] {
        assert_eq!(FileId::from_request(request), None);
    }
}
