//! Strategies for valid messages of every kind.

use glam::{DQuat, DVec3};
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use whipcord_motion::{
    Action, Aims, Definition, DefinitionId, Easing, Fade, Glide, Layer, Leg, Playhead, Playing,
    Skeleton, SkeletonSpec, Target,
};
use whipcord_protocol::{
    Attachment, ChatLine, ClientMessage, Datagram, FileEntry, Hello, Lock, LookLimits, Placement,
    PlayerPart, PlayerState, PropPhysics, PropState, ResourceListing, ServerMessage, Welcome,
    definition_id,
};

use crate::values::{PLAIN_NAME, animation, movement, number, physical_prop, vector};

/// How many joints the skeleton of these messages has.
pub const JOINTS: usize = 27;
const TEXT: &str = "[a-zěš鞭🐎][ -~]{0,20}";
const JSON: &str = r#"null|-?[1-9][0-9]{0,5}|\{"a":\[true,"[a-zř]{0,5}"\]\}"#;

fn time() -> impl Strategy<Value = f64> {
    number(0.0, 1e9)
}

fn playing() -> impl Strategy<Value = Playing> {
    let head = (time(), time(), number(-10.0, 10.0)).prop_map(|(start, offset, speed)| Playhead {
        start,
        offset,
        speed,
    });
    (any::<(u32, Option<u64>, bool)>(), head, vector(1e6)).prop_map(
        |((take, id, looped), head, at)| Playing {
            take,
            definition: id.map(DefinitionId),
            head,
            looped,
            blend_at: at.truncate(),
        },
    )
}

pub fn action() -> impl Strategy<Value = Action> {
    let times = (
        time(),
        number(0.0, 10.0),
        option::of(time()),
        number(0.0, 10.0),
    );
    (
        playing(),
        times,
        option::of(TEXT),
        option::of(TEXT),
        any::<(bool, Option<bool>)>(),
    )
        .prop_map(
            |(playing, (began, fade_in, ends, fade_out), clip, tags, (upper_body, gravity))| {
                Action {
                    playing,
                    upper_body,
                    began,
                    fade_in,
                    ends,
                    fade_out,
                    clip,
                    tags,
                    gravity,
                }
            },
        )
}

pub fn layer() -> impl Strategy<Value = Layer> {
    let easing = select(vec![
        Easing::Linear,
        Easing::EaseIn,
        Easing::EaseOut,
        Easing::EaseInOut,
        Easing::Step,
    ]);
    let weight = (
        number(0.0, 100.0),
        number(0.0, 100.0),
        time(),
        number(0.0, 3600.0),
        easing,
    )
        .prop_map(|(from, to, start, duration, easing)| Fade {
            from,
            to,
            start,
            duration,
            easing,
        });
    let mask = option::of(Just(Skeleton::humanoid().subtrees(["Spine"])));
    (
        any::<(u64, bool)>(),
        playing(),
        0..=10u8,
        weight,
        mask,
        option::of(time()),
    )
        .prop_map(
            |((id, additive), playing, priority, weight, mask, stopped)| Layer {
                id,
                playing,
                priority,
                weight,
                additive,
                mask,
                stopped,
            },
        )
}

fn part() -> BoxedStrategy<PlayerPart> {
    let limits = Some(LookLimits {
        yaw: 45.0,
        up: 10.0,
        down: 89.0,
    });
    let lock = select(vec![
        Lock::Free,
        Lock::Place,
        Lock::PlaceAndHeading(None),
        Lock::PlaceAndHeading(limits),
    ]);
    let target = option::of(prop_oneof![
        vector(100_000.0).prop_map(Target::Point),
        any::<u64>().prop_map(Target::Player),
        any::<u64>().prop_map(Target::Prop),
    ]);
    prop_oneof![
        (any::<[u32; 2]>(), movement(), lock).prop_map(|([epoch, dimension], movement, lock)| {
            PlayerPart::Placement(Placement {
                epoch,
                tag: epoch % 40_000,
                movement,
                dimension,
                lock,
            })
        }),
        option::of(physical_prop()).prop_map(PlayerPart::Held),
        vec(action(), 0..=4).prop_map(PlayerPart::Actions),
        vec(layer(), 0..4).prop_map(PlayerPart::Layers),
        option::of(playing()).prop_map(PlayerPart::Pose),
        proptest::array::uniform4(target).prop_map(|[look, aim, right, left]| PlayerPart::Aims(
            Aims {
                look,
                aim,
                reach: [right, left]
            }
        )),
        (TEXT, option::of(JSON)).prop_map(|(key, value)| PlayerPart::Value(key, value)),
    ]
    .boxed()
}

fn player() -> impl Strategy<Value = Box<PlayerState>> {
    (TEXT, btree_map(TEXT, JSON, 0..3), vec(part(), 0..8)).prop_map(|(nickname, values, parts)| {
        let mut player = PlayerState {
            nickname,
            values,
            ..PlayerState::default()
        };
        parts.into_iter().for_each(|part| _ = player.apply(part));
        Box::new(player)
    })
}

pub fn prop() -> impl Strategy<Value = PropState> {
    let physics = select(vec![
        PropPhysics::Static,
        PropPhysics::Rigid,
        PropPhysics::None,
    ]);
    let attachment =
        (any::<u64>(), 0..JOINTS as u16).prop_map(|(holder, joint)| Attachment { holder, joint });
    let place = (
        vector(100_000.0),
        vector(3.0).prop_map(DQuat::from_scaled_axis),
        number(0.01, 100.0),
    );
    (
        "([a-z]{1,8}/){0,2}[a-z]{1,8}\\.cgf",
        place,
        physics,
        any::<(bool, u32)>(),
        option::of(attachment),
    )
        .prop_map(
            |(model, (position, rotation, scale), physics, (visible, dimension), attachment)| {
                PropState {
                    model,
                    position,
                    rotation,
                    scale: DVec3::splat(scale),
                    physics,
                    visible,
                    dimension,
                    attachment,
                    glide: visible.then(|| Glide {
                        start: 1.0,
                        position,
                        rotation,
                        smooth: true,
                        legs: vec![Leg {
                            seconds: 0.4,
                            position,
                            rotation,
                            arc: 1.0,
                        }],
                    }),
                }
            },
        )
}

fn listing() -> impl Strategy<Value = ResourceListing> {
    let file = (
        "[a-z]{1,8}/[a-z]{1,8}\\.js",
        0..1u64 << 29,
        any::<[u8; 32]>(),
    )
        .prop_map(|(path, size, hash)| FileEntry { path, size, hash });
    ("[a-z]{1,20}", any::<u64>(), vec(file, 0..3)).prop_map(|(name, run, files)| ResourceListing {
        name,
        run,
        files,
        client: None,
    })
}

pub fn server_message() -> BoxedStrategy<ServerMessage> {
    let id = any::<u64>;
    let welcome = (
        id(),
        option::of(TEXT),
        1..=60u32,
        option::of(Just(SkeletonSpec::humanoid())),
    )
        .prop_map(|(id, server_name, send_rate, skeleton)| {
            Box::new(Welcome {
                id,
                server_name,
                send_rate,
                skeleton,
            })
        });
    let members = vec((animation(), vector(1e6).prop_map(DVec3::truncate)), 1..3);
    let definition = (PLAIN_NAME, members).prop_map(|(name, members)| Definition { name, members });
    prop_oneof![
        1 => welcome.prop_map(ServerMessage::Welcome),
        1 => (any::<[u8; 32]>(), vec(listing(), 0..3)).prop_map(|(key, all)| ServerMessage::Resources(key, all)),
        1 => time().prop_map(ServerMessage::Time),
        2 => definition.prop_map(|definition| ServerMessage::Define(definition_id(&definition), definition)),
        1 => id().prop_map(|id| ServerMessage::Forget(DefinitionId(id))),
        2 => (id(), player()).prop_map(|(id, player)| ServerMessage::Player(id, player)),
        5 => (id(), part()).prop_map(|(id, part)| ServerMessage::Update(id, part)),
        1 => (id(), prop()).prop_map(|(id, prop)| ServerMessage::Prop(id, prop)),
        1 => id().prop_map(ServerMessage::Remove),
        1 => Just(ServerMessage::Ready),
        1 => (TEXT, TEXT, option::of("#[0-9a-f]{6}"))
            .prop_map(|(author, text, color)| ServerMessage::Chat(ChatLine { author, text, color })),
        1 => (TEXT, JSON).prop_map(|(name, payload)| ServerMessage::Event(name, payload)),
        1 => TEXT.prop_map(ServerMessage::Close),
    ]
    .boxed()
}

pub fn client_message() -> impl Strategy<Value = ClientMessage> {
    prop_oneof![
        (TEXT, option::of(TEXT)).prop_map(|(nickname, join_token)| ClientMessage::Hello(Hello {
            nickname,
            join_token,
            password: None
        })),
        Just(ClientMessage::Loaded),
        (any::<u32>(), movement())
            .prop_map(|(epoch, movement)| ClientMessage::Rest(epoch, movement)),
        TEXT.prop_map(ClientMessage::Chat),
        (TEXT, JSON).prop_map(|(name, payload)| ClientMessage::Event(name, payload)),
    ]
}

pub fn datagram() -> impl Strategy<Value = Datagram> {
    prop_oneof![
        any::<u16>().prop_map(Datagram::Ping),
        (any::<u16>(), time()).prop_map(|(number, time)| Datagram::Pong(number, time)),
        (time(), vec(any::<u8>(), 0..300)).prop_map(|(time, bytes)| Datagram::Move(time, bytes)),
        (time(), vec(any::<u8>(), 0..300)).prop_map(|(time, bytes)| Datagram::Crowd(time, bytes)),
    ]
}
