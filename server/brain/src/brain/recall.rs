//! Between a living brain and its [`Memory`].

use std::sync::Arc;

use super::Brain;
use crate::Trick;
use crate::clicker::Clicker;
use crate::hearing::{Word, WordModel};
use crate::memory::{CueMemory, Example, Memory, MemoryError, TupleMemory};
use crate::percept::CueModel;
use crate::tuple::Tuple;

impl Brain {
    /// All that it has learned. Examples are shared, not copied.
    pub fn memory(&self) -> Memory {
        let name = |tuple: &Tuple| self.trick_name(tuple.trick).to_owned();
        let cue = |tuple: &Tuple| {
            let id = tuple.cue?;
            let (typed_word, examples) = match self.knowledge.percepts.cues.get(&id)? {
                CueModel::Typed(word) => (Some(word.clone()), Vec::new()),
                CueModel::Spoken(model) => {
                    (None, model.examples().map(|(id, word)| Example { id, sound: word.sound().clone() }).collect())
                }
            };
            Some(CueMemory { id, trick: name(tuple), typed_word, examples })
        };
        let remembered = |tuple: &Tuple| TupleMemory {
            trick: name(tuple),
            cue: tuple.cue,
            specialised: tuple.specialised,
            record: tuple.why.clone(),
        };
        let tuples = &self.knowledge.tuples.0;
        Memory {
            clicker_charge: self.clicker.charge,
            next_id: self.knowledge.next_id,
            cues: tuples.iter().filter_map(cue).collect(),
            tuples: tuples.iter().map(remembered).collect(),
        }
    }

    /// This new brain, knowing all that `memory` holds.
    pub fn recalling(mut self, memory: Memory) -> Result<Self, MemoryError> {
        let shares = memory.tuples.iter().flat_map(|tuple| [tuple.record.worth, tuple.record.propagated]);
        let ids = memory.cues.iter().flat_map(|cue| cue.examples.iter().map(|example| example.id).chain([cue.id]));
        if !shares.chain([memory.clicker_charge]).all(|share| (0.0..=1.0).contains(&share))
            || ids.max().unwrap_or(0) >= memory.next_id
        {
            return Err(MemoryError::OutOfRange);
        }
        self.clicker = Clicker::with_charge(memory.clicker_charge);
        self.knowledge.next_id = memory.next_id;

        for CueMemory { id, trick, typed_word, examples } in memory.cues {
            let trick = self.trick_named(trick)?;
            let model = match typed_word {
                Some(word) => CueModel::Typed(word),
                None if examples.is_empty() => return Err(MemoryError::BadCue(id)),
                None => {
                    let mut model = WordModel::default();
                    examples.into_iter().for_each(|Example { id, sound }| model.learn(id, Arc::new(Word::new(sound))));
                    CueModel::Spoken(model)
                }
            };
            if self.knowledge.percepts.cues.insert(id, model).is_some() {
                return Err(MemoryError::BadCue(id));
            }
            self.knowledge.tuples.0.push(Tuple::new(trick, Some(id)));
        }
        for TupleMemory { trick, cue, specialised, record } in memory.tuples {
            let trick = self.trick_named(trick)?;
            let tuple = self.knowledge.tuples.get_mut(trick, cue).ok_or(MemoryError::BadCue(cue.unwrap_or(0)))?;
            (tuple.specialised, tuple.why) = (specialised || cue.is_none(), record);
        }
        Ok(self)
    }

    fn trick_named(&self, name: String) -> Result<Trick, MemoryError> {
        self.tricks.iter().position(|trick| *trick == name).map(Trick).ok_or(MemoryError::UnknownTrick(name))
    }
}
