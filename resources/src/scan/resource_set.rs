//! The resources together: their names, what they require of each other, and the order in which
//! they start.

use std::cell::Cell;
use std::collections::HashMap;

use super::graph::dependencies_first;
use super::load::Candidate;
use crate::problem::Problem;
use crate::resource::LoadedResource;
use crate::wording::{did_you_mean, quoted};

/// A suggestion compares one name with all the others, so their number is limited to keep a scan's
/// time linear.
const MAX_SUGGESTIONS: u32 = 20;
const MAX_CYCLE_NAMES_SHOWN: usize = 8;

pub(super) struct ResourceSet {
    /// Sorted by name, with one candidate for each.
    candidates: Vec<Candidate>,
    index_by_name: HashMap<String, usize>,
    suggestions_left: Cell<u32>,
}

impl ResourceSet {
    /// If several candidates have the same name, this keeps the one in a folder of that name, or
    /// else the first.
    pub fn new(mut all: Vec<Candidate>, problems: &mut Vec<Problem>) -> Self {
        all.sort_by_cached_key(|c| {
            (
                c.name().to_owned(),
                c.declared_name.is_none(),
                c.folder_name != c.name(),
            )
        });
        let mut candidates: Vec<Candidate> = Vec::new();
        for mut candidate in all {
            let Some(kept) = candidates
                .last()
                .filter(|kept| kept.name() == candidate.name())
            else {
                candidates.push(candidate);
                continue;
            };
            if let Some(name) = candidate.declared_name.clone() {
                let (shown, other) = (quoted(&name.text), kept.manifest.display());
                let message = format!(
                    "duplicate name: {shown} is already used by {other}; rename or remove one"
                );
                problems.push(candidate.reject(name.at, message));
            }
        }
        let index_by_name = candidates
            .iter()
            .enumerate()
            .map(|(index, c)| (c.name().to_owned(), index))
            .collect();
        Self {
            candidates,
            index_by_name,
            suggestions_left: Cell::new(MAX_SUGGESTIONS),
        }
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.index_by_name.get(name).copied()
    }

    /// An ending for a message about a name that no resource has.
    pub fn suggestion(&self, name: &str) -> String {
        let Some(left) = self.suggestions_left.get().checked_sub(1) else {
            return String::new();
        };
        self.suggestions_left.set(left);
        match self
            .candidates
            .iter()
            .find(|candidate| candidate.folder_name == name)
        {
            Some(candidate) => format!(
                "; the one in that folder is named {}",
                quoted(candidate.name())
            ),
            None => did_you_mean(name, self.candidates.iter().map(Candidate::name)),
        }
    }

    /// Rejects each resource that is in a cycle, or requires one that is missing or broken.
    pub fn reject_unsatisfied(&mut self, problems: &mut Vec<Problem>) {
        let mut cycles: HashMap<usize, (usize, String)> = HashMap::new();
        let order = dependencies_first(&self.edges(false), 0..self.candidates.len(), |cycle| {
            let description = self.describe_cycle(cycle);
            for (place, &member) in cycle.iter().enumerate().rev() {
                if cycles.contains_key(&member) {
                    break;
                }
                cycles.insert(
                    member,
                    (cycle[(place + 1) % cycle.len()], description.clone()),
                );
            }
        });
        for index in order {
            for (dependency, at) in self.candidates[index].requires.clone() {
                let name = quoted(&dependency.name);
                let message = match (self.index_of(&dependency.name), cycles.get(&index)) {
                    _ if dependency.optional => continue,
                    (None, _) => format!(
                        "requires {name}, which was not found{}",
                        self.suggestion(&dependency.name)
                    ),
                    (Some(target), Some((next, cycle))) if target == *next => {
                        format!(
                            "dependency cycle: {cycle}; remove one of these requirements, or make it optional"
                        )
                    }
                    (Some(target), _) if self.candidates[target].resource.is_none() => {
                        format!("requires {name}, which is broken; fix that first")
                    }
                    _ => continue,
                };
                problems.push(self.candidates[index].reject(at, message));
            }
        }
    }

    /// Returns the resources that loaded: the `listed` ones in that order, then the rest by name,
    /// each after those that it requires.
    pub fn into_start_order(mut self, listed: Option<Vec<usize>>) -> Vec<LoadedResource> {
        let required = self.edges(false);
        let mut autostart = vec![listed.is_none(); self.candidates.len()];
        let listed = listed.unwrap_or_default();
        for index in dependencies_first(&required, listed.iter().copied(), |_| {}) {
            autostart[index] = true;
        }
        // Optional dependencies may form a cycle. The second pass makes sure that it is one of them
        // that gives way.
        let preferred = dependencies_first(
            &self.edges(true),
            listed.into_iter().chain(0..required.len()),
            |_| {},
        );
        let order = dependencies_first(&required, preferred, |_| {}).into_iter();
        order
            .filter_map(|index| {
                let mut resource = self.candidates[index].resource.take()?;
                resource.autostart = autostart[index];
                Some(resource)
            })
            .collect()
    }

    /// For each candidate, the indices of those that it requires. A broken one requires nothing.
    fn edges(&self, with_optional: bool) -> Vec<Vec<usize>> {
        let targets = |candidate: &Candidate| {
            let requires = candidate
                .resource
                .iter()
                .flat_map(|resource| &resource.requires);
            requires
                .filter(|d| with_optional || !d.optional)
                .filter_map(|d| self.index_of(&d.name))
                .collect()
        };
        self.candidates.iter().map(targets).collect()
    }

    fn describe_cycle(&self, cycle: &[usize]) -> String {
        let mut names: Vec<_> = cycle
            .iter()
            .take(MAX_CYCLE_NAMES_SHOWN)
            .map(|&index| self.candidates[index].name())
            .collect();
        if cycle.len() > names.len() {
            names.push("…");
        }
        names.extend(names.first().copied());
        names.join(" → ")
    }
}
