//! Markers, release cues and how long a pose is held.

use super::*;
use crate::{Circumstance, Talent};

fn treat(at: f64) -> Stimulus {
    Stimulus::Treat { at }
}

/// Makes a bang whose energy lies round one band.
fn bang(band: usize, level: f32) -> impl FnOnce(f64) -> Stimulus {
    let peak = std::array::from_fn(|other| level - 4.0 * other.abs_diff(band) as f32);
    let frames = (0..20).map(|index| if index == 8 { peak } else { [-100.0; BANDS] });
    let sound = Arc::new(Utterance::new([-100.0; BANDS], frames).unwrap());
    move |at| Stimulus::Bang { sound, at }
}

impl Pup {
    /// Gives a signal, and a treat `seconds` later.
    fn signal_treat(&mut self, signal: impl FnOnce(f64) -> Stimulus, seconds: f64) {
        self.give(signal);
        self.wait(seconds);
        self.give(treat);
        self.wait(2.0);
    }

    fn expects_treat_after(&mut self, signal: impl FnOnce(f64) -> Stimulus) -> bool {
        self.reactions.clear();
        self.give(signal);
        self.showed(Feeling::Expectant)
    }

    fn reloaded(self) -> Self {
        let saved = serde_json::to_string(&self.brain.memory()).unwrap();
        let brain = Brain::new(TRICKS, 9).recalling(serde_json::from_str(&saved).unwrap()).unwrap();
        assert_eq!(brain.memory(), self.brain.memory());
        Self { brain, ..Self::new(0) }
    }
}

#[test]
fn a_word_that_follows_every_sit_and_brings_the_treat_is_a_marker_and_no_cue() {
    let mut pup = Pup::new(1);
    for _ in 0..8 {
        pup.await_offer("sit");
        pup.wait(0.3);
        pup.signal_treat(typed("yes"), 0.4);
    }
    let mut pup = pup.reloaded();
    let memory = pup.brain.memory();
    assert!(matches!(&memory.cues[..], [only] if only.marker.is_some_and(|it| it.charge > 0.85)), "{:?}", memory.cues);
    assert!(pup.expects_treat_after(typed("yes")));
    assert!(!pup.expects_treat_after(typed("no")));
}

#[test]
fn a_spoken_marker_marks_the_moment_at_which_it_began() {
    let mut pup = Pup::new(2);
    for take in 0..6 {
        pup.signal_treat(spoken([3, 12, 7], take), 0.3);
    }
    pup.await_offer("bow");
    let began = pup.now();
    pup.speech = true;
    pup.wait(2.6);
    pup.speech = false;
    pup.tick(Some(spoken([3, 12, 7], 6)(began)));
    pup.brain.settle();
    assert_eq!(pup.record("bow", false).practice, 1);
}

#[test]
fn a_bang_becomes_a_marker_but_not_another_or_a_neighbours() {
    let mut pup = Pup::new(3);
    for _ in 0..6 {
        pup.signal_treat(bang(18, -20.0), 0.4);
    }
    let mut pup = pup.reloaded();
    assert!(pup.expects_treat_after(bang(18, -23.0)));
    assert!(!pup.expects_treat_after(bang(8, -20.0)));
    assert!(!pup.expects_treat_after(bang(18, -35.0)));
}

#[test]
fn neither_the_treat_key_nor_a_clock_nor_praise_after_the_click_becomes_a_marker() {
    let mut pup = Pup::charged(4);
    for _ in 0..10 {
        pup.signal_treat(bang(18, -20.0), 0.0);
        pup.give(|at| Stimulus::Click { at });
        pup.signal_treat(typed("good dog"), 0.3);
    }
    for _ in 0..10 {
        for _ in 0..5 {
            pup.give(bang(8, -30.0));
            pup.wait(0.9);
        }
        pup.give(treat);
    }
    assert_eq!(pup.brain.memory().cues, []);
}

#[test]
fn a_click_for_nothing_says_so() {
    let mut pup = Pup::charged(5);
    pup.await_offer("sit");
    pup.reward();
    pup.give(|at| Stimulus::Click { at });
    let timeline = pup.brain.inspect().timeline;
    let clicks = Vec::from_iter(timeline.iter().filter(|it| it.kind == "click").map(|it| it.is_wasted));
    assert!(clicks.ends_with(&[false, true]), "{clicks:?}");
}

#[test]
fn a_stay_grows_with_the_wait_and_then_lasts_until_its_release() {
    let mut brain = Brain::new([Talent { holds: true, ..Talent::from("sit") }, "spin".into()], 6);
    let mut now = 0.0;
    // Ticks a body that holds a sit for as long as the brain says. Returns whether it sits at the end.
    let mut live = |seconds: f64, mut stimulus: Option<Stimulus>| {
        let is_sitting =
            |brain: &Brain| matches!(brain.activity().action, Action::Trick(it) if brain.trick_name(it) == "sit");
        for _ in 0..(seconds * 20.0) as u32 {
            now += 0.05;
            let activity = brain.activity();
            let mut situation = Situation {
                finished: now - activity.since > 1.8 + f64::from(activity.extra_seconds),
                ..Situation::default()
            };
            situation.circumstances.set(Circumstance::Sitting, is_sitting(&brain));
            let dated = stimulus.take().map(|stimulus| match stimulus {
                Stimulus::TypedWord { word, .. } => typed(&word)(now),
                _ => treat(now),
            });
            brain.tick(now, situation, dated);
        }
        is_sitting(&brain)
    };
    let word = |text| Some(typed(text)(0.0));
    for _ in 0..5 {
        while !live(0.1, None) {}
        live(0.5, word("sit"));
        live(3.5, Some(treat(0.0)));
    }
    assert!(!live(2.8, word("sit")), "an untrained sit is short");
    for seconds in [1.2, 2.5, 4.0, 4.0, 4.0, 4.0, 4.0, 4.0, 4.0] {
        assert!(live(seconds, word("sit")), "it got up within {seconds} s");
        live(if seconds < 4.0 { 0.4 } else { 1.4 }, word("ok"));
        live(3.5, Some(treat(0.0)));
    }
    assert!(live(120.0, word("sit")));
    assert!(live(1.0, word("banana")));
    assert!(!live(0.1, word("ok")));
}

#[test]
fn a_word_that_is_always_given_straight_after_a_treat_stays_a_cue_when_the_lesson_moves_on() {
    let mut pup = Pup::charged(7);
    for _ in 0..8 {
        pup.await_offer("sit");
        pup.reward();
    }
    for _ in 0..12 {
        let answer = pup.give(typed("sit")).unwrap_or_else(|| pup.next_offer());
        if answer == "sit" { pup.reward() } else { pup.wait(1.6) }
    }
    for _ in 0..3 {
        pup.await_offer("bow");
        pup.reward();
    }
    assert_eq!(pup.give(typed("sit")).as_deref(), Some("sit"));
}

#[test]
fn a_marker_is_learned_though_praise_always_comes_between_it_and_the_treat() {
    let mut pup = Pup::new(8);
    for _ in 0..8 {
        pup.await_offer("sit");
        pup.wait(0.3);
        pup.give(typed("yes"));
        pup.wait(0.3);
        pup.signal_treat(typed("good dog"), 0.3);
    }
    assert!(pup.brain.memory().cues.iter().all(|cue| cue.marker.is_some()));
    assert!(pup.expects_treat_after(typed("yes")));
}
