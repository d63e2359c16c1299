//! A frame's bytes, which `page/src/frame.ts` reads: the header's length as a little-endian `u32`, the header as JSON
//! padded to four bytes, and then `f32`s. For each figure in turn those are every joint's position and rotation (xyzw),
//! and then the points of what it holds: the hand, and the lash from its start.

use std::collections::BTreeMap;

use bytes::Bytes;
use glam::DVec3;
use serde::Serialize;
use serde_json::{Value, json};
use whipcord_motion::{LashSource, PropKind, Skeleton};
use whipcord_protocol::Id;

use crate::feed::Cursors;
use crate::props::{PropChanges, SentProps};
use crate::{Feeds, Figure, Panel, Picture, Track};

/// Points are given from a multiple of this near the player, since an `f32` is a centimetre out at the world's edge.
const ORIGIN_STEP: f64 = 256.0;

/// What one page has been sent.
#[derive(Debug, Default)]
pub(crate) struct Sent {
    cursors: Cursors,
    has_skeleton: bool,
    props: SentProps,
}

#[derive(Serialize)]
struct Header<'a> {
    panel: &'a Panel,
    news: BTreeMap<&'static str, Vec<&'a Value>>,
    world: Option<World<'a>>,
}

#[derive(Serialize)]
struct World<'a> {
    /// Only in a page's first.
    skeleton: Option<Value>,
    origin: DVec3,
    own: Id,
    figures: Vec<FigureHeader<'a>>,
    props: PropChanges<'a>,
}

#[derive(Serialize)]
struct FigureHeader<'a> {
    id: Id,
    name: &'a str,
    position: DVec3,
    heading: f32,
    speed: f32,
    held: Option<Held>,
    tracks: &'a [Track<'a>],
}

#[derive(Serialize)]
struct Held {
    kind: PropKind,
    thickness: f64,
    source: &'static str,
    points: usize,
}

pub(crate) fn encode(
    panel: &Panel,
    feeds: &Feeds,
    picture: Option<&Picture>,
    sent: &mut Sent,
) -> Bytes {
    let mut numbers = Vec::new();
    let world = picture.map(|picture| {
        let own = picture
            .figures
            .iter()
            .find(|figure| figure.id == picture.own);
        let origin = own.map_or(DVec3::ZERO, |own| {
            (own.stance.position / ORIGIN_STEP).round() * ORIGIN_STEP
        });
        let posed = picture
            .figures
            .iter()
            .filter(|figure| figure.body.joints.len() == picture.skeleton.joints().len());
        World {
            skeleton: (!std::mem::replace(&mut sent.has_skeleton, true))
                .then(|| describe(picture.skeleton)),
            origin,
            own: picture.own,
            figures: posed
                .map(|figure| write(figure, origin, &mut numbers))
                .collect(),
            props: sent.props.changes(&picture.props, picture.models),
        }
    });
    let mut bytes = vec![0; 4];
    let header = Header {
        panel,
        news: feeds.since(&mut sent.cursors),
        world,
    };
    serde_json::to_writer(&mut bytes, &header)
        .expect("a header has only string keys, and memory takes any write");
    bytes.resize(bytes.len().next_multiple_of(4), b' ');
    let length = bytes.len() as u32 - 4;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    bytes.extend_from_slice(numbers.as_flattened());
    bytes.into()
}

fn write<'a>(figure: &'a Figure, origin: DVec3, numbers: &mut Vec<[u8; 4]>) -> FigureHeader<'a> {
    let mut put =
        |values: &[f64]| numbers.extend(values.iter().map(|&value| (value as f32).to_le_bytes()));
    for joint in &figure.body.joints {
        put(&(joint.position - origin).to_array());
        put(&joint.rotation.to_array());
    }
    let held = figure
        .body
        .holding
        .filter(|_| figure.lash.len() > 1)
        .map(|holding| {
            [&holding.hand]
                .into_iter()
                .chain(figure.lash)
                .for_each(|point| put(&(point - origin).to_array()));
            let source = match holding.source {
                LashSource::Track => "track",
                LashSource::Keys => "keys",
                LashSource::Shape => "shape",
                LashSource::Physics => "physics",
            };
            Held {
                kind: holding.prop.kind,
                thickness: holding.prop.physics.thickness,
                source,
                points: figure.lash.len() + 1,
            }
        });
    let Figure {
        id,
        name,
        stance,
        tracks,
        ..
    } = figure;
    let (position, heading, speed) = (
        stance.position - origin,
        stance.heading as f32,
        stance.speed as f32,
    );
    FigureHeader {
        id: *id,
        name,
        position,
        heading,
        speed,
        held,
        tracks,
    }
}

fn describe(skeleton: &Skeleton) -> Value {
    let joints = skeleton.joints().iter().map(|joint| {
        json!({ "name": joint.name, "parent": joint.parent, "position": joint.rest.position, "rotation": joint.rest.rotation })
    });
    let limbs = skeleton
        .limbs()
        .iter()
        .map(|limb| json!({ "from": limb.from, "to": limb.to, "radius": limb.radius }));
    json!({ "joints": joints.collect::<Value>(), "limbs": limbs.collect::<Value>() })
}
