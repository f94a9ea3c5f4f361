//! Learning from a person while they drive.

use courtyard_imitation::{Recorder, Sample};
use courtyard_institution::internal::Deed;
use courtyard_protocol::Id;

use super::{Agent, acts, is_spoken};
use crate::World;
use crate::institutions::names_of;
use crate::world::person::Person;

/// A deed that an institution has accepted, with all that were possible just before.
pub(crate) struct Done {
    pub deed: Deed,
    pub possible: Vec<Deed>,
    /// A spoken message, as the log shows it.
    pub written: String,
}

impl Person {
    fn sample(&self, now: u64) -> Sample {
        let position = self.avatar.position;
        let heading = self.avatar.heading;
        let jumps = self.jumped.is_some_and(|tick| tick + 1 == now);
        let mut sample = Sample::new(position, heading);
        sample.pitch = self.glance.pitch();
        sample.yaw = self.glance.yaw();
        sample.jumps = jumps;
        sample
    }

    /// What they have walked so far was not the way to their next deed.
    pub fn begin_leg_anew(&mut self) {
        self.steps_taken.clear();
        let sample = self.sample(0);
        let recorder = &mut self.agent.recorder;
        *recorder = Recorder::default();
        recorder.watch(sample, |_| Default::default());
    }
}

impl Agent {
    /// Moves through the graph with a deed. The garden is where every visit starts.
    pub(super) fn follow(&mut self, deed: &Deed) {
        self.graph.move_to(acts(deed).last().filter(|_| deed.to.is_some()).as_ref());
    }
}

impl World {
    /// Records this tick, and learns from any deed that the person has done in it.
    pub(crate) fn record_demonstration(&mut self, id: Id) {
        let Some(person) = self.people.get_mut(&id) else { return };
        let sample = person.sample(self.state.tick);
        let done = self.institutions.take_done(&person.name);
        let is_recording = !person.agent.is_paused && !person.agent.is_driving();
        let mut recorder = std::mem::take(&mut person.agent.recorder);
        person.steps_taken.pop();
        let earlier = Vec::from_iter(person.steps_taken.drain(..));
        if is_recording {
            let look = |from: Sample| self.view_from(id, from.position, from.heading + from.yaw);
            for (position, heading) in earlier {
                let mut passed = sample;
                passed.position = position;
                passed.heading = heading;
                passed.jumps = false;
                recorder.watch(passed, look);
                recorder.catch_up();
            }
            recorder.watch(sample, look);
        }
        let partner = done.iter().any(|it| is_spoken(&it.deed)).then(|| self.partner_of(id)).flatten();

        let Some(Person { agent, place, .. }) = self.people.get_mut(&id) else { return };
        for Done { deed, possible, written } in &done {
            if !agent.is_paused {
                let recording = recorder.finish(partner.filter(|_| is_spoken(deed))).filter(|_| is_recording);
                let [taken, possible] =
                    [std::slice::from_ref(deed), possible].map(|it| Vec::from_iter(it.iter().flat_map(acts)));
                agent.graph.learn(&taken, &possible, written, recording);
                agent.note_graph();
            }
            agent.follow(deed);
        }
        // An expulsion moves somebody with no deed.
        let here = names_of(self.garden.map(), *place);
        if agent.graph.last_act().is_some_and(|last| here != Some((&last.institution, &last.to))) {
            agent.graph.move_to(None);
            recorder = Recorder::default();
        }
        agent.recorder = recorder;
    }
}
