//! Keyframe reduction: chooses which sampled frames become keys.

use glam::DVec3;
use whipcord_motion::Blend;

/// Keys are added until the combined error of the joints moves the body by less than this many
/// metres.
const TOLERANCE: f64 = 0.008;
/// When the key limit is generous, a long motion starts with a key at this interval of frames. That
/// keeps the fitting time linear in the motion's length.
const SEED_FRAMES: usize = 240;
/// How often each key is tried a little earlier and later.
const NUDGE_ROUNDS: usize = 3;

/// The sampled frames. Each frame has three numbers for every channel.
pub(crate) struct Table {
    pub times: Vec<f64>,
    /// The frames that must be keys.
    pub forced: Vec<usize>,
    values: Vec<DVec3>,
    /// The sine of each value's y angle, which tells how nearly its x and z rotate about the same
    /// axis.
    overlaps: Vec<f64>,
    /// For each channel, the factor that converts its squared error to square metres.
    weights: Vec<f64>,
}

impl Table {
    pub fn new(weights: Vec<f64>) -> Self {
        Self {
            times: Vec::new(),
            forced: Vec::new(),
            values: Vec::new(),
            overlaps: Vec::new(),
            weights,
        }
    }

    pub fn push(&mut self, time: f64, values: &[DVec3]) {
        debug_assert_eq!(values.len(), self.weights.len());
        self.times.push(time);
        self.values.extend(values);
        self.overlaps
            .extend(values.iter().map(|value| value.y.to_radians().sin()));
    }

    pub fn force_last(&mut self) {
        self.forced.push(self.times.len() - 1);
        self.forced.dedup();
    }

    pub fn frame(&self, frame: usize) -> &[DVec3] {
        &self.values[frame * self.weights.len()..][..self.weights.len()]
    }
}

/// How far the curve between two keys is from the frames, in square metres.
#[derive(Clone, Copy, Default)]
struct SpanError {
    total: f64,
    worst: f64,
    worst_frame: usize,
}

pub(crate) struct Fit<'a> {
    pub blend: Blend,
    /// The indices of the frames that are keys, in order.
    pub keys: Vec<usize>,
    table: &'a Table,
    looped: bool,
    times: Vec<f64>,
    /// One for each span.
    errors: Vec<SpanError>,
    curves: Vec<[DVec3; 4]>,
}

impl<'a> Fit<'a> {
    pub fn new(table: &'a Table, blend: Blend, looped: bool, most_keys: usize) -> Self {
        let mut keys = table.forced.clone();
        if (table.times.len() / SEED_FRAMES + keys.len()) * 8 < most_keys {
            keys.extend((0..table.times.len()).step_by(SEED_FRAMES));
            keys.sort_unstable();
            keys.dedup();
        }
        let times = keys.iter().map(|&frame| table.times[frame]).collect();
        let errors = vec![SpanError::default(); keys.len() - 1];
        let mut fit = Self {
            blend,
            keys,
            table,
            looped,
            times,
            errors,
            curves: Vec::new(),
        };
        for span in 0..fit.errors.len() {
            fit.measure(span);
        }
        while let Some(span) = fit.worst_span().filter(|_| fit.keys.len() < most_keys) {
            fit.split(span);
        }
        for _ in 0..NUDGE_ROUNDS {
            if !fit.is_close() {
                for key in 1..fit.keys.len() - 1 {
                    fit.nudge(key);
                }
            }
        }
        debug_assert!(
            fit.keys.is_sorted_by(|a, b| a < b),
            "no frame is a key twice"
        );
        fit
    }

    pub fn cost(&self) -> f64 {
        self.errors.iter().map(|span_error| span_error.total).sum()
    }

    /// Whether every frame is within the tolerance.
    pub fn is_close(&self) -> bool {
        self.worst_span().is_none()
    }

    fn worst_span(&self) -> Option<usize> {
        let missed = self
            .errors
            .iter()
            .enumerate()
            .filter(|(_, span_error)| span_error.worst > TOLERANCE * TOLERANCE);
        missed
            .max_by(|a, b| a.1.total.total_cmp(&b.1.total))
            .map(|(span, _)| span)
    }

    /// Adds a key at the span's worst frame or in its middle, whichever leaves less error.
    fn split(&mut self, span: usize) {
        let (worst, middle) = (
            self.errors[span].worst_frame,
            self.keys[span].midpoint(self.keys[span + 1]),
        );
        self.keys.insert(span + 1, worst);
        self.times.insert(span + 1, 0.0);
        self.errors.insert(span + 1, SpanError::default());
        let cost = self.put(span + 1, middle);
        if worst != middle && self.put(span + 1, worst) > cost {
            self.put(span + 1, middle);
        }
    }

    fn nudge(&mut self, key: usize) {
        let (before, own, after) = (self.keys[key - 1], self.keys[key], self.keys[key + 1]);
        if self.table.forced.binary_search(&own).is_ok() {
            return;
        }
        let cost = self
            .spans_near(key)
            .map(|span| self.errors[span].total)
            .sum();
        let step = ((after - before) / 12).max(1);
        for frame in [own.saturating_sub(step), own + step]
            .into_iter()
            .filter(|&frame| before < frame && frame < after)
        {
            if self.put(key, frame) < cost {
                return;
            }
        }
        self.put(key, own);
    }

    /// Lists the spans whose curves depend on a key. The two ends of a looping spline share a
    /// slope.
    fn spans_near(&self, key: usize) -> impl Iterator<Item = usize> + use<> {
        let (count, reach) = (
            self.errors.len(),
            if self.blend == Blend::Spline { 2 } else { 1 },
        );
        let near = key.saturating_sub(reach)..(key + reach).min(count);
        let wraps = self.blend == Blend::Spline && self.looped && (key == 1 || key + 1 == count);
        let ends =
            [0, count - 1].map(|span| Some(span).filter(|span| wraps && !near.contains(span)));
        near.chain(ends.into_iter().flatten())
    }

    /// Moves a key to a frame, and returns the cost of the spans that depend on it.
    fn put(&mut self, key: usize, frame: usize) -> f64 {
        (self.keys[key], self.times[key]) = (frame, self.table.times[frame]);
        for span in self.spans_near(key) {
            self.measure(span);
        }
        self.spans_near(key)
            .map(|span| self.errors[span].total)
            .sum()
    }

    fn measure(&mut self, span: usize) {
        let (table, width) = (self.table, self.table.weights.len());
        let frames = self.keys[span] + 1..self.keys[span + 1];
        let mut span_error = SpanError::default();
        if !frames.is_empty() {
            let curve = |channel: usize| {
                self.blend.curve(
                    &self.times,
                    |key| table.values[self.keys[key] * width + channel],
                    span,
                    self.looped,
                )
            };
            self.curves.clear();
            self.curves.extend((0..width).map(curve));
        }
        for frame in frames {
            let u =
                (table.times[frame] - self.times[span]) / (self.times[span + 1] - self.times[span]);
            let wanted = table
                .frame(frame)
                .iter()
                .zip(&table.overlaps[frame * width..])
                .zip(&table.weights);
            let mut error = 0.0;
            for (c, ((value, overlap), weight)) in self.curves.iter().zip(wanted) {
                let off = ((c[3] * u + c[2]) * u + c[1]) * u + c[0] - *value;
                // The square of the rotation that small errors in the three angles make together.
                error += weight * (off.length_squared() - 2.0 * overlap * off.x * off.z);
            }
            span_error.total += error;
            if error > span_error.worst {
                (span_error.worst, span_error.worst_frame) = (error, frame);
            }
        }
        self.errors[span] = span_error;
    }
}
