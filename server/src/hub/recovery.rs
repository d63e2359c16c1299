//! What the hub does when the script process is lost and a new one takes over.

use glam::DVec3;
use whipcord_entities::{Entity, Id, Lock, Owner, Part, PartName};
use whipcord_scripting_boundary::{Audience, Batch, Change, Command, Input, Owned};

use super::Hub;
use super::peer::Stage;

/// If the new host makes this many changes before its resources have all started, the swap doesn't
/// wait for the rest.
const MOST_HELD_CHANGES: usize = 500_000;

/// The new script host's batches, which are held back while clients still show the old world.
#[derive(Debug, Default)]
pub(super) struct Takeover {
    batches: Vec<Batch>,
    changes: usize,
}

/// The change that takes a part back to how a player arrives with it.
fn clear_part(id: Id, part: PartName) -> Change {
    match part {
        PartName::State(key) => Change::State {
            id,
            key,
            value: None,
            owner_only: false,
        },
        part => Change::Update(id, Entity::default().part(&part)),
    }
}

impl Hub {
    /// Queues what a new script host must know: `first`, then everyone who is playing, then
    /// `resume`, and then everyone who was on their way in. Nobody is disconnected.
    ///
    /// What the resource that `resume` names as failed had made is removed at once. The rest stays
    /// until the new host has started its resources, and is then swapped for what they have made.
    pub fn reset_scripts(&mut self, now: f64, first: Input, resume: Input) {
        if let Input::Command(Command::Resume {
            failed: Some(culprit),
            ..
        }) = &resume
        {
            self.remove_things_of(now, culprit);
        }
        self.takeover = Some(Takeover::default());
        self.release_locks(now);

        let (playing, arriving) = self.introductions();
        let is_still_due = |input: &Input| {
            matches!(
                input,
                Input::Chat(..) | Input::ClientEvent(..) | Input::Command(_) | Input::Help
            )
        };
        let unsent = std::mem::take(&mut self.scripts.inputs)
            .into_iter()
            .filter(is_still_due);
        self.scripts.inputs = [first]
            .into_iter()
            .chain(playing)
            .chain([resume])
            .chain(arriving)
            .chain(unsent)
            .collect();
        (self.scripts.working, self.scripts.urgent, self.scripts.busy) = (false, true, true);
        for connection in Vec::from_iter(self.peers.keys().copied()) {
            self.note_view_delays(connection);
        }
    }

    fn remove_things_of(&mut self, now: f64, resource: &str) {
        for owned in self.owners.of(resource) {
            let change = match owned {
                Owned::Entity(id) => Change::Remove(id),
                Owned::Part(id, part) => clear_part(id, part),
                Owned::Wind => Change::Wind(DVec3::ZERO),
                Owned::Layer(id, layer) => {
                    let Some(found) = self.mirror.get(id) else {
                        continue;
                    };
                    let mut layers = found.entity.animation().layers.clone();
                    layers.retain(|playing| playing.id != layer);
                    Change::Update(id, Part::Layers(layers))
                }
                _ => continue,
            };
            self.apply_change(now, change);
        }
        if self.running().any(|name| name == resource) {
            self.apply_change(now, Change::ResourceStopped(resource.to_owned()));
        }
    }

    /// Takes a batch from a host that is taking over, and swaps the worlds once it is done.
    pub(super) fn hold_back(&mut self, now: f64, mut batch: Batch) {
        // A start may be waiting for the answer to a request.
        let cannot_wait = |change: &mut Change| matches!(change, Change::Request(..));
        for change in batch.changes.extract_if(.., cannot_wait) {
            self.apply_change(now, change);
        }
        let (mut takeover, is_busy) = (self.takeover.take().unwrap_or_default(), batch.busy);
        takeover.changes += batch.changes.len();
        takeover.batches.push(batch);
        if is_busy && takeover.changes < MOST_HELD_CHANGES {
            self.takeover = Some(takeover);
            return;
        }
        self.owners = Default::default();
        for change in self.changes_that_undo_the_scripts() {
            self.apply_change(now, change);
        }
        for batch in takeover.batches {
            self.apply_changes(now, batch);
        }
    }

    fn changes_that_undo_the_scripts(&self) -> Vec<Change> {
        let mut changes = vec![
            Change::Wind(DVec3::ZERO),
            Change::SharedAnimations(Default::default()),
        ];
        for (id, entity) in self.mirror.entities() {
            if entity.owner == Owner::Script {
                changes.push(Change::Remove(id));
                continue;
            }
            // A client's entity stays where it is, and loses everything else that it didn't arrive
            // with.
            let fresh = Entity::player(entity.name().to_owned(), Default::default());
            for part in entity.parts() {
                match part.name() {
                    PartName::Place => {}
                    name @ PartName::State(_) => changes.push(clear_part(id, name)),
                    name if fresh.part(&name) != part => {
                        changes.push(Change::Update(id, fresh.part(&name)))
                    }
                    _ => {}
                }
            }
            changes.push(Change::Audience(id, Audience::default()));
        }
        changes.extend(self.mirror.definitions.keys().map(|&id| Change::Forget(id)));
        changes.extend(
            self.running()
                .map(|name| Change::ResourceStopped(name.to_owned())),
        );
        changes
    }

    fn release_locks(&mut self, now: f64) {
        let locked: Vec<_> = self
            .players()
            .filter(|player| player.placement.lock != Lock::Free)
            .map(|player| player.id)
            .collect();
        for id in locked {
            self.start_epoch(now, id, |placement| {
                placement.epoch = placement.epoch.wrapping_add(1);
                placement.lock = Lock::Free;
            });
        }
    }

    /// The inputs that tell a new host of those who are playing, and of those who are on their way
    /// in.
    fn introductions(&self) -> (Vec<Input>, Vec<Input>) {
        let (mut playing, mut arriving) = (Vec::new(), Vec::new());
        for (&connection, peer) in &self.peers {
            let origin = peer.origin();
            match peer.stage {
                Stage::Greeting { .. } => {}
                Stage::Waiting(ref hello) => arriving.push(Input::Connecting {
                    connection,
                    hello: hello.clone(),
                    origin,
                }),
                Stage::Playing { id, loaded, ready } => {
                    let Some(player) = self.player(id) else {
                        continue;
                    };
                    let (nickname, mut placement) =
                        (player.entity.name().to_owned(), *player.placement);
                    if let Some(slot) = self.mirror.slot(id) {
                        let undone = self.mirror.tracks[slot as usize].undone;
                        placement.epoch = placement.epoch.wrapping_sub(undone);
                    }
                    playing.push(Input::Adopt {
                        connection,
                        id,
                        nickname,
                        origin,
                        placement,
                        ready,
                    });
                    if loaded && !ready {
                        arriving.push(Input::Loaded(id));
                    }
                }
            }
        }
        (playing, arriving)
    }
}
