//! Tests of learning, moving and missing cues.

use std::sync::Arc;

use super::{Pup, spoken, typed};
use crate::hearing::{BANDS, Utterance};
use crate::{Miss, Reaction, Stimulus};

const RISING: [usize; 3] = [3, 12, 20];
const FALLING: [usize; 3] = [20, 12, 3];

impl Pup {
    fn capture(&mut self, trick: &str) {
        for _ in 0..5 {
            self.await_offer(trick);
            self.reward();
        }
    }
}

#[test]
fn a_cue_moves_to_another_trick_and_back() {
    let mut pup = Pup::charged(1);
    for trick in ["sit", "down", "sit"] {
        pup.capture(trick);
        for _ in 0..3 {
            pup.pair(trick, typed("go"));
        }
        for _ in 0..5 {
            assert_eq!(pup.give(typed("go")).as_deref(), Some(trick));
            pup.reward();
        }
    }
}

#[test]
fn a_new_word_is_learned_ahead_of_an_old_one() {
    let mut pup = Pup::charged(1);
    pup.teach("bow", "old");
    for _ in 0..3 {
        pup.give(typed("new"));
        pup.wait(0.5);
        pup.give(typed("old"));
        pup.reward();
    }
    assert_eq!(pup.give(typed("new")).as_deref(), Some("bow"));
}

#[test]
fn a_name_said_before_every_cue_comes_to_mean_nothing() {
    let mut pup = Pup::charged(1);
    for trick in ["sit", "down"] {
        pup.capture(trick);
        for _ in 0..3 {
            pup.await_offer(trick);
            pup.give(typed("rex"));
            pup.wait(0.2);
            pup.give(typed(trick));
            pup.reward();
        }
    }
    assert_eq!(pup.give(typed("rex")), None);
    assert_eq!(pup.give(typed("sit")).as_deref(), Some("sit"));
}

#[test]
fn scolding_makes_it_hesitate_but_it_still_knows_the_word() {
    let mut pup = Pup::charged(1);
    pup.teach("sit", "sit");
    let mut answers = 0;
    for _ in 0..20 {
        pup.reactions.clear();
        if pup.give(typed("sit")).is_some() {
            answers += 1;
        }
        assert!(pup.reactions.contains(&Reaction::Heard { known: true }));
        pup.wait(0.4);
        pup.give(|at| Stimulus::Scold { at });
        pup.wait(1.6);
    }
    assert!((4..14).contains(&answers), "{answers}");
}

#[test]
fn a_second_trainers_word_becomes_another_voice_of_the_cue() {
    let mut pup = Pup::charged(1);
    for (trainer, word) in [("ann", RISING), ("bo", FALLING)] {
        pup.brain.attend_to(trainer);
        for take in 0..4 {
            pup.pair("sit", spoken(word, take));
        }
    }
    let percepts = pup.brain.inspect().percepts;
    let cues: Vec<&str> = percepts.iter().filter(|it| it.cue.is_some()).map(|it| it.detail.as_str()).collect();
    assert_eq!(cues, ["cues sit; 4 from ann; 4 from bo"]);
    assert_eq!(pup.give(spoken(RISING, 5)), None, "ann's word is not how bo says it");
    assert_eq!(pup.give(spoken(FALLING, 5)).as_deref(), Some("sit"));
}

/// Returns the reactions to a sound of a pup that has learned to sit on the rising word.
fn reactions_to(sound: Utterance) -> Vec<Reaction> {
    let mut pup = Pup::charged(1);
    for take in 0..4 {
        pup.pair("sit", spoken(RISING, take));
    }
    pup.wait(10.0);
    pup.reactions.clear();
    pup.give(|at| Stimulus::Word { sound: Arc::new(sound), second_guess: None, pitch: None, at });
    pup.reactions
}

fn utterance(bands: [usize; 3]) -> Utterance {
    let Stimulus::Word { sound, .. } = spoken(bands, 5)(0.0) else { panic!("it is a word") };
    Arc::unwrap_or_clone(sound)
}

#[test]
fn clipping_is_blamed_only_for_a_word_that_was_missed() {
    let unknown = Reaction::Heard { known: false };
    assert_eq!(reactions_to(utterance(RISING).clipped()), [Reaction::Heard { known: true }]);
    assert_eq!(reactions_to(utterance(FALLING).clipped()), [unknown, Reaction::Missed(Miss::Clipped)]);
    assert_eq!(reactions_to(utterance(FALLING)), [unknown]);
}

#[test]
fn a_word_that_drifts_from_a_cue_is_a_near_miss_before_it_is_a_stranger() {
    let cue = utterance(RISING);
    let stranger = utterance(FALLING);
    let power = |byte: u8| 10f32.powf((f32::from(byte) / 2.0 - 110.0) / 10.0);
    let blend = |share: f32| {
        let bands = cue.as_bytes().iter().zip(stranger.as_bytes()).skip(BANDS);
        let levels = Vec::from_iter(bands.map(|(&a, &b)| 10.0 * (power(a) * (1.0 - share) + power(b) * share).log10()));
        Utterance::new([-100.0; BANDS], levels.as_chunks::<BANDS>().0.iter().copied()).unwrap()
    };
    let shares = (-80..=80).map(|step| 1.0 / (1.0 + 0.9f32.powi(step)));
    let mut outcomes = Vec::from_iter(shares.map(|share| reactions_to(blend(share))));
    outcomes.dedup();
    let known = Reaction::Heard { known: true };
    let unknown = Reaction::Heard { known: false };
    assert_eq!(outcomes, [vec![known], vec![unknown, Reaction::Missed(Miss::Close { cue: 1 })], vec![unknown]]);
}
