//! The bodies in one client's view, and what it has been told of each.

use courtyard_protocol::{Body, Envelope, Packer, TICKS_PER_SECOND, ToClient, Told};
use glam::Vec2;

use super::Sight;
use super::interest::{Choice, Chosen, Eye, Keenness};
use super::tableau::Tableau;

/// Among so few bodies, those in view are chosen for every frame, and among more, so often.
const FEW_BODIES: usize = 48;
const CHOOSING_TICKS: u64 = TICKS_PER_SECOND / 2;
/// Those who are shown at this pace or better are close: what they hold is seen, and what they do is heard.
const CLOSE_SLOWNESS: u8 = 1;
/// How far two can draw apart between choices.
const DRIFT_METRES: f32 = 4.0;
/// About what a message of its own costs.
const MESSAGE_BYTES: usize = 18;
const VACANT: u8 = u8::MAX;

struct Slot {
    body: Body,
    row: u32,
    serial: u32,
    revisions: [u32; 2],
    told: Told,
}

/// What can be heard in a crowd.
pub(super) struct Earshot {
    pub centre: Vec2,
    pub metres: f32,
    /// In order.
    pub bodies: Vec<Body>,
}

#[derive(Default)]
pub(super) struct Bodies {
    slots: Vec<Slot>,
    /// The logarithm of each slot's pace. It is apart from the rest, since in a crowd most slots are passed over.
    slownesses: Vec<u8>,
    /// The row and the serial of each that is close, with the viewer's own.
    close: Vec<(u32, u32)>,
    /// The slots of what they hold.
    things: Vec<u32>,
    /// The slots that have been filled for the frame that is being made.
    newcomers: Vec<u32>,
    /// None while all that is in sight is close.
    pub earshot: Option<Earshot>,
    keenness: Keenness,
    /// The tick of the last frame, and the eye at the last choice.
    last: Option<(u64, Eye)>,
}

type Frame = Vec<Envelope<ToClient>>;

impl Bodies {
    /// `overheard` counts the events that the frame will also carry.
    pub fn catch_up(&mut self, tableau: &mut Tableau, sight: &Sight, overheard: usize, frame: &mut Frame) {
        let &Sight { eye, tick: now, is_thrifty, .. } = sight;
        let (before, (then, mut chooser)) = (frame.len(), self.last.unwrap_or((now, eye)));
        // Each viewer has a turn of their own, so that the work is spread over the ticks.
        let turn = |tick: u64| (tick + eye.person % CHOOSING_TICKS) / CHOOSING_TICKS;
        let is_crowd = is_thrifty && tableau.spots.len() > FEW_BODIES;
        if !is_crowd || self.last.is_none() || turn(then) != turn(now) || chooser != (Eye { position: chooser.position, ..eye })
        {
            self.choose(tableau, &eye, is_thrifty, frame);
            chooser = eye;
        }
        self.follow_things(tableau, frame);
        let motion = self.tell(tableau, then, now, frame);
        if self.last.replace((now, chooser)).is_some() {
            let packed = if let Some(ToClient::Motion(bytes)) = &motion { bytes.len() } else { 0 };
            self.keenness.spend(packed + MESSAGE_BYTES * (frame.len() - before + overheard), now - then);
        }
        frame.extend(motion.map(Envelope::from));
    }

    fn choose(&mut self, tableau: &mut Tableau, eye: &Eye, is_thrifty: bool, frame: &mut Frame) {
        let mut held = Vec::from_iter((0..self.slots.len() as u32).filter(|it| self.slownesses[*it as usize] != VACANT));
        held.retain(|slot| !self.things.contains(slot));
        self.mark(tableau, &held, frame);
        let Chosen { bodies, own_row, is_anything_left_out } = eye.choose(tableau, is_thrifty.then_some(&self.keenness));
        let close = || bodies.iter().filter(|it| it.slowness <= CLOSE_SLOWNESS);
        self.close.clear();
        self.close.extend(close().map(|it| it.row).chain(own_row).map(|row| (row, tableau.rows[row as usize].serial)));
        self.earshot = (is_anything_left_out || bodies.iter().any(|it| it.slowness > CLOSE_SLOWNESS)).then(|| {
            let mut bodies = Vec::from_iter(close().map(|it| tableau.rows[it.row as usize].body));
            bodies.sort_unstable();
            let metres = close().map(|it| it.metres).fold(0.0, f32::max) + DRIFT_METRES;
            Earshot { centre: eye.position, metres, bodies }
        });
        self.replace(tableau, &held, bodies.iter().map(|&Choice { row, slowness, .. }| (row, slowness)), frame);
    }

    fn follow_things(&mut self, tableau: &mut Tableau, frame: &mut Frame) {
        let holders = self.close.iter().filter(|(row, serial)| tableau.rows[*row as usize].serial == *serial);
        let wanted = Vec::from_iter(holders.flat_map(|(row, _)| tableau.things_of(*row)).map(|row| (row, 0)));
        let held = std::mem::take(&mut self.things);
        self.mark(tableau, &held, frame);
        self.things = self.replace(tableau, &held, wanted.into_iter(), frame);
    }

    /// Notes in the tableau's scratch which slot has which row, and vacates any whose body has left the world.
    fn mark(&mut self, tableau: &mut Tableau, held: &[u32], frame: &mut Frame) {
        for &index in held {
            let slot = &self.slots[index as usize];
            if tableau.rows[slot.row as usize].serial == slot.serial {
                tableau.slots[slot.row as usize] = Some(index);
            } else {
                self.vacate(index as usize, frame);
            }
        }
    }

    /// Of the marked slots, keeps those whose rows are wanted, and finds slots for the other rows. Returns them all.
    fn replace(
        &mut self,
        tableau: &mut Tableau,
        held: &[u32],
        wanted: impl Iterator<Item = (u32, u8)>,
        frame: &mut Frame,
    ) -> Vec<u32> {
        let (mut kept, mut newcomers) = (Vec::with_capacity(wanted.size_hint().0), Vec::new());
        for (row, slowness) in wanted {
            match tableau.slots[row as usize].take() {
                Some(index) => {
                    self.slownesses[index as usize] = slowness;
                    kept.push(index);
                }
                None => newcomers.push((row, slowness)),
            }
        }
        for index in held.iter().map(|index| *index as usize) {
            if self.slownesses[index] != VACANT && tableau.slots[self.slots[index].row as usize].take().is_some() {
                self.vacate(index, frame);
            }
        }
        let mut index = 0;
        for (number, slowness) in newcomers {
            let row = &tableau.rows[number as usize];
            let slot = Slot { body: row.body, row: number, serial: row.serial, revisions: [0; 2], told: Told::default() };
            index += self.slownesses[index..].iter().take_while(|it| **it != VACANT).count();
            if index == self.slots.len() {
                self.slots.push(slot);
                self.slownesses.push(slowness);
            } else {
                (self.slots[index], self.slownesses[index]) = (slot, slowness);
            }
            kept.push(index as u32);
            self.newcomers.push(index as u32);
            frame.extend(tableau.entry_of(number).map(Envelope::from));
        }
        kept
    }

    fn vacate(&mut self, index: usize, frame: &mut Frame) {
        self.slownesses[index] = VACANT;
        let message = match self.slots[index].body {
            Body::Avatar(id) => ToClient::AvatarLeaves { id },
            Body::Dog(id) => ToClient::DogLeaves { id },
            Body::Thing(kind, id) => ToClient::ThingGoes { kind, id },
        };
        frame.push(message.into());
    }

    /// Tells of each body that is new, or whose turn has come between two ticks. Returns how they have moved.
    fn tell(&mut self, tableau: &Tableau, then: u64, now: u64, frame: &mut Frame) -> Option<ToClient> {
        let (mut packer, mut newcomers) = (Packer::default(), std::mem::take(&mut self.newcomers));
        newcomers.sort_unstable_by(|a, b| b.cmp(a));
        for index in 0..self.slots.len() {
            let (slowness, is_new) = (self.slownesses[index], newcomers.pop_if(|it| *it as usize == index).is_some());
            let turn = |tick: u64| (tick + index as u64) >> slowness;
            if slowness == VACANT || (slowness > 0 && turn(then) == turn(now) && !is_new) {
                continue;
            }
            let slot = &mut self.slots[index];
            let row = &tableau.rows[slot.row as usize];
            if row.serial != slot.serial {
                self.vacate(index, frame);
                continue;
            }
            for which in (0..2).filter(|which| slot.revisions[*which] != row.revisions[*which]) {
                frame.extend(tableau.trait_of(slot.row, which).map(Envelope::from));
            }
            slot.revisions = row.revisions;
            packer.pack(index, slot.body, &mut slot.told, &row.channels, slowness);
        }
        packer.finish()
    }
}
