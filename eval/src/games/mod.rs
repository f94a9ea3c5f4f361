//! Measures how well agents play the five games after learning from scripted demonstrations.

mod choices;
mod pedestrians;
mod styles;

use std::sync::Arc;

use courtyard_arena::trial::{Contestant, Outcome, Style, Trial};
use courtyard_arena::{Game, Repertoire, Take, TakeError};
use courtyard_protocol::TICK_SECONDS;
use rayon::prelude::*;

use crate::report::{Figure, Target};
pub use choices::choices;
pub use pedestrians::pedestrians;

/// The total length of the scripted demonstrations of each game. It is divided among the sides that need their own
/// demonstrations.
const DEMONSTRATION_SECONDS: u32 = 300;
const WANDERING_SECONDS: u32 = 60;

/// How many rounds of each game to play, and from which seed.
#[derive(Clone, Copy)]
pub struct GamesPlan {
    pub runs: u64,
    pub seed: u64,
}

impl GamesPlan {
    /// Sets up round `number` of a game, with its own seed. Successive rounds alternate between the sides.
    /// Demonstrations use much higher numbers, so no test round has the seed of a demonstration.
    fn trial(self, game: Game, number: u64) -> Trial {
        let side = (number % game.arena().sides.len() as u64) as u8;
        Trial { game, side, seed: self.seed << 32 | number, blueprint: 0, has_scripted_house: false }
    }

    fn demonstration(self, game: Game, side: u8) -> Trial {
        Trial { side, ..self.trial(game, (1 << 20) + u64::from(side)) }
    }

    /// Returns what an agent learns about each side of a game from watching a scripted demonstrator play in `style`.
    fn teach(self, game: Game, style: Style) -> anyhow::Result<Vec<Arc<Repertoire>>> {
        self.show(game, |trial| trial.demonstrate(style, DEMONSTRATION_SECONDS / game.parts().len() as u32))
    }

    fn show(
        self,
        game: Game,
        record: impl Fn(Trial) -> Result<Take, TakeError>,
    ) -> anyhow::Result<Vec<Arc<Repertoire>>> {
        let sides = (0..game.arena().sides.len() as u8).map(|side| {
            let take = record(self.demonstration(game, game.part(side)));
            Ok(Repertoire::new(game, [&take.map_err(anyhow::Error::msg)?]).into())
        });
        sides.collect()
    }

    fn run(self, game: Game, contestant: impl Fn(Trial) -> Contestant + Sync) -> Vec<Outcome> {
        let trials = (0..self.runs).into_par_iter().map(|number| self.trial(game, number));
        trials.map(|trial| trial.run(contestant(trial))).collect()
    }

    fn run_agent(self, game: Game, sides: &[Arc<Repertoire>]) -> Vec<Outcome> {
        self.run(game, |trial| Contestant::Agent(sides[usize::from(trial.side)].clone()))
    }
}

pub fn play(plan: GamesPlan) -> anyhow::Result<Vec<Figure>> {
    let groups: [&str; Game::ALL.len()] = ["submarine", "predator_prey", "crowd", "capture_the_flag", "pyramid"];
    let mut report = Vec::new();
    for (game, group) in Game::ALL.into_iter().zip(groups) {
        report.extend(figures_of(plan, game)?.into_iter().map(|figure| Figure { group, ..figure }));
    }
    Ok(report)
}

fn figures_of(plan: GamesPlan, game: Game) -> anyhow::Result<Vec<Figure>> {
    let taught = plan.teach(game, Style::Plain)?;
    let agent = plan.run_agent(game, &taught);
    let demonstrator = plan.run(game, |_| Contestant::Demonstrator(Style::Plain));
    let random = plan.run(game, |_| Contestant::Random);
    let random_segments = plan.run(game, |Trial { side, seed, .. }| {
        Contestant::Agent(taught[usize::from(side)].with_random_segments(side, seed).into())
    });

    // Aimless play builds no pyramid, so that game has no such take.
    let aimless =
        (game != Game::Pyramid).then(|| plan.show(game, |trial| trial.wander(WANDERING_SECONDS))).transpose()?;

    // Average the scores of every `step`th run from `first`, which can select one side's runs.
    let mean = |outcomes: &[Outcome], (first, step): (usize, usize)| {
        let scores = outcomes.iter().skip(first).step_by(step);
        scores.clone().map(|it| f64::from(it.score)).sum::<f64>() / scores.count() as f64
    };
    let figure = |name, value, target| Figure { count: agent.len(), ..Figure::mean(name, &[value], target) };
    let gap = |name, runs| {
        let closed = (mean(&agent, runs) - mean(&random, runs)) / (mean(&demonstrator, runs) - mean(&random, runs));
        figure(name, closed, Target::AtLeast(0.8))
    };
    let lead = |name, runs| figure(name, mean(&agent, runs) - mean(&random_segments, runs), Target::AtLeast(0.01));
    let completes =
        |name, outcomes: &[Outcome], target| Figure::share(name, outcomes.iter().map(|it| it.is_complete), target);
    let all = (0, 1);
    let mut figures = vec![
        figure("agent", mean(&agent, all), Target::None),
        figure("demonstrator", mean(&demonstrator, all), Target::None),
        figure("random", mean(&random, all), Target::None),
        figure("random_segments", mean(&random_segments, all), Target::None),
        gap("gap_closed", all),
        lead("lead_over_random_segments", all),
        completes("demonstrator_completes", &demonstrator, Target::AtLeast(0.9)),
        completes("agent_completes", &agent, if game == Game::Pyramid { Target::AtLeast(0.95) } else { Target::None }),
    ];
    figures.extend(aimless.map(|it| figure("shown_aimless_play", mean(&plan.run_agent(game, &it), all), Target::None)));
    if game == Game::PredatorPrey {
        figures.extend([gap("gap_closed_as_predator", (0, 2)), gap("gap_closed_as_prey", (1, 2))]);
        figures.extend([lead("lead_as_predator", (0, 2)), lead("lead_as_prey", (1, 2))]);
    } else if game == Game::Pyramid {
        figures.push(completes("builds_another", &build_another(plan, &taught[0])?, Target::AtLeast(0.95)));
    }
    figures.extend(styles::measure(plan, game, demonstrator, agent)?);
    Ok(figures)
}

/// Demonstrates a second design of pyramid to an agent that has already learned the first. Returns the outcomes of
/// rounds in which it must build the second.
fn build_another(plan: GamesPlan, taught: &Repertoire) -> anyhow::Result<Vec<Outcome>> {
    let take = Trial { blueprint: 1, ..plan.demonstration(Game::Pyramid, 0) }.demonstrate(Style::Plain, 150);
    let mut repertoire = taught.clone();
    repertoire.learn(&take.map_err(anyhow::Error::msg)?);
    let agent = Contestant::Agent(repertoire.into());
    let trials = (0..plan.runs).into_par_iter().map(|number| plan.trial(Game::Pyramid, number));
    Ok(trials.map(|trial| Trial { blueprint: 1, ..trial }.run(agent.clone())).collect())
}

fn mean_speed(outcomes: &[Outcome]) -> f64 {
    let strides = outcomes.iter().flat_map(|it| it.trace.windows(2)).map(|pair| f64::from(pair[0].distance(pair[1])));
    strides.clone().sum::<f64>() / strides.count() as f64 / f64::from(TICK_SECONDS)
}
