//! Keeps track of which solids a client has had the chance to know of.
//!
//! After a change of the solids in its view, a client is sent the server's time, and answers with
//! it. From then on its moves are held to the solids as they were at that time. A client that
//! doesn't answer gains only a few seconds.

use whipcord_entities::Id;
use whipcord_physics::SolidKind;
use whipcord_protocol::{ToClient, Version};

use super::mirror::Mirror;
use super::peer::Peer;
use super::snapshot::{Mover, Snapshot};

/// A client is held to a change after this long, whether or not it has answered.
const GRACE_SECONDS: f64 = 3.0;

/// What a client has been told.
#[derive(Debug, Default)]
pub(super) struct SolidsTold {
    /// Something that moves are checked against has changed in its view during this send.
    pub(super) has_news: bool,
    /// It has been told to hold still, and not yet that it may go on.
    is_holding: bool,
    /// Its dimension had solids at the last send.
    had_solids: bool,
}

/// What a client has answered.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SolidsKnown {
    /// It knew of every change before this time when it made its last accepted move.
    until: f64,
    /// A newer answer, and when it was given. The move that was under way then is still judged by
    /// the older one.
    next: Option<(f64, f64)>,
}

impl SolidsKnown {
    pub(super) fn answer(&mut self, sent: f64, answered: f64, is_moving: bool) {
        if is_moving {
            self.next = Some((sent, answered));
        } else {
            (self.until, self.next) = (sent, None);
        }
    }

    /// Notes a move with this timestamp, from which the next move will be checked.
    pub(super) fn moved(&mut self, time: f64, has_stopped: bool) {
        if let Some((sent, _)) = self.next.take_if(|(_, at)| has_stopped || *at <= time) {
            self.until = sent;
        }
    }

    pub(super) fn knows(&self, changed_at: f64, now: f64) -> bool {
        changed_at < self.until || is_old(changed_at, now)
    }
}

/// Whether every client has had time to show something that happened then.
pub(super) fn is_old(time: f64, now: f64) -> bool {
    now - time > GRACE_SECONDS
}

/// Whether moves are checked against this entity, as a wall or as a tether.
pub(super) fn restricts_moves(mirror: &Mirror, id: Id) -> bool {
    let rope = mirror.get(id).and_then(|found| found.entity.rope.as_ref());
    let solid = mirror.solids.get(id);
    rope.is_some_and(|rope| rope.tether)
        || solid.is_some_and(|solid| solid.kind != SolidKind::Rigid && !solid.is_gliding())
}

/// Tells a client when the solids around it are on their way, and when it has them all. Returns
/// what has to be written before anything else of this send.
pub(super) fn announce_solids(world: &Snapshot, own: &Mover, peer: &mut Peer) -> Vec<u8> {
    let (told, version) = (&mut peer.interest.solids, peer.codec.version());
    let has_solids = world.mirror.solids.has_any(own.location.0);
    let are_first = !std::mem::replace(&mut told.had_solids, has_solids) && has_solids;
    let has_news = std::mem::take(&mut told.has_news) || are_first;
    if version == Version::V1 {
        return Vec::new();
    }
    let encode = |message| version.encode(&message).unwrap_or_default();
    let must_hold = own.has_jumped && has_solids;
    told.is_holding |= must_hold;
    if !own.is_loading && (std::mem::take(&mut told.is_holding) || has_news) {
        // A message keeps its place behind the entities that are waiting.
        peer.view
            .push_message(encode(ToClient::SolidsSent(world.now)));
    }
    if must_hold {
        return encode(ToClient::SolidsComing(world.now)).to_vec();
    }
    Vec::new()
}
