//! Pairs arms and legs. A name alone is not enough, because IK targets and props are named like the
//! joints that they are near.

use std::ops::RangeInclusive;

use super::{KNUCKLE, Matcher, OTHERS, Role};
use crate::names::Side;

/// How long a forearm or a shin may be, as a fraction of the bone above it.
const LOWER_LENGTH: RangeInclusive<f64> = 0.55..=1.7;
/// How far an elbow or a knee may be bent at rest, where only its place shows that a node is the
/// limb's end.
const MOST_BEND_DEGREES: f64 = 60.0;

impl Matcher<'_> {
    /// Pairs an arm or a leg. It prefers three nodes that form a parent chain, which tells a real
    /// elbow apart from an IK target with the same name.
    pub(super) fn limb(
        &mut self,
        side: &str,
        which: Side,
        roles: &[Role; 3],
        (landmark, part): (&str, &str),
    ) {
        let joints = roles.map(|(role, _)| format!("{side}{role}"));
        let mapped = joints
            .each_ref()
            .map(|joint| self.pairs.get(joint).copied());
        let [uppers, lowers, ends] = [0, 1, 2].map(|index| {
            mapped[index].map_or_else(|| self.candidates(which, roles[index].1), |node| vec![node])
        });
        let chains = || {
            uppers
                .iter()
                .filter_map(|&upper| Some((upper, self.under(&lowers, upper)?)))
        };
        let whole = chains().find(|&(_, lower)| self.under(&ends, lower).is_some());
        let (upper, lower) = match (whole.or_else(|| chains().next()), uppers.first()) {
            (Some((upper, lower)), _) => (Some(upper), Some(lower)),
            (None, Some(&upper)) => (
                Some(upper),
                mapped[1].or_else(|| self.loose_middle(upper, &lowers, &ends)),
            ),
            (None, None) => (
                None,
                lowers.iter().copied().find(|&node| self.is_bone(node)),
            ),
        };
        let end = mapped[2].or_else(|| match (upper, lower) {
            (Some(upper), Some(lower)) => self.end(upper, lower, &ends),
            (Some(above), None) | (None, Some(above)) => self.under(&ends, above),
            (None, None) => ends.iter().copied().find(|&node| self.is_bone(node)),
        });
        for (joint, node) in joints.into_iter().zip([upper, lower, end]) {
            self.offer(joint, node);
        }
        let between = |&node: &usize| end.is_some_and(|end| self.nodes.is_under(end, node));
        self.offer(
            format!("{side}{landmark}"),
            self.candidates(which, &[part]).into_iter().find(between),
        );
    }

    /// Pairs the shoulder, toes, hand slot and knuckle of one side.
    pub(super) fn limb_attachments(&mut self, side: &str, which: Side) {
        let roles = OTHERS.into_iter().chain([("Knuckle", KNUCKLE)]);
        for ((role, parts), beside) in roles.zip(["Arm", "Foot", "Hand", "Hand"]) {
            let beside = self.pairs.get(&format!("{side}{beside}"));
            let belongs = |&node: &usize| {
                let is_linked = |&beside: &usize| {
                    self.nodes.is_under(node, beside) || self.nodes.is_under(beside, node)
                };
                self.is_bone(node) || beside.is_some_and(is_linked)
            };
            let node = self.candidates(which, parts).into_iter().find(belongs);
            self.offer(format!("{side}{role}"), node);
        }
    }

    fn under(&self, nodes: &[usize], above: usize) -> Option<usize> {
        nodes
            .iter()
            .copied()
            .find(|&node| self.nodes.is_under(node, above))
    }

    /// Whether a node is a part of the rig, and not something that is only placed near it.
    fn is_bone(&self, node: usize) -> bool {
        let hips = self.pairs.get("Hips");
        let is_skinned = hips.is_some_and(|&hips| self.nodes.0[hips].is_joint);
        self.nodes.0[node].is_joint || (!is_skinned && self.nodes.0[node].is_animated)
    }

    /// Lists the bones below a node that could be the limb's next joint, whatever they are called.
    fn bones_under(&self, above: usize) -> impl Iterator<Item = usize> {
        let has_other_job = move |node: usize| {
            let (name, own) = (&self.names[node], &self.names[above]);
            let mut attachments = OTHERS.iter().flat_map(|(_, parts)| *parts).chain(KNUCKLE);
            ["twist", "roll", "end", "nub"]
                .iter()
                .any(|word| name.part.contains(word))
                || (!own.stem().is_empty() && name.stem() == own.stem())
                || attachments.any(|part| *part == name.part)
        };
        self.order.iter().copied().filter(move |&node| {
            self.is_bone(node) && self.nodes.is_under(node, above) && !has_other_job(node)
        })
    }

    /// Finds an elbow or a knee when no node with such a name hangs from the limb's top.
    fn loose_middle(&self, upper: usize, lowers: &[usize], ends: &[usize]) -> Option<usize> {
        let nodes = self.nodes;
        if let Some(end) = self.under(ends, upper) {
            let middle = nodes.place(upper).midpoint(nodes.place(end));
            let off = |node: usize| nodes.place(node).distance(middle);
            let reach = nodes.place(upper).distance(middle) / 2.0;
            let between = self
                .bones_under(upper)
                .filter(|&node| nodes.is_under(end, node));
            return between
                .filter(|&node| off(node) < reach)
                .min_by(|&a, &b| off(a).total_cmp(&off(b)));
        }
        // In a flat rig, no joint hangs from another.
        let is_flat = self.bones_under(upper).next().is_none();
        let mut loose = lowers.iter().copied();
        loose.find(|&node| is_flat && node != upper && self.is_bone(node))
    }

    /// Finds the hand or the foot.
    fn end(&self, upper: usize, lower: usize, ends: &[usize]) -> Option<usize> {
        let nodes = self.nodes;
        let is_animated = |&node: &usize| nodes.0[node].is_animated;
        let bone = nodes.place(lower) - nodes.place(upper);
        let is_in_place = |&node: &usize| {
            let next = nodes.place(node) - nodes.place(lower);
            LOWER_LENGTH.contains(&(next.length() / bone.length()))
                && next.angle_between(bone).to_degrees() < MOST_BEND_DEGREES
        };
        let named = self.under(ends, lower);
        let unnamed = self
            .bones_under(lower)
            .filter(is_in_place)
            .min_by_key(|&node| nodes.0[node].depth);
        // A rig with IK may hang its feet from its root.
        let detached = || {
            let mut bones = ends.iter().copied().filter(|&node| self.is_bone(node));
            bones.find(|node| is_animated(node) && is_in_place(node))
        };
        named
            .filter(|&node| self.is_bone(node))
            .or(unnamed.filter(is_animated))
            .or(named)
            .or_else(detached)
            .or(unnamed)
    }
}
