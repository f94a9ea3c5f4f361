//! Measures the fish market's auction in three cases: a crowd at the door of a small room, a bidder with a slow
//! connection, and a class of thirty bidders.

mod hall;

use courtyard_protocol::seconds;
use courtyard_world::Garden;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::report::{Figure, Report, Target};
pub use hall::{Client, Hall, PASSWORD};

const CLASS: usize = 30;
const CLASS_LOTS: usize = 10;
/// The range of a bidder's reaction time, from seeing a price to pressing the key.
const REACTION_TICKS: std::ops::Range<u64> = 4..24;

/// Measures the fish market's room capacity, its fairness to a slow connection, and an auction for a whole class.
/// `lots` is how many lots are auctioned in the test of fairness.
pub fn measure(lots: usize, seed: u64) -> Report {
    let groups = [("seats", scramble(seed)), ("delay", duel(lots, seed)), ("class", class(seed))];
    Report(
        groups
            .into_iter()
            .flat_map(|(group, figures)| figures.into_iter().map(move |it| Figure { group, ..it }))
            .collect(),
    )
}

fn shipped() -> Garden {
    Garden::shipped("garden").expect("it is shipped")
}

fn crowd(garden: Garden, people: usize, seed: u64) -> Hall {
    let mut hall = Hall::new(garden, seed);
    for index in 0..people {
        hall.join(&format!("buyer {index}"), 0);
    }
    hall
}

fn count(name: &'static str, count: usize, target: Target) -> Figure {
    Figure::mean(name, &[count as f64], target)
}

/// Checks a room's capacity: fifty people stand on one spot before a Trade room that seats ten, and set off together.
fn scramble(seed: u64) -> Vec<Figure> {
    let rules = Garden::shipped_rules("SimpleInstitution").expect("it is shipped").replace("max = 40", "max = 10");
    let mut hall = crowd(Garden::from_bytes(rules.as_bytes()).expect("only a number has changed"), 50, seed);
    hall.admit_all("toTrade");
    let map = hall.people[0].view().map.clone();
    let trade = map.places.iter().position(|place| place.name == "Trade").expect("it has that room") as u32;
    let (door, outward) =
        map.doors.iter().find_map(|door| Some((door.centre(), door.leads_from(trade)?.1))).expect("it has a door");
    let before = door + outward;
    let beyond = door - outward * 2.0;
    hall.all(&format!("walk {} {}", before.x, before.y));
    let trying = hall.people.iter().filter(|client| client.view().me.position.distance(before) < 0.01).count();

    for client in &mut hall.people {
        client.command(&format!("walk {} {}", beyond.x, beyond.y));
    }
    let inside = |hall: &Hall| hall.people.iter().filter(|client| client.place() == "Trade").count();
    hall.until(|hall| inside(hall) > 0);
    let in_one_tick = inside(&hall);
    hall.wait(5.0);
    let told = hall.people.iter().filter(|client| client.refusals().any(|reason| reason.contains("is full"))).count();
    vec![
        count("trying", trying, Target::AtLeast(50.0)),
        count("in_the_first_tick", in_one_tick, Target::AtLeast(10.0)),
        count("in_the_end", inside(&hall), Target::AtMost(10.0)),
        count("told_it_is_full", told, Target::AtLeast(40.0)),
    ]
}

/// A scripted buyer who bids at or below a limit, a moment after seeing the price, and pays for what they win.
struct Bidder {
    limit: i64,
    /// The bid that this bidder is about to make: the tick at which they will press the key, and the price that they
    /// saw.
    pending: Option<(u64, i64)>,
    /// The tick at which the auctioneer called the last price that this bidder reacted to, so that they react to each
    /// price only once.
    weighed: Option<u64>,
    is_paying: bool,
}

impl Bidder {
    fn new(limit: i64) -> Self {
        Self { limit, pending: None, weighed: None, is_paying: false }
    }

    fn act(&mut self, client: &mut Client, random: &mut ChaCha8Rng) {
        let now = client.view().tick;
        let call = client.view().board.as_ref().and_then(|board| board.timer).map(|(since, _)| since);
        if let Some(price) = client.suggestion("Bid").filter(|price| *price <= self.limit && self.weighed != call) {
            self.pending = Some((now + random.random_range(REACTION_TICKS), price));
            self.weighed = call;
        }
        if let Some((_, price)) = self.pending.take_if(|(at, _)| *at <= now) {
            client.command(&format!("Bid({price})"));
        }
        let owes = client.suggestion("Pay").is_some();
        if owes && !self.is_paying {
            client.command("Pay()");
        }
        self.is_paying = owes;
    }
}

fn fish(client: &Client) -> i64 {
    client.view().standing.goods.iter().map(|holding| holding.count).sum()
}

/// Checks that network delay gives no advantage in the auction. Two bidders, with delays of 0 and 300 ms, both bid at
/// the first price of every lot. Each should win half, unless the delayed bids arrive too late.
fn duel(lots: usize, seed: u64) -> Vec<Figure> {
    let mut hall = Hall::new(shipped(), seed);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let [near, far] = [("near", 0), ("far", 300)].map(|(name, delay_ms)| hall.join(name, delay_ms));
    hall.people[near].command("host credit all 100000000");
    hall.people[near].command("host pause Trade");
    hall.admit_all("Trade");
    hall.people[near].command("host open Trade");
    let mut bidders = [Bidder::new(i64::MAX), Bidder::new(i64::MAX)];
    for sold in 1..=lots as i64 {
        hall.until(|hall| {
            for (bidder, client) in bidders.iter_mut().zip(&mut hall.people) {
                bidder.act(client, &mut random);
            }
            hall.people.iter().map(fish).sum::<i64>() >= sold
        });
    }
    let wins = |person: usize| (0..fish(&hall.people[person])).map(move |_| person == far);
    // Allow three standard deviations. A fair coin strays farther than this once in about 400 runs.
    let least = (500.0 - 1500.0 / (lots as f64).sqrt()).round() / 1000.0;
    vec![
        Figure::share("won_at_0_ms", wins(near).chain(wins(far)).map(|by_far| !by_far), Target::AtLeast(least)),
        Figure::share("won_at_300_ms", wins(near).chain(wins(far)), Target::AtLeast(least)),
        count("bids_refused", hall.people.iter().flat_map(Client::refusals).count(), Target::AtMost(0.0)),
    ]
}

fn class(seed: u64) -> Vec<Figure> {
    let mut hall = crowd(shipped(), CLASS, seed);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    hall.people[0].command("host set repeat false");
    hall.people[0].command("host pause Trade");
    hall.admit_all("Trade");
    let seated = hall.people.iter().filter(|client| client.place() == "Trade").count();
    let at_doors = seconds(hall.world.now());
    hall.people[0].command("host open Trade");

    let mut bidders: Vec<Bidder> = (0..CLASS).map(|_| Bidder::new(0)).collect();
    let ended = |hall: &Hall| {
        hall.people[0].accepted().filter(|it| it.starts_with("Sold") || it.starts_with("Withdrawn")).count()
    };
    for lot in 1..=CLASS_LOTS {
        for bidder in &mut bidders {
            bidder.limit = random.random_range(10..=70);
        }
        hall.until(|hall| {
            for (bidder, client) in bidders.iter_mut().zip(&mut hall.people) {
                bidder.act(client, &mut random);
            }
            ended(hall) >= lot && hall.people.iter().all(|client| client.view().standing.obligations.is_empty())
        });
    }
    let sold = hall.people[0].accepted().filter(|it| it.starts_with("Sold")).count();
    vec![
        count("seated", seated, Target::AtLeast(CLASS as f64)),
        Figure::mean("seconds_to_be_seated", &[at_doors], Target::AtMost(120.0)),
        count("lots_finished", ended(&hall), Target::AtLeast(CLASS_LOTS as f64)),
        count("lots_sold", sold, Target::None),
        count("fish_delivered", hall.people.iter().map(fish).sum::<i64>() as usize, Target::AtLeast(sold as f64)),
        Figure::mean("minutes_of_bidding", &[(seconds(hall.world.now()) - at_doors) / 60.0], Target::None),
    ]
}
