//! One value for each line of `wire.txt`.
//!
//! The released commit compiles this file too, to write those lines, so it uses only the released
//! API. Every struct is written out in full, so a new field stops it from compiling. Neighbouring
//! fields have different values, so swapping two of them changes the bytes.

use glam::{DQuat, DVec2, DVec3};
use whipcord_motion::{
    Action, Aims, Animation, Blend, CapsuleSpec, Collide, Definition, DefinitionId, Easing,
    EventKind, Fade, GaitSpec, Glide, Grip, Hand, JointSpec, Key, LashTrack, Layer, Leg, MeshKey,
    Performance, PhysicalProp, Physics, Playhead, Playing, PropKind, PropSetting, Skeleton,
    SkeletonSpec, Target, TimedEvent, TrackSpace, cadence,
};
use whipcord_protocol::{
    Attachment, ChatLine, ClientMessage, ClientSide, Course, CrowdWriter, Datagram, FileEntry,
    Hello, Lock, LookLimits, MAX_DATAGRAM, Move, Movement, OnError, Placement, PlayerPart,
    PlayerState, PropPhysics, PropState, ResourceListing, ServerMessage, Told, Welcome,
    definition_id, encode, fingerprint, frame, greeting,
};

/// The name and the bytes of every sample, as this build encodes it.
pub fn encodings() -> Vec<(String, Vec<u8>)> {
    let mut lines = vec![
        ("greeting".to_owned(), greeting(1).to_vec()),
        (
            "fingerprint".to_owned(),
            fingerprint(b"a public key").into_bytes(),
        ),
        // It is never sent, so both ends must have the same one.
        (
            "built-in-skeleton".to_owned(),
            encode(&SkeletonSpec::humanoid()),
        ),
    ];
    for (name, message) in client_messages() {
        lines.push((format!("client/{name}"), frame(&message).to_vec()));
    }
    for (name, message) in server_messages() {
        lines.push((format!("server/{name}"), frame(&message).to_vec()));
    }
    for (name, datagram) in datagrams() {
        lines.push((format!("datagram/{name}"), encode(&datagram)));
    }
    for (name, own) in moves() {
        let datagram = Datagram::Move(own.movement.time, own.pack());
        lines.push((format!("move/{name}"), encode(&datagram)));
    }
    for (index, datagram) in crowd_datagrams().into_iter().enumerate() {
        lines.push((format!("crowd/{index}"), datagram));
    }
    for (name, definition) in definitions() {
        let id = definition_id(&definition).0;
        lines.push((format!("definition/{name}"), encode(&definition)));
        lines.push((format!("hash/{name}"), id.to_be_bytes().to_vec()));
    }
    lines
}

pub fn client_messages() -> Vec<(&'static str, ClientMessage)> {
    let hello = |join_token: Option<&str>, password: Option<&str>| {
        ClientMessage::Hello(Hello {
            nickname: "Zoë".into(),
            join_token: join_token.map(String::from),
            password: password.map(String::from),
        })
    };
    vec![
        ("hello", hello(None, None)),
        ("hello-with-secrets", hello(Some("token"), Some("password"))),
        ("loaded", ClientMessage::Loaded),
        ("rest", ClientMessage::Rest(70_000, movement())),
        ("chat", ClientMessage::Chat("/kick 鞭".into())),
        (
            "event",
            ClientMessage::Event("cheer".into(), r#"{"n":1}"#.into()),
        ),
    ]
}

pub fn server_messages() -> Vec<(&'static str, ServerMessage)> {
    use ServerMessage as Message;

    let welcome = |server_name: Option<&str>, skeleton| {
        Message::Welcome(Box::new(Welcome {
            id: 7,
            server_name: server_name.map(String::from),
            send_rate: 20,
            skeleton,
        }))
    };
    let chat = |color: Option<&str>| {
        Message::Chat(ChatLine {
            author: "Ada".into(),
            text: "hello".into(),
            color: color.map(String::from),
        })
    };
    let no_clips = GaitSpec {
        idle: None,
        walk: None,
        run: None,
    };
    let clips = GaitSpec {
        idle: Some(clip(1.0)),
        walk: Some(clip(2.0)),
        run: Some(clip(3.0)),
    };
    let mut messages = vec![
        ("welcome", welcome(None, None)),
        (
            "welcome-with-skeleton",
            welcome(Some("The Yard"), Some(skeleton(None))),
        ),
        (
            "welcome-with-empty-gait",
            welcome(None, Some(skeleton(Some(no_clips)))),
        ),
        (
            "welcome-with-gait",
            welcome(None, Some(skeleton(Some(clips)))),
        ),
        ("resources", Message::Resources([0xab; 32], listings())),
        ("time", Message::Time(12.5)),
        ("forget", Message::Forget(DefinitionId(u64::MAX - 1))),
        ("idle-player", Message::Player(7, Box::new(idle_player()))),
        ("busy-player", Message::Player(8, Box::new(busy_player()))),
        ("remove", Message::Remove(1 << 40)),
        ("ready", Message::Ready),
        ("chat", chat(None)),
        ("chat-with-color", chat(Some("#8b5a2b"))),
        ("event", Message::Event("score".into(), "[1,null]".into())),
        ("close", Message::Close("begone".into())),
    ];
    for (name, definition) in definitions() {
        messages.push((
            name,
            Message::Define(definition_id(&definition), definition),
        ));
    }
    for (name, part) in parts() {
        messages.push((name, Message::Update(7, part)));
    }
    for (name, prop) in props() {
        messages.push((name, Message::Prop(9, prop)));
    }
    messages
}

pub fn datagrams() -> Vec<(&'static str, Datagram)> {
    vec![
        ("ping", Datagram::Ping(513)),
        ("pong", Datagram::Pong(513, 12.5)),
        ("move", Datagram::Move(12.5, vec![1, 2, 250])),
        ("crowd", Datagram::Crowd(12.5, vec![3, 4, 251])),
    ]
}

/// Packing rounds none of these numbers.
pub fn moves() -> Vec<(&'static str, Move)> {
    let on_the_floor = Movement {
        time: 3.0,
        position: DVec3::new(-99_999.5, 0.125, 0.0),
        heading: -45.0,
        velocity: DVec3::new(1.5, -0.25, 0.0),
        stride: 0.75,
    };
    vec![
        (
            "on-the-floor",
            Move {
                epoch: 1,
                movement: on_the_floor,
            },
        ),
        (
            "in-the-air",
            Move {
                epoch: 65_535,
                movement: movement(),
            },
        ),
    ]
}

/// When each of the crowd's datagrams is sent. A steady walker is in the first three in full, in
/// the next two in the short form, and in the last in full again.
pub const CROWD_TIMES: [f64; 6] = [10.0, 10.25, 10.5, 10.75, 11.0, 11.25];

/// Each player's tag and movement. They cover each width of offset and of age, and slots that do
/// and don't follow the one before.
pub fn crowd(sent: f64) -> Vec<(u32, Movement)> {
    let walker = |x: f64, age: f64| {
        let seconds = sent - age - 9.0;
        Movement {
            time: sent - age,
            position: DVec3::new(x, 2.0 * seconds, 0.0),
            heading: 0.0,
            velocity: DVec3::new(0.0, 2.0, 0.0),
            stride: (cadence(2.0) * seconds).fract(),
        }
    };
    let flier = Movement {
        time: sent,
        ..movement()
    };
    vec![
        (1, walker(3.0, 0.0)),
        (6, walker(-60.0, 0.02)),
        (23, walker(300.0, 0.5)),
        (24, walker(-90_000.0, 0.0)),
        (255, flier),
    ]
}

fn crowd_datagrams() -> Vec<Vec<u8>> {
    let mut players = [(Course::default(), Told::default()); 5];
    let mut datagrams = Vec::new();
    for sent in CROWD_TIMES {
        let mut writer = CrowdWriter::new(DVec3::new(1.0, -2.0, 0.0), 8, 2, MAX_DATAGRAM);
        for ((tag, movement), (course, told)) in crowd(sent).into_iter().zip(&mut players) {
            assert!(writer.push(&course.pack(tag, &movement, sent), told));
        }
        datagrams.push(writer.finish(sent));
    }
    datagrams
}

pub fn definitions() -> Vec<(&'static str, Definition)> {
    let lash = |blend, space| Animation {
        keys: vec![plain_key(0.0), full_key()],
        blend,
        looped: false,
        events: vec![
            TimedEvent {
                time: 0.25,
                kind: EventKind::Sound,
                name: "crack".into(),
                joint: None,
                scale: None,
            },
            TimedEvent {
                time: 0.5,
                kind: EventKind::Effect,
                name: "a.b.c".into(),
                joint: Some("Head".into()),
                scale: Some(2.0),
            },
        ],
        lash_track: Some(LashTrack {
            rate: 40.0,
            length: 1.5,
            frames: vec![vec![1.0, 2.0], vec![3.0, 4.0]],
            space,
        }),
    };
    let members = vec![
        (lash(Blend::Spline, None), DVec2::new(0.0, 1.0)),
        (
            lash(Blend::Smooth, Some(TrackSpace::Handle)),
            DVec2::new(2.0, 3.0),
        ),
        (
            lash(Blend::Linear, Some(TrackSpace::Body)),
            DVec2::new(4.0, 5.0),
        ),
    ];
    vec![
        (
            "define-pose",
            Definition {
                name: String::new(),
                members: vec![(clip(1.0), DVec2::ZERO)],
            },
        ),
        (
            "define-blend",
            Definition {
                name: "crack".into(),
                members,
            },
        ),
    ]
}

fn movement() -> Movement {
    Movement {
        time: 12.5,
        position: DVec3::new(1.0, -2.5, 3.25),
        heading: 90.0,
        velocity: DVec3::new(-4.0, 5.5, -6.25),
        stride: 0.25,
    }
}

fn plain_key(time: f64) -> Key {
    Key {
        time,
        pose: vec![("RightArm".into(), [90.0, -10.0, 5.0])],
        lift: None,
        prop: Vec::new(),
        lash: Vec::new(),
        mesh: None,
    }
}

fn full_key() -> Key {
    use PropSetting::*;

    let settings = [
        Hand, Pitch, Twist, Gravity, Damping, Mass, Air, Bend, Stiffness, Collide, Shape, Curl,
        Sway, Friction, Thickness, Wind,
    ];
    Key {
        time: 1.0,
        pose: Vec::new(),
        lift: Some(0.125),
        prop: settings.map(|setting| (setting, 1.0)).into(),
        lash: vec![[0.0, 0.5, 0.25], [0.0, 1.0, 0.75]],
        mesh: Some(MeshKey {
            at: [1.0, 2.0, 3.0],
            turn: [4.0, 5.0, 6.0],
        }),
    }
}

fn clip(seconds: f64) -> Animation {
    Animation {
        keys: vec![plain_key(0.0), plain_key(seconds)],
        blend: Blend::Linear,
        looped: true,
        events: Vec::new(),
        lash_track: None,
    }
}

fn skeleton(gait: Option<GaitSpec>) -> SkeletonSpec {
    SkeletonSpec {
        joints: vec![
            JointSpec {
                name: "Hips".into(),
                parent: None,
                offset: [0.0, 0.25, 1.0],
                rotation: None,
            },
            JointSpec {
                name: "RightHand".into(),
                parent: Some("Hips".into()),
                offset: [0.5, 0.0, 0.125],
                rotation: Some([0.0, 0.6, 0.0, 0.8]),
            },
        ],
        capsules: vec![CapsuleSpec {
            from: "Hips".into(),
            to: "RightHand".into(),
            radius: 0.25,
        }],
        gait,
    }
}

fn listings() -> Vec<ResourceListing> {
    let listing = |client| ResourceListing {
        name: "yard".into(),
        run: 3,
        files: vec![FileEntry {
            path: "ui/main.js".into(),
            size: 70_000,
            hash: [0xcd; 32],
        }],
        client,
    };
    let scripts = |is_lua, on_error| ClientSide {
        is_lua,
        scripts: vec!["ui/main.js".into()],
        exports: vec!["open".into()],
        on_error,
    };
    vec![
        listing(None),
        listing(Some(scripts(false, OnError::Stop))),
        listing(Some(scripts(true, OnError::Restart))),
        listing(Some(scripts(false, OnError::Continue))),
    ]
}

fn placement(lock: Lock) -> Placement {
    Placement {
        epoch: 2,
        tag: 300,
        movement: movement(),
        dimension: u32::MAX,
        lock,
    }
}

fn held(kind: PropKind, hand: Hand, collide: Collide) -> Option<PhysicalProp> {
    Some(PhysicalProp {
        kind,
        segments: 12,
        length: 1.75,
        hand,
        grip: Grip {
            pitch: 60.0,
            twist: -15.0,
        },
        physics: Physics {
            gravity: 9.5,
            damping: 0.5,
            mass: 2.0,
            air: 0.25,
            bend: 0.375,
            stiffness: 0.75,
            collide,
            shape: 0.125,
            curl: 10.0,
            sway: -20.0,
            friction: 0.625,
            thickness: 0.03125,
            wind: 1.5,
        },
    })
}

fn playing(definition: Option<u64>) -> Playing {
    Playing {
        take: 5,
        definition: definition.map(DefinitionId),
        head: Playhead {
            start: 11.0,
            offset: 0.5,
            speed: -1.5,
        },
        looped: definition.is_some(),
        blend_at: DVec2::new(0.25, 0.75),
    }
}

fn actions() -> Vec<Action> {
    vec![
        Action {
            playing: playing(Some(1 << 63)),
            upper_body: false,
            began: 10.0,
            fade_in: 0.25,
            ends: None,
            fade_out: 0.5,
            clip: None,
            tags: None,
            gravity: None,
        },
        Action {
            playing: playing(None),
            upper_body: true,
            began: 11.0,
            fade_in: 0.0,
            ends: Some(14.0),
            fade_out: 0.125,
            clip: Some("sit".into()),
            tags: Some("bench".into()),
            gravity: Some(false),
        },
    ]
}

fn layer(easing: Easing) -> Layer {
    Layer {
        id: 4,
        playing: playing(Some(6)),
        priority: 3,
        weight: Fade {
            from: 0.25,
            to: 100.0,
            start: 11.0,
            duration: 0.5,
            easing,
        },
        additive: false,
        mask: None,
        stopped: None,
    }
}

fn idle_player() -> PlayerState {
    PlayerState {
        nickname: "Ada".into(),
        placement: placement(Lock::Free),
        performance: Performance {
            held: None,
            actions: Vec::new(),
            layers: Vec::new(),
            pose: None,
            aims: Aims {
                look: None,
                aim: None,
                reach: [None, None],
            },
        },
        values: [].into(),
    }
}

fn aims() -> Aims {
    Aims {
        look: Some(Target::Point(DVec3::new(1.0, 2.0, 3.0))),
        aim: Some(Target::Player(7)),
        reach: [Some(Target::Prop(9)), Some(Target::Player(8))],
    }
}

fn busy_player() -> PlayerState {
    PlayerState {
        nickname: "Bo".into(),
        placement: placement(Lock::Place),
        performance: Performance {
            held: held(PropKind::Whip, Hand::Right, Collide::Floor),
            actions: actions(),
            layers: vec![layer(Easing::Linear)],
            pose: Some(playing(Some(2))),
            aims: aims(),
        },
        values: [
            ("score".into(), "3".into()),
            ("team".into(), r#""red""#.into()),
        ]
        .into(),
    }
}

fn parts() -> Vec<(&'static str, PlayerPart)> {
    use PlayerPart as Part;

    let limits = LookLimits {
        yaw: 45.0,
        up: 10.0,
        down: 80.0,
    };
    let mask = Skeleton::humanoid().subtrees(["RightArm", "Head"]);
    let layers = vec![
        layer(Easing::EaseIn),
        layer(Easing::EaseOut),
        layer(Easing::EaseInOut),
        Layer {
            additive: true,
            mask: Some(mask),
            stopped: Some(13.0),
            ..layer(Easing::Step)
        },
    ];
    vec![
        (
            "update-locked",
            Part::Placement(placement(Lock::PlaceAndHeading(None))),
        ),
        (
            "update-look-limits",
            Part::Placement(placement(Lock::PlaceAndHeading(Some(limits)))),
        ),
        ("update-empty-hand", Part::Held(None)),
        (
            "update-rope",
            Part::Held(held(PropKind::Rope, Hand::Left, Collide::Nothing)),
        ),
        (
            "update-chain",
            Part::Held(held(PropKind::Chain, Hand::Right, Collide::FloorAndBodies)),
        ),
        ("update-actions", Part::Actions(actions())),
        ("update-layers", Part::Layers(layers)),
        ("update-no-pose", Part::Pose(None)),
        ("update-pose", Part::Pose(Some(playing(Some(2))))),
        ("update-aims", Part::Aims(aims())),
        (
            "update-value",
            Part::Value("score".into(), Some("4".into())),
        ),
        ("update-removed-value", Part::Value("score".into(), None)),
    ]
}

fn props() -> Vec<(&'static str, PropState)> {
    let prop = |physics, visible, attachment, glide| PropState {
        model: "objects/box.cgf".into(),
        position: DVec3::new(1.0, 2.0, 3.0),
        rotation: DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8),
        scale: DVec3::new(4.0, 5.0, 6.0),
        physics,
        visible,
        dimension: 2,
        attachment,
        glide,
    };
    let glide = Glide {
        start: 11.0,
        position: DVec3::new(7.0, 8.0, 9.0),
        rotation: DQuat::from_xyzw(0.8, 0.0, 0.6, 0.0),
        smooth: true,
        legs: vec![Leg {
            seconds: 0.5,
            position: DVec3::new(1.0, 2.0, 3.0),
            rotation: DQuat::IDENTITY,
            arc: 1.5,
        }],
    };
    let attachment = Attachment {
        holder: 7,
        joint: 12,
    };
    vec![
        ("prop", prop(PropPhysics::Static, false, None, None)),
        (
            "attached-prop",
            prop(PropPhysics::None, true, Some(attachment), None),
        ),
        (
            "gliding-prop",
            prop(PropPhysics::Rigid, true, None, Some(glide)),
        ),
    ]
}
