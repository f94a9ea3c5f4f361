//! The native shell round the client core, [`courtyard_link::client`]: its socket, files, sound devices and clock.
//!
//! One task, the [driver], owns the core. The window, the microphone and the dog's backup put inputs in one queue, and
//! the driver publishes a copy of the core's state for the window to draw. The driver never waits for the window, so
//! the connection stays alive while the window is slow or hidden.

mod connection;
mod dog_backup;
mod driver;
mod embedded_server;
mod pollers;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use courtyard::institution::desk::Export;
use courtyard_link::client::{Client, ClientState, HeldControls, Tone, text};
use courtyard_link::{Command, CommandResult, Frame, Socket, View};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;

use crate::audio::{Microphone, Speakers};
use crate::settings::Settings;
use driver::Driver;
pub use embedded_server::EmbeddedServer;
pub use pollers::{DeskPoller, GraphPoller, MindPoller};

/// How long the shell tries to reconnect to the window's own world, and to somebody else's.
const OWN_RECONNECT_TIME: Duration = Duration::from_secs(5);
const GUEST_RECONNECT_TIME: Duration = Duration::from_secs(15 * 60);

/// The channel on which the result of a request goes back to whoever made it.
type ReplySender = oneshot::Sender<CommandResult>;

/// An input to the client core.
pub type Input = courtyard_link::client::Input<ReplySender>;

/// Who runs the world that the window has joined.
pub enum Hosting {
    /// This window runs it, from the database in the folder `data`.
    Own { data: PathBuf },
    /// Somebody else runs it. Backups of this person's dogs go in the folder `backups`.
    Guest { backups: PathBuf },
}

/// A command that has been queued, and whose result can be collected.
pub struct Request(oneshot::Receiver<CommandResult>);

impl Request {
    /// Returns the result once it has come, and only once.
    pub fn take_result(&mut self) -> Option<CommandResult> {
        self.0.try_recv().ok()
    }
}

/// The sending end of the core's one queue of inputs.
///
/// The queue has no limit, because a command must never be dropped. It stays short, because the driver waits for
/// nothing else.
#[derive(Clone)]
struct InputQueue(mpsc::UnboundedSender<Input>);

impl InputQueue {
    fn push(&self, input: Input) {
        // It fails only once the window has left the world.
        self.0.send(input).ok();
    }

    fn request(&self, command: Command) -> Request {
        let (sender, result) = oneshot::channel();
        self.push(Input::Request(command, sender));
        Request(result)
    }
}

/// The window's handle on a running client. Dropping it leaves the world and closes the sound devices.
pub struct ClientHandle {
    inputs: InputQueue,
    published: watch::Receiver<Arc<ClientState>>,
    /// The copy of the core's state that the window is drawing.
    state: Arc<ClientState>,
    /// The controls that were held in the last picture.
    held: HeldControls,
    /// The last token that [`Self::take_new_token`] returned.
    taken_token: Option<String>,
    _tasks: JoinSet<()>,
    pub microphone: Microphone,
    pub speakers: Speakers,
    pub hosting: Hosting,
}

impl ClientHandle {
    /// Starts a client on a socket that has signed in. Call it inside a tokio runtime.
    pub fn start(socket: Socket, first_frame: Frame, hosting: Hosting, settings: &Settings) -> Self {
        let client = Client::new(first_frame, Instant::now());
        let state = Arc::new(client.state().clone());
        let (publisher, published) = watch::channel(state.clone());
        let (sender, inbox) = mpsc::unbounded_channel();
        let inputs = InputQueue(sender);

        let speech = inputs.clone();
        let speak = move |hearing| speech.push(Input::Speech(hearing));
        let microphone = Microphone::open(settings.microphone.clone(), settings.mode, speak);
        let speakers = Speakers::open(settings.volume, microphone.clone());

        let mut tasks = JoinSet::new();
        let reconnect_time = match &hosting {
            Hosting::Own { .. } => OWN_RECONNECT_TIME,
            Hosting::Guest { backups } => {
                let url = socket.address().to_string();
                tasks.spawn(dog_backup::run(inputs.clone(), published.clone(), backups.clone(), url));
                GUEST_RECONNECT_TIME
            }
        };
        let (outbox, socket_events) = connection::spawn(&mut tasks, socket, reconnect_time);
        let driver = Driver {
            client,
            inputs: inputs.clone(),
            outbox,
            publisher,
            microphone: microphone.clone(),
            speakers: speakers.clone(),
            is_own_world: matches!(hosting, Hosting::Own { .. }),
        };
        driver.update_microphone();
        tasks.spawn(driver.run(inbox, socket_events));
        Self {
            inputs,
            published,
            state,
            held: HeldControls::default(),
            taken_token: None,
            _tasks: tasks,
            microphone,
            speakers,
            hosting,
        }
    }

    /// Takes the core's latest state. It stays as it is until the next call, so that one picture is consistent.
    pub fn refresh(&mut self) {
        self.state = self.published.borrow().clone();
    }

    /// Returns the core's state as of the last [`Self::refresh`].
    pub fn state(&self) -> &ClientState {
        &self.state
    }

    /// Returns the world as of the last [`Self::refresh`].
    pub fn view(&self) -> &View {
        self.state.view()
    }

    /// Returns the controls that were held in the last picture.
    pub fn held(&self) -> HeldControls {
        self.held
    }

    /// Returns whether this window runs the world.
    pub fn is_own_world(&self) -> bool {
        matches!(self.hosting, Hosting::Own { .. })
    }

    /// Returns a sign-in token that has come since the last call, as one does after a change of password.
    pub fn take_new_token(&mut self) -> Option<String> {
        if self.state.new_token == self.taken_token {
            return None;
        }
        self.taken_token.clone_from(&self.state.new_token);
        self.taken_token.clone()
    }

    /// Queues an input for the core.
    pub fn push(&self, input: Input) {
        self.inputs.push(input);
    }

    /// Queues a command. If it fails, or saves a file, the core posts a notice.
    pub fn send(&self, command: Command) {
        self.push(Input::Command(command));
    }

    /// Queues a command whose result the caller will show.
    pub fn request(&self, command: Command) -> Request {
        self.inputs.request(command)
    }

    /// Shows a notice over the picture.
    pub fn notify(&self, tone: Tone, text: impl ToString) {
        self.push(Input::Notice(text.to_string(), tone));
    }

    /// Tells the core which tick is now on screen, and which controls are held. Call it for every picture.
    pub fn report_drawn(&mut self, tick: u64, controls: HeldControls) {
        self.held = controls;
        self.push(Input::Drawn { tick, controls });
    }

    /// Writes records from the database of this window's own world to a file, and posts a notice of the result.
    pub fn export(&self, Export { what, format, file }: Export) {
        let Hosting::Own { data } = &self.hosting else { return };
        let data = data.clone();
        let inputs = self.inputs.clone();
        tokio::spawn(async move {
            inputs.push(match courtyard_server::export(&data, what, format, &file).await {
                Ok(()) => Input::Notice(text::saved_as(&file), Tone::Good),
                Err(error) => Input::Notice(error.to_string(), Tone::Error),
            });
        });
    }
}
