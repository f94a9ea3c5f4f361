//! Tests of word models, on synthetic gliding tones.

use std::sync::Arc;

use super::{BANDS, Phrase, Utterance, WordModel};

/// A tone that glides between two bands, over noise at this level in each band.
fn glide(from: f32, to: f32, frames: usize, noise: f32) -> Phrase {
    let frame = |index: usize| {
        let peak = from + (to - from) * index as f32 / frames as f32;
        std::array::from_fn(|band| (-20.0 - 6.0 * (band as f32 - peak).abs().min(6.0)).max(noise))
    };
    Phrase::new(Arc::new(Utterance::new([noise; BANDS], (0..frames).map(frame)).unwrap()))
}

fn clean(take: u32) -> Phrase {
    glide(3.0 + (take % 3) as f32 / 2.0, 20.0, 36 + take as usize % 11, -100.0)
}

fn practised() -> WordModel {
    let mut model = WordModel::default();
    for take in 0..10 {
        model.learn(take, clean(take).whole());
    }
    model
}

#[test]
fn a_wrong_example_lets_no_stranger_in_and_is_soon_dropped() {
    let mut model = practised();
    model.learn(99, glide(20.0, 3.0, 40, -100.0).whole());
    assert!(model.relative_distance(&glide(20.0, 3.0, 42, -100.0)) > 1.0);
    for take in 10..14 {
        model.learn(take, clean(take).whole());
    }
    assert!(model.examples().all(|(id, _)| id != 99));
}

#[test]
fn a_noisy_day_replaces_no_clean_example() {
    let mut model = practised();
    for take in 10..40 {
        model.learn(take, glide(3.0, 20.0, 40, -45.0).whole());
    }
    assert!(model.examples().filter(|(id, _)| *id < 10).count() >= 9);
}

/// Yields words that are each a little less like the practised word than the one before.
fn strays() -> impl Iterator<Item = Phrase> {
    (0..280).map(|step| glide(3.5, 20.0 - step as f32 / 20.0, 40, -100.0))
}

fn stray_at(relative_distance: f32) -> Phrase {
    let model = practised();
    strays().find(|word| model.relative_distance(word) > relative_distance).unwrap()
}

fn ids_against(model: &WordModel) -> Vec<u32> {
    model.counterexamples().map(|(id, ..)| id).collect()
}

#[test]
fn a_counterexample_shuts_out_its_like_until_one_is_rewarded() {
    let mut model = practised();
    let stranger = stray_at(0.92);
    assert!(model.relative_distance(&stranger) <= 1.0);
    model.learn_against(20, &stray_at(0.95), false);
    assert!(model.relative_distance(&stranger) > 1.0);
    assert_eq!(model.relative_distance(&clean(12)), practised().relative_distance(&clean(12)));
    model.learn(21, clean(21).whole());
    assert_eq!(ids_against(&model), [20]);
    model.learn(22, stranger.whole());
    assert!(ids_against(&model).is_empty());
}

#[test]
fn a_counterexample_inside_the_model_is_refused() {
    let mut model = practised();
    model.learn_against(20, &clean(20), true);
    model.learn_against(21, &stray_at(0.75), false);
    model.learn_against(22, &stray_at(0.75), true);
    assert_eq!(ids_against(&model), [22]);
}

#[test]
fn few_counterexamples_are_kept_and_sure_ones_longest() {
    let mut model = practised();
    let stranger = stray_at(0.95);
    for id in 20..30 {
        model.learn_against(id, &stranger, id == 21);
    }
    assert_eq!(ids_against(&model), [21, 27, 28, 29]);
}

#[test]
fn a_restored_model_judges_as_it_did() {
    let mut model = practised();
    model.learn_against(10, &stray_at(0.95), true);
    for take in 11..15 {
        model.learn(take, clean(take).whole());
    }
    let copy = |sound: &Utterance| Arc::new(Utterance::from_bytes(sound.as_bytes()).unwrap());
    let mut restored = WordModel::default();
    for (id, word) in model.examples() {
        restored.learn(id, copy(word));
    }
    let judges_alike =
        |restored: &WordModel| strays().all(|word| restored.relative_distance(&word) == model.relative_distance(&word));
    assert!(!judges_alike(&restored));
    for (id, word, sure) in model.counterexamples() {
        restored.restore_against(id, copy(word), sure);
    }
    assert!(judges_alike(&restored));
}

#[test]
fn only_models_and_takes_of_one_word_are_alike() {
    let mut same = WordModel::default();
    let mut other = WordModel::default();
    assert_eq!([same.model_distance(&practised()), practised().model_distance(&same)], [f32::INFINITY; 2]);
    same.learn(0, clean(14).whole());
    other.learn(0, glide(20.0, 3.0, 40, -100.0).whole());
    assert!(practised().model_distance(&same) < 1.0 && same.model_distance(&practised()) < 1.0);
    assert!(practised().model_distance(&other) > 1.2);
    assert!(clean(1).resembles(&clean(2)) && !clean(1).resembles(&glide(20.0, 3.0, 40, -100.0)));
}

#[test]
fn any_stored_sound_has_a_relative_distance() {
    let mut model = practised();
    let sounds = (0..BANDS).flat_map(|band| [1, 2, 9, 700].map(|frames| (band, frames))).map(|(band, frames)| {
        let tone = std::array::from_fn(|other| if other == band { 17.0 } else { -110.0 });
        let frame = |index: usize| if index % 97 < 9 { tone } else { [-110.0; BANDS] };
        Phrase::new(Arc::new(Utterance::new([-110.0; BANDS], (0..frames).map(frame)).unwrap()))
    });
    for (id, word) in (10..).zip(sounds) {
        assert!(model.relative_distance(&word).is_finite());
        model.learn(id, word.whole());
    }
}
