//! What the hub does when the script process is lost and a new one takes over.

use whipcord_entities::{Lock, Owner, PartName};
use whipcord_scripting_boundary::{Audience, Change, Input};

use super::Hub;
use super::peer::Stage;

impl Hub {
    /// Drops everything that the scripts owned, and queues what a new script host must know:
    /// `first`, then everyone who is playing, then `resume`, and then everyone who was on their way
    /// in. Nobody is disconnected.
    pub fn reset_scripts(&mut self, now: f64, first: Input, resume: Input) {
        for change in self.changes_that_undo_the_scripts() {
            self.apply_change(now, change);
        }
        self.release_locks(now);

        let (playing, arriving) = self.introductions();
        let is_still_due = |input: &Input| {
            matches!(
                input,
                Input::Chat(..) | Input::ClientEvent(..) | Input::Command(_)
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
    }

    fn changes_that_undo_the_scripts(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        for (id, entity) in self.mirror.entities() {
            if entity.owner == Owner::Script {
                changes.push(Change::Remove(id));
                continue;
            }
            // A client's entity stays where it is, and loses everything else that it didn't arrive
            // with.
            let fresh =
                whipcord_entities::Entity::player(entity.name().to_owned(), Default::default());
            for part in entity.parts() {
                match part.name() {
                    PartName::Place => {}
                    PartName::State(key) => changes.push(Change::State {
                        id,
                        key,
                        value: None,
                        owner_only: false,
                    }),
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
                    let (nickname, placement) =
                        (player.entity.name().to_owned(), *player.placement);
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
