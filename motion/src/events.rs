//! Works out which of an animation's timed events the playhead has passed.

use crate::{Library, Playing, TimedEvent};

/// Records how far the events of one playback have been fired.
#[derive(Clone, Copy, Debug)]
struct Cursor {
    /// The playback's [`Playing::take`].
    serial: u32,
    /// The position in cycles. Unlike seconds, cycles stay continuous when the speed or the blend
    /// changes.
    cycles: f64,
    /// The direction of the last movement, 1 or −1, which a pause leaves unchanged. It is 0 before
    /// the first movement and in a held pose.
    direction: f64,
    seen: bool,
}

impl Cursor {
    /// Advances to `cycles` and returns the interval that was covered. The cursor never moves back:
    /// a pause or a speed change that arrives late rewinds the playhead, and the events must not
    /// fire again.
    fn run_to(&mut self, cycles: f64) -> (f64, f64) {
        let from = self.cycles;
        if (cycles - from) * self.direction > 0.0 {
            self.cycles = cycles;
        }
        (from, self.cycles)
    }
}

/// Fires one body's timed events, each once as the playhead reaches it.
///
/// ```
/// use whipcord_motion::*;
///
/// let mut animation = Animation::new(vec![Key::default(), Key { time: 1.0, ..Key::default() }]);
/// let (kind, name) = (EventKind::Sound, "crack".to_owned());
/// animation.events.push(TimedEvent { time: 0.5, kind, name, joint: None, scale: None });
/// let playable = Playable::new(&Definition::single("swing", animation), &Skeleton::humanoid());
/// let library = Library::from([(DefinitionId(1), playable)]);
/// let playing = Playing {
///     take: 0,
///     definition: Some(DefinitionId(1)),
///     head: Playhead { start: 0.0, offset: 0.0, speed: 1.0 },
///     looped: false,
///     blend_at: glam::DVec2::ZERO,
/// };
///
/// let (mut cursors, mut fired_at) = (EventCursors::default(), Vec::new());
/// for now in [0.4, 0.6, 0.8] {
///     cursors.advance([(&playing, now)].into_iter(), &library, 0.0, |_, _| fired_at.push(now));
/// }
/// assert_eq!(fired_at, [0.6]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct EventCursors(Vec<Cursor>);

impl EventCursors {
    /// Calls `fire` with the animation's name and the event, at most once for each event that was
    /// passed since the last call.
    ///
    /// Each [`Playing`] comes with the server time to advance it to. Events before `watching_since`
    /// are not reported.
    pub fn advance<'a, 'p>(
        &mut self,
        playing: impl Iterator<Item = (&'p Playing, f64)>,
        library: &'a Library,
        watching_since: f64,
        mut fire: impl FnMut(&'a str, &'a TimedEvent),
    ) {
        for (playing, now) in playing {
            let Some(moment) = playing.moment(library, now) else {
                continue;
            };
            let (head, is_held_pose) = (playing.head, moment.length == 0.0);
            let cycles_at = |time: f64| match head.elapsed(time) / moment.length {
                _ if is_held_pose => 0.0,
                cycles if playing.looped => cycles,
                cycles => cycles.clamp(0.0, 1.0),
            };
            let moving = (head.speed != 0.0).then(|| head.speed.signum());
            let known = self
                .0
                .iter()
                .position(|cursor| cursor.serial == playing.take);
            let index = known.unwrap_or_else(|| {
                let (cycles, direction) = (cycles_at(watching_since), moving.unwrap_or(0.0));
                self.0.push(Cursor {
                    serial: playing.take,
                    cycles,
                    direction,
                    seen: true,
                });
                self.0.len() - 1
            });
            let cursor = &mut self.0[index];
            cursor.seen = true;
            if is_held_pose {
                cursor.direction = 0.0;
            }

            // The speed may have changed since the last call, so the intervals before and after the
            // change are handled separately.
            let changed_at = cycles_at(head.start);
            let before_change = cursor.run_to(changed_at);
            if let Some(direction) =
                moving.filter(|&direction| direction != cursor.direction && !is_held_pose)
            {
                (cursor.cycles, cursor.direction) = (changed_at, direction);
            }
            let stretches = [before_change, cursor.run_to(cycles_at(now))];

            let starts_in_view = known.is_none() && head.start >= watching_since;
            let start = starts_in_view.then(|| {
                if playing.looped {
                    changed_at.rem_euclid(1.0)
                } else {
                    changed_at
                }
            });
            let clip = moment.mix.heaviest();
            for event in clip
                .events()
                .iter()
                .filter(|event| event.time <= clip.length())
            {
                let share = if clip.length() > 0.0 {
                    event.time / clip.length()
                } else {
                    0.0
                };
                if start == Some(share)
                    || stretches
                        .iter()
                        .any(|&(from, to)| passes(share, from, to, playing.looped))
                {
                    fire(moment.mix.name(), event);
                }
            }
        }
        self.0.retain_mut(|cursor| std::mem::take(&mut cursor.seen));
    }
}

/// Returns whether a playhead that moves from `from` (excluded) to `to` (included) crosses the
/// point `share` of a cycle.
fn passes(share: f64, from: f64, to: f64, looped: bool) -> bool {
    match (looped, to >= from) {
        (true, true) => (to - share).floor() > (from - share).floor(),
        (true, false) => (to - share).ceil() < (from - share).ceil(),
        (false, true) => from < share && share <= to,
        (false, false) => to <= share && share < from,
    }
}
