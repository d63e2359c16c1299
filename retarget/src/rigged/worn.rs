//! Binds a garment's joints to those of its wearer.

use glam::{Quat, Vec3A};
use whipcord_entities::text::quote;
use whipcord_motion::Skeleton;
use whipcord_motion::rig::{Binding, NODE_JOINT, Rig, RigSpec, joint_key};

use super::Rigged;
use super::sharing::median;
use crate::matching::pair;

/// One of a wearer's joints at rest.
#[derive(Clone, Copy)]
struct Partner {
    joint: u16,
    position: Vec3A,
    rotation: Quat,
}

impl Rigged {
    /// This model's rig as it is worn by another model or, with `None`, by the built-in body. The
    /// error reads on from the file's name.
    pub fn worn_by(&self, wearer: Option<&Rigged>, skeleton: &Skeleton) -> Result<RigSpec, String> {
        let (nodes, partners) = (&self.spec.nodes, self.partners(wearer, skeleton));
        if !(0..nodes.len()).any(|node| self.is_joint(node)) {
            return Err(
                "has no skin, so it can't move with a body. Use attachProp for something rigid"
                    .into(),
            );
        }
        let is_bound = |node: usize| self.spec.lineage(node).any(|node| partners[node].is_some());
        let mut weighted = self
            .spec
            .capsules
            .iter()
            .map(|capsule| usize::from(capsule.node));
        let first_joint = (0..nodes.len())
            .find(|&node| self.is_joint(node))
            .filter(|_| partners.iter().all(Option::is_none));
        if let Some(node) = weighted.find(|&node| !is_bound(node)).or(first_joint) {
            return Err(format!(
                "has the joint {}, and the wearer has neither that nor any joint that it hangs from",
                quote(&nodes[node].name)
            ));
        }

        // Each bone is swung to lie along its partner, since the two may rest in different poses.
        let (mut swings, mut ratios, mut spec) =
            (Vec::<Quat>::new(), Vec::new(), self.spec.clone());
        for (index, node) in nodes.iter().enumerate() {
            let mut swing = node
                .parent
                .map_or(Quat::IDENTITY, |parent| swings[usize::from(parent)]);
            if let Some(partner) = partners[index] {
                let below = (index + 1..nodes.len()).filter(|&child| {
                    self.spec
                        .lineage(child)
                        .skip(1)
                        .find(|&above| partners[above].is_some())
                        == Some(index)
                });
                let bones: Vec<_> = below
                    .filter_map(|child| {
                        Some((
                            self.bound[child].translation - self.bound[index].translation,
                            partners[child]?.position - partner.position,
                        ))
                    })
                    .collect();
                ratios.extend(
                    bones
                        .iter()
                        .map(|(own, theirs)| theirs.length() / own.length()),
                );
                if let [(own, theirs)] = bones[..]
                    && let Some((own, theirs)) = own.try_normalize().zip(theirs.try_normalize())
                {
                    swing = Quat::from_rotation_arc((swing * own).into(), theirs.into()) * swing;
                }
                let offset = ((swing * self.bound_rotation(index)).conjugate() * partner.rotation)
                    .normalize();
                spec.follows.push(Binding {
                    joint: partner.joint,
                    node: index as u16,
                    offset,
                });
            }
            swings.push(swing);
        }
        spec.size = median(ratios.into_iter()).unwrap_or(1.0);
        (spec.humanoid, spec.capsules) = Default::default();
        Ok(spec)
    }

    /// For each node, the wearer's joint of the same name or, on a humanoid, of the same meaning.
    fn partners(&self, wearer: Option<&Rigged>, skeleton: &Skeleton) -> Vec<Option<Partner>> {
        let by_key = wearer.map(Rigged::nodes_by_key).unwrap_or_default();
        let of_node = |wearer: &Rigged, node: usize| Partner {
            joint: NODE_JOINT + node as u16,
            position: wearer.bound[node].translation,
            rotation: wearer.bound_rotation(node),
        };
        let fitted = wearer.map(|wearer| Rig::new(wearer.spec.clone(), skeleton));
        let body = fitted.as_ref().map_or(Some(skeleton), Rig::skeleton);
        let of_joint = |joint: usize| {
            let rest = body?.joints()[joint].rest;
            let on_model =
                wearer.and_then(|wearer| Some(of_node(wearer, wearer.node_of(joint)?.node.into())));
            on_model.or(Some(Partner {
                joint: joint as u16,
                position: rest.position.as_vec3().into(),
                rotation: rest.rotation.as_quat(),
            }))
        };
        let pairs = pair(
            &self.model.nodes,
            &self.subtree.members,
            skeleton,
            &Default::default(),
        )
        .unwrap_or_default();
        let partner = |(index, node): (usize, &whipcord_motion::rig::Node)| {
            let key = Some(joint_key(&node.name)).filter(|_| self.is_joint(index))?;
            let joints = || skeleton.joints().iter();
            let ours = || {
                joints()
                    .position(|joint| joint_key(&joint.name) == key)
                    .or_else(|| {
                        joints().position(|joint| {
                            pairs.get(&joint.name) == Some(&(node.source as usize))
                        })
                    })
            };
            wearer
                .zip(by_key.get(&key))
                .map(|(wearer, &node)| of_node(wearer, node))
                .or_else(|| of_joint(ours()?))
        };
        self.spec.nodes.iter().enumerate().map(partner).collect()
    }
}
