//! KCDS's other names for things, and the warnings about names that are wrong.

use serde_json::{Value as Json, json};
use whipcord_harness::LinkConditions;

use crate::support::{both_log, in_both, logged, server};

#[test]
fn players_have_kcdss_other_calls() {
    in_both(|prompt| {
        prompt.gives("same(new Player(player.id), player)", true);
        prompt.gives("player.getIP()", "127.0.0.1");
        prompt.run("player.teleport({ x: 3, y: 4, z: 0 })");
        prompt.gives("same(Player.nearest(origin, { radius: 5 }), player)", true);
        prompt.gives("Player.nearest(origin, { radius: 4.9 })", Json::Null);
        prompt.gives("player.disconnect('good night')", true);
        let session = &prompt.harness.client(prompt.client).session;
        assert_eq!(session.closed(), Some("good night"));
    });
}

#[test]
fn the_relay_a_clips_length_and_the_runtime_can_be_read() {
    in_both(|prompt| {
        prompt.gives("Chat.relaysChat()", true);
        prompt.run("Chat.setChatRelay(false)");
        prompt.gives("[Chat.relaysChat()]", json!([false]));
        prompt.gives("Animations.clipLength('wave')", 1);
        prompt.gives("Animations.clipLength('no such clip')", Json::Null);
        prompt.gives(
            "[Runtime.isServer, Runtime.isClient, Runtime.serverVersion]",
            json!([true, false, env!("CARGO_PKG_VERSION")]),
        );
    });
}

#[test]
fn nicknames_are_found_by_unicode_case_folding() {
    in_both(|prompt| {
        for (nickname, searches) in [
            ("Οδυσσεας", ["ΟΔΥΣ", "ΟΔΥΣΣΕΑΣ", "εασ"]),
            ("Straße", ["STRASSE", "strass", "ẞE"]),
            ("Zoe\u{308}", ["ZOË", "zoë", "OE\u{308}"]),
        ] {
            prompt.harness.join(nickname, LinkConditions::LOOPBACK);
            for text in searches {
                prompt.gives(
                    &format!("each(Player.find('{text}'), 'nickname')"),
                    json!([nickname]),
                );
            }
        }
    });
}

#[test]
fn a_bipeds_names_stand_for_our_joints() {
    in_both(|prompt| {
        for (theirs, ours) in [
            ("Pelvis", "Hips"),
            ("Spine2", "Spine2"),
            ("Head", "Head"),
            ("L Clavicle", "LeftShoulder"),
            ("L UpperArm", "LeftArm"),
            ("R Forearm", "RightForeArm"),
            ("R Hand", "RightHand"),
            ("L Thigh", "LeftUpLeg"),
            ("R Calf", "RightLeg"),
            ("L Foot", "LeftFoot"),
            ("R Toe0", "RightToeBase"),
        ] {
            prompt.gives(
                &format!("player.attachProp({{ model: 'cup', joint: 'Bip01 {theirs}' }}).joint"),
                ours,
            );
            let both = prompt.run(&format!(
                "[player.jointPosition('Bip01 {theirs}'), player.jointPosition('{ours}')]"
            ));
            assert!(both[0].is_object() && both[0] == both[1], "{both}");
        }
    });
    both_log(
        "const animation = (pose) => ({ keys: [{ time: 0, pose }], events: [{ time: 0, kind: 'sound', name: 'a', joint: 'Bip01 L Hand' }] });
        player.setPoseAnimation(animation({ 'Bip01 R UpperArm': [9, 0, 0] }));
        say(player.poseAnimation.keys[0].pose.RightArm[0], player.poseAnimation.events[0].joint);
        say(attempt(() => player.setPoseAnimation(animation({ 'Bip01 Head': [0, 0, 0], Head: [0, 0, 0] }))).includes('already turns'));",
        "local function animation(pose) return { keys = { { time = 0, pose = pose } }, events = { { time = 0, kind = 'sound', name = 'a', joint = 'Bip01 L Hand' } } } end
        player:setPoseAnimation(animation({ ['Bip01 R UpperArm'] = { 9, 0, 0 } }))
        say(player.poseAnimation.keys[1].pose.RightArm[1], player.poseAnimation.events[1].joint)
        say(attempt(function() player:setPoseAnimation(animation({ ['Bip01 Head'] = { 0, 0, 0 }, Head = { 0, 0, 0 } })) end):find('already turns') ~= nil)",
        &["9 LeftHand", "true"],
    );
}

#[test]
fn teleports_and_changes_of_state_are_raised_after_the_handler() {
    both_log(
        "Events.on('playerTeleported', (who, to) => say(who === player, to.x));
        Events.on('entityStateChange', (who, key, value) => say(who === player, key, value ?? 'removed'));
        player.spawn(origin); player.teleport({ x: 1, y: 0, z: 0 }); player.position = { x: 2, y: 0, z: 0 };
        player.state.set('hp', 3); player.state.set('hp', 3); player.state.remove('hp');
        say('done');",
        "Events.on('playerTeleported', function(who, to) say(who == player, to.x) end)
        Events.on('entityStateChange', function(who, key, value) say(who == player, key, value or 'removed') end)
        player:spawn(origin) player:teleport({ x = 1, y = 0, z = 0 }) player.position = { x = 2, y = 0, z = 0 }
        player.state:set('hp', 3) player.state:set('hp', 3) player.state:remove('hp')
        say('done')",
        &["done", "true 1", "true 2", "true hp 3", "true hp removed"],
    );
}

#[test]
fn a_misspelt_event_or_joint_is_logged_once_with_the_nearest_name() {
    in_both(|prompt| {
        for _ in 0..2 {
            prompt.run("noop(Events.on('playerRedy', noop), Events.on('myOwnEvent', noop))");
            prompt.run("player.jointPosition('Haed')");
            prompt.run(
                "Animations.define('a', { keys: [{ time: 0, pose: { RigthArm: [0, 0, 0] } }] })",
            );
            prompt.run("player.setPoseAnimation({ keys: [{ time: 0, pose: { LeftHandIndex1: [0, 0, 0] } }] })");
            prompt.run("noop(player.playLayer('wave', { joints: ['spine'] }))");
        }
        let expected = [
            "Whipcord raises no event 'playerRedy' (did you mean playerReady?)",
            "jointPosition: the skeleton has no joint 'Haed' (did you mean Head?)",
            "Animations.define: the skeleton has no joint 'RigthArm' (did you mean RightArm?)",
            "setPoseAnimation: the skeleton has no joint 'LeftHandIndex1'",
            "playLayer: the skeleton has no joint 'spine' (did you mean Spine?)",
        ];
        let agrees = |(line, end): (&String, &str)| line.ends_with(end);
        assert!(
            prompt.log.len() == 5 && prompt.log.iter().zip(expected).all(agrees),
            "{:#?}",
            prompt.log
        );
    });
}

#[test]
fn endless_wrong_names_do_not_flood_the_log() {
    let source = "Events.on('playerReady', (player) => { for (let n = 0; n < 2000; n++) player.jointPosition('J' + n); })";
    let mut harness = server(&[("main/server.js", source)]);
    harness.join("Anna", LinkConditions::LOOPBACK);
    assert_eq!(logged(&mut harness).len(), 32);
}

#[test]
fn a_failed_fetch_that_nothing_awaits_is_logged_and_the_resource_goes_on() {
    for (file, source) in [
        (
            "main/server.js",
            "fetch('http://127.0.0.1:9/'); setTimeout(say, 1000, 'alive')",
        ),
        (
            "main/server.js",
            "setTimeout(async () => { await fetch('http://127.0.0.1:9/'); }); setTimeout(say, 1000, 'alive')",
        ),
        (
            "main/server.lua",
            "fetch('http://127.0.0.1:9/'):next(print) setTimeout(say, 1000, 'alive')",
        ),
    ] {
        let mut harness = server(&[(file, source)]);
        harness.advance(2.0);
        let log = logged(&mut harness);
        assert!(
            log[0].contains("fetch failed") && log.last().unwrap() == "alive",
            "{source}: {log:?}"
        );
    }
}
