//! A question that takes the place of a panel's pages until it is answered.

use std::path::{Path, PathBuf};

use courtyard_link::Command;
use courtyard_protocol::{AgentOrder, clean_name};
use eframe::egui::{Button, Color32, Key, Label, Response, TextEdit, Ui, vec2};

use crate::files::{self, DOG_EXTENSION, GRAPH_EXTENSION, PEDESTRIANS_EXTENSION};
use crate::theme::{self, BLUSH, BRICK, HONEY, SMALL, trick_name};
use crate::widgets::{line, note, text, tile};

const MOST_TYPED: usize = 1024;

pub(crate) enum Ending {
    Confirmed(Command),
    Cancelled,
}

enum Errand {
    Forget(Command),
    NameTrick(String),
    LabelCue(u32),
    Allow,
    Save { command: fn(PathBuf) -> Command, extension: &'static str },
    Import { name: String },
    Upload { command: fn(&Path) -> Result<Command, String>, extension: &'static str },
}

pub(crate) struct Prompt {
    errand: Errand,
    question: String,
    verb: &'static str,
    typed: String,
    wants_focus: bool,
    trouble: Option<String>,
    /// The file that the person has been told is there already.
    replacing: Option<PathBuf>,
    /// The last folder that was listed, and what it offers.
    listed: Option<(PathBuf, Vec<(String, PathBuf)>)>,
}

impl Prompt {
    pub fn forget_cue(cue: u32, name: &str, dog: &str) -> Self {
        let question = format!("Make {dog} forget the cue {name}? This cannot be undone.");
        Self::new(Errand::Forget(Command::ForgetCue(cue)), question, "Forget it")
    }

    pub fn forget_trick(trick: &str, is_inborn: bool, dog: &str) -> Self {
        let what = if is_inborn { "all that it has learned about " } else { "" };
        let question = format!("Make {dog} forget {what}“{}”? This cannot be undone.", trick_name(trick));
        Self::new(Errand::Forget(Command::ForgetTrick(trick.into())), question, "Forget it")
    }

    pub fn name_trick(trick: &str) -> Self {
        Self::new(Errand::NameTrick(trick.into()), format!("What shall “{trick}” be called?"), "Name it")
    }

    pub fn label_cue(cue: u32, name: &str) -> Self {
        let question = format!("What label shall {name} have? It is only for you to read. Leave it empty for none.");
        Self::new(Errand::LabelCue(cue), question, "Label it")
    }

    pub fn allow(dog: &str) -> Self {
        Self::new(Errand::Allow, format!("Who else may train {dog}?"), "Allow")
    }

    pub fn save_dog(dog: &str) -> Self {
        let errand = Errand::Save { command: Command::Export, extension: DOG_EXTENSION };
        Self::new(errand, format!("Export {dog} to which file?"), "Save").at(&files::suggested(dog, DOG_EXTENSION))
    }

    pub fn save_record(dog: &str) -> Self {
        let errand = Errand::Save { command: Command::Csv, extension: "csv" };
        Self::new(errand, format!("Save {dog}'s record to which file?"), "Save").at(&files::suggested(dog, "csv"))
    }

    pub fn import(path: &Path) -> Self {
        Self::new(Errand::Import { name: String::new() }, "Import a dog from which file?".into(), "Import").at(path)
    }

    pub fn save_graph(person: &str) -> Self {
        let errand = Errand::Save { command: Command::ExportGraph, extension: GRAPH_EXTENSION };
        let question =
            "Export your routes to which file? It names the people who were in view, and holds nothing that you said.";
        Self::new(errand, question.into(), "Save").at(&files::suggested(person, GRAPH_EXTENSION))
    }

    pub fn import_graph(path: &Path) -> Self {
        let errand = Errand::Upload { command: Command::import_graph, extension: GRAPH_EXTENSION };
        Self::new(errand, "Add the routes of which file to your own?".into(), "Import").at(path)
    }

    pub fn import_pedestrians(path: &Path) -> Self {
        let errand = Errand::Upload { command: Command::import_pedestrians, extension: PEDESTRIANS_EXTENSION };
        let question = "Learn from the pedestrians in which file? Its lines are as in the ETH and UCY data.";
        Self::new(errand, question.into(), "Import").at(path)
    }

    pub fn forget_graph() -> Self {
        let question = "Make your agent forget all that it has learned? This cannot be undone.";
        Self::new(Errand::Forget(Command::Instruct(AgentOrder::ForgetAll)), question.into(), "Forget it")
    }

    fn new(errand: Errand, question: String, verb: &'static str) -> Self {
        Self {
            errand,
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
        !matches!(self.errand, Errand::Import { .. })
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Ending> {
        let ending = tile(ui, Color32::WHITE, |ui| {
            ui.spacing_mut().item_spacing.y = 8.0;
            line(ui, &self.question);
            let is_entered = self.show_fields(ui);
            if let Some(trouble) = &self.trouble {
                ui.add(Label::new(text(&theme::sentence(trouble)).font(SMALL).color(BRICK)).wrap());
            }
            let is_grave = self.replacing.is_some() || matches!(self.errand, Errand::Forget(_));
            let verb = if self.replacing.is_some() { "Replace it" } else { self.verb };
            let buttons = ui.horizontal(|ui| {
                [ui.add(Button::new(verb).fill(if is_grave { BLUSH } else { HONEY })), ui.button("Cancel")]
            });
            let [confirm, cancel] = buttons.inner;
            if cancel.clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
                return Some(Ending::Cancelled);
            }
            let answer = (confirm.clicked() || (is_entered && !is_grave)).then(|| self.command())?;
            answer.map(Ending::Confirmed).map_err(|trouble| self.trouble = Some(trouble)).ok()
        });
        self.show_folder(ui);
        ending
    }

    /// Returns whether Enter was pressed in one.
    fn show_fields(&mut self, ui: &mut Ui) -> bool {
        if matches!(self.errand, Errand::Forget(_)) {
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
        if let Errand::Import { name } = &mut self.errand {
            has_focus |= field(ui, name, "Another name for it, if you like").has_focus();
        }
        has_focus && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn show_folder(&mut self, ui: &mut Ui) {
        let (extension, is_saving) = match self.errand {
            Errand::Save { extension, .. } => (extension, true),
            Errand::Import { .. } => (DOG_EXTENSION, false),
            Errand::Upload { extension, .. } => (extension, false),
            _ => return,
        };
        let path = files::understood(&self.typed);
        let folder = files::folder_of(&path);
        self.listed.take_if(|(listed, _)| listed != folder);
        let (_, choices) = self.listed.get_or_insert_with(|| (folder.into(), files::choices(folder, extension)));
        note(ui, &format!("In {}", folder.display()));
        ui.spacing_mut().item_spacing.y = 2.0;
        for (name, choice) in choices {
            if ui.add(Button::selectable(*choice == path, name.as_str()).wrap()).clicked() {
                let kept_name = path.file_name().filter(|_| is_saving && path != folder).unwrap_or_default();
                let chosen = if choice.is_dir() { choice.join(kept_name) } else { choice.clone() };
                self.typed = chosen.display().to_string();
                self.trouble = None;
                self.replacing = None;
                self.wants_focus = true;
            }
        }
    }

    fn command(&mut self) -> Result<Command, String> {
        let named = |typed: &str| clean_name(typed).map_err(|error| format!("that name cannot be used: {error}"));
        let path = files::understood(&self.typed);
        match &self.errand {
            Errand::Forget(command) => Ok(command.clone()),
            Errand::NameTrick(trick) => Ok(Command::NameTrick { trick: trick.clone(), name: named(&self.typed)? }),
            Errand::LabelCue(cue) if self.typed.trim().is_empty() => Ok(Command::LabelCue { cue: *cue, label: None }),
            Errand::LabelCue(cue) => {
                let label = clean_name(&self.typed).map_err(|error| format!("that label cannot be used: {error}"))?;
                Ok(Command::LabelCue { cue: *cue, label: Some(label) })
            }
            Errand::Allow => Ok(Command::Allow { person: named(&self.typed)?, allowed: true }),
            // Opening a pipe could block for ever, and saving would replace a device.
            _ if path.as_os_str().is_empty() || (path.exists() && !path.is_file()) => {
                Err("give the name of a file".into())
            }
            Errand::Import { name } => {
                Command::import(&path, (!name.trim().is_empty()).then(|| named(name)).transpose()?)
            }
            Errand::Upload { command, .. } => command(&path),
            Errand::Save { .. } if path.exists() && self.replacing.as_ref() != Some(&path) => {
                self.replacing = Some(path);
                Err("that file is there already".into())
            }
            Errand::Save { command, .. } => Ok(command(path)),
        }
    }
}

/// With no return key it keeps the focus, so that a refused answer can be mended.
fn field(ui: &mut Ui, typed: &mut String, hint: &str) -> Response {
    let edit = TextEdit::singleline(typed).hint_text(hint).char_limit(MOST_TYPED).return_key(None);
    ui.add(edit.desired_width(f32::INFINITY).margin(vec2(8.0, 6.0)).background_color(theme::CREAM))
}
