//! The mind panel, worked with a pointer and a keyboard, with no display and no world.

mod sample;

use courtyard::mind::{Findings, Panel, Subject};
use courtyard::theme;
use courtyard_link::{AskError, Command};
use courtyard_protocol::Intent;
use eframe::egui::{self, Key, Modifiers, Role, Shape};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

/// The panel's size in the smallest window.
const SIZE: egui::Vec2 = egui::vec2(335.0, 600.0);

struct Desk {
    panel: Panel,
    subject: Subject,
    findings: Findings,
    commands: Vec<Command>,
}

type Screen = Harness<'static, Desk>;

fn open(findings: Findings, size: egui::Vec2) -> Screen {
    let show = |ui: &mut egui::Ui, desk: &mut Desk| {
        let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(ui.ctx().content_rect()));
        desk.commands.extend(desk.panel.show(ui, &desk.subject, &desk.findings).commands);
    };
    let desk = Desk { panel: Panel::default(), subject: sample::subject(), findings, commands: Vec::new() };
    let mut screen = Harness::builder().with_size(size).build_ui_state(show, desk);
    theme::install(&screen.ctx);
    screen.run_steps(3);
    screen
}

/// Clicks the first thing with each label in turn, and returns the commands that came of it.
fn click(screen: &mut Screen, labels: &[&str]) -> Vec<Command> {
    for label in labels {
        screen.get_all_by_label(label).next().unwrap().click();
        screen.run_steps(3);
    }
    std::mem::take(&mut screen.state_mut().commands)
}

fn enter(screen: &mut Screen, text: &str) -> Vec<Command> {
    screen.key_press_modifiers(Modifiers::COMMAND, Key::A);
    screen.get_all_by_role(Role::TextInput).next().unwrap().type_text(text);
    screen.key_press(Key::Enter);
    screen.run_steps(3);
    click(screen, &[])
}

#[test]
fn forgetting_needs_a_confirmation_that_is_about_the_same_dog() {
    let screen = &mut open(sample::findings(0), SIZE);
    assert_eq!(click(screen, &["Percepts", "Forget", "Cancel"]), []);
    assert_eq!(click(screen, &["Forget", "Forget it"]), [Command::Intent(Intent::ForgetCue { cue: 1 })]);
    assert_eq!(
        click(screen, &["Tricks", "Forget", "Forget it"]),
        [Command::Intent(Intent::ForgetTrick { trick: "trick-1".into() })]
    );
    click(screen, &["Forget"]);
    screen.state_mut().subject.dog = Some(2);
    screen.run_steps(2);
    assert!(screen.query_by_label("Forget it").is_none());
}

#[test]
fn an_owner_gives_a_spoken_cue_a_label_and_removes_it() {
    let screen = &mut open(sample::findings(0), SIZE);
    click(screen, &["Percepts", "Label"]);
    assert_eq!(enter(screen, &"x".repeat(33)), []);
    screen.get_by_label_contains("longer than 32");
    assert_eq!(enter(screen, " сидеть "), [Command::Intent(Intent::LabelCue { cue: 1, label: Some("сидеть".into()) })]);
    assert_eq!(click(screen, &["Label", "Label it"]), [Command::Intent(Intent::LabelCue { cue: 1, label: None })]);
}

#[test]
fn an_owner_labels_and_forgets_a_marker_on_the_first_page() {
    let screen = &mut open(sample::findings(0), SIZE);
    click(screen, &["Label"]);
    assert_eq!(enter(screen, "yes"), [Command::Intent(Intent::LabelCue { cue: 7, label: Some("yes".into()) })]);
    assert_eq!(click(screen, &["Forget", "Forget it"]), [Command::Intent(Intent::ForgetCue { cue: 7 })]);
}

#[test]
fn credit_conditions_targets_and_durations_are_in_plain_words() {
    let screen = &mut open(sample::findings(0), egui::vec2(SIZE.x, 2000.0));
    screen.get_by_label("word 7 for sit");
    screen.get_by_label("click, credited to nothing");
    for page in ["Actions", "Tricks"] {
        click(screen, &[page]);
        screen.get_by_label_contains("word 2, aimed at the rope, until released, only when you are walking");
    }
    assert_eq!(screen.get_all_by_label("Name").count(), 2, "a trick with a target cannot be renamed");
}

#[test]
fn an_owner_names_tricks_and_chooses_trainers_and_a_guest_cannot() {
    let screen = &mut open(sample::findings(0), SIZE);
    click(screen, &["Tricks", "Name"]);
    assert_eq!(enter(screen, &"x".repeat(33)), []);
    screen.get_by_label_contains("longer than 32");
    assert_eq!(
        enter(screen, " big  S "),
        [Command::Intent(Intent::NameTrick { trick: "trick-1".into(), name: "big S".into() })]
    );

    let allow = |person: &str, allowed| Command::Intent(Intent::Allow { person: person.into(), allowed });
    assert_eq!(click(screen, &["Owner", "Allow", "Disallow"]), [allow("cy", true), allow("bo", false)]);

    screen.state_mut().subject.is_mine = false;
    for page in ["Owner", "Tricks", "Percepts", "Now"] {
        click(screen, &[page]);
        for control in ["Allow", "Disallow", "Export dog…", "Name", "Label", "Forget"] {
            assert!(screen.query_by_label(control).is_none(), "{control}");
        }
    }
}

#[test]
fn a_file_is_replaced_only_when_asked_twice_and_can_be_imported() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rex.dog");
    let typed = path.to_str().unwrap();
    let screen = &mut open(sample::findings(0), SIZE);
    click(screen, &["Owner", "Export dog…"]);
    assert_eq!(enter(screen, typed), [Command::ExportDog(path.clone())]);

    std::fs::write(&path, "a dog").unwrap();
    click(screen, &["Export dog…"]);
    assert_eq!(enter(screen, typed), []);
    assert_eq!(click(screen, &["Replace it"]), [Command::ExportDog(path.clone())]);

    screen.state_mut().panel.offer_import(folder.path());
    screen.run_steps(3);
    assert_eq!(click(screen, &["Import"]), []);
    let import = [Command::ImportDog { file: b"a dog".into(), name: None }];
    assert_eq!(click(screen, &["rex.dog", "Import"]), import);

    screen.state_mut().panel.offer_import(folder.path());
    screen.run_steps(3);
    screen.get_all_by_role(Role::TextInput).next().unwrap().type_text("/rex.dog");
    assert_eq!(click(screen, &["Import"]), import, "typing carries on from the end of the path");
}

#[test]
fn a_refusal_is_shown_and_a_dog_can_still_be_imported() {
    let screen =
        &mut open(Findings { mind: Some(Err(AskError::Refused("you have no dog".into()).into())), curves: None }, SIZE);
    screen.get_by_label("You have no dog.");
    click(screen, &["Owner", "Import dog…"]);
    screen.get_by_label("Import");
}

#[test]
fn on_every_page_of_a_crowded_mind_no_text_is_cut_short_or_covered() {
    // Tall enough that no page scrolls.
    let screen = &mut open(sample::findings(30), egui::vec2(SIZE.x, 20_000.0));
    screen.state_mut().subject.name = "W".repeat(32);
    for page in ["Now", "Percepts", "Actions", "Tricks", "Curves", "Owner"] {
        click(screen, &[page]);
        let texts = screen.output().shapes.iter().filter_map(|clipped| match &clipped.shape {
            Shape::Text(text) => {
                let unscrolled = egui::Rect::from_x_y_ranges(egui::Rangef::EVERYTHING, clipped.clip_rect.y_range());
                Some((text.visual_bounding_rect().shrink(1.0).intersect(unscrolled), text.galley.clone()))
            }
            _ => None,
        });
        let texts: Vec<_> = texts.filter(|(rect, _)| rect.is_positive()).collect();
        assert!(texts.len() > 40, "{page} has {} texts", texts.len());
        for (index, (rect, galley)) in texts.iter().enumerate() {
            assert!(!galley.elided && rect.left() > 0.0 && rect.right() < SIZE.x, "{page}: {}", galley.text());
            let covered = texts[..index].iter().find(|(other, _)| other.intersects(*rect));
            assert!(covered.is_none(), "{page}: {} covers {:?}", galley.text(), covered.map(|(_, it)| it.text()));
        }
    }
}
