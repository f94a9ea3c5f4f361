//! A host's orders, and the desk that shows what can be ordered.

use std::collections::BTreeSet;

use courtyard_institution::{Instance, Order, Plan};
use courtyard_protocol::{Desk, HostOrder, InstitutionDesk, Map, SceneDesk, Setting};

use super::Institutions;
use super::panel::field;
use crate::context::Context;
use crate::ids::{Location, PersonId};
use crate::people::People;
use crate::refusal::Refusal;
use crate::space::place_named;

/// The most people that the host's control panel lists. Those who are in the world come first.
const MAX_PEOPLE_ON_DESK: usize = 2000;

impl Institutions {
    /// Carries out an order, if the person is a host.
    pub fn obey_host(&mut self, host: PersonId, order: HostOrder, context: &Context) -> Result<(), Refusal> {
        self.require_host(host)?;
        if !self.members[host].message_limit.spend(context.now) {
            return Err(Refusal::TooManyHostOrders);
        }
        let people = &context.people;
        let order = match order {
            HostOrder::Open { scene } => Order::Open { scene },
            HostOrder::Pause { scene } => Order::Pause { scene },
            HostOrder::Reset { scene } => Order::Reset { scene },
            HostOrder::Set { setting, value } => Order::Set { setting, value },
            HostOrder::Credit { person: Some(person), amount } => Order::Credit { people: vec![person], amount },
            HostOrder::Credit { person: None, amount } => {
                let everybody = people.turn_order().iter().map(|person| people.name(*person).into());
                Order::Credit { people: everybody.collect(), amount }
            }
            HostOrder::Appoint { person, role } => Order::Appoint { person, role },
            HostOrder::Dismiss { person } => Order::Dismiss { person },
            HostOrder::Watch { scene } => {
                self.members[host].watching = scene.map(|scene| self.find_room(context.map(), &scene)).transpose()?;
                return Ok(());
            }
        };
        Ok(self.society_mut()?.order(people.name(host), order)?)
    }

    /// Returns the host's desk, which lists the scenes, settings and people that a host can change. Fails unless the
    /// person is a host.
    pub fn desk(&self, host: PersonId, people: &People) -> Result<Desk, Refusal> {
        self.require_host(host)?;
        let society = &self.committed;
        let here = BTreeSet::from_iter(people.names().map(|(_, name)| name));
        let absent = society.people().filter(|name| !here.contains(name));
        let names = here.iter().copied().chain(absent).take(MAX_PEOPLE_ON_DESK);
        let line =
            |name: &str| (name.into(), society.credit(name), society.appointments(name).map(String::from).collect());
        Ok(Desk {
            institutions: self.plans.iter().map(|plan| self.institution_desk(plan)).collect(),
            people: names.map(line).collect(),
            faults: self.live.faults().map(String::from).collect(),
        })
    }

    fn require_host(&self, person: PersonId) -> Result<(), Refusal> {
        if self.members[person].is_host { Ok(()) } else { Err(Refusal::NotAHost) }
    }

    /// Finds the room that a host has typed: a scene's name, which the number of an instance may follow.
    fn find_room(&self, map: &Map, typed: &str) -> Result<Location, Refusal> {
        let society = &self.committed;
        let numbered = || {
            let (scene, number) = typed.trim().rsplit_once(' ')?;
            Some(Instance { number: number.parse().ok()?, ..society.find_scene(scene).ok()? })
        };
        let instance = society.find_scene(typed).or_else(|refusal| numbered().ok_or(refusal))?;
        match place_named(map, &instance.institution, &instance.scene) {
            Some(place) if society.board(&instance, None).is_some() => {
                Ok(Location { place, instance: instance.number })
            }
            _ => Err(Refusal::NoSuchInstance { scene: instance.scene, number: instance.number }),
        }
    }

    fn institution_desk(&self, plan: &Plan) -> InstitutionDesk {
        let society = &self.committed;
        let in_full = |name: &str| format!("{}.{name}", plan.name);
        let scenes = plan.scenes.iter().map(|scene| {
            let mut desk = SceneDesk { name: in_full(&scene.name), ..SceneDesk::default() };
            for number in 1..=scene.instances {
                let instance = Instance { institution: plan.name.clone(), scene: scene.name.clone(), number };
                let people = society.members(&instance).iter().filter(|member| member.script.is_none()).count();
                let Some(board) = society.board(&instance, None) else { continue };
                desk.is_paused = board.is_paused;
                desk.instances.push((board.state, people as u32));
            }
            desk
        });
        let settings = society.settings(&plan.name).into_iter().map(|setting| Setting {
            name: in_full(&setting.name),
            about: setting.about,
            value: setting.value,
            choices: setting.choices,
            columns: setting.columns.into_iter().map(|column| field(column, &[])).collect(),
            rows: setting.rows,
        });
        InstitutionDesk {
            name: plan.name.clone(),
            scenes: scenes.collect(),
            settings: settings.collect(),
            staff_roles: plan.staff_roles.iter().map(|role| in_full(role)).collect(),
        }
    }
}
