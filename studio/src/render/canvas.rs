//! Draws lines and text on a bitmap.

use std::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_7X13;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};
use glam::DVec2;
use tiny_skia::{LineCap, LineJoin, Paint, PathBuilder, Pixmap, Stroke, Transform};

use crate::error::{Error, Result};

const MOST_PIXELS: u32 = 32 << 20;

pub(super) type Colour = [u8; 3];

pub(super) const BACKGROUND: Colour = [255, 255, 255];
pub(super) const BLACK: Colour = [25, 25, 30];
pub(super) const GRID: Colour = [226, 229, 234];
pub(super) const TRUNK: Colour = [150, 156, 166];
pub(super) const RIGHT: Colour = [70, 130, 215];
pub(super) const LEFT: Colour = [120, 190, 140];
pub(super) const LASH: Colour = [110, 50, 15];
pub(super) const TRAIL: Colour = [235, 60, 50];
pub(super) const OLD_TRAIL: Colour = [250, 205, 185];
pub(super) const COLOURS: [Colour; 8] = [BLACK, GRID, TRUNK, RIGHT, LEFT, LASH, TRAIL, OLD_TRAIL];

#[derive(Clone)]
pub(super) struct Canvas(Pixmap);

impl Canvas {
    pub fn new(width: u32, height: u32) -> Result<Self> {
        let pixmap = (width * height <= MOST_PIXELS)
            .then(|| Pixmap::new(width, height))
            .flatten();
        let large = || {
            Error::Usage(format!(
                "a picture of {width} by {height} is too large; ask for fewer or smaller views"
            ))
        };
        let mut pixmap = pixmap.ok_or_else(large)?;
        pixmap.fill(tiny_skia::Color::from_rgba8(
            BACKGROUND[0],
            BACKGROUND[1],
            BACKGROUND[2],
            255,
        ));
        Ok(Self(pixmap))
    }

    pub fn width(&self) -> u32 {
        self.0.width()
    }

    pub fn height(&self) -> u32 {
        self.0.height()
    }

    /// Red, green, blue and 255 for each pixel.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.0.data().as_chunks().0
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        self.0
            .encode_png()
            .map_err(|cause| Error::Work(format!("the picture can't be encoded: {cause}")))
    }

    /// Draws a polyline with round ends, so that a single point makes a dot.
    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = DVec2>,
        width: f64,
        [red, green, blue]: Colour,
    ) {
        let (mut path, mut paint) = (PathBuilder::new(), Paint::default());
        for point in points.into_iter().map(|point| point.as_vec2()) {
            if path.is_empty() {
                path.move_to(point.x, point.y);
            }
            path.line_to(point.x, point.y);
        }
        paint.set_color_rgba8(red, green, blue, 255);
        let stroke = Stroke {
            width: width as f32,
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            ..Stroke::default()
        };
        if let Some(path) = path.finish() {
            self.0
                .stroke_path(&path, &paint, &stroke, Transform::identity(), None);
        }
    }

    /// Draws text with its top left corner at `x`, `y`.
    pub fn write(&mut self, text: &str, x: i32, y: i32) {
        let style = MonoTextStyle::new(&FONT_7X13, BinaryColor::On);
        let Ok(_) = Text::with_baseline(text, Point::new(x, y), style, Baseline::Top).draw(self);
    }

    /// Copies another canvas onto this one, with its top left corner at `x`, `y`.
    pub fn paste(&mut self, other: &Self, x: u32, y: u32) {
        debug_assert!(x + other.width() <= self.width() && y + other.height() <= self.height());
        let (own_width, width) = (self.width() as usize * 4, other.width() as usize * 4);
        let rows = self
            .0
            .data_mut()
            .chunks_exact_mut(own_width)
            .skip(y as usize);
        for (own, row) in rows.zip(other.0.data().chunks_exact(width)) {
            own[x as usize * 4..][..width].copy_from_slice(row);
        }
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new(self.width(), self.height())
    }
}

impl DrawTarget for Canvas {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(
        &mut self,
        pixels: I,
    ) -> std::result::Result<(), Infallible> {
        let (width, height) = (self.width() as i32, self.height() as i32);
        for Pixel(at, _) in pixels {
            if (0..width).contains(&at.x) && (0..height).contains(&at.y) {
                self.0.data_mut()[(at.y * width + at.x) as usize * 4..][..3]
                    .copy_from_slice(&BLACK);
            }
        }
        Ok(())
    }
}
