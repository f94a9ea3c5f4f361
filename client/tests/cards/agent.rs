//! Tests of the agent's panel.

use courtyard::agent::Panel;
use courtyard_link::{Command, Goal, View};
use courtyard_protocol::{AgentOrder, GoalForm, GraphNode, GraphRecording, LearningGraph, OpenOrder};
use eframe::egui::Key;
use egui_kittest::kittest::Queryable;
use glam::Vec2;

use crate::{Screen, click, open, submissions};

fn panel() -> Screen<(Panel, View)> {
    let mut view = View::default();
    let fish = vec!["cod".into(), "hake".into()];
    view.goals = vec![
        GoalForm {
            text: "Buy(fish, limit)".into(),
            blanks: vec![fish, vec![]],
            is_errand: true,
            ..GoalForm::default()
        },
        GoalForm { text: "EnterScene(Meeting)".into(), ..GoalForm::default() },
    ];
    view.agent.orders = vec![OpenOrder { number: 4, order: "Buy(cod, 40)".into(), ..OpenOrder::default() }];
    let node = GraphNode { id: 1, message: "Login".into(), taken: 7, possible: 10, ..GraphNode::default() };
    let recording = GraphRecording {
        id: 9,
        arc: (0, 1),
        ticks: 50,
        outline: vec![Vec2::ZERO, Vec2::X * 5.0],
        ..GraphRecording::default()
    };
    view.graph = Some(LearningGraph { nodes: vec![node], arcs: vec![(0, 1), (1, 1)], recordings: vec![recording] });
    open((Panel::default(), view), 360.0, |(panel, view), ui, submissions| {
        submissions.extend(panel.show(ui, view).submissions)
    })
}

#[test]
fn an_order_is_completed_and_sent_from_the_keyboard() {
    for (typing, goal) in [
        (&[("meet", Key::Enter)][..], Some("EnterScene(Meeting)")),
        (&[("b", Key::Tab), ("", Key::ArrowDown), ("", Key::Tab), ("35", Key::Enter)], Some("Buy(hake, 35)")),
        (&[("Do:Bid(40)", Key::Enter)], Some("Bid(40)")),
        (&[("", Key::Enter)], None),
    ] {
        let mut screen = panel();
        screen.state_mut().cards.0.begin_typing();
        for (text, key) in typing {
            screen.run_steps(3);
            screen.event(eframe::egui::Event::Text((*text).into()));
            screen.run_steps(2);
            screen.key_press(*key);
        }
        assert_eq!(
            submissions(&mut screen),
            Vec::from_iter(goal.map(|goal| Ok(Command::Do(Goal::typed(goal).unwrap()))))
        );
        assert_eq!(screen.ctx.text_edit_focused(), goal.is_none(), "the keys walk again once it is sent");
    }
}

#[test]
fn each_page_does_what_it_offers() {
    let mut screen = panel();
    let instruction = |order| [Ok(Command::Agent(order))];
    assert_eq!(click(&mut screen, &["Cancel"]), instruction(AgentOrder::Cancel { number: 4 }));
    click(&mut screen, &["Graph"]);
    screen.get_by_label("Login: 7 of 10").hover();
    screen.run_steps(2);
    assert_eq!(screen.state().cards.0.drawn(), Some(&[9][..]));
    assert_eq!(
        click(&mut screen, &["Recordings", "Pause recording"]),
        instruction(AgentOrder::Pause { is_paused: true })
    );
    assert_eq!(click(&mut screen, &["Delete", "Keep"]), []);
    assert_eq!(click(&mut screen, &["Delete", "Delete it"]), instruction(AgentOrder::Forget { recording: 9 }));
    assert_eq!(click(&mut screen, &["Forget everything…", "Cancel"]), []);
    assert_eq!(click(&mut screen, &["Forget everything…", "Forget it"]), instruction(AgentOrder::ForgetAll));
}

#[test]
fn an_order_that_was_left_unsent_gives_way_to_the_next() {
    let mut screen = panel();
    for (text, key) in [("Bid(40)", Key::Escape), ("EnterScene(Meeting)", Key::Enter)] {
        screen.state_mut().cards.0.begin_typing();
        screen.run_steps(3);
        screen.event(eframe::egui::Event::Text(text.into()));
        screen.run_steps(2);
        screen.key_press(key);
        screen.run_steps(2);
    }
    assert_eq!(submissions(&mut screen), [Ok(Command::Do(Goal::typed("EnterScene(Meeting)").unwrap()))]);
}
