//! One moment seen from one side.

use glam::{DMat3, DVec2, DVec3};
use whipcord_studio_edits::Frame;

use super::canvas::{self, Canvas, Colour};
use super::scene::Scene;
use crate::error::Result;

/// How much of the trail behind the tip is drawn strongly, in seconds.
const FRESH_SECONDS: f64 = 0.12;
/// The smallest side of a view in pixels, which leaves room for a caption.
const LEAST_SIDE: f64 = 110.0;
/// Each view's name, and the body's directions that are to the right and upward in it.
const VIEWS: [(&str, DVec3, DVec3); 3] = [
    ("front", DVec3::NEG_X, DVec3::Z),
    ("side", DVec3::Y, DVec3::Z),
    ("top", DVec3::X, DVec3::Y),
];

/// A stroke of the body or the prop. Its width is in pixels.
struct Stick {
    ends: [DVec3; 2],
    width: f64,
    colour: Colour,
}

pub(super) struct View {
    name: &'static str,
    /// Maps the body's frame to the view's axes: right, up and toward the eye.
    projection: DMat3,
    centre: DVec2,
    /// Pixels a metre.
    scale: f64,
    size: DVec2,
    /// The grid and the whole trail.
    backdrop: Canvas,
}

impl View {
    /// Makes the front, side and top views, with the same scale and width. With `even`, they also
    /// have the same height.
    pub fn all(scene: &Scene, size: u32, even: bool) -> Result<Vec<Self>> {
        let [low, high] = scene.bounds;
        let (scale, extent) = (f64::from(size) / (high - low).max_element(), high - low);
        let view = |(name, right, up): (&'static str, DVec3, DVec3)| {
            let height = if even {
                extent.y.max(extent.z)
            } else {
                extent.dot(up)
            };
            let size = (DVec2::new(extent.x.max(extent.y), height) * scale)
                .round()
                .max(DVec2::splat(LEAST_SIDE));
            let projection = DMat3::from_cols(right, up, right.cross(up)).transpose();
            let (centre, backdrop) = (
                (projection * low.midpoint(high)).truncate(),
                Canvas::new(size.x as u32, size.y as u32)?,
            );
            let mut view = Self {
                name,
                projection,
                centre,
                scale,
                size,
                backdrop,
            };
            view.draw_backdrop(scene, up == DVec3::Z);
            Ok(view)
        };
        VIEWS.into_iter().map(view).collect()
    }

    pub fn width(&self) -> u32 {
        self.backdrop.width()
    }

    pub fn height(&self) -> u32 {
        self.backdrop.height()
    }

    /// Returns the spacing of the grid's lines, in metres.
    pub fn grid_metres(&self) -> f64 {
        10_f64.powf((12.0 / self.scale).log10().ceil().max(0.0))
    }

    fn pixel(&self, point: DVec3) -> DVec2 {
        ((self.projection * point).truncate() - self.centre) * DVec2::new(self.scale, -self.scale)
            + self.size / 2.0
    }

    fn draw_backdrop(&mut self, scene: &Scene, has_floor: bool) {
        let (origin, spacing, size) = (
            self.pixel(DVec3::ZERO),
            self.grid_metres() * self.scale,
            self.size,
        );
        for (axis, across) in [(DVec2::X, DVec2::Y), (DVec2::Y, DVec2::X)] {
            let places =
                (0..).map(|line| origin.dot(axis).rem_euclid(spacing) + f64::from(line) * spacing);
            for place in places
                .take_while(|&place| place < size.dot(axis))
                .map(|place| axis * (place.floor() + 0.5))
            {
                self.backdrop
                    .line([place, place + across * size], 1.0, canvas::GRID);
            }
        }
        if has_floor {
            self.backdrop.line(
                [0.0, size.x].map(|x| DVec2::new(x, origin.y.floor() + 1.5)),
                1.0,
                canvas::TRUNK,
            );
        }
        let trail: Vec<DVec2> = scene
            .trail
            .iter()
            .map(|(_, tip)| self.pixel(*tip))
            .collect();
        self.backdrop.line(trail, 1.2, canvas::OLD_TRAIL);
        self.backdrop.line(
            [
                DVec2::new(size.x - 0.5, 0.0),
                size - 0.5,
                DVec2::new(0.0, size.y - 0.5),
            ],
            1.0,
            canvas::TRUNK,
        );
    }

    pub fn draw(&self, scene: &Scene, frame: &Frame) -> Canvas {
        let mut picture = self.backdrop.clone();
        let fresh = scene
            .trail
            .iter()
            .filter(|(time, _)| (frame.time - FRESH_SECONDS..frame.time).contains(time));
        picture.line(
            fresh
                .map(|(_, tip)| tip)
                .chain(frame.lash.last())
                .map(|tip| self.pixel(*tip)),
            1.2,
            canvas::TRAIL,
        );
        let mut sticks = self.body(scene, frame);
        sticks.extend(
            frame
                .holding
                .map(|holding| self.stick([holding.hand, holding.start], 0.05, canvas::BLACK)),
        );
        let thickness = |piece: usize| 0.04 - 0.02 * piece as f64 / frame.lash.len() as f64;
        let pieces = frame.lash.windows(2).enumerate();
        sticks.extend(
            pieces.map(|(piece, ends)| {
                self.stick([ends[0], ends[1]], thickness(piece), canvas::LASH)
            }),
        );
        let depth = |stick: &Stick| (self.projection * (stick.ends[0] + stick.ends[1])).z;
        sticks.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        for stick in &sticks {
            picture.line(
                stick.ends.map(|end| self.pixel(end)),
                stick.width,
                stick.colour,
            );
        }
        picture.line(
            frame.lash.last().map(|tip| self.pixel(*tip)),
            5.0,
            canvas::TRAIL,
        );
        picture.write(&format!("{:.3} s {}", frame.time, self.name), 4, 2);
        picture
    }

    fn stick(&self, ends: [DVec3; 2], metres: f64, colour: Colour) -> Stick {
        Stick {
            ends,
            width: (metres * self.scale).max(1.5),
            colour,
        }
    }

    fn body(&self, scene: &Scene, frame: &Frame) -> Vec<Stick> {
        if frame.joints.is_empty() {
            return Vec::new();
        }
        let (skeleton, at) = (&scene.skeleton, |joint: usize| frame.joints[joint].position);
        let colour = |joint: usize| match skeleton.joints()[joint].rest.position.x {
            0.02.. => canvas::RIGHT,
            ..=-0.02 => canvas::LEFT,
            _ => canvas::TRUNK,
        };
        let bones = skeleton
            .joints()
            .iter()
            .enumerate()
            .filter_map(|(joint, own)| Some((own.parent?, joint, 0.06)));
        // Limbs are drawn slimmer than their capsules, so that the pose is easy to read.
        let limbs = skeleton
            .limbs()
            .iter()
            .map(|limb| (limb.from, limb.to, limb.radius * 1.4));
        let mut sticks: Vec<Stick> = bones
            .chain(limbs)
            .map(|(from, to, width)| self.stick([at(from), at(to)], width, colour(to)))
            .collect();
        if let Some(head) = skeleton.find("Head") {
            let turn =
                frame.joints[head].rotation * skeleton.joints()[head].rest.rotation.inverse();
            let on_head = |right: f64, ahead: f64| at(head) + turn * DVec3::new(right, ahead, 0.09);
            sticks.push(self.stick([on_head(0.0, 0.0); 2], 0.22, canvas::TRUNK));
            sticks.push(self.stick(
                [on_head(-0.04, 0.1), on_head(0.04, 0.1)],
                0.04,
                canvas::BLACK,
            ));
        }
        sticks
    }
}
