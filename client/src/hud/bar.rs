//! The bar of training buttons, such as Click, Treat and Lure, along the bottom of the window. It wraps onto more rows
//! when it is short of width.

use courtyard::keymap::{Control, Legend};
use courtyard::scene::{Act, Held};
use courtyard::theme::{self, aside, key_button, key_button_width};
use courtyard_link::client::Tone;
use courtyard_protocol::Hand;
use eframe::egui::{Label, Ui};

use super::FLASH;
use super::tray::Tray;
use super::words::{self, Words};
use crate::controls::Action;
use crate::settings::SettingsFile;
use crate::shell::ClientHandle;

const HEIGHT: f32 = 36.0;
const LURING: &str = "Lead with the pointer. The wheel, or {lure_up} and {lure_down}, sets the height.";
const LURING_BY_PAD: &str = "Lead with the right stick. The d-pad sets the height.";
const GESTURING: &str = "hold {gesture} and move the pointer or the right stick to draw a gesture";
const HANDS: [(Control, Hand, &str); 4] = [
    (Control::Click, Hand::Click, "Click"),
    (Control::Treat, Hand::Treat, "Treat"),
    (Control::Pet, Hand::Pet, "Pet"),
    (Control::Scold, Hand::Scold, "Scold"),
];

pub(super) struct Bar<'a> {
    pub client: &'a ClientHandle,
    pub words: &'a mut Words,
    pub tray: &'a mut Tray,
}

impl Bar<'_> {
    pub fn show(self, ui: &mut Ui, room: f32, settings: &mut SettingsFile, actions: &mut Vec<Action>) {
        let legend = Legend::of(ui.ctx());
        let gesture =
            self.client.state().activity.acts.get(&self.client.view().my_id).filter(|(_, at)| at.elapsed() < FLASH);
        let flashing = gesture.map(|(act, _)| *act);
        let held = self.client.held().hand;
        let is_luring = matches!(held, Some(Held::Lure(_)));

        let hands = HANDS.map(|(control, hand, label)| {
            (legend.cap(control), label, flashing == Some(Act::Hand(hand)), Some(Action::Hand(hand)))
        });
        let hands = [&hands[..], &[(legend.cap(Control::Call), "Call", false, Some(Action::Call))]].concat();
        let is_target = held.is_some_and(Held::is_target);
        let tools = [
            (legend.cap(Control::Lure), "Lure", is_luring, Some(Action::Lure)),
            (legend.cap(Control::Gesture), "Gesture", matches!(held, Some(Held::Signal(_))) && !is_target, None),
            (legend.cap(Control::Target), "Hand", is_target, Some(Action::Target)),
            (legend.cap(Control::Ball), "Ball", flashing == Some(Act::Throw), Some(Action::ThrowAhead)),
            (legend.cap(Control::NextProp), "Props", self.tray.is_open, Some(Action::NextProp)),
        ];
        let gap = ui.spacing().item_spacing.x;
        let [hands_width, tools_width] = [&hands[..], &tools[..]]
            .map(|row| row.iter().map(|(key, label, ..)| key_button_width(ui, key, label, HEIGHT) + gap).sum::<f32>());
        let inside = room - 2.0 * theme::CARD_PADDING;
        let one_row = hands_width + tools_width + words::BOX_WIDTH;
        let width = if one_row <= inside { one_row } else { hands_width.max(tools_width + words::BOX_WIDTH) };
        ui.set_width(width.min(inside).ceil() + 1.0);

        if is_luring {
            ui.add(Label::new(aside(legend.fill(if legend.is_for_pad { LURING_BY_PAD } else { LURING }))).wrap());
        }
        self.tray.show(ui, &legend, actions);
        self.words.show_keys(ui, actions);
        let first_tool = hands.len();
        ui.horizontal_wrapped(|ui| {
            for (index, (key, label, is_lit, action)) in hands.into_iter().chain(tools).enumerate() {
                if index == first_tool && one_row > inside {
                    ui.end_row();
                }
                let button = key_button(ui, key, label, HEIGHT, is_lit);
                match action {
                    // On the way down, as a key does: timing is the whole point of a click.
                    Some(Action::Hand(_)) if button.hovered() && ui.input(|input| input.pointer.primary_pressed()) => {
                        actions.extend(action);
                    }
                    Some(Action::Hand(_)) => {}
                    Some(Action::NextProp) if button.clicked() && is_lit => self.tray.is_open = false,
                    Some(action) if button.clicked() => actions.push(action),
                    None if button.clicked() => self.client.notify(Tone::Good, legend.fill(GESTURING)),
                    _ => {}
                }
            }
            self.words.show_box(ui, self.client, settings);
        });
    }
}
