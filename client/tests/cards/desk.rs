//! Tests of the host's desk.

use courtyard::Submission;
use courtyard::institution::desk::{Export, Panel};
use courtyard_link::Command;
use courtyard_protocol::{Desk, FieldKind, HostOrder, InstitutionDesk, SceneDesk, Setting};
use courtyard_server::Format;
use eframe::egui::Role;
use egui_kittest::kittest::Queryable;

use crate::{Screen, click, field, fill, open};

struct Office {
    panel: Panel,
    desk: Desk,
    is_own_world: bool,
    exports: Vec<Export>,
}

fn sit_down() -> Screen<Office> {
    let lots = Setting {
        name: "Market.lots".into(),
        value: r#"[{ good = "cod", start = 50 }]"#.into(),
        columns: vec![field("good", FieldKind::Text, None), field("start", FieldKind::Number, None)],
        rows: vec![vec!["cod".into(), "50".into()]],
        ..Setting::default()
    };
    let market = InstitutionDesk {
        name: "Market".into(),
        scenes: vec![SceneDesk { name: "Market.Trade".into(), ..SceneDesk::default() }],
        settings: vec![lots, Setting { name: "Market.step".into(), value: "2".into(), ..Setting::default() }],
        staff_roles: vec!["Market.Auctioneer".into()],
    };
    let people = vec![("bo".into(), 10, vec!["Judge".into()])];
    let desk = Desk { institutions: vec![market], people, faults: vec!["a guard divided by zero".into()] };
    let office = Office { panel: Panel::default(), desk, is_own_world: true, exports: Vec::new() };
    open(office, 540.0, |office, ui, submissions| {
        let requests = office.panel.show(ui, Some(&Ok(office.desk.clone())), office.is_own_world, 800.0);
        submissions.extend(requests.submissions);
        office.exports.extend(requests.export);
    })
}

fn ordered(order: HostOrder) -> Submission {
    Ok(Command::Host(order))
}

fn fill_box(screen: &mut Screen<Office>, index: usize, text: &str) {
    fill(screen, |screen| screen.get_all_by_role(Role::TextInput).nth(index).unwrap(), text);
}

#[test]
fn a_choice_is_picked_from_a_list() {
    let screen = &mut sit_down();
    let choices = vec![r#""first""#.to_owned(), r#""second""#.to_owned()];
    let pricing = Setting { name: "Market.pricing".into(), value: choices[0].clone(), choices, ..Setting::default() };
    screen.state_mut().cards.desk.institutions[0].settings = vec![pricing];
    click(screen, &["Settings"]);
    screen.get_by_role(Role::ComboBox).click();
    screen.run_steps(3);
    let order = HostOrder::Set { setting: "Market.pricing".into(), value: r#""second""#.into() };
    assert_eq!(click(screen, &["second", "Apply"]), [ordered(order)]);
}

#[test]
fn a_scene_is_paused_opened_projected_and_reset_only_when_asked_twice() {
    let screen = &mut sit_down();
    let scene = || "Market.Trade".to_owned();
    assert_eq!(click(screen, &["Pause"]), [ordered(HostOrder::Pause { scene: scene() })]);
    screen.state_mut().cards.desk.institutions[0].scenes[0].is_paused = true;
    screen.run_steps(2);
    assert_eq!(click(screen, &["Open"]), [ordered(HostOrder::Open { scene: scene() })]);
    assert_eq!(click(screen, &["Project"]), [ordered(HostOrder::Watch { scene: Some(scene()) })]);
    assert_eq!(click(screen, &["Reset", "Cancel"]), []);
    assert_eq!(click(screen, &["Reset", "Reset it"]), [ordered(HostOrder::Reset { scene: scene() })]);
}

#[test]
fn a_table_goes_back_as_toml_and_outlasts_a_refusal() {
    let screen = &mut sit_down();
    click(screen, &["Settings", "Add a row"]);
    fill_box(screen, 2, "\"king\" crab");
    fill_box(screen, 3, "dear");
    let [Err(refusal)] = &click(screen, &["Apply"])[..] else { panic!("the row was not refused") };
    assert_eq!(refusal.to_string(), "in row 2, the start must be a whole number");
    fill_box(screen, 3, "90");
    let set = |value: &str| [ordered(HostOrder::Set { setting: "Market.lots".into(), value: value.into() })];
    let both = r#"[{ good = "cod", start = 50 }, { good = '"king" crab', start = 90 }]"#;
    assert_eq!(click(screen, &["Apply"]), set(both));
    assert_eq!(click(screen, &["Remove", "Apply"]), set(r#"[{ good = '"king" crab', start = 90 }]"#));

    screen.state_mut().cards.desk.institutions[0].settings[0].value = "what the server made of it".into();
    screen.run_steps(2);
    assert!(screen.query_by_label("Apply").is_none());
    fill_box(screen, 2, "5");
    let step = HostOrder::Set { setting: "Market.step".into(), value: "5".into() };
    assert_eq!(click(screen, &["Apply"]), [ordered(step)]);
}

#[test]
fn credit_and_roles_are_given() {
    let screen = &mut sit_down();
    assert!(matches!(click(screen, &["People", "Set credit"])[..], [Err(_)]));
    fill_box(screen, 0, "500");
    let submissions = [
        HostOrder::Credit { person: Some("bo".into()), amount: 500 },
        HostOrder::Credit { person: None, amount: 500 },
        HostOrder::Dismiss { person: "bo".into() },
        HostOrder::Appoint { person: "bo".into(), role: "Market.Auctioneer".into() },
    ];
    let clicks = ["Set credit", "Set for everybody here", "Dismiss", "Staff role…", "Auctioneer of Market"];
    assert_eq!(click(screen, &clicks), submissions.map(ordered));
}

#[test]
fn an_export_never_replaces_a_file_and_needs_ones_own_world() {
    let screen = &mut sit_down();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("courtyard-results-1.csv"), "yesterday").unwrap();
    click(screen, &["Records and faults (1)"]);
    screen.get_by_label("a guard divided by zero");
    fill_box(screen, 0, folder.path().to_str().unwrap());
    click(screen, &["Results as CSV"]);
    let file = folder.path().join("courtyard-results-2.csv");
    assert_eq!(
        screen.state().cards.exports,
        [Export { what: courtyard_server::Export::Results, format: Format::Csv, file }]
    );
    screen.state_mut().cards.is_own_world = false;
    screen.run_steps(2);
    assert!(screen.query_by_label("Results as CSV").is_none());
}
