//! Doors, seats and roles.

use std::collections::BTreeSet;

use courtyard_institution::{Record, Society};

use super::{Oracle, Verdict};

pub const GARDEN: &str = "garden";
const MARKET: &str = "SimpleInstitution";

pub const PLACES: [(&str, &str); 17] = [
    (MARKET, GARDEN),
    (MARKET, "root"),
    (MARKET, "rootToRegistration"),
    (MARKET, "Registration"),
    (MARKET, "toMeeting"),
    (MARKET, "Meeting"),
    (MARKET, "toTrade"),
    (MARKET, "Trade"),
    ("DogShow", "Lobby"),
    ("DogShow", "toRing"),
    ("DogShow", "Ring"),
    ("Club", "Hall"),
    ("Club", "toRooms"),
    ("Club", "Table"),
    ("Club", "toGallery"),
    ("Club", "Gallery"),
    ("Club", "toHall"),
];

/// The last [`ONE_WAY`] lead only from the first place to the second.
pub const DOORS: [(&str, &str); 18] = [
    (GARDEN, "root"),
    ("root", "rootToRegistration"),
    ("rootToRegistration", "Registration"),
    ("Registration", "toMeeting"),
    ("toMeeting", "Meeting"),
    ("Meeting", "toTrade"),
    ("toTrade", "Trade"),
    (GARDEN, "Lobby"),
    ("Lobby", "toRing"),
    ("toRing", "Ring"),
    (GARDEN, "Hall"),
    ("Hall", "toRooms"),
    ("Hall", "toGallery"),
    ("toRooms", "Table"),
    ("toGallery", "Gallery"),
    ("Table", "toHall"),
    ("Gallery", "toHall"),
    ("toHall", "Hall"),
];
const ONE_WAY: usize = 5;

/// A scene, the roles that share some of its seats, and how many those are.
const SEATS: [(&str, &[&str], usize); 14] = [
    ("root", &["guest", "receptionist", "auctioneer"], 200),
    ("Registration", &["guest", "auctioneer"], 200),
    ("Registration", &["receptionist"], 1),
    ("Meeting", &["guest", "receptionist", "auctioneer"], 200),
    ("Trade", &["buyer"], 40),
    ("Trade", &["auctioneer"], 1),
    ("Lobby", &["visitor", "judge"], 200),
    ("Ring", &["visitor"], 40),
    ("Ring", &["handler"], 12),
    ("Ring", &["judge"], 1),
    ("Hall", &["member"], 9),
    ("Hall", &["steward"], 1),
    ("Table", &["player"], 2),
    ("Gallery", &["critic"], 2),
];
const INCOMPATIBLE: [[&str; 2]; 3] = [["auctioneer", "buyer"], ["judge", "handler"], ["critic", "player"]];

pub fn institution_of(place: &str) -> &'static str {
    PLACES.iter().find(|(_, it)| *it == place).unwrap().0
}

pub fn is_staff(role: &str) -> bool {
    ["receptionist", "auctioneer", "judge", "steward"].contains(&role)
}

fn newcomer(institution: &str) -> &'static str {
    match institution {
        MARKET => "guest",
        "DogShow" => "visitor",
        _ => "member",
    }
}

#[derive(Default)]
pub struct Visitor {
    pub place: &'static str,
    pub instance: Option<u32>,
    pub role: String,
    pub played: BTreeSet<String>,
    pub away_since: Option<u64>,
    pub is_logged_in: bool,
    pub has_dog: bool,
    /// The other half of their group.
    pub mate: Option<String>,
}

impl Visitor {
    pub fn is_in(&self, place: &str, instance: Option<u32>) -> bool {
        self.instance == instance && self.place == place
    }

    pub fn has_lapsed(&self, now: u64) -> bool {
        self.away_since
            .is_some_and(|since| now >= since + if institution_of(self.place) == "Club" { 20_000 } else { 60_000 })
    }
}

impl Oracle<'_> {
    pub(super) fn visitor(&mut self, person: &str) -> Result<&mut Visitor, String> {
        self.visitors.get_mut(person).ok_or_else(|| format!("{person} is not inside"))
    }

    pub(super) fn room(&self, place: &str, instance: Option<u32>) -> impl Iterator<Item = (&String, &Visitor)> {
        self.visitors.iter().filter(move |(_, it)| it.is_in(place, instance))
    }

    pub(super) fn compare_visit(&self, person: &str, society: &Society) -> Verdict {
        let theirs = society.visit(person).map(|it| (&*it.place, it.instance, &it.role, it.away_since));
        let mine = self.visitors.get(person).map(|it| (it.place, it.instance, &it.role, it.away_since));
        ensure!(theirs == mine, "{person} is at {theirs:?}, and should be at {mine:?}");
        Ok(())
    }

    /// A door sends two messages. The person moves with the second.
    pub(super) fn follow_move(&mut self, record: &Record, to: &'static str) -> Verdict {
        let person = &record.by;
        let from = self.visitors.get(person).map_or(GARDEN, |it| it.place);
        let is_first = record.step.is_some();
        let institution = institution_of(if to == GARDEN { from } else { to });
        let expected = match if is_first { from } else { to } {
            GARDEN => format!("{}Institution({institution})", if is_first { "Enter" } else { "Exit" }),
            place => {
                let kind = if SEATS.iter().any(|(scene, ..)| *scene == place) { "Scene" } else { "Transition" };
                format!("{}{kind}({place})", if is_first { "Exit" } else { "Enter" })
            }
        };
        ensure!(record.message == expected, "it should be {expected}");
        if is_first {
            return self.check_door(person, from, to);
        } else if to == GARDEN {
            self.visitors.remove(person);
            return Ok(());
        } else if from == GARDEN {
            let post = self.appointments.get(&(person.clone(), institution.into()));
            let role = post.map_or(newcomer(institution), |it| it).into();
            self.visitors.insert(person.clone(), Visitor { role, ..Visitor::default() });
        }
        if to == "Table" {
            self.check_seating(person, record.instance)?;
        }
        let has_room_to_compete = self.room("Ring", Some(1)).filter(|(_, it)| it.role == "handler").count() < 12;
        let visitor = self.visitor(person)?;
        let role = match (to, visitor.role.as_str()) {
            ("Trade", "guest") => "buyer",
            ("Meeting", "buyer") => "guest",
            ("Ring", "visitor") if visitor.has_dog && has_room_to_compete && !visitor.played.contains("judge") => {
                "handler"
            }
            ("Lobby", "handler") => "visitor",
            ("Table", "member") => "player",
            ("Gallery", "member") => "critic",
            ("Hall", "player" | "critic") => "member",
            (_, same) => same,
        }
        .to_owned();
        visitor.place = to;
        visitor.instance = record.instance;
        visitor.mate.take_if(|_| to != "Table");
        self.cast(person, &role)
    }

    fn check_door(&self, person: &str, from: &'static str, to: &'static str) -> Verdict {
        ensure!(self.is_present(person), "{person} is not here");
        ensure!(
            DOORS.contains(&(from, to)) || DOORS[..DOORS.len() - ONE_WAY].contains(&(to, from)),
            "there is no door"
        );
        if let Some(visitor) = self.visitors.get(person) {
            ensure!(to != "toMeeting" || visitor.is_logged_in, "they passed without logging in");
            ensure!(from != "Trade" || !self.market.bidders.contains(person), "they left while their bid stood");
            ensure!(
                from != "Table" || !self.club.games.contains(&visitor.instance.unwrap()),
                "they left during a game"
            );
        }
        self.check_unbarred(person, to)
    }

    /// Gives somebody a role where they stand, which must have a seat for it.
    fn cast(&mut self, person: &str, role: &str) -> Verdict {
        let visitor = self.visitor(person)?;
        visitor.role = role.into();
        visitor.played.insert(role.into());
        let has_played = |pair: &[&str; 2]| pair.iter().all(|role| visitor.played.contains(*role));
        ensure!(!INCOMPATIBLE.iter().any(has_played), "{:?} are incompatible", visitor.played);
        let (place, instance @ Some(number)) = (visitor.place, visitor.instance) else { return Ok(()) };
        ensure!(number == 1 || (place, number) == ("Table", 2), "there is no such instance");
        let seat = SEATS.iter().find(|(scene, roles, _)| *scene == place && roles.contains(&role));
        let (_, roles, most) = seat.ok_or_else(|| format!("{place} has no seat for the role {role}"))?;
        let seated = self.room(place, instance).filter(|(_, it)| roles.contains(&it.role.as_str())).count();
        ensure!(seated <= *most, "{place} is overfilled");
        Ok(())
    }

    pub(super) fn expel(&mut self, person: &str) -> Verdict {
        let visitor = self.visitors.remove(person).ok_or("they were not inside")?;
        if !self.to_expel.remove(person) {
            let is_held = self.paused.contains_key(visitor.place);
            ensure!(visitor.has_lapsed(self.now) && !is_held, "they were expelled for no reason");
            self.tally.note("lapse");
        }
        Ok(())
    }

    /// The role may be taken at once or on the next visit, so long as no rule is broken.
    pub(super) fn appoint(&mut self, person: &str, role: &str, society: &Society) -> Verdict {
        let (scene, ..) = SEATS.iter().find(|(_, roles, _)| roles.contains(&role)).unwrap();
        self.appointments.insert((person.into(), institution_of(scene).into()), role.into());
        if society.visit(person).is_some_and(|it| it.role == role) { self.cast(person, role) } else { Ok(()) }
    }

    pub(super) fn dismiss(&mut self, person: &str, society: &Society) -> Verdict {
        self.appointments.retain(|(holder, _), _| holder != person);
        match self.visitors.get(person).filter(|it| is_staff(&it.role)) {
            Some(visitor) if society.visit(person).is_some() => {
                self.cast(person, newcomer(institution_of(visitor.place)))?
            }
            Some(_) => _ = self.to_expel.insert(person.into()),
            None => {}
        }
        Ok(())
    }
}
