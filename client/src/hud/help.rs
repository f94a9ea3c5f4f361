//! The steps of each kind of lesson, and the keys.

use courtyard::theme::{self, aside, key_cap};
use eframe::egui::{self, Label, Ui, text::LayoutJob};

use crate::controls::Action;

/// Headings, each with its advice.
type Steps = [(&'static str, &'static str); 3];

const FIRST_LESSON: Steps = [
    ("1. Charge the clicker", "Click, then treat. Do it about ten times."),
    ("2. Capture a sit", "Each time it sits, click and treat."),
    ("3. Name it", "Say your word as it starts to sit, then click and treat. Three to six times."),
];
const LURING: Steps = [
    ("Sit and down", "Press L. Hold the lure over its head, or on the ground. Click and treat."),
    ("A trick of your own", "Lead it along one path, then click and treat. About five times."),
    ("Gestures and the ball", "Hold G and draw, in place of a word. B throws toward the pointer."),
];
const MORE: Steps = [
    ("Shape a trick", "Click only the higher paws, or jumps."),
    ("Chain two tricks", "Put the last on cue. Give that cue after the first, and reward only the pair."),
    ("See why", "Tab shows what it has learned."),
];
const ROOMS: Steps = [
    ("Go in", "Walk through a door, or click where to go. A shut door says why."),
    ("Speak by the rules", "The buttons at the right are all that you may say now. E presses the one that shows it."),
    ("Pay in time", "What you owe has a deadline. K feeds the dog a fish that you have bought."),
];
const AGENT: Steps = [
    ("Just walk", "Your agent learns your routes, pace and pauses by watching you."),
    ("Give an order", "Press O, and choose a room. Any movement key takes over again."),
    ("Send it shopping", "Buy(cod, 40) waits for a cod, bids 40 or less, and pays."),
];
const GAMES: Steps = [
    ("Show it", "At an arena, Q records your play, and Q again keeps it. Give it a few minutes."),
    ("Watch it try", "I lets your agent play a round. Move, and what you play corrects it."),
    ("Edit", "Press O there, to trim or delete a take. Z leaves the game."),
];
const PAGES: [(&str, Option<Steps>); 7] = [
    ("Start", Some(FIRST_LESSON)),
    ("Lure", Some(LURING)),
    ("More", Some(MORE)),
    ("Rooms", Some(ROOMS)),
    ("Agent", Some(AGENT)),
    ("Play", Some(GAMES)),
    ("Pad", None),
];
const ROOMS_PAGE: usize = 3;
const GAMES_PAGE: usize = 5;

const KEYS: [(&str, &str); 12] = [
    ("WASD", "walk"),
    ("Shift", "run"),
    ("J", "jump"),
    ("Drag", "look"),
    ("Wheel", "zoom"),
    ("Space", "talk"),
    ("M", "mute"),
    ("V", "reset view"),
    ("N", "next dog"),
    ("Y", "chat"),
    ("O", "give an order"),
    ("F11", "full screen"),
];
const BUTTONS: [(&str, &str); 12] = [
    ("RB", "click"),
    ("A", "treat"),
    ("X", "pet"),
    ("B", "scold"),
    ("Y", "lure"),
    ("RT", "ball"),
    ("LB", "gesture"),
    ("LT", "talk"),
    ("Back", "mind"),
    ("Start", "help"),
    ("LB+A", "fish"),
    ("Right", "bid, lift"),
];
const STICKS: &str = "The left stick walks. The right stick looks, leads the lure or draws a gesture. \
                      The d-pad raises and lowers the lure.";

#[derive(Default)]
pub(super) struct Help {
    page: usize,
}

impl Help {
    pub fn turn_to(&mut self, is_indoors: bool, is_playing: bool) {
        self.page = if is_indoors {
            ROOMS_PAGE
        } else if is_playing {
            GAMES_PAGE
        } else {
            0
        };
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Action> {
        theme::tabs(ui, &mut self.page, (0..).zip(PAGES.map(|(name, _)| name)));
        let steps = PAGES[self.page].1;
        for (step, how) in steps.into_iter().flatten() {
            let mut text = LayoutJob::default();
            text.append(&format!("{step}\n"), 0.0, egui::TextFormat::simple(theme::BODY, theme::LEAF));
            text.append(how, 0.0, egui::TextFormat::simple(theme::SMALL, theme::INK));
            ui.add(Label::new(text).wrap());
        }
        if steps.is_none() {
            ui.add(Label::new(aside(STICKS).color(theme::INK)).wrap());
        }
        ui.separator();
        egui::Grid::new(self.page).spacing([6.0, 3.0]).min_col_width(0.0).show(ui, |ui| {
            for row in if steps.is_some() { &KEYS[..] } else { &BUTTONS[..] }.chunks(2) {
                for (key, effect) in row {
                    key_cap(ui, key);
                    ui.label(aside(*effect));
                }
                ui.end_row();
            }
        });
        ui.button("Got it").clicked().then_some(Action::Help)
    }
}
