//! Tests of the differences between temperaments.

use super::{Pup, TRICKS, typed};
use crate::Temperament::{self, Bouncy, Mellow, Nosy, Sensitive, Steady};
use crate::{Action, Brain, Stimulus};

fn pup(temperament: Temperament) -> Pup {
    Pup { brain: Brain::new(TRICKS, 1).with_temperament(temperament), ..Pup::new(1) }
}

/// Returns the temperaments with the lowest and the highest value of a measure.
fn extremes(measure: impl Fn(Pup) -> f64) -> [Temperament; 2] {
    let mut measured = Vec::from_iter(Temperament::ALL.iter().map(|it| (measure(pup(*it)), *it)));
    measured.sort_by(|a, b| a.0.total_cmp(&b.0));
    [measured[0].1, measured[measured.len() - 1].1]
}

fn seconds_of(action: Action, within: f64, mut pup: Pup) -> f64 {
    let ticks =
        (0..(within * 20.0) as u32).filter(|_| pup.tick(None).is_none() && pup.brain.activity().action == action);
    ticks.count() as f64 / 20.0
}

#[test]
fn each_shows_in_what_the_creature_does() {
    assert_eq!(extremes(|pup| seconds_of(Action::Wait, 100.0, pup)), [Bouncy, Mellow]);
    assert_eq!(extremes(|pup| seconds_of(Action::Explore, 600.0, pup))[1], Nosy);
    assert_eq!(extremes(|pup| seconds_of(Action::Rest, 900.0, pup))[1], Mellow);
    assert_eq!(extremes(|pup| pup.brain.temper().valence.into()), [Sensitive, Bouncy]);
    let fall_at_a_scolding = |mut pup: Pup| {
        let before = pup.brain.temper().valence;
        pup.give(|at| Stimulus::Scold { at });
        f64::from((before - pup.brain.temper().valence) / (1.0 + before))
    };
    assert_eq!(extremes(fall_at_a_scolding), [Mellow, Sensitive]);
}

#[test]
fn each_learns_a_cue_and_is_remembered() {
    for &temperament in Temperament::ALL {
        let mut pup = pup(temperament);
        for _ in 0..10 {
            pup.reward();
        }
        pup.teach("bow", "merci");
        pup.brain = Brain::new(TRICKS, 2).with_temperament(Nosy).recalling(pup.brain.memory()).unwrap();
        assert_eq!((pup.give(typed("merci")).as_deref(), pup.brain.temperament()), (Some("bow"), temperament));
    }
    assert_eq!(Brain::new(TRICKS, 1).temperament(), Steady);
}
