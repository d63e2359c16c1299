//! Encodes a frame for `bindings/npm/src/frame.ts` to read. A frame has these parts:
//!
//! 1. The length of the header, as a little-endian `u32`.
//! 2. The [`FrameHeader`] as JSON, padded with spaces to a multiple of four bytes.
//! 3. Little-endian `f32`s for each figure in turn: every joint's position and rotation (x, y, z, w), and then the
//!    points of what the figure holds, which are the hand followed by the lash.
//! 4. The points of each rope.
//! 5. Each cloth's points and, if it is new to the page, its points at rest.
//! 6. For each skin, every node's three axes and its position, and then the weights of its morph targets.

use bytes::Bytes;
use glam::DVec3;
use serde::Serialize;
use whipcord_client_sync::PlayerView;
use whipcord_entities::Id;
use whipcord_motion::{LashSource, PropKind};

use crate::cloths::{ClothHeader, SentCloths};
use crate::feed::{Cursors, Feeds, News};
use crate::items::{Presentation, SentItems};
use crate::panel::Panel;
use crate::picture::{Figure, Picture, Track};
use crate::props::{PropChanges, SentProps};
use crate::ropes::RopeHeader;
use crate::skeleton::PageSkeleton;
use crate::skins::{SentSkins, SkinHeader};

/// Points are sent relative to an origin near the player, because an `f32` is off by a centimetre at the world's edge.
/// The origin's coordinates are multiples of this many metres.
const ORIGIN_STEP: f64 = 256.0;

/// Encodes the frames for one page, and remembers what that page has been sent.
#[derive(Debug, Default)]
pub struct FrameEncoder {
    cursors: Cursors,
    has_skeleton: bool,
    props: SentProps,
    cloths: SentCloths,
    skins: SentSkins,
    items: SentItems,
}

/// The JSON part of a frame.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct FrameHeader<'a> {
    panel: &'a Panel,
    news: News<'a>,
    world: Option<WorldHeader<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct WorldHeader<'a> {
    /// Only the first world that a page gets from a connection has the skeleton.
    skeleton: Option<PageSkeleton<'a>>,
    #[cfg_attr(test, ts(as = "crate::typescript::Triple"))]
    origin: DVec3,
    /// The id of the page's own player.
    own: Id,
    /// How far the camera can be from the player, if a wall is in the way.
    #[serde(rename = "cameraRoom")]
    camera_room: Option<f64>,
    has_floor: bool,
    figures: Vec<FigureHeader<'a>>,
    props: PropChanges<'a>,
    ropes: Vec<RopeHeader>,
    cloths: Vec<ClothHeader>,
    skins: Vec<SkinHeader<'a>>,
    /// It is `null` in a preview.
    presentation: Option<Presentation<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct FigureHeader<'a> {
    id: Id,
    name: &'a str,
    /// Relative to the world's `origin`.
    #[cfg_attr(test, ts(as = "crate::typescript::Triple"))]
    position: DVec3,
    heading: f32,
    speed: f32,
    held: Option<Held>,
    tracks: &'a [Track<'a>],
    /// It is absent for a healthy player with the built-in body as it comes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    traits: Option<Traits<'a>>,
}

#[derive(Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Traits<'a> {
    is_npc: bool,
    is_hidden: bool,
    /// How tall its model stands, in metres, if it has one.
    height: Option<f32>,
    /// Of the built-in body's skin, hair, shirt, trousers and hat, as `0xRRGGBB`.
    colors: [Option<u32>; 5],
    /// The share of its health that it has lost.
    wounds: f32,
    says: Option<&'a str>,
    /// What its nameplate says, in place of its name.
    plate_text: Option<&'a str>,
    /// As `0xRRGGBB`.
    plate_color: Option<u32>,
    hides_plate: bool,
    /// With `null`, its health is shown once it is wounded.
    shows_health: Option<bool>,
}

impl<'a> Traits<'a> {
    fn of(view: &'a PlayerView, now: f64) -> Option<Self> {
        let (appearance, health) = (view.entity.appearance(), view.entity.health());
        let model = view.model.rig().zip(appearance.model());
        let traits = Self {
            is_npc: view.is_npc,
            is_hidden: !view.entity.look.visible,
            height: model.map(|(rig, model)| rig.spec().height * model.scale as f32),
            colors: appearance.colors,
            wounds: (1.0 - health.points / health.max) as f32,
            says: appearance.says(now),
            plate_text: appearance.nameplate.text.as_deref(),
            plate_color: appearance.nameplate.color,
            hides_plate: appearance.nameplate.is_hidden,
            shows_health: appearance.nameplate.shows_health,
        };
        (traits != Self::default()).then_some(traits)
    }
}

/// The rope, whip or chain that a figure holds.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Held {
    kind: HeldKind,
    thickness: f64,
    source: HeldSource,
    /// How many points it has among the frame's numbers.
    points: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
enum HeldKind {
    Rope,
    Whip,
    Chain,
}

/// What moves the lash.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum HeldSource {
    Track,
    Keys,
    Shape,
    Physics,
}

/// The third part of a frame.
#[derive(Default)]
struct Numbers(Vec<u8>);

impl Numbers {
    fn push(&mut self, values: &[f64]) {
        for &value in values {
            self.0.extend_from_slice(&(value as f32).to_le_bytes());
        }
    }
}

impl FrameEncoder {
    /// Encodes the next frame. Without a picture, the page shows only the panel.
    pub fn encode(&mut self, panel: &Panel, feeds: &Feeds, picture: Option<&Picture>) -> Bytes {
        let mut numbers = Numbers::default();
        let header = FrameHeader {
            panel,
            news: feeds.read(&mut self.cursors),
            world: picture.map(|picture| encode_world(picture, feeds, self, &mut numbers)),
        };
        let mut bytes = vec![0; 4];
        serde_json::to_writer(&mut bytes, &header)
            .expect("a header has only string keys, and writing to memory can't fail");
        bytes.resize(bytes.len().next_multiple_of(4), b' ');
        let length = bytes.len() as u32 - 4;
        bytes[..4].copy_from_slice(&length.to_le_bytes());
        bytes.extend_from_slice(&numbers.0);
        bytes.into()
    }

    /// Has the next picture sent whole, because it comes from another connection.
    pub fn forget_world(&mut self) {
        self.has_skeleton = false;
        self.props.send_all_again();
        self.items.send_all_again();
        self.cloths = SentCloths::default();
        self.skins = SentSkins::default();
    }
}

fn encode_world<'a>(
    picture: &'a Picture,
    feeds: &'a Feeds,
    sent: &mut FrameEncoder,
    numbers: &mut Numbers,
) -> WorldHeader<'a> {
    let own = picture
        .figures
        .iter()
        .find(|figure| figure.id == picture.own);
    let origin = own.map_or(DVec3::ZERO, |own| {
        (own.stance.position / ORIGIN_STEP).round() * ORIGIN_STEP
    });
    let mut figures = Vec::new();
    for (index, figure) in picture.figures.iter().enumerate() {
        // The page expects every joint of every figure, so one that has not been posed yet is left out.
        if figure.body.joints.len() == picture.skeleton.joints().len() {
            let traits = picture
                .characters
                .get(index)
                .and_then(|view| Traits::of(view, picture.time));
            figures.push(FigureHeader {
                traits,
                ..encode_figure(figure, origin, numbers)
            });
        }
    }
    for point in picture.ropes.iter().flat_map(|rope| &rope.points) {
        numbers.push(&(point - origin).to_array());
    }
    let skeleton = (!sent.has_skeleton).then(|| PageSkeleton::new(picture.skeleton));
    sent.has_skeleton = true;
    WorldHeader {
        skeleton,
        origin,
        own: picture.own,
        camera_room: picture.camera_room,
        has_floor: picture.has_floor,
        presentation: picture.scene.zip(picture.models).map(|(scene, models)| {
            sent.items
                .encode(scene, models, feeds.read_cues(&mut sent.cursors))
        }),
        figures,
        props: sent.props.changes(&picture.props, picture.models),
        ropes: picture.ropes.iter().copied().map(RopeHeader::new).collect(),
        cloths: (sent.cloths).encode(picture.cloths, origin, |point| {
            numbers.push(&point.to_array())
        }),
        skins: picture.models.map_or_else(Vec::new, |models| {
            sent.skins.encode(&picture.skins, models, origin, |values| {
                numbers
                    .0
                    .extend(values.iter().flat_map(|value| value.to_le_bytes()))
            })
        }),
    }
}

fn encode_figure<'a>(figure: &'a Figure, origin: DVec3, numbers: &mut Numbers) -> FigureHeader<'a> {
    for joint in &figure.body.joints {
        numbers.push(&(joint.position - origin).to_array());
        numbers.push(&joint.rotation.to_array());
    }
    FigureHeader {
        id: figure.id,
        name: figure.name,
        position: figure.stance.position - origin,
        heading: figure.stance.heading as f32,
        speed: figure.stance.speed as f32,
        held: encode_held(figure, origin, numbers),
        tracks: &figure.tracks,
        traits: None,
    }
}

fn encode_held(figure: &Figure, origin: DVec3, numbers: &mut Numbers) -> Option<Held> {
    let holding = figure.body.holding.filter(|_| figure.lash.len() > 1)?;
    numbers.push(&(holding.hand - origin).to_array());
    for point in figure.lash {
        numbers.push(&(point - origin).to_array());
    }
    Some(Held {
        kind: match holding.prop.kind {
            PropKind::Rope => HeldKind::Rope,
            PropKind::Whip => HeldKind::Whip,
            PropKind::Chain => HeldKind::Chain,
        },
        thickness: holding.prop.physics.thickness,
        source: match holding.source {
            LashSource::Track => HeldSource::Track,
            LashSource::Keys => HeldSource::Keys,
            LashSource::Shape => HeldSource::Shape,
            LashSource::Physics => HeldSource::Physics,
        },
        points: figure.lash.len() + 1,
    })
}
