//! A sixth game, with the library alone: a dog drives a sheep into a pen.
//!
//! `cargo run -p courtyard-imitation --example sheepdog`

use std::sync::Arc;

use courtyard_imitation::behaviour::{Action, Library, Player, Task, Temper};
use glam::Vec2;

/// The state of the game. The pen is at the origin.
#[derive(Clone, Copy)]
struct Meadow {
    dog: Vec2,
    sheep: Vec2,
}

impl Meadow {
    fn starting(number: usize) -> Self {
        let angle = number as f32;
        Self { dog: Vec2::from_angle(2.4 * angle) * 9.0, sheep: Vec2::from_angle(angle) * 6.0 }
    }

    fn toward_sheep(&self) -> Vec2 {
        (self.sheep - self.dog).normalize_or(Vec2::X)
    }

    fn behind_sheep(&self) -> Vec2 {
        self.sheep + self.sheep.normalize_or_zero() * 1.6
    }

    fn is_penned(&self) -> bool {
        self.sheep.length() < 1.0
    }
}

/// One move of the dog. X points toward the sheep, so that a move means the same all over the meadow.
#[derive(Clone, PartialEq)]
struct Dash(Vec2);

impl Action for Dash {
    fn sketch(segment: &[Self]) -> Vec<f32> {
        segment.iter().flat_map(|dash| dash.0.to_array()).collect()
    }
}

struct Herding;

impl Task for Herding {
    type State = Meadow;
    type Action = Dash;

    fn step(&self, meadow: &mut Meadow, dash: &Dash) {
        meadow.dog += meadow.toward_sheep().rotate(dash.0);
        meadow.sheep += meadow.toward_sheep() * (2.0 - meadow.dog.distance(meadow.sheep)).clamp(0.0, 0.3);
    }

    fn fitness(&self, meadow: &Meadow) -> f32 {
        -meadow.sheep.length() - 0.7 * meadow.dog.distance(meadow.behind_sheep())
    }
}

/// Plays as a person might: circles the sheep at a distance, and then closes in from behind.
fn demonstrate(mut meadow: Meadow) -> Vec<Dash> {
    let mut take = Vec::new();
    while !meadow.is_penned() && take.len() < 200 {
        let astray = meadow.toward_sheep().angle_to(-meadow.sheep);
        let gap = meadow.dog.distance(meadow.sheep) - if astray.abs() < 0.4 { 1.4 } else { 2.6 };
        take.push(Dash(Vec2::new(gap, -2.0 * astray).clamp_length_max(0.5)));
        Herding.step(&mut meadow, &take[take.len() - 1]);
    }
    take
}

/// Learns from some demonstrations, and returns how many of 20 sheep the dog pens from new starting points.
fn penned(takes: usize) -> usize {
    let mut library = Library::new(6);
    for number in 0..takes {
        library.learn(&demonstrate(Meadow::starting(number)));
    }
    let library = Arc::new(library);
    let pens = |number: &usize| {
        let mut player = Player::new(library.clone(), Temper::default());
        let mut meadow = Meadow::starting(*number);
        (0..200).any(|_| {
            let mut budget = 500;
            player.review(&Herding, &meadow, &mut budget);
            player.deliberate(&Herding, &meadow, &mut budget);
            if let Some(dash) = player.action() {
                Herding.step(&mut meadow, dash);
            }
            player.finish_action();
            meadow.is_penned()
        })
    };
    (100..120).filter(pens).count()
}

fn main() {
    for takes in [0, 1, 6] {
        println!("Shown {takes} times, the dog pens {} sheep of 20.", penned(takes));
    }
}

#[test]
fn the_dog_pens_sheep_only_once_it_has_been_shown_how() {
    assert_eq!((penned(0), penned(6)), (0, 20));
}
