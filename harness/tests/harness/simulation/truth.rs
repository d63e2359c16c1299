//! What each client may see, worked out from the documented rules and not by the server's own code.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use glam::DVec3;
use serde_json::{Value, json};
use whipcord_entities::{Entity, Id};
use whipcord_harness::{ClientId, Harness};
use whipcord_scripting_boundary::{Command, Input, Level};
use whipcord_scripting_values::read::physical_prop_value;

use crate::stage::Props;

pub const VIEW_METRES: f64 = 40.0;
const STAY_METRES: f64 = 25.0;

/// What the scripts have printed about the world.
#[derive(Default)]
pub struct Truth {
    /// By prop: the only player who sees it, and the one who doesn't.
    only: BTreeMap<Id, Id>,
    except: BTreeMap<Id, Id>,
    /// Each one's dimension, position, two values of their state, and what they hold and play.
    players: BTreeMap<Id, (u32, DVec3, [String; 2], Value)>,
    /// Each one's model, and whether it is visible.
    props: BTreeMap<Id, (String, bool)>,
}

fn same<T: PartialEq + Debug>(what: impl Debug, got: T, expected: T) -> Result<(), String> {
    if got == expected {
        Ok(())
    } else {
        Err(format!(
            "{what:?}:\n  got      {got:?}\n  expected {expected:?}"
        ))
    }
}

impl Truth {
    /// Takes the log so far, and a new report from the witness.
    pub fn refresh(&mut self, harness: &mut Harness) {
        (self.players, self.props) = Default::default();
        harness.send_input(Input::Command(Command::Console("report".into())));
        for line in harness.take_log() {
            assert_ne!(line.level, Level::Error, "{line}");
            let (kind, rest) = line.text.split_once(' ').unwrap_or_default();
            match kind {
                "only" | "except" => {
                    let ids: Vec<Id> = rest
                        .split_whitespace()
                        .map(|id| id.parse().unwrap())
                        .collect();
                    let audience = if kind == "only" {
                        &mut self.only
                    } else {
                        &mut self.except
                    };
                    _ = if ids[1] == 0 {
                        audience.remove(&ids[0])
                    } else {
                        audience.insert(ids[0], ids[1])
                    };
                }
                "player" if line.resource.is_some() => {
                    let (id, dimension, at, values, plays) = serde_json::from_str(rest).unwrap();
                    self.players
                        .insert(id, (dimension, DVec3::from_array(at), values, plays));
                }
                "prop" => {
                    let (id, model, visible) = serde_json::from_str(rest).unwrap();
                    self.props.insert(id, (model, visible));
                }
                _ => {}
            }
        }
    }

    /// Says how a client's world differs from what it may see. Gives how many players and props it
    /// has.
    pub fn compare(&self, harness: &mut Harness, client: ClientId) -> Result<[usize; 2], String> {
        same("ready", harness.client(client).session.is_ready(), true)?;
        let (own, replica) = (
            harness.client(client).id(),
            harness.client(client).replica(),
        );
        let &(own_dimension, own_position, ..) = self
            .players
            .get(&own)
            .ok_or("the scripts have lost the player")?;
        // Between the two distances, what was in view stays, so either answer is right.
        let is_near = |dimension, position: DVec3, is_there: bool| {
            let reach = VIEW_METRES + if is_there { STAY_METRES } else { 0.0 };
            dimension == own_dimension && position.distance(own_position) <= reach
        };

        let mut players = BTreeMap::<Id, Entity>::new();
        for player in harness.hub.players() {
            let (dimension, position, values, _) = self
                .players
                .get(&player.id)
                .ok_or("a player is unknown to scripts")?;
            let may_see = |value: &String| {
                value.starts_with("broadcast") || player.id == own && value.starts_with("owner")
            };
            let values = values
                .iter()
                .enumerate()
                .filter(|(_, value)| may_see(value));
            let mut expected = player.entity.clone();
            expected.state = values
                .map(|(index, value)| (format!("k{index}"), json!(value).to_string()))
                .collect();
            if is_near(*dimension, *position, replica.entity(player.id).is_some()) {
                players.insert(player.id, expected);
            }
        }
        let replicated: BTreeMap<_, _> = replica
            .movers()
            .map(|(id, player)| (id, player.clone()))
            .collect();
        same("players", &replicated, &players)?;

        // An animation's own prop is not listed for scripts. It must end with its animation.
        let (cups, listed): (Vec<_>, Vec<_>) = harness
            .hub
            .prop_map()
            .into_iter()
            .partition(|(_, prop)| prop.look.model.as_deref() == Some("cup"));
        let mut playing: BTreeSet<_> = self
            .players
            .iter()
            .filter(|(_, (.., plays))| plays[1] != "")
            .map(|(&id, _)| id)
            .collect();
        let mut holders = cups.iter().map(|(_, cup)| cup.place.holder().unwrap());
        same(
            "the holder of a cup that was left behind",
            holders.find(|holder| !playing.remove(holder)),
            None,
        )?;
        let mirrored = listed
            .iter()
            .map(|&(id, prop)| (id, (prop.look.model.clone().unwrap(), prop.look.visible)));
        same("the server's props", &mirrored.collect(), &self.props)?;
        let is_seen = |(id, prop): &(Id, &Entity)| {
            let place = prop.place.scripted().unwrap();
            let is_in_reach = match place.attachment {
                Some(attachment) => players.contains_key(&attachment.holder),
                None => is_near(
                    place.dimension,
                    place.position,
                    replica.entity(*id).is_some(),
                ),
            };
            let is_allowed = self.only.get(id).is_none_or(|&only| only == own)
                && self.except.get(id) != Some(&own);
            prop.look.visible && is_in_reach && is_allowed
        };
        let props: BTreeMap<_, _> = harness.hub.prop_map().into_iter().filter(is_seen).collect();
        same("props", &replica.prop_map(), &props)?;
        let prop_count = props.len();

        let mut played = players
            .values()
            .flat_map(|player| player.animation().playing())
            .filter_map(|one| one.definition);
        same(
            "a missing definition",
            played.find(|id| !replica.library().contains_key(id)),
            None,
        )?;
        same(
            "no stale definitions",
            replica.library().len() <= harness.hub.definition_count(),
            true,
        )?;

        let scene = harness.scene(client);
        for &id in players.keys() {
            let (shown, (_, position, _, plays)) = (
                scene.player(id).ok_or("a player is not shown")?,
                &self.players[&id],
            );
            let held = shown.physical_prop.map_or(json!(""), |prop| {
                physical_prop_value(&prop).to_json().unwrap()["kind"].clone()
            });
            let animation = shown
                .animation
                .as_ref()
                .map_or("", |animation| &animation.name);
            same(
                ("what is shown of", id),
                &json!([held, animation, shown.layers.len()]),
                plays,
            )?;
            if shown.stance.position.distance(*position) > 1e-6 {
                same(("the position of", id), shown.stance.position, *position)?;
            }
        }
        Ok([players.len(), prop_count])
    }
}
