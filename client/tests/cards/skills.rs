use courtyard::guide::SkillCard;
use courtyard::keymap::Legend;
use courtyard_guide::SKILLS;
use courtyard_link::View;
use courtyard_protocol::{MarkerLine, Mind};
use egui_kittest::kittest::Queryable;

use crate::{click, open};

#[test]
fn a_skill_is_chosen_and_its_card_moves_on_with_the_dog() {
    let screen = &mut open(SkillCard::Choosing, 278.0, |card, ui, _| card.show(ui));
    click(screen, &["Marker"]);
    screen.get_by_label_contains("press T at once");

    let SkillCard::Teaching(course) = &mut screen.state_mut().cards else { panic!("no course began") };
    let markers = vec![MarkerLine { charge: 0.8, ..MarkerLine::default() }];
    course.follow(&View::default(), &Mind { markers, ..Mind::default() });
    screen.run_steps(2);
    screen.get_by_label_contains("in place of the click");

    click(screen, &["Other skills", "Leave it", "Close"]);
    assert!(!screen.state().cards.is_open());
}

#[test]
fn every_control_that_a_stage_names_exists() {
    for stage in SKILLS.iter().flat_map(|skill| skill.stages) {
        assert!(!Legend::default().fill(stage.how).contains('{'), "{}", stage.how);
    }
}
