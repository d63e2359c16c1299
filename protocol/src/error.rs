//! What can be wrong with received bytes.

/// Why received bytes can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum WireError {
    #[error("this is not a Whipcord client")]
    Greeting,
    #[error(
        "the server speaks protocol versions 1 to 2 and the client version {0}: update the {older}",
        older = if *.0 < 1 { "client" } else { "server" }
    )]
    Version(u32),
    #[error("a message of {size} bytes is over the limit of {limit}")]
    TooLarge { size: usize, limit: usize },
    #[error("the world in view needs more than the client's limit of {} MiB", limit >> 20)]
    World { limit: usize },
    #[error("a message is malformed: {0}")]
    Malformed(String),
}

impl WireError {
    /// For a decoder's error, whose message may repeat some of the bytes.
    pub(crate) fn malformed(error: impl ToString) -> Self {
        Self::Malformed(whipcord_entities::text::quote(&error.to_string()))
    }
}
