//! The card of exits from the person's present place, and the rooms beyond them.

use std::collections::BTreeMap;

use courtyard_link::{Command, View};
use courtyard_protocol::PlaceKind;
use eframe::egui::{Button, Label, Ui};

use super::{GrowOnlyHeight, spaced};
use crate::Submission;
use crate::theme::{self, BRICK, FADED_INK, INK, SMALL};
use crate::widgets::{note, text};

const MAX_SHOWN: usize = 32;

#[derive(Default)]
pub struct Ways {
    place: u32,
    /// The greatest height so far of each exit's row on the card, keyed by the place that the exit leads to. A row
    /// never shrinks, so that the buttons below it stay put.
    rows: BTreeMap<u32, GrowOnlyHeight>,
}

impl Ways {
    pub fn show(&mut self, ui: &mut Ui, view: &View, submissions: &mut Vec<Submission>) {
        if view.me.place != self.place {
            *self = Self { place: view.me.place, ..Self::default() };
        }
        // Of several doors to one place, an open one counts.
        let mut exits: BTreeMap<u32, Option<&str>> = BTreeMap::new();
        for way in view.ways().filter(|way| way.from == self.place).take(MAX_SHOWN) {
            exits.entry(way.to).and_modify(|shut| *shut = shut.and(way.shut)).or_insert(way.shut);
        }
        self.rows.retain(|to, _| exits.contains_key(to));
        ui.spacing_mut().item_spacing.y = 4.0;
        let mut go = |ui: &mut Ui, to: u32, button: Button| {
            if ui.add(button.truncate()).clicked() {
                submissions.push(Ok(Command::GoTo(view.full_name(to))));
            }
        };

        note(ui, "Ways out");
        let mut offered = vec![self.place];
        let destinations = Vec::from_iter(exits.keys().map(|&next| destination(view, next)));
        for ((&next, shut), (to, label)) in exits.iter().zip(destinations.iter().cloned()) {
            let shut = shut.or_else(|| view.ways().find(|way| (way.from, way.to) == (next, to))?.shut);
            offered.push(to);
            // Which corridor is taken can matter, so each of several is walked into by its own button.
            let is_one_of_many = destinations.iter().filter(|(other, _)| *other == to).count() > 1;
            let (to, label) = match is_one_of_many {
                true => (next, format!("{label}, by {}", spaced(view.place_name(next)))),
                false => (to, label),
            };
            self.rows.entry(next).or_default().show(ui, |ui| {
                go(ui, to, Button::new(text(&label).color(if shut.is_some() { FADED_INK } else { INK })));
                if let Some(reason) = shut {
                    ui.add(Label::new(text(&theme::sentence(reason)).font(SMALL).color(BRICK)).wrap());
                }
            });
        }

        let institution = view.institution(self.place);
        let farther = (0..).zip(&view.map.places).filter(|(index, place)| {
            let is_room_here = place.kind == PlaceKind::Room && view.institution(*index) == institution;
            (is_room_here || place.kind == PlaceKind::Garden) && !offered.contains(index)
        });
        let farther = Vec::from_iter(farther.take(MAX_SHOWN));
        if !farther.is_empty() {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().button_padding.x = 6.0;
                ui.label(theme::aside("Farther"));
                for (to, place) in farther {
                    go(ui, to, Button::new(text(&spaced(&place.name)).font(SMALL)));
                }
            });
        }
    }
}

/// Returns the place that the button for the exit into `next` walks to, and the button's label. If `next` is a corridor
/// with only one way on, the button walks through it to the place beyond.
fn destination(view: &View, next: u32) -> (u32, String) {
    let name = |place| spaced(view.place_name(place));
    let is_corridor = view.map.places.get(next as usize).is_some_and(|place| place.kind == PlaceKind::Corridor);
    let beyond = view.ways().filter(|way| is_corridor && way.from == next && way.to != view.me.place);
    match Vec::from_iter(beyond.map(|way| way.to).take(MAX_SHOWN))[..] {
        [] => (next, name(next)),
        [only] => (only, name(only)),
        ref many => (next, format!("Corridor to {}", Vec::from_iter(many.iter().map(|to| name(*to))).join(", "))),
    }
}
