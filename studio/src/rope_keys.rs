//! `rope_keys.json`: a recording of every point of a rope.

use std::path::Path;

use glam::DVec3;
use serde_json::{Value as Json, json};
use whipcord_entities::ranges::{self, Count, Range};
use whipcord_resources::Problem;
use whipcord_scripting_values::read::Reader;

use crate::source::Source;
use whipcord_studio_edits::numbers::number;

const RATE: Range = Range::new(1.0, 240.0);
pub(crate) const FRAMES: Count = 1..=14_400;
/// From one segment to the 64 that a prop can have.
const NUMBERS: Count = 6..=195;
/// The version of a file that states none, such as those that the game's studio writes.
const VERSION: f64 = 1.0;

/// A rope's points, frame by frame.
#[derive(Clone, Debug, PartialEq)]
pub struct RopeKeys {
    /// Frames a second.
    pub rate: f64,
    /// The points of each frame, in metres. There is at least one frame. Every frame has the same
    /// number of points, which is at least two.
    pub frames: Vec<Vec<DVec3>>,
}

/// Reads and validates a `rope_keys.json`.
///
/// ```
/// use glam::DVec3;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("rope_keys.json");
/// std::fs::write(&path, r#"{ "rate": 1, "frames": [[0,0,1, 0,0,0], [0,0,1, 1,0,1]] }"#)?;
/// let recording = whipcord_studio::read_rope_keys(&path).unwrap();
/// assert_eq!(recording.at(0.5)[1], DVec3::new(0.5, 0.0, 0.5));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn read_rope_keys(path: &Path) -> Result<RopeKeys, Problem> {
    Source::file(path)?.read("the recording", RopeKeys::read)
}

impl RopeKeys {
    pub(crate) fn read(reader: &Reader) -> whipcord_scripting_values::Result<Self> {
        let fields = reader.object(["rate", "frames", "version"])?;
        fields.number("version", Range::whole(VERSION, VERSION))?;
        let mut first = None;
        let frame = |frame: &Reader| {
            let numbers = frame.list(NUMBERS, "numbers", |number| {
                number.number(ranges::COORDINATE)
            })?;
            match (
                *first.get_or_insert(numbers.len()),
                numbers.as_chunks::<3>(),
            ) {
                (_, (_, [_, ..])) => Err(frame.out_of_range("an x, a y and a z for each point")),
                (count, _) if count != numbers.len() => {
                    Err(frame.out_of_range(format!("a list of {count}, like the first frame")))
                }
                (_, (points, _)) => Ok(points.iter().copied().map(DVec3::from).collect()),
            }
        };
        Ok(Self {
            rate: fields.field("rate").number(RATE)?,
            frames: fields.field("frames").list(FRAMES, "frames", frame)?,
        })
    }

    /// Returns the time from the first frame to the last.
    pub fn seconds(&self) -> f64 {
        (self.frames.len() - 1) as f64 / self.rate
    }

    /// Returns the points at a time, interpolating between frames.
    pub fn at(&self, seconds: f64) -> Vec<DVec3> {
        let place = seconds.clamp(0.0, self.seconds()) * self.rate;
        let [from, to] =
            [0, 1].map(|next| &self.frames[(place as usize + next).min(self.frames.len() - 1)]);
        from.iter()
            .zip(to)
            .map(|(from, to)| from.lerp(*to, place.fract()))
            .collect()
    }

    /// Returns the JSON that its file holds.
    pub fn to_json(&self) -> Json {
        let frame = |points: &Vec<DVec3>| {
            points
                .iter()
                .flat_map(DVec3::to_array)
                .map(|part| number(part, 4))
                .collect::<Json>()
        };
        json!({ "rate": number(self.rate, 6), "frames": self.frames.iter().map(frame).collect::<Json>() })
    }
}
