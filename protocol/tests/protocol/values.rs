//! Strategies for valid props, animations and movement. The ranges are written out, apart from the
//! crate's table.

use glam::DVec3;
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use whipcord_motion::{
    Animation, Blend, EventKind, Key, LashTrack, MeshKey, PhysicalProp, PropKind, PropSetting,
    TimedEvent, TrackSpace,
};
use whipcord_protocol::Movement;

const SETTINGS: [(PropSetting, f64, f64); 16] = [
    (PropSetting::Hand, 0.0, 1.0),
    (PropSetting::Pitch, 0.0, 180.0),
    (PropSetting::Twist, -180.0, 180.0),
    (PropSetting::Gravity, 0.0, 30.0),
    (PropSetting::Damping, 0.0, 5.0),
    (PropSetting::Mass, 0.05, 10.0),
    (PropSetting::Air, 0.0, 2.0),
    (PropSetting::Bend, 0.0, 90.0),
    (PropSetting::Stiffness, 0.0, 500.0),
    (PropSetting::Collide, 0.0, 2.0),
    (PropSetting::Shape, 0.0, 1.0),
    (PropSetting::Curl, -540.0, 540.0),
    (PropSetting::Sway, -540.0, 540.0),
    (PropSetting::Friction, 0.0, 2.0),
    (PropSetting::Thickness, 0.005, 0.2),
    (PropSetting::Wind, 0.0, 20.0),
];
pub const PLAIN_NAME: &str = "[A-Za-z0-9_]{1,48}";

/// Often an edge, or the number nearest to 0.
pub fn number(least: f64, most: f64) -> BoxedStrategy<f64> {
    prop_oneof![1 => select(vec![least, most, 0.0_f64.clamp(least, most)]), 2 => least..most]
        .boxed()
}

fn triple(limit: f64) -> impl Strategy<Value = [f64; 3]> {
    proptest::array::uniform3(number(-limit, limit))
}

pub fn vector(limit: f64) -> impl Strategy<Value = DVec3> {
    triple(limit).prop_map(DVec3::from)
}

fn settings() -> impl Strategy<Value = Vec<(PropSetting, f64)>> {
    let with_value = |(setting, least, most): (PropSetting, f64, f64)| {
        number(least, most).prop_map(move |value| {
            (
                setting,
                if setting.is_discrete() {
                    value.round()
                } else {
                    value
                },
            )
        })
    };
    let chosen = subsequence(SETTINGS.to_vec(), 0..=SETTINGS.len());
    chosen.prop_flat_map(move |chosen| chosen.into_iter().map(with_value).collect::<Vec<_>>())
}

pub fn physical_prop() -> impl Strategy<Value = PhysicalProp> {
    let kind = select(vec![PropKind::Rope, PropKind::Whip, PropKind::Chain]);
    (kind, 2..=64u8, 20..=2000, settings()).prop_map(|(kind, segments, centimetres, settings)| {
        let mut prop = PhysicalProp {
            segments,
            length: f64::from(centimetres) / 100.0,
            ..PhysicalProp::new(kind)
        };
        settings
            .into_iter()
            .for_each(|(setting, value)| prop.set(setting, value));
        prop
    })
}

fn key() -> impl Strategy<Value = Key> {
    let pose = btree_map(PLAIN_NAME, triple(720.0), 0..4).prop_map(Vec::from_iter);
    let mesh =
        option::of((triple(20.0), triple(720.0)).prop_map(|(at, turn)| MeshKey { at, turn }));
    (
        pose,
        option::of(number(-2.0, 2.0)),
        settings(),
        vec(triple(20.0), 0..4),
        mesh,
    )
        .prop_map(|(pose, lift, prop, lash, mesh)| Key {
            time: 0.0,
            pose,
            lift,
            prop,
            lash,
            mesh,
        })
}

fn event() -> impl Strategy<Value = TimedEvent> {
    let (kind, name) = (
        select(vec![EventKind::Effect, EventKind::Sound]),
        "[A-Za-z]{1,8}(\\.[a-z_]{1,8}){2,3}",
    );
    (
        number(0.0, 60.0),
        kind,
        name,
        option::of(PLAIN_NAME),
        option::of(number(0.01, 100.0)),
    )
        .prop_map(|(time, kind, name, joint, scale)| TimedEvent {
            time,
            kind,
            name,
            joint,
            scale,
        })
}

fn track() -> impl Strategy<Value = LashTrack> {
    let frames =
        (2..=16usize).prop_flat_map(|segments| vec(vec(number(-360.0, 360.0), segments * 2), 1..4));
    (
        number(1.0, 60.0),
        number(0.1, 6.0),
        frames,
        option::of(select(vec![TrackSpace::Handle, TrackSpace::Body])),
    )
        .prop_map(|(rate, length, frames, space)| LashTrack {
            rate,
            length,
            frames,
            space,
        })
}

pub fn animation() -> impl Strategy<Value = Animation> {
    let keys = (vec(key(), 1..=4), number(0.001, 20.0)).prop_map(|(keys, gap)| {
        keys.into_iter()
            .enumerate()
            .map(|(index, key)| Key {
                time: index as f64 * gap,
                ..key
            })
            .collect()
    });
    let blend = select(vec![Blend::Spline, Blend::Smooth, Blend::Linear]);
    (
        keys,
        blend,
        any::<bool>(),
        vec(event(), 0..3),
        option::of(track()),
    )
        .prop_map(|(keys, blend, looped, events, lash_track)| Animation {
            keys,
            blend,
            looped,
            events,
            lash_track,
        })
}

pub fn movement() -> impl Strategy<Value = Movement> {
    (
        number(0.0, 1e9),
        vector(100_000.0),
        number(-360.0, 360.0),
        vector(327.0),
        number(0.0, 1.0),
    )
        .prop_map(|(time, position, heading, velocity, stride)| Movement {
            time,
            position,
            heading,
            velocity,
            stride,
        })
}
