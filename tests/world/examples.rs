//! Tests of the rule files in `examples/`.

use courtyard_eval::market::{Client, Hall};
use courtyard_protocol::Event;
use courtyard_world::Garden;

use crate::hall_in;

/// Returns a world that runs a rule file, with Ann, Bo and Cy in `room`.
fn three_in(file: &[u8], room: &str) -> Hall {
    let garden = Garden::from_bytes(file).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(garden.institutions()[0].warnings().findings(), []);
    let mut hall = hall_in(garden, &["bo", "cy"]);
    hall.all(&format!("goto {room}"));
    hall
}

fn await_message(hall: &mut Hall, start: &str) {
    assert!(hall.until(|hall| hall.people[0].accepted().any(|it| it.starts_with(start))), "{start}");
}

fn credits(hall: &Hall) -> [i64; 3] {
    [0, 1, 2].map(|person| hall.people[person].view().standing.credit)
}

fn valuations(client: &Client) -> Vec<i64> {
    let notices = client.events.iter().filter_map(|it| if let Event::Notice { text } = it { Some(text) } else { None });
    notices.filter_map(|text| text.split_once("is worth ")?.1.split(' ').next()?.parse().ok()).collect()
}

#[test]
fn a_sealed_bid_wins_at_the_first_or_the_second_price_and_stays_secret() {
    for (pricing, price) in [("first", 60), ("second", 30)] {
        let mut hall = three_in(include_bytes!("../../examples/sealed-bid.toml"), "garden");
        hall.one(0, &format!("host set pricing {pricing}"));
        hall.all("goto Saleroom");
        await_message(&mut hall, "Open(");
        for (person, bid) in ["Bid(30)", "Bid(60)", "Bid(2)"].into_iter().enumerate() {
            hall.one(person, bid);
        }
        await_message(&mut hall, "Sold(bo)");

        let [valuation] = valuations(&hall.people[1])[..] else { panic!("each is told their own, and no other") };
        assert_eq!(credits(&hall), [1000, 1000 + valuation - price, 1000]);
        assert_eq!(hall.people[2].accepted().filter(|it| it.starts_with("Bid")).collect::<Vec<_>>(), ["Bid(2)"]);
    }
}

/// Returns a committee in the middle of a vote, in which only Cy has yet to vote.
fn ballot() -> Hall {
    let mut hall = three_in(include_bytes!("../../examples/committee.toml"), "Chamber");
    for (person, line) in [(0, "Propose(buy a kettle, and tea)"), (1, "Second()"), (2, "AskFloor()")] {
        hall.one(person, line);
    }
    await_message(&mut hall, "Recognise(cy)");
    hall.one(1, "Speak(no)");
    assert_eq!(hall.people[1].refusals().collect::<Vec<_>>(), ["cy has the floor"]);
    hall.one(2, "Yield()");
    await_message(&mut hall, "CallVote");
    hall.one(0, "Vote(YES)");
    hall.one(1, "Vote(yes)");
    hall
}

#[test]
fn the_committee_debates_and_votes() {
    let mut hall = ballot();
    let view = hall.people[2].view();
    let owed = &hall.people[2].view().standing.obligations[0];
    assert!(owed.has_blanks && owed.rooms == [view.me.place]);
    hall.one(2, "Vote()");
    assert!(hall.people[2].refusals().any(|reason| reason.ends_with("yes, no, abstain")));
    hall.one(2, "Vote(no)");
    await_message(&mut hall, "Announce(\"is carried: 2 for, 1 against\")");
    assert_eq!(credits(&hall), [1000; 3]);
}

#[test]
fn a_member_who_does_not_vote_is_fined_unless_the_ballot_is_reset() {
    for (order, left) in [("look", 995), ("host reset Chamber", 1000)] {
        let mut hall = ballot();
        hall.one(0, order);
        hall.wait(40.0);
        assert_eq!((credits(&hall), hall.people[2].view().standing.obligations.len()), ([1000, 1000, left], 0));
    }
}
