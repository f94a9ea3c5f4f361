use std::collections::VecDeque;

use courtyard_ear::Hearing;
use courtyard_protocol::{
    AgentOrder, Envelope, Event, GameOrder, Hand, Intent, TICKS_PER_SECOND, ToClient, ToServer, Unpacker, walk,
};
use glam::Vec2;

use crate::pending::PendingRequests;
use crate::playback::Playback;
use crate::{Frame, View};

/// Events kept for a reader who never takes them. The oldest go first.
const MOST_EVENTS: usize = 100_000;
/// Intents remembered until the server has applied them.
const MOST_UNAPPLIED: usize = 1024;
/// An intent that is older is not sent again: a late bid could buy another lot.
const RESENDING_TICKS: u64 = 5 * TICKS_PER_SECOND;
/// The most sound that is played to catch up with a jump in world time.
const MOST_TICKS_PLAYED: u64 = 3600 * TICKS_PER_SECOND;

/// The server follows one word at a time, so the first source to begin one keeps the floor.
#[derive(Clone, Copy, PartialEq)]
enum Speaker {
    Microphone,
    Playback,
}

/// One person's side of a world, with no socket and no clock.
pub struct Link {
    pub(crate) view: View,
    unpacker: Unpacker,
    /// The newest tick that has arrived. The view trails it by half of any pretended delay.
    now: u64,
    /// How far the world's clock has gone back, as it does when a backup is restored.
    rewound: u64,
    delay_ticks: u64,
    /// Each with the tick at which it comes out of the pretended delay.
    arriving: VecDeque<(u64, Frame)>,
    leaving: VecDeque<(u64, Envelope<ToServer>)>,
    last_number: u64,
    /// Each with its number, and the tick at which it was made.
    unapplied: VecDeque<(u64, u64, Intent)>,
    events: VecDeque<Event>,
    speaker: Option<Speaker>,
    pub(crate) playback: Playback,
    pub(crate) pending: PendingRequests,
    /// What is left of a gesture, one intent for each tick.
    pub(crate) gesturing: VecDeque<Intent>,
}

impl Link {
    /// Starts from the frame that welcomed this person.
    pub fn new(first_frame: Frame) -> Self {
        Self::with_delay(first_frame, 0)
    }

    /// One that pretends a longer round trip, in world time.
    #[doc(hidden)]
    pub fn with_delay(first_frame: Frame, delay_ms: u32) -> Self {
        let mut link = Self {
            view: View::default(),
            unpacker: Unpacker::default(),
            now: 0,
            rewound: 0,
            delay_ticks: (u64::from(delay_ms) * TICKS_PER_SECOND).div_ceil(1000),
            arriving: VecDeque::new(),
            leaving: VecDeque::new(),
            last_number: 0,
            unapplied: VecDeque::new(),
            events: VecDeque::new(),
            speaker: None,
            playback: Playback::new(),
            pending: PendingRequests::default(),
            gesturing: VecDeque::new(),
        };
        link.show(first_frame);
        link.now = link.view.tick;
        link
    }

    /// Goes on from the frame that welcomed this person back. What never reached the server is sent again if it is
    /// fresh, and is otherwise told of as a refusal. Nothing counts twice.
    pub fn resume(&mut self, first_frame: Frame) {
        for (_, frame) in std::mem::take(&mut self.arriving) {
            self.show(frame);
        }
        let received = first_frame.iter().find_map(|envelope| match envelope.message {
            ToClient::Session { received, .. } => received,
            _ => None,
        });
        let unapplied = std::mem::take(&mut self.unapplied);
        (self.view, self.unpacker, self.leaving, self.gesturing, self.speaker) = Default::default();
        self.pending.break_off();
        self.events.push_back(Event::Notice { text: "The connection was lost, and is back".into() });
        self.show(first_frame);
        self.rewound = self.rewound.saturating_add(self.now.saturating_sub(self.view.tick));
        self.now = self.view.tick;
        let mut dropped = 0;
        for (number, made, intent) in unapplied.into_iter().filter(|(number, ..)| Some(*number) > received) {
            if is_fleeting(&intent) {
                continue;
            } else if received.is_none() || self.now > made + RESENDING_TICKS || needs_parts(&intent) {
                dropped += 1;
                continue;
            }
            self.unapplied.push_back((number, made, intent.clone()));
            self.leaving.push_back((self.now, Envelope { number, message: ToServer::Intent(intent) }));
        }
        if dropped > 0 {
            let fate = if received.is_some() { "did not get" } else { "may not have got" };
            let reason = format!("the connection was lost, and the server {fate} your last commands ({dropped})");
            self.events.push_back(Event::Refused { message: "…".into(), reason });
        }
    }

    /// The world as the latest frame left it.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The world's tick, as far as this end knows.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Like [`Link::now`], but it never goes back.
    #[doc(hidden)]
    pub fn steady_now(&self) -> u64 {
        self.now.saturating_add(self.rewound)
    }

    /// Takes the next frame from the server. It must be given every one, in order.
    pub fn receive(&mut self, mut frame: Frame) {
        let before = self.now;
        // Replies skip the pretended delay, since no time need pass while one is awaited.
        for envelope in frame.extract_if(.., |envelope| matches!(envelope.message, ToClient::Reply { .. })) {
            if let ToClient::Reply { ticket, reply } = envelope.message {
                self.take_reply(ticket, reply);
            }
        }
        for envelope in &frame {
            if let ToClient::Tick { tick, .. } = envelope.message {
                self.now = self.now.max(tick);
            }
        }
        self.arriving.push_back((self.now.saturating_add(self.delay_ticks / 2), frame));
        while let Some((_, frame)) = self.arriving.pop_front_if(|(due, _)| *due <= self.now) {
            self.show(frame);
        }
        for _ in 0..(self.now - before).min(MOST_TICKS_PLAYED) {
            for hearing in self.playback.tick() {
                self.relay(Speaker::Playback, hearing, self.view.tick);
            }
            if let Some(intent) = self.gesturing.pop_front() {
                self.intend(intent);
            }
        }
    }

    /// Queues an intent for [`Link::take_outgoing`]. If the server cannot carry it out, an [`Event::Refused`] comes.
    pub fn intend(&mut self, intent: Intent) {
        self.last_number += 1;
        if !matches!(intent, Intent::WordContinues { .. } | Intent::ImportPart { .. }) {
            if self.unapplied.len() == MOST_UNAPPLIED {
                self.unapplied.pop_front();
            }
            self.unapplied.push_back((self.last_number, self.now, intent.clone()));
        }
        let due = self.now.saturating_add(self.delay_ticks.div_ceil(2));
        self.leaving.push_back((due, Envelope { number: self.last_number, message: ToServer::Intent(intent) }));
    }

    /// Clicks, treats, pets or scolds, at the tick that was on screen.
    pub fn use_hand(&mut self, hand: Hand, seen: u64) {
        self.intend(match hand {
            Hand::Click => Intent::Click { seen },
            Hand::Treat => Intent::Treat { seen },
            Hand::Pet => Intent::Pet { seen },
            Hand::Scold => Intent::Scold { seen },
        });
    }

    /// Passes on what a microphone's [`Ear`](courtyard_ear::Ear) heard, while `seen` was the tick on screen.
    pub fn speak(&mut self, hearing: Hearing, seen: u64) {
        self.relay(Speaker::Microphone, hearing, seen);
    }

    /// The messages to send now.
    pub fn take_outgoing(&mut self) -> Vec<Envelope<ToServer>> {
        let due = self.leaving.partition_point(|(due, _)| *due <= self.now);
        self.leaving.drain(..due).map(|(_, envelope)| envelope).chain(self.pending.take_unsent()).collect()
    }

    /// The messages to send before leaving, with those still in the pretended delay.
    pub fn finish(self) -> Vec<Envelope<ToServer>> {
        self.leaving.into_iter().map(|(_, envelope)| envelope).collect()
    }

    /// All that has happened since the last call, oldest first.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.drain(..).collect()
    }

    /// Client-side prediction: where this person will stand once the server has applied their steps.
    pub fn predicted_position(&self) -> Vec2 {
        let View { map, doors, me, .. } = &self.view;
        // A game moves a body by rules of its own.
        if self.view.game_of(self.view.my_id).is_some() || map.floats(me.position) {
            return me.position;
        }
        let (position, _) = self.unapplied().fold((me.position, me.place), |(from, place), intent| {
            let Intent::Step { direction, run } = *intent else { return (from, place) };
            let to = walk::step(map, |door| doors.is_open(map, door, place), from, direction, run);
            (to, walk::door_crossed(map, place, from, to).map_or(place, |(_, beyond)| beyond))
        });
        position
    }

    /// Whether a walk is under way, counting orders that the server has yet to apply.
    pub fn is_moving(&self) -> bool {
        self.unapplied().fold(self.view.me.moving, |moving, intent| match intent {
            Intent::WalkTo { .. } | Intent::GoTo { .. } | Intent::Game(GameOrder::Play { .. }) => true,
            Intent::Stop | Intent::Step { .. } => false,
            _ => moving || is_order(intent),
        })
    }

    /// Whether this person's agent is driving, counting likewise.
    pub fn is_driven(&self) -> bool {
        self.unapplied().fold(self.view.bearing_of(self.view.my_id).is_driven_by_agent, |driven, intent| match intent {
            Intent::WalkTo { .. } | Intent::GoTo { .. } | Intent::Stop | Intent::Step { .. } | Intent::Jump => false,
            _ => driven || is_order(intent),
        })
    }

    pub(crate) fn unapplied(&self) -> impl Iterator<Item = &Intent> {
        self.unapplied.iter().map(|(.., intent)| intent)
    }

    fn show(&mut self, frame: Frame) {
        for Envelope { message, .. } in self.unpacker.unpack(frame) {
            if let ToClient::Tick { applied, .. } = message {
                self.unapplied.retain(|(number, ..)| *number > applied);
            }
            if let ToClient::Event(event) = message {
                if self.events.len() == MOST_EVENTS {
                    self.events.pop_front();
                }
                self.events.push_back(event);
            } else {
                self.view.apply(message);
            }
        }
    }

    fn relay(&mut self, speaker: Speaker, hearing: Hearing, seen: u64) {
        if matches!(hearing, Hearing::Begins { .. }) {
            self.speaker.get_or_insert(speaker);
        }
        if self.speaker != Some(speaker) {
            return;
        }
        if matches!(hearing, Hearing::Ends | Hearing::Abandoned) {
            self.speaker = None;
        }
        self.intend(hearing.into_intent(seen));
    }
}

fn is_order(intent: &Intent) -> bool {
    matches!(intent, Intent::Agent(AgentOrder::Do { .. }))
}

/// Whether it belongs to a movement or a word that has passed.
fn is_fleeting(intent: &Intent) -> bool {
    use Intent::*;
    matches!(
        intent,
        Step { .. }
            | Glance(_)
            | Signal { .. }
            | WordBegins { .. }
            | WordPitch { .. }
            | WordIntonation { .. }
            | WordClipped
            | WordEnds
            | WordAbandoned
    )
}

/// The parts of a file go with the connection that brought them.
fn needs_parts(intent: &Intent) -> bool {
    matches!(intent, Intent::Import { .. } | Intent::Agent(AgentOrder::Import) | Intent::Game(GameOrder::Import))
}
