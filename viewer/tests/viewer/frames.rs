//! What a page is sent, and when.

use glam::DVec3;
use serde_json::{Value, json};
use whipcord_motion::{Actor, AnimationState, Body, Library, Poser, Skeleton, Stance};
use whipcord_protocol::ChatLine;
use whipcord_viewer::{Bridge, Figure, Input, Picture, Status};

use crate::support::{Address, Page, next_input};

fn open() -> (Bridge, Page) {
    let bridge = Bridge::open(0).unwrap();
    let page = Address::of(&bridge).page().unwrap();
    (bridge, page)
}

/// Shows one body at rest.
fn show_at(bridge: &mut Bridge, position: DVec3) {
    let (mut poser, mut body) = (Poser::new(Skeleton::humanoid()), Body::default());
    let stance = Stance {
        position,
        ..Stance::default()
    };
    poser.pose(
        Actor {
            id: 1,
            stance,
            performance: &AnimationState::default(),
        },
        &Library::new(),
        &(),
        0.0,
        &mut body,
    );
    let figure = Figure {
        id: 1,
        name: "a",
        stance,
        body: &body,
        lash: &[],
        tracks: Vec::new(),
    };
    bridge.show(Some(&Picture::of_one(poser.skeleton(), figure)));
}

fn chat(frame: &Value) -> Vec<u32> {
    frame["news"]["chat"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| line["text"].as_str().unwrap().parse().unwrap())
        .collect()
}

#[test]
fn a_page_that_does_not_ask_misses_frames_and_then_gets_the_newest() {
    let (mut bridge, mut page) = open();
    for wanted in [0.0, 100.0] {
        page.ask(&mut bridge);
        (0..100).for_each(|step| show_at(&mut bridge, DVec3::X * (wanted + f64::from(step))));
        assert_eq!(
            page.read().unwrap().0["world"]["figures"][0]["position"],
            json!([wanted, 0.0, 0.0])
        );
        assert!(!bridge.wants_frame());
    }
    drop(bridge);
    assert_eq!(page.read(), None);
}

#[test]
fn a_page_that_asks_without_reading_is_soon_sent_nothing_more() {
    let (mut bridge, mut page) = open();
    bridge.panel.title = "a".repeat(1 << 20);
    page.ask(&mut bridge);
    for _ in 0..64 {
        bridge.show(None);
        page.send(r#"{"type":"frame"}"#);
        bridge.wait(std::time::Duration::from_millis(10));
    }
    drop(bridge);
    // The system's buffers take some megabytes.
    let queued = std::iter::from_fn(|| page.read()).count();
    assert!(queued < 32, "{queued}");
}

#[test]
fn each_line_of_chat_comes_once_and_a_new_page_gets_the_last_two_hundred() {
    let (mut bridge, mut page) = open();
    let next = |bridge: &mut Bridge, page: &mut Page, lines: std::ops::Range<u32>| {
        lines.for_each(|line| {
            bridge.feeds.chat(&ChatLine {
                author: "a".into(),
                text: line.to_string(),
                color: None,
            })
        });
        page.ask(bridge);
        bridge.show(None);
        chat(&page.read().unwrap().0)
    };
    assert_eq!(next(&mut bridge, &mut page, 0..2), [0, 1]);
    assert_eq!(next(&mut bridge, &mut page, 2..3), [2]);
    assert_eq!(
        next(&mut bridge, &mut page, 3..1000),
        Vec::from_iter(800..1000)
    );
    let mut reloaded = Address::of(&bridge).page().unwrap();
    assert_eq!(
        next(&mut bridge, &mut reloaded, 1000..1001),
        Vec::from_iter(801..1001)
    );
}

#[test]
fn each_page_gets_the_skeleton_once_and_joints_to_a_hair_at_the_worlds_edge() {
    let (mut bridge, mut page) = open();
    let far = DVec3::new(99_999.123, -99_999.456, 0.0);
    let mut next = |page: &mut Page| {
        page.ask(&mut bridge);
        show_at(&mut bridge, far);
        (page.read().unwrap(), Address::of(&bridge))
    };
    let ((first, numbers), address) = next(&mut page);
    assert_eq!(first["world"]["skeleton"]["joints"][0]["name"], "Hips");
    assert_eq!(numbers.len(), 27 * 7);
    let origin: DVec3 = serde_json::from_value(first["world"]["origin"].clone()).unwrap();
    let hips = origin + glam::Vec3::from_slice(&numbers).as_dvec3();
    assert!(hips.distance(far + DVec3::Z * 0.98) < 1e-4, "{hips}");
    assert_eq!(next(&mut page).0.0["world"]["skeleton"], Value::Null);
    assert_eq!(
        next(&mut address.page().unwrap()).0.0["world"]["skeleton"],
        first["world"]["skeleton"]
    );
}

#[test]
fn a_page_that_closes_with_a_key_held_stops_the_player() {
    let (mut bridge, mut page) = open();
    page.send(r#"{"type":"steer","x":1,"y":0,"run":true}"#);
    assert!(matches!(
        next_input(&mut bridge),
        Input::Steer {
            x: 1.0,
            y: 0.0,
            run: true
        }
    ));
    drop(page);
    assert!(matches!(
        next_input(&mut bridge),
        Input::Steer { x: 0.0, y: 0.0, .. }
    ));
}

#[test]
fn a_page_is_told_the_end_without_asking() {
    let (mut bridge, mut page) = open();
    bridge.panel.status = Status::Disconnected("kicked".into());
    std::thread::spawn(|| bridge.close(|_| true));
    assert_eq!(
        page.read().unwrap().0["panel"]["status"],
        json!({ "state": "disconnected", "reason": "kicked" })
    );
    assert_eq!(page.read(), None);
}
