//! The roles by number, with their hierarchy and incompatibilities worked out once.

use super::either;
use super::set::Set;
use crate::Rules;
use crate::rules::Way;

pub(super) struct Cast<'a> {
    pub rules: &'a Rules,
    pub staff: Set,
    /// For each role, those that nobody may play in the same visit.
    pub rivals: Vec<Set>,
    /// For each role, itself and those that extend it.
    families: Vec<Set>,
}

impl<'a> Cast<'a> {
    pub fn of(rules: &'a Rules) -> Self {
        let roles = &rules.roles;
        let families = roles.iter().map(|role| Set::matching(roles, |it| it.lineage.contains(&role.name))).collect();
        let staff = Set::matching(roles, |it| it.is_staff);
        let mut cast = Self { rules, staff, rivals: vec![Set::EMPTY; roles.len()], families };
        for (index, role) in roles.iter().enumerate() {
            let own = cast.families[index];
            let shunned = cast.counting_as(&role.incompatible);
            for it in own.iter() {
                cast.rivals[it] |= shunned;
            }
            for it in shunned.iter() {
                cast.rivals[it] |= own;
            }
        }
        cast
    }

    /// The reader has made sure that every name is defined.
    pub fn number(&self, role: &str) -> usize {
        self.rules.roles.iter().position(|it| it.name == role).unwrap_or_default()
    }

    pub fn name(&self, role: usize) -> &'a str {
        &self.rules.roles[role].name
    }

    pub fn names(&self, roles: Set) -> String {
        either(roles.iter().map(|role| self.name(role)))
    }

    pub fn family(&self, role: &str) -> Set {
        self.families[self.number(role)]
    }

    pub fn counting_as(&self, roles: &[String]) -> Set {
        Set::union(roles.iter().map(|role| self.family(role)))
    }

    pub fn everybody(&self) -> Set {
        (0..self.families.len()).collect()
    }

    /// The roles that a way is open to.
    pub fn passing(&self, way: &Way) -> Set {
        if way.roles.is_empty() { self.everybody() } else { self.counting_as(&way.roles) }
    }

    /// Each role that a way is open to, and the role in which it comes out.
    pub fn through(&self, way: &Way) -> impl Iterator<Item = (usize, usize)> {
        let mut after: Vec<usize> = (0..self.families.len()).collect();
        for (old, new) in &way.becomes {
            after[self.number(old)] = self.number(new);
        }
        self.passing(way).iter().map(move |role| (role, after[role]))
    }
}
