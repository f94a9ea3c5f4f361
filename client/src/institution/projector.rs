//! The projector's view: shows the state of a scene that the host is watching, in type that the back of a classroom can
//! read.

use courtyard_link::View;
use courtyard_link::client::{RemarkKind, Transcript};
use eframe::egui::{Align2, Area, Context, FontId, Id, Label, Rect, Ui, vec2};

use super::talk::lay_out;
use super::{room, spaced, timer_bar};
use crate::theme::{AMBER, BRICK, FADED_INK, card, sentence};
use crate::widgets::text;

/// The number of layout units in the height of the projector's view. Fonts and margins are sized in these units, so
/// that they scale with the window.
const UNITS: f32 = 100.0;
const MAX_LINES: usize = 8;
const MAX_REMARKS: usize = 3;
/// The most characters of any one text that the projector's view shows, so that a long text does not hide the room.
const MAX_CHARS: usize = 90;

/// The projector's view of one room. It lasts for as long as that room is watched.
pub struct Projector {
    pub place: u32,
    /// The number of the transcript's last line when watching began. Lines up to it may be private, so the projector
    /// does not show them.
    since: u64,
}

impl Projector {
    pub fn new(place: u32, transcript: &Transcript) -> Self {
        Self { place, since: transcript.count() }
    }

    pub fn show(&self, context: &Context, picture: Rect, view: &View, transcript: &Transcript) {
        let unit = picture.height().min(picture.width() * 0.6) / UNITS;
        let font = |units: f32| FontId::proportional((units * unit).round());
        let panel = |corner: Align2, share: f32, contents: &dyn Fn(&mut Ui)| {
            let area = Area::new(Id::unique(("projector", corner))).anchor(corner, -corner.to_sign() * 2.0 * unit);
            let width = share * picture.width();
            area.default_size(vec2(width, picture.height())).show(context, |ui| {
                ui.set_max_height(picture.height());
                card(ui, width, contents);
            });
        };
        let short = |words: &str| text(&words.chars().take(MAX_CHARS).collect::<String>());
        let board = view.board.as_ref();

        panel(Align2::LEFT_TOP, 0.62, &|ui| {
            ui.add(Label::new(short(&room::title(view, self.place)).font(font(4.0)).color(FADED_INK)).truncate());
            let Some(board) = board else { return };
            let headline = if board.headline.is_empty() { spaced(&board.state) } else { board.headline.clone() };
            let size = if headline.chars().count() > 18 { 6.5 } else { 11.0 };
            ui.add(Label::new(short(&headline).font(font(size))).wrap());
            match &board.held {
                Some(why) => drop(ui.add(Label::new(short(&sentence(why)).font(font(4.0)).color(BRICK)).wrap())),
                None => timer_bar(ui, board.timer, view.tick, 2.0 * unit, AMBER),
            }
        });
        if let Some(board) = board.filter(|board| !board.lines.is_empty()) {
            panel(Align2::RIGHT_TOP, 0.32, &|ui| {
                for (label, value) in board.lines.iter().take(MAX_LINES) {
                    ui.horizontal_wrapped(|ui| {
                        ui.label(short(&spaced(label)).font(font(3.6)).color(FADED_INK));
                        ui.label(short(value).font(font(3.6)));
                    });
                }
            });
        }
        let public = transcript.remarks().filter(|it| it.number > self.since && it.kind == RemarkKind::Accepted);
        let latest = Vec::from_iter(public.rev().take(MAX_REMARKS));
        if !latest.is_empty() {
            panel(Align2::LEFT_BOTTOM, 0.62, &|ui| {
                for remark in latest.iter().rev() {
                    ui.add(Label::new(lay_out(remark, font(4.2))).truncate());
                }
            });
        }
    }
}
