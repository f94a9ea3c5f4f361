//! Walking through a building, and who hears what in it.

use courtyard_institution::{Passage, RecordKind};

use crate::fixture::*;

#[test]
fn a_walk_to_the_meeting_room_sends_the_eleven_messages_of_the_paper() {
    let mut it = Fixture::new(MARKET);
    it.go_to_meeting("test");
    let sent = it.log().iter().filter(|it| matches!(it.kind, RecordKind::Move | RecordKind::Message));
    assert_eq!(
        sent.map(|it| it.message.as_str()).collect::<Vec<_>>(),
        [
            "EnterInstitution(SimpleInstitution)",
            "EnterScene(root)",
            "ExitScene(root)",
            "EnterTransition(rootToRegistration)",
            "ExitTransition(rootToRegistration)",
            "EnterScene(Registration)",
            "Login(test, ***)",
            "ExitScene(Registration)",
            "EnterTransition(toMeeting)",
            "ExitTransition(toMeeting)",
            "EnterScene(Meeting)",
        ]
    );
}

#[test]
fn only_a_right_login_unlocks_the_rooms_and_only_for_that_visit() {
    let mut it = Fixture::with(MARKET, &["ann", "bob"]);
    it.walk("ann", &["rootToRegistration", "Registration"]);
    it.assert_shut("ann", "toMeeting", "log in with the Receptionist first");
    it.assert_refused("ann", "Login(ann, wrong)", "not the name and password");
    it.assert_refused("ann", "Login(bob, hunter2)", "not the name and password");
    it.say("ann", "Login(ANN, hunter2)");
    it.assert_refused("ann", "Login(ann, hunter2)", "logged in already");
    it.walk("ann", &["toMeeting", "Registration", "rootToRegistration", "root", "garden"]);
    assert_eq!(it.last(RecordKind::Move).message, "ExitInstitution(SimpleInstitution)");
    it.walk("ann", &["root", "rootToRegistration", "Registration"]);
    it.assert_shut("ann", "toMeeting", "log in");
}

#[test]
fn no_door_can_be_skipped() {
    let mut it = Fixture::new(MARKET);
    it.assert_shut("ann", "root", "not here");
    it.society.join("ann", 0);
    for place in ["Meeting", "toMeeting", "garden", "nowhere", ""] {
        it.assert_shut("ann", place, "no way through");
    }
    it.walk("ann", &["root"]);
    for place in ["root", "Registration", "toTrade"] {
        it.assert_shut("ann", place, "no way through");
    }
    assert_eq!(it.society.door("ann", "SimpleInstitution", Some("root"), Some("Trade")), Passage::NoWay);
}

#[test]
fn an_avatar_is_in_one_building_at_a_time() {
    let mut it = Fixture::seeded(read(&[MARKET, SHOW]), 1);
    it.enter("ann");
    assert!(it.society.walk("ann", "DogShow", Some("Lobby")).is_err());
    assert!(it.society.walk("ann", "DogShow", None).is_err());
    it.walk("ann", &["garden"]);
    it.society.walk("ann", "DogShow", Some("Lobby")).unwrap();
}

#[test]
fn of_fifty_who_try_for_ten_seats_ten_get_in() {
    let mut it = Fixture::new(&edited(MARKET, "min = 1, max = 40", "min = 1, max = 10"));
    let buyers: Vec<String> = (0..50).map(|number| format!("buyer{number}")).collect();
    for buyer in &buyers {
        it.go_to_meeting(buyer);
        it.walk(buyer, &["toTrade"]);
    }
    assert_eq!(buyers.iter().filter(|buyer| it.try_walk(buyer, "Trade").is_ok()).count(), 10);
    it.assert_shut("buyer49", "Trade", "Trade is full");
    it.walk("buyer0", &["toTrade"]);
    it.walk("buyer49", &["Trade"]);
    it.assert_shut("buyer0", "Trade", "Trade is full");
}

#[test]
fn a_door_changes_a_role_and_the_way_back_restores_it() {
    let mut it = Fixture::market(&["ann"]);
    assert_eq!(it.role("ann"), "buyer");
    it.walk("ann", &["toTrade", "Meeting"]);
    assert_eq!(it.role("ann"), "guest");
}

#[test]
fn roles_that_are_incompatible_need_separate_visits() {
    let mut it = Fixture::with(CLUB, &["ann", "bob"]);
    it.walk("ann", &["toGallery", "Gallery", "toHall", "Hall", "toRooms"]);
    it.walk("bob", &["toRooms"]);
    it.assert_shut("ann", "Table", "you have played critic in this visit");
    it.walk("ann", &["Hall", "garden", "Hall", "toRooms", "Table"]);
}

#[test]
fn a_transition_may_forbid_turning_back() {
    let mut it = Fixture::with(CLUB, &["ann"]);
    it.walk("ann", &["toGallery", "Hall", "toGallery", "Gallery", "toHall"]);
    it.assert_shut("ann", "Gallery", "no way through");
}

#[test]
fn a_route_leads_through_each_door_in_turn() {
    let it = Fixture::market(&["ann"]);
    let route = |person, goal| it.society.route(person, "SimpleInstitution", goal).unwrap();
    let named = |route: Vec<Option<String>>| {
        route.iter().map(|it| it.as_deref().unwrap_or("garden")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(named(route("bob", Some("Meeting"))), "root rootToRegistration Registration toMeeting Meeting");
    assert_eq!(named(route("ann", None)), "toTrade Meeting toMeeting Registration rootToRegistration root garden");
}

#[test]
fn a_message_reaches_only_its_addressees() {
    let mut it = Fixture::with(CLUB, &["ann", "bob", "cat", "dan"]);
    it.appoint("cat", "steward");
    it.walk("dan", &["toGallery", "Gallery"]);
    let mut hearers = |typed| {
        it.say("ann", typed);
        let mut addressees = it.last(RecordKind::Message).addressees;
        addressees.sort();
        addressees
    };
    assert_eq!(hearers("Whisper(bob, psst)"), ["ann", "bob"]);
    assert_eq!(hearers("Whisper(dan, psst)"), ["ann"]);
    assert_eq!(hearers("Buy(1)"), ["ann", "cat"]);
    assert_eq!(hearers("Hand(bob, 1)"), ["ann", "bob", "cat"]);
}

#[test]
fn a_message_needs_its_room() {
    let mut it = Fixture::with(MARKET, &["ann"]);
    it.assert_refused("ann", "Bid(5)", "cannot be said in root; it can in Trade");
    it.walk("ann", &["rootToRegistration"]);
    it.assert_refused("ann", "Bid(5)", "corridor");
    it.assert_refused("bob", "Bid(5)", "not in an institution");
}
