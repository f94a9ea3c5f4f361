//! Tests that the ear reports the words that overload the microphone.

use std::f32::consts::{PI, TAU};

use courtyard_ear::{Ear, Hearing};

/// A second of silence, and then a buzz that swells to `peak` and fades, through a microphone that stops at 1.
fn word(rate: u32, peak: f32) -> Vec<f32> {
    let buzz = |index: u32| {
        let time = index as f32 / rate as f32;
        (PI * time / 0.4).sin() * (1..20u8).map(|order| (TAU * 130.0 * f32::from(order) * time).cos()).sum::<f32>()
            / 19.0
    };
    let word = (0..rate * 2 / 5).map(|index| (peak * buzz(index)).clamp(-1.0, 1.0));
    std::iter::repeat_n(0.0, rate as usize).chain(word).collect()
}

#[test]
fn only_the_word_that_overloads_the_microphone_is_clipped_at_any_rate_and_in_any_pieces() {
    for rate in [8_000, 16_000, 22_050, 48_000] {
        let stream = [1.0, 4.0, 0.5, 0.0, 0.0].map(|peak| word(rate, peak)).concat();
        for piece in [37, 4096, stream.len()] {
            let mut ear = Ear::new(rate).unwrap();
            let heard = Vec::from_iter(stream.chunks(piece).flat_map(|samples| ear.hear(samples)));
            let endings = heard.windows(2).filter(|pair| pair[1] == Hearing::Ends);
            let clipped = Vec::from_iter(endings.map(|pair| pair[0] == Hearing::Clipped));
            assert_eq!(clipped, [false, true, false], "{rate} Hz in pieces of {piece}");
        }
    }
}
