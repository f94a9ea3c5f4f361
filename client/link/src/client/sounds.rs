//! Which events make a sound, and where it comes from. The shell plays it.

use courtyard_protocol::{Event, Hand, Id};

use crate::View;

/// A sound for the shell to play.
#[derive(Clone, Debug, PartialEq)]
pub struct SoundEvent {
    pub kind: SoundKind,
    pub source: Source,
    /// The distance from this person to the source, or `None` for the sound of their own hand.
    pub metres: Option<f32>,
}

/// What makes a sound.
#[derive(Clone, Debug, PartialEq)]
pub enum SoundKind {
    Hand(Hand),
    /// A dog's sound, by the name that the server sends, such as `bark`.
    Dog(String),
}

/// Who made a sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Person(Id),
    Dog(Id),
}

impl SoundEvent {
    /// Returns the sound of this person's own hand.
    pub(super) fn own(me: Id, hand: Hand) -> Self {
        Self { kind: SoundKind::Hand(hand), source: Source::Person(me), metres: None }
    }

    /// Returns the sound of an event, if it has one. The person's own hand has none, since it sounded when they used it.
    pub(super) fn of(event: &Event, view: &View) -> Option<Self> {
        let (kind, source, footing) = match event {
            Event::Hand { by, hand, .. } if *by != view.my_id => {
                (SoundKind::Hand(*hand), Source::Person(*by), view.avatars.get(by)?.footing)
            }
            Event::Sound { dog, sound } => {
                (SoundKind::Dog(sound.clone()), Source::Dog(*dog), view.dogs.get(dog)?.motion.footing)
            }
            _ => return None,
        };
        Some(Self { kind, source, metres: Some(footing.position().distance(view.me.position)) })
    }
}
