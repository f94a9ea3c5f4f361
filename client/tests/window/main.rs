//! The real `courtyard` program, under Xvfb, with speech arriving through cpal from PulseAudio.
#![cfg(target_os = "linux")]

mod agent;
mod desk;
mod film;
mod guest;
mod market;
mod microphones;
mod onlooker;
mod props;
mod skills;
mod trainer;

use courtyard_ear::Recording;
use courtyard_eval::acoustics::living_room;
use courtyard_guide::Step;
use courtyard_protocol::{Event, Hand, Thing};

use desk::{Desk, eventually};
use onlooker::Onlooker;
use trainer::{CUE, OTHER_WORD, Trainer};

/// The impulse response in the file that `COURTYARD_ROOM` names, or else a made-up one.
fn room() -> Vec<f32> {
    let measured = std::env::var_os("COURTYARD_ROOM").map(|file| Recording::read(file.as_ref()).unwrap());
    measured.map_or_else(living_room, |response| response.samples().to_vec())
}

#[test]
fn a_spoken_cue_is_taught_in_a_room_and_is_obeyed_in_a_sentence_and_again_tomorrow() {
    let desk = Desk::bare().with_screen().with_sound().in_room(room());
    let began = std::time::Instant::now();
    let mut trainer = Trainer::arrive(&desk, 0);
    check_push_to_talk_and_mute(&desk, &mut trainer);

    // The talk key stays down from here on, so the game's own sounds are all heard.
    let before = trainer.eyes.events.len();
    let mut goes = Vec::new();
    for (key, hand) in [("x", Hand::Scold), ("p", Hand::Pet)] {
        trainer.await_standing();
        trainer.use_hand(key, hand);
    }
    trainer.follow_the_guide(|step, _| goes.push(step));
    println!("the guide's lesson ended {:.0?} after the window was started, in these goes: {goes:?}", began.elapsed());
    let said = goes.iter().filter(|step| ![Step::Charge, Step::Capture].contains(step)).count();
    // One is allowed, since a busy machine can tear a hole in a sound.
    let echoes = trainer.eyes.words(before).count().saturating_sub(said);
    assert!(echoes <= 1, "{echoes} of the game's own sounds were taken for words");

    let today = (0..6).filter(|_| trainer.ask(CUE)).count();
    let confused = (0..3).filter(|_| trainer.ask(OTHER_WORD)).count();
    println!("{echoes} echoes, {today} of 6 obeyed, {confused} of 3 other words obeyed");
    assert!(today >= 4 && confused <= 1);
    let in_sentence = (0..5).filter(|_| trainer.ask(&format!("Come on Rex, {CUE} for me now"))).count();
    let confused = (0..3).filter(|_| trainer.ask("Come on Rex, look at me now")).count();
    println!("{in_sentence} of 5 obeyed in a sentence, {confused} of 3 sentences with no cue obeyed");
    assert!(in_sentence >= 3 && confused <= 1);

    desk.keyboard("keyup", "space");
    desk.keyboard("key", "ctrl+q");
    assert!(trainer.window.status().success());
    drop(trainer);

    let mut trainer = Trainer::arrive(&desk, 100);
    assert_eq!(trainer.eyes.dogs().count(), 1, "the same puppy is there, and no other");
    assert_eq!(desk.guide_step(), Step::Lure);
    desk.keyboard("keydown", "space");
    trainer.eyes.pause(2.0);
    let tomorrow = (0..5).filter(|_| trainer.ask(CUE)).count();
    println!("{tomorrow} of 5 obeyed after reopening");
    assert!(tomorrow >= 3);

    check_lure_and_gesture(&desk, &mut trainer);
    trainer.window.terminate();
    assert!(trainer.window.status().success());
}

/// Checks the talk key and the mute key. It leaves the talk key down.
fn check_push_to_talk_and_mute(desk: &Desk, trainer: &mut Trainer) {
    let take = trainer.new_take(OTHER_WORD);
    assert_eq!(trainer.say(&take), None, "in company, a word needs the talk key");
    desk.keyboard("keydown", "space");
    desk.keyboard("key", "m");
    eventually("mute to close the microphone", || (!desk.is_microphone_open()).then_some(()));
    desk.keyboard("key", "m");
    eventually("the microphone to open again", || desk.is_microphone_open().then_some(()));
    trainer.eyes.pause(1.0);
    assert!((0..3).any(|_| trainer.say(&take).is_some()), "with the talk key down, a word is heard");
}

/// Checks the lure and a gesture, with the mind panel open, which must leave the keys working.
fn check_lure_and_gesture(desk: &Desk, trainer: &mut Trainer) {
    trainer.await_standing();
    let eyes = &mut trainer.eyes;
    desk.keyboard("key", "Tab");
    desk.keyboard("key", "l");
    assert!(eyes.watch(30.0, |eyes| eyes.is_doing("follow")), "the puppy never took up the lure");
    let start = eyes.place_of(Thing::Lure).unwrap();
    eyes.pause(2.0);
    assert_eq!(eyes.place_of(Thing::Lure), Some(start), "the lure keeps still while the camera rises");

    desk.keyboard("keydown", "f");
    let is_low = |eyes: &Onlooker| eyes.place_of(Thing::Lure).is_some_and(|lure| lure.y < 0.05);
    assert!(eyes.watch(30.0, |eyes| is_low(eyes) && eyes.is_in_posture("down")), "a low lure brought no down");
    desk.keyboard("keyup", "f");
    desk.move_pointer(60, 0);
    assert!(eyes.watch(30.0, |eyes| eyes.place_of(Thing::Lure).is_some_and(|lure| lure.distance(start) > 0.7)));

    desk.keyboard("keydown", "g");
    assert!(eyes.watch(30.0, |eyes| eyes.place_of(Thing::Hand).is_some() && eyes.place_of(Thing::Lure).is_none()));
    let before = eyes.events.len();
    desk.move_pointer(0, -45);
    let has_seen = |eyes: &Onlooker| eyes.events[before..].iter().any(|(_, event)| matches!(event, Event::Saw { .. }));
    assert!(eyes.watch(30.0, has_seen), "the puppy saw no gesture");
    desk.keyboard("keyup", "g");
    assert!(eyes.watch(30.0, |eyes| eyes.place_of(Thing::Hand).is_none()));
}

#[test]
fn the_doctor_hears_a_word_and_names_what_is_missing() {
    let marks = |report: &str| {
        let words = report.lines().map(|line| Vec::from_iter(line.split_whitespace().take(2)).join(" "));
        Vec::from_iter(
            words.filter(|it| ["graphics", "microphone", "connection"].iter().any(|name| it.starts_with(name))),
        )
    };
    let desk = Desk::bare().with_screen().with_sound();
    let mut doctor = desk.start_courtyard(&["doctor"]);
    let word = desk.record(OTHER_WORD, 1);
    eventually("the doctor to finish", || {
        desk.play(&word).status();
        std::thread::sleep(std::time::Duration::from_millis(700));
        doctor.has_ended().then_some(())
    });
    assert!(doctor.status().success() && doctor.output().contains("A word was heard"), "{}", doctor.output());

    let unused = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let desk = Desk::bare();
    let mut doctor = desk.start_courtyard(&["doctor", &format!("ws://{unused}")]);
    assert_eq!(doctor.status().code(), Some(1));
    let marks = marks(&doctor.output());
    assert_eq!([&marks[0], &marks[2]], ["graphics FAILED", "connection FAILED"]);
    assert!(!doctor.errors().contains("ALSA"), "{}", doctor.errors());
}

#[test]
fn no_display_is_a_message() {
    let desk = Desk::bare();
    let mut window = desk.start_courtyard(&[]);
    assert_eq!(window.status().code(), Some(1));
    let errors = window.errors();
    assert!(errors.contains("DISPLAY") && !errors.contains("panicked"), "{errors}");
}

#[test]
fn a_busy_port_is_a_message_and_can_be_tried_again() {
    let desk = Desk::bare().with_screen();
    let squatter = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = squatter.local_addr().unwrap().to_string();
    let mut window = desk.start_courtyard(&["--listen", &address]);
    eventually("the cause", || window.errors().contains("already in use").then_some(()));

    drop(squatter);
    desk.focus_window();
    desk.keyboard("key", "Return");
    assert_eq!(window.first_line(), format!("ws://{address}"));
}
