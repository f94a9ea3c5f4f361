//! Signing in to a world: the form, the attempt to join, and what follows a refusal or the end of a stay.

mod remembered;
mod screen;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use courtyard_link::client::Ending;
use courtyard_link::{Address, Credentials, Frame, LinkError, Socket};
use courtyard_protocol::clean_name;
use eframe::egui;
use tokio::sync::oneshot;

use crate::arguments::Arguments;
use crate::complain;
use crate::settings::{Settings, SettingsFile};
use crate::shell::{ClientHandle, EmbeddedServer, Hosting};
use remembered::{SignIn, SignIns};

const PASSWORD_VARIABLE: &str = "COURTYARD_PASSWORD";

/// The result of signing in: a running client.
pub struct Arrival {
    pub client: ClientHandle,
    /// Whether to offer an invitation at once, because the person started their own world for friends to join.
    pub invites: bool,
}

/// The form for joining somebody else's world.
#[derive(Clone, Default)]
struct Form {
    url: String,
    name: String,
    password: String,
    remembers: bool,
}

/// Why the last attempt to join a world failed, or why the connection to the last world ended.
#[derive(Debug, thiserror::Error)]
enum JoinError {
    /// The server was reached, and refused this name or password.
    #[error("{0}")]
    Refused(String),
    /// The server refused the remembered token, which will never work again.
    #[error("{0}")]
    SignedOut(String),
    /// The server could not be started or reached, or the connection failed.
    #[error("{0}")]
    Other(String),
}

impl JoinError {
    fn other(error: impl ToString) -> Self {
        Self::Other(error.to_string())
    }

    fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::SignedOut(_))
    }
}

enum State {
    Asking,
    /// An attempt to join will start at the next poll.
    Ready,
    Joining(oneshot::Receiver<Result<(Socket, Frame), JoinError>>),
    Inside,
}

/// The state of signing in, which lasts from one world to the next.
pub struct SignInFlow {
    server: EmbeddedServer,
    /// The folder in which backups of a guest's dogs are kept.
    backups: PathBuf,
    sign_ins: SignIns,
    is_for_own_world: bool,
    /// The person's name in their own world.
    own_name: String,
    form: Form,
    invites: bool,
    state: State,
    trouble: Option<JoinError>,
}

impl SignInFlow {
    pub fn new(arguments: Arguments, data: &Path, settings: &Settings, server: EmbeddedServer) -> Self {
        let sign_ins = SignIns::open(data);
        let password = std::env::var(PASSWORD_VARIABLE).ok();
        let name_or = |remembered: Option<&String>| {
            let user_names = ["USER", "USERNAME", "LOGNAME"].map(|variable| std::env::var(variable).ok());
            let mut names = [arguments.name.clone(), remembered.cloned()].into_iter().chain(user_names).flatten();
            names.find_map(|name| clean_name(&name).ok()).unwrap_or("Trainer".into())
        };
        let is_for_own_world = arguments.connect.is_none();
        let url = arguments.connect.clone().unwrap_or_default();
        let url = sign_ins.completed(&url);
        let known = sign_ins.known.iter().find(|it| it.url == plain(&url));
        let remembers = known.is_some_and(|known| known.token.is_some());
        let has_password = arguments.name.is_some() && password.is_some() && !url.is_empty();
        let name = name_or(known.map(|known| &known.name).or(settings.guest_name.as_ref()));
        let mut flow = Self {
            server,
            backups: data.join("dogs"),
            is_for_own_world,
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
        if is_for_own_world || has_password || flow.token().is_some() {
            flow.state = State::Ready;
        }
        flow
    }

    /// Returns the remembered sign-in token for the address and name in the form. Returns `None` if there is none, or
    /// if a password has been typed.
    fn token(&self) -> Option<&String> {
        let url = plain(&self.form.url);
        let name = clean_name(&self.form.name).ok()?;
        let known = self.sign_ins.known.iter().find(|known| known.is_for(&url, &name))?;
        if self.form.password.is_empty() { known.token.as_ref() } else { None }
    }

    /// Starts or checks an attempt to join, and returns the client once the world has let the person in.
    pub fn poll(&mut self, context: &egui::Context, settings: &mut SettingsFile) -> Option<Arrival> {
        if matches!(self.state, State::Ready) {
            self.start_joining(context.clone());
        }
        let State::Joining(answer) = &mut self.state else { return None };
        match answer.try_recv().ok()? {
            Ok((socket, first_frame)) => Some(self.enter(socket, first_frame, settings)),
            Err(trouble) => {
                complain(&trouble.to_string());
                if trouble.is_refusal() && !self.is_for_own_world {
                    if matches!(trouble, JoinError::SignedOut(_)) {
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

    fn start_joining(&mut self, context: egui::Context) {
        self.form.url = self.sign_ins.completed(&self.form.url);
        let Form { url, name, password, .. } = self.form.clone();
        let (sender, answer) = oneshot::channel();
        let as_guest = self.token().cloned().map_or(Credentials::Password { name, password }, Credentials::Token);
        let own_world = self.is_for_own_world.then(|| (self.server.clone(), self.own_name.clone()));
        tokio::spawn(async move {
            sender.send(join(own_world, url, as_guest).await).ok();
            context.request_repaint();
        });
        self.state = State::Joining(answer);
        self.trouble = None;
    }

    fn enter(&mut self, socket: Socket, first_frame: Frame, settings: &mut SettingsFile) -> Arrival {
        self.state = State::Inside;
        let hosting = if self.is_for_own_world {
            settings.change(|settings| settings.name = Some(self.own_name.clone()));
            Hosting::Own { data: self.server.data().into() }
        } else {
            settings.change(|settings| settings.guest_name = Some(self.form.name.clone()));
            self.form.url = socket.address().to_string();
            self.form.password.clear();
            self.keep_token(socket.token());
            Hosting::Guest { backups: self.backups.clone() }
        };
        let invites = self.is_for_own_world && std::mem::take(&mut self.invites);
        Arrival { client: ClientHandle::start(socket, first_frame, hosting, settings.get()), invites }
    }

    /// Remembers a token for the world that was last joined, or with `None` forgets it.
    pub fn keep_token(&mut self, token: Option<&str>) {
        let url = plain(&self.form.url);
        let name = clean_name(&self.form.name).unwrap_or_default();
        let token = if self.form.remembers { token.map(String::from) } else { None };
        self.sign_ins.keep(&SignIn { url, name, token });
    }

    /// Handles the end of a stay in a world, by going back to the sign-in screen. If the world has only changed its
    /// map, and no password is needed, it rejoins at once.
    pub fn return_from_world(&mut self, ending: Ending) {
        if !self.is_for_own_world && matches!(ending, Ending::Failed(LinkError::SignedOut(_))) {
            self.keep_token(None);
        }
        self.state = State::Asking;
        self.trouble = None;
        match ending {
            Ending::Left => self.is_for_own_world = false,
            Ending::WorldChanged if self.is_for_own_world || self.token().is_some() => self.state = State::Ready,
            Ending::WorldChanged => {}
            Ending::Failed(error) => self.trouble = Some(JoinError::other(error)),
        }
    }
}

/// Returns a typed address in the form in which it is remembered, without any invitation code.
fn plain(typed: &str) -> String {
    typed.parse::<Address>().map(|address| address.to_string()).unwrap_or_default()
}

async fn join(
    own_world: Option<(EmbeddedServer, String)>,
    url: String,
    as_guest: Credentials,
) -> Result<(Socket, Frame), JoinError> {
    let (url, credentials) = match own_world {
        None => (url, as_guest),
        Some((server, name)) => {
            let access = server.start().await.map_err(JoinError::other)?;
            (access.url, Credentials::Owner { name, key: access.key })
        }
    };
    Socket::join(&url, credentials).await.map_err(|error| match error {
        LinkError::Closed(cause) => JoinError::Refused(cause),
        LinkError::SignedOut(cause) => JoinError::SignedOut(cause),
        other => JoinError::other(other),
    })
}
