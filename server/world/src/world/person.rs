use std::collections::VecDeque;

use courtyard_brain::internal::prefetch;
use courtyard_protocol::limits::{INTENTS_PER_TICK, UPLOAD_BYTES};
use courtyard_protocol::walk::JUMP_SECONDS;
use courtyard_protocol::{Bearing, Event, GameOrder, Glance, Id, Intent, Question, TICKS_PER_SECOND, You};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::SavedAvatar;
use crate::agents::Agent;
use crate::avatars::ball::Ball;
use crate::avatars::hand::RaisedHand;
use crate::avatars::walking::Walking;
use crate::clients::imports::Import;
use crate::clients::rate_limit::TokenBucket;
use crate::creatures::dog::Leader;
use crate::games::{Seating, Takes};
use crate::institutions::Membership;
use crate::replication::Viewer;
use crate::roster::Member;
use crate::training::voice::Voice;

const USUAL_INTENTS: usize = 4;

/// Something from a person that waits for the next tick.
pub(crate) enum Input {
    Intent(Intent),
    Import(Box<Import>),
}

impl Input {
    /// Whether it may take a good part of a tick, as a long phrase to a dog with many cues does.
    pub fn is_heavy(&self) -> bool {
        matches!(
            self,
            Self::Import(_)
                | Self::Intent(Intent::WordEnds | Intent::Game(GameOrder::Trim { .. } | GameOrder::Delete { .. }))
        )
    }
}

/// Somebody who is in the world now. Only one who is away is in a shutdown checkpoint, so it skips what needs a connection.
#[derive(Serialize, Deserialize)]
pub(crate) struct Person {
    pub name: String,
    pub joined: u64,
    /// Whether they have gone, and left their avatar to their agent.
    pub is_away: bool,
    pub is_muted: bool,
    /// The names of their dogs that cannot be woken.
    pub set_aside: Vec<String>,
    pub agent: Agent,
    pub takes: Takes,
    pub seating: Seating,
    pub glance: Glance,
    /// Where each of this tick's steps ended, and the heading.
    pub steps_taken: Vec<(Vec2, f32)>,
    /// The tick before their last jump began.
    pub jumped: Option<u64>,
    pub avatar: SavedAvatar,
    /// The avatar as it was last handed to the store.
    pub saved: Option<SavedAvatar>,
    pub saved_place: u32,
    /// An index into the map's places. Their centre is always on its floor.
    pub place: u32,
    /// Which running copy of that place's scene they are in. Elsewhere it is 1.
    pub instance: u32,
    pub walking: Walking,
    pub membership: Membership,
    #[serde(skip)]
    pub voice: Voice,
    #[serde(skip)]
    pub hand: RaisedHand,
    #[serde(skip)]
    pub ball: Option<Ball>,
    /// When their last click was, if the dog was attending to somebody else.
    pub unheeded: Option<u64>,
    /// The parts of a file that have come so far.
    #[serde(skip)]
    pub upload: Vec<u8>,
    #[serde(skip)]
    pub questions: VecDeque<(u32, Question)>,
    #[serde(skip)]
    pub refused_tickets: Vec<u32>,
    #[serde(skip, default = "Viewer::deaf")]
    pub viewer: Viewer,
    #[serde(skip)]
    inbox: VecDeque<Input>,
    #[serde(skip)]
    overflowed: bool,
    /// The numbers of the last intent received, and of the last one applied.
    received: u64,
    pub applied: u64,
    pub steps: TokenBucket,
    pub jumps: TokenBucket,
    pub gestures: TokenBucket,
    pub words: TokenBucket,
    files: TokenBucket,
}

impl Member for Person {
    fn prefetch(&self) {
        prefetch(self.name.as_str());
        prefetch(self.inbox.as_slices().0);
        self.agent.prefetch();
    }
}

impl Person {
    pub fn new(name: &str, avatar: SavedAvatar, joined: u64) -> Self {
        Self {
            name: name.into(),
            joined,
            is_away: false,
            is_muted: false,
            set_aside: Vec::new(),
            agent: Agent::default(),
            takes: Takes::default(),
            seating: Seating::default(),
            glance: Glance::default(),
            steps_taken: Vec::new(),
            jumped: None,
            saved_place: 0,
            avatar,
            saved: None,
            place: 0,
            instance: 1,
            membership: Membership::default(),
            walking: Walking::default(),
            voice: Voice::default(),
            hand: RaisedHand::default(),
            ball: None,
            unheeded: None,
            upload: Vec::new(),
            questions: VecDeque::new(),
            refused_tickets: Vec::new(),
            viewer: Viewer::default(),
            inbox: VecDeque::new(),
            overflowed: false,
            received: 0,
            applied: 0,
            // The bursts let a network deliver late what was sent evenly.
            steps: TokenBucket::new(TICKS_PER_SECOND as f32, 6.0),
            jumps: TokenBucket::new(1.0 / JUMP_SECONDS, 1.0),
            gestures: TokenBucket::new(10.0, 40.0),
            words: TokenBucket::new(4.0, 8.0),
            files: TokenBucket::new(1.0, 32.0),
        }
    }

    /// Whether an intent with this number has come before. One numbered 0 never has.
    pub fn is_repeat(&self, number: u64) -> bool {
        number != 0 && number <= self.received
    }

    /// Adds a part to the file that is coming. One that is already too large grows no more.
    pub fn receive_part(&mut self, number: u64, is_first: bool, bytes: Vec<u8>) {
        self.received = self.received.max(number);
        if is_first {
            self.upload = bytes;
        } else if self.upload.len() <= UPLOAD_BYTES {
            self.upload.extend(bytes);
        }
    }

    pub fn receive(&mut self, number: u64, input: Input) {
        self.received = self.received.max(number);
        if self.inbox.len() < INTENTS_PER_TICK {
            self.inbox.push_back(input);
        } else if !std::mem::replace(&mut self.overflowed, true) {
            self.refuse("...", format!("more than {INTENTS_PER_TICK} commands in one tick; the rest were dropped"));
        }
    }

    pub fn has_heavy_input_next(&self) -> bool {
        self.inbox.front().is_some_and(Input::is_heavy)
    }

    /// The oldest input that is waiting. Once there is none, all that was received counts as applied.
    pub fn next_input(&mut self) -> Option<Input> {
        let input = self.inbox.pop_front();
        if input.is_none() {
            self.applied = self.received;
            self.overflowed = false;
            // It keeps its usual room, since to allocate that at each tick is slow.
            self.inbox.shrink_to(USUAL_INTENTS);
        }
        input
    }

    pub fn refuse(&mut self, command: &str, reason: String) {
        self.viewer.tell(Event::Refused { message: command.into(), reason });
    }

    /// Counts one file, going either way, against their rate limit.
    pub fn spend_file(&mut self, now: u64) -> Result<(), String> {
        if self.files.spend(now) { Ok(()) } else { Err("too many files at once; wait a few seconds".into()) }
    }

    /// Drops all that needs them to be connected.
    pub fn go_away(&mut self) {
        self.is_away = true;
        self.viewer = Viewer::deaf();
        self.upload = Vec::new();
        self.ball = None;
        self.agent.break_off();
        (self.hand, self.voice, self.membership.watching) = Default::default();
    }

    /// The instances of a scene share its room. From outside, it is the first that is seen.
    pub fn is_manifest_from(&self, place: u32, instance: u32) -> bool {
        self.instance == if self.place == place { instance } else { 1 }
    }

    /// Starts to fetch what a dog sees of them.
    pub fn prefetch_for_dog(&self) {
        prefetch(&self.avatar);
        prefetch(&self.place);
        prefetch(&self.voice);
        prefetch(&self.hand);
        prefetch(&self.ball);
    }

    pub fn bearing(&self) -> Bearing {
        Bearing { glance: self.glance, is_driven_by_agent: self.agent.is_driving() }
    }

    pub fn as_leader(&self, id: Id) -> Leader {
        Leader { id, place: self.place, avatar: self.avatar }
    }

    pub fn you(&self) -> You {
        let SavedAvatar { position, heading, dog, .. } = self.avatar;
        You {
            position,
            heading,
            moving: self.walking.is_under_way() || self.seating.is_under_way() || self.agent.is_under_way(),
            dog,
            place: self.place,
        }
    }
}
