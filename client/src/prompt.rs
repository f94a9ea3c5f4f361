//! A question that takes the place of a panel's pages until it is answered.

use std::path::{Path, PathBuf};

use courtyard_link::{Command, CommandError, FileSource};
use courtyard_protocol::{AgentOrder, Intent, clean_name};
use eframe::egui::{Button, Color32, Key, Label, Response, TextEdit, Ui, vec2};

use crate::files::{self, DOG_EXTENSION, GRAPH_EXTENSION, PEDESTRIANS_EXTENSION};
use crate::theme::{self, BLUSH, BRICK, HONEY, SMALL, trick_name};
use crate::widgets::{line, note, text, tile};
use crate::{Refusal, Submission};

const MAX_TYPED: usize = 1024;

pub(crate) enum Ending {
    Confirmed(Command),
    Cancelled,
}

enum Purpose {
    Forget(Command),
    NameTrick(String),
    LabelCue(u32),
    Allow,
    Save { command: fn(PathBuf) -> Command, extension: &'static str },
    Import { name: String },
    Upload { source: fn(PathBuf) -> FileSource, extension: &'static str },
}

pub(crate) struct Prompt {
    purpose: Purpose,
    question: String,
    verb: &'static str,
    typed: String,
    wants_focus: bool,
    trouble: Option<Refusal>,
    /// The existing file that the person has been warned will be replaced.
    replacing: Option<PathBuf>,
    /// The last folder that was listed, and its entries.
    listed: Option<(PathBuf, Vec<(String, PathBuf)>)>,
}

impl Prompt {
    pub fn forget_cue(cue: u32, name: &str, dog: &str) -> Self {
        let question = format!("Make {dog} forget the cue {name}? This cannot be undone.");
        Self::new(Purpose::Forget(Command::Intent(Intent::ForgetCue { cue })), question, "Forget it")
    }

    pub fn forget_trick(trick: &str, is_inborn: bool, dog: &str) -> Self {
        let what = if is_inborn { "all that it has learned about " } else { "" };
        let question = format!("Make {dog} forget {what}“{}”? This cannot be undone.", trick_name(trick));
        Self::new(Purpose::Forget(Command::Intent(Intent::ForgetTrick { trick: trick.into() })), question, "Forget it")
    }

    pub fn name_trick(trick: &str) -> Self {
        Self::new(Purpose::NameTrick(trick.into()), format!("What shall “{trick}” be called?"), "Name it")
    }

    pub fn label_cue(cue: u32, name: &str) -> Self {
        let question = format!("What label shall {name} have? It is only for you to read. Leave it empty for none.");
        Self::new(Purpose::LabelCue(cue), question, "Label it")
    }

    pub fn allow(dog: &str) -> Self {
        Self::new(Purpose::Allow, format!("Who else may train {dog}?"), "Allow")
    }

    pub fn save_dog(dog: &str) -> Self {
        let purpose = Purpose::Save { command: Command::ExportDog, extension: DOG_EXTENSION };
        Self::new(purpose, format!("Export {dog} to which file?"), "Save").at(&files::suggested(dog, DOG_EXTENSION))
    }

    pub fn save_record(dog: &str) -> Self {
        let purpose = Purpose::Save { command: Command::ExportRecord, extension: "csv" };
        Self::new(purpose, format!("Save {dog}'s record to which file?"), "Save").at(&files::suggested(dog, "csv"))
    }

    pub fn import(path: &Path) -> Self {
        Self::new(Purpose::Import { name: String::new() }, "Import a dog from which file?".into(), "Import").at(path)
    }

    pub fn save_graph(person: &str) -> Self {
        let purpose = Purpose::Save { command: Command::ExportGraph, extension: GRAPH_EXTENSION };
        let question =
            "Export your routes to which file? It names the people who were in view, and holds nothing that you said.";
        Self::new(purpose, question.into(), "Save").at(&files::suggested(person, GRAPH_EXTENSION))
    }

    pub fn import_graph(path: &Path) -> Self {
        let purpose = Purpose::Upload { source: FileSource::Graph, extension: GRAPH_EXTENSION };
        Self::new(purpose, "Add the routes of which file to your own?".into(), "Import").at(path)
    }

    pub fn import_pedestrians(path: &Path) -> Self {
        let purpose = Purpose::Upload { source: FileSource::Pedestrians, extension: PEDESTRIANS_EXTENSION };
        let question = "Learn from the pedestrians in which file? Its lines are as in the ETH and UCY data.";
        Self::new(purpose, question.into(), "Import").at(path)
    }

    pub fn forget_graph() -> Self {
        let question = "Make your agent forget all that it has learned? This cannot be undone.";
        Self::new(Purpose::Forget(Command::Agent(AgentOrder::ForgetAll)), question.into(), "Forget it")
    }

    fn new(purpose: Purpose, question: String, verb: &'static str) -> Self {
        Self {
            purpose,
            question,
            verb,
            typed: Default::default(),
            wants_focus: true,
            trouble: Default::default(),
            replacing: Default::default(),
            listed: Default::default(),
        }
    }

    fn at(self, path: &Path) -> Self {
        Self { typed: path.display().to_string(), ..self }
    }

    pub fn is_about_the_dog(&self) -> bool {
        !matches!(self.purpose, Purpose::Import { .. })
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Ending> {
        let ending = tile(ui, Color32::WHITE, |ui| {
            ui.spacing_mut().item_spacing.y = 8.0;
            line(ui, &self.question);
            let is_entered = self.show_fields(ui);
            if let Some(trouble) = &self.trouble {
                ui.add(Label::new(text(&theme::sentence(&trouble.to_string())).font(SMALL).color(BRICK)).wrap());
            }
            let is_destructive = self.replacing.is_some() || matches!(self.purpose, Purpose::Forget(_));
            let verb = if self.replacing.is_some() { "Replace it" } else { self.verb };
            let buttons = ui.horizontal(|ui| {
                [ui.add(Button::new(verb).fill(if is_destructive { BLUSH } else { HONEY })), ui.button("Cancel")]
            });
            let [confirm, cancel] = buttons.inner;
            if cancel.clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
                return Some(Ending::Cancelled);
            }
            if confirm.clicked() || (is_entered && !is_destructive) {
                match self.command() {
                    Ok(command) => return Some(Ending::Confirmed(command)),
                    Err(refusal) => self.trouble = Some(refusal),
                }
            }
            None
        });
        self.show_folder(ui);
        ending
    }

    /// Draws the text boxes. Returns whether Enter was pressed in one.
    fn show_fields(&mut self, ui: &mut Ui) -> bool {
        if matches!(self.purpose, Purpose::Forget(_)) {
            return false;
        }
        let first = field(ui, &mut self.typed, "");
        if std::mem::take(&mut self.wants_focus) {
            first.request_focus();
            crate::widgets::put_cursor_after(ui.ctx(), first.id, &self.typed);
        }
        if first.changed() {
            self.trouble = None;
            self.replacing = None;
        }
        let mut has_focus = first.has_focus();
        if let Purpose::Import { name } = &mut self.purpose {
            has_focus |= field(ui, name, "Another name for it, if you like").has_focus();
        }
        has_focus && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn show_folder(&mut self, ui: &mut Ui) {
        let (extension, is_saving) = match self.purpose {
            Purpose::Save { extension, .. } => (extension, true),
            Purpose::Import { .. } => (DOG_EXTENSION, false),
            Purpose::Upload { extension, .. } => (extension, false),
            _ => return,
        };
        let path = files::parse_typed_path(&self.typed);
        let folder = files::folder_of(&path);
        self.listed.take_if(|(listed, _)| listed != folder);
        let (_, choices) = self.listed.get_or_insert_with(|| (folder.into(), files::choices(folder, extension)));
        note(ui, &format!("In {}", folder.display()));
        ui.spacing_mut().item_spacing.y = 2.0;
        for (name, choice) in choices {
            if ui.add(Button::selectable(*choice == path, name.as_str()).wrap()).clicked() {
                let kept_name = match path.file_name() {
                    Some(name) if is_saving && path != folder => name,
                    _ => Default::default(),
                };
                let chosen = if choice.is_dir() { choice.join(kept_name) } else { choice.clone() };
                self.typed = chosen.display().to_string();
                self.trouble = None;
                self.replacing = None;
                self.wants_focus = true;
            }
        }
    }

    fn command(&mut self) -> Submission {
        let checked = |what, typed: &str| clean_name(typed).map_err(|error| CommandError::BadName { what, error });
        let path = files::parse_typed_path(&self.typed);
        match &self.purpose {
            Purpose::Forget(command) => Ok(command.clone()),
            Purpose::NameTrick(trick) => {
                Ok(Command::Intent(Intent::NameTrick { trick: trick.clone(), name: checked("name", &self.typed)? }))
            }
            Purpose::LabelCue(cue) if self.typed.trim().is_empty() => {
                Ok(Command::Intent(Intent::LabelCue { cue: *cue, label: None }))
            }
            Purpose::LabelCue(cue) => {
                let label = checked("label", &self.typed)?;
                Ok(Command::Intent(Intent::LabelCue { cue: *cue, label: Some(label) }))
            }
            Purpose::Allow => {
                Ok(Command::Intent(Intent::Allow { person: checked("name", &self.typed)?, allowed: true }))
            }
            // Opening a pipe could block for ever, and saving would replace a device.
            _ if path.as_os_str().is_empty() || (path.exists() && !path.is_file()) => Err(Refusal::NotAFile),
            Purpose::Import { name } => {
                let name = if name.trim().is_empty() { None } else { Some(checked("name", name)?) };
                Ok(courtyard_link::files::read_dog(&path, name)?)
            }
            Purpose::Upload { source, .. } => Ok(courtyard_link::files::read(source(path))?),
            Purpose::Save { .. } if path.exists() && self.replacing.as_ref() != Some(&path) => {
                self.replacing = Some(path);
                Err(Refusal::FileExists)
            }
            Purpose::Save { command, .. } => Ok(command(path)),
        }
    }
}

/// Draws a text box that keeps the focus after Enter, so that a refused answer can be corrected.
fn field(ui: &mut Ui, typed: &mut String, hint: &str) -> Response {
    let edit = TextEdit::singleline(typed).hint_text(hint).char_limit(MAX_TYPED).return_key(None);
    ui.add(edit.desired_width(f32::INFINITY).margin(vec2(8.0, 6.0)).background_color(theme::CREAM))
}
