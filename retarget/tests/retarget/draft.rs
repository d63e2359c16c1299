//! The test figure, with ways to change it as exporters and artists do.

use glam::{DMat4, DQuat, DVec3};
use serde_json::{Value, json};
use whipcord_motion::{Animation, Skeleton};
use whipcord_retarget::figure::Figure;
use whipcord_retarget::{GlbWriter, JointMap, Options};

use crate::support::*;

#[derive(Clone)]
pub struct Draft {
    pub json: Value,
    pub buffer: Vec<u8>,
}

/// Adds an item to a list, which it makes if there is none, and returns the item's index.
pub fn push(list: &mut Value, item: Value) -> usize {
    let mut items = list.as_array().cloned().unwrap_or_default();
    items.push(item);
    *list = items.into();
    list.as_array().unwrap().len() - 1
}

fn indices(list: &Value) -> Vec<usize> {
    serde_json::from_value(list.clone()).unwrap_or_default()
}

impl Draft {
    /// The figure with only its clip `Swing`.
    pub fn of(figure: Figure) -> Self {
        let (mut json, buffer) = figure.parts();
        json["animations"]
            .as_array_mut()
            .unwrap()
            .retain(|clip| clip["name"] == "Swing");
        Self { json, buffer }
    }

    pub fn plain() -> Self {
        Self::of(Figure::default())
    }

    pub fn find(&self, joint: &str) -> usize {
        let mut nodes = self.json["nodes"].as_array().unwrap().iter();
        nodes
            .position(|node| node["name"].as_str().unwrap().rsplit(':').next() == Some(joint))
            .unwrap()
    }

    pub fn node(&mut self, joint: &str) -> &mut Value {
        let index = self.find(joint);
        &mut self.json["nodes"][index]
    }

    pub fn add_node(&mut self, parent: &str, node: Value) -> usize {
        let index = push(&mut self.json["nodes"], node);
        push(&mut self.node(parent)["children"], index.into());
        index
    }

    pub fn accessor(&mut self, shape: &str, count: usize, numbers: &[f64]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": numbers.len() * 4 });
        self.buffer.extend(
            numbers
                .iter()
                .flat_map(|&number| (number as f32).to_le_bytes()),
        );
        let view = push(&mut self.json["bufferViews"], view);
        push(
            &mut self.json["accessors"],
            json!({ "bufferView": view, "componentType": 5126, "count": count, "type": shape }),
        )
    }

    pub fn world(&self, index: usize) -> DMat4 {
        let nodes = self.json["nodes"].as_array().unwrap();
        let node = &nodes[index];
        let vector = |name: &str| serde_json::from_value::<DVec3>(node[name].clone()).ok();
        let local = DMat4::from_scale_rotation_translation(
            vector("scale").unwrap_or(DVec3::ONE),
            serde_json::from_value(node["rotation"].clone()).unwrap_or_default(),
            vector("translation").unwrap_or_default(),
        );
        let parent = nodes
            .iter()
            .position(|other| indices(&other["children"]).contains(&index));
        parent.map_or(local, |parent| self.world(parent) * local)
    }

    /// Binds a skin in the present pose, to a mesh whose space lies in the world as `mesh` says.
    pub fn bind(&mut self, skin: usize, mesh: DMat4) {
        let joints = indices(&self.json["skins"][skin]["joints"]);
        let inverse = |&joint: &usize| (self.world(joint).inverse() * mesh).to_cols_array();
        let numbers: Vec<f64> = joints.iter().flat_map(inverse).collect();
        self.json["skins"][skin]["inverseBindMatrices"] =
            self.accessor("MAT4", joints.len(), &numbers).into();
    }

    /// Gives the first skin a mesh, of vertices in the world that each follow one joint.
    pub fn skin(&mut self, vertices: &[(&str, DVec3)]) {
        self.bind(0, DMat4::IDENTITY);
        let count = vertices.len();
        let places: Vec<f64> = vertices
            .iter()
            .flat_map(|(_, place)| place.to_array())
            .collect();
        let joints: Vec<u8> = vertices
            .iter()
            .flat_map(|(joint, _)| [0, self.find(joint) as u8, 0, 0])
            .collect();
        let position = self.accessor("VEC3", count, &places);
        let weights = self.accessor("VEC4", count, &[0.1, 0.9, 0.0, 0.0].repeat(count));
        let bytes = self.accessor("VEC4", count, &vec![0.0; count]);
        self.json["accessors"][bytes]["componentType"] = 5121.into();
        self.buffer.truncate(self.buffer.len() - joints.len());
        self.buffer.extend(joints);
        let attributes = json!({ "POSITION": position, "JOINTS_0": bytes, "WEIGHTS_0": weights });
        self.json["meshes"] = json!([{ "primitives": [{ "attributes": attributes }] }]);
        self.add_node("Armature", json!({ "name": "Body", "mesh": 0, "skin": 0 }));
    }

    /// Replaces the clip with one that holds the hips at a place and a rotation.
    pub fn hold_hips(&mut self, place: DVec3, turn: DQuat) {
        let rest: DQuat = serde_json::from_value(self.node("Hips")["rotation"].clone()).unwrap();
        let input = self.accessor("SCALAR", 1, &[0.0]);
        let outputs = [
            self.accessor("VEC3", 1, &place.to_array()),
            self.accessor("VEC4", 1, &(turn * rest).to_array()),
        ];
        self.json["animations"] = json!([{
            "name": "Swing",
            "samplers": outputs.map(|output| json!({ "input": input, "output": output })),
            "channels": [
                { "sampler": 0, "target": { "node": 0, "path": "translation" } },
                { "sampler": 1, "target": { "node": 0, "path": "rotation" } },
            ],
        }]);
    }

    pub fn save(&self) -> Saved {
        Saved::new(GlbWriter::pack((self.json.clone(), self.buffer.clone())))
    }

    pub fn import(&self) -> Animation {
        self.save()
            .import("Swing", &Options::default())
            .unwrap()
            .animation
    }

    /// The node that a joint of ours is paired with, and the warnings.
    pub fn pairing(&self, joint: &str) -> (Option<String>, Vec<String>) {
        let saved = self.save();
        let model = saved.open().unwrap();
        let every_rig = model
            .retargeter(&Skeleton::humanoid(), &JointMap::new())
            .unwrap();
        let rig = every_rig.for_clip("Swing").unwrap();
        let (_, node) = rig.pairs().find(|(ours, _)| *ours == joint).unwrap();
        (node.map(String::from), rig.warnings().to_vec())
    }
}

/// Asserts that two animations put and turn every joint alike.
#[track_caller]
pub fn assert_alike(got: &Animation, wanted: &Animation, case: &str) {
    assert!(
        (got.length() - wanted.length()).abs() < 1e-3,
        "{case}: lasts {}",
        got.length()
    );
    let (mut got, mut wanted) = (Player::new(got), Player::new(wanted));
    for joint in [
        "Hips",
        "Head",
        "RightHandSlot",
        "LeftHandSlot",
        "RightToeBase",
    ] {
        for time in [0.0, 0.5, 0.9, 1.5] {
            let (got, wanted) = (got.joint(joint, time), wanted.joint(joint, time));
            assert!(
                got.position.distance(wanted.position) < 0.02
                    && got.rotation.angle_between(wanted.rotation).to_degrees() < 2.0,
                "{case}: {joint} at {time} s is {got:?}, not {wanted:?}"
            );
        }
    }
}
