//! Timed events, as one watcher sees them.

use glam::DVec2;
use whipcord_motion::{Animation, Blend, EventCursors, EventKind, Playhead, TimedEvent};

use crate::scene::*;

const NONE: [f64; 0] = [];

fn with_events(length: f64, looped: bool, times: &[f64]) -> Animation {
    let event = |&time| TimedEvent {
        time,
        kind: EventKind::Sound,
        name: "crack".into(),
        joint: None,
        scale: None,
    };
    let keys = if length > 0.0 {
        nod(Blend::Linear, &[(0.0, 0.0), (length, 0.0)])
    } else {
        bent(&[])
    };
    Animation {
        looped,
        events: times.iter().map(event).collect(),
        ..keys
    }
}

struct Watcher {
    scene: Scene,
    cursors: EventCursors,
    since: f64,
}

impl Watcher {
    fn of(scene: Scene) -> Self {
        Self {
            scene,
            cursors: EventCursors::default(),
            since: 0.0,
        }
    }

    /// Of a pose animation one second long, from its start.
    fn new(looped: bool, times: &[f64]) -> Self {
        Self::of(Scene::posing(with_events(1.0, looped, times)))
    }

    /// The times of the events that fire.
    fn frame(&mut self, now: f64) -> Vec<f64> {
        let (Scene { state, library, .. }, mut fired) = (&self.scene, Vec::new());
        self.cursors
            .advance(state.event_sources(now), library, self.since, |_, event| {
                fired.push(event.time)
            });
        fired
    }

    fn set_speed(&mut self, now: f64, speed: f64) {
        self.scene
            .state
            .pose
            .as_mut()
            .unwrap()
            .set_speed(&self.scene.library, now, speed);
    }

    fn set_blend(&mut self, now: f64, x: f64) {
        self.scene
            .state
            .pose
            .as_mut()
            .unwrap()
            .set_blend(&self.scene.library, now, DVec2::X * x);
    }
}

#[test]
fn each_pass_of_a_loop_fires_once_at_any_frame_rate() {
    for rate in [2, 7, 30, 60, 144, 1000] {
        let mut watcher = Watcher::new(true, &[0.0, 0.3, 0.5, 1.0]);
        let fired: Vec<f64> = (0..=10 * rate)
            .flat_map(|at| watcher.frame(f64::from(at) / f64::from(rate)))
            .collect();
        let count = |time: f64| fired.iter().filter(|&&fired| fired == time).count();
        assert_eq!(
            [0.0, 0.3, 0.5, 1.0].map(count),
            [11, 10, 10, 10],
            "at {rate} Hz"
        );
    }
}

#[test]
fn an_event_fires_on_the_frame_that_reaches_it_and_a_one_shot_only_once() {
    let mut watcher = Watcher::new(false, &[0.0, 0.5, 1.0]);
    assert_eq!(watcher.frame(0.01), [0.0]);
    assert_eq!(watcher.frame(0.49), NONE);
    assert_eq!(watcher.frame(0.5), [0.5]);
    assert_eq!(watcher.frame(0.5), NONE);
    assert_eq!(watcher.frame(1.7), [1.0]);
    assert_eq!(watcher.frame(9.0), NONE);
}

#[test]
fn a_long_frame_fires_each_event_at_most_once() {
    assert_eq!(Watcher::new(true, &[0.0, 0.5]).frame(50.0), [0.0, 0.5]);
}

#[test]
fn an_event_beyond_the_length_never_fires() {
    for looped in [false, true] {
        assert_eq!(Watcher::new(looped, &[0.5, 1.001]).frame(50.0), [0.5]);
    }
}

#[test]
fn a_held_pose_fires_its_event_at_time_0_once() {
    let mut watcher = Watcher::of(Scene::posing(with_events(0.0, true, &[0.0, 0.1])));
    assert_eq!(watcher.frame(0.02), [0.0]);
    assert_eq!(watcher.frame(5.0), NONE);
}

#[test]
fn a_late_watcher_gets_nothing_that_is_past() {
    let mut watcher = Watcher {
        since: 3.4,
        ..Watcher::new(true, &[0.0, 0.3, 0.5])
    };
    assert_eq!(watcher.frame(3.39), NONE);
    assert_eq!(watcher.frame(3.6), [0.5]);
    assert_eq!(
        Watcher {
            since: 3.4,
            ..Watcher::new(false, &[0.0, 0.3, 1.0])
        }
        .frame(3.6),
        NONE
    );
}

#[test]
fn a_start_offset_skips_what_lies_before_it() {
    let mut watcher = Watcher::new(false, &[0.0, 0.25, 0.5, 0.75]);
    watcher.scene.state.pose.as_mut().unwrap().head = Playhead {
        start: 2.0,
        offset: 0.5,
        speed: 1.0,
    };
    assert_eq!(watcher.frame(2.3), [0.5, 0.75]);
}

#[test]
fn a_restart_fires_again() {
    let mut watcher = Watcher::new(false, &[0.0]);
    assert_eq!(watcher.frame(0.1), [0.0]);
    let playing = watcher.scene.state.pose.as_mut().unwrap();
    (playing.take, playing.head.start) = (playing.take + 1, 0.15);
    assert_eq!(watcher.frame(0.2), [0.0]);
}

#[test]
fn a_loop_run_backward_fires_in_reverse() {
    let mut watcher = Watcher::new(true, &[0.2, 0.8]);
    watcher.set_speed(0.0, -1.0);
    assert_eq!(
        [0.1, 0.5, 0.9, 1.3].map(|now| watcher.frame(now)),
        [vec![], vec![0.8], vec![0.2], vec![0.8]]
    );
}

#[test]
fn a_pause_that_arrives_late_does_not_fire_twice() {
    let mut watcher = Watcher::new(true, &[0.5]);
    assert_eq!(watcher.frame(0.55), [0.5]);
    watcher.set_speed(0.45, 0.0);
    assert_eq!(watcher.frame(0.6), NONE);
    watcher.set_speed(2.0, 1.0);
    assert_eq!(
        [2.01, 2.2, 3.1].map(|now| watcher.frame(now)),
        [vec![], vec![], vec![0.5]]
    );
}

#[test]
fn an_event_passed_just_before_a_pause_fires_without_waiting_for_the_resume() {
    let mut watcher = Watcher::new(true, &[0.5]);
    assert_eq!(watcher.frame(0.4), NONE);
    watcher.set_speed(0.6, 0.0);
    assert_eq!(watcher.frame(0.7), [0.5]);
    watcher.set_speed(2.0, 1.0);
    assert_eq!(watcher.frame(2.1), NONE);
}

#[test]
fn an_event_passed_and_turned_back_over_within_one_frame_fires() {
    let mut watcher = Watcher::new(true, &[0.5]);
    assert_eq!(watcher.frame(0.4), NONE);
    watcher.set_speed(0.6, -1.0);
    assert_eq!(watcher.frame(0.9), [0.5]);
}

#[test]
fn a_reversal_that_arrives_late_does_not_fire_twice() {
    let mut watcher = Watcher::new(true, &[0.5]);
    assert_eq!(watcher.frame(0.55), [0.5]);
    watcher.set_speed(0.45, -1.0);
    assert_eq!(watcher.frame(0.6), NONE);
}

#[test]
fn a_blend_space_keeps_firing_after_resting_on_a_held_pose() {
    let mut watcher = Watcher::of(Scene::new());
    let members = [(1.0, 0.0), (0.0, 1.0), (4.0, 2.0)]
        .map(|(length, x)| (with_events(length, true, &[length / 2.0]), DVec2::X * x));
    watcher.scene.state.pose = Some(watcher.scene.define_blend(members.into()));
    assert_eq!(watcher.frame(100.0), [0.5]);
    watcher.set_blend(100.0, 1.0);
    assert_eq!(watcher.frame(100.1), NONE);
    watcher.set_blend(100.2, 2.0);
    assert_eq!(watcher.frame(104.2), [2.0]);
}

#[test]
fn what_is_fading_out_fires_nothing_more() {
    let mut watcher = Watcher::of(Scene::new());
    watcher
        .scene
        .play(with_events(1.0, true, &[0.2, 0.6]), 0.0, 1.0)
        .ends = Some(0.5);
    watcher
        .scene
        .layer(with_events(1.0, true, &[0.3, 0.7]), 100.0)
        .stopped = Some(0.5);
    assert_eq!(watcher.frame(0.9), [0.2, 0.3]);
}

#[test]
fn an_event_on_the_last_key_survives_rounding_after_a_year_of_uptime() {
    for step in 0..50 {
        let (began, length) = (
            3.2e7 + f64::from(step) * 0.0137,
            0.3 + f64::from(step) * 0.011,
        );
        let mut watcher = Watcher::of(Scene::new());
        watcher
            .scene
            .play(with_events(length, false, &[length]), began, 0.0)
            .ends = Some(began + length);
        assert_eq!(watcher.frame(began + 1.0), [length]);
    }
}
