//! Tests of endpoint detection, echo suppression and pitch, on synthetic speech.

use std::f32::consts::{PI, TAU};

use courtyard_ear::{Ear, Hearing, RATE, Recording};
use courtyard_protocol::Cepstrum;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A syllable: a buzz with two formants, which swells and fades.
fn syllable(rate: u32, seconds: f32, pitch: f32, formant: f32) -> Vec<f32> {
    let sample = |time: f32| {
        let harmonic = |order: u16| {
            let hertz = pitch * f32::from(order);
            let resonance = |centre: f32| 1.0 / (1.0 + ((hertz - centre) / 150.0).powi(2));
            (resonance(formant) + 0.5 * resonance(2.6 * formant)) * (TAU * hertz * time).sin()
        };
        0.05 * (PI * time / seconds).sin() * (1..=(3500.0 / pitch) as u16).map(harmonic).sum::<f32>()
    };
    (0..(seconds * rate as f32) as u32).map(|index| sample(index as f32 / rate as f32)).collect()
}

fn word() -> Vec<f32> {
    syllable(RATE, 0.4, 130.0, 600.0)
}

fn silence(seconds: f32) -> Vec<f32> {
    vec![0.0; (seconds * RATE as f32) as usize]
}

fn hiss(seconds: f32, amplitude: f32) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    silence(seconds).iter().map(|_| random.random_range(-amplitude..amplitude)).collect()
}

fn scaled(samples: &[f32], gain: f32) -> Vec<f32> {
    samples.iter().map(|sample| sample * gain).collect()
}

fn mixed(mut under: Vec<f32>, over: &[f32], at_seconds: f32) -> Vec<f32> {
    for (sum, sample) in under.iter_mut().skip((at_seconds * RATE as f32) as usize).zip(over) {
        *sum += sample;
    }
    under
}

/// An ear that has had a second of quiet.
fn ear() -> Ear {
    let mut ear = Ear::new(RATE).unwrap();
    ear.hear(&hiss(1.0, 1e-4));
    ear
}

fn words(heard: &[Hearing]) -> usize {
    heard.iter().filter(|hearing| **hearing == Hearing::Ends).count()
}

fn cepstra(heard: &[Hearing]) -> Vec<Cepstrum> {
    heard
        .iter()
        .flat_map(|hearing| if let Hearing::Continues(cepstra) = hearing { cepstra.clone() } else { vec![] })
        .collect()
}

fn loudest_levels(heard: &[Hearing]) -> [f32; Cepstrum::BANDS] {
    let louder = |peaks: [f32; 26], levels: [f32; 26]| std::array::from_fn(|band| peaks[band].max(levels[band]));
    cepstra(heard).iter().map(Cepstrum::levels).reduce(louder).unwrap()
}

#[test]
fn a_word_streams_while_it_is_said_and_ends_soon_after() {
    let mut ear = ear();
    let so_far = ear.hear(&word()[..3200]);
    assert!(matches!(so_far[..], [Hearing::Begins { .. }, Hearing::Continues(_)]), "{so_far:?}");
    assert_eq!(words(&ear.hear(&word()[3200..])), 0);
    assert_eq!(words(&ear.hear(&silence(0.3))), 1);
}

#[test]
fn every_rate_and_buffer_size_hears_the_same_word() {
    let hear = |rate: u32, buffer: usize| {
        let quiet = vec![0.0; rate as usize / 2];
        let mut ear = Ear::new(rate).unwrap();
        [&quiet[..], &syllable(rate, 0.4, 130.0, 600.0), &quiet]
            .concat()
            .chunks(buffer)
            .flat_map(|part| ear.hear(part))
            .collect::<Vec<_>>()
    };
    let expected = loudest_levels(&hear(RATE, 800));
    for rate in [8000, 22_050, 44_100, 44_101, 48_000, 192_000] {
        let heard = hear(rate, 441);
        assert_eq!(words(&heard), 1, "{rate} Hz");
        assert_eq!(cepstra(&heard), cepstra(&hear(rate, 5000)), "{rate} Hz");
        for (band, (level, expected)) in loudest_levels(&heard).iter().zip(expected).enumerate().take(17) {
            assert!((level - expected).abs() < 1.0, "{rate} Hz, band {band}: {level} dB, not {expected}");
        }
    }
}

#[test]
fn the_threshold_follows_the_noise_up_and_down() {
    let mut ear = ear();
    assert_eq!(words(&ear.hear(&hiss(8.0, 0.02))), 0, "a fan that starts is no word");
    assert_eq!(words(&ear.hear(&mixed(hiss(2.0, 0.02), &word(), 0.5))), 1);
    let whisper = scaled(&word(), 0.02);
    assert_eq!(words(&ear.hear(&mixed(hiss(4.0, 0.02), &whisper, 3.0))), 0);
    assert_eq!(words(&ear.hear(&mixed(hiss(2.0, 1e-4), &whisper, 0.8))), 1, "once the fan stops, the whisper is heard");
}

#[test]
fn a_bang_is_no_word() {
    let bang: Vec<f32> =
        hiss(0.3, 0.8).iter().zip(0..).map(|(sample, index)| sample * (index as f32 / -250.0).exp()).collect();
    assert_eq!(words(&ear().hear(&mixed(silence(1.0), &bang, 0.1))), 0);
}

/// Synthetic talk: syllables with short gaps, for about this many seconds.
fn talk(seconds: f32) -> Vec<f32> {
    let next = |n: usize| [syllable(RATE, 0.25, 120.0, 400.0 + 90.0 * (n % 5) as f32), silence(0.08)].concat();
    (0..(seconds / 0.33) as usize).flat_map(next).collect()
}

/// The times at which the ear ends phrases in these samples, in seconds.
fn ends(samples: &[f32]) -> Vec<f32> {
    let mut ear = ear();
    let ticks = samples.chunks(160).enumerate().filter(|(_, tick)| words(&ear.hear(tick)) > 0);
    ticks.map(|(index, _)| (index + 1) as f32 / 100.0).collect()
}

#[test]
fn a_phrase_of_six_seconds_is_heard_whole() {
    let heard = ear().hear(&[talk(6.0), silence(0.5)].concat());
    assert_eq!(words(&heard), 1);
    assert!(cepstra(&heard).len() >= 600);
}

#[test]
fn endless_talk_becomes_the_background_and_the_next_word_is_heard() {
    let mut ear = ear();
    assert!(ear.hear(&talk(10.0)).contains(&Hearing::Abandoned));
    assert_eq!(ear.hear(&talk(20.0)), []);
    assert_eq!(words(&ear.hear(&silence(1.2))), 0);
    assert_eq!(words(&ear.hear(&mixed(silence(1.0), &scaled(&word(), 0.2), 0.0))), 1);
}

#[test]
fn a_word_over_quieter_talk_ends_without_waiting_for_a_pause() {
    for (begins, longest_wait) in [(0.3, 1.0), (3.0, 0.6), (12.0, 0.6)] {
        let ends = ends(&mixed(scaled(&talk(15.0), 0.25), &word(), begins));
        assert!(ends.iter().any(|end| (0.0..longest_wait).contains(&(end - begins - 0.4))), "{begins} s: {ends:?}");
    }
}

#[test]
fn a_rooms_ringing_hardly_delays_the_end() {
    let echo = |room, index: u8| mixed(room, &scaled(&word(), 0.75f32.powi(index.into())), 0.031 * f32::from(index));
    let ends = ends(&(0..25).fold(silence(2.0), echo));
    assert!(matches!(ends[..], [end] if end < 0.4 + 0.5), "{ends:?}");
}

#[test]
fn the_intonation_follows_the_pitch() {
    let rising = [syllable(RATE, 0.3, 120.0, 600.0), syllable(RATE, 0.3, 180.0, 600.0), silence(0.5)].concat();
    let heard = ear().hear(&rising);
    let [.., Hearing::Intonation(hertz), Hearing::Pitch { .. }, Hearing::Ends] = &heard[..] else {
        panic!("{heard:?}")
    };
    assert_eq!(hertz.len(), cepstra(&heard).len().div_ceil(2));
    let voiced = Vec::from_iter(hertz.iter().filter(|hertz| **hertz > 0));
    assert_eq!([voiced[voiced.len() / 4], voiced[voiced.len() * 3 / 4]], [&120, &180]);
}

#[test]
fn an_ear_that_is_not_listening_sends_nothing() {
    let mut ear = ear();
    ear.set_listening(false);
    assert_eq!(ear.hear(&mixed(silence(1.0), &word(), 0.1)), []);
    ear.set_listening(true);
    assert_eq!(words(&ear.hear(&mixed(silence(1.0), &word(), 0.1))), 1);
}

#[test]
fn a_reset_abandons_the_word_and_keeps_nothing_of_it() {
    let mut ear = ear();
    ear.hear(&word()[..4000]);
    assert_eq!(ear.reset(), Some(Hearing::Abandoned));
    let later = mixed(silence(1.5), &word(), 0.5);
    assert_eq!(ear.hear(&later), Ear::new(RATE).unwrap().hear(&later));
}

#[test]
fn samples_that_are_not_numbers_do_no_lasting_harm() {
    let mut ear = Ear::new(48_000).unwrap();
    ear.hear(&[f32::NAN, f32::INFINITY, f32::MAX, 0.0].repeat(100));
    ear.hear(&[0.0; 96_000]);
    assert_eq!(words(&ear.hear(&[syllable(48_000, 0.4, 130.0, 600.0), vec![0.0; 24_000]].concat())), 1);
}

fn bark() -> Vec<f32> {
    [syllable(RATE, 0.11, 420.0, 900.0), silence(0.05), syllable(RATE, 0.11, 380.0, 800.0)].concat()
}

/// Returns a sound as heard through a small loudspeaker with no bass, in a room that reverberates.
fn from_the_speakers(sound: &[f32]) -> Vec<f32> {
    let thin: Vec<f32> = sound.windows(2).map(|pair| pair[1] - 0.8 * pair[0]).collect();
    let reflections = [(0.0, 2.0), (0.011, 0.9), (0.029, -0.7), (0.053, 0.4), (0.09, -0.2), (0.15, 0.08)];
    reflections.iter().fold(silence(0.6), |room, &(delay, gain)| mixed(room, &scaled(&thin, gain), delay))
}

#[test]
fn the_games_own_bark_is_no_word() {
    for delay in [0.02, 0.125, 0.3] {
        let microphone = mixed(hiss(1.5, 1e-4), &from_the_speakers(&bark()), delay);
        assert_eq!(words(&ear().hear(&microphone)), 1, "unwarned, the ear takes it for one");
        let mut warned = ear();
        warned.expect_echo(&Recording::new(&bark(), RATE).unwrap(), 0.5);
        assert_eq!(words(&warned.hear(&microphone)), 0, "after {delay} s");
    }
}

#[test]
fn a_word_said_over_a_bark_is_still_heard() {
    let bark = Recording::new(&bark(), RATE).unwrap();
    let spoken = mixed(hiss(1.5, 1e-4), &word(), 0.1);
    let mut on_headphones = ear();
    on_headphones.expect_echo(&bark, 1.0);
    assert_eq!(cepstra(&on_headphones.hear(&spoken)), cepstra(&ear().hear(&spoken)));

    let mut on_speakers = ear();
    let echo = scaled(&from_the_speakers(bark.samples()), 0.5);
    for (microphone, expected) in [(hiss(1.5, 1e-4), 0), (spoken, 1)] {
        on_speakers.expect_echo(&bark, 1.0);
        assert_eq!(words(&on_speakers.hear(&mixed(microphone, &echo, 0.1))), expected);
    }
}

fn pitch(heard: &[Hearing]) -> Option<f32> {
    match heard {
        [.., Hearing::Pitch { hertz }, Hearing::Ends] => Some(*hertz),
        [.., Hearing::Ends] => None,
        _ => panic!("no word was heard"),
    }
}

#[test]
fn a_voice_has_its_pitch_at_any_rate_and_buffer_size() {
    for (rate, buffer) in [(8000, 80), (48_000, 1_000_000)] {
        for hertz in [72.0, 110.0, 200.0, 310.0, 590.0] {
            let quiet = vec![0.0; 5 * rate as usize];
            let stream = [&quiet[..], &syllable(rate, 0.4, hertz, 600.0), &quiet].concat();
            let mut ear = Ear::new(rate).unwrap();
            let found = pitch(&stream.chunks(buffer).flat_map(|part| ear.hear(part)).collect::<Vec<_>>());
            assert!(found.is_some_and(|found| (found / hertz - 1.0).abs() < 0.01), "{found:?}, not {hertz} Hz");
        }
    }
}

#[test]
fn a_word_held_back_for_an_echo_keeps_its_pitch() {
    let mut ear = ear();
    ear.expect_echo(&Recording::new(&bark().repeat(4), RATE).unwrap(), 1.0);
    let heard: Vec<Hearing> = mixed(silence(2.0), &word(), 0.1).chunks(160).flat_map(|part| ear.hear(part)).collect();
    assert_eq!(pitch(&heard).map(f32::round), Some(130.0));
}

fn tone(seconds: f32, hertz: f32) -> Vec<f32> {
    (0..silence(seconds).len()).map(|index| 0.1 * (TAU * hertz * index as f32 / RATE as f32).sin()).collect()
}

#[test]
fn whistles_and_hisses_are_words_with_no_pitch() {
    let pips = [tone(0.06, 2000.0), silence(0.15), tone(0.06, 2000.0)].concat();
    for sound in [tone(1.8, 1000.0), tone(0.1, 3000.0), pips, hiss(0.4, 0.1)] {
        let heard = ear().hear(&mixed(silence(2.5), &sound, 0.1));
        assert_eq!((words(&heard), pitch(&heard)), (1, None));
    }
}
