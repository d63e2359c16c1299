//! Finds where attached props and the ends of ropes are, through whatever carries them.

use glam::DVec3;
use whipcord_entities::{Entity, Id, RopeEnd, outermost_place};
use whipcord_motion::Transform;

use super::inputs::Moment;
use super::views::PlayerView;

/// The entities as they are shown at one moment.
pub(super) trait Shown {
    fn entity(&self, id: Id) -> Option<&Entity>;
    /// Where a prop is shown, in the frame of its own place, if it is moving.
    fn moving(&self, id: Id) -> Option<Transform>;
    /// A character's joint in the world or, with `None`, its feet.
    fn character(&self, id: Id, joint: Option<u16>) -> Option<Transform>;

    /// Where a prop is in the world, unless it or one of its holders is out of view.
    fn prop_in_world(&self, id: Id) -> Option<Transform> {
        let (place, shown) = outermost_place(id, |id| {
            let place = self.entity(id)?.place.scripted()?;
            Some((
                place,
                self.moving(id).unwrap_or_else(|| place.shown(f64::MAX)),
            ))
        })?;
        let Some(attachment) = place.attachment else {
            return Some(shown);
        };
        Some(
            self.character(attachment.holder, Some(attachment.joint))?
                .then(&shown),
        )
    }

    /// Where a rope's end is in the world, unless its entity is out of view.
    fn end_in_world(&self, end: RopeEnd) -> Option<DVec3> {
        match end {
            RopeEnd::Point(point) => Some(point),
            RopeEnd::Entity { id, joint, offset } => {
                let frame = self
                    .character(id, joint)
                    .or_else(|| self.prop_in_world(id))?;
                Some(frame.point(offset))
            }
        }
    }
}

/// The scene at the end of one slice, once its bodies have been posed.
pub(super) struct Posed<'a> {
    pub(super) moment: Moment<'a>,
    pub(super) players: &'a [PlayerView],
}

impl Shown for Posed<'_> {
    fn entity(&self, id: Id) -> Option<&Entity> {
        self.moment.prop_entity(id)
    }

    fn moving(&self, id: Id) -> Option<Transform> {
        self.moment.gliding(id)
    }

    fn character(&self, id: Id, joint: Option<u16>) -> Option<Transform> {
        let player = PlayerView::find(self.players, id)?;
        match joint {
            Some(joint) => player.joint(joint),
            None => Some(player.stance.frame()),
        }
    }
}
