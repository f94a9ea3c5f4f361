//! Tests of dogs in institutions: feeding them bought fish, and the dog show.

use courtyard_eval::market::Hall;
use courtyard_protocol::Thing;
use courtyard_world::Garden;

use crate::{hall, hall_in, win_a_lot};

#[test]
fn a_fish_is_used_up_only_when_a_dog_gets_it() {
    let mut hall = hall(&[]);
    hall.admit_all("Trade");
    win_a_lot(&mut hall, 0);
    hall.one(0, "Pay()");
    hall.people[0].link.intend(courtyard_protocol::Intent::Feed { good: None, seen: 0 });
    hall.tick();
    assert_eq!(hall.people[0].view().standing.goods.len(), 1);

    hall.one(0, "adopt Rex");
    hall.one(0, "feed");
    let fish = |hall: &Hall| hall.people[0].view().things_of(Thing::Delicacy).count();
    assert_eq!((fish(&hall), hall.people[0].view().standing.goods.len()), (1, 0));
    assert!(hall.until(|hall| fish(hall) == 0), "the dog eats it");
}

/// A room that accepts both reports about dogs, and enters its state afresh at `Next()`.
const PRACTICE_ROOM: &str = r#"
    name = "Practice"
    roles.handler = {}
    messages.Next = { particle = "inform" }
    [scenes.Room]
    roles.handler = {}
    arcs = [
        { message = "Performed(_, _)", sender = "world" },
        { message = "Answered(_, _)", sender = "world" },
        { message = "Next()", sender = "handler", to = "open" },
    ]"#;

/// Waits until Ann's dog next begins a trick.
fn await_trick(hall: &mut Hall, trick: &str) {
    let now = hall.world.now();
    let has_begun =
        |hall: &mut Hall| hall.people[0].view().my_dog().is_some_and(|dog| dog.doing == trick && dog.since > now);
    assert!(hall.until(has_begun), "the dog does not {trick}");
}

fn reward(hall: &mut Hall) {
    hall.wait(0.6);
    hall.one(0, "treat");
    hall.wait(2.0);
}

/// Rewards Ann's dog for the next `rewards` times that it does a trick. If there is a `word`, she types it as each
/// begins.
fn capture(hall: &mut Hall, trick: &str, rewards: usize, word: Option<&str>) {
    for _ in 0..rewards {
        await_trick(hall, trick);
        if let Some(word) = word {
            hall.people[0].command(&format!("type {word}"));
        }
        reward(hall);
    }
}

/// Teaches Ann's dog a trick, with the trick's name as its typed cue.
fn teach(hall: &mut Hall, trick: &str) {
    capture(hall, trick, 10, None);
    capture(hall, trick, 8, Some(trick));
}

/// Returns the messages that Ann has seen accepted since her events were last cleared, and clears them.
fn take_accepted(hall: &mut Hall) -> Vec<String> {
    let messages = hall.people[0].accepted().map(String::from).collect();
    hall.people[0].events.clear();
    messages
}

/// Waits for the Judge's next call, and returns the trick.
fn await_call(hall: &mut Hall) -> String {
    hall.people[0].events.clear();
    assert!(hall.until(|hall| hall.people[0].accepted().any(|it| it.starts_with("Call("))));
    let call = hall.people[0].accepted().find_map(|it| it.strip_prefix("Call(")).unwrap();
    call.trim_end_matches(')').into()
}

/// Waits for the end of the show, and returns the Judge's message as `spectator` sees it.
fn await_award(hall: &mut Hall, spectator: usize) -> String {
    let award = |hall: &Hall| hall.people[spectator].accepted().find(|it| it.starts_with("Award(")).map(String::from);
    assert!(hall.until(|hall| award(hall).is_some()));
    award(hall).unwrap()
}

/// Starts a show that calls only `tricks`, which Ann's dog knows. Bo's dog is untrained, and Cy has no dog.
fn show_of(tricks: &[&str]) -> Hall {
    let mut hall = hall(&["bo", "cy"]);
    hall.one(0, "adopt Rex");
    hall.one(1, "adopt Fido");
    for trick in tricks {
        teach(&mut hall, trick);
    }
    hall.one(0, &format!("host set tricks {tricks:?}"));
    hall.all("goto Ring");
    hall.wait(5.0);
    hall.all("Compete()");
    hall
}

/// Has Ann and Bo each cue every call 2 seconds after it, and Ann reward her dog.
fn cue_each_call(hall: &mut Hall) {
    for _ in 0..5 {
        let trick = await_call(hall);
        hall.wait(2.0);
        for handler in [0, 1] {
            hall.one(handler, &format!("type {trick}"));
        }
        hall.wait(1.0);
        reward(hall);
    }
}

#[test]
fn a_trained_dog_wins_the_show_and_somebody_with_no_dog_only_watches() {
    let mut hall = show_of(&["sit", "spin"]);
    let roles = [0, 1, 2].map(|person| hall.people[person].view().standing.role.clone().unwrap());
    assert_eq!(roles, ["handler", "handler", "visitor"]);

    cue_each_call(&mut hall);
    assert_eq!(await_award(&mut hall, 2), "Award(Best in show: ann)");
    let credit = [0, 1, 2].map(|person| hall.people[person].view().standing.credit);
    assert!(credit[0] >= 1080 && credit[1..] == [1000; 2], "{credit:?}");
}

#[test]
fn a_dog_that_offers_the_called_trick_unasked_wins_nothing() {
    let mut hall = show_of(&["sit"]);
    await_call(&mut hall);
    capture(&mut hall, "sit", 3, None);
    let calls = hall.people[2].accepted().filter(|it| it.starts_with("Call(")).count();
    assert!(calls < 5, "the dog sat only after the show");
    assert_eq!(await_award(&mut hall, 2), "Award(No dog did a trick that was called)");
}

#[test]
fn a_handler_who_has_left_the_ring_or_the_world_wins_nothing() {
    let ways_to_leave: [fn(&mut Hall); 3] = [
        |hall| hall.one(0, "goto Lobby"),
        |hall| _ = hall.world.leave(0),
        // Her agent stays in the ring, to enter the next show.
        |hall| {
            hall.people[0].command("Do:Compete()");
            hall.wait(0.5);
            hall.world.leave(0);
        },
    ];
    for leave in ways_to_leave {
        let mut hall = show_of(&["sit"]);
        cue_each_call(&mut hall);
        leave(&mut hall);
        assert_eq!(await_award(&mut hall, 2), "Award(Everybody who scored has left)");
    }
}

/// Returns a world in which Ann is in the practice room, with a dog that sits on cue.
fn practice() -> Hall {
    let mut hall = hall_in(Garden::from_bytes(PRACTICE_ROOM.as_bytes()).unwrap(), &[]);
    hall.one(0, "adopt Rex");
    hall.one(0, "goto Room");
    teach(&mut hall, "sit");
    hall
}

#[test]
fn an_offered_trick_is_only_performed_and_a_cue_restarts_it_as_an_answer() {
    let mut hall = practice();
    await_trick(&mut hall, "sit");
    hall.wait(0.5);
    assert_eq!(take_accepted(&mut hall).last().unwrap(), "Performed(ann, sit)");
    hall.one(0, "type sit");
    hall.wait(0.5);
    assert_eq!(take_accepted(&mut hall), ["Performed(ann, sit)", "Answered(ann, sit)"]);
}

#[test]
fn a_chains_later_link_is_an_answer_only_in_the_state_in_which_it_was_cued() {
    let mut hall = practice();
    teach(&mut hall, "spin");
    let knows_chain = |hall: &Hall| {
        let answers = Vec::from_iter(hall.people[0].accepted().filter(|it| it.starts_with("Answered")));
        answers == ["Answered(ann, spin)", "Answered(ann, sit)"]
    };
    // Reward a sit only after a spin, until the cue for the spin sets off both.
    let mut successes = 0;
    for _ in 0..60 {
        hall.wait(1.0);
        hall.people[0].events.clear();
        hall.one(0, "type spin");
        hall.wait(0.5);
        let began = hall.people[0].view().my_dog().unwrap().since;
        hall.until(|hall| hall.people[0].view().my_dog().unwrap().since != began);
        hall.wait(0.1);
        if knows_chain(&hall) {
            successes += 1;
            reward(&mut hall);
            if successes == 5 {
                break;
            }
        } else {
            hall.one(0, "type sit");
            reward(&mut hall);
            hall.wait(1.0);
            hall.one(0, "type sit");
            hall.wait(6.0);
        }
    }
    assert_eq!(successes, 5, "the dog has not learned the chain");

    hall.wait(1.0);
    hall.one(0, "type spin");
    hall.wait(0.3);
    hall.people[0].events.clear();
    hall.one(0, "Next()");
    await_trick(&mut hall, "sit");
    hall.wait(0.2);
    assert_eq!(take_accepted(&mut hall), ["Next()", "Performed(ann, sit)"]);
}
