//! Random actions by many people in three institutions, watched by an oracle that shares no code with the runtime.

/// Ends a run with a complaint unless something holds.
macro_rules! ensure {
    ($holds:expr, $($complaint:tt)+) => {
        if !$holds {
            return Err(format!($($complaint)+));
        }
    };
}

mod crowd;
mod oracle;
mod trial;

use std::collections::BTreeMap;

use crate::fixture::{CLUB, MARKET, SHOW, assert_has, edited, read};
use trial::Trial;

type Verdict = Result<(), String>;

/// How often each thing has happened.
#[derive(Debug, Default)]
struct Tally(BTreeMap<String, u64>);

impl Tally {
    fn note(&mut self, event: &str) {
        match self.0.get_mut(event) {
            Some(count) => *count += 1,
            None => _ = self.0.insert(event.into(), 1),
        }
    }
}

/// The largest is more than Trade seats.
const CROWDS: [usize; 5] = [16, 4, 24, 10, 60];

/// A run that missed one of these would prove little about it.
const MUST_HAPPEN: &str = "Login, Sold, Collision, Withdrawn, Pay, Answered, Award, Gift, Buy, Hand, Lend, Repay, \
    Whisper, Promise, Keep, Deal, Play, Review, drawn winner, house buyer's win, fined bid, expelled bidder, \
    expelled debtor, prize, sanction of payment, sanction of loan, group, second table, lapse, person as staff, \
    scene abandoned, restart, restart with an edit, used good, button pressed, Trade is full, Ring is full, \
    Hall is full, Gallery is full, Table is full, obligation bars, is incompatible, may leave in, not complete, \
    is paused";

#[test]
fn a_million_random_actions_break_no_rule() {
    let files = [MARKET, SHOW, CLUB];
    // A longer search runs this again with other seeds.
    let first_seed = std::env::var("COURTYARD_SEED").map_or(0, |seed| seed.parse().unwrap());
    let rules = Trial::editions(&files);
    let mut tally = Tally::default();
    for (seed, people) in (first_seed..).zip(CROWDS.repeat(2)) {
        Trial::run(&rules, seed, people, 100_000, &mut tally).unwrap_or_else(|it| panic!("seed {seed}: {it}"));
    }
    println!("{tally:?}");
    for event in MUST_HAPPEN.split(", ") {
        assert!(tally.0.get(event).is_some_and(|count| *count >= 10), "too little of {event}: {tally:?}");
    }
}

#[test]
fn the_oracle_notices_rules_that_are_not_the_ones_it_knows() {
    let files = [MARKET, SHOW, CLUB];
    let rules = read(&files);
    for (file, from, to, complaint) in [
        (0, r#"if = "me.logged_in""#, r#"if = "true""#, "without logging in"),
        (0, "price * 125", "price * 120", "not a quarter higher"),
        (0, "fine(sender, max(penalty, 0))", "fine(sender, 1)", "holds"),
        (0, r#"bars = ["Bid", "Meeting"]"#, r#"bars = ["Meeting"]"#, "is barred"),
        (0, "receiver = \"auctioneer\"\nsuggest", "suggest", "heard by"),
        (1, "answered += [who]", "answered = []", "not in the running"),
        (2, "critic = { max = 2 }", "critic = { max = 3 }", "overfilled"),
        (2, r#", incompatible = "player""#, "", "incompatible"),
        (2, "gather = { member = 2 }", "", "no group"),
        (2, r#", leave = "waiting""#, "", "during a game"),
        (2, "deadline = 20", "deadline = 25", "overdue"),
    ] {
        let mut altered = rules.clone();
        altered[file] = read(&[&edited(files[file], from, to)]).remove(0);
        let verdict = Trial::run(&[altered], 0, CROWDS[0], 100_000, &mut Tally::default());
        assert_has(&verdict.expect_err(from), complaint);
    }
}
