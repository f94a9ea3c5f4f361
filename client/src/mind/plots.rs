//! The mind panel's page of plots: the learning curves of a few tricks at a time, and the running total of the dog's
//! rewards.

use courtyard_link::CommandError;
use eframe::egui::{Button, Color32, ScrollArea, TextStyle, Ui, vec2};
use egui_plot::{AxisHints, GridInput, GridMark, HoverPosition, Line, Plot, Points};

use super::Subject;
use super::curves::{Curve, Curves, OFFERS, PERFORMANCES, TrickCurves};
use crate::prompt::Prompt;
use crate::theme::{self, AMBER, BRICK, INK, LAKE, LEAF, SAND, SMALL, trick_name};
use crate::widgets::{clipped, heading, note};

const COLOURS: [Color32; 6] = [LAKE, AMBER, LEAF, BRICK, crate::theme::PLUM, crate::theme::TEAL];
const SHOWN_AT_FIRST: usize = 3;
const CHOICES_HEIGHT: f32 = 76.0;
const HEIGHT: f32 = 108.0;

#[derive(Default)]
pub(super) struct Plots {
    /// The name of the trick that is plotted in each colour of `COLOURS`, or `None` for a free colour. Until the person
    /// chooses, the most rewarded tricks are plotted.
    shown: [Option<String>; COLOURS.len()],
    is_chosen: bool,
}

impl Plots {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        curves: Option<&Result<Curves, CommandError>>,
        subject: &Subject,
    ) -> Option<Prompt> {
        let curves = match curves {
            Some(Ok(curves)) if !curves.rewards.is_empty() => curves,
            other => {
                let refusal =
                    other.and_then(|curves| curves.as_ref().err()).map(|reason| theme::sentence(&reason.to_string()));
                note(ui, refusal.as_deref().unwrap_or("The curves begin with its first tricks."));
                return None;
            }
        };
        if !self.is_chosen {
            self.follow_rewards(&curves.tricks);
        }
        let choices = ScrollArea::vertical().id_salt("choices").max_height(CHOICES_HEIGHT).auto_shrink([false, true]);
        choices.show(ui, |ui| self.show_choices(ui, &curves.tricks));
        let shown = || curves.tricks.iter().filter_map(|trick| Some((trick, COLOURS[self.slot(&trick.name)?])));
        let span = [curves.rewards.first(), curves.rewards.last()].map(|end| end.map_or(0.0, |[minutes, _]| *minutes));

        heading(ui, &format!("Share of its last {OFFERS} offers"));
        plot(ui, "offered", "%", span, shown().map(|(trick, colour)| (trick.name.as_str(), &trick.offered, colour)));
        heading(ui, &format!("Share rewarded, of its last {PERFORMANCES} tries"));
        plot(ui, "rewarded", "%", span, shown().map(|(trick, colour)| (trick.name.as_str(), &trick.rewarded, colour)));
        heading(ui, "Cumulative record of rewards");
        plot(ui, "cumulative", "", span, [("rewards", &curves.rewards, INK)].into_iter());
        note(ui, "Across: minutes that it has been awake.");
        ui.button("Save as CSV…").clicked().then(|| Prompt::save_record(&subject.name))
    }

    fn slot(&self, trick: &str) -> Option<usize> {
        self.shown.iter().position(|shown| shown.as_deref() == Some(trick))
    }

    /// Selects the most rewarded tricks for plotting. A trick that was already among them keeps its colour.
    fn follow_rewards(&mut self, tricks: &[TrickCurves]) {
        let mut best: Vec<&TrickCurves> = tricks.iter().collect();
        best.sort_by_key(|trick| std::cmp::Reverse(trick.rewards));
        best.truncate(SHOWN_AT_FIRST);
        for shown in &mut self.shown {
            shown.take_if(|name| best.iter().all(|trick| trick.name != *name));
        }
        for trick in &best {
            self.add(&trick.name);
        }
    }

    /// Adds a trick to the plots, in the first free colour. If every colour is in use, it replaces the trick in the
    /// last colour.
    fn add(&mut self, trick: &str) {
        let free = self.shown.iter().position(Option::is_none).unwrap_or(COLOURS.len() - 1);
        self.shown[self.slot(trick).unwrap_or(free)] = Some(trick.into());
    }

    fn show_choices(&mut self, ui: &mut Ui, tricks: &[TrickCurves]) {
        ui.horizontal_wrapped(|ui| {
            (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding) = (vec2(4.0, 4.0), vec2(7.0, 1.0));
            for TrickCurves { name, .. } in tricks {
                let slot = self.slot(name);
                let (fill, ink) = slot.map_or((SAND, INK), |slot| (COLOURS[slot], Color32::WHITE));
                let words = ui.painter().layout(clipped(&trick_name(name)), SMALL, ink, ui.max_rect().width() - 20.0);
                if ui.add(Button::new(words).fill(fill)).clicked() {
                    self.is_chosen = true;
                    match slot {
                        Some(slot) => self.shown[slot] = None,
                        None => self.add(name),
                    }
                }
            }
        });
    }
}

fn plot<'a>(
    ui: &mut Ui,
    id: &str,
    unit: &str,
    span: [f64; 2],
    lines: impl Iterator<Item = (&'a str, &'a Curve, Color32)>,
) {
    let label = |hover: &HoverPosition| match hover {
        HoverPosition::NearDataPoint { plot_name, position, .. } => {
            Some(format!("{plot_name}: {:.0}{unit} at {:.1} min", position.y, position.x))
        }
        HoverPosition::Elsewhere { .. } => None,
    };
    let mut plot = Plot::new(id).height(HEIGHT).y_axis_min_width(34.0).grid_color(SAND.lerp_to_gamma(INK, 0.15));
    plot = plot.allow_zoom(false).allow_scroll(false).allow_drag(false).allow_boxed_zoom(false);
    plot = plot.allow_axis_zoom_drag(false).show_crosshair(false).label_formatter(label);
    plot = plot.include_x(span[0]).include_x(span[1].max(span[0] + 1.0));
    plot =
        plot.x_grid_spacer(|input| marks(input, 5.0)).y_grid_spacer(|input| marks(input, 3.0)).grid_spacing(4.0..=20.0);
    plot = plot.custom_x_axes(vec![AxisHints::new_x().label_spacing(15.0..=20.0)]);
    if unit == "%" {
        plot = plot.include_y(0.0).include_y(100.0);
    }
    ui.scope(|ui| {
        ui.style_mut().text_styles.insert(TextStyle::Body, SMALL);
        plot.y_axis_formatter(|mark, _| format!("{:.0}{unit}", mark.value)).show(ui, |plot| {
            for (name, curve, colour) in lines {
                let name = &trick_name(name);
                plot.line(Line::new(clipped(name), curve.clone()).color(colour).width(2.0).allow_band(false));
                plot.points(
                    Points::new(clipped(name), Vec::from_iter(curve.last().copied())).color(colour).radius(3.0),
                );
            }
        });
    });
}

/// Returns at most about `count` grid marks, on round whole numbers. The default marks leave a small plot unlabelled.
fn marks(GridInput { bounds: (low, high), .. }: GridInput, count: f64) -> Vec<GridMark> {
    let least = ((high - low) / count).max(1.0);
    let tens = 10_f64.powf(least.log10().floor());
    let step_size =
        [1.0, 2.0, 5.0].map(|factor| factor * tens).into_iter().find(|step| *step >= least).unwrap_or(10.0 * tens);
    let values = (0..=count as u8).map(|index| ((low / step_size).ceil() + f64::from(index)) * step_size + 0.0);
    values.filter(|value| *value <= high).map(|value| GridMark { value, step_size }).collect()
}
