//! The command line.

use crate::rows::ROWS;

pub struct Options {
    /// All of them, if none is named.
    rows: Vec<String>,
    /// Replaces each row's own time.
    pub seconds: Option<u32>,
    /// The share of each row's players and props to use.
    scale: f64,
}

impl Options {
    pub fn parse(arguments: &[String]) -> Result<Self, String> {
        let mut options = Self {
            rows: Vec::new(),
            seconds: None,
            scale: 1.0,
        };
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                // Cargo adds it.
                "--bench" => {}
                "--seconds" => {
                    let seconds = arguments.next().and_then(|text| text.parse().ok());
                    let seconds = seconds.filter(|seconds| (1..=600).contains(seconds));
                    options.seconds =
                        Some(seconds.ok_or("--seconds takes a whole number from 1 to 600")?);
                }
                "--scale" => {
                    let scale = arguments.next().and_then(|text| text.parse().ok());
                    let scale = scale.filter(|scale| (0.02..=1.0).contains(scale));
                    options.scale = scale.ok_or("--scale takes a number from 0.02 to 1")?;
                }
                row if ROWS.iter().any(|&(name, _)| name == row) => options.rows.push(row.into()),
                other => {
                    return Err(format!(
                        "{other} is none of the rows: {}",
                        ROWS.map(|(name, _)| name).join(", ")
                    ));
                }
            }
        }
        Ok(options)
    }

    pub fn wants(&self, row: &str) -> bool {
        self.rows.is_empty() || self.rows.iter().any(|name| name == row)
    }

    pub fn scaled(&self, count: u32) -> u32 {
        (f64::from(count) * self.scale).round() as u32
    }

    /// Whether the rows run at the sizes and times that their targets are meant for.
    pub fn is_full_size(&self) -> bool {
        self.seconds.is_none() && self.scale == 1.0
    }
}
