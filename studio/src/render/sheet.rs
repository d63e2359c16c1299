//! The contact sheet: a column of three views for each moment.

use super::canvas::Canvas;
use super::scene::Scene;
use super::view::View;
use crate::error::Result;

/// When a row would be wider than this many pixels, the sheet continues in another row below.
const MOST_WIDTH: u32 = 1800;
const BAND_GAP: u32 = 14;
const LEGEND_HEIGHT: u32 = 20;

pub(super) fn draw(scene: &mut Scene, times: &[f64], size: u32) -> Result<Canvas> {
    let (views, frames) = (View::all(scene, size, false)?, scene.frames(times));
    let (width, band_height) = (
        views[0].width(),
        views.iter().map(View::height).sum::<u32>() + BAND_GAP,
    );
    let count = frames.len() as u32;
    let bands = count.div_ceil((MOST_WIDTH / width).max(1));
    let columns = count.div_ceil(bands);
    let legend = format!(
        "grid: {} m   blue: right   green: left   red: the tip's trail",
        views[0].grid_metres()
    );
    let sheet_width = (columns * width).max(legend.len() as u32 * 7 + 8);
    let mut sheet = Canvas::new(sheet_width, bands * band_height - BAND_GAP + LEGEND_HEIGHT)?;
    for (index, frame) in (0..).zip(&frames) {
        let mut top = index / columns * band_height;
        for view in &views {
            sheet.paste(&view.draw(scene, frame), index % columns * width, top);
            top += view.height();
        }
    }
    sheet.write(&legend, 4, (sheet.height() - LEGEND_HEIGHT + 4) as i32);
    Ok(sheet)
}
