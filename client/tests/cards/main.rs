//! The cards of the institutions and the games, and the agent's panel, worked with a pointer and a keyboard, with no display and no world.

mod agent;
mod desk;
mod games;
mod keys;
mod room;
mod skills;

use courtyard::Submission;
use courtyard::theme;
use courtyard_protocol::{Field, FieldKind};
use eframe::egui::{self, Key, Modifiers, Ui};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};

/// The cards under test, and what has been submitted through them.
struct Bench<T> {
    cards: T,
    submissions: Vec<Submission>,
}

type Screen<T> = Harness<'static, Bench<T>>;

fn open<T: 'static>(cards: T, width: f32, show: fn(&mut T, &mut Ui, &mut Vec<Submission>)) -> Screen<T> {
    let show = move |ui: &mut Ui, bench: &mut Bench<T>| show(&mut bench.cards, ui, &mut bench.submissions);
    let bench = Bench { cards, submissions: Vec::new() };
    let mut screen = Harness::builder().with_size(egui::vec2(width, 1200.0)).build_ui_state(show, bench);
    theme::install(&screen.ctx);
    screen.run_steps(3);
    screen
}

fn submissions<T>(screen: &mut Screen<T>) -> Vec<Submission> {
    screen.run_steps(3);
    std::mem::take(&mut screen.state_mut().submissions)
}

/// Clicks the first thing with each label in turn, and returns what came of it.
fn click<T>(screen: &mut Screen<T>, labels: &[&str]) -> Vec<Submission> {
    for label in labels {
        screen.get_all_by_label(label).next().unwrap().click();
        screen.run_steps(3);
    }
    submissions(screen)
}

/// Replaces what a box holds.
fn fill<T>(screen: &mut Screen<T>, find: impl for<'a> Fn(&'a Screen<T>) -> Node<'a>, text: &str) {
    find(screen).focus();
    screen.run_steps(2);
    screen.key_press_modifiers(Modifiers::COMMAND, Key::A);
    find(screen).type_text(text);
    screen.run_steps(3);
}

fn field(name: &str, kind: FieldKind, suggestion: Option<&str>) -> Field {
    Field { name: name.into(), kind, suggestion: suggestion.map(Into::into) }
}
