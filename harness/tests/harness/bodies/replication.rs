//! How bodies reach clients.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use whipcord_entities::{BodyMove, Id};
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_motion::Transform;
use whipcord_protocol::{BodyWriter, Version};

use super::{STEP, read, yard, yard_with};
use crate::stage::{Props, Stage, assert_close};

const LINKS: [LinkConditions; 3] = [
    LinkConditions::LOOPBACK,
    LinkConditions::AVERAGE,
    LinkConditions {
        duplicates: 0.1,
        ..LinkConditions::POOR
    },
];

pub(super) fn shown(stage: &mut Stage, client: ClientId) -> BTreeMap<Id, Transform> {
    let props = stage.scene(client).props();
    let transform = |position, rotation| Transform { position, rotation };
    props
        .map(|prop| (prop.id, transform(prop.position, prop.rotation)))
        .collect()
}

fn only(stage: &mut Stage, client: ClientId) -> Transform {
    shown(stage, client).into_values().next().unwrap()
}

pub(super) fn placed(stage: &Stage) -> BTreeMap<Id, Transform> {
    let props = stage.hub.props_by_id();
    props
        .map(|(id, prop)| (id, prop.place.scripted().unwrap().transform()))
        .collect()
}

fn enter_as_version_1(stage: &mut Stage) -> ClientId {
    stage.client_version = Version::V1;
    let client = stage.enter("old");
    stage.client_version = Version::LATEST;
    client
}

#[test]
fn every_client_ends_on_the_exact_resting_poses_and_then_is_sent_nothing() {
    let mut stage = yard();
    let mut clients: Vec<_> = LINKS.iter().map(|&link| stage.join("a", link)).collect();
    clients.push(enter_as_version_1(&mut stage));
    stage.js("for (let i = 0; i < 40; i++) box(30 + Math.sin(i), Math.cos(3 * i), i / 2, 0.45).setVelocity(v(0, 0, 0), v(i % 3, 2, 1))");
    stage.advance(1.0);
    clients.push(stage.join("late", LinkConditions::GOOD));
    for _ in 0..60 {
        stage.advance(0.2);
        clients
            .iter()
            .for_each(|&client| drop(shown(&mut stage, client)));
    }
    assert_eq!(
        stage.js("Prop.all().filter((prop) => prop.sleeping).length"),
        40
    );

    let wanted = placed(&stage);
    let last = read(&mut stage, "Prop.all().pop().position");
    assert_eq!(wanted.values().last().unwrap().position, last);
    for client in clients {
        assert_eq!(shown(&mut stage, client), wanted);
        let solids = stage.client(client).replica().solids();
        assert!(
            wanted
                .iter()
                .all(|(&id, at)| solids.get(id).is_none_or(|solid| solid.transform == *at))
        );
        let before = stage.client(client).bytes_received;
        stage.advance(2.0);
        // That leaves room for the clock's pongs only.
        assert!(stage.client(client).bytes_received - before < 60);
    }
}

#[test]
fn a_thrown_box_is_shown_smoothly_on_its_parabola_on_every_link() {
    for (link, budget) in LINKS.into_iter().zip([22_000; 3]).chain([(LINKS[0], 2000)]) {
        let mut stage = yard_with(&format!(r#", "movementBudget": {budget}"#), 1);
        let a = stage.join("a", link);
        let id = stage
            .js("globalThis.b = box(20, 0, 0); b.id")
            .as_u64()
            .unwrap();
        stage.advance(3.0);
        // With the smallest budget, these others leave it about three updates a second.
        stage.js("b.setVelocity(v(4, 0, 25), v(0, 9, 0));
             for (let i = 0; i < 30; i++) box(20, 2 + 2 * i, 0).setVelocity(v(4, 0, 25))");
        let (mut last, mut frames, mut turned) = (only(&mut stage, a), 0, 0.0);
        while last.point(DVec3::Z / 2.0).x < 38.0 {
            stage.advance(STEP);
            let now = only(&mut stage, a);
            assert_eq!(
                stage
                    .client(a)
                    .replica()
                    .solids()
                    .get(id)
                    .unwrap()
                    .transform,
                now
            );
            let centre = now.point(DVec3::Z / 2.0);
            let (time, step) = (
                (centre.x - 20.0) / 4.0,
                centre.x - last.point(DVec3::Z / 2.0).x,
            );
            assert!(
                (-0.001..0.1).contains(&step),
                "a step of {step} m on {link:?}"
            );
            if time > 1.0 {
                let height = 0.5 + 25.0 * time - 9.81 / 2.0 * time * time;
                assert_close(centre, DVec3::new(centre.x, 0.0, height), 0.15);
                turned += now.rotation.angle_between(last.rotation);
                frames += usize::from(step < 0.005);
            }
            last = now;
            assert!(stage.now() < 20.0);
        }
        assert!(
            frames < 10,
            "it stood still in {frames} frames on {link:?} with {budget}"
        );
        assert!(
            (turned / 3.5 - 8.5_f64).abs() < 0.6,
            "it turned {turned} rad with {budget}"
        );
    }
}

#[test]
fn a_version_1_client_sees_it_fall_in_a_few_steps_a_second() {
    let mut stage = yard();
    let old = enter_as_version_1(&mut stage);
    stage.js("box(20, 0, 50); 0");
    stage.advance(0.1);
    let frame = |_| {
        stage.advance(0.05);
        only(&mut stage, old).position.z
    };
    let mut heights: Vec<f64> = (0..40).map(frame).collect();
    heights.dedup();
    assert!((7..=10).contains(&heights.len()), "{heights:?}");
    assert!(heights.is_sorted_by(|a, b| a > b));
}

#[test]
fn a_late_datagram_moves_neither_a_rested_prop_nor_a_teleported_one() {
    let mut stage = yard();
    let a = stage.enter("a");
    let id = stage
        .js("globalThis.b = box(20, 0, 2); b.id")
        .as_u64()
        .unwrap();
    let deliver = |stage: &mut Stage, time: f64, epoch: u8| {
        let mut writer = BodyWriter::new(time, DVec3::ZERO, id..=id, 100);
        writer.push(&BodyMove {
            id,
            epoch,
            ..BodyMove::default()
        });
        stage.act(a, |session, now| {
            session.receive_datagram(now, &writer.finish())
        });
        stage.advance(2.0);
        only(stage, a).position
    };
    let falling = stage.now() + 0.3;
    stage.advance(3.0);
    let rested = read(&mut stage, "b.position");
    assert_eq!(deliver(&mut stage, falling, 1), rested);

    stage.js("b.position = v(30, 0, 9); b.sleep()");
    stage.advance(0.1);
    let (now, there) = (stage.now(), DVec3::new(30.0, 0.0, 9.0));
    assert_eq!(deliver(&mut stage, now, 1), there);
    assert_ne!(
        deliver(&mut stage, now, 2),
        there,
        "a fresh one does move it"
    );
}

#[test]
fn nothing_is_shown_on_the_way_of_a_teleport() {
    for link in LINKS {
        let mut stage = yard();
        let a = stage.join("a", link);
        stage.js("globalThis.b = box(20, 0, 90); setInterval(() => { b.position = v(60 - b.position.x, 0, 90) }, 700)");
        stage.advance(1.0);
        let frame = |_| {
            stage.advance(STEP);
            only(&mut stage, a).position.x.round()
        };
        let mut xs: Vec<f64> = (0..240).map(frame).collect();
        xs.dedup();
        assert!(
            xs.len() > 3 && xs.iter().all(|x| [20.0, 40.0].contains(x)),
            "{xs:?}"
        );
    }
}

#[test]
fn a_body_comes_into_view_and_leaves_it_as_it_flies() {
    let mut stage = yard_with(r#", "viewDistance": 50"#, 1);
    let a = stage.enter("a");
    stage.js("named('a').teleport(v(0, 9, 0)); const b = box(-150, 0, 0); b.friction = 0; b.setVelocity(v(50, 0, 0))");
    let counts = [1.0, 2.0, 2.5].map(|seconds| {
        stage.advance(seconds);
        shown(&mut stage, a).len()
    });
    assert_eq!(counts, [0, 1, 0]);
}

#[test]
fn a_crowd_of_bodies_keeps_to_the_budget_favours_the_near_and_starves_nobody() {
    let mut stage = yard_with(r#", "movementBudget": 6000"#, 1);
    let (a, b) = (stage.enter("a"), stage.enter("b"));
    stage.js(
        "named('a').teleport(v(0, 0, 0)); named('b').teleport(v(0, -9, 0));
         globalThis.all = Array.from({ length: 200 }, (_, i) => box(i ? 60 + i % 10 * 2 : 3, Math.floor(i / 10) * 2, 0));
         all.forEach((prop) => { prop.friction = 0 })",
    );
    stage.advance(5.0);
    stage.js("all.forEach((prop, i) => prop.setVelocity(v(0, i ? 1 : 3, 0)))");
    stage.act(b, |session, now| session.walk(now, DVec2::NEG_X));
    let b = stage.client(b).id();
    let seconds = |stage: &mut Stage, count: u32| {
        for _ in 0..count * 10 {
            stage.advance(0.1);
            stage.scene(a);
        }
        let client = stage.client(a);
        (client.bytes_received, client.replica().updates(b).unwrap())
    };
    let (before, after) = (seconds(&mut stage, 1), seconds(&mut stage, 2));
    assert!(
        (11_000..12_100).contains(&(after.0 - before.0)),
        "{before:?} {after:?}"
    );
    assert_eq!(after.1 - before.1, 40);

    let mut delays = shown(&mut stage, a)
        .into_values()
        .zip(0..)
        .map(|(shown, index)| {
            let (start, speed) = (
                f64::from(index / 10 * 2),
                if index == 0 { 3.0 } else { 1.0 },
            );
            3.0 - (shown.position.y - start) / speed
        });
    let (near, far) = (delays.next().unwrap(), delays.fold(0.0, f64::max));
    assert!(
        near < 0.35 && far < 1.0 && far > 1.5 * near,
        "{near} s and {far} s"
    );

    // They all stop at once, and their places still keep to the budget.
    stage.js("all.forEach((prop) => prop.sleep())");
    let stopping = seconds(&mut stage, 2);
    assert!(stopping.0 - after.0 < 12_100, "{after:?} {stopping:?}");
    seconds(&mut stage, 4);
    assert_eq!(shown(&mut stage, a), placed(&stage));
}
