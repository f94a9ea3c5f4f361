//! One tick of an order. The agent moves and speaks only by the intents and checks that its person would.

use courtyard_imitation::Step;
use courtyard_institution::Passage;
use courtyard_institution::internal::Goal;
use courtyard_protocol::walk::{RUN_SPEED, WALK_SPEED, facing};
use courtyard_protocol::{Event, Glance, Id, Intent, TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::idling::Idling;
use super::legs::{Leg, Needs};
use super::local_avoidance::LocalAvoidance;
use super::orders::Order;
use super::planning::Plan;
use super::playing::Play;
use super::{Agent, is_spoken, place_name};
use crate::World;
use crate::games::grounds::arena_of;
use crate::institutions::{Authority, MS_PER_TICK};
use crate::space::building;

const REVISING_TICKS: u64 = 2 * TICKS_PER_SECOND;
/// How soon it sets off on a new order, and pays for what it has won.
const REACTION_TICKS: u64 = 6;
const PAYING_TICKS: u64 = TICKS_PER_SECOND;
/// How often it tries a message that may yet be accepted.
const RETRY_TICKS: u64 = 5;
/// It waits from so near to so far before a shut door.
const WAITING_METRES: [f32; 2] = [1.2, 2.6];
const LONGEST_SETTLING_TICKS: u64 = 6 * TICKS_PER_SECOND;
/// After so many steps that went nowhere, a leg is made again, and after so many makings, given up.
const STUCK_TICKS: u32 = 20;
const MOST_MAKINGS: u32 = 4;
const SILL_METRES: f32 = 0.3;
/// A step that only turns the avatar, as the lightest touch of a stick does.
const TURNING: f32 = 0.001;

/// How an order stands after a tick. An error is why it has failed.
type Progress = Result<Standing, String>;

#[derive(PartialEq)]
enum Standing {
    Going,
    Done,
}

/// The state of the order under way. A crash loses it, and it is worked out again.
#[derive(Serialize, Deserialize)]
pub(super) struct Drive {
    /// The order's own, or for a time the payment of what it has won.
    goal: Goal,
    pub plan: Plan,
    pub leg: Option<Leg>,
    pub doing: String,
    local_avoidance: LocalAvoidance,
    idling: Idling,
    #[serde(with = "courtyard_arena::serde_rng")]
    random: ChaCha8Rng,
    is_first_leg: bool,
    is_at_post: bool,
    /// The ticks at which to look at the plan again, to try speaking, and to stop settling.
    revises: u64,
    speaks: u64,
    settled: u64,
    last_step: Option<Step>,
    stuck: u32,
    makings: u32,
}

impl Drive {
    fn new(goal: Goal, random: ChaCha8Rng) -> Self {
        Self {
            goal,
            plan: Default::default(),
            leg: Default::default(),
            doing: Default::default(),
            local_avoidance: Default::default(),
            idling: Idling::default(),
            random,
            is_first_leg: true,
            is_at_post: Default::default(),
            revises: Default::default(),
            speaks: Default::default(),
            settled: Default::default(),
            last_step: Default::default(),
            stuck: Default::default(),
            makings: Default::default(),
        }
    }

    pub fn is_at_post(&self) -> bool {
        self.is_at_post
    }
}

/// An agent and its order, lifted out of the world for one tick.
struct Driver<'a> {
    world: &'a mut World,
    id: Id,
    name: String,
    now: u64,
    agent: Agent,
    order: Order,
    drive: Drive,
}

impl World {
    /// Lets a person's agent act for this tick, if it has an order.
    pub(crate) fn drive(&mut self, id: Id) {
        self.expire_orders(id);
        let Some(person) = self.people.get_mut(&id) else { return };
        let Some(order) = person.agent.orders.pop_front() else { return };
        let mut agent = std::mem::take(&mut person.agent);
        let name = person.name.clone();
        let now = self.state.tick;
        // By name, since ids depend on the order in which people first signed in. No dog's id is so high.
        let random = || self.state.generator(1 << 48 | Id::from(crc32fast::hash(name.as_bytes())));
        let drive = agent.drive.take().map_or_else(|| Drive::new(order.goal.clone(), random()), |drive| *drive);
        let before = (order.expires, order.is_achieved, order.tally.clone());

        let mut driver = Driver { world: self, id, name, now, agent, order, drive };
        let progress = driver.tick();
        let Driver { mut agent, order, drive, .. } = driver;
        if (order.expires, order.is_achieved, &order.tally) != (before.0, before.1, &before.2) {
            agent.note_agenda();
        }
        agent.orders.push_front(order);
        agent.drive = Some(drive.into());
        self.people.edit(id, |person| person.agent = agent);
        if progress != Ok(Standing::Going) {
            self.end_order(id, 0, progress.err());
        }
    }
}

impl Driver<'_> {
    fn tick(&mut self) -> Progress {
        let is_new = self.order.expires.is_none();
        let expires = self.order.begin(self.now);
        if self.order.is_achieved {
            let is_settling = self.now < self.drive.settled && self.agent.orders.is_empty();
            return Ok(if is_settling && self.walk() { Standing::Going } else { Standing::Done });
        }
        if let Some(progress) = self.see_to_games() {
            return progress;
        }
        let books = self.world.institutions.books();
        let Order { goal, tally, .. } = &mut self.order;
        let debt = books.errand_debt(&self.name, goal, tally);
        if goal.errand_time().is_some() && tally.is_done(goal) {
            return Ok(Standing::Done);
        } else if tally.is_spent(goal) {
            return Err(format!("the budget is spent, with {}", tally.score(goal)));
        } else if let Some(reason) = self.order.expiry(self.now, &self.drive.doing) {
            return Err(reason);
        } else if self.world.institutions.is_stalled() {
            return Ok(Standing::Going);
        }
        if self.now < expires {
            self.take_chance()?;
        }
        let (goal, due) = debt.as_ref().map_or((&self.order.goal, None), |(goal, due)| (goal, *due));
        if *goal != self.drive.goal {
            let goal = goal.clone();
            let speaks = self.now + PAYING_TICKS;
            let random = ChaCha8Rng::from_rng(&mut self.drive.random);
            self.drive = Drive { speaks, doing: "settling up".into(), ..Drive::new(goal, random) };
        }
        self.keep_plan(due.map_or(expires, |due| due / MS_PER_TICK))?;
        if is_new {
            self.order.allow_for(self.drive.plan.steps.len());
        }
        self.follow_plan()
    }

    /// None if there is no game to play here, and none to get out of.
    fn see_to_games(&mut self) -> Option<Progress> {
        let play = self.order.play.map(|play| Ok((play, self.world.side_to_play(self.id, play)?))).transpose();
        let play = match (play, self.order.play.and_then(|_| self.order.expiry(self.now, &self.drive.doing))) {
            (Err(reason), _) | (_, Some(reason)) => return Some(Err(reason)),
            (Ok(play), None) => play,
        };
        let map = self.world.garden.map();
        let me = self.world.people.get(&self.id)?;
        if let Some((Play { game, .. }, side)) = play.filter(|(play, _)| me.is_at(map, play.game)) {
            self.agent.version += u64::from(self.drive.leg.take().is_some());
            self.describe(format!("playing {}", game.name()));
            return Some(self.world.hand_over(self.id, game, side).map(|()| Standing::Going));
        } else if me.is_off_their_feet(map) {
            self.world.leave_game(self.id);
            return Some(Ok(Standing::Going));
        }
        let arena = arena_of(map, play.filter(|_| me.place == 0)?.0.game)?;
        Some(self.walk_to_gate(arena.gate, arena.name.clone()))
    }

    fn walk_to_gate(&mut self, gate: Vec2, game: String) -> Progress {
        let drive = &mut self.drive;
        if drive.leg.is_none() || drive.stuck > STUCK_TICKS {
            let leg = self.world.garden_leg(self.id, &self.agent, gate, drive.makings > 0, &mut drive.random);
            drive.makings += 1;
            drive.stuck = 0;
            let leg = leg.filter(|_| drive.makings <= MOST_MAKINGS).ok_or("something blocks the way there")?;
            self.set_off(leg, "the garden", &game);
        }
        self.describe(format!("walking to {game}"));
        self.drive.stuck += if self.walk() { 0 } else { STUCK_TICKS };
        Ok(Standing::Going)
    }

    fn set_off(&mut self, mut leg: Leg, from: &str, to: &str) {
        if std::mem::take(&mut self.drive.is_first_leg) {
            leg.walk.set_off_within(REACTION_TICKS as usize);
        }
        if leg.is_improvised {
            self.order.tally.note_in_list("Improvised the way to:", to);
            let text = format!("Improvised the way from {from} to {to}");
            let event = Event::Improvised { order: self.order.text(), text };
            self.world.people.edit(self.id, |me| me.viewer.tell(event));
        }
        self.drive.leg = Some(leg);
        self.agent.version += 1;
    }

    /// Says whatever an errand calls for, even on the way to its post.
    fn take_chance(&mut self) -> Result<(), String> {
        let line = self.world.institutions.books().errand_line(&self.name, &self.order.goal, &mut self.order.tally)?;
        match line.map(|line| self.world.send_message(self.id, &line, Authority::Agent)) {
            Some(Ok(())) => self.order.tally.speak(),
            Some(Err(refusal)) => {
                self.order.tally.thwart(format!("{} was refused: {}", refusal.message, refusal.reason))
            }
            None => {}
        }
        self.follow_deeds();
        Ok(())
    }

    /// Makes sure that the plan still holds, and that there is a leg to its first step.
    fn keep_plan(&mut self, due: u64) -> Result<(), String> {
        let drive = &mut self.drive;
        let place = self.world.people.get(&self.id).map(|me| me.place);
        drive.leg.take_if(|leg| Some(leg.floor.place) != place || drive.stuck > STUCK_TICKS);
        drive.is_at_post &= drive.leg.is_some();
        if drive.leg.is_some() && (self.now < drive.revises || drive.is_at_post) {
            return Ok(());
        }
        drive.revises = self.now + REVISING_TICKS;
        loop {
            let deeds = |plan: &Plan| Vec::from_iter(plan.steps.iter().map(|step| step.deed.clone()));
            let before = deeds(&drive.plan);
            self.world.revise(self.id, &self.agent.graph, &drive.goal, &mut drive.plan, &mut drive.random)?;
            let after = deeds(&drive.plan);
            self.agent.version += u64::from(before != after);
            let Some(next) = drive.plan.steps.first() else { return Ok(()) };
            if before.first() != after.first() {
                drive.leg = None;
                drive.makings = 0;
            } else if drive.leg.is_some() {
                return Ok(());
            }
            let needs = Needs {
                is_first: drive.is_first_leg,
                is_retried: drive.makings > 0,
                is_to_post: next.to.is_none() && drive.goal.errand_time().is_some(),
                ticks: due.saturating_sub(self.now) as usize / (drive.plan.steps.len().min(3) + 1),
            };
            drive.makings += 1;
            drive.stuck = 0;
            let leg = (drive.makings <= MOST_MAKINGS)
                .then(|| self.world.leg_to(self.id, &self.agent, next, needs, &mut drive.random));
            let Some(leg) = leg.flatten() else {
                drive.plan.unreachable.push(next.deed.clone());
                continue;
            };
            let [from, to] = [&next.deed.from, &next.deed.to].map(|place| place_name(place).to_string());
            let goal = if is_spoken(&next.deed) { next.deed.messages.join("") } else { to };
            self.set_off(leg, &from, &goal);
            return Ok(());
        }
    }

    fn follow_plan(&mut self) -> Progress {
        let Some(next) = self.drive.plan.steps.first().cloned() else {
            self.order.tally.note("You were there already".into());
            return Ok(Standing::Done);
        };
        let deed = &next.deed;
        let room = place_name(&next.deed.to);
        if !is_spoken(deed) {
            let [near, far] = WAITING_METRES;
            let metres = near + (far - near) * (building::scatter(&self.name).y + 1.0) / 2.0;
            let is_at_door = self.drive.leg.as_ref().is_some_and(|leg| leg.walk.ends_within(metres));
            let books = self.world.institutions.books();
            let from = deed.from.as_deref();
            let to = deed.to.as_deref();
            match is_at_door.then(|| books.door(&self.name, &deed.institution, from, to)) {
                Some(Passage::Shut(reason)) => {
                    self.describe(format!("waiting at the door: {reason}"));
                }
                _ => {
                    self.describe(format!("walking to {room}"));
                    self.drive.stuck += if self.walk() { 0 } else { STUCK_TICKS };
                }
            }
        } else if self.walk() && self.drive.leg.as_ref().is_some_and(|leg| !leg.walk.is_over()) {
            self.describe(format!("walking across {room}"));
        } else if let Some(saying) = next.saying.as_deref().or(self.drive.goal.saying()).map(String::from) {
            self.speak(&saying)?;
        } else {
            self.drive.is_at_post = true;
            let glance = self.drive.idling.glance(&self.agent.graph, self.now, &mut self.drive.random);
            self.world.apply(self.id, Intent::Glance(glance)).ok();
            self.describe(format!(
                "waiting in {room} for its chance, with {}",
                self.order.tally.score(&self.order.goal)
            ));
        }

        if self.follow_deeds().contains(deed) {
            self.drive.plan.steps.remove(0);
            (self.drive.leg, self.drive.makings) = (None, 0);
            let has_more_to_do = self.order.goal.errand_time().is_some() || self.order.play.is_some();
            self.order.is_achieved = next.to.is_none() && !has_more_to_do;
            if self.order.is_achieved && !is_spoken(deed) {
                self.drive.leg = self.world.settling_leg(self.id, &self.agent, &mut self.drive.random);
                self.drive.settled = self.now + LONGEST_SETTLING_TICKS;
                self.describe(format!("stepping into {room}"));
            }
        }
        Ok(Standing::Going)
    }

    fn speak(&mut self, saying: &str) -> Result<(), String> {
        if self.now < self.drive.speaks {
            return Ok(());
        }
        self.drive.speaks = self.now + RETRY_TICKS;
        match self.world.send_message(self.id, saying, Authority::Agent) {
            Err(refusal) if refusal.may_open => self.describe(format!("waiting to speak: {}", refusal.reason)),
            Err(refusal) => return Err(format!("{} was refused: {}", refusal.message, refusal.reason)),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Takes the leg one tick on. Returns false if there is no more of it.
    fn walk(&mut self) -> bool {
        let Drive { leg: Some(leg), local_avoidance, .. } = &mut self.drive else { return false };
        let Some(here) = self.world.people.get(&self.id).map(|me| me.avatar.position) else { return false };
        if !leg.walk.is_over() && !local_avoidance.make_way(self.world, self.id, &leg.floor, &mut leg.walk, here) {
            return true;
        }
        // A walk can end just short of the sill, and the last stride is then taken again.
        let is_on_sill = leg.floor.threshold(here).is_some_and(|sill| sill.distance(here) < SILL_METRES);
        let Some(step) = leg.walk.step(here).or(self.drive.last_step.take().filter(|_| is_on_sill)) else {
            return false;
        };
        self.drive.last_step = Some(step).filter(|step| step.offset != Vec2::ZERO && !step.jumps);
        for intent in intents(step) {
            _ = self.world.apply(self.id, intent);
        }
        let moved = self.world.people.get(&self.id).map_or(0.0, |me| me.avatar.position.distance(here));
        self.drive.stuck += u32::from(moved < 0.2 * step.offset.length());
        true
    }

    /// The agent never learns from these.
    fn follow_deeds(&mut self) -> Vec<courtyard_institution::internal::Deed> {
        let deeds = self.world.institutions.take_done(&self.name).into_iter().map(|done| done.deed);
        deeds.inspect(|deed| self.agent.follow(deed)).collect()
    }

    fn describe(&mut self, doing: String) {
        self.agent.version += u64::from(self.drive.doing != doing);
        self.drive.doing = doing;
    }
}

fn intents(step: Step) -> impl Iterator<Item = Intent> {
    let speed = step.offset.length() / TICK_SECONDS;
    let run = speed > WALK_SPEED * 1.01;
    let direction = step.offset / (TICK_SECONDS * if run { RUN_SPEED } else { WALK_SPEED });
    let direction = Some(direction).filter(|it| *it != Vec2::ZERO).or(step.turn.map(|turn| facing(turn) * TURNING));
    let walking = direction.map(|direction| Intent::Step { direction, run });
    walking
        .into_iter()
        .chain([Intent::Glance(Glance::new(step.yaw, step.pitch))])
        .chain(step.jumps.then_some(Intent::Jump))
}
