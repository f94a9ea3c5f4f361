//! Tests that costly rules wait for a later tick, and hold up nobody outside its building.

use courtyard_protocol::Event;
use courtyard_world::Garden;

use crate::hall_in;

#[test]
fn costly_messages_take_turns_and_none_is_lost_while_the_garden_goes_on() {
    let file = format!(
        r#"name = "Costly"
        roles = {{ guest = {{}} }}
        settings = {{ many = {{ type = "list of int", start = [{}] }} }}
        messages = {{ Work = {{ particle = "inform", fields = {{ n = "int" }} }} }}
        [scenes.Hall]
        roles = {{ guest = {{}} }}
        arcs = [{{ message = "Work(n)", sender = "guest", guard = "!many.exists(x, sum(many) < n)" }}]"#,
        "1,".repeat(1000)
    );
    let mut hall = hall_in(Garden::from_bytes(file.as_bytes()).unwrap(), &["bo", "cy"]);
    for person in 0..2 {
        hall.one(person, "goto Hall");
    }
    hall.people[0].events.clear();
    for person in 0..2 {
        for number in 0..10 {
            hall.people[person].command(&format!("Work({number})"));
        }
    }
    hall.people[2].command("goto Hall");
    let mut most_in_a_tick = 0;
    let mut done = 0;
    for _ in 0..70 {
        let before = hall.people[2].view().me.position;
        hall.tick();
        let now = hall.people[0].accepted().count();
        most_in_a_tick = most_in_a_tick.max(now - done);
        done = now;
        assert!(done == 0 || hall.people[2].view().me.position != before, "somebody in the garden had to wait");
    }
    assert!(most_in_a_tick <= 2, "{most_in_a_tick}");

    let said = hall.people[0].events.iter().filter_map(|event| match event {
        Event::Accepted { by, message, .. } => Some((by.as_str(), message.as_str())),
        _ => None,
    });
    let said = Vec::from_iter(said);
    for name in ["ann", "bo"] {
        let own = said.iter().filter(|(by, _)| *by == name).map(|(_, message)| message.to_string());
        assert!(own.eq((0..10).map(|number| format!("Work({number})"))), "{said:?}");
        assert!(said[..8].iter().filter(|(by, _)| *by == name).count() >= 3, "{name} was starved: {said:?}");
    }
}
