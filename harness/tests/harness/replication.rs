//! What clients have of the world, with the faults that other servers have shipped.

use glam::{DQuat, DVec2, DVec3};
use whipcord_entities::Entity;
use whipcord_harness::{ClientId, LinkConditions};

use crate::stage::{Language, Props, Stage, assert_close, assert_near};

fn world(stage: &Stage, client: ClientId) -> (Vec<Entity>, Vec<Entity>) {
    let replica = stage.client(client).replica();
    (
        replica.movers().map(|(_, player)| player.clone()).collect(),
        replica.prop_map().into_values().cloned().collect(),
    )
}

fn models(stage: &mut Stage, client: ClientId) -> Vec<String> {
    stage
        .scene(client)
        .props()
        .map(|prop| prop.model().to_owned())
        .collect()
}

#[test]
fn someone_who_joins_reconnects_or_walks_into_view_has_what_the_others_have() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        let (a, always, walker) = (
            stage.enter("a"),
            stage.enter("always"),
            stage.enter("walker"),
        );
        stage.js("named('walker').teleport({ x: 200, y: 0, z: 0 })");
        let first_visit = stage.enter("returning");
        stage.run(language, language.pick(
            "{ const p = named('1'); Animations.define('x', swing(90)); p.playAnimation('x'); p.setPhysicalProp({ kind: 'whip' }); p.setPoseAnimation(swing(20));
               p.playLayer('x', { weight: 30 }); p.lookAt({ x: 1, y: 5, z: 1 }); p.attachProp({ model: 'hat', joint: 'Head' }); p.state.set('team', 'red'); Prop.spawn('box', { x: 1, y: 2, z: 3 }); 0 }",
            "local p = named('1') Animations.define('x', swing(90)) p:playAnimation('x') p:setPhysicalProp({ kind = 'whip' }) p:setPoseAnimation(swing(20))
             p:playLayer('x', { weight = 30 }) p:lookAt({ x = 1, y = 5, z = 1 }) p:attachProp({ model = 'hat', joint = 'Head' }) p.state:set('team', 'red') Prop.spawn('box', { x = 1, y = 2, z = 3 })",
        ));
        stage.leave(first_visit);
        stage.advance(0.7);
        assert!(stage.scene(walker).player(1).is_none());
        stage.act(walker, |session, now| {
            session.walk(now, DVec2::new(-100.0, 0.0))
        });
        stage.advance(1.9);
        stage.act(walker, |session, now| session.walk(now, DVec2::ZERO));
        let late = [stage.enter("returning"), stage.enter("late"), walker];
        stage.advance(0.5);
        assert_eq!(models(&mut stage, always), ["hat", "box"]);
        for client in late {
            assert_eq!(world(&stage, client), world(&stage, always));
            assert_close(
                stage.joint(client, a, "RightHand"),
                stage.joint(always, a, "RightHand"),
                1e-6,
            );
        }
    }
}

#[test]
fn everyone_ends_on_the_last_of_one_ticks_changes() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        let (a, b) = (stage.enter("a"), stage.join("b", LinkConditions::POOR));
        let started = stage.now();
        stage.run(language, language.pick(
            "{ const p = named('a'); Animations.define('x', swing(10)); Animations.define('y', swing(90)); p.playAnimation('x'); p.playAnimation('y'); p.setAnimationSpeed(0.25);
               p.attachProp({ model: 'cup' }).rotation = { z: 90 }; const box = Prop.spawn('box', { x: 0, y: 0, z: 0 }); box.position = { x: 4, y: 5, z: 6 }; Prop.spawn('brief', box.position).destroy() }",
            "local p = named('a') Animations.define('x', swing(10)) Animations.define('y', swing(90)) p:playAnimation('x') p:playAnimation('y') p:setAnimationSpeed(0.25)
             p:attachProp({ model = 'cup' }).rotation = { z = 90 } local box = Prop.spawn('box', { x = 0, y = 0, z = 0 }) box.position = { x = 4, y = 5, z = 6 } Prop.spawn('brief', box.position):destroy()",
        ));
        stage.advance(4.0);
        let now = stage.now();
        let animation = stage.seen(b, a).animation.clone().unwrap();
        assert_eq!(animation.name, "y");
        assert_near(animation.time, (now - started) * 0.25, 0.01);
        let props = world(&stage, b).1;
        assert_eq!(models(&mut stage, b), ["cup", "box"]);
        assert!(
            props[0]
                .place
                .scripted()
                .unwrap()
                .rotation
                .abs_diff_eq(DQuat::from_rotation_z(90_f64.to_radians()), 1e-12)
        );
        assert_eq!(
            props[1].place.scripted().unwrap().position,
            DVec3::new(4.0, 5.0, 6.0)
        );
    }
}

#[test]
fn a_stopped_loop_is_stopped_for_onlookers_and_latecomers() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        let (a, onlooker) = (stage.enter("a"), stage.join("b", LinkConditions::AVERAGE));
        stage.run(
            language,
            "Animations.define('x', swing(90)); named('a').playAnimation('x'); named('a').setPoseAnimation(swing(40))",
        );
        stage.advance(1.0);
        assert!(stage.arm_angle(onlooker, a) > 50.0);
        stage.run(
            language,
            "named('a').stopAnimation(); named('a').setPoseAnimation(null)",
        );
        stage.advance(1.0);
        for client in [onlooker, stage.enter("late")] {
            assert_eq!(
                (
                    stage.seen(client, a).animation.clone(),
                    stage.seen(client, a).pose_time
                ),
                (None, None)
            );
            assert_near(stage.arm_angle(client, a), 0.0, 1e-6);
        }
    }
}

#[test]
fn one_request_plays_an_animation_that_the_client_has_never_seen() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        let (a, b) = (stage.enter("a"), stage.join("b", LinkConditions::POOR));
        stage.run(language, "Animations.define('x', swing(90))");
        stage.advance(2.0);
        assert!(stage.client(b).replica().library().is_empty());
        stage.run(language, "named('a').playAnimation('x')");
        stage.advance(3.0);
        assert_near(stage.arm_angle(b, a), 45.0, 0.7);
    }
}

#[test]
fn a_definition_is_sent_once_and_dropped_when_unused() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    let mut cost = |source: &str| {
        let before = stage.client(a).bytes_received;
        stage.js(source);
        stage.advance(0.1);
        stage.client(a).bytes_received - before
    };
    let first = cost(
        "Animations.define('x', swing(90, { lashTrack: { rate: 60, length: 1, frames: Array(100).fill([1, 2, 3, 4]) } })); named('a').playAnimation('x')",
    );
    let again = cost("named('a').playAnimation('x')");
    assert!(first > 400 * 8 && again < 250, "{first} then {again}");
    cost("Animations.undefine('x')");
    assert_eq!(stage.client(a).replica().library().len(), 1);
    stage.js("named('a').stopAnimation()");
    stage.advance(3.0);
    assert_eq!(
        (
            stage.hub.definition_count(),
            stage.client(a).replica().library().len()
        ),
        (0, 0)
    );
}

#[test]
fn an_attached_prop_goes_and_returns_with_its_holder() {
    for (away, back) in [
        ("setDimension(5)", "setDimension(4294967295)"),
        (
            "teleport(Vector3.one().mul(900))",
            "teleport(Vector3.zero())",
        ),
    ] {
        for language in Language::BOTH {
            let mut stage = Stage::new();
            let (a, b) = (stage.enter("a"), stage.enter("b"));
            stage.run(
                language,
                language.pick(
                    "named('a').attachProp({ model: 'hat', joint: 'Head' })",
                    "named('a'):attachProp({ model = 'hat', joint = 'Head' })",
                ),
            );
            for (call, seen) in [(back, 1), (away, 0), (back, 1)] {
                stage.run(language, &format!("named('a').{call}"));
                stage.advance(0.1);
                assert_eq!(
                    (
                        world(&stage, b).1.len(),
                        world(&stage, b).0.len(),
                        world(&stage, a).1.len()
                    ),
                    (seen, 1 + seen, 1),
                    "{call}"
                );
            }
            stage.leave(a);
            stage.advance(0.1);
            assert_eq!((world(&stage, b).1.len(), stage.hub.prop_count()), (0, 0));
        }
    }
}

#[test]
fn things_come_into_view_at_the_view_distance_and_stay_for_25_m_more() {
    let mut stage = Stage::with(&[("server.json", r#"{ "viewDistance": 50 }"#)], 1);
    let (a, _b) = (stage.enter("a"), stage.enter("b"));
    stage.js("globalThis.box = Prop.spawn('box', { x: 900, y: 0, z: 0 }); named('b').teleport(box.position)");
    stage.advance(0.1);
    for (x, seen) in [(51, 0), (49, 1), (74, 1), (76, 0), (60, 0)] {
        stage.js(&format!(
            "box.position = {{ x: {x}, y: 0, z: 0 }}; named('b').teleport(box.position)"
        ));
        stage.advance(0.1);
        assert_eq!(
            (world(&stage, a).1.len(), world(&stage, a).0.len() - 1),
            (seen, seen),
            "at {x} m"
        );
    }
}

#[test]
fn a_stalled_clients_changes_merge_and_it_catches_up() {
    let mut stage = Stage::new();
    let (fast, slow) = (stage.enter("fast"), stage.enter("slow"));
    stage.client_mut(slow).is_stalled = true;
    stage.js("globalThis.boxes = Array.from({ length: 500 }, () => Prop.spawn('box', Vector3.zero())); 0");
    for round in 1..=120 {
        stage.js(&format!(
            "boxes.forEach((box) => box.position = {{ x: {round}, y: 0, z: 0 }})"
        ));
        stage.advance(0.1);
    }
    stage.client_mut(slow).is_stalled = false;
    stage.advance(1.0);
    assert_eq!(world(&stage, slow), world(&stage, fast));
    assert!(
        world(&stage, slow)
            .1
            .iter()
            .all(|prop| crate::stage::position(prop).x == 120.0)
    );
    assert!(stage.client(slow).bytes_received * 5 < stage.client(fast).bytes_received);
}

#[test]
fn a_client_that_takes_nothing_is_dropped_and_the_others_play_on() {
    let mut stage = Stage::new();
    let (fast, stalled) = (stage.enter("fast"), stage.enter("stalled"));
    stage.client_mut(stalled).is_stalled = true;
    stage.js("Chat.sendToAll('hello')");
    stage.advance(29.0);
    assert_eq!(stage.hub.players().count(), 2);
    stage.advance(2.0);
    assert_eq!(
        stage.client(stalled).session.closed(),
        Some("the client stopped taking data")
    );
    assert_eq!(world(&stage, fast).0.len(), 1);
}

#[test]
fn a_named_skeleton_reaches_clients_and_is_the_one_that_scripts_pose() {
    let skeleton = r#"{ "joints": [{ "name": "Root", "offset": [0, 0, 2] }, { "name": "RightHand", "parent": "Root", "offset": [1, 0, 0] },
        { "name": "LeftHand", "parent": "Root", "offset": [-1, 0, 0] }] }"#;
    let mut stage = Stage::with(
        &[
            ("server.json", r#"{ "skeleton": "rig.json" }"#),
            ("rig.json", skeleton),
        ],
        1,
    );
    let a = stage.enter("a");
    let on_server =
        stage.js("named('a').setPoseAnimation(hold({ Root: [0, 0, 90] })); named('a').jointPosition('RightHand')");
    stage.advance(0.1);
    assert_eq!(stage.seen(a, a).body.joints.len(), 3);
    assert_close(
        stage.joint(a, a, "RightHand"),
        DVec3::new(0.0, 1.0, 2.0),
        1e-9,
    );
    assert_close(
        crate::stage::vector(&on_server),
        DVec3::new(0.0, 1.0, 2.0),
        1e-9,
    );
}
