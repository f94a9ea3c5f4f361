//! What a trainer's hands do: click, treat, pet, scold and throw.

use courtyard_brain::Stimulus;
use courtyard_protocol::walk::facing;
use courtyard_protocol::{Event, Hand, Thing, seconds};
use glam::Vec2;

use super::{Lesson, Training};
use crate::creatures::AttentionClaim;
use crate::refusal::Refusal;

/// How far a person can lean and step to pet a dog.
const ARM_REACH: f32 = 2.6;
/// Where a ball goes that is thrown with no target: this far, and this many radians to one side of the dog.
const USUAL_THROW_METRES: f32 = 5.5;
const USUAL_THROW_ANGLE: f32 = 0.7;
/// For how long after an unheeded click a treat counts as belonging to that click.
const UNHEEDED_TICKS: u64 = 60;

impl Training {
    /// Clicks, tosses a plain treat, pets or scolds. `seen` is the tick that was on the person's screen.
    pub fn use_hand(&mut self, lesson: Lesson, hand: Hand, seen: u64) -> Result<(), Refusal> {
        self.use_hand_with(lesson, hand, seen, None)
    }

    /// Tosses one of the person's goods as a treat, which is worth this many plain ones.
    pub fn toss_delicacy(&mut self, lesson: Lesson, worth: u32, seen: u64) -> Result<(), Refusal> {
        self.use_hand_with(lesson, Hand::Treat, seen, Some(worth))
    }

    /// Throws the person's ball toward a point, or with none, some way ahead.
    pub fn throw(&mut self, lesson: Lesson, toward: Option<Vec2>) -> Result<(), Refusal> {
        self.allow_gesture(&lesson)?;
        let has_dog = lesson.has_dog();
        let Lesson { person, avatar, context, dogs, outbox, .. } = lesson;
        let ahead = avatar.position() + facing(avatar.heading() - USUAL_THROW_ANGLE) * USUAL_THROW_METRES;
        dogs.throw_ball(person, avatar.position(), toward.unwrap_or(ahead), context);
        outbox.announce(person, avatar.position(), Event::Thrown { by: person.0 });
        if has_dog {
            let dog = dogs.claim_attention(person, AttentionClaim::Signal, context)?;
            dog.perceive(Stimulus::Throw { at: seconds(context.now) });
        }
        Ok(())
    }

    fn use_hand_with(&mut self, mut lesson: Lesson, hand: Hand, seen: u64, worth: Option<u32>) -> Result<(), Refusal> {
        self.allow_gesture(&lesson)?;
        let now = lesson.context.now;
        // A click needs no dog, since other people hear it too.
        if hand != Hand::Click || lesson.has_dog() {
            let trainer = &mut self.trainers[lesson.person];
            // A treat that follows an unheeded click must not take the dog from another trainer's lesson.
            let follows_unheeded_click = trainer.unheeded_click.is_some_and(|click| now < click + UNHEEDED_TICKS);
            let is_mark = follows_unheeded_click || matches!(hand, Hand::Click | Hand::Scold);
            let claim = if is_mark { AttentionClaim::Mark } else { AttentionClaim::Signal };
            let outcome = reach_dog(&mut lesson, claim, hand, seconds(seen), worth);
            if hand == Hand::Click {
                trainer.unheeded_click = outcome.is_err().then_some(now);
            }
            outcome?;
        }
        let dog = lesson.dogs.addressed_id(lesson.person).map(|dog| dog.0);
        lesson.outbox.announce(lesson.person, lesson.avatar.position(), Event::Hand { by: lesson.person.0, hand, dog });
        Ok(())
    }

    fn allow_gesture(&mut self, lesson: &Lesson) -> Result<(), Refusal> {
        let is_allowed = self.trainers[lesson.person].gesture_limit.spend(lesson.context.now);
        if is_allowed { Ok(()) } else { Err(Refusal::TooManyGestures) }
    }
}

/// Gives the addressed dog the stimulus of a hand's act, which took place `at` a time in seconds.
fn reach_dog(
    lesson: &mut Lesson,
    claim: AttentionClaim,
    hand: Hand,
    at: f64,
    worth: Option<u32>,
) -> Result<(), Refusal> {
    let dog = lesson.dogs.claim_attention(lesson.person, claim, lesson.context)?;
    match hand {
        Hand::Click => dog.perceive(Stimulus::Click { at }),
        Hand::Scold => dog.perceive(Stimulus::Scold { at }),
        Hand::Pet if dog.position().distance(lesson.avatar.position()) > ARM_REACH => {
            dog.perceive(Stimulus::Call);
            return Err(Refusal::DogOutOfReach { dog: dog.name().into() });
        }
        Hand::Pet => dog.perceive(Stimulus::Pet { at }),
        Hand::Treat if dog.has_too_many_treats() => return Err(Refusal::TooManyTreats { dog: dog.name().into() }),
        Hand::Treat => {
            let (stimulus, kind) = match worth {
                Some(worth) => (Stimulus::Delicacy { at, worth }, Thing::Delicacy),
                None => (Stimulus::Treat { at }, Thing::Treat),
            };
            dog.perceive(stimulus);
            lesson.dogs.toss_treat(lesson.person, lesson.avatar.placement(), kind, lesson.context)?;
        }
    }
    Ok(())
}
