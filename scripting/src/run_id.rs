//! The id that says which resource owns a thing.

/// Identifies one run of a resource, and differs for every start. Whatever a script makes is
/// recorded against this id, so that stopping the resource can remove it.
pub(crate) type RunId = u64;
