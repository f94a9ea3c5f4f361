//! Keeps asking about the addressed dog while its mind is on show, or the guide is following it.

use std::time::Duration;

use courtyard::mind::Findings;
use courtyard_protocol::{Id, Question};

use super::Visit;
use super::poller::Poller;

const MIND_EVERY: Duration = Duration::from_millis(250);
const RECORD_EVERY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct MindPoller {
    dog: Option<Id>,
    mind: Poller,
    record: Poller,
    pub findings: Findings,
}

impl MindPoller {
    pub fn pursue(&mut self, visit: &Visit, wants_record: bool) {
        visit.shared.act(|link, _| {
            let dog = link.view().me.dog;
            if dog != self.dog {
                *self = Self { dog, ..Self::default() };
            }
            if let Some(answer) = self.mind.pursue(link, Question::Mind, MIND_EVERY) {
                let mind = link.view().mind.as_ref().filter(|mind| Some(mind.dog) == dog);
                self.findings.mind = answer.map(|()| mind.cloned()).transpose();
            }
            if wants_record && let Some(answer) = self.record.pursue(link, Question::Record, RECORD_EVERY) {
                let record = link.view().record.as_ref().filter(|record| Some(record.dog) == dog);
                self.findings.curves = answer.map(|()| record.map(Into::into)).transpose();
            }
        });
    }
}
