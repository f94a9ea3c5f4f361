//! Asks for the learning graph whenever it has changed, while it is on show.

use courtyard_link::Ticket;
use courtyard_protocol::Question;

use super::Visit;

#[derive(Default)]
pub struct GraphWatch {
    /// The revision that was last asked for.
    asked: Option<u32>,
    open: Option<Ticket>,
}

impl GraphWatch {
    pub fn pursue(&mut self, visit: &Visit) {
        visit.shared.act(|link, _| {
            self.open.take_if(|ticket| link.collect(*ticket).is_some());
            if self.open.is_none() && self.asked.replace(link.view().agent.revision) != self.asked {
                self.open = Some(link.ask(Question::Graph));
            }
        });
    }
}
