//! What the JavaScript adapters share.

mod modules;

pub(super) use self::modules::Modules;
