//! Where a file puts its nodes, by way of the `gltf` crate. It shares nothing with the importer.
#![allow(dead_code, reason = "the tests and the benchmark each use a part")]

use std::path::Path;

use glam::{Mat4, Quat, Vec3, Vec4};
use gltf::animation::util::ReadOutputs;
use gltf::animation::{Interpolation, Property};

pub struct File {
    pub gltf: gltf::Gltf,
    buffers: Vec<Vec<u8>>,
}

pub struct Track {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<Vec4>,
}

impl File {
    pub fn open(path: &Path) -> Self {
        let mut gltf = gltf::Gltf::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let mut blob = gltf.blob.take();
        let buffers = gltf.buffers().map(|buffer| match buffer.source() {
            gltf::buffer::Source::Bin => blob.take().unwrap(),
            gltf::buffer::Source::Uri(uri) => std::fs::read(path.with_file_name(uri)).unwrap(),
        });
        Self {
            buffers: buffers.collect(),
            gltf,
        }
    }

    pub fn node(&self, name: &str) -> usize {
        self.gltf
            .nodes()
            .position(|node| node.name() == Some(name))
            .unwrap_or_else(|| panic!("no node {name}"))
    }

    pub fn tracks(&self, clip: &str) -> Vec<Track> {
        let animation = self
            .gltf
            .animations()
            .find(|animation| animation.name() == Some(clip))
            .unwrap();
        let track = |channel: gltf::animation::Channel| {
            let reader = channel.reader(|buffer| Some(&self.buffers[buffer.index()]));
            let values = match reader.read_outputs()? {
                ReadOutputs::Translations(values) | ReadOutputs::Scales(values) => {
                    values.map(|v| Vec3::from(v).extend(0.0)).collect()
                }
                ReadOutputs::Rotations(values) => values.into_f32().map(Vec4::from).collect(),
                ReadOutputs::MorphTargetWeights(_) => return None,
            };
            let (target, interpolation) = (channel.target(), channel.sampler().interpolation());
            Some(Track {
                node: target.node().index(),
                property: target.property(),
                interpolation,
                times: reader.read_inputs()?.collect(),
                values,
            })
        };
        animation.channels().filter_map(track).collect()
    }

    /// Every node's place in the file's world.
    pub fn places(&self, tracks: &[Track], time: f32) -> Vec<Vec3> {
        let rest = self.gltf.nodes().map(|node| node.transform().decomposed());
        let mut locals: Vec<_> = rest
            .map(|(t, r, s)| (Vec3::from(t), Quat::from_array(r), Vec3::from(s)))
            .collect();
        for track in tracks {
            match track.property {
                Property::Translation => locals[track.node].0 = track.value(time).truncate(),
                Property::Rotation => {
                    locals[track.node].1 = Quat::from_vec4(track.value(time)).normalize()
                }
                _ => locals[track.node].2 = track.value(time).truncate(),
            }
        }
        let mut places = vec![Vec3::ZERO; locals.len()];
        let mut waiting: Vec<_> = self
            .gltf
            .scenes()
            .next()
            .unwrap()
            .nodes()
            .map(|node| (node, Mat4::IDENTITY))
            .collect();
        while let Some((node, parent)) = waiting.pop() {
            let (translation, rotation, scale) = locals[node.index()];
            let world =
                parent * Mat4::from_scale_rotation_translation(scale, rotation, translation);
            places[node.index()] = world.w_axis.truncate();
            waiting.extend(node.children().map(|child| (child, world)));
        }
        places
    }
}

pub fn seconds(tracks: &[Track]) -> f32 {
    tracks
        .iter()
        .map(|track| track.times[track.times.len() - 1])
        .fold(0.0, f32::max)
}

impl Track {
    pub fn value(&self, time: f32) -> Vec4 {
        assert_ne!(self.interpolation, Interpolation::CubicSpline);
        let after = self.times.partition_point(|&key| key <= time);
        if after == 0 || after == self.times.len() || self.interpolation == Interpolation::Step {
            return self.values[after.saturating_sub(1)];
        }
        let share = (time - self.times[after - 1]) / (self.times[after] - self.times[after - 1]);
        let (from, to) = (self.values[after - 1], self.values[after]);
        match self.property {
            Property::Rotation => Quat::from_vec4(from)
                .slerp(Quat::from_vec4(to), share)
                .into(),
            _ => from.lerp(to, share),
        }
    }
}
