//! The queue of an agent's orders: giving one, its deadline, and the report with which it ends.

use courtyard_institution::Society;
use courtyard_institution::internal::{Cost, Goal, Tally};
use courtyard_protocol::limits::ORDERS_PER_PERSON;
use courtyard_protocol::{Event, Map, OrderReport, TICKS_PER_SECOND};
use serde::{Deserialize, Serialize};

use super::playing::Play;
use super::{Agent, AgentView, Agents, Failure};
use crate::context::Context;
use crate::ids::PersonId;
use crate::institutions::MS_PER_TICK;
use crate::outbox::Outbox;
use crate::refusal::{Refusal, Refused};
use crate::saved::SavedReport;

/// The time allowed for an order, counted from when it reaches the front of the queue. An errand sets its own limit
/// instead.
const USUAL_TICKS: u64 = 5 * 60 * TICKS_PER_SECOND;
/// The most steps that a plan can have before its order is allowed extra time.
const USUAL_STEPS: usize = 10;
/// The extra time that an order is allowed for each step of its plan beyond [`USUAL_STEPS`].
const EXTRA_STEP_TICKS: u64 = 30 * TICKS_PER_SECOND;
/// The extra time past its deadline that an errand gets if it has yet to learn the result of a bid, or to pay for what
/// it has won.
const GRACE_TICKS: u64 = 90 * TICKS_PER_SECOND;
const MAX_REPORTS: usize = 2 * ORDERS_PER_PERSON;

/// Something that a person has told their agent to do. An errand is an order that a rule file defines, such as buying
/// within a budget.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub number: u32,
    /// What the order is to achieve in an institution. For an order to play a game, the goal is to leave any building,
    /// since the arenas are in the garden.
    pub goal: Goal,
    pub play: Option<Play>,
    /// The tick at which the order fails. An order that has yet to begin may have none.
    pub expires: Option<u64>,
    /// Whether the agent has done the deed that completes the order. It stays false for an errand or a game, which has
    /// more to do after that deed.
    pub is_achieved: bool,
    /// An errand's progress, and the notes for the report.
    pub tally: Tally,
}

/// A report on an order that has ended.
#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    pub saved: SavedReport,
    /// The number of the audit record that the store must have committed before this report is sent.
    pub record: u64,
}

impl Order {
    /// Parses a typed order. `Play(...)` is an order to play if it names a game, and otherwise may be a rule file's own
    /// message called `Play`.
    pub fn parse(typed: &str, society: &Society, map: &Map, person: &str) -> Result<Self, Refused> {
        let (goal, play) = match (Play::parse(typed, map), society.goal(person, typed)) {
            (Some(Ok(play)), _) => (society.goal(person, "ExitInstitution()")?, Some(play)),
            (Some(Err(reason)), Err(refusal)) => return Err(reason.of(&refusal.message)),
            (_, goal) => (goal?, None),
        };
        Ok(Self { number: 0, goal, play, expires: None, is_achieved: false, tally: Tally::default() })
    }

    /// Returns the order as [`Self::parse`] would read it again.
    pub fn text(&self) -> String {
        self.play.map_or_else(|| self.goal.text().into(), Play::text)
    }

    /// Starts the order's clock, unless it is running. Returns the tick at which the order expires.
    pub fn start_clock(&mut self, now: u64) -> u64 {
        // The agent may come to a game too late in one round, and then plays the next.
        let rounds = self.play.map_or(0, |play| 2 * u64::from(play.game.round_ticks()));
        let allowed = self.goal.errand_time().map_or(USUAL_TICKS + rounds, |time| time / MS_PER_TICK);
        *self.expires.get_or_insert(now + allowed)
    }

    /// Extends the order's deadline if its first plan has many steps, so that a far room in a large building can be
    /// reached in time.
    pub fn allow_for(&mut self, steps: usize) {
        if let Some(expires) = &mut self.expires {
            *expires += EXTRA_STEP_TICKS * steps.saturating_sub(USUAL_STEPS) as u64;
        }
    }

    /// Fails if the order's time has run out. `doing` describes what the agent is doing for it, if anything yet.
    pub fn check_time(&self, now: u64, doing: &str) -> Result<(), Failure> {
        let grace = if self.tally.is_committed() { GRACE_TICKS } else { 0 };
        if self.expires.is_none_or(|expires| now < expires.saturating_add(grace)) {
            Ok(())
        } else if doing.is_empty() {
            Err(Failure::ExpiredInQueue)
        } else {
            Err(Failure::Expired { doing: doing.into() })
        }
    }
}

impl Report {
    pub fn shown(&self) -> OrderReport {
        let SavedReport { order, failure, lines, .. } = self.saved.clone();
        OrderReport { order, failure, lines }
    }
}

impl Agent {
    /// Sends the person each unsent report on an order, if the audit records that it rests on are saved. `committed` is
    /// the number of the last saved record.
    pub fn send_reports(&mut self, person: PersonId, committed: u64, outbox: &mut Outbox) {
        let mut has_sent = false;
        for report in self.reports.iter_mut().filter(|report| !report.saved.is_told && report.record <= committed) {
            outbox.tell(person, Event::OrderEnded(report.shown()));
            report.saved.is_told = true;
            has_sent = true;
        }
        if has_sent {
            self.mark_agenda_changed();
        }
    }

    /// Keeps a report. To make room, it drops the oldest that has been sent, or else the oldest of all.
    pub(super) fn add_report(&mut self, saved: SavedReport, record: u64) {
        if self.reports.len() >= MAX_REPORTS {
            self.reports.remove(self.reports.iter().position(|report| report.saved.is_told).unwrap_or(0));
        }
        self.reports.push_back(Report { saved, record });
        self.mark_agenda_changed();
    }
}

impl Agents {
    /// Adds a typed order to the end of a person's queue.
    pub fn give_order(
        &mut self,
        person: PersonId,
        typed: &str,
        society: &Society,
        context: &Context,
    ) -> Result<(), Refused> {
        let agent = &mut self.table[person];
        let order = Order::parse(typed, society, context.map(), context.people.name(person))?;
        if agent.orders.len() >= ORDERS_PER_PERSON {
            return Err(Refusal::TooManyAgentOrders.of(&order.text()));
        }
        let expires = order.goal.expiry().map(|time| context.now + time / MS_PER_TICK);
        agent.last_number = agent.last_number.wrapping_add(1);
        agent.orders.push_back(Order { number: agent.last_number, expires, ..order });
        agent.mark_agenda_changed();
        Ok(())
    }

    pub fn cancel_order(
        &mut self,
        person: PersonId,
        number: u32,
        society: &Society,
        context: &Context,
    ) -> Result<(), Refusal> {
        let index = self.table[person].orders.iter().position(|order| order.number == number);
        self.end_order(person, index.ok_or(Refusal::NoSuchOrder(number))?, Err(Failure::Cancelled), society, context);
        Ok(())
    }

    /// Ends all of a person's orders, for one reason.
    pub fn end_orders(&mut self, person: PersonId, failure: &Failure, society: &Society, context: &Context) {
        while self.table[person].is_driving() {
            self.end_order(person, 0, Err(failure.clone()), society, context);
        }
    }

    /// Ends the order to play, after the agent has played a round with this result.
    pub fn finish_playing(&mut self, person: PersonId, result: String, society: &Society, context: &Context) {
        if let Some(order) = self.table[person].orders.front_mut().filter(|order| order.play.is_some()) {
            order.tally.note(result);
            self.end_order(person, 0, Ok(()), society, context);
        }
    }

    /// Shows each errand the audit records that it has not seen. This comes before the records are handed to the store,
    /// so that a purchase and the errand's count of it are committed together.
    pub fn observe(&mut self, society: &Society, context: &Context) {
        let records = society.new_records();
        let records = &records[records.partition_point(|record| record.number <= self.observed)..];
        self.observed = society.last_record();
        if records.is_empty() {
            return;
        }
        let driving = self.table.values().filter(|agent| agent.is_driving()).count();
        for (person, agent) in self.table.iter_mut() {
            let Some(Order { goal, tally, .. }) = agent.orders.front_mut() else { continue };
            let before = tally.clone();
            Cost::of_one_in(driving, || {
                for record in records {
                    society.errand_hears(context.people.name(person), goal, tally, record);
                }
            });
            if *tally != before {
                agent.mark_agenda_changed();
            }
        }
    }

    /// Ends the orders whose time has run out while they waited in the queue.
    pub(super) fn expire_waiting_orders(&mut self, view: &AgentView) {
        let mut index = 1;
        while let Some(order) = self.table[view.person].orders.get(index) {
            match order.check_time(view.now(), "") {
                Ok(()) => index += 1,
                expired => self.end_order(view.person, index, expired, view.society(), view.context),
            }
        }
    }

    /// Takes an order out of the queue, and makes its report. An order whose goal has been met is reported as done,
    /// even if `result` is a failure.
    pub(super) fn end_order(
        &mut self,
        person: PersonId,
        index: usize,
        result: Result<(), Failure>,
        society: &Society,
        context: &Context,
    ) {
        self.observe(society, context);
        let agent = &mut self.table[person];
        let Some(mut order) = agent.orders.remove(index) else { return };
        let is_met = order.is_achieved || order.tally.is_done(&order.goal);
        let failure = if is_met { None } else { result.err() };
        if failure.is_some() && order.tally.is_committed() {
            order.tally.note("What it last said still stands: see to any payment yourself".into());
        }
        let report = SavedReport {
            number: order.number,
            order: order.text(),
            failure: failure.map(|failure| failure.to_string()),
            lines: order.tally.notes().map(String::from).collect(),
            is_told: false,
        };
        agent.add_report(report, society.last_record());
        if index == 0 {
            agent.drive = None;
        }
    }
}
