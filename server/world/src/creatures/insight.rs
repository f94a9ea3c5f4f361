//! Converting a dog's mind and its record of trials to the protocol's types. Reading them changes nothing.

use courtyard_brain::insight::Insight;
use courtyard_protocol::{
    Gauge, Happening, MarkerLine, Mind, PerceptLine, Record, Trial, TrickLine, TupleLine, seconds,
};

use super::{Dog, Dogs};
use crate::ids::{DogId, PersonId};
use crate::refusal::Refusal;

impl Dogs {
    /// Returns the latest trials, which are performances of tricks, of the dog that a person is training.
    pub fn record(&self, person: PersonId) -> Result<Record, Refusal> {
        let id = self.addressed_id(person).ok_or(Refusal::NoDog)?;
        let dog = self.dogs.get(id).ok_or(Refusal::NoDog)?;
        Ok(record(id, dog))
    }

    /// Returns what the mind panel shows of the dog that a person addresses.
    pub fn mind(&self, person: PersonId, now: u64) -> Result<Mind, Refusal> {
        let id = self.addressed_id(person).ok_or(Refusal::NoDog)?;
        let dog = self.dogs.get(id).ok_or(Refusal::NoDog)?;
        Ok(mind(id, dog, seconds(now)))
    }
}

fn record(DogId(id): DogId, dog: &Dog) -> Record {
    let trials = dog.brain.trials().map(|trial| Trial {
        number: trial.number.into(),
        age: trial.age,
        trick: trial.trick.to_string(),
        prompt: trial.prompt.name().into(),
        outcome: trial.outcome.name().into(),
        rewards: trial.rewards.into(),
    });
    Record { dog: id, trials: trials.collect() }
}

fn mind(DogId(id): DogId, dog: &Dog, time: f64) -> Mind {
    let Insight { why, clicker_charge, markers, temper, percepts, tuples, tricks, timeline, warnings, .. } =
        dog.brain.inspect();
    let drives = temper.drives().map(|(drive, level)| Gauge { name: drive.name().into(), level });
    let percepts = percepts.into_iter().map(|percept| PerceptLine {
        name: percept.name,
        depth: percept.depth,
        active: percept.active,
        novelty: percept.novelty,
        detail: percept.detail,
        cue: percept.cue,
    });
    let tuples = tuples.into_iter().map(|tuple| TupleLine {
        trick: tuple.trick,
        when: tuple.when,
        cue: tuple.cue,
        target: tuple.target.into(),
        conditions: tuple.conditions,
        duration: tuple.duration,
        value: tuple.value,
        reliability: tuple.reliability,
        novelty: tuple.novelty,
        specialised: tuple.specialised,
        active: tuple.active,
    });
    let tricks = tricks.into_iter().map(|trick| TrickLine {
        name: trick.name,
        kind: trick.kind.into(),
        links: trick.links,
        track: trick.track,
        parameters: trick.parameters.into_iter().map(|(name, level)| Gauge { name, level }).collect(),
    });
    let timeline = timeline.into_iter().map(|entry| Happening {
        kind: entry.kind.into(),
        label: entry.label,
        began: entry.began,
        ended: entry.ended,
        credited: entry.credited,
        is_wasted: entry.is_wasted,
    });
    let markers = markers.into_iter().map(|marker| MarkerLine {
        cue: marker.cue,
        name: marker.name,
        charge: marker.charge,
        release: marker.release,
    });
    Mind {
        dog: id,
        time,
        trainers: dog.trainers.clone(),
        why,
        clicker_charge,
        markers: markers.collect(),
        drives: drives.collect(),
        temperament: dog.brain.temperament().name().into(),
        mood: temper.mood().into(),
        valence: temper.valence,
        arousal: temper.arousal,
        percepts: percepts.collect(),
        tuples: tuples.collect(),
        tricks: tricks.collect(),
        timeline: timeline.collect(),
        warnings,
    }
}
