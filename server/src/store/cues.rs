//! Loading and saving a dog's cues, and the recorded examples of each.
//!
//! Cues and examples draw their ids from one sequence. Once written, an example never changes.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, bail};
use courtyard_world::memory::{Association, CueMemory, Example, GestureExample, Signal, Utterance, Verdict};
use sqlx::SqliteConnection;

use super::batch::{Batch, push};

/// The value of `examples.layout` for a blob that holds a sound.
const SOUND_LAYOUT: u32 = 1;
/// The value of `examples.layout` for a blob that holds a gesture's points.
const GESTURE_LAYOUT: u32 = 2;

#[derive(sqlx::FromRow)]
struct CueRow {
    id: u32,
    trick: String,
    kind: String,
    typed_word: Option<String>,
    label: Option<String>,
    is_pair: bool,
    charge: Option<f32>,
    release: Option<f32>,
}

#[derive(sqlx::FromRow)]
struct ExampleRow {
    id: u32,
    cue_id: u32,
    voice: String,
    verdict: String,
    layout: u32,
    data: Vec<u8>,
    intonation: Vec<u8>,
}

pub(super) async fn load(database: &mut SqliteConnection, dog: i64) -> anyhow::Result<Vec<CueMemory>> {
    let rows = sqlx::query_as("SELECT * FROM cues WHERE dog_id = ? ORDER BY id").bind(dog);
    let cue = |CueRow { id, trick, kind, typed_word, label, is_pair, charge, release }| {
        let signal = match (kind.as_str(), typed_word) {
            ("spoken", None) => Signal::Spoken([].into()),
            ("typed", Some(word)) => Signal::Typed(word),
            ("gesture", None) => Signal::Gesture(Vec::new()),
            ("throw", None) => Signal::Throw,
            ("bang", None) => Signal::Bang([].into()),
            _ => bail!("cue {id} is of no known kind"),
        };
        let marker = charge.zip(release).map(|(charge, release)| Association { charge, release });
        Ok(CueMemory { id, trick: trick.into(), is_pair, marker, signal, label })
    };
    let mut cues = rows.fetch_all(&mut *database).await?.into_iter().map(cue).collect::<anyhow::Result<Vec<_>>>()?;

    let examples = sqlx::query_as("SELECT * FROM examples WHERE dog_id = ? ORDER BY id").bind(dog);
    for ExampleRow { id, cue_id, voice, verdict, layout, data, intonation } in examples.fetch_all(database).await? {
        let cue = cues.iter_mut().find(|cue| cue.id == cue_id).with_context(|| format!("example {id} has no cue"))?;
        match (&mut cue.signal, layout, Verdict::ALL.into_iter().find(|known| known.name() == verdict)) {
            (Signal::Spoken(examples) | Signal::Bang(examples), SOUND_LAYOUT, Some(verdict)) => {
                let sound =
                    Utterance::from_bytes(&data).with_context(|| format!("example {id} has {} bytes", data.len()))?;
                let example = Example {
                    id,
                    voice: voice.into(),
                    verdict,
                    sound: Arc::new(sound.with_intonation_bytes(&intonation)),
                };
                *examples = examples.iter().cloned().chain([example]).collect();
            }
            (Signal::Gesture(examples), GESTURE_LAYOUT, Some(Verdict::Is)) => {
                let numbers: Vec<f32> = data.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
                examples
                    .push(GestureExample { id, points: numbers.as_chunks().0.iter().map(|&it| it.into()).collect() });
            }
            _ => bail!("example {id} has the layout {layout} and the verdict {verdict:?}, which its cue cannot have"),
        }
    }
    Ok(cues)
}

/// Pending writes to the tables `cues` and `examples`.
pub(super) struct Rows {
    deleted_examples: Batch<2>,
    deleted_cues: Batch<2>,
    cues: Batch<9>,
    examples: Batch<8>,
}

impl Rows {
    pub fn new() -> Self {
        Self {
            deleted_examples: Batch::new("DELETE FROM examples WHERE (dog_id, id) IN (SELECT * FROM ({rows}))"),
            deleted_cues: Batch::new("DELETE FROM cues WHERE (dog_id, id) IN (SELECT * FROM ({rows}))"),
            cues: Batch::new(
                "INSERT INTO cues (dog_id, id, trick, kind, typed_word, label, is_pair, charge, release) {rows}
                 ON CONFLICT DO UPDATE SET
                     trick = excluded.trick, label = excluded.label, charge = excluded.charge, release = excluded.release",
            ),
            examples: Batch::new(
                "INSERT INTO examples (dog_id, id, cue_id, voice, verdict, layout, data, intonation) {rows}",
            ),
        }
    }

    /// Queues the writes that turn a dog's `stored` cues into `cues`.
    pub fn queue(&mut self, dog: i64, stored: &[CueMemory], cues: &[CueMemory]) {
        let is_stored = |cue: &CueMemory| {
            stored
                .iter()
                .any(|old| (old.id, &old.trick, &old.label, old.marker) == (cue.id, &cue.trick, &cue.label, cue.marker))
        };
        for cue in cues.iter().filter(|cue| !is_stored(cue)) {
            let (kind, word) = match &cue.signal {
                Signal::Spoken(_) => ("spoken", None),
                Signal::Typed(word) => ("typed", Some(word)),
                Signal::Gesture(_) => ("gesture", None),
                Signal::Throw => ("throw", None),
                Signal::Bang(_) => ("bang", None),
            };
            let (charge, release) = cue.marker.map(|marker| (marker.charge, marker.release)).unzip();
            push!(self.cues, dog, cue.id, &*cue.trick, kind, word, cue.label.as_ref(), cue.is_pair, charge, release);
        }
        if ids(stored).eq(ids(cues)) {
            return;
        }
        // Whatever is still in this set after the loop has been forgotten by the dog.
        let mut forgotten = BTreeSet::from_iter(ids(stored));
        for cue in cues {
            forgotten.remove(&(cue.id, cue.id));
            for ExampleRow { id, cue_id, voice, verdict, layout, data, intonation } in
                example_rows(cue, |id| !forgotten.remove(&(id, cue.id)))
            {
                push!(self.examples, dog, id, cue_id, voice, verdict, layout, data, intonation);
            }
        }
        for (id, cue) in forgotten {
            if id == cue {
                push!(self.deleted_cues, dog, id);
            } else {
                push!(self.deleted_examples, dog, id);
            }
        }
    }

    pub async fn write(self, database: &mut SqliteConnection) -> sqlx::Result<()> {
        self.deleted_examples.write(database).await?;
        self.deleted_cues.write(database).await?;
        self.cues.write(database).await?;

        self.examples.write(database).await
    }
}

/// Returns the id of every cue and recorded example, each paired with the id of its cue. The pair is needed because an
/// example moves to another cue when a new trainer's word is merged into an older one.
fn ids(cues: &[CueMemory]) -> impl Iterator<Item = (u32, u32)> {
    cues.iter().flat_map(|cue| {
        let (sounds, gestures): (&[_], &[_]) = match &cue.signal {
            Signal::Spoken(examples) | Signal::Bang(examples) => (examples, &[]),
            Signal::Gesture(examples) => (&[], examples),
            _ => (&[], &[]),
        };
        sounds.iter().map(|it| it.id).chain(gestures.iter().map(|it| it.id)).chain([cue.id]).map(|id| (id, cue.id))
    })
}

/// Builds the rows for those of a cue's examples whose ids pass `is_wanted`.
fn example_rows(cue: &CueMemory, mut is_wanted: impl FnMut(u32) -> bool) -> Vec<ExampleRow> {
    let row = |id, voice: &str, verdict: Verdict, layout, data| ExampleRow {
        id,
        cue_id: cue.id,
        voice: voice.into(),
        verdict: verdict.name().into(),
        layout,
        data,
        intonation: Vec::new(),
    };
    let sound = |it: &Example| ExampleRow {
        intonation: it.sound.intonation_bytes().into(),
        ..row(it.id, &it.voice, it.verdict, SOUND_LAYOUT, it.sound.as_bytes().into())
    };
    let gesture = |it: &GestureExample| {
        let bytes = it.points.iter().flat_map(|point| point.to_array()).flat_map(f32::to_le_bytes);
        row(it.id, "", Verdict::Is, GESTURE_LAYOUT, bytes.collect())
    };
    match &cue.signal {
        Signal::Spoken(examples) | Signal::Bang(examples) => {
            examples.iter().filter(|it| is_wanted(it.id)).map(sound).collect()
        }
        Signal::Gesture(examples) => examples.iter().filter(|it| is_wanted(it.id)).map(gesture).collect(),
        _ => Vec::new(),
    }
}
