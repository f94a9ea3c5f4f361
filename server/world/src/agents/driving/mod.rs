//! Driving: what an agent decides in one tick of an order.
//!
//! An order is carried out by a plan, which is a list of deeds. The agent walks a leg to each deed, and then passes the
//! door or says the message. A decision that needs the world returns an [`Action`] with a [`Pending`], and
//! [`Driver::resume`] goes on from there when the outcome is known.

mod following;

use courtyard_imitation::{Graph, Step};
use courtyard_institution::internal::{Deed, Goal};
use courtyard_protocol::{Event, Intent, TICKS_PER_SECOND};
use glam::Vec2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::idling::Idling;
use super::legs::{self, Leg, Needs};
use super::local_avoidance::LocalAvoidance;
use super::orders::Order;
use super::planning::DeedPlan;
use super::playing::Play;
use super::recording::follow_deed;
use super::{Action, Agent, AgentView, Failure, Outcome, is_spoken, place_name};
use crate::games::is_at_arena;
use crate::ids::GARDEN;
use crate::institutions::MS_PER_TICK;
use crate::outbox::Outbox;
use crate::space::arenas::arena_of;

/// How often an agent checks its plan against the institution's rules, and plans again.
const REVISING_TICKS: u64 = 2 * TICKS_PER_SECOND;
/// The longest that an agent pauses before it starts to walk on a new order.
const REACTION_TICKS: usize = 6;
/// How long an agent waits before it pays for something that it has won.
const PAYING_TICKS: u64 = TICKS_PER_SECOND;
/// After more than this many steps that barely moved the avatar, an agent plans its present leg again.
const STUCK_TICKS: u32 = 20;
/// How many times an agent plans the walk to a door or a message before it treats that deed as unreachable.
const MAX_ATTEMPTS: u32 = 4;

/// What an agent's decision came to: an action for the world to carry out, the end of its turn for this tick, or a
/// completed order.
pub(super) enum Progress {
    Act(Action, Pending),
    /// The turn is over, and the order goes on in the next tick.
    Going,
    Done,
}

/// The kind of action that an agent has asked the world for. It decides how the agent's turn resumes once the outcome
/// is known.
pub(super) enum Pending {
    /// An action after which the agent does nothing more in this tick.
    Last,
    /// A request to end and keep any take that the person is recording of the game which the agent is about to play.
    Take(Play),
    /// A request for a seat in the game that the agent has been told to play.
    Seat,
    /// A message that an errand called for.
    ErrandMessage(Planning),
    /// A step toward the plan's next deed.
    Step,
    /// A message that is the next deed in the agent's plan.
    Message,
    /// A look round, while the agent waits in a room for a chance to act on an errand.
    Glance,
}

/// The goal and the deadline that this tick's planning works toward.
pub(super) struct Planning {
    /// The goal of paying for something that the agent has won, if a payment is owed. It comes before the order's own
    /// goal.
    debt: Option<Goal>,
    /// The tick by which the goal must be met.
    due: u64,
}

/// An agent's working state for the order under way: its plan, its present walk and its timers. A crash loses this, and
/// it is then worked out again.
#[derive(Serialize, Deserialize)]
pub(super) struct Drive {
    /// The goal that the plan leads to: the order's own, or for a time the payment for something that the agent has
    /// won.
    goal: Goal,
    pub plan: DeedPlan,
    pub leg: Option<Leg>,
    /// What the agent is doing, as its person reads it.
    pub doing: String,
    /// Whether the agent is waiting in a room for a chance to act on its errand, such as a lot to bid for.
    pub is_waiting_for_chance: bool,
    local_avoidance: LocalAvoidance,
    idling: Idling,
    #[serde(with = "courtyard_arena::serde_rng")]
    random: ChaCha8Rng,
    is_first_leg: bool,
    /// The tick at which the plan is next checked against the rules.
    revise_at: u64,
    /// The earliest tick at which the agent may try its next message.
    speak_at: u64,
    /// The tick at which the agent stops walking on into the room that was its goal.
    settle_until: u64,
    last_step: Option<Step>,
    /// How many steps of the present leg have barely moved the avatar.
    stuck_steps: u32,
    /// How many times the present leg has been planned.
    attempts: u32,
    /// The starting point, and the length in metres, of the step that the agent has just asked for. They show afterward
    /// whether the avatar is stuck.
    #[serde(skip)]
    step_asked: Option<(Vec2, f32)>,
    /// The deeds that the agent has done while following its plan in this tick.
    #[serde(skip)]
    deeds_done: Vec<Deed>,
}

impl Drive {
    pub fn new(goal: Goal, random: ChaCha8Rng) -> Self {
        Self {
            goal,
            plan: DeedPlan::default(),
            leg: None,
            doing: String::new(),
            is_waiting_for_chance: false,
            local_avoidance: LocalAvoidance::default(),
            idling: Idling::default(),
            random,
            is_first_leg: true,
            revise_at: 0,
            speak_at: 0,
            settle_until: 0,
            last_step: None,
            stuck_steps: 0,
            attempts: 0,
            step_asked: None,
            deeds_done: Vec::new(),
        }
    }

    fn drop_leg(&mut self) {
        self.leg = None;
        self.attempts = 0;
    }
}

/// Makes an agent's decisions for one tick of an order. It borrows the parts of the agent that this needs, and a view
/// of the world.
pub(super) struct Driver<'a> {
    view: &'a AgentView<'a>,
    outbox: &'a mut Outbox,
    graph: &'a mut Graph,
    version: &'a mut u64,
    order: &'a mut Order,
    drive: &'a mut Drive,
    has_next_order: bool,
    /// Whether this turn is the order's first.
    is_new: bool,
}

impl<'a> Driver<'a> {
    /// Borrows an agent in order to run its present order. Returns `None` if it has no order under way.
    pub fn new(agent: &'a mut Agent, is_new: bool, view: &'a AgentView, outbox: &'a mut Outbox) -> Option<Self> {
        Some(Self {
            view,
            outbox,
            graph: &mut agent.graph,
            version: &mut agent.version,
            has_next_order: agent.orders.len() > 1,
            is_new,
            order: agent.orders.front_mut()?,
            drive: agent.drive.as_mut()?,
        })
    }

    /// Makes the first decision of a turn.
    pub fn begin(&mut self) -> Result<Progress, Failure> {
        self.order.start_clock(self.view.now());
        if self.order.is_achieved {
            let is_settling = self.view.now() < self.drive.settle_until && !self.has_next_order;
            let step = if is_settling { self.next_step() } else { None };
            return Ok(step.map_or(Progress::Done, |step| Progress::Act(step, Pending::Last)));
        }
        match self.order.play {
            Some(play) => Ok(Progress::Act(Action::KeepTake(play.game), Pending::Take(play))),
            None => self.pursue_goal(),
        }
    }

    /// Goes on with a turn, now that the outcome of the last action is known.
    pub fn resume(&mut self, pending: Pending, Outcome { result, deeds }: Outcome) -> Result<Progress, Failure> {
        if let Some((from, length)) = self.drive.step_asked.take()
            && self.view.avatar().position().distance(from) < 0.2 * length
        {
            self.drive.stuck_steps += 1;
        }
        // The agent never learns from its own deeds. It only keeps its place in the graph.
        for accepted in deeds {
            follow_deed(self.graph, &accepted.deed);
            self.drive.deeds_done.push(accepted.deed);
        }
        match pending {
            Pending::Last => Ok(Progress::Going),
            Pending::Take(play) => self.go_and_play(play),
            Pending::Seat => result.map(|()| Progress::Going).map_err(|refused| Failure::NoSeat(refused.reason)),
            Pending::ErrandMessage(planning) => {
                match result {
                    Ok(()) => self.order.tally.speak(),
                    Err(refused) => self.order.tally.thwart(Failure::MessageRefused(refused).to_string()),
                }
                self.plan_and_follow(planning)
            }
            Pending::Step => Ok(self.after_step()),
            Pending::Message => self.after_message(result),
            Pending::Glance => Ok(self.finish_turn()),
        }
    }

    /// Has the agent join a game if the avatar is at the game's arena, and otherwise walk toward that arena.
    fn go_and_play(&mut self, play: Play) -> Result<Progress, Failure> {
        let view = self.view;
        let side = play.choose_side(view)?;
        self.order.check_time(view.now(), &self.drive.doing)?;
        if is_at_arena(view.avatar(), view.map(), play.game) {
            if self.drive.leg.take().is_some() {
                *self.version += 1;
            }
            self.describe(format!("playing {}", play.game.name()));
            return Ok(Progress::Act(Action::Play { game: play.game, side }, Pending::Seat));
        }
        match arena_of(view.map(), play.game) {
            Some(arena) if self.is_on_foot() && view.avatar().place() == GARDEN => {
                self.walk_to_gate(arena.gate, &arena.name)
            }
            // From indoors, the order's goal is the way out to the garden.
            _ => self.pursue_goal(),
        }
    }

    fn walk_to_gate(&mut self, gate: Vec2, game: &str) -> Result<Progress, Failure> {
        let drive = &mut *self.drive;
        if drive.leg.is_none() || drive.stuck_steps > STUCK_TICKS {
            let leg = legs::across_garden(self.view, self.graph, gate, drive.attempts > 0, &mut drive.random);
            drive.attempts += 1;
            drive.stuck_steps = 0;
            match leg {
                Some(leg) if drive.attempts <= MAX_ATTEMPTS => self.set_off(leg, "the garden", game),
                _ => return Err(Failure::Blocked),
            }
        }
        self.describe(format!("walking to {game}"));
        Ok(self.walk_on(Pending::Last))
    }

    /// Ends the order if it is done, or out of budget or time. Otherwise says any message that an errand calls for now,
    /// and follows the plan toward the goal.
    fn pursue_goal(&mut self) -> Result<Progress, Failure> {
        if !self.is_on_foot() {
            return Ok(Progress::Act(Action::LeaveGame, Pending::Last));
        }
        let view = self.view;
        let Order { goal, tally, .. } = &mut *self.order;
        let debt = view.society().errand_debt(view.name(), goal, tally);
        if goal.errand_time().is_some() && tally.is_done(goal) {
            return Ok(Progress::Done);
        }
        if tally.is_spent(goal) {
            return Err(Failure::BudgetSpent { score: tally.score(goal) });
        }
        self.order.check_time(view.now(), &self.drive.doing)?;
        if view.institutions.is_stalled() {
            return Ok(Progress::Going);
        }

        let expires = self.order.start_clock(view.now());
        let (debt, debt_due) = debt.unzip();
        let due = debt_due.flatten().map_or(expires, |milliseconds| milliseconds / MS_PER_TICK);
        let planning = Planning { debt, due };
        if view.now() < expires
            && let Some(text) = view
                .society()
                .errand_line(view.name(), &self.order.goal, &mut self.order.tally)
                .map_err(Failure::Rules)?
        {
            return Ok(Progress::Act(Action::Intents(vec![Intent::Say { text }]), Pending::ErrandMessage(planning)));
        }
        self.plan_and_follow(planning)
    }

    fn plan_and_follow(&mut self, Planning { debt, due }: Planning) -> Result<Progress, Failure> {
        let goal = debt.as_ref().unwrap_or(&self.order.goal);
        if *goal != self.drive.goal {
            *self.drive = Drive::new(goal.clone(), ChaCha8Rng::from_rng(&mut self.drive.random));
            self.drive.speak_at = self.view.now() + PAYING_TICKS;
            self.drive.doing = "settling up".into();
        }
        self.keep_plan(due)?;
        if self.is_new {
            self.order.allow_for(self.drive.plan.steps.len());
        }
        Ok(self.follow_plan())
    }

    /// Makes sure that the plan still holds, and that there is a leg to its first step.
    fn keep_plan(&mut self, due: u64) -> Result<(), Failure> {
        let now = self.view.now();
        let place = self.view.avatar().place();
        let drive = &mut *self.drive;
        drive.leg.take_if(|leg| leg.floor.place != place || drive.stuck_steps > STUCK_TICKS);
        if drive.leg.is_none() {
            drive.is_waiting_for_chance = false;
        } else if now < drive.revise_at || drive.is_waiting_for_chance {
            return Ok(());
        }
        drive.revise_at = now + REVISING_TICKS;
        loop {
            let before = drive.plan.deeds();
            drive.plan.revise(self.view, self.graph, &drive.goal, &mut drive.random)?;
            let after = drive.plan.deeds();
            if before != after {
                *self.version += 1;
            }
            if after.is_empty() {
                return Ok(());
            } else if before.first() != after.first() {
                drive.drop_leg();
            } else if drive.leg.is_some() {
                return Ok(());
            }
            let next = &drive.plan.steps[0];
            let needs = Needs {
                is_first: drive.is_first_leg,
                is_retried: drive.attempts > 0,
                is_to_waiting_spot: next.to.is_none() && drive.goal.errand_time().is_some(),
                ticks: due.saturating_sub(now) as usize / (drive.plan.steps.len().min(3) + 1),
            };
            drive.attempts += 1;
            drive.stuck_steps = 0;
            if drive.attempts <= MAX_ATTEMPTS
                && let Some(leg) = legs::to_deed(self.view, self.graph, next, needs, &mut drive.random)
            {
                let deed = &after[0];
                let goal = if is_spoken(deed) { deed.messages.join("") } else { place_name(&deed.to).into() };
                self.set_off(leg, place_name(&deed.from), &goal);
                return Ok(());
            }
            drive.plan.unreachable.push(next.deed.clone());
        }
    }

    /// Starts to walk a leg. If the leg is improvised, because the person never demonstrated it, they are told so.
    fn set_off(&mut self, mut leg: Leg, from: &str, to: &str) {
        if self.drive.is_first_leg {
            self.drive.is_first_leg = false;
            leg.walk.set_off_within(REACTION_TICKS);
        }
        if leg.is_improvised {
            self.order.tally.note_in_list("Improvised the way to:", to);
            let text = format!("Improvised the way from {from} to {to}");
            self.outbox.tell(self.view.person, Event::Improvised { order: self.order.text(), text });
        }
        self.drive.leg = Some(leg);
        *self.version += 1;
    }

    fn is_on_foot(&self) -> bool {
        self.view.games.is_on_foot(self.view.person, self.view.avatar(), self.view.map())
    }

    fn describe(&mut self, doing: String) {
        if self.drive.doing != doing {
            self.drive.doing = doing;
            *self.version += 1;
        }
    }
}
