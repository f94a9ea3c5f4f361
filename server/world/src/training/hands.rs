//! What a trainer's hands do: click, treat, pet, scold, throw and put things down.

use courtyard_brain::Stimulus;
use courtyard_protocol::walk::facing;
use courtyard_protocol::{Event, Hand, Thing, seconds};
use glam::Vec2;

use super::{TrainerContext, Training};
use crate::creatures::{AttentionClaim, DOG_RADIUS};
use crate::refusal::Refusal;
use crate::space::reach;

/// The greatest distance in metres at which a person can pet a dog, allowing for a lean and a step.
const ARM_REACH: f32 = 2.6;
/// How far a ball goes that is thrown with no target.
const USUAL_THROW_METRES: f32 = 5.5;
/// The radians to one side of the thrower's heading at which a ball goes that is thrown with no target, so that it
/// passes the dog.
const USUAL_THROW_ANGLE: f32 = 0.7;
/// How far ahead of a person a prop goes that is put down with no point given.
const USUAL_PUT_METRES: f32 = 3.5;
/// How far ahead of a person a treat goes that is put down with no point given. Their foot guards it there.
const USUAL_BAIT_METRES: f32 = 0.7;
/// For how long after a click that the dog ignored, being busy with another trainer, a treat from the same person is
/// held to the same rule as that click.
const UNHEEDED_TICKS: u64 = 60;

impl Training {
    /// Clicks, tosses a plain treat, pets or scolds. `seen` is the tick that was on the person's screen.
    pub fn use_hand(&mut self, trainer: TrainerContext, hand: Hand, seen: u64) -> Result<(), Refusal> {
        self.use_hand_with(trainer, hand, seen, None)
    }

    /// Tosses one of the person's goods to their dog, as a treat that is worth `worth` plain ones.
    pub fn toss_delicacy(&mut self, trainer: TrainerContext, worth: u32, seen: u64) -> Result<(), Refusal> {
        self.use_hand_with(trainer, Hand::Treat, seen, Some(worth))
    }

    /// Throws the person's ball toward a point, or with none, some way ahead.
    pub fn throw(&mut self, trainer: TrainerContext, toward: Option<Vec2>) -> Result<(), Refusal> {
        self.allow_gesture(&trainer)?;
        let has_dog = trainer.has_dog();
        let TrainerContext { person, avatar, context, dogs, outbox, .. } = trainer;
        let ahead = avatar.position() + facing(avatar.heading() - USUAL_THROW_ANGLE) * USUAL_THROW_METRES;
        dogs.throw_ball(person, avatar.position(), toward.unwrap_or(ahead), context);
        outbox.announce(person, avatar.position(), Event::Thrown { by: person.0 });
        if has_dog {
            let dog = dogs.claim_attention(person, AttentionClaim::Signal, context)?;
            dog.perceive(Stimulus::Throw { at: seconds(context.now) });
        }
        Ok(())
    }

    /// Puts one of the person's props on the ground at a point, or with none, some way ahead.
    pub fn put(&mut self, trainer: TrainerContext, kind: Thing, point: Option<Vec2>) -> Result<(), Refusal> {
        self.allow_gesture(&trainer)?;
        let TrainerContext { person, avatar, context, dogs, .. } = trainer;
        let metres = if kind == Thing::Bait { USUAL_BAIT_METRES } else { USUAL_PUT_METRES };
        let ahead = avatar.position() + facing(avatar.heading()) * metres;
        let point = point.unwrap_or_else(|| reach::resting_point(context.map(), avatar.position(), ahead, DOG_RADIUS));
        dogs.put_prop(person, avatar, kind, point, context)
    }

    fn use_hand_with(
        &mut self,
        mut trainer: TrainerContext,
        hand: Hand,
        seen: u64,
        worth: Option<u32>,
    ) -> Result<(), Refusal> {
        self.allow_gesture(&trainer)?;
        let now = trainer.context.now;
        // A click needs no dog, since other people hear it too.
        if hand != Hand::Click || trainer.has_dog() {
            let state = &mut self.trainers[trainer.person];
            // A treat that follows an unheeded click must not take the dog from another trainer's lesson.
            let follows_unheeded_click = state.unheeded_click.is_some_and(|click| now < click + UNHEEDED_TICKS);
            let is_mark = follows_unheeded_click || matches!(hand, Hand::Click | Hand::Scold);
            let claim = if is_mark { AttentionClaim::Mark } else { AttentionClaim::Signal };
            let outcome = reach_dog(&mut trainer, claim, hand, seconds(seen), worth);
            if hand == Hand::Click {
                state.unheeded_click = outcome.is_err().then_some(now);
            }
            outcome?;
        }
        let dog = trainer.dogs.addressed_id(trainer.person).map(|dog| dog.0);
        trainer.outbox.announce(
            trainer.person,
            trainer.avatar.position(),
            Event::Hand { by: trainer.person.0, hand, dog },
        );
        Ok(())
    }

    fn allow_gesture(&mut self, trainer: &TrainerContext) -> Result<(), Refusal> {
        let is_allowed = self.trainers[trainer.person].gesture_limit.spend(trainer.context.now);
        if is_allowed { Ok(()) } else { Err(Refusal::TooManyGestures) }
    }
}

/// Gives the trainer's current dog the stimulus of a click, treat, pet or scolding, if it will attend to them. `at` is
/// the act's world time in seconds.
fn reach_dog(
    trainer: &mut TrainerContext,
    claim: AttentionClaim,
    hand: Hand,
    at: f64,
    worth: Option<u32>,
) -> Result<(), Refusal> {
    let dog = trainer.dogs.claim_attention(trainer.person, claim, trainer.context)?;
    match hand {
        Hand::Click => dog.perceive(Stimulus::Click { at }),
        Hand::Scold => dog.perceive(Stimulus::Scold { at }),
        Hand::Pet if dog.position().distance(trainer.avatar.position()) > ARM_REACH => {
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
            trainer.dogs.toss_treat(trainer.person, trainer.avatar.placement(), kind, trainer.context)?;
        }
    }
    Ok(())
}
