//! Each person's agent. It learns from them while they drive their avatar, and drives it when it is given an order.
//!
//! An agent acts as a client does. It reads an [`AgentView`], returns [`Action`]s for the world to carry out with the
//! usual checks, and is told how they turned out. It can change nothing but itself.

mod driving;
mod failure;
pub(crate) mod graph_file;
mod ground;
mod idling;
mod legs;
mod local_avoidance;
mod orders;
mod panel;
mod perception;
mod planning;
mod playing;
mod recording;
mod turn;
mod view;

use std::collections::VecDeque;

use courtyard_arena::Game;
use courtyard_call::Call;
use courtyard_imitation::{Act, Graph, Recorder, Recording};
use courtyard_institution::Society;
use courtyard_institution::internal::Deed;
use courtyard_protocol::{GoalForm, Map, name_key};
use serde::{Deserialize, Serialize};

use crate::ids::PersonId;
use crate::outbox::Outbox;
use crate::refusal::Refusal;
use crate::saved::{Agenda, Changes, SavedAgent, SavedOrder, SavedReport};
use crate::table::Table;
use driving::Drive;
pub(crate) use failure::Failure;
use orders::{Order, Report};
use playing::Play;
pub(crate) use turn::{Action, Outcome, Turn};
pub(crate) use view::AgentView;

/// Everybody's agent.
#[derive(Serialize, Deserialize)]
pub(crate) struct Agents {
    table: Table<PersonId, Agent>,
    /// The forms of the orders that an agent can be given in this world.
    goal_forms: Vec<GoalForm>,
    /// The number of the last audit record that has been shown to the agents' errands, which track their progress from
    /// those records.
    observed: u64,
}

/// One person's agent.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Agent {
    /// The learning graph: the deeds that the agent has seen its person do, and the walks between them.
    graph: Graph,
    /// Records the leg that the person is on. A leg is the walk from one deed to the next.
    recorder: Recorder,
    /// The unfinished recording of the leg that the person was on when they left.
    unfinished_leg: Option<Recording>,
    /// Whether the agent has been told to stop learning from its person.
    is_paused: bool,
    /// The orders that have not ended yet. The first is under way, and the others wait.
    orders: VecDeque<Order>,
    /// The working state of the order under way, such as its plan and its present walk.
    drive: Option<Box<Drive>>,
    /// The reports on orders that have ended, oldest first.
    reports: VecDeque<Report>,
    /// The number that was given to the latest order.
    last_number: u32,
    /// Counts the changes to the graph, so that a client knows when to ask for it again.
    graph_revision: u32,
    /// Counts the changes to anything that the agent's panel shows, so that the panel is sent again only when needed.
    version: u64,
    is_agenda_unsaved: bool,
}

impl Agents {
    pub fn new(society: &Society, map: &Map) -> Self {
        let forms = society.goal_forms().into_iter().map(|form| GoalForm {
            text: form.text,
            about: form.about,
            is_errand: form.is_errand,
            blanks: form.blanks,
        });
        let goal_forms = forms.chain(Play::forms(map)).collect();
        Self { table: Table::default(), goal_forms, observed: society.last_record() }
    }

    pub fn add_person(&mut self, person: PersonId, agent: Agent) {
        self.table.insert(person, agent);
    }

    pub fn remove_person(&mut self, person: PersonId) {
        self.table.remove(person);
    }

    pub fn of(&self, person: PersonId) -> &Agent {
        &self.table[person]
    }

    pub fn of_mut(&mut self, person: PersonId) -> &mut Agent {
        &mut self.table[person]
    }

    pub fn goal_forms(&self) -> &[GoalForm] {
        &self.goal_forms
    }

    /// Whether typed text begins with the name of an errand or with the verb `Play`. Those are orders for an agent, and
    /// not messages that a person can say.
    pub fn is_order(&self, typed: &str) -> bool {
        let typed = name_key(Call::parse(typed).name);
        self.goal_forms.iter().any(|form| {
            let name = Call::parse(&form.text).name;
            (form.is_errand || Play::is_verb(name)) && name_key(name) == typed
        })
    }

    /// Adds the unsaved changes in every agent's orders, reports and learning graph to `changes`.
    pub fn collect_changes(&mut self, changes: &mut Changes) {
        for (person, agent) in self.table.iter_mut() {
            agent.collect_changes(person, changes);
        }
    }
}

impl Agent {
    /// Rebuilds a person's saved agent. Any saved order that the present rules no longer accept is reported as failed.
    /// Returns an error, which says what is wrong, if the learning graph is damaged.
    pub fn restore(saved: SavedAgent, person: &str, society: &Society, map: &Map) -> Result<Self, String> {
        let SavedAgent { graph, agenda } = saved;
        let mut agent = Self {
            graph: Graph::restore(graph).map_err(|error| error.to_string())?,
            unfinished_leg: agenda.leg,
            is_paused: agenda.is_paused,
            reports: agenda.reports.into_iter().map(|saved| Report { saved, record: 0 }).collect(),
            last_number: agenda.last_number,
            ..Self::default()
        };
        for SavedOrder { number, text, expires, is_achieved, tally } in agenda.orders {
            match Order::parse(&text, society, map, person) {
                Ok(order) => agent.orders.push_back(Order { number, expires, is_achieved, tally, ..order }),
                Err(refused) => {
                    let failure = Some(Failure::RulesChanged(refused.reason).to_string());
                    let lines = tally.notes().map(String::from).collect();
                    agent.add_report(SavedReport { number, order: text, failure, lines, is_told: false }, 0);
                }
            }
        }
        Ok(agent)
    }

    /// Whether the agent has an open order, and so controls its person's avatar.
    pub fn is_driving(&self) -> bool {
        !self.orders.is_empty()
    }

    /// Whether the agent is taking the avatar somewhere: it has an order, and is not just waiting in a room on an
    /// errand.
    pub fn is_walking(&self) -> bool {
        self.is_driving() && !self.drive.as_ref().is_some_and(|drive| drive.is_waiting_for_chance)
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Returns the game that the agent's present order tells it to play, if that is an order to play.
    pub fn game(&self) -> Option<Game> {
        Some(self.orders.front()?.play?.game)
    }

    /// Returns a number that rises whenever [`Self::panel`] may have changed.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Stops the agent from learning from its person, or lets it learn again.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        self.mark_agenda_changed();
    }

    pub fn forget_recording(&mut self, recording: u32) -> Result<(), Refusal> {
        if !self.graph.forget(recording) {
            return Err(Refusal::NoSuchRecording(recording));
        }
        self.mark_graph_changed();
        Ok(())
    }

    pub fn forget_all(&mut self) {
        self.graph.forget_all();
        self.mark_graph_changed();
    }

    /// Adds the recordings of an imported graph to the agent's learning graph, and tells its person how many were
    /// added.
    pub fn import_graph(&mut self, person: PersonId, graph: &Graph, outbox: &mut Outbox) {
        let (added, left_out) = self.graph.merge(graph);
        self.mark_graph_changed();
        let remark = match (added, left_out) {
            (0, 0) => ". You have all of them already".into(),
            (_, 0) => String::new(),
            _ => format!(". No room was left for {left_out} more"),
        };
        outbox.notify(person, format!("Recordings imported: {added}{remark}"));
    }

    /// Adds the agent's orders and reports, and its learning graph, to `changes`, as far as they have changed since
    /// they were last saved.
    pub fn collect_changes(&mut self, PersonId(id): PersonId, changes: &mut Changes) {
        if self.is_agenda_unsaved {
            self.is_agenda_unsaved = false;
            changes.agendas.insert(id, self.agenda());
        }
        let revisions = self.graph.take_revisions();
        if !revisions.is_empty() {
            changes.graphs.entry(id).or_default().absorb(revisions);
        }
    }

    fn agenda(&self) -> Agenda {
        let orders = self.orders.iter().map(|order| SavedOrder {
            number: order.number,
            text: order.text(),
            expires: order.expires,
            is_achieved: order.is_achieved,
            tally: order.tally.clone(),
        });
        Agenda {
            is_paused: self.is_paused,
            last_number: self.last_number,
            leg: self.unfinished_leg.clone(),
            orders: orders.collect(),
            reports: self.reports.iter().map(|report| report.saved.clone()).collect(),
        }
    }

    fn mark_agenda_changed(&mut self) {
        self.is_agenda_unsaved = true;
        self.version += 1;
    }

    fn mark_graph_changed(&mut self) {
        self.graph_revision = self.graph_revision.wrapping_add(1);
        self.version += 1;
    }
}

/// Returns a deed's nodes in the learning graph: two for a door, and one for a message.
fn acts(deed: &Deed) -> impl Iterator<Item = Act> {
    let [from, to] = [&deed.from, &deed.to].map(|place| place.as_deref().unwrap_or_default());
    deed.messages.iter().map(move |message| Act::new(message, from, to).within(&deed.institution, &deed.role))
}

/// Returns a deed's first node in the learning graph, at which the recorded walks to that deed end.
fn first_act(deed: &Deed) -> Act {
    acts(deed).next().unwrap_or_default()
}

/// Whether a deed is a message, and not a door.
fn is_spoken(deed: &Deed) -> bool {
    deed.from == deed.to
}

fn place_name(place: &Option<String>) -> &str {
    place.as_deref().unwrap_or("the garden")
}
