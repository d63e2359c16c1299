//! Which of an animation's timed events its playhead has passed.

use crate::{Library, Playing, TimedEvent};

/// How far one take's events have been fired.
#[derive(Clone, Copy, Debug)]
struct Cursor {
    take: u32,
    /// In cycles, which stay continuous through changes of speed and blend.
    cycles: f64,
    /// 1 or −1: the way it last moved, kept through a pause. 0 before it moves, and in a held pose.
    direction: f64,
    seen: bool,
}

impl Cursor {
    /// Moves to `cycles` if that lies ahead, and gives the stretch covered. A pause or a change of speed that
    /// arrives late puts the playhead back, and that is no second pass.
    fn run_to(&mut self, cycles: f64) -> (f64, f64) {
        let from = self.cycles;
        if (cycles - from) * self.direction > 0.0 {
            self.cycles = cycles;
        }
        (from, self.cycles)
    }
}

/// Fires one body's timed events, each once as the playhead reaches it.
#[derive(Clone, Debug, Default)]
pub struct EventCursors(Vec<Cursor>);

impl EventCursors {
    /// Reports the events passed since the last call, each at most once, with the name of what plays. Each
    /// [`Playing`] comes with the server time to advance it to. Nothing before `watching_since` is reported.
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
            let known = self.0.iter().position(|cursor| cursor.take == playing.take);
            let index = known.unwrap_or_else(|| {
                let (cycles, direction) = (cycles_at(watching_since), moving.unwrap_or(0.0));
                self.0.push(Cursor {
                    take: playing.take,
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

            // The speed may have changed since the last call, so the way there and the way on are taken apart.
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

/// Whether a playhead going from `from` (excluded) to `to` (included) meets `share` of a cycle.
fn passes(share: f64, from: f64, to: f64, looped: bool) -> bool {
    match (looped, to >= from) {
        (true, true) => (to - share).floor() > (from - share).floor(),
        (true, false) => (to - share).ceil() < (from - share).ceil(),
        (false, true) => from < share && share <= to,
        (false, false) => to <= share && share < from,
    }
}
