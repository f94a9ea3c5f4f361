//! A host's orders, and the desk that shows what can be ordered.

use courtyard_institution::{Instance, Order, Plan};
use courtyard_protocol::{Desk, HostOrder, Id, InstitutionDesk, SceneDesk, Setting};

use super::doors::index_of;
use super::panel::field;
use crate::World;

const NOT_HOST: &str = "only a host may do that; a server names its hosts with --host NAME";
/// The most people on a desk. Those who are here come first.
const MOST_PEOPLE: usize = 2000;

impl World {
    pub(crate) fn obey_host(&mut self, id: Id, order: HostOrder) -> Result<(), String> {
        let host = self.people.get_mut(&id).filter(|person| person.membership.is_host).ok_or(NOT_HOST)?;
        if !host.membership.messages.spend(self.state.tick) {
            return Err("too many orders at once; slow down".into());
        }
        let host = host.name.clone();
        let order = match order {
            HostOrder::Open { scene } => Order::Open { scene },
            HostOrder::Pause { scene } => Order::Pause { scene },
            HostOrder::Reset { scene } => Order::Reset { scene },
            HostOrder::Set { setting, value } => Order::Set { setting, value },
            HostOrder::Credit { person, amount } => {
                let mut everybody: Vec<String> = self.people.values().map(|person| person.name.clone()).collect();
                everybody.sort();
                Order::Credit { people: person.map_or(everybody, |person| vec![person]), amount }
            }
            HostOrder::Appoint { person, role } => Order::Appoint { person, role },
            HostOrder::Dismiss { person } => Order::Dismiss { person },
            HostOrder::Watch { scene } => {
                let room = scene.map(|scene| self.room_called(&scene)).transpose()?;
                self.people.edit(id, |host| host.membership.watching = room);
                return Ok(());
            }
            _ => return Err("this server does not know that order".into()),
        };
        self.institutions.acting()?.order(&host, order).map_err(|refusal| refusal.reason)
    }

    /// A scene's name may be followed by the number of an instance.
    fn room_called(&self, typed: &str) -> Result<(u32, u32), String> {
        let society = &self.institutions.shown;
        let numbered = || {
            let (scene, number) = typed.trim().rsplit_once(' ')?;
            Some(Instance { number: number.parse().ok()?, ..society.find_scene(scene).ok()? })
        };
        let instance = society.find_scene(typed).or_else(|refusal| numbered().ok_or(refusal.reason))?;
        let place =
            society.board(&instance, None).and(index_of(self.garden.map(), &instance.institution, &instance.scene));
        Ok((place.ok_or(format!("{} has no instance {}", instance.scene, instance.number))?, instance.number))
    }

    pub(crate) fn desk(&self, id: Id) -> Result<Desk, String> {
        self.people.get(&id).filter(|person| person.membership.is_host).ok_or(NOT_HOST)?;
        let society = &self.institutions.shown;
        let here: std::collections::BTreeSet<&str> = self.people.values().map(|person| person.name.as_str()).collect();
        let people = here.iter().copied().chain(society.people().filter(|name| !here.contains(name))).take(MOST_PEOPLE);
        Ok(Desk {
            institutions: self.institutions.plans.iter().map(|plan| self.desk_of(plan)).collect(),
            people: people
                .map(|it| (it.into(), society.credit(it), society.appointments(it).map(String::from).collect()))
                .collect(),
            faults: self.institutions.live.faults().map(String::from).collect(),
        })
    }

    fn desk_of(&self, plan: &Plan) -> InstitutionDesk {
        let society = &self.institutions.shown;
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
        let settings = society.settings(&plan.name).into_iter().map(|it| Setting {
            name: in_full(&it.name),
            about: it.about,
            value: it.value,
            choices: it.choices,
            columns: it.columns.into_iter().map(|column| field(column, &[])).collect(),
            rows: it.rows,
        });
        InstitutionDesk {
            name: plan.name.clone(),
            scenes: scenes.collect(),
            settings: settings.collect(),
            staff_roles: plan.staff_roles.iter().map(|role| in_full(role)).collect(),
        }
    }
}
