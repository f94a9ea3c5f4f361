//! Tests that the benchmarks really do the work that they time. No time is checked here.

use std::sync::Arc;

use courtyard_eval::performance::{TrainedDog, brains, load, synthetic_speakers};

#[test]
fn trained_dogs_answer_and_learn_in_a_world_and_over_sockets() {
    let trained_dogs: Arc<[TrainedDog]> = TrainedDog::train_several(&synthetic_speakers()[..1]).unwrap().into();
    let report = brains::dogs(&trained_dogs, 6, 40).unwrap();
    let value = |title| report.value(title).unwrap();
    assert!(value("answered") >= 0.9 && value("rewards_credited") >= 0.8 * value("words_matched"), "{report}");
    assert!(value("words_matched") >= 40.0, "{report}");

    let plan = load::LoadPlan {
        clients: 4,
        dogs: 4,
        trained_dogs,
        seconds: 7,
        are_walkers: false,
        spread: load::Spread::OneSpot,
        skips_warm_up: true,
    };
    let report = load::measure(&plan, None).unwrap();
    let value = |title| report.value(title).unwrap();
    assert_eq!([value("dropped"), value("people_in_view"), value("dogs_in_view")], [0.0, 3.0, 4.0], "{report}");
    for title in ["clicks_with_a_reaction", "rewards_credited", "bytes_per_client_s", "tick_p99_ms", "click_p99_ms"] {
        assert!(value(title) > 0.0, "{report}");
    }
}
