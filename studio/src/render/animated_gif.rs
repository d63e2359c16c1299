//! The three views side by side, as an animated GIF.

use std::collections::HashMap;

use gif::{Encoder, EncodingError, Repeat};

use super::canvas::{BACKGROUND, COLOURS, Canvas, Colour};
use super::scene::Scene;
use super::view::View;
use crate::error::{Error, Result};

/// The time between frames, in hundredths of a second.
const DELAY: u16 = 3;
const MOST_FRAMES: usize = 2000;
/// The number of shades between each colour and the background, for the lines' anti-aliased edges.
const SHADES: u32 = 16;

pub(super) struct AnimatedGif {
    pub gif: Vec<u8>,
    pub width: u32,
    pub height: u32,
    pub frames: usize,
}

pub(super) fn draw(scene: &mut Scene, speed: f64, size: u32) -> Result<AnimatedGif> {
    let step = f64::from(DELAY) / 100.0 * speed;
    let count = (((scene.to - scene.from) / step).round() as usize).max(1);
    if count > MOST_FRAMES {
        let message = format!(
            "the film would have {count} frames, and the limit is {MOST_FRAMES}; play it faster, or a part"
        );
        return Err(Error::Usage(message));
    }
    let times: Vec<f64> = (0..count)
        .map(|frame| scene.from + frame as f64 * step)
        .collect();
    let (views, mut palette) = (View::all(scene, size, true)?, Palette::new());
    let mut picture = Canvas::new(views[0].width() * 3, views[0].height())?;
    let (width, height) = (picture.width(), picture.height());
    let failed = |cause: EncodingError| Error::Work(format!("the film can't be encoded: {cause}"));
    let mut encoder = Encoder::new(
        Vec::new(),
        width as u16,
        height as u16,
        palette.colours.as_flattened(),
    )
    .map_err(failed)?;
    encoder.set_repeat(Repeat::Infinite).map_err(failed)?;
    for frame in scene.frames(&times) {
        for (column, view) in (0..).zip(&views) {
            picture.paste(&view.draw(scene, &frame), column * view.width(), 0);
        }
        let still = gif::Frame::from_indexed_pixels(
            width as u16,
            height as u16,
            palette.indices(&picture),
            None,
        );
        encoder
            .write_frame(&gif::Frame {
                delay: DELAY,
                ..still
            })
            .map_err(failed)?;
    }
    Ok(AnimatedGif {
        gif: encoder.into_inner().map_err(failed)?,
        width,
        height,
        frames: count,
    })
}

/// The GIF's palette. The background colour comes first.
struct Palette {
    colours: Vec<Colour>,
    nearest: HashMap<Colour, u8>,
}

impl Palette {
    fn new() -> Self {
        let shade = |colour: Colour, step: u32| -> Colour {
            std::array::from_fn(|part| {
                ((u32::from(colour[part]) * step + u32::from(BACKGROUND[part]) * (SHADES - step))
                    / SHADES) as u8
            })
        };
        let shades = COLOURS
            .into_iter()
            .flat_map(|colour| (1..=SHADES).map(move |step| shade(colour, step)));
        Self {
            colours: [BACKGROUND].into_iter().chain(shades).collect(),
            nearest: HashMap::new(),
        }
    }

    fn indices(&mut self, picture: &Canvas) -> Vec<u8> {
        let mut indices = Vec::with_capacity(picture.pixels().len());
        for run in picture
            .pixels()
            .chunk_by(|a, b| u32::from_ne_bytes(*a) == u32::from_ne_bytes(*b))
        {
            let [red, green, blue, _] = run[0];
            let index = *self
                .nearest
                .entry([red, green, blue])
                .or_insert_with_key(|wanted| {
                    let off = |own: &Colour| {
                        own.iter()
                            .zip(wanted)
                            .map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2))
                            .sum::<u32>()
                    };
                    (0..)
                        .zip(&self.colours)
                        .min_by_key(|(_, own)| off(own))
                        .map_or(0, |(index, _)| index)
                });
            indices.resize(indices.len() + run.len(), index);
        }
        indices
    }
}
