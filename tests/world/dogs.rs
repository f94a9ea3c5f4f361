//! Tests of dogs in institutions: feeding them bought fish, and the dog show.

use courtyard_eval::market::Hall;
use courtyard_protocol::Thing;

use crate::{hall, win_a_lot};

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

/// Gives Ann's dog a treat for each of its next `rewards` sits. If there is a `word`, she types it as each begins.
fn teach_sit(hall: &mut Hall, rewards: usize, word: Option<&str>) {
    for _ in 0..rewards {
        let began = hall.world.now();
        assert!(
            hall.until(|hall| hall.people[0]
                .view()
                .my_dog()
                .is_some_and(|dog| dog.doing == "sit" && dog.since > began))
        );
        if let Some(word) = word {
            hall.people[0].command(&format!("type {word}"));
        }
        hall.wait(0.6);
        hall.one(0, "treat");
        hall.wait(2.0);
    }
}

#[test]
fn a_trained_dog_wins_the_show_and_somebody_with_no_dog_only_watches() {
    let mut hall = hall(&["bo", "cy"]);
    hall.one(0, "adopt Rex");
    hall.one(1, "adopt Fido");
    teach_sit(&mut hall, 10, None);
    teach_sit(&mut hall, 8, Some("sitz"));
    hall.one(0, "host set tricks [\"sit\"]");
    hall.all("goto Ring");
    hall.wait(5.0);
    let roles = [0, 1, 2].map(|person| hall.people[person].view().standing.role.clone().unwrap());
    assert_eq!(roles, ["handler", "handler", "visitor"]);

    hall.all("Compete()");
    for call in 1..=5 {
        assert!(hall.until(|hall| hall.people[0].accepted().filter(|it| *it == "Call(sit)").count() == call));
        hall.one(0, "type sitz");
        hall.wait(1.5);
        hall.one(0, "treat");
    }
    assert!(hall.until(|hall| hall.people[2].accepted().any(|it| it == "Award(Best in show: ann)")));
    let credit = [0, 1, 2].map(|person| hall.people[person].view().standing.credit);
    assert!(credit[0] >= 1080 && credit[1..] == [1000; 2], "{credit:?}");
}
