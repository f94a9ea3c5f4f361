//! Prints hashes of the frames and the saved changes of seeded runs, in which people act at random.
//!
//! ```sh
//! cargo run --workspace --example fingerprint
//! ```
//!
//! A change that should alter no behaviour must leave the output as it was, on the same machine. The runs cover what
//! `tests/fingerprint.py` cannot: crowds under interest management, a stalled store, and refused commands.

use std::collections::{BTreeMap, BTreeSet};

use courtyard_protocol::walk::{facing, on_ground};
use courtyard_protocol::{
    AgentOrder, Cepstrum, Event, GameOrder, Glance, HostOrder, Id, Intent, Question, Sayable, ToClient, You,
};
use courtyard_world::{Changes, Garden, SavedPerson, SavedWorld, World};
use crc32fast::Hasher;
use glam::{Vec2, Vec3};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// Each run's number of people and of ticks. Some have more than 64 people, above which a world counts as crowded.
const RUNS: [(Id, u64); 5] = [(3, 30_000), (12, 20_000), (40, 6000), (110, 2500), (430, 700)];
const PLACES: [&str; 8] = ["Registration", "Registration", "Meeting", "Trade", "Trade", "DogShow", "garden", "Nowhere"];
const GAMES: [&str; 6] = ["Submarine", "PredatorPrey", "Crowd", "CaptureTheFlag", "Pyramid", "Chess"];
const ORDERS: [&str; 8] = [
    "EnterScene(Meeting)",
    "EnterScene(Trade)",
    "Buy(cod, 55)",
    "Buy(cod, 55)",
    "ExitInstitution()",
    "Play(PredatorPrey, prey)",
    "Play(Chess)",
    "Dance()",
];
const PASSWORD: &str = "secret";

/// What one person has been shown, as far as their next act depends on it.
#[derive(Default)]
struct Client {
    you: You,
    sayables: Vec<Sayable>,
    has_order: bool,
    /// The game that they last asked to play.
    game: &'static str,
}

struct Run {
    world: World,
    random: ChaCha8Rng,
    people: Id,
    /// The people who are connected.
    clients: BTreeMap<Id, Client>,
    /// Everything that has been saved so far.
    store: Changes,
    shown: Hasher,
    saved: Hasher,
    /// The kinds of event, and the reasons for refusals, that have come up. They show what the run has covered.
    covered: BTreeSet<String>,
}

fn name(id: Id) -> String {
    format!("person{}", id * 7919 % 1000)
}

impl Run {
    fn new(people: Id) -> Self {
        let mut world = World::new(Garden::shipped("garden").expect("it is shipped"), SavedWorld::new(people));
        world.use_threads(2);
        if people > 3 {
            world.limit_bandwidth();
        }
        Self {
            world,
            random: ChaCha8Rng::seed_from_u64(people),
            people,
            clients: BTreeMap::new(),
            store: Changes::default(),
            shown: Hasher::new(),
            saved: Hasher::new(),
            covered: BTreeSet::new(),
        }
    }

    fn tick(&mut self) {
        for id in 0..self.people {
            self.come_or_go(id);
            if self.clients.contains_key(&id) {
                for intent in self.intents(id) {
                    self.world.submit(id, 0, intent);
                }
            }
        }
        self.world.tick();
        for check in self.world.take_password_checks() {
            self.world.finish_password_check(check.person, check.ticket, Ok(check.password == PASSWORD));
        }
        self.save();
        let is_store_stalled = self.world.now() % 500 > 470;
        if !is_store_stalled {
            self.world.committed(u64::MAX);
        }
        self.take_frames();
    }

    fn come_or_go(&mut self, id: Id) {
        if !self.clients.contains_key(&id) {
            if self.world.now() == 0 || self.random.random_ratio(1, 300) {
                self.save();
                self.world.join(id, &name(id), self.saved_person(id)).expect("what was saved is sound");
                self.clients.insert(id, Client::default());
            }
        } else if self.random.random_ratio(1, 6000) {
            self.clients.remove(&id);
            if self.random.random_ratio(1, 5) {
                self.world.kick(id, "a host turned you out");
            } else {
                self.shown.update(format!("{:?}", self.world.leave(id)).as_bytes());
            }
        } else if self.random.random_ratio(1, 20_000) {
            self.world.mute(id, self.random.random());
        }
    }

    /// A returning person's avatar and dogs. Their agent starts afresh, unless it has stayed in the world.
    fn saved_person(&self, id: Id) -> SavedPerson {
        let own = self.store.dogs.iter().filter(|(_, dog)| dog.owner == id);
        SavedPerson {
            avatar: self.store.avatars.get(&id).copied(),
            dogs: own.map(|(id, dog)| (*id, dog.clone(), self.store.memories[id].clone())).collect(),
            is_host: id == 0,
            has_password: true,
            ..SavedPerson::default()
        }
    }

    fn save(&mut self) {
        let changes = self.world.take_changes();
        let Changes { world, avatars, dogs, missed, .. } = &changes;
        let agendas = changes.agendas.iter().map(|(id, it)| (id, it.is_paused, it.orders.len(), &it.reports));
        let records = changes.institutions.records.iter().map(|it| (it.number, &it.by, &it.message));
        let learned = (changes.memories.keys(), changes.graphs.keys(), changes.takes.keys());
        let summary = (world, avatars, dogs, missed, Vec::from_iter(agendas), Vec::from_iter(records), learned);
        self.saved.update(format!("{summary:?}").as_bytes());
        self.store.absorb(changes);
        self.store.institutions = Default::default();
    }

    /// Every fifth client is slow, and misses most frames.
    fn take_frames(&mut self) {
        let now = self.world.now();
        let due = self.clients.keys().filter(|id| *id % 5 != 4 || now % 7 < 2);
        let ready = due.copied().filter(|id| self.world.is_ready_for(*id)).collect();
        for (id, frame) in self.world.frames_for(ready) {
            let client = self.clients.get_mut(&id).expect("they are connected");
            for envelope in frame.expect("they have kept up") {
                if !matches!(envelope.message, ToClient::Map(_) | ToClient::Rig(_)) {
                    self.shown.update(&serde_json::to_vec(&(id, &envelope)).expect("it is plain data"));
                }
                match envelope.message {
                    ToClient::You(you) => client.you = you,
                    ToClient::Sayables(sayables) => client.sayables = sayables,
                    ToClient::Agent(agent) => client.has_order = !agent.orders.is_empty(),
                    ToClient::Event(event) => _ = self.covered.insert(kind_of(&event)),
                    _ => {}
                }
            }
        }
    }

    /// What a person does in this tick. Each takes up another pastime every two minutes.
    fn intents(&mut self, id: Id) -> Vec<Intent> {
        let now = self.world.now();
        if self.random.random_ratio(1, 600) {
            let questions = [
                Question::Mind,
                Question::Record,
                Question::Desk,
                Question::Graph,
                Question::GraphFile,
                Question::Export,
            ];
            let question = self.pick(&questions);
            self.world.ask(id, now as u32, question);
        }
        if self.random.random_ratio(1, 400) {
            return vec![self.anything()];
        }
        match (id + now / 2400) % 4 {
            0 => self.train(id),
            1 => self.trade(id),
            2 => self.play(id),
            _ if self.clients[&id].has_order || !self.random.random_ratio(1, 40) => Vec::new(),
            _ => vec![Intent::Agent(AgentOrder::Do { goal: self.pick(&ORDERS).into() })],
        }
    }

    fn train(&mut self, id: Id) -> Vec<Intent> {
        let seen = self.world.now();
        let you = self.clients[&id].you.clone();
        let hand = on_ground(you.position + facing(0.1 * seen as f32)) + Vec3::Y * 0.6;
        if you.dog.is_none() {
            return vec![Intent::Adopt { name: "Rex".into() }];
        }
        match (seen + 13 * id) % 400 {
            0..30 => {
                return vec![Intent::Step {
                    direction: facing(id as f32 + seen as f32 / 50.0),
                    run: id.is_multiple_of(2),
                }];
            }
            100..140 => return vec![Intent::Lure { point: hand }],
            200..215 => return vec![Intent::Signal { point: hand }],
            140 | 240 => return vec![Intent::LowerHand],
            _ => {}
        }
        match self.random.random_range(0..160) {
            0..3 => vec![Intent::Click { seen }, Intent::Treat { seen }],
            3 => vec![Intent::Pet { seen }],
            4 => vec![Intent::Scold { seen }],
            5 => vec![Intent::TypeWord { word: "sit".into(), seen }],
            6 => vec![Intent::Throw { point: None }],
            7..10 => self.speak(),
            _ => Vec::new(),
        }
    }

    fn speak(&mut self) -> Vec<Intent> {
        let word = self.random.random_range(1..4);
        let level = |frame: usize, band: usize| -25.0 - ((frame / 4 * word * 7 + band * 3) % 30) as f32;
        let cepstra = (0..40).map(|frame| Cepstrum::from_levels(&std::array::from_fn(|band| level(frame, band))));
        vec![
            Intent::WordBegins { noise: Cepstrum::from_levels(&[-80.0; 26]), seen: self.world.now().saturating_sub(8) },
            Intent::WordContinues { cepstra: cepstra.collect() },
            Intent::WordPitch { hertz: 180 },
            if self.random.random_ratio(1, 8) { Intent::WordAbandoned } else { Intent::WordEnds },
        ]
    }

    fn trade(&mut self, id: Id) -> Vec<Intent> {
        let client = &self.clients[&id];
        if client.you.moving || !self.random.random_ratio(1, 20) {
            return Vec::new();
        }
        let intent = match client.sayables.choose(&mut self.random) {
            Some(sayable) if sayable.message == "Login" => {
                Intent::Say { text: format!("Login({}, {})", name(id), self.pick(&[PASSWORD, PASSWORD, "wrong"])) }
            }
            Some(sayable) if self.random.random_ratio(9, 10) => Intent::Say { text: format!("{}()", sayable.message) },
            _ if client.you.place == 4 && self.random.random_ratio(9, 10) => {
                Intent::Feed { good: None, seen: self.world.now() }
            }
            _ => Intent::GoTo { place: self.pick(&PLACES).into() },
        };
        vec![intent]
    }

    /// Records a game for a minute, and then has the agent play it.
    fn play(&mut self, id: Id) -> Vec<Intent> {
        let now = self.world.now();
        let game = self.pick(&GAMES);
        let client = self.clients.get_mut(&id).expect("they are connected");
        let intent = match now % 2400 {
            5 => {
                client.game = game;
                Intent::Game(GameOrder::Play { game: game.into(), side: None, records: true })
            }
            1200 => Intent::Agent(AgentOrder::Do { goal: format!("Play({})", client.game) }),
            ..1200 if client.you.moving => return Vec::new(),
            ..1200 if now.is_multiple_of(90) => Intent::Game(GameOrder::Use),
            10..1200 => Intent::Step { direction: facing(id as f32 + now as f32 / 30.0), run: false },
            _ => return Vec::new(),
        };
        vec![intent]
    }

    /// One of the rarer intents, which may well be refused.
    fn anything(&mut self) -> Intent {
        let somebody = name(self.random.random_range(0..self.people));
        let number = self.random.random_range(1..4);
        let flag = self.random.random();
        let point = Vec2::new(self.random.random_range(-15.0..15.0), self.random.random_range(-15.0..15.0));
        let intents = [
            Intent::Jump,
            Intent::Stop,
            Intent::WalkTo { point },
            Intent::GoTo { place: self.pick(&GAMES).into() },
            Intent::Glance(Glance::new(point.x, point.y)),
            Intent::Wear { avatar: self.pick(&["person", "fridge", "horse"]).into() },
            Intent::Adopt { name: self.pick(&["Rex", "Fido", ""]).into() },
            Intent::Address { dog: "Rex".into(), owner: Some(somebody.clone()) },
            Intent::Allow { person: somebody.clone(), allowed: true },
            Intent::Allow { person: somebody.clone(), allowed: flag },
            Intent::NameTrick { trick: self.pick(&["sit", "path 1"]).into(), name: "twirl".into() },
            Intent::LabelCue { cue: number, label: flag.then(|| "Hop".into()) },
            Intent::ForgetCue { cue: number },
            Intent::ForgetTrick { trick: "twirl".into() },
            Intent::Chat { text: self.pick(&["hello", "Login(me, secret)"]).into() },
            Intent::Say { text: self.pick(&ORDERS).into() },
            Intent::Import { name: None },
            Intent::Host(HostOrder::Watch { scene: flag.then(|| "Trade".into()) }),
            Intent::Host(HostOrder::Credit { person: Some(somebody), amount: 500 }),
            Intent::Agent(AgentOrder::Do { goal: self.pick(&ORDERS).into() }),
            Intent::Agent(AgentOrder::Cancel { number }),
            Intent::Agent(AgentOrder::Pause { is_paused: flag && number == 1 }),
            Intent::Agent(AgentOrder::Forget { recording: number }),
            Intent::Game(GameOrder::Leave),
            Intent::Game(GameOrder::EndTake { keeps: flag }),
            Intent::Game(GameOrder::Trim { take: number, from: 20, to: 200 }),
            Intent::Game(GameOrder::Delete { take: 2 * number }),
        ];
        self.pick(&intents)
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.random).expect("there are options").clone()
    }
}

/// An event's kind, or the first words of its reason for a refusal or a failure.
fn kind_of(event: &Event) -> String {
    match event {
        Event::Refused { reason, .. } => reason.chars().take(12).collect(),
        Event::OrderEnded(report) => report.failure.iter().flat_map(|it| it.chars()).take(12).collect(),
        _ => format!("{event:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    }
}

fn main() {
    for (people, ticks) in RUNS {
        let mut run = Run::new(people);
        for tick in 1..=ticks {
            run.tick();
            if tick.is_multiple_of(ticks / 4) {
                let [shown, saved] = [&run.shown, &run.saved].map(|hasher| hasher.clone().finalize());
                println!("{people} people, tick {tick}: shown {shown:08x}, saved {saved:08x}");
            }
        }
        println!("{people} people: {:?}", run.covered);
    }
}
