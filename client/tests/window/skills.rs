//! Teaching a spoken marker, come and stay in the real window, by voice and treats alone.

use courtyard_protocol::{Event, Hand, Thing};

use crate::desk::Desk;
use crate::trainer::{CUE, Trainer};

const MARKER: &str = "yes";
const COME: &str = "here boy";
const RELEASE: &str = "okay";
const MAX_TRIES: usize = 12;

/// Says a word. Returns whether the dog knew it as a cue.
fn say(trainer: &mut Trainer, word: &str) -> bool {
    let take = trainer.new_take(word);
    trainer.say(&take).is_some_and(|(_, is_known)| is_known)
}

/// Says the marker, and tosses a treat. Returns whether the word made the dog expect that.
fn mark(trainer: &mut Trainer, take: &str) -> bool {
    let before = trainer.eyes.events.len();
    trainer.say(take);
    trainer.use_hand("t", Hand::Treat);
    trainer.eyes.watch(10.0, |eyes| !eyes.has_treats_lying());
    let is_expectant = |event: &Event| matches!(event, Event::Shows { feeling, .. } if feeling == "expectant");
    trainer.eyes.events[before..].iter().any(|(_, event)| is_expectant(event))
}

fn teach_sit(trainer: &mut Trainer) {
    for tries in 0.. {
        assert!(tries < 2 * MAX_TRIES, "it never learned the cue for a sit");
        let [cue, marker] = [CUE, MARKER].map(|word| trainer.new_take(word));
        trainer.await_sit();
        let is_known = tries >= 5 && trainer.say(&cue).is_some_and(|(_, is_known)| is_known);
        mark(trainer, &marker);
        if is_known {
            return;
        }
    }
}

/// Cues a sit, and releases it after this many seconds. Returns whether the dog stayed, and whether it knew its release.
fn stay(trainer: &mut Trainer, seconds: f32) -> [bool; 2] {
    let marker = trainer.new_take(MARKER);
    trainer.await_standing();
    if !say(trainer, CUE) || trainer.eyes.watch(seconds, |eyes| !eyes.is_doing("sit")) {
        return [false; 2];
    }
    let is_released = seconds >= 3.0 && say(trainer, RELEASE) && !trainer.eyes.is_doing("sit");
    mark(trainer, &marker);
    [true, is_released]
}

/// Sends the dog off after a treat, and calls it. Returns whether it came on cue.
fn recall(desk: &Desk, trainer: &mut Trainer) -> bool {
    let [cue, marker] = [COME, MARKER].map(|word| trainer.new_take(word));
    desk.keyboard("keyup", "space");
    desk.keyboard("key", "slash");
    trainer.eyes.pause(0.5);
    desk.type_line("put treat 7 9");
    assert!(trainer.eyes.watch(20.0, |eyes| eyes.place_of(Thing::Bait).is_some()), "no treat was put down");
    desk.keyboard("key", "Escape");
    desk.keyboard("keydown", "space");
    trainer.eyes.watch(20.0, |eyes| eyes.place_of(Thing::Bait).is_none() && !eyes.is_doing("eat"));
    let has_come = trainer.say(&cue).is_some_and(|(_, is_known)| is_known) && trainer.eyes.is_doing("come");
    trainer.eyes.watch(10.0, |eyes| eyes.dogs().all(|dog| dog.motion.footing.position().x < 3.0));
    mark(trainer, &marker);
    has_come
}

#[test]
#[ignore = "it takes eight minutes of real time"]
fn a_spoken_marker_a_stay_and_a_recall_are_taught_with_no_click() {
    let desk = Desk::bare().with_screen().with_sound();
    let mut trainer = Trainer::arrive(&desk, 0);
    desk.keyboard("key", "Tab");
    desk.keyboard("keydown", "space");
    trainer.eyes.pause(2.0);
    let pairings = Vec::from_iter((0..10).map(|_| {
        let marker = trainer.new_take(MARKER);
        mark(&mut trainer, &marker)
    }));
    println!("the word made it expect a treat: {pairings:?}");
    assert!(!pairings[0] && pairings[9]);

    teach_sit(&mut trainer);
    let mut seconds: f32 = 1.0;
    let stays = (0..3 * MAX_TRIES).position(|_| {
        let [has_stayed, was_released] = stay(&mut trainer, seconds);
        println!("a stay of {seconds:.1} s: held {has_stayed}, released {was_released}");
        let is_done = seconds >= 30.0 && was_released;
        seconds = (seconds * if has_stayed { 1.35 } else { 0.7 }).min(30.0);
        is_done
    });
    assert!(stays.is_some());

    let recalls = (0..MAX_TRIES).position(|_| recall(&desk, &mut trainer));
    println!("it came on cue after {recalls:?} recalls");
    assert!(recalls.is_some());
}
