//! [`ToClient::Motion`]: all that has moved, with delta compression against what the client last heard.
//!
//! The server gives each body in a client's view a slot. The bits hold a record for some slots, in rising order:
//!
//! 1. how many slots are passed over, as a number of order 0;
//! 2. a flag. If it is set, 3 bits for the logarithm of the body's pace from now on, and 2 bits that are 1 if its channels
//!    start again from 0, and 2 if it is also new to the slot. A new one has 6 bits of kind, 6 bits for the length of
//!    its id less one, and the id;
//! 3. the change in each usual channel; a flag, and if it is set, the change in each of the others.
//!
//! A change is a flag, and if it is set, a number for 1, -1, 2, -2 and so on, which wraps round at 16 bits. Its order
//! is the channel's own. For x and z that is raised by the logarithm of the pace until now, unless they start again.
//!
//! The third part is the same for all who see a body at one pace, so a server encodes it once.

mod bits;
mod channels;
#[cfg(test)]
mod tests;

pub use bits::Bits;
use bits::{MAX_BITS, Reader, Writer};
pub use channels::{Body, Channels};
use channels::{KIND_BITS, layout};

use crate::{Bearing, DogMotion, Envelope, Footing, Id, ToClient};

const MAX_SLOTS: usize = 1 << 20;
const PACE_BITS: u32 = 3;
const ID_LENGTH_BITS: u32 = 6;
const AGAIN: u32 = 1;
const NEW: u32 = 2;

impl Channels {
    /// Encodes each channel's change since `before`, and appends the bits to `list`. The body is sent once in 2^`tier`
    /// ticks, and `tier` is under 8.
    pub fn encode_change(&self, before: &Self, body: Body, tier: u8, list: &mut Vec<Bits>) {
        let [usual, seldom] = layout(body.kind_and_id().0);
        let change = |it: usize| self.0[it].wrapping_sub(before.0[it]);
        list.push(Bits::default());
        for (index, order) in usual.iter().enumerate() {
            Bits::change(change(index), raised(*order, index, tier)).add_to(list);
        }
        let seldom = (usual.len()..).zip(seldom);
        let has_more = seldom.clone().any(|(index, _)| change(index) != 0);
        Bits::flag(has_more).add_to(list);
        if has_more {
            for (index, order) in seldom {
                Bits::change(change(index), *order).add_to(list);
            }
        }
    }
}

fn raised(order: u32, channel: usize, tier: u8) -> u32 {
    order + if channel < 2 { u32::from(tier) } else { 0 }
}

/// A body's encoded change that is small enough to fit in one [`Bits`], together with the start of its record.
#[derive(Clone, Copy, Default)]
pub struct ShortChange(Bits);

impl ShortChange {
    pub fn of(change: &[Bits]) -> Option<Self> {
        let longest_start = Bits::number(u64::BITS, 0).count() + 1;
        if let [bits] = *change { (longest_start + bits.count() <= MAX_BITS).then_some(Self(bits)) } else { None }
    }
}

/// Writes one [`ToClient::Motion`]. Each body in the client's view has a numbered slot, and slots must be written in
/// rising order.
#[derive(Default)]
pub struct Packer {
    writer: Writer,
    next_slot: usize,
}

impl Packer {
    /// Writes the change to the body in a slot, as [`Channels::encode_change`] encoded it. With `new_slowness`, the
    /// body is from then on sent once in 2^`new_slowness` ticks.
    #[inline]
    pub fn change(&mut self, slot: usize, change: &[Bits], new_slowness: Option<u8>) {
        let header = new_slowness.map_or(Bits::flag(false), |tier| header(tier, 0));
        self.begin(slot, header);
        for bits in change {
            self.writer.put(*bits);
        }
    }

    /// Writes the short changes of several slots whose update rate stays the same, several times as fast as one by one.
    /// Bit `n` of `chosen` stands for slot `first + n`, and `change(n)` returns that slot's change.
    #[inline]
    pub fn short_changes(&mut self, first: usize, mut chosen: u64, change: impl Fn(usize) -> ShortChange) {
        if chosen == 0 {
            return;
        }
        // Only the first can pass over so many slots that its record is too long.
        let mut records = [Bits::default(); u64::BITS as usize];
        let mut last = chosen.trailing_zeros();
        self.begin(first + last as usize, Bits::flag(false));
        records[0] = change(last as usize).0;
        let records = &mut records[..chosen.count_ones() as usize];
        for record in &mut records[1..] {
            chosen &= chosen - 1;
            let passed_over = chosen.trailing_zeros() - std::mem::replace(&mut last, chosen.trailing_zeros()) - 1;
            *record = Bits::number(passed_over, 0).then(Bits::flag(false)).then(change(last as usize).0);
        }
        self.next_slot = first + last as usize + 1;
        self.writer.put_all(records);
    }

    /// Writes a body's whole state instead of a change. It is for a body that is new to its slot, or whose changes the
    /// client has missed.
    pub fn restate(&mut self, slot: usize, body: Body, is_new: bool, channels: &Channels, tier: u8) {
        self.begin(slot, header(tier, if is_new { NEW } else { AGAIN }));
        let (kind, id) = body.kind_and_id();
        let mut list = Vec::with_capacity(8);
        if is_new {
            let length = id.checked_ilog2().unwrap_or_default() + 1;
            list.push(Bits::new((kind | (length - 1) << KIND_BITS).into(), KIND_BITS + ID_LENGTH_BITS));
            list.extend([Bits::new(id & 0xffff_ffff, length.min(32)), Bits::new(id >> 32, length.saturating_sub(32))]);
        }
        channels.encode_change(&Channels::default(), body, 0, &mut list);
        for bits in list {
            self.writer.put(bits);
        }
    }

    #[inline]
    fn begin(&mut self, slot: usize, header: Bits) {
        let passed_over = slot - std::mem::replace(&mut self.next_slot, slot + 1);
        self.writer.put(Bits::number(passed_over as u32, 0).then(header));
    }

    /// Returns the message, or None if nothing has moved.
    pub fn finish(self) -> Option<ToClient> {
        (self.next_slot > 0).then(|| ToClient::Motion(self.writer.finish()))
    }
}

#[inline]
fn header(tier: u8, start: u32) -> Bits {
    Bits::flag(true).then(Bits::new((u32::from(tier) | start << PACE_BITS).into(), PACE_BITS + 2))
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    kind: u32,
    id: Id,
    tier: u8,
    channels: Channels,
}

/// Turns [`ToClient::Motion`] into the messages that it stands for. It must be shown every frame of one connection.
#[derive(Clone, Debug, Default)]
pub struct Unpacker {
    slots: Vec<Slot>,
}

#[derive(Default)]
struct Unpacked {
    avatar_paces: Vec<(Id, u8)>,
    dog_paces: Vec<(Id, u8)>,
    avatars: Vec<(Id, Footing)>,
    dogs: Vec<(Id, DogMotion)>,
    bearings: Vec<(Id, Bearing)>,
    things: Vec<ToClient>,
}

impl Unpacker {
    /// Returns the frame with its motion unpacked. Damaged bits give wrong places, or none, and never a panic.
    pub fn unpack(&mut self, frame: Vec<Envelope<ToClient>>) -> Vec<Envelope<ToClient>> {
        let mut plain = Vec::with_capacity(frame.len() + 4);
        for envelope in frame {
            let ToClient::Motion(bytes) = &envelope.message else {
                plain.push(envelope);
                continue;
            };
            let mut reader = Reader::new(bytes);
            let mut next_slot = 0;
            let mut unpacked = Unpacked::default();
            while self.read_record(&mut reader, &mut next_slot, &mut unpacked).is_some() {}
            plain.extend(unpacked.messages().map(Envelope::from));
        }
        plain
    }

    fn read_record(&mut self, reader: &mut Reader, next_slot: &mut usize, unpacked: &mut Unpacked) -> Option<()> {
        let index = Some(*next_slot + reader.number(0)? as usize).filter(|index| *index < MAX_SLOTS)?;
        *next_slot = index + 1;
        self.slots.resize(self.slots.len().max(index + 1), Slot::default());
        let slot = &mut self.slots[index];
        let mut tier = slot.tier;
        let mut start = 0;
        if reader.flag()? {
            tier = reader.bits(PACE_BITS)? as u8;
            start = reader.bits(2)?;
        }
        if start == NEW {
            let kind = reader.bits(KIND_BITS)?;
            let length = reader.bits(ID_LENGTH_BITS)? + 1;
            let id = Id::from(reader.bits(length.min(32))?) | Id::from(reader.bits(length.saturating_sub(32))?) << 32;
            *slot = Slot { kind, id, ..Slot::default() };
        }
        let before = *slot;
        let [usual, seldom] = layout(slot.kind);
        slot.tier = tier;
        let (from, tier) = if start == 0 { (slot.channels, before.tier) } else { Default::default() };
        slot.channels = from;
        for (index, (channel, order)) in slot.channels.0.iter_mut().zip(usual).enumerate() {
            *channel = channel.wrapping_add(reader.change(raised(*order, index, tier))?);
        }
        if reader.flag()? {
            for (channel, order) in slot.channels.0[usual.len()..].iter_mut().zip(seldom) {
                *channel = channel.wrapping_add(reader.change(*order)?);
            }
        }
        unpacked.note(&before, slot, start == NEW);
        Some(())
    }
}

impl Unpacked {
    fn note(&mut self, before: &Slot, &Slot { kind, id, tier, channels }: &Slot, is_new: bool) {
        let pace = (tier != before.tier).then_some((id, 1 << tier));
        match Body::of(kind, id) {
            Some(Body::Avatar(_)) => {
                let footing = channels.footing();
                let bearing = channels.bearing();
                self.avatar_paces.extend(pace);
                if is_new || footing != before.channels.footing() {
                    self.avatars.push((id, footing));
                }
                if bearing != before.channels.bearing() {
                    self.bearings.push((id, bearing));
                }
            }
            Some(Body::Dog(_)) => {
                self.dog_paces.extend(pace);
                if is_new || channels != before.channels {
                    self.dogs.push((id, channels.dog_motion()));
                }
            }
            Some(Body::Thing(thing, _)) => self.things.push(channels.thing_at(thing, id)),
            None => {}
        }
    }

    fn messages(self) -> impl Iterator<Item = ToClient> {
        let Self { avatar_paces: avatars, dog_paces: dogs, .. } = self;
        let lists = [
            (!avatars.is_empty() || !dogs.is_empty()).then_some(ToClient::Paces { avatars, dogs }),
            (!self.avatars.is_empty()).then_some(ToClient::AvatarsMove(self.avatars)),
            (!self.dogs.is_empty()).then_some(ToClient::DogsMove(self.dogs)),
            (!self.bearings.is_empty()).then_some(ToClient::Bearings(self.bearings)),
        ];
        lists.into_iter().flatten().chain(self.things)
    }
}
