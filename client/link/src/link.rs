//! [`Link`], which keeps one person's view of a world, and numbers, queues and resends their intents.

use std::collections::VecDeque;

use courtyard_ear::Hearing;
use courtyard_protocol::{
    AgentOrder, Envelope, Event, GameOrder, Hand, Intent, TICKS_PER_SECOND, ToClient, ToServer, Unpacker,
};

use crate::playback::Playback;
use crate::requests::PendingRequests;
use crate::{Frame, View};

/// The most events that are kept for a caller who never takes them. The oldest are dropped first.
const MAX_EVENTS: usize = 100_000;
/// The most intents that are remembered while the server has yet to apply them.
const MAX_UNAPPLIED: usize = 1024;
/// The age beyond which an intent is not resent after reconnecting. A late bid could buy another lot.
const MAX_RESEND_AGE_TICKS: u64 = 5 * TICKS_PER_SECOND;
/// The most ticks of recorded sound that are played to catch up with a jump in world time.
const MAX_TICKS_PLAYED: u64 = 3600 * TICKS_PER_SECOND;

/// A source of speech. The server follows one word at a time, so while one source is in a word the other is ignored.
#[derive(Clone, Copy, PartialEq)]
enum Speaker {
    Microphone,
    Playback,
}

/// An intent that the server has yet to apply. It is kept for prediction, and to resend after reconnecting.
struct UnappliedIntent {
    /// Its sequence number.
    number: u64,
    /// The tick at which it was made.
    made: u64,
    intent: Intent,
}

/// The client's end of the protocol: it builds a [`View`] from frames, and queues intents. It has no socket or clock.
pub struct Link {
    pub(crate) view: View,
    unpacker: Unpacker,
    /// The newest tick that has arrived. The view trails it by half of any simulated delay.
    now: u64,
    /// How far the world's clock has gone back, as it does when a backup is restored.
    rewound: u64,
    delay_ticks: u64,
    /// Frames held back by the simulated delay, each with the tick at which it is released.
    arriving: VecDeque<(u64, Frame)>,
    leaving: VecDeque<(u64, Envelope<ToServer>)>,
    last_number: u64,
    unapplied: VecDeque<UnappliedIntent>,
    events: VecDeque<Event>,
    speaker: Option<Speaker>,
    pub(crate) playback: Playback,
    pub(crate) requests: PendingRequests,
    /// The intents that remain of a gesture. One is sent at each tick.
    pub(crate) gesture_steps: VecDeque<Intent>,
}

impl Link {
    /// Starts from the frame that welcomed this person.
    pub fn new(first_frame: Frame) -> Self {
        Self::with_delay(first_frame, 0)
    }

    /// Like [`Link::new`], but simulates an extra round-trip delay, in world time.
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
            requests: PendingRequests::default(),
            gesture_steps: VecDeque::new(),
        };
        link.apply(first_frame);
        link.now = link.view.tick;
        link
    }

    /// Continues after reconnecting, from the new connection's first frame. An intent that never reached the server is
    /// resent if it is recent, and is otherwise reported as a refusal. No intent is applied twice.
    pub fn resume(&mut self, first_frame: Frame) {
        for (_, frame) in std::mem::take(&mut self.arriving) {
            self.apply(frame);
        }
        let received = first_frame.iter().find_map(|envelope| match envelope.message {
            ToClient::Session { received, .. } => received,
            _ => None,
        });
        let unapplied = std::mem::take(&mut self.unapplied);
        self.view = View::default();
        self.unpacker = Unpacker::default();
        self.leaving.clear();
        self.gesture_steps.clear();
        self.speaker = None;
        self.requests.interrupt();
        self.events.push_back(Event::Notice { text: "The connection was lost, and is back".into() });
        self.apply(first_frame);
        self.rewound = self.rewound.saturating_add(self.now.saturating_sub(self.view.tick));
        self.now = self.view.tick;
        let mut dropped = 0;
        for UnappliedIntent { number, made, intent } in unapplied.into_iter().filter(|it| Some(it.number) > received) {
            if is_transient(&intent) {
                continue;
            }
            if received.is_none() || self.now > made + MAX_RESEND_AGE_TICKS || needs_parts(&intent) {
                dropped += 1;
                continue;
            }
            self.unapplied.push_back(UnappliedIntent { number, made, intent: intent.clone() });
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

    /// Returns the newest tick that has arrived.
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
                self.receive_reply(ticket, reply);
            }
        }
        for envelope in &frame {
            if let ToClient::Tick { tick, .. } = envelope.message {
                self.now = self.now.max(tick);
            }
        }
        self.arriving.push_back((self.now.saturating_add(self.delay_ticks / 2), frame));
        while let Some((_, frame)) = self.arriving.pop_front_if(|(due, _)| *due <= self.now) {
            self.apply(frame);
        }
        for _ in 0..(self.now - before).min(MAX_TICKS_PLAYED) {
            for hearing in self.playback.tick() {
                self.relay(Speaker::Playback, hearing, self.view.tick);
            }
            if let Some(intent) = self.gesture_steps.pop_front() {
                self.intend(intent);
            }
        }
    }

    /// Queues an intent for [`Link::take_outgoing`]. If the server cannot carry it out, an [`Event::Refused`] comes.
    pub fn intend(&mut self, intent: Intent) {
        self.last_number += 1;
        if !matches!(intent, Intent::WordContinues { .. } | Intent::ImportPart { .. }) {
            if self.unapplied.len() == MAX_UNAPPLIED {
                self.unapplied.pop_front();
            }
            self.unapplied.push_back(UnappliedIntent {
                number: self.last_number,
                made: self.now,
                intent: intent.clone(),
            });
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

    /// Takes the messages that are due to be sent.
    pub fn take_outgoing(&mut self) -> Vec<Envelope<ToServer>> {
        let due = self.leaving.partition_point(|(due, _)| *due <= self.now);
        self.leaving.drain(..due).map(|(_, envelope)| envelope).chain(self.requests.take_unsent()).collect()
    }

    /// Returns the last messages to send before leaving, including those held back by a simulated delay.
    pub fn finish(self) -> Vec<Envelope<ToServer>> {
        self.leaving.into_iter().map(|(_, envelope)| envelope).collect()
    }

    /// Takes the events that have arrived since the last call, oldest first.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.drain(..).collect()
    }

    pub(crate) fn unapplied(&self) -> impl Iterator<Item = &Intent> {
        self.unapplied.iter().map(|it| &it.intent)
    }

    fn apply(&mut self, frame: Frame) {
        for Envelope { message, .. } in self.unpacker.unpack(frame) {
            if let ToClient::Tick { applied, .. } = message {
                self.unapplied.retain(|it| it.number > applied);
            }
            if let ToClient::Event(event) = message {
                if self.events.len() == MAX_EVENTS {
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

/// Returns whether an intent is part of a movement or a spoken word, and so is pointless to resend later.
fn is_transient(intent: &Intent) -> bool {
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

/// Returns whether an intent refers to an uploaded file, which the server discards with the connection.
fn needs_parts(intent: &Intent) -> bool {
    matches!(intent, Intent::Import { .. } | Intent::Agent(AgentOrder::Import) | Intent::Game(GameOrder::Import))
}
