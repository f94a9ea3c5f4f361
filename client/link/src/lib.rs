//! A client of a Courtyard world, for a window or a bot of your own.
//!
//! ```
//! use courtyard_link::{Frame, Link};
//! use courtyard_protocol::{Event, Intent, ToClient, ToServer, You};
//!
//! // A link has no socket, so here we play the server.
//! let frame = |messages: Vec<ToClient>| Frame::from_iter(messages.into_iter().map(Into::into));
//! let welcome = ToClient::Welcome { you: 1, name: "ann".into(), lockstep: false };
//! let mut link = Link::new(frame(vec![welcome, ToClient::Tick { tick: 0, applied: 0 }]));
//!
//! // An intent goes out, and changes nothing until the server has applied it.
//! let adopt = Intent::Adopt { name: "Rex".into() };
//! link.intend(adopt.clone());
//! let sent = link.take_outgoing().remove(0);
//! assert_eq!(sent.message, ToServer::Intent(adopt));
//! assert!(link.view().my_dog().is_none());
//!
//! let bark = Event::Sound { dog: 7, sound: "bark".into() };
//! link.receive(frame(vec![
//!     ToClient::DogEnters { id: 7, name: "Rex".into(), owner: "ann".into(), coat: 0 },
//!     ToClient::You(You { dog: Some(7), ..You::default() }),
//!     ToClient::Event(bark.clone()),
//!     ToClient::Tick { tick: 1, applied: sent.number },
//! ]));
//! assert_eq!(link.view().my_dog().unwrap().name, "Rex");
//! assert_eq!(link.take_events(), [bark]);
//! ```
//!
//! With a real server, a [`Socket`] carries the frames. This trainer adopts a puppy, and tosses it a treat whenever it
//! starts to sit:
//!
//! ```no_run
//! use std::time::Duration;
//!
//! use courtyard_link::{Credentials, Link, LinkError, Socket};
//! use courtyard_protocol::{Hand, Intent};
//!
//! async fn train() -> Result<(), LinkError> {
//!     let ann = Credentials::Password { name: "ann".into(), password: "a long secret".into() };
//!     let (mut socket, first_frame) = Socket::join("ws://127.0.0.1:7878", ann).await?;
//!     let mut link = Link::new(first_frame);
//!     link.intend(Intent::Adopt { name: "Rex".into() });
//!     let mut rewarded = None;
//!     loop {
//!         let exchange = async {
//!             socket.send(link.take_outgoing()).await?;
//!             socket.receive().await
//!         };
//!         match exchange.await {
//!             Ok(frame) => link.receive(frame),
//!             Err(error) => link.resume(socket.rejoin(error, Duration::from_secs(10)).await?),
//!         }
//!         let sit = link.view().my_dog().filter(|dog| dog.doing == "sit").map(|dog| dog.since);
//!         if sit > rewarded {
//!             rewarded = sit;
//!             link.use_hand(Hand::Treat, link.view().tick);
//!         }
//!     }
//! }
//! ```
//!
//! # In a game
//!
//! The messages, the map and the rig are types of [`courtyard_protocol`], so depend on that too.
//!
//! 1. **Join** with [`Socket::join`], and make a [`Link`] from the first frame.
//! 2. **Tick** by giving each frame to [`Link::receive`], and sending [`Link::take_outgoing`]. Frames come up to 20
//!    times a second. In a [lockstep](View::lockstep) world, time stands still until you send
//!    [`ToServer::Wait`](courtyard_protocol::ToServer::Wait).
//! 3. **Act** with [`Link::intend`], [`Link::use_hand`] and [`Link::speak`].
//! 4. **Draw** the [`View`], with yourself at [`Link::predicted_position`] and each dog in its [`Dog::pose`], and show
//!    [`Link::take_events`]. [`Link::ask`] brings what is not sent unasked, such as a dog's mind.
//! 5. **Mend** a lost connection with [`Socket::rejoin`] and [`Link::resume`].
//! 6. **Leave** by sending [`Link::finish`], and then [`Socket::close`]. The server keeps the world, so there is only
//!    [`Socket::token`] to save, for the next sign-in.
//!
//! # Features
//!
//! `native`, which is on by default, adds [`Socket`]. Without it the crate does no I/O and reads no clock, and builds
//! for `wasm32-unknown-unknown`.
//!
//! Items that are hidden from these docs serve Courtyard's own crates, and may change in any release.

#![warn(missing_docs)]

mod address;
#[doc(hidden)]
pub mod client;
#[doc(hidden)]
mod command;
mod events;
#[doc(hidden)]
mod json;
mod link;
mod miss;
#[cfg(feature = "native")]
mod native;
mod playback;
mod prediction;
mod requests;
mod session;
mod smoothing;
mod spreadsheet;
mod view;

pub use link::Link;
#[cfg(feature = "native")]
#[doc(hidden)]
pub use native::files;
#[cfg(feature = "native")]
pub use native::socket::Socket;
pub use requests::{AskError, Ticket};
pub use session::{Credentials, LinkError};
pub use view::{Avatar, Dog, Game, View, Way};

// Typed commands and their answers, for the bot and the window.
#[doc(hidden)]
pub use {
    address::{Address, AddressError},
    command::*,
    json::{Answer, failure},
    miss::miss_advice,
    session::Session,
    view::DogParts,
};

/// The messages of one frame from a server.
pub type Frame = Vec<courtyard_protocol::Envelope<courtyard_protocol::ToClient>>;
