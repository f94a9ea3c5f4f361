//! The world snapshot: every body as it looks now. It is taken once, for all the frames of a tick.

use std::hash::BuildHasher;

use courtyard_protocol::internal::{Body, Channels};
use courtyard_protocol::{AVATARS, Bearing, Centimetres, Event, Footing, Id, Thing, ToClient};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::WorldView;
use super::deltas::Deltas;
use super::shift::Shift;
use crate::avatars::{Avatar, ScriptedAvatar};
use crate::creatures::Dog;
use crate::ids::{DogId, GARDEN, Location, PersonId};
use crate::outbox::Broadcast;
use crate::space::building_of;

/// How many attributes a body has. An attribute is a state that seldom changes, and is sent as a message of its own:
/// an avatar's place and its look, or a dog's action and the trainer that it attends to.
pub(super) const ATTRIBUTES: usize = 2;

/// A table of every avatar, dog and moving thing as it looks now. A body keeps its row for as long as it is in the
/// world, so a viewer need not look it up.
#[derive(Default)]
pub(super) struct WorldSnapshot {
    pub rows: Vec<Row>,
    /// For each row, the messages that introduce its body to a client and give its attributes. They are seldom needed,
    /// so they are kept out of the rows.
    messages: Vec<Messages>,
    /// Each row's flags: [`Self::HOLDS_THING`] and [`Self::HAS_BROADCAST`]. Every frame reads many, so they are kept apart.
    pub flags: Vec<u8>,
    /// Where each body is, for interest management. Things that somebody holds are left out, and go with their holder.
    pub spots: Vec<Spot>,
    /// The clients that get a full frame in this tick.
    pub shift: Shift,
    /// The encoded changes to the bodies, for each of the two shifts of clients that get frames at alternate ticks.
    deltas: [Deltas; 2],
    /// The broadcasts of the last two ticks, each with its tick.
    broadcasts: Vec<(u64, Broadcast)>,
    /// The row of each broadcast's source, with the broadcast's index, sorted.
    broadcasts_by_row: Vec<(u32, usize)>,
    /// Each body's row number, by the body and its scene instance. The instance is needed since a room's staff have the
    /// same ids in every instance.
    index: FxHashMap<(Body, u32), u32>,
    free_rows: Vec<u32>,
    last_generation: u32,
    /// Counts the avatars and dogs that have left the world.
    pub departures: u64,
    is_up_to_date: bool,
}

/// One body in the snapshot.
pub(super) struct Row {
    pub body: Body,
    instance: u32,
    /// A number that tells this body from others that have used the same row. It is 0 while the row is free.
    pub generation: u32,
    /// Counts the changes to each of the body's seldom-changing attributes, such as its look. At 0, an attribute has
    /// the default value that a client assumes.
    pub revisions: [u16; ATTRIBUTES],
    /// A hash of each of the body's seldom-changing attributes, by which a change is found without comparing messages.
    hashes: [u64; ATTRIBUTES],
    /// The link in a list of held things. For a holder, it is the row of the first thing held. For a held thing, it is
    /// the row of the next.
    next_thing: Option<u32>,
    /// Whether the body has been seen in the refresh that is under way.
    is_present: bool,
    /// The body's position and pose, quantised.
    channels: Channels,
}

/// The messages that introduce a body to a client, and that give each of its attributes.
#[derive(Default)]
struct Messages {
    entry: Option<ToClient>,
    attributes: [Option<ToClient>; ATTRIBUTES],
}

/// Where a body is, and who can see it.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub row: u32,
    pub kind: SpotKind,
    pub position: Vec2,
    /// The place and scene instance that decide who can see the body. For a dog this is its owner's location, so that
    /// it is seen wherever they are.
    pub location: Location,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SpotKind {
    Avatar(PersonId),
    /// A member of staff, who is seen from anywhere in their building and from nowhere else.
    Staff {
        building: Option<u32>,
    },
    Dog {
        id: DogId,
        owner: PersonId,
    },
    Butterfly,
}

impl WorldSnapshot {
    /// The flag of a body that holds a thing, such as a lure, or has treats lying for it.
    pub const HOLDS_THING: u8 = 1;
    /// The flag of a body that has caused an event in the last two ticks which people nearby can hear.
    pub const HAS_BROADCAST: u8 = 2;

    /// Chooses which clients get a full frame in this tick. The choice holds for the whole tick, whoever comes or goes.
    pub fn choose_shift(&mut self, now: u64, people: usize) {
        self.shift = self.shift.next(now, people);
    }

    pub fn invalidate(&mut self) {
        self.is_up_to_date = false;
    }

    /// Adds this tick's broadcasts, and drops all others but the last tick's.
    pub fn add_broadcasts(&mut self, now: u64, latest: Vec<Broadcast>) {
        self.broadcasts.retain(|(tick, _)| tick + 1 == now);
        self.broadcasts.extend(latest.into_iter().map(|broadcast| (now, broadcast)));
    }

    /// Returns the recent events for people nearby that the body in `row` caused later than the tick `after`.
    pub fn broadcasts_of(&self, row: u32, after: Option<u64>) -> impl Iterator<Item = &Broadcast> {
        let first = self.broadcasts_by_row.partition_point(|(source, _)| *source < row);
        let own = self.broadcasts_by_row[first..].iter().take_while(move |(source, _)| *source == row);
        let dated = own.map(|(_, index)| &self.broadcasts[*index]);
        dated.filter(move |(tick, _)| Some(*tick) > after).map(|(_, broadcast)| broadcast)
    }

    /// Returns the bodies' encoded changes for the clients that get a full frame in this tick.
    pub fn deltas(&self) -> &Deltas {
        &self.deltas[self.shift.index()]
    }

    /// Returns the message that introduces a body to a client. A thing needs none.
    pub fn entry_message(&self, row: u32) -> Option<ToClient> {
        self.messages[row as usize].entry.clone()
    }

    pub fn attribute_message(&self, row: u32, attribute: usize) -> Option<ToClient> {
        self.messages[row as usize].attributes[attribute].clone()
    }

    /// Returns the rows of the things that a body holds.
    pub fn things_of(&self, holder: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.rows[holder as usize].next_thing, |thing| self.rows[*thing as usize].next_thing)
    }

    /// Reads every body from the world, unless the snapshot is up to date.
    pub fn refresh(&mut self, world: &WorldView) {
        if self.is_up_to_date {
            return;
        }
        self.is_up_to_date = true;
        self.spots.clear();
        self.flags.fill(0);
        for (person, avatar) in world.avatars.iter() {
            self.put_person(person, avatar, world);
        }
        for staff in world.institutions.staff() {
            let building = building_of(world.context.map(), staff.location.place);
            self.put_scripted(&staff, SpotKind::Staff { building });
        }
        for player in world.games.house_players() {
            self.put_scripted(&player, SpotKind::Avatar(player.id));
        }
        for (id, dog) in world.dogs.iter() {
            self.put_dog(id, dog, world);
        }
        let butterfly = world.butterfly.position();
        let row = self.put_thing(Thing::Butterfly, 1, butterfly);
        self.spots.push(Spot { row, kind: SpotKind::Butterfly, position: butterfly.xz(), location: Location::GARDEN });
        self.finish(world.context.now);
    }

    fn put_person(&mut self, person: PersonId, avatar: &Avatar, world: &WorldView) {
        let PersonId(id) = person;
        let now = world.context.now;
        let name = || world.context.people.name(person);
        let footing = Footing::new(avatar.position(), avatar.heading());
        let channels = Channels::avatar(footing, world.bearing(person));
        let row = self.put(Body::Avatar(id), 0, channels, || Some(ToClient::AvatarEnters { id, name: name().into() }));
        let role = if avatar.place() == GARDEN { None } else { world.institutions.committed_role(name()) };
        self.set_place_and_role(row, id, avatar.location(), role, false);
        let look = AVATARS.iter().position(|look| *look == avatar.look()).unwrap_or_default();
        self.set_attribute(row, 1, look as u64, || ToClient::AvatarWears { id, avatar: avatar.look().into() });
        let kind = SpotKind::Avatar(person);
        self.spots.push(Spot { row, kind, position: footing.position(), location: avatar.location() });

        if let Some((thing, position)) = avatar.hand().held() {
            self.put_held_thing(row, thing, id, position);
        }
        for prop in world.dogs.props(person).iter().filter(|prop| prop.kind != Thing::Ball || !prop.is_carried(now)) {
            self.put_held_thing(row, prop.kind, id, prop.position(now));
        }
    }

    fn put_scripted(&mut self, avatar: &ScriptedAvatar, kind: SpotKind) {
        let &ScriptedAvatar { id: PersonId(id), name, role, footing, location } = avatar;
        let channels = Channels::avatar(footing, Bearing::default());
        let entry = || Some(ToClient::AvatarEnters { id, name: name.into() });
        let row = self.put(Body::Avatar(id), location.instance, channels, entry);
        self.set_place_and_role(row, id, location, Some(role), true);
        self.spots.push(Spot { row, kind, position: footing.position(), location });
    }

    fn set_place_and_role(&mut self, row: u32, id: Id, location: Location, role: Option<&str>, scripted: bool) {
        let place = location.place;
        let hash = role.map_or(0, |role| FxBuildHasher.hash_one(role) << 16) ^ u64::from(place);
        self.set_attribute(row, 0, hash, || ToClient::AvatarStands {
            id,
            place,
            role: role.map(String::from),
            scripted,
        });
    }

    fn put_dog(&mut self, dog_id: DogId, dog: &Dog, world: &WorldView) {
        let DogId(id) = dog_id;
        let owner = dog.owner();
        let row = self.put(Body::Dog(id), 0, Channels::dog(dog.motion()), || {
            let owner = world.context.people.name(owner).into();
            Some(ToClient::DogEnters { id, name: dog.name().into(), owner, coat: dog.coat() })
        });
        let body = dog.body();
        // A dog that sleeps and wakes between two frames counts its actions from 0 again, but at another tick.
        let hash = body.since << 16 ^ u64::from(body.action_count);
        self.set_attribute(row, 0, hash, || ToClient::DogDoes {
            id,
            action: body.action.to_string(),
            since: body.since,
        });
        let trainer = if dog.is_at_leisure() { None } else { Some(dog.trainer().0) };
        self.set_attribute(row, 1, trainer.map_or(0, |trainer| trainer + 1), || ToClient::DogAttends { id, trainer });

        let kind = SpotKind::Dog { id: dog_id, owner };
        self.spots.push(Spot { row, kind, position: dog.position(), location: world.avatars[owner].location() });
        for treat in dog.treats() {
            self.put_held_thing(row, treat.kind, treat.id, treat.position(world.context.now));
        }
    }

    fn put_thing(&mut self, kind: Thing, id: Id, position: Vec3) -> u32 {
        self.put(Body::Thing(kind, id), 0, Channels::thing(Centimetres::new(position)), || None)
    }

    fn put_held_thing(&mut self, holder: u32, kind: Thing, id: Id, position: Vec3) {
        let thing = self.put_thing(kind, id, position);
        self.rows[thing as usize].next_thing = self.rows[holder as usize].next_thing.replace(thing);
        self.flags[holder as usize] |= Self::HOLDS_THING;
    }

    /// Updates a body's row, and returns its number. A new body is given a row, and its `entry` message is made.
    fn put(&mut self, body: Body, instance: u32, channels: Channels, entry: impl FnOnce() -> Option<ToClient>) -> u32 {
        let number = match self.index.get(&(body, instance)) {
            Some(number) => *number,
            None => self.add_row(body, instance, channels, entry()),
        };
        let row = &mut self.rows[number as usize];
        row.channels = channels;
        row.next_thing = None;
        row.is_present = true;
        number
    }

    fn add_row(&mut self, body: Body, instance: u32, channels: Channels, entry: Option<ToClient>) -> u32 {
        self.last_generation = self.last_generation.wrapping_add(1).max(1);
        let row = Row {
            body,
            instance,
            generation: self.last_generation,
            revisions: [0; ATTRIBUTES],
            hashes: [0; ATTRIBUTES],
            next_thing: None,
            is_present: true,
            channels,
        };
        let number = self.free_rows.pop().unwrap_or(self.rows.len() as u32);
        match self.rows.get_mut(number as usize) {
            Some(free) => *free = row,
            None => self.rows.push(row),
        }
        self.messages.resize_with(self.rows.len(), Messages::default);
        self.messages[number as usize].entry = entry;
        self.flags.resize(self.rows.len(), 0);
        for deltas in &mut self.deltas {
            deltas.add_row(number, channels);
        }
        self.index.insert((body, instance), number);
        number
    }

    /// Records the hash of one of a body's attributes, such as its look. If the hash has changed, the attribute's
    /// revision rises and its message is made again.
    fn set_attribute(&mut self, number: u32, attribute: usize, hash: u64, message: impl FnOnce() -> ToClient) {
        let row = &mut self.rows[number as usize];
        if row.hashes[attribute] != hash {
            row.hashes[attribute] = hash;
            row.revisions[attribute] = row.revisions[attribute].wrapping_add(1);
            self.messages[number as usize].attributes[attribute] = Some(message());
        }
    }

    /// Frees the rows of the bodies that have gone, encodes how the others have changed, and indexes the broadcasts.
    fn finish(&mut self, now: u64) {
        let deltas = &mut self.deltas[self.shift.index()];
        let is_new_tick = deltas.begin_tick(now, self.shift.fastest_tier());
        for (number, row) in (0..).zip(&mut self.rows).filter(|(_, row)| row.generation != 0) {
            if !row.is_present {
                self.index.remove(&(row.body, row.instance));
                if !matches!(row.body, Body::Thing(..)) {
                    self.departures += 1;
                }
                row.generation = 0;
                self.messages[number as usize] = Messages::default();
                self.free_rows.push(number);
            } else if is_new_tick {
                deltas.encode(number, row.body, &row.channels, row.revisions);
            }
            row.is_present = false;
        }
        self.broadcasts_by_row.clear();
        for (index, (_, broadcast)) in self.broadcasts.iter().enumerate() {
            if let Some(&row) = self.index.get(&(source_of(broadcast), 0)) {
                self.broadcasts_by_row.push((row, index));
                self.flags[row as usize] |= Self::HAS_BROADCAST;
            }
        }
        self.broadcasts_by_row.sort_unstable();
    }
}

/// Returns the body that somebody in a crowd must be close to, to hear a broadcast.
fn source_of(broadcast: &Broadcast) -> Body {
    match broadcast.event {
        Event::Heard { dog, .. }
        | Event::Saw { dog, .. }
        | Event::Sound { dog, .. }
        | Event::Shows { dog, .. }
        | Event::Hand { dog: Some(dog), .. } => Body::Dog(dog),
        _ => Body::Avatar(broadcast.concerns.0),
    }
}
