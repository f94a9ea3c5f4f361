//! Transitions that hold people until a group is complete.

use std::collections::BTreeSet;

use super::{Society, Visit};
use crate::Rules;
use crate::rules::Transition;

impl Transition {
    /// The part of a group that a role makes up, by the nearest role in its lineage.
    pub(super) fn gathers(&self, rules: &Rules, role: &str) -> Option<&str> {
        let lineage = &rules.role(role)?.lineage;
        lineage.iter().find_map(|role| self.gather.iter().find(|(part, _)| part == role)).map(|(part, _)| part.as_str())
    }
}

impl Society {
    /// Those of one part of a group who are in a transition, the earliest first.
    fn waiting(
        &self,
        rules: &Rules,
        transition: &Transition,
        part: &str,
        group: Option<u64>,
    ) -> Vec<(&String, &Visit)> {
        let here =
            self.tables.visits.iter().filter(|(_, it)| it.place == transition.name && it.institution == rules.name);
        let mut waiting: Vec<_> = here
            .filter(|(_, it)| {
                it.group == group && it.away_since.is_none() && transition.gathers(rules, &it.role) == Some(part)
            })
            .collect();
        waiting.sort_by_key(|(_, visit)| visit.arrived);
        waiting
    }

    pub(super) fn still_gathering(&self, rules: &Rules, transition: &Transition) -> String {
        let part = |(part, size): &(String, usize)| {
            format!("{} of {size} {part}", self.waiting(rules, transition, part, None).len())
        };
        format!("the group is not complete: {}", transition.gather.iter().map(part).collect::<Vec<_>>().join(", "))
    }

    /// Breaks up a group that has lost somebody before any of it went on, and then forms all that can be.
    pub(super) fn gather(&mut self, institution: &str, transition: &str) {
        let Ok(rules) = self.rules(institution).cloned() else { return };
        let Some(transition) = rules.transition(transition).filter(|it| !it.gather.is_empty()) else { return };
        let complete = |this: &Self, group: Option<u64>| -> Option<Vec<String>> {
            let parts = transition
                .gather
                .iter()
                .map(|(part, size)| Some(this.waiting(&rules, transition, part, group).get(..*size)?.to_vec()));
            Some(parts.collect::<Option<Vec<_>>>()?.concat().into_iter().map(|(name, _)| name.clone()).collect())
        };
        let here =
            self.tables.visits.values().filter(|it| it.place == transition.name && it.institution == institution);
        for group in here.filter_map(|visit| visit.group).collect::<BTreeSet<u64>>() {
            let members: Vec<(&String, &Visit)> =
                self.tables.visits.iter().filter(|(_, it)| it.group == Some(group)).collect();
            if members.iter().all(|(_, visit)| visit.instance.is_none()) && complete(self, Some(group)).is_none() {
                let names: Vec<String> = members.into_iter().map(|(name, _)| name.clone()).collect();
                for name in &names {
                    self.tables.visits.edit(name, |visit| visit.group = None);
                }
            }
        }
        while let Some(members) = complete(self, None) {
            // The number of the next record, which is its first notice, names the group.
            let group = Some(self.tables.last_record + 1 + self.records.len() as u64);
            for name in members {
                self.tables.visits.edit(&name, |visit| visit.group = group);
                self.tell(&name, "Your group is complete, and may go on.".into());
            }
        }
    }
}
