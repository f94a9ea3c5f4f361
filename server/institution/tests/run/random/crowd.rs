//! People who mostly do sensible things, so that they get deep into the buildings, and often do not.

use courtyard_institution::{Order, Society};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::oracle::building::{DOORS, GARDEN, PLACES, institution_of};
use crate::fixture::PASSWORD;

/// The ways from the garden to each room worth staying in.
const WAYS: [&[&str]; 5] = [
    &[GARDEN, "root", "rootToRegistration", "Registration", "toMeeting", "Meeting", "toTrade", "Trade"],
    &[GARDEN, "Lobby", "toRing", "Ring"],
    &[GARDEN, "Hall"],
    &[GARDEN, "Hall", "toRooms", "Table"],
    &[GARDEN, "Hall", "toGallery", "Gallery"],
];
/// How many actions it is before most people want to be somewhere else.
const FASHION_LASTS: usize = 10_000;
/// The market and the ring take longest to reach, and have most rules.
const FASHIONS: [usize; 10] = [0, 1, 2, 0, 3, 1, 4, 0, 0, 1];
const TRICKS: [&str; 3] = ["sit", "down", "spin"];
const GOODS: [&str; 3] = ["cod", "sardine", "token"];

#[derive(Debug)]
pub enum Action {
    Walk {
        institution: &'static str,
        place: &'static str,
    },
    Say(String),
    /// One of the messages that they are offered, with its suggestions.
    Press(usize),
    Join,
    DropOut,
    HaveDog(bool),
    Answer(&'static str),
    Use(&'static str),
    Wait(u64),
    Host(Order),
    Restart,
}

pub struct Crowd {
    random: ChaCha8Rng,
    names: Vec<String>,
    /// For each person, one of [`WAYS`].
    goals: Vec<usize>,
    actions: usize,
}

impl Crowd {
    pub fn new(seed: u64, people: usize) -> Self {
        let names = (0..people).map(|number| format!("p{number}")).collect();
        Self { random: ChaCha8Rng::seed_from_u64(seed), names, goals: vec![0; people], actions: 0 }
    }

    pub fn next(&mut self, society: &Society) -> (String, Action) {
        let index = self.random.random_range(0..self.names.len());
        let person = self.names[index].clone();
        if self.actions.is_multiple_of(FASHION_LASTS) {
            self.goals.fill(FASHIONS[self.actions / FASHION_LASTS % FASHIONS.len()]);
        } else if self.random.random_ratio(1, 10 * self.names.len() as u32) {
            self.goals[index] = self.random.random_range(0..WAYS.len());
        }
        self.actions += 1;
        let visit = society.visit(&person);
        let place = visit.map_or(GARDEN, |visit| &visit.place);
        let action = match self.random.random_range(0..10_000) {
            0..2500 if visit.is_some_and(|it| it.away_since.is_some()) => Action::Join,
            0..2500 => self.onward(index, place).unwrap_or_else(|| self.remark(&person, place)),
            2500..2900 => walk(place, self.neighbour(place)),
            2900..3400 => Action::Walk { institution: self.pick(&PLACES).0, place: self.pick(&PLACES).1 },
            3400..4600 => Action::Press(self.random.random_range(0..60)),
            4600..6000 => self.remark(&person, place),
            6000..6600 => {
                let elsewhere = self.pick(&PLACES).1;
                self.remark(&person, elsewhere)
            }
            6600..6900 => Action::Join,
            6900..6960 => Action::DropOut,
            6960..7400 => Action::HaveDog(self.random.random_ratio(9, 10)),
            7400..7900 => Action::Answer(self.pick(&TRICKS)),
            7900..8000 => Action::Use(self.pick(&GOODS)),
            8000..8150 => Action::Host(self.order(person.clone())),
            8150..8152 => Action::Restart,
            _ => Action::Wait(self.pick(&[0, 50, 50, 300, 700, 1000, 2000])),
        };
        (person, action)
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.random).unwrap().clone()
    }

    fn neighbour(&mut self, place: &str) -> &'static str {
        let doors = DOORS.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        self.pick(&doors.filter(|(from, _)| *from == place).map(|(_, to)| to).collect::<Vec<_>>())
    }

    /// The next door towards their goal, by way of the garden if need be. None when they are there.
    fn onward(&self, index: usize, place: &str) -> Option<Action> {
        let position = |way: &[&str]| way.iter().position(|it| *it == place);
        let way = WAYS[self.goals[index]];
        let next = match (position(way), place) {
            (Some(here), _) => way.get(here + 1)?,
            (_, "Table" | "Gallery") => "toHall",
            (_, "toHall") => "Hall",
            _ => WAYS.iter().find_map(|way| Some(way[position(way)? - 1]))?,
        };
        Some(walk(place, next))
    }

    /// Something that belongs in a place, with values that may be wrong.
    fn remark(&mut self, person: &str, place: &str) -> Action {
        let forms: &[&str] = match place {
            "Registration" => &["Login(ME, SECRET)", "login( ME,SECRET )", "Login(WHO, SECRET)", "Login(ME, wrong)"],
            "Trade" => &[
                "Bid(PRICE)",
                "Bid(PRICE)",
                "Pay(PRICE)",
                "Offer(cod, PRICE)",
                "Quote(PRICE)",
                "Collision(PRICE)",
                "Sold(WHO, cod, PRICE)",
                "Withdrawn(cod)",
                "HouseBuyers(yes)",
            ],
            "Ring" => &["Compete", "Call(spin)", "Award(done)", "Answered(ME, sit)"],
            "Hall" => &[
                "Gift(WHO, FEW)",
                "Buy(FEW)",
                "Hand(WHO, FEW)",
                "Lend(WHO, ME, FEW)",
                "Lend(ME, WHO, FEW)",
                "Repay(WHO, FEW)",
                "Whisper(WHO, psst)",
                "Promise(FEW)",
                "Keep(FEW)",
            ],
            "Table" | "Gallery" => &["Deal", "Play", "Review(good)"],
            _ => &["Bid", "Bid(", "Bid(1, 2)", "Dance()", "EnterScene(Trade)", "Gift(nobody, 1)", ""],
        };
        let other = self.names.choose(&mut self.random).unwrap().clone();
        let price = self.random.random_range(-1..18) * 5;
        let few = self.random.random_range(-1..10);
        let typed = self.pick(forms).replace("ME", person).replace("WHO", &other).replace("SECRET", PASSWORD);
        Action::Say(typed.replace("PRICE", &price.to_string()).replace("FEW", &few.to_string()))
    }

    fn order(&mut self, person: String) -> Order {
        let scene = self.pick(&["Trade", "Ring", "Hall", "Table", "Registration"]).into();
        match self.random.random_range(0..100) {
            0..3 => Order::Pause { scene },
            3..28 => Order::Open { scene },
            28..31 => Order::Reset { scene },
            31..35 => {
                Order::Appoint { person, role: self.pick(&["auctioneer", "receptionist", "judge", "steward"]).into() }
            }
            35..55 => Order::Dismiss { person },
            55..85 => Order::Credit { people: vec![person], amount: self.pick(&[-1, 0, 15, 35, 70, 300, 1000]) },
            _ => {
                let (setting, values) = self.pick(&[
                    ("step", [0, 5, 20]),
                    ("penalty", [0, 20, 50]),
                    ("most_collisions", [0, 1, 3]),
                    ("SimpleInstitution.seconds", [0, 2, 3]),
                    ("calls", [0, 2, 5]),
                    ("prize", [-5, 100, 77]),
                    ("stake", [-1, 3, 7]),
                ]);
                Order::Set { setting: setting.into(), value: self.pick(&values).to_string() }
            }
        }
    }
}

fn walk(from: &str, place: &'static str) -> Action {
    Action::Walk { institution: institution_of(if place == GARDEN { from } else { place }), place }
}
