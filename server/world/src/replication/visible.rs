//! The bodies in one client's view, and what it has been told of each.

use courtyard_protocol::internal::{Body, Channels, Packer};
use courtyard_protocol::{Envelope, TICKS_PER_SECOND, ToClient};

use super::deltas::{Key, LONG_CHANGE, SHORT_CHANGE};
use super::interest::{ChosenBody, Horizon, Selection, UpdateBudget, Viewpoint};
use super::shift::Shift;
use super::snapshot::{ATTRIBUTES, Row, WorldSnapshot};
use super::{Frame, FrameSource, WorkerScratch};
use crate::outbox::Broadcast;

/// With up to this many bodies in the world, the ones that a client is shown are chosen again for every frame.
const FEW_BODIES: usize = 48;
/// How often the bodies that a client is shown are chosen again, in a world of more than [`FEW_BODIES`]. It doubles
/// while clients get frames at alternate ticks.
const CHOOSING_TICKS: u64 = TICKS_PER_SECOND * 6 / 5;
/// How far a viewer may move before the bodies that they are shown are chosen again.
const CHOOSING_METRES: f32 = 4.0;
/// A body that a client is sent at least once in 2^`CLOSE_TIER` ticks counts as close. In a crowd, only a close body's
/// held things are shown, and only its events are heard.
const CLOSE_TIER: u8 = 1;
/// The estimated size of a message other than packed motion, for counting a frame against a client's bandwidth budget.
const MESSAGE_BYTES: usize = 18;
/// How many slots of a client's view are scanned for changes at a time, with one bit of a `u64` for each.
const WORD_SLOTS: usize = u64::BITS as usize;

/// One body in a client's view. The client numbers its slots in the same way, so a change need not name the body.
#[derive(Clone, Copy, Default)]
struct Slot {
    row: u32,
    /// The generation number of the slot's body, which tells it from later bodies in the same row of the snapshot. It
    /// is 0 while the slot is vacant.
    generation: u32,
    revisions: [u16; ATTRIBUTES],
    /// The update rate that the client has for this body: it is sent once in 2^`tier` ticks.
    tier: u8,
    /// The value that `tier` should change to, at the next tick that is due at both update rates.
    wanted: u8,
    is_new: bool,
    /// Whether the slot's body is a held thing, such as a lure, which enters and leaves the view with its holder.
    is_held: bool,
}

/// The state of the world at the client's last frame.
#[derive(Clone, Copy)]
struct LastFrame {
    tick: u64,
    departures: u64,
    shift: Shift,
    /// Where the person was looking from when the bodies in their view were last chosen.
    viewpoint: Viewpoint,
}

/// The bodies in one client's view, each in a slot.
#[derive(Default)]
pub(super) struct VisibleBodies {
    slots: Vec<Slot>,
    /// For each slot, the key under which its change is found in the tick's deltas. A frame reads every key but few
    /// slots, so the keys have a compact array of their own.
    keys: Vec<Key>,
    /// The body in each slot. It is seldom needed, so it is kept apart.
    bodies: Vec<Body>,
    /// The snapshot row and generation of the viewer's own avatar, and of each body that is near enough for its held
    /// things and events to be sent.
    close: Vec<(u32, u32)>,
    /// The slots of the things, such as lures and treats, that the viewer and nearby bodies hold.
    things: Vec<u32>,
    /// Whether the viewer is in a crowd: some body in sight is left out of their view, or is updated less often than
    /// [`CLOSE_TIER`] allows.
    is_in_crowd: bool,
    horizon: Horizon,
    budget: UpdateBudget,
    last: Option<LastFrame>,
}

impl VisibleBodies {
    /// Asks the processor to start loading the lists that [`Self::update`] reads whole. They have left its cache since
    /// the last tick, and with 200 walkers, waiting for them is about a twentieth of the server's time.
    pub fn prefetch(&self) {
        prefetch(&self.keys);
        prefetch(&self.close);
    }

    pub fn is_in_crowd(&self) -> bool {
        self.is_in_crowd
    }

    /// Adds the messages that bring the client's view up to date. `overheard` counts other people's events that the
    /// frame will also carry.
    pub fn update(
        &mut self,
        viewpoint: Viewpoint,
        source: &FrameSource,
        scratch: &mut WorkerScratch,
        overheard: usize,
        frame: &mut Frame,
    ) {
        let &FrameSource { snapshot, limits_bandwidth, .. } = source;
        let tick = source.world.context.now;
        let before = frame.len();
        let mut latest = LastFrame { tick, departures: snapshot.departures, shift: snapshot.shift, viewpoint };
        let fastest = latest.shift.fastest_tier();
        let is_same_shift = self.last.is_none_or(|it| it.shift == latest.shift);
        // Each viewer has a turn of their own, so that the work is spread over the ticks.
        let turn = |tick: u64| (tick + viewpoint.person.0 % (CHOOSING_TICKS << fastest)) / (CHOOSING_TICKS << fastest);
        let is_recent = |last: &LastFrame| {
            turn(last.tick) == turn(tick)
                && last.viewpoint.position.distance(viewpoint.position) < CHOOSING_METRES
                && last.viewpoint == Viewpoint { position: last.viewpoint.position, ..viewpoint }
        };
        let may_keep_selection = limits_bandwidth && snapshot.spots.len() > FEW_BODIES && is_same_shift;
        match self.last {
            Some(last) if may_keep_selection && is_recent(&last) => {
                latest.viewpoint = last.viewpoint;
                if last.departures != latest.departures {
                    self.vacate_departed(snapshot, frame);
                }
            }
            _ => self.choose(snapshot, scratch, &viewpoint, limits_bandwidth, frame),
        }
        self.update_things(snapshot, scratch, frame);
        let last_tick = self.last.replace(latest).map(|last| last.tick);
        if !is_same_shift {
            for (slot, key) in self.slots.iter_mut().zip(&mut self.keys) {
                slot.tier = slot.wanted.max(fastest);
                slot.wanted = slot.wanted.max(fastest);
                *key = slot.key();
            }
        }
        // Another shift's baselines have nothing in common with what the client has.
        let motion = self.write_changes(snapshot, if is_same_shift { last_tick } else { None }, frame);
        if let Some(last_tick) = last_tick {
            let packed = if let Some(ToClient::Motion(bytes)) = &motion { bytes.len() } else { 0 };
            self.budget.spend(packed + MESSAGE_BYTES * (frame.len() - before + overheard), tick - last_tick);
        }
        frame.extend(motion.map(Envelope::from));
    }

    /// For a viewer in a crowd, returns the events that nearby bodies have caused since the last frame. For any other
    /// viewer it returns none.
    pub fn heard_in_crowd<'a>(&self, snapshot: &'a WorldSnapshot) -> Vec<&'a Broadcast> {
        if !self.is_in_crowd {
            return Vec::new();
        }
        let sources = self.close_rows(snapshot, WorldSnapshot::HAS_BROADCAST);
        sources.flat_map(|row| snapshot.broadcasts_of(row, self.last.map(|last| last.tick))).collect()
    }

    /// Returns the snapshot rows of the bodies near the viewer that have `flag` set, and are still in the world.
    fn close_rows(&self, snapshot: &WorldSnapshot, flag: u8) -> impl Iterator<Item = u32> {
        let flagged = self.close.iter().filter(move |(row, _)| snapshot.flags[*row as usize] & flag != 0);
        flagged.filter(|(row, generation)| snapshot.rows[*row as usize].generation == *generation).map(|(row, _)| *row)
    }

    /// Frees the slots of avatars and dogs that have left the world. Returns the slots of the avatars and dogs that
    /// remain.
    fn vacate_departed(&mut self, snapshot: &WorldSnapshot, frame: &mut Frame) -> Vec<u32> {
        let mut occupied = Vec::with_capacity(self.slots.len());
        for index in 0..self.slots.len() as u32 {
            let Slot { row, generation, is_held, .. } = self.slots[index as usize];
            if generation == 0 || is_held {
                continue;
            } else if snapshot.rows[row as usize].generation == generation {
                occupied.push(index);
            } else {
                self.vacate(index, frame);
            }
        }
        occupied
    }

    /// Selects the bodies in view again, and gives each a slot.
    fn choose(
        &mut self,
        snapshot: &WorldSnapshot,
        scratch: &mut WorkerScratch,
        viewpoint: &Viewpoint,
        limits_bandwidth: bool,
        frame: &mut Frame,
    ) {
        let occupied = self.vacate_departed(snapshot, frame);
        self.mark(scratch, &occupied);
        let Selection { bodies, own_row, is_anything_left_out, horizon } =
            viewpoint.choose(snapshot, scratch, self.horizon, limits_bandwidth.then_some(&self.budget));
        let close = bodies.iter().filter(|it| it.tier <= CLOSE_TIER);
        self.close.clear();
        self.close
            .extend(close.map(|it| it.row).chain(own_row).map(|row| (row, snapshot.rows[row as usize].generation)));
        self.is_in_crowd = is_anything_left_out || bodies.iter().any(|it| it.tier > CLOSE_TIER);
        self.horizon = horizon;
        let fastest = snapshot.shift.fastest_tier();
        self.replace(
            snapshot,
            scratch,
            &occupied,
            bodies.iter().map(|&ChosenBody { row, tier }| (row, tier.max(fastest))),
            frame,
        );
    }

    /// Gives slots to the things that close bodies hold, and vacates those of the things that they no longer hold.
    fn update_things(&mut self, snapshot: &WorldSnapshot, scratch: &mut WorkerScratch, frame: &mut Frame) {
        let fastest = snapshot.shift.fastest_tier();
        let wanted = Vec::from_iter(
            self.close_rows(snapshot, WorldSnapshot::HOLDS_THING)
                .flat_map(|row| snapshot.things_of(row))
                .map(|row| (row, fastest)),
        );
        let is_kept = |(slot, (row, _)): (&u32, &(u32, u8))| {
            let slot = &self.slots[*slot as usize];
            slot.row == *row && slot.generation == snapshot.rows[*row as usize].generation
        };
        if self.things.len() == wanted.len() && self.things.iter().zip(&wanted).all(is_kept) {
            return;
        }
        let mut occupied = std::mem::take(&mut self.things);
        occupied.retain(|&index| {
            let Slot { row, generation, .. } = self.slots[index as usize];
            let is_in_world = snapshot.rows[row as usize].generation == generation;
            if !is_in_world {
                self.vacate(index, frame);
            }
            is_in_world
        });
        self.mark(scratch, &occupied);
        self.things = self.replace(snapshot, scratch, &occupied, wanted.into_iter(), frame);
        for index in &self.things {
            self.slots[*index as usize].is_held = true;
        }
    }

    /// Writes the index of each `occupied` slot into `scratch`, at the snapshot row of the slot's body.
    fn mark(&self, scratch: &mut WorkerScratch, occupied: &[u32]) {
        for index in occupied {
            scratch[self.slots[*index as usize].row as usize] = Some(*index);
        }
    }

    /// Keeps those `occupied` slots whose rows are wanted, vacates the rest, and finds slots for the other wanted rows.
    /// Returns each wanted row's slot, in order.
    fn replace(
        &mut self,
        snapshot: &WorldSnapshot,
        scratch: &mut WorkerScratch,
        occupied: &[u32],
        wanted: impl Iterator<Item = (u32, u8)>,
        frame: &mut Frame,
    ) -> Vec<u32> {
        let mut kept = Vec::with_capacity(wanted.size_hint().0);
        let mut newcomers = Vec::new();
        for (row, tier) in wanted {
            match scratch[row as usize].take() {
                Some(index) => {
                    self.slots[index as usize].wanted = tier;
                    self.keys[index as usize] = self.slots[index as usize].key();
                    kept.push(index);
                }
                None => {
                    newcomers.push((kept.len(), row, tier));
                    kept.push(0);
                }
            }
        }
        for &index in occupied {
            if scratch[self.slots[index as usize].row as usize].take().is_some() {
                self.vacate(index, frame);
            }
        }
        // Every client has hundreds of slots, so they do not grow by doubling.
        let more = newcomers.len().saturating_sub(self.keys.iter().filter(|key| **key == Key::NEVER).count());
        self.slots.reserve_exact(more);
        self.keys.reserve_exact(more);
        self.bodies.reserve_exact(more);
        let mut index = 0;
        for (place, row, tier) in newcomers {
            let &Row { body, generation, .. } = &snapshot.rows[row as usize];
            index += self.keys[index..].iter().take_while(|key| **key != Key::NEVER).count();
            self.slots.resize(self.slots.len().max(index + 1), Slot::default());
            self.keys.resize(self.slots.len(), Key::NEVER);
            self.bodies.resize(self.slots.len(), body);
            self.slots[index] =
                Slot { row, generation, revisions: [0; ATTRIBUTES], tier, wanted: tier, is_new: true, is_held: false };
            self.keys[index] = Key::ALWAYS;
            self.bodies[index] = body;
            kept[place] = index as u32;
            frame.extend(snapshot.entry_message(row).map(Envelope::from));
        }
        kept
    }

    /// Frees a slot, and tells the client that its body has left the view.
    fn vacate(&mut self, index: u32, frame: &mut Frame) {
        self.slots[index as usize] = Slot::default();
        self.keys[index as usize] = Key::NEVER;
        let message = match self.bodies[index as usize] {
            Body::Avatar(id) => ToClient::AvatarLeaves { id },
            Body::Dog(id) => ToClient::DogLeaves { id },
            Body::Thing(kind, id) => ToClient::ThingGoes { kind, id },
        };
        frame.push(message.into());
    }

    /// Adds messages to `frame` for the attributes of bodies in view that have changed since the frame of `last_tick`.
    /// Returns the message with their packed motion, if any has moved.
    fn write_changes(
        &mut self,
        snapshot: &WorldSnapshot,
        last_tick: Option<u64>,
        frame: &mut Frame,
    ) -> Option<ToClient> {
        let deltas = snapshot.deltas();
        let mut packer = Packer::default();
        // Only a client that had the previous tick can use the changes since last_tick.
        let is_in_step = last_tick.is_some() && last_tick == deltas.previous;
        for (first, keys) in (0..).step_by(WORD_SLOTS).zip(self.keys.chunks_mut(WORD_SLOTS)) {
            let mut short = 0u64;
            let mut long = 0u64;
            // This has no branch on the kind of change, which the processor would often predict wrongly.
            for &key in keys.iter().rev() {
                let kind = if is_in_step || key == Key::NEVER { deltas.change_kinds[key.index()] } else { LONG_CHANGE };
                short = short << 1 | u64::from(kind & SHORT_CHANGE);
                long = long << 1 | u64::from(kind / LONG_CHANGE);
            }
            while short | long != 0 {
                let next = long.trailing_zeros() as usize;
                let before_next = !long & long.wrapping_sub(1);
                packer.short_changes(first, short & before_next, |it| deltas.short_changes[keys[it].index()]);
                if let Some(key) = keys.get_mut(next) {
                    let slot = &mut self.slots[first + next];
                    slot.write_changes(first + next, snapshot, last_tick, &mut packer, frame);
                    *key = slot.key();
                }
                short &= !before_next;
                long &= long.wrapping_sub(1);
            }
        }
        packer.finish()
    }
}

impl Slot {
    /// Returns the key under which this slot's change is found in the tick's deltas. A vacant slot gets [`Key::NEVER`],
    /// and one that is new or is changing its update rate gets [`Key::ALWAYS`].
    fn key(&self) -> Key {
        match self.generation {
            0 => Key::NEVER,
            _ if self.is_new || self.wanted != self.tier => Key::ALWAYS,
            _ => Key::new(self.row, self.tier),
        }
    }

    /// Writes all that has changed about this slot's body since the frame of `last_tick`.
    fn write_changes(
        &mut self,
        index: usize,
        snapshot: &WorldSnapshot,
        last_tick: Option<u64>,
        packer: &mut Packer,
        frame: &mut Frame,
    ) {
        let deltas = snapshot.deltas();
        let row = &snapshot.rows[self.row as usize];
        let tier = self.tier;
        if self.revisions != deltas.revisions(self.row) || self.is_new {
            let changed = (0..ATTRIBUTES).filter(|which| self.revisions[*which] != row.revisions[*which]);
            frame.extend(changed.filter_map(|which| snapshot.attribute_message(self.row, which)).map(Envelope::from));
            self.revisions = row.revisions;
        }
        let change = deltas.change(self.row, tier);
        let baseline = deltas.baseline(self.row, tier);
        if self.is_new || last_tick.is_none() || last_tick != deltas.previous {
            if self.is_new || Some(baseline.moved) > last_tick {
                packer.restate(index, row.body, self.is_new, &baseline.channels, tier);
            }
            self.is_new = false;
        } else if self.wanted != tier && deltas.is_due(self.row, self.wanted.max(tier)) {
            // A body changes tier only in a tick that is due at both tiers, when their baselines agree.
            let mut still = Vec::new();
            if change.is_empty() {
                Channels::default().encode_change(&Channels::default(), row.body, tier, &mut still);
            }
            packer.change(index, if change.is_empty() { &still } else { change }, Some(self.wanted));
            self.tier = self.wanted;
        } else if !change.is_empty() {
            packer.change(index, change, None);
        }
    }
}

/// Asks the processor to start loading a slice into its cache.
fn prefetch<T>(items: &[T]) {
    const CACHE_LINE_BYTES: usize = 64;
    for line in items.chunks(CACHE_LINE_BYTES / size_of::<T>()) {
        branches::prefetch_read_data::<T, 0>(line.as_ptr());
    }
}
