//! An agent's turn in a tick: an exchange with the world, in which it asks for actions and is told their outcomes.

use courtyard_arena::Game;
use courtyard_institution::internal::Tally;
use courtyard_protocol::{Id, Intent};

use super::driving::{Drive, Driver, Pending, Progress};
use super::orders::Order;
use super::{AgentView, Agents, Failure};
use crate::institutions::AcceptedDeed;
use crate::outbox::Outbox;
use crate::refusal::Refused;

/// The lowest stream number for the agents' random generators. A dog's stream number is its id, and no id is this high.
const FIRST_STREAM: Id = 1 << 48;

/// Something that an agent asks the world to do for its person.
pub(crate) enum Action {
    /// Applies intents, as if the person's client had sent them.
    Intents(Vec<Intent>),
    /// Ends and keeps the take that the person is recording of a game, if any.
    KeepTake(Game),
    /// Seats the person in a game, with the agent at the controls.
    Play {
        game: Game,
        side: u8,
    },
    LeaveGame,
}

/// How an [`Action`] turned out.
pub(crate) struct Outcome {
    /// The refusal of the action, or of the last of its intents that was refused.
    pub result: Result<(), Refused>,
    /// The deeds that an institution accepted meanwhile.
    pub deeds: Vec<AcceptedDeed>,
}

/// How far an agent's turn has got.
pub(crate) enum Turn {
    /// The world must carry out the action, and then call [`Agents::continue_turn`].
    Act(Action, Box<Continuation>),
    Over,
}

/// The point in an agent's turn at which it waits for an outcome.
pub(crate) struct Continuation {
    pending: Pending,
    at_start: SavedProgress,
}

/// The parts of an order that are saved. A turn that changes them makes the agenda due to be saved.
#[derive(PartialEq)]
struct SavedProgress {
    expires: Option<u64>,
    is_achieved: bool,
    tally: Tally,
}

impl SavedProgress {
    fn of(order: &Order) -> Self {
        Self { expires: order.expires, is_achieved: order.is_achieved, tally: order.tally.clone() }
    }
}

impl Agents {
    /// Begins an agent's turn for this tick. With no order, it is over at once.
    pub fn begin_turn(&mut self, view: &AgentView, outbox: &mut Outbox) -> Turn {
        self.expire_waiting_orders(view);
        let agent = &mut self.table[view.person];
        let Some(order) = agent.orders.front() else { return Turn::Over };
        if agent.drive.is_none() {
            // The stream goes by name, since ids depend on the order in which people first signed in.
            let stream = FIRST_STREAM | Id::from(crc32fast::hash(view.name().as_bytes()));
            agent.drive = Some(Box::new(Drive::new(order.goal.clone(), view.context.generator(stream))));
        }
        let at_start = SavedProgress::of(order);
        self.drive(view, outbox, at_start, |driver| driver.begin())
    }

    /// Tells an agent the outcome of its action, and lets it go on with its turn.
    pub fn continue_turn(
        &mut self,
        Continuation { pending, at_start }: Continuation,
        outcome: Outcome,
        view: &AgentView,
        outbox: &mut Outbox,
    ) -> Turn {
        self.drive(view, outbox, at_start, |driver| driver.resume(pending, outcome))
    }

    /// Runs one part of a turn. If the order is done or has failed, it ends.
    fn drive(
        &mut self,
        view: &AgentView,
        outbox: &mut Outbox,
        at_start: SavedProgress,
        part: impl FnOnce(&mut Driver) -> Result<Progress, Failure>,
    ) -> Turn {
        let agent = &mut self.table[view.person];
        let is_new = at_start.expires.is_none();
        let Some(mut driver) = Driver::new(agent, is_new, view, outbox) else { return Turn::Over };
        let ending = match part(&mut driver) {
            Ok(Progress::Act(action, pending)) => {
                return Turn::Act(action, Box::new(Continuation { pending, at_start }));
            }
            Ok(Progress::Going) => None,
            Ok(Progress::Done) => Some(Ok(())),
            Err(failure) => Some(Err(failure)),
        };
        if agent.orders.front().is_some_and(|order| SavedProgress::of(order) != at_start) {
            agent.mark_agenda_changed();
        }
        if let Some(result) = ending {
            self.end_order(view.person, 0, result, view.society(), view.context);
        }
        Turn::Over
    }
}
