//! Replication: building the frames that tell each client what its person sees and hears. It only reads the simulation.
//!
//! A [`WorldSnapshot`] of every body is taken once a tick, and `deltas` encodes the changes in it. For each client,
//! `interest` chooses which bodies to send and how often, and a [`Viewer`] remembers what has been sent.

mod arenas;
mod deltas;
mod interest;
mod panels;
mod shift;
mod snapshot;
mod viewer;
mod visible;

use courtyard_institution::internal::Budget;
use courtyard_protocol::{Bearing, Envelope, Event, Map, ToClient, You};

use crate::agents::Agents;
use crate::avatars::Avatars;
use crate::clients::Clients;
use crate::context::Context;
use crate::creatures::{Butterfly, Dogs};
use crate::games::Games;
use crate::ids::PersonId;
use crate::institutions::Institutions;
use crate::outbox::Outbox;
use crate::table::Table;
use crate::threads;
use snapshot::WorldSnapshot;
use viewer::Viewer;

/// The messages that bring one client up to date. The last is the tick that they belong to.
pub(crate) type Frame = Vec<Envelope<ToClient>>;

/// A worker thread's scratch buffer. While it builds a frame, this maps each row of the snapshot to the slot that the
/// body has in that client's view. It is all None between frames.
type WorkerScratch = Vec<Option<u32>>;

/// With interest management on, a world of more people than this counts as crowded, and updates panels less often.
const CROWD_THRESHOLD: usize = 64;

/// What each connected client has been sent, and what is shared among their frames.
pub(crate) struct Replication {
    viewers: Table<PersonId, Viewer>,
    snapshot: WorldSnapshot,
    /// Scratch buffers for building frames, one for each worker thread.
    scratch: Vec<WorkerScratch>,
    /// The limits on the time that rules may spend working out people's institution panels: the garden's and each
    /// building's, indexed by [`crate::institutions::budget_index`].
    panel_budgets: Vec<Budget>,
    /// Whether interest management is on.
    limits_bandwidth: bool,
}

/// The simulation as replication reads it. Nothing can be changed through it.
pub(crate) struct WorldView<'a> {
    pub context: &'a Context,
    pub avatars: &'a Avatars,
    pub dogs: &'a Dogs,
    pub butterfly: &'a Butterfly,
    pub institutions: &'a Institutions,
    pub games: &'a Games,
    pub agents: &'a Agents,
    pub clients: &'a Clients,
}

/// The read-only state from which a batch of clients' frames is built.
struct FrameSource<'a> {
    world: &'a WorldView<'a>,
    snapshot: &'a WorldSnapshot,
    panel_budgets: &'a [Budget],
    limits_bandwidth: bool,
    is_crowded: bool,
    /// Whether only one person is connected.
    is_alone: bool,
}

impl Replication {
    pub fn new(map: &Map) -> Self {
        Self {
            viewers: Table::default(),
            snapshot: WorldSnapshot::default(),
            scratch: Vec::new(),
            panel_budgets: vec![Budget::default(); 1 + map.buildings.len()],
            limits_bandwidth: false,
        }
    }

    pub fn limit_bandwidth(&mut self) {
        self.limits_bandwidth = true;
    }

    pub fn limits_bandwidth(&self) -> bool {
        self.limits_bandwidth
    }

    /// Starts to replicate to a client that knows nothing yet.
    pub fn connect(&mut self, person: PersonId) {
        self.viewers.insert(person, Viewer::default());
    }

    /// Stops replicating to a client. Returns the events that no frame has carried to it.
    pub fn disconnect(&mut self, person: PersonId) -> Vec<Event> {
        self.viewers.remove(person).map(Viewer::into_events).unwrap_or_default()
    }

    /// Moves the events for single people from the outbox to their clients' queues.
    pub fn collect_events(&mut self, outbox: &mut Outbox) {
        for (person, event) in outbox.take_direct() {
            if let Some(viewer) = self.viewers.get_mut(person) {
                viewer.queue_own(event);
            }
        }
    }

    /// Empties the outbox, and gives its broadcasts to everybody in earshot. People in a crowd hear only whoever is close
    /// to them, and only if their frame is taken within two ticks.
    pub fn broadcast_events(&mut self, outbox: &mut Outbox, avatars: &Avatars, now: u64) {
        self.collect_events(outbox);
        let broadcasts = outbox.take_broadcasts();
        if !broadcasts.is_empty() {
            for (person, viewer) in self.viewers.iter_mut() {
                viewer.overhear(person, avatars[person].position(), &broadcasts);
            }
        }
        self.snapshot.add_broadcasts(now, broadcasts);
    }

    /// Refills the budgets for working out panels, and chooses which clients get a frame in this tick. The snapshot is
    /// taken later, when the first frame is asked for.
    pub fn begin_tick(&mut self, context: &Context) {
        for budget in &mut self.panel_budgets {
            budget.tick();
        }
        let people = if self.limits_bandwidth { context.people.count() } else { 0 };
        self.snapshot.choose_shift(context.now, people);
        self.invalidate_snapshot();
    }

    /// Makes the next frame take a new snapshot. Call it whenever anything that can be seen may have changed.
    pub fn invalidate_snapshot(&mut self) {
        self.snapshot.invalidate();
    }

    /// Takes the snapshot now, unless it is up to date.
    pub fn take_snapshot(&mut self, world: &WorldView) {
        self.snapshot.refresh(world);
    }

    /// Whether a person is connected, and gets a full frame in this tick. In a very large world, each client gets one
    /// only at every second tick.
    pub fn is_due(&self, person: PersonId) -> bool {
        self.viewers.contains(person) && self.snapshot.shift.includes(person)
    }

    /// Builds this tick's frame for each of `people`, who must be due one and in rising order of id. A frame is `None`
    /// if its client fell so far behind that events were dropped.
    pub fn full_frames(&mut self, people: &[PersonId], world: &WorldView) -> Vec<Option<Frame>> {
        if people.is_empty() {
            return Vec::new();
        }
        self.take_snapshot(world);
        let source = FrameSource {
            world,
            snapshot: &self.snapshot,
            panel_budgets: &self.panel_budgets,
            limits_bandwidth: self.limits_bandwidth,
            is_crowded: self.is_crowded(world.context),
            is_alone: self.viewers.len() < 2,
        };
        let viewers = self.viewers.some_mut(people);
        let mut jobs = Vec::from_iter(viewers.map(|(person, viewer)| (person, viewer, None)));
        self.scratch.resize_with(world.context.threads, WorkerScratch::new);
        threads::share(&mut self.scratch, &mut jobs, |scratch, jobs| {
            scratch.resize(source.snapshot.rows.len(), None);
            for (person, viewer, frame) in jobs {
                *frame = viewer.full_frame(*person, &source, scratch);
            }
        });
        jobs.into_iter().map(|(_, _, frame)| frame).collect()
    }

    /// Builds the frame of a person who is not due a full one in this tick. It is empty unless they have used their
    /// clicker. Returns `None` if they are not connected, or if events for them were dropped.
    pub fn off_shift_frame(&mut self, person: PersonId) -> Option<Frame> {
        self.viewers.get_mut(person)?.off_shift_frame()
    }

    fn is_crowded(&self, context: &Context) -> bool {
        self.limits_bandwidth && context.people.count() > CROWD_THRESHOLD
    }
}

impl WorldView<'_> {
    /// Returns the state of a person's own avatar, against which their client corrects its prediction.
    fn you(&self, person: PersonId) -> You {
        let avatar = &self.avatars[person];
        You {
            position: avatar.position(),
            heading: avatar.heading(),
            moving: avatar.is_walking() || self.games.is_walking(person) || self.agents.of(person).is_walking(),
            dog: self.dogs.addressed_id(person).map(|dog| dog.0),
            place: avatar.place(),
        }
    }

    fn bearing(&self, person: PersonId) -> Bearing {
        Bearing { glance: self.avatars[person].glance(), is_driven_by_agent: self.agents.of(person).is_driving() }
    }
}

/// Stores the latest value of something that a client has been sent, and returns whether it differs.
fn replace_if_changed<T: PartialEq>(sent: &mut T, latest: T) -> bool {
    let has_changed = *sent != latest;
    *sent = latest;
    has_changed
}
