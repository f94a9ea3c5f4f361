//! Tests of errands: orders that a rule file defines for agents, such as buying at the fish market.

use courtyard_eval::market::Hall;
use courtyard_protocol::OrderReport;
use courtyard_world::{Garden, SavedPerson};

use crate::agents::reports;
use crate::{hall, hall_in, win_a_lot};

/// Waits until a person has `count` reports on finished orders, and returns them.
fn finish(hall: &mut Hall, person: usize, count: usize) -> Vec<OrderReport> {
    assert!((0..4).any(|_| hall.until(|hall| reports(hall, person).len() >= count)), "it hung");
    reports(hall, person).into_iter().cloned().collect()
}

/// Returns a person's credit and their number of goods, and asserts that they owe nothing.
fn purse(hall: &Hall, person: usize) -> (i64, i64) {
    let standing = &hall.people[person].view().standing;
    assert!(standing.obligations.is_empty());
    (standing.credit, standing.goods.iter().map(|it| it.count).sum())
}

/// Returns the lines of a report that contain `word`.
fn said<'a>(report: &'a OrderReport, word: &str) -> Vec<&'a str> {
    report.lines.iter().map(String::as_str).filter(|line| line.contains(word)).collect()
}

#[test]
fn queued_errands_wait_for_their_lots_and_keep_to_their_limits() {
    let mut hall = hall(&[]);
    for it in &["Do:buy(SALMON,52)", "Do:Buy(limit = 40, fish = cod, 2)", "Do:ExitInstitution()"] {
        hall.people[0].command(it);
    }
    let reports = finish(&mut hall, 0, 3);
    let orders = Vec::from_iter(reports.iter().map(|it| (it.order.as_str(), it.failure.clone())));
    assert_eq!(orders, [("Buy(salmon, 52)", None), ("Buy(cod, 40, quantity = 2)", None), ("ExitInstitution()", None)]);
    assert_eq!(said(&reports[0], "Bought"), ["Bought the salmon for 50"]);
    assert_eq!(said(&reports[1], "Bought"), ["Bought the cod for 40"; 2]);
    assert_eq!((purse(&hall, 0), hall.people[0].place()), ((870, 3), "garden"));
}

#[test]
fn a_budget_or_a_thin_purse_holds_a_bid_back() {
    let mut hall = hall(&[]);
    hall.people[0].command("Do:Buy(cod, 40, quantity: 3, budget: 70)");
    let report = finish(&mut hall, 0, 1).remove(0);
    assert_eq!(report.failure.as_deref(), Some("the budget is spent, with 2 of 3 won, for 70 credit"));
    assert_eq!(said(&report, "Held back Bid(35)"), ["Held back Bid(35): only 30 of the budget is left"]);
    assert_eq!(purse(&hall, 0), (930, 2));

    for it in &["host credit ann 26", "Do:Buy(cod, 40)"] {
        hall.people[0].command(it);
    }
    assert_eq!(finish(&mut hall, 0, 2)[1].failure, None);
    assert_eq!(purse(&hall, 0), (1, 3), "it was never fined for a bid that it could not cover");
}

#[test]
fn an_errand_expires_but_not_between_its_bid_and_its_payment() {
    let mut hall = hall(&[]);
    for it in &["Do:Buy(cod, 5, expiry = 2 min)", "Do:Buy(cod, 40, expiry = 10)"] {
        hall.people[0].command(it);
    }
    let reports = finish(&mut hall, 0, 2);
    assert_eq!(reports[0].failure.as_deref(), Some("its time ran out before its turn came"));
    assert_eq!(
        reports[1].failure.as_deref(),
        Some("its time ran out while waiting in Trade for its chance, with nothing won")
    );
    assert_eq!(said(&reports[1], "withdrawn")[0], "The cod was withdrawn, unsold at 20");

    assert!(hall.until(|hall| hall.people[0].suggestion("Bid") == Some(100)));
    hall.people[0].command("Do:Buy(tuna, 100, expiry = 1)");
    assert_eq!((finish(&mut hall, 0, 3).remove(2).failure, purse(&hall, 0)), (None, (900, 1)));
}

#[test]
fn two_agents_collide_and_the_loser_says_why() {
    let mut hall = hall(&["bo"]);
    hall.admit_all("Trade");
    for it in &mut hall.people {
        it.command("Do:Buy(hake, 30)");
    }
    let reports = [0, 1].map(|person| finish(&mut hall, person, 1).remove(0));
    assert!(
        reports.iter().all(|it| said(it, "collided").len() == 3 && said(it, "Bought the hake").len() == 1),
        "{reports:?}"
    );
    assert_eq!(reports.iter().map(|it| said(it, "who won the draw").len()).sum::<usize>(), 1);
}

#[test]
fn a_recorded_bid_is_never_repeated_unasked() {
    let mut hall = hall(&[]);
    hall.admit_all("Trade");
    win_a_lot(&mut hall, 0);
    hall.people[0].command("Do:EnterScene(Meeting)");
    assert!(finish(&mut hall, 0, 1)[0].failure.as_ref().unwrap().contains("say Pay(60)"));
    for line in &["Pay()", "goto garden"] {
        hall.one(0, line);
    }
    hall.people[0].events.clear();
    for it in &["Do:EnterScene(Trade)", "Do:ExitScene(Trade)", "Do:EnterScene(Trade)"] {
        hall.people[0].command(it);
    }
    assert!(finish(&mut hall, 0, 3).iter().all(|it| it.failure.is_none()));
    hall.wait(60.0);
    assert!(!hall.people[0].accepted().any(|it| it.starts_with("Bid")));
    assert_eq!(purse(&hall, 0), (940, 1));
}

#[test]
fn done_is_not_told_before_the_purchase_is_committed() {
    let mut hall = hall(&[]);
    hall.people[0].command("Do:Buy(cod, 60)");
    hall.is_disk_stalled = true;
    assert!(hall.until(|hall| hall.world.now() > 100 && !hall.people[0].link.is_driven()));
    assert!(reports(&hall, 0).is_empty());
    hall.is_disk_stalled = false;
    hall.tick();
    assert_eq!((reports(&hall, 0).len(), purse(&hall, 0)), (1, (940, 1)));
}

#[test]
fn an_errand_that_ends_while_its_person_is_being_loaded_is_not_run_again() {
    let mut hall = hall(&["bo"]);
    hall.people[1].command("Do:Buy(cod, 60)");
    hall.tick();
    hall.world.leave(1);
    hall.world.set_joining(1, true);
    hall.wait(120.0);
    hall.world.join(1, "bo", SavedPerson::default()).unwrap();
    hall.world.set_joining(1, false);
    hall.tick();
    assert_eq!(said(reports(&hall, 1)[0], "Bought"), ["Bought the cod for 60"]);
}

#[test]
fn the_errand_in_the_docs_runs_in_the_tea_shop() {
    let blocks =
        include_str!("../../docs/institutions.md").split("```toml").skip(1).filter_map(|it| it.split("```").next());
    let rules = String::from_iter(blocks.filter(|it| it.contains("TeaShop") || it.contains("[errands.")));
    let mut hall = hall_in(Garden::from_bytes(rules.as_bytes()).unwrap(), &[]);
    hall.people[0].command("Do:Tea(2, quantity = 2, budget = 16)");
    let report = finish(&mut hall, 0, 1).remove(0);
    assert_eq!((&report.failure, said(&report, "Had"), purse(&hall, 0)), (&None, vec!["Had tea for 8"; 2], (984, 4)));
}

#[test]
fn what_the_person_wins_by_their_own_bid_is_not_the_errands() {
    let mut hall = hall(&[]);
    hall.people[0].command("Do:Buy(cod, 40, budget = 40)");
    win_a_lot(&mut hall, 0);
    hall.people[0].command("Pay()");
    let report = finish(&mut hall, 0, 1).remove(0);
    assert_eq!((said(&report, "Bought"), said(&report, "own bid").len()), (vec!["Bought the cod for 40"], 1));
    assert_eq!(purse(&hall, 0), (900, 2));
}

#[test]
fn in_a_scene_of_one_state_an_errand_repeats_retries_and_gives_up() {
    let rules = r#"
        name = "Bakery"
        roles.guest = {}
        goods.bun = {}
        settings.stocked = true
        messages.Take = { particle = "request" }
        [scenes.Shop]
        roles.guest = {}
        [[scenes.Shop.arcs]]
        message = "Take()"
        sender = "guest"
        guard = { if = "stocked", else = "sold out" }
        effects = ["pay(sender, house, 3)", "give(house, sender, 'bun', 1)"]
        [errands.Buns]
        scene = "Shop"
        says = { say = "Take()", cost = 3 }
        hears = { on = "Take()", wins = true, cost = 3, text = "A bun" }"#;
    let mut hall = hall_in(Garden::from_bytes(rules.as_bytes()).unwrap(), &[]);
    for it in &["host set stocked false", "Do:Buns()", "Do:Buns(quantity = 3)"] {
        hall.people[0].command(it);
    }
    assert_eq!(finish(&mut hall, 0, 1)[0].failure.as_deref(), Some("Take() was refused: sold out"));
    assert!(hall.world.now() < 2400);
    hall.wait(30.0);
    hall.people[0].command("host set stocked true");
    assert_eq!((finish(&mut hall, 0, 2).remove(1).failure, purse(&hall, 0)), (None, (991, 3)));
}
