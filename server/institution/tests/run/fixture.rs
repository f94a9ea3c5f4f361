//! A society, with a clock and the log that a server would keep for it.

use courtyard_institution::internal::Checkpoint;
use courtyard_institution::{
    Board, Books, Conflicts, Order, Passage, Record, RecordKind, Refusal, Rules, Sayable, Senses, Society,
};

pub const MARKET: &str = include_str!("../../../world/worlds/simple-institution.toml");
pub const SHOW: &str = include_str!("../../../world/worlds/dog-show.toml");
pub const CLUB: &str = include_str!("club.toml");
pub const PASSWORD: &str = "hunter2";
pub const CREDIT: i64 = 200;
pub const TICK_MS: u64 = 50;

pub fn senses() -> Senses {
    let mut senses = Senses::default();
    senses.facts = ["dog", "doing", "posture"].map(String::from).into();
    senses.reports = ["Performed", "Answered"].map(|report| (report.into(), vec!["trick".into()])).into();
    senses
}

pub fn read(files: &[&str]) -> Vec<Rules> {
    files.iter().map(|file| Rules::read(file, &senses()).unwrap_or_else(|report| panic!("{report}"))).collect()
}

/// The file with a change that is sure to have been made.
#[track_caller]
pub fn edited(file: &str, from: &str, to: &str) -> String {
    assert!(file.contains(from), "the file has no {from}");
    file.replace(from, to)
}

/// Sends a typed message, and checks its password as a server would.
pub fn send(society: &mut Society, person: &str, typed: &str) -> Result<(), Refusal> {
    let mut draft = society.read(person, typed)?;
    if draft.take_password().is_some_and(|password| password == PASSWORD) {
        draft.vouch();
    }
    society.say(person, draft)
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} does not have {part:?}");
}

pub struct Fixture {
    pub society: Society,
    pub now: u64,
    institution: String,
    log: Vec<Record>,
    seen: usize,
}

impl Fixture {
    pub fn new(file: &str) -> Self {
        Self::seeded(read(&[file]), 1)
    }

    pub fn seeded(rules: Vec<Rules>, seed: u64) -> Self {
        let institution = rules[0].name().into();
        let society = Society::open(rules, Books::default(), seed, 0).unwrap();
        Self { society, now: 0, institution, log: Vec::new(), seen: 0 }
    }

    /// The market, with these buyers in Trade.
    pub fn market(buyers: &[&str]) -> Self {
        let mut it = Self::new(MARKET);
        for buyer in buyers {
            it.go_to_trade(buyer);
        }
        it
    }

    /// These people have come in by the front door.
    pub fn with(file: &str, people: &[&str]) -> Self {
        let mut it = Self::new(file);
        for person in people {
            it.enter(person);
        }
        it
    }

    #[track_caller]
    pub fn enter(&mut self, person: &str) {
        self.society.join(person, CREDIT);
        let entrance = ["root", "Lobby", "Hall"]
            .into_iter()
            .find(|it| self.society.door(person, &self.institution, None, Some(it)) != Passage::NoWay);
        self.walk(person, &[entrance.unwrap()]);
    }

    #[track_caller]
    pub fn go_to_meeting(&mut self, person: &str) {
        self.enter(person);
        self.walk(person, &["rootToRegistration", "Registration"]);
        self.say(person, &format!("Login({person}, {PASSWORD})"));
        self.walk(person, &["toMeeting", "Meeting"]);
    }

    #[track_caller]
    pub fn go_to_trade(&mut self, person: &str) {
        self.go_to_meeting(person);
        self.walk(person, &["toTrade", "Trade"]);
    }

    pub fn try_walk(&mut self, person: &str, place: &str) -> Result<(), Refusal> {
        self.society.walk(person, &self.institution, Some(place).filter(|it| *it != "garden"))
    }

    #[track_caller]
    pub fn walk(&mut self, person: &str, places: &[&str]) {
        for place in places {
            self.try_walk(person, place).unwrap();
        }
    }

    #[track_caller]
    pub fn say(&mut self, person: &str, typed: &str) {
        send(&mut self.society, person, typed).unwrap();
    }

    #[track_caller]
    pub fn order(&mut self, order: Order) {
        self.society.order("host", order).unwrap();
    }

    #[track_caller]
    pub fn set(&mut self, setting: &str, value: &str) {
        self.order(Order::Set { setting: setting.into(), value: value.into() });
    }

    #[track_caller]
    pub fn set_credit(&mut self, person: &str, amount: i64) {
        self.order(Order::Credit { people: vec![person.into()], amount });
    }

    #[track_caller]
    pub fn appoint(&mut self, person: &str, role: &str) {
        self.society.join(person, CREDIT);
        self.order(Order::Appoint { person: person.into(), role: role.into() });
    }

    #[track_caller]
    pub fn assert_shut(&mut self, person: &str, place: &str, reason: &str) -> Refusal {
        self.assert_no_change(reason, |it| it.try_walk(person, place))
    }

    #[track_caller]
    pub fn assert_refused(&mut self, person: &str, typed: &str, reason: &str) -> Refusal {
        self.assert_no_change(reason, |it| send(&mut it.society, person, typed))
    }

    #[track_caller]
    pub fn assert_disobeyed(&mut self, order: Order, reason: &str) {
        self.assert_no_change(reason, |it| it.society.order("host", order));
    }

    #[track_caller]
    fn assert_no_change(&mut self, reason: &str, act: impl FnOnce(&mut Self) -> Result<(), Refusal>) -> Refusal {
        let before = self.society.books();
        let refusal = act(self).unwrap_err();
        assert_has(&refusal.reason, reason);
        assert_eq!(self.society.books(), before);
        refusal
    }

    pub fn wait(&mut self, seconds: u64) {
        for _ in 0..seconds * 1000 / TICK_MS {
            self.tick();
        }
    }

    pub fn tick(&mut self) {
        self.now += TICK_MS;
        self.society.advance(self.now);
    }

    /// Lets time pass until a new message starts like this, and returns all the new ones.
    #[track_caller]
    pub fn wait_for(&mut self, start: &str) -> Vec<String> {
        let mut heard = Vec::new();
        for _ in 0..300_000 / TICK_MS {
            let news = self.heard();
            let is_there = news.iter().any(|message| message.starts_with(start));
            heard.extend(news);
            if is_there {
                return heard;
            }
            self.tick();
        }
        panic!("nobody said {start}: {heard:?}, {:?}", self.society.take_faults());
    }

    pub fn log(&mut self) -> &[Record] {
        self.log.extend(self.society.take_changes().records);
        &self.log
    }

    /// The records since the last look.
    pub fn news(&mut self) -> Vec<Record> {
        let length = self.log().len();
        self.log[std::mem::replace(&mut self.seen, length)..].to_vec()
    }

    pub fn heard(&mut self) -> Vec<String> {
        self.news().into_iter().filter(|it| it.kind == RecordKind::Message).map(|it| it.message).collect()
    }

    pub fn all(&mut self, kind: RecordKind) -> Vec<Record> {
        self.log().iter().filter(|it| it.kind == kind).cloned().collect()
    }

    pub fn last(&mut self, kind: RecordKind) -> Record {
        self.all(kind).pop().unwrap()
    }

    pub fn place(&self, person: &str) -> &str {
        self.society.visit(person).map_or("garden", |visit| &visit.place)
    }

    pub fn role(&self, person: &str) -> &str {
        &self.society.visit(person).unwrap().role
    }

    pub fn goods(&self, person: &str) -> Vec<(&str, i64)> {
        self.society.goods(person).collect()
    }

    /// That of the scene that the person is in.
    pub fn board(&self, person: &str) -> Board {
        self.society.board(&self.society.visit(person).unwrap().scene().unwrap(), Some(person)).unwrap()
    }

    /// The names of those in the scene that the person is in.
    pub fn company(&self, person: &str) -> Vec<String> {
        let scene = self.society.visit(person).unwrap().scene().unwrap();
        self.society.members(&scene).into_iter().map(|it| it.name).collect()
    }

    pub fn sayable(&self, person: &str) -> Vec<String> {
        self.society.sayables(person).into_iter().map(|it| it.message).collect()
    }

    /// Stops, and starts from the saved books with these files.
    pub fn restart(&mut self, files: &[&str]) -> Result<(), Conflicts> {
        self.log();
        self.society = Society::open(read(files), self.society.books(), 2, self.now)?;
        Ok(())
    }

    #[track_caller]
    pub fn assert_replays(&mut self) {
        let steps: Vec<_> = self.log().iter().filter_map(|it| Some((it.at, it.step.clone()?))).collect();
        assert_eq!(Checkpoint::default().replay(steps, &senses()).unwrap().books, self.society.books());
        let saved = serde_json::to_string(&self.society.books()).unwrap();
        assert_eq!(serde_json::from_str::<Books>(&saved).unwrap(), self.society.books());
    }
}

/// What a form sends when nothing in it is changed. None if a field has no suggestion.
pub fn as_suggested(sayable: &Sayable) -> Option<String> {
    let values = sayable.fields.iter().map(|field| Some(format!("{:?}", field.suggestion.as_ref()?)));
    Some(format!("{}({})", sayable.message, values.collect::<Option<Vec<_>>>()?.join(", ")))
}
