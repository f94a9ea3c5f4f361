//! Tests of properties that every game must have.

use std::sync::Arc;

use courtyard_protocol::PieceKind;
use glam::Vec2;
use rand::{RngExt, SeedableRng};

use crate::field::{Body, Field, Piece};
use crate::perception::Perception;
use crate::trial::{Contestant, Style, Trial};
use crate::{Arena, Game, Random, Repertoire, Take, TakeError};

fn taught(game: Game) -> Arc<Repertoire> {
    Repertoire::new(game, Take::shipped().filter(|take| take.game == game && take.part == 0)).into()
}

#[test]
fn a_player_knows_nothing_of_what_is_far_or_hidden_and_soon_forgets() {
    let body = |id, x, y| Body { id, position: Vec2::new(x, y), goal: Some(Vec2::ONE), ..Body::default() };
    let rock = Piece { kind: PieceKind::Rock, position: Vec2::new(2.0, 0.0), radius: 0.8, ..Piece::default() };
    let mut field = Field {
        bodies: vec![body(0, 0.0, 0.0), body(1, 4.0, 0.0), body(2, 0.0, 4.0), body(3, 0.0, -7.5)],
        pieces: vec![rock],
    };
    let mut perception = Perception::default();
    let mut known = |field: &Field| {
        let observed = perception.observe(Game::Submarine.spec(), field, 0);
        Vec::from_iter(observed.others().iter().map(|it| (it.id, it.position.y, it.goal)))
    };
    assert_eq!(known(&field), [(2, 4.0, None)]);
    field.bodies[2].position = Vec2::new(5.0, 0.0);
    assert_eq!(known(&field), [(2, 4.0, None)], "it is thought to be where it was");
    assert_eq!((0..45).map(|_| known(&field)).last(), Some(vec![]));
}

#[test]
fn resting_against_a_rock_costs_one_point() {
    let body = Body { side: Some(0), position: Vec2::X, facing: Vec2::NEG_X, ..Body::default() };
    let mut field = Field { bodies: vec![body], pieces: vec![Piece { radius: 0.8, ..Piece::default() }] };
    for _ in 0..200 {
        field.move_body(Game::Submarine.rules(), 0, Vec2::ZERO, 0.05);
        Game::Submarine.rules().referee(&mut field, 0.05);
    }
    assert_eq!(field.me().score, -1);
}

#[test]
fn pedestrians_sampled_at_another_rate_are_refused() {
    let sampled = |step: f32| Take::of_pedestrians(&[(0..400).map(|index| Vec2::X * step * index as f32).collect()]);
    assert!(sampled(0.5).is_ok());
    assert!([0.05, 2.5].into_iter().all(|step| sampled(step) == Err(TakeError::TooFewWalkers)));
}

#[test]
fn a_round_repeats_exactly() {
    for game in Game::ALL {
        let trial = Trial { game, side: 0, seed: 5, blueprint: 0, has_scripted_house: false };
        let [first, second] = [(); 2].map(|()| trial.run(Contestant::Agent(taught(game))).trace);
        assert!(first == second && first.len() > 200, "{game:?}");
    }
}

#[test]
fn an_agent_goes_from_one_action_to_the_next_without_a_halt() {
    let trial = Trial { game: Game::PredatorPrey, side: 1, seed: 5, blueprint: 0, has_scripted_house: false };
    let repertoire = Repertoire::new(trial.game, [&trial.demonstrate(Style::Plain, 60).unwrap()]);
    let trace = trial.run(Contestant::Agent(repertoire.into())).trace;
    let halts = trace.windows(2).filter(|pair| pair[0] == pair[1]).count();
    assert!(halts < trace.len() / 50, "{halts} halts");
}

#[test]
fn a_take_is_the_same_once_it_has_been_stored() {
    for game in Game::ALL {
        let trial = Trial { game, side: 0, seed: 2, blueprint: 0, has_scripted_house: true };
        let take = trial.demonstrate(Style::Fancy, 40).unwrap();
        let runs = || serde_json::from_str(&serde_json::to_string(take.runs()).unwrap()).unwrap();
        assert_eq!(Take::restore([game.name(), take.side_name(), "scripted"], runs()), Ok(take.clone()));
        let other = if game == Game::Pyramid { "Crowd" } else { "Pyramid" };
        assert!(matches!(Take::restore([other, "", "played"], runs()), Err(TakeError::InvalidAction(_))));
    }
}

#[test]
fn people_may_come_and_go_and_press_anything_at_any_time() {
    for game in Game::ALL {
        let mut random = Random::seed_from_u64(3);
        let repertoire = taught(game);
        let mut arena = Arena::new(game, Vec2::ZERO, Random::seed_from_u64(4));
        let radius = game.spec().radius;
        for _ in 0..600 {
            let id = random.random_range(0..10);
            let way = Vec2::from_angle(random.random_range(0.0..7.0));
            match random.random_range(0..9) {
                0 | 1 => drop(arena.join(id, random.random_range(0..game.spec().sides.len() as u8), way * radius, way)),
                2 => arena.leave(id),
                3 => arena.record(id),
                4 => arena.hand_over(id, repertoire.clone()),
                5 => arena.take_over(id, true),
                6 => drop(arena.end_take(id, true)),
                _ => arena.use_hands(id),
            }
            for _ in 0..random.random_range(1..20) {
                arena.steer(id, way * [3.0, 1e30, f32::NAN][id as usize % 3]);
                arena.tick();
            }
            let Field { bodies, pieces } = &arena.field;
            assert!(bodies.iter().all(|it| it.position.length() < radius + 0.5 && it.facing.is_finite()), "{game:?}");
            assert!(pieces.iter().filter_map(|it| it.holder).all(|id| arena.index_of(id).is_some()), "{game:?}");
            assert!(arena.people().count() <= 8 && arena.futures(id).len() <= 20);
        }
    }
}
