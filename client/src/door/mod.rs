//! Getting into a world, and back into it.

mod screen;

use courtyard_link::{Credentials, Frame, LinkError, Socket};
use courtyard_protocol::clean_name;
use eframe::egui;
use tokio::sync::oneshot;

use crate::arguments::Arguments;
use crate::complain;
use crate::host::{Host, Invitation};
use crate::settings::{Settings, SettingsFile};
use crate::visit::Visit;

const PASSWORD_VARIABLE: &str = "COURTYARD_PASSWORD";

/// A world that has let this person in.
pub struct Arrival {
    pub visit: Visit,
    /// How friends can follow, if it is this person's own and is open to them.
    pub invitation: Option<Invitation>,
}

#[derive(Clone)]
enum Destination {
    Home { host: Host, is_shared: bool },
    Away { url: String, password: String },
}

type Joined = (Socket, Frame, Option<Invitation>);

/// Why the last try failed, or the last visit ended.
struct Trouble {
    cause: String,
    /// The server was reached, and would not have this name or password.
    is_refusal: bool,
}

impl Trouble {
    fn fault(error: impl ToString) -> Self {
        Self { cause: error.to_string(), is_refusal: false }
    }
}

enum State {
    Asking,
    /// A try is wanted, and starts at the next poll.
    Ready,
    Joining(oneshot::Receiver<Result<Joined, Trouble>>),
    Inside,
}

pub struct Door {
    destination: Destination,
    name: String,
    state: State,
    trouble: Option<Trouble>,
    has_been_inside: bool,
}

impl Door {
    pub fn new(arguments: Arguments, settings: &Settings, host: Host) -> Self {
        let password = std::env::var(PASSWORD_VARIABLE).ok();
        let must_ask = arguments.connect.is_some() && (arguments.name.is_none() || password.is_none());
        let (destination, remembered) = match arguments.connect {
            Some(url) => (Destination::Away { url, password: password.unwrap_or_default() }, &settings.guest_name),
            None => (Destination::Home { host, is_shared: arguments.listen.is_some() }, &settings.name),
        };
        let user_names = ["USER", "USERNAME", "LOGNAME"].map(|variable| std::env::var(variable).ok());
        let mut names = [arguments.name, remembered.clone()].into_iter().chain(user_names).flatten();
        Self {
            destination,
            name: names.find_map(|name| clean_name(&name).ok()).unwrap_or("Trainer".into()),
            state: if must_ask { State::Asking } else { State::Ready },
            trouble: None,
            has_been_inside: false,
        }
    }

    /// Carries any try forward, and returns the world once it has answered.
    pub fn poll(&mut self, context: &egui::Context, settings: &mut SettingsFile) -> Option<Arrival> {
        if matches!(self.state, State::Ready) {
            let (sender, answer) = oneshot::channel();
            let (joining, context) = (join(self.destination.clone(), self.name.clone()), context.clone());
            tokio::spawn(async move {
                sender.send(joining.await).ok();
                context.request_repaint();
            });
            (self.state, self.trouble) = (State::Joining(answer), None);
        }
        let State::Joining(answer) = &mut self.state else { return None };
        match answer.try_recv().ok()? {
            Ok((socket, first_frame, invitation)) => {
                (self.state, self.has_been_inside) = (State::Inside, true);
                settings.change(|settings| match self.destination {
                    Destination::Home { .. } => settings.name = Some(self.name.clone()),
                    Destination::Away { .. } => settings.guest_name = Some(self.name.clone()),
                });
                let own_world = match &self.destination {
                    Destination::Home { host, .. } => Some(host.data().into()),
                    Destination::Away { .. } => None,
                };
                Some(Arrival { visit: Visit::start(socket, first_frame, own_world, settings.get()), invitation })
            }
            Err(trouble) => {
                complain(&trouble.cause);
                if let Destination::Away { password, .. } = &mut self.destination
                    && trouble.is_refusal
                {
                    password.clear();
                }
                (self.state, self.trouble) = (State::Asking, Some(trouble));
                None
            }
        }
    }

    pub fn turn_out(&mut self, end: &LinkError) {
        (self.state, self.trouble) = (State::Asking, Some(Trouble::fault(end)));
    }
}

async fn join(destination: Destination, name: String) -> Result<Joined, Trouble> {
    let (url, credentials, invitation) = match destination {
        Destination::Away { url, password } => (url, Credentials::Password { name, password }, None),
        Destination::Home { host, is_shared } => {
            let entrance = host.start().await.map_err(Trouble::fault)?;
            let invitation = is_shared.then(|| Invitation::to(entrance.bound));
            (entrance.url, Credentials::Owner { name, key: entrance.key }, invitation)
        }
    };
    let (socket, first_frame) = Socket::join(&url, credentials).await.map_err(|error| match error {
        LinkError::Closed(cause) => Trouble { cause, is_refusal: true },
        other => Trouble::fault(other),
    })?;
    Ok((socket, first_frame, invitation))
}
