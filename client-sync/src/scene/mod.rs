//! The replica as something to draw: interpolated, posed and simulated.

mod ropes;
mod views;

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use whipcord_motion::rope::{Detail, STEP_RATE};
use whipcord_motion::{
    Actor, AnimationState, Poser, PropPlace, Skeleton, Stage, Stance, Transform,
};
use whipcord_protocol::Id;

use self::ropes::Ropes;
pub use self::views::{AnimationView, Effect, LayerView, PlayerView, PropView};
use crate::Replica;
use crate::own::Own;

/// A frame is cut into slices of at most this many of the ropes' sub-steps, about a sixtieth of a second, so that a
/// slow frame still follows the hand's real path and fires every event.
const SLICE_STEPS: u32 = 14;
/// After a longer pause, only this much of it is simulated.
pub(crate) const MOST_SECONDS: f64 = 1.25;

/// Beyond which distances ropes are simulated more cheaply, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DetailDistances {
    /// Fewer sub-steps, and no collisions with bodies.
    pub reduced: f64,
    /// Fewer still.
    pub minimal: f64,
    /// Where they are measured from; `None` is the client's own player.
    pub viewpoint: Option<DVec3>,
}

impl DetailDistances {
    fn at(&self, distance: f64) -> Detail {
        match distance {
            _ if distance > self.minimal => Detail::Minimal,
            _ if distance > self.reduced => Detail::Reduced,
            _ => Detail::Full,
        }
    }
}

/// What one client shows at one moment. Updating it allocates only when the world has changed or an effect fires.
#[derive(Debug)]
pub struct Scene {
    /// Lowers the ropes' detail with distance. With `None`, the default, every rope has the full detail.
    pub detail: Option<DetailDistances>,
    own_id: Id,
    time: Option<f64>,
    poser: Poser,
    /// By rising id.
    players: Vec<PlayerView>,
    props: BTreeMap<Id, PropView>,
    /// The props that are attached or gliding, and so are placed anew each frame.
    moving: BTreeSet<Id>,
    effects: Vec<Effect>,
    ropes: Ropes,
}

impl Default for Scene {
    fn default() -> Self {
        let (poser, props, moving) = (
            Poser::new(Skeleton::humanoid()),
            BTreeMap::new(),
            BTreeSet::new(),
        );
        Self {
            detail: None,
            own_id: 0,
            time: None,
            poser,
            players: Vec::new(),
            props,
            moving,
            effects: Vec::new(),
            ropes: Ropes::default(),
        }
    }
}

/// The world at one server time, for IK to find its targets in.
struct Moment<'a> {
    replica: &'a Replica,
    own: &'a Own,
    time: f64,
}

impl Stage for Moment<'_> {
    fn player(&self, id: Id) -> Option<(Stance, &AnimationState)> {
        let player = self.replica.players().get(&id)?;
        let movement = if id == self.replica.welcome().id {
            self.own.at(self.time)
        } else {
            self.replica.shown(id, player, self.time)
        };
        Some((movement.stance(), &player.state.performance))
    }

    fn prop(&self, id: Id) -> Option<PropPlace> {
        self.replica
            .props()
            .get(&id)
            .map(|prop| prop.place(self.time))
    }
}

impl Scene {
    /// The server's time that it shows, in seconds.
    pub fn server_time(&self) -> f64 {
        self.time.unwrap_or(0.0)
    }

    /// The client's own player's id.
    pub fn own_id(&self) -> Id {
        self.own_id
    }

    /// The skeleton that every body's joints are in the order of.
    pub fn skeleton(&self) -> &Skeleton {
        self.poser.skeleton()
    }

    /// The players in view, the client's own among them, by rising id.
    pub fn players(&self) -> &[PlayerView] {
        &self.players
    }

    /// One player, if they are in view.
    pub fn player(&self, id: Id) -> Option<&PlayerView> {
        self.players
            .binary_search_by_key(&id, |player| player.id)
            .ok()
            .map(|index| &self.players[index])
    }

    /// Where a player's joint is in the world.
    pub fn joint(&self, player: Id, name: &str) -> Option<Transform> {
        Some(self.player(player)?.body.joints[self.skeleton().find(name)?])
    }

    /// The props in view, by rising id.
    pub fn props(&self) -> impl Iterator<Item = &PropView> {
        // A holder's removal can arrive just before that of what they carried.
        self.props.values().filter(|prop| {
            prop.state
                .attachment
                .is_none_or(|attachment| self.player(attachment.holder).is_some())
        })
    }

    /// The effects and sounds that fired between the last update and this one.
    pub fn effects(&self) -> &[Effect] {
        &self.effects
    }

    pub(crate) fn update(&mut self, replica: &mut Replica, own: &Own, now: f64) {
        if self.time.is_none() {
            replica.is_shown = true;
            (self.poser, self.own_id, replica.changed_props) = (
                Poser::new(replica.skeleton().clone()),
                replica.welcome().id,
                None,
            );
        }
        let last = self.time.unwrap_or(now);
        let now = now.max(last);
        let from = last.max(now - MOST_SECONDS);
        self.time = Some(now);
        self.effects.clear();
        self.match_players(replica, from > last);
        let first_step = (from * STEP_RATE).floor();
        let steps = ((now * STEP_RATE).floor() - first_step) as u32;
        let (slices, mut done) = (steps.div_ceil(SLICE_STEPS).max(1), 0);
        for slice in 1..=slices {
            let until = steps * slice / slices;
            let time = if slice == slices {
                now
            } else {
                (first_step + f64::from(until)) / STEP_RATE
            };
            self.advance(
                &Moment { replica, own, time },
                until - done,
                slice == slices,
            );
            done = until;
        }
        for (view, player) in self.players.iter_mut().zip(replica.players().values()) {
            view.describe(&player.state, replica.library(), now);
        }
        self.place_props(replica, now);
    }

    /// Gives each of the replica's players a view, in the same order.
    fn match_players(&mut self, replica: &Replica, skips_time: bool) {
        let players = replica.players();
        if !self.players.iter().map(|view| &view.id).eq(players.keys()) {
            let mut old: BTreeMap<Id, PlayerView> =
                self.players.drain(..).map(|view| (view.id, view)).collect();
            self.players.extend(players.keys().map(|&id| {
                old.remove(&id).unwrap_or_else(|| PlayerView {
                    id,
                    ..PlayerView::default()
                })
            }));
        }
        for (view, player) in self.players.iter_mut().zip(players.values()) {
            let epoch = player.state.placement.epoch;
            view.rope.jumps |= std::mem::replace(&mut view.epoch, epoch) != epoch || skips_time;
        }
    }

    fn advance(&mut self, moment: &Moment, steps: u32, is_last: bool) {
        let (library, time) = (moment.replica.library(), moment.time);
        let bodies_matter = is_last
            || self
                .players
                .iter()
                .any(|view| view.body.holding.as_ref().is_some_and(ropes::meets_bodies));
        for (view, player) in self
            .players
            .iter_mut()
            .zip(moment.replica.players().values())
        {
            let Some((stance, performance)) = moment.player(view.id) else {
                continue;
            };
            view.stance = stance;
            let actor = Actor {
                id: view.id,
                stance,
                performance,
            };
            let mut is_posed = false;
            let mut pose = |poser: &mut Poser, body: &mut _| {
                if !std::mem::replace(&mut is_posed, true) {
                    poser.pose(actor, library, moment, time, body);
                }
            };
            if bodies_matter
                || performance.held.is_some()
                || view.body.holding.is_some()
                || view.body.joints.is_empty()
            {
                pose(&mut self.poser, &mut view.body);
            }
            view.cursors.advance(
                performance.event_sources(time),
                library,
                player.seen_since,
                |_, event| {
                    pose(&mut self.poser, &mut view.body);
                    let joint = event
                        .joint
                        .as_ref()
                        .and_then(|name| self.poser.skeleton().find(name));
                    let position =
                        joint.map_or(stance.position, |joint| view.body.joints[joint].position);
                    let (kind, name, scale) =
                        (event.kind, event.name.clone(), event.scale.unwrap_or(1.0));
                    self.effects.push(Effect {
                        player: view.id,
                        kind,
                        name,
                        position,
                        scale,
                        server_time: time,
                    });
                },
            );
        }
        let detail = self.detail.map(|detail| {
            (
                detail.viewpoint.unwrap_or(moment.own.at(time).position),
                detail,
            )
        });
        self.ropes
            .step(&mut self.players, self.poser.skeleton(), detail, steps);
    }

    fn place_props(&mut self, replica: &mut Replica, now: f64) {
        let changed = replica.changed_props.replace(BTreeSet::new());
        for id in changed.unwrap_or_else(|| {
            self.props
                .keys()
                .chain(replica.props().keys())
                .copied()
                .collect()
        }) {
            match replica.props().get(&id).cloned() {
                None => _ = self.props.remove(&id),
                Some(state) => {
                    self.moving.extend(
                        (state.attachment.is_some() || state.glide.is_some()).then_some(id),
                    );
                    self.props.insert(
                        id,
                        PropView {
                            id,
                            position: state.position,
                            rotation: state.rotation,
                            state,
                        },
                    );
                }
            }
        }
        let players = &self.players;
        self.moving.retain(|id| {
            let Some(prop) = self.props.get_mut(id) else {
                return false;
            };
            let joint = prop.state.attachment.and_then(|attachment| {
                let holder = players
                    .binary_search_by_key(&attachment.holder, |player| player.id)
                    .ok()?;
                Some(players[holder].body.joints[usize::from(attachment.joint)])
            });
            let shown = prop.state.shown(now);
            Transform {
                position: prop.position,
                rotation: prop.rotation,
            } = joint.map_or(shown, |joint| joint.then(&shown));
            prop.state.attachment.is_some()
                || prop
                    .state
                    .glide
                    .as_ref()
                    .is_some_and(|glide| glide.end() > now)
        });
    }
}
