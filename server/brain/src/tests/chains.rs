//! Tests of learning chains of tricks.

use super::{Pup, typed};
use crate::Stimulus;

impl Pup {
    /// Cues `last` after `first` and rewards it, then cues it alone and does not.
    fn alternate(&mut self, first: &str, word: &str, rounds: usize) {
        for _ in 0..rounds {
            self.await_offer(first);
            self.wait(1.0);
            self.give(typed(word));
            self.reward();
            self.give(typed(word));
            self.wait(1.6);
        }
    }

    fn chains(&self) -> Vec<Vec<String>> {
        self.brain.memory().tricks.into_iter().map(|trick| trick.links).filter(|links| !links.is_empty()).collect()
    }

    pub(super) fn with_chain() -> Self {
        let mut pup = Self::charged(1);
        pup.teach("sit", "sit");
        pup.alternate("spin", "sit", 8);
        pup
    }
}

#[test]
fn old_history_does_not_drown_a_new_lesson() {
    let mut pup = Pup::charged(1);
    pup.teach("sit", "sit");
    for _ in 0..40 {
        pup.give(typed("sit"));
        pup.reward();
    }
    pup.give(|_| Stimulus::Call);
    for _ in 0..3 {
        pup.await_offer("spin");
        pup.reward();
    }
    pup.alternate("spin", "sit", 4);
    assert!(pup.chains().is_empty());
    pup.alternate("spin", "sit", 3);
    assert_eq!(pup.chains(), [["spin", "sit"]]);
}

#[test]
fn the_first_link_thrives_though_only_the_last_is_clicked() {
    let mut pup = Pup::charged(1);
    pup.teach("sit", "sit");
    let mut offers = 0;
    for _ in 0..30 {
        offers += (1..).find(|_| pup.next_offer() == "bow").unwrap();
        pup.wait(1.0);
        pup.give(typed("sit"));
        pup.reward();
    }
    assert!(pup.chains().is_empty() && offers < 70, "{offers} offers for 30 bows");
}

#[test]
fn eating_between_two_tricks_is_no_link() {
    let mut pup = Pup::charged(1);
    pup.teach("sit", "sit");
    for _ in 0..8 {
        pup.await_offer("bow");
        pup.reward();
        pup.give(typed("sit"));
        pup.reward();
        pup.give(typed("sit"));
        pup.wait(1.6);
    }
    assert_eq!(pup.chains(), [["bow", "sit"]]);
}

#[test]
fn lone_last_tricks_may_be_unasked_ones() {
    let mut pup = Pup::charged(1);
    pup.teach("sit", "sit");
    for _ in 0..12 {
        pup.await_offer("spin");
        pup.give(typed("sit"));
        pup.reward();
        let mut before = "sit".to_owned();
        loop {
            let offer = pup.next_offer();
            match (before.as_str(), offer.as_str()) {
                ("spin", "sit") => pup.reward(),
                (_, "sit") => break,
                _ => {}
            }
            before = offer;
        }
    }
    assert_eq!(pup.chains(), [["spin", "sit"]]);
}

#[test]
fn cues_drilled_in_a_fixed_order_make_no_chain() {
    let mut pup = Pup::charged(1);
    for trick in ["sit", "bow", "bark"] {
        pup.teach(trick, trick);
    }
    for _ in 0..30 {
        for word in ["sit", "bow", "bark"] {
            pup.give(typed(word));
            pup.reward();
        }
        pup.wait(12.0);
    }
    assert!(pup.chains().is_empty());
}

#[test]
fn a_click_that_cuts_a_chain_short_goes_to_the_link() {
    let mut pup = Pup::with_chain();
    let chain = pup.record("chain-1", false).practice;
    let link = pup.record("spin", false).practice;
    pup.await_offer("spin");
    assert!(pup.brain.inspect().tuples.iter().any(|tuple| tuple.active && tuple.trick == "chain-1"));
    pup.give(|at| Stimulus::Treat { at });
    pup.wait(2.0);
    assert_eq!([pup.record("chain-1", false).practice, pup.record("spin", false).practice], [chain, link + 1]);
}

#[test]
fn forgetting_a_link_takes_its_chains_and_cues() {
    let mut pup = Pup::with_chain();
    pup.brain.forget_trick("sit").unwrap();
    let memory = pup.brain.memory();
    assert!(pup.chains().is_empty() && memory.cues.is_empty());
    assert_eq!(pup.record("sit", false), Default::default());
    assert_eq!(crate::Brain::new(super::TRICKS, 1).recalling(memory.clone()).unwrap().memory(), memory);
}
