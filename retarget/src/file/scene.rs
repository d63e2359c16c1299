//! What a character needs to know of a model's meshes and skins.

use std::collections::HashSet;

use super::Model;

impl Model {
    /// The joints of the skin that has the most.
    pub(crate) fn largest_skin(&self) -> Option<&[u32]> {
        self.document
            .skins_by_size()
            .first()
            .map(|(_, skin)| &skin.joints[..])
    }

    /// For each node, whether it belongs to another rig than the one that has this joint.
    pub(crate) fn other_rigs(&self, joint: usize) -> Vec<bool> {
        let (nodes, skins) = (&self.nodes, &self.document.skins);
        let Some(own) = nodes.0[joint].skin else {
            return vec![false; nodes.0.len()];
        };
        let own: HashSet<usize> = skins[own]
            .joints
            .iter()
            .flat_map(|&joint| nodes.ancestors(joint as usize).chain([joint as usize]))
            .filter(|&node| nodes.0[node].is_joint)
            .collect();
        let is_own = |node: usize| {
            nodes
                .ancestors(node)
                .chain([node])
                .any(|node| own.contains(&node))
        };
        let is_other: Vec<bool> = skins
            .iter()
            .map(|skin| !skin.joints.iter().any(|&joint| is_own(joint as usize)))
            .collect();
        let has_other_skin =
            |skin: Option<usize>| skin.is_some_and(|skin| is_other.get(skin) == Some(&true));
        let belongs = |node: usize| {
            has_other_skin(self.document.nodes[node].skin.map(|skin| skin as usize))
                || nodes
                    .ancestors(node)
                    .chain([node])
                    .any(|node| has_other_skin(nodes.0[node].skin))
        };
        (0..nodes.0.len()).map(belongs).collect()
    }

    /// The name and the resting weight of each of a node's morph targets.
    pub(crate) fn morph_targets(&self, node: usize) -> impl Iterator<Item = (String, f32)> {
        let node = &self.document.nodes[node];
        let mesh = node
            .mesh
            .and_then(|mesh| self.document.meshes.get(mesh as usize));
        mesh.into_iter().flat_map(move |mesh| {
            let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
            (0..mesh
                .primitives
                .first()
                .map_or(0, |primitive| primitive.targets.len()))
                .map(move |index| {
                    let name = mesh
                        .target_name(index)
                        .map_or_else(|| index.to_string(), String::from);
                    (name, weights.get(index).copied().unwrap_or(0.0))
                })
        })
    }
}
