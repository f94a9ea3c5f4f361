//! Shows the agent's orders: the one under way, those queued behind it, and the reports of those that have ended.

use courtyard_link::{Command, View};
use courtyard_protocol::{AgentOrder, Intent, OpenOrder, OrderReport, seconds};
use eframe::egui::{Color32, Label, Ui};

use crate::Submission;
use crate::theme::{self, BRICK, INK, LAKE, LEAF, SKY, SMALL};
use crate::widgets::{heading, line, note, rows, text, tile, with_buttons};

const HOW_IT_LEARNS: &str = "It learns your routes by watching you walk. Give it a room, and it takes you there the way \
                             that you would go. Any movement key takes your avatar back.";

pub(super) fn show(ui: &mut Ui, view: &View, submissions: &mut Vec<Submission>) {
    let agent = &view.agent;
    if agent.orders.is_empty() {
        note(ui, HOW_IT_LEARNS);
    }
    for (index, order) in rows(&agent.orders).iter().enumerate() {
        let describe = |ui: &mut Ui| {
            line(ui, &order.order);
            note(ui, &progress(view, order, index));
        };
        tile(ui, if index == 0 { SKY } else { Color32::WHITE }, |ui| {
            if with_buttons(ui, &["Cancel"], describe).is_some() {
                submissions.push(Ok(Command::Agent(AgentOrder::Cancel { number: order.number })));
            }
            for it in rows(&order.lines) {
                note(ui, &theme::sentence(it));
            }
            if index == 0 {
                show_steps(ui, "Plan", rows(&agent.plan).iter().map(|(message, _)| message.as_str()));
            }
        });
    }
    if !agent.reports.is_empty() {
        heading(ui, "Reports");
    }
    for report in rows(&agent.reports).iter().rev() {
        tile(ui, Color32::WHITE, |ui| show_report(ui, report));
    }
}

pub(super) fn show_steps<'a>(ui: &mut Ui, title: &str, messages: impl Iterator<Item = &'a str>) {
    let steps = Vec::from_iter(messages).join(", ");
    if !steps.is_empty() {
        ui.add(Label::new(text(&format!("{title}: {steps}")).font(SMALL).color(LAKE)).wrap());
    }
}

/// Draws the agent's running order with a Stop button, for the card that is shown over the world while the agent drives
/// the avatar.
pub fn show_driving(ui: &mut Ui, view: &View, submissions: &mut Vec<Submission>) {
    let Some(order) = view.agent.orders.first() else { return };
    ui.spacing_mut().item_spacing.y = 2.0;
    let describe = |ui: &mut Ui| _ = ui.add(Label::new(text("Your agent is driving").color(LAKE)).wrap());
    if with_buttons(ui, &["Stop"], describe).is_some() {
        submissions.push(Ok(Command::Intent(Intent::Stop)));
    }
    let queued = match view.agent.orders.len() - 1 {
        0 => String::new(),
        more => format!(", and {more} more"),
    };
    line(ui, &format!("{}{queued}", order.order));
    note(ui, &format!("{} Any movement key takes over.", progress(view, order, 0)));
}

pub fn show_report(ui: &mut Ui, report: &OrderReport) {
    let OrderReport { order, failure, lines } = report;
    let (verdict, colour) = match failure {
        None => ("Done", LEAF),
        Some(_) if report.was_called_off() => ("Called off", INK),
        Some(_) => ("Failed", BRICK),
    };
    ui.add(Label::new(text(&format!("{verdict}: {order}")).color(colour)).wrap());
    for it in failure.iter().chain(rows(lines)) {
        note(ui, &theme::sentence(it));
    }
}

fn progress(view: &View, order: &OpenOrder, index: usize) -> String {
    let doing = match (index, view.agent.doing.as_str()) {
        (0, "") => "setting off".into(),
        (0, doing) if view.agent.is_improvising => format!("{doing}, by a way that you have not shown it"),
        (0, doing) => doing.into(),
        _ => "waiting its turn".into(),
    };
    let expires = if order.is_errand { order.expires } else { None };
    let left = expires.map(|tick| seconds(tick.saturating_sub(view.tick)).ceil() as u64);
    let left =
        left.map(|left| if left < 120 { format!(" {left} s left.") } else { format!(" {} min left.", left / 60) });
    theme::sentence(&doing) + &left.unwrap_or_default()
}
