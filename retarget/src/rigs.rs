//! Finds the humanoid rigs in a model.

use std::collections::HashSet;

use glam::DVec3;
use whipcord_entities::text::quote;
use whipcord_motion::Skeleton;

use crate::binding::{Binding, LIMBS};
use crate::error::{Error, Result, some_of};
use crate::file::{Model, Nodes, Surfaces};
use crate::matching::{JointMap, Pairs, SIDES, pair};

/// The most rigs that are looked for in one file.
const MOST_RIGS: usize = 16;
/// The most joints that a refusal lists. A rig with fingers and a face has about half as many.
const MOST_LISTED: usize = 500;

/// One humanoid of a model, paired with a skeleton.
pub(crate) struct Rig {
    pub pairs: Pairs,
    pub binding: Binding,
    /// The joints and animated nodes that are neither paired nor a part of another rig.
    pub unpaired: Vec<usize>,
    /// What may make its clips look wrong.
    pub warnings: Vec<String>,
}

/// Finds at least one rig. The most complete come first.
pub(crate) fn find(model: &Model, skeleton: &Skeleton, map: &JointMap) -> Result<Vec<Rig>> {
    let bind_pose = model.bind_pose();
    let nodes = bind_pose.as_ref().unwrap_or(&model.nodes);
    let (bodies, loose) = bodies(nodes, skeleton, map)?;
    let surfaces = Surfaces::of(model);
    let rig = |(pairs, mut unpaired): (Pairs, Vec<usize>)| {
        let binding = Binding::new(nodes, &surfaces, &pairs, skeleton)?;
        let paired: HashSet<&usize> = skeleton
            .joints()
            .iter()
            .filter_map(|joint| pairs.get(&joint.name))
            .collect();
        unpaired.extend(&loose);
        unpaired.retain(|node| {
            (nodes.0[*node].is_joint || nodes.0[*node].is_animated) && !paired.contains(node)
        });
        unpaired.sort_unstable();
        let unbound = bind_pose.as_ref().err().map(|cause| {
            format!("the pose that it was saved in is taken as its rest pose, since its bind pose can't be read: it {cause}")
        });
        let guesses = binding.guessed_arms.iter().map(|&arm| {
            format!(
                "the arm {} is one piece, and nothing shows which way it points at rest, so it is taken to point straight out; add a joint for its hand",
                quote(&nodes.0[arm].name)
            )
        });
        Ok(Rig {
            warnings: unbound.into_iter().chain(guesses).collect(),
            pairs,
            binding,
            unpaired,
        })
    };
    bodies.into_iter().map(rig).collect()
}

/// A rig's pairs, and all of its nodes.
type Body = (Pairs, Vec<usize>);

/// Pairs one rig after another, each among the nodes that the earlier ones left. Also returns the
/// nodes that belong to no humanoid.
fn bodies(nodes: &Nodes, skeleton: &Skeleton, map: &JointMap) -> Result<(Vec<Body>, Vec<usize>)> {
    let mut available: Vec<usize> = (0..nodes.0.len()).collect();
    let (mut bodies, mut loose, mut refusal) = (Vec::new(), Vec::new(), None);
    for round in 0..MOST_RIGS {
        let pairs = match pair(nodes, &available, skeleton, map) {
            Err(error) if round == 0 => return Err(error),
            Ok(pairs) if round == 0 || !pairs.is_empty() => pairs,
            _ => break,
        };
        let paired: HashSet<usize> = pairs.values().copied().collect();
        let is_own = |node: &mut usize| {
            nodes
                .ancestors(*node)
                .chain([*node])
                .any(|own| paired.contains(&own))
        };
        let own: Vec<usize> = available.extract_if(.., is_own).collect();
        // What the first rig leaves may be only its IK targets.
        let is_scrap = round > 0 && missing_limbs(&pairs).len() > LIMBS.len();
        if !is_scrap && (!map.is_empty() || is_humanoid(nodes, &pairs)) {
            bodies.push((pairs, own));
        } else {
            refusal.get_or_insert_with(|| refuse(nodes, &pairs));
            loose.extend(own);
        }
    }
    bodies.sort_by_key(|(pairs, _)| missing_limbs(pairs).len());
    match refusal {
        Some(refusal) if bodies.is_empty() => Err(refusal),
        _ => Ok((bodies, [loose, available].concat())),
    }
}

pub(crate) fn missing_limbs(pairs: &Pairs) -> Vec<String> {
    let limbs = SIDES
        .iter()
        .flat_map(|(side, _)| LIMBS.map(|limb| format!("{side}{limb}")));
    limbs.filter(|limb| !pairs.contains_key(limb)).collect()
}

fn is_humanoid(nodes: &Nodes, pairs: &Pairs) -> bool {
    let trunk = pairs
        .get("Hips")
        .zip(pairs.get("Head"))
        .map(|(&hips, &head)| nodes.place(head) - nodes.place(hips));
    // A rig with some limbs missing may be part of a person, or an animal with a level trunk.
    let is_level = trunk.is_some_and(|trunk| trunk.angle_between(DVec3::Y).to_degrees() > 45.0);
    let missing = missing_limbs(pairs).len();
    missing == 0 || (missing < 2 * LIMBS.len() && !is_level)
}

fn refuse(nodes: &Nodes, pairs: &Pairs) -> Error {
    let is_skinned = nodes.0.iter().any(|node| node.is_joint);
    if !is_skinned && pairs.is_empty() {
        return Error::NoSkeleton;
    }
    let joints = nodes.0.iter().filter(|node| node.is_joint || !is_skinned);
    Error::NotHumanoid {
        missing: missing_limbs(pairs).join(", "),
        joints: some_of(joints.map(|node| node.name.as_str()), MOST_LISTED),
    }
}
