//! The institutions in the world: their doors, their talk, and what people are shown of them.
//!
//! There are two copies of the books. People act on the live one. They are shown the other, which
//! follows it as the store commits, so that nothing is announced that a crash could take back.

mod budgets;
mod doors;
mod hosting;
mod missed;
mod panel;
mod senses;
mod talk;

use std::collections::{BTreeMap, VecDeque};

use courtyard_institution::internal::Rest;
use courtyard_institution::{Books, Changes, Conflicts, Plan, Record, RecordKind, Rules, Society};
use courtyard_protocol::{Event, Id, Map, TICKS_PER_SECOND};
use serde::{Deserialize, Serialize};

use crate::agents::Done;
use crate::clients::rate_limit::TokenBucket;
use crate::{Garden, SavedWorld, World};
pub(crate) use doors::{index_of, names_of};
use missed::Missed;
pub(crate) use panel::Panel;
pub use senses::senses;
pub(crate) use talk::Authority;
pub use talk::PasswordCheck;

pub(crate) const MS_PER_TICK: u64 = 1000 / TICKS_PER_SECOND;
/// Records that may wait for the store. With more, the institutions stand still.
const MOST_UNSAVED: u64 = 20_000;
const STALLED: &str = "the server cannot save just now, so its institutions are standing still";

pub(crate) struct Institutions {
    live: Society,
    shown: Society,
    /// In the order of the map's buildings.
    plans: Vec<Plan>,
    /// The garden's, and then each building's.
    budgets: Vec<budgets::Budgets>,
    /// What has been handed to the store, and is not yet known to be safe.
    unsaved: VecDeque<Changes>,
    /// The scripted staff who are in each instance of each room.
    staff: BTreeMap<(u32, u32), Vec<panel::Post>>,
    checks: Vec<PasswordCheck>,
    last_ticket: u64,
    pub missed: Missed,
    faults: Vec<String>,
    /// The last record after which bodies were put where the books have them.
    placed: u64,
    /// The last record that errands have heard.
    heard: u64,
    /// By name: what people have done that their agents have yet to see.
    done: BTreeMap<String, Vec<Done>>,
}

/// A person's part in the institutions, for as long as they are here.
#[derive(Serialize, Deserialize)]
pub(crate) struct Membership {
    is_host: bool,
    has_password: bool,
    /// They are shown nothing until this record is committed.
    enrolled: u64,
    /// The room and the instance that a host is watching.
    pub watching: Option<(u32, u32)>,
    #[serde(skip)]
    pub panel: Panel,
    #[serde(skip)]
    freshness: panel::Freshness,
    /// Their shares of the budgets, for what they do and for their panel.
    #[serde(skip)]
    rest: Rest,
    #[serde(skip)]
    panel_rest: Rest,
    /// A message whose password is being checked, and its ticket.
    #[serde(skip)]
    awaited: Option<(u64, courtyard_institution::Draft)>,
    messages: TokenBucket,
    chat: TokenBucket,
    guesses: TokenBucket,
}

impl Default for Membership {
    fn default() -> Self {
        Self {
            is_host: false,
            has_password: true,
            enrolled: 0,
            watching: None,
            panel: Panel::default(),
            freshness: panel::Freshness::default(),
            rest: Rest::default(),
            panel_rest: Rest::default(),
            awaited: None,
            messages: TokenBucket::new(10.0, 40.0),
            chat: TokenBucket::new(1.0, 8.0),
            guesses: TokenBucket::new(0.5, 5.0),
        }
    }
}

impl Institutions {
    pub fn open(garden: &Garden, world: SavedWorld, books: Books) -> Result<Self, Conflicts> {
        let live = Society::open(garden.institutions().to_vec(), books, world.seed, world.tick * MS_PER_TICK)?;
        Ok(Self::of(garden, live))
    }

    pub fn of(garden: &Garden, live: Society) -> Self {
        let plans = garden.institutions().iter().map(Rules::plan).collect();
        let mut opened = Self {
            heard: live.last_record(),
            done: BTreeMap::new(),
            shown: live.clone(),
            live,
            plans,
            budgets: vec![Default::default(); 1 + garden.map().buildings.len()],
            unsaved: Default::default(),
            staff: Default::default(),
            checks: Default::default(),
            faults: Default::default(),
            missed: Default::default(),
            last_ticket: 0,
            placed: 0,
        };
        opened.post_staff(garden.map());
        opened
    }

    pub fn drop_out(&mut self, person: &str) {
        self.live.drop_out(person);
        self.done.remove(person);
    }

    pub fn take_changes(&mut self) -> Changes {
        let changes = self.live.take_changes();
        self.unsaved.extend((!changes.is_empty()).then(|| changes.clone()));
        changes
    }

    pub fn role_of(&self, person: &str) -> Option<&str> {
        self.shown.visit(person).map(|visit| visit.role.as_str())
    }

    /// As they stand, which may be ahead of what is committed.
    pub fn books(&self) -> &Society {
        &self.live
    }

    pub fn last_committed(&self) -> u64 {
        self.shown.last_record()
    }

    /// Of the institution that a place is in.
    pub fn plan_at(&self, map: &Map, place: u32) -> Option<&Plan> {
        self.plans.get(map.places.get(place as usize)?.building? as usize)
    }

    pub fn take_done(&mut self, person: &str) -> Vec<Done> {
        self.done.remove(person).unwrap_or_default()
    }

    /// Returns the last record that had been heard before.
    pub fn mark_heard(&mut self) -> u64 {
        std::mem::replace(&mut self.heard, self.live.last_record())
    }

    /// The books to act on, unless too much of them is unsaved.
    fn acting(&mut self) -> Result<&mut Society, String> {
        if self.is_stalled() { Err(STALLED.into()) } else { Ok(&mut self.live) }
    }

    pub fn is_stalled(&self) -> bool {
        self.live.last_record() - self.shown.last_record() > MOST_UNSAVED
    }
}

impl World {
    /// Says that the store holds the audit log up to this record, so that people may be shown it.
    pub fn committed(&mut self, record: u64) {
        let is_safe = |changes: &mut Changes| changes.records.last().is_none_or(|last| last.number <= record);
        let mut is_news = false;
        while let Some(changes) = self.institutions.unsaved.pop_front_if(is_safe) {
            self.institutions.shown.follow(&changes);
            for record in &changes.records {
                self.deliver(record);
            }
            self.note_concerned(&changes);
            is_news = true;
        }
        if is_news {
            self.institutions.post_staff(self.garden.map());
            self.snapshot.expire();
        }
    }

    /// Gives a world that has just started the notices that [`crate::Changes::missed`] had stored.
    pub fn restore_missed(&mut self, notices: BTreeMap<String, Vec<String>>) {
        self.institutions.missed = Missed::restore(notices);
    }

    /// Whether a person's own arrival is committed. Until then their frames would show no credit.
    pub fn is_ready_for(&self, person: Id) -> bool {
        self.people.get(&person).is_none_or(|it| it.membership.enrolled <= self.institutions.shown.last_record())
    }

    /// Rules that have failed to run since the last call, for the log. Hosts who are here have been told.
    pub fn take_faults(&mut self) -> Vec<String> {
        std::mem::take(&mut self.institutions.faults)
    }

    pub(crate) fn enrol(&mut self, id: Id, is_host: bool, has_password: bool) {
        let Some(person) = self.people.get_mut(&id) else { return };
        self.institutions.live.join(&person.name, self.garden.credit);
        person.membership = Membership {
            is_host,
            has_password,
            enrolled: self.institutions.live.last_record(),
            ..Membership::default()
        };
        self.institutions.place(self.garden.map(), person);
        let missed = (!person.is_away).then(|| self.institutions.missed.take(&person.name));
        missed.into_iter().flatten().for_each(|text| person.viewer.tell(Event::Notice { text }));
        for fault in self.institutions.live.faults().filter(|_| is_host) {
            person.viewer.tell(fault_notice(fault));
        }
    }

    pub(crate) fn tick_institutions(&mut self) {
        self.institutions.tick_budgets();
        if !self.institutions.is_stalled() {
            self.report_dogs();
            self.institutions.live.advance(self.state.tick * MS_PER_TICK);
        }
        self.settle_institutions();
    }

    /// Puts bodies where the books have them, and reports faults.
    pub(crate) fn settle_institutions(&mut self) {
        let last = self.institutions.live.last_record();
        if std::mem::replace(&mut self.institutions.placed, last) != last {
            for person in self.people.values_mut() {
                self.institutions.place(self.garden.map(), person);
            }
            self.snapshot.expire();
        }
        let faults = self.institutions.live.take_faults();
        for host in self.people.values_mut().filter(|person| person.membership.is_host && !faults.is_empty()) {
            for fault in &faults {
                host.viewer.tell(fault_notice(fault));
            }
        }
        if !faults.is_empty() {
            self.institutions.faults = faults;
        }
    }

    /// A host who is watching a scene hears what is said to all in it.
    fn deliver(&mut self, record: &Record) {
        let is_public = record.receiver == "all";
        if record.addressees.is_empty() && !is_public {
            return;
        }
        let event = match record.kind {
            RecordKind::Move | RecordKind::Message => {
                Event::Accepted { by: record.by.clone(), message: record.message.clone(), text: record.text.clone() }
            }
            _ => Event::Notice { text: record.text.clone() },
        };
        let is_personal = matches!(record.kind, RecordKind::Sanction | RecordKind::Expulsion | RecordKind::Notice);
        if is_personal && self.people.values().all(|person| person.name != record.by || person.is_away) {
            self.institutions.missed.add(&record.by, &record.text);
        }
        let room = doors::index_of(self.garden.map(), &record.institution, &record.place).zip(record.instance);
        let mut addressees = Vec::from_iter(&record.addressees);
        addressees.sort_unstable();
        for person in self.people.values_mut() {
            let is_on_show = is_public && room.is_some() && person.membership.watching == room;
            let is_addressed = addressees.binary_search(&&person.name).is_ok();
            if is_addressed && !is_on_show && person.membership.watching.is_some() && record.kind == RecordKind::Message
            {
                let Record { by, message, text, .. } = record.clone();
                person.viewer.tell(Event::Confided { by, message, text });
            } else if is_addressed || is_on_show {
                person.viewer.tell(event.clone());
            }
        }
    }
}

fn fault_notice(fault: &str) -> Event {
    Event::Notice { text: format!("A rule failed: {fault}") }
}
