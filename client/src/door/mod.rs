//! Getting into a world, and back into it.

mod screen;
mod sign_ins;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use courtyard_link::{Address, Credentials, Frame, LinkError, Socket};
use courtyard_protocol::clean_name;
use eframe::egui;
use tokio::sync::oneshot;

use crate::arguments::Arguments;
use crate::complain;
use crate::host::Host;
use crate::settings::{Settings, SettingsFile};
use crate::visit::{Ending, Home, Visit};
use sign_ins::{SignIn, SignIns};

const PASSWORD_VARIABLE: &str = "COURTYARD_PASSWORD";

/// A world that has let this person in.
pub struct Arrival {
    pub visit: Visit,
    /// Whether it is their own, and they started it so that friends could come.
    pub invites: bool,
}

/// What is filled in for somebody else's world.
#[derive(Clone, Default)]
struct Form {
    url: String,
    name: String,
    password: String,
    remembers: bool,
}

/// Why the last try failed, or the last visit ended.
struct Trouble {
    cause: String,
    /// The server was reached, and would not have this name or password.
    is_refusal: bool,
    ends_token: bool,
}

impl Trouble {
    fn fault(error: impl ToString) -> Self {
        Self { cause: error.to_string(), is_refusal: false, ends_token: false }
    }
}

enum State {
    Asking,
    /// A try is wanted, and starts at the next poll.
    Ready,
    Joining(oneshot::Receiver<Result<(Socket, Frame), Trouble>>),
    Inside,
}

pub struct Door {
    host: Host,
    /// Where copies of a guest's dogs are kept.
    copies: PathBuf,
    sign_ins: SignIns,
    is_for_home: bool,
    /// In their own world.
    own_name: String,
    form: Form,
    invites: bool,
    state: State,
    trouble: Option<Trouble>,
}

impl Door {
    pub fn new(arguments: Arguments, data: &Path, settings: &Settings, host: Host) -> Self {
        let sign_ins = SignIns::open(data);
        let password = std::env::var(PASSWORD_VARIABLE).ok();
        let name_or = |remembered: Option<&String>| {
            let user_names = ["USER", "USERNAME", "LOGNAME"].map(|variable| std::env::var(variable).ok());
            let mut names = [arguments.name.clone(), remembered.cloned()].into_iter().chain(user_names).flatten();
            names.find_map(|name| clean_name(&name).ok()).unwrap_or("Trainer".into())
        };
        let is_for_home = arguments.connect.is_none();
        let url = arguments.connect.clone().unwrap_or_default();
        let url = sign_ins.completed(&url);
        let known = sign_ins.known.iter().find(|it| it.url == plain(&url));
        let remembers = known.is_some_and(|known| known.token.is_some());
        let has_password = arguments.name.is_some() && password.is_some() && !url.is_empty();
        let name = name_or(known.map(|known| &known.name).or(settings.guest_name.as_ref()));
        let mut door = Self {
            host,
            copies: data.join("dogs"),
            is_for_home,
            own_name: name_or(settings.name.as_ref()),
            form: Form { url, name, password: password.unwrap_or_default(), remembers },
            sign_ins,
            invites: arguments
                .listen
                .as_ref()
                .is_some_and(|it| it.parse().is_ok_and(|it: SocketAddr| !it.ip().is_loopback())),
            state: State::Asking,
            trouble: None,
        };
        if is_for_home || has_password || door.token().is_some() {
            door.state = State::Ready;
        }
        door
    }

    /// The one that is kept for the form's world and name. A password that is typed goes first.
    fn token(&self) -> Option<&String> {
        let url = plain(&self.form.url);
        let name = clean_name(&self.form.name).ok()?;
        let known = self.sign_ins.known.iter().find(|known| known.is_for(&url, &name))?;
        known.token.as_ref().filter(|_| self.form.password.is_empty())
    }

    /// Carries any try forward, and returns the world once it has answered.
    pub fn poll(&mut self, context: &egui::Context, settings: &mut SettingsFile) -> Option<Arrival> {
        if matches!(self.state, State::Ready) {
            self.knock(context.clone());
        }
        let State::Joining(answer) = &mut self.state else { return None };
        match answer.try_recv().ok()? {
            Ok((socket, first_frame)) => Some(self.enter(socket, first_frame, settings)),
            Err(trouble) => {
                complain(&trouble.cause);
                if trouble.is_refusal && !self.is_for_home {
                    if trouble.ends_token {
                        self.keep_token(None);
                    }
                    self.form.password.clear();
                }
                self.state = State::Asking;
                self.trouble = Some(trouble);
                None
            }
        }
    }

    fn knock(&mut self, context: egui::Context) {
        self.form.url = self.sign_ins.completed(&self.form.url);
        let Form { url, name, password, .. } = self.form.clone();
        let (sender, answer) = oneshot::channel();
        let as_guest = self.token().cloned().map_or(Credentials::Password { name, password }, Credentials::Token);
        let home = self.is_for_home.then(|| (self.host.clone(), self.own_name.clone()));
        tokio::spawn(async move {
            sender.send(join(home, url, as_guest).await).ok();
            context.request_repaint();
        });
        self.state = State::Joining(answer);
        self.trouble = None;
    }

    fn enter(&mut self, socket: Socket, first_frame: Frame, settings: &mut SettingsFile) -> Arrival {
        self.state = State::Inside;
        let home = if self.is_for_home {
            settings.change(|settings| settings.name = Some(self.own_name.clone()));
            Home::Own(self.host.data().into())
        } else {
            settings.change(|settings| settings.guest_name = Some(self.form.name.clone()));
            (self.form.url, self.form.password) = (socket.address().to_string(), String::new());
            self.keep_token(socket.token());
            Home::Elsewhere { copies: self.copies.clone() }
        };
        let invites = self.is_for_home && std::mem::take(&mut self.invites);
        Arrival { visit: Visit::start(socket, first_frame, home, settings.get()), invites }
    }

    /// For the world that was last joined.
    pub fn keep_token(&mut self, token: Option<&str>) {
        let url = plain(&self.form.url);
        let name = clean_name(&self.form.name).unwrap_or_default();
        self.sign_ins.keep(&SignIn { url, name, token: token.filter(|_| self.form.remembers).map(String::from) });
    }

    pub fn turn_out(&mut self, ending: Ending) {
        if !self.is_for_home && matches!(ending, Ending::Failed(LinkError::SignedOut(_))) {
            self.keep_token(None);
        }
        (self.state, self.trouble) = match ending {
            Ending::Left => (State::Asking, None),
            Ending::Rebuilt => {
                (if self.is_for_home || self.token().is_some() { State::Ready } else { State::Asking }, None)
            }
            Ending::Failed(error) => (State::Asking, Some(Trouble::fault(error))),
        };
        self.is_for_home &= self.trouble.is_some() || matches!(self.state, State::Ready);
    }
}

/// An address as it is remembered.
fn plain(typed: &str) -> String {
    typed.parse::<Address>().map(|address| address.to_string()).unwrap_or_default()
}

async fn join(home: Option<(Host, String)>, url: String, as_guest: Credentials) -> Result<(Socket, Frame), Trouble> {
    let (url, credentials) = match home {
        None => (url, as_guest),
        Some((host, name)) => {
            let entrance = host.start().await.map_err(Trouble::fault)?;
            (entrance.url, Credentials::Owner { name, key: entrance.key })
        }
    };
    Socket::join(&url, credentials).await.map_err(|error| match error {
        LinkError::Closed(cause) => Trouble { cause, is_refusal: true, ends_token: false },
        LinkError::SignedOut(cause) => Trouble { cause, is_refusal: true, ends_token: true },
        other => Trouble::fault(other),
    })
}
