//! The talk card, which shows institutional messages and chat, and has a box to chat in.

use courtyard_link::client::{Remark, RemarkKind, Transcript};
use courtyard_link::{Command, Message, View, message_name};
use courtyard_protocol::limits::CHAT_CHARS;
use courtyard_protocol::name_key;
use eframe::egui::text::LayoutJob;
use eframe::egui::{FontId, Id, Key, Label, ScrollArea, TextEdit, TextFormat, Ui, vec2};

use crate::Submission;
use crate::keymap::{self, Control};
use crate::theme::{self, AMBER, BRICK, FADED_INK, INK, LAKE, SMALL};

/// Lays out one line of the transcript, with its speaker's name, in the colours for its kind, such as chat or a
/// refusal.
pub(super) fn lay_out(remark: &Remark, font: FontId) -> LayoutJob {
    let (name_colour, colour) = match remark.kind {
        RemarkKind::Accepted | RemarkKind::Confided => (FADED_INK, INK),
        RemarkKind::Chat => (LAKE, INK),
        RemarkKind::Notice => (INK, AMBER.lerp_to_gamma(INK, 0.45)),
        RemarkKind::Refusal => (BRICK, BRICK),
    };
    let mut job = LayoutJob::default();
    if !remark.by.is_empty() {
        job.append(&format!("{}: ", remark.by), 0.0, TextFormat::simple(font.clone(), name_colour));
    }
    job.append(&remark.text, 0.0, TextFormat::simple(font, colour));
    job
}

/// The card that shows the transcript, with a box to chat in.
#[derive(Default)]
pub struct Talk {
    is_chat_only: bool,
    draft: String,
    wants_focus: bool,
    /// Whether the talk card has been opened by a chat line arriving, or by the person starting to type one. This
    /// matters only where the card is not always shown.
    is_open: bool,
    last_chat: u64,
}

impl Talk {
    /// The height of the talk card without its scrolling transcript, in points.
    pub const CHROME_HEIGHT: f32 = 92.0;

    pub fn begin_typing(&mut self) {
        self.wants_focus = true;
        self.is_open = true;
    }

    pub fn close(&mut self) {
        self.is_open = false;
    }

    /// Returns whether the talk card is open, which it is if a chat line has arrived, or the person has begun to type
    /// one, since the card was last closed.
    pub fn is_open(&mut self, transcript: &Transcript) -> bool {
        let last_chat = transcript.remarks().rfind(|remark| remark.kind == RemarkKind::Chat).map_or(0, |it| it.number);
        self.is_open |= std::mem::replace(&mut self.last_chat, last_chat) != last_chat;
        self.is_open
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &View,
        transcript: &Transcript,
        height: f32,
        submissions: &mut Vec<Submission>,
    ) {
        theme::tabs(ui, &mut self.is_chat_only, [(false, "All that is said"), (true, "Chat only")]);
        let lines = ScrollArea::vertical().id_salt(("talk", self.is_chat_only)).min_scrolled_height(height);
        lines.max_height(height).auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for remark in transcript.remarks().filter(|remark| !self.is_chat_only || remark.kind == RemarkKind::Chat) {
                ui.add(Label::new(lay_out(remark, SMALL)).wrap());
            }
        });

        let id = Id::unique("chat");
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let hint =
            if has_focus { "Enter sends it".into() } else { format!("{}: chat", keymap::cap(ui.ctx(), Control::Chat)) };
        let edit = TextEdit::singleline(&mut self.draft).id(id).hint_text(hint).char_limit(CHAT_CHARS);
        let edit = ui.add(edit.desired_width(f32::INFINITY).margin(vec2(8.0, 5.0)));
        if edit.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !self.draft.trim().is_empty() {
            submissions.push(parse_chat_line(std::mem::take(&mut self.draft).trim(), view));
            crate::widgets::forget_undo(ui.ctx(), id);
        }
    }
}

/// Makes a command of a line from the chat box. An institutional message typed here by mistake is sent as a message, so
/// that the room never reads a password.
fn parse_chat_line(line: &str, view: &View) -> Submission {
    let is_sayable = |name| view.sayables.iter().any(|sayable| name_key(&sayable.message) == name_key(name));
    if message_name(line).is_some_and(is_sayable) {
        Ok(Command::Message(Message::typed(line)?))
    } else {
        Ok(Command::Chat(line.into()))
    }
}
