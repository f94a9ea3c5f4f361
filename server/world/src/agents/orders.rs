//! The queue of orders: giving one, its deadline, and the report with which it ends.

use courtyard_imitation::Graph;
use courtyard_institution::Society;
use courtyard_institution::internal::Cost;
use courtyard_institution::internal::{Goal, Tally};
use courtyard_protocol::limits::ORDERS_PER_PERSON;
use courtyard_protocol::{AgentOrder, Event, Glance, Id, Map, OrderReport, TICKS_PER_SECOND};
use serde::{Deserialize, Serialize};

use super::Agent;
use super::playing::Play;
use crate::World;
use crate::institutions::MS_PER_TICK;
use crate::saved::SavedReport;

/// For an order that is not an errand, from when its turn comes.
const USUAL_TICKS: u64 = 5 * 60 * TICKS_PER_SECOND;
/// A way of more than so many steps is given this much more for each.
const USUAL_STEPS: usize = 10;
const STEP_TICKS: u64 = 30 * TICKS_PER_SECOND;
/// How much longer an errand has, to learn what came of a bid and to pay.
const GRACE_TICKS: u64 = 90 * TICKS_PER_SECOND;
const MOST_REPORTS: usize = 2 * ORDERS_PER_PERSON;

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub number: u32,
    /// For a game, it is the way out to the garden.
    pub goal: Goal,
    pub play: Option<Play>,
    pub expires: Option<u64>,
    /// Whether the institution has accepted the goal.
    pub is_achieved: bool,
    pub tally: Tally,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    pub saved: SavedReport,
    /// It is not told until the audit log is committed up to here.
    pub record: u64,
}

impl Order {
    /// An error holds the order as it may be shown, and the reason. A rule file's own `Play` has what is not a game.
    pub fn read(typed: &str, society: &Society, map: &Map, person: &str) -> Result<Self, (String, String)> {
        let goal = |typed: &str| society.goal(person, typed).map_err(|it| (it.message, it.reason));
        let (goal, play) = match (Play::read(typed, map), goal(typed)) {
            (Some(Ok(play)), _) => (goal("ExitInstitution()")?, Some(play)),
            (Some(Err(reason)), Err((order, _))) => return Err((order, reason)),
            (_, goal) => (goal?, None),
        };
        Ok(Self { number: 0, goal, play, expires: None, is_achieved: false, tally: Tally::default() })
    }

    /// As [`Self::read`] would read it again.
    pub fn text(&self) -> String {
        self.play.map_or_else(|| self.goal.text().into(), Play::text)
    }

    /// Starts its clock, unless that is running. Returns when it expires.
    pub fn begin(&mut self, now: u64) -> u64 {
        // It may come to a game too late in one round, and then plays the next.
        let rounds = self.play.map_or(0, |play| 2 * u64::from(play.game.round_ticks()));
        *self
            .expires
            .get_or_insert(now + self.goal.errand_time().map_or(USUAL_TICKS + rounds, |time| time / MS_PER_TICK))
    }

    /// Once its first plan is known, so that a far room in a large building is not out of reach.
    pub fn allow_for(&mut self, steps: usize) {
        self.expires = self.expires.map(|tick| tick + STEP_TICKS * steps.saturating_sub(USUAL_STEPS) as u64);
    }

    /// Why it must end now, if it must.
    pub fn expiry(&self, now: u64, doing: &str) -> Option<String> {
        let last = self.expires?.saturating_add(if self.tally.is_committed() { GRACE_TICKS } else { 0 });
        (now >= last).then(|| {
            format!(
                "its time ran out {}",
                if doing.is_empty() { "before its turn came".into() } else { format!("while {doing}") }
            )
        })
    }
}

impl SavedReport {
    pub(super) fn shown(&self) -> OrderReport {
        OrderReport { order: self.order.clone(), failure: self.failure.clone(), lines: self.lines.clone() }
    }
}

impl Agent {
    pub(super) fn report(&mut self, saved: SavedReport, record: u64) {
        if self.reports.len() >= MOST_REPORTS {
            self.reports.remove(self.reports.iter().position(|report| report.saved.is_told).unwrap_or(0));
        }
        self.reports.push_back(Report { saved, record });
        self.note_agenda();
    }
}

impl World {
    pub(crate) fn import_graph(&mut self, id: Id, graph: &Graph) {
        let Some(person) = self.people.get_mut(&id) else { return };
        let (added, left_out) = person.agent.graph.merge(graph);
        person.agent.note_graph();
        let full = match (added, left_out) {
            (0, 0) => ". It has none that you do not".into(),
            (_, 0) => String::new(),
            _ => format!(". No room was left for {left_out} more"),
        };
        person.viewer.tell(Event::Notice { text: format!("Recordings imported: {added}{full}") });
    }

    pub(crate) fn instruct_agent(&mut self, id: Id, instruction: AgentOrder) -> Result<(), String> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let agent = &mut person.agent;
        match instruction {
            AgentOrder::Do { goal } => self.give_order(id, &goal),
            AgentOrder::Cancel { number } => {
                let index = agent.orders.iter().position(|order| order.number == number);
                self.end_order(
                    id,
                    index.ok_or(format!("you have no order {number}"))?,
                    Some(OrderReport::CANCELLED.into()),
                );
            }
            AgentOrder::Pause { is_paused } => {
                agent.is_paused = is_paused;
                agent.note_agenda();
                person.begin_leg_anew();
            }
            AgentOrder::Forget { recording } if agent.graph.forget(recording) => agent.note_graph(),
            AgentOrder::Forget { recording } => {
                return Err(format!("there is no recording {recording}; `agent` lists them"));
            }
            AgentOrder::ForgetAll => {
                agent.graph.forget_all();
                agent.note_graph();
                person.begin_leg_anew();
            }
            _ => {}
        }
        Ok(())
    }

    /// The person has taken the avatar back.
    pub(crate) fn end_orders(&mut self, id: Id, reason: &str) {
        while self.people.get(&id).is_some_and(|person| person.agent.is_driving()) {
            self.end_order(id, 0, Some(reason.into()));
        }
    }

    /// Those that are still in the queue. The first sees to its own time.
    pub(super) fn expire_orders(&mut self, id: Id) {
        let expired = |world: &Self| {
            let mut waiting = world.people.get(&id)?.agent.orders.iter().enumerate().skip(1);
            waiting.find_map(|(index, order)| Some((index, order.expiry(world.state.tick, "")?)))
        };
        while let Some((index, reason)) = expired(self) {
            self.end_order(id, index, Some(reason));
        }
    }

    /// One whose goal has been accepted is done, whatever cut short its last steps.
    pub(super) fn end_order(&mut self, id: Id, index: usize, failure: Option<String>) {
        self.show_records_to_agents();
        let Some(person) = self.people.get_mut(&id) else { return };
        let Some(ended) = person.agent.orders.remove(index) else { return };
        let order = ended.text();
        let Order { number, goal, is_achieved, mut tally, .. } = ended;
        let failure = failure.filter(|_| !is_achieved && !tally.is_done(&goal));
        if failure.is_some() && tally.is_committed() {
            tally.note("What it last said still stands: see to any payment yourself".into());
        }
        let lines = tally.notes().map(String::from).collect();
        let record = self.institutions.books().last_record();
        person.agent.report(SavedReport { number, order, failure, lines, is_told: false }, record);
        if index == 0 {
            person.agent.drive = None;
        }
        if !person.agent.is_driving() {
            person.glance = Glance::default();
            person.begin_leg_anew();
        }
    }

    /// Errands hear each record before it is handed to the store, so that a purchase and its tally are committed together.
    pub(crate) fn show_records_to_agents(&mut self) {
        let heard = self.institutions.mark_heard();
        let books = self.institutions.books();
        let records = &books.new_records()[books.new_records().partition_point(|record| record.number <= heard)..];
        if records.is_empty() {
            return;
        }
        let agents = self.people.values().filter(|person| !person.agent.orders.is_empty()).count();
        for person in self.people.values_mut() {
            let Some(Order { goal, tally, .. }) = person.agent.orders.front_mut() else { continue };
            let before = tally.clone();
            Cost::of_one_in(agents, || records.iter().for_each(|it| books.errand_hears(&person.name, goal, tally, it)));
            if *tally != before {
                person.agent.note_agenda();
            }
        }
    }

    /// Tells a person how their orders have ended, as far as that is committed.
    pub(crate) fn tell_reports(&mut self, id: Id) {
        let (Some(person), committed) = (self.people.get_mut(&id), self.institutions.last_committed()) else { return };
        let mut has_told = false;
        for Report { saved, .. } in
            person.agent.reports.iter_mut().filter(|it| !it.saved.is_told && it.record <= committed)
        {
            person.viewer.tell(Event::OrderEnded(saved.shown()));
            saved.is_told = true;
            has_told = true;
        }
        if has_told {
            person.agent.note_agenda();
        }
    }

    fn give_order(&mut self, id: Id, typed: &str) {
        let screened = self.screen(id, typed).map_err(|barred| (barred.message, barred.reason));
        let Some(person) = self.people.get_mut(&id) else { return };
        let order =
            screened.and_then(|()| Order::read(typed, self.institutions.books(), self.garden.map(), &person.name));
        let order = order.and_then(|order| match person.agent.orders.len() < ORDERS_PER_PERSON {
            true => Ok(order),
            false => Err((order.text(), format!("{ORDERS_PER_PERSON} orders are waiting already"))),
        });
        match order {
            Ok(order) => {
                person.stop();
                let agent = &mut person.agent;
                let expires = order.goal.expiry().map(|time| self.state.tick + time / MS_PER_TICK);
                agent.last_number = agent.last_number.wrapping_add(1);
                agent.orders.push_back(Order { number: agent.last_number, expires, ..order });
                agent.note_agenda();
            }
            Err((order, reason)) => {
                person.viewer.tell(Event::OrderEnded(OrderReport { order, failure: Some(reason), lines: Vec::new() }));
            }
        }
    }
}
