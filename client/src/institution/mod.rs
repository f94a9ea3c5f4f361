//! The cards that show institutions. Each card draws from the client's view of the world, and hands back the commands
//! that the person chose.

pub mod desk;
mod field;
pub mod map;
pub mod message_forms;
pub mod obligations;
pub mod projector;
pub mod purse;
pub mod room;
pub mod talk;
pub mod ways;

use courtyard_protocol::seconds;
use eframe::egui::{Color32, Sense, Ui, vec2};

use crate::widgets::paint_bar;

/// A container whose height only grows, so that the buttons below it do not move from under the pointer.
#[derive(Default)]
struct GrowOnlyHeight(f32);

impl GrowOnlyHeight {
    fn show<T>(&mut self, ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
        let is_measuring = ui.is_sizing_pass();
        let shown = ui.vertical(|ui| {
            ui.set_min_height(self.0);
            contents(ui)
        });
        if !is_measuring {
            self.0 = shown.response.rect.height();
        }
        shown.inner
    }
}

/// Whole seconds until a tick, rounded up so that 0 means too late.
fn seconds_until(tick: u64, now: u64) -> f64 {
    seconds(tick.saturating_sub(now)).ceil()
}

/// Draws a bar that empties as a scene's timer runs out. `timer` is the ticks at which it began and ends. With no
/// timer, the bar's space is left blank, so that the layout does not shift.
fn timer_bar(ui: &mut Ui, timer: Option<(u64, u64)>, now: u64, height: f32, colour: Color32) {
    let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let Some((began, ends)) = timer else { return };
    let left = ends.saturating_sub(now) as f32 / ends.saturating_sub(began).max(1) as f32;
    paint_bar(ui, bar, left, colour);
}

/// Turns a name from a rule file into words: `DogShow` becomes `Dog Show`, and `start_price` becomes `start price`.
pub fn spaced(name: &str) -> String {
    let name = crate::widgets::clipped(name);
    let before = [' '].into_iter().chain(name.chars());
    let letters = name.chars().zip(before).flat_map(|(letter, before)| {
        let gap = (letter.is_uppercase() && before.is_lowercase()).then_some(' ');
        gap.into_iter().chain([if letter == '_' { ' ' } else { letter }])
    });
    letters.collect()
}
