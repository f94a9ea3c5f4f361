//! Saving a brain as a [`Memory`], and validating and restoring one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Brain;
use crate::Trick;
use crate::chain::{HISTORY, History, Instance};
use crate::condition::{MAX_CONDITIONS, Scope};
use crate::credit::{MAX_CUES, MAX_MARKERS, MAX_VOICES, MAX_WATCHED_CUES};
use crate::cue::{Cue, CueModel, Role, Voice};
use crate::gesture::{self, Gesture, GestureModel};
use crate::hearing::{Bang, BangModel, MAX_BANG_EXAMPLES};
use crate::journal::MAX_TRIALS;
use crate::marker::Marker;
use crate::memory::*;
use crate::motives::Motives;
use crate::repertoire::{CandidatePath, Form, LearnedKind, MAX_LEARNED, MAX_LINKS, MAX_WATCHED_PATHS, Skill};
use crate::shaping::{MAX_AIM, USUAL_AIM};
use crate::stimulus_control::StimulusControl;
use crate::tuple::Tuple;

/// The most examples and counterexamples accepted for each voice of a stored cue. A word model never keeps so many.
const MAX_EXAMPLES: usize = 16;
const LONGEST_LIFE_SECONDS: f64 = 1e11;

impl Brain {
    /// Returns all that the creature has learned, for saving. Sounds are shared, not copied.
    pub fn memory(&self) -> Memory {
        let knowledge = &self.knowledge;
        let repertoire = &self.knowledge.repertoire;
        let key = |trick: Trick| repertoire.get(trick).map(|skill| skill.key.clone()).unwrap_or_default();
        let instance = |&Instance { after, cued, rewarded }: &Instance| InstanceMemory {
            after: after.map(|(trick, gap)| (key(trick), gap)),
            cued,
            rewarded,
        };
        let trick = |skill: &Skill| TrickMemory {
            key: skill.key.clone(),
            name: skill.name.clone(),
            path: if let Form::Lured(path) = &skill.form { Some(path.clone()) } else { None },
            links: match &skill.form {
                Form::Chain(links) => links.iter().map(|link| key(*link).to_string()).collect(),
                _ => Vec::new(),
            },
            aimed: if let Form::Aimed(base, target) = skill.form { Some((key(base), target)) } else { None },
            shaping: skill.shaping,
            history: skill.history.0.iter().map(instance).collect(),
        };
        let watched = |it: &CandidatePath| PathMemory { path: it.path.clone(), rewards: it.rewards.clone() };
        let cue = |(&id, cue): (&u32, &Cue)| CueMemory {
            id,
            trick: cue.trick().map(key).unwrap_or_default(),
            is_pair: matches!(cue.role, Role::Pair(_)),
            marker: cue.marker().map(|marker| marker.association),
            signal: signal(&cue.model),
            label: cue.label.clone(),
        };
        let tuple = |tuple: &Tuple| TupleMemory {
            trick: key(tuple.trick),
            cue: tuple.cue,
            specialised: tuple.specialised,
            conditions: tuple.scope.conditions.clone(),
            record: tuple.record.clone(),
        };

        let is_kept = |cue: &u32| knowledge.percepts.cues.get(cue).is_some_and(Cue::is_saved);
        let kept_tuples = knowledge.tuples.0.iter().filter(|tuple| tuple.cue.as_ref().is_none_or(is_kept));
        let mut tuples: Vec<TupleMemory> = kept_tuples.map(tuple).collect();
        tuples.sort_by(|a, b| (a.cue, &a.trick).cmp(&(b.cue, &b.trick)));
        Memory {
            clicker_charge: self.clicker.association.charge,
            cue_reliance: self.stimulus_control.reliance,
            next_id: knowledge.next_id,
            age: self.age,
            temper: self.temper(),
            temperament: self.temperament(),
            lured_ever: repertoire.lured_ever,
            chains_ever: repertoire.chains_ever,
            tricks: repertoire.skills.iter().map(trick).collect(),
            watched_paths: repertoire.watched.iter().map(watched).collect(),
            cues: knowledge.percepts.cues.iter().filter(|(id, _)| is_kept(id)).map(cue).collect(),
            tuples,
            trials: self.journal.trials.clone(),
        }
    }

    /// Restores all that `memory` holds into a new brain. The memory is validated, so it need not be trusted.
    ///
    /// Every spoken example is encoded and compared here, so call it on another thread than your game's loop.
    ///
    /// # Errors
    ///
    /// If the memory is damaged or too large, or names an inborn trick that [`Brain::new`] was not given.
    pub fn recalling(mut self, memory: Memory) -> Result<Self, MemoryError> {
        check_sizes(&memory)?;
        check_ranges(&memory)?;
        self.clicker.association.charge = memory.clicker_charge;
        self.stimulus_control = StimulusControl::new(memory.cue_reliance);
        self.motives = Motives::new(memory.temper, memory.temperament);
        self.age = memory.age;
        self.knowledge.next_id = memory.next_id;
        // Trials of one trick share its name, as they did when they were made.
        let mut names = BTreeMap::new();
        let mut share = |name: &Arc<str>| names.entry(name.clone()).or_insert_with(|| name.clone()).clone();
        self.journal.trials = memory.trials.iter().map(|it| Trial { trick: share(&it.trick), ..it.clone() }).collect();
        let repertoire = &mut self.knowledge.repertoire;
        repertoire.lured_ever = memory.lured_ever;
        repertoire.chains_ever = memory.chains_ever;
        let watched =
            memory.watched_paths.into_iter().map(|PathMemory { path, rewards }| CandidatePath { path, rewards });
        repertoire.watched = watched.collect();
        self.recall_tricks(&memory.tricks)?;

        for CueMemory { id, trick, is_pair, marker, signal, label } in memory.cues {
            let role = match marker {
                Some(association) => Role::Marker(Marker::established(association)),
                None if matches!(signal, Signal::Bang(_)) => return Err(MemoryError::BadCue(id)),
                None if is_pair => Role::Pair(self.trick_by_key(&trick)?),
                None => Role::Cue(self.trick_by_key(&trick)?),
            };
            let model = model(signal).ok_or(MemoryError::BadCue(id))?;
            let label = if model.takes_label() { label } else { None };
            let cue = Cue { role, model, label };
            self.knowledge.tuples.0.extend(cue.trick().map(|trick| Tuple::new(trick, Some(id))));
            self.knowledge.percepts.cues.insert(id, cue);
        }
        for TupleMemory { trick, cue, specialised, conditions, record } in memory.tuples {
            let trick = self.trick_by_key(&trick)?;
            if let Some(cue) = cue.filter(|cue| self.knowledge.percepts.cues.get(cue).and_then(Cue::trick).is_none()) {
                return Err(MemoryError::BadCue(cue));
            }
            let tuple =
                Tuple { trick, cue, specialised: specialised || cue.is_none(), record, scope: Scope::new(conditions) };
            match self.knowledge.tuples.get_mut(trick, cue) {
                Some(blank) => *blank = tuple,
                None => self.knowledge.tuples.0.push(tuple),
            }
        }
        self.upgrade_aims();
        let knowledge = &mut self.knowledge;
        let cues: Vec<u32> = knowledge.percepts.cues.keys().copied().collect();
        for cue in cues {
            if knowledge.tuples.is_specialised(cue) {
                knowledge.compare_with_others(cue, |other| other < cue);
            }
        }
        Ok(self)
    }

    /// Turns each trick that an older memory mostly did at the ball into a trick with the ball as its target, which
    /// takes over its cues and its rewards.
    fn upgrade_aims(&mut self) {
        let knowledge = &mut self.knowledge;
        let mut aimed_at_ball = Vec::new();
        for skill in &mut knowledge.repertoire.skills {
            if skill.shaping.aim > MAX_AIM && matches!(skill.form, Form::Inborn(_) | Form::Lured(_)) {
                skill.shaping.aim = USUAL_AIM;
                aimed_at_ball.push(skill.trick);
            }
        }
        for base in aimed_at_ball {
            if knowledge.repertoire.aimed(base, Target::Ball).is_some()
                || !knowledge.make_room_for_trick(LearnedKind::Aimed)
            {
                continue;
            }
            let aimed = knowledge.repertoire.learn_aimed(base, Target::Ball);
            for tuple in knowledge.tuples.0.iter_mut().filter(|tuple| tuple.trick == base) {
                tuple.trick = aimed;
            }
            knowledge.tuples.0.push(Tuple::new(base, None));
            for cue in knowledge.percepts.cues.values_mut().filter(|cue| cue.trick() == Some(base)) {
                cue.role = Role::Cue(aimed);
            }
        }
    }

    fn recall_tricks(&mut self, tricks: &[TrickMemory]) -> Result<(), MemoryError> {
        for TrickMemory { key, path, links, aimed, .. } in tricks {
            if let Some((base, target)) = aimed {
                self.recall_aimed(key, base, *target)?;
                continue;
            }
            let links: Vec<Trick> = links.iter().map(|link| self.trick_by_key(link)).collect::<Result<_, _>>()?;
            let is_flat = links.iter().all(|link| self.knowledge.repertoire.links(*link).len() == 1);
            let form = match (self.trick_by_key(key), path, links.len()) {
                (known, None, 0) => {
                    known?;
                    continue;
                }
                (Err(_), Some(path), 0) => Form::Lured(path.clone()),
                (Err(_), None, 2..=MAX_LINKS) if is_flat => Form::Chain(links),
                _ => return Err(MemoryError::BadTrick(key.to_string())),
            };
            let trick = self.knowledge.repertoire.insert(key.clone(), form);
            self.knowledge.tuples.0.push(Tuple::new(trick, None));
        }
        for TrickMemory { key, name, shaping, history, .. } in tricks {
            let instance = |InstanceMemory { after, cued, rewarded }: &InstanceMemory| {
                let after = after.as_ref().map(|(key, gap)| Ok((self.trick_by_key(key)?, *gap))).transpose()?;
                Ok(Instance { after, cued: *cued, rewarded: *rewarded })
            };
            let history = History(history.iter().map(instance).collect::<Result<_, MemoryError>>()?);
            let trick = self.trick_by_key(key)?;
            // A game may have been given a new inborn trick since the owner chose this name.
            let skills = &self.knowledge.repertoire.skills;
            let is_inborn =
                |name: &str| skills.iter().any(|it| it.talent().is_some() && it.key.eq_ignore_ascii_case(name));
            let name =
                name.as_deref().map(|name| if is_inborn(name) { format!("{name} ({key})") } else { name.into() });
            if let Some(skill) = self.knowledge.repertoire.get_mut(trick) {
                skill.shaping = *shaping;
                skill.history = history;
                skill.name = if matches!(skill.form, Form::Lured(_) | Form::Chain(_)) { name } else { None };
            }
        }
        Ok(())
    }

    fn recall_aimed(&mut self, key: &str, base: &str, target: Target) -> Result<(), MemoryError> {
        let base = self.trick_by_key(base)?;
        let repertoire = &mut self.knowledge.repertoire;
        let targets = match repertoire.get(base).map(|skill| &skill.form) {
            Some(Form::Inborn(talent)) if !talent.targets.is_empty() => &talent.targets[..],
            Some(Form::Inborn(_) | Form::Lured(_)) => &Target::THINGS,
            _ => &[],
        };
        if targets.contains(&target) && repertoire.aimed(base, target).is_none() {
            let trick = repertoire.learn_aimed(base, target);
            self.knowledge.tuples.0.push(Tuple::new(trick, None));
            if self.trick_by_key(key) == Ok(trick) {
                return Ok(());
            }
        }
        Err(MemoryError::BadTrick(key.chars().take(40).collect()))
    }

    fn trick_by_key(&self, key: &str) -> Result<Trick, MemoryError> {
        let skill = self.knowledge.repertoire.skills.iter().find(|skill| *skill.key == *key);
        skill.map(|skill| skill.trick).ok_or_else(|| MemoryError::UnknownTrick(key.chars().take(40).collect()))
    }
}

/// Converts a cue's model to its stored form.
fn signal(model: &CueModel) -> Signal {
    match model {
        CueModel::Spoken(voices) => Signal::Spoken(match &voices[..] {
            [only] => only.model.stored(&only.trainer).clone(),
            several => {
                let all = several.iter().flat_map(|voice| voice.model.stored(&voice.trainer).iter().cloned());
                let mut examples = Vec::from_iter(all);
                examples.sort_by_key(|example| example.id);
                examples.into()
            }
        }),
        CueModel::Typed(word) => Signal::Typed(word.clone()),
        CueModel::Gesture(model) => {
            Signal::Gesture(model.0.iter().map(|(id, it)| GestureExample { id: *id, points: it.0.clone() }).collect())
        }
        CueModel::Throw => Signal::Throw,
        CueModel::Bang(model) => {
            let example = |(id, bang): &(u32, Bang)| Example {
                id: *id,
                voice: Arc::default(),
                verdict: Verdict::Is,
                sound: bang.sound.clone(),
            };
            Signal::Bang(model.0.iter().map(example).collect())
        }
    }
}

/// Rebuilds a cue's model from its stored form. None if its examples are missing or malformed.
fn model(signal: Signal) -> Option<CueModel> {
    match signal {
        Signal::Spoken(examples) => {
            let mut examples = examples.to_vec();
            examples.sort_by_key(|example| example.verdict != Verdict::Is);
            let mut cue = CueModel::Spoken(Vec::new());
            for Example { id, voice, verdict, sound } in examples {
                if let (Verdict::Is, CueModel::Spoken(voices)) = (verdict, &mut cue)
                    && voices.iter().all(|known| known.trainer != voice)
                {
                    voices.push(Voice::new(voice.clone()));
                }
                let model = &mut cue.voice_mut(&voice)?.model;
                match verdict {
                    Verdict::Is => model.learn(id, sound),
                    _ => model.restore_against(id, sound, verdict == Verdict::IsNot),
                }
            }
            (!cue.voices().is_empty()).then_some(cue)
        }
        Signal::Typed(word) => Some(CueModel::Typed(word)),
        Signal::Gesture(examples) => {
            let is_whole = |it: &GestureExample| {
                it.points.len() == gesture::POINTS && it.points.iter().all(|point| point.length() < 10.0)
            };
            let is_valid = (1..=gesture::MAX_EXAMPLES).contains(&examples.len()) && examples.iter().all(is_whole);
            let examples = examples.into_iter().map(|GestureExample { id, points }| (id, Gesture(points)));
            is_valid.then(|| CueModel::Gesture(GestureModel(examples.collect())))
        }
        Signal::Throw => Some(CueModel::Throw),
        Signal::Bang(examples) => (1..=MAX_BANG_EXAMPLES)
            .contains(&examples.len())
            .then(|| CueModel::Bang(BangModel(examples.iter().map(|it| (it.id, Bang::new(&it.sound))).collect()))),
    }
}

fn spoken(cue: &CueMemory) -> &[Example] {
    if let Signal::Spoken(examples) = &cue.signal { examples } else { &[] }
}

fn check_sizes(memory: &Memory) -> Result<(), MemoryError> {
    let voices = |cue: &CueMemory| spoken(cue).iter().map(|it| &it.voice).collect::<BTreeSet<_>>().len();
    let excess = |cue: &CueMemory| spoken(cue).len().saturating_sub(MAX_EXAMPLES * voices(cue));
    let tricks = memory.tricks.iter();
    let most_cues = MAX_CUES + MAX_WATCHED_CUES;
    let sizes = [
        ("cues", memory.cues.iter().filter(|it| it.marker.is_none()).count(), most_cues),
        ("markers", memory.cues.iter().filter(|it| it.marker.is_some()).count(), MAX_MARKERS),
        ("conditions", memory.tuples.iter().map(|it| it.conditions.len()).max().unwrap_or(0), MAX_CONDITIONS),
        ("tricks with a target", tricks.clone().filter(|it| it.aimed.is_some()).count(), MAX_LEARNED),
        ("voices", memory.cues.iter().map(voices).sum(), MAX_VOICES),
        ("examples", memory.cues.iter().map(excess).sum(), 0),
        ("lured tricks", tricks.clone().filter(|it| it.path.is_some()).count(), MAX_LEARNED),
        ("chains", tricks.clone().filter(|it| !it.links.is_empty()).count(), MAX_LEARNED),
        ("history", tricks.map(|it| it.history.len()).max().unwrap_or(0), HISTORY),
        ("paths", memory.watched_paths.len(), MAX_WATCHED_PATHS),
        ("tuples", memory.tuples.iter().filter(|it| it.cue.is_some()).count(), most_cues * (1 + MAX_LEARNED)),
        ("trials", memory.trials.len(), MAX_TRIALS),
    ];
    match sizes.iter().find(|(_, size, most)| size > most) {
        Some((what, ..)) => Err(MemoryError::TooMany(what)),
        None => Ok(()),
    }
}

fn check_ranges(memory: &Memory) -> Result<(), MemoryError> {
    let mut ids = BTreeSet::new();
    for cue in &memory.cues {
        let gestures = if let Signal::Gesture(examples) = &cue.signal { &examples[..] } else { &[] };
        let bangs = if let Signal::Bang(examples) = &cue.signal { &examples[..] } else { &[] };
        let mut its =
            spoken(cue).iter().chain(bangs).map(|it| it.id).chain(gestures.iter().map(|it| it.id)).chain([cue.id]);
        if !its.all(|id| id != 0 && ids.insert(id)) {
            return Err(MemoryError::BadCue(cue.id));
        }
    }
    let mut keys = BTreeSet::new();
    if let Some(twice) = memory.tricks.iter().find(|trick| !keys.insert(&trick.key)) {
        return Err(MemoryError::BadTrick(twice.key.to_string()));
    }

    let is_share = |share: f32| (0.0..=1.0).contains(&share);
    let is_age = |age: f64| (0.0..LONGEST_LIFE_SECONDS).contains(&age);
    let is_record = |it: &Record| {
        it.rewards.is_valid()
            && it.scolds.is_valid()
            && is_share(it.worth)
            && is_share(it.propagated)
            && it.duration.is_valid()
    };
    let is_valid = is_share(memory.clicker_charge)
        && is_share(memory.cue_reliance)
        && memory.cues.iter().filter_map(|cue| cue.marker).all(Association::is_valid)
        && (ids.last().map_or(1, |last| last.saturating_add(1))..u32::MAX / 2).contains(&memory.next_id)
        && is_age(memory.age)
        && memory.temper.is_valid()
        && memory.tricks.iter().all(|it| it.shaping.is_valid() && it.path.as_ref().is_none_or(Path::is_valid))
        && memory.watched_paths.iter().all(|it| it.path.is_valid() && it.rewards.is_valid())
        && memory
            .tuples
            .iter()
            .all(|tuple| is_record(&tuple.record) && tuple.conditions.iter().all(Condition::is_valid))
        && memory.trials.iter().all(|trial| is_age(trial.age) && trial.number < u32::MAX / 2)
        && memory.trials.iter().is_sorted_by(|a, b| a.number < b.number);
    if is_valid { Ok(()) } else { Err(MemoryError::OutOfRange) }
}
