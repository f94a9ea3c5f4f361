//! The bodies in one client's view, and what it has been told of each.

use courtyard_brain::internal::prefetch;
use courtyard_protocol::internal::{Body, Channels, Packer};
use courtyard_protocol::{Envelope, TICKS_PER_SECOND, ToClient};

use super::deltas::{Key, LONG_NEWS, SHORT_NEWS};
use super::interest::{Choice, Chosen, Eye, Horizon, UpdateBudget};
use super::shift::Shift;
use super::snapshot::{Row, WorldSnapshot};
use super::{BroadcastEvent, Frame, FrameSource, WorkerScratch};

/// Among so few bodies, those in view are chosen for every frame, and among more, so often.
const FEW_BODIES: usize = 48;
const CHOOSING_TICKS: u64 = TICKS_PER_SECOND * 6 / 5;
/// They are also chosen anew once the viewer has gone so far.
const CHOOSING_METRES: f32 = 4.0;
/// Those who are shown at this pace or better are close: what they hold is seen, and what they do is heard.
const CLOSE_SLOWNESS: u8 = 1;
/// About what a message of its own costs.
const MESSAGE_BYTES: usize = 18;
/// So many slots have a bit each in one word.
const WORD_SLOTS: usize = u64::BITS as usize;

#[derive(Clone, Copy, Default)]
struct Slot {
    row: u32,
    /// It is 0 while the slot is vacant.
    serial: u32,
    revisions: [u16; 2],
    /// Its pace as the client has it, and as it should be.
    slowness: u8,
    wanted: u8,
    is_new: bool,
    /// Whether it is a thing that comes and goes with its holder.
    is_held: bool,
}

/// The client's latest frame.
#[derive(Clone, Copy)]
struct Last {
    tick: u64,
    departures: u64,
    shift: Shift,
    /// At the latest choice.
    eye: Eye,
}

#[derive(Default)]
pub(super) struct Bodies {
    slots: Vec<Slot>,
    /// Each slot's [`Slot::key`]. A frame reads them all, and few of the slots.
    keys: Vec<Key>,
    /// Who is in each. It is seldom needed, so it is kept apart.
    bodies: Vec<Body>,
    /// The row and the serial of each that is close, with the viewer's own.
    close: Vec<(u32, u32)>,
    /// The slots of what they hold.
    things: Vec<u32>,
    /// Whether anything in sight is not close.
    pub is_crowded: bool,
    horizon: Horizon,
    budget: UpdateBudget,
    last: Option<Last>,
}

impl Bodies {
    pub fn prefetch(&self) {
        prefetch(self.close.as_slice());
        prefetch(self.things.as_slice());
        prefetch(self.keys.as_slice());
    }

    /// `overheard` counts the events that the frame will also carry.
    pub fn catch_up(
        &mut self,
        snapshot: &WorldSnapshot,
        marks: &mut WorkerScratch,
        source: &FrameSource,
        overheard: usize,
        frame: &mut Frame,
    ) {
        let &FrameSource { eye, tick, limits_bandwidth, .. } = source;
        let before = frame.len();
        let mut latest = Last { tick, departures: snapshot.departures, shift: snapshot.shift, eye };
        let least = latest.shift.least_slowness();
        let is_same_shift = self.last.is_none_or(|it| it.shift == latest.shift);
        // Each viewer has a turn of their own, so that the work is spread over the ticks.
        let turn = |tick: u64| (tick + eye.person % (CHOOSING_TICKS << least)) / (CHOOSING_TICKS << least);
        let is_recent = |last: &Last| {
            turn(last.tick) == turn(tick)
                && last.eye.position.distance(eye.position) < CHOOSING_METRES
                && last.eye == Eye { position: last.eye.position, ..eye }
        };
        match self
            .last
            .filter(|last| limits_bandwidth && snapshot.spots.len() > FEW_BODIES && is_same_shift && is_recent(last))
        {
            Some(last) if last.departures == latest.departures => latest.eye = last.eye,
            Some(last) => {
                latest.eye = last.eye;
                self.let_go(snapshot, frame);
            }
            None => self.choose(snapshot, marks, &eye, limits_bandwidth, frame),
        }
        self.follow_things(snapshot, marks, frame);
        let then = self.last.replace(latest).map(|last| last.tick);
        if !is_same_shift {
            for (slot, key) in self.slots.iter_mut().zip(&mut self.keys) {
                slot.slowness = slot.wanted.max(least);
                slot.wanted = slot.wanted.max(least);
                *key = slot.key();
            }
        }
        // Another shift's tracks have nothing in common with what the client has.
        let motion = self.tell(snapshot, then.filter(|_| is_same_shift), frame);
        if let Some(then) = then {
            let packed = if let Some(ToClient::Motion(bytes)) = &motion { bytes.len() } else { 0 };
            self.budget.spend(packed + MESSAGE_BYTES * (frame.len() - before + overheard), tick - then);
        }
        frame.extend(motion.map(Envelope::from));
    }

    /// What those who are close have lately done, unless it has been told.
    pub fn heard_in_crowd<'a>(&self, snapshot: &'a WorldSnapshot) -> Vec<&'a BroadcastEvent> {
        let astir = self.is_crowded.then(|| self.close_rows(snapshot, WorldSnapshot::ASTIR)).into_iter().flatten();
        astir.flat_map(|row| snapshot.broadcasts_of(row, self.last.map(|last| last.tick))).collect()
    }

    /// Those that have this sign.
    fn close_rows(&self, snapshot: &WorldSnapshot, sign: u8) -> impl Iterator<Item = u32> {
        let signed = self.close.iter().filter(move |(row, _)| snapshot.signs[*row as usize] & sign != 0);
        signed.filter(|(row, serial)| snapshot.rows[*row as usize].serial == *serial).map(|(row, _)| *row)
    }

    /// Vacates the slots of avatars and dogs that have left the world. Returns those of the others.
    fn let_go(&mut self, snapshot: &WorldSnapshot, frame: &mut Frame) -> Vec<u32> {
        let mut held = Vec::with_capacity(self.slots.len());
        for index in 0..self.slots.len() as u32 {
            let Slot { row, serial, is_held, .. } = self.slots[index as usize];
            if serial == 0 || is_held {
                continue;
            } else if snapshot.rows[row as usize].serial == serial {
                held.push(index);
            } else {
                self.vacate(index, frame);
            }
        }
        held
    }

    fn choose(
        &mut self,
        snapshot: &WorldSnapshot,
        marks: &mut WorkerScratch,
        eye: &Eye,
        limits_bandwidth: bool,
        frame: &mut Frame,
    ) {
        let held = self.let_go(snapshot, frame);
        self.mark(marks, &held);
        let Chosen { bodies, own_row, is_anything_left_out, horizon } =
            eye.choose(snapshot, marks, self.horizon, limits_bandwidth.then_some(&self.budget));
        let close = bodies.iter().filter(|it| it.slowness <= CLOSE_SLOWNESS);
        self.close.clear();
        self.close.extend(close.map(|it| it.row).chain(own_row).map(|row| (row, snapshot.rows[row as usize].serial)));
        self.is_crowded = is_anything_left_out || bodies.iter().any(|it| it.slowness > CLOSE_SLOWNESS);
        self.horizon = horizon;
        let least = snapshot.shift.least_slowness();
        self.replace(
            snapshot,
            marks,
            &held,
            bodies.iter().map(|&Choice { row, slowness }| (row, slowness.max(least))),
            frame,
        );
    }

    fn follow_things(&mut self, snapshot: &WorldSnapshot, marks: &mut WorkerScratch, frame: &mut Frame) {
        let least = snapshot.shift.least_slowness();
        let wanted = Vec::from_iter(
            self.close_rows(snapshot, WorldSnapshot::HOLDING)
                .flat_map(|row| snapshot.things_of(row))
                .map(|row| (row, least)),
        );
        let is_kept = |(slot, (row, _)): (&u32, &(u32, u8))| {
            let slot = &self.slots[*slot as usize];
            slot.row == *row && slot.serial == snapshot.rows[*row as usize].serial
        };
        if self.things.len() == wanted.len() && self.things.iter().zip(&wanted).all(is_kept) {
            return;
        }
        let mut held = std::mem::take(&mut self.things);
        held.retain(|&index| {
            let Slot { row, serial, .. } = self.slots[index as usize];
            let is_in_world = snapshot.rows[row as usize].serial == serial;
            if !is_in_world {
                self.vacate(index, frame);
            }
            is_in_world
        });
        self.mark(marks, &held);
        self.things = self.replace(snapshot, marks, &held, wanted.into_iter(), frame);
        for index in &self.things {
            self.slots[*index as usize].is_held = true;
        }
    }

    fn mark(&self, marks: &mut WorkerScratch, held: &[u32]) {
        for index in held {
            marks[self.slots[*index as usize].row as usize] = Some(*index);
        }
    }

    /// Of the marked slots, keeps those whose rows are wanted, and finds slots for the other rows. Returns them in order.
    fn replace(
        &mut self,
        snapshot: &WorldSnapshot,
        marks: &mut WorkerScratch,
        held: &[u32],
        wanted: impl Iterator<Item = (u32, u8)>,
        frame: &mut Frame,
    ) -> Vec<u32> {
        let mut kept = Vec::with_capacity(wanted.size_hint().0);
        let mut newcomers = Vec::new();
        for (row, slowness) in wanted {
            match marks[row as usize].take() {
                Some(index) => {
                    self.slots[index as usize].wanted = slowness;
                    self.keys[index as usize] = self.slots[index as usize].key();
                    kept.push(index);
                }
                None => {
                    newcomers.push((kept.len(), row, slowness));
                    kept.push(0);
                }
            }
        }
        for &index in held {
            if marks[self.slots[index as usize].row as usize].take().is_some() {
                self.vacate(index, frame);
            }
        }
        // Everybody has hundreds, so they do not grow by doubling.
        let more = newcomers.len().saturating_sub(self.keys.iter().filter(|key| **key == Key::NEVER).count());
        self.slots.reserve_exact(more);
        self.keys.reserve_exact(more);
        self.bodies.reserve_exact(more);
        let mut index = 0;
        for (place, row, slowness) in newcomers {
            let &Row { body, serial, .. } = &snapshot.rows[row as usize];
            index += self.keys[index..].iter().take_while(|key| **key != Key::NEVER).count();
            self.slots.resize(self.slots.len().max(index + 1), Slot::default());
            self.keys.resize(self.slots.len(), Key::NEVER);
            self.bodies.resize(self.slots.len(), body);
            self.slots[index] =
                Slot { row, serial, revisions: [0; 2], slowness, wanted: slowness, is_new: true, is_held: false };
            self.keys[index] = Key::ALWAYS;
            self.bodies[index] = body;
            kept[place] = index as u32;
            frame.extend(snapshot.entry_of(row).map(Envelope::from));
        }
        kept
    }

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

    /// Tells of each body that has changed since the frame of that tick. Returns how they have moved.
    fn tell(&mut self, snapshot: &WorldSnapshot, then: Option<u64>, frame: &mut Frame) -> Option<ToClient> {
        let deltas = snapshot.deltas();
        let mut packer = Packer::default();
        // Only a client that had the previous tick can use the changes since then.
        let is_in_step = then.is_some() && then == deltas.previous;
        for (first, keys) in (0..).step_by(WORD_SLOTS).zip(self.keys.chunks_mut(WORD_SLOTS)) {
            let mut short = 0u64;
            let mut long = 0u64;
            // There is no branch on the news, since it would often be guessed wrong.
            for &key in keys.iter().rev() {
                let news = if is_in_step || key == Key::NEVER { deltas.news[key.index()] } else { LONG_NEWS };
                short = short << 1 | u64::from(news & SHORT_NEWS);
                long = long << 1 | u64::from(news / LONG_NEWS);
            }
            while short | long != 0 {
                let next = long.trailing_zeros() as usize;
                let before_next = !long & long.wrapping_sub(1);
                packer.short_changes(first, short & before_next, |it| deltas.short_changes[keys[it].index()]);
                if let Some(key) = keys.get_mut(next) {
                    let slot = &mut self.slots[first + next];
                    slot.tell(first + next, snapshot, then, &mut packer, frame);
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
    fn key(&self) -> Key {
        match self.serial {
            0 => Key::NEVER,
            _ if self.is_new || self.wanted != self.slowness => Key::ALWAYS,
            _ => Key::new(self.row, self.slowness),
        }
    }

    /// All that is new of its body since the frame of that tick.
    fn tell(
        &mut self,
        index: usize,
        snapshot: &WorldSnapshot,
        then: Option<u64>,
        packer: &mut Packer,
        frame: &mut Frame,
    ) {
        let deltas = snapshot.deltas();
        let row = &snapshot.rows[self.row as usize];
        let slowness = self.slowness;
        if self.revisions != deltas.revisions(self.row) || self.is_new {
            let changed = (0..2).filter(|which| self.revisions[*which] != row.revisions[*which]);
            frame.extend(changed.filter_map(|which| snapshot.trait_of(self.row, which)).map(Envelope::from));
            self.revisions = row.revisions;
        }
        let change = deltas.change(self.row, slowness);
        let mark = deltas.mark(self.row, slowness);
        if self.is_new || then.is_none() || then != deltas.previous {
            if self.is_new || Some(mark.moved) > then {
                packer.restate(index, row.body, self.is_new, &mark.channels, slowness);
            }
            self.is_new = false;
        } else if self.wanted != slowness && deltas.is_due(self.row, self.wanted.max(slowness)) {
            // Only at a turn of both paces is a body the same at both.
            let mut still = Vec::new();
            if change.is_empty() {
                Channels::default().encode_change(&Channels::default(), row.body, slowness, &mut still);
            }
            packer.change(index, if change.is_empty() { &still } else { change }, Some(self.wanted));
            self.slowness = self.wanted;
        } else if !change.is_empty() {
            packer.change(index, change, None);
        }
    }
}
