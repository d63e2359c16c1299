//! One clip's curves, sampled as glTF defines.

use std::collections::HashSet;
use std::rc::Rc;

use glam::{DQuat, DVec4};
use whipcord_motion::rig::Morph;

use super::accessors::Accessors;
use super::document::{Interpolation, Property, Shape};
use super::nodes::Local;
use super::{Model, Subtree};
use crate::error::{Result, malformed};

/// Values that differ by less than this differ only by an exporter's rounding.
const NOISE: f64 = 1e-3;

/// What a clip does to some nodes, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    None,
    /// It holds them as the file has them.
    Holds,
    /// It holds them in another pose.
    Poses,
    Moves,
}

#[derive(Clone)]
struct Curve {
    /// An index into the subtree.
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: Rc<[f32]>,
    values: Rc<[f32]>,
    /// For a morph target: its index among its mesh's, and their number.
    lane: Option<(usize, usize)>,
}

pub(crate) struct Curves {
    curves: Vec<Curve>,
    /// The time of the first key, which is the clip's time 0.
    pub start: f64,
    pub seconds: f64,
}

impl Curves {
    /// Reads the curves that move the subtree.
    pub fn read(model: &Model, clip: usize, subtree: &Subtree) -> Result<Self> {
        Self::read_with_morphs(model, clip, subtree, &[])
    }

    /// Also reads the weights of these morph targets, which follow the subtree's nodes in a pose.
    pub fn read_with_morphs(
        model: &Model,
        clip: usize,
        subtree: &Subtree,
        morphs: &[Morph],
    ) -> Result<Self> {
        let animation = &model.document.animations[clip];
        let (mut accessors, mut curves, mut seen) =
            (Accessors::new(model), Vec::new(), HashSet::new());
        let (mut first, mut last) = (f64::INFINITY, f64::NEG_INFINITY);
        for channel in &animation.channels {
            let fault = |what: &str| {
                malformed(format!(
                    "sampler {} of animation {clip} {what}",
                    channel.sampler
                ))
            };
            let sampler = animation
                .samplers
                .get(channel.sampler)
                .ok_or_else(|| fault("doesn't exist"))?;
            let times = accessors.numbers(sampler.input, Shape::Scalar)?;
            (first, last) = (
                first.min(times[0].into()),
                last.max(times[times.len() - 1].into()),
            );
            let target = channel.target.resolve();
            let Some((node, property)) =
                target.and_then(|(node, property)| Some((subtree.find(node)?, property)))
            else {
                continue;
            };
            let interpolation = sampler.interpolation;
            if property == Property::Other || !seen.insert((node, property)) {
                continue;
            }
            let targets = (subtree.rest.len()..)
                .zip(morphs)
                .filter(|(_, morph)| usize::from(morph.node) == node);
            let (shape, width) = match property {
                Property::Rotation => (Shape::Vec4, 4),
                Property::Weights if targets.clone().next().is_none() => continue,
                Property::Weights => (Shape::Scalar, targets.clone().count()),
                _ => (Shape::Vec3, 3),
            };
            let curve = Curve {
                node,
                property,
                interpolation,
                times,
                values: accessors.numbers(sampler.output, shape)?,
                lane: None,
            };
            let per_key = if interpolation == Interpolation::CubicSpline {
                3
            } else {
                1
            };
            if curve.values.len() != curve.times.len() * per_key * width {
                return Err(fault("has different numbers of times and values"));
            } else if !curve.times.is_sorted() {
                return Err(fault("has times that go backward"));
            }
            if property == Property::Weights {
                // A pose keeps a weight as a translation along x.
                curves.extend(targets.map(|(node, morph)| Curve {
                    node,
                    property: Property::Translation,
                    lane: Some((morph.index.into(), width)),
                    ..curve.clone()
                }));
            } else {
                curves.push(curve);
            }
        }
        Ok(Self {
            curves,
            start: first,
            seconds: (last - first).max(0.0),
        })
    }

    /// Whether it moves nothing of the subtree.
    pub fn is_empty(&self) -> bool {
        self.curves.is_empty()
    }

    /// Returns what it does to those nodes of the subtree for which `counts` is true.
    pub fn effect(&self, subtree: &Subtree, counts: impl Fn(usize) -> bool) -> Effect {
        let effect = |curve: &Curve| {
            let rest = &subtree.rest[curve.node];
            let rest = match curve.property {
                Property::Translation => rest.translation.extend(0.0),
                Property::Rotation => rest.rotation.into(),
                _ => rest.scale.extend(0.0),
            };
            let first = curve.value(self.start);
            let differs = |other: DVec4| {
                // A quaternion and its negative are the same rotation.
                let is_opposite = curve.property == Property::Rotation && first.dot(other) < 0.0;
                first.distance(if is_opposite { -other } else { other }) > NOISE
            };
            if curve
                .times
                .iter()
                .any(|&time| differs(curve.value(time.into())))
            {
                Effect::Moves
            } else if differs(rest) {
                Effect::Poses
            } else {
                Effect::Holds
            }
        };
        let counted = self.curves.iter().filter(|curve| counts(curve.node));
        counted.map(effect).max().unwrap_or(Effect::None)
    }

    /// The nodes and morph targets that it animates, some more than once.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.curves.iter().map(|curve| curve.node)
    }

    /// The file's times of all its keys, in order. The second list has those at which a curve jumps.
    pub fn key_times(&self) -> [Vec<f32>; 2] {
        let (mut lists, mut seen) = ([Vec::new(), Vec::new()], HashSet::new());
        for curve in &self.curves {
            if seen.insert(curve.times.as_ptr()) {
                lists[0].extend_from_slice(&curve.times);
            }
            if curve.interpolation == Interpolation::Step {
                let jumps = (1..curve.times.len())
                    .filter(|&key| curve.element(key) != curve.element(key - 1));
                lists[1].extend(jumps.map(|key| curve.times[key]));
            }
        }
        lists.map(|mut times| {
            times.sort_by(f32::total_cmp);
            times.dedup();
            times
        })
    }

    pub fn apply(&self, time: f64, locals: &mut [Local]) {
        for curve in &self.curves {
            let (value, local) = (curve.value(time + self.start), &mut locals[curve.node]);
            match curve.property {
                Property::Translation => local.translation = value.truncate(),
                Property::Rotation => local.rotation = rotation(value),
                _ => local.scale = value.truncate(),
            }
        }
    }
}

pub(super) fn rotation(xyzw: DVec4) -> DQuat {
    DQuat::from_vec4(xyzw.normalize_or(DVec4::W))
}

impl Curve {
    fn width(&self) -> usize {
        if self.property == Property::Rotation {
            4
        } else {
            3
        }
    }

    fn element(&self, index: usize) -> DVec4 {
        if let Some((lane, lanes)) = self.lane {
            return DVec4::X * f64::from(self.values[index * lanes + lane]);
        }
        let parts = &self.values[index * self.width()..][..self.width()];
        DVec4::new(
            parts[0].into(),
            parts[1].into(),
            parts[2].into(),
            parts.get(3).map_or(0.0, |&w| w.into()),
        )
    }

    fn value(&self, time: f64) -> DVec4 {
        // A cubic key has three parts: the in-tangent, the value and the out-tangent.
        let is_cubic = self.interpolation == Interpolation::CubicSpline;
        let at = |key: usize| self.element(if is_cubic { key * 3 + 1 } else { key });
        // Compare as 32-bit floats, like the file, so that a step happens exactly at its key's
        // time.
        let next = self.times.partition_point(|&start| start <= time as f32);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return at(next.saturating_sub(1));
        }
        let (key, start) = (next - 1, f64::from(self.times[next - 1]));
        let span = f64::from(self.times[next]) - start;
        let u = ((time - start) / span).clamp(0.0, 1.0);
        if is_cubic {
            let (leave, arrive) = (
                self.element(key * 3 + 2) * span,
                self.element(next * 3) * span,
            );
            at(key).lerp(at(next), u * u * (3.0 - 2.0 * u))
                + (leave * (1.0 - u) - arrive * u) * (u * (1.0 - u))
        } else if self.property == Property::Rotation {
            rotation(at(key)).slerp(rotation(at(next)), u).into()
        } else {
            at(key).lerp(at(next), u)
        }
    }
}
