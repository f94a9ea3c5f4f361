//! Every body as it looks now. It is made once, for all the frames of a tick.

use std::hash::BuildHasher;

use courtyard_brain::internal::prefetch;
use courtyard_protocol::internal::{Body, Channels};
use courtyard_protocol::{AVATARS, Bearing, Centimetres, Footing, Id, Thing, ToClient};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::deltas::Deltas;
use super::shift::Shift;
use super::{AvatarState, BroadcastEvent};
use crate::World;
use crate::creatures::dog::Dog;

/// A body keeps its row for as long as it is in the world, so a viewer need not look it up.
#[derive(Default)]
pub(crate) struct WorldSnapshot {
    pub(super) rows: Vec<Row>,
    details: Vec<Details>,
    /// For each row, which of the signs it has. Every frame reads many, so they are kept apart.
    pub(super) signs: Vec<u8>,
    /// Whose tick it is, and the tracks of each shift.
    pub(super) shift: Shift,
    deltas: [Deltas; 2],
    /// All but the things that somebody holds, which are seen with their holder.
    pub(super) spots: Vec<Spot>,
    /// Those of the last two ticks, each with its tick, and their indices in order of their sources' rows.
    broadcasts: Vec<(u64, BroadcastEvent)>,
    stirs: Vec<(u32, usize)>,
    /// By body and instance, since the instances of a room have staff of the same id.
    index: FxHashMap<(Body, u32), u32>,
    free: Vec<u32>,
    last_serial: u32,
    /// Counts the avatars and dogs that have left the world.
    pub(super) departures: u64,
    is_fresh: bool,
}

pub(super) struct Row {
    pub body: Body,
    instance: u32,
    /// Tells this body from others that have had the row. It is 0 while there is none.
    pub serial: u32,
    /// Count the changes to each of its two traits. At 0, a trait is what a client assumes.
    pub revisions: [u16; 2],
    /// The row of the first thing that it holds, or for such a thing, of the next.
    next_thing: Option<u32>,
    gists: [u64; 2],
    is_in_world: bool,
    channels: Channels,
}

/// As the messages that tell of them.
#[derive(Default)]
struct Details {
    entry: Option<ToClient>,
    traits: [Option<ToClient>; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub row: u32,
    pub kind: Kind,
    pub position: Vec2,
    /// A dog is seen wherever its owner would be.
    pub place: u32,
    pub instance: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Avatar(Id),
    /// They are seen from anywhere in their building, and from nowhere else.
    Staff {
        building: Option<u32>,
    },
    Dog {
        id: Id,
        owner: Id,
    },
    Butterfly,
}

impl WorldSnapshot {
    /// Signs that a body holds something, and that it is the source of a commotion.
    pub(super) const HOLDING: u8 = 1;
    pub(super) const ASTIR: u8 = 2;

    /// It holds for the whole tick, whoever comes or goes.
    pub fn choose_shift(&mut self, now: u64, people: usize) {
        self.shift = self.shift.next(now, people);
    }

    /// Call it whenever anything that can be seen may have changed.
    pub fn expire(&mut self) {
        self.is_fresh = false;
    }

    pub fn note_broadcasts(&mut self, now: u64, latest: &mut Vec<BroadcastEvent>) {
        self.broadcasts.retain(|(tick, _)| tick + 1 == now);
        self.broadcasts.extend(latest.drain(..).map(|broadcast| (now, broadcast)));
    }

    /// Those that a body has caused since a tick.
    pub(super) fn broadcasts_of(&self, row: u32, then: Option<u64>) -> impl Iterator<Item = &BroadcastEvent> {
        let stirs = self.stirs[self.stirs.partition_point(|it| it.0 < row)..].iter().take_while(move |it| it.0 == row);
        let dated = stirs.map(|(_, index)| &self.broadcasts[*index]);
        dated.filter(move |(tick, _)| Some(*tick) > then).map(|(_, broadcast)| broadcast)
    }

    pub(super) fn deltas(&self) -> &Deltas {
        &self.deltas[self.shift.index()]
    }

    pub(super) fn entry_of(&self, row: u32) -> Option<ToClient> {
        self.details[row as usize].entry.clone()
    }

    pub(super) fn trait_of(&self, row: u32, which: usize) -> Option<ToClient> {
        self.details[row as usize].traits[which].clone()
    }

    pub(super) fn things_of(&self, holder: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.rows[holder as usize].next_thing, |thing| self.rows[*thing as usize].next_thing)
    }

    fn put(&mut self, body: Body, instance: u32, channels: Channels, entry: impl FnOnce() -> Option<ToClient>) -> u32 {
        let number = *self.index.entry((body, instance)).or_insert_with(|| {
            self.last_serial = self.last_serial.wrapping_add(1).max(1);
            let serial = self.last_serial;
            let row = Row {
                body,
                instance,
                serial,
                revisions: Default::default(),
                next_thing: Default::default(),
                gists: Default::default(),
                is_in_world: Default::default(),
                channels,
            };
            let number = self.free.pop().unwrap_or(self.rows.len() as u32);
            match self.rows.get_mut(number as usize) {
                Some(vacant) => *vacant = row,
                None => self.rows.push(row),
            }
            self.details.resize_with(self.rows.len(), Details::default);
            self.details[number as usize].entry = entry();
            self.signs.resize(self.rows.len(), 0);
            for deltas in &mut self.deltas {
                deltas.start(number, channels);
            }
            number
        });
        let row = &mut self.rows[number as usize];
        row.channels = channels;
        row.next_thing = None;
        row.is_in_world = true;
        number
    }

    /// Whether a trait has changed, by a number that stands for it. That spares reading the details, which are far off.
    fn is_changed(&mut self, row: u32, which: usize, gist: u64) -> bool {
        let row = &mut self.rows[row as usize];
        let is_changed = std::mem::replace(&mut row.gists[which], gist) != gist;
        row.revisions[which] = row.revisions[which].wrapping_add(is_changed.into());
        is_changed
    }

    fn put_avatar(&mut self, id: Id, seen: &AvatarState, bearing: Bearing, kind: Kind, instance: u32) -> u32 {
        let &AvatarState { name, footing, place, role, scripted } = seen;
        let key = if scripted { instance } else { 0 };
        let entry = || ToClient::AvatarEnters { id, name: name.into() };
        let row = self.put(Body::Avatar(id), key, Channels::avatar(footing, bearing), || Some(entry()));
        if self.is_changed(row, 0, role.map_or(0, |role| FxBuildHasher.hash_one(role) << 16) ^ u64::from(place)) {
            self.details[row as usize].traits[0] =
                Some(ToClient::AvatarStands { id, place, role: role.map(String::from), scripted });
        }
        self.spots.push(Spot { row, kind, position: footing.position(), place, instance });
        row
    }

    fn dress(&mut self, row: u32, id: Id, wears: &str) {
        if self.is_changed(row, 1, AVATARS.iter().position(|it| *it == wears).unwrap_or_default() as u64) {
            self.details[row as usize].traits[1] = Some(ToClient::AvatarWears { id, avatar: wears.into() });
        }
    }

    fn put_dog(&mut self, id: Id, dog: &Dog, owner: &str) -> u32 {
        let entry = || Some(ToClient::DogEnters { id, name: dog.name.clone(), owner: owner.into(), coat: dog.coat });
        let row = self.put(Body::Dog(id), 0, Channels::dog(dog.motion()), entry);
        let legs = &dog.legs;
        // A dog that sleeps and wakes between two frames counts its doings anew, but at another tick.
        if self.is_changed(row, 0, legs.since << 16 ^ u64::from(legs.doings)) {
            self.details[row as usize].traits[0] =
                Some(ToClient::DogDoes { id, action: legs.doing.to_string(), since: legs.since });
        }
        let trainer = (!dog.is_at_leisure()).then_some(dog.attention.trainer);
        if self.is_changed(row, 1, trainer.map_or(0, |trainer| trainer + 1)) {
            self.details[row as usize].traits[1] = Some(ToClient::DogAttends { id, trainer });
        }
        row
    }

    fn put_thing(&mut self, kind: Thing, id: Id, place: Vec3) -> u32 {
        self.put(Body::Thing(kind, id), 0, Channels::thing(Centimetres::new(place)), || None)
    }

    fn hand_to(&mut self, holder: u32, kind: Thing, id: Id, place: Vec3) {
        let thing = self.put_thing(kind, id, place);
        self.rows[thing as usize].next_thing = self.rows[holder as usize].next_thing.replace(thing);
        self.signs[holder as usize] |= Self::HOLDING;
    }

    /// Frees the rows of those who were not put in it this time, and notes how the others have changed.
    fn finish(&mut self, now: u64) {
        let deltas = &mut self.deltas[self.shift.index()];
        let is_new_tick = deltas.begin(now, self.shift.least_slowness());
        for (number, row) in (0..).zip(&mut self.rows).filter(|(_, row)| row.serial != 0) {
            if !std::mem::take(&mut row.is_in_world) {
                self.index.remove(&(row.body, row.instance));
                self.departures += u64::from(!matches!(row.body, Body::Thing(..)));
                (row.serial, self.details[number as usize]) = Default::default();
                self.free.push(number);
            } else if is_new_tick {
                deltas.follow(number, row.body, &row.channels, row.revisions);
            }
        }
        let sources = self.broadcasts.iter().zip(0..);
        self.stirs = sources.filter_map(|((_, it), index)| Some((*self.index.get(&(it.source, 0))?, index))).collect();
        self.stirs.sort_unstable();
        for (row, _) in &self.stirs {
            self.signs[*row as usize] |= Self::ASTIR;
        }
    }
}

impl World {
    pub(crate) fn refresh_snapshot(&mut self) {
        let snapshot = &mut self.snapshot;
        let map = self.garden.map();
        let now = self.state.tick;
        if std::mem::replace(&mut snapshot.is_fresh, true) {
            return;
        }
        snapshot.spots.clear();
        snapshot.signs.fill(0);
        for (index, (&id, person)) in self.people.iter().enumerate() {
            if let Some((_, later)) = self.people.get_index(index + 2) {
                prefetch(later);
            }
            let footing = Footing::new(person.avatar.position, person.avatar.heading);
            let role = (person.place != 0).then(|| self.institutions.role_of(&person.name)).flatten();
            let seen = AvatarState { name: &person.name, footing, place: person.place, role, scripted: false };
            let row = snapshot.put_avatar(id, &seen, person.bearing(), Kind::Avatar(id), person.instance);
            snapshot.dress(row, id, person.avatar.wears);
            let ball = person.ball.as_ref().filter(|ball| !ball.is_carried(now));
            for (kind, place) in person.hand.held().into_iter().chain(ball.map(|it| (Thing::Ball, it.position(now)))) {
                snapshot.hand_to(row, kind, id, place);
            }
        }
        for (instance, id, seen) in self.institutions.all_staff() {
            let building = map.places.get(seen.place as usize).and_then(|place| place.building);
            snapshot.put_avatar(id, &seen, Bearing::default(), Kind::Staff { building }, instance);
        }
        for (id, seen) in self.games.extras() {
            snapshot.put_avatar(id, &seen, Bearing::default(), Kind::Avatar(id), 1);
        }
        for (index, (&id, dog)) in self.dogs.iter().enumerate() {
            if let Some((_, later)) = self.dogs.get_index(index + 2) {
                prefetch(later);
            }
            let Some(owner) = self.people.get(&dog.owner) else { continue };
            let row = snapshot.put_dog(id, dog, &owner.name);
            let kind = Kind::Dog { id, owner: dog.owner };
            let position = dog.legs.position;
            let place = owner.place;
            let instance = owner.instance;
            snapshot.spots.push(Spot { row, kind, position, place, instance });
            for treat in &dog.treats {
                snapshot.hand_to(row, treat.kind, treat.id, treat.position(now));
            }
        }
        let flying = self.butterfly.position();
        let row = snapshot.put_thing(Thing::Butterfly, 1, flying);
        snapshot.spots.push(Spot { row, kind: Kind::Butterfly, position: flying.xz(), place: 0, instance: 1 });
        snapshot.finish(now);
    }
}
