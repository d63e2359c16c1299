//! The send: once each interval, every client gets what has changed in its view.

use std::collections::HashMap;

use whipcord_protocol::{Datagram, Id, MAX_DATAGRAM, Move, ResourceListing, ServerMessage, encode, frame};

use super::grid::Grid;
use super::interest::Sight;
use super::view::Encoded;
use super::{Hub, Output};

/// How much may be on its way into one client's stream. The rest waits as names of changes, where it merges.
const STREAM_WINDOW: usize = 256 << 10;
/// Room in a datagram for what surrounds the packed moves.
const DATAGRAM_HEADER: usize = 24;

impl Hub {
    pub(super) fn send(&mut self, now: f64) {
        self.review_interest();
        self.mark_changes();
        let moves = self.pack_moves(now);
        let listing = self
            .peers
            .values()
            .any(|peer| peer.player().is_some() && !peer.has_resources)
            .then(|| self.listing())
            .flatten();
        let mut encoded = Encoded::new();
        for (&connection, peer) in &mut self.peers {
            let Some(own) = peer.player() else { continue };
            let (mut bytes, budget) = (Vec::new(), STREAM_WINDOW.saturating_sub(peer.unwritten.0));
            if let Some(listing) =
                listing.as_ref().filter(|_| budget > 0 && !std::mem::replace(&mut peer.has_resources, true))
            {
                bytes.extend_from_slice(listing);
            }
            peer.view.flush(own, now, &self.mirror, &mut encoded, budget, &mut bytes);
            if !bytes.is_empty() {
                peer.unwritten =
                    (peer.unwritten.0 + bytes.len(), if peer.unwritten.0 == 0 { now } else { peer.unwritten.1 });
                self.outputs.push(Output::Stream(connection, bytes.into()));
            }
            let mut datagrams: Vec<Vec<u8>> = Vec::new();
            let seen = peer.view.players.iter().filter(|&&id| id != own && !moves.is_empty() && peer.view.knows(id));
            for packed in seen.filter_map(|id| moves.get(id)) {
                match datagrams.last_mut().filter(|last| last.len() + packed.len() <= MAX_DATAGRAM - DATAGRAM_HEADER) {
                    Some(last) => last.extend_from_slice(packed),
                    None => datagrams.push(packed.clone()),
                }
            }
            let datagram = |packed| Output::Datagram(connection, encode(&Datagram::Moves(now, packed)).into());
            self.outputs.extend(datagrams.into_iter().map(datagram));
        }
    }

    pub(super) fn review_interest(&mut self) {
        if !std::mem::take(&mut self.stirred) {
            return;
        }
        let distance = self.settings.view_distance;
        let mut crowd = Grid::new(distance);
        self.mirror.players.iter().for_each(|(&id, player)| crowd.insert(id, player.place()));
        for peer in self.peers.values_mut() {
            let Some(own) = peer.player().and_then(|id| self.mirror.players.get(&id)) else { continue };
            let sight = Sight { mirror: &self.mirror, from: own.place(), distance };
            sight.review_players(&mut peer.view, &crowd);
            sight.review_props(&mut peer.view, own.moving_since.is_some());
        }
    }

    fn mark_changes(&mut self) {
        for (&id, player) in &mut self.mirror.players {
            let (shared, private) =
                (std::mem::take(&mut player.changed), std::mem::take(&mut player.changed_privately));
            for peer in self.peers.values_mut().take(if shared.is_empty() { 0 } else { usize::MAX }) {
                if peer.view.players.contains(&id) {
                    peer.view.mark_player(id, Some(&shared));
                }
            }
            if let Some(own) =
                self.connections.get(&id).filter(|_| !private.is_empty()).and_then(|own| self.peers.get_mut(own))
            {
                own.view.mark_player(id, Some(&private));
            }
        }
    }

    /// Each movement that has not been passed on, packed once for all who see it.
    fn pack_moves(&mut self, now: f64) -> HashMap<Id, Vec<u8>> {
        let fresh = self
            .mirror
            .players
            .iter_mut()
            .filter_map(|(&id, player)| std::mem::take(&mut player.is_fresh).then_some((id, player)));
        let pack = |(id, player): (Id, &mut super::mirror::MirroredPlayer)| {
            let (placement, mut packed) = (&player.state.placement, Vec::new());
            Move { id, epoch: placement.epoch as u16, movement: placement.movement }.pack(now, &mut packed);
            (id, packed)
        };
        fresh.map(pack).collect()
    }

    /// The running resources, once every one has had its files listed.
    fn listing(&self) -> Option<bytes::Bytes> {
        let listed = |resource: &super::Published| {
            Some(ResourceListing { name: resource.name.clone(), run: resource.run, files: resource.files.clone()? })
        };
        let listings = self.resources.iter().map(listed).collect::<Option<_>>().filter(|_| !self.scripts.busy)?;
        Some(frame(&ServerMessage::Resources(self.secret, listings)))
    }
}
