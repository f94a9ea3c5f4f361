//! Transitions that hold people back until a group is complete.

use std::collections::BTreeSet;

use super::{Reason, Society, Visit};
use crate::Rules;
use crate::rules::Transition;

impl Transition {
    /// Returns the role under which somebody in `role` counts towards the group that this transition gathers: `role`
    /// itself, or the nearest that it extends. Returns `None` if they need not wait for a group.
    pub(super) fn gathers(&self, rules: &Rules, role: &str) -> Option<&str> {
        let lineage = &rules.role(role)?.lineage;
        lineage.iter().find_map(|role| self.gather.iter().find(|(part, _)| part == role)).map(|(part, _)| part.as_str())
    }
}

impl Society {
    /// Returns the people in a transition who count as the role `part` and belong to `group` (or to no group, for
    /// `None`), the earliest arrival first. People who have dropped out are left out.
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

    pub(super) fn still_gathering(&self, rules: &Rules, transition: &Transition) -> Reason<'static> {
        let part = |(part, size): &(String, usize)| {
            format!("{} of {size} {part}", self.waiting(rules, transition, part, None).len())
        };
        Reason::GroupIncomplete(transition.gather.iter().map(part).collect())
    }

    /// Updates the groups of people who wait in a transition to go on together. Breaks up each group that lost a member
    /// before any of it went on, and then forms as many new groups as it can.
    pub(super) fn gather(&mut self, institution: &str, transition: &str) {
        let Ok(rules) = self.rules(institution).cloned() else { return };
        let Some(transition) = rules.transition(transition).filter(|it| !it.gather.is_empty()) else { return };
        let complete = |this: &Self, group: Option<u64>| -> Option<Vec<String>> {
            let mut members = Vec::new();
            for (part, size) in &transition.gather {
                let waiting = this.waiting(&rules, transition, part, group);
                members.extend(waiting.get(..*size)?.iter().map(|(name, _)| String::clone(name)));
            }
            Some(members)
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
            // A group's id is the number of the next audit record, which is its first notice.
            let group = Some(self.tables.last_record + 1 + self.records.len() as u64);
            for name in members {
                self.tables.visits.edit(&name, |visit| visit.group = group);
                self.tell(&name, "Your group is complete, and may go on.".into());
            }
        }
    }
}
