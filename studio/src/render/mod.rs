//! Pictures of an animation or a rope recording, drawn on the CPU.

mod animated_gif;
mod canvas;
mod scene;
mod sheet;
mod view;

use std::path::PathBuf;

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use whipcord_studio_edits::numbers::number;

use self::scene::Scene;
use crate::error::{Error, Result};
use crate::folder::extension;
use crate::input::{Document, read_document};
use crate::operation::{Operation, Outcome};
use crate::options::{Character, InputFile};
use crate::workspace::{Workspace, shown};

/// Draw an animation or a rope_keys.json from the front, the side and the top, with the tip's trail: as a contact
/// sheet (.png) or a film (.gif)
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Render {
    #[command(flatten)]
    #[serde(flatten)]
    input: InputFile,
    /// The .png or .gif to write
    #[arg(short, long, required = true, value_name = "SHEET.png")]
    output: Option<PathBuf>,
    /// How many moments a sheet shows (default 10). They are closer together where the tip is fast
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 1, max = 48))]
    frames: Option<usize>,
    /// The moments to show, in seconds, in place of those
    #[arg(long, value_name = "T,…", value_delimiter = ',')]
    #[schemars(length(min = 1, max = 48), inner(range(min = 0, max = 600)))]
    at: Option<Vec<f64>>,
    /// Where to start, in seconds (default 0)
    #[arg(long, value_name = "SECONDS")]
    #[schemars(range(min = 0))]
    from: Option<f64>,
    /// Where to end, in seconds (default: the end)
    #[arg(long, value_name = "SECONDS")]
    #[schemars(range(min = 0))]
    to: Option<f64>,
    /// The longer side of each view, in pixels (default 300)
    #[arg(long, value_name = "PIXELS")]
    #[schemars(range(min = 100, max = 1200))]
    size: Option<u32>,
    /// How fast a film plays: 0.25 is slow motion (default 1)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0.05, max = 10))]
    speed: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    character: Character,
}

impl Operation for Render {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let is_gif = match self.output.as_deref().map(|path| (extension(path), path)) {
            Some((kind, path)) if kind != "png" && kind != "gif" => {
                return Err(Error::Usage(format!(
                    "{} should end in .png or .gif",
                    shown(path)
                )));
            }
            named => named.is_some_and(|(kind, _)| kind == "gif"),
        };
        let (prop, skeleton) = self.character.read(workspace)?;
        let document = match &self.input.animation {
            Some(path) => read_document(&workspace.folder.resolve(path)?)?,
            None => Document::Animation(workspace.animation(None)?),
        };
        let mut scene = Scene::new(document, prop, skeleton, self.from, self.to)?;
        let size = self.size.unwrap_or(300);
        let times = self
            .at
            .clone()
            .unwrap_or_else(|| scene.sheet_times(self.frames.unwrap_or(10)));
        let sheet = sheet::draw(&mut scene, &times, size)?;
        let times: Vec<_> = times.iter().map(|&time| number(time, 3)).collect();
        let mut report = json!({ "output": self.output, "width": sheet.width(), "height": sheet.height(), "times": times });
        let png = sheet.png()?;
        if is_gif {
            let animated = animated_gif::draw(&mut scene, self.speed.unwrap_or(1.0), size)?;
            report = json!({ "output": self.output, "width": animated.width, "height": animated.height, "frames": animated.frames });
            self.write(workspace, &animated.gif)?;
        } else {
            self.write(workspace, &png)?;
        }
        Ok(Outcome {
            report,
            animation: None,
            png: Some(png),
        })
    }
}

impl Render {
    /// Writes the picture if there is an output file. Over MCP there may be none.
    fn write(&self, workspace: &Workspace, bytes: &[u8]) -> Result<()> {
        match &self.output {
            Some(path) => workspace.folder.write(path, bytes),
            None => Ok(()),
        }
    }
}
