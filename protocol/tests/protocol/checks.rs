//! Messages that decode, but hold what no honest peer sends.

use std::fmt::Debug;

use glam::{DQuat, DVec2, DVec3};
use proptest::prelude::*;
use whipcord_entities::is_valid_definition;
use whipcord_motion::{
    Action, Aims, Animation, Definition, DefinitionId, Key, LashTrack, Layer, PhysicalProp,
    PropKind, PropSetting, Target,
};
use whipcord_protocol::read::{self, Reader};
use whipcord_protocol::{
    Attachment, ChatLine, ClientMessage, Hello, MAX_ACTIONS, MAX_LAYERS_SHOWN, Movement, Placement,
    PlayerPart, PlayerState, PropState, ServerMessage, Welcome, decode, encode,
};

use crate::messages::{JOINTS, action, client_message, layer, prop, server_message};

fn client_accepts(message: ServerMessage) -> bool {
    decode::<ServerMessage>(&encode(&message))
        .unwrap()
        .check(JOINTS)
        .is_ok()
}

fn server_accepts(message: ClientMessage) -> bool {
    decode::<ClientMessage>(&encode(&message))
        .unwrap()
        .check()
        .is_ok()
}

/// A part has two ways to arrive, and they must agree.
fn client_accepts_part(part: PlayerPart) -> bool {
    let mut player = PlayerState {
        nickname: "Ada".into(),
        ..PlayerState::default()
    };
    player.apply(part.clone());
    let accepted = client_accepts(ServerMessage::Update(1, part));
    assert_eq!(
        client_accepts(ServerMessage::Player(1, player.into())),
        accepted
    );
    accepted
}

#[track_caller]
fn assert_each_spoils<T: Clone + Debug>(
    valid: T,
    accepts: impl Fn(T) -> bool,
    changes: &[fn(&mut T)],
) {
    assert!(accepts(valid.clone()), "{valid:?}");
    for (index, change) in changes.iter().enumerate() {
        let mut spoilt = valid.clone();
        change(&mut spoilt);
        assert!(!accepts(spoilt), "change {index} passes");
    }
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn every_valid_message_passes(from_server in server_message(), from_client in client_message()) {
        prop_assert!(client_accepts(from_server));
        prop_assert!(server_accepts(from_client));
    }
}

proptest! {
    #![proptest_config(crate::seeded(4))]

    #[test]
    fn actions_are_checked(action in action()) {
        assert_each_spoils::<Vec<Action>>(vec![action], |all| client_accepts_part(PlayerPart::Actions(all)), &[
            |all| all.resize(MAX_ACTIONS + 1, all[0].clone()),
            |all| all[0].began = f64::NAN,
            |all| all[0].ends = Some(f64::NAN),
            |all| all[0].fade_in = -0.1,
            |all| all[0].fade_out = 10.1,
            |all| all[0].playing.head.start = f64::INFINITY,
            |all| all[0].playing.head.offset = f64::NAN,
            |all| all[0].playing.head.speed = f64::MAX,
            |all| all[0].playing.blend_at.y = f64::NAN,
        ]);
    }

    #[test]
    fn layers_are_checked(layer in layer()) {
        assert_each_spoils::<Vec<Layer>>(vec![layer], |all| client_accepts_part(PlayerPart::Layers(all)), &[
            |all| all.resize(MAX_LAYERS_SHOWN + 1, all[0].clone()),
            |all| all[0].weight.from = -1.0,
            |all| all[0].weight.to = 100.1,
            |all| all[0].weight.duration = f64::NAN,
            |all| all[0].stopped = Some(f64::NAN),
            |all| all[0].playing.head.speed = f64::NAN,
        ]);
    }

    #[test]
    fn world_props_are_checked(prop in prop()) {
        assert_each_spoils::<PropState>(prop, |prop| client_accepts(ServerMessage::Prop(1, prop)), &[
            |prop| prop.model = "../outside.cgf".into(),
            |prop| prop.model = "x".repeat(257),
            |prop| prop.position.z = 100_000.1,
            |prop| prop.scale.y = 0.0,
            |prop| prop.rotation = DQuat::from_array([0.0; 4]),
            |prop| prop.rotation = DQuat::NAN,
            |prop| prop.attachment = Some(Attachment { holder: 1, joint: JOINTS as u16 }),
        ]);
    }
}

#[test]
fn movement_is_checked_in_both_directions() {
    let changes: &[fn(&mut Movement)] = &[
        |movement| movement.time = f64::NAN,
        |movement| movement.position.x = -100_000.1,
        |movement| movement.position.z = f64::NAN,
        |movement| movement.heading = f64::NAN,
        |movement| movement.velocity.y = 327.1,
        |movement| movement.stride = 1.1,
    ];
    let placed = |movement| {
        client_accepts_part(PlayerPart::Placement(Placement {
            movement,
            ..Placement::default()
        }))
    };
    assert_each_spoils(Movement::default(), placed, changes);
    assert_each_spoils(
        Movement::default(),
        |movement| server_accepts(ClientMessage::Rest(0, movement)),
        changes,
    );
}

#[test]
fn a_held_prop_is_checked() {
    let changes: &[fn(&mut PhysicalProp)] = &[
        |prop| prop.segments = 1,
        |prop| prop.segments = 65,
        |prop| prop.length = 0.0,
        |prop| prop.grip.twist = 181.0,
        |prop| prop.physics.mass = 0.0,
        |prop| prop.physics.wind = f64::NAN,
    ];
    let accepts = |prop| client_accepts_part(PlayerPart::Held(Some(prop)));
    assert_each_spoils(PhysicalProp::new(PropKind::Whip), accepts, changes);
}

#[test]
fn a_definition_is_checked() {
    fn track(animation: &mut Animation) -> &mut LashTrack {
        animation.lash_track.as_mut().unwrap()
    }
    let accepts = |definition| client_accepts(ServerMessage::Define(DefinitionId(1), definition));
    let lash_track = Some(LashTrack {
        rate: 30.0,
        length: 1.0,
        frames: vec![vec![0.0; 4]; 2],
        space: None,
    });
    let valid = Animation {
        lash_track,
        ..Animation::new(vec![
            Key::default(),
            Key {
                time: 1.0,
                ..Key::default()
            },
        ])
    };
    let changes: &[fn(&mut Animation)] = &[
        |animation| animation.keys.clear(),
        |animation| animation.keys[0].time = 0.5,
        |animation| animation.keys[1].time = 0.0,
        |animation| animation.keys[1].pose = vec![("Head".into(), [f64::NAN; 3])],
        |animation| animation.keys[1].pose = vec![("Head".into(), [0.0; 3]); 33],
        |animation| animation.keys[1].lift = Some(2.1),
        |animation| animation.keys[1].prop = vec![(PropSetting::Collide, 3.0)],
        |animation| animation.keys[1].lash = vec![[21.0; 3]],
        |animation| track(animation).rate = 0.0,
        |animation| track(animation).frames.clear(),
        |animation| track(animation).frames = vec![vec![]],
        |animation| track(animation).frames[1] = vec![0.0; 6],
    ];
    assert_each_spoils(
        valid.clone(),
        |animation| accepts(Definition::single("wave", animation)),
        changes,
    );
    let changes: &[fn(&mut Definition)] = &[
        |definition| definition.members.clear(),
        |definition| definition.members.resize(17, definition.members[0].clone()),
        |definition| definition.members[0].1 = DVec2::NAN,
    ];
    assert_each_spoils(Definition::single("wave", valid), accepts, changes);
}

#[test]
fn targets_and_state_values_are_checked() {
    let nowhere = Some(Target::Point(DVec3::NAN));
    let value = |key: &str, json: &str| PlayerPart::Value(key.into(), Some(json.into()));
    for part in [
        PlayerPart::Aims(Aims {
            look: nowhere,
            ..Aims::default()
        }),
        PlayerPart::Aims(Aims {
            reach: [None, nowhere],
            ..Aims::default()
        }),
        value(&"k".repeat(65), "1"),
        value("k", "{"),
        value("k", &format!("\"{}\"", "x".repeat(4095))),
    ] {
        assert!(!client_accepts_part(part.clone()), "{part:?}");
    }
}

#[test]
fn events_and_chat_are_checked_in_both_directions() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let text = |bytes: usize| format!("\"{}\"", "x".repeat(bytes - 2));
    for (name, payload, valid) in [
        ("hit", nested(64), true),
        ("hit", nested(65), false),
        ("hit", nested(16_000), false),
        ("hit", text(32 * 1024), true),
        ("hit", text(32 * 1024 + 1), false),
        ("hit", "NaN".into(), false),
        ("", "1".into(), false),
    ] {
        assert_eq!(
            server_accepts(ClientMessage::Event(name.into(), payload.clone())),
            valid
        );
        assert_eq!(
            client_accepts(ServerMessage::Event(name.into(), payload)),
            valid
        );
    }
    for (bytes, valid) in [(1024, true), (1025, false)] {
        assert_eq!(server_accepts(ClientMessage::Chat(text(bytes))), valid);
        let line = ChatLine {
            author: "Ada".into(),
            text: text(bytes),
            color: None,
        };
        assert_eq!(client_accepts(ServerMessage::Chat(line)), valid);
    }
}

#[test]
fn the_clock_and_the_send_rate_are_checked() {
    assert!(!client_accepts(ServerMessage::Time(f64::NAN)));
    let welcome = Welcome {
        id: 1,
        server_name: None,
        send_rate: 0,
        skeleton: None,
    };
    assert!(!client_accepts(ServerMessage::Welcome(welcome.into())));
}

#[test]
fn a_hello_needs_a_printable_nickname_and_a_short_token() {
    let changes: &[fn(&mut Hello)] = &[
        |hello| hello.nickname.clear(),
        |hello| hello.nickname.push('x'),
        |hello| hello.nickname = "   ".into(),
        |hello| hello.nickname = "two\nlines".into(),
        |hello| hello.nickname = "back\u{202e}wards".into(),
        |hello| hello.join_token = Some("x".repeat(4097)),
    ];
    let longest = Hello {
        nickname: "ř".repeat(32),
        join_token: Some("x".repeat(4096)),
        password: None,
    };
    assert_each_spoils(longest, |hello| hello.problem().is_none(), changes);
}

/// Changes one number of an animation.
fn spoil(animation: &mut Animation, which: usize, value: f64) {
    let mut numbers: Vec<&mut f64> = Vec::new();
    for key in &mut animation.keys {
        numbers.push(&mut key.time);
        numbers.extend(key.pose.iter_mut().flat_map(|(_, turn)| turn));
        numbers.extend(key.lift.iter_mut().chain(key.lash.iter_mut().flatten()));
        numbers.extend(key.prop.iter_mut().map(|(_, value)| value));
        numbers.extend(
            key.mesh
                .iter_mut()
                .flat_map(|mesh| mesh.at.iter_mut().chain(&mut mesh.turn)),
        );
    }
    for event in &mut animation.events {
        numbers.push(&mut event.time);
        numbers.extend(&mut event.scale);
    }
    if let Some(track) = &mut animation.lash_track {
        numbers.extend([&mut track.rate, &mut track.length]);
        numbers.extend(track.frames.iter_mut().flatten());
    }
    let count = numbers.len();
    *numbers[which % count] = value;
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn the_wire_accepts_exactly_the_animations_that_scripts_can_make(
        mut animation in crate::values::animation(),
        which in any::<usize>(),
        value in prop_oneof![-3.0..3.0, -800.0..800.0, Just(f64::NAN), Just(1e6)],
    ) {
        spoil(&mut animation, which, value);
        let as_script_sees_it = read::animation_value(&animation);
        let script_can = read::clip(&Reader::new("", &as_script_sees_it, 0)).is_ok_and(|read| read == animation);
        prop_assert_eq!(is_valid_definition(&Definition::single("a", animation)), script_can);
    }
}
