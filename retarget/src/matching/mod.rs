//! Pairs the skeleton's joints with a model's nodes, using their names and their hierarchy.

mod limbs;

use std::collections::{BTreeMap, HashMap};

use whipcord_entities::text::{escape_controls, quote};
use whipcord_motion::Skeleton;
use whipcord_scripting_values::suggestion;

use crate::error::{Error, Result};
use crate::file::Nodes;
use crate::names::{Name, Side, without_serial};

/// Pairs to add or change, from our joint's name to the node's name. An empty node name leaves the
/// joint unpaired.
pub type JointMap = BTreeMap<String, String>;

pub(crate) const SIDES: [(&str, Side); 2] = [("Right", Side::Right), ("Left", Side::Left)];
pub(crate) const SPINE: [&str; 5] = ["Spine", "Spine1", "Spine2", "Spine3", "Spine4"];

/// One of our joints and the names that other rigs use for it, most likely first.
type Role = (&'static str, &'static [&'static str]);
const ARM: [Role; 3] = [
    (
        "Arm",
        &[
            "upperarm",
            "arm",
            "uparm",
            "armupper",
            "shldr",
            "shldrbend",
            "shoulder",
        ],
    ),
    (
        "ForeArm",
        &["forearm", "lowerarm", "armlower", "forearmbend", "elbow"],
    ),
    ("Hand", &["hand", "wrist", "palm", "fist"]),
];
const LEG: [Role; 3] = [
    (
        "UpLeg",
        &[
            "upleg",
            "upperleg",
            "thigh",
            "legupper",
            "thighbend",
            "hip",
            "leg",
        ],
    ),
    (
        "Leg",
        &["lowerleg", "shin", "calf", "leg", "leglower", "knee"],
    ),
    ("Foot", &["foot", "ankle"]),
];
const OTHERS: [Role; 3] = [
    ("Shoulder", &["clavicle", "collar", "shoulder"]),
    ("ToeBase", &["toebase", "toe", "toes", "ball", "toe0"]),
    ("HandSlot", &["handslot"]),
];
const KNUCKLE: &[&str] = &[
    "handmiddle1",
    "middle1",
    "fmiddle1",
    "middleproximal",
    "finger2",
    "mid1",
];
const SPINE_STEMS: [&str; 6] = ["spine", "chest", "upperchest", "waist", "abdomen", "torso"];
/// The most nodes that are tried for one joint.
const MOST_CANDIDATES: usize = 12;

/// Maps our joints' names to nodes. It also has landmarks that are not joints of ours. `RightWrist`
/// is where a forearm ends if that is before the hand's node, `RightAnkle` is the same for the
/// shin, and the hand points toward `RightKnuckle`.
pub(crate) type Pairs = HashMap<String, usize>;

struct Matcher<'a> {
    nodes: &'a Nodes,
    names: Vec<Name>,
    /// The nodes that may be paired. Those that a skin uses come first.
    order: Vec<usize>,
    pairs: Pairs,
}

/// Pairs the skeleton with one rig among the `available` nodes.
pub(crate) fn pair(
    nodes: &Nodes,
    available: &[usize],
    skeleton: &Skeleton,
    map: &JointMap,
) -> Result<Pairs> {
    let mut matcher = Matcher::new(nodes, available);
    for (joint, name) in map {
        if skeleton.find(joint).is_none() {
            let hint = suggestion(
                joint,
                skeleton.joints().iter().map(|joint| joint.name.as_str()),
            );
            return Err(Error::Map(format!(
                "{} is not one of our joints{hint}",
                quote(joint)
            )));
        } else if !name.is_empty() {
            matcher
                .pairs
                .insert(joint.clone(), matcher.named(name, available)?);
        }
    }
    matcher.hips();
    for (side, which) in SIDES {
        matcher.limb(side, which, &ARM, ("Wrist", "wrist"));
        matcher.limb(side, which, &LEG, ("Ankle", "ankle"));
        matcher.limb_attachments(side, which);
    }
    matcher.trunk(skeleton);
    // A server's own skeleton may have more joints, which are paired with their namesakes.
    let standard = Skeleton::humanoid();
    for joint in skeleton.joints() {
        if standard.find(&joint.name).is_none() {
            let name = Name::parse(&joint.name);
            matcher.offer(joint.name.clone(), matcher.first(name.side, &[&name.part]));
        }
    }
    matcher
        .pairs
        .retain(|joint, _| map.get(joint).is_none_or(|name| !name.is_empty()));
    Ok(matcher.pairs)
}

impl<'a> Matcher<'a> {
    fn new(nodes: &'a Nodes, available: &[usize]) -> Self {
        let all = &nodes.0;
        let joints = || {
            available
                .iter()
                .map(|&node| &all[node])
                .filter(|node| node.is_joint || node.is_animated)
        };
        let has_serials = joints()
            .filter(|node| without_serial(&node.name).is_some())
            .count()
            * 10
            >= joints().count() * 9;
        let parse =
            |name: &str| Name::parse(without_serial(name).filter(|_| has_serials).unwrap_or(name));
        let names: Vec<Name> = all
            .iter()
            .map(|node| parse(node.role.as_ref().unwrap_or(&node.name)))
            .collect();
        // A full Rigify rig also has controls with the plain names, which the mesh doesn't follow.
        let deforms = |node: usize| {
            all[node]
                .name
                .get(..3)
                .is_some_and(|start| start.eq_ignore_ascii_case("def"))
        };
        let only_deforming = available
            .iter()
            .any(|&node| deforms(node) && names[node].part == "thigh");
        let mut order = available.to_vec();
        order.retain(|&node| !only_deforming || deforms(node) || !all[node].is_joint);
        order.sort_by_key(|&node| {
            (
                only_deforming && !deforms(node),
                !all[node].is_joint,
                !all[node].is_animated,
            )
        });
        // In a skinned model, a mesh called Head is not the joint.
        let is_skinned = all.iter().any(|node| node.is_joint);
        order.retain(|&node| !is_skinned || all[node].is_joint || !all[node].has_mesh);
        Self {
            nodes,
            names,
            order,
            pairs: Pairs::new(),
        }
    }

    /// The node that a map names.
    fn named(&self, name: &str, available: &[usize]) -> Result<usize> {
        let names = || {
            available
                .iter()
                .map(|&node| self.nodes.0[node].name.as_str())
        };
        let parsed = Name::parse(name);
        let alike = || {
            self.order
                .iter()
                .copied()
                .find(|&node| !parsed.part.is_empty() && self.names[node] == parsed)
        };
        let exact = self
            .order
            .iter()
            .copied()
            .find(|&node| self.nodes.0[node].name == name);
        exact
            .or_else(|| Some(available[names().position(|own| own == name)?]))
            .or_else(alike)
            .ok_or_else(|| {
                Error::Map(format!(
                    "it has no node {}{}",
                    quote(name),
                    escape_controls(&suggestion(name, names()))
                ))
            })
    }

    /// Lists the unpaired nodes that have one of these names, most likely first. Descendants of the
    /// hips come before other nodes.
    fn candidates(&self, side: Side, parts: &[&str]) -> Vec<usize> {
        let named = |part: &str| {
            let is_named =
                |&node: &usize| self.names[node].side == side && self.names[node].part == part;
            self.order
                .iter()
                .copied()
                .filter(is_named)
                .take(MOST_CANDIDATES)
                .collect::<Vec<_>>()
        };
        let mut found: Vec<usize> = parts.iter().flat_map(|part| named(part)).collect();
        found.retain(|node| !self.pairs.values().any(|paired| paired == node));
        found.sort_by_key(|&node| {
            self.pairs
                .get("Hips")
                .is_some_and(|&hips| !self.nodes.is_under(node, hips))
        });
        found.truncate(MOST_CANDIDATES);
        found
    }

    fn first(&self, side: Side, parts: &[&str]) -> Option<usize> {
        self.candidates(side, parts).first().copied()
    }

    /// Pairs a joint, unless it has a node already.
    fn offer(&mut self, joint: String, node: Option<usize>) {
        if let Some(node) = node {
            self.pairs.entry(joint).or_insert(node);
        }
    }

    /// Pairs the hips, and rules out the nodes that belong to another body or to none.
    fn hips(&mut self) {
        let nodes = self.nodes;
        let [has_arm, has_leg] = [&ARM, &LEG].map(|roles| self.ancestors_of_named(roles[0].1));
        let mut found = self.candidates(Side::Middle, &["hips", "hip", "pelvis"]);
        let is_skinned = self.order.iter().any(|&node| nodes.0[node].is_joint);
        found.retain(|&node| {
            !is_skinned || nodes.0[node].is_joint || has_arm[node] || has_leg[node]
        });
        // Rigify calls the whole trunk "spine". The hips have no number, and the head is number 6.
        if found.is_empty() && self.first(Side::Middle, &["spine1"]).is_some() {
            found = self.candidates(Side::Middle, &["spine"]);
        }
        // A map that names the joints of one rig chooses that rig.
        let is_chosen =
            |&&hips: &&usize| self.pairs.values().any(|&node| nodes.is_under(node, hips));
        let chosen = found.iter().find(is_chosen).or(found.first()).copied();
        self.offer("Hips".into(), chosen);
        let Some(&hips) = self.pairs.get("Hips") else {
            return;
        };
        let is_body = |node: usize| has_arm[node] && has_leg[node];
        // Beside a whole body, another is told by its limbs, whatever its hips are called.
        let is_other_body = |other: usize| {
            is_body(other)
                && (is_body(hips) || found.contains(&other))
                && !nodes.is_under(hips, other)
        };
        // Rigs with IK hang some joints beside the hips, but those are in the same skin.
        let skin = nodes.0[hips].skin;
        self.order.retain(|&node| {
            let line = || nodes.ancestors(node).chain([node]);
            let is_in_skin = || skin.is_none() || line().any(|own| nodes.0[own].skin == skin);
            line().any(|own| own == hips) || (is_in_skin() && !line().any(is_other_body))
        });
    }

    /// For each node, whether a left or right joint with one of these names hangs from it.
    fn ancestors_of_named(&self, parts: &[&str]) -> Vec<bool> {
        let mut marks = vec![false; self.names.len()];
        for &node in &self.order {
            let name = &self.names[node];
            if name.side != Side::Middle && parts.contains(&name.part.as_str()) {
                self.nodes
                    .ancestors(node)
                    .for_each(|above| marks[above] = true);
            }
        }
        marks
    }

    fn trunk(&mut self, skeleton: &Skeleton) {
        if let (Some(&right), Some(&left)) =
            (self.pairs.get("RightUpLeg"), self.pairs.get("LeftUpLeg"))
        {
            self.offer(
                "Hips".into(),
                self.nodes
                    .ancestors(right)
                    .find(|&node| self.nodes.is_under(left, node)),
            );
        }
        let is_rigify = self.first(Side::Middle, &["head"]).is_none()
            && self.first(Side::Middle, &["spine6"]).is_some();
        let names: [&[&str]; 3] = match is_rigify {
            true => [&["spine6"], &["spine4"], &["spine5"]],
            false => [
                &["head"],
                &["neck", "neck1", "necklower", "necktwist1"],
                &["neck1", "neck2", "neckupper", "necktwist2"],
            ],
        };
        for (joint, parts) in ["Head", "Neck", "Neck1"].into_iter().zip(names) {
            // If the head hangs from the hips, so does its neck.
            let hangs = |node: usize| {
                self.pairs
                    .get("Hips")
                    .is_some_and(|&hips| self.nodes.is_under(node, hips))
            };
            let must_hang = self.pairs.get("Head").is_some_and(|&head| hangs(head));
            let node = self
                .first(Side::Middle, parts)
                .filter(|&node| !must_hang || hangs(node));
            self.offer(joint.into(), node);
        }
        let ours: Vec<&str> = SPINE
            .into_iter()
            .filter(|joint| skeleton.find(joint).is_some())
            .collect();
        let theirs = self.spine();
        let is_namesake =
            |(joint, &node): (&&str, &usize)| joint.eq_ignore_ascii_case(&self.names[node].part);
        let is_mapped = ours.iter().any(|&joint| self.pairs.contains_key(joint));
        if is_mapped || (theirs.len() <= ours.len() && ours.iter().zip(&theirs).all(is_namesake)) {
            for joint in ours {
                self.offer(
                    joint.into(),
                    self.first(Side::Middle, &[&joint.to_lowercase()]),
                );
            }
        } else {
            self.spread(&ours, &theirs);
        }
    }

    fn top_of_spine(&self) -> Option<usize> {
        self.pairs.get("Neck").or(self.pairs.get("Head")).copied()
    }

    /// The nodes between the hips and the neck, from below.
    fn spine(&self) -> Vec<usize> {
        let Some(&hips) = self.pairs.get("Hips") else {
            return Vec::new();
        };
        let height = |node: usize| self.nodes.place(node).distance(self.nodes.place(hips));
        let is_named = |node: usize| {
            self.names[node].side == Side::Middle && SPINE_STEMS.contains(&self.names[node].stem())
        };
        let mut spine: Vec<usize> = match self
            .top_of_spine()
            .filter(|&top| self.nodes.is_under(top, hips))
        {
            Some(top) => self
                .nodes
                .ancestors(top)
                .take_while(|&node| node != hips)
                .collect(),
            None => self
                .order
                .iter()
                .copied()
                .filter(|&node| is_named(node))
                .take(MOST_CANDIDATES)
                .collect(),
        };
        // Converters put helper nodes between the joints.
        if spine.iter().any(|&node| is_named(node)) {
            spine.retain(|&node| is_named(node));
        }
        spine.retain(|node| !self.pairs.values().any(|paired| paired == node));
        spine.reverse();
        spine.sort_by(|&a, &b| height(a).total_cmp(&height(b)));
        spine
    }

    /// Pairs two spines that have different numbers of joints, by their relative heights. The arms
    /// are attached to the last joint of each.
    fn spread(&mut self, ours: &[&str], theirs: &[usize]) {
        let (Some(&first), Some(&last)) = (theirs.first(), theirs.last()) else {
            return;
        };
        let nodes = self.nodes;
        let height = |node: usize| nodes.place(node).distance(nodes.place(first));
        let whole = self.top_of_spine().map_or(height(last) * 1.5, height);
        let mut next = 0;
        for (index, &node) in theirs.iter().enumerate() {
            if theirs.len() >= ours.len() {
                // Each of our joints gets the node at the same relative position in the list.
                let own =
                    |&joint: &usize| joint * (theirs.len() - 1) / (ours.len() - 1).max(1) == index;
                for joint in (0..ours.len()).filter(own) {
                    self.offer(ours[joint].into(), Some(node));
                }
            } else {
                let nearest = (height(node) / whole * ours.len() as f64).round() as usize;
                let joint = nearest.clamp(next, ours.len() - (theirs.len() - index));
                self.pairs.insert(ours[joint].into(), node);
                next = joint + 1;
            }
        }
    }
}
