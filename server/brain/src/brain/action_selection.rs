//! Action selection: when to end the present action, and which to start next.

use rand::RngExt;

use super::Brain;
use super::explain::Reason;
use crate::choice::Opportunity;
use crate::circumstance::Circumstances;
use crate::journal::Entry;
use crate::kernel::Drive;
use crate::ledger::{Link, Prompt};
use crate::percept::Percept;
use crate::tuple::{APPROACH, CHASE, EAT, EXPLORE, FOLLOW, NUZZLE, REST, SCAVENGE, Tuple, TupleSpec, Until, WAIT};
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
        if !is_over && !self.is_free() {
            return;
        }
        let reflex = [EAT, FOLLOW].into_iter().find(|plan| self.sees(plan.when));
        if reflex.is_none() && self.take_opportunity(is_over) {
            return;
        }
        let reflex = reflex.or(Some(SCAVENGE).filter(|plan| self.sees(plan.when)));
        let is_drawn_away = self.sees(FOLLOW.when) || (reflex == Some(SCAVENGE) && self.plan == APPROACH);
        if !is_over && !is_drawn_away {
            return;
        }
        let plan = reflex.unwrap_or_else(|| self.plan_for_drive());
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
            _ => self.plan == SCAVENGE,
        }
    }

    /// Lets the creature react once to each circumstance that has come about, with a trick that it invites. Returns
    /// whether a trick began. `is_over` says whether the present action has ended.
    fn take_opportunity(&mut self, is_over: bool) -> bool {
        let is_in_trick = !is_over && matches!(self.plan.what, Action::Trick(_));
        if self.plan == EAT {
            // It looks about afresh after a treat, so that a trainer who walks on can be followed at heel again.
            let occasions = self.knowledge.repertoire.skills.iter().filter_map(|skill| skill.talent()?.occasion);
            for occasion in occasions.filter(|it| self.knowledge.percepts.present().contains(*it)) {
                self.opportunities.set(occasion, true);
            }
        }
        if self.opportunities.is_empty() || self.deferred.is_some() {
            return false;
        }
        let arisen = std::mem::take(&mut self.opportunities);
        let is_waiting = self.stimulus_control.is_waiting(self.now);
        // Only a new thing breaks into a trick, or into the wait for a cue.
        let heeded = arisen.iter().filter(|it| it.is_trainers_thing() || !(is_in_trick || is_waiting));
        let opportunities = heeded.filter_map(|circumstance| self.knowledge.opportunity(circumstance, self.context()));
        let best = opportunities.max_by(|a, b| a.chance.total_cmp(&b.chance)).filter(|_| self.motives.is_in_lesson());
        let Some(Opportunity { trick, target, chance }) = best.filter(|it| it.chance > 0.0) else { return false };
        if self.random.random::<f32>() >= chance {
            return false;
        }
        self.knowledge.lose_interest(trick);
        self.start(TupleSpec { to: target, ..Tuple::new(trick, None).plan() }, None);
        self.reason = Reason::Tempted(trick, target);
        true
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
        if self.stimulus_control.is_waiting(self.now) && self.near_miss.is_none() {
            self.reason = Reason::AwaitingCue;
            return;
        }
        let near_miss = self.near_miss;
        let context = self.context();
        let Some(trick) = self.knowledge.offer(near_miss, context, &mut self.random) else { return };
        let Some(tuple) = self.knowledge.tuples.get(trick, None) else { return };
        let reason = Reason::offered(tuple, self.knowledge.offer_value(tuple), near_miss == Some(trick));
        let to = self.knowledge.explore_target(trick, context.present, &mut self.random);
        self.start(TupleSpec { to, ..tuple.plan() }, None);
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
        self.reason = self.reason.after_starting(plan, self.motives.is_in_lesson());
        match plan.what {
            Action::Trick(trick) => {
                // A cue was given in the context in which it was heard, even if the creature then waited to obey it.
                let context = prompt.as_ref().map_or(self.context(), |prompt| prompt.word.context);
                self.ledger.begin(Some(trick), prompt, context, self.now);
                if let Some(performance) = self.ledger.last_mut() {
                    let own_target = self.knowledge.repertoire.target(trick);
                    performance.other_target = Some(plan.to).filter(|to| ![own_target, Target::Trainer].contains(to));
                }
                self.journal.note(Entry::Trick(Some(trick)), self.now, None);
                self.knowledge.note_performed(trick);
                self.begin_link();
            }
            Action::Follow => {
                self.ledger.begin(None, None, self.context(), self.now);
                self.journal.note(Entry::Trick(None), self.now, None);
            }
            _ => {}
        }
    }

    /// Begins the next step of the trick under way: a chain's next trick, or a plain trick's only step. Returns whether
    /// there was one left.
    fn begin_link(&mut self) -> bool {
        let repertoire = &self.knowledge.repertoire;
        let (Action::Trick(trick), Some(performance)) = (self.plan.what, self.ledger.last_mut()) else { return false };
        let Some(&link) = repertoire.links(trick).get(performance.links.len()) else { return false };
        let Some(skill) = repertoire.get(repertoire.base(link)) else { return false };

        let width = skill.amount().map_or(0.0, |amount| amount.spread);
        let mut style = skill.shaping.draw(width, performance.prompt.is_some(), &mut self.random);
        if performance.prompt.is_none() && link == trick && repertoire.can_aim(link, performance.context.present) {
            style.is_aimed = Some(performance.other_target.is_some());
        }
        performance.links.push(Link { trick: link, began: self.now, style });

        let cue = performance.prompt.as_ref().map(|prompt| prompt.cue);
        let learned = self.knowledge.tuples.get(trick, cue).and_then(|tuple| tuple.record.duration.extra_seconds());
        let extra_seconds = style.extra_seconds().max(learned.unwrap_or(f32::MIN));
        let latest_cue = performance.reminders.last().map(|(_, prompt)| prompt).or(performance.prompt.as_ref());
        let target = performance.other_target.unwrap_or(repertoire.target(link));
        self.activity = Activity {
            amount: style.amount,
            extra_seconds: if repertoire.holds(link) { extra_seconds } else { 0.0 },
            cued_at: latest_cue.map(|prompt| prompt.word.noticed),
            ..Activity::new(Action::Trick(skill.trick), target, self.now)
        };
        // Whatever had come about before a cue is no longer news once the cue has been answered.
        if cue.is_some() {
            self.opportunities = Circumstances::default();
        }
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
