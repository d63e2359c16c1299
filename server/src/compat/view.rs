//! The cache behind the released accessors.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use whipcord_entities::Id;
use whipcord_protocol::v1::{PlayerState, PropState};

/// The entities as released players and props, which the hub lends out. It is built only when asked
/// for.
#[derive(Debug, Default)]
pub(crate) struct ReleasedView {
    pub(super) players: OnceLock<FxHashMap<Id, PlayerState>>,
    pub(super) props: OnceLock<Vec<(Id, PropState)>>,
}

impl ReleasedView {
    pub(crate) fn clear(&mut self) {
        self.players.take();
        self.props.take();
    }
}
