//! What the fuzz targets and their seeds share: one input as a list of things that happen to a
//! connection.

/// The password of the server that is fuzzed.
pub const PASSWORD: &str = "open";
/// The files of a server folder, of which an input's first byte picks one.
pub const FILES: [&str; 4] = [
    "resources/a/package.json",
    "server.json",
    "catalog.json",
    "skeleton.json",
];
/// What containers are sealed with.
pub const SECRET: [u8; 32] = [7; 32];

/// An input is any number of these, each a byte for its kind, two for its length, and its bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// A message, which is given a true length so that a mutation doesn't spoil all that follows.
    Frame,
    /// Bytes of the stream as they are.
    Raw,
    Datagram,
    /// Time passes: a hundredth of a second for each unit of the first byte.
    Wait,
}

impl Step {
    pub fn write(self, bytes: &[u8], input: &mut Vec<u8>) {
        input.push(self as u8);
        input.extend((bytes.len() as u16).to_le_bytes());
        input.extend(bytes);
    }

    /// The steps of an input, with frames turned into raw bytes.
    pub fn read_all(mut input: &[u8]) -> impl Iterator<Item = (Self, Vec<u8>)> {
        std::iter::from_fn(move || {
            let (&[kind, low, high], rest) = input.split_first_chunk()?;
            let bytes;
            (bytes, input) = rest.split_at(rest.len().min(u16::from_le_bytes([low, high]).into()));
            Some(
                match [Self::Frame, Self::Raw, Self::Datagram, Self::Wait][usize::from(kind % 4)] {
                    Self::Frame => (
                        Self::Raw,
                        [&(bytes.len() as u32).to_le_bytes(), bytes].concat(),
                    ),
                    step => (step, bytes.to_vec()),
                },
            )
        })
    }
}

/// How long a [`Step::Wait`] lasts.
pub fn seconds(bytes: &[u8]) -> f64 {
    f64::from(bytes.first().copied().unwrap_or(0)) / 100.0
}

/// Text that is shown to a person must not be able to work their terminal.
#[track_caller]
pub fn assert_printable(text: &str) {
    assert!(
        !text.contains(|c| whipcord_entities::text::is_control(c) && c != '\t'),
        "{text:?}"
    );
}
