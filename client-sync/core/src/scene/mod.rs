//! The replica as something to draw: interpolated, posed and simulated.

mod animated;
mod cloths;
mod dangle;
mod inputs;
mod items;
mod noises;
mod placing;
mod ropes;
mod surroundings;
mod tied;
mod views;

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use whipcord_entities::{Id, ranges};
use whipcord_motion::{Library, Poser, Skeleton, Transform};

pub use self::cloths::ClothView;
use self::cloths::Cloths;
use self::inputs::Inputs;
pub use self::items::ItemView;
pub use self::noises::Noise;
use self::placing::{Posed, Shown};
pub use self::ropes::DetailDistances;
use self::ropes::Ropes;
use self::surroundings::Surroundings;
pub use self::tied::RopeView;
use self::tied::TiedRopes;
pub use self::views::{AnimationView, Effect, LayerView, PlayerView, PropView};
use crate::interpolation::HISTORY_SECONDS;
use crate::own::OwnPlayer;
use crate::replica::Replica;

/// What one client shows at one moment. Updating it allocates only when the world has changed or an
/// effect fires.
#[derive(Debug)]
pub struct Scene {
    /// Lowers the ropes' detail with distance. With `None`, the default, every rope has the full
    /// detail.
    pub detail: Option<DetailDistances>,
    own_id: Id,
    has_floor: bool,
    time: Option<f64>,
    poser: Poser,
    /// The players and then the NPCs, each by rising id.
    players: Vec<PlayerView>,
    props: BTreeMap<Id, PropView>,
    /// The props that are attached or gliding, and so are placed anew each frame.
    moving: BTreeSet<Id>,
    animated: animated::AnimatedProps,
    dangling: BTreeMap<Id, dangle::Pendulum>,
    cloths: Cloths,
    items: BTreeMap<Id, ItemView>,
    effects: Vec<Effect>,
    noises: Vec<Noise>,
    /// For posing a body ahead of time.
    future: (whipcord_motion::Body, whipcord_motion::rig::ModelPose),
    ropes: Ropes,
    tied: TiedRopes,
    surroundings: Surroundings,
    inputs: Inputs,
    /// Whether more time has passed since the last frame than is simulated.
    skips_time: bool,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            detail: None,
            own_id: 0,
            has_floor: true,
            time: None,
            poser: Poser::new(Skeleton::humanoid()),
            players: Vec::new(),
            props: BTreeMap::new(),
            moving: BTreeSet::new(),
            animated: Default::default(),
            dangling: BTreeMap::new(),
            cloths: Cloths::default(),
            items: BTreeMap::new(),
            effects: Vec::new(),
            noises: Vec::with_capacity(64),
            future: Default::default(),
            ropes: Ropes::default(),
            tied: TiedRopes::default(),
            surroundings: Surroundings::default(),
            inputs: Inputs::default(),
            skips_time: false,
        }
    }
}

/// A scene that has copied what it needs from a session, and has yet to pose it. See
/// [`Session::begin_update`](crate::Session::begin_update).
#[derive(Debug)]
#[must_use = "the scene doesn't change until the update is finished"]
pub struct PendingUpdate<'a>(pub(crate) &'a mut Scene);

impl<'a> PendingUpdate<'a> {
    /// Poses the bodies, steps the ropes and places the props. This is the slow part of a frame.
    pub fn finish(self) -> &'a Scene {
        self.0.finish_update();
        self.0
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

    /// Whether the world has a floor at z = 0.
    pub fn has_floor(&self) -> bool {
        self.has_floor
    }

    /// The skeleton that every body's joints are in the order of.
    pub fn skeleton(&self) -> &Skeleton {
        self.poser.skeleton()
    }

    /// The players in view, the client's own among them, by rising id.
    pub fn players(&self) -> &[PlayerView] {
        &self.players[..self.players.partition_point(|view| !view.is_npc)]
    }

    /// The NPCs in view, by rising id. The client's local ones are among them.
    pub fn npcs(&self) -> &[PlayerView] {
        &self.players[self.players().len()..]
    }

    /// The players, and then the NPCs.
    pub fn characters(&self) -> &[PlayerView] {
        &self.players
    }

    /// One player or NPC, if it is in view.
    pub fn character(&self, id: Id) -> Option<&PlayerView> {
        PlayerView::find(&self.players, id)
    }

    /// The nodes of a prop's model, if it has been animated.
    pub fn prop_model(&self, id: Id) -> Option<&whipcord_motion::rig::ModelPose> {
        self.animated.get(id)
    }

    /// One player, if they are in view.
    pub fn player(&self, id: Id) -> Option<&PlayerView> {
        self.character(id).filter(|view| !view.is_npc)
    }

    /// Where a character's joint is in the world.
    pub fn joint(&self, player: Id, name: &str) -> Option<Transform> {
        self.character(player)?.joint_named(self.skeleton(), name)
    }

    /// The props in view, by rising id.
    pub fn props(&self) -> impl Iterator<Item = &PropView> {
        // A holder's removal can arrive just before the removal of what it carried.
        self.props.values().filter(|prop| self.has_holders(prop))
    }

    fn has_holders<'a>(&'a self, mut prop: &'a PropView) -> bool {
        for _ in 0..=ranges::ATTACH_DEPTH {
            let Some(holder) = prop.entity.place.holder() else {
                return true;
            };
            match self.props.get(&holder) {
                Some(holder) => prop = holder,
                None => return self.character(holder).is_some(),
            }
        }
        false
    }

    /// The ropes and chains in view that no hand holds, by rising id. Lead ropes are among them.
    pub fn ropes(&self) -> impl Iterator<Item = &RopeView> {
        self.tied
            .views()
            .iter()
            .filter(|rope| !rope.points.is_empty())
    }

    /// The velocity of the wind, in m/s.
    pub fn wind(&self) -> DVec3 {
        self.surroundings.wind
    }

    /// The props that are simulated as cloth, by rising id. Each is among the props too.
    pub fn cloths(&self) -> &[ClothView] {
        &self.cloths.views
    }

    /// The effects and sounds that fired between the last update and this one.
    pub fn effects(&self) -> &[Effect] {
        &self.effects
    }

    /// The built-in sounds that motion has made between the last update and this one. A whip cracks
    /// when its tip is fastest, unless its animation has a sound of its own then.
    pub fn noises(&self) -> &[Noise] {
        &self.noises
    }

    /// Finds the files of sounds and effects.
    pub fn media(&self) -> &whipcord_entities::presentation::Media {
        &self.inputs.media
    }

    pub(crate) fn begin_update(&mut self, replica: &mut Replica, own: &mut OwnPlayer, now: f64) {
        if self.time.is_none() {
            self.poser = Poser::new(replica.skeleton().clone());
            self.own_id = replica.welcome().id;
            replica.movers.is_shown = true;
            replica.changed = None;
        }
        self.has_floor = replica.solids.has_floor();
        let last = self.time.unwrap_or(now);
        let now = now.max(last);
        // After a long pause, only its end is simulated.
        let from = last.max(now - HISTORY_SECONDS);
        (self.time, self.skips_time) = (Some(now), from > last);
        self.inputs.read(replica, own, &self.poser, from, now);
        self.surroundings
            .read(replica, &self.inputs, &self.tied, now - from);
        self.cloths.read(replica, now - from);
    }

    fn finish_update(&mut self) {
        let (Some(library), Some(now)) = (self.inputs.library.take(), self.time) else {
            return;
        };
        self.effects.clear();
        self.noises.clear();
        self.tied
            .match_entities(&self.inputs.changed, self.inputs.is_complete);
        self.match_props();
        self.moving.extend(self.inputs.gliding_ids());
        self.match_players();
        for slice in 0..self.inputs.slices.len() {
            self.advance(slice, &library);
            self.listen(slice, &library);
        }
        for (view, character) in self.players.iter_mut().zip(&self.inputs.characters) {
            view.describe(&character.entity, &library, now);
            view.dress(&library);
        }
        self.place_moving_props(now);
        self.place_items();
        self.animated.pose(
            &self.props,
            &mut self.poser,
            &library,
            now,
            &mut self.effects,
        );
        self.step_cloths();
    }

    fn step_cloths(&mut self) {
        let own = self.player(self.own_id).map(|own| own.stance.position);
        let viewpoint = self.detail.and_then(|detail| detail.viewpoint).or(own);
        self.cloths.step(
            &self.props,
            &self.players,
            self.poser.skeleton(),
            viewpoint.unwrap_or_default(),
        );
    }

    /// Brings the props' and the items' views up to date with the entities that have changed.
    fn match_props(&mut self) {
        if std::mem::take(&mut self.inputs.is_complete) {
            self.props.clear();
            self.items.clear();
        }
        for (id, entity) in std::mem::take(&mut self.inputs.changed) {
            match entity.as_ref().and_then(|entity| ItemView::new(id, entity)) {
                Some(view) => self.items.insert(id, view),
                None => self.items.remove(&id),
            };
            match entity.and_then(|entity| PropView::new(id, entity)) {
                Some(view) => {
                    self.moving.extend(view.may_move().then_some(id));
                    self.animated.note(&view, self.time.unwrap_or(0.0));
                    self.props.insert(id, view);
                }
                None => drop(self.props.remove(&id)),
            }
        }
    }

    /// Gives each character a view, in the same order.
    fn match_players(&mut self) {
        let ids = self.inputs.characters.iter().map(|character| character.id);
        if !self.players.iter().map(|view| view.id).eq(ids.clone()) {
            let mut old: BTreeMap<Id, PlayerView> =
                self.players.drain(..).map(|view| (view.id, view)).collect();
            self.players.extend(ids.map(|id| {
                old.remove(&id).unwrap_or_else(|| PlayerView {
                    id,
                    ..PlayerView::default()
                })
            }));
        }
        for (view, character) in self.players.iter_mut().zip(&self.inputs.characters) {
            view.rope.jumps |= view.epoch != character.epoch || self.skips_time;
            (view.epoch, view.is_npc) = (character.epoch, character.entity.is_npc());
        }
    }

    /// Poses the bodies at the end of one slice, fires the events that it passes, and steps the
    /// ropes through it.
    fn advance(&mut self, index: usize, library: &Library) {
        let (slice, moment) = (
            self.inputs.slices[index],
            self.inputs.moment(index, &self.props),
        );
        let time = slice.time;
        // Before the last slice, a body is posed only if a rope or an event needs it.
        let poses_all = index + 1 == self.inputs.slices.len()
            || !self.tied.views().is_empty()
            || self
                .players
                .iter()
                .any(|view| view.body.holding.as_ref().is_some_and(ropes::meets_bodies));
        for ((view, character), (&stance, footing)) in self
            .players
            .iter_mut()
            .zip(&self.inputs.characters)
            .zip(moment.stances.iter().zip(moment.footings))
        {
            let animation = character.entity.animation();
            view.stance = stance;
            let actor = character.entity.character(view.id, stance, footing);
            let mut is_posed = false;
            let mut pose = |poser: &mut Poser, body: &mut _, model: &mut _| {
                if !std::mem::replace(&mut is_posed, true) {
                    poser.pose_character(actor, library, &moment, time, body, model);
                }
            };
            if poses_all
                || animation.held.is_some()
                || view.body.holding.is_some()
                || view.body.joints.is_empty()
            {
                pose(&mut self.poser, &mut view.body, &mut view.model);
            }
            view.cursors.advance(
                animation.event_sources(time),
                library,
                character.seen_since,
                |_, event| {
                    pose(&mut self.poser, &mut view.body, &mut view.model);
                    let joint = event.joint.as_ref().and_then(|name| {
                        let ours = self
                            .poser
                            .skeleton()
                            .find(name)
                            .map(|joint| view.body.joints[joint]);
                        ours.or_else(|| view.model.node(view.model.rig()?.find(name)?))
                    });
                    self.effects.push(Effect {
                        player: view.id,
                        kind: event.kind,
                        name: event.name.clone(),
                        position: joint.map_or(stance.position, |joint| joint.position),
                        scale: event.scale.unwrap_or(1.0),
                        server_time: time,
                    });
                },
            );
        }
        let detail = self
            .detail
            .map(|detail| (detail.viewpoint.unwrap_or(slice.own_position), detail));
        self.ropes.step(
            &mut self.players,
            self.poser.skeleton(),
            &self.surroundings,
            detail,
            slice.steps,
        );
        let posed = Posed {
            moment: self.inputs.moment(index, &self.props),
            players: &self.players,
        };
        let bodies = (&self.players[..], self.poser.skeleton());
        self.tied
            .step(&posed, bodies, &self.surroundings, detail, slice.steps);
    }

    /// Adds the noises of one slice.
    fn listen(&mut self, index: usize, library: &Library) {
        let (time, moment) = (
            self.inputs.slices[index].time,
            self.inputs.moment(index, &self.props),
        );
        let characters = self.players.iter_mut().zip(&self.inputs.characters);
        for ((view, character), footing) in characters.zip(moment.footings) {
            let (actor, (body, model)) = (
                character.entity.character(view.id, view.stance, footing),
                &mut self.future,
            );
            let tip_at = |later| {
                self.poser
                    .pose_character(actor, library, &moment, later, body, model);
                body.lash.last().copied()
            };
            view.make_noises(
                time,
                (library, &self.inputs.media),
                character.entity.animation(),
                tip_at,
                &mut self.noises,
            );
        }
    }

    fn place_moving_props(&mut self, now: f64) {
        self.dangling.retain(|id, _| {
            self.props
                .get(id)
                .is_some_and(|prop| prop.entity.appearance().dangle.is_some())
        });
        let last_slice = self.inputs.slices.len() - 1;
        self.moving.retain(|&id| {
            let posed = Posed {
                moment: self.inputs.moment(last_slice, &self.props),
                players: &self.players,
            };
            let (shown, is_moving) = (posed.prop_in_world(id), posed.moving(id).is_some());
            let Some(prop) = self.props.get_mut(&id) else {
                return false;
            };
            if let Some(Transform { position, rotation }) = shown {
                (prop.position, prop.rotation) = (position, rotation);
                if let Some(dangle) = prop.entity.appearance().dangle {
                    let held = Transform { position, rotation };
                    prop.rotation = self
                        .dangling
                        .entry(id)
                        .or_default()
                        .swing(held, dangle, now);
                }
            }
            is_moving || prop.entity.place.holder().is_some()
        });
    }
}
