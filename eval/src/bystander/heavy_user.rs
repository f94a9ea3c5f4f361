//! The client that loads the server with the most costly actions allowed, while a bystander's wait for frames is timed.

use std::time::Duration;

use anyhow::{Context, ensure};
use courtyard_link::{Credentials, Frame, Link, Socket, View};
use courtyard_protocol::limits::UPLOAD_PART_BYTES;
use courtyard_protocol::{Event, Intent, Reply, ToClient, ToServer};
use tokio::time::{Instant, timeout_at};

pub(super) const NAME: &str = "heavy user";
const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) async fn sign_in(url: &str, name: &str) -> anyhow::Result<(Socket, Frame)> {
    Ok(Socket::join(url, Credentials::Password { name: name.into(), password: "secret".into() }).await?)
}

pub(super) struct HeavyUser {
    url: String,
    socket: Socket,
    link: Link,
    /// The events that have arrived since this list was last cleared.
    pub events: Vec<Event>,
    pub replies: Vec<Reply>,
}

impl HeavyUser {
    pub async fn join(url: &str) -> anyhow::Result<Self> {
        let (socket, frame) = sign_in(url, NAME).await?;
        Ok(Self { url: url.into(), socket, link: Link::new(frame), events: Vec::new(), replies: Vec::new() })
    }

    /// Reconnects, which refills the burst allowance of the connection's rate limit on bytes.
    pub async fn rejoin(&mut self) -> anyhow::Result<()> {
        *self = Self::join(&self.url).await?;
        Ok(())
    }

    pub fn view(&self) -> &View {
        self.link.view()
    }

    /// Sends intents all at once, in as few frames as possible.
    pub async fn intend(&mut self, intents: impl IntoIterator<Item = Intent>) -> anyhow::Result<()> {
        for intent in intents {
            self.link.intend(intent);
        }
        Ok(self.socket.send(self.link.take_outgoing()).await?)
    }

    pub async fn import(&mut self, file: &str, import: Intent) -> anyhow::Result<()> {
        let parts = file.as_bytes().chunks(UPLOAD_PART_BYTES).enumerate();
        let parts = parts.map(|(index, part)| Intent::ImportPart { first: index == 0, bytes: part.into() });
        self.intend(parts.chain([import])).await
    }

    /// Sends `times` requests at once, each with its own ticket, and waits for all the final replies. Fails if most are
    /// refused.
    pub async fn ask(&mut self, times: u32, request: impl Fn(u32) -> ToServer) -> anyhow::Result<()> {
        self.replies.clear();
        self.socket.send((0..times).map(|ticket| request(ticket).into()).collect()).await?;
        self.until(|it| it.replies.len() >= times as usize).await?;
        let answered = self.replies.iter().filter(|reply| !matches!(reply, Reply::Refusal(_))).count();
        ensure!(2 * answered > times as usize, "most were refused: {:?}", self.replies.last());
        Ok(())
    }

    /// Waits for `count` notices that begin with `start`, and then clears the events.
    pub async fn notices(&mut self, count: usize, start: &str) -> anyhow::Result<()> {
        self.events_like(count, |it| matches!(it, Event::Notice { text } if text.starts_with(start))).await
    }

    /// Waits for `count` events that pass `is_like`, and then clears the events.
    pub async fn events_like(&mut self, count: usize, is_like: impl Fn(&Event) -> bool) -> anyhow::Result<()> {
        self.until(|it| it.events.iter().filter(|event| is_like(event)).count() >= count).await?;
        self.events.clear();
        Ok(())
    }

    pub async fn until(&mut self, is_done: impl Fn(&Self) -> bool) -> anyhow::Result<()> {
        let deadline = Instant::now() + TIMEOUT;
        while !is_done(self) {
            let received = timeout_at(deadline, self.receive()).await;
            let is_news =
                |it: &&Event| matches!(it, Event::Refused { .. } | Event::Notice { .. } | Event::OrderEnded(_));
            received.with_context(|| format!("it was last told {:?}", self.events.iter().rfind(is_news)))??;
        }
        Ok(())
    }

    pub async fn wait(&mut self, time: Duration) -> anyhow::Result<()> {
        let end = Instant::now() + time;
        self.until(|_| Instant::now() >= end).await
    }

    async fn receive(&mut self) -> anyhow::Result<()> {
        let mut frame = self.socket.receive().await?;
        for envelope in frame.extract_if(.., |it| matches!(it.message, ToClient::Reply { .. })) {
            match envelope.message {
                ToClient::Reply { reply: Reply::File { .. }, .. } => {}
                ToClient::Reply { reply: Reply::Export(_), .. } => self.replies.push(Reply::Export(String::new())),
                ToClient::Reply { reply, .. } => self.replies.push(reply),
                _ => {}
            }
        }
        self.link.receive(frame);
        self.events.extend(self.link.take_events());
        Ok(())
    }
}
