//! Why a model or a clip can't be used.

/// Why a model or a clip can't be used. Messages don't name the model's file: put its name in
/// front.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("can't be read: {0}")]
    Unreadable(#[from] std::io::Error),
    #[error("is not a glTF 2.0 file: {0}")]
    NotGltf(String),
    #[error("is truncated: {0}; download or export it again")]
    Truncated(String),
    #[error("is malformed: {0}")]
    Malformed(String),
    #[error("is too large: {0}")]
    TooLarge(String),
    #[error("requires the glTF extension {0}, which is not supported; export it again without")]
    Extension(String),
    #[error("needs the file {0}, which is missing; copy it along with the model")]
    MissingBuffer(String),
    #[error(
        "keeps data in {0}, which is outside the folder that may be read; put it beside the model"
    )]
    ForeignBuffer(String),
    #[error("has no animations")]
    NoClips,
    #[error("has no clip named {name}{hint}")]
    UnknownClip { name: String, hint: String },
    #[error("has no skeleton: it has no skin, and no node is named like a body's joint")]
    NoSkeleton,
    #[error(
        "is not a humanoid that can be recognised: no joint was found for {missing}. Its joints are {joints}. \
         If it is a humanoid, give a map like {{ \"RightArm\": \"upperarm_r\" }}"
    )]
    NotHumanoid { missing: String, joints: String },
    #[error("doesn't fit the map: {0}")]
    Map(String),
    #[error("can't be imported: {0}")]
    Clip(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn malformed(what: impl Into<String>) -> Error {
    Error::Malformed(what.into())
}

/// Lists names for an error message, and counts those after the first `most`.
pub(crate) fn some_of<'a>(names: impl IntoIterator<Item = &'a str>, most: usize) -> String {
    let mut names = names.into_iter();
    let shown = names
        .by_ref()
        .take(most)
        .map(whipcord_entities::text::quote)
        .collect::<Vec<_>>()
        .join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
