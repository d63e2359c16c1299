//! The send: once each interval, every client gets what has changed in its view.

use bytes::Bytes;
use whipcord_protocol::{ResourceListing, ServerMessage, frame};
use whipcord_scripting::ConnectionId;

use super::interest::Review;
use super::peer::Peer;
use super::priority::Chooser;
use super::snapshot::Snapshot;
use super::{Hub, Output, Published};

/// How much may be on its way into one client's stream. The rest waits as names of changes, where it merges.
const STREAM_WINDOW: usize = 256 << 10;
/// How much of the world one client is sent in a second, so that a large change is spread over many sends.
const STREAM_BYTES_A_SECOND: usize = 1280 << 10;
/// How often each client searches for players who have walked into view.
const SEARCHES_A_SECOND: u32 = 4;
/// Fewer clients than this aren't worth waking another thread for.
const CLIENTS_A_THREAD: usize = 128;

/// What every client's turn in one send shares.
struct Send<'a> {
    world: Snapshot<'a>,
    listing: Option<Bytes>,
    /// Whoever comes into view now has come since then.
    last_send: f64,
    search_every: u64,
    stream_budget: usize,
    movement_budget: usize,
    send_rate: u32,
}

impl Hub {
    pub(super) fn send(&mut self, now: f64) {
        self.sends += 1;
        let (settings, wants_listing) = (
            &self.settings,
            self.peers
                .values()
                .any(|peer| peer.player().is_some() && !peer.has_resources),
        );
        let send = Send {
            listing: wants_listing.then(|| self.listing()).flatten(),
            world: Snapshot::new(
                &self.mirror,
                &mut self.courses,
                now,
                self.sends,
                settings.view_distance,
            ),
            last_send: now - 1.0 / f64::from(settings.send_rate),
            search_every: (settings.send_rate / SEARCHES_A_SECOND).max(1).into(),
            stream_budget: STREAM_BYTES_A_SECOND / settings.send_rate as usize,
            movement_budget: (settings.movement_budget / settings.send_rate) as usize,
            send_rate: settings.send_rate,
        };
        let mut peers: Vec<(&ConnectionId, &mut Peer)> = self.peers.iter_mut().collect();
        if peers.len() < 2 * CLIENTS_A_THREAD {
            send.serve(&mut peers, &mut self.outputs);
        } else {
            let share = peers
                .len()
                .div_ceil(rayon_core::current_num_threads())
                .max(CLIENTS_A_THREAD);
            let mut outputs: Vec<Vec<Output>> = peers.chunks(share).map(|_| Vec::new()).collect();
            rayon_core::in_place_scope(|scope| {
                let (mut shares, send) = (peers.chunks_mut(share).zip(&mut outputs), &send);
                let own = shares.next();
                shares
                    .for_each(|(peers, outputs)| scope.spawn(move |_| send.serve(peers, outputs)));
                own.into_iter()
                    .for_each(|(peers, outputs)| send.serve(peers, outputs));
            });
            self.outputs.extend(outputs.into_iter().flatten());
        }
        self.mirror.changed_props.clear();
        self.mirror
            .players
            .values_mut()
            .for_each(|player| player.end_send());
    }

    /// The running resources, once every one has had its files listed.
    fn listing(&self) -> Option<Bytes> {
        let listed = |resource: &Published| {
            Some(ResourceListing {
                name: resource.name.clone(),
                run: resource.run,
                files: resource.files.clone()?,
                client: resource.client.clone(),
            })
        };
        let listings = self
            .resources
            .iter()
            .map(listed)
            .collect::<Option<_>>()
            .filter(|_| !self.scripts.busy)?;
        Some(frame(&ServerMessage::Resources(self.secret, listings)))
    }
}

impl Send<'_> {
    fn serve(&self, peers: &mut [(&ConnectionId, &mut Peer)], outputs: &mut Vec<Output>) {
        let (world, mut chooser) = (&self.world, Chooser::new(self.send_rate));
        for (connection, peer) in peers.iter_mut().filter(|(_, peer)| peer.player().is_some()) {
            let (connection, own) = (**connection, &world.movers[peer.slot as usize]);
            let mut review = Review {
                world,
                own,
                interest: &mut peer.interest,
                view: &mut peer.view,
            };
            review.players((world.number + u64::from(peer.slot)).is_multiple_of(self.search_every));
            review.props();

            let (mut bytes, budget) = (
                Vec::new(),
                STREAM_WINDOW
                    .saturating_sub(peer.unwritten.0)
                    .min(self.stream_budget),
            );
            if let Some(listing) = self
                .listing
                .as_ref()
                .filter(|_| budget > 0 && !std::mem::replace(&mut peer.has_resources, true))
            {
                bytes.extend_from_slice(listing);
                peer.awaits_listing = false;
                peer.release_events();
            }
            peer.view
                .flush(own.id, self.last_send, world.mirror, budget, &mut bytes);
            if !bytes.is_empty() {
                peer.unwritten = (
                    peer.unwritten.0 + bytes.len(),
                    if peer.unwritten.0 == 0 {
                        world.now
                    } else {
                        peer.unwritten.1
                    },
                );
                outputs.push(Output::Stream(connection, bytes.into()));
            }
            let send =
                |datagram: Vec<u8>| outputs.push(Output::Datagram(connection, datagram.into()));
            chooser.spend(
                world,
                own,
                &mut peer.interest.sightings,
                self.movement_budget,
                send,
            );
        }
    }
}
