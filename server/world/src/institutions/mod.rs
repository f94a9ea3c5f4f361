//! The institutions in the world: their doors, their messages, their hosts, and what people are shown of them.
//!
//! There are two copies of the books. People act on the *live* copy. They are shown the *committed* copy, which
//! follows the live one as the store commits, so that nothing is announced that a crash could take back.

mod budgets;
mod chat;
mod commits;
mod doors;
mod hosting;
mod messages;
mod missed;
mod observing;
mod panel;
mod staff;

use std::collections::{BTreeMap, VecDeque};

use courtyard_institution::internal::{Budget, Deed, Rest};
use courtyard_institution::{Books, Changes, Conflicts, Draft, Plan, Rules, Society};
use courtyard_protocol::{Map, TICKS_PER_SECOND};
use serde::{Deserialize, Serialize};

use crate::avatars::{Avatar, Avatars};
use crate::context::Context;
use crate::creatures::Dogs;
use crate::ids::{Location, PersonId, PlaceId};
use crate::outbox::Outbox;
use crate::rate_limit::TokenBucket;
use crate::refusal::Refusal;
use crate::saved::{SavedPerson, SavedWorld};
use crate::space::building_of;
use crate::space::garden::Garden;
use crate::table::Table;
pub(crate) use budgets::budget_index;
pub(crate) use messages::Authority;
pub use messages::PasswordCheck;
use missed::MissedNotices;

pub(crate) const MS_PER_TICK: u64 = 1000 / TICKS_PER_SECOND;
/// The most audit records that may wait for the store to commit them. With more, the institutions stop their clocks and
/// refuse every action.
const MAX_UNCOMMITTED: u64 = 20_000;

/// All the institutions of one world, and each person's part in them.
pub(crate) struct Institutions {
    live: Society,
    committed: Society,
    members: Members,
    /// Each institution's outline of scenes, corridors and roles, in the order of the map's buildings.
    plans: Vec<Plan>,
    /// The limits on the time that rules may spend on people's and agents' actions: the garden's and each building's,
    /// indexed by [`budget_index`].
    budgets: Vec<Budget>,
    /// The changes that have been handed to the store, and are not yet known to be safe.
    uncommitted: VecDeque<Changes>,
    /// The scripted staff in each instance of each room.
    staff: BTreeMap<Location, Vec<staff::Post>>,
    /// The passwords from messages that the server has yet to collect and check.
    password_checks: Vec<PasswordCheck>,
    /// The ticket number that was given to the latest password check.
    last_ticket: u64,
    missed: MissedNotices,
    /// The latest failures of rules, for the server's log.
    faults: Vec<String>,
    /// The number of the last audit record at the time when avatars were last moved to the rooms that the books give
    /// for them.
    placed_after: u64,
}

/// Each person's state in the institutions. It is the part of [`Institutions`] that a shutdown checkpoint holds.
pub(crate) type Members = Table<PersonId, Member>;

/// One person's part in the institutions, for as long as their avatar is in the world.
#[derive(Serialize, Deserialize)]
pub(crate) struct Member {
    is_host: bool,
    has_password: bool,
    is_muted: bool,
    /// The number of the audit record of the person's arrival. They are shown nothing until the store has committed it.
    joined_at: u64,
    /// The room that a host is watching.
    watching: Option<Location>,
    /// The person's accepted deeds that their agent has yet to see.
    #[serde(skip)]
    deeds: Vec<AcceptedDeed>,
    /// How far the person has overdrawn their share of the budget for running rules. Their actions wait until that is
    /// made up.
    #[serde(skip)]
    rest: Rest,
    /// The ticket of a password that is being checked, and the message that waits for the answer.
    #[serde(skip)]
    awaited: Option<(u64, Draft)>,
    message_limit: TokenBucket,
    chat_limit: TokenBucket,
    password_limit: TokenBucket,
}

/// A deed that an institution has accepted: a door passed or a message said. An agent learns from these.
pub(crate) struct AcceptedDeed {
    pub deed: Deed,
    /// All the deeds that were possible just before.
    pub possible: Vec<Deed>,
    /// If the deed is a message, its text as the audit log shows it. It is empty for a door.
    pub written: String,
}

impl Institutions {
    /// Opens the garden's institutions on their saved books.
    pub fn open(garden: &Garden, world: SavedWorld, books: Books) -> Result<Self, Conflicts> {
        let live = Society::open(garden.institutions().to_vec(), books, world.seed, world.tick * MS_PER_TICK)?;
        Ok(Self::new(garden, live, Members::default()))
    }

    /// Builds the institutions from a society whose books the store has wholly committed.
    pub fn new(garden: &Garden, live: Society, members: Members) -> Self {
        let mut institutions = Self {
            committed: live.clone(),
            live,
            members,
            plans: garden.institutions().iter().map(Rules::plan).collect(),
            budgets: vec![Budget::default(); 1 + garden.map().buildings.len()],
            uncommitted: VecDeque::new(),
            staff: BTreeMap::new(),
            password_checks: Vec::new(),
            last_ticket: 0,
            missed: MissedNotices::default(),
            faults: Vec::new(),
            placed_after: 0,
        };
        institutions.post_staff(garden.map());
        institutions
    }

    /// Returns the live society, whose books may be ahead of what is committed.
    pub fn society(&self) -> &Society {
        &self.live
    }

    /// Returns the society as far as the store has committed its books.
    pub fn committed_society(&self) -> &Society {
        &self.committed
    }

    pub fn members(&self) -> &Members {
        &self.members
    }

    /// Returns the outline of the institution that a place is in.
    pub fn plan_at(&self, map: &Map, place: PlaceId) -> Option<&Plan> {
        self.plans.get(building_of(map, place)? as usize)
    }

    /// Returns the room that a host is watching.
    pub fn watched_by(&self, person: PersonId) -> Option<Location> {
        self.members[person].watching
    }

    /// Whether so many audit records are waiting for the store that the institutions must stop their clocks and refuse
    /// every action.
    pub fn is_stalled(&self) -> bool {
        self.live.last_record() - self.committed.last_record() > MAX_UNCOMMITTED
    }

    /// Enters a person in the books, and puts their avatar where the books have them. They are told the notices that
    /// they missed, and a host is told of failed rules.
    pub fn add_person(
        &mut self,
        person: PersonId,
        saved: &SavedPerson,
        avatar: &mut Avatar,
        context: &Context,
        outbox: &mut Outbox,
    ) {
        let name = context.people.name(person);
        self.live.join(name, context.garden.starting_credit());
        let member = Member {
            is_host: saved.is_host,
            has_password: saved.has_password,
            is_muted: saved.is_muted,
            joined_at: self.live.last_record(),
            watching: None,
            deeds: self.members.remove(person).map(|earlier| earlier.deeds).unwrap_or_default(),
            rest: Rest::default(),
            awaited: None,
            message_limit: TokenBucket::new(10.0, 40.0),
            chat_limit: TokenBucket::new(1.0, 8.0),
            password_limit: TokenBucket::new(0.5, 5.0),
        };
        self.members.insert(person, member);
        self.place_avatar(name, avatar, context.map());
        if !context.people.is_away(person) {
            for text in self.missed.take(name) {
                outbox.notify(person, text);
            }
        }
        if saved.is_host {
            for fault in self.live.faults() {
                outbox.notify(person, fault_notice(fault));
            }
        }
    }

    pub fn stop_watching(&mut self, person: PersonId) {
        self.members[person].watching = None;
    }

    /// Ends a person's visit, as their avatar leaves the world.
    pub fn remove_person(&mut self, person: PersonId, name: &str) {
        self.live.drop_out(name);
        self.members.remove(person);
    }

    /// Drops the notices that were waiting for a deleted account.
    pub fn forget_account(&mut self, name: &str) {
        self.missed.take(name);
    }

    /// Returns the deeds that a person has done since the last call.
    pub fn take_deeds(&mut self, person: PersonId) -> Vec<AcceptedDeed> {
        std::mem::take(&mut self.members[person].deeds)
    }

    /// Returns the failures of rules that have not been logged yet.
    pub fn take_faults(&mut self) -> Vec<String> {
        std::mem::take(&mut self.faults)
    }

    /// Refills the budgets, tells the rules about visitors' dogs, and runs the scenes' clocks.
    pub fn tick(&mut self, context: &Context, avatars: &Avatars, dogs: &Dogs) {
        for budget in &mut self.budgets {
            budget.tick();
        }
        if !self.is_stalled() {
            self.observe_dogs(context, avatars, dogs);
            self.live.advance(context.now * MS_PER_TICK);
        }
    }

    /// Moves every avatar to the room that the books give for its person, as after an expulsion. Returns whether the
    /// books had changed since the last call.
    pub fn place_avatars(&mut self, context: &Context, avatars: &mut Avatars) -> bool {
        if self.placed_after == self.live.last_record() {
            return false;
        }
        self.placed_after = self.live.last_record();
        for (person, avatar) in avatars.iter_mut() {
            self.place_avatar(context.people.name(person), avatar, context.map());
        }
        true
    }

    /// Tells the hosts of any rules that have just failed, and keeps those for the log.
    pub fn report_faults(&mut self, outbox: &mut Outbox) {
        let faults = self.live.take_faults();
        if faults.is_empty() {
            return;
        }
        for (host, _) in self.members.iter().filter(|(_, member)| member.is_host) {
            for fault in &faults {
                outbox.notify(host, fault_notice(fault));
            }
        }
        self.faults = faults;
    }

    /// Returns the live society to act on, unless the institutions are stalled.
    fn society_mut(&mut self) -> Result<&mut Society, Refusal> {
        if self.is_stalled() { Err(Refusal::StoreStalled) } else { Ok(&mut self.live) }
    }
}

fn fault_notice(fault: &str) -> String {
    format!("A rule failed: {fault}")
}
