//! The fish market's downward bidding.

use courtyard_institution::{RecordKind, limits};

use crate::fixture::*;

/// Ann has won the first cod for 60, and has not paid.
pub fn after_a_sale() -> Fixture {
    let mut it = Fixture::market(&["ann", "bob"]);
    it.wait_for("Quote(60)");
    it.say("ann", "Bid(60)");
    assert_eq!(it.wait_for("Sold"), ["Bid(60)", "Sold(ann, cod, 60)"]);
    it
}

#[test]
fn the_price_falls_in_steps_to_the_reserve() {
    let mut it = Fixture::market(&["ann"]);
    it.set("step", "15");
    it.news();
    assert_eq!(
        it.wait_for("Withdrawn"),
        ["Offer(cod, 60)", "Quote(60)", "Quote(45)", "Quote(30)", "Quote(20)", "Withdrawn(cod)"]
    );
    assert_eq!(it.wait_for("Offer"), ["Offer(sardine, 30)"]);
}

#[test]
fn nothing_is_sold_in_an_empty_room() {
    let mut it = Fixture::market(&["ann"]);
    it.wait_for("Quote(55)");
    it.walk("ann", &["toTrade"]);
    it.wait(60);
    assert_eq!(it.heard(), [""; 0]);
}

#[test]
fn one_covered_bid_is_a_sale_and_paying_brings_the_fish() {
    let mut it = after_a_sale();
    assert_eq!((it.society.credit("ann"), it.goods("ann")), (CREDIT, vec![]));
    it.assert_refused("bob", "Pay(60)", "you owe nothing");
    it.say("ann", "Pay(60)");
    assert_eq!((it.society.credit("ann"), it.goods("ann")), (CREDIT - 60, vec![("cod", 1)]));
    it.assert_refused("ann", "Pay(60)", "you owe nothing");

    assert_eq!(it.society.treat("cod"), Some(3));
    it.society.use_up("ann", "cod").unwrap();
    assert!(it.society.use_up("ann", "cod").is_err());
    it.assert_replays();
}

#[test]
fn a_bid_is_secret_and_binding() {
    let mut it = Fixture::market(&["ann", "bob"]);
    assert!(it.assert_refused("ann", "Bid(60)", "can be said in: bidding").may_pass);
    it.wait_for("Quote(60)");
    it.assert_refused("ann", "Bid(55)", "wait for it to fall");
    it.say("ann", "Bid");
    assert_eq!(it.last(RecordKind::Message).addressees, ["ann"]);
    it.assert_refused("ann", "Bid(60)", "already");
    it.assert_shut("ann", "toTrade", "your bid stands");
}

#[test]
fn a_bid_that_crossed_the_next_quote_buys_at_the_lower_price() {
    let mut it = Fixture::market(&["ann"]);
    it.wait_for("Quote(55)");
    it.say("ann", "Bid(60)");
    it.wait_for("Sold(ann, cod, 55)");
}

/// Ann bids at once, and Bob as late as he can.
fn collide(it: &mut Fixture) {
    it.wait_for("Quote");
    it.say("ann", "Bid");
    for _ in 1..2000 / TICK_MS {
        it.tick();
    }
    it.say("bob", "Bid");
}

#[test]
fn bids_that_collide_restart_the_lot_a_quarter_higher_until_a_winner_is_drawn() {
    let mut it = Fixture::market(&["ann", "bob"]);
    for higher in ["Collision(75)", "Collision(94)", "Collision(118)"] {
        collide(&mut it);
        assert_eq!(it.wait_for("Collision").last().unwrap(), higher);
        it.walk("bob", &["toTrade", "Trade"]);
    }
    collide(&mut it);
    assert_has(it.wait_for("Sold").last().unwrap(), "cod, 118)");
    assert_eq!(it.all(RecordKind::Obligation).len(), 1);
    it.assert_replays();
}

#[test]
fn the_draw_favours_neither_the_early_nor_the_late() {
    let rules = read(&[MARKET]);
    let ann_wins = |seed: &u64| {
        let mut it = Fixture::seeded(rules.clone(), *seed);
        for buyer in &["ann", "bob"] {
            it.go_to_trade(buyer);
        }
        it.set("most_collisions", "0");
        collide(&mut it);
        it.wait_for("Sold").contains(&"Sold(ann, cod, 60)".into())
    };
    // Three standard deviations each way.
    let wins = (0..400).filter(ann_wins).count();
    assert!((170..=230).contains(&wins), "{wins} of 400");
}

#[test]
fn an_uncovered_bid_is_fined_and_a_buyer_who_cannot_pay_the_fine_is_expelled() {
    let mut it = Fixture::market(&["ann", "bob"]);
    it.set_credit("ann", 39);
    it.wait_for("Quote(60)");
    it.say("ann", "Bid");
    assert_eq!((it.society.credit("ann"), it.place("ann")), (19, "Trade"));
    assert!(it.last(RecordKind::Message).transfers[0].is_fine);
    assert_eq!(it.wait_for("Quote"), ["Bid(60)", "Quote(55)"]);
    it.say("ann", "Bid");
    assert_eq!((it.society.credit("ann"), it.place("ann")), (19, "garden"));
    assert_has(&it.last(RecordKind::Expulsion).text, "nor pay the fine of 20");
    assert_eq!(it.wait_for("Quote"), ["Bid(55)", "Quote(50)"]);
}

#[test]
fn house_buyers_bid_and_pay_against_somebody_who_is_alone() {
    let mut it = Fixture::market(&["ann", "bob"]);
    it.assert_refused("ann", "HouseBuyers(true)", "there are other buyers");
    it.walk("bob", &["toTrade"]);
    it.say("ann", "HouseBuyers");
    assert_eq!(it.company("ann"), ["ann", "Auctioneer", "House buyer 1", "House buyer 2"]);
    it.wait_for("Sold(House buyer");
    it.wait_for("Pay");
    it.wait(600);
    assert_eq!((it.all(RecordKind::Sanction), it.society.take_faults()), (vec![], vec![]));
    it.say("ann", "HouseBuyers");
    assert_eq!(it.company("ann"), ["ann", "Auctioneer"]);
    it.assert_replays();
}

#[test]
fn house_buyers_take_no_fish_from_a_room_that_has_filled() {
    let mut it = Fixture::market(&["ann"]);
    it.say("ann", "HouseBuyers");
    it.go_to_trade("bob");
    it.wait(600);
    assert_eq!(it.all(RecordKind::Obligation), []);
}

/// Presses the auctioneer's one button, if there is one.
fn conduct(it: &mut Fixture) {
    let sayables = it.society.sayables("amy");
    assert!(sayables.len() <= 1, "{sayables:?}");
    for only in &sayables {
        it.say("amy", &as_suggested(only).unwrap());
    }
}

fn with_amy_as_auctioneer(buyers: &[&str]) -> Fixture {
    let mut it = Fixture::market(buyers);
    it.appoint("amy", "auctioneer");
    it.go_to_trade("amy");
    it
}

#[test]
fn a_person_can_run_the_auction_with_the_buttons_alone() {
    let mut it = with_amy_as_auctioneer(&["ann", "bob"]);
    it.set("repeat", "false");
    let mut wishes = vec![("bob", "cod: 50"), ("ann", "cod: 55"), ("bob", "cod: 55")];
    for _ in 0..300_000 / TICK_MS {
        it.tick();
        conduct(&mut it);
        if let Some((buyer, _)) = wishes.pop_if(|(buyer, price)| it.board(buyer).headline == *price) {
            it.say(buyer, "Bid");
        }
    }
    let said = it.all(RecordKind::Message);
    let count = |start: &str| said.iter().filter(|it| it.by == "amy" && it.message.starts_with(start)).count();
    assert_eq!([count("Offer"), count("Collision(69)"), count("Sold(bob"), count("Withdrawn")], [10, 1, 1, 9]);
    assert_eq!(it.board("amy").headline, "Every lot has been offered");
}

#[test]
fn a_person_who_is_auctioneer_cannot_cheat() {
    let mut it = with_amy_as_auctioneer(&["ann", "bob"]);
    it.assert_refused("amy", "Offer(tuna, 60)", "the next lot is cod");
    for _ in 0..2 {
        conduct(&mut it);
    }
    it.assert_refused("amy", "Bid(60)", "only the role buyer");
    it.say("ann", "Bid");
    it.assert_refused("amy", "Sold(ann, cod, 60)", "can be said in: closed");
    it.wait(2);
    it.assert_refused("amy", "Sold(bob, cod, 60)", "ann has won");
    it.assert_refused("amy", "Sold(ann, cod, 1)", "ann has won");
    it.assert_refused("amy", "Quote(55)", "somebody has bid");
    it.assert_refused("amy", "Collision(75)", "no collision");
    it.assert_refused("amy", "Withdrawn(cod)", "not over");
}

#[test]
fn a_house_buyer_who_has_won_is_not_taken_for_a_person_of_that_name() {
    let mut it = with_amy_as_auctioneer(&["ann"]);
    for namesake in &["House buyer 1", "House buyer 2"] {
        it.society.join(namesake, CREDIT);
    }
    it.say("ann", "HouseBuyers(true)");
    while it.sayable("amy") != ["Sold"] {
        conduct(&mut it);
        it.tick();
    }
    it.say("ann", "HouseBuyers(false)");
    conduct(&mut it);
    assert!(it.last(RecordKind::Obligation).is_scripted);
}

#[test]
fn with_no_lots_the_auction_waits_for_some() {
    let mut it = Fixture::market(&["ann"]);
    it.wait_for("Quote");
    it.set("lots", "[]");
    it.wait_for("Withdrawn");
    it.wait(60);
    assert_eq!((it.heard(), it.society.take_faults()), (vec![], vec![]));
    assert_eq!(it.board("ann").headline, "Every lot has been offered");
    it.set("lots", r#"[{ fish = "tuna", start = 9, reserve = 1 }]"#);
    it.wait_for("Offer(tuna, 9)");
}

#[test]
fn no_odd_setting_stops_the_auction() {
    let most = limits::NUMBER;
    let lots =
        |start: i64, reserve: i64| ("lots", format!("[{{ fish = 'cod', start = {start}, reserve = {reserve} }}]"));
    let mut odd = vec![lots(0, 0), lots(-5, -9), lots(10, 50), lots(most, most), ("seconds", "-1".into())];
    odd.extend([0, -most].map(|value| ("most_collisions", value.to_string())));
    for setting in ["step", "penalty"] {
        odd.extend([0, -most, most].map(|value| (setting, value.to_string())));
    }
    for (setting, value) in odd {
        let mut it = Fixture::market(&["ann", "bob", "cat"]);
        it.set(setting, &value);
        for buyer in &["ann", "bob"] {
            it.set_credit(buyer, most);
        }
        it.set_credit("cat", 0);
        for _ in 0..60 {
            it.wait(1);
            for buyer in &["ann", "bob", "cat"] {
                _ = send(&mut it.society, buyer, "Bid");
            }
        }
        assert_eq!(it.society.take_faults(), [""; 0], "{setting} = {value}");
        assert!(!it.all(RecordKind::Sanction).is_empty(), "{setting} = {value}");
    }
}
