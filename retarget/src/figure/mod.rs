//! A small humanoid with known motions, as glTF, for tests and for trying the studio without a
//! download.
//!
//! Its limbs are as long as the built-in skeleton's. Its clips:
//!
//! | Clip | Seconds | Motion |
//! |---|---|---|
//! | `Raise` | 1 | the right arm turns evenly from hanging to pointing ahead, and the hips rise evenly by 0.1 m |
//! | `Idle` | 2 | the left arm points ahead throughout, and the head turns by 20° · sin(π t) |
//! | `Walk` | 1 | the right thigh swings ahead by 25° · sin(2π t), and the left against it |
//! | `Run` | 0.5 | the same by 45°, starting on the other foot, with bent elbows, travelling ahead |
//! | `Swing` | 2 | the right arm winds up overhead, strikes down ahead between 0.8 and 1 s, and returns |
//! | `Dance` | 6 | every joint turns about every axis, the arms pass through the T-pose, and the hips turn slowly |
//! | `Spin` | 3 | five whole turns on the spot |

mod bones;
mod motions;

use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use self::bones::Bone;
pub use self::bones::Naming;
use self::motions::MOTIONS;
use crate::GlbWriter;

const KEYS_A_SECOND: f64 = 30.0;

/// Settings for how the figure is rigged. None of them changes the motions. The [crate's
/// documentation](crate) has an example.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    /// The naming convention of the joints.
    pub naming: Naming,
    /// How far out the arms rest, in degrees: 90 is a T-pose and 45 an A-pose.
    pub arms_out: f64,
    /// Gives each joint arbitrary axes, unless it is 0.
    pub roll_seed: u32,
    /// The root node's scale.
    pub scale: f64,
    /// The root node's rotation. Without one the figure is y-up and faces +z.
    pub turn: DQuat,
    /// Whether arms and legs have a second bone half way along.
    pub twist_bones: bool,
    /// How many bones are between the hips and the neck; at least 1.
    pub spine_bones: usize,
}

impl Default for Figure {
    fn default() -> Self {
        let turn = DQuat::IDENTITY;
        Self {
            naming: Naming::Mixamo,
            arms_out: 90.0,
            roll_seed: 0,
            scale: 1.0,
            turn,
            twist_bones: false,
            spine_bones: 3,
        }
    }
}

impl Figure {
    /// Returns the figure as the bytes of a `.glb` file.
    pub fn glb(&self) -> Vec<u8> {
        GlbWriter::pack(self.parts())
    }

    /// Returns the figure's JSON document and binary buffer, so that tests can change them.
    pub fn parts(&self) -> (Value, Vec<u8>) {
        let bones = bones::of(self);
        let children = |parent: usize| {
            (0..bones.len())
                .filter(|&bone| bones[bone].parent == Some(parent))
                .collect::<Vec<_>>()
        };
        let mut nodes = Vec::new();
        for (index, bone) in bones.iter().enumerate() {
            let out = [("RightArm", -self.arms_out), ("LeftArm", self.arms_out)]
                .into_iter()
                .find(|arm| arm.0 == bone.role);
            let rotation =
                self.local_rotation(&bones, index, DVec3::Y * out.map_or(0.0, |arm| arm.1));
            let translation = self.parent_axes(bone).inverse() * bone.offset;
            nodes.push(
                json!({ "name": bone.name, "translation": translation, "rotation": rotation }),
            );
            if !children(index).is_empty() {
                nodes[index]["children"] = children(index).into();
            }
        }
        nodes.push(
            json!({ "name": "Armature", "children": [0], "rotation": self.turn, "scale": DVec3::splat(self.scale) }),
        );
        let mut writer = GlbWriter::default();
        let animations: Vec<Value> = MOTIONS
            .iter()
            .map(|motion| self.animation(motion, &bones, &mut writer))
            .collect();
        let (joints, root): (Vec<usize>, _) = ((0..bones.len()).collect(), bones.len());
        writer.parts(json!({
            "scene": 0, "scenes": [{ "nodes": [root] }], "nodes": nodes, "skins": [{ "joints": joints }],
            "animations": animations,
        }))
    }

    fn animation(&self, motion: &motions::Motion, bones: &[Bone], writer: &mut GlbWriter) -> Value {
        let times = || {
            (0..=(motion.seconds * KEYS_A_SECOND) as u32).map(|key| f64::from(key) / KEYS_A_SECOND)
        };
        let input = writer.floats(&times().map(|time| [time as f32]).collect::<Vec<_>>());
        let hips = |time: f64| {
            self.parent_axes(&bones[0]).inverse() * (bones[0].offset + (motion.hips)(time))
        };
        let places: Vec<[f32; 3]> = times()
            .map(|time| hips(time).as_vec3().to_array())
            .collect();
        let mut outputs = vec![(0, "translation", writer.floats(&places))];
        for (index, bone) in bones.iter().enumerate() {
            let rotation =
                |time| self.local_rotation(bones, index, (motion.turn)(&bone.role, time).into());
            let rotations: Vec<[f32; 4]> = times()
                .map(|time| rotation(time).as_quat().to_array())
                .collect();
            outputs.push((index, "rotation", writer.floats(&rotations)));
        }
        let samplers: Vec<Value> = outputs
            .iter()
            .map(|(.., output)| json!({ "input": input, "output": output }))
            .collect();
        let channel = |(sampler, (node, path, _)): (usize, _)| json!({ "sampler": sampler, "target": { "node": node, "path": path } });
        let channels: Vec<Value> = outputs.into_iter().enumerate().map(channel).collect();
        json!({ "name": motion.name, "samplers": samplers, "channels": channels })
    }

    /// A bone's own axes, in a body's frame with the arms hanging.
    fn axes(&self, bone: usize) -> DQuat {
        let angle = |prime: f64| f64::from(self.roll_seed) * (bone + 1) as f64 * prime;
        whipcord_motion::turn_from_degrees(DVec3::new(angle(37.0), angle(101.0), angle(59.0)))
    }

    /// Above the hips are glTF's axes: x to the figure's left, y up and z ahead.
    fn parent_axes(&self, bone: &Bone) -> DQuat {
        bone.parent.map_or_else(
            || whipcord_motion::turn_from_degrees(DVec3::new(90.0, 0.0, 180.0)),
            |parent| self.axes(parent),
        )
    }

    fn local_rotation(&self, bones: &[Bone], bone: usize, turn: DVec3) -> DQuat {
        self.parent_axes(&bones[bone]).inverse()
            * whipcord_motion::turn_from_degrees(turn)
            * self.axes(bone)
    }
}
