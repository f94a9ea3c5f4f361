//! The core of an interactive client: everything between the socket and the screen, with no I/O of its own.
//!
//! A *shell* owns one [`Client`], and supplies the socket, the files, the sound and the clock. It repeats three steps:
//!
//! 1. Pass each [`Input`] to [`Client::handle`], in order, with the time.
//! 2. Carry out each [`Output`] that [`Client::poll_output`] returns.
//! 3. Show [`Client::state`].
//!
//! The native window's shell is in `client/src/shell`.

mod activity;
mod console;
mod controls;
mod describe;
mod interpolation;
mod miss_hint;
mod own_position;
mod sounds;
mod speech;
mod state;
#[cfg(test)]
mod tests;
pub mod text;
mod transcript;

use std::collections::VecDeque;
use std::time::Duration;

use courtyard_ear::Hearing;
use courtyard_protocol::{Envelope, Event, Intent, OrderReport, ToClient, ToServer};
use web_time::Instant;

use crate::{
    Command, CommandError, CommandResult, Dispatcher, FileJob, FileJobId, FileResult, Frame, Link, LinkError, Progress,
    Response, View,
};
pub use activity::{Act, Activity, CAPTION_TIME, Cue, CueKind, Notice, Tone};
pub use console::{Console, ConsoleLine};
use controls::ControlSender;
pub use controls::{Held, HeldControls, Step};
pub use interpolation::{History, Moment, Playhead, ShownAvatar, ShownDog, is_off_the_ground};
use own_position::OwnPosition;
pub use sounds::{SoundEvent, SoundKind, Source};
pub use state::{ClientState, Connection, Ending};
pub use transcript::{Remark, RemarkKind, Transcript};

/// How long a window may draw nothing before it counts as hidden, and its held controls stop acting.
const HIDDEN_AFTER: Duration = Duration::from_millis(600);

const PUPPY_NAMES: [&str; 10] =
    ["Biscuit", "Maple", "Pepper", "Waffle", "Clover", "Mochi", "Pippin", "Hazel", "Noodle", "Juniper"];

/// Something that has happened outside the core. `Token` is the shell's way to route a reply to whoever asked.
pub enum Input<Token> {
    /// Runs a command from a key or a button. A failure, or a saved file, is reported in a notice.
    Command(Command),
    /// Runs a command whose result is to come back as an [`Output::Reply`] with this token.
    Request(Command, Token),
    /// Queues a line that was typed in the console.
    ConsoleLine(String),
    /// Cancels the console's running line, and those that wait behind it.
    CancelConsole,
    /// The window has drawn a picture of this tick, while these controls were held.
    Drawn { tick: u64, controls: HeldControls },
    /// Ends the walk at once, and drops any step that has not been sent.
    StopWalking,
    /// Posts a notice of the window's own.
    Notice(String, Tone),
    /// Posts a remark from the guided lesson, in place of its previous one.
    Coaching(String, Tone),
    /// Removes an order's report, which the person has read.
    DismissReport(OrderReport),
    /// The person has chosen to leave the world.
    Leave,

    /// The microphone has heard part of a word.
    Speech(Hearing),
    /// An [`Output::Sound`] was near enough to hear, so this caption is to be shown for it.
    Caption(Source, &'static str),
    /// An [`Output::File`] job has ended.
    FileDone(FileJobId, FileResult),
    /// The shell's timer has fired. It must do so once for each of the world's ticks, even while nothing is drawn.
    Timer,

    /// A frame has arrived from the server.
    Frame(Frame),
    /// The connection was lost, and the shell is trying to reconnect.
    Interrupted(LinkError),
    /// The shell has reconnected, and this is the new connection's first frame.
    Reconnected(Frame),
    /// The connection has ended for good.
    Failed(LinkError),
}

/// Something that the core needs its shell to do.
#[derive(Debug, PartialEq)]
pub enum Output<Token> {
    /// Send these messages on the present connection. If that is lost, drop them: the core resends what matters.
    Send(Vec<Envelope<ToServer>>),
    /// Deliver the result of an [`Input::Request`].
    Reply(Token, CommandResult),
    /// Do this file access, and answer with [`Input::FileDone`].
    File(FileJobId, FileJob),
    /// Play a sound, and answer with [`Input::Caption`] if it is audible.
    Sound(SoundEvent),
}

/// Where a command came from, which decides where its result goes.
enum Origin<Token> {
    Window,
    Console,
    Request(Token),
}

/// One person's client of a world. It does no I/O and reads no clock. [The module's docs](self) say how to drive it.
pub struct Client<Token> {
    link: Link,
    dispatcher: Dispatcher<Origin<Token>>,
    controls: ControlSender,
    state: ClientState,
    /// The tick of the last picture that was drawn.
    drawn_tick: u64,
    drawn_at: Instant,
    outputs: VecDeque<Output<Token>>,
}

impl<Token> Client<Token> {
    /// Starts from the frame that welcomed this person, and adopts a puppy for them if they have no dog.
    pub fn new(first_frame: Frame, now: Instant) -> Self {
        let link = Link::new(first_frame);
        let mut client = Self {
            dispatcher: Dispatcher::default(),
            controls: ControlSender::default(),
            state: ClientState::new(link.view(), now),
            drawn_tick: link.view().tick,
            drawn_at: now,
            outputs: VecDeque::new(),
            link,
        };
        if client.link.view().me.dog.is_none() {
            let name = puppy_name(client.link.view()).into();
            client.handle(Input::Command(Command::Intent(Intent::Adopt { name })), now);
        }
        client
    }

    /// Returns everything that there is to show.
    pub fn state(&self) -> &ClientState {
        &self.state
    }

    /// Returns the next thing for the shell to do. Call it until it returns `None` after each input.
    pub fn poll_output(&mut self) -> Option<Output<Token>> {
        self.outputs.pop_front()
    }

    /// Returns whether the window has drawn a picture lately.
    pub fn is_on_screen(&self, now: Instant) -> bool {
        now.duration_since(self.drawn_at) < HIDDEN_AFTER
    }

    /// Handles one input. Any messages that it causes are sent after those of every earlier input.
    pub fn handle(&mut self, input: Input<Token>, now: Instant) {
        match input {
            Input::Command(command) => {
                if matches!(command, Command::Do(_)) {
                    // An earlier report would be taken for this order's.
                    self.state.activity.reports.clear();
                }
                self.submit(Origin::Window, command, now);
            }
            Input::Request(command, token) => self.submit(Origin::Request(token), command, now),
            Input::ConsoleLine(line) => self.state.console.queue(line),
            Input::CancelConsole => {
                self.dispatcher.cancel(|origin| matches!(origin, Origin::Console));
                self.state.console.cancel();
            }
            Input::Drawn { tick, controls } => {
                self.drawn_tick = tick;
                self.drawn_at = now;
                self.controls.hold(controls);
            }
            Input::StopWalking => self.controls.stop_walking(),
            Input::Notice(text, tone) => self.state.activity.post(&text, tone, now),
            Input::Coaching(text, tone) => self.state.activity.post_coaching(&text, tone, now),
            Input::DismissReport(read) => self.state.activity.reports.retain(|report| *report != read),
            Input::Leave => self.state.connection = Connection::Ended(Ending::Left),
            Input::Speech(hearing) => self.link.speak(hearing, self.seen_tick(now)),
            Input::Caption(source, text) => {
                self.state.activity.captions.insert(source, (text, now));
            }
            Input::FileDone(job, result) => {
                let seen = self.seen_tick(now);
                self.dispatcher.finish_file_job(&mut self.link, job, result, seen);
            }
            Input::Timer => self.on_timer(now),
            // News of the connection must not undo the person's leaving.
            Input::Frame(_) | Input::Interrupted(_) | Input::Reconnected(_) | Input::Failed(_)
                if self.state.ending().is_some() => {}
            Input::Frame(frame) => self.receive(frame, now),
            Input::Interrupted(cause) => self.state.connection = Connection::Reconnecting { cause, since: now },
            Input::Reconnected(first_frame) => self.resume(first_frame, now),
            Input::Failed(error) => self.state.connection = Connection::Ended(Ending::Failed(error)),
        }
        self.advance_commands(now);
        self.flush();
    }

    /// Returns the tick that the person is looking at, which rewards and words carry to the server.
    fn seen_tick(&self, now: Instant) -> u64 {
        if self.is_on_screen(now) { self.drawn_tick } else { self.link.view().tick }
    }

    /// Starts a command. Keys, buttons and the console all come through here.
    fn submit(&mut self, origin: Origin<Token>, command: Command, now: Instant) {
        if self.state.ending().is_some() {
            return self.deliver(origin, Err(CommandError::Disconnected), now);
        }
        // The person sees and hears their own hand at once, without waiting for the server.
        if let Command::Hand(hand) = command {
            let me = self.link.view().my_id;
            self.state.activity.acts.insert(me, (Act::Hand(hand), now));
            self.outputs.push_back(Output::Sound(SoundEvent::own(me, hand)));
        }
        let seen = self.seen_tick(now);
        self.dispatcher.submit(&mut self.link, origin, command, seen);
        // The link puts intents before questions, so each command's messages are taken before the next can start.
        self.flush();
    }

    /// Delivers the results of finished commands, and starts the console's next lines, until nothing more can happen.
    fn advance_commands(&mut self, now: Instant) {
        loop {
            if self.state.ending().is_some() {
                self.dispatcher.disconnect();
            }
            match self.dispatcher.poll(&mut self.link) {
                Some(Progress::NeedsFile(id, job)) => self.outputs.push_back(Output::File(id, job)),
                Some(Progress::Finished(origin, result)) => self.deliver(origin, result, now),
                None => match self.state.console.next_command(&self.link.view().sayables) {
                    Some(command) => self.submit(Origin::Console, command, now),
                    None => return,
                },
            }
        }
    }

    fn deliver(&mut self, origin: Origin<Token>, result: CommandResult, now: Instant) {
        if let Ok(response) = &result {
            self.state.remember(response);
        }
        match origin {
            Origin::Window => self.report(result, now),
            Origin::Console => self.state.console.finish(result, &self.link),
            Origin::Request(token) => self.outputs.push_back(Output::Reply(token, result)),
        }
    }

    /// Posts a notice if a command from a key or a button has failed, or has saved a file.
    fn report(&mut self, result: CommandResult, now: Instant) {
        match result {
            Ok(Response::Saved(path)) => self.state.activity.post(&text::saved_as(&path), Tone::Good, now),
            Ok(_) => {}
            Err(error) => self.state.activity.post(&error.to_string(), Tone::Error, now),
        }
    }

    /// Moves the link's outgoing messages to the outputs, or drops them if there is no connection.
    fn flush(&mut self) {
        let messages = self.link.take_outgoing();
        if !messages.is_empty() && self.state.is_online() {
            self.outputs.push_back(Output::Send(messages));
        }
    }

    /// Sends the held controls, and lets a lockstep world run one tick.
    fn on_timer(&mut self, now: Instant) {
        self.state.activity.expire(now);
        if !self.state.is_online() {
            return;
        }
        let is_on_screen = self.is_on_screen(now);
        let is_world_running = self.controls.send(&mut self.link, is_on_screen);
        self.state.own_position.aim(self.link.predicted_position(), now);
        if is_world_running && self.link.view().lockstep {
            self.flush();
            let wait = ToServer::Wait { until: self.link.now().saturating_add(1) };
            self.outputs.push_back(Output::Send(vec![wait.into()]));
        }
    }

    fn receive(&mut self, frame: Frame, now: Instant) {
        self.controls.note_frame();
        for envelope in &frame {
            match &envelope.message {
                ToClient::Token { token } => self.state.new_token = Some(token.clone()),
                ToClient::Event(Event::Hand { dog, .. }) if *dog == self.link.view().me.dog => {
                    self.state.training_events += 1;
                }
                _ => {}
            }
        }
        self.link.receive(frame);
        self.state.history.record(self.link.view(), now);
        self.state.own_position.aim(self.link.predicted_position(), now);
        for event in self.link.take_events() {
            let view = self.link.view();
            if let Some(sound) = SoundEvent::of(&event, view) {
                self.outputs.push_back(Output::Sound(sound));
            }
            self.state.activity.note(&event, view, now);
            self.state.console.note(event);
        }
    }

    /// Continues on a new connection, unless the world has come back with another map or skeleton.
    fn resume(&mut self, first_frame: Frame, now: Instant) {
        let before = self.link.view();
        let is_same_world = first_frame.iter().all(|envelope| match &envelope.message {
            ToClient::Map(map) => *map == before.map,
            ToClient::Rig(rig) => *rig == before.rig,
            _ => true,
        });
        if !is_same_world {
            self.state.connection = Connection::Ended(Ending::WorldChanged);
            return;
        }
        self.link.resume(first_frame);
        self.controls.reconnect();
        let view = self.link.view();
        self.state.history = History::new(view, now);
        self.state.own_position = OwnPosition::new(view.me.position, now);
        self.state.connection = Connection::Online;
        self.state.reconnections += 1;
        // A server that has restarted may have other addresses.
        self.state.roll = None;
        self.state.invitation = None;
        self.drawn_tick = view.tick;
        self.drawn_at = now;
    }
}

/// Chooses a name that no dog in view has, if there is one.
fn puppy_name(view: &View) -> &'static str {
    PUPPY_NAMES.into_iter().find(|name| view.dogs.values().all(|dog| dog.name != *name)).unwrap_or(PUPPY_NAMES[0])
}
