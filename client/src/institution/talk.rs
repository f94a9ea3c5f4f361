//! What has been said, by the rules or in chat, and a box to chat in.

use std::collections::VecDeque;

use courtyard_link::{Command, Message, View, message_name};
use courtyard_protocol::limits::CHAT_CHARS;
use courtyard_protocol::{Event, name_key};
use eframe::egui::text::LayoutJob;
use eframe::egui::{FontId, Id, Key, Label, ScrollArea, TextEdit, TextFormat, Ui, vec2};

use super::Order;
use crate::keymap::{self, Control};
use crate::theme::{self, AMBER, BRICK, FADED_INK, INK, LAKE, SMALL};
use crate::widgets::clipped;

/// Of each kind, so that an auctioneer's patter does not push out the chat.
const MOST_REMARKS: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Accepted,
    /// Accepted, and not for the projector.
    Confided,
    Chat,
    Notice,
    Refusal,
}

pub(super) struct Remark {
    /// From 1.
    pub number: u64,
    pub kind: Kind,
    /// Empty if the text says who.
    by: String,
    text: String,
}

#[derive(Default)]
pub struct Transcript {
    pub(super) remarks: VecDeque<Remark>,
}

impl Transcript {
    pub fn note(&mut self, event: &Event) {
        let (kind, by, text) = match event {
            Event::Accepted { by, message, text } | Event::Confided { by, message, text } => {
                let kind = if matches!(event, Event::Accepted { .. }) { Kind::Accepted } else { Kind::Confided };
                let by = if text.starts_with(by.as_str()) { "" } else { by };
                (kind, by, if text.is_empty() { message } else { text })
            }
            Event::Chat { by, text } => (Kind::Chat, by.as_str(), text),
            Event::Notice { text } => (Kind::Notice, "", text),
            Event::Refused { message, reason } if message_name(message).is_some() => {
                (Kind::Refusal, message.as_str(), reason)
            }
            _ => return,
        };
        let number = self.count() + 1;
        if self.remarks.iter().filter(|remark| remark.kind == kind).count() == MOST_REMARKS {
            let oldest = self.remarks.iter().position(|remark| remark.kind == kind);
            self.remarks.remove(oldest.unwrap_or_default());
        }
        self.remarks.push_back(Remark { number, kind, by: clipped(by), text: clipped(text) });
    }

    /// How many remarks there have ever been.
    pub(super) fn count(&self) -> u64 {
        self.remarks.back().map_or(0, |remark| remark.number)
    }
}

impl Remark {
    pub(super) fn laid_out(&self, font: FontId) -> LayoutJob {
        let (name_colour, colour) = match self.kind {
            Kind::Accepted | Kind::Confided => (FADED_INK, INK),
            Kind::Chat => (LAKE, INK),
            Kind::Notice => (INK, AMBER.lerp_to_gamma(INK, 0.45)),
            Kind::Refusal => (BRICK, BRICK),
        };
        let mut job = LayoutJob::default();
        if !self.by.is_empty() {
            job.append(&format!("{}: ", self.by), 0.0, TextFormat::simple(font.clone(), name_colour));
        }
        job.append(&self.text, 0.0, TextFormat::simple(font, colour));
        job
    }
}

#[derive(Default)]
pub struct Talk {
    is_chat_only: bool,
    draft: String,
    wants_focus: bool,
    /// Where it is not always shown, the card is away until somebody chats.
    is_open: bool,
    last_chat: u64,
}

impl Talk {
    /// The card's height without the transcript.
    pub const TRIMMINGS: f32 = 92.0;

    pub fn begin_typing(&mut self) {
        self.wants_focus = true;
        self.is_open = true;
    }

    pub fn close(&mut self) {
        self.is_open = false;
    }

    /// Whether somebody has chatted, or begun to, since it was closed.
    pub fn is_open(&mut self, transcript: &Transcript) -> bool {
        let last_chat = transcript.remarks.iter().rfind(|remark| remark.kind == Kind::Chat).map_or(0, |it| it.number);
        self.is_open |= std::mem::replace(&mut self.last_chat, last_chat) != last_chat;
        self.is_open
    }

    pub fn show(&mut self, ui: &mut Ui, view: &View, transcript: &Transcript, height: f32, orders: &mut Vec<Order>) {
        theme::tabs(ui, &mut self.is_chat_only, [(false, "All that is said"), (true, "Chat only")]);
        let lines = ScrollArea::vertical().id_salt(("talk", self.is_chat_only)).min_scrolled_height(height);
        lines.max_height(height).auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for remark in transcript.remarks.iter().filter(|remark| !self.is_chat_only || remark.kind == Kind::Chat) {
                ui.add(Label::new(remark.laid_out(SMALL)).wrap());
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
            orders.push(understood(std::mem::take(&mut self.draft).trim(), view));
            crate::widgets::forget_undo(ui.ctx(), id);
        }
    }
}

/// A message that is typed here by mistake goes to the institution, so that the room never reads a password.
fn understood(line: &str, view: &View) -> Order {
    let is_sayable = |name| view.sayables.iter().any(|sayable| name_key(&sayable.message) == name_key(name));
    if message_name(line).is_some_and(is_sayable) {
        Message::typed(line).map(Command::Message)
    } else {
        Ok(Command::Chat(line.into()))
    }
}
