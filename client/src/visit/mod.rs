//! One visit to a world: the connection, the sound devices, and what there is to show.

mod commands;
mod glide;
mod graph_watch;
mod host_poller;
mod keepsake;
mod mind_poller;
mod miss_hint;
mod news;
mod poller;
mod pump;
mod readable;
mod speech;
mod stride;
mod timeline;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant, SystemTime};

use courtyard::institution::desk::Export;
use courtyard::scene::{Act, Held};
use courtyard_link::{Command, Extra, Frame, Link, LinkError, Socket, View};
use courtyard_protocol::{Glance, Hand, Intent};
use glam::Vec2;
use tokio::sync::{Notify, oneshot};
use tokio::task::JoinSet;

use crate::audio::{Microphone, Sound, Speakers};
use crate::lock;
use crate::settings::Settings;
pub use commands::Commands;
use glide::Glide;
pub use graph_watch::GraphWatch;
pub use host_poller::HostPoller;
pub use mind_poller::MindPoller;
pub use news::{CAPTION_TIME, Cue, Line, News, Source, Tone};
use stride::Stride;
use timeline::Timeline;
pub use timeline::{Moment, ShownDog};

/// A window that has drawn nothing for this long is hidden, and what it last said no longer holds.
const HIDDEN_AFTER: Duration = Duration::from_millis(600);
/// How long it goes on trying to reconnect.
const OWN_PATIENCE: Duration = Duration::from_secs(5);
const GUEST_PATIENCE: Duration = Duration::from_secs(15 * 60);

const PUPPY_NAMES: [&str; 10] =
    ["Biscuit", "Maple", "Pepper", "Waffle", "Clover", "Mochi", "Pippin", "Hazel", "Noodle", "Juniper"];

/// Whose world it is.
pub enum Home {
    /// With the folder of its database.
    Own(PathBuf),
    /// With the folder for copies of this person's dogs.
    Elsewhere { copies: PathBuf },
}

#[derive(Clone)]
pub enum Ending {
    Left,
    /// The world came back with another map, which needs a new scene.
    Rebuilt,
    Failed(LinkError),
}

/// A command that is on its way.
pub struct Request(oneshot::Receiver<Result<Extra, String>>);

impl Request {
    /// It is given once.
    pub fn answer(&mut self) -> Option<Result<Extra, String>> {
        self.0.try_recv().ok()
    }
}

/// All that the window's frames and the connection's task share.
pub struct Live {
    pub link: Link,
    pub news: News,
    pub stride: Stride,
    /// What the right hand holds out.
    pub hand: Option<Held>,
    pub glance: Glance,
    pub ended: Option<Ending>,
    /// Why the connection is being mended, and since when.
    pub interruption: Option<(LinkError, Instant)>,
    pub new_token: Option<String>,
    /// When the present connection began.
    connected: SystemTime,
    /// Counts what may have taught a dog something.
    trained: u64,
    timeline: Timeline,
    glide: Glide,
    /// The tick of the last picture, and when it was drawn.
    drawn: (u64, Instant),
}

impl Live {
    /// Moves the picture on to `now`. Returns it, with where to draw this person.
    pub fn picture(&mut self, now: Instant) -> (Moment, Vec2) {
        let moment = self.timeline.play(now, &self.link.view().rig);
        self.drawn = (moment.tick, now);
        (moment, self.glide.at(now))
    }

    fn is_on_screen(&self) -> bool {
        self.drawn.1.elapsed() < HIDDEN_AFTER
    }

    fn seen(&self) -> u64 {
        if self.is_on_screen() { self.drawn.0 } else { self.link.view().tick }
    }
}

struct Shared {
    live: Mutex<Live>,
    /// Tells the connection's task that there is something to send.
    outgoing: Notify,
}

impl Shared {
    /// Acts on the link, at the tick that is on screen, and sends the result at once.
    fn act<T>(&self, action: impl FnOnce(&mut Link, u64) -> T) -> T {
        let mut live = lock(&self.live);
        let seen = live.seen();
        let result = action(&mut live.link, seen);
        if live.ended.is_some() || live.interruption.is_some() {
            live.link.take_outgoing();
        }
        self.outgoing.notify_one();
        result
    }

    /// Shows and sounds this person's own gesture, without waiting for the server.
    fn gesture(&self, hand: Hand, speakers: &Speakers) {
        speakers.play_own(Sound::of_hand(hand));
        let live = &mut *lock(&self.live);
        let me = live.link.view().my_id;
        let now = Instant::now();
        live.news.gestures.insert(me, (Act::Hand(hand), now));
        live.news.sounds.insert(Source::Person(me), (Sound::of_hand(hand), now));
    }
}

/// Dropping it leaves the world and closes the sound devices.
pub struct Visit {
    shared: Arc<Shared>,
    _tasks: JoinSet<()>,
    pub microphone: Microphone,
    pub speakers: Speakers,
    pub home: Home,
}

impl Visit {
    /// Call it inside a tokio runtime.
    pub fn start(socket: Socket, first_frame: Frame, home: Home, settings: &Settings) -> Self {
        let mut link = Link::new(first_frame);
        let now = Instant::now();
        if link.view().me.dog.is_none() {
            link.intend(Intent::Adopt { name: puppy_name(link.view()).into() });
        }
        let view = link.view();
        let is_at_home = matches!(home, Home::Own(_));
        let is_alone = view.is_alone;
        let timeline = Timeline::new(view, now);
        let glide = Glide::new(view.me.position, now);
        let live = Live {
            drawn: (view.tick, now),
            link,
            news: News::default(),
            stride: Stride::default(),
            hand: None,
            glance: Glance::default(),
            ended: None,
            interruption: None,
            new_token: None,
            connected: SystemTime::now(),
            trained: 0,
            timeline,
            glide,
        };
        let shared = Arc::new(Shared { live: Mutex::new(live), outgoing: Notify::new() });

        let voice = shared.clone();
        let speak = move |hearing| voice.act(|link, seen| link.speak(hearing, seen));
        let microphone = Microphone::open(settings.microphone.clone(), settings.mode, speak);
        microphone.controls().is_alone_at_home = is_at_home && is_alone;
        let speakers = Speakers::open(settings.volume, microphone.clone());
        let mut tasks = JoinSet::new();
        let patience = match &home {
            Home::Own(_) => OWN_PATIENCE,
            Home::Elsewhere { copies } => {
                tasks.spawn(keepsake::keep(shared.clone(), copies.clone(), socket.address().to_string()));
                GUEST_PATIENCE
            }
        };
        tasks.spawn(pump::run(socket, patience, is_at_home, shared.clone(), microphone.clone(), speakers.clone()));
        Self { shared, _tasks: tasks, microphone, speakers, home }
    }

    /// Whether this window runs the world.
    pub fn is_at_home(&self) -> bool {
        matches!(self.home, Home::Own(_))
    }

    /// Hold it briefly: words and frames wait for it.
    pub fn live(&self) -> MutexGuard<'_, Live> {
        lock(&self.shared.live)
    }

    pub fn use_hand(&self, hand: Hand) {
        self.shared.act(|link, seen| link.use_hand(hand, seen));
        self.shared.gesture(hand, &self.speakers);
    }

    pub fn type_word(&self, word: String) {
        self.shared.act(|link, seen| link.intend(Intent::TypeWord { word, seen }));
    }

    /// Carries out a command that was not typed. A refusal, or a file that is written, makes a notice.
    pub fn order(&self, command: Command) {
        let shared = self.shared.clone();
        tokio::spawn(async move {
            let saved = match &command {
                Command::Csv(path) | Command::Export(path) | Command::ExportGraph(path) => {
                    Some(format!("saved as {}", path.display()))
                }
                _ => None,
            };
            match commands::obey(command, &shared).await {
                Ok(_) => saved.into_iter().for_each(|saved| lock(&shared.live).news.tell(saved)),
                Err(reason) => lock(&shared.live).news.notify(reason),
            }
        });
    }

    /// Carries out a command whose asker shows how it went.
    pub fn request(&self, command: Command) -> Request {
        let shared = self.shared.clone();
        let (sender, answer) = oneshot::channel();
        tokio::spawn(async move { sender.send(commands::obey(command, &shared).await) });
        Request(answer)
    }

    /// A world of this window's own goes on running for any friends in it.
    pub fn leave(&self) {
        self.live().ended = Some(Ending::Left);
    }

    /// Writes a file from this window's own world. How it went makes a notice.
    pub fn export(&self, Export { what, format, file }: Export) {
        let Home::Own(data) = &self.home else { return };
        let data = data.clone();
        let shared = self.shared.clone();
        tokio::spawn(async move {
            match courtyard_server::export(&data, what, format, &file).await {
                Ok(()) => lock(&shared.live).news.tell(format!("saved as {}", file.display())),
                Err(error) => lock(&shared.live).news.notify(error.to_string()),
            }
        });
    }

    pub fn address(&self, dog: courtyard_protocol::Id) {
        self.shared.act(|link, _| {
            if let Some(dog) = link.view().dogs.get(&dog) {
                link.intend(Intent::Address { dog: dog.name.clone(), owner: Some(dog.owner.clone()) });
            }
        });
    }
}

/// One that no dog in sight has, if there is one.
fn puppy_name(view: &View) -> &'static str {
    PUPPY_NAMES.into_iter().find(|name| view.dogs.values().all(|dog| dog.name != *name)).unwrap_or(PUPPY_NAMES[0])
}
