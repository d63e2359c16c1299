//! The types and functions of the header. Their comments become its comments, and those of the C# binding.

pub(crate) mod connecting;
pub(crate) mod entities;
pub(crate) mod events;
pub(crate) mod files;
pub(crate) mod frame;
pub(crate) mod input;
pub(crate) mod presentation;
pub(crate) mod values;
