//! The help card, which lists the keys and the steps of each kind of lesson.

use courtyard::keymap::{Control, Legend};
use courtyard::theme::{self, aside, key_cap};
use eframe::egui::{self, Label, Ui, text::LayoutJob};

use crate::controls::Action;

/// One page of the help card: three headings, each with its advice. A control's name in braces, such as `{lure}`, is
/// replaced by its key.
type Steps = [(&'static str, &'static str); 3];

const FIRST_LESSON: Steps = [
    ("Charge the clicker", "Click, then treat. Five times or more."),
    ("Capture a trick", "Each time it does it, click and treat."),
    ("Name it", "Say your word as the trick starts, then click and treat. Three to six times."),
];
const LURING: Steps = [
    ("Sit and down", "Press {lure}. Hold the lure over its head, or on the ground. Click and treat."),
    ("A trick of your own", "Lead it along one path, then click and treat. Three times or more."),
    ("Gestures and the ball", "Hold {gesture} and draw, in place of a word. {ball} throws the ball."),
];
const MORE: Steps = [
    ("Shape a trick", "Click only the higher paws, or jumps."),
    ("Chain two tricks", "Put the last on cue. Give that cue after the first, and reward only the pair."),
    (
        "Invite it, and see why",
        "If it only waits for cues, {call} calls it to offer tricks. {mind} shows what it has learned.",
    ),
];
const ROOMS: Steps = [
    ("Go in", "Walk through a door, or click where to go. A shut door says why."),
    (
        "Speak by the rules",
        "The buttons at the right are all that you may say now. {quick} presses the one that shows it.",
    ),
    ("Pay in time", "What you owe has a deadline. {feed} feeds the dog a fish that you have bought."),
];
const AGENT: Steps = [
    ("Just walk", "Your agent learns your routes, pace and pauses by watching you."),
    ("Give an order", "Press {agent}, and choose a room. Walk to take over again."),
    ("Send it shopping", "Buy(cod, 40) waits for a cod, bids 40 or less, and pays."),
];
const GAMES: Steps = [
    ("Show it", "At an arena, {record} records your play, and {record} again keeps it. Give it a few minutes."),
    ("Watch it try", "{agent_plays} lets your agent play a round. Move, and what you play corrects it."),
    ("Edit", "Press {agent} there, to trim or delete a take. {play} leaves the game."),
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Keys,
    Steps(&'static Steps),
}

const PAGES: [(Page, &str); 7] = [
    (Page::Keys, "Keys"),
    (Page::Steps(&FIRST_LESSON), "Cue"),
    (Page::Steps(&LURING), "Lure"),
    (Page::Steps(&MORE), "More"),
    (Page::Steps(&ROOMS), "Rooms"),
    (Page::Steps(&AGENT), "Agent"),
    (Page::Steps(&GAMES), "Play"),
];

/// The keys that the help card lists, each with what it does. They are the keys that no button on the screen shows.
const KEYS: [(&str, &str); 12] = [
    ("{forward}{left}{back}{right}", "walk"),
    ("Shift", "run"),
    ("Drag", "look"),
    ("Wheel", "zoom"),
    ("{talk}", "talk"),
    ("{mute}", "mute"),
    ("{jump}", "jump"),
    ("{reset_view}", "reset view"),
    ("{next_dog}", "next dog"),
    ("{chat}", "chat"),
    ("{put}", "put prop"),
    ("{take_back}", "take back"),
];
const BUTTONS: [(&str, &str); 10] = [
    ("L stick", "walk"),
    ("R stick", "look, lure"),
    ("Up", "raise, zoom"),
    ("Down", "lower"),
    ("{talk}", "talk"),
    ("{feed}", "fish"),
    ("Start", "pointer"),
    ("{next_dog}", "next dog"),
    ("{put}", "put prop"),
    ("{take_back}", "take back"),
];

#[derive(Default)]
pub(super) struct Help {
    page: Page,
    pub is_open: bool,
}

impl Help {
    pub fn turn_to(&mut self, is_indoors: bool, is_playing: bool) {
        self.page = match (is_indoors, is_playing) {
            (true, _) => Page::Steps(&ROOMS),
            (_, true) => Page::Steps(&GAMES),
            _ => Page::Keys,
        };
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Action> {
        let legend = Legend::of(ui.ctx());
        theme::tabs(ui, &mut self.page, PAGES);
        let offer = match self.page {
            Page::Keys => {
                show_keys(ui, &legend);
                Some(("Change keys", Action::Keys))
            }
            Page::Steps(steps) => {
                for (step, how) in steps {
                    let mut text = LayoutJob::default();
                    text.append(&format!("{step}\n"), 0.0, egui::TextFormat::simple(theme::BODY, theme::LEAF));
                    text.append(&legend.fill(how), 0.0, egui::TextFormat::simple(theme::SMALL, theme::INK));
                    ui.add(Label::new(text).wrap());
                }
                match *steps {
                    FIRST_LESSON => Some(("Guide me", Action::Guide)),
                    MORE => Some(("Teach a skill", Action::Skills)),
                    _ => None,
                }
            }
        };
        let row = ui.horizontal(|ui| {
            let close = theme::key_button(ui, legend.cap(Control::Help), "Close", 26.0, false).clicked();
            let taken = offer.filter(|(label, _)| ui.button(*label).clicked());
            close.then_some(Action::Help).or(taken.map(|(_, action)| action))
        });
        row.inner
    }
}

fn show_keys(ui: &mut Ui, legend: &Legend) {
    egui::Grid::new(legend.is_for_pad).spacing([6.0, 3.0]).min_col_width(0.0).show(ui, |ui| {
        let keys = if legend.is_for_pad { &BUTTONS[..] } else { &KEYS };
        let keys = Vec::from_iter(keys.iter().map(|(key, effect)| (legend.fill(key), *effect)));
        // Keys with long names leave no room for a second column.
        let columns = if keys.iter().all(|(key, _)| key.chars().count() <= 7) { 2 } else { 1 };
        for row in keys.chunks(columns) {
            for (key, effect) in row {
                key_cap(ui, key);
                ui.label(aside(*effect));
            }
            ui.end_row();
        }
    });
}
