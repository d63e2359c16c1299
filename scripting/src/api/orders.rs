//! The orders that an NPC takes.

use glam::DVec3;
use whipcord_entities::ranges::{self, Range};
use whipcord_motion::{RUN_SPEED, WALK_SPEED};
use whipcord_scripting_macros::{Options, Param, api};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value, read};

use super::params::{NPC, PLAYER, PROP, Position, VECTOR3, entity_id};
use super::table::{Call, Options as _, Shape, Type};
use crate::world::{Order, Whereabouts};

const SPEEDS: &[(&str, f64)] = &[("walk", WALK_SPEED), ("jog", 3.0), ("run", RUN_SPEED)];

pub(super) struct NpcCalls;

#[api]
impl NpcCalls {
    /// Walks to a place. The order fails if there is no way there.
    #[method]
    fn move_to(call: &Call, position: Position, options: Option<MoveOptions>) -> bool {
        order(
            call,
            Order::MoveTo(position.0),
            options.unwrap_or_default().speed,
        )
    }

    /// Keeps near a target. The order fails once that has gone, or can't be reached.
    #[method]
    fn follow(call: &Call, target: Subject, options: Option<FollowOptions>) -> bool {
        let FollowOptions { speed, radius } = options.unwrap_or_default();
        order(
            call,
            Order::Follow {
                target: target.0,
                radius: radius.0,
            },
            speed,
        )
    }

    /// Gets away. The order is done once it is `radius` metres off.
    #[method]
    fn flee(call: &Call, from: Subject, options: Option<FleeOptions>) -> bool {
        let FleeOptions { speed, radius } = options.unwrap_or_default();
        order(
            call,
            Order::Flee {
                from: from.0,
                radius: radius.0,
            },
            speed,
        )
    }

    /// Walks to each of up to 256 points in turn, and raises `patrolWaypoint` at each.
    #[method]
    fn patrol(call: &Call, points: Points, options: Option<PatrolOptions>) -> bool {
        let PatrolOptions {
            speed,
            wait_seconds,
            looped,
        } = options.unwrap_or_default();
        let loops = looped.unwrap_or(true) && points.0.len() > 1;
        order(
            call,
            Order::Patrol {
                points: points.0,
                next: 0,
                wait_seconds: wait_seconds.0,
                loops,
            },
            speed,
        )
    }

    /// Strolls about a place, with a rest after each walk, until it is given another order.
    #[method]
    fn wander(call: &Call, options: Option<WanderOptions>) -> bool {
        let WanderOptions {
            position,
            radius,
            speed,
        } = options.unwrap_or_default();
        let centre = position.map_or(call.player().position(), |position| position.0);
        order(
            call,
            Order::Wander {
                centre,
                radius: radius.0,
            },
            speed,
        )
    }

    /// Stops where it is.
    #[method]
    fn hold(call: &Call) -> bool {
        order(call, Order::Hold, None)
    }
}

fn order(call: &Call, order: Order, speed: Option<Speed>) -> bool {
    call.world_mut()
        .give_order(call.id(), order, speed.map_or(WALK_SPEED, |speed| speed.0))
}

#[derive(Param)]
#[param(read = speed, ty = Type::words(SPEEDS).or(Type::Bounded(ranges::NPC_SPEED)))]
struct Speed(f64);

fn speed(reader: &Reader) -> Result<f64> {
    if let Value::Number(_) = reader.value() {
        reader.number(ranges::NPC_SPEED)
    } else {
        reader.word(SPEEDS)
    }
}

/// A place, a character or a prop.
#[derive(Param)]
#[param(read = subject, ty = VECTOR3.or(PLAYER).or(NPC).or(PROP))]
pub(super) struct Subject(pub(super) Whereabouts);

fn subject(reader: &Reader) -> Result<Whereabouts> {
    match entity_id(reader.value()) {
        Some(id) => Ok(Whereabouts::Entity(id)),
        None if reader.value().fields().is_some() => read::position(reader).map(Whereabouts::Point),
        None => Err(reader.wrong_type("a Vector3, a Player, an Npc or a Prop")),
    }
}

#[derive(Param)]
#[param(read = points, ty = Type::list(VECTOR3, ranges::PATROL_POINTS))]
struct Points(Vec<DVec3>);

fn points(reader: &Reader) -> Result<Vec<DVec3>> {
    reader.list(ranges::PATROL_POINTS, "points", read::position)
}

#[derive(Param)]
#[param(number = Range::new(0.5, 1000.0))]
struct Metres(f64);

#[derive(Param)]
#[param(number = Range::new(0.0, 3600.0))]
struct Seconds(f64);

/// How to go to a place.
#[derive(Options)]
struct MoveOptions {
    /// `'walk'` is 1.4 m/s and the default, `'jog'` is 3, and `'run'` is 4.5.
    speed: Option<Speed>,
}

/// How to follow.
#[derive(Options)]
struct FollowOptions {
    /// The default is `'walk'`.
    speed: Option<Speed>,
    /// It stands still while it is this near, in metres.
    #[field(default = 3)]
    radius: Metres,
}

/// How to flee.
#[derive(Options)]
struct FleeOptions {
    /// The default is `'walk'`.
    speed: Option<Speed>,
    /// How far is far enough, in metres.
    #[field(default = 30)]
    radius: Metres,
}

/// How to patrol.
#[derive(Options)]
struct PatrolOptions {
    /// The default is `'walk'`.
    speed: Option<Speed>,
    /// How long it stands at each point.
    #[field(default = 0)]
    wait_seconds: Seconds,
    /// Whether it starts over after the last point, which is the default.
    #[name = "loop"]
    looped: Option<bool>,
}

/// Where to wander.
#[derive(Options)]
struct WanderOptions {
    /// The default is where it stands.
    position: Option<Position>,
    /// In metres.
    #[field(default = 10)]
    radius: Metres,
    /// The default is `'walk'`.
    speed: Option<Speed>,
}

pub(super) fn shapes() -> Vec<Shape> {
    vec![
        MoveOptions::shape(),
        FollowOptions::shape(),
        FleeOptions::shape(),
        PatrolOptions::shape(),
        WanderOptions::shape(),
    ]
}
