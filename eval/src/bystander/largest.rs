//! Generators of uploaded files and spoken phrases that are as large as the server's limits allow, and of a rule file
//! that is costly to run.

use std::fmt::Write;
use std::sync::Arc;

use anyhow::Context;
use courtyard_brain::hearing::{Spectrum, Utterance};
use courtyard_imitation::{Act, Graph, Kept, Node, Recording, Sample, View};
use courtyard_protocol::limits::{UPLOAD_BYTES, WORD_CEPSTRA};
use courtyard_protocol::{Cepstrum, Intent};
use courtyard_world::memory::{Example, Verdict};
use courtyard_world::{SavedDog, SavedPerson};
use glam::Vec2;
use serde_json::json;

use super::heavy_user::NAME;
use crate::trainer::TRICKS;

const CUES: usize = 32;
/// How many positive examples of its word each cue has in the generated dog file.
const TRUE_EXAMPLES: usize = 10;
/// How many examples each cue has in the generated dog file, including its four counterexamples.
const ALL_EXAMPLES: usize = 14;
const EXAMPLE_FRAMES: usize = 380;
const SILENCE: Spectrum = [-90.0; Cepstrum::BANDS];

/// Returns the spectra of a synthetic warbling sound that stands in for a spoken word. It differs clearly with `cue`,
/// and slightly with `take`, which numbers the repetitions of one cue.
fn warble(cue: usize, take: usize, frames: usize) -> impl Iterator<Item = Spectrum> {
    let pace = 0.03 + 0.005 * cue as f32;
    let tilt = 0.2 + 0.02 * cue as f32;
    (0..frames).map(move |frame| {
        std::array::from_fn(|band| {
            let grain = ((frame * 31 + band * 17 + take * 7) * (take + 3) % 13) as f32 / 2.0;
            -38.0 + 15.0 * (pace * frame as f32 + tilt * band as f32).sin() + grain
        })
    })
}

/// Returns the intents that say the longest allowed phrase, which resembles one of the cues in [`dog_file`].
pub(super) fn phrase(number: usize, seen: u64) -> Vec<Intent> {
    let cepstra = Vec::from_iter(warble(number % CUES, 20 + number, WORD_CEPSTRA).map(|it| Cepstrum::from_levels(&it)));
    let parts = cepstra.chunks(100).map(|part| Intent::WordContinues { cepstra: part.into() });
    let begins = Intent::WordBegins { noise: Cepstrum::from_levels(&SILENCE), seen };
    [begins].into_iter().chain(parts).chain([Intent::WordEnds]).collect()
}

/// Returns a dog file with the most cues and examples that a dog may have.
pub(super) fn dog_file() -> anyhow::Result<String> {
    let ids = CUES * (ALL_EXAMPLES + 1);
    let mut cues = Vec::new();
    let mut tuples = Vec::new();
    for (cue, trick) in (0..CUES).zip(TRICKS.into_iter().cycle()) {
        let id = 1 + cue * (ALL_EXAMPLES + 1);
        let examples = (0..ALL_EXAMPLES).filter_map(|take| {
            let verdict = if take < TRUE_EXAMPLES { Verdict::Is } else { Verdict::IsNot };
            let sound = Arc::new(Utterance::new(SILENCE, warble(cue, take, EXAMPLE_FRAMES))?);
            Some(Example { id: (id + 1 + take) as u32, voice: NAME.into(), verdict, sound })
        });
        cues.push(json!({"id": id, "trick": trick, "signal": {"spoken": Vec::from_iter(examples)}}));
        let [rewards, scolds] = [vec![1, 1, 1], Vec::new()].map(|trials| json!({"trials": trials, "since_last": 0}));
        let record = json!({"rewards": rewards, "scolds": scolds, "worth": 1, "propagated": 0, "practice": 20});
        tuples.push(json!({"trick": trick, "cue": id, "specialised": true, "record": record}));
    }
    let memory = serde_json::from_value(json!({
        "clicker_charge": 1, "next_id": ids + 1, "age": 1000, "lured_ever": 0, "chains_ever": 0,
        "temper": {"drives": [0.5, 0.5, 0.1], "valence": 0, "arousal": 0},
        "tricks": [], "watched_paths": [], "cues": cues, "tuples": tuples, "trials": [],
    }))?;
    let dogs = vec![(1, SavedDog { name: "Large".into(), ..SavedDog::default() }, memory)];
    Ok(SavedPerson { dogs, ..SavedPerson::default() }.files().remove(0).1)
}

/// Returns a graph file at the limits: 4,096 nodes, 8,192 arcs, 400 recordings and 100,000 samples.
pub(super) fn graph_file() -> anyhow::Result<String> {
    let mut person = SavedPerson::default();
    let graph = &mut person.agent.graph;
    for id in 1..=4096_u32 {
        graph.nodes.insert(id, Node::new(Act::new(format!("Say{id}()"), "Hall", "Hall"), 1, 1, String::new()));
        graph.arcs.extend([(id - 1, id), (id, id)]);
    }
    for id in 1..=400_u32 {
        let at = |tick: u32| Vec2::new(0.1 * tick as f32, (0.05 * (tick + id) as f32).sin());
        let samples = Vec::from_iter((0..250).map(|tick| Sample::new(at(tick), 0.0)));
        let recording: Recording =
            serde_json::from_value(json!({"samples": samples, "views": [[0, View::default()]]}))?;
        graph.recordings.insert(id, Kept::new((id - 1, id), 1, false, recording.into()));
    }
    Graph::restore(graph.clone())?;
    Ok(person.files().pop().context("a person has no graph file")?.1)
}

/// Returns the largest allowed file of pedestrians' tracks, each crossing a street on its own curve.
pub(super) fn pedestrians() -> String {
    let mut file = String::new();
    for person in 0.. {
        for step in 0..25 {
            let x = 0.5 * step as f32;
            let y = (0.02 * (person % 17 * step) as f32).sin();
            writeln!(file, "{} {person} {x:.1} 0 {y:.2}", 10 * (person + step)).ok();
        }
        if file.len() + 1000 > UPLOAD_BYTES {
            break;
        }
    }
    file
}

/// Returns a dog file of the largest size with a wrong checksum, so that it is refused only after it has all been
/// parsed.
pub(super) fn bad_dog_file() -> String {
    let memory = r#"{"a":0},"#.repeat(UPLOAD_BYTES / 8 - 20);
    format!(r#"{{"format": "courtyard-dog", "version": 1, "checksum": "0", "memory": [{memory}0]}}"#)
}

/// Returns a rule file in which a timeout's guard, a message's guard and a line of the scene's display board each cost
/// a million operations to evaluate.
pub(super) fn rule_file() -> String {
    let never = "many.exists(x, sum(many) < x)";
    format!(
        r#"name = "Costly"
        roles = {{ guest = {{}} }}
        settings = {{ many = {{ type = "list of int", start = [{ones}] }} }}
        messages = {{ Work = {{ particle = "inform", fields = {{ n = "int" }} }} }}
        [scenes.Hall]
        roles = {{ guest = {{}} }}
        states = ["open", "shut"]
        board = {{ Never = "{{{never}}}" }}
        arcs = [
            {{ from = "open", to = "shut", after = 0, guard = "{never}" }},
            {{ from = "shut", to = "open", after = 1 }},
            {{ message = "Work(n)", sender = "guest", guard = "n > 0 && !{never}" }},
        ]"#,
        ones = "1,".repeat(1000)
    )
}
