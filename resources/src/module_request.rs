//! How a script asks for a module.

/// How a script asks for a module. A package can offer a different file for each way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RequestKind {
    /// `require`, in JavaScript or in Lua.
    Require,
    /// An `import` statement or a call of `import()`.
    Import,
}

/// Whether a file can run without a module that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// The file is ready for the module to be missing.
    Optional,
    /// It is loaded in a function or under a condition.
    Sometimes,
    Always,
}

/// A module that a file names by a literal path.
#[derive(Debug)]
pub(crate) struct LiteralRequest {
    pub request: String,
    pub kind: RequestKind,
    pub line: u32,
    pub need: Need,
}
