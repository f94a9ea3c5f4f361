//! Action selection: when to end the present action, and which to start next.

use rand::RngExt;

use super::Brain;
use super::explain::Reason;
use crate::journal::Entry;
use crate::kernel::Drive;
use crate::ledger::{Link, Prompt};
use crate::percept::Percept;
use crate::tuple::{APPROACH, CHASE, EAT, EXPLORE, FOLLOW, NUZZLE, REST, Tuple, TupleSpec, Until, WAIT};
use crate::{Action, Activity, Target, Trick};

/// The longest that the creature puts off offering a trick unasked because somebody is speaking. It is as long as a
/// phrase can be.
const MAX_OFFER_DELAY_SECONDS: f64 = 6.5;
/// The curiosity at which the creature starts to chase a butterfly. It stops when its curiosity is spent.
const CHASING_CURIOSITY: f32 = 0.15;

impl Brain {
    /// Goes on with the present action, or starts the next if this one is over.
    pub(super) fn select_action(&mut self, finished: bool) {
        // `finished` refers to the previous activity if this tick has already started a new one.
        let finished = finished && self.activity.since < self.now;
        if finished && matches!(self.plan.what, Action::Trick(_)) && self.begin_link() {
            return;
        }
        let is_over = match self.plan.until {
            Until::Finished => finished,
            Until::Seconds(seconds) => self.now - self.activity.since >= seconds || self.sees(EAT.when),
            Until::Gone => !self.sees(self.plan.when),
            Until::Whenever => true,
        };
        if !(is_over || (self.sees(FOLLOW.when) && self.is_free())) {
            return;
        }
        let plan = [EAT, FOLLOW].into_iter().find(|plan| self.sees(plan.when)).unwrap_or_else(|| self.plan_for_drive());
        if plan != self.plan || plan.until != Until::Whenever {
            self.start(plan, None);
        } else if plan == WAIT {
            self.offer_when_due();
        }
    }

    /// Whether the creature can be interrupted: it is neither obeying a cue nor in the middle of a reflex.
    pub(super) fn is_free(&self) -> bool {
        match self.plan.what {
            Action::Trick(_) => self.plan.when == Percept::True,
            Action::Wait | Action::Approach | Action::Explore | Action::Chase | Action::Rest => true,
            _ => false,
        }
    }

    /// Returns the plan that the dominant drive calls for. A hungry dog works for its trainer.
    fn plan_for_drive(&self) -> TupleSpec {
        let kernel = &self.motives.kernel;
        let curiosity = kernel.temper().drives[Drive::Curiosity as usize];
        let is_keen = curiosity > if self.plan == CHASE { 0.01 } else { CHASING_CURIOSITY };
        match kernel.motive() {
            Drive::Hunger if self.sees(APPROACH.when) => APPROACH,
            Drive::Hunger => WAIT,
            Drive::Curiosity if self.sees(CHASE.when) && is_keen => CHASE,
            Drive::Curiosity => EXPLORE,
            Drive::Fatigue => REST,
        }
    }

    /// Offers a trick unasked, once the pause since the last action is over and nobody is speaking.
    fn offer_when_due(&mut self) {
        let is_due = |due: f64| self.now >= self.listening_until.clamp(due, due + MAX_OFFER_DELAY_SECONDS);
        if !self.next_offer.is_some_and(is_due) || self.deferred.is_some() {
            return;
        }
        let near_miss = self.near_miss;
        let ball = self.sees(Percept::Ball);
        let Some(trick) = self.knowledge.offer(near_miss, ball, &mut self.random) else { return };
        let Some(tuple) = self.knowledge.tuples.get(trick, None) else { return };
        let reason = Reason::offered(tuple, self.knowledge.offer_value(tuple), near_miss == Some(trick));
        self.start(tuple.plan(), None);
        self.reason = reason;
    }

    /// Ends the present action and starts `plan`. `prompt` is the cue that asked for it, if any.
    pub(super) fn start(&mut self, plan: TupleSpec, prompt: Option<Prompt>) {
        if self.plan == FOLLOW
            && let Some(last) = self.ledger.last_mut()
            && last.outcome.is_none()
        {
            last.taken = self.motor_memory.taken_by(self.now);
            last.trick = last.taken.as_ref().and_then(|taken| self.knowledge.repertoire.recognise(taken));
        }
        // Speech during a reward counts as praise, unless it was a cue that called the creature away from the reward.
        if [EAT, NUZZLE].contains(&self.plan) && prompt.is_none() {
            self.ledger.note_reward_taken(self.now);
        }
        self.motor_memory.clear();
        self.ledger.end(self.now);
        self.journal.end_trick(self.now);
        self.plan = plan;
        self.activity = Activity::new(plan.what, plan.to, self.now);
        self.next_offer = Some(self.now + self.random.random_range(self.temperament().traits().pause_seconds));
        if plan != WAIT {
            self.near_miss = None;
        }
        self.reason = self.reason.after_starting(plan.what, self.motives.is_in_lesson());
        match plan.what {
            Action::Trick(trick) => {
                self.ledger.begin(Some(trick), prompt, self.now);
                self.journal.note(Entry::Trick(Some(trick)), self.now, None);
                self.knowledge.note_performed(trick);
                self.begin_link();
            }
            Action::Follow => {
                self.ledger.begin(None, None, self.now);
                self.journal.note(Entry::Trick(None), self.now, None);
            }
            _ => {}
        }
    }

    /// Begins the next step of the trick under way: a chain's next trick, or a plain trick's only step. Returns whether
    /// there was one left.
    fn begin_link(&mut self) -> bool {
        let ball = self.sees(Percept::Ball);
        let repertoire = &self.knowledge.repertoire;
        let (Action::Trick(trick), Some(performance)) = (self.plan.what, self.ledger.last_mut()) else { return false };
        let next = repertoire.links(trick).get(performance.links.len());
        let Some(skill) = next.and_then(|link| repertoire.get(*link)) else { return false };

        let needs_ball = repertoire.needs_ball(skill.trick);
        let can_aim = ball && !needs_ball && skill.trick == trick;
        let width = skill.amount().map_or(0.0, |amount| amount.spread);
        let style = skill.shaping.draw(width, can_aim, performance.prompt.is_some(), &mut self.random);
        performance.links.push(Link { trick: skill.trick, began: self.now, style });

        let target = if needs_ball || style.at_ball == Some(true) { Target::Ball } else { Target::Trainer };
        let holds = skill.talent().is_some_and(|talent| talent.holds);
        self.activity = Activity {
            amount: style.amount,
            extra_seconds: if holds { style.extra_seconds() } else { 0.0 },
            ..Activity::new(Action::Trick(skill.trick), target, self.now)
        };
        true
    }

    /// Continues the present trick as a known chain, if `cued` is what comes next in that chain. Returns whether it
    /// did.
    pub(super) fn continue_as_chain(&mut self, cued: Trick, prompt: &Prompt) -> bool {
        let repertoire = &self.knowledge.repertoire;
        let is_under_way = matches!(self.plan.what, Action::Trick(_));
        let Some(last) = self.ledger.last_mut().filter(|last| last.is_open()) else { return false };
        let Some(trick) = last.trick else { return false };
        let links = repertoire.links(trick);
        let rest = repertoire.links(cued);
        let begun = last.links.len();

        let is_ahead_of_cue =
            is_under_way && begun > 1 && links.get(begun - 1..).is_some_and(|it| it.starts_with(rest));
        let chain = if is_ahead_of_cue || (is_under_way && links.get(begun..).is_some_and(|it| it.starts_with(rest))) {
            trick
        } else if begun == links.len()
            && let Some(chain) = repertoire.chain_of(trick, cued)
        {
            chain
        } else {
            return false;
        };
        last.reminders.truncate(links.len());
        last.reminders.push((cued, prompt.clone()));
        last.trick = Some(chain);
        last.ended = None;
        self.plan = Tuple::new(chain, Some(prompt.cue)).plan();
        self.reason = Reason::Reminded { chain, cue: prompt.cue };
        self.journal.relabel_as_chain(chain);
        is_ahead_of_cue || self.begin_link()
    }
}
