//! Reopening saved books after a restart, and migrating them if the rule files have been edited.

use std::collections::BTreeSet;

use super::context::{SeededRandom, starting_values};
use super::{Instance, Obligation, Progress, Record, RecordKind, Society, StepResult, Visit};
use crate::rules::Variable;
use crate::{Rules, Values, name};

/// Maximum number of reasons that an error lists for why saved books cannot continue under edited rules.
const MAX_CONFLICTS: usize = 20;

/// The reasons why saved books cannot continue under edited rules. The books have not been changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct Conflicts(pub(super) Vec<String>);

/// Returns the name of the first variable whose saved value is not of its declared type.
fn mistyped_variable<'a>(variables: &'a [Variable], saved: &Values) -> Option<&'a str> {
    variables
        .iter()
        .find(|it| saved.get(&it.name).is_some_and(|value| it.kind.validate(value).is_err()))
        .map(|it| &*it.name)
}

/// Returns each variable's saved value if that is still of its type, and otherwise its starting value.
fn migrated_values(variables: &[Variable], saved: &Values) -> Values {
    let value = |it: &Variable| {
        saved.get(&it.name).filter(|value| it.kind.validate(value).is_ok()).unwrap_or(&it.start).clone()
    };
    variables.iter().map(|it| (it.name.clone(), value(it))).collect()
}

impl Society {
    /// Checks that the saved books can continue under the current rules: each open obligation still has its norm, each
    /// scene that is under way still has its state and variables, and no two institutions share a name.
    pub(super) fn conflicts(&self) -> Result<(), Conflicts> {
        let mut conflicts = BTreeSet::new();
        for pair in self.institutions.windows(2).filter(|pair| pair[0].name == pair[1].name) {
            conflicts.insert(format!("two institutions are called {}; rename one", pair[0].name));
        }
        for debt in self.tables.obligations.values().filter(|debt| !name::is_script(&debt.debtor)) {
            if !self.can_keep(debt) {
                conflicts.insert(format!(
                    "{} has an open obligation under the norm {} of {}, which is gone or no longer takes its values ({}); keep what it needs until it is met",
                    debt.debtor, debt.norm, debt.institution, crate::Value::Map(debt.terms.clone())
                ));
            }
        }
        for (instance, progress) in self.tables.scenes.iter().filter(|(_, progress)| progress.is_under_way) {
            let scene = self.rules(&instance.institution).ok().and_then(|rules| rules.scene(&instance.scene));
            let lost: Option<String> = match scene {
                None => Some("the scene is gone".into()),
                Some(scene) if instance.number > scene.instances => {
                    Some(format!("its instance {} is gone", instance.number))
                }
                Some(scene) if !scene.states.iter().any(|it| it.name == progress.state) => {
                    Some("that state is gone".into())
                }
                Some(scene) => mistyped_variable(&scene.variables, &progress.variables)
                    .map(|it| format!("its variable {it} has another type")),
            };
            if let Some(lost) = lost {
                let Instance { institution, scene, .. } = instance;
                let state = &progress.state;
                let remedy = "with the earlier file, let it empty first";
                conflicts.insert(format!(
                    "{scene} of {institution} has people in it in the state {state}, and {lost}; {remedy}"
                ));
            }
        }
        if conflicts.is_empty() { Ok(()) } else { Err(Conflicts(conflicts.into_iter().take(MAX_CONFLICTS).collect())) }
    }

    fn can_keep(&self, debt: &Obligation) -> bool {
        let norm = self.rules(&debt.institution).ok().and_then(|rules| rules.norm(&debt.norm));
        norm.is_some_and(|norm| {
            norm.terms.iter().all(|(term, kind)| debt.terms.get(term).is_some_and(|it| kind.validate(it).is_ok()))
        })
    }

    pub(super) fn reopen(&mut self, seed: u64, is_edited: bool) -> StepResult {
        self.dice = SeededRandom::new(seed, self.now);
        let text = if is_edited { "started, with new rule files" } else { "started" };
        self.log(Record { kind: RecordKind::Opening, text: text.into(), ..Record::default() });
        let now = self.now;
        for person in self.tables.visits.keys().cloned().collect::<Vec<_>>() {
            self.tables.visits.edit(&person, |visit| visit.away_since = visit.away_since.or(Some(now)));
        }
        if is_edited {
            self.migrate_rows();
            self.migrate_scenes();
            self.migrate_visits()?;
        }
        // Nobody chose to be away, so extend each deadline to at least the grace period for returning to a seat.
        for (number, debt) in (*self.tables.obligations).clone() {
            let earliest = now.saturating_add(self.rules(&debt.institution)?.grace);
            self.tables.obligations.edit(&number, |debt| debt.due = debt.due.map(|due| due.max(earliest)));
        }
        Ok(())
    }

    fn migrate_rows(&mut self) {
        for institution in self.tables.rule_files.keys().cloned().collect::<Vec<_>>() {
            self.tables.rule_files.put(institution, None);
        }
        for rules in self.institutions.clone() {
            self.tables.rule_files.put(rules.name.clone(), Some(rules.source.clone()));
        }
        for (key, changed) in self.tables.settings.clone().iter() {
            let setting = self.rules(&key.0).ok().and_then(|rules| rules.settings.iter().find(|it| it.name == key.1));
            if !setting.is_some_and(|it| it.start == changed.in_file && it.kind.validate(&changed.value).is_ok()) {
                self.tables.settings.put(key.clone(), None);
            }
        }
        for (key, role) in self.tables.appointments.clone().iter() {
            if !self.rules(&key.1).is_ok_and(|rules| rules.is_staff(role)) {
                self.tables.appointments.put(key.clone(), None);
            }
        }
        for (number, debt) in self.tables.obligations.clone().iter() {
            let norm = self.rules(&debt.institution).ok().and_then(|rules| rules.norm(&debt.norm));
            let has_deadline = norm.is_some_and(|norm| norm.deadline.is_some());
            let due = if has_deadline { debt.due } else { None };
            self.tables.obligations.put(*number, self.can_keep(debt).then(|| Obligation { due, ..debt.clone() }));
        }
    }

    fn migrate_scenes(&mut self) {
        let saved = (*self.tables.scenes).clone();
        for instance in saved.keys() {
            self.tables.scenes.put(instance.clone(), None);
        }
        for rules in self.institutions.clone() {
            for (scene, instance) in
                rules.scenes.iter().flat_map(|scene| rules.instances(scene).map(move |it| (scene, it)))
            {
                let first = saved.get(&Instance { number: 1, ..instance.clone() });
                let paused_since = first.map_or(scene.starts_paused.then_some(self.now), |first| first.paused_since);
                let fresh = Progress {
                    state: scene.start().into(),
                    variables: starting_values(&scene.variables),
                    paused_since,
                    ..Progress::default()
                };
                let progress = match saved.get(&instance) {
                    Some(old) if old.is_under_way => {
                        Progress { variables: migrated_values(&scene.variables, &old.variables), ..old.clone() }
                    }
                    Some(old) => Progress { variables: migrated_values(&scene.variables, &old.variables), ..fresh },
                    None => fresh,
                };
                self.tables.scenes.put(instance, Some(progress));
            }
        }
    }

    /// Expels each visitor for whom the new rules have no place. Those who arrived first keep their seats.
    fn migrate_visits(&mut self) -> StepResult {
        let mut visits: Vec<(String, Visit)> = (*self.tables.visits).clone().into_iter().collect();
        visits.sort_by_key(|(_, visit)| std::cmp::Reverse(visit.arrived));
        for (person, visit) in visits {
            match self.rules(&visit.institution).ok().cloned().filter(|rules| self.still_fits(rules, &person, &visit)) {
                Some(rules) => {
                    self.tables.visits.edit(&person, |it| it.variables = migrated_values(&rules.visitor, &it.variables))
                }
                None => self.expel(&person, "the rules were changed, and have no place for you where you were")?,
            }
        }
        Ok(())
    }

    fn still_fits(&self, rules: &Rules, person: &str, visit: &Visit) -> bool {
        let is_appointed = self.tables.appointments.contains_key(&(person.into(), rules.name.clone()));
        let has_role =
            rules.role(&visit.role).is_some_and(|role| !role.is_staff || is_appointed) && rules.has_way_out(visit);
        let Some(instance) = visit.scene() else {
            let has_way =
                |it: &crate::rules::Transition| it.from.iter().any(|way| Some(&way.scene) == visit.came_from.as_ref());
            return has_role && rules.transition(&visit.place).is_some_and(has_way);
        };
        let Ok((_, scene, _)) = self.look_up(&instance) else { return false };
        let seated = |seat| self.visitors(&instance).filter(|(_, it)| rules.sits_in(scene, &it.role, seat)).count();
        has_role && rules.seat(scene, &visit.role).is_some_and(|seat| seated(seat) <= seat.max)
    }
}
