//! Replies about a dog's mind or an agent's graph. Making one changes nothing in the world.

use courtyard_brain::insight::Insight;
use courtyard_protocol::{
    Gauge, Happening, Id, Mind, PerceptLine, Question, Record, Reply, Trial, TrickLine, TupleLine, seconds,
};

use crate::World;
use crate::creatures::dog::Dog;
use crate::files::dog_file;
use crate::training::NO_DOG;

/// Questions that may wait for one person's frames. Any more are refused.
const MOST_WAITING: usize = 64;
/// More than the limit on messages lets a client send between two frames.
const MOST_REFUSALS: usize = 16_384;
pub(crate) const TOO_MANY: &str = "too many questions at once; wait for the replies";

impl World {
    /// Queues a question about the person's addressed dog or their agent. Each of their frames holds one reply.
    pub fn ask(&mut self, person: Id, ticket: u32, question: Question) {
        let Some(person) = self.people.get_mut(&person) else { return };
        if person.questions.len() < MOST_WAITING {
            person.questions.push_back((ticket, question));
        } else if person.refused_tickets.len() < MOST_REFUSALS {
            person.refused_tickets.push(ticket);
        }
    }

    /// Whether this person's next frame will hold a reply.
    pub fn owes_reply(&self, person: Id) -> bool {
        self.people.get(&person).is_some_and(|person| !person.questions.is_empty())
    }

    pub(crate) fn reply(&mut self, id: Id, question: Question) -> Result<Reply, String> {
        if question == Question::Desk {
            return self.desk(id).map(Reply::Desk);
        }
        let person = self.people.get_mut(&id).ok_or(NO_DOG)?;
        if question == Question::Graph {
            return Ok(Reply::Graph(person.agent.graph_shown()));
        } else if question == Question::GraphFile {
            person.spend_file(self.state.tick)?;
            return Ok(Reply::Export(person.agent.graph_file()));
        } else if question == Question::Export {
            person.spend_file(self.state.tick)?;
            let dog = self.own_dog(id)?;
            return Ok(Reply::Export(dog_file::write(&dog.name, dog.coat, &dog.brain.memory())));
        }
        let id = person.avatar.dog.ok_or(NO_DOG)?;
        let dog = self.dogs.get(&id).ok_or(NO_DOG)?;
        Ok(match question {
            Question::Record => Reply::Record(record(id, dog)),
            _ => Reply::Mind(Box::new(mind(id, dog, seconds(self.state.tick)))),
        })
    }
}

fn record(id: Id, dog: &Dog) -> Record {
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

fn mind(id: Id, dog: &Dog, time: f64) -> Mind {
    let Insight { why, clicker_charge, temper, percepts, tuples, tricks, timeline, warnings, .. } = dog.brain.inspect();
    let drives = temper.drives().map(|(drive, level)| Gauge { name: drive.name().into(), level });
    let percepts = percepts.into_iter().map(|it| PerceptLine {
        name: it.name,
        depth: it.depth,
        active: it.active,
        novelty: it.novelty,
        detail: it.detail,
        cue: it.cue,
    });
    let tuples = tuples.into_iter().map(|it| TupleLine {
        trick: it.trick,
        when: it.when,
        cue: it.cue,
        target: it.target.into(),
        value: it.value,
        reliability: it.reliability,
        novelty: it.novelty,
        specialised: it.specialised,
        active: it.active,
    });
    let tricks = tricks.into_iter().map(|it| TrickLine {
        name: it.name,
        kind: it.kind.into(),
        links: it.links,
        track: it.track,
        parameters: it.parameters.into_iter().map(|(name, level)| Gauge { name, level }).collect(),
    });
    let timeline = timeline.into_iter().map(|it| Happening {
        kind: it.kind.into(),
        label: it.label,
        began: it.began,
        ended: it.ended,
        credited: it.credited,
    });
    Mind {
        dog: id,
        time,
        trainers: dog.trainers.clone(),
        why,
        clicker_charge,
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
