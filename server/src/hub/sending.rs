//! The send: once in each interval, every client gets what has changed in its view.

use whipcord_protocol::{Reception, RunningResource, SentCourse, ToClient, Version};
use whipcord_scripting_boundary::ConnectionId;

use super::attached::resend_props_on_props;
use super::interest::InterestUpdate;
use super::known_solids::announce_solids;
use super::peer::Peer;
use super::priority::MovementSender;
use super::replicated::Recipient;
use super::shared_message::SharedMessage;
use super::snapshot::Snapshot;
use super::{Hub, Task};

/// How much may be on its way into one client's stream. The rest waits as dirty flags, which merge.
const STREAM_WINDOW: usize = 256 << 10;
/// How much of the world one client is sent in a second, so that a large change is spread over many
/// sends.
const STREAM_BYTES_A_SECOND: usize = 1280 << 10;
/// How much all clients together are sent in a second. Without this limit, a backlog for a whole
/// crowd would be copied into every connection's buffer faster than the server can send it.
const ALL_STREAMS_BYTES_A_SECOND: usize = 48 << 20;
/// How often each client searches for movers that have walked into view.
const SEARCHES_A_SECOND: u32 = 4;
/// Fewer clients than this aren't worth waking another thread for.
const CLIENTS_A_THREAD: usize = 128;

/// What all the clients share during one send.
struct Send<'a> {
    world: Snapshot<'a>,
    resources: Option<SharedMessage>,
    /// The time of the last send. Whatever comes into view now has come since then.
    last_send: f64,
    search_every: u64,
    stream_budget: usize,
    movement_budget: usize,
    send_rate: u32,
}

impl Hub {
    pub(super) fn send(&mut self, now: f64) {
        self.sends += 1;
        let settings = &self.settings;
        let wants_resources = self
            .peers
            .values()
            .any(|peer| peer.player().is_some() && !peer.has_resources);
        let backlogs = self
            .peers
            .values()
            .filter(|peer| peer.view.has_backlog())
            .count();
        let stream_rate = STREAM_BYTES_A_SECOND.min(ALL_STREAMS_BYTES_A_SECOND / backlogs.max(1));
        let send = Send {
            resources: wants_resources.then(|| self.resources_message()).flatten(),
            world: Snapshot::new(
                &self.mirror,
                &mut self.encoders,
                (now, self.sends),
                settings,
                self.peers
                    .values()
                    .any(|peer| peer.codec.version() == Version::V1),
            ),
            last_send: now - 1.0 / f64::from(settings.send_rate),
            search_every: (settings.send_rate / SEARCHES_A_SECOND).max(1).into(),
            stream_budget: stream_rate / settings.send_rate as usize,
            movement_budget: (settings.movement_budget / settings.send_rate) as usize,
            send_rate: settings.send_rate,
        };
        let mut peers: Vec<(&ConnectionId, &mut Peer)> = self.peers.iter_mut().collect();
        if peers.len() < 2 * CLIENTS_A_THREAD {
            send.serve(&mut peers, &mut self.tasks);
        } else {
            let share = peers
                .len()
                .div_ceil(rayon_core::current_num_threads())
                .max(CLIENTS_A_THREAD);
            let mut tasks: Vec<Vec<Task>> = peers.chunks(share).map(|_| Vec::new()).collect();
            rayon_core::in_place_scope(|scope| {
                let (mut shares, send) = (peers.chunks_mut(share).zip(&mut tasks), &send);
                let own_share = shares.next();
                for (peers, tasks) in shares {
                    scope.spawn(move |_| send.serve(peers, tasks));
                }
                if let Some((peers, tasks)) = own_share {
                    send.serve(peers, tasks);
                }
            });
            self.tasks.extend(tasks.into_iter().flatten());
        }
        self.mirror.end_send();
    }

    /// Takes news of how a client's movement datagrams are arriving. After a loss its next movements are full ones, since it may
    /// have missed what the short ones refer to.
    pub(crate) fn note_reception(&mut self, connection: ConnectionId, reception: Reception) {
        if let Some(peer) = self.peers.get_mut(&connection) {
            peer.moves.reception = reception;
            if reception == Reception::Lossy {
                peer.interest
                    .sightings
                    .iter_mut()
                    .for_each(|sighting| sighting.sent_course = SentCourse::default());
            }
        }
    }

    /// The list of running resources, once none is starting and all their files have been listed.
    fn resources_message(&self) -> Option<SharedMessage> {
        let is_complete =
            !self.scripts.busy && self.resources.iter().all(|published| published.has_files);
        is_complete.then(|| {
            let resources: Vec<RunningResource> = self
                .resources
                .iter()
                .map(|published| published.resource.clone())
                .collect();
            SharedMessage::new(ToClient::Resources(self.secret, resources))
        })
    }
}

impl Send<'_> {
    fn serve(&self, peers: &mut [(&ConnectionId, &mut Peer)], tasks: &mut Vec<Task>) {
        let (world, mut movement) = (&self.world, MovementSender::new(self.send_rate));
        for (connection, peer) in peers {
            let Some(own_slot) = peer.player().and_then(|id| world.mirror.slot(id)) else {
                continue;
            };
            let (connection, own) = (**connection, &world.movers[own_slot as usize]);

            let searches = (world.number + u64::from(own_slot)).is_multiple_of(self.search_every);
            InterestUpdate {
                world,
                own_slot,
                version: peer.codec.version(),
                interest: &mut peer.interest,
                view: &mut peer.view,
            }
            .run(searches);
            if peer.codec.version() == Version::V1 {
                resend_props_on_props(world.mirror, &mut peer.view);
            }

            let bytes = self.stream_bytes(
                announce_solids(world, own, peer),
                peer,
                Recipient {
                    player: own.id,
                    version: peer.codec.version(),
                },
            );
            if !bytes.is_empty() {
                peer.unwritten.add(bytes.len(), world.now);
                tasks.push(Task::Stream(connection, bytes.into()));
            }

            let (bodies, budget) = (&world.mirror.bodies, self.movement_budget);
            let (from, version) = (own.location.1, peer.codec.version());
            let waiting = peer.bodies.review(bodies, &peer.view, from, version);
            let for_movers = budget - peer.bodies.reserved_bytes(&waiting, budget);
            let mut left = budget;
            let mut send =
                |datagram: Vec<u8>| tasks.push(Task::Datagram(connection, datagram.into()));
            movement.send(world, own, peer, for_movers, |datagram| {
                left = left.saturating_sub(datagram.len());
                send(datagram)
            });
            let to = (&mut peer.view, from, version);
            let left = left.max(budget - for_movers);
            peer.bodies.send(bodies, waiting, to, left, send);
        }
    }

    /// Adds to `bytes` as much of what is waiting for this client's stream as its budget allows.
    fn stream_bytes(&self, mut bytes: Vec<u8>, peer: &mut Peer, to: Recipient) -> Vec<u8> {
        let budget = STREAM_WINDOW
            .saturating_sub(peer.unwritten.bytes)
            .min(self.stream_budget);
        if let Some(resources) = &self.resources
            && budget > 0
            && !peer.has_resources
        {
            bytes.extend_from_slice(resources.bytes(to.version));
            (peer.has_resources, peer.awaits_resources) = (true, false);
            peer.release_events();
        }
        peer.view
            .flush(to, self.last_send, self.world.mirror, budget, &mut bytes);
        bytes
    }
}
