//! Cues and their examples. Neither ever changes, and they share one run of ids.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, bail};
use courtyard_world::memory::{CueMemory, Example, GestureExample, Signal, Utterance, Verdict};
use sqlx::SqliteConnection;

const SOUND_LAYOUT: u32 = 1;
const GESTURE_LAYOUT: u32 = 2;

#[derive(sqlx::FromRow)]
struct ExampleRow {
    id: u32,
    cue_id: u32,
    voice: String,
    verdict: String,
    layout: u32,
    data: Vec<u8>,
}

pub(super) async fn load(database: &mut SqliteConnection, dog: i64) -> anyhow::Result<Vec<CueMemory>> {
    let rows = sqlx::query_as("SELECT id, trick, kind, typed_word FROM cues WHERE dog_id = ? ORDER BY id").bind(dog);
    let cue = |(id, trick, kind, word): (u32, String, String, Option<String>)| {
        let signal = match (kind.as_str(), word) {
            ("spoken", None) => Signal::Spoken(Vec::new()),
            ("typed", Some(word)) => Signal::Typed(word),
            ("gesture", None) => Signal::Gesture(Vec::new()),
            ("throw", None) => Signal::Throw,
            _ => bail!("cue {id} is of no known kind"),
        };
        Ok(CueMemory { id, trick, signal })
    };
    let mut cues = rows.fetch_all(&mut *database).await?.into_iter().map(cue).collect::<anyhow::Result<Vec<_>>>()?;

    let examples = sqlx::query_as("SELECT * FROM examples WHERE dog_id = ? ORDER BY id").bind(dog);
    for ExampleRow { id, cue_id, voice, verdict, layout, data } in examples.fetch_all(database).await? {
        let cue = cues.iter_mut().find(|cue| cue.id == cue_id).with_context(|| format!("example {id} has no cue"))?;
        match (&mut cue.signal, layout, Verdict::ALL.into_iter().find(|known| known.name() == verdict)) {
            (Signal::Spoken(examples), SOUND_LAYOUT, Some(verdict)) => {
                let sound =
                    Utterance::from_bytes(&data).with_context(|| format!("example {id} has {} bytes", data.len()))?;
                examples.push(Example { id, voice: voice.into(), verdict, sound: Arc::new(sound) });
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

pub(super) async fn save(database: &mut SqliteConnection, dog: i64, cues: &[CueMemory]) -> sqlx::Result<()> {
    let stored = sqlx::query_as(
        "SELECT id, id FROM cues WHERE dog_id = ?1 UNION SELECT id, cue_id FROM examples WHERE dog_id = ?1",
    );
    // An example goes by its cue too, because a new trainer's word may be merged into an older cue.
    let mut forgotten: BTreeSet<(u32, u32)> = stored.bind(dog).fetch_all(&mut *database).await?.into_iter().collect();
    let mut new_cues = Vec::new();
    let mut new_examples = Vec::new();
    for cue in cues {
        new_cues.extend((!forgotten.remove(&(cue.id, cue.id))).then_some(cue));
        new_examples.extend(example_rows(cue, |id| !forgotten.remove(&(id, cue.id))));
    }

    for (id, _) in forgotten {
        for delete in
            ["DELETE FROM examples WHERE dog_id = ? AND id = ?", "DELETE FROM cues WHERE dog_id = ? AND id = ?"]
        {
            sqlx::query(delete).bind(dog).bind(id).execute(&mut *database).await?;
        }
    }
    for cue in new_cues {
        let (kind, word) = match &cue.signal {
            Signal::Spoken(_) => ("spoken", None),
            Signal::Typed(word) => ("typed", Some(word)),
            Signal::Gesture(_) => ("gesture", None),
            Signal::Throw => ("throw", None),
        };
        let insert = sqlx::query("INSERT INTO cues (dog_id, id, trick, kind, typed_word) VALUES (?, ?, ?, ?, ?)");
        insert.bind(dog).bind(cue.id).bind(&cue.trick).bind(kind).bind(word).execute(&mut *database).await?;
    }
    for ExampleRow { id, cue_id, voice, verdict, layout, data } in new_examples {
        let insert = sqlx::query(
            "INSERT INTO examples (dog_id, id, cue_id, voice, verdict, layout, data) VALUES (?, ?, ?, ?, ?, ?, ?)",
        );
        let insert = insert.bind(dog).bind(id).bind(cue_id).bind(voice).bind(verdict).bind(layout).bind(data);
        insert.execute(&mut *database).await?;
    }
    Ok(())
}

fn example_rows(cue: &CueMemory, mut is_wanted: impl FnMut(u32) -> bool) -> Vec<ExampleRow> {
    let row = |id, voice: &str, verdict: Verdict, layout, data| ExampleRow {
        id,
        cue_id: cue.id,
        voice: voice.into(),
        verdict: verdict.name().into(),
        layout,
        data,
    };
    let sound = |it: &Example| row(it.id, &it.voice, it.verdict, SOUND_LAYOUT, it.sound.as_bytes().into());
    let gesture = |it: &GestureExample| {
        let bytes = it.points.iter().flat_map(|point| point.to_array()).flat_map(f32::to_le_bytes);
        row(it.id, "", Verdict::Is, GESTURE_LAYOUT, bytes.collect())
    };
    match &cue.signal {
        Signal::Spoken(examples) => examples.iter().filter(|it| is_wanted(it.id)).map(sound).collect(),
        Signal::Gesture(examples) => examples.iter().filter(|it| is_wanted(it.id)).map(gesture).collect(),
        _ => Vec::new(),
    }
}
