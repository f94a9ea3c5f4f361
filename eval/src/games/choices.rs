//! Measures how long an agent takes to choose which segment of demonstrated play to perform next, as its library of
//! segments grows, and how good the choice is compared with an exhaustive search.

use std::hint::black_box;
use std::time::Instant;

use courtyard_arena::trial::{Dilemma, Style, Trial};
use courtyard_arena::{Game, Repertoire};
use rayon::prelude::*;

use super::GamesPlan;
use crate::report::{Figure, Target};

const SIZES: [(usize, &str); 4] = [(100, "100"), (1000, "1000"), (10_000, "10000"), (100_000, "100000")];
/// How many situations in each game are used to test an agent's choice of its next segment of play.
const DILEMMAS: u64 = 40;
const REPEATS: u32 = 10;

/// One game under test: an agent's growing library of demonstrated segments of play, and the situations in which its
/// choice of a segment is checked.
struct Subject {
    game: Game,
    repertoire: Repertoire,
    /// How many takes (recorded demonstrations) the agent has learned from so far.
    takes: u64,
    dilemmas: Vec<Dilemma>,
}

/// Measures how well and how fast an agent chooses its next segment of play, from libraries of up to `largest`
/// segments. It covers the games whose actions last less than a second. Times are reported only if `is_timed`.
pub fn choices(plan: GamesPlan, largest: usize, is_timed: bool) -> anyhow::Result<Vec<Figure>> {
    let games = Game::ALL.into_iter().filter(|game| game.has_short_actions());
    let mut games = Vec::from_iter(games.map(|game| {
        let trials = (0..DILEMMAS).map(|number| Trial { side: side(game), ..plan.trial(game, number) });
        let dilemmas = trials.zip(0..).map(|(trial, number)| trial.dilemma(20 + 13 * number));
        Subject { game, repertoire: Repertoire::new(game, []), takes: 0, dilemmas: dilemmas.collect() }
    }));
    let mut times = Vec::new();
    let mut slowest = Vec::new();
    let mut efforts = Vec::new();
    let mut ranks = Vec::new();
    for (size, name) in SIZES.into_iter().filter(|(size, _)| *size <= largest) {
        games.par_iter_mut().try_for_each(|subject| grow(plan, subject, size))?;
        let each = games.par_iter().flat_map(|it| it.dilemmas.par_iter().map(move |dilemma| (&it.repertoire, dilemma)));
        let is_good: Vec<bool> = each.map(|(repertoire, dilemma)| is_in_best_tenth(repertoire, dilemma)).collect();
        ranks.push(Figure { group: "in_best_tenth", ..Figure::share(name, is_good, Target::AtLeast(0.9)) });
        let each = games.iter().flat_map(|it| it.dilemmas.iter().map(|dilemma| dilemma.effort(&it.repertoire) as f64));
        efforts.push(Figure { group: "segments_simulated", ..Figure::mean(name, &Vec::from_iter(each), Target::None) });
        if is_timed {
            let each = Vec::from_iter(games.iter().map(|it| microseconds(&it.repertoire, &it.dilemmas)));
            times.push(Figure { group: "select_us", ..Figure::mean(name, &each, Target::AtMost(1000.0)) });
            slowest
                .push(Figure { group: "slowest_game_us", ..Figure::quantile(name, each, 1.0, Target::AtMost(1000.0)) });
        }
    }
    Ok(times.into_iter().chain(slowest).chain(efforts).chain(ranks).collect())
}

/// Returns the side of a game on which an agent's choices are tested. In Predator and Prey it is the prey, whose
/// choices are harder. In other games it is the first side.
fn side(game: Game) -> u8 {
    if game == Game::PredatorPrey { 1 } else { 0 }
}

/// Grows an agent's library to at least `size` segments of play, by learning one scripted demonstration at a time, as a
/// person's library would grow.
fn grow(plan: GamesPlan, subject: &mut Subject, size: usize) -> anyhow::Result<()> {
    let Subject { game, repertoire, takes, .. } = subject;
    while repertoire.segments() < size {
        *takes += 1;
        let trial = Trial { side: side(*game), has_scripted_house: true, ..plan.trial(*game, (1 << 21) + *takes) };
        let style = if takes.is_multiple_of(2) { Style::Fancy } else { Style::Plain };
        let seconds = ((size - repertoire.segments()) as u32 / 5).clamp(10, 280);
        repertoire.learn(&trial.demonstrate(style, seconds).map_err(anyhow::Error::msg)?);
    }
    Ok(())
}

fn is_in_best_tenth(repertoire: &Repertoire, dilemma: &Dilemma) -> bool {
    let chosen = dilemma.choose(repertoire);
    dilemma.exhaust(repertoire).into_iter().filter(|fitness| *fitness > chosen).count() < repertoire.segments() / 10
}

fn microseconds(repertoire: &Repertoire, dilemmas: &[Dilemma]) -> f64 {
    let began = Instant::now();
    for dilemma in (0..REPEATS).flat_map(|_| dilemmas) {
        black_box(dilemma.choose(repertoire));
    }
    began.elapsed().as_secs_f64() * 1e6 / f64::from(REPEATS) / dilemmas.len() as f64
}
