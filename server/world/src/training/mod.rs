//! Training: turning a person's voice and hands into stimuli for the dog that they address.

mod crosstalk;
mod hands;
mod voice;
mod words;

use glam::Vec2;

use crate::avatars::{Avatar, Avatars};
use crate::context::Context;
use crate::creatures::Dogs;
use crate::ids::PersonId;
use crate::outbox::Outbox;
use crate::rate_limit::TokenBucket;
use crate::space::proximity::{ProximityIndex, Sighting};
use crate::table::Table;
pub(crate) use voice::Voice;

/// Everybody's state as a trainer. None of it outlasts a connection.
#[derive(Default)]
pub(crate) struct Training {
    trainers: Table<PersonId, Trainer>,
    /// Where each person is, with the tick at which their latest word ends.
    speakers: ProximityIndex<PersonId, u64>,
}

struct Trainer {
    voice: Voice,
    /// The tick of the person's last click, if the dog ignored it because it was attending to somebody else.
    unheeded_click: Option<u64>,
    gesture_limit: TokenBucket,
    word_limit: TokenBucket,
}

/// The person who is acting as a trainer, with the parts of the world that their act may read or change.
pub(crate) struct TrainerContext<'a> {
    pub person: PersonId,
    pub avatar: &'a Avatar,
    /// Everybody's avatar, since a neighbour's voice can reach this person's microphone.
    pub avatars: &'a Avatars,
    pub context: &'a Context,
    pub dogs: &'a mut Dogs,
    pub outbox: &'a mut Outbox,
}

impl Training {
    /// Gives a person a fresh state, in place of any that they had.
    pub fn reset_person(&mut self, person: PersonId) {
        let trainer = Trainer {
            voice: Voice::default(),
            unheeded_click: None,
            gesture_limit: TokenBucket::new(10.0, 40.0),
            word_limit: TokenBucket::new(4.0, 8.0),
        };
        self.trainers.insert(person, trainer);
    }

    pub fn remove_person(&mut self, person: PersonId) {
        self.trainers.remove(person);
    }

    /// Returns the buffer that gathers the word which a person is saying.
    pub fn voice(&mut self, person: PersonId) -> &mut Voice {
        &mut self.trainers[person].voice
    }

    pub fn is_speaking(&self, person: PersonId, now: u64) -> bool {
        self.trainers[person].voice.is_speaking(now)
    }

    /// Records where a person is, for finding the speakers near another. Call it for each person in each tick.
    pub fn update_proximity(&mut self, person: PersonId, position: Vec2) {
        if let Some(index) = self.trainers.position(person) {
            let sighting = Sighting { id: person, position, detail: self.trainers[person].voice.last_tick() };
            self.speakers.note(index, self.trainers.len(), sighting);
        }
    }
}

impl TrainerContext<'_> {
    fn has_dog(&self) -> bool {
        self.dogs.addressed_id(self.person).is_some()
    }
}
