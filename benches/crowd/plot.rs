//! Draws pairs of bars, ours above the other's, as an SVG with one panel for each measure.

use crate::measure::{Crowd, Measured};

const WIDTH: f64 = 760.0;
const MARGIN: f64 = 20.0;
const BARS_LEFT: f64 = 250.0;
/// Leaves room for a label after the longest bar.
const LONGEST_BAR: f64 = 360.0;
const BAR_PITCH: f64 = 20.0;
const OUR_COLOUR: &str = "#1f6fb5";
const OTHER_COLOUR: &str = "#a3a9b0";

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Cpu,
    Bytes,
    Memory,
}

/// Each with its heading, and the decimal places of its figures.
const PANELS: [(Measure, &str, usize); 3] = [
    (Measure::Cpu, "Server CPU (cores)", 3),
    (Measure::Bytes, "Received by each client (KB/s)", 1),
    (Measure::Memory, "Server memory (MiB)", 1),
];

pub struct Comparison {
    measure: Measure,
    crowd: Crowd,
    ours: f64,
    other_name: &'static str,
    other: f64,
}

impl Comparison {
    pub fn new(
        measure: Measure,
        ours: &Measured,
        other_name: &'static str,
        other: &Measured,
    ) -> Self {
        let figure = |run: &Measured| match measure {
            Measure::Cpu => run.cores,
            Measure::Bytes => run.kilobytes_per_client_second(),
            Measure::Memory => run.full_mib,
        };
        Self {
            measure,
            crowd: ours.crowd,
            ours: figure(ours),
            other_name,
            other: figure(other),
        }
    }

    pub fn ratio(&self) -> f64 {
        self.ours / self.other
    }
}

pub fn draw(comparisons: &[Comparison]) -> String {
    let mut shapes = Vec::new();
    let mut y = MARGIN;
    for (measure, heading, places) in PANELS {
        let panel: Vec<_> = comparisons
            .iter()
            .filter(|comparison| comparison.measure == measure)
            .collect();
        let Some(largest) = panel
            .iter()
            .map(|each| each.ours.max(each.other))
            .reduce(f64::max)
        else {
            continue;
        };
        shapes.push(text(
            MARGIN,
            y + 12.0,
            &format!(r#"<tspan font-weight="bold">{heading}</tspan>"#),
        ));
        y += 26.0;
        for &&Comparison {
            crowd,
            ours,
            other_name,
            other,
            ..
        } in &panel
        {
            let case = format!("{} {} players", crowd.players, crowd.style);
            shapes.push(text(MARGIN, y + BAR_PITCH + 3.0, &case));
            for (name, figure, colour) in [
                ("Whipcord", ours, OUR_COLOUR),
                (other_name, other, OTHER_COLOUR),
            ] {
                let length = figure / largest * LONGEST_BAR;
                shapes.push(format!(
                    r#"<rect x="{BARS_LEFT}" y="{y}" width="{length:.1}" height="17" fill="{colour}"/>"#
                ));
                shapes.push(text(
                    BARS_LEFT + length + 6.0,
                    y + 13.0,
                    &format!("{figure:.places$} {name}"),
                ));
                y += BAR_PITCH;
            }
            y += 12.0;
        }
        y += 8.0;
    }
    let shapes = shapes.join("\n");
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" viewBox="0 0 {WIDTH} {y}"
  font-family="sans-serif" font-size="13">
<title>Whipcord beside Colyseus and bare quinn. Shorter bars are better.</title>
<rect width="{WIDTH}" height="{y}" fill="white"/>
{shapes}
</svg>
"#
    )
}

fn text(x: f64, y: f64, content: &str) -> String {
    format!(r##"<text x="{x:.1}" y="{y}" fill="#1c2126">{content}</text>"##)
}
