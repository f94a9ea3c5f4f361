//! What one person is shown of the institutions. All of it comes from the committed books.

use std::collections::BTreeSet;

use courtyard_institution::internal::Cost;
use courtyard_institution::{self as rules, Society, Visit};
use courtyard_protocol::{
    Board, Door, Field, FieldKind, Footing, Holding, Id, Map, Owed, Passage, Sayable, Standing, TICKS_PER_SECOND,
    ToClient,
};

use super::doors::{index_of, instance_at, passage};
use super::{Institutions, MS_PER_TICK};
use crate::World;
use crate::replication::AvatarState;
use crate::space::building;
use crate::world::person::Person;

/// Staff have ids that no account will reach.
const FIRST_STAFF_ID: Id = 1 << 40;
/// More people than this are a crowd.
const CROWD_THRESHOLD: usize = 64;
/// In one, how often a person is shown the doors that they are not beside, and anything at all while far from a building.
const FAR_DOORS_SECONDS: u64 = 4;
const OUTDOORS_SECONDS: u64 = 16;
const NEAR_BUILDING_METRES: f32 = 8.0;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Panel {
    standing: Standing,
    board: Option<Board>,
    sayables: Vec<Sayable>,
    doors: Vec<[Passage; 2]>,
    watching: Option<u32>,
    /// Counts its changes, so that an unchanged one need not be compared.
    version: u64,
}

/// A place, and an instance of its scene.
type Watched = (u32, u32);

/// What a panel was made from.
#[derive(Default)]
pub(super) struct Freshness {
    /// The last committed record, where the person was, and what they were watching.
    basis: Option<(u64, u32, Option<Watched>)>,
    /// For the doors that they are not beside: the record, the second of the last chance to look, and their visit.
    far: (u64, u64, Option<Visit>),
    /// Whether anything has been committed since that concerns them, or has been said in their room.
    is_concerned: bool,
}

/// A scripted member of staff, at their post.
pub(super) struct Post {
    id: Id,
    member: rules::Member,
    footing: Footing,
}

impl Panel {
    /// Makes a client's copy like the latest, and adds the messages that tell it so.
    pub fn catch_up(&mut self, latest: &Self, messages: &mut Vec<ToClient>) {
        if self.version == latest.version {
            return;
        }
        messages.extend((self.standing != latest.standing).then(|| ToClient::Standing(latest.standing.clone())));
        messages.extend((self.board != latest.board).then(|| ToClient::Board(latest.board.clone())));
        messages.extend((self.sayables != latest.sayables).then(|| ToClient::Sayables(latest.sayables.clone())));
        messages.extend((self.watching != latest.watching).then_some(ToClient::Watching(latest.watching)));
        let doors = (0..).zip(&latest.doors).filter(|(index, ways)| self.doors.get(*index as usize) != Some(ways));
        let doors: Vec<_> = doors.map(|(index, ways)| (index, ways.clone())).collect();
        messages.extend((!doors.is_empty()).then_some(ToClient::Doors(doors)));
        self.clone_from(latest);
    }
}

/// A person is chosen from those who are present.
pub(super) fn field(field: rules::Field, present: &[(String, String)]) -> Field {
    let kind = match field.kind {
        rules::FieldKind::Number => FieldKind::Number,
        rules::FieldKind::Truth => FieldKind::Truth,
        rules::FieldKind::Password => FieldKind::Password,
        rules::FieldKind::Choice(options) => FieldKind::Choice(options),
        rules::FieldKind::Person if !present.is_empty() => {
            FieldKind::Choice(present.iter().map(|(name, _)| name.clone()).collect())
        }
        _ => FieldKind::Text,
    };
    Field { name: field.name, kind, suggestion: field.suggestion }
}

fn tick_of(milliseconds: u64) -> u64 {
    milliseconds.div_ceil(MS_PER_TICK)
}

fn standing(society: &Society, map: &Map, person: &Person) -> Standing {
    let goods = society.goods(&person.name).map(|(good, count)| Holding {
        good: good.into(),
        count,
        is_treat: society.treat(good).is_some(),
    });
    let obligations = society.obligations(&person.name).into_iter().map(|it| Owed {
        norm: it.norm,
        text: it.text,
        discharge: it.discharge,
        has_blanks: it.has_blanks,
        rooms: it.scenes.iter().filter_map(|scene| index_of(map, &it.institution, scene)).collect(),
        due: it.due.map(tick_of),
        sanction: it.sanction,
    });
    Standing {
        credit: society.credit(&person.name),
        goods: goods.collect(),
        obligations: obligations.collect(),
        role: society.visit(&person.name).map(|visit| visit.role.clone()),
        is_host: person.membership.is_host,
        has_password: person.membership.has_password,
    }
}

/// What a host watches may be on a projector, so it has nobody's private lines.
fn board(society: &Society, map: &Map, person: &Person) -> Option<Board> {
    let (instance, reader) = match person.membership.watching {
        Some(room) => (instance_at(map, room)?, None),
        None => (society.visit(&person.name)?.scene()?, Some(person.name.as_str())),
    };
    let board = society.board(&instance, reader)?;
    Some(Board {
        place: index_of(map, &instance.institution, &instance.scene)?,
        instance: instance.number,
        state: board.state,
        headline: board.headline,
        held: board.held,
        timer: board.timer.map(|(since, until)| (tick_of(since), tick_of(until))),
        lines: board.lines,
        members: society.members(&instance).into_iter().map(|member| (member.name, member.role)).collect(),
    })
}

impl World {
    pub(super) fn note_concerned(&mut self, changes: &rules::Changes) {
        if !self.is_crowded() {
            return;
        }
        let holders = changes.credit.keys().chain(changes.goods.keys().map(|(holder, _)| holder));
        let holders = holders.filter_map(|it| if let rules::Party::Person(name) = it { Some(name) } else { None });
        let told = changes.records.iter().flat_map(|record| record.addressees.iter().chain([&record.by]));
        let names = BTreeSet::from_iter(holders.chain(told).chain(changes.visits.keys()));
        let rooms = changes.scenes.keys().filter_map(|it| index_of(self.garden.map(), &it.institution, &it.scene));
        let rooms = Vec::from_iter(rooms);
        for person in self.people.values_mut() {
            person.membership.freshness.is_concerned |= rooms.contains(&person.place) || names.contains(&person.name);
        }
    }

    pub(crate) fn is_crowded(&self) -> bool {
        self.limits_bandwidth && self.people.len() > CROWD_THRESHOLD
    }
}

impl Institutions {
    /// Brings the panel of one of so many people up to date, if the budget allows.
    pub fn refresh_panel(&self, map: &Map, now: u64, (people, is_crowded): (usize, bool), id: Id, person: &mut Person) {
        let budget = &self.budgets_at(map, person.place).panels;
        if !budget.is_spent() && !budget.holds_back(person.membership.panel_rest) {
            let ((), cost) = Cost::of(|| self.remake_panel(map, now, is_crowded, id, person));
            budget.charge(cost, &mut person.membership.panel_rest, people);
        }
    }

    /// A large building has hundreds of doors, so those that a person is not beside are looked at once a second.
    /// In a crowd, so is all that does not concern them, and each person has a turn of their own.
    fn remake_panel(&self, map: &Map, now: u64, is_crowded: bool, id: Id, person: &mut Person) {
        let society = &self.shown;
        let record = society.last_record();
        let freshness = &mut person.membership.freshness;
        let second = (now + if is_crowded { id % TICKS_PER_SECOND } else { 0 }) / TICKS_PER_SECOND;
        let is_concerned = std::mem::take(&mut freshness.is_concerned) || person.membership.watching.is_some();
        let has_stayed = freshness.basis.is_some_and(|(_, place, watching)| (place, watching) == (person.place, None));
        if is_crowded && has_stayed && !is_concerned && second == freshness.far.1 {
            return;
        }
        let is_near = |door: &Door| door.centre().distance(person.avatar.position) < NEAR_BUILDING_METRES;
        let is_far_from_doors = is_crowded && !map.doors.iter().any(is_near) && person.place == 0;
        if is_far_from_doors && has_stayed && !is_concerned && !(second + id).is_multiple_of(OUTDOORS_SECONDS) {
            freshness.far.1 = second;
            return;
        }
        let (far_record, far_second, far_visit) = &freshness.far;
        let is_turn = !is_crowded || (!is_far_from_doors && (second + id).is_multiple_of(FAR_DOORS_SECONDS));
        let looks_far = *far_record != record
            && (freshness.basis.is_none()
                || (second != *far_second && is_turn)
                || far_visit.as_ref() != society.visit(&person.name));
        freshness.far.1 = second;
        if freshness.basis.replace((record, person.place, person.membership.watching)) == freshness.basis && !looks_far
        {
            return;
        } else if looks_far {
            freshness.far = (record, second, society.visit(&person.name).cloned());
        }

        let standing = standing(society, map, person);
        let board = board(society, map, person);
        let present = board.as_ref().map_or(&[][..], |board| &board.members);
        let sayables = society.sayables(&person.name).into_iter().map(|it| Sayable {
            message: it.message,
            particle: it.particle,
            about: it.about,
            fields: it.fields.into_iter().map(|it| field(it, present)).collect(),
            is_quick: it.is_quick,
        });
        let sayables = sayables.collect();
        let mut doors = std::mem::take(&mut person.membership.panel.doors);
        doors.resize(map.doors.len(), Default::default());
        for (door, ways) in map.doors.iter().zip(&mut doors) {
            if !door.is_gate() && (looks_far || door.between.contains(&person.place)) {
                let [a, b] = door.between;
                *ways = [(a, b), (b, a)].map(|(from, to)| match passage(society, map, &person.name, from, to) {
                    rules::Passage::NoWay => Passage::NoWay,
                    rules::Passage::Open => Passage::Open,
                    rules::Passage::Shut(reason) => Passage::Shut(reason),
                });
            }
        }
        let watching = person.membership.watching.map(|(place, _)| place);
        let version = person.membership.panel.version + 1;
        person.membership.panel = Panel { standing, board, sayables, doors, watching, version };
    }

    pub(super) fn post_staff(&mut self, map: &Map) {
        let scenes = self.plans.iter().flat_map(|plan| plan.scenes.iter().map(move |scene| (plan, scene)));
        for (plan, scene) in scenes {
            let Some(place) = index_of(map, &plan.name, &scene.name) else { continue };
            for room in (1..=scene.instances).map(|number| (place, number)) {
                let members = instance_at(map, room).map(|instance| self.shown.members(&instance)).unwrap_or_default();
                let posts = members.into_iter().filter_map(|member| {
                    let (position, heading) = building::staff_spot(map, place, member.script?);
                    let id = FIRST_STAFF_ID + (Id::from(place) << 8) + member.script? as Id;
                    Some(Post { id, member, footing: Footing::new(position, heading) })
                });
                self.staff.insert(room, posts.collect());
            }
        }
    }

    /// Each with the instance that they are in.
    pub fn all_staff(&self) -> impl Iterator<Item = (u32, Id, AvatarState<'_>)> {
        self.staff.iter().flat_map(|(&(place, instance), posts)| {
            posts.iter().map(move |Post { id, member, footing }| {
                let name = &member.name;
                let role = Some(member.role.as_str());
                (instance, *id, AvatarState { name, footing: *footing, place, role, scripted: true })
            })
        })
    }

    /// The staff of the building that a place is in.
    pub fn staff_seen_from<'a>(
        &'a self,
        map: &'a Map,
        place: u32,
        instance: u32,
    ) -> impl Iterator<Item = (Id, AvatarState<'a>)> {
        let building = move |place: u32| map.places.get(place as usize).and_then(|place| place.building);
        let seen = self.all_staff().filter(move |(number, _, it)| {
            building(it.place) == building(place) && *number == if it.place == place { instance } else { 1 }
        });
        seen.map(|(_, id, it)| (id, it))
    }
}
