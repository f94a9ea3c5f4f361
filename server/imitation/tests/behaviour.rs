//! Behaviour from demonstration, on a point that moves along a line.

use std::cell::Cell;
use std::sync::Arc;

use courtyard_imitation::behaviour::{Action, Aim, Library, Player, Task, Temper, Tendency};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn temper(follows: usize, loyalty: f32) -> Temper {
    let mut temper = Temper::default();
    temper.descents = 1;
    temper.follows = follows;
    temper.loyalty = loyalty;
    temper.tolerance = 1.0;
    temper
}

#[derive(Clone, Debug, PartialEq)]
struct Hop(f32);

impl Action for Hop {
    fn sketch(segment: &[Self]) -> Vec<f32> {
        places(segment).collect()
    }
}

fn places(segment: &[Hop]) -> impl Iterator<Item = f32> {
    segment.iter().scan(0.0, |place, hop| {
        *place += hop.0;
        Some(*place)
    })
}

#[derive(Default)]
struct Reach {
    goal: f32,
    steps: Cell<usize>,
}

impl Task for Reach {
    type State = f32;
    type Action = Hop;

    fn step(&self, place: &mut f32, hop: &Hop) {
        self.steps.set(self.steps.get() + 1);
        *place += hop.0;
    }

    fn fitness(&self, place: &f32) -> f32 {
        -(place - self.goal).abs()
    }
}

/// From many short takes, so that the hierarchy has grown and was not made at once.
fn library(takes: usize) -> Library<Hop> {
    let mut library = Library::new(4);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..takes {
        library.learn(&[(); 23].map(|()| Hop(random.random_range(-1.0..1.0))));
    }
    library
}

#[test]
fn a_hundred_times_the_segments_cost_a_few_more_steps_and_the_choice_is_among_the_best() {
    let [few, many] = [5, 500].map(|takes| {
        let library = library(takes);
        let mut steps = 0;
        assert_eq!(library.len(), 20 * takes);
        let goals = (-20..20).map(|step| step as f32 / 7.0);
        let good = goals.filter(|&goal| {
            let task = Reach { goal, ..Reach::default() };
            let fitness = |segment| places(segment).map(|place| task.fitness(&place)).sum::<f32>();
            let chosen = fitness(library.choose(&task, &0.0, 1).unwrap());
            steps += task.steps.get();
            library.segments().filter(|it| fitness(it) > chosen).count() < library.len() / 10
        });
        assert!(good.count() >= 36);
        steps
    });
    assert!(many < 3 * few, "{few} and {many}");
}

#[test]
fn every_segment_stays_within_reach_and_a_new_demonstration_is_used_at_once() {
    let mut library = library(40);
    let task = Reach { goal: 100.0, ..Reach::default() };
    library.choose(&task, &0.0, usize::MAX);
    assert_eq!(task.steps.get(), 4 * library.len());
    library.learn(&vec![Hop(9.0); 50]);
    assert_eq!(library.len(), 801);
    assert_eq!(library.choose(&task, &0.0, 3).unwrap()[0], Hop(9.0));
}

#[test]
fn a_choice_is_the_same_however_small_the_budget() {
    let library = Arc::new(library(50));
    let task = Reach { goal: 2.0, ..Reach::default() };
    let mut player = Player::new(library.clone(), temper(4, 0.0));
    let mut ticks = 1;
    while !player.deliberate(&task, &0.0, &mut 9) {
        assert!(task.steps.take() <= 9 && player.action().is_none());
        ticks += 1;
    }
    assert!(ticks > 5);
    assert_eq!(player.action(), library.choose(&task, &0.0, 1).map(|segment| &segment[0]));
}

#[test]
fn a_segment_is_dropped_only_when_its_rest_has_become_too_poor() {
    let mut player = Player::new(Arc::new(library(50)), temper(4, 0.0));
    let task = Reach { goal: 2.0, ..Reach::default() };
    player.deliberate(&task, &0.0, &mut 1000);
    let place = player.action().unwrap().0;
    player.finish_action();
    assert!(!player.review(&task, &(place - 0.5), &mut 1000) && !player.review(&task, &-9.0, &mut 2));
    assert!(player.review(&task, &(place - 3.0), &mut 1000) && player.action().is_none());
}

#[test]
fn a_loyal_player_goes_on_with_a_demonstration_that_is_nearly_as_good() {
    let mut library = Library::new(2);
    library.learn(&[3.0, 2.0, 1.0].map(Hop));
    let second_actions = [0.0, 2.0].map(|loyalty| {
        let mut player = Player::new(Arc::new(library.clone()), temper(1, loyalty));
        let task = Reach { goal: 100.0, ..Reach::default() };
        player.deliberate(&task, &0.0, &mut 100);
        player.finish_action();
        player.deliberate(&task, &3.0, &mut 100);
        player.action().unwrap().0
    });
    assert_eq!(second_actions, [3.0, 2.0]);
}

#[test]
fn nothing_odd_in_a_demonstration_stops_a_choice() {
    let mut library = Library::new(2);
    let task = Reach::default();
    library.learn(&[Hop(1.0)]);
    assert_eq!(library.choose(&task, &0.0, 1), None);
    library.learn(&vec![Hop(f32::NAN); 300]);
    library.learn(&[Hop(0.5), Hop(0.5)]);
    assert_eq!(library.choose(&task, &0.0, usize::MAX), Some(&[Hop(0.5), Hop(0.5)][..]));
}

#[test]
fn an_aim_wants_what_was_shown_and_the_earlier_the_more() {
    let mut aim = Aim::default();
    aim.learn([(7, "red"), (2, "blue")]);
    assert!(aim.fitness([(7, "red")]) > aim.fitness([(2, "blue")]) && aim.fitness([(2, "blue")]) > 0.0);
    assert!(aim.fitness([(7, "red"), (3, "red")]) < 0.0);
    aim.learn([(7, "green")]);
    assert!(aim.fitness([(7, "red")]) < 0.0 && aim.fitness([(7, "green")]) > aim.fitness([(2, "blue")]));
}

#[test]
fn a_tendency_learns_that_somebody_flees() {
    let cues = |turn: f32| [Vec2::from_angle(3.0 * turn), Vec2::from_angle(turn), Vec2::ZERO, Vec2::X];
    let mut tendency = Tendency::default();
    assert_eq!(tendency.predict(cues(0.5)), cues(0.5)[0]);
    for turn in 0..200 {
        tendency.observe(cues(turn as f32), -2.0 * cues(turn as f32)[1]);
    }
    tendency.observe(cues(f32::NAN), Vec2::ZERO);
    assert!(tendency.predict(cues(0.5)).distance(-2.0 * cues(0.5)[1]) < 0.1);
}
