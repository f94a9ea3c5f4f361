//! Tests of institutions, agents, games and crowds through a whole `World` and in-process clients, with no socket and
//! no disk.

mod agents;
mod budgets;
mod buildings;
mod crowds;
mod dogs;
mod errands;
mod examples;
mod games;
mod talk;

use courtyard_eval::market::{self, Hall};
use courtyard_world::Garden;

/// Returns the shipped world with Ann, who is the host and person 0, and with `others`.
fn hall(others: &[&str]) -> Hall {
    hall_in(Garden::shipped("garden").unwrap(), others)
}

/// Like [`hall`], but in the given garden.
fn hall_in(garden: Garden, others: &[&str]) -> Hall {
    let mut hall = Hall::new(garden, 1);
    hall.join("ann", 0);
    for name in others {
        hall.join(name, 0);
    }
    hall
}

/// Bids at the first price that is called, and waits to be told what is owed.
fn win_a_lot(hall: &mut Hall, person: usize) {
    assert!(hall.until(|hall| hall.people[person].suggestion("Bid").is_some()));
    hall.people[person].command("Bid()");
    assert!(hall.until(|hall| hall.people[person].suggestion("Pay").is_some()));
}

#[test]
fn the_market_seats_a_crowd_and_is_fair_to_a_slow_link() {
    let report = market::measure(60, 1);
    assert_eq!(report.misses(), [""; 0], "{report}");
}

#[test]
fn the_doors_after_registration_are_shut_until_a_login() {
    let mut hall = hall(&[]);
    let is_open = |hall: &Hall| {
        let answer = hall.people[0].answer();
        let mut doors = answer["map"]["doors"].as_array().unwrap().iter();
        doors.find(|door| door["from"] == "Registration" && door["to"] == "toMeeting").unwrap()["open"] == true
    };
    assert!(!is_open(&hall));
    hall.one(0, "goto Meeting");
    assert_eq!(hall.people[0].place(), "Registration");
    assert_eq!(hall.people[0].refusals().filter(|reason| reason.contains("log in")).count(), 1);

    hall.one(0, &format!("login ( ANN , {} )", market::PASSWORD));
    assert!(is_open(&hall));
    hall.one(0, "goto garden");
    assert_eq!(hall.people[0].accepted().last(), Some("ExitInstitution(SimpleInstitution)"));
    assert!(!is_open(&hall), "leaving ends the visit");
}

#[test]
fn nothing_is_shown_until_it_is_committed() {
    let mut hall = hall(&[]);
    hall.admit_all("Trade");
    win_a_lot(&mut hall, 0);
    let before = hall.people[0].view().standing.clone();
    hall.is_disk_stalled = true;
    hall.people[0].events.clear();
    hall.one(0, "Pay()");
    hall.wait(5.0);
    assert_eq!((&hall.people[0].view().standing, hall.people[0].accepted().count()), (&before, 0));

    hall.is_disk_stalled = false;
    hall.tick();
    assert!(hall.people[0].accepted().next().is_some_and(|first| first.starts_with("Pay(")));
    assert!(hall.people[0].view().standing.credit < before.credit);
}

#[test]
fn somebody_who_is_expelled_stands_in_the_garden() {
    let mut hall = hall(&[]);
    hall.admit_all("Trade");
    hall.one(0, "host credit ann 5");
    hall.until(|hall| hall.people[0].suggestion("Bid").is_some());
    hall.one(0, "Bid()");
    let view = hall.people[0].view();
    assert_eq!((view.me.place, view.map.place_at(view.me.position), &view.standing.role), (0, 0, &None));
}

#[test]
fn somebody_who_drops_out_comes_back_to_their_seat_only_within_the_grace_period() {
    for (away, place) in [(50.0, "Trade"), (70.0, "garden")] {
        let mut hall = hall(&[]);
        hall.admit_all("Trade");
        hall.world.leave(0);
        hall.people.clear();
        hall.wait(away);
        hall.join("ann", 0);
        let view = hall.people[0].view();
        assert_eq!((hall.people[0].place(), view.map.place_at(view.me.position)), (place, view.me.place));
        hall.tick();
        assert_eq!(format!("{:?}", hall.people[0].events).contains("away for too long"), place == "garden");
    }
}

#[test]
fn only_a_host_gives_orders_and_a_script_steps_aside_for_whom_they_appoint() {
    let mut hall = hall(&["bo"]);
    hall.one(1, "host appoint bo auctioneer");
    assert!(hall.people[1].refusals().any(|reason| reason.contains("only a host")));
    hall.one(0, "host appoint bo auctioneer");
    hall.admit_all("Trade");
    let auctioneers = |hall: &Hall| -> Vec<String> {
        let avatars = hall.people[0].view().avatars.values();
        avatars.filter(|it| it.role.as_deref() == Some("auctioneer")).map(|it| it.name.clone()).collect()
    };
    assert_eq!(auctioneers(&hall), ["bo"]);
    hall.world.leave(1);
    hall.tick();
    assert_eq!(auctioneers(&hall), ["Auctioneer"]);
}
