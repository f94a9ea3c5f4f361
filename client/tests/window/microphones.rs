//! Microphones as a sound server really offers them, and when the window listens to one.

use std::time::Duration;

use crate::desk::{Desk, eventually};

/// The doctor's line about the microphone, while `speak` is called again and again.
fn diagnosis(desk: &Desk, speak: impl Fn()) -> String {
    let mut doctor = desk.start_courtyard(&["doctor", "--data", "data"]);
    eventually("the doctor to finish", || {
        speak();
        std::thread::sleep(Duration::from_millis(700));
        doctor.has_ended().then_some(())
    });
    doctor.output().lines().rfind(|line| line.starts_with("microphone")).unwrap().into()
}

fn diagnosis_with_a_word_on_the_speakers(desk: &Desk) -> String {
    let word = desk.record("banana", 1);
    diagnosis(desk, || assert!(desk.play(&word).status().success()))
}

#[test]
fn a_24_bit_microphone_gives_words_and_no_noise() {
    for format in ["s24le", "s24-32le"] {
        let desk = Desk::bare().with_speakers();
        desk.plug_in_microphone("studio", format);
        let line = diagnosis_with_a_word_on_the_speakers(&desk);
        assert!(line.contains("A word was heard clearly"), "{format}: {line}");
    }
}

#[test]
fn the_speakers_sound_is_no_microphone_unless_it_is_picked() {
    let desk = Desk::bare().with_speakers();
    let line = diagnosis_with_a_word_on_the_speakers(&desk);
    assert!(line.contains("FAILED") && line.contains("sound of the speakers"), "{line}");
    desk.write_settings("microphone = \"pulseaudio:room.monitor\"");
    let line = diagnosis_with_a_word_on_the_speakers(&desk);
    assert!(line.contains("note") && line.contains("calls and videos"), "{line}");
}

#[test]
fn a_pipe_that_sends_nothing_between_words_is_a_microphone() {
    let desk = Desk::bare().with_speakers();
    let pipe = desk.path("pipe");
    desk.pactl(&["load-module", "module-pipe-source", &format!("file={pipe} format=s16le rate=22050 channels=1")]);
    let line = diagnosis(&desk, || {});
    assert!(line.contains("note") && line.contains("only silence"), "{line}");

    const WAV_HEADER_BYTES: usize = 44;
    let word = std::fs::read(desk.record("banana", 1)).unwrap();
    let line = diagnosis(&desk, || {
        if desk.is_microphone_open() {
            std::fs::write(&pipe, &word[WAV_HEADER_BYTES..]).unwrap();
        }
    });
    assert!(line.contains("A word was heard"), "{line}");
}

#[test]
fn the_window_follows_the_microphone_and_never_falls_back_on_the_speakers() {
    let desk = Desk::bare().with_screen().with_speakers();
    let await_source = |name: &str| eventually(name, || desk.recorded_source().filter(|source| source == name));
    let first = desk.plug_in_microphone("first", "s16le");
    let _window = desk.start_courtyard(&["--data", "data", "--listen", "127.0.0.1:0"]);
    await_source("first");
    let headset = desk.plug_in_microphone("headset", "s16le");
    await_source("headset");
    desk.pactl(&["unload-module", &headset]);
    await_source("first");

    // As a Bluetooth headset does when it changes its profile.
    desk.pactl(&["unload-module", &first]);
    let first = desk.plug_in_microphone("first", "s32le");
    await_source("first");

    desk.pactl(&["unload-module", &first]);
    for _ in 0..50 {
        assert_eq!(desk.recorded_source(), None);
        std::thread::sleep(Duration::from_millis(100));
    }
}
