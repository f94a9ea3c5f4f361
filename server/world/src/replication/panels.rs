//! Replicating a person's institution panel: their standing, their room's board, what they may say, and the doors.
//!
//! Working out a panel runs rules, so it is done only when something may have changed. A large building has hundreds of
//! doors, so those that a person is not beside are checked at most once a second. In a crowded world, so is all that
//! does not concern the person, and each person has their own tick for it.

use std::collections::BTreeSet;

use courtyard_institution::internal::{Cost, Rest};
use courtyard_institution::{Changes, Party, Visit};
use courtyard_protocol::{Board, Door, Passage, Sayable, Standing, TICKS_PER_SECOND, ToClient};

use super::{FrameSource, Replication, replace_if_changed};
use crate::avatars::Avatars;
use crate::context::Context;
use crate::ids::{GARDEN, Location, PersonId, PlaceId};
use crate::institutions::budget_index;
use crate::space::place_named;

/// In a crowded world, how often a person is updated on the doors that do not adjoin the place that they are in.
const FAR_DOORS_SECONDS: u64 = 4;
/// In a crowded world, how often the institution panel is updated for somebody who is in the garden and near no door.
const OUTDOORS_SECONDS: u64 = 16;
/// The distance from a door within which somebody in the garden still gets frequent updates of their institution panel
/// in a crowded world.
const NEAR_DOOR_METRES: f32 = 8.0;

/// The institution panel that one client has been sent, and the state that it was worked out from.
#[derive(Default)]
pub(super) struct SentPanel {
    standing: Standing,
    board: Option<Board>,
    sayables: Vec<Sayable>,
    /// Whether each of the map's doors is open, from each side.
    doors: Vec<[Passage; 2]>,
    watching: Option<PlaceId>,
    basis: Option<Basis>,
    /// The number of the last committed audit record when every door was last checked for this person.
    all_doors_record: u64,
    /// The person's visit to an institution, as it was when every door was last checked for them.
    all_doors_visit: Option<Visit>,
    /// The second of world time in which this panel was last checked for whether it needs an update.
    last_second: u64,
    /// Whether a change that concerns the person, or happened in their room, has been committed since their panel was
    /// last checked.
    is_concerned: bool,
    /// How far the person has overdrawn their share of the budget for working out panels. Their panel waits until that
    /// is made up.
    rest: Rest,
}

/// The facts that a panel was worked out from. While they stay the same, so does the panel.
#[derive(Clone, Copy, PartialEq)]
struct Basis {
    /// The last committed audit record.
    record: u64,
    place: PlaceId,
    watching: Option<Location>,
}

/// How much of a panel must be worked out again.
#[derive(PartialEq)]
enum Refresh {
    Nothing,
    /// The whole panel, except the doors that do not adjoin the person's place.
    Near,
    All,
}

impl Replication {
    /// In a crowded world, marks the panels that newly committed changes concern, so that they are updated at once.
    pub fn mark_concerned(&mut self, changes: &Changes, context: &Context, avatars: &Avatars) {
        if !self.is_crowded(context) {
            return;
        }
        let mut names = BTreeSet::from_iter(changes.visits.keys().map(String::as_str));
        for holder in changes.credit.keys().chain(changes.goods.keys().map(|(holder, _)| holder)) {
            if let Party::Person(name) = holder {
                names.insert(name);
            }
        }
        for record in &changes.records {
            names.insert(&record.by);
            names.extend(record.addressees.iter().map(String::as_str));
        }
        let rooms = changes.scenes.keys().filter_map(|room| place_named(context.map(), &room.institution, &room.scene));
        let rooms = Vec::from_iter(rooms);
        for (person, viewer) in self.viewers.iter_mut() {
            if rooms.contains(&avatars[person].place()) || names.contains(context.people.name(person)) {
                viewer.panel.is_concerned = true;
            }
        }
    }
}

impl SentPanel {
    /// Adds the messages that bring the client's panel up to date, if the budget of the person's building allows.
    pub fn update(&mut self, person: PersonId, source: &FrameSource, messages: &mut Vec<ToClient>) {
        let context = source.world.context;
        let budget = &source.panel_budgets[budget_index(context.map(), source.world.avatars[person].place())];
        if budget.is_spent() || budget.holds_back(self.rest) {
            return;
        }
        let refresh = self.schedule(person, source);
        let ((), cost) = Cost::of(|| {
            if refresh != Refresh::Nothing {
                self.send_changes(person, source, messages);
                self.send_doors(person, refresh, source, messages);
            }
        });
        budget.charge(cost, &mut self.rest, context.people.count());
    }

    /// Decides how much of the panel is due, and records that it is being brought up to date.
    fn schedule(&mut self, person: PersonId, source: &FrameSource) -> Refresh {
        let &FrameSource { world, is_crowded, .. } = source;
        let society = world.institutions.committed_society();
        let avatar = &world.avatars[person];
        let basis = Basis {
            record: society.last_record(),
            place: avatar.place(),
            watching: world.institutions.watched_by(person),
        };
        let own_tick = if is_crowded { person.0 % TICKS_PER_SECOND } else { 0 };
        let second = (world.context.now + own_tick) / TICKS_PER_SECOND;
        let is_new_second = std::mem::replace(&mut self.last_second, second) != second;
        let is_turn = |period: u64| (second + person.0).is_multiple_of(period);

        let is_concerned = std::mem::take(&mut self.is_concerned) || basis.watching.is_some();
        let has_stayed = self.basis.is_some_and(|last| last.place == basis.place && last.watching.is_none());
        let may_wait = is_crowded && has_stayed && !is_concerned;
        if may_wait && !is_new_second {
            return Refresh::Nothing;
        }
        let is_near = |door: &Door| door.centre().distance(avatar.position()) < NEAR_DOOR_METRES;
        let is_far_from_doors = is_crowded && basis.place == GARDEN && !world.context.map().doors.iter().any(is_near);
        if may_wait && is_far_from_doors && !is_turn(OUTDOORS_SECONDS) {
            return Refresh::Nothing;
        }

        let last = self.basis.replace(basis);
        if self.all_doors_record != basis.record {
            let visit = society.visit(world.context.people.name(person));
            let is_doors_turn = is_new_second && (!is_crowded || (!is_far_from_doors && is_turn(FAR_DOORS_SECONDS)));
            if last.is_none() || is_doors_turn || self.all_doors_visit.as_ref() != visit {
                self.all_doors_record = basis.record;
                self.all_doors_visit = visit.cloned();
                return Refresh::All;
            }
        }
        if last == Some(basis) { Refresh::Nothing } else { Refresh::Near }
    }

    fn send_changes(&mut self, person: PersonId, source: &FrameSource, messages: &mut Vec<ToClient>) {
        let institutions = source.world.institutions;
        let context = source.world.context;
        if replace_if_changed(&mut self.standing, institutions.standing(person, context)) {
            messages.push(ToClient::Standing(self.standing.clone()));
        }
        if replace_if_changed(&mut self.board, institutions.board(person, context)) {
            messages.push(ToClient::Board(self.board.clone()));
        }
        let sayables = institutions.sayables(context.people.name(person), self.board.as_ref());
        if replace_if_changed(&mut self.sayables, sayables) {
            messages.push(ToClient::Sayables(self.sayables.clone()));
        }
        if replace_if_changed(&mut self.watching, institutions.watched_by(person).map(|room| room.place)) {
            messages.push(ToClient::Watching(self.watching));
        }
    }

    /// Sends the doors that have changed. The first panel sends every door.
    fn send_doors(&mut self, person: PersonId, refresh: Refresh, source: &FrameSource, messages: &mut Vec<ToClient>) {
        let world = source.world;
        let map = world.context.map();
        let name = world.context.people.name(person);
        let place = world.avatars[person].place();
        let is_first = self.doors.is_empty();
        self.doors.resize(map.doors.len(), Default::default());
        let mut changed = Vec::new();
        for (index, (door, sent)) in (0..).zip(map.doors.iter().zip(&mut self.doors)) {
            let is_checked = !door.is_gate() && (refresh == Refresh::All || door.between.contains(&place));
            let has_changed = is_checked && replace_if_changed(sent, world.institutions.passages(name, door, map));
            if has_changed || is_first {
                changed.push((index, sent.clone()));
            }
        }
        if !changed.is_empty() {
            messages.push(ToClient::Doors(changed));
        }
    }
}
