//! The page on which a person changes their password, exports their data or deletes their account.

use courtyard::files;
use courtyard::theme::BLUSH;
use courtyard_link::Command;
use courtyard_protocol::AccountOrder;
use courtyard_protocol::limits::PASSWORD_BYTES;
use eframe::egui::{Button, Ui};

use super::{Asked, field, heading, note};
use crate::shell::{ClientHandle, Hosting};

const PASSWORD_WIDTH: f32 = 105.0;

#[derive(Default)]
pub(super) struct Form {
    old: String,
    new: [String; 2],
    /// The folder to export to, or `None` until the page is first shown.
    folder: Option<String>,
    /// The password typed to confirm deletion, or `None` until the person asks to delete the account.
    deleting: Option<String>,
}

impl Form {
    pub fn show(&mut self, ui: &mut Ui, client: &ClientHandle) -> Asked {
        let name = client.view().my_name.clone();
        let has_password = client.view().standing.has_password;
        ui.label(if has_password {
            format!("You are signed in as {name}.")
        } else {
            format!("This is your own world, {name}.")
        });
        let mut asked = has_password.then(|| self.show_password(ui)).flatten().map(Command::Account);

        heading(ui, "Your data");
        note(ui, "Your dogs, walks, takes and dealings, as files in this folder:");
        let usual = || files::suggested(&format!("courtyard {name}"), "").with_extension("").display().to_string();
        let folder = self.folder.get_or_insert_with(usual);
        ui.horizontal(|ui| {
            ui.add(field(folder, "A folder", ui.available_width() - 100.0));
            if ui.add_enabled(!folder.trim().is_empty(), Button::new("Export")).clicked() {
                asked = Some(Command::ExportAccount(files::parse_typed_path(folder)));
            }
        });
        asked.or(has_password.then(|| self.show_deleting(ui, client)).flatten().map(Command::Account))
    }

    fn show_password(&mut self, ui: &mut Ui) -> Option<AccountOrder> {
        heading(ui, "Password");
        let is_ready = !self.old.is_empty() && !self.new[0].is_empty() && self.new[0] == self.new[1];
        let change = ui.horizontal(|ui| {
            let [new, again] = &mut self.new;
            for (typed, hint) in [(&mut self.old, "Present"), (new, "New"), (again, "New again")] {
                secret(ui, typed, hint);
            }
            ui.add_enabled(is_ready, Button::new("Change")).clicked()
        });
        if self.new[1].len() >= self.new[0].len() && self.new[0] != self.new[1] {
            note(ui, "The two new ones differ.");
        }
        if change.inner {
            let old = std::mem::take(&mut self.old);
            let [new, _] = std::mem::take(&mut self.new);
            return Some(AccountOrder::ChangePassword { old, new });
        }
        ui.button("Sign out my other devices").clicked().then_some(AccountOrder::SignOutElsewhere)
    }

    fn show_deleting(&mut self, ui: &mut Ui, client: &ClientHandle) -> Option<AccountOrder> {
        heading(ui, "Leaving for good");
        let Some(password) = &mut self.deleting else {
            self.deleting = ui.button("Delete my account…").clicked().then(String::new);
            return None;
        };
        note(
            ui,
            "This deletes your dogs, your voice, your walks and your takes, and cannot be undone. Your name stays in the institutions' records, and cannot be used again.",
        );
        if let Hosting::Guest { backups } = &client.hosting {
            note(
                ui,
                &format!("This computer's copies of your dogs stay in {}, until you delete them.", backups.display()),
            );
        }
        let buttons = ui.horizontal(|ui| {
            secret(ui, password, "Password");
            [ui.add_enabled(!password.is_empty(), Button::new("Delete for good").fill(BLUSH)), ui.button("Keep it")]
        });
        let [delete, keep] = buttons.inner.map(|button| button.clicked());
        if delete {
            return self.deleting.take().map(|password| AccountOrder::Delete { password });
        }
        if keep {
            self.deleting = None;
        }
        None
    }
}

fn secret(ui: &mut Ui, typed: &mut String, hint: &str) {
    let response = ui.add(field(typed, hint, PASSWORD_WIDTH).password(true).char_limit(PASSWORD_BYTES));
    courtyard::widgets::forget_undo(ui.ctx(), response.id);
}
