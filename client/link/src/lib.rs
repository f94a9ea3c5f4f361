//! A connection to a Courtyard world.
//!
//! [`Link`] is the whole client but for its socket: it takes messages in, keeps a [`View`] of the
//! world, and hands messages out. [`Socket`] carries them over a websocket. The window, the bot and
//! lessons inside one process all share the same `Link`.
//!
//! ```no_run
//! use courtyard_link::{Credentials, Link, Socket};
//! use courtyard_protocol::Intent;
//!
//! # async fn adopt() -> Result<(), courtyard_link::LinkError> {
//! let ann = Credentials::Password { name: "ann".into(), password: "secret".into() };
//! let (mut socket, first_frame) = Socket::join("ws://127.0.0.1:7878", ann).await?;
//! let mut link = Link::new(first_frame, 0);
//! link.intend(Intent::Adopt { name: "Rex".into() });
//! socket.send(link.take_outgoing()).await?;
//! while link.view().dogs.is_empty() {
//!     link.receive(socket.receive().await?);
//! }
//! # Ok(())
//! # }
//! ```

mod account_command;
mod address;
mod agent_command;
mod agent_json;
mod answer;
mod command;
mod errand;
mod files;
mod game_command;
mod game_json;
mod gesture;
mod glide;
mod host_order;
mod institution_json;
mod link;
mod message;
mod obey;
mod playback;
mod socket;
mod view;
mod words;

pub use address::Address;
pub use agent_command::{Goal, after_do};
pub use answer::{Answer, Extra, failure};
pub use command::{COMMANDS, Command};
pub use errand::Ticket;
pub use gesture::Gesture;
pub use link::Link;
pub use message::{Message, is_secret, message_name};
pub use obey::Outcome;
pub use socket::{Credentials, LinkError, Socket};
pub use view::{Avatar, Dog, Game, Parts, View, Way};

/// The messages of one frame from a server.
pub type Frame = Vec<courtyard_protocol::Envelope<courtyard_protocol::ToClient>>;
