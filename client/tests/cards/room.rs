//! Tests of the cards that a visitor to an institution uses.

use courtyard::institution::message_forms::MessageForms;
use courtyard::institution::projector::Projector;
use courtyard::institution::room::{self, Room};
use courtyard::institution::talk::Talk;
use courtyard::institution::ways::Ways;
use courtyard::institution::{map, obligations, purse};
use courtyard::{Refusal, Submission};
use courtyard_link::client::Transcript;
use courtyard_link::{Command, Message, View};
use courtyard_protocol::*;
use eframe::egui::{Key, Modifiers, Role, Shape};
use egui_kittest::Node;
use egui_kittest::kittest::Queryable;
use glam::Vec2;

use crate::{Screen, click, field, fill, open, submissions};

#[derive(Default)]
struct Cards {
    view: View,
    transcript: Transcript,
    room: Room,
    message_forms: MessageForms,
    ways: Ways,
    talk: Talk,
}

/// A market whose hall, in the middle of the garden, has a door to the garden and one to a corridor.
fn market() -> View {
    let place = |name: &str, kind, building| Place { name: name.into(), kind, building, ..Place::default() };
    let floor = vec![Area { min: Vec2::splat(-3.0), max: Vec2::splat(3.0) }];
    let mut view = View::default();
    view.map = Map {
        half_size: Vec2::splat(20.0),
        places: vec![
            place("garden", PlaceKind::Garden, None),
            Place { floor, ..place("Hall", PlaceKind::Room, Some(0)) },
            place("t1", PlaceKind::Corridor, Some(0)),
            place("Trade", PlaceKind::Room, Some(0)),
        ],
        buildings: vec![Building { name: "FishMarket".into(), ..Building::default() }],
        doors: [[0, 1], [1, 2], [2, 3]].map(|between| Door { between, ..Door::default() }).into(),
        ..Map::default()
    };
    let shut = || [Passage::Shut("log in first".into()), Passage::NoWay];
    view.doors = Doors(vec![[Passage::Open, Passage::Open], shut(), shut()]);
    view.me.place = 1;
    view.standing.has_password = true;
    view
}

fn enter(sayables: Vec<Sayable>) -> Screen<Cards> {
    let mut view = market();
    view.sayables = sayables;
    open(Cards { view, ..Cards::default() }, 280.0, |cards, ui, submissions| {
        let view = &cards.view;
        cards.message_forms.follow(view);
        purse::show(ui, &view.standing, submissions, |_| ());
        cards.room.show(ui, view);
        cards.message_forms.show(ui, submissions);
        cards.ways.show(ui, view, submissions);
        obligations::show(ui, view, cards.message_forms.quick(), submissions);
        if let Some(board) = &view.board {
            room::show_details(ui, board, view.tick);
        }
        map::show(ui, view, submissions);
        cards.talk.show(ui, view, &cards.transcript, 100.0, submissions);
    })
}

fn change(screen: &mut Screen<Cards>, change: impl FnOnce(&mut View)) {
    change(&mut screen.state_mut().cards.view);
    screen.run_steps(3);
}

fn type_in(screen: &mut Screen<Cards>, name: &'static str, text: &str) {
    fill(screen, |screen| screen.get_by_label(name), text);
}

fn first_box(screen: &Screen<Cards>) -> Node<'_> {
    screen.get_all_by_role(Role::TextInput).next().unwrap()
}

fn said(text: &str) -> Submission {
    Ok(Command::Message(Message::typed(text)?))
}

fn sayable(message: &str, fields: Vec<Field>) -> Sayable {
    Sayable { message: message.into(), fields, ..Sayable::default() }
}

fn bid(price: &str) -> Sayable {
    Sayable { is_quick: true, ..sayable("Bid", vec![field("price", FieldKind::Number, Some(price))]) }
}

fn login() -> Sayable {
    sayable("Login", vec![field("name", FieldKind::Text, Some("ann")), field("password", FieldKind::Password, None)])
}

fn is_drawn<T>(screen: &Screen<T>, words: &str) -> bool {
    screen.output().shapes.iter().any(|it| matches!(&it.shape, Shape::Text(text) if text.galley.text().contains(words)))
}

#[test]
fn the_key_bids_the_price_that_was_on_screen() {
    let screen = &mut enter(vec![sayable("Wave", vec![]), bid("42")]);
    screen.get_by_label("Bid 42");
    let cards = &mut screen.state_mut().cards;
    cards.view.sayables = vec![bid("53")];
    assert_eq!(cards.message_forms.send_quick(), said("Bid(42)"));
    screen.run_steps(2);
    assert_eq!(click(screen, &["Bid 53"]), [said("Bid(53)")]);
    change(screen, |view| view.sayables.clear());
    assert_eq!(screen.state_mut().cards.message_forms.send_quick(), Err(Refusal::NotSayable { message: "Bid".into() }));
}

#[test]
fn typing_outlasts_a_message_that_comes_and_goes() {
    let screen = &mut enter(vec![bid("42")]);
    fill(screen, first_box, "3");
    change(screen, |view| (view.sayables, view.tick) = (Vec::new(), 1000));
    first_box(screen).type_text("7");
    change(screen, |view| view.sayables = vec![bid("40")]);
    screen.key_press(Key::Enter);
    assert_eq!(submissions(screen), [said("Bid(37)")]);
    screen.get_by_label("Bid 40");
}

#[test]
fn buttons_stay_under_the_pointer() {
    let screen = &mut enter(vec![sayable("Wave", vec![]), bid("100")]);
    let headline = |headline: &str| Some(Board { place: 1, headline: headline.into(), ..Board::default() });
    change(screen, |view| view.board = headline("A very fine cod, landed this morning, is going at 100"));
    let before = screen.get_by_label("Bid 100").rect();
    screen.get_by_label("Bid 100").hover();
    screen.run_steps(2);
    change(screen, |view| {
        view.sayables = vec![sayable("Pay", vec![]), bid("9")];
        view.board = headline("cod: 9");
        view.tick = 1000;
    });
    assert_eq!(screen.get_by_label("Bid 9").rect(), before);

    screen.get_by_label("Hall").hover();
    screen.run_steps(3);
    assert!(screen.query_by_label("Wave").is_none(), "a form that is long gone goes when the pointer does");
}

#[test]
fn a_password_is_masked_quoted_and_then_gone() {
    let screen = &mut enter(vec![login()]);
    assert_eq!(click(screen, &["Login"]), [Err(Refusal::EmptyField { field: "password".into() })]);
    assert!(screen.get_by_role(Role::PasswordInput).is_focused());
    type_in(screen, "password", " hunter2, \"x\"");
    screen.run_steps(10);
    assert!(is_drawn(screen, "password") && !is_drawn(screen, "hunter2"));
    assert_eq!(click(screen, &["Login"]), [said(r#"Login(ann, " hunter2, \"x\"")"#)]);

    screen.get_by_label("password").focus();
    screen.run_steps(2);
    screen.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    assert_eq!(click(screen, &["Login"]), [Err(Refusal::EmptyField { field: "password".into() })]);

    change(screen, |view| view.standing.has_password = false);
    assert!(screen.query_by_role(Role::PasswordInput).is_none());
    assert_eq!(click(screen, &["Login"]), [said(r#"Login(ann, "")"#)]);
}

#[test]
fn a_form_checks_each_kind_of_value() {
    let choice = FieldKind::Choice(vec!["Rex".into(), "Mr Pip".into()]);
    let fields = [("dog", choice), ("stake", FieldKind::Number), ("again", FieldKind::Truth)];
    let screen = &mut enter(vec![sayable("Enter", fields.map(|(name, kind)| field(name, kind, None)).into())]);
    assert_eq!(click(screen, &["Enter"]), [Err(Refusal::NothingChosen { field: "dog".into() })]);
    screen.get_by_role(Role::ComboBox).click();
    screen.run_steps(3);
    click(screen, &["Mr Pip"]);
    type_in(screen, "stake", "1.5");
    assert_eq!(click(screen, &["Enter"]), [Err(Refusal::NotWholeNumber { field: "stake".into() })]);
    type_in(screen, "stake", " 15 ");
    screen.get_by_role(Role::CheckBox).click();
    assert_eq!(click(screen, &["Enter"]), [said("Enter(\"Mr Pip\", 15, true)")]);
}

#[test]
fn doors_debts_goods_and_the_map_can_be_clicked() {
    let screen = &mut enter(Vec::new());
    change(screen, |view| {
        let owed = Owed { text: "pay 40".into(), discharge: "Pay(40)".into(), due: Some(190), ..Owed::default() };
        view.standing.obligations = vec![owed];
        view.sayables = vec![sayable("Pay", vec![field("amount", FieldKind::Number, Some("40"))])];
        view.standing.goods = vec![Holding { good: "cod".into(), count: 1, is_treat: true }];
    });
    screen.get_by_label("Log in first.");
    screen.get_by_label("10 s left");
    assert!(screen.query_by_label("Pay").is_none(), "one button is enough");
    let go = |place: &str| Ok(Command::GoTo(place.into()));
    assert_eq!(
        click(screen, &["garden", "Trade", "Map of the garden"]),
        [go("garden"), go("FishMarket.Trade"), go("FishMarket.Hall")]
    );
    assert_eq!(click(screen, &["Pay(40)", "Feed"]), [said("Pay(40)"), Ok(Command::Feed(Some("cod".into())))]);
}

#[test]
fn a_debt_leads_to_its_room_and_leaves_a_free_value_to_its_form() {
    let screen = &mut enter(vec![sayable("Vote", vec![field("choice", FieldKind::Text, Some("yes"))])]);
    let owed = Owed { discharge: "Vote(choice)".into(), has_blanks: true, rooms: vec![3], ..Owed::default() };
    change(screen, |view| view.standing.obligations = vec![owed]);
    assert_eq!(click(screen, &["Go to Trade"]), [Ok(Command::GoTo("FishMarket.Trade".into()))]);
    change(screen, |view| view.me.place = 3);
    assert!(screen.query_by_label("Vote(choice)").is_none());
    assert_eq!(click(screen, &["Vote"]), [said("Vote(yes)")]);
}

#[test]
fn hammering_the_key_to_pay_does_not_bid_for_the_next_lot() {
    let screen = &mut enter(vec![Sayable { message: "Pay".into(), ..bid("40") }]);
    change(screen, |view| view.standing.obligations = vec![Owed { discharge: "Pay(40)".into(), ..Owed::default() }]);
    assert_eq!(screen.state_mut().cards.message_forms.send_quick(), said("Pay(40)"));
    let presses = [15, 30, 45, 70].map(|tick| {
        change(screen, |view| (view.sayables, view.standing.obligations, view.tick) = (vec![bid("55")], vec![], tick));
        screen.state_mut().cards.message_forms.send_quick().is_ok()
    });
    assert_eq!(presses, [false, false, false, true]);
}

#[test]
fn a_new_form_stays_put_when_older_ones_go_and_an_old_price_is_not_shown() {
    let screen = &mut enter(vec![sayable("Speak", vec![]), sayable("Yield", vec![])]);
    change(screen, |view| view.sayables = vec![sayable("Vote", vec![])]);
    let before = screen.get_by_label("Vote").rect();
    change(screen, |view| view.tick = 1000);
    assert!(screen.query_by_label("Speak").is_none());
    assert_eq!(screen.get_by_label("Vote").rect(), before);

    change(screen, |view| view.sayables = vec![bid("55")]);
    change(screen, |view| (view.sayables, view.tick) = (Vec::new(), 1040));
    screen.get_by_label("Bid");
}

#[test]
fn each_of_two_corridors_to_one_room_has_its_own_button() {
    let screen = &mut enter(Vec::new());
    change(screen, |view| {
        view.map.places.push(Place { name: "gallery".into(), ..view.map.places[2].clone() });
        view.map.doors.extend([[1, 4], [4, 3]].map(|between| Door { between, ..Door::default() }));
        view.doors.0.extend(vec![[Passage::Open, Passage::Open]; 2]);
    });
    let walks = ["FishMarket.gallery", "FishMarket.t1"].map(|place| Ok(Command::GoTo(place.into())));
    assert_eq!(click(screen, &["Trade, by gallery", "Trade, by t1"]), walks);
}

#[test]
fn a_login_typed_into_the_chat_is_not_chat() {
    let screen = &mut enter(vec![login()]);
    for (line, order) in [("hi (all)", Ok(Command::Chat("hi (all)".into()))), ("login(ann, x)", said("login(ann, x)"))]
    {
        fill(screen, |screen| screen.get_all_by_role(Role::TextInput).last().unwrap(), line);
        screen.key_press(Key::Enter);
        assert_eq!(submissions(screen), [order]);
    }
}

fn accepted(text: &str) -> Event {
    Event::Accepted { by: "Clerk".into(), message: "Offer(1)".into(), text: text.into() }
}

#[test]
fn patter_does_not_push_out_chat() {
    let screen = &mut enter(Vec::new());
    let transcript = &mut screen.state_mut().cards.transcript;
    transcript.note(&Event::Chat { by: "bo".into(), text: "hello".into() });
    for price in 0..500 {
        transcript.note(&accepted(&format!("cod at {price}")));
    }
    screen.run_steps(3);
    assert!(screen.query_by_label("Clerk: cod at 499").is_some() && screen.query_by_label("Clerk: cod at 0").is_none());
    click(screen, &["Chat only"]);
    assert!(screen.query_by_label("bo: hello").is_some() && screen.query_by_label("Clerk: cod at 499").is_none());
}

#[test]
fn the_projector_shows_nothing_that_was_said_to_the_host_alone() {
    let mut transcript = Transcript::default();
    transcript.note(&accepted("your valuation is 70"));
    let projector = Projector::new(1, &transcript);
    transcript.note(&accepted("sold to bo"));
    transcript.note(&Event::Confided { by: "bo".into(), message: "Value(9)".into(), text: "my valuation is 9".into() });
    transcript.note(&Event::Notice { text: "you are fined".into() });
    let screen = open((projector, market(), transcript), 1280.0, |(projector, view, transcript), ui, _| {
        projector.show(ui.ctx(), ui.ctx().content_rect(), view, transcript);
    });
    assert!(is_drawn(&screen, "sold to bo") && !is_drawn(&screen, "valuation") && !is_drawn(&screen, "fined"));
}

#[test]
fn a_server_that_names_places_off_the_map_is_still_shown() {
    let screen = &mut enter(vec![bid("1"); 500]);
    change(screen, |view| {
        view.me.place = 99;
        view.map.doors[0].between = [99, 77];
        view.board = Some(Board { place: 98, timer: Some((u64::MAX, 0)), headline: "odd".into(), ..Board::default() });
    });
    screen.get_by_label("odd");
    screen.get_by_label("Bid 1");
}
