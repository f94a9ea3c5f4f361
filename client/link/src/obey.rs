//! Carrying out a command.

use courtyard_protocol::limits::{CHAT_CHARS, CLIENT_FRAME_BYTES, UPLOAD_PART_BYTES};
use courtyard_protocol::{
    AccountOrder, AgentOrder, GameOrder, Hand, HostOrder, Intent, Moderation, Question, ToServer, name_key,
};

use crate::{Command, Extra, Link, Ticket, View, is_secret};

/// A setting must fit in one frame, with its name.
const SETTING_BYTES: usize = CLIENT_FRAME_BYTES - 1024;

/// What is left to do after a command has been carried out.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    Answer(Extra),
    /// Let time pass until [`Link::steady_now`] is this tick, and then answer.
    WaitUntil(u64),
    /// Receive frames until [`Link::collect`] has this ticket's result, and then answer.
    Await(Ticket, Extra),
}

impl Link {
    /// Carries out a command, or says why it cannot be.
    #[doc(hidden)]
    pub fn obey(&mut self, command: Command) -> Result<Outcome, String> {
        let seen = self.view().tick;
        match command {
            Command::Look => {}
            Command::Map => return Ok(Outcome::Answer(Extra::Map)),
            Command::Wait { ticks } => return Ok(Outcome::WaitUntil(self.steady_now().saturating_add(ticks))),
            Command::Adopt(name) => {
                if self.my_dogs().any(|mine| name_key(mine) == name_key(&name)) {
                    return Err(format!("you already have a dog called {name}; address it with: dog {name}"));
                }
                self.intend(Intent::Adopt { name });
            }
            Command::Dog(called) => {
                let in_view = || self.view().dogs.values().map(|dog| dog.name.as_str()).chain(self.my_dogs());
                let is_here = |dog: &str| in_view().any(|name| name_key(name) == name_key(dog));
                let (dog, owner) = match called.rsplit_once(" of ") {
                    _ if is_here(&called) => (called.clone(), None),
                    Some((dog, owner)) if is_here(dog) => (dog.into(), Some(owner.into())),
                    _ => return Err(format!("no dog here is called {called}; to get one: adopt {called}")),
                };
                self.intend(Intent::Address { dog, owner });
            }
            Command::Say(recording) => self.playback.say(recording)?,
            Command::Type(word) => self.intend(Intent::TypeWord { word, seen }),
            Command::Ambience(recording) => self.playback.set_ambience(recording),
            Command::Hand(hand) => {
                let is_calling = self.unapplied().any(|intent| matches!(intent, Intent::Address { .. }));
                let has_dog = self.view().me.dog.is_some() || is_calling || self.my_dogs().next().is_some();
                if hand != Hand::Click && !has_dog {
                    return Err(format!("you have no dog to {}; get one with: adopt NAME", hand.name()));
                }
                self.use_hand(hand, seen);
            }
            Command::Walk(point) => self.intend(Intent::WalkTo { point }),
            Command::GoTo(place) => {
                find_place(self.view(), &place)?;
                self.intend(Intent::GoTo { place });
            }
            Command::Stop => self.intend(Intent::Stop),
            Command::Jump => self.intend(Intent::Jump),
            Command::Lure(point) => self.move_hand(Intent::Lure { point }),
            Command::Signal(point) => self.move_hand(Intent::Signal { point }),
            Command::LowerHand => self.move_hand(Intent::LowerHand),
            Command::Gesture(gesture) => {
                let points = gesture.points(self.view.me.position, self.view.me.heading);
                self.move_hand(Intent::LowerHand);
                self.gesturing = points.map(|point| Intent::Signal { point }).chain([Intent::LowerHand]).collect();
            }
            Command::Throw(point) => self.intend(Intent::Throw { point }),
            Command::Avatar(avatar) => self.intend(Intent::Wear { avatar }),
            Command::Allow { person, allowed } => self.intend(Intent::Allow { person, allowed }),
            Command::NameTrick { trick, name } => self.intend(Intent::NameTrick { trick, name }),
            Command::LabelCue { cue, label } => self.intend(Intent::LabelCue { cue, label }),
            Command::ForgetTrick(trick) => self.intend(Intent::ForgetTrick { trick }),
            Command::ForgetCue(cue) => self.intend(Intent::ForgetCue { cue }),
            Command::Mind => return Ok(Outcome::Await(self.ask(Question::Mind), Extra::Mind)),
            Command::Csv(path) => return Ok(Outcome::Await(self.ask_for(Question::Record, path), Extra::Nothing)),
            Command::Export(path) => return Ok(Outcome::Await(self.ask_for(Question::Export, path), Extra::Nothing)),
            Command::Import { file, name } => self.upload(&file, Intent::Import { name }),
            Command::Glance(glance) => self.intend(Intent::Glance(glance)),
            Command::Do(goal) => self.intend(Intent::Agent(goal.into_order())),
            Command::Agent => return Ok(Outcome::Await(self.ask(Question::Graph), Extra::Agent)),
            Command::Instruct(order) => self.intend(Intent::Agent(order)),
            Command::ExportGraph(path) => {
                return Ok(Outcome::Await(self.ask_for(Question::GraphFile, path), Extra::Nothing));
            }
            Command::ImportGraph(file) => self.upload(&file, Intent::Agent(AgentOrder::Import)),
            Command::Game(order) => self.intend(Intent::Game(order)),
            Command::Takes => return Ok(Outcome::Answer(Extra::Takes)),
            Command::ImportPedestrians(file) => self.upload(&file, Intent::Game(GameOrder::Import)),
            Command::Message(message) => self.intend(Intent::Say { text: message.into_text() }),
            Command::Chat(text) if is_secret(&text, &self.view.sayables) => {
                return Err("that message holds a password, which others would read; send it without `chat`".into());
            }
            Command::Chat(text) if text.chars().count() > CHAT_CHARS => {
                return Err(format!("a line of chat is at most {CHAT_CHARS} characters long"));
            }
            Command::Chat(text) => self.intend(Intent::Chat { text }),
            Command::Feed(good) => self.intend(Intent::Feed { good, seen }),
            Command::Host(HostOrder::Set { value, .. }) if value.len() > SETTING_BYTES => {
                return Err(format!("a setting is at most {SETTING_BYTES} bytes long"));
            }
            Command::Host(order) => self.intend(Intent::Host(order)),
            Command::Account(order) => {
                return Ok(Outcome::Await(
                    self.pending.start(|ticket| ToServer::Account { ticket, order }, None),
                    Extra::Done,
                ));
            }
            Command::ExportAccount(folder) => {
                let export = |ticket| ToServer::Account { ticket, order: AccountOrder::Export };
                return Ok(Outcome::Await(self.pending.start(export, Some(folder)), Extra::Done));
            }
            Command::Moderate(order) => {
                let extra = match order {
                    Moderation::List => Extra::Roll,
                    Moderation::Invite { .. } => Extra::Invitation,
                    _ => Extra::Done,
                };
                return Ok(Outcome::Await(
                    self.pending.start(|ticket| ToServer::Moderate { ticket, order }, None),
                    extra,
                ));
            }
            Command::Desk => return Ok(Outcome::Await(self.ask(Question::Desk), Extra::Desk)),
        }
        Ok(Outcome::Answer(Extra::Nothing))
    }

    fn upload(&mut self, file: &[u8], then: Intent) {
        for (index, part) in file.chunks(UPLOAD_PART_BYTES).enumerate() {
            self.intend(Intent::ImportPart { first: index == 0, bytes: part.into() });
        }
        self.intend(then);
    }

    /// Any gesture under way is broken off.
    fn move_hand(&mut self, intent: Intent) {
        self.gesturing.clear();
        self.intend(intent);
    }

    /// The names of this person's dogs, with any that are on their way.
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

/// Checks that something has the name. The server chooses among namesakes.
fn find_place(view: &View, wanted: &str) -> Result<(), String> {
    let places = || (0..).take(view.map.places.len());
    let buildings = view.map.buildings.iter().map(|building| building.name.clone());
    let arenas = view.map.arenas.iter().map(|arena| arena.name.clone());
    let names = Vec::from_iter(buildings.chain(places().map(|place| view.full_name(place))).chain(arenas));
    let mut accepted = names.iter().map(String::as_str).chain(places().map(|place| view.place_name(place)));
    if accepted.any(|name| name_key(name) == name_key(wanted)) || view.map.arenas.iter().any(|it| it.is_called(wanted))
    {
        return Ok(());
    }
    Err(format!("no place is called {wanted}; the map has: {}", names.join(", ")))
}
