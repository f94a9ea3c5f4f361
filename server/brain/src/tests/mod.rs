//! Whole lessons on a bare brain. Cues are typed, or made of a few tones.

mod chains;
mod conditions;
mod cues;
mod markers;
mod minds;
mod temperaments;

use std::sync::Arc;

use crate::hearing::{BANDS, Utterance};
use crate::memory::{Memory, MemoryError, Record, Signal};
use crate::{Action, Brain, Circumstances, Feeling, Reaction, Situation, Stimulus};

const TRICKS: [&str; 5] = ["sit", "down", "spin", "bow", "bark"];

/// A brain in a body whose every action takes a second and a half.
struct Pup {
    brain: Brain,
    ticks: u32,
    food: bool,
    speech: bool,
    circumstances: Circumstances,
    reactions: Vec<Reaction>,
}

impl Pup {
    fn new(seed: u64) -> Self {
        Self {
            brain: Brain::new(TRICKS, seed),
            ticks: 0,
            food: false,
            speech: false,
            circumstances: Circumstances::default(),
            reactions: Vec::new(),
        }
    }

    fn charged(seed: u64) -> Self {
        let mut pup = Self::new(seed);
        for _ in 0..10 {
            pup.reward();
        }
        pup
    }

    fn now(&self) -> f64 {
        f64::from(self.ticks) * 0.05
    }

    /// Runs one tick. Returns the name of the trick that began in it, if any.
    fn tick(&mut self, stimulus: Option<Stimulus>) -> Option<String> {
        let activity = self.brain.activity();
        let finished = self.now() - activity.since >= 1.5;
        self.food = matches!(stimulus, Some(Stimulus::Treat { .. } | Stimulus::Delicacy { .. }))
            || self.food && !(finished && activity.action == Action::Eat);
        self.ticks += 1;
        let situation = Situation {
            finished,
            food: self.food,
            speech: self.speech,
            circumstances: self.circumstances,
            ..Situation::default()
        };
        self.reactions.extend(self.brain.tick(self.now(), situation, stimulus));
        match self.brain.activity().action {
            Action::Trick(trick) if self.brain.activity().since == self.now() => {
                Some(self.brain.trick_name(trick).into())
            }
            _ => None,
        }
    }

    fn give(&mut self, stimulus: impl FnOnce(f64) -> Stimulus) -> Option<String> {
        self.tick(Some(stimulus(self.now())))
    }

    fn wait(&mut self, seconds: f64) {
        for _ in 0..(seconds * 20.0) as u32 {
            _ = self.tick(None);
        }
    }

    fn next_offer(&mut self) -> String {
        (0..200).find_map(|_| self.tick(None)).expect("it offers a trick within ten seconds")
    }

    fn await_offer(&mut self, trick: &str) {
        assert!((0..500).any(|_| self.next_offer() == trick), "it never offered {trick}");
        self.wait(0.3);
    }

    fn reward(&mut self) {
        self.wait(0.2);
        self.give(|at| Stimulus::Click { at });
        self.give(|at| Stimulus::Treat { at });
        self.wait(1.8);
    }

    fn share_of(&mut self, trick: &str) -> f64 {
        (0..15).filter(|_| self.next_offer() == trick).count() as f64 / 15.0
    }

    fn pair(&mut self, trick: &str, word: impl FnOnce(f64) -> Stimulus) {
        self.await_offer(trick);
        self.give(word);
        self.reward();
    }

    fn teach(&mut self, trick: &str, word: &str) {
        for _ in 0..5 {
            self.pair(trick, typed(word));
        }
    }

    fn record(&self, trick: &str, cued: bool) -> Record {
        let mut tuples = self.brain.memory().tuples.into_iter();
        tuples.find(|tuple| *tuple.trick == *trick && tuple.cue.is_some() == cued).unwrap().record
    }

    fn showed(&mut self, feeling: Feeling) -> bool {
        std::mem::take(&mut self.reactions).contains(&Reaction::Shows(feeling))
    }
}

fn typed(word: &str) -> impl FnOnce(f64) -> Stimulus {
    move |at| Stimulus::TypedWord { word: word.into(), at }
}

/// Makes a spoken word that dwells on each of these bands in turn. Each `take` has its own pace and level.
fn spoken(bands: [usize; 3], take: usize) -> impl FnOnce(f64) -> Stimulus {
    let tone = move |peak: usize| {
        std::array::from_fn(|band| -20.0 - (take % 7) as f32 - 6.0 * band.abs_diff(peak).min(6) as f32)
    };
    let frames =
        bands.into_iter().enumerate().flat_map(move |(index, peak)| vec![tone(peak); 12 + (take * (index + 2)) % 5]);
    let sound = Arc::new(Utterance::new([-100.0; BANDS], frames).unwrap());
    move |at| Stimulus::Word { sound, second_guess: None, pitch: None, at }
}

/// The share of offers that are sits, after eight sits have had this consequence, averaged over ten seeds.
fn sit_share_after(pup: fn(u64) -> Pup, consequence: fn(f64) -> Stimulus) -> f64 {
    let share = |seed| {
        let mut pup = pup(seed);
        for _ in 0..8 {
            pup.await_offer("sit");
            pup.give(consequence);
        }
        pup.share_of("sit")
    };
    (0..10).map(share).sum::<f64>() / 10.0
}

#[test]
fn a_trick_that_always_pays_is_offered_again_and_again() {
    let mut brain = Brain::new(["sit", "spin", "bark"], 7);
    let mut sits = 0;
    for tick in 0..6000 {
        let now = f64::from(tick) * 0.05;
        let activity = brain.activity();
        let lasted = now - activity.since;
        let is_sitting = matches!(activity.action, Action::Trick(trick) if brain.trick_name(trick) == "sit");
        let treat = (is_sitting && lasted > 0.5).then_some(Stimulus::Treat { at: now });
        if treat.is_some() {
            sits += 1;
        }
        brain.tick(now, Situation { food: treat.is_some(), finished: lasted > 1.5, ..Situation::default() }, treat);
    }
    assert!(sits > 50);
}

#[test]
fn a_delicacy_teaches_faster_than_a_plain_treat_with_or_without_a_click() {
    let share_after_two = |clicks: bool, treat: fn(f64) -> Stimulus| {
        let share = |seed| {
            let mut pup = Pup::charged(seed);
            for _ in 0..2 {
                pup.await_offer("sit");
                if clicks {
                    pup.give(|at| Stimulus::Click { at });
                }
                pup.give(treat);
            }
            pup.share_of("sit")
        };
        (0..10).map(share).sum::<f64>() / 10.0
    };
    for clicks in [false, true] {
        let plain = share_after_two(clicks, |at| Stimulus::Treat { at });
        let fish = share_after_two(clicks, |at| Stimulus::Delicacy { at, worth: 3 });
        assert!(fish > plain + 0.1, "{fish} against {plain}");
    }
}

#[test]
fn treats_pets_and_charged_clicks_teach_and_scolding_deters() {
    assert!(sit_share_after(Pup::new, |at| Stimulus::Treat { at }) > 0.6);
    assert!(sit_share_after(Pup::new, |at| Stimulus::Pet { at }) > 0.5);
    assert!(sit_share_after(Pup::charged, |at| Stimulus::Click { at }) > 0.6);
    assert!((0.12..0.25).contains(&sit_share_after(Pup::new, |at| Stimulus::Click { at })));
    assert!(sit_share_after(Pup::new, |at| Stimulus::Scold { at }) < 0.1);
}

#[test]
fn only_a_treat_that_soon_follows_charges_the_clicker() {
    let mut pup = Pup::new(1);
    for _ in 0..10 {
        pup.give(|at| Stimulus::Treat { at });
        pup.give(|at| Stimulus::Click { at });
        pup.wait(5.0);
    }
    assert_eq!(pup.brain.memory().clicker_charge, 0.0);
    assert!(Pup::charged(1).brain.memory().clicker_charge > 0.9);
}

#[test]
fn a_charged_click_ends_the_trick_until_the_clicker_fades() {
    let mut pup = Pup::charged(1);
    let heeded: Vec<bool> = (0..25)
        .map(|_| {
            pup.next_offer();
            pup.give(|at| Stimulus::Click { at });
            pup.brain.activity().action == Action::LookForFood
        })
        .collect();
    assert_eq!((&heeded[..10], &heeded[15..]), (&[true; 10][..], &[false; 10][..]));
}

#[test]
fn a_late_report_credits_the_trick_that_the_trainer_saw() {
    let mut pup = Pup::charged(1);
    pup.teach("down", "platz");
    pup.await_offer("bow");
    let seen = pup.now();
    assert_eq!(pup.give(typed("platz")).as_deref(), Some("down"));
    pup.wait(0.6);
    pup.give(|_| Stimulus::Click { at: seen });
    pup.wait(3.0);
    assert_eq!(pup.record("bow", false).rewards.trials(), [1]);
    assert_eq!(pup.record("down", true).rewards.since_last(), 1);
}

#[test]
fn three_rewarded_pairings_make_a_cue_that_takes_the_credit() {
    let mut pup = Pup::charged(1);
    for _ in 0..3 {
        assert!(!pup.brain.memory().tuples.iter().any(|tuple| tuple.cue.is_some() && tuple.specialised));
        pup.pair("spin", typed("tourne"));
    }
    let general = pup.record("spin", false);
    assert_eq!(pup.give(typed("tourne")).as_deref(), Some("spin"));
    pup.reward();
    assert_eq!(pup.record("spin", false), general);
    assert_eq!(pup.record("spin", true).rewards.trials().len(), 4);
    assert_eq!(pup.give(typed("other")), None);
}

#[test]
fn words_without_reward_make_no_model() {
    let mut pup = Pup::charged(1);
    for take in 0..10 {
        pup.await_offer("sit");
        pup.give(spoken([3, 12, 20], take));
    }
    assert_eq!(pup.brain.memory().cues, []);
}

#[test]
fn praise_after_the_click_is_no_cue() {
    let mut pup = Pup::charged(1);
    for _ in 0..8 {
        pup.await_offer("sit");
        pup.wait(0.6);
        pup.give(|at| Stimulus::Click { at });
        pup.wait(0.3);
        pup.give(typed("good dog"));
        pup.give(|at| Stimulus::Treat { at });
    }
    assert_eq!(pup.brain.memory().cues, []);
}

#[test]
fn spoken_cues_are_told_apart_and_stay_bounded() {
    let mut pup = Pup::charged(1);
    let rising = [3, 12, 20];
    let falling = [20, 12, 3];
    let stranger = [12, 22, 6];
    for take in 0..4 {
        pup.pair("sit", spoken(rising, take));
    }
    for take in 0..4 {
        pup.pair("bow", spoken(falling, take));
    }
    for take in 4..60 {
        for (word, trick) in [(rising, "sit"), (falling, "bow")] {
            assert_eq!(pup.give(spoken(word, take)).as_deref(), Some(trick));
            pup.reward();
        }
    }
    assert_eq!(pup.give(spoken(stranger, 0)), None);
    let examples = |signal| if let Signal::Spoken(examples) = signal { examples.len() } else { 0 };
    assert_eq!(Vec::from_iter(pup.brain.memory().cues.into_iter().map(|cue| examples(cue.signal))), [10, 10]);
}

#[test]
fn the_number_of_cues_is_bounded() {
    let mut pup = Pup::charged(1);
    for number in 0..40 {
        pup.teach("sit", &format!("cue {number}"));
    }
    for number in 0..40 {
        pup.pair("sit", typed(&format!("chat {number}")));
    }
    assert_eq!(pup.brain.memory().cues.len(), 32);
    assert_eq!(pup.give(typed("cue 39")).as_deref(), Some("sit"));
}

#[test]
fn outcomes_that_defy_the_rate_model_show() {
    let mut pup = Pup::new(1);
    let mut rewarded_sit_surprises = || {
        pup.await_offer("sit");
        pup.give(|at| Stimulus::Treat { at });
        pup.showed(Feeling::Surprised)
    };
    assert_eq!([(); 6].map(|()| rewarded_sit_surprises()), [true, false, false, false, false, false]);
    pup.await_offer("sit");
    pup.wait(4.0);
    assert!(pup.showed(Feeling::Disappointed));
}

#[test]
fn value_flows_back_only_through_a_cue_that_follows_at_once() {
    let mut pup = Pup::charged(1);
    pup.teach("sit", "sit");
    for (trick, pause) in [("bow", 0.5), ("spin", 2.3)] {
        pup.await_offer(trick);
        pup.wait(pause);
        pup.give(typed("sit"));
        pup.reward();
    }
    assert!(pup.record("bow", false).propagated > 0.0);
    assert_eq!(pup.record("spin", false).propagated, 0.0);
}

#[test]
fn a_cue_outlasts_a_few_unpaid_answers_but_not_many() {
    let mut pup = Pup::charged(1);
    pup.teach("sit", "sit");
    let mut answers = || {
        pup.wait(4.0);
        pup.give(typed("sit")).is_some()
    };
    assert!((0..15).all(|_| answers()));
    assert!((0..300).filter(|_| answers()).count() < 40);
}

#[test]
fn endless_talk_delays_offers_but_never_stops_them() {
    let offers = |speech: bool| {
        let mut pup = Pup { speech, ..Pup::new(1) };
        (0..1200).filter_map(|_| pup.tick(None)).count()
    };
    assert!((5..offers(false)).contains(&offers(true)));
}

#[test]
fn a_recalled_brain_knows_the_same() {
    let mut pup = Pup::charged(1);
    for take in 0..14 {
        pup.pair("sit", spoken([3, 12, 20], take));
    }
    pup.teach("bow", "merci");
    let memory = pup.brain.memory();
    let mut woken = Pup { brain: Brain::new(TRICKS, 2).recalling(memory.clone()).unwrap(), ..Pup::new(0) };
    assert_eq!(woken.brain.memory(), memory);
    assert_eq!(woken.give(spoken([3, 12, 20], 15)).as_deref(), Some("sit"));
    assert_eq!(woken.give(typed("merci")).as_deref(), Some("bow"));

    let recall = |damage: fn(&mut Memory)| {
        let mut memory = memory.clone();
        damage(&mut memory);
        Brain::new(TRICKS, 2).recalling(memory).err()
    };
    assert_eq!(recall(|memory| memory.clicker_charge = f32::NAN), Some(MemoryError::OutOfRange));
    assert_eq!(
        recall(|memory| memory.cues[0].signal = Signal::Spoken([].into())),
        Some(MemoryError::BadCue(memory.cues[0].id))
    );
    assert_eq!(recall(|memory| memory.tuples[0].trick = "fly".into()), Some(MemoryError::UnknownTrick("fly".into())));
}
