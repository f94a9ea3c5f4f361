//! The orders that a host can give, such as pausing a scene. The caller decides who is a host.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Instance, Override, Party, Reason, Record, RecordKind, Refusal, Society, Step, StepResult, Transfer, Visit,
};
use crate::read::{Node, with_keys_quoted};
use crate::{Rules, limits, name};

/// An administrative command from a host. Names are as typed, and that of a scene, a setting or a role may be prefixed
/// with its institution, as in `DogShow.Ring`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Order {
    /// Lets a paused scene run.
    Open {
        /// The name of the scene to open.
        scene: String,
    },
    /// Pauses a scene: its timer stops, it accepts no messages, and the deadlines of obligations created in it wait.
    Pause {
        /// The name of the scene to pause.
        scene: String,
    },
    /// Puts a scene back in its first state, with every variable at its starting value. People stay where they are.
    Reset {
        /// The name of the scene to reset.
        scene: String,
    },
    /// Changes one of the settings that a rule file declares.
    Set {
        /// The name of the setting to change.
        setting: String,
        /// The new value, written as in a rule file. A single value needs no quotes.
        value: String,
    },
    /// Sets the credit of some people to a given amount.
    Credit {
        /// The names of the people whose credit is set.
        people: Vec<String>,
        /// The credit that each person is to have.
        amount: i64,
    },
    /// Gives a person a staff role, until it is taken back.
    Appoint {
        /// The name of the person to appoint.
        person: String,
        /// The role to give, which is one of [`Plan::staff_roles`](crate::Plan::staff_roles).
        role: String,
    },
    /// Takes back a person's staff roles.
    Dismiss {
        /// The name of the person to dismiss.
        person: String,
    },
}

impl Society {
    /// Carries out a host's order, and reports the result to them in a record. The caller decides who is a host.
    ///
    /// # Errors
    ///
    /// If the order names something that is not there, or gives a value that does not fit.
    pub fn order(&mut self, host: &str, order: Order) -> Result<(), Refusal> {
        self.run_step(Step::Host { by: host.into(), order }).map_err(|error| error.into_refusal("host".into()))
    }

    /// Finds the first instance of a scene by its name, typed as in an [`Order`].
    ///
    /// # Errors
    ///
    /// If the name is that of no scene, or of several.
    pub fn find_scene(&self, typed: &str) -> Result<Instance, Refusal> {
        let (rules, scene) = self.scene_called(typed).map_err(|error| error.into_refusal("host".into()))?;
        Ok(Instance { institution: rules.name.clone(), scene, number: 1 })
    }

    pub(super) fn is_paused(&self, institution: &str, scene: &str) -> bool {
        let first = Instance { institution: institution.into(), scene: scene.into(), number: 1 };
        self.tables.scenes.get(&first).is_some_and(|progress| progress.paused_since.is_some())
    }

    pub(super) fn carry_out_order(&mut self, host: &str, order: &Order) -> StepResult {
        // Log the record first, so that transfers are listed under it.
        self.log(Record {
            kind: RecordKind::Host,
            by: host.into(),
            addressees: vec![host.into()],
            ..Record::default()
        });
        self.records[0].text = match order {
            Order::Open { scene } => self.set_paused(scene, false)?,
            Order::Pause { scene } => self.set_paused(scene, true)?,
            Order::Reset { scene } => {
                let (scene, instances) = self.address_scene(scene)?;
                for instance in &instances {
                    self.restart(instance, false);
                }
                format!("The host has reset {scene}")
            }
            Order::Set { setting, value } => self.set(setting, value)?,
            Order::Credit { people, amount } => self.set_credit(people, *amount)?,
            Order::Appoint { person, role } => self.appoint(&self.person_named(person)?, role)?,
            Order::Dismiss { person } => self.dismiss(&self.person_named(person)?)?,
        };
        self.records[0].addressees.sort();
        self.records[0].addressees.dedup();
        Ok(())
    }

    /// Pauses every instance of a scene whose rules have failed, and logs that as a host's order.
    pub(super) fn halt(&mut self, instance: &Instance) -> StepResult {
        let text = format!("{} is paused, because a rule failed. The host has been told", instance.scene);
        self.log(Record { text, is_scripted: true, ..instance.record(RecordKind::Host) });
        self.set_paused(&format!("{}.{}", instance.institution, instance.scene), true).map(drop)
    }

    /// Finds the one scene, setting or role with the name that a host typed, and its institution. `names` lists an
    /// institution's candidates.
    fn called(
        &self,
        kind: &str,
        typed: &str,
        names: impl Fn(&Rules) -> Vec<&String>,
    ) -> StepResult<(Arc<Rules>, String)> {
        let all = self.institutions.iter().flat_map(|rules| names(rules).into_iter().map(move |name| (rules, name)));
        let all: Vec<_> = all.map(|(rules, name)| (rules, name, format!("{}.{name}", rules.name))).collect();
        let found: Vec<_> =
            all.iter().filter(|(_, short, full)| name::find(typed, [&***short, full].into_iter()).is_some()).collect();
        match found[..] {
            [(rules, name, _)] => Ok((Arc::clone(rules), (*name).clone())),
            [] => {
                let known = all.iter().map(|(_, name, _)| name.as_str());
                Err(Reason::UnknownName(name::unknown(kind, typed, known)).into())
            }
            _ => Err(Reason::AmbiguousName(found.iter().map(|(.., full)| full.as_str()).collect()).into()),
        }
    }

    fn scene_called(&self, typed: &str) -> StepResult<(Arc<Rules>, String)> {
        self.called("scene", typed, |rules| rules.scenes.iter().map(|scene| &scene.name).collect())
    }

    fn person_named(&self, typed: &str) -> StepResult<String> {
        match name::find(typed, self.people()) {
            Some(person) => Ok(person.into()),
            None => Err(Reason::UnknownName(name::unknown("person", typed, self.people())).into()),
        }
    }

    /// Looks up the scene that an order names, and addresses the order's record to everybody in it. Returns its name
    /// and instances.
    fn address_scene(&mut self, typed: &str) -> StepResult<(String, Vec<Instance>)> {
        let (rules, scene) = self.scene_called(typed)?;
        let instances: Vec<Instance> =
            rules.scene(&scene).into_iter().flat_map(|scene| rules.instances(scene)).collect();
        let inside: Vec<String> =
            instances.iter().flat_map(|it| self.visitors(it)).map(|(name, _)| name.clone()).collect();
        self.records[0].addressees.extend(inside);
        self.records[0].institution = rules.name.clone();
        self.records[0].place = scene.clone();
        Ok((scene, instances))
    }

    fn set_paused(&mut self, typed: &str, pauses: bool) -> StepResult<String> {
        let (scene, instances) = self.address_scene(typed)?;
        let now = self.now;
        let Some(first) = instances.first() else { return Err(Reason::NoSuchScene.into()) };
        let paused_since = self.look_up(first)?.2.paused_since;
        if paused_since.is_some() == pauses {
            let reason = if pauses { Reason::AlreadyPaused(&scene) } else { Reason::AlreadyOpen(&scene) };
            return Err(reason.into());
        }
        // People whose seats were held through the pause get a new grace period in which to come back.
        let inside = instances.iter().flat_map(|instance| self.visitors(instance));
        let awaited = inside.filter(|(_, visit)| self.is_seat_held(visit) && self.is_past_grace(visit));
        for person in Vec::from_iter(awaited.map(|(person, _)| person.clone())) {
            self.tables.visits.edit(&person, |visit| visit.away_since = Some(now));
        }
        let waited = paused_since.map_or(0, |since| now.saturating_sub(since));
        for instance in &instances {
            self.tables.scenes.edit(instance, |it| {
                it.paused_since = pauses.then_some(now);
                // The timer resumes from where it stopped, in step with the deadlines.
                if !pauses && it.is_under_way {
                    it.since = it.since.saturating_add(waited).min(now);
                    it.is_running = true;
                }
            });
        }
        let held =
            self.tables.obligations.iter().filter(|(_, it)| it.institution == first.institution && it.scene == scene);
        for number in held.map(|(number, _)| *number).collect::<Vec<_>>() {
            self.tables.obligations.edit(&number, |debt| debt.due = debt.due.map(|due| due.saturating_add(waited)));
        }
        Ok(format!("The host has {} {scene}", if pauses { "paused" } else { "opened" }))
    }

    fn set(&mut self, typed: &str, written: &str) -> StepResult<String> {
        let (rules, name) =
            self.called("setting", typed, |rules| rules.settings.iter().map(|it| &it.name).collect())?;
        let setting = rules.settings.iter().find(|it| it.name == name).ok_or(Reason::NoSuchSetting)?;
        let node = Node::single(&with_keys_quoted(written.trim()));
        let value = match node.and_then(|node| node.value(&setting.kind).map_err(|(_, cause)| cause)) {
            Err(_) if setting.kind.is_scalar() && !written.trim().starts_with('"') => setting.kind.read(written),
            value => value,
        };
        let value = value.map_err(|cause| Reason::BadSetting { setting: &name, cause })?;
        let text = format!("The host has set {name} to {}", value.to_toml());
        let changed = (value != setting.start).then(|| Override { value, in_file: setting.start.clone() });
        self.tables.settings.put((rules.name.clone(), name), changed);
        self.records[0].institution = rules.name.clone();
        Ok(text)
    }

    fn set_credit(&mut self, people: &[String], amount: i64) -> StepResult<String> {
        if !(0..=limits::NUMBER).contains(&amount) {
            return Err(Reason::CreditOutOfRange.into());
        }
        let people = people.iter().map(|typed| self.person_named(typed)).collect::<StepResult<Vec<String>>>()?;
        for person in &people {
            let gain = amount - self.credit(person);
            let party = Party::Person(person.clone());
            let (from, to) = if gain > 0 { (Party::World, party) } else { (party, Party::World) };
            self.transfer(Transfer { from, to, good: None, amount: gain.abs(), is_fine: false })?;
        }
        self.records[0].addressees.extend(people.clone());
        Ok(format!(
            "The host has set the credit of {} to {amount}",
            if let [one] = &people[..] { one } else { "everybody here" }
        ))
    }

    fn appoint(&mut self, person: &str, typed: &str) -> StepResult<String> {
        let (rules, role) = self.called("staff role", typed, |rules| {
            rules.roles.iter().filter(|it| it.is_staff).map(|it| &it.name).collect()
        })?;
        self.tables.appointments.put((person.into(), rules.name.clone()), Some(role.clone()));
        self.records[0].addressees.push(person.into());
        self.records[0].institution = rules.name.clone();
        let is_at_once = self.change_role(&rules, person, &role);
        let when = if is_at_once { "" } else { ", from when they next come in by the front door" };
        Ok(format!("The host has made {person} {role} of {}{when}", rules.name))
    }

    fn dismiss(&mut self, person: &str) -> StepResult<String> {
        let posts: Vec<_> = self.tables.appointments.keys().filter(|(holder, _)| holder == person).cloned().collect();
        if posts.is_empty() {
            return Err(Reason::NoStaffRole(person).into());
        }
        for post in posts {
            self.tables.appointments.put(post, None);
        }
        self.records[0].addressees.push(person.into());
        if let Some(visit) = self.visit(person) {
            let rules = self.rules(&visit.institution)?.clone();
            if rules.is_staff(&visit.role) && !self.change_role(&rules, person, &rules.newcomer) {
                self.expel(person, "your staff role has ended, and you have no other here")?;
            }
        }
        Ok(format!("The host has taken back the staff roles of {person}"))
    }

    /// Changes a visitor's role where they stand, if that breaks no rule. Returns whether it did.
    fn change_role(&mut self, rules: &Rules, person: &str, role: &str) -> bool {
        let Some(visit) = self.visit(person).filter(|visit| visit.institution == rules.name) else { return false };
        let has_seat = visit.scene().zip(rules.scene(&visit.place)).is_none_or(|(instance, scene)| {
            let others = self.visitors(&instance).filter(|(name, _)| *name != person);
            rules
                .seat(scene, role)
                .is_some_and(|seat| others.filter(|(_, it)| rules.sits_in(scene, &it.role, seat)).count() < seat.max)
        });
        let may = has_seat
            && rules.has_way_out(&Visit { role: role.into(), ..visit.clone() })
            && !visit.played.iter().any(|earlier| rules.are_incompatible(earlier, role));
        if may {
            self.tables.visits.edit(&person.into(), |visit| {
                visit.played.insert(role.into());
                visit.role = role.into();
                visit.group = None;
            });
        }
        may
    }
}
