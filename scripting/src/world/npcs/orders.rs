//! What each order makes an NPC do next.

use glam::{DVec2, DVec3};
use whipcord_entities::Id;
use whipcord_physics::navigation::{Pending, Spot, Surface};

use super::Npc;

/// A follower or a fugitive looks for a new route this often, in seconds.
const RETHINK_SECONDS: f64 = 0.5;
/// A fugitive plans this far ahead, in metres.
const FLIGHT_METRES: f64 = 8.0;
/// The least and the most that a wanderer rests between two walks, in seconds.
const REST_SECONDS: (f64, f64) = (1.0, 4.0);

/// A place, or an entity that may move.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Whereabouts {
    Point(DVec3),
    Entity(Id),
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Order {
    #[default]
    Hold,
    MoveTo(DVec3),
    Follow {
        target: Whereabouts,
        radius: f64,
    },
    Flee {
        from: Whereabouts,
        radius: f64,
    },
    Patrol {
        points: Vec<DVec3>,
        next: usize,
        wait_seconds: f64,
        loops: bool,
    },
    Wander {
        centre: DVec3,
        radius: f64,
    },
}

/// What an NPC has to tell the scripts.
pub(super) enum News {
    Ended(&'static str),
    /// It has reached a patrol's point, and perhaps the last.
    Waypoint(usize, bool),
}

impl Order {
    pub(crate) fn intent(&self) -> &'static str {
        match self {
            Self::Hold => "hold",
            Self::MoveTo(_) => "moveTo",
            Self::Follow { .. } => "follow",
            Self::Flee { .. } => "flee",
            Self::Patrol { .. } => "patrol",
            Self::Wander { .. } => "wander",
        }
    }

    /// Whom it follows or flees from.
    pub(super) fn subject(&self) -> Option<Whereabouts> {
        match *self {
            Self::Follow {
                target: subject, ..
            }
            | Self::Flee { from: subject, .. } => Some(subject),
            _ => None,
        }
    }
}

impl Npc {
    /// Chooses a route if it needs one. `subject` is where its order's subject is, unless that has gone.
    pub(super) fn plan(
        &mut self,
        surface: &mut Surface,
        spot: Spot,
        subject: Option<DVec3>,
        now: f64,
        random: &mut fastrand::Rng,
    ) -> Result<Option<News>, Pending> {
        let (is_due, distance) = (
            now >= self.waits_until,
            subject.map(|subject| subject.distance(spot.point)),
        );
        let route = match (&self.order, subject.zip(distance)) {
            (Order::Follow { .. }, None) => None,
            (Order::Flee { .. }, None) => return Ok(Some(News::Ended("done"))),
            (Order::Flee { radius, .. }, Some((_, distance))) if distance >= *radius => {
                return Ok(Some(News::Ended("done")));
            }
            (Order::Follow { radius, .. }, Some((_, distance))) if distance <= *radius => {
                self.route.clear();
                return Ok(None);
            }
            _ if !is_due => return Ok(None),
            (Order::Follow { .. }, Some((target, _))) => surface.find_path(spot, target)?,
            (Order::Flee { .. }, Some((threat, _))) => {
                Some(vec![escape(surface, spot, threat.truncate())?])
            }
            _ if !self.route.is_empty() => return Ok(None),
            (Order::MoveTo(goal), _) => surface.find_path(spot, *goal)?,
            (Order::Patrol { points, next, .. }, _) => surface.find_path(spot, points[*next])?,
            (&Order::Wander { centre, radius }, _)
                if spot.point.truncate().distance(centre.truncate()) > radius + 0.5 =>
            {
                surface.find_path(spot, centre)?
            }
            (&Order::Wander { centre, radius }, _) => {
                // A straight walk needs no search, and always ends somewhere that can be reached.
                let offset = DVec2::from_angle(random.f64() * std::f64::consts::TAU)
                    * radius
                    * random.f64().sqrt();
                let (end, _) = surface.walk(spot, centre.truncate() + offset)?;
                Some(vec![spot.point.lerp(end.point, 0.95)])
            }
            (Order::Hold, _) => return Ok(None),
        };
        let Some(route) = route else {
            return Ok(Some(News::Ended("failed")));
        };
        (self.route, self.progress) = (route.into(), (f64::MAX, now));
        if subject.is_some() {
            self.waits_until = now + RETHINK_SECONDS;
        }
        Ok(None)
    }

    /// Goes on with its order at the end of a route.
    pub(super) fn arrive(&mut self, now: f64, random: &mut fastrand::Rng) -> Option<News> {
        self.route.clear();
        match &mut self.order {
            Order::MoveTo(_) => return Some(News::Ended("done")),
            Order::Patrol {
                points,
                next,
                wait_seconds,
                loops,
            } => {
                let reached = std::mem::replace(next, (*next + 1) % points.len());
                self.waits_until = now + *wait_seconds;
                return Some(News::Waypoint(reached, *next == 0 && !*loops));
            }
            Order::Wander { .. } => {
                self.waits_until =
                    now + REST_SECONDS.0 + random.f64() * (REST_SECONDS.1 - REST_SECONDS.0)
            }
            Order::Hold | Order::Follow { .. } | Order::Flee { .. } => {}
        }
        None
    }

    /// Gives up a route on which it has made no progress for long.
    pub(super) fn give_up(&mut self) -> Option<News> {
        self.route.clear();
        matches!(self.order, Order::MoveTo(_) | Order::Patrol { .. })
            .then_some(News::Ended("failed"))
    }
}

/// Of the places that a straight run reaches, the furthest from a threat.
fn escape(surface: &mut Surface, from: Spot, threat: DVec2) -> Result<DVec3, Pending> {
    let (start, mut best) = (from.point.truncate(), from.point);
    let away = (start - threat).normalize_or(DVec2::Y);
    for turn in [0.0, 0.5, -0.5, 1.0, -1.0, 1.6, -1.6] {
        let (end, wall) = surface.walk(
            from,
            start + DVec2::from_angle(turn).rotate(away) * FLIGHT_METRES,
        )?;
        if end.point.truncate().distance(threat) > best.truncate().distance(threat) {
            best = end.point;
        }
        if wall.is_none() {
            break;
        }
    }
    Ok(best)
}
