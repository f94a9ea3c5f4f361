//! What a person standing in the world sees and hears, and the frame that tells their client.

mod bodies;
mod interest;
mod shift;
mod tableau;
mod tracks;
mod viewer;

use courtyard_brain::internal::prefetch;
use courtyard_protocol::internal::Body;
use courtyard_protocol::{Bearing, Envelope, Event, Footing, GoalForm, Hand, Id, Map, Reply, ToClient, You};
use glam::Vec2;

use crate::agent::Agent;
use crate::games::{Games, Takes};
use crate::institutions::Panel;
use crate::{World, threads};
use interest::Eye;
pub(crate) use tableau::Tableau;
pub(crate) use viewer::Viewer;

/// How far a person sees and hears. Their own dogs, and the one that they address, are always in sight.
pub(crate) const SIGHT: f32 = 60.0;

type Frame = Vec<Envelope<ToClient>>;

/// For each row of the tableau, the slot in which one viewer has it. It is all None between frames.
pub(crate) type Marks = Vec<Option<u32>>;

/// All that one person's frame is made from.
pub(crate) struct Sight<'a> {
    pub id: Id,
    pub map: &'a Map,
    pub tick: u64,
    pub you: You,
    pub games: &'a Games,
    pub takes: &'a Takes,
    applied: u64,
    wears: &'static str,
    bearing: Bearing,
    panel: &'a Panel,
    agent: &'a Agent,
    goals: &'a [GoalForm],
    eye: Eye,
    is_thrifty: bool,
    /// Whether nobody else is connected.
    is_alone: bool,
}

pub(crate) struct AvatarSight<'a> {
    pub name: &'a str,
    pub footing: Footing,
    pub place: u32,
    pub role: Option<&'a str>,
    pub scripted: bool,
}

/// An event that bystanders have yet to be told of.
pub(crate) struct Commotion {
    /// Who has been told already.
    concerns: Id,
    source: Body,
    position: Vec2,
    event: Event,
}

impl World {
    /// From now on, whoever is in a crowd is told less of what is far off, so that their frames stay small. Frames then
    /// depend on when they are taken, but what happens in the world does not.
    pub fn spare_bandwidth(&mut self) {
        self.is_thrifty = true;
    }

    /// What has changed for this person since their last frame, however many ticks ago that was.
    /// It is empty if a world that spares bandwidth has nothing for them in this tick. None if they are not here, or have left so many events unread that some were lost.
    pub fn frame_for(&mut self, id: Id) -> Option<Frame> {
        self.frames_for(vec![id]).pop()?.1
    }

    /// The same for several people, in order of id. It is faster, since the work can be shared among threads.
    pub fn frames_for(&mut self, mut ids: Vec<Id>) -> Vec<(Id, Option<Frame>)> {
        ids.sort_unstable();
        ids.dedup();
        let (mut frames, mut in_shift) = (Vec::with_capacity(ids.len()), Vec::with_capacity(ids.len()));
        for id in ids {
            let mut frame = None;
            match self.people.get_full(&id).filter(|(.., person)| !person.is_away) {
                Some((index, ..)) if self.tableau.shift.includes(id) => {
                    let step = 1 << self.tableau.shift.least_slowness();
                    self.people.get_index(index + step).into_iter().for_each(|(_, next)| prefetch(next));
                    self.tell_reports(id);
                    in_shift.push((index, frames.len()));
                }
                Some(_) => frame = self.people.get_mut(&id).and_then(|person| person.viewer.frame_of_events()),
                None => {}
            }
            frames.push((id, frame));
        }
        let shown = self.show(in_shift.iter().map(|(index, _)| *index));
        for ((_, place), (frame, has_asked)) in in_shift.into_iter().zip(shown) {
            frames[place].1 = if has_asked { self.with_reply(frames[place].0, frame) } else { frame };
        }
        frames
    }

    /// For the people at these indices, which must rise: the frame of each, and whether they are owed a reply.
    fn show(&mut self, indices: impl ExactSizeIterator<Item = usize>) -> Vec<(Option<Frame>, bool)> {
        if indices.len() == 0 {
            return Vec::new();
        }
        self.refresh_tableau();
        let crowd = (self.people.len(), self.is_thronged());
        let is_alone = self.people.values().filter(|person| !person.is_away).nth(1).is_none();
        let Self { garden, games, goals, tableau, people, marks, institutions, .. } = self;
        let (map, tick, is_thrifty) = (garden.map(), self.state.tick, self.is_thrifty);
        let (mut everybody, mut passed) = (people.iter_mut(), 0);
        let turns = indices.filter_map(|index| everybody.nth(index - std::mem::replace(&mut passed, index + 1)));
        let mut turns = Vec::from_iter(turns.map(|(id, person)| (*id, person, (None, false))));
        threads::share(marks, &mut turns, |marks, turns| {
            marks.resize(tableau.rows.len(), None);
            for turn in 0..turns.len() {
                turns.get(turn + 2).into_iter().for_each(|(_, later, _)| prefetch(&**later));
                turns.get(turn + 1).into_iter().for_each(|(_, next, _)| next.viewer.prefetch());
                let (id, me, shown) = &mut turns[turn];
                institutions.refresh_panel(map, tick, crowd, *id, me);
                let (place, instance) = me.citizen.watching.unwrap_or((me.place, me.instance));
                let Some(room) = map.places.get(place as usize) else { continue };
                let position = if me.citizen.watching.is_some() { room.centre } else { me.avatar.position };
                let sight = Sight {
                    id: *id,
                    map,
                    tick,
                    you: me.you(),
                    games,
                    takes: &me.takes,
                    applied: me.applied,
                    wears: me.avatar.wears,
                    bearing: me.bearing(),
                    panel: &me.citizen.panel,
                    agent: &me.agent,
                    goals,
                    eye: Eye { person: *id, dog: me.avatar.dog, position, place, instance, building: room.building },
                    is_thrifty,
                    is_alone,
                };
                let has_asked = !me.questions.is_empty() || !me.refused_tickets.is_empty();
                *shown = (me.viewer.frame(&sight, tableau, marks), has_asked);
            }
        });
        turns.into_iter().map(|(.., shown)| shown).collect()
    }

    fn with_reply(&mut self, id: Id, frame: Option<Frame>) -> Option<Frame> {
        let me = self.people.get_mut(&id)?;
        let asked = me.questions.pop_front();
        let refuse =
            |ticket| ToClient::Reply { ticket, reply: Reply::Refusal(crate::questions::TOO_MANY.into()) }.into();
        let refusals = std::mem::take(&mut me.refused_tickets).into_iter().map(refuse);
        let reply = asked.map(|(ticket, question)| {
            ToClient::Reply { ticket, reply: self.reply(id, question).unwrap_or_else(Reply::Refusal) }.into()
        });
        Some(reply.into_iter().chain(refusals).chain(frame?).collect())
    }

    /// Tells an event to the person whom it concerns, and at the end of the tick to all in earshot.
    pub(crate) fn announce(&mut self, concerns: Id, position: Vec2, event: Event) {
        let source = match event {
            Event::Heard { dog, .. } | Event::Saw { dog, .. } | Event::Hand { dog: Some(dog), .. } => Body::Dog(dog),
            Event::Sound { dog, .. } | Event::Shows { dog, .. } => Body::Dog(dog),
            _ => Body::Avatar(concerns),
        };
        if let Some(person) = self.people.get_mut(&concerns) {
            person.viewer.tell(event.clone());
            person.viewer.has_click |= matches!(event, Event::Hand { hand: Hand::Click, .. });
        }
        self.commotions.push(Commotion { concerns, source, position, event });
    }

    /// Those in a crowd hear only whoever is close to them, and only if their frame is taken within two ticks.
    pub(crate) fn tell_bystanders(&mut self) {
        for (&id, person) in self.people.iter_mut().take_while(|_| !self.commotions.is_empty()) {
            person.viewer.overhear(id, person.avatar.position, &self.commotions);
        }
    }
}
