//! Tests of a game's card, and of the page of takes.

use courtyard::agent::Panel;
use courtyard::games::{self, Sides};
use courtyard_link::{Command, Game, Goal, View};
use courtyard_protocol::{Arena, GameOrder, Player, TakeLine};
use eframe::egui::{Key, Role};
use egui_kittest::kittest::Queryable;

use crate::{click, open};

fn at_an_arena() -> View {
    let mut view = View::default();
    let sides = vec!["predator".into(), "prey".into()];
    view.map.arenas = vec![Arena { name: "PredatorPrey".into(), sides, radius: 9.0, ..Arena::default() }];
    view.games = vec![Game::default()];
    let take = |number, source: &str| TakeLine {
        number,
        game: "PredatorPrey".into(),
        source: source.into(),
        ticks: 400,
        ..TakeLine::default()
    };
    view.takes = vec![take(3, "played"), take(0, "scripted")];
    view
}

#[test]
fn the_buttons_follow_the_chosen_side_and_how_the_game_stands() {
    let mut screen = open((at_an_arena(), Sides::default()), 250.0, |(view, sides), ui, submissions| {
        games::card::show(ui, view, sides, submissions)
    });
    let play = |side: &str, records| {
        Ok(Command::Game(GameOrder::Play { game: "PredatorPrey".into(), side: Some(side.into()), records }))
    };
    assert_eq!(click(&mut screen, &["Play", "Prey", "Record"]), [play("predator", false), play("prey", true)]);
    assert_eq!(
        click(&mut screen, &["Agent plays"]),
        [Ok(Command::Do(Goal::typed("Play(PredatorPrey, prey)").unwrap()))]
    );

    screen.state_mut().cards.0.games[0].round.players =
        vec![Player { side: 1, recording: Some((12, false)), ..Player::default() }];
    screen.run_steps(3);
    let expected = [GameOrder::EndTake { keeps: true }, GameOrder::EndTake { keeps: false }, GameOrder::Leave];
    assert_eq!(click(&mut screen, &["Keep it", "Discard", "Leave"]), expected.map(|order| Ok(Command::Game(order))));
}

#[test]
fn a_take_is_trimmed_or_deleted_only_once_that_is_confirmed() {
    let mut screen = open((Panel::default(), at_an_arena()), 360.0, |(panel, view), ui, submissions| {
        submissions.extend(panel.show(ui, view).submissions)
    });
    assert_eq!(click(&mut screen, &["Games", "Delete", "Keep", "Trim", "Cancel", "Trim"]), []);
    assert_eq!(screen.get_all_by_label("Trim it").count(), 1);
    screen.get_all_by_role(Role::Slider).next().unwrap().focus();
    screen.run_steps(2);
    for _ in 0..10 {
        screen.key_press(Key::ArrowRight);
    }
    screen.run_steps(3);
    let kept = screen.state().cards.0.drawn_take().unwrap();
    assert!(kept.from > 0 && kept.to == 400, "{kept:?}");
    let expected = [GameOrder::Trim { take: 3, from: kept.from, to: 400 }, GameOrder::Delete { take: 3 }];
    assert_eq!(click(&mut screen, &["Trim it", "Delete", "Delete it"]), expected.map(|order| Ok(Command::Game(order))));
}
