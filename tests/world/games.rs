//! Tests of the games: joining, recording, watching the agent, correcting and editing.

use courtyard_arena::Game;
use courtyard_eval::games::{self, GamesPlan};
use courtyard_eval::market::Hall;
use courtyard_eval::report::Report;
use courtyard_link::Command;
use courtyard_protocol::walk::RUN_SPEED;
use courtyard_protocol::{Intent, OrderReport, Piece, PieceKind, Player, TICK_SECONDS, TakeLine};
use glam::{Vec2, Vec3Swizzles};

use crate::agents::reports;
use crate::hall;

fn me(hall: &Hall, person: usize) -> Option<Player> {
    let view = hall.people[person].view();
    view.game_of(view.my_id)?.1.player(view.my_id).cloned()
}

fn own_takes(hall: &Hall) -> Vec<TakeLine> {
    hall.people[0].view().takes.iter().filter(|take| take.number > 0).cloned().collect()
}

fn pieces(hall: &Hall) -> Vec<Piece> {
    hall.people[0].view().game_at_hand().unwrap().1.pieces.clone()
}

fn wait_for_round(hall: &mut Hall) {
    assert!(hall.until(|hall| hall.people[0].view().game_of(0).is_some_and(|(_, game)| game.round.is_on)));
}

/// Has Ann run toward her goal in the game. If she has none, she circles the middle of the arena.
fn play_by_keys(hall: &mut Hall, seconds: u32) {
    for _ in 0..20 * seconds {
        let view = hall.people[0].view();
        let to_centre = view.game_of(0).unwrap().0.centre - view.me.position;
        let goal = me(hall, 0).unwrap().goal.map(|goal| goal.point().xz() - view.me.position);
        let direction = goal.unwrap_or(to_centre.perp() + 0.3 * to_centre).normalize_or(Vec2::X);
        hall.people[0].link.intend(Intent::Step { direction, run: true });
        hall.tick();
    }
}

fn record(hall: &mut Hall, game: &str, seconds: u32) {
    hall.one(0, &format!("record {game}"));
    wait_for_round(hall);
    play_by_keys(hall, seconds);
    hall.one(0, "record off");
}

/// Gives Ann's agent an order, and returns its report. Asserts that she never moves farther in a tick than she could
/// by running while another body pushes her.
fn carry_out(hall: &mut Hall, order: &str) -> OrderReport {
    let known = reports(hall, 0).len();
    let mut was = hall.people[0].view().me.position;
    hall.people[0].command(order);
    assert!(hall.until(|hall| {
        let now = hall.people[0].view().me.position;
        assert!(was.distance(now) < RUN_SPEED * TICK_SECONDS + 0.11, "a leap to {now}");
        was = now;
        reports(hall, 0).len() > known
    }));
    reports(hall, 0)[known].clone()
}

fn last_refusal(hall: &Hall, person: usize) -> &str {
    hall.people[person].refusals().last().unwrap_or_default()
}

/// Fetches the nearest loose box of a colour, and stacks it on the mark that is `across` from the middle.
fn stack(hall: &mut Hall, colour: u8, across: f32, height: f32) {
    let centre = hall.people[0].view().game_at_hand().unwrap().0.centre;
    let use_at = |hall: &mut Hall, point: Vec2| {
        for tick in 0..600 {
            let (way, metres) = (point - hall.people[0].view().me.position).normalize_and_length();
            if metres < 0.6 {
                break;
            }
            // A slant slides it round any box that is squarely in the way.
            let direction = Vec2::from_angle(if tick % 40 < 20 { 0.3 } else { 0.0 }).rotate(way);
            hall.people[0].link.intend(Intent::Step { direction, run: false });
            hall.tick();
        }
        hall.one(0, "use");
        hall.wait(1.5);
    };
    let loose = pieces(hall).into_iter().filter(|it| it.kind == PieceKind::Box && it.colour == colour);
    let loose = loose.map(|it| it.place.point().xz()).filter(|at| at.y > centre.y - 2.0);
    use_at(hall, loose.min_by_key(|at| at.distance(centre - 3.0 * Vec2::Y).to_bits()).unwrap());
    assert!(pieces(hall).iter().any(|it| it.holder == Some(0) && it.place.point().y > 0.5), "it is carried");
    hall.one(0, &format!("walk {} {}", centre.x + across, centre.y - 1.9));
    hall.one(0, &format!("walk {} {}", centre.x + across, centre.y - 2.3));
    hall.one(0, "use");
    hall.wait(1.5);
    assert!(
        stacked(hall).contains(&[(100.0 * across) as i32, (100.0 * height) as i32, colour.into()]),
        "{:?}",
        stacked(hall)
    );
}

/// Returns the boxes on the building site, sorted. Each is its centimetres across, its centimetres up, and its colour.
fn stacked(hall: &Hall) -> Vec<[i32; 3]> {
    let centre = hall.people[0].view().game_at_hand().unwrap().0.centre;
    let boxes = pieces(hall).into_iter().filter(|it| it.kind == PieceKind::Box && it.holder.is_none());
    let on_site = boxes.filter(|it| it.place.point().z < centre.y - 2.9).map(|it| {
        let at = it.place.point();
        [(100.0 * (at.x - centre.x)).round() as i32, (100.0 * at.y).round() as i32, it.colour.into()]
    });
    let mut boxes = Vec::from_iter(on_site);
    boxes.sort();
    boxes
}

#[test]
fn agents_meet_their_targets_from_scripted_takes() {
    let plan = GamesPlan { runs: 60, seed: 1 };
    let report = Report(
        [games::play(plan).unwrap(), games::choices(plan, 1000, false).unwrap()].into_iter().flatten().collect(),
    );
    assert_eq!(report.misses(), [""; 0], "{report}");
}

#[test]
fn an_agent_walks_from_a_room_to_each_game_that_it_was_shown_and_plays_a_round() {
    for game in ["Submarine", "PredatorPrey as prey", "Crowd", "capture the flag"] {
        let mut hall = hall(&[]);
        record(&mut hall, game, 40);
        hall.one(0, "goto Registration");
        assert_eq!((me(&hall, 0), hall.people[0].place()), (None, "Registration"), "{game}");
        hall.people[0].events.clear();
        let report = carry_out(&mut hall, &format!("Do:Play({game})"));
        assert_eq!(report.failure, None, "{game}");
        assert!(report.lines.iter().any(|line| line.starts_with("Your agent scored")), "{report:?}");
        assert_eq!((own_takes(&hall).len(), me(&hall, 0)), (1, None), "it learns nothing from itself, and leaves");
        assert_eq!(carry_out(&mut hall, "Do:EnterScene(Registration)").failure, None, "it gets out of {game}");
    }
}

#[test]
fn an_order_says_what_to_record_and_a_short_take_says_why_it_is_refused() {
    let mut hall = hall(&[]);
    record(&mut hall, "PredatorPrey as prey", 3);
    assert!(last_refusal(&hall, 0).contains("too short: it has"), "{}", last_refusal(&hall, 0));
    assert_eq!(own_takes(&hall), []);
    record(&mut hall, "PredatorPrey as predator", 15);
    for (order, cause) in [
        ("Do:Play(Crowd)", "with: record Crowd"),
        ("Do:play( predator and prey , PREY )", "with: record PredatorPrey as prey"),
        ("Do:Play(flag)", "with: record CaptureTheFlag"),
        ("Do:Play(r)", "the games here are"),
        ("Do:Play(Chess)", "the games here are: Pyramid, Crowd"),
        ("Do:Play(PredatorPrey, wolf)", "predator or prey"),
    ] {
        let failure = carry_out(&mut hall, order).failure.unwrap();
        assert!(failure.contains(cause), "{order}: {failure}");
    }
    for order in ["Play(Crowd)", "buy(cod, 40)"] {
        hall.one(0, order);
        assert!(last_refusal(&hall, 0).contains("put Do: before it"), "{order}");
    }
}

#[test]
fn futures_are_shown_until_a_person_takes_over_and_what_they_play_is_a_correction() {
    let mut hall = hall(&["bo"]);
    record(&mut hall, "Crowd", 30);
    hall.one(1, "goto Crowd");
    hall.people[0].command("Do:Play(Crowd)");
    hall.wait(8.0);
    let view = hall.people[0].view();
    assert!(view.futures.len() > 5 && view.futures.last().unwrap().merit == u8::MAX);
    assert!(view.futures.iter().all(|it| it.points[0].point().xz().distance(view.me.position) < 5.0));
    assert_eq!(hall.people[1].view().futures, [], "they are the person's own");

    play_by_keys(&mut hall, 8);
    assert_eq!(me(&hall, 0).unwrap().recording.unzip().1, Some(true));
    assert!(hall.people[0].view().futures.is_empty() && reports(&hall, 0)[0].was_called_off());
    assert_eq!(carry_out(&mut hall, "Do:Play(Crowd)").failure, None);
    assert_eq!(Vec::from_iter(own_takes(&hall).into_iter().map(|it| it.source)), ["played", "correction"]);
}

#[test]
fn a_take_is_trimmed_and_deleted_only_by_its_person() {
    let mut hall = hall(&["bo"]);
    record(&mut hall, "Submarine", 30);
    hall.one(1, "take delete 1");
    assert!(last_refusal(&hall, 1).contains("you have no take 1"));
    hall.one(0, "take trim 1 10 12");
    assert!(last_refusal(&hall, 0).contains("too short"));
    assert_eq!(own_takes(&hall)[0].ticks / 20, 30);
    hall.one(0, "take trim 1 10 22");
    assert_eq!(own_takes(&hall)[0].ticks / 20, 12);

    hall.people[0].command("Do:Play(Submarine)");
    hall.wait(10.0);
    hall.people[0].command("take delete 1");
    hall.wait(1.0);
    assert!(reports(&hall, 0)[0].failure.as_ref().is_some_and(|it| it.contains("record Submarine")));
    assert_eq!(own_takes(&hall), []);
}

#[test]
fn the_house_makes_way_for_people_and_plays_from_takes_that_are_marked_as_scripted() {
    let mut hall = hall(&["bo"]);
    let players = |hall: &Hall| {
        let view = hall.people[0].view();
        Vec::from_iter(
            view.game_of(0)
                .unwrap()
                .1
                .round
                .players
                .iter()
                .map(|it| (view.person(it.id).unwrap().to_string(), it.side)),
        )
    };
    hall.one(0, "play CaptureTheFlag");
    hall.wait(30.0);
    assert_eq!(players(&hall), [("ann".into(), 0), ("Blue".into(), 1)]);
    assert!(hall.people[0].view().game_of(0).unwrap().1.round.players[1].score >= 3, "it captures an unguarded flag");
    hall.one(1, "play CaptureTheFlag");
    hall.tick();
    assert_eq!(players(&hall), [("ann".into(), 0), ("bo".into(), 1)]);
    let takes = &hall.people[0].view().takes;
    assert!(Game::ALL.iter().all(|game| takes.iter().any(|it| it.game == game.name() && it.source == "scripted")));
}

#[test]
fn an_agent_and_its_helper_build_what_a_person_stacked_by_hand() {
    let mut hall = hall(&[]);
    hall.one(0, "record Pyramid");
    wait_for_round(&mut hall);
    for (colour, across, height) in [(3, -0.5, 0.0), (2, 0.0, 0.0), (0, -0.25, 0.44)] {
        stack(&mut hall, colour, across, height);
    }
    let shown = stacked(&hall);
    hall.one(0, "record off");
    let report = carry_out(&mut hall, "Do:Play(Pyramid)");
    assert_eq!(report.lines, ["Your agent built 3 of the 3 boxes that you showed"]);
    assert_eq!(stacked(&hall), shown);

    hall.one(0, &format!("take trim 1 {} 300", own_takes(&hall)[0].trace[0].0 as f32 / 20.0));
    assert!(last_refusal(&hall, 0).contains("nothing to stand on"), "{}", last_refusal(&hall, 0));
}

#[test]
fn a_friend_who_idles_at_the_site_neither_holds_an_agent_up_nor_records_its_pyramid() {
    let mut hall = hall(&["bo"]);
    hall.one(0, "record Pyramid");
    wait_for_round(&mut hall);
    for (colour, across) in [(3, -0.5), (2, 0.0)] {
        stack(&mut hall, colour, across, 0.0);
    }
    for line in ["play off", "walk 0 0"] {
        hall.one(0, line);
    }
    let centre = hall.people[0].view().map.arenas[0].centre;
    hall.one(1, "goto Pyramid");
    hall.one(1, &format!("walk {} {}", centre.x, centre.y - 2.3));
    hall.one(1, "play Pyramid");
    // The house's helper would begin a pyramid of its own.
    hall.one(1, "record Pyramid");
    let began = hall.people[0].view().tick;
    assert_eq!(
        carry_out(&mut hall, "Do:Play(Pyramid)").lines.last().unwrap(),
        "Your agent built 2 of the 2 boxes that you showed"
    );
    assert!(hall.people[0].view().tick - began < 20 * 60);

    hall.one(0, "play Pyramid");
    hall.one(0, "record Pyramid");
    hall.wait(1.0);
    hall.one(0, "record off");
    assert!(last_refusal(&hall, 0).contains("stack at least 2"), "{}", last_refusal(&hall, 0));
}

#[test]
fn a_nudge_is_no_correction_and_a_failed_order_ends_no_take() {
    let mut hall = hall(&[]);
    record(&mut hall, "Crowd", 20);
    hall.people[0].command("Do:Play(Crowd)");
    hall.wait(10.0);
    play_by_keys(&mut hall, 1);
    hall.wait(60.0);
    assert!(last_refusal(&hall, 0).starts_with("that correction was not kept") && own_takes(&hall).len() == 1);

    hall.one(0, "record Crowd");
    assert!(carry_out(&mut hall, "Do:Play(Pyramid)").failure.is_some());
    assert!(me(&hall, 0).unwrap().recording.is_some());
}

#[test]
fn guarding_is_part_of_a_take_for_the_flag() {
    let mut hall = hall(&[]);
    hall.one(0, "record CaptureTheFlag");
    wait_for_round(&mut hall);
    play_by_keys(&mut hall, 4);
    hall.wait(30.0);
    hall.one(0, "record off");
    assert!(own_takes(&hall)[0].ticks > 20 * 30);
}

#[test]
fn pedestrians_are_imported_as_a_take_and_a_bad_file_names_its_line() {
    let mut hall = hall(&[]);
    let line = |(person, step): (u32, u32)| {
        format!("{} {person} {} 0 {}\r\n", 10 * step, 0.5 * step as f32, (person * step) as f32 / 50.0)
    };
    let file = String::from_iter((0..6).flat_map(|person| (0..20).map(move |step| (person, step))).map(line));
    for file in [format!("\u{feff}frame id x z y\n{}{file}", "# note\n".repeat(30_000)), format!("{file}1 2 three\n")] {
        hall.people[0].link.obey(Command::ImportPedestrians(file.into())).unwrap();
        hall.wait(0.2);
    }
    assert!(last_refusal(&hall, 0).contains("line 121"));
    assert_eq!(Vec::from_iter(own_takes(&hall).into_iter().map(|it| it.source)), ["imported"]);
    hall.people[0].command("Do:Play(Crowd)");
    wait_for_round(&mut hall);
    let speeds = (0..400).map(|_| {
        let was = hall.people[0].view().me.position;
        hall.tick();
        hall.people[0].view().me.position.distance(was) / TICK_SECONDS
    });
    let mean = speeds.sum::<f32>() / 400.0;
    assert!((mean - 1.25).abs() < 0.1, "it walks at {mean} m/s, and not as they did");
}
