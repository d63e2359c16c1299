//! What the character plays, and where in it the editor is.

use glam::DVec2;
use whipcord_motion::{Action, Animation, Blend, DefinitionId, Hand, Key, Playhead, Playing};

/// How long an animation that doesn't loop rests at its end before it plays again.
const REST_SECONDS: f64 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transport {
    head: Playhead,
    /// Counts the seeks, so that events fire afresh after each.
    take: u32,
}

impl Default for Transport {
    fn default() -> Self {
        Self {
            head: Playhead {
                start: 0.0,
                offset: 0.0,
                speed: 0.0,
            },
            take: 0,
        }
    }
}

impl Transport {
    pub fn seek(&mut self, now: f64, time: f64, speed: f64) {
        self.head = Playhead {
            start: now,
            offset: time,
            speed,
        };
        self.take = self.take.wrapping_add(1);
    }

    pub fn is_playing(&self) -> bool {
        self.head.speed > 0.0
    }

    pub fn time(&self, now: f64) -> f64 {
        self.head.elapsed(now)
    }

    /// Returns the time to show. While it is paused, that may be past the end, where the next key will go.
    pub fn advance(&mut self, now: f64, length: f64, looped: bool) -> f64 {
        let elapsed = self.head.elapsed(now);
        match (self.is_playing(), looped && length > 0.0) {
            (false, _) => elapsed,
            (true, true) => elapsed % length,
            (true, false) if elapsed > length + REST_SECONDS * self.head.speed => {
                self.seek(now, 0.0, self.head.speed);
                0.0
            }
            (true, false) => elapsed.min(length),
        }
    }

    /// Returns the action that plays a definition at this playhead.
    pub fn action(&self, definition: DefinitionId, looped: bool) -> Action {
        Action {
            playing: Playing {
                take: self.take,
                definition: Some(definition),
                head: self.head,
                // A paused loop has to be able to show its last key.
                looped: looped && self.is_playing(),
                blend_at: DVec2::ZERO,
            },
            upper_body: false,
            began: 0.0,
            fade_in: 0.0,
            ends: None,
            fade_out: 0.0,
            clip: None,
            tags: None,
            gravity: None,
        }
    }
}

/// Raises the arm and strikes, again and again, to show how a rope or a lash moves.
pub(crate) fn swing_test(hand: Hand) -> Animation {
    let arm = if hand == Hand::Left {
        "LeftArm"
    } else {
        "RightArm"
    };
    let key = |(time, degrees): (f64, f64)| Key {
        time,
        pose: vec![(arm.into(), [degrees, 0.0, 0.0])],
        ..Key::default()
    };
    Animation {
        blend: Blend::Smooth,
        ..Animation::new(
            [(0.0, 20.0), (0.8, 150.0), (1.05, 40.0), (2.2, 20.0)]
                .map(key)
                .into(),
        )
    }
}
