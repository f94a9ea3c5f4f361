//! The role hierarchy and its incompatibilities, precomputed as bit sets for the checker.

use super::bit_set::BitSet;
use super::either;
use crate::Rules;
use crate::rules::Way;

/// The roles of an institution, numbered in file order, with inheritance resolved.
pub(super) struct RoleHierarchy<'a> {
    pub rules: &'a Rules,
    pub staff: BitSet,
    /// For each role, the other roles that somebody who plays it may not also play during one visit.
    pub incompatible: Vec<BitSet>,
    /// For each role, the set of that role and all the roles that extend it.
    families: Vec<BitSet>,
}

impl<'a> RoleHierarchy<'a> {
    pub fn of(rules: &'a Rules) -> Self {
        let roles = &rules.roles;
        let families = roles.iter().map(|role| BitSet::matching(roles, |it| it.lineage.contains(&role.name))).collect();
        let staff = BitSet::matching(roles, |it| it.is_staff);
        let mut hierarchy = Self { rules, staff, incompatible: vec![BitSet::EMPTY; roles.len()], families };
        for (index, role) in roles.iter().enumerate() {
            let own = hierarchy.families[index];
            let shunned = hierarchy.counting_as(&role.incompatible);
            for it in own.iter() {
                hierarchy.incompatible[it] |= shunned;
            }
            for it in shunned.iter() {
                hierarchy.incompatible[it] |= own;
            }
        }
        hierarchy
    }

    /// Returns a role's index in the rule file. Undefined names were already refused when the file was read.
    pub fn number(&self, role: &str) -> usize {
        self.rules.roles.iter().position(|it| it.name == role).unwrap_or_default()
    }

    pub fn name(&self, role: usize) -> &'a str {
        &self.rules.roles[role].name
    }

    pub fn names(&self, roles: BitSet) -> String {
        either(roles.iter().map(|role| self.name(role)))
    }

    pub fn family(&self, role: &str) -> BitSet {
        self.families[self.number(role)]
    }

    /// Returns the given roles and all the roles that extend them.
    pub fn counting_as(&self, roles: &[String]) -> BitSet {
        BitSet::union(roles.iter().map(|role| self.family(role)))
    }

    pub fn everybody(&self) -> BitSet {
        (0..self.families.len()).collect()
    }

    /// Returns the roles that may pass through a door by `way`, ignoring its guards.
    pub fn passing(&self, way: &Way) -> BitSet {
        if way.roles.is_empty() { self.everybody() } else { self.counting_as(&way.roles) }
    }

    /// Returns the index of each role that may pass through a door by `way`, paired with the index of the role that it
    /// becomes on the other side.
    pub fn through(&self, way: &Way) -> impl Iterator<Item = (usize, usize)> {
        let mut after: Vec<usize> = (0..self.families.len()).collect();
        for (old, new) in &way.becomes {
            after[self.number(old)] = self.number(new);
        }
        self.passing(way).iter().map(move |role| (role, after[role]))
    }
}
