//! Repeats the experiment from the paper on virtual institutions: a person demonstrates the way to the Meeting room ten
//! times, and their agent is then ordered there twenty times from new positions.

use courtyard_protocol::Event;
use courtyard_world::Garden;
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{Rng, RngExt, SeedableRng};

use super::persona::{Keys, PERSONAS, start_anew};
use super::trace::order;
use crate::market::Hall;
use crate::report::{Figure, Target};

/// The messages that the institution should accept, in order, on the way from the garden to the Meeting room.
pub const ELEVEN_MESSAGES: [&str; 11] = [
    "EnterInstitution(SimpleInstitution)",
    "EnterScene(root)",
    "ExitScene(root)",
    "EnterTransition(rootToRegistration)",
    "ExitTransition(rootToRegistration)",
    "EnterScene(Registration)",
    "Login(ann, ***)",
    "ExitScene(Registration)",
    "EnterTransition(toMeeting)",
    "ExitTransition(toMeeting)",
    "EnterScene(Meeting)",
];

pub fn measure(seed: u64) -> Vec<Figure> {
    let mut hall = Hall::new(Garden::shipped("garden").expect("it ships"), seed);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let [jane, ann] = ["janedoe", "ann"].map(|name| hall.join(name, 0));
    hall.people[jane].command("host appoint janedoe receptionist");
    for turn in 0..10 {
        place_receptionist(&mut hall, jane, &mut random);
        start_anew(&mut hall, ann, &mut random);
        PERSONAS[turn % 2].go_to_meeting(&mut hall, ann, &mut random);
    }
    let mut reached = Vec::new();
    let mut imitated = Vec::new();
    let mut at_desk = Vec::new();
    for _ in 0..20 {
        place_receptionist(&mut hall, jane, &mut random);
        start_anew(&mut hall, ann, &mut random);
        let (trace, report) = order(&mut hall, ann, "EnterScene(Meeting)");
        let client = &hall.people[ann];
        let receptionist = &hall.people[jane];
        let is_done = report.is_some_and(|it| it.failure.is_none()) && client.place() == "Meeting";
        reached.push(is_done && client.accepted().eq(ELEVEN_MESSAGES) && trace.is_possible(&client.view().map));
        imitated.push(!client.events.iter().any(|event| matches!(event, Event::Improvised { .. })));
        if receptionist.place() == "Registration" {
            at_desk.push(trace.nearest_to(receptionist.view().me.position) < 2.0);
        }
    }
    vec![
        Figure::share("reached_by_eleven_messages", reached, Target::AtLeast(1.0)),
        Figure::share("nothing_improvised", imitated, Target::AtLeast(1.0)),
        Figure::share("went_up_to_receptionist", at_desk, Target::AtLeast(1.0)),
    ]
}

/// Moves the person who acts as receptionist to a random point, either in Registration or in the garden. While they are
/// in the garden, the scripted receptionist staffs the desk.
fn place_receptionist(hall: &mut Hall, jane: usize, random: &mut impl Rng) {
    let is_inside = random.random_bool(0.6);
    hall.one(jane, if is_inside { "goto Registration" } else { "goto garden" });
    let view = hall.people[jane].view();
    let centre = view.map.places[view.me.place as usize].centre;
    let reach = if is_inside { 3.0 } else { 5.0 };
    Keys::new(hall, jane)
        .walk(centre + Vec2::new(random.random_range(-reach..reach), random.random_range(-reach..reach)));
}
