//! A test harness: a world and its clients in one process, with no sockets, driven by the bot's commands.

use courtyard_link::{Answer, Link, Response, View};
use courtyard_protocol::{Envelope, Event, Id, LearningGraph, Question, Reply, TICKS_PER_SECOND, ToClient, ToServer};
use courtyard_world::{Garden, SavedAvatar, SavedPerson, SavedWorld, World};

/// The password of everybody in a [`Hall`].
pub const PASSWORD: &str = "open sesame";

/// A world with in-process clients. The first person to join is the host.
pub struct Hall {
    pub world: World,
    pub people: Vec<Client>,
    /// Whether to act as if the disk had stalled, by confirming no commits to the world.
    pub is_disk_stalled: bool,
    /// How many people [`Hall::add_extra`] has added to the world with no client. It is used to give each a new id.
    extras: Id,
}

/// One person's client in a [`Hall`].
pub struct Client {
    pub name: String,
    pub link: Link,
    /// Every event that this client has received since the list was last cleared.
    pub events: Vec<Event>,
}

impl Client {
    pub fn view(&self) -> &View {
        self.link.view()
    }

    pub fn command(&mut self, line: &str) {
        self.link.obey(line.parse().expect("it is a command")).expect("it can be carried out");
    }

    pub fn place(&self) -> &str {
        &self.view().map.places[self.view().me.place as usize].name
    }

    pub fn answer(&self) -> serde_json::Value {
        Answer { link: &self.link, events: &self.events, response: &Response::Map }.to_json()
    }

    pub fn accepted(&self) -> impl Iterator<Item = &str> {
        self.events
            .iter()
            .filter_map(|it| if let Event::Accepted { message, .. } = it { Some(&**message) } else { None })
    }

    pub fn refusals(&self) -> impl Iterator<Item = &str> {
        self.events.iter().filter_map(|it| if let Event::Refused { reason, .. } = it { Some(&**reason) } else { None })
    }

    /// Returns the number that the client suggests for the first field of `message`, such as the current price for
    /// `Bid`. Returns `None` if the person cannot say the message now, or no number is suggested.
    pub fn suggestion(&self, message: &str) -> Option<i64> {
        self.view().sayables.iter().find(|it| it.message == message)?.fields.first()?.suggestion.as_ref()?.parse().ok()
    }
}

impl Hall {
    pub fn new(garden: Garden, seed: u64) -> Self {
        Self { world: World::new(garden, SavedWorld::new(seed)), people: Vec::new(), is_disk_stalled: false, extras: 0 }
    }

    /// Adds a person whose connection has this delay. Returns their index in `people`.
    pub fn join(&mut self, name: &str, delay_ms: u32) -> usize {
        self.join_at(name, None, delay_ms)
    }

    /// Like [`Hall::join`], for a person who may have a saved avatar.
    pub fn join_at(&mut self, name: &str, avatar: Option<SavedAvatar>, delay_ms: u32) -> usize {
        let you = self.people.len() as Id;
        let person = SavedPerson { avatar, is_host: you == 0, has_password: true, ..SavedPerson::default() };
        self.world.join(you, name, person).expect("a newcomer has no dog to wake");
        self.commit();
        let mut frame = self.world.frame_for(you).expect("they have just joined");
        frame.insert(0, ToClient::Welcome { you, name: name.into(), lockstep: true }.into());
        self.people.push(Client { name: name.into(), link: Link::with_delay(frame, delay_ms), events: Vec::new() });
        you as usize
    }

    /// Adds a person with no client, whose intents are submitted straight to the world.
    pub fn add_extra(&mut self, name: &str, avatar: SavedAvatar) -> Id {
        self.extras += 1;
        let id = 1_000_000 + self.extras;
        let person = SavedPerson { avatar: Some(avatar), has_password: true, ..SavedPerson::default() };
        self.world.join(id, name, person).expect("a newcomer has no dog to wake");
        id
    }

    pub fn graph_of(&mut self, person: usize) -> LearningGraph {
        let Reply::Graph(graph) = self.ask(person, Question::Graph) else { panic!("the reply is no graph") };
        graph
    }

    pub fn graph_file_of(&mut self, person: usize) -> String {
        let Reply::Export(text) = self.ask(person, Question::GraphFile) else { panic!("the reply is no file") };
        text
    }

    fn ask(&mut self, person: usize, question: Question) -> Reply {
        self.world.ask(person as Id, 0, question);
        let mut frame = self.world.frame_for(person as Id).expect("they are here");
        let ToClient::Reply { reply, .. } = frame.remove(0).message else { panic!("a reply comes first") };
        self.people[person].link.receive(frame);
        reply
    }

    pub fn tick(&mut self) {
        for (id, client) in (0..).zip(&mut self.people) {
            for Envelope { number, message } in client.link.take_outgoing() {
                if let ToServer::Intent(intent) = message {
                    self.world.submit(id, number, intent);
                }
            }
        }
        self.world.tick();
        for check in self.world.take_password_checks() {
            self.world.finish_password_check(check.person, check.ticket, Ok(check.password == PASSWORD));
        }
        self.commit();
        for (id, client) in (0..).zip(&mut self.people) {
            if let Some(frame) = self.world.frame_for(id) {
                client.link.receive(frame);
            }
            client.events.extend(client.link.take_events());
        }
    }

    pub fn wait(&mut self, seconds: f64) {
        for _ in 0..(seconds * TICKS_PER_SECOND as f64) as u64 {
            self.tick();
        }
    }

    /// Ticks the world until `is_so` returns true, for at most ten minutes of world time. Returns whether it did.
    pub fn until(&mut self, mut is_so: impl FnMut(&mut Self) -> bool) -> bool {
        (0..600 * TICKS_PER_SECOND).any(|_| {
            self.tick();
            is_so(self)
        })
    }

    /// Gives everybody a command, and waits until they all stand still.
    pub fn all(&mut self, line: &str) {
        for client in &mut self.people {
            client.command(line);
        }
        self.until(|hall| hall.people.iter().all(|client| !client.link.is_moving()));
    }

    /// Gives one person a command, and waits until they stand still.
    pub fn one(&mut self, person: usize, line: &str) {
        self.people[person].command(line);
        self.until(|hall| !hall.people[person].link.is_moving());
    }

    /// Has everybody log in at Registration, and then walk to `place`.
    pub fn admit_all(&mut self, place: &str) {
        self.all("goto Registration");
        for client in &mut self.people {
            client.command(&format!("Login({}, {PASSWORD})", client.name));
        }
        self.wait(1.0);
        self.all(&format!("goto {place}"));
    }

    fn commit(&mut self) {
        self.world.take_changes();
        if !self.is_disk_stalled {
            self.world.committed(u64::MAX);
        }
    }
}
