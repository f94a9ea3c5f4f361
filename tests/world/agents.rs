//! Tests of what an agent learns, and of how it carries out orders for places.

use courtyard_eval::agents;
use courtyard_eval::agents::branches::TWO_WAYS;
use courtyard_eval::agents::paper::ELEVEN_MESSAGES;
use courtyard_eval::agents::persona::{Keys, PERSONAS};
use courtyard_eval::agents::trace::{Trace, order, order_while};
use courtyard_eval::market::Hall;
use courtyard_link::Command;
use courtyard_protocol::{Event, Intent, OrderReport, Thing};
use courtyard_world::Garden;
use glam::{Vec2, Vec3Swizzles, vec2};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::{hall, hall_in};

/// Returns the reports on finished orders that a person has received.
pub fn reports(hall: &Hall, person: usize) -> Vec<&OrderReport> {
    hall.people[person]
        .events
        .iter()
        .filter_map(|it| if let Event::OrderEnded(report) = it { Some(report) } else { None })
        .collect()
}

/// Gives Ann's agent an order, and waits for it to end. Returns why it failed, or "done".
fn outcome(hall: &mut Hall, goal: &str) -> String {
    order(hall, 0, goal).1.expect("it hung").failure.unwrap_or("done".into())
}

fn hall_with(rules: &str, others: &[&str]) -> Hall {
    hall_in(Garden::from_bytes(rules.as_bytes()).unwrap(), others)
}

/// Walks a person to the Meeting room and back, so that their agent learns the route.
fn show_the_way(hall: &mut Hall, person: usize) {
    PERSONAS[0].go_to_meeting(hall, person, &mut ChaCha8Rng::seed_from_u64(1));
    hall.one(person, "goto garden");
}

#[test]
fn agents_meet_their_measured_targets() {
    let report = agents::measure(500, 1, None).unwrap();
    assert_eq!(report.misses(), [""; 0], "{report}");
}

#[test]
fn an_agent_that_was_shown_nothing_improvises_says_so_and_learns_nothing() {
    let mut hall = hall(&["bo"]);
    let mut seen_driving = false;
    let (trace, report) = order_while(&mut hall, 0, " enter scene ( MEETING ) ", |hall| {
        seen_driving |= hall.people[1].answer()["avatars"][0]["driver"] == "agent";
    });
    assert!(
        hall.people[0].accepted().eq(ELEVEN_MESSAGES) && seen_driving && trace.is_possible(&hall.people[0].view().map)
    );
    let improvised = "Improvised the way to: root, rootToRegistration, Registration, Login, toMeeting, Meeting";
    assert_eq!(
        report,
        Some(OrderReport { order: "EnterScene(Meeting)".into(), failure: None, lines: vec![improvised.into()] })
    );
    assert_eq!(hall.people[0].answer()["me"]["driver"], "human");
    assert_eq!(hall.graph_of(0), Default::default());
    for goal in
        ["EnterScene(Meeting)", "EnterScene Ring", "ExitScene(Lobby)", "ExitInstitution()", "EnterTransition(toTrade)"]
    {
        assert_eq!(outcome(&mut hall, goal), "done", "{goal}");
    }
    assert_eq!(hall.people[0].place(), "toTrade");
}

#[test]
fn every_movement_takes_the_avatar_back_at_once_and_ends_every_order() {
    let step = Intent::Step { direction: Vec2::X, run: false };
    for intent in [
        step,
        Intent::Stop,
        Intent::Jump,
        Intent::WalkTo { point: Vec2::ZERO },
        Intent::GoTo { place: "garden".into() },
    ] {
        let mut hall = hall(&[]);
        for line in &["Do:EnterScene(Meeting)", "Do:Buy(cod, 40)"] {
            hall.people[0].command(line);
        }
        hall.wait(2.0);
        hall.people[0].link.intend(intent);
        hall.tick();
        assert!(!hall.people[0].link.is_driven());
        assert_eq!(Vec::from_iter(reports(&hall, 0).iter().map(|it| it.failure.is_some())), [true; 2]);
    }
}

#[test]
fn a_goal_that_is_unknown_or_forbidden_gets_a_reason_and_the_nearest_names() {
    let mut hall = hall(&[]);
    for (goal, reason) in [
        ("EnterScene(Meting)", "no scene called \"Meting\"; the nearest goals are: EnterScene(Meeting)"),
        ("EntrScene(Trade)", "the nearest goals are: EnterScene(Trade)"),
        ("EnterScene(garden)", "the way to the garden is ExitInstitution()"),
        ("Meeting", "the nearest goals are: EnterScene(Meeting)"),
        ("By(cod, 40)", "the nearest goals are: Buy(fish, limit)"),
        ("Buy(cood, 40)", "did you mean cod?"),
        ("Buy(cod)", "the limit is missing"),
        ("Buy(cod, 40, quantity = 0)", "the quantity must be a whole number from 1"),
        ("Buy(cod, 40, expiry = soon)", "10 min"),
        ("Buy(cod, 40, limit = 50)", "given twice"),
        ("EnterScene(Meeting", "close the bracket"),
        ("Quote(40)", "only the role auctioneer may say Quote; the nearest goals are: EnterScene("),
        ("Pay(40)", "you owe nothing"),
    ] {
        let outcome = outcome(&mut hall, goal);
        assert!(outcome.contains(reason), "{goal} gave: {outcome}");
    }
    let private = TWO_WAYS
        .replace("End.roles.guest", "End.roles.keeper")
        .replace("roles.guest = {}\n", "roles = { guest = {}, keeper = { extends = \"guest\", staff = true } }\n");
    let reason = outcome(&mut hall_with(&private, &[]), "EnterScene(End)");
    assert!(reason.starts_with("End is not open to the role guest; the nearest goals are: EnterScene("), "{reason}");
    assert!(!reason.contains("EnterScene(End)"));
}

#[test]
fn no_order_repeats_a_password() {
    let mut hall = hall(&[]);
    for goal in ["Logn(ann, hunter2)", "Login ann hunter2", "Buy(Login(ann, hunter2), 1)", "Login(hunter2)"] {
        order(&mut hall, 0, goal);
        let told = format!("{:?} {:?}", hall.people[0].events, hall.people[0].view().agent);
        assert!(!told.contains("hunter2"), "{told}");
    }
    assert_eq!(hall.people[0].accepted().last(), Some("Login(ann, ***)"));
}

#[test]
fn it_waits_at_a_full_room_until_there_is_a_seat_or_no_more_time() {
    let mut hall = hall_with(&TWO_WAYS.replace("End.roles.guest = {}", "End.roles.guest.max = 1"), &["bo"]);
    hall.one(1, "goto End");
    assert!(
        outcome(&mut hall, "EnterScene(End)").starts_with("its time ran out while waiting at the door: End is full")
    );
    let began = hall.world.now();
    let (_, report) = order_while(&mut hall, 0, "EnterScene(End)", |hall| {
        if hall.world.now() == began + 600 {
            hall.people[1].command("goto Hall");
        }
    });
    assert_eq!((report.unwrap().failure, hall.people[0].place()), (None, "End"));
}

#[test]
fn it_turns_back_for_another_way_when_its_own_fills_up() {
    let mut hall = hall_with(&TWO_WAYS.replace("Left.roles.guest = {}", "Left.roles.guest.max = 1"), &["bo"]);
    for place in &["Left", "End", "Left", "Hall"] {
        hall.one(0, &format!("goto {place}"));
    }
    hall.one(1, "goto c");
    let view = hall.people[1].view();
    let way = view.ways().find(|way| way.from == view.me.place && view.place_name(way.to) == "Left").unwrap();
    let door = way.door.centre();
    let through = way.door.leads_from(way.from).unwrap().1;
    Keys::new(&mut hall, 1).walk(door - through * 0.15);
    order_while(&mut hall, 0, "EnterScene(End)", |hall| {
        if hall.people[0].place() == "a" && hall.people[1].place() == "c" {
            hall.people[1].link.intend(Intent::Step { direction: through, run: true });
        }
    });
    let entered = Vec::from_iter(hall.people[0].accepted().filter(|it| it.starts_with("Enter")));
    assert_eq!(entered[..3], ["EnterTransition(a)", "EnterScene(Hall)", "EnterTransition(b)"]);
    assert_eq!(hall.people[0].place(), "End");
}

#[test]
fn it_steps_round_a_person_a_dog_and_a_ball_on_its_route() {
    let mut hall = hall(&["bo"]);
    show_the_way(&mut hall, 0);
    let usual = order(&mut hall, 0, "EnterInstitution(SimpleInstitution)").0.points();
    order(&mut hall, 0, "ExitInstitution()");
    hall.one(0, "goto garden");
    let ball = usual[40];
    let spot = usual[usual.len() - 100];
    Keys::new(&mut hall, 1).walk(ball + Vec2::X * 3.0);
    hall.people[1].command(&format!("throw {} {}", ball.x, ball.y));
    Keys::new(&mut hall, 1).walk(spot);
    let ball = hall.people[0].view().things_of(Thing::Ball).next().unwrap().1.xz();
    let (trace, _) = order(&mut hall, 0, "EnterInstitution(SimpleInstitution)");
    for (obstacle, berth) in [(spot, 0.65), (ball, 0.4)] {
        assert!(usual.iter().any(|point| point.distance(obstacle) < 0.2), "it is on the usual route");
        assert!((berth..1.0).contains(&trace.nearest_to(obstacle)), "{}", trace.nearest_to(obstacle));
    }

    let mut hall = crate::hall(&[]);
    Keys::new(&mut hall, 0).walk(vec2(4.0, -1.0));
    Keys::new(&mut hall, 0).walk(vec2(3.0, -8.0));
    hall.people[0].command("adopt Rex");
    let mut nearest = f32::INFINITY;
    order_while(&mut hall, 0, "EnterScene(root)", |hall| {
        let view = hall.people[0].view();
        for dog in view.dogs.values() {
            nearest = nearest.min(dog.motion.footing.position().distance(view.me.position));
        }
    });
    assert!((0.5..1.5).contains(&nearest), "{nearest}");
}

#[test]
fn a_view_holds_what_is_ahead_and_not_what_is_behind_or_hidden() {
    let garden = "size = [40, 40]\nspawn = [0, 4]\ninstitutions = [\"SimpleInstitution\"]\nlandmarks = [
        { kind = \"shrub\", at = [5, 4], radius = 1 }, { kind = \"pine\", at = [12, 4], radius = 0.5 },
        { kind = \"rock\", at = [5, 8], radius = 0.5 }, { kind = \"kennel\", at = [10, 12], radius = 0.5 },
        { kind = \"fountain\", at = [-6, 4], radius = 1 }]";
    let mut hall = hall_with(garden, &["bo"]);
    hall.one(1, "goto root");
    Keys::new(&mut hall, 0).walk(vec2(0.0, 4.0));
    Keys::new(&mut hall, 0).face(1.57);
    for line in &["agent forget all", "goto root"] {
        hall.one(0, line);
    }
    let seen = hall.graph_of(0).recordings.remove(0).in_view;
    assert_eq!(
        Vec::from_iter(seen.iter().map(|(name, _)| name.as_str())),
        ["shrub (5, 4)", "rock (5, 8)", "kennel (10, 12)"]
    );
    assert!((seen[0].1 - 4.9).abs() < 0.15);

    // The Receptionist is straight ahead of much of the way there, behind walls.
    for line in &["goto Registration", "Login(ann, open sesame)"] {
        hall.one(0, line);
    }
    hall.wait(1.0);
    let sees_desk = hall
        .graph_of(0)
        .recordings
        .into_iter()
        .map(|it| it.in_view.iter().any(|(name, _)| name == "Receptionist as receptionist"));
    assert_eq!(Vec::from_iter(sees_desk)[..2], [false; 2]);
}

#[test]
fn recording_can_be_paused_a_recording_deleted_and_a_graph_shared() {
    let mut hall = hall(&["bo"]);
    for line in &["agent pause", "goto root", "goto garden", "agent resume"] {
        hall.one(0, line);
    }
    assert_eq!(hall.graph_of(0), Default::default());
    show_the_way(&mut hall, 0);
    let file = hall.graph_file_of(0);
    assert!(!file.contains("Login(") && file.contains("\"Login\""));

    let import = |hall: &mut Hall, file: &str| {
        hall.people[1].events.clear();
        hall.people[1].link.obey(Command::ImportGraph(file.into())).unwrap();
        hall.tick();
        format!("{:?}", hall.people[1].events)
    };
    for (damaged, cause) in [
        (&file[..file.len() / 2], "cut short"),
        (&file.replace("\"version\":1", "\"version\":2"), "update the server"),
        (&file.replace("courtyard-graph", "courtyard-dog"), "not a graph file"),
        (&file.replacen("\"samples\":\"A", "\"samples\":\"B", 1), "in recording 1"),
        (&file.replacen("\"taken\":1", "\"taken\":99", 1), "more often than it was possible"),
        (&file.replacen("guest", "gu\\u202eest", 1), "invisible"),
    ] {
        assert!(import(&mut hall, damaged).contains(cause), "{cause}");
        assert_eq!(hall.graph_of(1), Default::default());
    }
    assert!(
        import(&mut hall, &format!("\u{feff}{}", file.replace(",\"", ",\r\n\""))).contains("Recordings imported: 11")
    );
    let (trace, report) = order(&mut hall, 1, "EnterScene(Meeting)");
    assert!(report.unwrap().lines.is_empty() && trace.nearest_to(vec2(4.0, -4.0)) < 1.2);

    hall.one(0, "agent forget 1");
    assert_eq!(order(&mut hall, 0, "EnterScene(Meeting)").1.unwrap().lines, ["Improvised the way to: root"]);
}

#[test]
fn it_says_a_formality_only_to_open_a_door_and_never_pays_for_one() {
    let rules = |effects: &str| {
        format!(
            r#"name = "Club"
            roles.guest = {{}}
            visitor = {{ team = "", pledge = 0 }}
            messages.Join = {{ particle = "request", fields = {{ team = "text" }} }}
            messages.Pledge = {{ particle = "inform", fields = {{ sum = "int" }} }}
            scenes.Field.roles.guest = {{}}
            transitions.gate = {{ from = [{{ scene = "Hall", guard = {{ if = "me.team != ''", else = "join a team" }} }}, "Field"], to = ["Field", "Hall"] }}
            entrance = "Hall"
            [scenes.Hall]
            roles.guest = {{}}
            arcs = [
                {{ message = "Join(team)", sender = "guest", effects = ["me.team = team"{effects}] }},
                {{ message = "Pledge(sum)", sender = "guest", effects = ["me.pledge += sum"] }},
            ]"#
        )
    };
    for (effects, expected, said) in
        [("", "done", &["Join(red)"][..]), (", \"pay(sender, house, 5)\"", "join a team", &[])]
    {
        let mut hall = hall_with(&rules(effects), &[]);
        assert!(outcome(&mut hall, "EnterScene(Field)").starts_with("join a team"), "it cannot know which team");
        for line in &["goto Hall", "Pledge(9)", "Join(red)", "goto Field", "goto garden"] {
            hall.one(0, line);
        }
        assert!(outcome(&mut hall, "EnterScene(Field)").starts_with(expected));
        assert_eq!(Vec::from_iter(hall.people[0].accepted().filter(|it| !it.starts_with('E'))), said);
    }
}

#[test]
fn a_tour_of_a_room_is_kept_though_it_ends_where_it_began() {
    let mut hall = hall(&[]);
    let mut keys = Keys::new(&mut hall, 0);
    keys.enter("root", 0.0);
    let corners = [vec2(3.0, -23.0), vec2(3.0, -28.0), vec2(-3.0, -28.0), vec2(-1.0, -22.0)];
    for corner in corners {
        keys.walk(corner);
        keys.stand(6, Default::default());
    }
    keys.enter("garden", 0.0);
    hall.one(0, "goto garden");
    hall.people[0].command("Do:EnterScene(root)");
    assert!(hall.until(|hall| hall.people[0].place() == "root"));
    let mut trace = Trace::default();
    hall.people[0].command("Do:ExitInstitution()");
    assert!(hall.until(|hall| {
        trace.note(hall, 0);
        hall.people[0].place() == "garden"
    }));
    assert!(corners.iter().all(|corner| trace.nearest_to(*corner) < 0.4));
}
