//! Turns a command into intents and requests, after the checks that the client can make by itself.

use std::path::PathBuf;

use courtyard_protocol::limits::{CHAT_CHARS, CLIENT_FRAME_BYTES, UPLOAD_PART_BYTES};
use courtyard_protocol::{AccountOrder, AgentOrder, GameOrder, Hand, HostOrder, Intent, Question, ToServer, name_key};

use super::{Command, CommandError, FileSource, Response, is_secret};
use crate::{Link, Ticket, View};

/// The longest value for a setting. It must fit in one frame together with its name.
pub(super) const MAX_SETTING_BYTES: usize = CLIENT_FRAME_BYTES - 1024;

/// What a command still needs after [`Link::obey`] has started it. A [`Dispatcher`](super::Dispatcher) does the rest.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The command is finished.
    Done(Response),
    /// The command ends when [`Link::steady_now`] reaches this tick.
    WaitUntil(u64),
    /// The command needs the server's reply to this ticket. If there is a path, the reply is to be saved there.
    Await(Ticket, Option<PathBuf>),
    /// The command needs the contents of a file. Nothing has been sent.
    Read(FileSource),
}

impl Link {
    /// Starts a command, or returns why the client refuses it. Rewards and words are stamped with the view's tick.
    #[doc(hidden)]
    pub fn obey(&mut self, command: Command) -> Result<Outcome, CommandError> {
        self.obey_at(command, self.view.tick)
    }

    /// Starts a command. `seen` is the tick that was on the person's screen, which rewards and words carry.
    pub(super) fn obey_at(&mut self, command: Command, seen: u64) -> Result<Outcome, CommandError> {
        match command {
            Command::Intent(intent) => self.intend(intent),
            Command::Ask(question) => return Ok(Outcome::Await(self.ask(question), None)),
            Command::Look => return Ok(Outcome::Done(Response::View)),
            Command::Map => return Ok(Outcome::Done(Response::Map)),
            Command::Takes => return Ok(Outcome::Done(Response::Takes)),
            Command::Wait { ticks } => return Ok(Outcome::WaitUntil(self.steady_now().saturating_add(ticks))),
            Command::Adopt(name) => {
                if self.my_dogs().any(|mine| name_key(mine) == name_key(&name)) {
                    return Err(CommandError::DuplicateDog(name));
                }
                self.intend(Intent::Adopt { name });
            }
            Command::Dog(name) => self.address_dog(name)?,
            Command::Say(recording) => self.playback.say(recording)?,
            Command::Ambience(recording) => self.playback.set_ambience(recording),
            Command::Type(word) => self.intend(Intent::TypeWord { word, seen }),
            Command::Hand(hand) => {
                if hand != Hand::Click && !self.has_dog() {
                    return Err(CommandError::NoDog(hand));
                }
                self.use_hand(hand, seen);
            }
            Command::Feed(good) => self.intend(Intent::Feed { good, seen }),
            Command::Lure(point) => self.move_hand(Intent::Lure { point }),
            Command::Signal(point) => self.move_hand(Intent::Signal { point }),
            Command::LowerHand => self.move_hand(Intent::LowerHand),
            Command::Gesture(gesture) => {
                let points = gesture.points(self.view.me.position, self.view.me.heading);
                self.move_hand(Intent::LowerHand);
                self.gesture_steps.extend(points.map(|point| Intent::Signal { point }));
                self.gesture_steps.push_back(Intent::LowerHand);
            }
            Command::GoTo(place) => {
                check_place(&self.view, &place)?;
                self.intend(Intent::GoTo { place });
            }
            Command::Message(message) => self.intend(Intent::Say { text: message.into_text() }),
            Command::Chat(text) if is_secret(&text, &self.view.sayables) => return Err(CommandError::PasswordInChat),
            Command::Chat(text) if text.chars().count() > CHAT_CHARS => return Err(CommandError::ChatTooLong),
            Command::Chat(text) => self.intend(Intent::Chat { text }),
            Command::Do(goal) => self.intend(Intent::Agent(goal.into_order())),
            Command::Agent(order) => self.intend(Intent::Agent(order)),
            Command::Game(order) => self.intend(Intent::Game(order)),
            Command::Host(HostOrder::Set { value, .. }) if value.len() > MAX_SETTING_BYTES => {
                return Err(CommandError::SettingTooLong);
            }
            Command::Host(order) => self.intend(Intent::Host(order)),
            Command::Account(order) => {
                return Ok(Outcome::Await(self.request(|ticket| ToServer::Account { ticket, order }), None));
            }
            Command::Moderate(order) => {
                return Ok(Outcome::Await(self.request(|ticket| ToServer::Moderate { ticket, order }), None));
            }
            Command::Load(source) => return Ok(Outcome::Read(source)),
            Command::ImportDog { file, name } => self.upload(&file, Intent::Import { name }),
            Command::ImportGraph(file) => self.upload(&file, Intent::Agent(AgentOrder::Import)),
            Command::ImportPedestrians(file) => self.upload(&file, Intent::Game(GameOrder::Import)),
            Command::ExportDog(path) => return Ok(Outcome::Await(self.ask(Question::Export), Some(path))),
            Command::ExportRecord(path) => return Ok(Outcome::Await(self.ask(Question::Record), Some(path))),
            Command::ExportGraph(path) => return Ok(Outcome::Await(self.ask(Question::GraphFile), Some(path))),
            Command::ExportAccount(folder) => {
                let ticket = self.request(|ticket| ToServer::Account { ticket, order: AccountOrder::Export });
                return Ok(Outcome::Await(ticket, Some(folder)));
            }
        }
        Ok(Outcome::Done(Response::Ok))
    }

    /// Addresses the dog called `name`. If no dog has that whole name, it is read as `DOG of OWNER`.
    fn address_dog(&mut self, name: String) -> Result<(), CommandError> {
        let is_here = |dog: &str| {
            let mut names = self.view.dogs.values().map(|dog| dog.name.as_str()).chain(self.my_dogs());
            names.any(|name| name_key(name) == name_key(dog))
        };
        let intent = match name.rsplit_once(" of ") {
            _ if is_here(&name) => Intent::Address { dog: name, owner: None },
            Some((dog, owner)) if is_here(dog) => Intent::Address { dog: dog.into(), owner: Some(owner.into()) },
            _ => return Err(CommandError::UnknownDog(name)),
        };
        self.intend(intent);
        Ok(())
    }

    /// Sends a file in parts, followed by the intent that tells the server what to do with it.
    fn upload(&mut self, file: &[u8], then: Intent) {
        for (index, part) in file.chunks(UPLOAD_PART_BYTES).enumerate() {
            self.intend(Intent::ImportPart { first: index == 0, bytes: part.into() });
        }
        self.intend(then);
    }

    /// Sends an intent that moves the hand, and cancels any gesture in progress.
    fn move_hand(&mut self, intent: Intent) {
        self.gesture_steps.clear();
        self.intend(intent);
    }

    /// Returns whether this person has a dog to train, or will once the server has applied their intents.
    fn has_dog(&self) -> bool {
        let is_calling = self.unapplied().any(|intent| matches!(intent, Intent::Address { .. }));
        self.view.me.dog.is_some() || is_calling || self.my_dogs().next().is_some()
    }

    /// Returns the names of this person's dogs, including adoptions and imports that the server has yet to apply.
    fn my_dogs(&self) -> impl Iterator<Item = &str> {
        let view = self.view();
        let here = view.dogs.values().filter(|dog| dog.owner == view.my_name).map(|dog| dog.name.as_str());
        here.chain(self.unapplied().filter_map(|intent| match intent {
            Intent::Adopt { name } => Some(name.as_str()),
            Intent::Import { name } => Some(name.as_deref().unwrap_or_default()),
            _ => None,
        }))
    }
}

/// Checks that a building, room or arena has this name. If several do, the server chooses among them.
fn check_place(view: &View, wanted: &str) -> Result<(), CommandError> {
    let places = || (0..).take(view.map.places.len());
    let mut known: Vec<String> = view.map.buildings.iter().map(|building| building.name.clone()).collect();
    known.extend(places().map(|place| view.full_name(place)));
    known.extend(view.map.arenas.iter().map(|arena| arena.name.clone()));

    let is_wanted = |name: &str| name_key(name) == name_key(wanted);
    let exists = known.iter().any(|name| is_wanted(name))
        || places().any(|place| is_wanted(view.place_name(place)))
        || view.map.arenas.iter().any(|arena| arena.is_called(wanted));
    if exists { Ok(()) } else { Err(CommandError::UnknownPlace { name: wanted.into(), known }) }
}
