//! Replication: building the frame that tells each client what its person sees and hears.
//!
//! A [`WorldSnapshot`] of every body is taken once a tick, and `deltas` encodes the changes in it. For each client,
//! `interest` chooses which bodies to send and how often, and a [`Viewer`] remembers what has been sent.

mod bodies;
mod deltas;
mod interest;
mod shift;
mod snapshot;
mod viewer;

use courtyard_brain::internal::prefetch;
use courtyard_protocol::internal::Body;
use courtyard_protocol::{Bearing, Envelope, Event, Footing, GoalForm, Hand, Id, Map, Reply, ToClient, You};
use glam::Vec2;

use crate::agents::Agent;
use crate::games::{Games, Takes};
use crate::institutions::Panel;
use crate::{World, threads};
use interest::Eye;
pub(crate) use snapshot::WorldSnapshot;
pub(crate) use viewer::Viewer;

/// How far a person sees and hears. Their own dogs, and the one that they address, are always in sight.
pub(crate) const VIEW_METRES: f32 = 60.0;

type Frame = Vec<Envelope<ToClient>>;

/// A worker thread's scratch buffer. While it builds a frame, this maps each row of the snapshot to the slot that the
/// body has in that client's view. It is all None between frames.
pub(crate) type WorkerScratch = Vec<Option<u32>>;

/// All that one person's frame is made from.
pub(crate) struct FrameSource<'a> {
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
    limits_bandwidth: bool,
    /// Whether nobody else is connected.
    is_alone: bool,
}

pub(crate) struct AvatarState<'a> {
    pub name: &'a str,
    pub footing: Footing,
    pub place: u32,
    pub role: Option<&'a str>,
    pub scripted: bool,
}

/// An event that bystanders have yet to be told of.
pub(crate) struct BroadcastEvent {
    /// The person whom it concerns, who has been told already.
    concerns: Id,
    source: Body,
    position: Vec2,
    event: Event,
}

impl World {
    /// Turns interest management on: whoever is in a crowd is told less of what is far off, so that their frames stay small. Frames then
    /// depend on when they are taken, but what happens in the world does not.
    pub fn limit_bandwidth(&mut self) {
        self.limits_bandwidth = true;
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
        let mut frames = Vec::with_capacity(ids.len());
        let mut in_shift = Vec::with_capacity(ids.len());
        for id in ids {
            let mut frame = None;
            match self.people.get_full(&id).filter(|(.., person)| !person.is_away) {
                Some((index, ..)) if self.snapshot.shift.includes(id) => {
                    let step = 1 << self.snapshot.shift.least_slowness();
                    if let Some((_, next)) = self.people.get_index(index + step) {
                        prefetch(next);
                    }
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
        self.refresh_snapshot();
        let crowd = (self.people.len(), self.is_crowded());
        let is_alone = self.people.values().filter(|person| !person.is_away).nth(1).is_none();
        let Self { garden, games, goals, snapshot, people, marks, institutions, .. } = self;
        let map = garden.map();
        let tick = self.state.tick;
        let limits_bandwidth = self.limits_bandwidth;
        let mut everybody = people.iter_mut();
        let mut passed = 0;
        let turns = indices.filter_map(|index| everybody.nth(index - std::mem::replace(&mut passed, index + 1)));
        let mut turns = Vec::from_iter(turns.map(|(id, person)| (*id, person, (None, false))));
        threads::share(marks, &mut turns, |marks, turns| {
            marks.resize(snapshot.rows.len(), None);
            for turn in 0..turns.len() {
                if let Some((_, later, _)) = turns.get(turn + 2) {
                    prefetch(&**later);
                }
                if let Some((_, next, _)) = turns.get(turn + 1) {
                    next.viewer.prefetch();
                }
                let (id, me, shown) = &mut turns[turn];
                institutions.refresh_panel(map, tick, crowd, *id, me);
                let (place, instance) = me.membership.watching.unwrap_or((me.place, me.instance));
                let Some(room) = map.places.get(place as usize) else { continue };
                let position = if me.membership.watching.is_some() { room.centre } else { me.avatar.position };
                let source = FrameSource {
                    id: *id,
                    map,
                    tick,
                    you: me.you(),
                    games,
                    takes: &me.takes,
                    applied: me.applied,
                    wears: me.avatar.wears,
                    bearing: me.bearing(),
                    panel: &me.membership.panel,
                    agent: &me.agent,
                    goals,
                    eye: Eye { person: *id, dog: me.avatar.dog, position, place, instance, building: room.building },
                    limits_bandwidth,
                    is_alone,
                };
                let has_asked = !me.questions.is_empty() || !me.refused_tickets.is_empty();
                *shown = (me.viewer.frame(&source, snapshot, marks), has_asked);
            }
        });
        turns.into_iter().map(|(.., shown)| shown).collect()
    }

    fn with_reply(&mut self, id: Id, frame: Option<Frame>) -> Option<Frame> {
        let me = self.people.get_mut(&id)?;
        let asked = me.questions.pop_front();
        let refuse = |ticket| {
            ToClient::Reply { ticket, reply: Reply::Refusal(crate::clients::questions::TOO_MANY.into()) }.into()
        };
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
        self.broadcasts.push(BroadcastEvent { concerns, source, position, event });
    }

    /// Gives this tick's events to everybody in earshot. Those in a crowd hear only whoever is close to them, and only if
    /// their frame is taken within two ticks.
    pub(crate) fn broadcast_events(&mut self) {
        if !self.broadcasts.is_empty() {
            for (&id, person) in self.people.iter_mut() {
                person.viewer.overhear(id, person.avatar.position, &self.broadcasts);
            }
        }
        self.snapshot.note_broadcasts(self.state.tick, &mut self.broadcasts);
    }
}
