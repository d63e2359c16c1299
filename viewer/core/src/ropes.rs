//! The ropes between things, as a frame describes them.

use serde::Serialize;
use whipcord_client_sync::RopeView;
use whipcord_entities::Id;
use whipcord_motion::PropKind;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct RopeHeader {
    id: Id,
    kind: RopeKind,
    thickness: f64,
    /// How many points it has among the frame's numbers.
    points: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
enum RopeKind {
    Rope,
    Chain,
}

impl RopeHeader {
    pub(crate) fn new(view: &RopeView) -> Self {
        Self {
            id: view.id,
            kind: match view.rope().kind {
                PropKind::Chain => RopeKind::Chain,
                PropKind::Rope | PropKind::Whip => RopeKind::Rope,
            },
            thickness: view.rope().physics.thickness,
            points: view.points.len(),
        }
    }
}
