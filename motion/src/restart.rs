//! Starting the newest action again, which the server and its clients each work out for themselves.

use crate::Action;

/// The actions after the newest has been started again at `now`, with the same options. The others fade out. It is `None` if there
/// are no actions.
pub fn restarted(actions: &[Action], now: f64) -> Option<Vec<Action>> {
    let mut again = actions.last()?.clone();
    (again.began, again.playing.head.start, again.ends) = (now, now, None);
    again.playing.take = again.playing.take.wrapping_add(1);
    let ended = actions.iter().cloned().map(|mut action| {
        action.ends = Some(action.ends.map_or(now, |ends| ends.min(now)));
        action
    });
    let fading = ended.filter(|action| again.fade_in > 0.0 && action.weight(now) > 0.0);
    let mut actions: Vec<_> = fading.collect();
    actions.push(again);
    Some(actions)
}
