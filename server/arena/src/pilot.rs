//! An agent at the controls.

use std::collections::BTreeMap;
use std::sync::Arc;

use courtyard_imitation::behaviour::{Future, Player, Temper, Tendency};
use courtyard_protocol::Id;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Repertoire;
use crate::actions::{Action, Vocabulary, placing};
use crate::eyes::Eyes;
use crate::field::{Control, Field};
use crate::forecast::{Forecast, Imagined};
use crate::games::pyramid;
use crate::rules::About;

const WATCHING_TICKS: u32 = 4;
/// How often the rest of a segment is checked in the middle of a long action.
const REVIEW_TICKS: u16 = 8;

#[derive(Serialize, Deserialize)]
pub(crate) struct Pilot {
    pub repertoire: Arc<Repertoire>,
    player: Player<Action, Imagined>,
    tendencies: BTreeMap<Id, Tendency>,
    /// The cues of those who were in view when it last watched.
    cues: Vec<(Id, [Vec2; 4])>,
    clock: u32,
    /// Into the present action.
    ticks: u16,
    /// What a plan was made for. A new goal, a catch or a flag changes it.
    occasion: (Option<Vec2>, bool, bool, bool),
    pub choices: u32,
}

pub(crate) fn temper(about: &About) -> Temper {
    let mut temper = Temper::default();
    (temper.descents, temper.follows, temper.loyalty) = match about.vocabulary {
        Vocabulary::Helm { .. } => (2, 5, 0.1),
        Vocabulary::Strides { .. } => (3, 2, 0.2),
        Vocabulary::Runs => (4, 1, 0.0),
        // Only one or two placings are of any use at a time, and they are cheap to imagine.
        Vocabulary::Placings => (40, 1, 0.0),
    };
    temper.tolerance = about.tolerance;
    temper
}

impl Pilot {
    pub fn new(repertoire: Arc<Repertoire>) -> Self {
        let player = Player::new(repertoire.library.clone(), temper(repertoire.game.about()));
        Self {
            repertoire,
            player,
            tendencies: Default::default(),
            cues: Default::default(),
            clock: Default::default(),
            ticks: Default::default(),
            occasion: Default::default(),
            choices: Default::default(),
        }
    }

    pub fn futures(&self) -> &[Future<Imagined>] {
        self.player.futures()
    }

    /// Whether all that it was shown is built, as far as it can be.
    pub fn has_finished(&self, sight: &Field) -> bool {
        let mut wanted = self.repertoire.aim.wanted().peekable();
        wanted.peek().is_some() && sight.me().held <= 0.0 && wanted.all(|(slot, _)| pyramid::is_filled(sight, *slot))
    }

    /// Takes simulated actions from the budget.
    pub fn control(&mut self, sight: &Field, eyes: &Eyes, budget: &mut usize) -> Control {
        self.watch(sight, eyes);
        let rules = self.repertoire.game.rules();
        let me = sight.me();
        let is_building = rules.about().vocabulary == Vocabulary::Placings;
        let occasion = (me.goal, me.is_out, me.held > 0.0, sight.held_by(me.id).is_some());
        if std::mem::replace(&mut self.occasion, occasion) != occasion {
            self.player.start_afresh();
        }
        if me.held > 0.0 {
            return Control::default();
        }
        self.ticks = self.ticks.saturating_add(1);
        let is_over = self.player.action().is_some_and(|action| action.control(rules, sight, self.ticks).is_none());
        if is_over {
            self.player.finish_action();
        }
        let forecast = Forecast::new(&self.repertoire, &self.tendencies);
        let start = forecast.start(sight);
        let is_long = rules.about().vocabulary.beat().is_none();
        if is_over || (is_long && self.ticks % REVIEW_TICKS == REVIEW_TICKS - 1) {
            self.player.review(&forecast, &start, budget);
        }
        let is_new = self.player.deliberate(&forecast, &start, budget);
        self.choices += u32::from(is_new);
        if is_new || is_over {
            self.ticks = 0;
        }

        let action = self.player.action().copied();
        if is_building && !action.is_some_and(|action| self.is_of_use(&start.sight, action)) {
            // The fittest segment may still be worse than waiting.
            if self.ticks >= REVIEW_TICKS {
                self.player.start_afresh();
            }
            return placing::stand_aside(sight);
        }
        action.and_then(|action| action.control(rules, sight, self.ticks)).unwrap_or_default()
    }

    /// Takes the field as it will be once its partners have stacked their boxes.
    fn is_of_use(&self, foreseen: &Field, action: Action) -> bool {
        let (Action::Place { slot, colour, .. }, aim) = (action, &self.repertoire.aim) else { return true };
        aim.fitness([(slot, colour)]) > 0.0 && pyramid::open_slots(foreseen).any(|open| open == slot)
    }

    /// Learns how the others move.
    fn watch(&mut self, sight: &Field, eyes: &Eyes) {
        self.clock += 1;
        if !self.clock.is_multiple_of(WATCHING_TICKS) {
            return;
        }
        let moving = || eyes.in_view().filter(|other| other.held <= 0.0);
        for (id, cues) in std::mem::take(&mut self.cues) {
            let seen = moving().find(|other| other.id == id);
            if let Some(other) = seen {
                self.tendencies.entry(id).or_default().observe(cues, other.velocity);
            }
        }
        let rules = self.repertoire.game.rules();
        self.cues = moving().filter_map(|other| Some((other.id, rules.cues(sight, other)?))).collect();
    }

    pub fn forget(&mut self, player: Id) {
        self.tendencies.remove(&player);
    }
}
