//! A take in the making: a player's controls, put into abstract actions.

use courtyard_protocol::TICK_SECONDS;
use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::actions::{Action, RUN_TICKS, Vocabulary};
use crate::field::{Control, Field, rounded};
use crate::games::{flag, pyramid};
use crate::take::{Deed, check_boxes};
use crate::{Game, Source, Take};

/// The pace of a builder who was only watched.
const USUAL_PACE: f32 = 2.0;

#[derive(Serialize, Deserialize)]
pub(crate) struct Notes {
    game: Game,
    pub source: Source,
    pub ticks: u32,
    runs: Vec<Vec<Deed>>,
    open: Open,
    /// The boxes that have stood since before it began. A correction leaves them out.
    found: Vec<(u8, u8)>,
}

/// The action under way.
#[derive(Default, Serialize, Deserialize)]
struct Open {
    ticks: u16,
    wishes: Vec2,
    metres: f32,
    moving_ticks: u16,
    chasing_ticks: u16,
    /// Where it began, with the score and the base that was needed then.
    start: Option<(Vec2, i32, Vec2)>,
}

impl Notes {
    pub fn new(game: Game, source: Source, field: &Field) -> Self {
        let found = pyramid::standing(field).collect();
        Self { game, source, ticks: 0, runs: vec![Vec::new()], open: Open::default(), found }
    }

    /// Takes what a player saw at the start of a tick, and what they did about it.
    pub fn watch(&mut self, sight: &Field, control: Control) {
        let rules = self.game.rules();
        let me = sight.me();
        let vocabulary = rules.about().vocabulary;
        let wish = control.wish.clamp_length_max(rules.about().top_speed(me.side));
        self.ticks += 1;
        if me.held > 0.0 && vocabulary != Vocabulary::Placings {
            return self.break_off();
        }
        let open = &mut self.open;
        open.ticks += 1;
        open.metres += wish.length() * TICK_SECONDS;
        open.moving_ticks += u16::from(wish != Vec2::ZERO);
        open.wishes += (vocabulary.frame(rules, sight) * Vec2::new(1.0, -1.0)).rotate(wish);
        let mean = rounded(open.wishes / f32::from(open.ticks));
        match vocabulary {
            Vocabulary::Helm { ticks } if open.ticks == ticks => self.add(Action::Helm(mean), me.position),
            Vocabulary::Strides { ticks } if open.ticks == ticks => self.add(Action::Stride(mean), me.position),
            Vocabulary::Runs => self.watch_running(sight, wish),
            Vocabulary::Placings => self.watch_building(sight),
            _ => {}
        }
    }

    /// What follows does not follow on from what came before.
    pub fn break_off(&mut self) {
        self.open = Open::default();
        if self.runs.last().is_some_and(|run| !run.is_empty()) {
            self.runs.push(Vec::new());
        }
    }

    pub fn finish(mut self, side: u8) -> Result<Take, String> {
        let vocabulary = self.game.about().vocabulary;
        let is_correction = self.source == Source::Correction;
        let is_new = |deed: &&Deed| deed.0.placing().is_some_and(|fact| !self.found.contains(&fact));
        if vocabulary == Vocabulary::Placings {
            check_boxes(self.runs[0].iter().filter(is_new).count(), self.source)?;
        }
        // Hands that are off the keys show nothing. A guard, though, means to stand still.
        if vocabulary != Vocabulary::Runs || is_correction {
            let is_moving = |deed: &Deed| !deed.0.is_still();
            for run in &mut self.runs {
                run.truncate(run.iter().rposition(is_moving).map_or(0, |last| last + 1));
                run.drain(..run.iter().position(is_moving).unwrap_or(0));
            }
        }
        Take::new(self.game, self.game.part(side), self.source, self.runs)
    }

    /// A run ends when its time is up, or with whatever it brought about.
    fn watch_running(&mut self, sight: &Field, wish: Vec2) {
        let me = sight.me();
        let errand = flag::errand(sight, sight.me());
        let open = &mut self.open;
        let (from, score, base) = *open.start.get_or_insert((me.position, me.score, errand));
        let is_after = |intruder| wish.normalize_or_zero().dot(flag::intercepting(me, intruder)) > 0.85;
        open.chasing_ticks += u16::from(flag::intruder(sight).is_some_and(is_after));
        if open.ticks < RUN_TICKS && (score, base) == (me.score, errand) {
            return;
        }
        let has_arrived = base != errand && me.position.distance(base) < 1.5;
        let to = if has_arrived { base } else { me.position };
        let pace = open.metres / (f32::from(open.ticks) * TICK_SECONDS);
        if !has_arrived && (me.score > score || 3 * open.chasing_ticks > 2 * open.ticks) {
            self.add(Action::Chase { pace }, to);
        } else if from.distance(to) > 1.0 {
            let [own_from, own_to] = [from, to].map(|point| flag::facing_the_enemy(me.side).rotate(point));
            self.add(Action::Run { from: own_from, to: own_to, pace }, to);
        } else if 2 * open.moving_ticks < open.ticks {
            self.add(Action::Hold { at: flag::facing_the_enemy(me.side).rotate(to) }, to);
        } else {
            self.open = Open::default();
        }
    }

    /// It keeps the boxes that stand, whoever stacked them. One that is taken down again was a mistake.
    fn watch_building(&mut self, sight: &Field) {
        let mut new = Vec::from_iter(pyramid::standing(sight));
        self.found.retain(|fact| new.contains(fact));
        let fact = |deed: &Deed| deed.0.placing();
        self.runs[0].retain(|deed| fact(deed).is_some_and(|fact| new.contains(&fact)));
        let is_wanted = |it: &(u8, u8)| self.source != Source::Correction || !self.found.contains(it);
        new.retain(|it| is_wanted(it) && self.runs[0].iter().all(|deed| fact(deed) != Some(*it)));
        new.sort();
        let moving = f32::from(self.open.moving_ticks) * TICK_SECONDS;
        let pace = if moving > 1.0 { self.open.metres / moving } else { USUAL_PACE };
        for (slot, colour) in new {
            self.add(Action::Place { slot, colour, pace }, pyramid::place_of(slot).xz());
        }
    }

    fn add(&mut self, action: Action, at: Vec2) {
        let deed = Deed(action, std::mem::take(&mut self.open).ticks.max(1), rounded(at));
        if let Some(run) = self.runs.last_mut() {
            run.push(deed);
        }
    }
}
