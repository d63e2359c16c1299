//! Cloths reach a page as their points in each frame, and their points at rest once.

use std::sync::Arc;

use glam::DVec3;
use serde::Serialize;
use whipcord_client_sync::ClothView;
use whipcord_entities::Id;
use whipcord_motion::cloth::ClothMesh;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct ClothHeader {
    /// Its prop's id.
    id: Id,
    /// How many points it has.
    count: usize,
    /// Whether its points at rest follow its points.
    is_new: bool,
}

/// The cloths whose points at rest one page has, by rising id.
#[derive(Debug, Default)]
pub(crate) struct SentCloths(Vec<(Id, Arc<ClothMesh>)>);

impl SentCloths {
    /// Gives `push` each point to send.
    pub(crate) fn encode(
        &mut self,
        cloths: &[ClothView],
        origin: DVec3,
        mut push: impl FnMut(DVec3),
    ) -> Vec<ClothHeader> {
        let mut headers = Vec::new();
        for cloth in cloths {
            let sent = self.0.binary_search_by_key(&cloth.id, |(id, _)| *id);
            let is_new = !sent.is_ok_and(|index| Arc::ptr_eq(&self.0[index].1, cloth.mesh()));
            cloth.points().iter().for_each(|point| push(point - origin));
            if is_new {
                cloth.mesh().points().iter().copied().for_each(&mut push);
            }
            headers.push(ClothHeader {
                id: cloth.id,
                count: cloth.points().len(),
                is_new,
            });
        }
        self.0.clear();
        self.0
            .extend(cloths.iter().map(|cloth| (cloth.id, cloth.mesh().clone())));
        headers
    }
}
