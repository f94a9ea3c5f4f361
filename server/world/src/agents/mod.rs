//! Each person's agent. It watches them drive, and drives for them when it is given an order.

mod driving;
mod eyes;
pub(crate) mod graph_file;
mod ground;
mod idling;
mod legs;
mod local_avoidance;
mod orders;
mod planning;
mod playing;
mod showing;
mod watching;

use std::collections::VecDeque;

use courtyard_arena::Game;
use courtyard_imitation::{Act, Graph, Recorder, Recording};
use courtyard_institution::Society;
use courtyard_institution::internal::Deed;
use courtyard_protocol::{GoalForm, Map};
use serde::{Deserialize, Serialize};

use crate::saved::{Agenda, SavedAgent, SavedOrder, SavedReport};
use driving::Drive;
use orders::{Order, Report};
use playing::Play;
pub(crate) use watching::Done;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Agent {
    pub graph: Graph,
    recorder: Recorder,
    /// The leg that the person was on when they left.
    broken_off: Option<Recording>,
    is_paused: bool,
    /// The first is under way.
    orders: VecDeque<Order>,
    drive: Option<Box<Drive>>,
    reports: VecDeque<Report>,
    last_number: u32,
    /// Count the changes to the graph, and to all that its person is shown.
    revision: u32,
    pub version: u64,
    is_unsaved: bool,
}

impl Agent {
    /// An order that the rules no longer have fails. An error says what is wrong with the graph.
    pub fn restore(
        SavedAgent { graph, agenda }: SavedAgent,
        society: &Society,
        map: &Map,
        person: &str,
    ) -> Result<Self, String> {
        let reports = agenda.reports.into_iter().map(|saved| Report { saved, record: 0 }).collect();
        let is_paused = agenda.is_paused;
        let last_number = agenda.last_number;
        let graph = Graph::restore(graph).map_err(|error| error.to_string())?;
        let mut agent = Self { graph, is_paused, last_number, reports, ..Self::default() };
        agent.broken_off = agenda.leg;
        for SavedOrder { number, text, expires, is_achieved, tally } in agenda.orders {
            match Order::read(&text, society, map, person) {
                Ok(order) => agent.orders.push_back(Order { number, expires, is_achieved, tally, ..order }),
                Err((_, reason)) => {
                    let failure = Some(format!("the rules have changed: {reason}"));
                    let lines = tally.notes().map(String::from).collect();
                    agent.report(SavedReport { number, order: text, failure, lines, is_told: false }, 0);
                }
            }
        }
        Ok(agent)
    }

    pub fn prefetch(&self) {
        self.recorder.latest().into_iter().for_each(courtyard_brain::internal::prefetch);
    }

    pub fn is_driving(&self) -> bool {
        !self.orders.is_empty()
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// The one that the order under way is to play.
    pub fn game(&self) -> Option<Game> {
        Some(self.orders.front()?.play?.game)
    }

    /// Whether it is on its way somewhere, as opposed to waiting in a room for an errand's chance.
    pub fn is_under_way(&self) -> bool {
        self.is_driving() && !self.drive.as_ref().is_some_and(|drive| drive.is_at_post())
    }

    /// All of it, if any has changed since the last call.
    pub fn take_agenda(&mut self) -> Option<Agenda> {
        let orders = self.orders.iter().map(|order| SavedOrder {
            number: order.number,
            text: order.text(),
            expires: order.expires,
            is_achieved: order.is_achieved,
            tally: order.tally.clone(),
        });
        std::mem::take(&mut self.is_unsaved).then(|| Agenda {
            is_paused: self.is_paused,
            last_number: self.last_number,
            leg: self.broken_off.clone(),
            orders: orders.collect(),
            reports: self.reports.iter().map(|report| report.saved.clone()).collect(),
        })
    }

    /// Sets aside the leg under way while the person is gone.
    pub fn break_off(&mut self) {
        if let Some(leg) = self.recorder.finish(None) {
            self.broken_off = Some(leg);
            self.note_agenda();
        }
    }

    pub fn take_up(&mut self) {
        if let Some(leg) = self.broken_off.take() {
            self.recorder = Recorder::resuming(leg);
            self.note_agenda();
        }
    }

    fn note_agenda(&mut self) {
        self.is_unsaved = true;
        self.version += 1;
    }

    fn note_graph(&mut self) {
        self.revision = self.revision.wrapping_add(1);
        self.version += 1;
    }
}

/// The orders that can be given in a world.
pub(crate) fn goal_forms(society: &Society, map: &Map) -> Vec<GoalForm> {
    let forms = society.goal_forms().into_iter();
    let forms = forms.map(|it| GoalForm { text: it.text, about: it.about, is_errand: it.is_errand, blanks: it.blanks });
    forms.chain(Play::forms(map)).collect()
}

/// A deed's nodes: two for a door, and one for a message that is said.
fn acts(deed: &Deed) -> impl Iterator<Item = Act> {
    let [from, to] = [&deed.from, &deed.to].map(|place| place.as_deref().unwrap_or_default());
    deed.messages.iter().map(move |message| Act::new(message, from, to).within(&deed.institution, &deed.role))
}

/// The node that a deed's recordings lead to.
fn first_act(deed: &Deed) -> Act {
    acts(deed).next().unwrap_or_default()
}

fn is_spoken(deed: &Deed) -> bool {
    deed.from == deed.to
}

fn place_name(place: &Option<String>) -> &str {
    place.as_deref().unwrap_or("the garden")
}
