//! Measures whether a classifier can tell, from an agent's play, which demonstrator it learned from.

use std::ops::Range;

use courtyard_arena::Game;
use courtyard_arena::trial::{Contestant, Outcome, Style};

use super::{GamesPlan, mean_speed};
use crate::classifier::NearestMean;
use crate::report::{Figure, Target};

/// Measures whether a classifier can tell an agent that learned a game in the plain style from one that learned the
/// fancy style. `plain` and `agent` are the rounds already played by the plain demonstrator and its agent. The
/// classifier is trained on the demonstrators alone.
pub(super) fn measure(
    plan: GamesPlan,
    game: Game,
    plain: Vec<Outcome>,
    agent: Vec<Outcome>,
) -> anyhow::Result<Vec<Figure>> {
    let demonstrators = [plain, plan.run(game, |_| Contestant::Demonstrator(Style::Fancy))];
    let agents = [agent, plan.run_agent(game, &plan.teach(game, Style::Fancy)?)];
    let sides = game.parts().len();
    let features = match game {
        Game::Pyramid => levels,
        Game::CaptureTheFlag => wing,
        Game::PredatorPrey => bend,
        _ => wobble,
    };
    let is_right = (0..sides).flat_map(|side| {
        let of_side = |runs: &Vec<Outcome>| Vec::from_iter(runs.iter().skip(side).step_by(sides).cloned());
        let [plain, fancy] = demonstrators.each_ref().map(of_side);
        let classifier = NearestMean::new([&plain, &fancy], features);
        let runs =
            agents.iter().enumerate().flat_map(|(style, runs)| of_side(runs).into_iter().map(move |it| (style, it)));
        Vec::from_iter(runs.map(|(style, run)| classifier.class_of(&run) == style))
    });
    let speed =
        |name, runs: &[Outcome]| Figure { count: runs.len(), ..Figure::mean(name, &[mean_speed(runs)], Target::None) };
    let gap = (mean_speed(&demonstrators[1]) / mean_speed(&demonstrators[0]) - 1.0).abs();
    Ok(vec![
        Figure::share("styles_told_apart", is_right, Target::AtLeast(0.9)),
        speed("plain_demonstrator_speed", &demonstrators[0]),
        speed("fancy_demonstrator_speed", &demonstrators[1]),
        Figure { count: agents[0].len(), ..Figure::mean("demonstrators_speed_gap", &[gap], Target::AtMost(0.05)) },
        speed("plain_agent_speed", &agents[0]),
        speed("fancy_agent_speed", &agents[1]),
    ])
}

fn levels(outcome: &Outcome) -> Vec<f32> {
    outcome.levels.iter().map(|level| f32::from(*level)).chain(std::iter::repeat(0.0)).take(10).collect()
}

fn wing(Outcome { trace, .. }: &Outcome) -> Vec<f32> {
    vec![trace.windows(2).map(|pair| pair[0].y * (pair[1].x - pair[0].x).abs()).sum()]
}

/// Returns two features for classifying a player's style: the shares of their changes of direction that are almost zero
/// (under 0.15 radians), and that are gentle (0.15 to 0.8).
fn wobble(outcome: &Outcome) -> Vec<f32> {
    shares_of_turns(outcome, [&[-0.15..0.15], &[-0.8..-0.15, 0.15..0.8]])
}

/// Returns two features for classifying a player's style: the share of their changes of direction that are gentle
/// (under 0.5 radians) to one side, and the share that are gentle to the other.
fn bend(outcome: &Outcome) -> Vec<f32> {
    shares_of_turns(outcome, [&[-0.5..0.0], &[0.0..0.5]])
}

/// Returns the share of a player's changes of direction that fall in each of two sets of angle ranges, in radians.
/// Direction is sampled every 0.4 s.
fn shares_of_turns(outcome: &Outcome, kinds: [&[Range<f32>]; 2]) -> Vec<f32> {
    let points = Vec::from_iter(outcome.trace.iter().step_by(8));
    let ways = Vec::from_iter(points.windows(2).map(|pair| pair[1] - pair[0]).filter(|way| way.length() > 0.1));
    let turns = Vec::from_iter(ways.windows(2).map(|pair| pair[0].angle_to(pair[1])));
    let count = |kind: &[Range<f32>]| turns.iter().filter(|turn| kind.iter().any(|it| it.contains(*turn))).count();
    kinds.map(|kind| count(kind) as f32 / turns.len() as f32).into()
}
