//! Keeps asking what a host can change while the desk is open.

use std::time::Duration;

use courtyard_protocol::{Desk, Question};

use super::Visit;
use super::poller::Poller;

const DESK_EVERY: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct HostPoller {
    poller: Poller,
    /// The latest answer, or why there is none.
    pub desk: Option<Result<Desk, String>>,
}

impl HostPoller {
    pub fn pursue(&mut self, visit: &Visit) {
        visit.shared.act(|link, _| {
            if let Some(answer) = self.poller.pursue(link, Question::Desk, DESK_EVERY) {
                self.desk = answer.map(|()| link.view().desk.clone()).transpose();
            }
        });
    }
}
